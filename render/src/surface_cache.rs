//! Choosing each face's paint, and keeping its lit texels from frame to frame.

use crate::animation::Animation;
use crate::lightmaps::Lightmaps;
use crate::options::{RenderMode, RenderOptions};
use crate::paint::{Blend, FaceLight, LitTexels, LitTexture, MipLevel, PLAIN_LIGHT, Paint, facing_shade};
use brushwork_common::Bsp;
use brushwork_common::bsp::{Extents, Face, Texinfo};
use brushwork_common::game::{self, Contents};
use glam::{Vec3, Vec3A};

/// The cache is emptied when it passes this many texels.
const CACHE_TEXELS: usize = 16 << 20;

/// A face with more luxels than this is lit pixel by pixel.
const MOST_CACHED_LUXELS: usize = 64 * 64;

/// No engine takes a face with more luxels than this.
const MOST_LUXELS: usize = 256 * 256;

/// The grey of a face that is turned to the light, in the modes that show no texture.
const BARE_GREY: f32 = 200.0;

/// The light on such a face, in a map that has none of its own.
const SHADED_LIGHT: f32 = 1.5 * PLAIN_LIGHT;

/// Quake takes the next mip level below each of these numbers of pixels to a unit.
const MIP_MAGNIFICATIONS: [f64; 3] = [1.0, 0.4, 0.2];

/// Below each of these numbers of texels to a unit, Quake counts a texture as stretched once more.
const STRETCH_DENSITIES: [f32; 3] = [0.32, 0.49, 0.99];

/// Everything that the colours of a face depend on, besides the face.
#[derive(Clone, Copy, PartialEq)]
struct Appearance {
    texture: u32,
    styles: [f32; 4],
    light_only: bool,
    palette: bool,
    shade_unlit: bool,
}

struct CachedFace {
    appearance: Appearance,
    texels: LitTexels,
}

pub(crate) struct SurfaceCache<'a> {
    bsp: &'a Bsp,
    lightmaps: Lightmaps<'a>,
    /// By face and mip level.
    faces: Vec<[Option<Box<CachedFace>>; 4]>,
    texels: usize,
}

impl<'a> SurfaceCache<'a> {
    pub fn new(bsp: &'a Bsp, lightmaps: Lightmaps<'a>) -> Self {
        Self { bsp, lightmaps, faces: bsp.faces.iter().map(|_| Default::default()).collect(), texels: 0 }
    }

    /// `magnification` is the pixels that a unit covers at the face's nearest corner.
    pub fn paint(
        &mut self,
        number: usize,
        magnification: f64,
        now: &Animation,
        options: &RenderOptions,
    ) -> Paint<'_> {
        let bsp = self.bsp;
        let face = &bsp.faces[number];
        if !matches!(options.mode, RenderMode::Textured | RenderMode::Lightmap) {
            return Paint::Flat([(BARE_GREY * facing_shade(bsp.face_plane(face).normal)) as u8; 3]);
        }
        let appearance = Appearance {
            texture: now.frame(bsp.face_texinfo(face).texture),
            styles: face.styles.map(|style| now.style(style)),
            light_only: options.mode == RenderMode::Lightmap,
            palette: options.palette,
            shade_unlit: options.shade_unlit,
        };
        let contents = Contents::of_texture(bsp.face_texture_name(face));
        if contents == Contents::SKY {
            return Paint::Sky { mip: MipLevel::of(bsp.face_texture(face), 0), seconds: now.seconds() };
        }
        let (level, extents) = (mip_level(bsp.face_texinfo(face), magnification), bsp.face_extents(face));
        if contents.is_liquid() {
            return Paint::Liquid {
                texture: self.lit_texture(face, extents, level, appearance),
                seconds: now.seconds(),
            };
        }
        if !(1..=MOST_CACHED_LUXELS).contains(&extents.luxels()) {
            return Paint::Direct(self.lit_texture(face, extents, level, appearance));
        }
        if self.texels > CACHE_TEXELS {
            *self = Self::new(bsp, self.lightmaps);
        }
        let cached = match self.faces[number][level].take() {
            Some(cached) if cached.appearance == appearance => cached,
            _ => {
                let texels =
                    LitTexels::new(&self.lit_texture(face, extents, level, appearance), &extents, level);
                self.texels += texels.texels.len();
                Box::new(CachedFace { appearance, texels })
            }
        };
        Paint::Cached(&self.faces[number][level].insert(cached).texels)
    }

    fn lit_texture(&self, face: &Face, extents: Extents, level: usize, look: Appearance) -> LitTexture<'a> {
        let name = self.bsp.face_texture_name(face);
        let lightmaps = if look.palette { self.lightmaps.without_colour() } else { self.lightmaps };
        let unlit_liquid = name.starts_with(b"*") && (face.lightmap.is_none() || look.palette);
        let light = if lightmaps.is_empty() && look.shade_unlit {
            FaceLight::Even(SHADED_LIGHT * facing_shade(self.bsp.face_plane(face).normal))
        } else if lightmaps.is_empty() || unlit_liquid || self.bsp.face_texinfo(face).is_special() {
            FaceLight::Even(PLAIN_LIGHT)
        } else if (1..=MOST_LUXELS).contains(&extents.luxels()) {
            let styled = |luxel, slot| lightmaps.luxel(face, &extents, slot, luxel) * look.styles[slot];
            let sum = |luxel| (0..face.used_styles().len()).map(|slot| styled(luxel, slot)).sum::<Vec3A>();
            FaceLight::Luxels(
                extents,
                (0..extents.luxels()).map(|at| sum(at).min(Vec3A::splat(255.0))).collect(),
            )
        } else {
            FaceLight::Even(0.0)
        };
        let blend = if look.light_only {
            Blend::LightOnly
        } else if look.palette {
            Blend::Colormap
        } else {
            Blend::Multiply
        };
        let texture = self.bsp.textures.get(look.texture as usize).and_then(Option::as_ref);
        LitTexture { mip: MipLevel::of(texture, level), light, fence: game::is_fence(name), blend }
    }
}

/// Quake's choice, which keeps a stretched texture sharp for longer.
fn mip_level(texinfo: &Texinfo, magnification: f64) -> usize {
    let density = texinfo.axes.iter().map(|axis| Vec3::from_slice(axis).length()).sum::<f32>() / 2.0;
    let stretch = 1 + STRETCH_DENSITIES.iter().filter(|&&limit| density < limit).count();
    MIP_MAGNIFICATIONS.iter().filter(|&&limit| magnification * (stretch as f64) < limit).count()
}
