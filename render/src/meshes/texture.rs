//! A true-colour image, filtered as the engine does it: four texels of the nearest mip level.

use brushwork_common::files::shaders::Image;
use glam::{DVec2, UVec2, Vec4};
use std::sync::{Arc, OnceLock};

pub(super) struct Texture {
    full: Arc<Image>,
    /// Each half the size of the last, made when first needed.
    smaller: OnceLock<Vec<Image>>,
}

impl Texture {
    pub fn new(full: Arc<Image>) -> Self {
        Self { full, smaller: OnceLock::new() }
    }

    pub fn full(&self) -> &Image {
        &self.full
    }

    /// The level whose texels are about as far apart as two pixels, which lie these steps apart on the image.
    pub fn level(&self, steps: [DVec2; 2]) -> &Image {
        let size = UVec2::new(self.full.width, self.full.height).as_dvec2();
        let [across, down] = steps.map(|step| (step * size).length_squared());
        let Some(halvings) = (((2.0 * across.max(down)) as u64).max(1).ilog2() as usize / 2).checked_sub(1)
        else {
            return &self.full;
        };
        let smaller =
            self.smaller.get_or_init(|| std::iter::successors(halved(&self.full), halved).collect());
        smaller.get(halvings).or(smaller.last()).unwrap_or(&self.full)
    }
}

fn halved(image: &Image) -> Option<Image> {
    if image.pixels.len() == 1 {
        return None;
    }
    let [width, height] = [image.width, image.height].map(|side| (side / 2).max(1));
    let mut pixels = Vec::with_capacity((width * height) as usize);
    for y in 0..height {
        for x in 0..width {
            let [columns, rows] =
                [(x, image.width), (y, image.height)].map(|(at, side)| [2 * at, (2 * at + 1).min(side - 1)]);
            let sum: Vec4 = rows.iter().flat_map(|&y| columns.map(|x| texel(image, x, y))).sum();
            pixels.push((sum / 4.0 + 0.5).to_array().map(|part| part as u8));
        }
    }
    Some(Image { width, height, pixels, jpeg: None })
}

#[inline]
fn texel(image: &Image, x: u32, y: u32) -> Vec4 {
    let [red, green, blue, alpha] = image.pixels[(y * image.width + x) as usize];
    Vec4::new(red.into(), green.into(), blue.into(), alpha.into())
}

/// The colour at a place, from 0 to 1. The image repeats unless it is clamped.
#[inline]
pub(super) fn sample(image: &Image, at: DVec2, is_clamped: bool) -> Vec4 {
    let (left, right, across) = neighbours(at.x, image.width, is_clamped);
    let (top, bottom, down) = neighbours(at.y, image.height, is_clamped);
    let blend = |a: Vec4, b: Vec4, share: f32| a + (b - a) * share;
    let row = |y| blend(texel(image, left, y), texel(image, right, y), across);
    blend(row(top), row(bottom), down) / 255.0
}

/// The two texels that a coordinate lies between, and the second's share.
#[inline]
fn neighbours(at: f64, side: u32, is_clamped: bool) -> (u32, u32, f32) {
    /// Graphics cards take a share to this many bits.
    const SHARE_BITS: u32 = 8;
    const ONE: i64 = 1 << SHARE_BITS;
    let fixed = ((at * f64::from(side) - 0.5) * ONE as f64) as i64;
    let (first, side) = (fixed >> SHARE_BITS, i64::from(side));
    let onto_image = |texel: i64| match texel {
        _ if is_clamped => texel.clamp(0, side - 1) as u32,
        _ if side & (side - 1) == 0 => (texel & (side - 1)) as u32,
        _ => texel.rem_euclid(side) as u32,
    };
    (onto_image(first), onto_image(first + 1), (fixed & (ONE - 1)) as f32 / ONE as f32)
}
