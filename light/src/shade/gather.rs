//! Light from a tree of emitters. Each bundle takes clusters whole as soon as they are weak enough for it,
//! so its cost grows with the logarithm of their number.

use super::direct::GRAZING;
use super::{Beam, Shader, Sides, Term};
use crate::lanes::{Box3, Wide3, bits, splat};
use crate::samples::Bundle;
use crate::scene::DEFAULT_CHANNEL;
use crate::sources::emitters::{Cluster, Emitters, Law, Spread};
use crate::sources::lamps::Dirt;
use fearless_simd::{dispatch, prelude::*};
use glam::Vec3A;

/// The clusters that a bundle takes whole, and room to find them in.
#[derive(Default)]
pub(super) struct Cut {
    level: Vec<u32>,
    next: Vec<u32>,
    taken: Vec<u32>,
}

impl Shader<'_> {
    pub fn add_emitters(&mut self, bundle: &Bundle, trees: &[Emitters]) {
        if self.receiver.channels & DEFAULT_CHANNEL == 0 {
            return;
        }
        for tree in trees {
            dispatch!(self.stage.settings.simd, simd => self.gather(simd, bundle, tree));
        }
    }

    #[inline(always)]
    fn gather<S: Simd>(&mut self, simd: S, bundle: &Bundle, tree: &Emitters) {
        let (law, viewer) = (&tree.law, self.receiver.viewer(DEFAULT_CHANNEL));
        let mut cut = std::mem::take(&mut self.cut);
        self.choose_cut(bundle, tree, &mut cut);
        for &index in &cut.taken {
            let cluster = &tree.clusters[index as usize];
            if self.tracer.see_point(simd, bundle, viewer, (cluster.delegate.at.into(), index as usize)) {
                self.cluster(simd, bundle, law, cluster);
            }
        }
        self.cut = cut;
    }

    /// Goes down the tree a level at a time. No step waits for the one before it, and none branches.
    #[inline(always)]
    fn choose_cut(&self, bundle: &Bundle, tree: &Emitters, Cut { level, next, taken }: &mut Cut) {
        let law = &tree.law;
        taken.clear();
        level.clear();
        level.extend((!tree.clusters.is_empty()).then_some(0));
        while !level.is_empty() {
            let (mut opened, mut kept) = (0, taken.len());
            next.resize(2 * level.len(), 0);
            taken.resize(kept + level.len(), 0);
            for &index in level.iter() {
                let cluster = &tree.clusters[index as usize];
                let reach = self.most_per_power(bundle, law, cluster.bounds, cluster.normals);
                let worthwhile = reach * cluster.strongest > law.gate;
                let open = worthwhile
                    & (cluster.second != 0)
                    & (reach * cluster.power.max_element() > law.tolerance);
                (next[opened], next[opened + 1], taken[kept]) = (index + 1, index + cluster.second, index);
                opened += 2 * usize::from(open);
                kept += usize::from(worthwhile & !open);
            }
            next.truncate(opened);
            taken.truncate(kept);
            std::mem::swap(level, next);
        }
        let mut kept = 0;
        for at in 0..taken.len() {
            let delegate = &tree.clusters[taken[at] as usize].delegate;
            let reach = self.most_per_power(
                bundle,
                law,
                Box3::point(delegate.at.into()),
                Box3::point(delegate.normal.into()),
            );
            let in_sight = self.stage.scene.pvs.sees(&bundle.areas, delegate.area);
            taken[kept] = taken[at];
            kept += usize::from(in_sight & (reach * delegate.power.max_element() > law.gate));
        }
        taken.truncate(kept);
    }

    /// The most light that a unit of power can give a bundle, from a place and with a normal in two ranges.
    #[inline(always)]
    fn most_per_power(&self, bundle: &Bundle, law: &Law, places: Box3, normals: Box3) -> f32 {
        let (offset, half) = (bundle.centre - places.centre(), bundle.half + places.half());
        let gap = (offset.abs() - half).max(Vec3A::ZERO).length();
        let farthest = offset.abs() + half;
        let slack = GRAZING * farthest.element_sum();
        let ahead = (normals.centre() * offset + normals.centre().abs() * half + normals.half() * farthest)
            .element_sum();
        let above = self
            .receiver
            .plane
            .map_or(f32::MAX, |(normal, _)| (normal.abs() * half - normal * offset).element_sum());
        let round = law.spread == Spread::Round;
        let distance = ((gap + law.offset) * law.rate).max(law.nearest);
        let nearness = 1.0 / gap.max(1e-3);
        let cosine = |height: f32| (height * nearness).clamp(0.0, 1.0);
        let slants = match law.spread {
            Spread::Cosine => cosine(ahead) * cosine(above),
            Spread::Wide => (cosine(ahead) + 1.0) * (cosine(above) + 1.0) * 0.25,
            Spread::Round => cosine(above) * 0.5,
        };
        let facing = (round | (ahead >= slack)) & (above >= slack);
        law.scale * slants / (distance * distance) * f32::from(u8::from(facing))
    }

    #[inline(always)]
    fn cluster<S: Simd>(&mut self, simd: S, bundle: &Bundle, law: &Law, cluster: &Cluster) {
        let (receiver, delegate) = (self.receiver, &cluster.delegate);
        let beam = Beam { key: (law.style, Term::Light), bounce_scale: 1.0 };
        let (dirt, one) = (Some(Dirt::of_world(self.stage.scene)), splat(simd, 1.0));
        for (index, packet) in bundle.packets.iter().enumerate() {
            let offset = Wide3::splat(simd, Vec3A::from(delegate.at) - bundle.centre) - packet.at.load(simd);
            let distance = offset.dot(offset).sqrt().max(0.01);
            let towards = offset * (one / distance);
            let leaving = -towards.along(delegate.normal);
            let arriving =
                if receiver.sides == Sides::Front { receiver.cosine(packet, towards) } else { one };
            let mut lanes = self.tracer.open[index];
            if law.spread != Spread::Round {
                lanes &= bits(leaving.min(arriving).simd_ge(GRAZING));
            }
            let slants = match law.spread {
                Spread::Cosine => leaving * arriving,
                Spread::Wide => (leaving + 1.0) * (arriving + 1.0) * 0.25,
                Spread::Round => arriving * 0.5,
            };
            let span = ((distance + law.offset) * law.rate).max(law.nearest);
            let mut share = slants * law.scale / (span * span);
            lanes &= bits((share * delegate.power.max_element()).simd_gt(law.gate));
            if receiver.sides == Sides::All {
                share *= towards.largest_magnitude();
            }
            let light =
                Wide3::splat(simd, cluster.power) * (share * receiver.undirtied(packet, dirt, distance));
            self.deposit(beam, (bundle, index, lanes), light, towards);
        }
    }
}
