//! Which brushes each leaf lists, in a game that traces boxes against brushes.

use crate::draw_tree::DrawTree;
use crate::geometry::{runs, winding};
use crate::matter::Matter;
use crate::solid::Solids;
use crate::tree::Purpose;
use brushwork_common::math::Bounds;
use glam::DVec3;
use rayon::prelude::*;
use smallvec::{SmallVec, smallvec};

/// A solid brush is kept if open space comes this near to it.
const EXPOSURE: f64 = 1.0;

/// Pairs of a leaf of the tree and a solid, sorted.
///
/// A trace meets a brush where it enters it, so only the leafs that the brush fills list it. A solid leaf
/// lists solid brushes alone, and none that others bury.
pub(crate) fn pairs(draw: &DrawTree, solids: &Solids) -> Vec<(u32, u32)> {
    let is_solid = |leaf: usize| draw.matter[leaf].is_some_and(Matter::is_opaque);
    let all = solids.list.par_iter().enumerate().with_min_len(64);
    let traced = all.filter(|(_, solid)| !solid.brush.mask.is_empty() && solid.brush.area_portal == 0);
    let mut pairs = runs::gather(traced, |(number, solid), pairs| {
        let corners: SmallVec<[DVec3; 32]> =
            solid.sides.iter().flat_map(|side| side.winding.iter().copied()).collect();
        let is_opaque = solid.matter.is_some_and(Matter::is_opaque);
        if is_opaque && leafs_near(draw, &solid.bounds, &corners, EXPOSURE).all(is_solid) {
            return;
        }
        for leaf in leafs_near(draw, &solid.bounds, &corners, -Purpose::Drawing.tolerance()) {
            let is_filled =
                if is_opaque { is_solid(leaf) } else { draw.masks[leaf].contains(solid.brush.mask) };
            if is_filled {
                pairs.push((leaf as u32, number as u32));
            }
        }
    });
    pairs.sort_unstable();
    pairs
}

/// The leafs within `margin` of the hull of some corners, which has these bounds, and perhaps some beside
/// them. A negative margin is a least overlap.
pub(crate) fn leafs_near(
    draw: &DrawTree,
    bounds: &Bounds,
    corners: &[DVec3],
    margin: f64,
) -> impl Iterator<Item = usize> {
    let reach = bounds.grown(margin);
    let mut pending: SmallVec<[usize; 32]> = smallvec![0];
    std::iter::from_fn(move || {
        loop {
            let at = pending.pop()?;
            if !draw.tree.regions[at].bounds.touches(&reach) {
                continue;
            }
            if draw.matter[at].is_some() {
                return Some(at);
            }
            let node = &draw.tree.nodes[at];
            let (low, high) = match node.way {
                Some(_) => winding::box_height_range(bounds, &node.plane),
                None => winding::height_range(corners, &node.plane),
            };
            let ([front, back], is_in_front, is_behind) = (node.children(at), high > -margin, low < margin);
            if is_behind || !is_in_front {
                pending.push(back);
            }
            if is_in_front || !is_behind {
                pending.push(front);
            }
        }
    })
}
