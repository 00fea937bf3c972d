//! Merges polygons that touch into surfaces, each as large as the engine and a lightmap allow.

use super::options::Options;
use super::source::{Skin, Source};
use super::surface::{Form, Polygon, Surface, bounds_of, nearest_axis, place_key};
use super::triangles;
use crate::geometry::runs;
use brushwork_common::bsp::MeshVertex;
use brushwork_common::math::{Bounds, Plane};
use glam::DVec3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::collections::VecDeque;

/// The engine's tessellator holds fewer than 1000 vertices and 6000 indices.
pub(super) const MOST_VERTICES: usize = 999;
pub(super) const MOST_TRIANGLES: usize = 1999;

/// A polygon lies in a sheet's plane if its corners are this near to it, and their normals agree by this cosine.
const COPLANAR: f64 = 0.03;
const PARALLEL: f64 = 0.9999;

/// Vertices are shared if their texture coordinates and normals differ by less than these.
const SAME_TEXTURE: f32 = 1.0 / 8192.0;
const SAME_NORMAL: f32 = 0.001;

/// The engine finds a sprite's edges by their places among its indices.
pub(super) const SPRITE: [[usize; 3]; 2] = [[0, 1, 2], [2, 3, 0]];

/// `merges` says which skins' polygons may share a surface.
pub(super) fn of(
    mut polygons: Vec<Polygon>,
    source: &Source,
    options: &Options,
    merges: impl Fn(Skin) -> bool + Sync,
) -> Vec<Surface> {
    polygons.sort_by_cached_key(|polygon| polygon.skin);
    runs::gather(polygons.par_chunk_by(|a, b| a.skin == b.skin), |alike, surfaces| {
        let skin = alike[0].skin;
        let paint = source.paint(skin);
        let mut merger = Merger {
            polygons: alike,
            is_taken: vec![false; alike.len()],
            at_places: FxHashMap::default(),
            is_sprite: paint.script.is_autosprite(),
            may_bend: paint.geometry().nonplanar || options.shade_angle.is_some(),
            axis: paint.geometry().lightmap_axis.map(|axis| axis.as_dvec3()),
            widest: source.widest_surface(skin, options),
            most_vertices: options.max_vertices.clamp(4, MOST_VERTICES),
            most_triangles: (options.max_indices / 3).clamp(2, MOST_TRIANGLES),
        };
        if merges(skin) && !paint.script.is_autosprite() {
            merger.link();
        }
        for seed in 0..alike.len() {
            if !merger.is_taken[seed] {
                merger.grow(seed, &mut |surface| surfaces.push(surface));
            }
        }
    })
}

/// The polygons of one skin.
struct Merger<'a> {
    polygons: &'a [Polygon],
    is_taken: Vec<bool>,
    /// The polygons that have a corner at each place.
    at_places: FxHashMap<[u32; 3], SmallVec<[u32; 4]>>,
    is_sprite: bool,
    may_bend: bool,
    axis: Option<DVec3>,
    widest: f64,
    most_vertices: usize,
    most_triangles: usize,
}

/// A surface in the making.
struct Sheet {
    surface: Surface,
    plane: Plane,
    axis: DVec3,
    bounds: Bounds,
}

impl Merger<'_> {
    fn link(&mut self) {
        self.at_places.reserve(2 * self.polygons.len());
        for (polygon, number) in self.polygons.iter().zip(0..) {
            for corner in &polygon.corners {
                self.at_places.entry(place_key(corner)).or_default().push(number);
            }
        }
    }

    /// Spreads a sheet from one polygon, nearest first.
    fn grow(&mut self, seed: usize, finish: &mut impl FnMut(Surface)) {
        let mut sheet = self.begin(&self.polygons[seed]);
        let (mut pending, mut linked) = (VecDeque::from([seed]), 0);
        while let Some(next) = pending.pop_front() {
            let polygon = &self.polygons[next];
            if self.is_taken[next] || (next != seed && !self.fits(&sheet, polygon)) {
                continue;
            }
            self.is_taken[next] = true;
            for triangle in self.triangles(polygon) {
                let corners = triangle.map(|corner| &polygon.corners[corner]);
                // Only a polygon with very many corners does not fit a sheet of its own.
                if next == seed && !self.has_room(&sheet, corners.into_iter(), 1) {
                    finish(std::mem::replace(&mut sheet, self.begin(polygon)).surface);
                }
                let triangle = corners.map(|corner| sheet.number(corner));
                sheet.surface.triangles.push(triangle);
            }
            sheet.take_in(polygon);
            for vertex in &sheet.surface.vertices[linked..] {
                let neighbours = self.at_places.get(&place_key(vertex)).into_iter().flatten();
                pending
                    .extend(neighbours.map(|&other| other as usize).filter(|&other| !self.is_taken[other]));
            }
            linked = sheet.surface.vertices.len();
        }
        finish(sheet.surface);
    }

    fn begin(&self, polygon: &Polygon) -> Sheet {
        let (normal, axis) = (polygon.normal, self.axis_of(polygon));
        let form = Form::Sheet { normal: Some(normal.as_vec3()), axis: axis.as_vec3() };
        Sheet {
            surface: Surface::new(polygon.skin, form, Vec::with_capacity(8), Vec::with_capacity(8)),
            plane: Plane { normal, dist: normal.dot(polygon.corners[0].position.as_dvec3()) },
            axis,
            bounds: Bounds::EMPTY,
        }
    }

    fn axis_of(&self, polygon: &Polygon) -> DVec3 {
        self.axis.unwrap_or_else(|| nearest_axis(polygon.normal))
    }

    fn triangles(&self, polygon: &Polygon) -> SmallVec<[[usize; 3]; 8]> {
        if self.is_sprite && polygon.corners.len() == 4 {
            SmallVec::from_slice(&SPRITE)
        } else {
            triangles::of(&polygon.corners, polygon.normal)
        }
    }

    fn fits(&self, sheet: &Sheet, polygon: &Polygon) -> bool {
        let continues =
            if self.may_bend { self.axis_of(polygon) == sheet.axis } else { sheet.holds(polygon) };
        continues
            && sheet.bounds.union(&bounds_of(&polygon.corners)).size().max_element() <= self.widest
            && self.has_room(sheet, polygon.corners.iter(), polygon.corners.len() - 2)
    }

    fn has_room<'v>(
        &self,
        sheet: &Sheet,
        corners: impl ExactSizeIterator<Item = &'v MeshVertex>,
        triangles: usize,
    ) -> bool {
        let spare = self.most_vertices - sheet.surface.vertices.len();
        sheet.surface.triangles.len() + triangles <= self.most_triangles
            && (corners.len() <= spare
                || corners.filter(|corner| sheet.find(corner).is_none()).count() <= spare)
    }
}

impl Sheet {
    fn holds(&self, polygon: &Polygon) -> bool {
        self.plane.normal.dot(polygon.normal) > PARALLEL
            && polygon
                .corners
                .iter()
                .all(|corner| self.plane.height(corner.position.as_dvec3()).abs() <= COPLANAR)
    }

    fn take_in(&mut self, polygon: &Polygon) {
        // Terrain's offsets can warp even the first polygon.
        if !self.holds(polygon) {
            self.surface.form = Form::Sheet { normal: None, axis: self.axis.as_vec3() };
        }
        self.bounds = self.bounds.union(&bounds_of(&polygon.corners));
    }

    fn find(&self, vertex: &MeshVertex) -> Option<usize> {
        self.surface.vertices.iter().position(|other| {
            other.position == vertex.position
                && other.colour == vertex.colour
                && other.texture.abs_diff_eq(vertex.texture, SAME_TEXTURE)
                && other.normal.abs_diff_eq(vertex.normal, SAME_NORMAL)
        })
    }

    fn number(&mut self, vertex: &MeshVertex) -> u32 {
        self.find(vertex).unwrap_or_else(|| {
            self.surface.vertices.push(*vertex);
            self.surface.vertices.len() - 1
        }) as u32
    }
}
