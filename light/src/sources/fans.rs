//! Divides a face as the compiler that `_surface` lights were tuned with does.
//!
//! Each face gets its own copies of such a light, so a pool's brightness follows its number of faces.
//! ericw-tools 2.0 stores a face as the fans of its shortest triangulation, T-junctions included, and so has
//! a fifth more of them on a pool than we do. Copies are therefore placed on those fans. A face that has been
//! divided in that way is one fan, and stays whole.

use crate::polygon::ConvexPolygon;
use glam::Vec3A;
use std::collections::BTreeSet;

/// The work grows with the cube of the corners. No compiler gives a face more than this.
const MOST_CORNERS: usize = 64;
/// The sine of the sharpest corner that a triangle may have: a hundredth of a degree.
const SHARPEST: f64 = 1.745e-4;
/// Triangulations whose lengths differ by less than this are equally short.
const AS_SHORT: f64 = 0.01;

/// Corner numbers, rising.
type Triangle = [usize; 3];

/// Polygons that cover a convex one.
pub(super) fn of(corners: &[Vec3A]) -> Vec<ConvexPolygon> {
    let count = corners.len();
    let whole = vec![corners.into()];
    if count <= 3 || count > MOST_CORNERS {
        return whole;
    }
    let (shortest, mut triangles) = shortest_triangulation(corners);
    let length_of_fan = |hub: usize| -> f64 {
        (1..count - 1)
            .map(|step| perimeter(corners, [hub, (hub + step) % count, (hub + step + 1) % count]))
            .sum()
    };
    if (0..count).any(|hub| length_of_fan(hub) <= shortest + AS_SHORT) {
        return whole;
    }
    let mut fans = vec![];
    while !triangles.is_empty() {
        let fan = largest_fan(&triangles, count);
        triangles.retain(|triangle| !fan.contains(triangle));
        let its_corners: BTreeSet<_> = fan.into_iter().flatten().collect();
        fans.push(its_corners.into_iter().map(|corner| corners[corner]).collect());
    }
    fans
}

/// Infinite for a triangle that is too flat to be used.
fn perimeter(corners: &[Vec3A], triangle: [usize; 3]) -> f64 {
    let [a, b, c] = triangle.map(|corner| corners[corner].as_dvec3());
    let mut sides = [a.distance(b), b.distance(c), c.distance(a)];
    sides.sort_by(f64::total_cmp);
    // The sharpest corner lies between the two longest sides.
    let is_flat = (b - a).cross(c - a).length() <= SHARPEST * sides[1] * sides[2];
    if is_flat { f64::INFINITY } else { sides.iter().sum() }
}

/// The least sum of perimeters, and the triangles that have it. That is infinite if the polygon is flat.
fn shortest_triangulation(corners: &[Vec3A]) -> (f64, Vec<Triangle>) {
    // For the corners from one to another: the least sum, and the tip of the triangle on the chord between them.
    let count = corners.len();
    let mut best = vec![vec![(0.0, 0); count]; count];
    for first in (0..count).rev() {
        for last in first + 2..count {
            best[first][last] = (f64::INFINITY, first + 1);
            for tip in first + 1..last {
                let sum = best[first][tip].0 + best[tip][last].0 + perimeter(corners, [first, tip, last]);
                if sum < best[first][last].0 {
                    best[first][last] = (sum, tip);
                }
            }
        }
    }
    let mut triangles = vec![];
    let mut chords = vec![(0, count - 1)];
    while let Some((first, last)) = chords.pop() {
        if last > first + 1 {
            let (_, tip) = best[first][last];
            triangles.push([first, tip, last]);
            chords.extend([(first, tip), (tip, last)]);
        }
    }
    (best[0][count - 1].0, triangles)
}

/// The longest run of triangles that lie side by side around one corner.
fn largest_fan(triangles: &[Triangle], corner_count: usize) -> Vec<Triangle> {
    let mut largest = vec![];
    for hub in 0..corner_count {
        // How many corners on from the hub a triangle's other two are.
        let spokes = |triangle: &Triangle| {
            let mut steps = triangle.map(|corner| (corner + corner_count - hub) % corner_count);
            steps.sort_unstable();
            (steps[1], steps[2])
        };
        let mut around: Vec<_> =
            triangles.iter().copied().filter(|triangle| triangle.contains(&hub)).collect();
        around.sort_by_key(spokes);
        for run in around.chunk_by(|a, b| spokes(a).1 == spokes(b).0) {
            if run.len() > largest.len() {
                largest = run.to_vec();
            }
        }
    }
    largest
}
