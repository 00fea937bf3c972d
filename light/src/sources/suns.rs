//! Light that comes from the sky: suns, and the domes above and below the horizon.

use super::Light;
use super::lamps::{Dirt, aim};
use crate::options::{Quality, Settings};
use crate::scene::Scene;
use bstr::BString;
use glam::Vec3A;

/// A sun whose rays stray this many degrees casts shadows too soft to need subsamples.
const SOFT_SPREAD: f32 = 8.0;

/// A tilt that only decides ties.
const HAIR: Vec3A = Vec3A::new(3e-4, 2.5e-4, 2e-4);

#[derive(Clone)]
pub(crate) struct Sun {
    /// Directions towards the sky, and the share of the light that comes from each.
    pub rays: Vec<(Vec3A, f32)>,
    /// Whether its light changes slowly enough to be sampled once a luxel.
    pub smooth: bool,
    pub level: f32,
    pub colour: Vec3A,
    pub angle_scale: f32,
    pub dirt: Option<Dirt>,
    pub style: u8,
    pub bounce_scale: f32,
    /// The sky texture that it shines from, or empty for all.
    pub texture: BString,
}

pub(super) fn of_world(scene: &Scene, settings: &Settings) -> Vec<Sun> {
    let world = &scene.world;
    let sun = |(rays, smooth), level: f32, colour: Vec3A, dirt: i32| Sun {
        rays,
        smooth,
        level,
        colour,
        angle_scale: world.angle_scale.clamp(0.0, 1.0),
        dirt: Dirt::if_wanted(scene, dirt),
        style: 0,
        bounce_scale: 1.0,
        texture: BString::default(),
    };
    let rays = |mangle| disc(settings, -aim(mangle), world.penumbra);
    let all = [
        sun(rays(world.sun_mangle), world.sun, world.sun_colour.0, world.sun_dirt),
        sun(rays(world.second_sun_mangle), world.second_sun, world.second_sun_colour.0, world.sun_dirt),
        sun(dome(settings, 1.0), world.upper_dome.max(0.0), world.upper_dome_colour.0, world.dome_dirt),
        sun(dome(settings, -1.0), world.lower_dome.max(0.0), world.lower_dome_colour.0, world.dome_dirt),
    ];
    all.into_iter().filter(|sun| sun.level != 0.0).collect()
}

/// The sun or dome that a light entity stands for, if it does.
pub(super) fn of_light(scene: &Scene, settings: &Settings, light: &Light) -> Option<Sun> {
    let keys = &light.keys;
    let (rays, smooth) = if keys.sun {
        let by_mangle = keys.mangle.filter(|&mangle| mangle != Vec3A::ZERO).map(|mangle| -aim(mangle));
        let towards = light.target.map(|target| keys.origin - target).or(by_mangle).unwrap_or(keys.origin);
        disc(settings, towards.normalize_or(Vec3A::Z), keys.deviance)
    } else if keys.upper_dome || keys.lower_dome {
        dome(settings, if keys.upper_dome { 1.0 } else { -1.0 })
    } else {
        return None;
    };
    Some(Sun {
        rays,
        smooth,
        level: keys.strength.level,
        colour: light.colour,
        angle_scale: light.angle_scale(scene),
        dirt: Dirt::if_wanted(scene, keys.dirt),
        style: light.style,
        bounce_scale: keys.bounce_scale.max(0.0),
        texture: keys.sun_texture.clone(),
    })
}

/// Rays whose yaw and elevation stray up to `spread` degrees. They lie on a lattice, which is as even as
/// several times as many random ones.
fn disc(settings: &Settings, towards: Vec3A, spread: f32) -> (Vec<(Vec3A, f32)>, bool) {
    if spread <= 0.0 {
        // A sun along the grid puts whole rows of luxels exactly on its shadows' edges. They get half.
        let on_grid = towards.abs().min_element() == 0.0 && settings.fine.per_luxel == 1;
        return (
            if on_grid { vec![(towards + HAIR, 0.5), (towards - HAIR, 0.5)] } else { vec![(towards, 1.0)] },
            false,
        );
    }
    let count = match settings.options.quality {
        Quality::Fast => settings.sun_samples.div_ceil(8),
        Quality::Standard => settings.sun_samples.div_ceil(3),
        Quality::Full => settings.sun_samples,
    };
    let count = count.max(5);
    let yaw = libm::atan2f(towards.y, towards.x).to_degrees();
    let elevation = libm::atan2f(towards.z, towards.truncate().length()).to_degrees();
    let ray = |ray: usize| {
        let from_middle = ray as f32 - (count - 1) as f32 / 2.0;
        let aside = (from_middle * 0.618_034 + 0.5).rem_euclid(1.0) - 0.5;
        let stray = Vec3A::new(aside, from_middle / count as f32, 0.0) * (2.0 * spread.min(180.0));
        (aim(Vec3A::new(yaw, elevation, 0.0) + stray), 1.0 / count as f32)
    };
    ((0..count).map(ray).collect(), spread >= SOFT_SPREAD)
}

/// Rings of rays at even steps of elevation, and one ray at the pole.
fn dome(settings: &Settings, up: f32) -> (Vec<(Vec3A, f32)>, bool) {
    let rings = (((settings.sun_samples - 1) / 4) as f32).sqrt().round().max(1.0) as usize;
    let share = 1.0 / (4 * rings * rings + 1) as f32;
    let stride = if settings.options.quality == Quality::Fast { 2 } else { 1 };
    let spokes = 4 * rings / stride;
    let ray = |ray: usize| {
        let (ring, spoke) = ((ray / spokes) as f32, (ray % spokes) as f32);
        let yaw = (spoke + ring / rings as f32) * 360.0 / spokes as f32;
        (aim(Vec3A::new(yaw, up * (ring + 0.5) * 90.0 / (rings + 1) as f32, 0.0)), share * stride as f32)
    };
    ((0..rings * spokes).map(ray).chain([(Vec3A::Z * up, share)]).collect(), true)
}
