//! Convex polygons, clockwise from their front. None of this is shared with qbsp, whose work it checks.

use brushwork_common::math::{self, Bounds, Plane};
use glam::{DVec2, DVec3};
use smallvec::SmallVec;

/// A corner this near to a plane is on it.
pub(crate) const ON_PLANE: f64 = 1e-5;

/// How far a face's corner may lie off its plane, or outside its other edges.
pub(crate) const WARP: f64 = 0.25;

/// How far inside a corner a polygon is sampled.
const SAMPLE_INSET: f64 = 3.0;

pub(crate) type Polygon = SmallVec<[DVec3; 6]>;

#[expect(clippy::large_enum_variant, reason = "it is never stored, and a box would allocate on each cut")]
pub(crate) enum Split {
    Front,
    Back,
    On,
    Both([Polygon; 2]),
}

/// A square on a plane that reaches past a box.
pub(crate) fn across(plane: &Plane, bounds: &Bounds) -> Polygon {
    let middle = bounds.centre() - plane.normal * plane.height(bounds.centre());
    let (u, v) = plane.normal.normalize_or(DVec3::Z).any_orthonormal_pair();
    [u + v, u - v, -u - v, v - u].into_iter().map(|corner| middle + corner * bounds.size().length()).collect()
}

/// The six sides of a box, facing in.
pub(crate) fn walls(bounds: &Bounds) -> impl Iterator<Item = Plane> + use<> {
    let Bounds { min, max } = *bounds;
    DVec3::AXES.into_iter().flat_map(move |normal| {
        [Plane { normal, dist: normal.dot(min) }, Plane { normal, dist: normal.dot(max) }.flipped()]
    })
}

pub(crate) fn edges(polygon: &[DVec3]) -> impl Iterator<Item = (DVec3, DVec3)> + Clone {
    polygon.iter().copied().zip(polygon.iter().copied().cycle().skip(1))
}

pub(crate) fn split(polygon: &[DVec3], plane: &Plane) -> Split {
    let (mut ahead, mut behind) = (false, false);
    for &corner in polygon {
        let height = plane.height(corner);
        ahead |= height > ON_PLANE;
        behind |= height < -ON_PLANE;
    }
    match (ahead, behind) {
        (true, false) => return Split::Front,
        (false, true) => return Split::Back,
        (false, false) => return Split::On,
        (true, true) => {}
    }
    let [mut front, mut back] = [Polygon::new(), Polygon::new()];
    for (from, to) in edges(polygon) {
        let (height, next) = (plane.height(from), plane.height(to));
        if height >= -ON_PLANE {
            front.push(from);
        }
        if height <= ON_PLANE {
            back.push(from);
        }
        if height.min(next) < -ON_PLANE && height.max(next) > ON_PLANE {
            let crossing = from + (to - from) * (height / (height - next));
            front.push(crossing);
            back.push(crossing);
        }
    }
    Split::Both([front, back])
}

/// The part that lies in front of all the planes.
pub(crate) fn clipped(mut polygon: Polygon, planes: impl Iterator<Item = Plane>) -> Option<Polygon> {
    for plane in planes {
        match split(&polygon, &plane) {
            Split::Front => {}
            Split::Both([front, _]) => polygon = front,
            Split::Back | Split::On => return None,
        }
    }
    Some(polygon)
}

/// The least convex polygon around some points of a plane. A face's corners may double back, and
/// rounding turns its short edges any way; the edges of this can be trusted.
pub(crate) fn around(points: impl Iterator<Item = DVec3>, normal: DVec3) -> Polygon {
    // The order and the turns must come from the same rounded numbers, or a row of corners loses its end.
    let normal = normal.normalize_or(DVec3::Z);
    let across = normal.any_orthonormal_vector();
    let up = normal.cross(across);
    let flat = |point: DVec3| DVec2::new(point.dot(across), point.dot(up)) + 0.0;
    let turns_clockwise = |a, b, c| (flat(c) - flat(a)).perp_dot(flat(b) - flat(a)) > 0.0;
    let mut points: SmallVec<[DVec3; 16]> = points.collect();
    points.sort_by(|&a, &b| flat(a).x.total_cmp(&flat(b).x).then(flat(a).y.total_cmp(&flat(b).y)));
    // Andrew's monotone chain: there along one side, and back along the other.
    let mut outline = Polygon::new();
    for _ in 0..2 {
        let start = outline.len();
        for &point in &points {
            while let [.., before, last] = outline[start..]
                && !turns_clockwise(before, last, point)
            {
                outline.pop();
            }
            outline.push(point);
        }
        outline.pop();
        points.reverse();
    }
    outline
}

/// The planes through a polygon's edges, facing out.
pub(crate) fn fences(polygon: &[DVec3], normal: DVec3) -> impl Iterator<Item = Plane> {
    edges(polygon).filter_map(move |(from, to)| {
        let normal = normal.cross(to - from).try_normalize()?;
        Some(Plane { normal, dist: normal.dot(from) })
    })
}

/// Whether a point lies over a polygon, or within `margin` of doing so.
pub(crate) fn covers(polygon: &[DVec3], normal: DVec3, point: DVec3, margin: f64) -> bool {
    let within = |(from, to): (DVec3, DVec3)| {
        let out = normal.cross(to - from).dot(point - from);
        out <= 0.0 || out * out <= margin * margin * from.distance_squared(to)
    };
    edges(polygon).all(within) && Bounds::of(polygon.iter().copied()).grown(margin + WARP).contains(point)
}

pub(crate) fn area(polygon: &[DVec3]) -> f64 {
    math::area_vector(polygon).length()
}

/// A long, thin polygon's width; for others, between half the width and all of it.
pub(crate) fn width(polygon: &[DVec3]) -> f64 {
    2.0 * area(polygon)
        / edges(polygon).map(|(from, to)| from.distance(to)).sum::<f64>().max(f64::MIN_POSITIVE)
}

/// The middle of a polygon, then a point a little inside each corner.
pub(crate) fn samples(polygon: &[DVec3]) -> impl Iterator<Item = DVec3> {
    let middle = math::centre(polygon);
    let inset = move |&corner: &DVec3| corner + ((middle - corner) / 2.0).clamp_length_max(SAMPLE_INSET);
    let first = if polygon.len() > 2 { Some(middle) } else { None };
    first.into_iter().chain(polygon.iter().map(inset))
}

pub(crate) fn random_point(polygon: &[DVec3], random: &mut fastrand::Rng) -> DVec3 {
    let (middle, at) = (math::centre(polygon), random.u32(..polygon.len() as u32) as usize);
    let on_edge = polygon[at] + (polygon[(at + 1) % polygon.len()] - polygon[at]) * random.f64();
    middle + (on_edge - middle) * random.f64().sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn corners_that_double_back_are_dropped() {
        let corners = [(0.0, 0.0), (0.0, 4.0), (0.0, 3.9), (0.0, 4.0), (2.0, 4.0), (4.0, 4.0), (4.0, 0.0)];
        let outline = around(corners.into_iter().map(|(x, y)| DVec3::new(x, y, 7.0)), DVec3::Z);
        assert_eq!((outline.len(), math::area_vector(&outline)), (4, DVec3::Z * 16.0));
    }

    #[test]
    fn corners_in_a_row_on_a_slope_lose_no_area() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let (run, rise) = (random.f64() * 40.0 + 1.0, random.f64() * 200.0 - 100.0);
            let start = DVec3::from([(); 3].map(|()| random.f64() * 8000.0 - 4000.0));
            let corners =
                [[0.0, 0.0, 0.0], [0.0, 12.0, 0.0], [0.0, 99.0, 0.0], [0.0, 200.0, 0.0], [run, 50.0, rise]];
            let corners = corners.map(|corner| (start + DVec3::from(corner)).as_vec3().as_dvec3());
            // A plane's normal may hold a trace of another axis.
            let normal = (math::area_vector(&corners).normalize() + DVec3::Y * 1e-15).as_vec3().as_dvec3();
            let outline = around(corners.into_iter(), normal);
            assert!(
                math::area_vector(&outline).abs_diff_eq(math::area_vector(&corners), 1e-3),
                "{corners:?}"
            );
        }
    }

    #[test]
    fn a_plane_cut_to_a_box_has_the_box_s_area_and_winds_clockwise() {
        let (bounds, plane) =
            (Bounds::of([DVec3::ZERO, DVec3::new(8.0, 4.0, 2.0)]), Plane { normal: DVec3::Z, dist: 1.0 });
        let polygon = clipped(across(&plane, &bounds), walls(&bounds)).unwrap();
        assert!(math::area_vector(&polygon).abs_diff_eq(DVec3::Z * 32.0, 1e-9));
        assert!(samples(&polygon).all(|sample| covers(&polygon, DVec3::Z, sample, 0.0)));
        assert!(fences(&polygon, DVec3::Z).all(|fence| fence.height(bounds.centre()) < 0.0));
        let outside = DVec3::new(8.2, 2.0, 1.0);
        assert!(covers(&polygon, DVec3::Z, outside, 0.3) && !covers(&polygon, DVec3::Z, outside, 0.1));
    }
}
