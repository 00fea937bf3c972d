//! Faces that glow as a whole, as Quake II's do.

use super::dirt::Dirt;
use super::elements::FaceElement;
use super::emitters::{Emission, Emitter, EmitterTree, Lobe};
use super::light_entity::LightEntity;
use crate::colour::unit_colour;
use crate::scene::LightScene;
use crate::scene::texels::require_pixels;
use crate::settings::BakeSettings;
use crate::styles::{Style, SwitchedStyles};
use brushwork_common::Result;
use brushwork_common::bsp::Face;
use glam::Vec3A;
use std::collections::BTreeMap;

/// A glow grows no brighter within this distance of its emitter.
const NEAREST: f32 = 16.0;

pub(crate) struct Glow {
    pub trees: Vec<EmitterTree>,
    /// For each glowing face, the style and the least light of its own lightmap.
    pub faces: BTreeMap<usize, (Style, Vec3A)>,
}

impl Glow {
    pub(super) fn new(
        scene: &LightScene,
        settings: &BakeSettings,
        lights: &[&LightEntity],
        styles: &mut SwitchedStyles,
    ) -> Result<Self> {
        let mut faces = BTreeMap::new();
        let mut groups = Vec::<(Emission, Vec<Emitter>)>::new();
        for light in lights.iter().filter(|light| light.keys.strength.level > 0.0) {
            for face in light.faces(scene) {
                let emission = emission(scene, settings, light, face, styles)?;
                let shine = colour(scene, light, face)? * light.keys.strength.level;
                let light_shows = light.keys.glow_minlight_scale.unwrap_or(scene.world.glow_minlight_scale);
                let face_shows = scene.flags(face).surflight_minlight_scale.unwrap_or(1.0);
                faces.entry(face).or_insert((emission.style, shine * light_shows * face_shows));

                let elements =
                    FaceElement::all(scene, face, settings.emissive_quality, scene.world.glow_spacing);
                let emitters = elements.iter().map(|element| element.emitter(scene, face, shine));
                match groups.iter_mut().find(|(shared, _)| *shared == emission) {
                    Some((_, group)) => group.extend(emitters),
                    None => groups.push((emission, emitters.collect())),
                }
            }
        }
        groups.sort_by_key(|(emission, _)| emission.fingerprint());
        let trees = groups.into_iter().map(|(emission, emitters)| EmitterTree::by_cells(emission, emitters));
        Ok(Self { trees: trees.collect(), faces })
    }
}

fn colour(scene: &LightScene, light: &LightEntity, face: usize) -> Result<Vec3A> {
    if let Some(own) = scene.flags(face).surflight_color {
        return Ok(unit_colour(own));
    }
    let of_sky = if light.keys.surface_is_sky { scene.world.sky_glow_colour } else { None };
    match light.keys.colour.or(light.keys.strength.colour).or(of_sky) {
        Some(given) => Ok(given.unit()),
        None => {
            require_pixels(scene.material(face), "the colour of its glow")?;
            Ok(scene.mean_colour(face))
        }
    }
}

fn emission(
    scene: &LightScene,
    settings: &BakeSettings,
    light: &LightEntity,
    face: usize,
    styles: &mut SwitchedStyles,
) -> Result<Emission> {
    let (world, flags) = (&scene.world, scene.flags(face));
    let style = match (&flags.surflight_targetname, flags.surflight_style) {
        (Some(name), _) => styles.add_name(name.as_str().into())?,
        (None, Some(number)) => Style::numbered(number.clamp(0, i32::from(Face::NO_STYLE) - 1) as u8),
        (None, None) => light.style,
    };
    let (lobe, scale, offset) = if light.keys.surface_spot == Some(false) {
        (Lobe::Round, world.sky_glow_scale, world.sky_glow_distance)
    } else if flags.surflight_rescale.unwrap_or(!light.keys.surface_is_sky) {
        (Lobe::Wide, world.glow_scale, 0.0)
    } else {
        (Lobe::Cosine, world.glow_scale, 0.0)
    };
    Ok(Emission {
        style,
        lobe,
        scale,
        offset,
        rate: (scene.own_flag(face, |flags| flags.surflight_atten).unwrap_or(world.glow_fade)
            * world.distance_scale)
            .max(0.0),
        nearest: NEAREST,
        dirt: Dirt::of_glow(world, light.keys.dirt),
        gate: settings.emitter_gate,
        // This is direct light, with sharper shadows than a bounce has.
        tolerance: settings.tolerance / 2.0,
    })
}
