//! A box against convex solids: each plane is pushed out by the box, which then moves as a point.

use crate::math::{Bounds, Plane};
use glam::{DVec3, Vec3};
use smallvec::SmallVec;

/// A cross product shorter than this comes from parallel lines, and gives no plane.
const PARALLEL: f64 = 1e-9;

/// Grows a triangle on all sides, so that a point finds no crack between two and no slab of no depth.
const THICKNESS: f64 = 1e-6;

/// Where a segment enters a convex solid.
pub(super) struct Impact {
    pub fraction: f64,
    /// The plane that was crossed last and its place among the planes. `None` if the segment starts inside.
    pub side: Option<(usize, Plane)>,
}

/// The plane that a box's origin is on when the box touches an outward plane.
#[inline]
pub(super) fn pushed_out(plane: Plane, size: &Bounds) -> Plane {
    let leading_corner = DVec3::select(plane.normal.cmplt(DVec3::ZERO), size.max, size.min);
    Plane { normal: plane.normal, dist: plane.dist - plane.normal.dot(leading_corner) }
}

/// Where a box's origin first comes behind all of some outward planes. A box that only touches stays out.
pub(super) fn enter(
    planes: impl Iterator<Item = Plane>,
    size: &Bounds,
    [start, end]: [DVec3; 2],
) -> Option<Impact> {
    let (mut entry, mut exit) = (Impact { fraction: 0.0, side: None }, 1.0);
    for (index, plane) in planes.enumerate() {
        let pushed = pushed_out(plane, size);
        let (from, to) = (pushed.height(start), pushed.height(end));
        if from >= 0.0 && to >= 0.0 {
            return None;
        }
        let crossing = from / (from - to);
        if from >= 0.0 && (entry.side.is_none() || crossing > entry.fraction) {
            entry = Impact { fraction: crossing, side: Some((index, pushed)) };
        } else if to >= 0.0 {
            exit = crossing.min(exit);
        }
    }
    if entry.fraction < exit || entry.side.is_none() { Some(entry) } else { None }
}

/// Every plane that can part a triangle from a box: its own, the box's, and the bevels along its edges.
pub(super) fn planes_around(triangle: [Vec3; 3], size: &Bounds) -> SmallVec<[Plane; 20]> {
    let corners = triangle.map(Vec3::as_dvec3);
    let edges = [0, 1, 2].map(|at| corners[(at + 1) % 3] - corners[at]);
    let normal = edges[1].cross(edges[0]);
    let mut planes: SmallVec<[Plane; 20]> = SmallVec::new();
    if normal.length() < PARALLEL {
        return planes;
    }
    let mut add = |direction: DVec3| {
        // Adding zero turns -0 into 0.
        let normal = direction.normalize_or_zero() + 0.0;
        if direction.length() >= PARALLEL
            && planes.iter().all(|plane| !plane.normal.abs_diff_eq(normal, PARALLEL))
        {
            let reach = corners.iter().map(|corner| normal.dot(*corner)).fold(f64::MIN, f64::max);
            planes.push(Plane { normal, dist: reach + THICKNESS });
        }
    };
    for direction in [normal].into_iter().chain(DVec3::AXES) {
        add(direction);
        add(-direction);
    }
    // A box without volume may lie in the triangle's plane, where no bevel would part them.
    let is_flat = size.size().min_element() <= 0.0;
    for (at, edge) in edges.into_iter().enumerate() {
        for across in DVec3::AXES.into_iter().chain(is_flat.then_some(normal)) {
            // Only the side that faces away from the third corner touches the edge.
            let bevel = edge.cross(across);
            add(if bevel.dot(edges[(at + 1) % 3]) > 0.0 { -bevel } else { bevel });
        }
    }
    planes
}
