//! Reading a face's light.

use brushwork_common::Bsp;
use brushwork_common::bsp::{Extents, Face};
use brushwork_common::game::LUXEL_SIZE;
use glam::{DVec2, UVec2, Vec3A};

/// A map's lightmaps, in colour where it has any.
#[derive(Clone, Copy)]
pub struct Lightmaps<'a> {
    grey: &'a [u8],
    colour: Option<&'a [[u8; 3]]>,
}

impl<'a> Lightmaps<'a> {
    /// `colour` comes from a `.lit` file or a BSPX lump; see [`brushwork_common::lit`].
    pub fn new(bsp: &'a Bsp, colour: Option<&'a [[u8; 3]]>) -> Self {
        Self { grey: &bsp.lighting, colour: colour.filter(|colour| !colour.is_empty()) }
    }

    /// Whether the map has no light at all, which engines draw fully bright.
    pub fn is_empty(&self) -> bool {
        self.grey.is_empty() && self.colour.is_none()
    }

    /// The same light as an engine without colour sees it.
    pub(crate) fn without_colour(self) -> Self {
        Self { colour: self.colour.filter(|_| self.grey.is_empty()), ..self }
    }

    /// The filtered red, green and blue, from 0 to 255, of a face's `slot`th style at a texel.
    pub fn sample(&self, face: &Face, extents: &Extents, slot: usize, texel: DVec2) -> [f32; 3] {
        filter(extents, texel, |luxel| self.luxel(face, extents, slot, luxel)).to_array()
    }

    /// Black if the face has no lightmap, or one that runs past the lump.
    pub(crate) fn luxel(&self, face: &Face, extents: &Extents, slot: usize, luxel: usize) -> Vec3A {
        let Some(start) = face.lightmap else { return Vec3A::ZERO };
        let at = slot.saturating_mul(extents.luxels()).saturating_add(luxel).saturating_add(start as usize);
        let bytes = match self.colour {
            Some(colour) => colour.get(at).copied(),
            None => self.grey.get(at).map(|&grey| [grey; 3]),
        };
        Vec3A::from(bytes.unwrap_or_default().map(f32::from))
    }
}

/// Blends the four luxels around a texel.
#[inline]
pub(crate) fn filter(extents: &Extents, texel: DVec2, luxel: impl Fn(usize) -> Vec3A) -> Vec3A {
    let last = extents.size.saturating_sub(UVec2::ONE);
    let at = (texel / LUXEL_SIZE - extents.first.as_dvec2()).max(DVec2::ZERO).min(last.as_dvec2());
    let low = at.as_uvec2();
    let (high, share) = ((low + 1).min(last), (at - low.as_dvec2()).as_vec2());
    let blend = |a: Vec3A, b: Vec3A, share: f32| a + (b - a) * share;
    let row = |y: u32| {
        let start = y as usize * extents.size.x as usize;
        blend(luxel(start + low.x as usize), luxel(start + high.x as usize), share.x)
    };
    blend(row(low.y), row(high.y), share.y)
}
