//! Light that comes from the sky: suns, and the domes above and below the horizon.

use super::dirt::Dirt;
use super::light_entity::LightEntity;
use crate::angles::{aim, direction};
use crate::noise::Fingerprint;
use crate::options::Quality;
use crate::settings::BakeSettings;
use crate::styles::Style;
use brushwork_common::light_keys::{KeyColour, WorldKeys};
use bstr::BString;
use glam::Vec3A;

/// A sun whose rays stray this many degrees casts shadows too soft to need subsamples.
const SOFT_SPREAD: f32 = 8.0;
/// A tilt that only decides ties.
const HAIR: Vec3A = Vec3A::new(3e-4, 2.5e-4, 2e-4);
const FEWEST_SOFT_RAYS: usize = 5;
/// One over the golden ratio. Steps of it never line up.
const GOLDEN_STEP: f32 = 0.618_034;
/// A dome has this many rays in a ring for each of its rings.
const SPOKES_PER_RING: usize = 4;

const UPPER: f32 = 1.0;
const LOWER: f32 = -1.0;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shadows {
    Sharp,
    /// They change slowly enough to be sampled once a luxel.
    Soft,
}

#[derive(Clone, Copy)]
pub(crate) struct SunRay {
    /// The direction towards the sky.
    pub towards: Vec3A,
    /// Its share of the sun's light.
    pub share: f32,
}

#[derive(Clone)]
pub(crate) struct Sun {
    /// Its light's place among the level's entities, unless it is one of worldspawn's.
    pub entity: Option<usize>,
    pub is_dome: bool,
    pub rays: Vec<SunRay>,
    pub shadows: Shadows,
    pub level: f32,
    pub colour: Vec3A,
    pub angle_scale: f32,
    pub dirt: Option<Dirt>,
    pub style: Style,
    pub bounce_scale: f32,
    /// The sky texture that it shines from, or empty for all.
    pub texture: BString,
}

impl Sun {
    /// Suns are summed in its order.
    pub fn fingerprint(&self) -> u64 {
        let print = Fingerprint::START
            .vector(self.colour)
            .numbers(&[self.level, self.angle_scale, self.bounce_scale])
            .word(self.style.identity())
            .text(&self.texture);
        Dirt::mark(self.dirt, self.rays.iter().fold(print, |print, ray| print.vector(ray.towards))).finish()
    }
}

pub(super) fn of_world(world: &WorldKeys, settings: &BakeSettings) -> Vec<Sun> {
    let sun = |(rays, shadows), level: f32, colour: KeyColour, dirt: i32| Sun {
        entity: None,
        is_dome: false,
        rays,
        shadows,
        level,
        colour: colour.unit(),
        angle_scale: world.angle_scale,
        dirt: Dirt::if_wanted(world, dirt),
        style: Style::STEADY,
        bounce_scale: 1.0,
        texture: BString::default(),
    };
    let rays = |mangle| disc(settings, -aim(mangle), world.penumbra);
    let sky = |half, level, colour| Sun {
        is_dome: true,
        ..sun(dome(settings, half), level, colour, world.dome_dirt)
    };
    let mut suns = vec![
        sun(rays(world.sun_mangle), world.sun, world.sun_colour, world.sun_dirt),
        sun(rays(world.second_sun_mangle), world.second_sun, world.second_sun_colour, world.sun_dirt),
        sky(UPPER, world.upper_dome, world.upper_dome_colour),
        sky(LOWER, world.lower_dome, world.lower_dome_colour),
    ];
    suns.retain(|sun| sun.level != 0.0);
    suns
}

/// The sun or dome that a light entity stands for, if it does.
pub(super) fn of_light(world: &WorldKeys, settings: &BakeSettings, light: &LightEntity) -> Option<Sun> {
    let keys = &light.keys;
    let (rays, shadows) = if keys.sun {
        let towards = match (light.target, keys.mangle) {
            (Some(target), _) => keys.origin - target,
            (None, Some(mangle)) if mangle != Vec3A::ZERO => -aim(mangle),
            // It shines at the world's origin.
            _ => keys.origin,
        };
        disc(settings, towards.normalize_or(Vec3A::Z), keys.deviance)
    } else if keys.upper_dome {
        dome(settings, UPPER)
    } else if keys.lower_dome {
        dome(settings, LOWER)
    } else {
        return None;
    };
    Some(Sun {
        entity: light.entity,
        is_dome: !keys.sun,
        rays,
        shadows,
        level: keys.strength.level,
        colour: light.colour,
        angle_scale: light.angle_scale,
        dirt: Dirt::if_wanted(world, keys.dirt),
        style: light.style,
        bounce_scale: keys.bounce_scale.max(0.0),
        texture: keys.sun_texture.clone(),
    })
}

/// Rays whose yaw and elevation stray up to `spread` degrees. They lie on a lattice, which is as even as
/// several times as many random ones.
fn disc(settings: &BakeSettings, towards: Vec3A, spread: f32) -> (Vec<SunRay>, Shadows) {
    if spread <= 0.0 {
        // A sun along the grid puts whole rows of luxels exactly on its shadows' edges. They get half.
        if towards.abs().min_element() == 0.0 && settings.fine.per_luxel == 1 {
            if settings.rules.is_quake_2() {
                // Most of its maps have such a sun, and were tuned with those luxels all on or all off.
                return (vec![SunRay { towards: towards + HAIR, share: 1.0 }], Shadows::Sharp);
            }
            let halves = [towards + HAIR, towards - HAIR].map(|towards| SunRay { towards, share: 0.5 });
            return (halves.into(), Shadows::Sharp);
        }
        return (vec![SunRay { towards, share: 1.0 }], Shadows::Sharp);
    }
    let count = settings.sun_samples.div_ceil(settings.sun_thinning).max(FEWEST_SOFT_RAYS);
    let yaw = libm::atan2f(towards.y, towards.x).to_degrees();
    let elevation = libm::atan2f(towards.z, towards.truncate().length()).to_degrees();
    let width = 2.0 * spread.min(180.0);
    let ray = |number: usize| {
        let from_middle = number as f32 - (count - 1) as f32 / 2.0;
        let aside = (from_middle * GOLDEN_STEP + 0.5).rem_euclid(1.0) - 0.5;
        let above = from_middle / count as f32;
        SunRay {
            towards: direction(yaw + aside * width, elevation + above * width),
            share: 1.0 / count as f32,
        }
    };
    let shadows = if spread >= SOFT_SPREAD { Shadows::Soft } else { Shadows::Sharp };
    ((0..count).map(ray).collect(), shadows)
}

/// Rings of rays at even steps of elevation, and one ray at the pole.
fn dome(settings: &BakeSettings, half: f32) -> (Vec<SunRay>, Shadows) {
    let rings = (((settings.sun_samples - 1) / SPOKES_PER_RING) as f32).sqrt().round().max(1.0) as usize;
    let share = 1.0 / (SPOKES_PER_RING * rings * rings + 1) as f32;
    let stride = if settings.quality == Quality::Fast { 2 } else { 1 };
    let spokes = SPOKES_PER_RING * rings / stride;
    let mut rays = vec![];
    for ring in 0..rings {
        let elevation = half * (ring as f32 + 0.5) * 90.0 / (rings + 1) as f32;
        for spoke in 0..spokes {
            let yaw = (spoke as f32 + ring as f32 / rings as f32) * 360.0 / spokes as f32;
            rays.push(SunRay { towards: direction(yaw, elevation), share: share * stride as f32 });
        }
    }
    rays.push(SunRay { towards: Vec3A::Z * half, share });
    (rays, Shadows::Soft)
}
