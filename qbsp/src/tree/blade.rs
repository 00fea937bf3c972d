//! Ends the thin leafs between nearly parallel splits where the surfaces across them say so.
//!
//! A facet that pokes through a split by less than the tolerance is not cut, so a leaf as thin as that
//! never learns of it. It would run on from a brush into the open as an invisible blade.

use super::purpose::Purpose;
use crate::facet::Facet;
use crate::geometry::box_tree::BoxTree;
use crate::geometry::cell::{Cell, CellStack};
use crate::geometry::planes::{PlaneId, Planes};
use crate::geometry::winding::{self, PlaneSide, Scratch, box_height_range, height_range};
use crate::growth::Growth;
use brushwork_common::math::{Bounds, Plane};
use glam::DVec3;
use smallvec::SmallVec;

/// Planes that meet more steeply than this cosine make a blade too short to notice.
const PARALLEL: f64 = 0.9;

/// A facet that meets a leaf where that is this many times thicker than a blade does not cross it, or it
/// would have been cut. It only ends against it.
const THICK: f64 = 2.0;

/// A facet must enter a leaf by this much to end it.
const ENTRY: f64 = 1e-5;

/// A clip hull's facets end at grown sides, and so this far short of a leaf that lies along one.
const SHORTFALL: f64 = Growth::Rounding.clearance();

/// The facets as they were before any split.
pub(super) struct Uncut<'a> {
    facets: &'a [Facet],
    index: BoxTree,
}

impl<'a> Uncut<'a> {
    pub fn new(facets: &'a [Facet]) -> Self {
        Self { facets, index: BoxTree::new(facets.iter().map(|facet| winding::bounds(&facet.winding))) }
    }

    /// The plane of a facet that crosses a leaf which is somewhere thinner than twice the tolerance.
    /// `slanted` are the splits above it that are not axial, facing it.
    pub fn across_blade(
        &self,
        planes: &Planes,
        (cells, cell): (&mut CellStack, &Cell),
        slanted: &[Plane],
        purpose: Purpose,
    ) -> Option<PlaneId> {
        let gap = 2.0 * purpose.tolerance();
        let is_near = |wall: &&Plane| {
            box_height_range(&cell.bounds, wall).0 < gap && cells.height_range(cell, wall).0 < gap
        };
        let mut walls: SmallVec<[Plane; 16]> = slanted.iter().filter(is_near).copied().collect();
        let is_flat = cell.bounds.size().min_element() < gap;
        if walls.is_empty() && !is_flat {
            return None;
        }
        let slanted_walls = walls.len();
        walls.extend_from_slice(&sides_of(&cell.bounds));
        // A pair of walls gives a plane whose height is how far apart they are.
        let mut pinches = SmallVec::<[Plane; 4]>::new();
        for (at, a) in walls.iter().enumerate().take(if is_flat { walls.len() } else { slanted_walls }) {
            for b in walls[at + 1..].iter().filter(|b| a.normal.dot(b.normal) < -PARALLEL) {
                let thickness = Plane { normal: a.normal + b.normal, dist: a.dist + b.dist };
                if cells.height_range(cell, &thickness).0 < gap {
                    pinches.push(thickness);
                }
            }
        }
        if pinches.is_empty() {
            return None;
        }

        let thin_part = |thickness: &Plane| {
            let (normal, length) = thickness.normal.normalize_and_length();
            if cells.height_range(cell, thickness).1 <= THICK * gap || length == 0.0 {
                return cell.bounds;
            }
            cells.behind(cell, &Plane { normal, dist: (thickness.dist + THICK * gap) / length }).bounds
        };
        let thin = pinches.iter().map(thin_part).fold(Bounds::EMPTY, |all, part| all.union(&part));

        let slack = if purpose == Purpose::Collision { SHORTFALL } else { 0.0 };
        for wall in &mut walls {
            *wall = Plane { dist: wall.dist - slack, ..*wall }.flipped();
        }
        let enters = |facet: &Facet| {
            let is_inside = |side| matches!(side, PlaneSide::Back | PlaneSide::Across);
            let mut piece = Scratch::from_slice(&facet.winding);
            walls.iter().all(|outward| is_inside(winding::keep_behind(&mut piece, outward, ENTRY)))
                && pinches.iter().any(|thickness| height_range(&piece, thickness).1 < THICK * gap)
        };
        // Most facets lie wholly outside some wall, which shows without cutting them.
        let may_enter = |facet: &Facet| {
            walls[..slanted_walls].iter().all(|outward| height_range(&facet.winding, outward).0 < -ENTRY)
        };
        let mut found = None;
        self.index.touching(&thin.grown(slack), |facet| {
            let (facet, id) = (&self.facets[facet], self.facets[facet].plane.forward());
            // Most lie along the leaf's box, which shows without going through its corners.
            if found.is_none_or(|found| id < found)
                && PlaneSide::of_range(box_height_range(&cell.bounds, &planes[id]), gap) == PlaneSide::Across
                && PlaneSide::of_range(cells.height_range(cell, &planes[id]), gap) == PlaneSide::Across
                && may_enter(facet)
                && enters(facet)
            {
                found = Some(id);
            }
        });
        found
    }
}

/// Facing in.
fn sides_of(bounds: &Bounds) -> [Plane; 6] {
    let [x, y, z] = [0, 1, 2].map(|axis| {
        let normal = DVec3::AXES[axis];
        [Plane { normal, dist: bounds.min[axis] }, Plane { normal: -normal, dist: -bounds.max[axis] }]
    });
    [x[0], x[1], y[0], y[1], z[0], z[1]]
}
