//! All that is known before any face is lit.

use crate::options::LightOptions;
use crate::scene::{LightScene, texels};
use crate::settings::{self, BakeSettings};
use crate::sources::LightSources;
use crate::styles::SwitchedStyles;
use crate::trace::dirt::DirtRays;
use crate::trace::occluders::{self, Occluders};
use crate::{entities, luxels};
use brushwork_common::{Diagnostic, Entity, Error, Level, Result};
use std::sync::atomic::{AtomicBool, Ordering};

/// Faces are lit in runs of this many, since each one's shadows are a good guess at the next one's.
pub(crate) const BATCH: usize = 48;

pub(crate) struct BakeContext<'a> {
    pub settings: BakeSettings,
    /// The level's entities, with their styles.
    pub entities: Vec<Entity>,
    pub styles: SwitchedStyles,
    pub scene: LightScene<'a>,
    pub sources: LightSources,
    pub occluders: Occluders,
    pub sky: Occluders,
    pub dirt_rays: DirtRays,
    /// Once it is set, work is left undone and no result may be used.
    pub cancel: Option<&'a AtomicBool>,
}

impl<'a> BakeContext<'a> {
    pub fn new(
        level: &'a Level<'a>,
        options: &LightOptions,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<Self> {
        level.game.refuse_quake3("light")?;
        let (review, mut entities) =
            rayon::join(|| entities::review(&level.entities), || level.entities.clone());
        diagnostics.extend(review?);
        let settings = BakeSettings::new(level.bsp, options, &entities)?;
        diagnostics.extend(entities::review_foreign_keys(&settings.rules, &entities)?);
        diagnostics.extend(settings::note_on_flag_keys(&entities));
        diagnostics.extend(settings.remarks(options));
        if settings.files_only && !level.lighting.has_grey() {
            return Err(Error::malformed(
                "a .lit file alone needs a BSP that is already lit; light it in full first",
            ));
        }
        luxels::check_limits(level, &settings)?;

        let world = settings::world_keys(&settings.rules, options, &entities)?;
        let mut styles = if settings.files_only {
            SwitchedStyles::keep(level, &mut entities, &world, diagnostics)?
        } else {
            SwitchedStyles::assign(&mut entities, &world, diagnostics)?
        };
        let scene = LightScene::new(level, settings.rules.clone(), world, &entities, &styles);
        let (sources, (occluders, sky)) = rayon::join(
            || {
                LightSources::new(
                    &scene,
                    &settings,
                    &entities,
                    &options.surface_lights,
                    &mut styles,
                    diagnostics,
                )
            },
            || Occluders::all_and_sky(&scene),
        );
        occluders.check_pixels(&scene)?;
        diagnostics.extend(occluders::warnings_of_missing_shadows(&scene, &entities));
        diagnostics.extend(texels::warning_of_missing_wals(level));
        let world = &scene.world;
        let dirt_rays =
            DirtRays::new(settings.dirt_spokes, world.dirt_mode == 1, world.dirt_angle, world.dirt_depth);
        Ok(Self {
            settings,
            entities,
            styles,
            scene,
            sources: sources?,
            occluders,
            sky,
            dirt_rays,
            cancel: None,
        })
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancel.is_some_and(|cancel| cancel.load(Ordering::Relaxed))
    }
}
