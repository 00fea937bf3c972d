//! From the faces of one model to polygons whose corners meet.

use super::options::Options;
use super::paint::Paint;
use super::sides::Face;
use super::source::Source;
use super::surface::{Polygon, WHITE};
use crate::faces::{DrawFace, weld};
use crate::geometry::merge::merge;
use crate::geometry::planes::Planes;
use crate::geometry::runs;
use crate::geometry::winding::{self, PlaneSide, Winding};
use brushwork_common::bsp::MeshVertex;
use brushwork_common::map::Projection;
use brushwork_common::math::{Bounds, Plane, centre};
use glam::{DVec2, DVec3, Vec2, Vec3};
use rayon::prelude::*;

/// Two projections are the same if they agree to this many parts: in repeats per unit, and in repeats.
const AXIS_STEPS: f64 = 1e8;
const OFFSET_STEPS: f64 = 4096.0;

/// A strip narrower than this is not cut off for `tessSize`.
const NARROWEST_TILE: f64 = 0.1;

/// Joins neighbours on one plane that look alike, wherever their union is convex.
pub(super) fn join_alike(
    mut faces: Vec<Face>,
    planes: &Planes,
    source: &Source,
    options: &Options,
) -> Vec<Face> {
    let kind = |face: &Face| {
        let Projection { axes, offset } = face.projection;
        // Adding some of the normal to an axis changes nothing within the face.
        let plane = &planes[face.plane];
        let flat =
            axes.map(|axis| (axis.reject_from_normalized(plane.normal) * AXIS_STEPS).round().as_i64vec3());
        let shift = offset + DVec2::from(axes.map(|axis| axis.dot(plane.normal) * plane.dist));
        let mut shift = (shift * OFFSET_STEPS).round();
        if !source.paint(face.skin).geometry().global_texture {
            shift = shift.rem_euclid(DVec2::splat(OFFSET_STEPS));
        }
        (face.skin, face.plane, flat.map(|axis| axis.to_array()), shift.as_i64vec2().to_array())
    };
    let mut order: Vec<_> = faces.iter().map(kind).zip(0..faces.len()).collect();
    order.sort_unstable();
    let mut joined = Vec::with_capacity(faces.len());
    for alike in order.chunk_by(|a, b| a.0 == b.0) {
        let mut windings: Vec<Winding> =
            alike.iter().map(|face| std::mem::take(&mut faces[face.1].winding)).collect();
        let first = &faces[alike[0].1];
        if !source.keeps_corners(first.skin, options) {
            let longest = source.widest_surface(first.skin, options);
            merge(&mut windings, planes[first.plane].normal, |union| {
                winding::bounds(union).size().max_element() <= longest
            });
        }
        joined.extend(windings.into_iter().map(|winding| Face { winding, ..*first }));
    }
    joined
}

/// About how many pieces [`tile`] makes of a face.
pub(super) fn tile_count(face: &Face, source: &Source) -> f64 {
    let Some(size) = source.paint(face.skin).tile_size() else { return 1.0 };
    let tiles = winding::bounds(&face.winding).size() / size + 1.0;
    tiles.element_product() / tiles.min_element()
}

/// Cuts faces along the world's grid of their shader's `tessSize`, which gives waves vertices to move.
pub(super) fn tile(mut pending: Vec<Face>, source: &Source) -> Vec<Face> {
    let mut tiles = Vec::with_capacity(pending.len());
    pending.reverse();
    while let Some(face) = pending.pop() {
        let size = source.paint(face.skin).tile_size();
        match size.and_then(|size| grid_plane(&face.winding, size)) {
            Some(plane) => {
                let halves = winding::halves(&face.winding, &plane, NARROWEST_TILE);
                pending.extend(halves.map(|winding| Face { winding, ..face }));
            }
            None => tiles.push(face),
        }
    }
    tiles
}

fn grid_plane(corners: &[DVec3], size: f64) -> Option<Plane> {
    let Bounds { min, max } = winding::bounds(corners);
    let middle = ((min + max) / (2.0 * size)).round() * size;
    let planes = [0, 1, 2].map(|axis| Plane { normal: DVec3::AXES[axis], dist: middle[axis] });
    planes.into_iter().find(|plane| PlaneSide::of(corners, plane, NARROWEST_TILE) == PlaneSide::Across)
}

/// Welds the faces' corners, repairs their T-junctions, and gives each corner its texture coordinates.
pub(super) fn polygons(faces: &[Face], planes: &Planes, source: &Source, options: &Options) -> Vec<Polygon> {
    let paint = |face: &DrawFace<_>| source.paint(faces[face.node as usize].skin);
    let loose = faces.iter().zip(0..).map(|(face, index)| DrawFace {
        corners: winding::copy(&face.winding),
        node: index,
        flipped: false,
        texturing: 0,
        leafs: Default::default(),
    });
    let (positions, welded) = weld::vertices(loose.collect());
    let (mut repaired, untouched): (Vec<_>, Vec<_>) =
        welded.into_iter().partition(|face| options.repair_t_junctions && !paint(face).geometry().no_tjunc);
    weld::t_junctions(&positions, &mut repaired);
    runs::gather(repaired.par_iter().chain(&untouched).with_min_len(256), |welded, polygons| {
        let face = &faces[welded.node as usize];
        let corners = welded.corners.iter().map(|&corner| positions[corner as usize]);
        polygons.push(polygon(face, planes[face.plane].normal, corners, paint(welded)));
    })
}

fn polygon(face: &Face, normal: DVec3, corners: impl Iterator<Item = Vec3>, paint: &Paint) -> Polygon {
    // Whole repeats are taken off while the numbers are still exact. Neighbours must lose the same to share
    // vertices, unless the shader needs the face in its first repeat.
    let repeats = if paint.geometry().global_texture {
        DVec2::ZERO
    } else if paint.needs_first_repeat {
        face.projection.texel(centre(&face.winding)).floor()
    } else {
        face.projection.offset.floor()
    };
    let vertex = |position: Vec3| MeshVertex {
        position,
        texture: (face.projection.texel(position.as_dvec3()) - repeats).as_vec2(),
        lightmap: Vec2::ZERO,
        normal: normal.as_vec3(),
        colour: WHITE,
    };
    Polygon { skin: face.skin, normal, corners: corners.map(vertex).collect() }
}
