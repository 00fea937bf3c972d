//! What is being lit: a face, or points in the air.

use crate::context::BakeContext;
use crate::lanes::{Wide, Wide3, splat};
use crate::noise::Fingerprint;
use crate::samples::{Bundle, Packet};
use crate::scene::models::DEFAULT_CHANNEL;
use crate::sources::dirt::Dirt;
use crate::styles::Style;
use crate::trace::casters::RayOwner;
use fearless_simd::prelude::*;
use glam::Vec3A;

/// Light whose cosine is as low as this still grazes a face.
pub(super) const GRAZING: f32 = -0.01;

/// The least distance over which a lamp's dirt sets in.
const SHORTEST_RAMP: f32 = 1e-3;

/// From which side something takes light.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum LitSides {
    Front,
    Both,
    /// A point in the air takes light as the best-turned side of a cube would.
    All,
}

#[derive(Clone, Copy)]
pub(crate) struct Receiver {
    pub model: Option<u32>,
    pub switch: Option<Style>,
    pub channels: u32,
    pub sides: LitSides,
    pub takes_dirt: bool,
    /// The normal and distance of a plane that no light behind it can pass.
    pub plane: Option<(Vec3A, f32)>,
}

impl Receiver {
    pub const AIR: Self = Self {
        model: None,
        switch: None,
        channels: DEFAULT_CHANNEL,
        sides: LitSides::All,
        takes_dirt: false,
        plane: None,
    };

    pub fn of_face(context: &BakeContext, number: usize) -> Self {
        let scene = &context.scene;
        let (face, flags, model) = (&scene.faces[number], scene.flags(number), scene.model_of(number));
        let is_translucent = scene.is_liquid(number) || scene.opacity(number) < 1.0;
        let two_sided = model.is_glass() || flags.light_twosided.unwrap_or(is_translucent);
        let clean = is_translucent || model.brush_keys.dirt.map_or(flags.no_dirt, |key| key == -1);
        Self {
            model: face.model,
            switch: model.switch,
            channels: scene.channels(number),
            sides: if two_sided { LitSides::Both } else { LitSides::Front },
            takes_dirt: context.sources.any_dirt && !clean,
            plane: if two_sided || face.curved { None } else { Some((face.normal, face.dist)) },
        }
    }

    /// A hash of all its fields.
    pub fn fingerprint(&self) -> u64 {
        let Self { model, switch, channels, sides, takes_dirt, plane } = *self;
        let (normal, dist) = plane.unwrap_or_default();
        let words = [
            model.map_or(0, |model| u64::from(model) + 1),
            switch.map_or(0, Style::identity),
            channels.into(),
            sides as u64,
            takes_dirt.into(),
        ];
        words.into_iter().fold(Fingerprint::START, Fingerprint::word).vector(normal).numbers(&[dist]).finish()
    }

    /// Whether suns are worth trying on a bundle of its samples.
    #[inline(always)]
    pub fn may_see_sky(&self, context: &BakeContext, bundle: &Bundle) -> bool {
        self.channels & DEFAULT_CHANNEL != 0 && context.scene.pvs.sees_sky(&bundle.zones)
    }

    /// Whether light from a unit direction is all behind it.
    #[inline(always)]
    pub fn faces_away_from(&self, towards: Vec3A) -> bool {
        self.plane.is_some_and(|(normal, _)| normal.dot(towards) < GRAZING)
    }

    /// It as the owner of rays that the given channels stop.
    pub fn rays_stopped_by(&self, channels: u32) -> RayOwner {
        RayOwner { model: self.model, switch: self.switch, channels }
    }

    /// The cosine of the angle at which light from a unit direction arrives.
    #[inline(always)]
    pub(super) fn cosine<S: Simd>(&self, packet: &Packet, towards: Wide3<S>) -> Wide<S> {
        match self.sides {
            LitSides::Front => packet.normal.load(towards.x.simd).dot(towards),
            LitSides::Both => packet.normal.load(towards.x.simd).dot(towards).abs(),
            LitSides::All => towards.largest_magnitude(),
        }
    }

    /// The share of a light from `distance` that dirt leaves.
    #[inline(always)]
    pub(super) fn undirtied<S: Simd>(
        &self,
        packet: &Packet,
        dirt: Option<Dirt>,
        distance: Wide<S>,
    ) -> Wide<S> {
        let simd = distance.simd;
        let one = splat(simd, 1.0);
        let (Some(dirt), true) = (dirt, self.takes_dirt) else { return one };
        let taken = if dirt.gain == 1.0 {
            (packet.dirt.load(simd) * dirt.scale).min(1.0)
        } else {
            one - Wide::load_array(simd, packet.dirt.0.map(|occlusion| dirt.leaves(occlusion)))
        };
        match dirt.ramp {
            Some((off, on)) => {
                one - taken * ((distance - off) / (on - off).max(SHORTEST_RAMP)).max(0.0).min(1.0)
            }
            None => one - taken,
        }
    }
}
