//! Finds the leafs that a face is seen from.

use crate::geometry::descent::Descent;
use crate::geometry::nodes::TreeNode;
use crate::geometry::winding::Scratch;
use crate::matter::Matter;
use crate::tree::Purpose;
use glam::DVec3;
use smallvec::SmallVec;

/// How far a face is lifted to get past a thin leaf, in tolerances.
const LIFT: f64 = 3.0;

/// The see-through leafs that touch the front of a polygon on the node `at`.
pub(super) fn leafs_seeing(
    nodes: &[TreeNode],
    matter: &[Option<Matter>],
    at: usize,
    flipped: bool,
    corners: &[DVec3],
) -> SmallVec<[u32; 4]> {
    let toward = if flipped { -nodes[at].plane.normal } else { nodes[at].plane.normal };
    let tolerance = Purpose::Drawing.tolerance();
    let descent = Descent { nodes, ends: |_| false, toward, tolerance };
    let mut leafs: SmallVec<[u32; 4]> = SmallVec::new();
    let mut collect = |from: usize, corners: &[DVec3]| {
        let mut covered = false;
        descent.run(from, corners, &mut |leaf, _| {
            if matter[leaf].is_some_and(Matter::is_opaque) {
                covered = true;
            } else if !leafs.contains(&(leaf as u32)) {
                leafs.push(leaf as u32);
            }
        });
        covered
    };
    if collect(nodes[at].children(at)[usize::from(flipped)], corners) {
        // A leaf too thin to matter may have been taken for solid: look beyond it.
        let lifted: Scratch = corners.iter().map(|&corner| corner + toward * (LIFT * tolerance)).collect();
        collect(0, &lifted);
    }
    leafs
}
