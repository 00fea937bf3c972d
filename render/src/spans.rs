//! Filling spans, with exact perspective at every pixel.

use crate::edges::Span;
use crate::framebuffer::Framebuffer;
use crate::paint::{MipLevel, OPAQUE, Paint, Texel, unlit};
use crate::viewport::Gradients;
use brushwork_common::game::palette::TRANSPARENT;
use brushwork_common::math;
use glam::{DVec2, DVec3, I64Vec2, Vec3Swizzles};
use std::sync::LazyLock;

/// A face must be nearer than the z-buffer by this share, so that the world wins over a flush door.
const TIE: f32 = 1.0 + 1.0 / (1 << 20) as f32;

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

pub(crate) fn draw(
    frame: &mut Framebuffer,
    spans: &[Span],
    gradients: &Gradients,
    paint: &Paint,
    depth: DepthMode,
) {
    let view = frame.view;
    let mut filler = SpanFiller { frame, spans, gradients, depth };
    match paint {
        &Paint::Flat([red, green, blue]) => filler.fill(|_, _, _| [red, green, blue, OPAQUE]),
        Paint::Cached(texels) => filler.fill(|texel, _, _| texels.at(texel)),
        Paint::Direct(texture) => filler.fill(|texel, _, _| texture.at(texel, texel)),
        Paint::Liquid { texture, seconds } => {
            filler.fill(|texel, _, _| texture.at(swayed(texel, *seconds), texel))
        }
        Paint::Sky { mip, seconds } => filler.fill(|_, x, y| sky(mip, view.ray(x, y), *seconds)),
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
fn sky(mip: &MipLevel, ray: DVec3, seconds: f64) -> Texel {
    let layer_size = I64Vec2::new((mip.width / 2).max(1).into(), mip.height.into());
    let on_dome = (ray * DVec3::new(1.0, 1.0, SKY_FLATNESS)).normalize().xy() * SKY_RADIUS;
    let drifted = |speed: f64| (on_dome + speed * seconds).floor().as_i64vec2().rem_euclid(layer_size);
    let (clouds, backdrop) = (drifted(CLOUD_SPEED), drifted(BACKDROP_SPEED));
    unlit(match mip.index(clouds.x, clouds.y) {
        0 | TRANSPARENT => mip.index(backdrop.x + layer_size.x, backdrop.y),
        cloud => cloud,
    })
}

struct SpanFiller<'a> {
    frame: &'a mut Framebuffer,
    spans: &'a [Span],
    gradients: &'a Gradients,
    depth: DepthMode,
}

impl SpanFiller<'_> {
    /// `shade` takes a position in texels and a pixel. Each pixel is worked out from its own column, so
    /// its colour does not depend on where its span began.
    fn fill(&mut self, shade: impl Fn(DVec2, u32, u32) -> Texel) {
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
                if self.depth == DepthMode::Test && nearness <= *held * TIE {
                    continue;
                }
                if let [red, green, blue, OPAQUE] = shade(at.xy() / at.z, x, span.y) {
                    *pixel = [red, green, blue];
                    *held = nearness;
                }
            }
        }
    }
}
