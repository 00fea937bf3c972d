//! Convex polygons, clockwise from the front.

use brushwork_common::math::{Bounds, Plane, area_vector};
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
    heights_of(points.iter().copied(), plane)
}

#[inline]
pub(crate) fn heights_of(points: impl Iterator<Item = DVec3>, plane: &Plane) -> (f64, f64) {
    let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
    for point in points {
        let height = plane.normal.dot(point);
        low = if height < low { height } else { low };
        high = if height > high { height } else { high };
    }
    (low - plane.dist, high - plane.dist)
}

/// The same for a box.
#[inline]
pub(crate) fn box_height_range(bounds: &Bounds, plane: &Plane) -> (f64, f64) {
    let (a, b) = (plane.normal * bounds.min, plane.normal * bounds.max);
    (a.min(b).element_sum() - plane.dist, a.max(b).element_sum() - plane.dist)
}

/// Most polygons have four corners, and those are copied without a call.
#[inline]
pub(crate) fn copy(points: &[DVec3]) -> Winding {
    points.try_into().map_or_else(|_| Winding::from_slice(points), Winding::from_buf)
}

#[inline]
pub(crate) fn bounds(points: &[DVec3]) -> Bounds {
    Bounds::of(points.iter().copied())
}

/// Where an edge meets a plane, given its ends and their heights. It is exact on an axial plane. The end in
/// front comes first, so that all who share the edge find the same point.
#[inline]
pub(crate) fn crossing((from, above): (DVec3, f64), (to, below): (DVec3, f64), plane: &Plane) -> DVec3 {
    let point = from + (to - from) * (above / (above - below));
    DVec3::select(plane.normal.abs().cmpeq(DVec3::ONE), plane.normal * plane.dist, point)
}

/// Holds the two parts of a polygon, on the stack unless it has many corners.
pub(crate) struct Room {
    small: [DVec3; Self::SMALL],
    large: Vec<DVec3>,
}

impl Room {
    const SMALL: usize = 22;

    #[inline]
    pub fn new() -> Self {
        Self { small: [DVec3::ZERO; Self::SMALL], large: vec![] }
    }

    /// The front and back parts of a polygon that lies [`PlaneSide::Across`] a plane.
    #[inline]
    pub fn halves(&mut self, points: &[DVec3], plane: &Plane, tolerance: f64) -> [&[DVec3]; 2] {
        // Rounding errors may leave a polygon with dents, so that every edge crosses the plane.
        let most = points.len() + points.len() / 2 + 1;
        let mut room = &mut self.small[..];
        if 2 * most > Self::SMALL {
            self.large.resize(2 * most, DVec3::ZERO);
            room = &mut self.large;
        }
        let (front, back) = room.split_at_mut(most);
        let [in_front, behind] = split(points, plane, tolerance, front, back);
        [&front[..in_front], &back[..behind]]
    }
}

/// Returns how many corners each part has. One more may be written.
fn split(
    points: &[DVec3],
    plane: &Plane,
    tolerance: f64,
    front: &mut [DVec3],
    back: &mut [DVec3],
) -> [usize; 2] {
    let mut from = &points[points.len() - 1];
    let (mut from_height, mut in_front, mut behind) = (plane.height(*from), 0, 0);
    for to in points {
        let height = plane.height(*to);
        let high = if height > from_height { height } else { from_height };
        let low = if height < from_height { height } else { from_height };
        if (if -low < high { -low } else { high }) > tolerance {
            let (above, below) = std::hint::select_unpredictable(height > 0.0, (to, from), (from, to));
            let middle = crossing((*above, high), (*below, low), plane);
            (front[in_front], back[behind]) = (middle, middle);
            (in_front, behind) = (in_front + 1, behind + 1);
        }
        // Without branches: a corner's side cannot be predicted.
        (front[in_front], back[behind]) = (*to, *to);
        in_front += usize::from(height >= -tolerance);
        behind += usize::from(height <= tolerance);
        (from, from_height) = (to, height);
    }
    [in_front, behind]
}

/// The front and back parts of a polygon that lies [`PlaneSide::Across`] a plane.
#[inline]
pub(crate) fn halves(points: &[DVec3], plane: &Plane, tolerance: f64) -> [Winding; 2] {
    Room::new().halves(points, plane, tolerance).map(copy)
}

/// Cuts off what lies in front of a plane, and says where the polygon lay.
#[inline]
pub(crate) fn keep_behind(points: &mut Scratch, plane: &Plane, tolerance: f64) -> PlaneSide {
    let side = PlaneSide::of(points, plane, tolerance);
    if side == PlaneSide::Across {
        cut_off_front(points, plane, tolerance);
    }
    side
}

/// The same for a polygon that is known to lie [`PlaneSide::Across`] the plane.
pub(crate) fn cut_off_front(points: &mut Scratch, plane: &Plane, tolerance: f64) {
    let mut room = Room::new();
    let [_, back] = room.halves(points, plane, tolerance);
    replace(points, back);
}

/// Gives a polygon other corners.
#[inline]
pub(crate) fn replace(points: &mut Scratch, corners: &[DVec3]) {
    points.clear();
    points.extend(corners.iter().copied());
}

/// Each corner with the next.
#[inline]
pub(crate) fn edges<T: Copy>(corners: &[T]) -> impl Iterator<Item = (T, T)> {
    corners.iter().enumerate().map(|(at, &corner)| (corner, *corners.get(at + 1).unwrap_or(&corners[0])))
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
