//! What a face is painted with: a texture, under a light.

use crate::colormap::Colormap;
use brushwork_common::Material;
use brushwork_common::bsp::Extents;
use brushwork_common::game::LUXEL_SIZE;
use brushwork_common::game::palette::{PALETTE, Palette, TRANSPARENT};
use brushwork_common::level::{PLAIN_LUXEL, Skybox};
use glam::{DAffine2, DVec2, DVec3, UVec2, Vec3A};
use std::sync::Arc;

pub(crate) const PLAIN_LIGHT: f32 = PLAIN_LUXEL as f32;

/// Red, green, blue, and [`OPAQUE`] unless it is a hole.
pub(crate) type Texel = [u8; 4];

pub(crate) const OPAQUE: u8 = 255;
const HOLE: Texel = [0; 4];

pub(crate) enum Paint<'a> {
    Flat([u8; 3]),
    Cached(&'a LitTexels),
    /// Lit pixel by pixel.
    Direct(LitTexture<'a>),
    /// The texture has slid this many texels along s, and the light has not.
    Flowing {
        texture: LitTexture<'a>,
        shift: f64,
    },
    Liquid {
        texture: LitTexture<'a>,
        shift: f64,
        seconds: f64,
    },
    Clouds {
        mip: MipLevel<'a>,
        seconds: f64,
    },
    Skybox(&'a Skybox),
}

/// One level of a texture.
#[derive(Clone, Copy)]
pub(crate) struct MipLevel<'a> {
    pub width: u32,
    pub height: u32,
    /// Its texels for each of the full texture's.
    scale: f64,
    pixels: &'a [u8],
    palette: &'a Palette,
}

impl<'a> MipLevel<'a> {
    /// Stands in for a missing texture: two greys, in squares of 8 texels.
    const CHECKERS: Self =
        Self { width: 2, height: 2, scale: 1.0 / 8.0, pixels: &[4, 9, 9, 4], palette: &PALETTE };

    /// A level of a texture, or the nearest finer one that it has.
    pub fn of(material: &'a Material, wanted: usize) -> Self {
        let Some(texture) = material.pixels() else { return Self::CHECKERS };
        for level in (0..=wanted).rev() {
            if let Some(pixels) = texture.mip(level) {
                let (width, height) = (texture.width >> level, texture.height >> level);
                let scale = 1.0 / f64::from(1 << level);
                return Self { width, height, scale, pixels, palette: material.palette() };
            }
        }
        Self::CHECKERS
    }

    pub fn palette(&self) -> &'a Palette {
        self.palette
    }

    /// The colour of a palette index.
    #[inline]
    pub fn unlit(&self, index: u8) -> Texel {
        let [red, green, blue] = self.palette[usize::from(index)];
        [red, green, blue, OPAQUE]
    }

    /// The texture repeats without end.
    pub fn index(&self, x: i64, y: i64) -> u8 {
        let wrap = |at: i64, size: u32| {
            if size.is_power_of_two() { at & i64::from(size - 1) } else { at.rem_euclid(size.into()) }
        };
        self.pixels[(wrap(y, self.height) * i64::from(self.width) + wrap(x, self.width)) as usize]
    }
}

/// The light on a face, with its styles summed.
pub(crate) enum SummedLight {
    Even(f32),
    Luxels(SummedLightmap),
}

pub(crate) struct SummedLightmap {
    /// From a texel to luxels across and down.
    pub from_texel: DAffine2,
    pub size: UVec2,
    /// Row by row.
    pub luxels: Vec<Vec3A>,
}

impl SummedLightmap {
    /// Blends the four luxels around a texel.
    #[inline]
    fn at(&self, texel: DVec2) -> Vec3A {
        let last = self.size - 1;
        let at = self.from_texel.transform_point2(texel).max(DVec2::ZERO).min(last.as_dvec2());
        let low = at.as_uvec2().min(last);
        let (high, share) = ((low + 1).min(last), (at - low.as_dvec2()).as_vec2());
        let luxel = |x: u32, y: u32| self.luxels[y as usize * self.size.x as usize + x as usize];
        let blend = |a: Vec3A, b: Vec3A, share: f32| a + (b - a) * share;
        let row = |y| blend(luxel(low.x, y), luxel(high.x, y), share.x);
        blend(row(low.y), row(high.y), share.y)
    }
}

/// How a texel and its light make a colour.
pub(crate) enum Blend {
    Multiply,
    Colormap(Arc<Colormap>),
    LightOnly,
}

/// A texture under a light.
pub(crate) struct LitTexture<'a> {
    pub mip: MipLevel<'a>,
    pub light: SummedLight,
    pub fence: bool,
    pub first_fullbright: Option<u8>,
    pub blend: Blend,
}

impl LitTexture<'_> {
    /// The texture at one texel under the light at another: they differ where it sways or flows.
    #[inline]
    pub fn at(&self, texel: DVec2, lit_at: DVec2) -> Texel {
        let [x, y] = (texel * self.mip.scale).to_array().map(floor);
        let index = self.mip.index(x.into(), y.into());
        if self.fence && index == TRANSPARENT {
            return HOLE;
        }
        let light = match &self.light {
            SummedLight::Even(light) => Vec3A::splat(*light),
            SummedLight::Luxels(lightmap) => lightmap.at(lit_at),
        };
        let opaque = |colour: Vec3A| [colour.x as u8, colour.y as u8, colour.z as u8, OPAQUE];
        match &self.blend {
            Blend::LightOnly => opaque(light),
            _ if self.first_fullbright.is_some_and(|first| index >= first) => self.mip.unlit(index),
            Blend::Colormap(colormap) => self.mip.unlit(colormap.lit(index, light.max_element())),
            Blend::Multiply => opaque(
                Vec3A::from(self.mip.palette[usize::from(index)].map(f32::from)) * (light / PLAIN_LIGHT),
            ),
        }
    }
}

/// Rounds down. This runs twice for each pixel, and on x86-64's baseline `f64::floor` is a library call.
#[inline]
fn floor(value: f64) -> i32 {
    /// A sum with 1.5 * 2^52 has no bits for a fraction, so its low bits are the nearest whole number.
    const ROUNDER: f64 = 6_755_399_441_055_744.0;
    const NEARLY_HALF: f64 = 0.499_999;
    (value - NEARLY_HALF + ROUNDER).to_bits() as i32
}

/// A face's lit texels at one mip level.
pub(crate) struct LitTexels {
    corner: DVec2,
    scale: f64,
    size: UVec2,
    pub texels: Vec<Texel>,
}

impl LitTexels {
    pub fn new(texture: &LitTexture, extents: &Extents, level: usize) -> Self {
        let (corner, step) = (extents.first.as_dvec2() * LUXEL_SIZE, f64::from(1 << level));
        let size = (extents.size.max(UVec2::splat(2)) - 1) * (LUXEL_SIZE as u32 >> level);
        let mut texels = Vec::with_capacity(size.element_product() as usize);
        for y in 0..size.y {
            let middles = (0..size.x).map(|x| corner + (UVec2::new(x, y).as_dvec2() + 0.5) * step);
            texels.extend(middles.map(|texel| texture.at(texel, texel)));
        }
        Self { corner, scale: 1.0 / step, size, texels }
    }

    #[inline]
    pub fn at(&self, texel: DVec2) -> Texel {
        let [x, y] = ((texel - self.corner) * self.scale).to_array().map(floor);
        let within = |at: i32, size: u32| (at.max(0) as u32).min(size - 1);
        self.texels[(within(y, self.size.y) * self.size.x + within(x, self.size.x)) as usize]
    }
}

/// From 0.3 to 1, and different for each of the six axial directions.
pub(crate) fn facing_shade(normal: DVec3) -> f32 {
    const AMBIENT: f64 = 0.65;
    const TOWARD_LIGHT: DVec3 = DVec3::new(0.09, 0.18, 0.28);
    (AMBIENT + normal.dot(TOWARD_LIGHT)) as f32
}
