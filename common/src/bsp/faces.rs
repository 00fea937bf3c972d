//! A face's corners, plane, texture and lightmap size.

use super::{Bsp, Face, Texinfo};
use crate::Texture;
use crate::game::LUXEL_SIZE;
use crate::math::Plane;
use bstr::{BStr, ByteSlice};
use glam::{DVec2, DVec3, IVec2, UVec2, Vec3};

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
    pub fn luxels(&self) -> usize {
        (self.size.x as usize).saturating_mul(self.size.y as usize)
    }
}

impl Texinfo {
    /// The flag of a face that has no lightmap and no limit on its size.
    pub const SPECIAL: u32 = 1;

    /// Whether [`Texinfo::SPECIAL`] is set.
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
    /// Ends [`Face::styles`].
    pub const NO_STYLE: u8 = 255;

    /// The styles in use.
    pub fn used_styles(&self) -> &[u8] {
        &self.styles[..self.styles.find_byte(Self::NO_STYLE).unwrap_or(4)]
    }
}

impl Bsp {
    /// The vertex numbers of a face's corners.
    pub fn face_vertices(&self, face: &Face) -> impl ExactSizeIterator<Item = u32> + Clone + use<'_> {
        let surfedges = self.surfedges[face.surfedges.range()].iter();
        surfedges.map(|&edge| self.edges[edge.unsigned_abs() as usize][usize::from(edge < 0)])
    }

    /// A face's corners, clockwise from its front.
    pub fn face_points(&self, face: &Face) -> impl ExactSizeIterator<Item = DVec3> + Clone + use<'_> {
        self.face_vertices(face).map(|vertex| self.vertices[vertex as usize].as_dvec3())
    }

    /// A face's plane, facing as the face does.
    pub fn face_plane(&self, face: &Face) -> Plane {
        let plane = self.planes[face.plane as usize].wide();
        if face.flipped { plane.flipped() } else { plane }
    }

    /// A face's texture projection.
    pub fn face_texinfo(&self, face: &Face) -> &Texinfo {
        &self.texinfo[face.texinfo as usize]
    }

    /// A face's texture, unless it is missing.
    pub fn face_texture(&self, face: &Face) -> Option<&Texture> {
        self.textures.get(self.face_texinfo(face).texture as usize)?.as_ref()
    }

    /// The name of a face's texture, or an empty string.
    pub fn face_texture_name(&self, face: &Face) -> &BStr {
        self.face_texture(face).map(|texture| texture.name.as_bstr()).unwrap_or_default()
    }

    /// A face's lightmap grid.
    pub fn face_extents(&self, face: &Face) -> Extents {
        self.face_texinfo(face).extents(self.face_points(face))
    }
}
