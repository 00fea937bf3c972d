//! Convex polygons, clockwise from their front.

use crate::box3::Box3;
use crate::portable::Portable;
use glam::Vec3A;
use smallvec::{SmallVec, smallvec};

/// The square of how far a corner may be from the line between its neighbours and count as on it.
const STRAIGHT_SQUARED: f32 = 1e-5;

pub(crate) type ConvexPolygon = SmallVec<[Vec3A; 12]>;

pub(crate) fn edges(corners: &[Vec3A]) -> impl Iterator<Item = (Vec3A, Vec3A)> + '_ {
    corners.iter().zip(corners.iter().skip(1).chain(corners.first())).map(|(&from, &to)| (from, to))
}

/// The area and the centre of mass.
pub(crate) fn area_and_centroid(corners: &[Vec3A]) -> (f32, Vec3A) {
    let first = corners.first().copied().unwrap_or_default();
    let (mut area, mut moment) = (0.0, Vec3A::ZERO);
    for (from, to) in edges(corners) {
        let triangle = (from - first).crossed(to - first).length() * 0.5;
        area += triangle;
        moment += ((from - first) + (to - first)) * (triangle / 3.0);
    }
    (area, if area > 0.0 { first + moment / area } else { first })
}

/// Drops the corners that welded T-junctions leave along straight edges.
pub(crate) fn without_straight_corners(corners: &[Vec3A]) -> ConvexPolygon {
    let mut kept = ConvexPolygon::new();
    for (corner, next) in edges(corners) {
        let before = kept.last().or(corners.last()).copied().unwrap_or(corner);
        let (arrival, chord) = (corner - before, next - before);
        let turns = arrival.crossed(chord).length_squared() > STRAIGHT_SQUARED * chord.length_squared();
        let turns_back = arrival.dot(next - corner) < 0.0;
        if turns || turns_back {
            kept.push(corner);
        }
    }
    kept
}

/// Twice the area, along the normal.
pub(crate) fn area_vector(corners: &[Vec3A]) -> Vec3A {
    edges(corners).map(|(from, to)| (to - corners[0]).crossed(from - corners[0])).sum()
}

/// The least convex polygon around some points of one plane. It sorts them.
pub(crate) fn hull(points: &mut [Vec3A], normal: Vec3A) -> ConvexPolygon {
    let major = normal.abs().max_position();
    let (across, down) = ((major + 1) % 3, (major + 2) % 3);
    points.sort_unstable_by(|a, b| a[across].total_cmp(&b[across]).then(a[down].total_cmp(&b[down])));
    let mut corners = ConvexPolygon::new();
    // One side from left to right, then the other back again.
    for is_return in [false, true] {
        let start = corners.len();
        for at in 0..points.len() {
            let point = points[if is_return { points.len() - 1 - at } else { at }];
            while let [.., before, last] = corners[start..]
                && (point - before).crossed(last - before).dot(normal) <= 0.0
            {
                corners.pop();
            }
            corners.push(point);
        }
        corners.pop();
    }
    corners.dedup_by(|a, b| a.distance_squared(*b) < STRAIGHT_SQUARED);
    without_straight_corners(&corners)
}

/// The part that is behind a plane.
pub(crate) fn behind(corners: &[Vec3A], normal: Vec3A, dist: f32) -> ConvexPolygon {
    let mut part = ConvexPolygon::new();
    for (from, to) in edges(corners) {
        let (start, end) = (normal.dot(from) - dist, normal.dot(to) - dist);
        if start <= 0.0 {
            part.push(from);
        }
        if start * end < 0.0 {
            part.push(from + (to - from) * (start / (start - end)));
        }
    }
    part
}

/// A square on a plane that reaches past a box on every side.
pub(crate) fn across(bounds: Box3, normal: Vec3A, dist: f32) -> ConvexPolygon {
    const MARGIN: f32 = 8.0;
    let centre = bounds.centre() - normal * (normal.dot(bounds.centre()) - dist);
    let right = normal.any_orthonormal_vector() * (2.0 * bounds.half().length() + MARGIN);
    let down = right.crossed(normal);
    smallvec![centre + right, centre + down, centre - right, centre - down]
}

/// Cuts a polygon along a world grid, but takes off no piece that is narrower than `margin`.
pub(crate) fn dice(
    corners: &[Vec3A],
    spacing: f32,
    margin: f32,
) -> impl Iterator<Item = ConvexPolygon> + use<> {
    let mut pending: SmallVec<[ConvexPolygon; 4]> = smallvec![corners.into()];
    std::iter::from_fn(move || {
        loop {
            let piece = pending.pop()?;
            let bounds = Box3::of(piece.iter().copied());
            let cut = (bounds.centre() / spacing + 0.5).floor() * spacing;
            let room = (bounds.max - cut).min(cut - bounds.min);
            let Some(axis) = (0..3).find(|&axis| room[axis] >= margin) else { return Some(piece) };
            for sign in [1.0, -1.0] {
                let mut half = behind(&piece, Vec3A::AXES[axis] * sign, cut[axis] * sign);
                // Rounding must not leave a corner past the cut, or the same cut would be made again.
                for corner in &mut half {
                    corner[axis] = (corner[axis] * sign).min(cut[axis] * sign) * sign;
                }
                pending.push(half);
            }
        }
    })
}
