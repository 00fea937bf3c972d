//! The surfaces of patches.

use super::options::Options;
use super::source::{Curve, Source};
use super::surface::{Form, Polygon, Surface, bounds_of, nearest_axis};
use crate::geometry::disjoint_sets::DisjointSets;
use brushwork_common::bsp::{Fineness, MeshVertex, PatchGrid};
use brushwork_common::math::Bounds;
use glam::Vec3;
use rustc_hash::FxHashMap;

/// A patch is flat if no control point is farther than this from one plane.
const FLAT: f32 = 0.5;

/// A lightmap can be projected along an axis if every normal leans that way by this cosine.
const LEAST_LEAN: f32 = 0.25;

/// A curve whose middle control point is this near to its chord is straight.
const STRAIGHT: f32 = 0.1;

/// Each patch, and the triangles of those that are drawn as triangles.
pub(super) fn surfaces(
    patches: &[Curve],
    source: &Source,
    options: &Options,
) -> (Vec<Surface>, Vec<Polygon>) {
    let (mut surfaces, mut polygons) = (vec![], vec![]);
    for (patch, kin) in patches.iter().zip(kin_bounds(patches)) {
        let group = source.group(patch.skin);
        let is_drawn = !(options.patch_meta || group.patch_meta);
        if !is_drawn && source.paint(patch.skin).is_drawn() {
            let corners = triangles(&patch.points, patch.size, group.patch_tolerance as f32);
            polygons.extend(corners.into_iter().filter_map(|corners| Polygon::triangle(patch.skin, corners)));
        }
        // Two steps to a piece give a point on the curve for each control point.
        let mut points = patch.points.clone();
        let on_curve = PatchGrid::new(&points, patch.size, Fineness::Steps(2));
        for (point, near) in points.iter_mut().zip(on_curve.vertices) {
            point.normal = near.normal;
        }
        surfaces.push(Surface::new(
            patch.skin,
            Form::Patch { size: patch.size, kin, is_drawn },
            points,
            vec![],
        ));
    }
    (surfaces, polygons)
}

pub(super) fn triangles(points: &[MeshVertex], size: [usize; 2], tolerance: f32) -> Vec<[MeshVertex; 3]> {
    let grid = PatchGrid::new(points, size, Fineness::Within(tolerance));
    let indices = grid.indices();
    indices
        .as_chunks()
        .0
        .iter()
        .map(|triangle| triangle.map(|corner| grid.vertices[corner as usize]))
        .collect()
}

/// For each patch, the box around all that it is joined to. The engine picks one level of detail for each box,
/// and so opens no crack between them.
fn kin_bounds(patches: &[Curve]) -> Vec<Bounds> {
    let (mut families, mut owners) = (DisjointSets::new(patches.len()), FxHashMap::default());
    for (patch, number) in patches.iter().zip(0..) {
        for point in &patch.points {
            families.join([*owners.entry(point.position.round().as_ivec3()).or_insert(number), number]);
        }
    }
    let mut bounds = vec![Bounds::EMPTY; patches.len()];
    for (number, patch) in patches.iter().enumerate() {
        let family = families.find(number);
        bounds[family] = bounds[family].union(&bounds_of(&patch.points));
    }
    (0..patches.len()).map(|number| bounds[families.find(number)]).collect()
}

/// The normal of a patch that is flat.
pub(super) fn flat_normal(points: &[MeshVertex]) -> Option<Vec3> {
    let MeshVertex { position, normal, .. } = points[0];
    points.iter().all(|point| normal.dot(point.position - position).abs() <= FLAT).then_some(normal)
}

/// The way along an axis that all of a patch faces, if there is one.
pub(super) fn facing_axis(points: &[MeshVertex]) -> Option<Vec3> {
    if let Some(normal) = flat_normal(points) {
        return Some(nearest_axis(normal.as_dvec3()).as_vec3());
    }
    let ways = [Vec3::NEG_Z, Vec3::Z, Vec3::NEG_X, Vec3::X, Vec3::NEG_Y, Vec3::Y];
    ways.into_iter().find(|way| points.iter().all(|point| way.dot(point.normal) >= LEAST_LEAN))
}

/// The length of the longest curve through three control points. Straight ones do not count.
pub(super) fn longest_curve(points: &[MeshVertex], size: [usize; 2]) -> f32 {
    let (strides, mut longest) = ([1, size[0]], 0.0_f32);
    for axis in 0..2 {
        for line in 0..size[1 - axis] {
            for first in (0..size[axis] - 2).step_by(2) {
                let [start, pull, end] = [0, 1, 2]
                    .map(|at| points[(first + at) * strides[axis] + line * strides[1 - axis]].position);
                if (pull - start).cross(end - start).length() > STRAIGHT * start.distance(end) {
                    longest = longest.max(curve_length([start, pull, end]));
                }
            }
        }
    }
    longest
}

/// The mean of its speed at even steps.
fn curve_length([start, pull, end]: [Vec3; 3]) -> f32 {
    const STEPS: u8 = 8;
    let speed = |along: f32| 2.0 * ((pull - start) * (1.0 - along) + (end - pull) * along).length();
    (0..STEPS).map(|step| speed((f32::from(step) + 0.5) / f32::from(STEPS))).sum::<f32>() / f32::from(STEPS)
}
