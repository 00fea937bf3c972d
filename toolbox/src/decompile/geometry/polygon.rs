//! Convex polygons.

use super::{NOISE, Split, heights, lattice, pushed};
use brushwork_common::math::{self, Bounds, Plane};
use glam::DVec3;
use smallvec::SmallVec;

/// A corner that stands out less than this only mends a T-junction.
const STRAIGHT: f64 = 0.02;

/// An edge that stays this near to an axial plane was meant to lie in it.
const AXIAL_EDGE: f64 = 0.004;

/// Clockwise from its front.
pub type Polygon = SmallVec<[DVec3; 6]>;

pub fn bounds(polygon: &[DVec3]) -> Bounds {
    Bounds::of(polygon.iter().copied())
}

pub fn area(polygon: &[DVec3]) -> f64 {
    math::area_vector(polygon).length()
}

/// About the width of the strip that it fills.
pub fn width(polygon: &[DVec3]) -> f64 {
    area(polygon) / bounds(polygon).size().length().max(NOISE)
}

/// Each corner with the next.
pub fn edges(polygon: &[DVec3]) -> impl Iterator<Item = (DVec3, DVec3)> {
    (0..polygon.len()).map(|at| (polygon[at], polygon[(at + 1) % polygon.len()]))
}

/// A part of a plane that holds all that lies within a box.
pub fn across(plane: &Plane, room: &Bounds) -> Polygon {
    let depth = plane.normal.abs().max_position();
    let (u, v, Bounds { min, max }) = ((depth + 1) % 3, (depth + 2) % 3, *room);
    let mut polygon = Polygon::new();
    for (on_u, on_v) in [(min, min), (min, max), (max, max), (max, min)] {
        let mut corner = DVec3::ZERO;
        (corner[u], corner[v]) = (on_u[u], on_v[v]);
        corner[depth] = -plane.height(corner) / plane.normal[depth];
        polygon.push(corner);
    }
    if plane.normal[depth] < 0.0 {
        polygon.reverse();
    }
    polygon
}

/// A polygon is cut only if it reaches farther than `tolerance` to both sides.
pub fn split(polygon: &[DVec3], plane: &Plane, tolerance: f64) -> Split<Polygon> {
    let (low, high) = heights(polygon, plane);
    match (high > tolerance, low < -tolerance) {
        (true, true) => Split::Both([behind(polygon, &plane.flipped()), behind(polygon, plane)]),
        (true, false) => Split::Front,
        (false, true) => Split::Back,
        (false, false) => Split::On,
    }
}

/// Cuts off what lies in front of a plane, and says whether anything is left. What lies on it stays.
pub fn keep_behind(polygon: &mut Polygon, plane: &Plane, tolerance: f64) -> bool {
    let (low, high) = heights(&*polygon, plane);
    if high > tolerance && low < -tolerance {
        *polygon = behind(polygon, plane);
    }
    high <= tolerance || low < -tolerance
}

/// The part of a polygon that lies at least `depth` behind all of some planes.
pub fn within<'a>(
    polygon: &[DVec3],
    planes: impl IntoIterator<Item = &'a Plane>,
    depth: f64,
) -> Option<Polygon> {
    let mut part = Polygon::from_slice(polygon);
    planes.into_iter().all(|plane| keep_behind(&mut part, &pushed(plane, -depth), NOISE)).then_some(part)
}

fn behind(polygon: &[DVec3], plane: &Plane) -> Polygon {
    let mut kept = Polygon::new();
    let mut from = polygon[polygon.len() - 1];
    let mut from_height = plane.height(from);
    for &to in polygon {
        let height = plane.height(to);
        if from_height.min(height) < -NOISE && from_height.max(height) > NOISE {
            let crossing = from + (to - from) * (from_height / (from_height - height));
            let is_exact = plane.normal.abs().cmpeq(DVec3::ONE);
            kept.push(DVec3::select(is_exact, plane.normal * plane.dist, crossing));
        }
        if height <= NOISE {
            kept.push(to);
        }
        (from, from_height) = (to, height);
    }
    kept
}

/// Without the corners that lie along its edges, or that welding has pulled inward.
pub fn simplified(mut polygon: Polygon, normal: DVec3) -> Polygon {
    // The second round starts half way, and so tries the corners at which the first began and ended.
    for _ in 0..2 {
        let mut kept = Polygon::new();
        for &after in &polygon {
            while let [.., before, corner] = kept[..]
                && (after - before).cross(corner - before).dot(normal) <= STRAIGHT * before.distance(after)
            {
                kept.pop();
            }
            kept.push(after);
        }
        let half = kept.len() / 2;
        kept.rotate_left(half);
        polygon = kept;
    }
    polygon
}

/// The planes through its edges that run along the axis nearest to its normal, facing out.
pub fn fences(polygon: &[DVec3], normal: DVec3) -> impl Iterator<Item = Plane> {
    fences_along(polygon, normal, normal.abs().max_position())
}

/// The same along every axis that is not nearly in its plane, the nearest to its normal first.
pub fn all_fences(polygon: &[DVec3], normal: DVec3) -> impl Iterator<Item = Plane> {
    const LEAST_LEAN: f64 = 0.1;
    let nearest = normal.abs().max_position();
    let axes = (0..3).map(move |turn| (nearest + turn) % 3);
    axes.filter(move |&axis| normal[axis].abs() > LEAST_LEAN)
        .flat_map(move |axis| fences_along(polygon, normal, axis))
}

fn fences_along(polygon: &[DVec3], normal: DVec3, axis: usize) -> impl Iterator<Item = Plane> {
    let up = DVec3::AXES[axis] * normal[axis].signum();
    edges(polygon).filter_map(move |(from, to)| {
        let mut out = up.cross(to - from);
        if out.length() < STRAIGHT {
            return None;
        }
        out = DVec3::select(out.abs().cmplt(DVec3::splat(AXIAL_EDGE)), DVec3::ZERO, out);
        let normal = out / out.length();
        Some(lattice::on_grid(Plane { normal, dist: normal.dot(from.midpoint(to)) }))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_true_corners_are_kept_wherever_a_polygon_starts() {
        let ring = [(0, 0), (0, 4), (0, 8), (8, 8), (8, 8), (7, 4), (8, 0), (4, 0)];
        let mut polygon: Polygon = ring.iter().map(|&(x, y)| DVec3::new(x.into(), y.into(), 0.0)).collect();
        for _ in ring {
            let square = simplified(polygon.clone(), DVec3::Z);
            assert_eq!((square.len(), area(&square)), (4, 64.0));
            polygon.rotate_left(1);
        }
    }

    #[test]
    fn fences_face_away_from_the_polygon_whichever_way_it_faces() {
        let room = Bounds::of([DVec3::ZERO]).grown(8.0);
        for turn in 0..20 {
            let plane = Plane { normal: math::spiral_direction(turn, 20), dist: 3.0 };
            let polygon = across(&plane, &room);
            assert!(math::area_vector(&polygon).dot(plane.normal) > 0.0);
            assert_eq!(fences(&polygon, plane.normal).count(), 4);
            for fence in all_fences(&polygon, plane.normal) {
                let (low, high) = heights(&polygon, &fence);
                assert!(low < -0.1 && high.abs() < 0.01, "{low} {high}");
            }
        }
    }
}
