//! Point lights and spotlights.

use super::attenuation::Attenuation;
use super::dirt::Dirt;
use super::light_entity::LightEntity;
use super::projector::Projector;
use crate::angles::{aim, sin_cos};
use crate::box3::Box3;
use crate::lanes::Wide;
use crate::noise::Fingerprint;
use crate::portable::Portable;
use crate::scene::LightScene;
use crate::scene::models::DEFAULT_CHANNEL;
use crate::scene::pvs::{ANYWHERE, Zone};
use crate::scene::solids::NUDGE;
use crate::styles::Style;
use brushwork_common::light_keys::{LampKeys, WorldKeys};
use fearless_simd::prelude::*;
use glam::Vec3A;
use std::sync::Arc;

/// What a `_samples` and an `angle` of 0 stand for.
const USUAL_COPIES: usize = 16;
const USUAL_CONE: f32 = 40.0;
/// These irrational steps fill a cube evenly.
const SCATTER_STEPS: Vec3A = Vec3A::new(0.819_172_5, 0.671_043_6, 0.549_700_5);

/// The range of a lamp that does not fade: beyond any map.
const BOUNDLESS: f32 = 1e7;
/// A lamp that reaches farther than this is worth holding to what the PVS lets it see.
const LONG_RANGE: f32 = 1024.0;

/// Limits that keep extreme keys from dividing by zero.
const SLOWEST_RATE: f32 = 1e-6;
const FASTEST_RATE: f32 = 1e6;
const SHORTEST_FALLOFF: f32 = 1e-3;
const THINNEST_RIM: f32 = 1e-9;

/// A spotlight's cone.
#[derive(Clone, Copy)]
pub(crate) struct SpotCone {
    pub axis: Vec3A,
    /// Of the angle from the axis at which light ends.
    pub sine: f32,
    pub cosine: f32,
    /// How fast light grows with the cosine from there.
    pub sharpness: f32,
}

impl SpotCone {
    fn new(keys: &LampKeys, axis: Vec3A) -> Self {
        let width = cone_width(keys);
        let (sine, cosine) = sin_cos(width / 2.0);
        let has_soft_rim = keys.soft_angle > 0.0 && keys.soft_angle < width;
        let core = if has_soft_rim { sin_cos(keys.soft_angle / 2.0).1 } else { cosine };
        Self { axis, sine: sine.abs(), cosine, sharpness: 1.0 / (core - cosine).max(THINNEST_RIM) }
    }

    /// Whether it can touch a ball at an offset from its tip.
    #[inline(always)]
    fn may_touch(&self, offset: Vec3A, radius: f32) -> bool {
        let along = offset.dot(self.axis);
        let aside = offset.crossed(self.axis).length();
        aside * self.cosine - along * self.sine <= radius
    }
}

/// In degrees, from side to side.
fn cone_width(keys: &LampKeys) -> f32 {
    let width = keys.cone.map_or(keys.angle, |half| 2.0 * half);
    if width == 0.0 { USUAL_CONE } else { width }
}

#[derive(Clone)]
pub(crate) struct Lamp {
    /// A fingerprint of all the rest. Lamps are summed in its order.
    pub identity: u64,
    /// Its light's place among the level's entities, which is no part of its identity.
    pub entity: Option<usize>,
    pub origin: Vec3A,
    pub zone: Zone,
    pub colour: Vec3A,
    /// Always above 0.
    pub level: f32,
    pub negative: bool,
    pub attenuation: Attenuation,
    /// Scales distance.
    pub rate: f32,
    /// Where its light falls below the gate.
    pub range: f32,
    pub angle_scale: f32,
    pub bleed: bool,
    pub cone: Option<SpotCone>,
    pub projector: Option<Arc<Projector>>,
    pub dirt: Option<Dirt>,
    pub style: Style,
    pub bounce_scale: f32,
    pub channels: u32,
    pub shadow_channels: u32,
    no_nudge: bool,
}

/// How many lamps a light gives at each of its places.
pub(super) fn copies(keys: &LampKeys) -> usize {
    if keys.deviance <= 0.0 {
        1
    } else if keys.samples == 0 {
        USUAL_COPIES
    } else {
        keys.samples.max(1) as usize
    }
}

impl Lamp {
    /// A light's lamp at a place, or its scattered copies if it has a deviance. `facing` aims it if it
    /// has no target.
    pub(super) fn all_at(
        world: &WorldKeys,
        light: &LightEntity,
        place: Vec3A,
        facing: Option<Vec3A>,
        gate: f32,
    ) -> impl Iterator<Item = Self> {
        let copies = copies(&light.keys);
        // Linear copies each keep the whole level, which existing maps were tuned with.
        let shares_level = match light.attenuation {
            Attenuation::Linear => false,
            Attenuation::LocalMinlight => world.add_minlight,
            _ => true,
        };
        let level = light.keys.strength.level / if shares_level { copies as f32 } else { 1.0 };
        (0..copies).map(move |copy| {
            // The first copy is at the cube's centre.
            let in_cube = SCATTER_STEPS * copy as f32 + 0.5;
            let origin = place + ((in_cube - in_cube.floor()) * 2.0 - 1.0) * light.keys.deviance;
            Self::new(world, light, origin, facing, level, gate)
        })
    }

    fn new(
        world: &WorldKeys,
        light: &LightEntity,
        origin: Vec3A,
        facing: Option<Vec3A>,
        level: f32,
        gate: f32,
    ) -> Self {
        let keys = &light.keys;
        let rate = match linear_end(world, light, origin) {
            Some(end) => level.abs() / end.max(SHORTEST_FALLOFF),
            None if keys.wait > 0.0 => keys.wait * world.distance_scale,
            None => world.distance_scale,
        };
        let rate = rate.clamp(SLOWEST_RATE, FASTEST_RATE);
        let to_target = light.target.map(|target| (target - origin).normalize_or_zero());
        let axis = to_target.or(facing).or(keys.mangle.map(aim));
        let mut lamp = Self {
            identity: 0,
            entity: light.entity,
            origin,
            zone: ANYWHERE,
            colour: light.colour,
            level: level.abs(),
            negative: level < 0.0,
            attenuation: light.attenuation,
            rate,
            range: (light.attenuation.range(level.abs(), gate) / rate).clamp(0.0, BOUNDLESS),
            angle_scale: light.angle_scale,
            bleed: keys.bleed,
            cone: axis.map(|axis| SpotCone::new(keys, axis)),
            projector: light.projector.clone(),
            dirt: Dirt::of_lamp(world, keys),
            style: light.style,
            bounce_scale: keys.bounce_scale.max(0.0),
            channels: keys.channels,
            shadow_channels: keys.shadow_channels.unwrap_or(keys.channels),
            no_nudge: keys.no_nudge,
        };
        if light.attenuation == Attenuation::LocalMinlight {
            // It is the same on all that it sees, and does not bounce.
            let attenuation = if world.add_minlight { Attenuation::None } else { Attenuation::LocalMinlight };
            lamp = Self { attenuation, angle_scale: 0.0, bleed: true, cone: None, bounce_scale: 0.0, ..lamp };
        }
        Self { identity: lamp.fingerprint(), ..lamp }
    }

    fn fingerprint(&self) -> u64 {
        let mut print = Fingerprint::START
            .vector(self.origin)
            .vector(self.colour)
            .numbers(&[self.level, self.rate, self.angle_scale, self.bounce_scale])
            .word(self.style.identity())
            .word(self.attenuation as u64)
            .word(self.channels.into())
            .word(self.shadow_channels.into());
        for switch in [self.negative, self.bleed, self.no_nudge] {
            print = print.word(switch.into());
        }
        if let Some(cone) = self.cone {
            print = print.vector(cone.axis).numbers(&[cone.cosine, cone.sharpness]);
        }
        if let Some(projector) = &self.projector {
            print = print.word(projector.identity);
        }
        Dirt::mark(self.dirt, print).finish()
    }

    /// The direction in which it is brightest, unless it shines alike in all.
    pub fn aim(&self) -> Option<Vec3A> {
        self.cone.map(|cone| cone.axis).or(self.projector.as_ref().map(|projector| projector.forward()))
    }

    /// Moves it out of any wall that it touches, and returns a box around all that it can light.
    pub(super) fn settle(&mut self, scene: &LightScene) -> Box3 {
        // The world need not stop a lamp of other channels, so neither its walls nor its PVS count.
        if self.channels == DEFAULT_CHANNEL
            && self.shadow_channels == DEFAULT_CHANNEL
            && let Some(open) = scene.solids.nudged(self.origin, if self.no_nudge { 0.0 } else { NUDGE })
        {
            self.origin = open;
            self.zone = scene.zone_at(open);
        }
        let reach = Box3::point(self.origin).grown(self.range);
        if self.range > LONG_RANGE
            && let Some(view) = scene.pvs.view(self.zone)
        {
            return Box3 { min: reach.min.max(view.min), max: reach.max.min(view.max) };
        }
        reach
    }

    /// Whether its range and cone can touch a box.
    #[inline(always)]
    pub fn may_reach(&self, centre: Vec3A, half: Vec3A) -> bool {
        let offset = centre - self.origin;
        (offset.abs() - half).max(Vec3A::ZERO).length_squared() < self.range * self.range
            && self.cone.is_none_or(|cone| cone.may_touch(offset, half.length()))
    }

    /// Its level at a distance.
    #[inline(always)]
    pub fn level_at<S: Simd>(&self, distance: Wide<S>) -> Wide<S> {
        self.attenuation.apply(self.level, self.rate, distance)
    }
}

/// The distance at which a linear lamp is asked to end, whatever its level.
fn linear_end(world: &WorldKeys, light: &LightEntity, origin: Vec3A) -> Option<f32> {
    if light.attenuation != Attenuation::Linear {
        return None;
    }
    if light.keys.falloff > 0.0 {
        return Some(light.keys.falloff);
    }
    // It goes on past its target for as far as the cone is wide there.
    let target = light.target?;
    let (sine, cosine) = sin_cos(cone_width(&light.keys) / 2.0);
    if world.spot_auto_falloff && cosine > 0.0 {
        Some(target.distance(origin) * (1.0 + sine / cosine))
    } else {
        None
    }
}
