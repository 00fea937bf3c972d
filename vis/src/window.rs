//! An opening as the sweep sees it: a flat frame, an outline in it, and eight directions to measure it in.

use crate::flow::{CORNER_LEEWAY, EDGE_LEEWAY, Flow};
use crate::outline::{LANES, Outline, QUAD};
use glam::{DVec2, DVec3, Vec2, Vec3};
use smallvec::SmallVec;

/// One lane stays free, so that an outline's first cut always has room.
pub(crate) const MOST_CORNERS: usize = LANES - 1;
/// A corner whose squared distance from a neighbour, or from the line of both, is less than this is dropped.
const NO_BEND: f64 = 1e-6;
/// Narrower openings are widened to this, or the sweep's tolerances would close them.
const LEAST_WIDTH: f64 = 0.125;

type Corners = SmallVec<[DVec2; 16]>;

#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub(crate) struct Window {
    /// The eight outward directions, and how far the outline reaches in each.
    pub whole: Flow,
    pub outline: Outline,
    pub origin: Vec3,
    pub axes: [Vec3; 2],
    pub radius: f32,
    /// Whether it is a rectangle along its axes.
    pub is_rectangle: bool,
}

impl Window {
    /// A window that covers the convex hull of `points`, which lie in a plane with this normal.
    pub fn around(points: &[DVec3], normal: DVec3) -> Window {
        let origin = (points.iter().sum::<DVec3>() / points.len() as f64).as_vec3();
        let axes = <[DVec3; 2]>::from(normal.any_orthonormal_pair());
        let flat = |point: &DVec3| DVec2::from(axes.map(|axis| axis.dot(*point - origin.as_dvec3())));
        let points: Corners = points.iter().map(flat).collect();
        if let Some(window) = Window::of_rectangle(&points, origin, axes) {
            return window;
        }
        let mut corners = convex_hull(points);
        widen_sliver(&mut corners);
        while corners.len() > MOST_CORNERS {
            drop_an_edge(&mut corners);
        }
        let directions = directions(&corners);
        let corner = |lane: usize| corners.get(lane).unwrap_or(&corners[0]).as_vec2();
        let farthest = |direction: DVec2| corners.iter().map(|c| c.dot(direction)).fold(f64::MIN, f64::max);
        let outline = Outline {
            x: std::array::from_fn(|lane| corner(lane).x),
            y: std::array::from_fn(|lane| corner(lane).y),
            count: corners.len() as u32,
        };
        let axes = axes.map(|axis| axis.as_vec3());
        Window {
            whole: Flow {
                dx: directions.map(|direction| direction.x as f32),
                dy: directions.map(|direction| direction.y as f32),
                reach: directions.map(|direction| farthest(direction) as f32),
                leeway: leeway(corners.len()),
            },
            outline,
            origin,
            axes,
            radius: corners.iter().map(|c| c.length_squared()).fold(0.0, f64::max).sqrt() as f32,
            is_rectangle: false,
        }
    }

    /// The same without the search, if the hull is a rectangle along the axes, as most are.
    fn of_rectangle(points: &[DVec2], origin: Vec3, axes: [DVec3; 2]) -> Option<Window> {
        const DIAGONAL: f32 = std::f32::consts::FRAC_1_SQRT_2;
        let (low, high) = points.iter().fold((DVec2::MAX, DVec2::MIN), |(a, b), &p| (a.min(p), b.max(p)));
        let corners = [low, low.with_x(high.x), high, low.with_y(high.y)];
        if (high - low).min_element() < LEAST_WIDTH || !corners.iter().all(|corner| points.contains(corner)) {
            return None;
        }
        let (low, high) = (low.as_vec2(), high.as_vec2());
        let dx = [0.0, 0.0, 1.0, -1.0, DIAGONAL, -DIAGONAL, -DIAGONAL, DIAGONAL];
        let dy = [1.0, -1.0, 0.0, 0.0, DIAGONAL, DIAGONAL, -DIAGONAL, -DIAGONAL];
        let farthest = |direction: Vec2| (direction * low).max(direction * high).element_sum();
        let reach = std::array::from_fn(|lane| farthest(Vec2::new(dx[lane], dy[lane])));
        let (mut x, mut y) = ([low.x; LANES], [low.y; LANES]);
        (x[1], x[2], y[2], y[3]) = (high.x, high.x, high.y, high.y);
        Some(Window {
            whole: Flow { dx, dy, reach, leeway: leeway(QUAD) },
            outline: Outline { x, y, count: QUAD as u32 },
            origin,
            axes: axes.map(|axis| axis.as_vec3()),
            radius: high.max(-low).length(),
            is_rectangle: true,
        })
    }

    /// A vector of its plane, in space.
    pub fn in_space(&self, flat: Vec2) -> Vec3 {
        self.axes[0] * flat.x + self.axes[1] * flat.y
    }

    /// Four corners around it, from its origin. A triangle has one twice.
    pub fn quad(&self) -> [Vec3; QUAD] {
        let count = self.outline.count as usize;
        if count <= QUAD {
            return std::array::from_fn(|at| self.in_space(self.outline.corner(at)));
        }
        let mut corners: Corners = (0..count).map(|at| self.outline.corner(at).as_dvec2()).collect();
        while corners.len() > QUAD {
            drop_an_edge(&mut corners);
        }
        std::array::from_fn(|at| self.in_space(corners[at].as_vec2()))
    }
}

/// For directions of which the first few are the normals of edges.
fn leeway(edges: usize) -> [f32; LANES] {
    std::array::from_fn(|lane| if lane < edges { EDGE_LEEWAY } else { CORNER_LEEWAY })
}

/// The hull, anticlockwise and without corners in line, by Andrew's monotone chain.
fn convex_hull(mut points: Corners) -> Corners {
    points.sort_unstable_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    let mut hull = Corners::new();
    for _ in 0..2 {
        let start = hull.len();
        for &point in &points {
            while let [.., a, b] = hull[start..]
                && (b - a).perp_dot(point - b) <= 0.0
            {
                hull.pop();
            }
            hull.push(point);
        }
        hull.pop();
        points.reverse();
    }
    // Rounding leaves corners that are all but in line, and each would use up a direction.
    let mut i = 0;
    while i < hull.len() && hull.len() > 3 {
        let [a, b, c] = [hull.len() - 1, 0, 1].map(|step| hull[(i + step) % hull.len()]);
        let (bulge, chord) = ((b - a).perp_dot(c - a), (c - a).length_squared());
        if bulge * bulge < NO_BEND * chord && (b - a).dot(c - b) >= 0.0 || a.distance_squared(b) < NO_BEND {
            hull.remove(i);
        } else {
            i += 1;
        }
    }
    hull
}

fn edge(corners: &[DVec2], i: usize) -> DVec2 {
    corners[(i + 1) % corners.len()] - corners[i % corners.len()]
}

/// Replaces a very narrow polygon by a rectangle around it.
fn widen_sliver(corners: &mut Corners) {
    let edges = (0..corners.len()).map(|i| edge(corners, i));
    let longest = edges.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
    let along = longest.and_then(DVec2::try_normalize).unwrap_or(DVec2::X);
    let turned = corners.iter().map(|corner| DVec2::new(along.dot(*corner), along.perp_dot(*corner)));
    let (low, high) = turned.fold((DVec2::MAX, DVec2::MIN), |(low, high), p| (low.min(p), high.max(p)));
    if (high - low).min_element() < LEAST_WIDTH {
        let (middle, half) = ((low + high) / 2.0, (high - low).max(DVec2::splat(LEAST_WIDTH)) / 2.0);
        let signs = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)];
        *corners = signs.iter().map(|&sign| along.rotate(middle + half * DVec2::from(sign))).collect();
    }
}

/// Extends two edges over the one between them, where that adds the least area.
fn drop_an_edge(corners: &mut Corners) {
    let count = corners.len();
    let candidates = (0..count).filter_map(|i| {
        let [before, own, after] = [count - 1, 0, 1].map(|step| edge(corners, i + step));
        let turn = before.perp_dot(after);
        let extension = before * (own.perp_dot(after) / turn);
        if turn > 0.0 { Some((extension.perp_dot(own), i, corners[i] + extension)) } else { None }
    });
    let (_, i, meeting) = candidates.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((0.0, 0, corners[0]));
    corners[i] = meeting;
    corners.remove((i + 1) % count);
}

/// The edges' normals, longest first, then the bisectors of the widest gaps between them.
fn directions(corners: &[DVec2]) -> [DVec2; LANES] {
    let mut around: SmallVec<[DVec2; LANES]> =
        (0..corners.len()).map(|i| -edge(corners, i).perp().normalize_or(DVec2::X)).collect();
    let mut directions = [DVec2::ZERO; LANES];
    let mut by_length: SmallVec<[usize; LANES]> = (0..corners.len()).collect();
    by_length
        .sort_by(|&a, &b| edge(corners, b).length_squared().total_cmp(&edge(corners, a).length_squared()));
    for (direction, i) in directions.iter_mut().zip(by_length) {
        *direction = around[i];
    }
    while around.len() < LANES {
        let next = |i: usize| around[if i + 1 < around.len() { i + 1 } else { 0 }];
        let cosines = (0..around.len()).map(|i| (around[i].dot(next(i)), i));
        let widest = cosines.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, i)| i);
        // The chord's normal bisects even a gap of nearly half a turn.
        let bisector = (around[widest] - next(widest)).perp().normalize_or(DVec2::X);
        directions[around.len()] = bisector;
        around.insert(widest + 1, bisector);
    }
    directions
}

#[cfg(test)]
mod tests {
    use super::*;

    fn covers(window: &Window, point: DVec3) -> bool {
        let [x, y] = window.axes.map(|axis| axis.dot(point.as_vec3() - window.origin));
        let Outline { x: xs, y: ys, count } = window.outline;
        (0..count as usize).all(|i| {
            let (ex, ey) = (xs[(i + 1) % 8] - xs[i], ys[(i + 1) % 8] - ys[i]);
            ex * (y - ys[i]) - ey * (x - xs[i]) >= -0.005 * (ex.abs() + ey.abs())
        })
    }

    #[test]
    fn a_window_covers_its_points() {
        let mut random = fastrand::Rng::with_seed(1);
        for case in 0..500 {
            let width = [100.0, 1.0, 1e-4, 0.0][case % 4];
            let point = |_| {
                let on_circle = DVec2::from_angle(random.f64() * std::f64::consts::TAU);
                DVec2::new(0.6, 0.8).rotate(on_circle * DVec2::new(300.0, width)).extend(7.0)
            };
            let points: Vec<_> = (0..3 + case % 61).map(point).collect();
            let window = Window::around(&points, DVec3::Z);
            assert!((3..=7).contains(&window.outline.count), "case {case}");
            assert!(points.iter().all(|&point| covers(&window, point)), "case {case}");
            assert!((0..8).all(|j| (window.whole.dx[j].hypot(window.whole.dy[j]) - 1.0).abs() < 1e-5));
        }
    }
}
