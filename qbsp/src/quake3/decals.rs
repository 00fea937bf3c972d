//! Throws the patches of `_decal` entities onto the surfaces before them.

use super::patches;
use super::source::{Decal, Skin, Source};
use super::surface::{Form, Polygon, Surface, WHITE};
use crate::geometry::box_tree::BoxTree;
use crate::geometry::winding::{self, PlaneSide, Scratch};
use brushwork_common::bsp::MeshVertex;
use brushwork_common::material::script::CompileFlags;
use brushwork_common::math::{Bounds, Plane, area_vector};
use glam::{DMat3, DVec3, Vec2};

/// How far the triangles of a decal's patch, or of one that it lands on, may stray from their curves.
const TOLERANCE: f32 = 2.0;

/// No strip narrower than this is cut off or kept.
const SLIVER: f64 = 0.01;

/// A surface that leans toward a decal by less than this cosine does not take it.
const LEAST_FACING: f64 = 1e-3;

/// The prism that one triangle of a decal sweeps.
struct Beam {
    paint: u32,
    corners: [MeshVertex; 3],
    /// From the first corner's offset to the weights of the other two, and the share of the throw.
    to_weights: DMat3,
    walls: [Plane; 5],
    direction: DVec3,
    bounds: Bounds,
}

/// The pieces of decal on the surfaces of a model whose own space starts at `origin`.
pub(super) fn polygons(surfaces: &[Surface], origin: DVec3, source: &Source) -> Vec<Polygon> {
    let beams: Vec<Beam> = source.decals.iter().flat_map(|decal| beams(decal, origin)).collect();
    let (index, mut polygons) = (BoxTree::new(beams.iter().map(|beam| beam.bounds)), vec![]);
    for surface in surfaces.iter().filter(|_| !beams.is_empty()) {
        let (paint, mut is_reached) = (source.paint(surface.skin), false);
        index.touching(&surface.bounds(), |_| is_reached = true);
        if !is_reached
            || paint.has(CompileFlags::NO_MARKS | CompileFlags::NODRAW)
            || paint.script.is_autosprite()
        {
            continue;
        }
        let triangles = match surface.form {
            Form::Patch { size, is_drawn: true, .. } => {
                patches::triangles(&surface.vertices, size, TOLERANCE)
            }
            _ => surface.triangles.iter().map(|&triangle| surface.corners(triangle)).collect(),
        };
        for triangle in triangles {
            let corners = triangle.map(|corner| corner.position.as_dvec3());
            index.touching(&winding::bounds(&corners), |beam| {
                polygons.extend(beams[beam].land_on(&corners, surface.skin))
            });
        }
    }
    polygons
}

fn beams(Decal { picture, throw }: &Decal, origin: DVec3) -> Vec<Beam> {
    let beam = |mut corners: [MeshVertex; 3]| {
        corners.iter_mut().for_each(|corner| corner.position -= origin.as_vec3());
        let [a, b, c] = corners.map(|corner| corner.position.as_dvec3());
        let edges = DMat3::from_cols(b - a, c - a, *throw);
        if edges.determinant().abs() < SLIVER {
            return None;
        }
        // Each wall is where one weight reaches 0 or 1.
        let to_weights = edges.inverse();
        let [u, v, depth] = [0, 1, 2].map(|row| to_weights.row(row));
        let walls = [(-u, 0.0), (-v, 0.0), (u + v, 1.0), (-depth, 0.0), (depth, 1.0)].map(|(slope, most)| {
            Plane { normal: slope.normalize(), dist: (most + slope.dot(a)) / slope.length() }
        });
        let bounds =
            Bounds::of([a, b, c].into_iter().flat_map(|corner| [corner, corner + *throw])).grown(SLIVER);
        Some(Beam {
            paint: picture.skin.paint,
            corners,
            to_weights,
            walls,
            direction: throw.normalize(),
            bounds,
        })
    };
    patches::triangles(&picture.points, picture.size, TOLERANCE).into_iter().filter_map(beam).collect()
}

impl Beam {
    fn land_on(&self, triangle: &[DVec3; 3], skin: Skin) -> Option<Polygon> {
        let normal = area_vector(triangle).try_normalize()?;
        if skin.paint == self.paint || normal.dot(self.direction) > -LEAST_FACING {
            return None;
        }
        let mut part = Scratch::from_slice(triangle);
        let is_missed =
            self.walls.iter().any(|wall| winding::keep_behind(&mut part, wall, SLIVER) == PlaneSide::Front);
        if is_missed || winding::is_thin(&part, SLIVER) {
            return None;
        }
        let [a, b, c] = self.corners;
        let vertex = |&point: &DVec3| {
            let [u, v, depth] = (self.to_weights * (point - a.position.as_dvec3())).as_vec3().to_array();
            let mut colour = WHITE;
            colour[3] = (255.0 * (1.0 - depth)).round() as u8;
            MeshVertex {
                position: point.as_vec3(),
                texture: a.texture + (b.texture - a.texture) * u + (c.texture - a.texture) * v,
                lightmap: Vec2::ZERO,
                normal: normal.as_vec3(),
                colour,
            }
        };
        Some(Polygon {
            skin: Skin { paint: self.paint, ..skin },
            normal,
            corners: part.iter().map(vertex).collect(),
        })
    }
}
