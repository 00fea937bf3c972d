//! All of a map's lightmaps in one picture.

use brushwork_common::bsp::Face;
use brushwork_common::game::{Contents, LUXEL_SIZE};
use brushwork_common::{Bsp, Error, Result};
use glam::{DVec2, DVec3, DVec4, UVec2, Vec2, Vec4};
use image::{Rgb, RgbImage};
use std::cmp::Reverse;

/// The largest texture that graphics cards commonly take.
const LONGEST_SIDE: u32 = 16384;
/// The luxel that leaves a texture as it is.
const PLAIN: f64 = 128.0;

/// What becomes of a face's light styles.
#[derive(Clone, Copy)]
pub(crate) enum Styles<'a> {
    /// Each has its own lightmap, to the right of the one before.
    Apart,
    /// They are added up, each times its brightness.
    Summed(&'a dyn Fn(u8) -> f32),
}

pub(crate) struct Atlas {
    pub image: RgbImage,
    /// One for each face.
    charts: Vec<Chart>,
}

/// One face's lightmaps.
struct Chart {
    size: UVec2,
    /// From a point to a luxel.
    axes: [DVec4; 2],
    styles: [u8; 4],
    luxels: Luxels,
    /// Its place in the atlas.
    corner: UVec2,
}

enum Luxels {
    Stored { first: usize },
    Even(u8),
}

impl Atlas {
    pub fn new(bsp: &Bsp, colour: Option<&[[u8; 3]]>, styles: Styles) -> Result<Self> {
        let stored = colour.map_or(bsp.lighting.len(), <[_]>::len);
        let chart =
            |index| Chart::stored(bsp, index, stored).unwrap_or_else(|| Chart::even(bsp, index, stored > 0));
        let mut charts: Vec<Chart> = (0..bsp.faces.len()).map(chart).collect();
        let size = pack(&mut charts, styles).ok_or_else(|| {
            Error::limit(format!("the lightmaps do not fit in {LONGEST_SIDE} x {LONGEST_SIDE} luxels"))
        })?;
        let mut image = RgbImage::new(size.x, size.y);
        for chart in &charts {
            chart.paint(&mut image, styles, |at| {
                colour.map_or_else(|| [bsp.lighting[at]; 3], |colour| colour[at])
            });
        }
        Ok(Self { image, charts })
    }

    /// Where a point of a face lies in the picture, from 0 to 1.
    pub fn coordinates(&self, face: usize, point: DVec3) -> Vec2 {
        let Chart { size, axes, corner, .. } = self.charts[face];
        let luxel = DVec2::from(axes.map(|axis| axis.dot(point.extend(1.0))));
        let inside = luxel.max(DVec2::ZERO).min((size - 1).as_dvec2());
        ((corner.as_dvec2() + inside + 0.5) / UVec2::from(self.image.dimensions()).as_dvec2()).as_vec2()
    }

    /// A face's styles, and how far apart their lightmaps lie.
    pub fn styles(&self, face: usize) -> ([u8; 4], f32) {
        (self.charts[face].styles, self.charts[face].size.x as f32 / self.image.width() as f32)
    }
}

impl Chart {
    /// The face's own lightmaps, if it has any among the `stored` luxels.
    fn stored(bsp: &Bsp, index: usize, stored: usize) -> Option<Self> {
        let face = &bsp.faces[index];
        let (size, axes, first) =
            match bsp.bspx_lump("DECOUPLED_LM").and_then(|lump| lump.as_chunks().0.get(index)) {
                Some(record) => decoupled(record),
                None => {
                    let (extents, axes) = (bsp.face_extents(face), bsp.face_texinfo(face).axes);
                    let axis = |i: usize| {
                        Vec4::from(axes[i]).as_dvec4() / LUXEL_SIZE - DVec4::W * f64::from(extents.first[i])
                    };
                    (extents.size, [axis(0), axis(1)], face.lightmap? as usize)
                }
            };
        let count = (size.x as usize).checked_mul(size.y as usize)?.checked_mul(face.used_styles().len())?;
        let mut styles = [Face::NO_STYLE; 4];
        styles[..face.used_styles().len()].copy_from_slice(face.used_styles());
        let chart = Self { size, axes, styles, luxels: Luxels::Stored { first }, corner: UVec2::ZERO };
        (count > 0 && first.checked_add(count)? <= stored).then_some(chart)
    }

    /// One luxel. Walls of a map with no light at all are shaded by the way they face, to show their shape.
    fn even(bsp: &Bsp, index: usize, map_is_lit: bool) -> Self {
        let face = &bsp.faces[index];
        let level = match Contents::of_texture(bsp.face_texture_name(face)) {
            Contents::SOLID if map_is_lit && !bsp.face_texinfo(face).is_special() => 0.0,
            Contents::SOLID if !map_is_lit => {
                PLAIN + bsp.face_plane(face).normal.dot(DVec3::new(14.0, 26.0, 36.0))
            }
            _ => PLAIN,
        };
        let (luxels, styles) =
            (Luxels::Even(level as u8), [0, Face::NO_STYLE, Face::NO_STYLE, Face::NO_STYLE]);
        Self { size: UVec2::ONE, axes: [DVec4::ZERO; 2], styles, luxels, corner: UVec2::ZERO }
    }

    fn used_styles(&self) -> impl Iterator<Item = u8> {
        self.styles.into_iter().take_while(|&style| style != Face::NO_STYLE)
    }

    fn width(&self, styles: Styles) -> u32 {
        self.size.x.saturating_mul(if let Styles::Apart = styles {
            self.used_styles().count() as u32
        } else {
            1
        })
    }

    fn paint(&self, image: &mut RgbImage, styles: Styles, luxel: impl Fn(usize) -> [u8; 3]) {
        let UVec2 { x: width, y: height } = self.size;
        for (style, slot) in self.used_styles().zip(0..) {
            let (left, weight) = match styles {
                Styles::Apart => (self.corner.x + slot * width, 1.0),
                Styles::Summed(brightness) => (self.corner.x, brightness(style)),
            };
            for (y, x) in (0..height).flat_map(|y| (0..width).map(move |x| (y, x))) {
                let light = match self.luxels {
                    Luxels::Stored { first } => luxel(first + ((slot * height + y) * width + x) as usize),
                    Luxels::Even(level) => [level; 3],
                };
                let Rgb(sum) = image.get_pixel_mut(left + x, self.corner.y + y);
                *sum = [0, 1, 2].map(|i| sum[i].saturating_add((f32::from(light[i]) * weight) as u8));
            }
        }
    }
}

/// The size, projection and first luxel in a record of the `DECOUPLED_LM` lump.
fn decoupled(record: &[u8; 40]) -> (UVec2, [DVec4; 2], usize) {
    let word = |at: usize| u32::from_le_bytes(record.as_chunks().0[at]);
    let axis = |start: usize| DVec4::from([0, 1, 2, 3].map(|at| f32::from_bits(word(start + at)).into()));
    (UVec2::new(word(0) & 0xffff, word(0) >> 16), [axis(2), axis(6)], word(1) as usize)
}

/// Sets the charts on shelves, tallest first, and gives the size of the whole.
fn pack(charts: &mut [Chart], styles: Styles) -> Option<UVec2> {
    let area: f64 = charts.iter().map(|chart| f64::from(chart.width(styles)) * f64::from(chart.size.y)).sum();
    let widest = charts.iter().map(|chart| chart.width(styles)).max().unwrap_or(1);
    let width =
        widest.max(area.sqrt() as u32).checked_next_power_of_two().filter(|&width| width <= LONGEST_SIDE)?;
    let mut by_height: Vec<&mut Chart> = charts.iter_mut().collect();
    by_height.sort_by_key(|chart| Reverse(chart.size.y));
    let (mut next, mut bottom) = (UVec2::ZERO, 1);
    for chart in by_height {
        if next.x + chart.width(styles) > width {
            next = UVec2::new(0, bottom);
        }
        chart.corner = next;
        next.x += chart.width(styles);
        bottom = bottom.max(next.y.saturating_add(chart.size.y));
    }
    (bottom <= LONGEST_SIDE).then_some(UVec2::new(width, bottom))
}
