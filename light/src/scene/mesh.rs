//! Faces as one mesh: which of them continue each other, and the normals that shade joints smooth.

use super::models::PlacedModel;
use crate::angles::sin_cos;
use crate::polygon::{self, ConvexPolygon};
use crate::portable::Portable;
use brushwork_common::Level;
use brushwork_common::light_keys::DEFAULT_PHONG_ANGLE;
use glam::{Vec3, Vec3A};
use rayon::prelude::*;
use smallvec::SmallVec;

/// An edge that is no longer than this has no direction to speak of.
const SHORTEST_EDGE: f32 = 1e-3;
/// A joint is concave if the other face's middle is this far in front.
const CONCAVE_FROM: f32 = 0.1;
/// Lets a joint of exactly the phong angle pass, whatever the rounding.
const COSINE_SLACK: f32 = 1e-6;

/// A corner of a face, and the edge that leaves it.
pub(crate) struct MeshCorner {
    pub at: Vec3,
    pub normal: Vec3,
    pub along: Vec3,
    pub inward: Vec3,
    pub length: f32,
    /// The face that continues this one past the edge, in the same plane or smoothly.
    pub beyond: Option<u32>,
}

/// A face where its model stands.
pub(crate) struct MeshFace {
    pub model: Option<u32>,
    pub normal: Vec3A,
    pub dist: f32,
    /// Empty if the face has no area to speak of.
    pub corners: Vec<MeshCorner>,
    /// Whether it is shaded smooth with a face in another plane.
    pub curved: bool,
}

impl MeshFace {
    /// All of its corners, T-junctions included.
    pub fn points(&self) -> ConvexPolygon {
        self.corners.iter().map(|corner| corner.at.into()).collect()
    }

    pub fn outline(&self) -> ConvexPolygon {
        polygon::without_straight_corners(&self.points())
    }
}

pub(super) fn faces(level: &Level, models: &[PlacedModel], allows_phong: bool) -> Vec<MeshFace> {
    let builder = MeshBuilder { level, models, allows_phong, uses: VertexUses::new(level) };
    (0..level.surface_count()).into_par_iter().with_min_len(64).map(|face| builder.face(face)).collect()
}

/// A face's use of a vertex.
#[derive(Clone, Copy, Default)]
struct VertexUse {
    face: u32,
    before: u32,
    after: u32,
}

struct VertexUses {
    /// Sorted by vertex.
    uses: Vec<VertexUse>,
    /// Where each vertex's uses start, and then where the last one's end.
    starts: Vec<u32>,
}

type Vertices = SmallVec<[u32; 16]>;

/// Each corner's vertex, with those before and after it.
fn turns(vertices: &[u32]) -> impl Iterator<Item = [u32; 3]> + '_ {
    let last = vertices.len().saturating_sub(1);
    (0..vertices.len()).map(move |at| {
        let before = if at == 0 { last } else { at - 1 };
        let after = if at == last { 0 } else { at + 1 };
        [vertices[before], vertices[at], vertices[after]]
    })
}

impl VertexUses {
    /// A counting sort: each vertex's run is filled from its end.
    fn new(level: &Level) -> Self {
        let mut starts = vec![0; level.vertices().len() + 1];
        for surface in level.surfaces() {
            for vertex in surface.vertex_numbers() {
                starts[vertex as usize] += 1;
            }
        }
        for vertex in 1..starts.len() {
            starts[vertex] += starts[vertex - 1];
        }
        let mut uses = vec![VertexUse::default(); starts[level.vertices().len()] as usize];
        for (face, surface) in (0..).zip(level.surfaces()) {
            for [before, vertex, after] in turns(&surface.vertex_numbers().collect::<Vertices>()) {
                starts[vertex as usize] -= 1;
                uses[starts[vertex as usize] as usize] = VertexUse { face, before, after };
            }
        }
        Self { uses, starts }
    }

    fn of(&self, vertex: u32) -> &[VertexUse] {
        &self.uses[self.starts[vertex as usize] as usize..self.starts[vertex as usize + 1] as usize]
    }
}

/// The widest joints that a face has shaded smooth, in degrees.
#[derive(Clone, Copy)]
struct PhongAngles {
    convex: f32,
    concave: f32,
}

struct SmoothNeighbour {
    face: u32,
    area: f32,
}

struct MeshBuilder<'a> {
    level: &'a Level<'a>,
    models: &'a [PlacedModel],
    allows_phong: bool,
    uses: VertexUses,
}

impl MeshBuilder<'_> {
    fn point(&self, vertex: u32) -> Vec3A {
        self.level.vertices()[vertex as usize].into()
    }

    fn vertices(&self, face: usize) -> Vertices {
        self.level.surface(face).vertex_numbers().collect()
    }

    fn plane(&self, face: usize) -> (Vec3A, f32) {
        let plane = self.level.surface(face).plane();
        (plane.normal.as_vec3a(), plane.dist as f32)
    }

    fn face(&self, face: usize) -> MeshFace {
        let surface = self.level.surface(face);
        let model = surface.model();
        let offset = model.map_or(Vec3A::ZERO, |model| self.models[model].offset);
        let (normal, dist) = self.plane(face);
        let vertices = self.vertices(face);
        let smooth = self.smooth_neighbours(face, &vertices);
        let continues = |other: u32| {
            let beyond = self.level.surface(other as usize);
            let joins =
                surface.is_coplanar_with(&beyond) || smooth.iter().any(|neighbour| neighbour.face == other);
            joins && beyond.number != face && beyond.model() == model
        };
        let mut corners = Vec::with_capacity(vertices.len());
        for [_, vertex, after] in turns(&vertices) {
            let (along, length) = (self.point(after) - self.point(vertex)).normalize_and_length();
            if length > SHORTEST_EDGE {
                // The face beyond runs along the same edge the other way.
                let beyond =
                    self.uses.of(vertex).iter().find(|other| other.before == after && continues(other.face));
                corners.push(MeshCorner {
                    at: (self.point(vertex) + offset).into(),
                    normal: self.vertex_normal(vertex, &smooth).unwrap_or(normal).into(),
                    along: along.into(),
                    inward: along.crossed(normal).into(),
                    length,
                    beyond: beyond.map(|other| other.face),
                });
            }
        }
        if corners.len() < 3 {
            corners.clear();
        }
        let model = model.map(|model| model as u32);
        MeshFace { model, normal, dist: dist + normal.dot(offset), corners, curved: !smooth.is_empty() }
    }

    /// `None` if the face is shaded flat.
    fn phong_angles(&self, face: usize) -> Option<PhongAngles> {
        let surface = self.level.surface(face);
        let (keys, flags) = (&self.models[surface.model()?].brush_keys, surface.flags());
        let convex = match keys.phong_angle {
            Some(angle) if angle > 0.0 => angle,
            _ if keys.phong == Some(true) => DEFAULT_PHONG_ANGLE,
            _ if flags.phong_angle > 0.0 => flags.phong_angle,
            _ if surface.phong_group() != 0 => DEFAULT_PHONG_ANGLE,
            _ => 0.0,
        };
        let concave = if flags.phong_angle_concave > 0.0 { flags.phong_angle_concave } else { convex };
        if self.allows_phong && concave > 0.0 { Some(PhongAngles { convex, concave }) } else { None }
    }

    /// Faces are shaded smooth together only if this is the same for both.
    fn smoothing_group(&self, face: usize) -> (Option<usize>, i32, bool, u32) {
        let surface = self.level.surface(face);
        (surface.model(), surface.phong_group(), surface.is_fullbright(), surface.material().smoothing_kind())
    }

    /// The faces that share a vertex with this one and are shaded smooth with it, itself among them.
    /// Empty if they all lie in its plane.
    fn smooth_neighbours(&self, face: usize, vertices: &[u32]) -> Vec<SmoothNeighbour> {
        let Some(own) = self.phong_angles(face) else { return vec![] };
        let (normal, dist) = self.plane(face);
        let mut touching: Vertices =
            vertices.iter().flat_map(|&at| self.uses.of(at)).map(|other| other.face).collect();
        touching.sort_unstable();
        touching.dedup();

        let mut neighbours = vec![];
        let mut bends = false;
        for other in touching.into_iter().map(|other| other as usize) {
            let Some(theirs) = self.phong_angles(other) else { continue };
            if self.smoothing_group(other) != self.smoothing_group(face) {
                continue;
            }
            let outline: ConvexPolygon =
                self.vertices(other).iter().map(|&vertex| self.point(vertex)).collect();
            let (area, centroid) = polygon::area_and_centroid(&outline);
            let is_concave = normal.dot(centroid) - dist > CONCAVE_FROM;
            let widest =
                if is_concave { own.concave.min(theirs.concave) } else { own.convex.min(theirs.convex) };
            let (their_normal, _) = self.plane(other);
            if normal.dot(their_normal) >= sin_cos(widest.min(180.0)).1 - COSINE_SLACK {
                neighbours.push(SmoothNeighbour { face: other as u32, area });
                bends |= their_normal != normal;
            }
        }
        if bends { neighbours } else { vec![] }
    }

    /// The mean of the faces' normals, weighted by their areas and their angles at the vertex.
    fn vertex_normal(&self, vertex: u32, smooth: &[SmoothNeighbour]) -> Option<Vec3A> {
        if smooth.is_empty() {
            return None;
        }
        let mut sum = Vec3A::ZERO;
        for corner in self.uses.of(vertex) {
            let Some(neighbour) = smooth.iter().find(|neighbour| neighbour.face == corner.face) else {
                continue;
            };
            let [back, on] = [corner.before, corner.after].map(|end| self.point(end) - self.point(vertex));
            let angle = libm::atan2f(back.crossed(on).length(), back.dot(on));
            sum += self.plane(corner.face as usize).0 * neighbour.area * angle;
        }
        sum.try_normalize()
    }
}
