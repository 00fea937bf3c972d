//! What one bake keeps for the next.

use crate::box3::Box3;
use crate::face::FaceLight;
use crate::layers::Layers;
use crate::luxels::LuxelGrid;
use crate::samples::Coverage;
use crate::scene::pvs::Zone;
use glam::Vec3A;
use serde::{Deserialize, Serialize};

/// The direct light of a level's faces, and what it depended on. The default holds nothing.
#[derive(Default, Serialize, Deserialize)]
pub struct LightMemory {
    pub(super) prints: BakePrints,
    /// In the order of their prints.
    pub(super) lamps: Vec<LampMemory>,
    /// The print and the box of each, in the order of their prints.
    pub(super) occluders: Vec<(u64, StoredBox)>,
    /// One for each face that got lightmaps.
    pub(super) faces: Vec<FaceMemory>,
}

impl LightMemory {
    /// For this program alone to read. The caller guards them against damage.
    pub fn to_bytes(&self) -> Vec<u8> {
        pack(self)
    }

    /// Reads what [`Self::to_bytes`] gave.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        postcard::from_bytes(bytes).ok()
    }
}

pub(super) fn pack(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("it is made of numbers, text and lists")
}

/// Fingerprints of a whole bake's inputs.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct BakePrints {
    /// The options and keys that act on all direct light.
    pub settings: u64,
    /// All that decides where samples lie and what they see.
    pub geometry: u64,
    /// The polygons of sky.
    pub skies: u64,
    /// Suns and glowing faces.
    pub other_sources: u64,
}

/// Enough of a lamp to tell, once it is gone, what it reached.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct LampMemory {
    pub print: u64,
    pub origin: [f32; 3],
    pub range: f32,
    pub zone: Zone,
    pub shadow_channels: u32,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct FaceMemory {
    pub inputs: FaceInputs,
    /// A [`StoredLight`], packed.
    #[serde(with = "serde_bytes")]
    pub light: Vec<u8>,
    /// The entries of its [`SkyLog`](crate::trace::sky_log::SkyLog).
    #[serde(with = "serde_bytes")]
    pub sky: Vec<u8>,
    /// The light that last bounced onto it, for previews.
    #[serde(skip)]
    pub bounce: Layers<Vec3A>,
}

/// What a face's direct light was made from, bar the occluders.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct FaceInputs {
    /// A fingerprint of its samples and of how it takes light. The face is known by this, since its number
    /// changes with any brush.
    pub shape: u64,
    /// Fingerprints of the sources that were tried on each bundle.
    pub lamps: u64,
    pub suns: u64,
    pub glow: u64,
    /// Where its samples are.
    pub bounds: StoredBox,
    pub zones: Vec<Zone>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct StoredBox([[f32; 3]; 2]);

impl From<Box3> for StoredBox {
    fn from(bounds: Box3) -> Self {
        Self([bounds.min.into(), bounds.max.into()])
    }
}

impl From<StoredBox> for Box3 {
    fn from(StoredBox([min, max]): StoredBox) -> Self {
        Self { min: min.into(), max: max.into() }
    }
}

#[derive(Serialize, Deserialize)]
struct StoredLight {
    layers: Layers<[f32; 3]>,
    dirt: Vec<f32>,
    coverage: Vec<Coverage>,
}

impl FaceMemory {
    pub fn new(inputs: FaceInputs, light: &FaceLight, sky: Vec<u8>) -> Self {
        let (dirt, coverage) = (light.dirt.clone(), light.coverage.clone());
        let stored = StoredLight { layers: light.layers.converted(), dirt, coverage };
        Self { inputs, light: pack(&stored), sky, bounce: Layers::default() }
    }

    /// Its direct light, as that of the face which now has its shape.
    pub fn light(&self, face: usize, luxels: LuxelGrid) -> FaceLight {
        let StoredLight { layers, dirt, coverage } =
            postcard::from_bytes(&self.light).expect("`FaceMemory::new` packed it");
        FaceLight { face, luxels, layers: layers.converted(), dirt, coverage, samples: None }
    }
}
