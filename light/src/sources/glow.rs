//! Faces that glow as a whole: by their own flags in Quake II, or for a `_surface` light.

use super::dirt::Dirt;
use super::elements::FaceElement;
use super::emitters::{Emission, Emitter, EmitterTree, Lobe};
use super::light_entity::LightEntity;
use crate::colour::unit_colour;
use crate::games::Tradition;
use crate::scene::LightScene;
use crate::scene::texels::require_pixels;
use crate::settings::BakeSettings;
use crate::styles::{Style, SwitchedStyles};
use brushwork_common::Result;
use brushwork_common::bsp::Face;
use brushwork_common::light_keys::KeyColour;
use brushwork_common::material::MaterialKind;
use glam::Vec3A;
use std::collections::BTreeMap;

/// A glow grows no brighter within this distance of its emitter.
const NEAREST: f32 = 16.0;

pub(crate) struct Glow {
    pub trees: Vec<EmitterTree>,
    /// For each glowing face, the style and the least light of its own lightmap.
    pub faces: BTreeMap<usize, (Style, Vec3A)>,
}

/// What makes a face glow.
#[derive(Clone, Copy)]
struct GlowCause {
    level: f32,
    colour: Option<KeyColour>,
    is_sky: bool,
    /// Whether it shines alike in every direction.
    is_round: bool,
    style: Style,
    /// As a light's `_dirt`.
    dirt: i32,
    /// How much of the glow the face shows itself.
    shown: f32,
}

impl GlowCause {
    fn of_light(scene: &LightScene, light: &LightEntity) -> Self {
        let keys = &light.keys;
        Self {
            level: keys.strength.level,
            colour: keys.colour.or(keys.strength.colour),
            is_sky: keys.surface_is_sky,
            is_round: keys.surface_spot == Some(false),
            style: light.style,
            dirt: keys.dirt,
            shown: keys.glow_minlight_scale.unwrap_or(scene.world.glow_minlight_scale),
        }
    }

    fn of_material(scene: &LightScene, face: usize) -> Self {
        let material = scene.material(face);
        let is_sky = material.kind == MaterialKind::Sky;
        let level = if scene.faces[face].model.is_some() { material.emission } else { 0.0 };
        Self { level, colour: None, is_sky, is_round: is_sky, style: Style::STEADY, dirt: 0, shown: 1.0 }
    }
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
        let by_flags = (0..scene.faces.len()).map(|face| (face, GlowCause::of_material(scene, face)));
        let by_lights = lights.iter().flat_map(|light| {
            let cause = GlowCause::of_light(scene, light);
            light.faces(scene).map(move |face| (face, cause))
        });
        for (face, cause) in by_flags.chain(by_lights).filter(|(_, cause)| cause.level > 0.0) {
            let emission = emission(scene, settings, &cause, face, styles)?;
            if scene.rules.keys.q2rtx && emission.style == Style::STEADY {
                continue;
            }
            let shine = colour(scene, &cause, face)? * cause.level;
            let face_shows = scene.flags(face).surflight_minlight_scale.unwrap_or(1.0);
            faces.entry(face).or_insert((emission.style, shine * cause.shown * face_shows));

            let elements =
                FaceElement::of_glow(scene, face, settings.emissive_quality, scene.world.glow_spacing);
            let emitters = elements.iter().map(|element| element.emitter(scene, face, shine));
            match groups.iter_mut().find(|(shared, _)| *shared == emission) {
                Some((_, group)) => group.extend(emitters),
                None => groups.push((emission, emitters.collect())),
            }
        }
        groups.sort_by_key(|(emission, _)| emission.fingerprint());
        let trees = groups.into_iter().map(|(emission, emitters)| EmitterTree::by_cells(emission, emitters));
        Ok(Self { trees: trees.collect(), faces })
    }
}

fn colour(scene: &LightScene, cause: &GlowCause, face: usize) -> Result<Vec3A> {
    if let Some(own) = scene.flags(face).surflight_color {
        return Ok(unit_colour(own));
    }
    let of_sky = if cause.is_sky { scene.world.sky_glow_colour } else { None };
    match cause.colour.or(of_sky) {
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
    cause: &GlowCause,
    face: usize,
    styles: &mut SwitchedStyles,
) -> Result<Emission> {
    let (world, flags) = (&scene.world, scene.flags(face));
    let style = match (&flags.surflight_targetname, flags.surflight_style) {
        (Some(name), _) => styles.add_name(name.as_str().into())?,
        (None, Some(number)) => Style::numbered(number.clamp(0, i32::from(Face::NO_STYLE) - 1) as u8),
        (None, None) => cause.style,
    };
    let (lobe, scale, offset) = if cause.is_round {
        (Lobe::Round, world.sky_glow_scale, world.sky_glow_distance)
    } else if flags.surflight_rescale.unwrap_or(!cause.is_sky && scene.rules.tradition != Tradition::Valve) {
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
        dirt: Dirt::of_glow(world, cause.dirt),
        gate: settings.emitter_gate,
        // This is direct light, with sharper shadows than a bounce has.
        tolerance: settings.tolerance / 2.0,
        has_extent: false,
    })
}
