//! Filling spans, with exact perspective at every pixel.

use crate::edges::Span;
use crate::framebuffer::Framebuffer;
use crate::paint::{MipLevel, OPAQUE, Paint, Texel};
use crate::viewport::Gradients;
use brushwork_common::game::palette::TRANSPARENT;
use brushwork_common::level::Haze;
use brushwork_common::math;
use glam::{DVec2, DVec3, I64Vec2, Vec3A, Vec3Swizzles};
use std::sync::LazyLock;

/// A face must be nearer than the z-buffer by this share, so that the world wins over a flush door.
pub(crate) const TIE: f32 = 1.0 + 1.0 / (1 << 20) as f32;

/// A liquid's waves, in texels: their length, their height, and how far they run in a second.
const WAVE_LENGTH: usize = 128;
const WAVE_HEIGHT: f64 = 8.0;
const WAVE_SPEED: f64 = 20.0;

/// The sky is a dome this many times as wide as it is high, with this radius in texels.
const SKY_FLATNESS: f64 = 3.0;
const SKY_RADIUS: f64 = 378.0;

/// How far the sky's two layers drift, in texels a second.
const CLOUD_SPEED: f64 = 16.0;
const BACKDROP_SPEED: f64 = 8.0;

static WAVE: LazyLock<[f64; WAVE_LENGTH]> = LazyLock::new(|| {
    std::array::from_fn(|step| {
        WAVE_HEIGHT * math::sin_cos_degrees(step as f64 * 360.0 / WAVE_LENGTH as f64).0
    })
});

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum DepthMode {
    /// Nothing nearer has been drawn.
    Write,
    /// Draw only what is nearer than the z-buffer, and not a hole in a fence.
    Test,
}

/// How a face's colours get into the picture.
#[derive(Clone, Copy)]
pub(crate) struct Pass {
    pub depth: DepthMode,
    /// Below 1 they are blended with what is there, and leave the z-buffer alone.
    pub opacity: f32,
    pub fog: Option<Haze>,
}

pub(crate) fn draw(
    frame: &mut Framebuffer,
    spans: &[Span],
    gradients: &Gradients,
    paint: &Paint,
    pass: Pass,
) {
    let view = frame.view;
    let is_sky = matches!(paint, Paint::Clouds { .. } | Paint::Skybox(_));
    let mut filler = SpanFiller { frame, spans, gradients, pass, is_sky };
    match paint {
        &Paint::Flat([red, green, blue]) => filler.fill(|_, _, _| [red, green, blue, OPAQUE]),
        Paint::Cached(texels) => filler.fill(|texel, _, _| texels.at(texel)),
        Paint::Direct(texture) => filler.fill(|texel, _, _| texture.at(texel, texel)),
        Paint::Flowing { texture, shift } => {
            filler.fill(|texel, _, _| texture.at(texel - DVec2::X * *shift, texel))
        }
        Paint::Liquid { texture, shift, seconds } => {
            filler.fill(|texel, _, _| texture.at(swayed(texel, *seconds) - DVec2::X * *shift, texel))
        }
        Paint::Clouds { mip, seconds } => filler.fill(|_, x, y| clouds(mip, view.ray(x, y), *seconds)),
        Paint::Skybox(skybox) => filler.fill(|_, x, y| {
            let [red, green, blue] = skybox.colour(view.ray(x, y));
            [red, green, blue, OPAQUE]
        }),
    }
}

/// Each coordinate is pushed by a wave that runs along the other.
#[inline]
fn swayed(texel: DVec2, seconds: f64) -> DVec2 {
    let wave = |along: f64| {
        let step = (along + WAVE_SPEED * seconds).floor().rem_euclid(WAVE_LENGTH as f64);
        WAVE[step as usize % WAVE_LENGTH]
    };
    texel + DVec2::new(wave(texel.y), wave(texel.x))
}

/// The left half of a sky texture is clouds, through whose black the right half shows.
#[inline]
fn clouds(mip: &MipLevel, ray: DVec3, seconds: f64) -> Texel {
    let layer_size = I64Vec2::new((mip.width / 2).max(1).into(), mip.height.into());
    let on_dome = (ray * DVec3::new(1.0, 1.0, SKY_FLATNESS)).normalize().xy() * SKY_RADIUS;
    let drifted = |speed: f64| (on_dome + speed * seconds).floor().as_i64vec2().rem_euclid(layer_size);
    let (clouds, backdrop) = (drifted(CLOUD_SPEED), drifted(BACKDROP_SPEED));
    mip.unlit(match mip.index(clouds.x, clouds.y) {
        0 | TRANSPARENT => mip.index(backdrop.x + layer_size.x, backdrop.y),
        cloud => cloud,
    })
}

struct SpanFiller<'a> {
    frame: &'a mut Framebuffer,
    spans: &'a [Span],
    gradients: &'a Gradients,
    pass: Pass,
    is_sky: bool,
}

impl SpanFiller<'_> {
    /// `shade` takes a position in texels and a pixel.
    fn fill(&mut self, shade: impl Fn(DVec2, u32, u32) -> Texel) {
        let (Pass { opacity, fog, .. }, is_sky) = (self.pass, self.is_sky);
        if opacity == 1.0 && fog.is_none() {
            return self
                .each_pixel(shade, |colour, nearness, pixel, held| (*pixel, *held) = (colour, nearness));
        }
        self.each_pixel(shade, |colour, nearness, pixel, held| {
            let mut colour = Vec3A::from(colour.map(f32::from));
            if let Some(fog) = fog {
                let thickness = fog.density / nearness;
                let share = if is_sky { fog.sky_share } else { 1.0 - libm::expf(-thickness * thickness) };
                colour += (Vec3A::from(fog.colour) * 255.0 - colour) * share;
            }
            let behind = Vec3A::from(pixel.map(f32::from));
            *pixel = (behind + (colour - behind) * opacity).to_array().map(|part| (part + 0.5) as u8);
            if opacity == 1.0 {
                *held = nearness;
            }
        });
    }

    /// `put` takes a colour with its nearness, and the pixel with its own. Each pixel is worked out from its own
    /// column, so its colour does not depend on where its span began.
    fn each_pixel(
        &mut self,
        shade: impl Fn(DVec2, u32, u32) -> Texel,
        put: impl Fn([u8; 3], f32, &mut [u8; 3], &mut f32),
    ) {
        let &Gradients { at_origin, across, down } = self.gradients;
        for span in self.spans {
            let row = span.y as usize * self.frame.view.width as usize;
            let range = row + span.left as usize..row + span.right as usize;
            let pixels = &mut self.frame.image.as_chunks_mut().0[range.clone()];
            let z_buffer = &mut self.frame.nearness[range];
            let at_row = at_origin + down * f64::from(span.y);
            for ((pixel, held), x) in pixels.iter_mut().zip(z_buffer).zip(span.left..) {
                let at = at_row + across * f64::from(x);
                let nearness = at.z as f32;
                if self.pass.depth == DepthMode::Test && nearness <= *held * TIE {
                    continue;
                }
                if let [red, green, blue, OPAQUE] = shade(at.xy() / at.z, x, span.y) {
                    put([red, green, blue], nearness, pixel, held);
                }
            }
        }
    }
}
