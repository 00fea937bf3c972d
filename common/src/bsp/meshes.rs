//! Faces as triangles and curved patches, which the tree does not cut.

use super::{Fineness, PatchGrid, Slice};
use bstr::BString;
use glam::{Vec2, Vec3};
use std::borrow::Cow;

/// Each 3 x 3 piece of a patch becomes this many squares across and down.
const PATCH_STEPS: usize = 8;

/// Meshes, with the lumps that belong to them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MeshFaces {
    /// The meshes.
    pub list: Vec<Mesh>,
    /// Their corners and control points.
    pub vertices: Vec<MeshVertex>,
    /// Three for each triangle, counted from its mesh's first vertex.
    pub indices: Vec<u32>,
    /// The volumes of fog that meshes lie in.
    pub fogs: Vec<Fog>,
    /// Light for moving things: ambient colour, directed colour and two angles at each point.
    pub light_grid: Vec<[u8; 8]>,
}

/// One surface with one shader.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Mesh {
    /// An index into the BSP's textures.
    pub texture: u32,
    /// An index into [`MeshFaces::fogs`], or -1.
    pub fog: i32,
    /// What its vertices stand for.
    pub kind: MeshKind,
    /// Its run of [`MeshFaces::vertices`].
    pub vertices: Slice,
    /// Its run of [`MeshFaces::indices`].
    pub indices: Slice,
    /// Its page of the lighting lump. It has none if this is negative.
    pub lightmap_page: i32,
    /// The left, top, width and height of its luxels on that page, if the compiler says.
    pub lightmap_area: [i32; 4],
    /// Where its first luxel lies, or a flare's place.
    pub origin: Vec3,
    /// From a luxel to the next across and down, or the bounds of a group of patches; then the normal.
    pub vectors: [Vec3; 3],
    /// A patch's control points across and down.
    pub patch_size: [u32; 2],
}

/// What a mesh's vertices stand for, by the number in the file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MeshKind {
    /// Triangles in one plane.
    #[default]
    Planar = 1,
    /// The control points of quadratic Bézier patches.
    Patch = 2,
    /// Any triangles, such as a model's.
    Soup = 3,
    /// A glare at a point.
    Flare = 4,
}

/// A corner or a control point.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MeshVertex {
    /// Where it is.
    pub position: Vec3,
    /// Its place on the texture, in repeats.
    pub texture: Vec2,
    /// Its place on the lightmap page, from 0 to 1.
    pub lightmap: Vec2,
    /// The normal that shades it.
    pub normal: Vec3,
    /// Its light, and an alpha.
    pub colour: [u8; 4],
}

/// A brush full of fog.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Fog {
    /// The name of its shader.
    pub shader: BString,
    /// An index into the brushes, or -1.
    pub brush: i32,
    /// The side of the brush that it is seen through, or -1.
    pub visible_side: i32,
}

/// Triangles that share their vertices.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Triangles<'a> {
    /// Their corners.
    pub vertices: Cow<'a, [MeshVertex]>,
    /// Three for each triangle, clockwise from its front.
    pub indices: Cow<'a, [u32]>,
}

impl Triangles<'_> {
    /// The corners of each.
    pub fn corners(&self) -> impl ExactSizeIterator<Item = [MeshVertex; 3]> {
        let triangles = self.indices.as_chunks::<3>().0.iter();
        triangles.map(|corners| corners.map(|corner| self.vertices[corner as usize]))
    }
}

impl MeshFaces {
    /// The side of a lightmap page, in luxels.
    pub const PAGE_SIDE: u32 = 128;

    /// The places of a mesh's triangles, clockwise from their front. A patch is tessellated.
    pub fn triangles(&self, mesh: &Mesh) -> Vec<[Vec3; 3]> {
        let triangles = self.indexed(mesh, Fineness::Steps(PATCH_STEPS));
        triangles.corners().map(|corners| corners.map(|corner| corner.position)).collect()
    }

    /// A mesh's triangles with all that their vertices hold.
    pub fn indexed(&self, mesh: &Mesh, fineness: Fineness) -> Triangles<'_> {
        let vertices = &self.vertices[mesh.vertices.range()];
        if mesh.kind != MeshKind::Patch {
            return Triangles {
                vertices: vertices.into(),
                indices: self.indices[mesh.indices.range()].into(),
            };
        }
        let grid = PatchGrid::new(vertices, mesh.patch_size.map(|side| side as usize), fineness);
        Triangles { indices: grid.indices().into(), vertices: grid.vertices.into() }
    }
}
