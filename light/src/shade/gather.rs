//! Light from trees of emitters.

use super::cut::Chosen;
use super::integrator::{Contribution, Integrator, LitSamples};
use super::receiver::{GRAZING, LitSides};
use crate::lanes::{Lanes3, Wide3, bits, pick, splat};
use crate::layers::Term;
use crate::samples::Bundle;
use crate::scene::models::DEFAULT_CHANNEL;
use crate::sources::emitters::{Emission, Emitter, EmitterCluster, EmitterTree, Lobe};
use crate::trace::shadow::ShadowRays;
use fearless_simd::{dispatch, prelude::*};
use glam::{Vec3, Vec3A};

/// An emitter that is nearer to a sample than this counts as this far away.
const NEAREST: f32 = 0.01;

/// A cluster's whole power, shining from its representative.
#[derive(Clone, Copy)]
struct ClusterLight<'a> {
    emission: &'a Emission,
    emitter: &'a Emitter,
    power: Vec3,
}

impl Integrator<'_> {
    pub fn add_emitters(&mut self, bundle: &Bundle, trees: &[EmitterTree]) {
        if self.receiver.channels & DEFAULT_CHANNEL == 0 {
            return;
        }
        for tree in trees {
            self.choose_clusters(bundle, tree);
            if !self.cut.chosen.is_empty() {
                dispatch!(self.context.settings.simd, simd => self.gather(simd, bundle, tree));
            }
        }
    }

    pub(super) fn choose_clusters(&mut self, bundle: &Bundle, tree: &EmitterTree) {
        let (context, cut, receiver) = (self.context, &mut self.cut, &self.receiver);
        let may_be_seen = |emitter: &Emitter| context.scene.pvs.sees(&bundle.zones, emitter.zone);
        dispatch!(context.settings.simd, simd => cut.choose(simd, tree, receiver, bundle, may_be_seen));
    }

    #[inline(always)]
    fn gather<S: Simd>(&mut self, simd: S, bundle: &Bundle, tree: &EmitterTree) {
        let owner = self.receiver.rays_stopped_by(DEFAULT_CHANNEL);
        let emission = &tree.emission;
        let to = Contribution { style: emission.style, term: Term::Light, bounce_scale: 1.0 };
        let is_plain = emission.lobe == Lobe::Cosine
            && emission.offset == 0.0
            && emission.dirt.is_none_or(|dirt| dirt.ramp.is_none())
            && self.receiver.sides == LitSides::Front
            && !self.keeps_direction(to);
        let mut plain_sums = std::mem::take(&mut self.plain_sums);
        plain_sums.clear();
        let chosen = std::mem::take(&mut self.cut.chosen);
        for &Chosen { cluster, weight } in &chosen {
            let EmitterCluster { power, representative, node } = tree.clusters[cluster as usize];
            // The clusters of a node lie together, and much the same occluders hide them.
            let rays = ShadowRays { bundle, owner, source: node as usize };
            if !self.tracer.see_point(simd, rays, representative.at.into()) {
                continue;
            }
            let source = ClusterLight { emission, emitter: &representative, power: power * weight };
            if is_plain {
                plain_sums.resize(bundle.packets.len(), Lanes3::default());
                self.plain_cluster(simd, bundle, source, &mut plain_sums);
            }
            if !is_plain || self.tracer.keep_filtered() {
                self.cluster(simd, bundle, source, to);
            }
        }
        self.cut.chosen = chosen;

        for (index, (packet, sum)) in bundle.packets.iter().zip(&plain_sums).enumerate() {
            let light = sum.load(simd) * self.receiver.undirtied(packet, emission.dirt, splat(simd, 0.0));
            self.deposit_clear(to, LitSamples { bundle, packet: index, lanes: packet.valid }, light);
        }
        self.plain_sums = plain_sums;
    }

    /// [`Self::cluster`] for most bounce: cosines at both ends and an inverse square need no square root.
    /// It leaves out the samples whose light is filtered, and dirt.
    #[inline(always)]
    fn plain_cluster<S: Simd>(&self, simd: S, bundle: &Bundle, source: ClusterLight, sums: &mut [Lanes3]) {
        let ClusterLight { emission, emitter, power } = source;
        let place = Wide3::splat(simd, Vec3A::from(emitter.at) - bundle.centre);
        let clear =
            self.tracer.open.iter().zip(self.tracer.filtered).map(|(open, filtered)| open & !filtered);
        for ((packet, sum), clear) in bundle.packets.iter().zip(sums).zip(clear) {
            let offset = place - packet.at.load(simd);
            let square = offset.dot(offset).max(NEAREST * NEAREST);
            let slants =
                offset.along(-emitter.normal).max(0.0) * packet.normal.load(simd).dot(offset).max(0.0);
            let span = (square * (emission.rate * emission.rate)).max(emission.nearest * emission.nearest);
            let share = slants * emission.scale / (square * span);
            let none = splat(simd, 0.0);
            let share = (share * emitter.power.max_element()).simd_gt(emission.gate).select(share, none);
            sum.store(sum.load(simd) + Wide3::splat(simd, power) * pick(clear, share, none));
        }
    }

    /// Adds a cluster's light to the samples that the last trace left open.
    #[inline(always)]
    fn cluster<S: Simd>(&mut self, simd: S, bundle: &Bundle, source: ClusterLight, to: Contribution) {
        let (receiver, ClusterLight { emission, emitter, power }) = (self.receiver, source);
        let one = splat(simd, 1.0);
        for (index, packet) in bundle.packets.iter().enumerate() {
            let offset = Wide3::splat(simd, Vec3A::from(emitter.at) - bundle.centre) - packet.at.load(simd);
            let distance = offset.dot(offset).sqrt().max(NEAREST);
            let mut towards = offset * (one / distance);
            if receiver.sides == LitSides::All {
                // A probe that is on an emitter counts as straight in front of it.
                towards = Wide3::splat(simd, -emitter.normal).or(bits(distance.simd_le(NEAREST)), towards);
            }
            let leaving = -towards.along(emitter.normal);
            let arriving =
                if receiver.sides == LitSides::Front { receiver.cosine(packet, towards) } else { one };
            let mut lanes = self.tracer.open[index];
            if emission.lobe != Lobe::Round {
                lanes &= bits(leaving.min(arriving).simd_ge(GRAZING));
            }
            let slants = match emission.lobe {
                Lobe::Cosine => leaving * arriving,
                Lobe::Wide => (leaving + 1.0) * (arriving + 1.0) * 0.25,
                Lobe::Round => arriving * 0.5,
            };
            let span = ((distance + emission.offset) * emission.rate).max(emission.nearest);
            let mut share = slants * emission.scale / (span * span);
            lanes &= bits((share * emitter.power.max_element()).simd_gt(emission.gate));
            if receiver.sides == LitSides::All {
                share *= towards.largest_magnitude();
            }
            share *= receiver.undirtied(packet, emission.dirt, distance);
            let light = Wide3::splat(simd, power) * share;
            self.deposit(to, LitSamples { bundle, packet: index, lanes }, light, towards);
        }
    }
}
