//! What gives light: lamps, suns and glowing faces, as the entities describe them.

pub(crate) mod emitters;
pub(crate) mod glow;
pub(crate) mod lamps;
pub(crate) mod suns;

use crate::keys::{LampKeys, Table};
use crate::options::Settings;
use crate::scene::Scene;
use crate::styles::{Switches, is_lamp};
use crate::trace::bvh::Bvh;
use brushwork_common::bsp::Face;
use brushwork_common::game::Contents;
use brushwork_common::{Diagnostic, Entity, Error, Result};
use glam::Vec3A;
use glow::Glow;
use lamps::{Fade, Lamp};
use rayon::prelude::*;
use std::collections::HashMap;
use suns::Sun;

const MAX_LAMPS: usize = 1 << 20;

pub(crate) struct Sources {
    pub lamps: Vec<Lamp>,
    /// A tree over what each lamp can reach.
    pub reach: Bvh,
    pub suns: Vec<Sun>,
    pub glow: Glow,
    /// Whether anything asks for dirt.
    pub dirt: bool,
}

/// A light entity, read.
#[derive(Clone)]
pub(crate) struct Light {
    pub keys: LampKeys,
    pub colour: Vec3A,
    pub fade: Fade,
    pub style: u8,
    /// Where its target is.
    pub target: Option<Vec3A>,
}

impl Light {
    pub fn angle_scale(&self, scene: &Scene) -> f32 {
        let own = self.keys.angle_scale.filter(|scale| (0.0..=1.0).contains(scale));
        own.unwrap_or(scene.world.angle_scale.clamp(0.0, 1.0))
    }

    /// Whether it is a pattern for this face's light.
    fn covers(&self, scene: &Scene, face: usize) -> bool {
        let name = scene.texture_name(face);
        name.eq_ignore_ascii_case(&self.keys.surface)
            && self.keys.surface_group == scene.flags(face).surflight_group
            && !scene.surfaces[face].corners.is_empty()
    }
}

impl Sources {
    pub fn new(
        scene: &Scene,
        settings: &Settings,
        (entities, switches): (&[Entity], &mut Switches),
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<Self> {
        let lights = read_lights(scene, settings, entities, diagnostics);
        let (mut suns, mut lamps, mut glowing) = (suns::of_world(scene, settings), vec![], vec![]);
        for light in &lights {
            let keys = &light.keys;
            if keys.surface.is_empty() {
                match suns::of_light(scene, settings, light) {
                    Some(sun) => suns.push(sun),
                    None => lamps::add(&mut lamps, scene, settings, light, (keys.origin, None)),
                }
            } else if keys.radiosity.unwrap_or(scene.world.radiosity) {
                glowing.push(light);
            } else {
                copy_onto_faces(&mut lamps, scene, settings, light);
            }
            if lamps.len() > MAX_LAMPS {
                let remedy = "lower _samples, or raise -surflight_subdivide";
                return Err(Error::limit(format!("the map has over {MAX_LAMPS} lights; {remedy}")));
            }
        }
        let reach: Vec<_> = lamps.par_iter_mut().with_min_len(256).map(|lamp| lamp.settle(scene)).collect();
        let world = &scene.world;
        let asked =
            world.dirt || world.minlight_dirt == Some(true) || world.sun_dirt > 0 || world.dome_dirt > 0;
        Ok(Self {
            dirt: !settings.dirt_forbidden && (asked || lights.iter().any(|light| light.keys.dirt > 0)),
            glow: Glow::new(scene, settings, &glowing, switches)?,
            reach: Bvh::new(reach),
            lamps,
            suns,
        })
    }
}

fn read_lights(
    scene: &Scene,
    settings: &Settings,
    entities: &[Entity],
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<Light> {
    let named = entities
        .iter()
        .rev()
        .filter_map(|entity| Some((entity.get("targetname")?.to_ascii_lowercase(), entity)));
    let targets: HashMap<_, _> = named.collect();
    let defaults = LampKeys::defaults();
    let read = |(index, entity): (Option<usize>, &Entity)| {
        let keys = defaults.with(entity);
        let [x, y, z] = keys.origin.to_array();
        let mut warn = |code: &str, what: String| {
            let message = format!("the {} at ({x} {y} {z}) {what}", entity.classname());
            let mut warning = Diagnostic::warning(code, message);
            warning.entity = index;
            diagnostics.push(warning);
        };
        let target = (!keys.target.is_empty()).then(|| targets.get(&keys.target.to_ascii_lowercase()));
        if matches!(target, Some(None)) {
            warn("light-target", format!("targets \"{}\", but nothing has that name", keys.target));
        }
        let textures = || scene.bsp.textures.iter().flatten().filter(|texture| !texture.name.is_empty());
        for name in
            [&keys.surface, &keys.projection, &keys.sun_texture].into_iter().filter(|name| !name.is_empty())
        {
            if !textures().any(|texture| texture.name.eq_ignore_ascii_case(name)) {
                warn("light-texture", format!("names the texture {name}, which no face has"));
            }
        }
        if textures()
            .any(|texture| texture.name.eq_ignore_ascii_case(&keys.projection) && texture.mip(0).is_none())
        {
            warn(
                "light-texture",
                format!("cannot project {}, because the BSP does not hold its pixels", keys.projection),
            );
        }
        let Some(fade) = Fade::named(&keys.delay) else {
            warn(
                "light-delay",
                format!("has the unknown delay {} and gives no light; use 0 to 5", keys.delay),
            );
            return None;
        };
        if keys.falloff > 0.0 && fade != Fade::Linear {
            warn("light-falloff", "has a _falloff, which only counts with delay 0".into());
        }
        if keys.style >= Face::NO_STYLE.into() {
            warn("light-style", format!("has style {} and gives no light; the last is 254", keys.style));
            return None;
        }
        let target = target.flatten().map(|target| target.vector("origin").unwrap_or_default().as_vec3a());
        let colour = keys.colour.or(keys.strength.colour).map_or(Vec3A::ONE, |colour| colour.0);
        let shines = !keys.not_static && keys.shadow_target.is_empty() && keys.strength.level != 0.0;
        shines.then_some(Light { style: keys.style.max(0) as u8, colour, fade, target, keys })
    };
    let options = settings.options;
    let own =
        (0..).map(Some).zip(entities).filter(|(_, entity)| is_lamp(entity) && !options.no_light_entities);
    own.chain(options.surface_lights.iter().map(|light| (None, light))).filter_map(read).collect()
}

/// A lamp on each piece that a grid cuts the faces into.
fn copy_onto_faces(lamps: &mut Vec<Lamp>, scene: &Scene, settings: &Settings, light: &Light) {
    let offset = if light.keys.surface_offset == 0.0 { 2.0 } else { light.keys.surface_offset };
    let spacing = settings.options.surface_light_spacing.clamp(1.0, 2048.0);
    for face in
        (0..scene.surfaces.len()).filter(|&face| light.covers(scene, face) && !is_underwater(scene, face))
    {
        let surface = &scene.surfaces[face];
        let aim = (light.keys.surface_spot == Some(true)).then_some(surface.normal);
        crate::polygon::dice(&surface.outline(), spacing, 8.0, &mut |piece| {
            let (area, centroid) = crate::polygon::area_and_centroid(piece);
            if area > 0.0 && lamps.len() <= MAX_LAMPS {
                lamps::add(lamps, scene, settings, light, (centroid + surface.normal * offset, aim));
            }
        });
    }
}

/// Whether a face is the underside of a liquid's surface.
fn is_underwater(scene: &Scene, face: usize) -> bool {
    let surface = &scene.surfaces[face];
    let front = crate::polygon::area_and_centroid(&surface.outline()).1 + surface.normal * 0.05;
    let model = surface.model.unwrap_or(0) as usize;
    let contents = || scene.bsp.contents_at(model, 0, (front - scene.models[model].offset).as_dvec3());
    scene.is_liquid(face) && contents() != Contents::EMPTY
}
