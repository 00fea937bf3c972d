//! Chooses the clusters of emitters that a bundle takes whole. It takes one as soon as it is weak enough,
//! so its cost grows with the logarithm of the emitters' number.

use super::receiver::{GRAZING, Receiver};
use crate::box3::Box3;
use crate::samples::Bundle;
use crate::scene::pvs::Pvs;
use crate::sources::emitters::{Emission, EmitterTree, Lobe};
use glam::Vec3A;

/// Stands in for the gap between two boxes that touch.
const LEAST_GAP: f32 = 1e-3;

/// Clusters that between them hold each emitter at most once, and room to find them in.
#[derive(Default)]
pub(super) struct LightCut {
    pub clusters: Vec<u32>,
    this_depth: Vec<u32>,
    next_depth: Vec<u32>,
}

impl LightCut {
    /// Goes down the tree a level at a time. Which way a cluster goes cannot be guessed, so nothing here
    /// branches on it: each is written to both lists, and only the right list's length grows.
    #[inline(always)]
    pub fn choose(&mut self, tree: &EmitterTree, receiver: &Receiver, bundle: &Bundle, pvs: &Pvs) {
        let Self { clusters: taken, this_depth, next_depth } = self;
        let emission = &tree.emission;
        taken.clear();
        this_depth.clone_from(&tree.roots);
        while !this_depth.is_empty() {
            let (mut opened, mut kept) = (0, taken.len());
            next_depth.resize(2 * this_depth.len(), 0);
            taken.resize(kept + this_depth.len(), 0);
            for &index in this_depth.iter() {
                let cluster = &tree.clusters[index as usize];
                let most = most_per_power(receiver, bundle, emission, cluster.bounds, cluster.normals);
                let worthwhile = most * cluster.strongest > emission.gate;
                let too_strong = most * cluster.power.max_element() > emission.tolerance;
                let open = worthwhile & too_strong & (cluster.second != 0);
                next_depth[opened] = index + 1;
                next_depth[opened + 1] = index + cluster.second;
                opened += 2 * usize::from(open);
                taken[kept] = index;
                kept += usize::from(worthwhile & !open);
            }
            next_depth.truncate(opened);
            taken.truncate(kept);
            std::mem::swap(this_depth, next_depth);
        }

        // A cluster whose representative gives nothing needs no shadow rays.
        let mut kept = 0;
        for at in 0..taken.len() {
            let emitter = &tree.clusters[taken[at] as usize].representative;
            let (place, normal) = (Box3::point(emitter.at.into()), Box3::point(emitter.normal.into()));
            let most = most_per_power(receiver, bundle, emission, place, normal);
            let worthwhile = most * emitter.power.max_element() > emission.gate;
            taken[kept] = taken[at];
            kept += usize::from(worthwhile & pvs.sees(&bundle.zones, emitter.zone));
        }
        taken.truncate(kept);
    }
}

/// The most light that a unit of power can give a bundle, from a place and with a normal in two ranges.
#[inline(always)]
fn most_per_power(
    receiver: &Receiver,
    bundle: &Bundle,
    emission: &Emission,
    places: Box3,
    normals: Box3,
) -> f32 {
    let offset = bundle.centre - places.centre();
    let half = bundle.half + places.half();
    let gap = (offset.abs() - half).max(Vec3A::ZERO).length();
    let farthest = offset.abs() + half;

    // How far a sample can be ahead of an emitter, and an emitter above the receiver's plane.
    let ahead =
        (normals.centre() * offset + normals.centre().abs() * half + normals.half() * farthest).element_sum();
    let above = match receiver.plane {
        Some((normal, _)) => (normal.abs() * half - normal * offset).element_sum(),
        None => f32::MAX,
    };
    let nearness = 1.0 / gap.max(LEAST_GAP);
    let cosine = |height: f32| (height * nearness).clamp(0.0, 1.0);
    let slants = match emission.lobe {
        Lobe::Cosine => cosine(ahead) * cosine(above),
        Lobe::Wide => (cosine(ahead) + 1.0) * (cosine(above) + 1.0) * 0.25,
        Lobe::Round => cosine(above) * 0.5,
    };
    let slack = GRAZING * farthest.element_sum();
    let facing = ((emission.lobe == Lobe::Round) | (ahead >= slack)) & (above >= slack);
    let distance = ((gap + emission.offset) * emission.rate).max(emission.nearest);
    emission.scale * slants / (distance * distance) * f32::from(facing)
}
