//! Several views in one picture.

use crate::framebuffer::BACKGROUND;
use image::{Rgb, RgbImage, imageops};

/// Between two pictures, in pixels.
const GAP: u32 = 4;

/// Lays pictures out in rows, in a grid that is nearly square.
pub fn contact_sheet(pictures: &[RgbImage]) -> RgbImage {
    let count = pictures.len().max(1) as u32;
    let columns = (count - 1).isqrt() + 1;
    let rows = count.div_ceil(columns);
    let cell_width = pictures.iter().map(RgbImage::width).max().unwrap_or(1) + GAP;
    let cell_height = pictures.iter().map(RgbImage::height).max().unwrap_or(1) + GAP;
    let mut sheet =
        RgbImage::from_pixel(columns * cell_width - GAP, rows * cell_height - GAP, Rgb(BACKGROUND));
    for (place, picture) in (0..).zip(pictures) {
        let (x, y) = (place % columns * cell_width, place / columns * cell_height);
        imageops::replace(&mut sheet, picture, x.into(), y.into());
    }
    sheet
}
