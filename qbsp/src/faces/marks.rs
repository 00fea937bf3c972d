//! Finds the leafs that a face is seen from.

use crate::geometry::nodes::{Descent, Node};
use crate::geometry::winding::Scratch;
use crate::matter::Matter;
use crate::tree::Goal;
use glam::DVec3;
use smallvec::SmallVec;

/// The see-through leafs that touch the front of a polygon on the node `at`.
pub(super) fn leafs_seeing(
    nodes: &[Node],
    matter: &[Option<Matter>],
    at: usize,
    flipped: bool,
    corners: &[DVec3],
) -> SmallVec<[u32; 4]> {
    let (toward, tolerance) =
        (nodes[at].plane.normal * if flipped { -1.0 } else { 1.0 }, Goal::Drawing.tolerance());
    let descent = Descent { nodes, ends: |_| false, toward, tolerance };
    let mut leafs: SmallVec<[u32; 4]> = SmallVec::new();
    let mut collect = |from: usize, corners: &[DVec3]| {
        let mut covered = false;
        descent.run(from, corners, &mut |leaf, _| match matter[leaf].is_some_and(Matter::is_opaque) {
            true => covered = true,
            false if leafs.contains(&(leaf as u32)) => {}
            false => leafs.push(leaf as u32),
        });
        covered
    };
    if collect(nodes[at].children(at)[usize::from(flipped)], corners) {
        // A leaf too thin to matter may have been taken for solid: look beyond it.
        collect(0, &corners.iter().map(|&corner| corner + toward * (3.0 * tolerance)).collect::<Scratch>());
    }
    leafs
}
