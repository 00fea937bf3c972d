//! Light from trees of emitters.

use super::integrator::{Contribution, Integrator, LitSamples};
use super::receiver::{GRAZING, LitSides};
use crate::lanes::{Wide3, bits, splat};
use crate::layers::Term;
use crate::samples::Bundle;
use crate::scene::models::DEFAULT_CHANNEL;
use crate::sources::emitters::{Emission, EmitterCluster, EmitterTree, Lobe};
use crate::trace::shadow::ShadowRays;
use fearless_simd::{dispatch, prelude::*};
use glam::Vec3A;

/// An emitter that is nearer to a sample than this counts as this far away.
const NEAREST: f32 = 0.01;

impl Integrator<'_> {
    pub fn add_emitters(&mut self, bundle: &Bundle, trees: &[EmitterTree]) {
        if self.receiver.channels & DEFAULT_CHANNEL == 0 {
            return;
        }
        for tree in trees {
            dispatch!(self.context.settings.simd, simd => self.gather(simd, bundle, tree));
        }
    }

    #[inline(always)]
    fn gather<S: Simd>(&mut self, simd: S, bundle: &Bundle, tree: &EmitterTree) {
        let owner = self.receiver.rays_stopped_by(DEFAULT_CHANNEL);
        let mut cut = std::mem::take(&mut self.cut);
        cut.choose(tree, &self.receiver, bundle, &self.context.scene.pvs);
        for &index in &cut.clusters {
            let cluster = &tree.clusters[index as usize];
            let rays = ShadowRays { bundle, owner, source: index as usize };
            if self.tracer.see_point(simd, rays, cluster.representative.at.into()) {
                self.cluster(simd, bundle, &tree.emission, cluster);
            }
        }
        self.cut = cut;
    }

    /// Adds a cluster's light to the samples that the last trace left open.
    #[inline(always)]
    fn cluster<S: Simd>(&mut self, simd: S, bundle: &Bundle, emission: &Emission, cluster: &EmitterCluster) {
        let (receiver, emitter) = (self.receiver, &cluster.representative);
        let to = Contribution { style: emission.style, term: Term::Light, bounce_scale: 1.0 };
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
            let light = Wide3::splat(simd, cluster.power) * share;
            self.deposit(to, LitSamples { bundle, packet: index, lanes }, light, towards);
        }
    }
}
