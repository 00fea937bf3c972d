//! A BSP's surfaces as triangles in the world.

use super::paint::{Paint, Palette};
use super::world::Keys;
use super::{Input, Options, smoothing};
use crate::box3::Box3;
use crate::polygon::{self, ConvexPolygon};
use crate::portable::Portable;
use brushwork_common::bsp::{Fineness, Mesh, MeshFaces, MeshKind, MeshVertex, PatchGrid};
use brushwork_common::files::srf::SurfaceExtra;
use brushwork_common::{Entity, Error, Result};
use glam::{Vec2, Vec3A};
use rayon::prelude::*;
use smallvec::{SmallVec, smallvec};
use std::sync::Arc;

/// How far a point may be from a plane or a line, and count as on it.
const FLAT: f32 = 0.1;
/// No vertex of a sound level is farther from the origin.
const FARTHEST: f32 = 1e6;
/// A patch whose curves are no longer than this takes two steps to a piece. Each doubling doubles them, up to 16.
const SHORT_CURVE: f32 = 128.0;
const MOST_STEPS: usize = 16;

/// A triangle or a flat quad, as places in [`Surface::points`].
pub(super) type Piece = SmallVec<[u32; 4]>;

pub(super) struct Surface<'a> {
    pub mesh: &'a Mesh,
    pub extra: &'a SurfaceExtra,
    pub paint: Arc<Paint>,
    /// Its own vertices or control points. A patch's lightmap coordinates run from 0 to 1 over it.
    pub vertices: Vec<MeshVertex>,
    patch: Option<PatchGrid>,
    /// Places in [`Self::points`], clockwise from the front.
    pub triangles: Vec<[u32; 3]>,
    /// Its normal, if it lies in one plane.
    pub flat: Option<Vec3A>,
    /// Holds its vertices.
    pub bounds: Box3,
    pub model: usize,
}

pub(super) fn all<'a>(
    input: Input<'a>,
    meshes: &'a MeshFaces,
    entities: &[Entity],
    palette: &Palette,
    options: &Options,
) -> Result<Vec<Surface<'a>>> {
    let models = &input.bsp.models;
    let mut origins = vec![Vec3A::ZERO; models.len()];
    for entity in entities {
        if let Some(number @ 1..) = entity.model()
            && let Some(origin) = origins.get_mut(number)
        {
            *origin = Keys(entity).vector("origin").unwrap_or_default();
        }
    }
    let mut owners = vec![0; meshes.list.len()];
    for (number, model) in models.iter().enumerate().skip(1) {
        owners[model.faces.range()].fill(number);
    }
    let surface = |(number, &model): (usize, &usize)| {
        Surface::new(meshes, number, &input.extras[number], palette.of_surface(number), model, origins[model])
    };
    let mut surfaces: Vec<_> = owners.par_iter().enumerate().with_min_len(64).map(surface).collect();
    let is_sound = |vertex: &MeshVertex| vertex.position.abs().cmple(glam::Vec3::splat(FARTHEST)).all();
    if let Some(number) = surfaces.iter().position(|surface| !surface.vertices.iter().all(is_sound)) {
        return Err(Error::limit(format!("surface {number} lies over {FARTHEST} units from the origin")));
    }
    if let Some(angle) = options.shade_angle {
        smoothing::smooth(&mut surfaces, angle);
    }
    Ok(surfaces)
}

impl<'a> Surface<'a> {
    fn new(
        meshes: &'a MeshFaces,
        number: usize,
        extra: &'a SurfaceExtra,
        paint: Arc<Paint>,
        model: usize,
        origin: Vec3A,
    ) -> Self {
        let mesh = &meshes.list[number];
        let mut vertices = meshes.vertices[mesh.vertices.range()].to_vec();
        for vertex in &mut vertices {
            vertex.position += glam::Vec3::from(origin);
            vertex.normal = vertex.normal.normalize_or_zero();
        }
        let patch = (mesh.kind == MeshKind::Patch).then(|| tessellate(mesh, extra, &mut vertices));
        let triangles = match &patch {
            Some(grid) => grid.indices().as_chunks().0.to_vec(),
            None => meshes.indices[mesh.indices.range()].as_chunks().0.to_vec(),
        };
        let bounds = Box3::of(vertices.iter().map(|vertex| vertex.position.into()));
        let mut surface = Self { mesh, extra, paint, vertices, patch, triangles, flat: None, bounds, model };
        let stored = Vec3A::from(mesh.vectors[2]).try_normalize();
        surface.flat = stored.or_else(|| surface.area_vector().try_normalize()).filter(|&normal| {
            let height =
                |vertex: &MeshVertex| normal.dot((vertex.position - surface.vertices[0].position).into());
            surface.vertices.iter().all(|vertex| height(vertex).abs() <= FLAT)
        });
        surface
    }

    /// The corners of its triangles.
    #[inline]
    pub fn points(&self) -> &[MeshVertex] {
        self.patch.as_ref().map_or(&self.vertices, |grid| &grid.vertices)
    }

    #[inline]
    pub fn place(&self, point: u32) -> Vec3A {
        self.points()[point as usize].position.into()
    }

    pub fn polygon(&self, piece: &[u32]) -> ConvexPolygon {
        piece.iter().map(|&point| self.place(point)).collect()
    }

    /// Twice its area along its mean normal.
    pub fn area_vector(&self) -> Vec3A {
        self.triangles
            .iter()
            .map(|triangle| polygon::area_vector(&triangle.map(|point| self.place(point))))
            .sum()
    }

    /// Whether it is a surface in its own right. A sky box's copies take the light of their originals.
    pub fn is_original(&self) -> bool {
        self.extra.parent.is_none() && !self.triangles.is_empty()
    }

    /// A patch's points across and down.
    pub fn grid_size(&self) -> Option<[usize; 2]> {
        self.patch.as_ref().map(|grid| grid.size)
    }

    /// The same shape in fewer parts: a patch without the rows that add nothing, and in quads where they are flat.
    pub fn pieces(&self) -> Vec<Piece> {
        let Some([width, height]) = self.grid_size() else {
            return self.triangles.iter().map(|triangle| Piece::from_slice(triangle)).collect();
        };
        let columns = self.bends([width, height], [1, width]);
        let rows = self.bends([height, width], [width, 1]);
        let mut pieces = vec![];
        for row in rows.windows(2) {
            for column in columns.windows(2) {
                let quad = [[0, 0], [0, 1], [1, 1], [1, 0]].map(|[x, y]| (row[y] * width + column[x]) as u32);
                let [a, b, c, d] = quad.map(|point| self.place(point));
                let is_convex = (c - a).crossed(b - a).dot((d - a).crossed(c - a)) > 0.0
                    && (d - b).crossed(c - b).dot((a - b).crossed(d - b)) > 0.0;
                if is_convex && (c - a).crossed(b - a).unit().dot(d - a).abs() < FLAT {
                    pieces.push(Piece::from_slice(&quad));
                } else {
                    pieces.push(smallvec![quad[0], quad[1], quad[3]]);
                    pieces.push(smallvec![quad[3], quad[1], quad[2]]);
                }
            }
        }
        pieces
    }

    /// The lines of a patch's grid at which it bends or ends, along the first of two axes.
    fn bends(&self, [count, lines]: [usize; 2], strides: [usize; 2]) -> Vec<usize> {
        let mut kept = vec![0];
        for at in 1..count - 1 {
            let before = kept[kept.len() - 1];
            let bends = |line: usize| {
                let [from, on, to] =
                    [before, at, at + 1].map(|at| (at * strides[0] + line * strides[1]) as u32);
                let (chord, arm) = (self.place(to) - self.place(from), self.place(on) - self.place(from));
                (arm - arm.project_onto_normalized(chord.normalize_or_zero())).length() >= FLAT
            };
            if (0..lines).any(bends) {
                kept.push(at);
            }
        }
        kept.push(count - 1);
        kept
    }
}

fn tessellate(mesh: &Mesh, extra: &SurfaceExtra, controls: &mut [MeshVertex]) -> PatchGrid {
    let size = mesh.patch_size.map(|side| side as usize);
    let last = Vec2::from(size.map(|side| side as f32 - 1.0));
    for (at, control) in controls.iter_mut().enumerate() {
        control.lightmap = Vec2::new((at % size[0]) as f32, (at / size[0]) as f32) / last;
    }
    let mut steps = 2;
    while steps < MOST_STEPS && SHORT_CURVE * ((steps / 2) as f32) < extra.longest_curve {
        steps *= 2;
    }
    PatchGrid::new(controls, size, Fineness::Steps(steps))
}
