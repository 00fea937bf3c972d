//! A binary partition of space, stored so that a subtree is a run of nodes and can be moved whole.

use super::planes::PlaneId;
use super::winding::{self, PlaneSide, Scratch};
use brushwork_common::math::{Bounds, Plane};
use glam::DVec3;

/// A split is followed by its front subtree and then by its back subtree.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct TreeNode {
    pub plane: Plane,
    /// The plane's entry in its table.
    pub id: PlaneId,
    /// How far ahead the back child is, or 0 for a leaf.
    pub back: u32,
}

impl TreeNode {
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

/// Sends a polygon down from a node, and visits each piece with the node where it ends.
pub(crate) struct Descent<'a, F> {
    pub nodes: &'a [TreeNode],
    /// Whether pieces end at a node. Leafs always end them.
    pub ends: F,
    /// A piece that lies on a plane goes to the side that this points to.
    pub toward: DVec3,
    pub tolerance: f64,
}

impl<F: Fn(usize) -> bool> Descent<'_, F> {
    pub fn run(&self, mut at: usize, points: &[DVec3], visit: &mut impl FnMut(usize, &[DVec3])) {
        loop {
            let node = &self.nodes[at];
            if node.is_leaf() || (self.ends)(at) {
                return visit(at, points);
            }
            let [front, back] = node.children(at);
            at = match PlaneSide::of(points, &node.plane, self.tolerance) {
                PlaneSide::Front => front,
                PlaneSide::On if node.plane.normal.dot(self.toward) > 0.0 => front,
                PlaneSide::Back | PlaneSide::On => back,
                PlaneSide::Across => {
                    let mut halves = [Scratch::new(), Scratch::new()];
                    winding::split(points, &node.plane, self.tolerance, &mut halves);
                    self.run(front, &halves[0], visit);
                    return self.run(back, &halves[1], visit);
                }
            };
        }
    }
}

/// Cuts the section of the split `at` into portals, and visits each with the nodes in front and behind.
/// Portals whose front node fails `wanted` are skipped.
pub(crate) fn portals(
    nodes: &[TreeNode],
    (at, section): (usize, &[DVec3]),
    ends: impl Fn(usize) -> bool,
    wanted: impl Fn(usize) -> bool,
    mut visit: impl FnMut([usize; 2], &[DVec3]),
) {
    let ([front, back], normal) = (nodes[at].children(at), nodes[at].plane.normal);
    let [forward, backward] =
        [normal, -normal].map(|toward| Descent { nodes, ends: &ends, toward, tolerance: super::NOISE });
    if !section.is_empty() {
        forward.run(front, section, &mut |front, piece| {
            if wanted(front) {
                backward.run(back, piece, &mut |back, portal| visit([front, back], portal));
            }
        });
    }
}

/// Whether any leaf within `reach` of a point passes a test.
pub(crate) fn any_near(
    nodes: &[TreeNode],
    mut at: usize,
    point: DVec3,
    reach: f64,
    test: &mut impl FnMut(usize) -> bool,
) -> bool {
    while !nodes[at].is_leaf() {
        let ([front, back], height) = (nodes[at].children(at), nodes[at].plane.height(point));
        let (near, far) = if height < 0.0 { (back, front) } else { (front, back) };
        if height.abs() <= reach && any_near(nodes, far, point, reach, test) {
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
