//! The partition of space into open and solid leafs, and what is asked of it.

use super::block::Openness;
use super::sections::Sections;
use crate::geometry::NOISE;
use crate::geometry::descent::Descent;
use crate::geometry::nodes::{self, TreeNode};
use crate::geometry::winding;
use crate::growth::Growth;
use crate::tree::LeafCentre;
use brushwork_common::math::{self, Bounds};
use glam::DVec3;

/// A leaf with less clearance than this is asked about at its centre alone.
const THICK_LEAF: f64 = 0.5;

/// Where a thick leaf is asked about a second time, in clearances from its centre: along no likely plane.
const ASIDE: DVec3 = DVec3::new(0.381, 0.257, 0.196);

#[derive(Default)]
pub(crate) struct Space {
    pub nodes: Vec<TreeNode>,
    /// For a split, the state of all its leafs if they agree.
    pub states: Vec<Option<Openness>>,
    pub(super) sections: Sections,
    /// The leaf at a corner of the bounds, which is in the void.
    pub void: usize,
    pub bounds: Bounds,
    pub(super) growth: Growth,
}

impl Space {
    /// How far from a brush a point is sure to be outside its block.
    pub fn clearance(&self) -> f64 {
        self.growth.clearance()
    }

    /// The most open state within `reach` of a point.
    fn state_near(&self, point: DVec3, reach: f64) -> Openness {
        let mut best = Openness::Solid;
        nodes::any_near(&self.nodes, 0, (point, reach), &|at| self.states[at].is_some(), &mut |at| {
            best = best.max(self.state(at));
            best == Openness::Open
        });
        best
    }

    /// Whether a leaf of a stored tree is open. Open space within `reach` of its centre counts.
    pub fn is_open(&self, leaf: &LeafCentre, reach: f64) -> bool {
        let (at, nearest) = nodes::locate(&self.nodes, leaf.point, |at| self.states[at].is_some());
        let is_plainly_open = self.state(at) == Openness::Open;
        if nearest > if is_plainly_open { THICK_LEAF } else { reach } {
            return is_plainly_open;
        }
        let open_near = |point| self.state_near(point, reach) == Openness::Open;
        // A wedge between nearly parallel splits seems near long after it has ended. It cannot pass by
        // a second point too, so a thick leaf is asked twice.
        open_near(leaf.point)
            && (leaf.clearance < THICK_LEAF || open_near(leaf.point + ASIDE * leaf.clearance))
    }

    /// The most open state just in front of a polygon on a brush's side.
    pub fn state_before(&self, points: &[DVec3], normal: DVec3) -> Openness {
        let lift = normal * self.clearance();
        // A narrow face in a corner lies wholly under its grown neighbour, but open space is near it.
        if self.state_near(math::centre(points) + lift, 2.0 * self.clearance()) == Openness::Open {
            return Openness::Open;
        }
        let lifted: winding::Scratch = points.iter().map(|&point| point + lift).collect();
        let mut best = Openness::Solid;
        let ends = |at: usize| self.states[at].is_some();
        let descent = Descent { nodes: &self.nodes, ends, toward: normal, tolerance: NOISE };
        descent.run(0, &lifted, &mut |at, piece| {
            // Lifting pushes an edge out of a corner that is sharper than a right angle.
            if self.state(at) > best && !winding::is_thin(&piece.corners(), self.growth.distance()) {
                best = self.state(at);
            }
        });
        best
    }

    /// Frees what only portals are made from.
    pub fn without_sections(self) -> Self {
        Self { sections: Sections::default(), ..self }
    }

    /// The state of a leaf.
    pub fn state(&self, leaf: usize) -> Openness {
        self.states[leaf].unwrap_or(Openness::Solid)
    }
}
