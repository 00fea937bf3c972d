//! One mesh as triangles.

use super::images::overbright;
use crate::paint::facing_shade;
use brushwork_common::bsp::{Fineness, Mesh, MeshFaces, MeshVertex};
use brushwork_common::material::script::Deform;
use glam::{Vec2, Vec3};
use std::f32::consts::FRAC_1_SQRT_2;

/// Every curve is cut alike, so that patches which share an edge leave no crack.
const CURVES: Fineness = Fineness::Curves(8);

/// The corners of a sprite on its image, clockwise from the top left, and its two triangles.
const SPRITE_CORNERS: [Vec2; 4] = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y];
const SPRITE_INDICES: [u32; 6] = [0, 1, 3, 3, 1, 2];

/// Every way to join two corners of a quad.
const PAIRS: [[usize; 2]; 6] = [[0, 1], [0, 2], [0, 3], [1, 2], [1, 3], [2, 3]];

/// The triangles of one face, in its model's space.
pub struct Piece {
    /// Its place in [`Scenery::recipes`](super::Scenery::recipes).
    pub recipe: usize,
    /// Its place in [`Scenery::pages`](super::Scenery::pages), if it has a lightmap.
    pub page: Option<usize>,
    /// Their corners.
    pub corners: Vec<Corner>,
    /// Three for each triangle, clockwise from its front.
    pub indices: Vec<u32>,
}

/// A vertex, with its colour as bright as the engine shows it.
#[derive(Clone, Copy)]
pub struct Corner {
    /// Its normal is of length 1.
    pub vertex: MeshVertex,
    /// The point that it turns about to face the eye, if its shader does that.
    pub pivot: Vec3,
    /// For `autosprite`, how far to the left of the pivot it is drawn, and how far above. For `autosprite2`,
    /// the axis that it turns about, as long as its distance from that.
    pub arm: Vec3,
}

impl Piece {
    pub(super) fn new(
        meshes: &MeshFaces,
        mesh: &Mesh,
        deforms: &[Deform],
        recipe: usize,
        page: Option<usize>,
        is_lit: bool,
    ) -> Self {
        let triangles = meshes.indexed(mesh, CURVES);
        let corners = triangles.vertices.iter().map(|&vertex| Corner::new(vertex, is_lit)).collect();
        let indices = triangles.indices.as_chunks::<3>().0.concat();
        let mut piece = Self { recipe, page, corners, indices };
        if deforms.contains(&Deform::Autosprite) {
            piece.make_sprites();
        } else if deforms.contains(&Deform::Autosprite2) {
            piece.make_beams();
        }
        piece
    }

    /// Each four corners become a square about their middle, which shows the whole image.
    fn make_sprites(&mut self) {
        self.indices.clear();
        for (number, quad) in (0..).zip(self.corners.as_chunks_mut::<4>().0) {
            let middle = quad.iter().map(|corner| corner.vertex.position / 4.0).sum::<Vec3>();
            let first = quad[0].vertex;
            let half_side = first.position.distance(middle) * FRAC_1_SQRT_2;
            for (corner, place) in quad.iter_mut().zip(SPRITE_CORNERS) {
                corner.vertex = MeshVertex { texture: place, colour: first.colour, ..corner.vertex };
                corner.pivot = middle;
                corner.arm = ((1.0 - 2.0 * place) * half_side).extend(0.0);
            }
            self.indices.extend(SPRITE_INDICES.map(|index| 4 * number + index));
        }
    }

    /// Each four corners turn about the line through the middles of their two shortest edges.
    fn make_beams(&mut self) {
        let mut fronts = vec![Vec3::ZERO; self.corners.len() / 4 + 1];
        for triangle in self.indices.as_chunks::<3>().0 {
            let [a, b, c] = triangle.map(|index| self.corners[index as usize].vertex.position);
            fronts[triangle[0] as usize / 4] += (c - a).cross(b - a);
        }
        for (quad, front) in self.corners.as_chunks_mut::<4>().0.iter_mut().zip(fronts) {
            let points = quad.map(|corner| corner.vertex.position);
            let length = |&[from, to]: &[usize; 2]| points[from].distance(points[to]);
            let mut edges = PAIRS;
            edges.sort_by(|a, b| length(a).total_cmp(&length(b)));
            let ends = [edges[0], edges[1]].map(|[from, to]| (points[from] + points[to]) / 2.0);
            let axis = (ends[1] - ends[0]).normalize_or_zero();
            for (edge, pivot) in edges.into_iter().zip(ends) {
                for at in edge {
                    // This way round, the quad shows its front to the eye.
                    let out = points[at] - pivot;
                    let arm = axis * out.length() * axis.dot(out.cross(front)).signum();
                    quad[at] = Corner { pivot, arm, ..quad[at] };
                }
            }
        }
    }
}

impl Corner {
    fn new(mut vertex: MeshVertex, is_lit: bool) -> Self {
        vertex.normal = vertex.normal.normalize_or(Vec3::Z);
        for place in [&mut vertex.texture, &mut vertex.lightmap] {
            if !place.is_finite() {
                *place = Vec2::ZERO;
            }
        }
        if is_lit {
            vertex.colour = overbright(vertex.colour);
        } else {
            vertex.colour[..3].fill((255.0 * facing_shade(vertex.normal.as_dvec3())) as u8);
        }
        Self { vertex, pivot: vertex.position, arm: Vec3::ZERO }
    }
}
