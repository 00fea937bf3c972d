//! Whether the occluders that came or went can have changed what a bundle sees.

use super::changes::Changed;
use crate::box3::Box3;
use crate::context::BakeContext;
use crate::face::FaceSamples;
use crate::samples::Bundle;
use crate::scene::models::DEFAULT_CHANNEL;
use crate::shade::Receiver;
use crate::shaft::Shaft;
use crate::trace::occluders::Occluders;
use crate::trace::shadow::{BEYOND_THE_SKY, ShadowRays, ShadowTracer};
use glam::Vec3A;

pub(super) struct Crossings<'a> {
    context: &'a BakeContext<'a>,
    changed: Changed<Box3>,
    /// Those that both bakes have. What they alone hide is hidden in both.
    lasting: Occluders,
    is_same_sky: bool,
}

/// Tries the shafts of one receiver. The answer is yes if a change lies in the shaft, and light can pass the rest.
pub(super) struct ShaftTest<'a> {
    crossings: &'a Crossings<'a>,
    receiver: Receiver,
    tracer: ShadowTracer<'a>,
}

impl<'a> Crossings<'a> {
    /// `None` if nothing has changed. `has_lasted` is asked about each of the bake's occluders.
    pub fn new(
        context: &'a BakeContext<'a>,
        changed: Changed<Box3>,
        has_lasted: &dyn Fn(usize) -> bool,
        is_same_sky: bool,
    ) -> Option<Self> {
        if changed.is_empty() {
            return None;
        }
        Some(Self { context, changed, lasting: context.occluders.only(has_lasted), is_same_sky })
    }

    pub fn shafts_of(&self, receiver: Receiver) -> ShaftTest<'_> {
        let tracer = ShadowTracer::new(&self.context.scene, &self.lasting, &self.context.sky);
        ShaftTest { crossings: self, receiver, tracer }
    }

    /// Whether a change is within reach of a dirt ray's shaft.
    pub fn of_dirt(&self, samples: &FaceSamples) -> bool {
        if !samples.receiver.takes_dirt {
            return false;
        }
        let scene = &self.context.scene;
        let face = &scene.faces[samples.face];
        // On a curved face a shaft holds one ray in all its turns, and so is up to 3 times as long.
        let reach = scene.world.dirt_depth * if face.curved { 3.0 } else { 1.001 };
        let height_and_half = |of: Box3| (face.normal.dot(of.centre()), face.normal.abs().dot(of.half()));
        samples.smooth().open_bundles().map(Bundle::bounds).any(|bounds| {
            let (height, half) = height_and_half(bounds);
            self.changed.any(Shaft::within(bounds.grown(reach)), &mut |&changed| {
                let (its_height, its_half) = height_and_half(changed);
                let is_behind = !face.curved && its_height + its_half < height - half;
                !is_behind && bounds.gap_to(changed) <= reach
            })
        })
    }
}

impl ShaftTest<'_> {
    /// For a source that `channels` stop.
    pub fn of_point(&mut self, bundle: &Bundle, point: Vec3A, channels: u32) -> bool {
        let Crossings { context, changed, .. } = self.crossings;
        let rays = ShadowRays { bundle, owner: self.receiver.rays_stopped_by(channels), source: 0 };
        changed.any_between(bundle.bounds(), Box3::point(point))
            && self.tracer.any_sees_point(context.settings.simd, rays, point)
    }

    pub fn of_sky(&mut self, bundle: &Bundle, towards: Vec3A) -> bool {
        let Crossings { context, changed, is_same_sky, .. } = self.crossings;
        let rays = ShadowRays { bundle, owner: self.receiver.rays_stopped_by(DEFAULT_CHANNEL), source: 0 };
        let from = bundle.bounds();
        !self.receiver.faces_away_from(towards)
            && changed.any_between(from, from.plus(Box3::point(towards * BEYOND_THE_SKY)))
            && (!is_same_sky || self.tracer.any_sees_sky(context.settings.simd, rays, towards))
    }
}
