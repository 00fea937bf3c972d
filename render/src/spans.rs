//! Filling spans, with exact perspective at every pixel.

use crate::Frame;
use crate::edges::Span;
use crate::surfaces::{Paint, Texel};
use crate::view::Gradients;
use brushwork_common::math;
use brushwork_common::palette::TRANSPARENT;
use glam::{DVec2, DVec3, Vec3Swizzles};
use std::sync::LazyLock;

/// A face must be nearer than the z-buffer by this share, so that the world wins over a flush door.
const TIE: f32 = 1.0 + 1.0 / (1 << 20) as f32;

/// How far a liquid sways, over one period of 128 texels.
static SWAY: LazyLock<[f64; 128]> =
    LazyLock::new(|| std::array::from_fn(|step| 8.0 * math::sin_cos_degrees(step as f64 * 360.0 / 128.0).0));

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Depth {
    /// Nothing nearer has been drawn.
    Write,
    /// Draw only what is nearer than the z-buffer, and not a hole in a fence.
    Test,
}

pub(crate) fn draw(frame: &mut Frame, spans: &[Span], gradients: &Gradients, paint: &Paint, depth: Depth) {
    let mut target = Target { frame, spans, gradients, depth };
    match paint {
        &Paint::Flat([red, green, blue]) => target.fill(|_, _, _| [red, green, blue, 255]),
        Paint::Cached(surface) => target.fill(|texel, _, _| surface.at(texel)),
        Paint::Direct(material) => target.fill(|texel, _, _| material.at(texel, texel)),
        Paint::Liquid(material, time) => {
            let sway = |other: f64| SWAY[(other + 20.0 * time).floor().rem_euclid(128.0) as usize % 128];
            target.fill(|texel, _, _| material.at(texel + DVec2::new(sway(texel.y), sway(texel.x)), texel));
        }
        Paint::Sky(mip, time) => {
            let (view, half) = (target.frame.view, (mip.width / 2).max(1));
            let layer =
                |at: DVec2| at.floor().as_i64vec2().rem_euclid([half, mip.height].map(i64::from).into());
            target.fill(|_, x, y| {
                let at = (view.ray(x, y) * DVec3::new(1.0, 1.0, 3.0)).normalize().xy() * 378.0;
                let (clouds, behind) = (layer(at + 16.0 * time), layer(at + 8.0 * time));
                let index = match mip.index(clouds.x, clouds.y) {
                    0 | TRANSPARENT => mip.index(behind.x + i64::from(half), behind.y),
                    cloud => cloud,
                };
                crate::surfaces::unlit(index)
            });
        }
    }
}

struct Target<'a> {
    frame: &'a mut Frame,
    spans: &'a [Span],
    gradients: &'a Gradients,
    depth: Depth,
}

impl Target<'_> {
    /// `shade` takes a position in texels and a pixel. Each pixel is worked out from its own column, so
    /// its colour does not depend on where its span began.
    fn fill(&mut self, shade: impl Fn(DVec2, u32, u32) -> Texel) {
        let &Gradients { at_origin, across, down } = self.gradients;
        for span in self.spans {
            let row = span.y as usize * self.frame.view.width as usize;
            let range = row + span.left as usize..row + span.right as usize;
            let pixels = &mut self.frame.image.as_chunks_mut().0[range.clone()];
            let at_row = at_origin + down * f64::from(span.y);
            for ((pixel, held), x) in pixels.iter_mut().zip(&mut self.frame.nearness[range]).zip(span.left..)
            {
                let at = at_row + across * f64::from(x);
                if self.depth == Depth::Test && at.z as f32 <= *held * TIE {
                    continue;
                }
                if let [red, green, blue, 255] = shade(at.xy() / at.z, x, span.y) {
                    (*pixel, *held) = ([red, green, blue], at.z as f32);
                }
            }
        }
    }
}
