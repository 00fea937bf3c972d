//! All that is known before any face is lit.

use crate::scene::LightScene;
use crate::settings::BakeSettings;
use crate::sources::LightSources;
use crate::trace::dirt::DirtRays;
use crate::trace::occluders::Occluders;

/// Faces are lit in runs of this many, since each one's shadows are a good guess at the next one's.
pub(crate) const BATCH: usize = 48;

pub(crate) struct BakeContext<'a> {
    pub scene: &'a LightScene<'a>,
    pub settings: &'a BakeSettings,
    pub sources: LightSources,
    pub occluders: Occluders,
    pub sky: Occluders,
    pub dirt_rays: DirtRays,
}
