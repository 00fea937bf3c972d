//! A picture with its z-buffer, and the lines and text that can be laid over it.

use crate::view::View;
use font8x8::legacy::BASIC_LEGACY;
use glam::{DVec3, IVec2};
use image::{Rgb, RgbImage};

pub(crate) const BACKGROUND: [u8; 3] = [16, 16, 20];
const VOID: [u8; 3] = [255, 0, 255];
const TRAIL: [u8; 3] = [60, 255, 60];
const GLYPH: i32 = 8;

/// A drawn picture.
pub struct Frame {
    pub(crate) view: View,
    pub(crate) image: RgbImage,
    /// One over each pixel's depth, or 0 where nothing is drawn.
    pub(crate) nearness: Vec<f32>,
    pub(crate) faces: usize,
    indoors: bool,
}

impl Frame {
    /// From inside a map nothing should be left bare, so there the background is meant to glare.
    pub(crate) fn new(view: View, indoors: bool) -> Self {
        let count = view.width as usize * view.height as usize;
        let pixels = if indoors { VOID } else { BACKGROUND }.repeat(count);
        let image =
            RgbImage::from_raw(view.width, view.height, pixels).expect("it has a colour for each pixel");
        Self { view, image, nearness: vec![0.0; count], faces: 0, indoors }
    }

    /// The picture.
    pub fn into_image(self) -> RgbImage {
        self.image
    }

    /// How many faces passed the PVS, the frustum and the test of facing.
    pub fn faces_drawn(&self) -> usize {
        self.faces
    }

    /// How many pixels no face covers, which are magenta. None count from outside the map.
    pub fn void_pixels(&self) -> usize {
        self.nearness.iter().filter(|&&nearness| self.indoors && nearness == 0.0).count()
    }

    /// Draws a pointfile's trail, dim where it is hidden.
    pub fn draw_trail(&mut self, trail: &[DVec3]) {
        trail.windows(2).for_each(|ends| self.line([ends[0], ends[1]], TRAIL, 1));
    }

    /// Writes lines of ASCII in the top left corner.
    pub fn draw_caption(&mut self, caption: &str) {
        for (row, line) in (0..).zip(caption.lines()) {
            self.text(IVec2::new(0, row * (GLYPH + 4)), line);
        }
    }

    pub(crate) fn apply_gamma(&mut self, gamma: f64) {
        if gamma != 1.0 {
            let shown: [u8; 256] =
                std::array::from_fn(|value| (255.0 * libm::pow(value as f64 / 255.0, gamma) + 0.5) as u8);
            self.image.iter_mut().for_each(|value| *value = shown[usize::from(*value)]);
        }
    }

    /// White on a black box, whose top left corner is given.
    pub(crate) fn text(&mut self, corner: IVec2, text: &str) {
        let glyphs =
            text.chars().map(|letter| BASIC_LEGACY[if letter.is_ascii() { letter } else { '?' } as usize]);
        let glyphs: Vec<_> = glyphs.take(self.view.width as usize).collect();
        self.fill(corner, IVec2::new(glyphs.len() as i32 * GLYPH + 4, GLYPH + 4), [0; 3]);
        for (place, glyph) in (0..).zip(glyphs) {
            for (y, bits) in (0..).zip(glyph) {
                for x in (0..GLYPH).filter(|x| bits >> x & 1 != 0) {
                    self.fill(corner + IVec2::new(place * GLYPH + x, y) + 2, IVec2::ONE, [255; 3]);
                }
            }
        }
    }

    pub(crate) fn fill(&mut self, corner: IVec2, size: IVec2, colour: [u8; 3]) {
        for y in corner.y..corner.y + size.y {
            for x in corner.x..corner.x + size.x {
                if let Some(pixel) = self.image.get_pixel_mut_checked(x as u32, y as u32) {
                    *pixel = Rgb(colour);
                }
            }
        }
    }

    /// Draws a line that reaches `spread` pixels to each side. Where it is hidden it is thin and faint.
    pub(crate) fn line(&mut self, ends: [DVec3; 2], colour: [u8; 3], spread: i32) {
        let Some([from, to]) = self.view.clip_line(ends).map(|ends| ends.map(|end| self.view.project(end)))
        else {
            return;
        };
        let steps = ((to - from).truncate().abs().max_element() as u32).min(2 * crate::MAX_SIDE) + 1;
        for step in 0..=steps {
            let at = from + (to - from) * (f64::from(step) / f64::from(steps));
            let pixel = at.truncate().floor().as_ivec2();
            let Some(under) = self.image.get_pixel_checked(pixel.x as u32, pixel.y as u32) else { continue };
            if self.is_in_front(pixel, 1.0 / at.z) {
                self.fill(pixel - spread, IVec2::splat(2 * spread + 1), colour);
            } else if under.0 != colour {
                let faint = std::array::from_fn(|channel| under[channel] / 4 * 3 + colour[channel] / 4);
                self.fill(pixel, IVec2::ONE, faint);
            }
        }
    }

    /// A line along a surface is up to a pixel off it, so any of the pixels around may vouch for it.
    fn is_in_front(&self, pixel: IVec2, depth: f64) -> bool {
        let last = IVec2::new(self.view.width as i32, self.view.height as i32) - 1;
        [IVec2::X, IVec2::NEG_X, IVec2::Y, IVec2::NEG_Y].into_iter().any(|step| {
            let near = (pixel + step).clamp(IVec2::ZERO, last);
            let nearness = self.nearness[(near.y * (last.x + 1) + near.x) as usize];
            depth - 1.0 <= 1.0 / f64::from(nearness)
        })
    }
}
