//! Ends the thin leafs between nearly parallel splits where the surfaces across them say so.
//!
//! A facet that pokes through a split by less than the tolerance is not cut, so a leaf as thin as that
//! never learns of it. It would run on from a brush into the open as an invisible blade.

use super::purpose::Purpose;
use crate::facet::Facet;
use crate::geometry::box_tree::BoxTree;
use crate::geometry::cell::Cell;
use crate::geometry::planes::{PlaneId, Planes};
use crate::geometry::winding::{self, PlaneSide, Scratch, Winding, height_range};
use crate::growth::Growth;
use brushwork_common::math::{Bounds, Plane};
use glam::DVec3;
use smallvec::SmallVec;

/// Planes that meet more steeply than this cosine make a blade too short to notice.
const PARALLEL: f64 = 0.9;

/// A facet must enter a leaf by this much to end it.
const ENTRY: f64 = 1e-5;

/// A clip hull's facets end at grown sides, and so this far short of a leaf that lies along one.
const SHORTFALL: f64 = Growth::Rounding.clearance();

/// The splits above a node, nearest first.
pub(super) struct SplitsAbove<'a> {
    /// Facing the node.
    plane: Plane,
    outer: Option<&'a SplitsAbove<'a>>,
    /// Whether two of them nearly touched when the second was made.
    pinched: bool,
}

impl<'a> SplitsAbove<'a> {
    /// Adds a split that has this section. Walls less than `gap` apart pinch.
    pub fn new(outer: Option<&'a Self>, plane: Plane, section: &[DVec3], gap: f64) -> Self {
        let pinches = |other: &Plane| {
            other.normal.dot(plane.normal) < -PARALLEL && height_range(section, other).0 < gap
        };
        Self {
            plane,
            outer,
            pinched: outer.is_some_and(|outer| outer.pinched || outer.planes().any(pinches)),
        }
    }

    pub fn distance(&self, point: DVec3) -> f64 {
        self.planes().map(|wall| wall.height(point)).fold(f64::MAX, f64::min)
    }

    fn planes(&self) -> impl Iterator<Item = &Plane> {
        std::iter::successors(Some(self), |walls| walls.outer).map(|walls| &walls.plane)
    }
}

/// The facets as they were before any split.
pub(super) struct Uncut {
    facets: Vec<(PlaneId, Winding)>,
    index: BoxTree,
}

impl Uncut {
    pub fn new(facets: &[Facet]) -> Self {
        let index = BoxTree::new(facets.iter().map(|facet| Bounds::of(facet.winding.iter().copied())));
        Self {
            facets: facets.iter().map(|facet| (facet.plane.forward(), facet.winding.clone())).collect(),
            index,
        }
    }

    /// The plane of a facet that crosses a leaf which is somewhere thinner than twice the tolerance.
    pub fn across_blade(
        &self,
        planes: &Planes,
        cell: &Cell,
        walls: &SplitsAbove,
        purpose: Purpose,
    ) -> Option<PlaneId> {
        if !walls.pinched {
            return None;
        }
        let gap = 2.0 * purpose.tolerance();
        let slack = if purpose == Purpose::Collision { SHORTFALL } else { 0.0 };
        let near: SmallVec<[&Plane; 16]> =
            walls.planes().filter(|wall| height_range(cell.corners(), wall).0 < gap).collect();
        let pinch = |a: &Plane, b: &Plane| {
            a.normal.dot(b.normal) < -PARALLEL
                && cell.corners().iter().any(|&corner| a.height(corner) + b.height(corner) < gap)
        };
        if !near.iter().any(|a| near.iter().any(|b| pinch(a, b))) {
            return None;
        }
        let mut found = None;
        self.index.touching(&cell.bounds().grown(slack), |facet| {
            let (id, winding) = &self.facets[facet];
            let enters = || {
                let mut piece = Scratch::from_slice(winding);
                let outward = near.iter().map(|wall| Plane { dist: wall.dist - slack, ..**wall }.flipped());
                let mut sides = outward.map(|wall| winding::keep_behind(&mut piece, &wall, ENTRY));
                sides.all(|side| matches!(side, PlaneSide::Back | PlaneSide::Across))
            };
            if found.is_none_or(|found| *id < found)
                && PlaneSide::of(cell.corners(), &planes[*id], gap) == PlaneSide::Across
                && enters()
            {
                found = Some(*id);
            }
        });
        found
    }
}
