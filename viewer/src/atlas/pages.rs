//! The lightmap pages of a map of meshes, in one picture.

use super::LONGEST_SIDE;
use brushwork_common::files::shaders::Image;
use brushwork_common::{Error, Result};
use glam::{UVec2, Vec2, Vec4, Vec4Swizzles};
use image::RgbImage;
use std::sync::Arc;

#[derive(Default)]
pub(crate) struct PageGrid {
    /// Of the whole picture.
    size: UVec2,
    /// Of each cell of the grid.
    cell: UVec2,
    columns: u32,
    sizes: Vec<UVec2>,
}

impl PageGrid {
    /// Sets the pages in a grid that is nearly square. A white luxel lies below them.
    pub fn pack(pages: &[Arc<Image>]) -> Result<(Self, RgbImage)> {
        let sizes: Vec<_> = pages.iter().map(|page| UVec2::new(page.width, page.height)).collect();
        let cell = sizes.iter().copied().fold(UVec2::ONE, UVec2::max);
        let count = pages.len() as u32;
        let columns = (count.saturating_sub(1).isqrt() + 1).min((LONGEST_SIDE / cell.x).max(1));
        let size = cell.saturating_mul(UVec2::new(columns, count.div_ceil(columns))).saturating_add(UVec2::Y);
        if size.max_element() > LONGEST_SIDE {
            return Err(Error::limit(format!(
                "the lightmaps do not fit in {LONGEST_SIDE} x {LONGEST_SIDE} luxels"
            )));
        }
        let (grid, mut image) = (Self { size, cell, columns, sizes }, RgbImage::new(size.x, size.y));
        image[(0, size.y - 1)].0 = [u8::MAX; 3];
        for (number, page) in pages.iter().enumerate() {
            let corner = grid.corner(number);
            for (at, &[red, green, blue, _]) in (0..).zip(&page.pixels) {
                image[(corner.x + at % page.width, corner.y + at / page.width)].0 = [red, green, blue];
            }
        }
        Ok((grid, image))
    }

    fn corner(&self, page: usize) -> UVec2 {
        UVec2::new(page as u32 % self.columns, page as u32 / self.columns) * self.cell
    }

    /// The left, top, width and height of a page, or else of the white luxel, in shares of the picture.
    pub fn area(&self, page: Option<usize>) -> Vec4 {
        let white = (UVec2::new(0, self.size.y - 1), UVec2::ONE);
        let (corner, size) = page.map_or(white, |page| (self.corner(page), self.sizes[page]));
        Vec4::from((corner.as_vec2() / self.size.as_vec2(), size.as_vec2() / self.size.as_vec2()))
    }

    /// Where a place on a page lies in the picture, held to where a filter takes nothing from the next page.
    pub fn coordinates(&self, page: Option<usize>, place: Vec2) -> Vec2 {
        let (area, margin) = (self.area(page), 0.5 / self.size.as_vec2());
        area.xy() + (place * area.zw()).min(area.zw() - margin).max(margin)
    }
}
