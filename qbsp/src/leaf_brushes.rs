//! Which brushes each leaf lists, in a game that traces boxes against brushes.

use crate::draw_tree::DrawTree;
use crate::geometry::{runs, winding};
use crate::solid::{Solid, Solids};
use crate::tree::Purpose;
use glam::DVec3;
use rayon::prelude::*;
use smallvec::{SmallVec, smallvec};

/// Pairs of a leaf of the tree and a solid, sorted.
///
/// A trace meets a brush where it enters it, so only the leafs that the brush fills list it. A solid leaf
/// lists solid brushes alone.
pub(crate) fn pairs(draw: &DrawTree, solids: &Solids) -> Vec<(u32, u32)> {
    let all = solids.list.par_iter().enumerate().with_min_len(64);
    let traced = all.filter(|(_, solid)| !solid.brush.mask.is_empty() && solid.brush.area_portal == 0);
    let mut pairs = runs::gather(traced, |(number, solid), pairs| {
        each_leaf(draw, solid, |leaf| pairs.push((leaf as u32, number as u32)));
    });
    pairs.sort_unstable();
    pairs
}

fn each_leaf(draw: &DrawTree, solid: &Solid, mut visit: impl FnMut(usize)) {
    let tolerance = Purpose::Drawing.tolerance();
    let corners: SmallVec<[DVec3; 32]> =
        solid.sides.iter().flat_map(|side| side.winding.iter().copied()).collect();
    let (inner, is_opaque) =
        (solid.bounds.grown(-tolerance), solid.matter.is_some_and(|matter| matter.is_opaque()));
    let mut pending: SmallVec<[usize; 32]> = smallvec![0];
    while let Some(at) = pending.pop() {
        if !draw.tree.regions[at].bounds.touches(&inner) {
            continue;
        }
        if let Some(matter) = draw.matter[at] {
            let is_filled =
                if is_opaque { matter.is_opaque() } else { draw.masks[at].contains(solid.brush.mask) };
            if is_filled {
                visit(at);
            }
            continue;
        }
        let [front, back] = draw.tree.nodes[at].children(at);
        let (low, high) = winding::height_range(&corners, &draw.tree.nodes[at].plane);
        let (is_in_front, is_behind) = (high > tolerance, low < -tolerance);
        if is_in_front || !is_behind {
            pending.push(front);
        }
        if is_behind || !is_in_front {
            pending.push(back);
        }
    }
}
