//! Convex polygons, clockwise from the front.

use brushwork_common::math::{Plane, area_vector};
use glam::DVec3;
use smallvec::SmallVec;

pub(crate) use brushwork_common::map::Winding;

/// A polygon to work on, which seldom leaves the stack.
pub(crate) type Scratch = SmallVec<[DVec3; 12]>;

/// Where a polygon or polyhedron lies against a plane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PlaneSide {
    Front,
    Back,
    On,
    Across,
}

impl PlaneSide {
    #[inline]
    pub fn of_range((low, high): (f64, f64), tolerance: f64) -> Self {
        match (high > tolerance, low < -tolerance) {
            (true, true) => Self::Across,
            (true, false) => Self::Front,
            (false, true) => Self::Back,
            (false, false) => Self::On,
        }
    }

    #[inline]
    pub fn of(points: &[DVec3], plane: &Plane, tolerance: f64) -> Self {
        Self::of_range(height_range(points, plane), tolerance)
    }
}

/// The least and greatest height of some points above a plane.
#[inline]
pub(crate) fn height_range(points: &[DVec3], plane: &Plane) -> (f64, f64) {
    let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
    for point in points {
        let height = plane.normal.dot(*point);
        low = if height < low { height } else { low };
        high = if height > high { height } else { high };
    }
    (low - plane.dist, high - plane.dist)
}

/// Where an edge meets a plane, given its ends and their heights. It is the same from either end, and
/// exact on an axial plane.
#[inline]
pub(crate) fn crossing(a: (DVec3, f64), b: (DVec3, f64), plane: &Plane) -> DVec3 {
    let ((from, above), (to, below)) = if a.1 > b.1 { (a, b) } else { (b, a) };
    let point = from + (to - from) * (above / (above - below));
    DVec3::select(plane.normal.abs().cmpeq(DVec3::ONE), plane.normal * plane.dist, point)
}

/// Appends the front and back parts of a polygon that lies [`PlaneSide::Across`] a plane.
#[inline]
pub(crate) fn split<const N: usize>(
    points: &[DVec3],
    plane: &Plane,
    tolerance: f64,
    [front, back]: &mut [SmallVec<[DVec3; N]>; 2],
) {
    let last = points[points.len() - 1];
    let mut from = (last, plane.height(last));
    for &point in points {
        let to = (point, plane.height(point));
        if (from.1 > tolerance && to.1 < -tolerance) || (from.1 < -tolerance && to.1 > tolerance) {
            let middle = crossing(from, to, plane);
            front.push(middle);
            back.push(middle);
        }
        if to.1 >= -tolerance {
            front.push(point);
        }
        if to.1 <= tolerance {
            back.push(point);
        }
        from = to;
    }
}

/// The front and back parts of a polygon that lies [`PlaneSide::Across`] a plane.
#[inline]
pub(crate) fn halves(points: &[DVec3], plane: &Plane, tolerance: f64) -> [Winding; 2] {
    let mut halves = [Winding::new(), Winding::new()];
    split(points, plane, tolerance, &mut halves);
    halves
}

/// Cuts off what lies in front of a plane, and says where the polygon lay.
#[inline]
pub(crate) fn keep_behind(points: &mut Scratch, plane: &Plane, tolerance: f64) -> PlaneSide {
    let side = PlaneSide::of(points, plane, tolerance);
    if side == PlaneSide::Across {
        let mut halves = [Scratch::new(), Scratch::new()];
        split(points, plane, tolerance, &mut halves);
        points.clear();
        points.extend_from_slice(&halves[1]);
    }
    side
}

/// Each corner with the next.
#[inline]
pub(crate) fn edges<T: Copy>(corners: &[T]) -> impl Iterator<Item = (T, T)> {
    (0..corners.len()).map(|i| (corners[i], corners[if i + 1 == corners.len() { 0 } else { i + 1 }]))
}

/// Whether a polygon is a strip narrower than about `width`: its area is under its length times that.
#[inline]
pub(crate) fn is_thin(points: &[DVec3], width: f64) -> bool {
    let length_squared = points.iter().map(|point| point.distance_squared(points[0])).fold(0.0, f64::max);
    area_vector(points).length_squared() <= width * width * length_squared
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    /// A rectangle on the floor that faces up.
    pub fn rectangle(x0: f64, y0: f64, x1: f64, y1: f64) -> Winding {
        [(x0, y0), (x0, y1), (x1, y1), (x1, y0)].into_iter().map(|(x, y)| DVec3::new(x, y, 0.0)).collect()
    }

    #[test]
    fn a_split_shares_out_the_area_and_keeps_the_facing() {
        let plane = Plane { normal: DVec3::X, dist: 1.0 };
        let areas = halves(&rectangle(0.0, 0.0, 4.0, 2.0), &plane, 0.01).map(|half| area_vector(&half));
        assert_eq!(areas, [DVec3::Z * 6.0, DVec3::Z * 2.0]);
    }

    #[test]
    fn thinness_is_about_width_and_not_area() {
        assert!(is_thin(&rectangle(0.0, 0.0, 1000.0, 0.005), 0.01));
        assert!(!is_thin(&rectangle(0.0, 0.0, 0.1, 0.1), 0.01));
    }
}
