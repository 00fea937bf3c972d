//! Faces as one mesh: which of them continue each other, and the normals that shade joints smooth.

use super::Scene;
use crate::polygon::{self, Polygon};
use brushwork_common::math;
use brushwork_common::side_files::SurfaceFlags;
use glam::{Vec3, Vec3A};
use rayon::prelude::*;
use smallvec::SmallVec;

/// A corner of a face, and the edge that leaves it.
pub(crate) struct Corner {
    pub at: Vec3,
    pub normal: Vec3,
    pub along: Vec3,
    pub inward: Vec3,
    pub length: f32,
    /// The face that continues this one past the edge, in the same plane or smoothly.
    pub beyond: Option<u32>,
}

/// A face where its model stands.
#[derive(Default)]
pub(crate) struct Surface {
    pub model: Option<u32>,
    pub normal: Vec3A,
    pub dist: f32,
    /// Empty if the face has no area to speak of.
    pub corners: Vec<Corner>,
    /// Whether it is shaded smooth with a face in another plane.
    pub curved: bool,
}

impl Surface {
    pub fn outline(&self) -> Polygon {
        polygon::without_straight_corners(
            &self.corners.iter().map(|corner| corner.at.into()).collect::<Polygon>(),
        )
    }
}

pub(super) fn all(scene: &Scene) -> Vec<Surface> {
    let mesh = Mesh::new(scene);
    (0..scene.bsp.faces.len()).into_par_iter().with_min_len(64).map(|face| mesh.surface(face)).collect()
}

/// A face's use of a vertex.
#[derive(Clone, Copy, Default)]
struct Use {
    face: u32,
    before: u32,
    after: u32,
}

struct Mesh<'a> {
    scene: &'a Scene<'a>,
    models: Vec<Option<u32>>,
    /// Sorted by vertex, with each vertex's start in `starts`.
    uses: Vec<Use>,
    starts: Vec<u32>,
}

type Vertices = SmallVec<[u32; 16]>;

/// Each corner's vertex, with those before and after it.
fn turns(vertices: &[u32]) -> impl Iterator<Item = [u32; 3]> + '_ {
    let last = vertices.len().saturating_sub(1);
    (0..vertices.len()).map(move |at| {
        [if at == 0 { last } else { at - 1 }, at, if at == last { 0 } else { at + 1 }].map(|at| vertices[at])
    })
}

impl<'a> Mesh<'a> {
    fn new(scene: &'a Scene<'a>) -> Self {
        let bsp = scene.bsp;
        let mut models = vec![None; bsp.faces.len()];
        for (number, model) in bsp.models.iter().enumerate().rev() {
            models[model.faces.range()].fill(Some(number as u32));
        }
        let mut starts = vec![0; bsp.vertices.len() + 1];
        bsp.faces
            .iter()
            .flat_map(|face| bsp.face_vertices(face))
            .for_each(|vertex| starts[vertex as usize] += 1);
        (1..starts.len()).for_each(|vertex| starts[vertex] += starts[vertex - 1]);
        let mut uses = vec![Use::default(); starts[bsp.vertices.len()] as usize];
        for (face, record) in (0..).zip(&bsp.faces) {
            for [before, vertex, after] in turns(&bsp.face_vertices(record).collect::<Vertices>()) {
                starts[vertex as usize] -= 1;
                uses[starts[vertex as usize] as usize] = Use { face, before, after };
            }
        }
        Self { scene, models, uses, starts }
    }

    fn uses(&self, vertex: u32) -> &[Use] {
        &self.uses[self.starts[vertex as usize] as usize..self.starts[vertex as usize + 1] as usize]
    }

    fn point(&self, vertex: u32) -> Vec3A {
        self.scene.bsp.vertices[vertex as usize].into()
    }

    fn plane(&self, face: usize) -> (Vec3A, f32) {
        let face = &self.scene.bsp.faces[face];
        let (plane, sign) =
            (&self.scene.bsp.planes[face.plane as usize], if face.flipped { -1.0 } else { 1.0 });
        (Vec3A::from(plane.normal) * sign, plane.dist * sign)
    }

    fn area_and_centroid(&self, face: usize) -> (f32, Vec3A) {
        let vertices = self.scene.bsp.face_vertices(&self.scene.bsp.faces[face]);
        polygon::area_and_centroid(&vertices.map(|vertex| self.point(vertex)).collect::<Polygon>())
    }

    fn surface(&self, face: usize) -> Surface {
        let (bsp, model) = (self.scene.bsp, self.models[face]);
        let offset = model.map_or(Vec3A::ZERO, |model| self.scene.models[model as usize].offset);
        let (normal, dist) = self.plane(face);
        let vertices: Vertices = bsp.face_vertices(&bsp.faces[face]).collect();
        let smooth = self.smooth_neighbours(face, &vertices);
        let joins = |other: u32| {
            let (this, that) = (&bsp.faces[face], &bsp.faces[other as usize]);
            let coplanar = (this.plane, this.flipped) == (that.plane, that.flipped);
            other as usize != face
                && self.models[other as usize] == model
                && (coplanar || smooth.iter().any(|n| n.0 == other))
        };
        let mut corners = Vec::with_capacity(vertices.len());
        for [_, vertex, after] in turns(&vertices) {
            let (along, length) = (self.point(after) - self.point(vertex)).normalize_and_length();
            if length > 1e-3 {
                corners.push(Corner {
                    at: (self.point(vertex) + offset).into(),
                    normal: self.vertex_normal(vertex, &smooth).unwrap_or(normal).into(),
                    along: along.into(),
                    inward: along.cross(normal).into(),
                    length,
                    beyond: self
                        .uses(vertex)
                        .iter()
                        .find(|it| it.before == after && joins(it.face))
                        .map(|it| it.face),
                });
            }
        }
        if corners.len() < 3 {
            corners.clear();
        }
        Surface { model, normal, dist: dist + normal.dot(offset), corners, curved: !smooth.is_empty() }
    }

    /// The widest convex and concave joints that a face has shaded smooth.
    fn phong_angles(&self, face: usize) -> Option<[f32; 2]> {
        let (keys, flags) = (&self.scene.models[self.models[face]? as usize].keys, self.scene.flags(face));
        let default = |wanted: bool| if wanted { SurfaceFlags::DEFAULT_PHONG_ANGLE } else { 0.0 };
        let choices =
            [keys.phong_angle, default(keys.phong), flags.phong_angle, default(flags.phong_group != 0)];
        let convex = choices.into_iter().find(|&angle| angle > 0.0).unwrap_or(0.0);
        let concave = if flags.phong_angle_concave > 0.0 { flags.phong_angle_concave } else { convex };
        (self.scene.world.phong && concave > 0.0).then_some([convex, concave])
    }

    /// The faces that share a vertex with this one and are shaded smooth with it, itself among them, and
    /// their areas. Empty if they all lie in its plane.
    fn smooth_neighbours(&self, face: usize, vertices: &[u32]) -> Vec<(u32, f32)> {
        let Some(own) = self.phong_angles(face) else { return vec![] };
        let (bsp, (normal, dist)) = (self.scene.bsp, self.plane(face));
        let kind = |face: usize| {
            let special = bsp.face_texinfo(&bsp.faces[face]).is_special();
            (self.models[face], self.scene.flags(face).phong_group, special)
        };
        let mut touching: Vertices =
            vertices.iter().flat_map(|&at| self.uses(at)).map(|it| it.face).collect();
        touching.sort_unstable();
        touching.dedup();
        let smooth = |other: u32| {
            let theirs = self.phong_angles(other as usize).filter(|_| kind(other as usize) == kind(face))?;
            let (area, centroid) = self.area_and_centroid(other as usize);
            let joint = usize::from(normal.dot(centroid) - dist > 0.1);
            let limit = math::sin_cos_degrees(own[joint].min(theirs[joint]).min(180.0).into()).1 as f32;
            (normal.dot(self.plane(other as usize).0) >= limit - 1e-6).then_some((other, area))
        };
        let neighbours: Vec<_> = touching.into_iter().filter_map(smooth).collect();
        let bends = neighbours.iter().any(|&(other, _)| self.plane(other as usize).0 != normal);
        if bends { neighbours } else { vec![] }
    }

    /// The mean of the faces' normals, weighted by their areas and their angles at the vertex.
    fn vertex_normal(&self, vertex: u32, smooth: &[(u32, f32)]) -> Option<Vec3A> {
        let weighted = |it: &Use| {
            let area = smooth.iter().find(|neighbour| neighbour.0 == it.face)?.1;
            let [back, on] = [it.before, it.after].map(|end| self.point(end) - self.point(vertex));
            Some(self.plane(it.face as usize).0 * area * libm::atan2f(back.cross(on).length(), back.dot(on)))
        };
        smooth.first()?;
        self.uses(vertex).iter().filter_map(weighted).sum::<Vec3A>().try_normalize()
    }
}
