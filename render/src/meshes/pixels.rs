//! One pass over a triangle's pixels: the depth test, the image, fog, the alpha test and the blend.

use super::motion::Slide;
use super::texture::{self, Texture};
use super::triangles::{Batch, Triangle};
use super::vertices::Moment;
use crate::framebuffer::Framebuffer;
use crate::paint::facing_shade;
use crate::scenery::{Dome, FogVolume, Fogging, Pass, Recipe};
use crate::spans::TIE;
use crate::surface_cache::BARE_GREY;
use crate::viewport::Gradients;
use brushwork_common::level::Skybox;
use brushwork_common::material::script::{AlphaTest, BlendFactor, StageMap};
use glam::{DVec2, DVec3, Vec3A, Vec4, Vec4Swizzles};

/// A mip level is chosen for this many pixels of a row at once.
const MIP_RUN: u32 = 8;

/// A decal is nearer by this share, and by the change of depth over a pixel.
const DECAL_LIFT: f64 = 1.0 / (1 << 16) as f64;

/// The clouds lie on a sphere around a world of this radius, on top of which the eye stands.
const WORLD_RADIUS: f64 = 4096.0;

/// How far away the clouds are, to turbulence.
const CLOUD_DISTANCE: f64 = 1024.0;

/// A point this little above a fog's surface is still in it.
const FOG_MARGIN: f64 = 1.0;

pub(super) struct Painter<'a> {
    recipe: &'a Recipe,
    pass: &'a Pass,
    batch: &'a Batch<'a>,
    moment: &'a Moment,
    slides: Vec<Slide>,
    fog: Option<FogVolume>,
}

impl<'a> Painter<'a> {
    pub fn new(
        recipe: &'a Recipe,
        pass: &'a Pass,
        batch: &'a Batch<'a>,
        moment: &'a Moment,
        fog: Option<FogVolume>,
    ) -> Self {
        let slides = pass.stage.tc_mods.iter().map(|change| Slide::new(change, moment.time)).collect();
        Self { recipe, pass, batch, moment, slides, fog: fog.filter(|_| pass.fogging != Fogging::None) }
    }

    pub fn paint(&self, frame: &mut Framebuffer, triangle: &Triangle, texture: Option<&Texture>) {
        let (stage, view, gradients) = (&self.pass.stage, &self.moment.view, &triangle.gradients);
        let points = triangle.corners.map(|at| &self.batch.points[at]);
        let places = points.map(|point| self.moment.coordinates(point, stage, &self.slides));
        let tints = points.map(|point| self.moment.tint(point, stage));
        let coordinates = |x: u32, y: u32| match self.pass.dome {
            Some(Dome::Clouds { height }) => self.on_clouds(view.ray(x, y), height.into()),
            _ => {
                let at = gradients.at(x, y);
                places[0] + ((places[1] - places[0]) * at.x + (places[2] - places[0]) * at.y) / at.z
            }
        };
        let is_lightmap = stage.map == StageMap::Lightmap;
        let (has_mipmaps, is_clamped) = (self.recipe.has_mipmaps && !is_lightmap, stage.clamp || is_lightmap);
        for span in &self.batch.spans[triangle.spans.clone()] {
            let (y, mut level, mut level_end) = (span.y, None, span.left);
            for x in span.left..span.right {
                let (at, pixel) = (gradients.at(x, y), (y * view.width + x) as usize);
                let (nearness, held) = (self.lifted(at.z, gradients), frame.nearness[pixel]);
                if nearness * TIE < held || (stage.depth_equal && nearness > held * TIE) {
                    continue;
                }
                let texel = match (&self.pass.dome, texture) {
                    (Some(Dome::Box { skybox }), _) => on_box(skybox, view.ray(x, y)),
                    (Some(Dome::Clouds { .. }), _) if is_below_clouds(view.ray(x, y)) => continue,
                    (_, Some(texture)) => {
                        let here = coordinates(x, y);
                        if has_mipmaps && x >= level_end {
                            let steps = [coordinates(x + 1, y) - here, coordinates(x, y + 1) - here];
                            (level, level_end) = (Some(texture.level(steps)), x + MIP_RUN);
                        }
                        texture::sample(level.unwrap_or(texture.full()), here, is_clamped)
                    }
                    (_, None) => Vec4::ONE,
                };
                let (second, third) = ((at.x / at.z) as f32, (at.y / at.z) as f32);
                let mut colour =
                    texel * (tints[0] + (tints[1] - tints[0]) * second + (tints[2] - tints[0]) * third);
                if let Some(fog) = &self.fog {
                    colour *= fading(self.pass.fogging, self.thickness(fog, x, y, 1.0 / at.z));
                }
                if stage.alpha_test.is_none_or(|test| passes(test, colour.w)) {
                    blend(&mut frame.image.as_chunks_mut().0[pixel], colour, stage.blend);
                    if stage.depth_write {
                        frame.nearness[pixel] = nearness;
                    }
                }
            }
        }
    }

    /// The nearness that the z-buffer is held against.
    fn lifted(&self, nearness: f64, gradients: &Gradients) -> f32 {
        if !self.recipe.is_decal {
            return nearness as f32;
        }
        (nearness + nearness * DECAL_LIFT + gradients.across.z.abs().max(gradients.down.z.abs())) as f32
    }

    fn on_clouds(&self, ray: DVec3, height: f64) -> DVec2 {
        let (way, radius) = (ray.normalize(), WORLD_RADIUS + height);
        let rise = way.z * WORLD_RADIUS;
        let distance = (rise * rise + radius * radius - WORLD_RADIUS * WORLD_RADIUS).sqrt() - rise;
        let at = (way.truncate() * distance / radius).map(libm::acos);
        self.slides.iter().fold(at, |at, slide| slide.apply(at, way * CLOUD_DISTANCE))
    }

    /// From 0 to 1. It goes by the part of the line of sight that lies below the fog's surface.
    fn thickness(&self, fog: &FogVolume, x: u32, y: u32, depth: f64) -> f32 {
        let (view, surface) = (&self.moment.view, Vec4::from(fog.surface).as_dvec4());
        let eye_below = surface.w - surface.xyz().dot(view.eye);
        let below = eye_below - surface.xyz().dot(view.ray(x, y)) * depth;
        let share = if below < -FOG_MARGIN {
            0.0
        } else if eye_below >= 0.0 {
            1.0
        } else {
            below.max(0.0) / (below.max(0.0) - eye_below)
        };
        ((share * depth) as f32 / fog.depth).min(1.0).sqrt()
    }
}

fn on_box(skybox: &Skybox, ray: DVec3) -> Vec4 {
    (Vec3A::from(skybox.colour(ray).map(f32::from)) / 255.0).extend(1.0)
}

/// The engine draws clouds on five sides of a cube.
fn is_below_clouds(ray: DVec3) -> bool {
    -ray.z > ray.x.abs().max(ray.y.abs())
}

/// What fog multiplies a pass by.
fn fading(fogging: Fogging, thickness: f32) -> Vec4 {
    let clear = 1.0 - thickness;
    match fogging {
        Fogging::None => Vec4::ONE,
        Fogging::Colour => Vec4::splat(clear).with_w(1.0),
        Fogging::Alpha => Vec4::ONE.with_w(clear),
        Fogging::Both => Vec4::splat(clear),
        Fogging::Veil => Vec4::ONE.with_w(thickness),
    }
}

fn passes(test: AlphaTest, alpha: f32) -> bool {
    match test {
        AlphaTest::Gt0 => alpha > 0.0,
        AlphaTest::Lt128 => alpha < 0.5,
        AlphaTest::Ge128 => alpha >= 0.5,
    }
}

#[inline]
fn blend(pixel: &mut [u8; 3], colour: Vec4, factors: Option<[BlendFactor; 2]>) {
    let mut result = Vec3A::from_vec4(colour);
    if let Some([own, other]) = factors {
        let (new, old) = (result, Vec3A::new(pixel[0].into(), pixel[1].into(), pixel[2].into()) / 255.0);
        let value = |factor| match factor {
            BlendFactor::One | BlendFactor::DstAlpha => Vec3A::ONE,
            BlendFactor::Zero | BlendFactor::OneMinusDstAlpha | BlendFactor::SrcAlphaSaturate => Vec3A::ZERO,
            BlendFactor::SrcColor => new,
            BlendFactor::OneMinusSrcColor => 1.0 - new,
            BlendFactor::DstColor => old,
            BlendFactor::OneMinusDstColor => 1.0 - old,
            BlendFactor::SrcAlpha => Vec3A::splat(colour.w),
            BlendFactor::OneMinusSrcAlpha => Vec3A::splat(1.0 - colour.w),
        };
        result = new * value(own) + old * value(other);
    }
    let bytes = result * 255.0 + 0.5;
    *pixel = [bytes.x as u8, bytes.y as u8, bytes.z as u8];
}

/// Draws triangles in the grey of the modes that show no texture.
pub(super) fn draw_bare(frame: &mut Framebuffer, batch: &Batch) {
    for triangle in &batch.triangles {
        let grey = (BARE_GREY * facing_shade(triangle.normal)) as u8;
        for span in &batch.spans[triangle.spans.clone()] {
            for x in span.left..span.right {
                let pixel = (span.y * frame.view.width + x) as usize;
                let nearness = triangle.gradients.at(x, span.y).z as f32;
                if nearness > frame.nearness[pixel] * TIE {
                    frame.nearness[pixel] = nearness;
                    frame.image.as_chunks_mut().0[pixel] = [grey; 3];
                }
            }
        }
    }
}
