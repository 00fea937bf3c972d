//! Faces that glow as a whole, as Quake II's do.

use super::Light;
use super::emitters::{Emitter, Emitters, Law, Patch, Spread};
use crate::options::Settings;
use crate::scene::Scene;
use crate::styles::Switches;
use brushwork_common::palette::{PALETTE, TRANSPARENT};
use brushwork_common::{Result, Texture, game};
use glam::{UVec3, Vec3A};
use std::collections::BTreeMap;

#[derive(Default)]
pub(crate) struct Glow {
    pub emitters: Vec<Emitters>,
    /// For each glowing face, the style and the least light of its own lightmap.
    pub faces: BTreeMap<usize, (u8, Vec3A)>,
}

impl Glow {
    pub(super) fn new(
        scene: &Scene,
        settings: &Settings,
        lights: &[&Light],
        switches: &mut Switches,
    ) -> Result<Self> {
        let (mut faces, mut groups) = (BTreeMap::new(), Vec::<(Law, Vec<Emitter>)>::new());
        for light in lights.iter().filter(|light| light.keys.strength.level > 0.0) {
            let texture = scene
                .bsp
                .textures
                .iter()
                .flatten()
                .find(|it| it.name.eq_ignore_ascii_case(&light.keys.surface));
            let sky = scene.world.sky_glow_colour.filter(|_| light.keys.surface_is_sky);
            let colour = light.keys.colour.or(light.keys.strength.colour).or(sky);
            let colour = colour.map_or_else(|| mean_colour(texture), |colour| colour.0);
            for face in (0..scene.surfaces.len()).filter(|&face| light.covers(scene, face)) {
                let (flags, law) = (scene.flags(face), law(scene, settings, light, face, switches)?);
                let shine = flags.surflight_color.map_or(colour, from_bytes) * light.keys.strength.level;
                let own = light.keys.glow_minlight_scale.unwrap_or(scene.world.glow_minlight_scale);
                faces
                    .entry(face)
                    .or_insert((law.style, shine * own * flags.surflight_minlight_scale.unwrap_or(1.0)));

                let group = groups.iter().position(|group| group.0 == law).unwrap_or(groups.len());
                groups.extend((group == groups.len()).then(|| (law, vec![])));
                let patches = Patch::all(scene, face, settings.emissive_quality, scene.world.glow_patch);
                groups[group].1.extend(patches.iter().map(|patch| patch.emitter(scene, face, shine)));
            }
        }
        Ok(Self { emitters: groups.into_iter().map(|(law, all)| Emitters::new(law, all)).collect(), faces })
    }
}

fn law(
    scene: &Scene,
    settings: &Settings,
    light: &Light,
    face: usize,
    switches: &mut Switches,
) -> Result<Law> {
    let (world, flags) = (&scene.world, scene.flags(face));
    let style = match &flags.surflight_targetname {
        Some(name) => switches.style_of(name.as_str().into())?,
        None => flags.surflight_style.map_or(light.style, |style| style.clamp(0, 254) as u8),
    };
    let (spread, scale, offset) = match flags.surflight_rescale.unwrap_or(!light.keys.surface_is_sky) {
        _ if light.keys.surface_spot == Some(false) => {
            (Spread::Round, world.sky_glow_scale, world.sky_glow_distance)
        }
        true => (Spread::Wide, world.glow_scale, 0.0),
        false => (Spread::Cosine, world.glow_scale, 0.0),
    };
    let rate = (flags.surflight_atten.unwrap_or(world.glow_fade) * world.distance_scale).max(0.0);
    // This is direct light, with sharper shadows than a bounce has.
    let tolerance = settings.tolerance / 2.0;
    Ok(Law { style, spread, scale, offset, rate, nearest: 16.0, gate: settings.emitter_gate, tolerance })
}

pub(crate) fn from_bytes(colour: [u8; 3]) -> Vec3A {
    Vec3A::from(colour.map(f32::from)) / 255.0
}

/// The mean of a texture's visible texels from 0 to 1, or grey if it has none.
pub(crate) fn mean_colour(texture: Option<&Texture>) -> Vec3A {
    let fence = texture.is_some_and(|texture| game::is_fence(&texture.name));
    let texels = texture.and_then(|texture| texture.mip(0)).unwrap_or_default().iter();
    let colours =
        texels.filter(|&&index| !fence || index != TRANSPARENT).map(|&index| PALETTE[usize::from(index)]);
    let sum = colours
        .map(|colour| UVec3::from(colour.map(u32::from)).extend(1).as_u64vec4())
        .sum::<glam::U64Vec4>();
    if sum.w == 0 { Vec3A::splat(0.5) } else { (sum / sum.w).truncate().as_vec3a() / 255.0 }
}
