//! A picture with its z-buffer, and the lines and text that can be laid over it.

use crate::options::MAX_SIDE;
use crate::viewport::Viewport;
use brushwork_common::math::Bounds;
use font8x8::legacy::BASIC_LEGACY;
use glam::{DVec2, DVec3, IVec2};
use image::{Rgb, RgbImage};

pub(crate) const BACKGROUND: [u8; 3] = [16, 16, 20];
const VOID: [u8; 3] = [255, 0, 255];
const TRAIL: [u8; 3] = [60, 255, 60];
const TEXT: [u8; 3] = [255, 255, 255];
const BEHIND_TEXT: [u8; 3] = [0, 0, 0];

/// The side of a letter, in pixels.
const GLYPH: i32 = 8;

/// Around a line of text, in pixels.
const TEXT_MARGIN: i32 = 2;

/// The height of a line of text with its margins.
pub(crate) const TEXT_HEIGHT: i32 = GLYPH + 2 * TEXT_MARGIN;

/// A line this far behind a surface still lies on it.
const LINE_DEPTH_SLACK: f64 = 1.0;

/// A picture as a PNG file.
pub fn png(image: &RgbImage) -> Vec<u8> {
    let mut file = std::io::Cursor::new(vec![]);
    image.write_to(&mut file, image::ImageFormat::Png).expect("any picture can be encoded in memory");
    file.into_inner()
}

/// A drawn picture.
pub struct Framebuffer {
    pub(crate) view: Viewport,
    pub(crate) image: RgbImage,
    /// One over each pixel's depth, or 0 where nothing is drawn.
    pub(crate) nearness: Vec<f32>,
    pub(crate) faces: usize,
    indoors: bool,
}

impl Framebuffer {
    /// From inside a map nothing should be left bare, so there the background is meant to glare.
    pub(crate) fn new(view: Viewport, indoors: bool) -> Self {
        let count = view.width as usize * view.height as usize;
        let pixels = if indoors { VOID } else { BACKGROUND }.repeat(count);
        let image =
            RgbImage::from_raw(view.width, view.height, pixels).expect("it has a colour for each pixel");
        Self { view, image, nearness: vec![0.0; count], faces: 0, indoors }
    }

    /// The picture.
    pub fn image(&self) -> &RgbImage {
        &self.image
    }

    /// Where a point in front of the camera is in the picture, in pixels from its top left corner.
    pub fn pixel_of(&self, point: DVec3) -> DVec2 {
        self.view.project(point).truncate()
    }

    /// Whether a point is in the picture, with nothing before it.
    pub fn shows(&self, point: DVec3) -> bool {
        let at = self.view.project(point);
        self.view.sees(&Bounds::of([point])) && self.is_in_front(at.truncate().as_ivec2(), 1.0 / at.z)
    }

    /// The picture, without its z-buffer.
    pub fn into_image(self) -> RgbImage {
        self.image
    }

    /// How many faces passed the PVS, the frustum and the test of facing.
    pub fn faces_drawn(&self) -> usize {
        self.faces
    }

    /// How many pixels no face covers, which are magenta. None count from outside the map.
    pub fn void_pixels(&self) -> usize {
        if !self.indoors {
            return 0;
        }
        self.nearness.iter().filter(|&&nearness| nearness == 0.0).count()
    }

    /// Draws a pointfile's trail, dim where it is hidden.
    pub fn draw_trail(&mut self, trail: &[DVec3]) {
        for ends in trail.windows(2) {
            self.line([ends[0], ends[1]], TRAIL, 1);
        }
    }

    /// Writes lines of ASCII in the top left corner.
    pub fn draw_caption(&mut self, caption: &str) {
        for (row, line) in (0..).zip(caption.lines()) {
            self.text(IVec2::new(0, row * TEXT_HEIGHT), line);
        }
    }

    /// How many letters fit across the picture.
    pub(crate) fn text_columns(&self) -> usize {
        ((self.view.width as i32 - 2 * TEXT_MARGIN).max(0) / GLYPH) as usize
    }

    pub(crate) fn apply_gamma(&mut self, gamma: f64) {
        if gamma != 1.0 {
            let shown: [u8; 256] =
                std::array::from_fn(|value| (255.0 * libm::pow(value as f64 / 255.0, gamma) + 0.5) as u8);
            for value in self.image.iter_mut() {
                *value = shown[usize::from(*value)];
            }
        }
    }

    /// Writes on a box whose top left corner is given. Returns the top right corner.
    pub(crate) fn text(&mut self, corner: IVec2, text: &str) -> IVec2 {
        let letters: Vec<char> = text.chars().take(self.text_columns()).collect();
        let width = letters.len() as i32 * GLYPH + 2 * TEXT_MARGIN;
        self.fill(corner, IVec2::new(width, TEXT_HEIGHT), BEHIND_TEXT);
        for (place, letter) in (0..).zip(letters) {
            let glyph = BASIC_LEGACY[if letter.is_ascii() { letter } else { '?' } as usize];
            let first = corner + TEXT_MARGIN + IVec2::X * place * GLYPH;
            for (y, bits) in (0..).zip(glyph) {
                for x in 0..GLYPH {
                    if bits >> x & 1 != 0 {
                        self.fill(first + IVec2::new(x, y), IVec2::ONE, TEXT);
                    }
                }
            }
        }
        corner + IVec2::X * width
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

    /// Draws the edges of a polygon.
    pub(crate) fn outline(&mut self, corners: &[DVec3], colour: [u8; 3], spread: i32) {
        for (at, &corner) in corners.iter().enumerate() {
            self.line([corner, corners[(at + 1) % corners.len()]], colour, spread);
        }
    }

    /// Draws a line that reaches `spread` pixels to each side. Where it is hidden it is thin and faint.
    pub(crate) fn line(&mut self, ends: [DVec3; 2], colour: [u8; 3], spread: i32) {
        let Some(ends) = self.view.clip_line(ends) else { return };
        let [from, to] = ends.map(|end| self.view.project(end));
        let steps = ((to - from).truncate().abs().max_element() as u32).min(2 * MAX_SIDE) + 1;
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
            depth - LINE_DEPTH_SLACK <= 1.0 / f64::from(nearness)
        })
    }
}
