//! Finds the leafs that a face is seen from.

use crate::geometry::descent::Descent;
use crate::geometry::nodes::TreeNode;
use crate::geometry::winding::Scratch;
use crate::matter::Matter;
use crate::options::Options;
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
    options: &Options,
) -> SmallVec<[u32; 4]> {
    let toward = if flipped { -nodes[at].plane.normal } else { nodes[at].plane.normal };
    let tolerance = Purpose::Drawing.tolerance();
    let descent = Descent { nodes, ends: |_| false, toward, tolerance };
    let mut leafs: SmallVec<[u32; 4]> = SmallVec::new();
    let is_murky = |leaf: usize| matter[leaf].is_some_and(|matter| matter.blocks_sight(options));
    let is_opaque = |leaf: usize| matter[leaf].is_some_and(Matter::is_opaque);
    let mut add = |leaf: usize| {
        if !is_opaque(leaf) && !leafs.contains(&(leaf as u32)) {
            leafs.push(leaf as u32);
        }
    };
    let (mut is_covered, mut is_veiled) = (false, false);
    descent.run(nodes[at].children(at)[usize::from(flipped)], corners, &mut |leaf, _| {
        is_covered |= is_opaque(leaf);
        is_veiled |= is_murky(leaf);
        add(leaf);
    });
    if is_covered || is_veiled {
        // A leaf too thin to matter may have been taken for solid, or for a liquid that sight does not
        // enter: look beyond it.
        let lifted: Scratch = corners.iter().map(|&corner| corner + toward * (LIFT * tolerance)).collect();
        descent.run(0, &lifted, &mut |leaf, _| {
            if is_covered || !is_murky(leaf) {
                add(leaf);
            }
        });
    }
    leafs
}
