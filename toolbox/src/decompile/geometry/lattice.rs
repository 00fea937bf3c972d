//! Mappers put their planes through whole points. Single precision blurs such a plane, but its normal is still
//! so near to a ratio of small whole numbers that it can be found again.

use brushwork_common::math::Plane;
use glam::{DVec3, I64Vec3};

/// The largest part of a whole normal. Larger ones are met by chance.
const MOST_STEPS: i32 = 1024;

/// What single precision does to a number, as a share of it, and a little more.
const BLUR: f64 = 3e-7;

/// How far a plane near the origin may be from the one that was meant.
const DRIFT: f64 = 0.001;

/// The finest grid of editors.
const GRID: f64 = 0.125;

/// The three points of a plane are at least this far apart if they are exact, and this far if they are rounded.
const EXACT_SPAN: f64 = 16.0;
const ROUNDED_SPAN: f64 = 128.0;

/// Rounded points have six decimals.
const DECIMALS: f64 = 1e6;

/// The points whose dot product with a whole `normal` is `sum`.
struct Lattice {
    normal: DVec3,
    sum: f64,
}

/// The plane that a stored one was meant to be. Its normal must not be zero.
pub fn restored(plane: Plane) -> Plane {
    let (normal, dist) = match Lattice::near(&plane) {
        Some(Lattice { normal, sum }) => (normal, sum),
        None => (plane.normal, plane.dist),
    };
    Plane { normal: normal / normal.length(), dist: dist / normal.length() }
}

/// An axial plane that misses the grid by a rounding error is put on it.
pub fn on_grid(plane: Plane) -> Plane {
    match snapped(plane.dist, GRID, 2.0 * DRIFT) {
        Some(dist) if plane.axis().is_some() => Plane { dist, ..plane },
        _ => plane,
    }
}

/// The same for each coordinate of a corner.
pub fn corner_on_grid(corner: DVec3) -> DVec3 {
    corner.map(|x| snapped(x, GRID, 2.0 * DRIFT).unwrap_or(x))
}

/// Three points of a plane, clockwise from its front and close to `near`. They are whole if the plane has such.
pub fn points(plane: &Plane, near: DVec3) -> [DVec3; 3] {
    let [origin, u, v] = match Lattice::near(plane).filter(|lattice| lattice.normal.abs().element_sum() > 1.0)
    {
        Some(lattice) => lattice.frame(near),
        None => rounded_frame(plane, near),
    };
    let (u, v) = if u.cross(v).dot(plane.normal) > 0.0 { (u, v) } else { (v, u) };
    [origin + u, origin, origin + v].map(|point| (point * DECIMALS).round() / DECIMALS)
}

fn snapped(x: f64, step: f64, tolerance: f64) -> Option<f64> {
    Some((x / step).round() * step).filter(|snapped| (snapped - x).abs() <= tolerance)
}

/// A point and two arms, whole on two axes.
fn rounded_frame(plane: &Plane, near: DVec3) -> [DVec3; 3] {
    let depth = plane.normal.abs().max_position();
    let span = if plane.axis().is_some() { EXACT_SPAN } else { ROUNDED_SPAN };
    let dropped = |point: DVec3| point - DVec3::AXES[depth] * (plane.height(point) / plane.normal[depth]);
    let origin = dropped(near.round());
    let [u, v] = [1, 2].map(|turn| dropped(origin + DVec3::AXES[(depth + turn) % 3] * span) - origin);
    [origin, u, v]
}

impl Lattice {
    fn near(plane: &Plane) -> Option<Self> {
        let ratios = plane.normal / plane.normal.abs().max_element();
        // Adding a number this large rounds to a whole one, without a call.
        const LARGE: f64 = (3_u64 << 51) as f64;
        let normal = (1..=MOST_STEPS).map(f64::from).find_map(|steps| {
            let whole = ratios * steps + LARGE - LARGE;
            whole.abs_diff_eq(ratios * steps, BLUR * steps).then_some(whole)
        })?;
        let tolerance = (DRIFT + BLUR * plane.dist.abs()) * normal.length();
        let sum = plane.dist * normal.length() / plane.normal.length();
        Some(Self { normal, sum: snapped(sum, 1.0, tolerance).or_else(|| snapped(sum, GRID, tolerance))? })
    }

    /// A point and two short arms. The normal must not be axial.
    fn frame(&self, near: DVec3) -> [DVec3; 3] {
        let I64Vec3 { x, y, z } = self.normal.as_i64vec3();
        let [common, p, q] = bezout(x, y);
        let [_, r, s] = bezout(common, z);
        let mut u = I64Vec3::new(y / common, -x / common, 0).as_dvec3();
        let mut v = I64Vec3::new(-z * p, -z * q, common).as_dvec3();
        // Gauss's reduction: the shorter arm is taken from the longer until that gains nothing.
        loop {
            v -= u * (u.dot(v) / u.dot(u)).round();
            if v.length_squared() >= u.length_squared() {
                break;
            }
            (u, v) = (v, u);
        }
        let across = u.cross(v);
        let toward = |from: DVec3, to: DVec3| {
            let steps = [(to - from).cross(v), u.cross(to - from)].map(|area| area.dot(across));
            let [along_u, along_v] = steps.map(|steps| (steps / across.length_squared()).round());
            from + u * along_u + v * along_v
        };
        let unit = toward(I64Vec3::new(p * r, q * r, s).as_dvec3(), DVec3::ZERO);
        let [u, v] = [u, v].map(|arm| arm * (EXACT_SPAN / arm.length()).ceil());
        [toward(unit * self.sum, near), u, v]
    }
}

/// The greatest common divisor of two numbers, and the multiples of each that add up to it.
fn bezout(a: i64, b: i64) -> [i64; 3] {
    if b == 0 {
        return [a.abs(), a.signum(), 0];
    }
    let [common, p, q] = bezout(b, a % b);
    [common, q, p - a / b * q]
}

#[cfg(test)]
mod tests {
    use super::*;
    use brushwork_common::bsp::StoredPlane;
    use brushwork_common::math::spiral_direction;

    fn through([a, b, c]: [DVec3; 3]) -> Plane {
        let normal = (a - b).cross(c - b).normalize();
        Plane { normal, dist: normal.dot(b) }
    }

    #[test]
    fn a_plane_through_whole_points_gets_whole_points_again() {
        for turn in 0..300 {
            let [far, u, v] = [1, 7, 13].map(|step| spiral_direction((turn * step + step) % 307, 307));
            let origin = (far * 4000.0).round();
            let meant = through([origin + (u * 20.0).round(), origin, origin + (v * 20.0).round()]);
            if !meant.normal.is_finite() {
                continue;
            }
            let found = points(&restored(StoredPlane::from(meant).wide()), origin);
            for point in found {
                assert!(point == point.round() && point.distance(origin) < 1000.0, "{point}");
                assert!(meant.height(point).abs() < 0.003, "{turn}");
            }
            assert!(through(found).normal.abs_diff_eq(meant.normal, 1e-6));
        }
    }

    #[test]
    fn a_plane_that_is_all_but_level_is_written_as_level() {
        let found = points(&Plane { normal: DVec3::new(1e-12, 0.0, 1.0), dist: 8.0 }, DVec3::ZERO);
        assert_eq!(through(found), Plane { normal: DVec3::Z, dist: 8.0 });
    }

    #[test]
    fn any_other_plane_is_given_back_closely() {
        for turn in 0..300 {
            let plane = Plane { normal: spiral_direction(turn, 300), dist: 100.37 };
            let found = through(points(&plane, plane.normal * plane.dist));
            assert!(found.normal.abs_diff_eq(plane.normal, 1e-6) && (found.dist - plane.dist).abs() < 0.002);
        }
    }
}
