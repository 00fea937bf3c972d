//! Chooses the clusters of emitters that a bundle traces. It takes one whole as soon as it is weak enough, so its
//! cost grows with the logarithm of the emitters' number. Most of those are far weaker still, and share rays.

use super::receiver::{GRAZING, Receiver};
use crate::lanes::{LaneMask, Lanes, Wide, Wide3, bits, ones, pick, splat};
use crate::samples::Bundle;
use crate::sources::emitters::{ClusterNode, Emission, Emitter, EmitterTree, Lobe};
use fearless_simd::prelude::*;
use glam::Vec3A;

/// Stands in for the gap between two boxes that touch.
const LEAST_GAP: f32 = 1e-3;

/// As shares of the tolerance: the most light that a cluster may give and be taken whole, and the light that
/// a ray stands for when clusters share it. A finer tree costs little, and it is rays that cost.
const TAKEN_WHOLE: f32 = 0.9;
const RAY_WORTH: f32 = 0.35;

/// A cluster to trace.
#[derive(Clone, Copy)]
pub(crate) struct Chosen {
    /// Its place among the tree's clusters.
    pub cluster: u32,
    /// How many times its own light it stands for.
    pub weight: f32,
}

/// Clusters that between them stand for all the emitters, and room to find them in.
#[derive(Default)]
pub(crate) struct LightCut {
    pub chosen: Vec<Chosen>,
    pending: Vec<u32>,
    weak: Vec<WeakClusters>,
}

/// The clusters of one node that are too weak for a ray each.
struct WeakClusters {
    first: u32,
    lanes: LaneMask,
    /// The most that each can give.
    light: Lanes,
    total: f32,
}

/// What a bundle makes of a node's clusters.
struct Verdict<S: Simd> {
    too_strong: LaneMask,
    taken: LaneMask,
    light: Wide<S>,
}

impl LightCut {
    #[inline(always)]
    pub fn choose<S: Simd>(
        &mut self,
        simd: S,
        tree: &EmitterTree,
        receiver: &Receiver,
        bundle: &Bundle,
        may_be_seen: impl Fn(&Emitter) -> bool,
    ) {
        let ray_worth = tree.emission.tolerance * RAY_WORTH;
        self.chosen.clear();
        for &root in &tree.roots {
            let node = &tree.nodes[root as usize];
            let Verdict { too_strong, taken, .. } = judge(simd, node, &tree.emission, receiver, bundle);
            // Rays are shared within a root alone, so that its light depends on no other.
            for lane in ones(too_strong | taken) {
                if taken >> lane & 1 != 0 {
                    self.chosen.push(Chosen { cluster: node.first + lane as u32, weight: 1.0 });
                    continue;
                }
                self.pending.push(node.parts[lane]);
                while let Some(number) = self.pending.pop() {
                    let node = &tree.nodes[number as usize];
                    self.follow(node, judge(simd, node, &tree.emission, receiver, bundle), ray_worth);
                }
                self.share_rays(ray_worth);
            }
        }
        self.chosen.retain(|chosen| may_be_seen(&tree.clusters[chosen.cluster as usize].representative));
    }

    #[inline(always)]
    fn follow<S: Simd>(&mut self, node: &ClusterNode, verdict: Verdict<S>, ray_worth: f32) {
        let Verdict { too_strong, taken, light } = verdict;
        for lane in ones(too_strong) {
            self.pending.push(node.parts[lane]);
        }
        let weak = taken & bits(light.simd_lt(ray_worth));
        for lane in ones(taken & !weak) {
            self.chosen.push(Chosen { cluster: node.first + lane as u32, weight: 1.0 });
        }
        if weak != 0 {
            let light = Lanes(pick(weak, light, splat(light.simd, 0.0)).to_array());
            self.weak.push(WeakClusters { first: node.first, lanes: weak, light, total: light.sum() });
        }
    }

    /// Lays the weak clusters end to end, each as long as its light, and picks those that lie at even steps.
    /// Each pick stands for its step. No light is lost, and neighbours stand in for each other.
    fn share_rays(&mut self, ray_worth: f32) {
        let total: f32 = self.weak.iter().map(|weak| weak.total).sum();
        let step = total / (total / ray_worth).ceil();
        let mut to_next = step / 2.0;
        for weak in self.weak.drain(..) {
            if to_next >= weak.total {
                to_next -= weak.total;
                continue;
            }
            for lane in ones(weak.lanes) {
                let light = weak.light.0[lane];
                to_next -= light;
                if to_next < 0.0 {
                    let steps = (-to_next / step).ceil();
                    self.chosen
                        .push(Chosen { cluster: weak.first + lane as u32, weight: steps * step / light });
                    to_next += steps * step;
                }
            }
        }
    }
}

#[inline(always)]
fn judge<S: Simd>(
    simd: S,
    node: &ClusterNode,
    emission: &Emission,
    receiver: &Receiver,
    bundle: &Bundle,
) -> Verdict<S> {
    let (centre, half) = (Wide3::splat(simd, bundle.centre), Wide3::splat(simd, bundle.half));
    let power = node.power.load(simd);

    let (offset, both_halves) = (centre - node.places[0].load(simd), half + node.places[1].load(simd));
    let normal = node.normals[0].load(simd);
    let turning = node.normals[1].load(simd).dot(offset.abs() + both_halves);
    let ahead = normal.dot(offset) + normal.abs().dot(both_halves) + turning;
    let most = most_per_power(emission, receiver, offset, both_halves, ahead);
    let worthwhile = bits((most * node.strongest.load(simd)).simd_gt(emission.gate));
    let too_strong =
        worthwhile & bits((most * power).simd_gt(emission.tolerance * TAKEN_WHOLE)) & node.divisible;

    if emission.has_extent {
        return Verdict { too_strong, taken: worthwhile & !too_strong, light: most * power };
    }

    // A cluster whose representative gives nothing needs no ray.
    let (offset, normal) = (centre - node.sample_place.load(simd), node.sample_normal.load(simd));
    let most = most_per_power(emission, receiver, offset, half, normal.dot(offset) + normal.abs().dot(half));
    let gives_light = bits((most * node.sample_power.load(simd)).simd_gt(emission.gate));
    Verdict { too_strong, taken: worthwhile & gives_light & !too_strong, light: most * power }
}

/// The most light that a unit of power can give a sample that is at `offset` from it, give or take `half`,
/// and at most `ahead` in front of it.
#[inline(always)]
fn most_per_power<S: Simd>(
    emission: &Emission,
    receiver: &Receiver,
    offset: Wide3<S>,
    half: Wide3<S>,
    ahead: Wide<S>,
) -> Wide<S> {
    let simd = ahead.simd;
    let gaps = (offset.abs() - half).max(Wide3::splat(simd, Vec3A::ZERO));
    let gap = gaps.dot(gaps).sqrt();
    let above = match receiver.plane {
        Some((normal, _)) => half.along(normal.abs()) - offset.along(normal),
        None => splat(simd, f32::MAX),
    };
    let nearness = splat(simd, 1.0) / gap.max(LEAST_GAP);
    let leaving = (ahead * nearness).max(0.0).min(1.0);
    let arriving = (above * nearness).max(0.0).min(1.0);
    let slack = (offset.abs() + half).along(Vec3A::splat(GRAZING));
    let none = splat(simd, 0.0);
    let slants = match emission.lobe {
        Lobe::Cosine => leaving * arriving,
        Lobe::Wide => ahead.min(above).simd_ge(slack).select((leaving + 1.0) * (arriving + 1.0) * 0.25, none),
        Lobe::Round => arriving * 0.5,
    };
    let distance = ((gap + emission.offset) * emission.rate).max(emission.nearest);
    slants * emission.scale / (distance * distance)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shared_rays_stand_for_all_the_light() {
        let mut random = fastrand::Rng::with_seed(1);
        for nodes in 1..40 {
            let lights: Vec<_> =
                (0..nodes).map(|_| Lanes(std::array::from_fn(|_| random.f32().powi(3)))).collect();
            let weak = lights.iter().zip(0..).map(|(&light, node)| WeakClusters {
                first: 16 * node,
                lanes: LaneMask::MAX,
                light,
                total: light.sum(),
            });
            let mut cut = LightCut { weak: weak.collect(), ..LightCut::default() };
            cut.share_rays(1.0);

            let light_of =
                |chosen: &Chosen| lights[chosen.cluster as usize / 16].0[chosen.cluster as usize % 16];
            let carried: f32 = cut.chosen.iter().map(|chosen| light_of(chosen) * chosen.weight).sum();
            let total: f32 = lights.iter().map(Lanes::sum).sum();
            assert!((carried / total - 1.0).abs() < 1e-4, "{carried} of {total}");
            assert!(cut.chosen.len() as f32 <= total.ceil());
        }
    }
}
