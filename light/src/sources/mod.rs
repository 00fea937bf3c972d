//! What gives light: lamps, suns and glowing faces, as the entities describe them.

pub(crate) mod attenuation;
pub(crate) mod dirt;
pub(crate) mod elements;
pub(crate) mod emitters;
mod fans;
pub(crate) mod glow;
pub(crate) mod lamps;
mod light_entity;
pub(crate) mod projector;
pub(crate) mod suns;
mod surface_lamps;

use crate::bvh::Bvh;
use crate::scene::LightScene;
use crate::settings::BakeSettings;
use crate::styles::{Style, SwitchedStyles};
use brushwork_common::{Diagnostic, Entity, Error, Result};
use dirt::Dirt;
use glow::Glow;
use lamps::Lamp;
use rayon::prelude::*;
use suns::{Shadows, Sun};

const MAX_LAMPS: usize = 1 << 20;

pub(crate) struct LightSources {
    /// In the order of their identities.
    pub lamps: Vec<Lamp>,
    /// A tree over what each lamp can reach.
    pub reach: Bvh,
    pub suns: Vec<Sun>,
    pub glow: Glow,
    /// Whether anything asks for dirt. It is then measured everywhere, but darkens only the direct light that asks.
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
        let lights = light_entity::read_all(scene, settings, entities, extra_lights, styles, diagnostics)?;
        let mut suns = suns::of_world(world, settings);
        let mut lamps = Vec::<Lamp>::new();
        let mut glowing = vec![];
        for light in &lights {
            let mut add_lamps = |place, facing| {
                if lamps.len() + lamps::copies(&light.keys) > MAX_LAMPS {
                    let message = format!(
                        "the map has over {MAX_LAMPS} lights, copies included; lower _samples, or raise _surflight_subdivide"
                    );
                    return Err(Error { entity: light.entity, ..Error::limit(message) });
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
        if scene.rules.keys.q2rtx {
            lamps.retain(|lamp| lamp.style != Style::STEADY);
            suns.retain(|sun| sun.style != Style::STEADY);
        }
        lamps.sort_by_cached_key(|lamp| lamp.identity);
        suns.sort_by_cached_key(Sun::fingerprint);
        let reach: Vec<_> = lamps.par_iter_mut().with_min_len(256).map(|lamp| lamp.settle(scene)).collect();
        let light_asks = lights.iter().any(|light| light.keys.dirt > 0);
        Ok(Self {
            any_dirt: !settings.dirt_forbidden && (Dirt::is_asked_by(world) || light_asks),
            glow: Glow::new(scene, settings, &glowing, styles)?,
            reach: Bvh::new(reach),
            lamps,
            suns,
        })
    }

    pub fn lamp(&self, identity: u64) -> &Lamp {
        &self.lamps[self.lamps.partition_point(|lamp| lamp.identity < identity)]
    }

    /// Whether any direct light changes slowly enough to be sampled once a luxel.
    pub fn has_smooth_light(&self) -> bool {
        self.suns.iter().any(|sun| sun.shadows == Shadows::Soft) || !self.glow.trees.is_empty()
    }
}
