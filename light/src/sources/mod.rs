//! What gives light: lamps, suns and glowing faces, as the entities describe them.

pub(crate) mod attenuation;
pub(crate) mod dirt;
pub(crate) mod elements;
pub(crate) mod emitters;
pub(crate) mod glow;
pub(crate) mod lamps;
mod light_entity;
pub(crate) mod projector;
pub(crate) mod suns;
mod surface_lamps;

use crate::bvh::Bvh;
use crate::scene::LightScene;
use crate::settings::BakeSettings;
use crate::styles::SwitchedStyles;
use brushwork_common::{Diagnostic, Entity, Error, Result};
use glow::Glow;
use lamps::Lamp;
use rayon::prelude::*;
use suns::{Shadows, Sun};

const MAX_LAMPS: usize = 1 << 20;

pub(crate) struct LightSources {
    pub lamps: Vec<Lamp>,
    /// A tree over what each lamp can reach.
    pub reach: Bvh,
    pub suns: Vec<Sun>,
    pub glow: Glow,
    /// Whether anything asks for dirt.
    pub any_dirt: bool,
}

impl LightSources {
    /// `extra_lights` are surface lights that are not among the map's entities.
    pub fn new(
        scene: &LightScene,
        settings: &BakeSettings,
        entities: &[Entity],
        extra_lights: &[Entity],
        styles: &mut SwitchedStyles,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<Self> {
        let world = &scene.world;
        let lights = light_entity::read_all(scene, settings, entities, extra_lights, diagnostics);
        let mut suns = suns::of_world(world, settings);
        let mut lamps = vec![];
        let mut glowing = vec![];
        for light in &lights {
            let mut add_lamps = |place, facing| {
                if lamps.len() + lamps::copies(&light.keys) > MAX_LAMPS {
                    return Err(Error::limit(format!(
                        "the map has over {MAX_LAMPS} lights; lower _samples, or raise _surflight_subdivide"
                    )));
                }
                lamps.extend(Lamp::all_at(world, light, place, facing, settings.gate));
                Ok(())
            };
            if light.keys.surface.is_empty() {
                match suns::of_light(world, settings, light) {
                    Some(sun) => suns.push(sun),
                    None => add_lamps(light.keys.origin, None)?,
                }
            } else if light.keys.radiosity.unwrap_or(world.radiosity) {
                glowing.push(light);
            } else {
                surface_lamps::place(scene, light, settings.surface_light_spacing, add_lamps)?;
            }
        }
        let reach: Vec<_> = lamps.par_iter_mut().with_min_len(256).map(|lamp| lamp.settle(scene)).collect();
        let world_asks =
            world.dirt || world.minlight_dirt == Some(true) || world.sun_dirt > 0 || world.dome_dirt > 0;
        let light_asks = lights.iter().any(|light| light.keys.dirt > 0);
        Ok(Self {
            any_dirt: !settings.dirt_forbidden && (world_asks || light_asks),
            glow: Glow::new(scene, settings, &glowing, styles)?,
            reach: Bvh::new(reach),
            lamps,
            suns,
        })
    }

    /// Whether any direct light changes slowly enough to be sampled once a luxel.
    pub fn has_smooth_light(&self) -> bool {
        self.suns.iter().any(|sun| sun.shadows == Shadows::Soft) || !self.glow.trees.is_empty()
    }
}
