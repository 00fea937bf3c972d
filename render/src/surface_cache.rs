//! Choosing each face's paint, and keeping its lit texels from frame to frame.

use crate::animation::Animation;
use crate::colormap::Colormap;
use crate::options::{RenderMode, RenderOptions};
use crate::paint::{
    Blend, LitTexels, LitTexture, MipLevel, PLAIN_LIGHT, Paint, SummedLight, SummedLightmap, facing_shade,
};
use brushwork_common::Level;
use brushwork_common::bsp::{StyleList, Texinfo};
use brushwork_common::game::LUXEL_SIZE;
use brushwork_common::game::palette::Palette;
use brushwork_common::level::{Chart, Lighting, Surface};
use brushwork_common::material::MaterialKind;
use brushwork_common::texture::MIP_LEVELS;
use glam::{DAffine2, DVec2, DVec3, UVec2, Vec3, Vec3A};
use std::collections::BTreeMap;
use std::sync::Arc;

/// The cache is emptied when it passes this many texels.
const CACHE_TEXELS: usize = 16 << 20;

/// A face with more luxels than this is lit pixel by pixel.
const MOST_CACHED_LUXELS: usize = 64 * 64;

/// The grey of a face that is turned to the light, in the modes that show no texture.
pub(crate) const BARE_GREY: f32 = 200.0;

/// The light on such a face, in a map that has none of its own.
const SHADED_LIGHT: f32 = 1.5 * PLAIN_LIGHT;

/// Quake takes the next mip level below each of these numbers of pixels to a unit.
const MIP_MAGNIFICATIONS: [f64; 3] = [1.0, 0.4, 0.2];

/// Below each of these numbers of texels to a unit, Quake counts a texture as stretched once more.
const STRETCH_DENSITIES: [f32; 3] = [0.32, 0.49, 0.99];

/// Everything that the colours of a face depend on, besides the face.
#[derive(Clone, Copy, PartialEq)]
struct Appearance {
    material: usize,
    /// By slot.
    brightness: [f32; StyleList::CAPACITY],
    light_only: bool,
    palette: bool,
    coloured_light: bool,
    shade_unlit: bool,
}

struct CachedFace {
    appearance: Appearance,
    texels: LitTexels,
}

pub(crate) struct SurfaceCache<'a> {
    level: &'a Level<'a>,
    grey: Lighting<'a>,
    has_fine_light: bool,
    /// By face and mip level.
    faces: Vec<[Option<Box<CachedFace>>; MIP_LEVELS]>,
    texels: usize,
    colormaps: BTreeMap<&'a Palette, Arc<Colormap>>,
}

impl<'a> SurfaceCache<'a> {
    pub fn new(level: &'a Level<'a>) -> Self {
        let faces = level.surfaces().map(|_| Default::default()).collect();
        let has_fine_light = level.has_decoupled_lightmaps() || level.has_scaled_lightmaps();
        Self {
            level,
            has_fine_light,
            grey: level.lighting.without_colour(),
            faces,
            texels: 0,
            colormaps: BTreeMap::new(),
        }
    }

    pub fn lighting(&self, coloured: bool) -> &Lighting<'a> {
        if coloured { &self.level.lighting } else { &self.grey }
    }

    /// `magnification` is the pixels that a unit covers at the face's nearest corner. `flow` is in texels a second.
    pub fn paint(
        &mut self,
        surface: Surface<'a>,
        magnification: f64,
        flow: f32,
        now: &Animation,
        options: &RenderOptions,
    ) -> Paint<'_> {
        let light_only = match options.mode {
            RenderMode::Textured => false,
            RenderMode::Lightmap => true,
            _ => return Paint::Flat([(BARE_GREY * facing_shade(surface.plane().normal)) as u8; 3]),
        };
        let mut brightness = [0.0; StyleList::CAPACITY];
        for (slot, &style) in surface.styles().iter().enumerate() {
            brightness[slot] = now.style(style);
        }
        let appearance = Appearance {
            material: now.frame(surface.material_number()),
            brightness,
            light_only,
            palette: options.palette,
            coloured_light: options.coloured_light && !options.palette,
            shade_unlit: options.shade_unlit,
        };
        let (mip, extents, seconds) =
            (mip_level(surface.projection(), magnification), surface.extents(), now.seconds());
        let shift = f64::from(flow) * seconds;
        match surface.material().drawn_kind() {
            MaterialKind::Sky => return self.sky(surface, seconds, options),
            MaterialKind::Liquid => {
                return Paint::Liquid { texture: self.lit_texture(surface, mip, appearance), shift, seconds };
            }
            _ if shift != 0.0 => {
                return Paint::Flowing { texture: self.lit_texture(surface, mip, appearance), shift };
            }
            _ => {}
        }
        // A decoupled or scaled lightmap may be finer than the texels that are cached.
        if self.has_fine_light || !(1..=MOST_CACHED_LUXELS).contains(&extents.luxels()) {
            return Paint::Direct(self.lit_texture(surface, mip, appearance));
        }
        if self.texels > CACHE_TEXELS {
            *self = Self { colormaps: std::mem::take(&mut self.colormaps), ..Self::new(self.level) };
        }
        let cached = match self.faces[surface.number][mip].take() {
            Some(cached) if cached.appearance == appearance => cached,
            _ => {
                let texels = LitTexels::new(&self.lit_texture(surface, mip, appearance), &extents, mip);
                self.texels += texels.texels.len();
                Box::new(CachedFace { appearance, texels })
            }
        };
        Paint::Cached(&self.faces[surface.number][mip].insert(cached).texels)
    }

    fn sky(&self, surface: Surface<'a>, seconds: f64, options: &RenderOptions) -> Paint<'a> {
        // The original engines of the games with clouds know no skybox.
        let prefers_clouds = options.palette && self.level.game.drawing.default_skybox.is_none();
        match &self.level.skybox {
            Some(skybox) if !prefers_clouds => Paint::Skybox(skybox),
            _ => Paint::Clouds { mip: MipLevel::of(surface.material(), 0), seconds },
        }
    }

    fn lit_texture(&mut self, surface: Surface, mip: usize, appearance: Appearance) -> LitTexture<'a> {
        let mip = MipLevel::of(&self.level.materials[appearance.material], mip);
        let first_fullbright = self.level.game.drawing.first_fullbright;
        let blend = if appearance.light_only {
            Blend::LightOnly
        } else if appearance.palette {
            let make = || Arc::new(Colormap::new(mip.palette(), first_fullbright));
            Blend::Colormap(self.colormaps.entry(mip.palette()).or_insert_with(make).clone())
        } else {
            Blend::Multiply
        };
        let fence = surface.material().kind == MaterialKind::Fence;
        LitTexture { mip, light: self.light(surface, appearance), fence, first_fullbright, blend }
    }

    fn light(&self, surface: Surface, appearance: Appearance) -> SummedLight {
        let lighting = self.lighting(appearance.coloured_light);
        if lighting.is_empty() && appearance.shade_unlit {
            return SummedLight::Even(SHADED_LIGHT * facing_shade(surface.plane().normal));
        }
        if let Some(light) = self.level.even_light(surface) {
            return SummedLight::Even(light.into());
        }
        // The original engine lights no liquid, and knows only the lightmaps that follow the texture.
        let chart = match surface.material().kind {
            MaterialKind::Liquid if appearance.palette => None,
            _ if appearance.palette => surface.vanilla_chart().or(surface.chart()),
            _ => surface.chart(),
        };
        let Some(chart) = chart else { return SummedLight::Even(PLAIN_LIGHT) };
        let size = chart.lattice.size;
        let mut luxels = Vec::with_capacity(chart.lattice.luxels());
        for y in 0..size.y {
            for x in 0..size.x {
                let mut sum = Vec3A::ZERO;
                for slot in 0..chart.styles().len() {
                    let luxel = lighting.luxel(&chart, slot, UVec2::new(x, y));
                    sum += Vec3A::from(luxel.map(f32::from)) * appearance.brightness[slot];
                }
                luxels.push(sum.min(Vec3A::splat(u8::MAX.into())));
            }
        }
        SummedLight::Luxels(SummedLightmap { from_texel: texel_to_luxel(surface, &chart), size, luxels })
    }
}

/// Spans give a pixel's texel, and on a plane its luxel follows from that.
fn texel_to_luxel(surface: Surface, chart: &Chart) -> DAffine2 {
    let along_texture = surface.texture_lattice();
    let to_texture_lattice = DAffine2::from_cols(
        DVec2::X / LUXEL_SIZE,
        DVec2::Y / LUXEL_SIZE,
        -surface.extents().first.as_dvec2(),
    );
    if chart.lattice == along_texture {
        return to_texture_lattice;
    }
    let (first, [across, down]) = along_texture.on_plane(&surface.plane());
    let projected = |way: DVec3, offset: f64| {
        DVec2::from(chart.lattice.projection.map(|row| row.dot(way.extend(offset))))
    };
    DAffine2::from_cols(projected(across, 0.0), projected(down, 0.0), projected(first, 1.0))
        * to_texture_lattice
}

/// Quake's choice, which keeps a stretched texture sharp for longer.
fn mip_level(texinfo: &Texinfo, magnification: f64) -> usize {
    let density = texinfo.axes.iter().map(|axis| Vec3::from_slice(axis).length()).sum::<f32>() / 2.0;
    let stretch = 1 + STRETCH_DENSITIES.iter().filter(|&&limit| density < limit).count();
    MIP_MAGNIFICATIONS.iter().filter(|&&limit| magnification * (stretch as f64) < limit).count()
}
