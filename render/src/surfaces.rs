//! What each face is painted with, and the cache of faces' texels under their light.

use crate::animation::Animation;
use crate::lightmaps::{self, Lightmaps};
use crate::{Mode, Options};
use brushwork_common::bsp::{Extents, Face, Texinfo};
use brushwork_common::game::{self, Contents, LUXEL_SIZE};
use brushwork_common::palette::{self, FIRST_FULLBRIGHT, PALETTE, TRANSPARENT};
use brushwork_common::{Bsp, Texture};
use glam::{DVec2, DVec3, UVec2, Vec3, Vec3A};
use std::sync::LazyLock;

/// The cache is emptied when it passes this many texels.
const CACHE_TEXELS: usize = 16 << 20;

/// A face with more luxels than this is lit pixel by pixel.
const MOST_CACHED_LUXELS: usize = 64 * 64;

/// No engine takes a face with more luxels than this.
const MOST_LUXELS: usize = 256 * 256;

/// The luxel under which a texture has its own colour.
const PLAIN_LIGHT: f32 = 128.0;

/// For 64 levels of light from none to double, the palette index that each index becomes.
static COLORMAP: LazyLock<Vec<[u8; 256]>> = LazyLock::new(|| {
    let lit =
        |colour: [u8; 3], level: u32| colour.map(|value| (u32::from(value) * level / 32).min(255) as u8);
    (0..64).map(|level| PALETTE.map(|colour| palette::nearest(lit(colour, level)))).collect()
});

/// Red, green, blue, and 0 for a hole.
pub(crate) type Texel = [u8; 4];

pub(crate) enum Paint<'a> {
    Flat([u8; 3]),
    Cached(&'a Surface),
    Direct(Material<'a>),
    Liquid(Material<'a>, f64),
    Sky(Mip<'a>, f64),
}

/// One level of a texture.
#[derive(Clone, Copy)]
pub(crate) struct Mip<'a> {
    pub width: u32,
    pub height: u32,
    /// Its texels for each of the full texture's.
    scale: f64,
    pixels: &'a [u8],
}

impl<'a> Mip<'a> {
    /// Stands in for a missing texture.
    const CHECKERS: Self = Self { width: 2, height: 2, scale: 1.0 / 8.0, pixels: &[4, 9, 9, 4] };

    fn of(texture: Option<&'a Texture>, level: usize) -> Self {
        let stored = |texture: &'a Texture| {
            let (level, pixels) = (0..=level).rev().find_map(|level| Some((level, texture.mip(level)?)))?;
            let (width, height) = (texture.width >> level, texture.height >> level);
            Some(Self { width, height, scale: 1.0 / f64::from(1 << level), pixels })
        };
        texture.and_then(stored).unwrap_or(Self::CHECKERS)
    }

    /// The texture repeats without end.
    pub fn index(&self, x: i64, y: i64) -> u8 {
        let wrap = |at: i64, size: u32| {
            if size.is_power_of_two() { at & i64::from(size - 1) } else { at.rem_euclid(size.into()) }
        };
        self.pixels[(wrap(y, self.height) * i64::from(self.width) + wrap(x, self.width)) as usize]
    }
}

/// Everything that the colours of a face depend on, besides the face.
#[derive(Clone, Copy, PartialEq)]
struct Look {
    texture: u32,
    styles: [f32; 4],
    light_only: bool,
    palette: bool,
    shade_unlit: bool,
}

enum Light {
    Even(f32),
    Luxels(Extents, Vec<Vec3A>),
}

/// A texture under a light.
pub(crate) struct Material<'a> {
    mip: Mip<'a>,
    light: Light,
    fence: bool,
    look: Look,
}

impl Material<'_> {
    /// The texture at one texel under the light at another: they differ where a liquid sways.
    #[inline]
    pub fn at(&self, texel: DVec2, lit_at: DVec2) -> Texel {
        let [x, y] = (texel * self.mip.scale).to_array().map(floor);
        let index = self.mip.index(x.into(), y.into());
        let light = match &self.light {
            Light::Even(light) => Vec3A::splat(*light),
            Light::Luxels(extents, luxels) => lightmaps::filter(extents, lit_at, |luxel| luxels[luxel]),
        };
        let opaque = |colour: Vec3A| [colour.x as u8, colour.y as u8, colour.z as u8, 255];
        match index {
            TRANSPARENT if self.fence => [0; 4],
            _ if self.look.light_only => opaque(light),
            FIRST_FULLBRIGHT.. => unlit(index),
            _ if self.look.palette => unlit(COLORMAP[(light.x as usize / 4).min(63)][usize::from(index)]),
            _ => opaque(Vec3A::from(PALETTE[usize::from(index)].map(f32::from)) * (light / PLAIN_LIGHT)),
        }
    }
}

/// Adding 1.5 * 2^52 rounds a number into the low bits of the sum, far quicker than `floor` and a cast.
#[inline]
fn floor(value: f64) -> i32 {
    (value - 0.499_999 + 6_755_399_441_055_744.0).to_bits() as i32
}

pub(crate) fn unlit(index: u8) -> Texel {
    let [red, green, blue] = PALETTE[usize::from(index)];
    [red, green, blue, 255]
}

/// A face's lit texels at one mip level.
pub(crate) struct Surface {
    look: Look,
    corner: DVec2,
    scale: f64,
    size: UVec2,
    texels: Vec<Texel>,
}

impl Surface {
    fn build(material: &Material, extents: &Extents, level: usize) -> Self {
        let (corner, step) = (extents.first.as_dvec2() * LUXEL_SIZE, f64::from(1 << level));
        let size = (extents.size.max(UVec2::splat(2)) - 1) * (LUXEL_SIZE as u32 >> level);
        let mut texels = Vec::with_capacity(size.element_product() as usize);
        for y in 0..size.y {
            let middles = (0..size.x).map(|x| corner + (UVec2::new(x, y).as_dvec2() + 0.5) * step);
            texels.extend(middles.map(|texel| material.at(texel, texel)));
        }
        Self { look: material.look, corner, scale: 1.0 / step, size, texels }
    }

    #[inline]
    pub fn at(&self, texel: DVec2) -> Texel {
        let at = ((texel - self.corner) * self.scale).to_array().map(floor);
        let within = |at: i32, size: u32| (at.max(0) as u32).min(size - 1);
        self.texels[(within(at[1], self.size.y) * self.size.x + within(at[0], self.size.x)) as usize]
    }
}

pub(crate) struct Surfaces<'a> {
    bsp: &'a Bsp,
    lightmaps: Lightmaps<'a>,
    /// By face and mip level.
    cache: Vec<[Option<Box<Surface>>; 4]>,
    cached_texels: usize,
}

impl<'a> Surfaces<'a> {
    pub fn new(bsp: &'a Bsp, lightmaps: Lightmaps<'a>) -> Self {
        Self {
            bsp,
            lightmaps,
            cache: bsp.faces.iter().map(|_| Default::default()).collect(),
            cached_texels: 0,
        }
    }

    /// `magnification` is the pixels that a unit covers at the face's nearest corner.
    pub fn paint(
        &mut self,
        number: usize,
        magnification: f64,
        now: &Animation,
        options: &Options,
    ) -> Paint<'_> {
        let bsp = self.bsp;
        let face = &bsp.faces[number];
        if !matches!(options.mode, Mode::Textured | Mode::Lightmap) {
            return Paint::Flat([(200.0 * facing_shade(bsp.face_plane(face).normal)) as u8; 3]);
        }
        let look = Look {
            texture: now.frame(bsp.face_texinfo(face).texture),
            styles: face.styles.map(|style| now.style(style)),
            light_only: options.mode == Mode::Lightmap,
            palette: options.palette,
            shade_unlit: options.shade_unlit,
        };
        let contents = Contents::of_texture(bsp.face_texture_name(face));
        if contents == Contents::SKY {
            return Paint::Sky(Mip::of(bsp.face_texture(face), 0), now.seconds());
        }
        let (level, extents) = (mip_level(bsp.face_texinfo(face), magnification), bsp.face_extents(face));
        if contents.is_liquid() {
            return Paint::Liquid(self.material(face, extents, level, look), now.seconds());
        }
        if !(1..=MOST_CACHED_LUXELS).contains(&extents.luxels()) {
            return Paint::Direct(self.material(face, extents, level, look));
        }
        if self.cached_texels > CACHE_TEXELS {
            *self = Self::new(bsp, self.lightmaps);
        }
        let surface =
            self.cache[number][level].take().filter(|surface| surface.look == look).unwrap_or_else(|| {
                let surface = Surface::build(&self.material(face, extents, level, look), &extents, level);
                self.cached_texels += surface.texels.len();
                Box::new(surface)
            });
        Paint::Cached(self.cache[number][level].insert(surface))
    }

    fn material(&self, face: &Face, extents: Extents, level: usize, look: Look) -> Material<'a> {
        let name = self.bsp.face_texture_name(face);
        let lightmaps = if look.palette { self.lightmaps.without_colour() } else { self.lightmaps };
        let unlit_liquid = name.starts_with(b"*") && (face.lightmap.is_none() || look.palette);
        let light = if lightmaps.is_empty() && look.shade_unlit {
            Light::Even(1.5 * PLAIN_LIGHT * facing_shade(self.bsp.face_plane(face).normal))
        } else if lightmaps.is_empty() || unlit_liquid || self.bsp.face_texinfo(face).is_special() {
            Light::Even(PLAIN_LIGHT)
        } else if (1..=MOST_LUXELS).contains(&extents.luxels()) {
            let styled = |luxel, slot| lightmaps.luxel(face, &extents, slot, luxel) * look.styles[slot];
            let sum = |luxel| (0..face.used_styles().len()).map(|slot| styled(luxel, slot)).sum::<Vec3A>();
            Light::Luxels(extents, (0..extents.luxels()).map(|at| sum(at).min(Vec3A::splat(255.0))).collect())
        } else {
            Light::Even(0.0)
        };
        let texture = self.bsp.textures.get(look.texture as usize).and_then(Option::as_ref);
        Material { mip: Mip::of(texture, level), light, fence: game::is_fence(name), look }
    }
}

/// Quake's choice, which keeps a stretched texture sharp for longer.
fn mip_level(texinfo: &Texinfo, magnification: f64) -> usize {
    let density = texinfo.axes.iter().map(|axis| Vec3::from_slice(axis).length()).sum::<f32>() / 2.0;
    let stretch = 1 + [0.32, 0.49, 0.99].iter().filter(|&&limit| density < limit).count();
    [1.0, 0.4, 0.2].iter().filter(|&&limit| magnification * (stretch as f64) < limit).count()
}

/// From 0.3 to 1, and different for each of the six axial directions.
pub(crate) fn facing_shade(normal: DVec3) -> f32 {
    (0.65 + normal.dot(DVec3::new(0.09, 0.18, 0.28))) as f32
}
