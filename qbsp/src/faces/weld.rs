//! Makes a watertight mesh: corners that coincide become one vertex, and a vertex on another face's
//! edge becomes a corner of that face too.

use super::face::{DrawFace, VertexLoop};
use crate::geometry::box_tree::BoxTree;
use crate::geometry::grid::{cell_of, cells_near};
use crate::geometry::planes::snap_to_grid;
use crate::geometry::winding::{Scratch, edges};
use brushwork_common::math::{Bounds, area_vector};
use glam::{DVec3, Vec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Wider than any sliver that the earlier steps drop.
const REACH: f64 = 0.02;

/// A vertex that misses the grid by no more than this is put on it.
const SNAP: f64 = 1e-4;

/// Numbers the polygons' corners, and drops the polygons that collapse.
pub(crate) fn vertices(polygons: Vec<DrawFace>) -> (Vec<Vec3>, Vec<DrawFace<VertexLoop>>) {
    const CELLS_PER_UNIT: f64 = 2.0;
    // Each cell has its latest vertex, and each vertex the one before it in its cell.
    let mut cells: FxHashMap<[i32; 3], u32> =
        FxHashMap::with_capacity_and_hasher(2 * polygons.len(), Default::default());
    let mut vertices: Vec<(DVec3, Option<u32>)> = Vec::with_capacity(2 * polygons.len());
    let mut number = |corner: DVec3| {
        let in_cell = |cell: [i32; 3]| {
            let mut chain =
                std::iter::successors(cells.get(&cell).copied(), |&vertex| vertices[vertex as usize].1);
            chain.find(|&vertex| vertices[vertex as usize].0.distance_squared(corner) <= REACH * REACH)
        };
        let place = (corner * CELLS_PER_UNIT).to_array();
        let own = place.map(|x| cell_of(x) as i32);
        let in_others = || cells_near(place, [REACH * CELLS_PER_UNIT; 3]).skip(1).find_map(in_cell);
        if let Some(vertex) = in_cell(own).or_else(in_others) {
            return vertex;
        }
        let vertex = vertices.len() as u32;
        vertices.push((corner, cells.insert(own, vertex)));
        vertex
    };
    let mut faces = Vec::with_capacity(polygons.len());
    for polygon in &polygons {
        let mut corners: VertexLoop = polygon.corners.iter().map(|&corner| number(corner)).collect();
        corners.dedup();
        if corners.first() == corners.last() {
            corners.pop();
        }
        if corners.len() >= 3 {
            faces.push(polygon.with(corners));
        }
    }
    (vertices.iter().map(|vertex| vertex.0.map(|x| snap_to_grid(x, SNAP)).as_vec3()).collect(), faces)
}

/// Adds to each edge the vertices that lie on it.
pub(crate) fn t_junctions(vertices: &[Vec3], faces: &mut [DrawFace<VertexLoop>]) {
    let position = |vertex: u32| vertices[vertex as usize].as_dvec3();
    let index =
        BoxTree::new(vertices.iter().map(|vertex| Bounds { min: vertex.as_dvec3(), max: vertex.as_dvec3() }));
    faces.par_iter_mut().with_min_len(64).with_max_len(256).for_each(|face| {
        let mut near: SmallVec<[(u32, DVec3); 32]> = SmallVec::new();
        let reach = Bounds::of(face.corners.iter().map(|&vertex| position(vertex))).grown(REACH);
        index.touching(&reach, |vertex| {
            if !face.corners.contains(&(vertex as u32)) {
                near.push((vertex as u32, position(vertex as u32)));
            }
        });
        if near.is_empty() {
            return;
        }
        let (mut corners, mut start, mut previous_was_whole) = (VertexLoop::new(), None, false);
        for (from, to) in edges(&face.corners) {
            let mut on_edge = take_on_edge(&mut near, position(from), position(to));
            on_edge.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
            // Engines draw a fan from the first corner, and from this one no triangle of it is flat.
            if on_edge.is_empty() && previous_was_whole {
                start.get_or_insert(corners.len());
            }
            previous_was_whole = on_edge.is_empty();
            corners.push(from);
            corners.extend(on_edge.iter().map(|found| found.1));
        }
        corners.rotate_left(start.unwrap_or(0));
        face.corners = corners;
    });
}

/// Removes the vertices that lie between two ends, and returns them with how far along they are.
fn take_on_edge(
    near: &mut SmallVec<[(u32, DVec3); 32]>,
    from: DVec3,
    to: DVec3,
) -> SmallVec<[(f64, u32); 8]> {
    let (edge, mut found) = (to - from, SmallVec::new());
    let length_squared = edge.length_squared();
    near.retain(|&mut (vertex, position)| {
        let along = edge.dot(position - from);
        let on = along > 0.0
            && along < length_squared
            && edge.cross(position - from).length_squared() <= REACH * REACH * length_squared;
        if on {
            found.push((along, vertex));
        }
        !on
    });
    found
}

/// Halves each face that has more than `most` corners, along a chord, which makes no new vertex.
pub(super) fn within_corner_limit(
    vertices: &[Vec3],
    faces: Vec<DrawFace<VertexLoop>>,
    most: usize,
) -> Vec<DrawFace<VertexLoop>> {
    let most = if most == 0 { usize::MAX } else { most.max(3) };
    if faces.iter().all(|face| face.corners.len() <= most) {
        return faces;
    }
    let area = |corners: &VertexLoop| {
        area_vector(&corners.iter().map(|&v| vertices[v as usize].as_dvec3()).collect::<Scratch>()).length()
    };
    let mut done = Vec::with_capacity(faces.len());
    let mut pending: Vec<_> = faces.into_iter().rev().collect();
    while let Some(face) = pending.pop() {
        let count = face.corners.len();
        if count <= most {
            done.push(face);
            continue;
        }
        let arc = |from: usize, edges: usize| {
            (from..=from + edges).map(|at| face.corners[at % count]).collect::<VertexLoop>()
        };
        let chords = (0..count).map(|from| [arc(from, count / 2), arc(from + count / 2, count - count / 2)]);
        let smaller = |halves: &[VertexLoop; 2]| area(&halves[0]).min(area(&halves[1]));
        let halves = chords.max_by(|a, b| smaller(a).total_cmp(&smaller(b))).expect("a face has corners");
        pending.extend(halves.map(|half| face.with(half)));
    }
    done
}
