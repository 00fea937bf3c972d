//! Where a surface's luxels are: on the surface, and in the level's lighting.

use crate::bsp::{DecoupledLightmap, Extents, StyleList, Texinfo};
use crate::game::LUXEL_SIZE;
use crate::math::Plane;
use glam::{DMat3, DVec2, DVec3, DVec4, UVec2, Vec4, Vec4Swizzles};

/// A grid of luxels on a surface.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lattice {
    /// Luxels across and down.
    pub size: UVec2,
    /// From a point of the model to luxels across and down, as `x y z offset`. The first luxel is at 0, 0.
    /// Zero on a mesh, whose vertices say where they lie.
    pub projection: [DVec4; 2],
}

/// A surface's stored lightmaps: one for each style, one after another, each row by row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Chart {
    /// Where the luxels lie.
    pub lattice: Lattice,
    /// The first luxel's place in the level's [`Lighting`](super::Lighting).
    pub start: usize,
    styles: StyleList,
}

impl Lattice {
    #[inline]
    pub(super) fn of_texture(texinfo: &Texinfo, Extents { first, size }: Extents) -> Self {
        let row = |axis: usize| {
            let mut row = Vec4::from(texinfo.axes[axis]).as_dvec4() / LUXEL_SIZE;
            row.w -= f64::from(first[axis]);
            row
        };
        Self { size, projection: [row(0), row(1)] }
    }

    pub(super) fn decoupled(lightmap: &DecoupledLightmap) -> Self {
        let projection = lightmap.projection.map(|row| Vec4::from(row).as_dvec4());
        Self { size: lightmap.size.map(u32::from).into(), projection }
    }

    /// How many luxels it has.
    #[inline]
    pub fn luxels(&self) -> usize {
        (self.size.x as usize).saturating_mul(self.size.y as usize)
    }

    /// Where a point lies on it, held to its edges.
    #[inline]
    pub fn luxel_at(&self, point: DVec3) -> DVec2 {
        let luxel = DVec2::from(self.projection.map(|row| row.dot(point.extend(1.0))));
        luxel.max(DVec2::ZERO).min(self.size.saturating_sub(UVec2::ONE).as_dvec2())
    }

    /// The first luxel's place on a plane, and the steps from a luxel to the next across and down.
    /// They are vast or not finite if the projection is edge-on to the plane.
    #[inline]
    pub fn on_plane(&self, plane: &Plane) -> (DVec3, [DVec3; 2]) {
        let [across, down] = self.projection;
        let inverse = DMat3::from_cols(across.xyz(), down.xyz(), plane.normal).transpose().inverse();
        (inverse * DVec3::new(-across.w, -down.w, plane.dist), [inverse.x_axis, inverse.y_axis])
    }
}

impl Chart {
    pub(super) fn new(lattice: Lattice, used_styles: &[u8], start: usize) -> Self {
        Self { lattice, start, styles: used_styles.iter().copied().collect() }
    }

    /// The style of each of its lightmaps. A lightmap's place in this list is its slot.
    #[inline]
    pub fn styles(&self) -> &[u8] {
        &self.styles
    }

    /// A luxel's place in the level's lighting.
    #[inline]
    pub fn index(&self, slot: usize, luxel: UVec2) -> usize {
        let UVec2 { x: width, y: height } = self.lattice.size;
        self.start + (slot * height as usize + luxel.y as usize) * width as usize + luxel.x as usize
    }
}
