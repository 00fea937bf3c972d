//! Faces as loops of edges, and the size of their lightmaps.

use super::{Bsp, MeshFaces, Slice};
use crate::Texture;
use crate::game::LUXEL_SIZE;
use crate::math::Plane;
use bstr::{BStr, ByteSlice};
use glam::{DVec2, DVec3, IVec2, UVec2, Vec3};

/// What is drawn.
#[derive(Clone, Debug, PartialEq)]
pub enum Faces {
    /// Polygons that the tree has cut, and that share edges.
    Edges(EdgeFaces),
    /// Triangles and curved patches.
    Meshes(MeshFaces),
}

/// Polygons, with the lumps that they point into.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct EdgeFaces {
    /// The polygons.
    pub list: Vec<Face>,
    /// Their corners.
    pub vertices: Vec<Vec3>,
    /// Pairs of vertices. Edge 0 is unused.
    pub edges: Vec<[u32; 2]>,
    /// The edges around each face; a negative number runs its edge backward.
    pub surfedges: Vec<i32>,
    /// Texture projections.
    pub texinfo: Vec<Texinfo>,
}

/// How a texture lies on a face.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Texinfo {
    /// For s and t: texels per unit along x, y and z, then the offset.
    pub axes: [[f32; 4]; 2],
    /// An index into [`Bsp::textures`].
    pub texture: u32,
    /// The game's own; see [`Texinfo::SPECIAL`].
    pub flags: u32,
}

/// A drawn convex polygon, clockwise from its front.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Face {
    /// An index into [`Bsp::planes`].
    pub plane: u32,
    /// Whether it faces against its plane.
    pub flipped: bool,
    /// Its run of [`EdgeFaces::surfedges`].
    pub surfedges: Slice,
    /// An index into [`EdgeFaces::texinfo`].
    pub texinfo: u32,
    /// The style of each of its lightmaps, ended by [`Face::NO_STYLE`].
    pub styles: [u8; Face::MAX_STYLES],
    /// The byte where its lightmaps start in [`Bsp::lighting`].
    pub lightmap: Option<u32>,
}

impl Faces {
    /// How many there are.
    #[inline]
    pub fn count(&self) -> usize {
        match self {
            Self::Edges(faces) => faces.list.len(),
            Self::Meshes(meshes) => meshes.list.len(),
        }
    }
}

impl Default for Faces {
    fn default() -> Self {
        Self::Edges(EdgeFaces::default())
    }
}

/// The grid of a face's lightmap. Luxel `(x, y)` lies at texel `16 * (first + (x, y))`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extents {
    /// The first luxel on each axis.
    pub first: IVec2,
    /// Luxels across and down.
    pub size: UVec2,
}

impl Extents {
    /// The grid around some texel positions.
    pub fn around(texels: impl IntoIterator<Item = DVec2>) -> Self {
        let nothing = (DVec2::INFINITY, DVec2::NEG_INFINITY);
        let (low, high) = texels.into_iter().fold(nothing, |(low, high), at| (low.min(at), high.max(at)));
        let (first, last) = ((low / LUXEL_SIZE).floor(), (high / LUXEL_SIZE).ceil());
        Self { first: first.as_ivec2(), size: (last - first + 1.0).as_uvec2() }
    }

    /// How many luxels one style has.
    #[inline]
    pub fn luxels(&self) -> usize {
        (self.size.x as usize).saturating_mul(self.size.y as usize)
    }
}

impl Texinfo {
    /// In Quake, Hexen II and Half-Life, the flag of a face that has no lightmap and no limit on its size.
    pub const SPECIAL: u32 = 1;

    /// Whether [`Texinfo::SPECIAL`] is set.
    #[inline]
    pub fn is_special(&self) -> bool {
        self.flags & Self::SPECIAL != 0
    }

    /// The texel at a point.
    #[inline]
    pub fn texel(&self, point: DVec3) -> DVec2 {
        self.axes.map(|[x, y, z, offset]| Vec3::new(x, y, z).as_dvec3().dot(point) + f64::from(offset)).into()
    }

    /// The lightmap grid of a face with these corners, as QuakeSpasm computes it.
    pub fn extents(&self, corners: impl IntoIterator<Item = DVec3>) -> Extents {
        Extents::around(corners.into_iter().map(|corner| self.texel(corner).as_vec2().as_dvec2()))
    }

    /// The same grid as engines compute it that round to single precision at every step.
    pub fn extents_in_single_precision(&self, corners: impl IntoIterator<Item = DVec3>) -> Extents {
        let texel =
            |p: Vec3| self.axes.map(|[x, y, z, offset]| f64::from(p.x * x + p.y * y + p.z * z + offset));
        Extents::around(corners.into_iter().map(|corner| texel(corner.as_vec3()).into()))
    }
}

impl Face {
    /// The most lightmaps on a face.
    pub const MAX_STYLES: usize = 4;

    /// Ends [`Face::styles`].
    pub const NO_STYLE: u8 = 255;

    /// The styles in use.
    #[inline]
    pub fn used_styles(&self) -> &[u8] {
        &self.styles[..self.styles.find_byte(Self::NO_STYLE).unwrap_or(Self::MAX_STYLES)]
    }
}

impl EdgeFaces {
    /// The vertex that each of a run of surfedges starts from.
    #[inline]
    pub(crate) fn vertex_numbers(&self, run: Slice) -> impl ExactSizeIterator<Item = u32> + Clone + use<'_> {
        let start_of = |&edge: &i32| self.edges[edge.unsigned_abs() as usize][usize::from(edge < 0)];
        self.surfedges[run.range()].iter().map(start_of)
    }
}

impl Bsp {
    /// The polygons. Empty if the map is made of meshes.
    #[inline]
    pub fn edge_faces(&self) -> &EdgeFaces {
        static NONE: EdgeFaces =
            EdgeFaces { list: vec![], vertices: vec![], edges: vec![], surfedges: vec![], texinfo: vec![] };
        match &self.faces {
            Faces::Edges(faces) => faces,
            Faces::Meshes(_) => &NONE,
        }
    }

    /// The meshes, if the map is made of them.
    pub fn mesh_faces(&self) -> Option<&MeshFaces> {
        match &self.faces {
            Faces::Edges(_) => None,
            Faces::Meshes(meshes) => Some(meshes),
        }
    }

    /// The polygons, to be changed, unless the map is made of meshes.
    pub fn edge_faces_mut(&mut self) -> Option<&mut EdgeFaces> {
        match &mut self.faces {
            Faces::Edges(faces) => Some(faces),
            Faces::Meshes(_) => None,
        }
    }

    /// The vertex numbers of a face's corners.
    #[inline]
    pub fn face_vertices(&self, face: &Face) -> impl ExactSizeIterator<Item = u32> + Clone + use<'_> {
        self.edge_faces().vertex_numbers(face.surfedges)
    }

    /// A face's corners, clockwise from its front.
    #[inline]
    pub fn face_points(&self, face: &Face) -> impl ExactSizeIterator<Item = DVec3> + Clone + use<'_> {
        let vertices = &self.edge_faces().vertices;
        self.face_vertices(face).map(|vertex| vertices[vertex as usize].as_dvec3())
    }

    /// A face's plane, facing as the face does.
    #[inline]
    pub fn face_plane(&self, face: &Face) -> Plane {
        let plane = self.planes[face.plane as usize].wide();
        if face.flipped { plane.flipped() } else { plane }
    }

    /// A face's texture projection.
    #[inline]
    pub fn face_texinfo(&self, face: &Face) -> &Texinfo {
        &self.edge_faces().texinfo[face.texinfo as usize]
    }

    /// A face's texture, if the file holds it.
    #[inline]
    pub fn face_texture(&self, face: &Face) -> Option<&Texture> {
        self.embedded_textures().get(self.face_texinfo(face).texture as usize)?.as_ref()
    }

    /// The name of [`Bsp::face_texture`], or an empty string.
    #[inline]
    pub fn face_texture_name(&self, face: &Face) -> &BStr {
        self.face_texture(face).map(|texture| texture.name.as_bstr()).unwrap_or_default()
    }

    /// A face's lightmap grid.
    #[inline]
    pub fn face_extents(&self, face: &Face) -> Extents {
        self.face_texinfo(face).extents(self.face_points(face))
    }
}
