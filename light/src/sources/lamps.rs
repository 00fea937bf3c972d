//! Point lights, spotlights and projectors.

use super::Light;
use crate::lanes::{Box3, Wide, splat};
use crate::options::Settings;
use crate::scene::pvs::{ANYWHERE, Area};
use crate::scene::{DEFAULT_CHANNEL, Scene};
use brushwork_common::palette::PALETTE;
use brushwork_common::{Entity, math};
use fearless_simd::prelude::*;
use glam::{Vec2, Vec3A};

/// The distance at which the inverse laws give a lamp's own level.
const UNIT_DISTANCE: f32 = 128.0;
const MAX_COPIES: i32 = 4096;
const BOUNDLESS: f32 = 1e7;

/// How a lamp fades, in the order of the `delay` key.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fade {
    Linear,
    Inverse,
    InverseSquare,
    Never,
    /// It does not fade, and raises what it sees to its level instead of adding to it.
    Floor,
    GentleInverseSquare,
}

impl Fade {
    pub fn named(delay: &[u8]) -> Option<Self> {
        let all = [
            Self::Linear,
            Self::Inverse,
            Self::InverseSquare,
            Self::Never,
            Self::Floor,
            Self::GentleInverseSquare,
        ];
        let names = ["linear", "inverse", "inverse2", "infinite", "localmin", "inverse2a"];
        let named = names.iter().position(|name| name.as_bytes().eq_ignore_ascii_case(delay));
        let number = Entity::numbers_in(delay).next().map(|number| number as i64 as usize);
        all.get(named.or(number).unwrap_or(0)).copied()
    }
}

/// How dirt darkens one lamp.
#[derive(Clone, Copy)]
pub(crate) struct Dirt {
    /// As a power of the world's gain.
    pub gain: f32,
    pub scale: f32,
    /// The distances from the lamp at which dirt starts, and is full.
    pub ramp: Option<(f32, f32)>,
}

impl Dirt {
    pub fn of_world(scene: &Scene) -> Self {
        Self { gain: 1.0, scale: scene.world.dirt_scale.clamp(0.0, 100.0), ramp: None }
    }

    pub fn world_gain(scene: &Scene) -> f32 {
        scene.world.dirt_gain.clamp(1e-3, 100.0)
    }

    /// The world's dirt, for something whose own key is 1, -1 or 0 to follow the world.
    pub fn if_wanted(scene: &Scene, key: i32) -> Option<Self> {
        (key > 0 || (key == 0 && scene.world.dirt)).then(|| Self::of_world(scene))
    }

    /// The share of light that is left.
    pub fn leaves(&self, dirt: f32) -> f32 {
        let dirt = if self.gain == 1.0 { dirt } else { libm::powf(dirt, self.gain) };
        1.0 - (dirt * self.scale).min(1.0)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Spot {
    pub axis: Vec3A,
    /// The sine and cosine of the angle from the axis at which light ends.
    pub edge: (f32, f32),
    /// How fast light grows with the cosine from there.
    pub sharpness: f32,
}

#[derive(Clone, Copy)]
pub(crate) struct Projector {
    texture: usize,
    /// Right and down are scaled to reach the picture's edges at 1.
    axes: [Vec3A; 3],
}

impl Projector {
    fn new(scene: &Scene, light: &Light) -> Option<Self> {
        let keys = &light.keys;
        let textures =
            scene.bsp.textures.iter().enumerate().filter_map(|(at, texture)| Some((at, texture.as_ref()?)));
        let mut wanted = textures.take_while(|_| !keys.projection.is_empty());
        let (texture, picture) = wanted.find(|(_, it)| it.name.eq_ignore_ascii_case(&keys.projection))?;
        picture.mip(0)?;
        let angles = Vec3A::new(keys.angles.y, -keys.angles.x, keys.angles.z);
        let mangle = keys.projection_mangle.or(keys.mangle).unwrap_or(angles);
        let (forward, level) = (aim(mangle), aim(Vec3A::new(mangle.x - 90.0, 0.0, 0.0)));
        let (sin, cos) = sin_cos(mangle.z);
        let right = level * cos + forward.cross(level) * sin;
        let (sin, cos) = sin_cos(keys.projection_fov.clamp(1.0, 179.0) / 2.0);
        let size = Vec2::new(picture.width as f32, picture.height as f32);
        let scale = size.max_element() / size * (cos / sin);
        Some(Self { texture, axes: [forward, right * scale.x, forward.cross(right) * scale.y] })
    }

    /// The picture's colour at an offset from the lamp. Mid grey is 1.
    pub fn colour(&self, scene: &Scene, offset: Vec3A) -> Option<Vec3A> {
        let [depth, right, down] = self.axes.map(|axis| axis.dot(offset));
        let (place, picture) = (Vec2::new(right, down) / depth, scene.bsp.textures[self.texture].as_ref()?);
        let pixels = picture.mip(0).filter(|_| depth > 0.0 && place.abs().max_element() < 1.0)?;
        let at = (place + 1.0) * 0.5 * (Vec2::new(picture.width as f32, picture.height as f32) - 1.0);
        let corner = |step: Vec2| {
            let (x, y) = ((at.x + step.x) as u32 % picture.width, (at.y + step.y) as u32 % picture.height);
            let weight = (1.0 - step - (at - at.floor())).abs().element_product();
            Vec3A::from(PALETTE[usize::from(pixels[(y * picture.width + x) as usize])].map(f32::from))
                * weight
        };
        Some([Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(corner).into_iter().sum::<Vec3A>() * (2.0 / 255.0))
    }
}

#[derive(Clone)]
pub(crate) struct Lamp {
    pub origin: Vec3A,
    pub area: Area,
    pub colour: Vec3A,
    /// Always above 0.
    pub level: f32,
    pub negative: bool,
    pub fade: Fade,
    /// Scales distance.
    pub rate: f32,
    /// Where its light falls below the gate.
    pub range: f32,
    pub angle_scale: f32,
    pub bleed: bool,
    pub spot: Option<Spot>,
    pub projector: Option<Projector>,
    pub dirt: Option<Dirt>,
    pub style: u8,
    pub bounce_scale: f32,
    pub channels: u32,
    pub shadow_channels: u32,
    no_nudge: bool,
}

pub(crate) fn sin_cos(degrees: f32) -> (f32, f32) {
    let (sin, cos) = math::sin_cos_degrees(degrees.into());
    (sin as f32, cos as f32)
}

/// The direction of a yaw and a pitch.
pub(crate) fn aim(mangle: Vec3A) -> Vec3A {
    math::direction(mangle.x.into(), mangle.y.into()).as_vec3a()
}

/// Adds a light at a place, or its scattered copies if it has a deviance.
pub(super) fn add(
    lamps: &mut Vec<Lamp>,
    scene: &Scene,
    settings: &Settings,
    light: &Light,
    (origin, normal): (Vec3A, Option<Vec3A>),
) {
    let keys = &light.keys;
    let samples = if keys.samples == 0 { 16 } else { keys.samples.clamp(1, MAX_COPIES) };
    let copies = if keys.deviance > 0.0 { samples } else { 1 };
    let shared = light.fade != Fade::Linear && (light.fade != Fade::Floor || scene.world.add_minlight);
    let level = keys.strength.level / if shared { copies as f32 } else { 1.0 };
    for copy in 0..copies {
        // These irrational steps fill a cube evenly, starting at its centre.
        let place = Vec3A::new(0.819_172_5, 0.671_043_6, 0.549_700_5) * copy as f32 + 0.5;
        let origin = origin + ((place - place.floor()) * 2.0 - 1.0) * keys.deviance;
        lamps.push(Lamp::new(scene, light, (origin, normal), level, settings.options.gate));
    }
}

impl Lamp {
    fn new(
        scene: &Scene,
        light: &Light,
        (origin, normal): (Vec3A, Option<Vec3A>),
        level: f32,
        gate: f32,
    ) -> Self {
        let keys = &light.keys;
        let aimed = light.target.map(|target| (target - origin).normalize_or_zero());
        let width = Some(keys.cone.map_or(keys.angle, |half| 2.0 * half))
            .filter(|&width| width != 0.0)
            .unwrap_or(40.0);
        let edge = sin_cos(width / 2.0);
        let core = if keys.soft_angle > 0.0 && keys.soft_angle < width {
            sin_cos(keys.soft_angle / 2.0).1
        } else {
            edge.1
        };
        let spot =
            |axis| Spot { axis, edge: (edge.0.abs(), edge.1), sharpness: 1.0 / (core - edge.1).max(1e-9) };

        let past_target = light.target.filter(|_| scene.world.spot_auto_falloff && edge.1 > 0.0);
        let past_target = past_target.map(|target| target.distance(origin) * (1.0 + edge.0 / edge.1));
        let end = Some(keys.falloff)
            .filter(|&end| end > 0.0)
            .or(past_target)
            .filter(|_| light.fade == Fade::Linear);
        let wait = if keys.wait > 0.0 { keys.wait } else { 1.0 };
        let rate = end
            .map_or(wait * scene.world.distance_scale.clamp(0.0, 100.0), |end| level.abs() / end.max(1e-3));
        let (rate, ratio) = (rate.clamp(1e-6, 1e6), level.abs() / gate.max(1e-6));
        let range = match light.fade {
            Fade::Linear => level.abs() - gate.max(0.0),
            Fade::Inverse => UNIT_DISTANCE * ratio,
            Fade::InverseSquare | Fade::GentleInverseSquare => UNIT_DISTANCE * ratio.sqrt(),
            Fade::Never | Fade::Floor => f32::INFINITY,
        };
        let own = |key: f32| (key > 0.0).then_some(key);
        let dirt = Dirt::if_wanted(scene, keys.dirt).map(|world| Dirt {
            gain: own(keys.dirt_gain).map_or(1.0, |gain| gain / Dirt::world_gain(scene)),
            scale: own(keys.dirt_scale).unwrap_or(world.scale),
            ramp: keys.dirt_off_radius.zip(keys.dirt_on_radius),
        });
        let floor = light.fade == Fade::Floor;
        Self {
            origin,
            area: ANYWHERE,
            colour: light.colour,
            level: level.abs(),
            negative: level < 0.0,
            fade: if floor && scene.world.add_minlight { Fade::Never } else { light.fade },
            rate,
            range: (range / rate).clamp(0.0, BOUNDLESS),
            angle_scale: if floor { 0.0 } else { light.angle_scale(scene) },
            bleed: keys.bleed || floor,
            spot: aimed.or(normal).or(keys.mangle.map(aim)).filter(|_| !floor).map(spot),
            projector: Projector::new(scene, light),
            dirt,
            style: light.style,
            bounce_scale: if floor { 0.0 } else { keys.bounce_scale.max(0.0) },
            channels: keys.channels,
            shadow_channels: keys.shadow_channels.unwrap_or(keys.channels),
            no_nudge: keys.no_nudge,
        }
    }

    /// Moves it out of any wall that it touches, and returns a box around all that it can light.
    pub(super) fn settle(&mut self, scene: &Scene) -> Box3 {
        if (self.channels, self.shadow_channels) == (DEFAULT_CHANNEL, DEFAULT_CHANNEL) {
            let open = scene.nudged(self.origin, if self.no_nudge { 0.0 } else { 2.0 });
            self.area = open.map_or(ANYWHERE, |at| scene.pvs.area_at(scene.bsp, at));
            self.origin = open.unwrap_or(self.origin);
        }
        let reach = Box3::point(self.origin).grown(self.range);
        match (self.range > 1024.0).then(|| scene.pvs.view(self.area)).flatten() {
            Some(view) => Box3 { min: reach.min.max(view.min), max: reach.max.min(view.max) },
            None => reach,
        }
    }

    /// Whether its range and cone can touch a box.
    #[inline(always)]
    pub fn may_reach(&self, centre: Vec3A, half: Vec3A) -> bool {
        let offset = centre - self.origin;
        let in_cone = |spot: Spot| {
            let (along, aside) = (offset.dot(spot.axis), offset.cross(spot.axis).length());
            aside * spot.edge.1 - along * spot.edge.0 <= half.length()
        };
        (offset.abs() - half).max(Vec3A::ZERO).length_squared() < self.range * self.range
            && self.spot.is_none_or(in_cone)
    }

    /// Its level at a distance.
    #[inline(always)]
    pub fn level_at<S: Simd>(&self, distance: Wide<S>) -> Wide<S> {
        let (level, units) = (splat(distance.simd, self.level), distance * (self.rate / UNIT_DISTANCE));
        match self.fade {
            Fade::Linear => (level - distance * self.rate).max(0.0),
            Fade::Inverse => level / units,
            Fade::InverseSquare => level / (units * units),
            Fade::GentleInverseSquare => level / ((units + 1.0) * (units + 1.0)),
            Fade::Never => level,
            // Only its coverage is wanted here.
            Fade::Floor => splat(distance.simd, 1.0),
        }
    }
}
