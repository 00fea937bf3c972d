//! A binary partition of space, stored so that a subtree is a run of nodes and can be moved whole.

use super::axial::Way;
use brushwork_common::math::{Bounds, Plane};
use glam::DVec3;

/// A split is followed by its front subtree and then by its back subtree.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct TreeNode {
    pub plane: Plane,
    /// Which way the plane faces, if it is axial.
    pub way: Option<Way>,
    /// How far ahead the back child is, or 0 for a leaf.
    pub back: u32,
}

impl TreeNode {
    /// A split whose back child is not yet known.
    pub fn new(plane: Plane) -> Self {
        Self { plane, way: Way::of(plane.normal), back: 0 }
    }

    pub fn is_leaf(&self) -> bool {
        self.back == 0
    }

    /// The front and back child of this node, which has index `at`.
    pub fn children(&self, at: usize) -> [usize; 2] {
        [at + 1, at + self.back as usize]
    }
}

/// Gives each split the value that all its leafs agree on, or else `None`.
pub(crate) fn summarise<T: Copy + PartialEq>(nodes: &[TreeNode], values: &mut [Option<T>]) {
    for (at, node) in nodes.iter().enumerate().rev() {
        if !node.is_leaf() {
            let [front, back] = node.children(at).map(|child| values[child]);
            values[at] = if front == back { front } else { None };
        }
    }
}

/// The leaf that holds a point.
pub(crate) fn leaf_at(nodes: &[TreeNode], point: DVec3) -> usize {
    let mut at = 0;
    while !nodes[at].is_leaf() {
        let [front, back] = nodes[at].children(at);
        at = if nodes[at].plane.height(point) > 0.0 { front } else { back };
    }
    at
}

/// The node where a point's descent ends, and how near the point comes to a plane on the way.
#[inline]
pub(crate) fn locate(nodes: &[TreeNode], point: DVec3, ends: impl Fn(usize) -> bool) -> (usize, f64) {
    let (mut at, mut nearest) = (0, f64::INFINITY);
    while !ends(at) {
        let ([front, back], height) = (nodes[at].children(at), nodes[at].plane.height(point));
        nearest = if height.abs() < nearest { height.abs() } else { nearest };
        at = std::hint::select_unpredictable(height < 0.0, back, front);
    }
    (at, nearest)
}

/// Whether any leaf within `reach` of a point passes a test. `is_leaf` may name splits too.
pub(crate) fn any_near(
    nodes: &[TreeNode],
    mut at: usize,
    (point, reach): (DVec3, f64),
    is_leaf: &impl Fn(usize) -> bool,
    test: &mut impl FnMut(usize) -> bool,
) -> bool {
    while !is_leaf(at) {
        let ([front, back], height) = (nodes[at].children(at), nodes[at].plane.height(point));
        let (near, far) = if height < 0.0 { (back, front) } else { (front, back) };
        if height.abs() <= reach && any_near(nodes, far, (point, reach), is_leaf, test) {
            return true;
        }
        at = near;
    }
    test(at)
}

/// Visits the leafs that a box touches, and perhaps some beside them.
pub(crate) fn leafs_in(nodes: &[TreeNode], mut at: usize, bounds: &Bounds, visit: &mut impl FnMut(usize)) {
    while !nodes[at].is_leaf() {
        let ([front, back], plane) = (nodes[at].children(at), &nodes[at].plane);
        let (height, reach) = (plane.height(bounds.centre()), plane.normal.abs().dot(bounds.size()) / 2.0);
        if height.abs() <= reach {
            leafs_in(nodes, back, bounds, visit);
        }
        at = if height >= -reach { front } else { back };
    }
    visit(at);
}
