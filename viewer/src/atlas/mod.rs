//! All of a map's lightmaps in one picture.

mod pages;

pub(crate) use pages::PageGrid;

use brushwork_common::bsp::Face;
use brushwork_common::level::{Chart, PLAIN_LUXEL, Surface};
use brushwork_common::material::MaterialKind;
use brushwork_common::{Error, Level, Result};
use brushwork_render::scenery::lightmap_pages;
use glam::{DVec2, DVec3, UVec2, Vec2};
use image::RgbImage;
use std::cmp::Reverse;

/// The largest texture that graphics cards commonly take.
const LONGEST_SIDE: u32 = 16384;
/// What a face of a map with no light gains by turning toward each axis, so that the map's shape shows.
const SHADING: DVec3 = DVec3::new(14.0, 26.0, 36.0);

/// What becomes of a face's light styles.
#[derive(Clone, Copy)]
pub(crate) enum Styles<'a> {
    /// Each has its own lightmap, to the right of the one before. A vertex has room for the numbers of four, so a
    /// block whose colour is the number comes before each further one, and a block of [`Face::NO_STYLE`] after the last.
    Apart,
    /// Those that pass this test are added up.
    Summed(&'a dyn Fn(u8) -> bool),
}

pub(crate) struct Atlas {
    pub image: RgbImage,
    /// One for each face, if the faces are polygons.
    tiles: Vec<Tile>,
    /// Where the pages lie, if they are meshes.
    pub pages: PageGrid,
}

/// One face's part of the picture.
struct Tile {
    light: Light,
    corner: UVec2,
}

enum Light {
    Stored(Chart),
    /// One grey luxel.
    Even(u8),
}

impl Atlas {
    pub fn new(level: &Level, styles: Styles) -> Result<Self> {
        if level.bsp.mesh_faces().is_some() {
            let (pages, image) = PageGrid::pack(&lightmap_pages(level))?;
            return Ok(Self { image, tiles: vec![], pages });
        }
        let tile = |surface| Tile { light: Light::of(level, surface), corner: UVec2::ZERO };
        let mut tiles: Vec<Tile> = level.surfaces().map(tile).collect();
        let size = pack(&mut tiles, styles).ok_or_else(|| {
            Error::limit(format!("the lightmaps do not fit in {LONGEST_SIDE} x {LONGEST_SIDE} luxels"))
        })?;
        let mut atlas = RgbImage::new(size.x, size.y);
        for tile in &tiles {
            tile.paint(&mut atlas, level, styles);
        }
        Ok(Self { image: atlas, tiles, pages: PageGrid::default() })
    }

    /// Where a point of a face lies in the picture, from 0 to 1.
    pub fn coordinates(&self, face: usize, point: DVec3) -> Vec2 {
        let Tile { light, corner } = &self.tiles[face];
        let luxel = match light {
            Light::Stored(chart) => chart.lattice.luxel_at(point),
            Light::Even(_) => DVec2::ZERO,
        };
        ((corner.as_dvec2() + luxel + 0.5) / UVec2::from(self.image.dimensions()).as_dvec2()).as_vec2()
    }

    /// A face's first styles, and how far apart their lightmaps lie. That is negative if more follow.
    pub fn styles(&self, face: usize) -> ([u8; Face::MAX_STYLES], f32) {
        let light = &self.tiles[face].light;
        let styles = std::array::from_fn(|slot| light.styles().get(slot).copied().unwrap_or(Face::NO_STYLE));
        let spacing = light.size().x as f32 / self.image.width() as f32;
        (styles, if light.styles().len() > Face::MAX_STYLES { -spacing } else { spacing })
    }
}

impl Light {
    fn of(level: &Level, surface: Surface) -> Self {
        let is_shaded = !matches!(surface.material().kind, MaterialKind::Sky | MaterialKind::Liquid);
        if level.lighting.is_empty() && is_shaded {
            return Self::Even((f64::from(PLAIN_LUXEL) + surface.plane().normal.dot(SHADING)) as u8);
        }
        match (level.even_light(surface), surface.chart()) {
            (None, Some(chart)) => Self::Stored(chart),
            (even, _) => Self::Even(even.unwrap_or(PLAIN_LUXEL)),
        }
    }

    /// That of one lightmap.
    fn size(&self) -> UVec2 {
        match self {
            Self::Stored(chart) => chart.lattice.size,
            Self::Even(_) => UVec2::ONE,
        }
    }

    fn styles(&self) -> &[u8] {
        match self {
            Self::Stored(chart) => chart.styles(),
            Self::Even(_) => &[0],
        }
    }
}

/// How many blocks lie before the lightmap in a slot; see [`Styles::Apart`].
fn block_of(slot: usize) -> u32 {
    (slot + (slot + 1).saturating_sub(Face::MAX_STYLES)) as u32
}

impl Tile {
    fn size(&self, styles: Styles) -> UVec2 {
        let count = self.light.styles().len();
        let lightmaps = match styles {
            Styles::Apart if count > Face::MAX_STYLES => block_of(count),
            Styles::Apart => count as u32,
            Styles::Summed(_) => 1,
        };
        self.light.size().saturating_mul(UVec2::new(lightmaps, 1))
    }

    fn paint_numbers(&self, atlas: &mut RgbImage) {
        let (size, styles) = (self.light.size(), self.light.styles());
        for slot in Face::MAX_STYLES..=styles.len() {
            let (left, style) = (self.corner.x + (block_of(slot) - 1) * size.x, styles.get(slot).copied());
            for y in self.corner.y..self.corner.y + size.y {
                for x in left..left + size.x {
                    atlas[(x, y)].0 = [style.unwrap_or(Face::NO_STYLE); 3];
                }
            }
        }
    }

    fn paint(&self, atlas: &mut RgbImage, level: &Level, styles: Styles) {
        if matches!(styles, Styles::Apart) && self.light.styles().len() > Face::MAX_STYLES {
            self.paint_numbers(atlas);
        }
        let UVec2 { x: width, y: height } = self.light.size();
        let row_length = atlas.width() as usize;
        let (pixels, _) = atlas.as_chunks_mut::<3>();
        for (slot, &style) in self.light.styles().iter().enumerate() {
            let left = match styles {
                Styles::Apart => self.corner.x + block_of(slot) * width,
                Styles::Summed(is_on) if is_on(style) => self.corner.x,
                Styles::Summed(_) => continue,
            };
            for y in 0..height {
                let start = (self.corner.y + y) as usize * row_length + left as usize;
                for (x, sum) in (0..width).zip(&mut pixels[start..]) {
                    let [red, green, blue] = match &self.light {
                        Light::Stored(chart) => level.lighting.luxel(chart, slot, UVec2::new(x, y)),
                        Light::Even(grey) => [*grey; 3],
                    };
                    *sum = [
                        sum[0].saturating_add(red),
                        sum[1].saturating_add(green),
                        sum[2].saturating_add(blue),
                    ];
                }
            }
        }
    }
}

/// Sets the tiles on shelves, tallest first, and gives the size of the whole.
fn pack(tiles: &mut [Tile], styles: Styles) -> Option<UVec2> {
    let area: f64 = tiles.iter().map(|tile| tile.size(styles).as_dvec2().element_product()).sum();
    let widest = tiles.iter().map(|tile| tile.size(styles).x).max().unwrap_or(1);
    let width = widest.max(area.sqrt() as u32).checked_next_power_of_two()?;
    if width > LONGEST_SIDE {
        return None;
    }
    let mut by_height: Vec<&mut Tile> = tiles.iter_mut().collect();
    by_height.sort_by_key(|tile| Reverse(tile.light.size().y));
    let (mut next, mut bottom) = (UVec2::ZERO, 1);
    for tile in by_height {
        let size = tile.size(styles);
        if next.x + size.x > width {
            next = UVec2::new(0, bottom);
        }
        tile.corner = next;
        next.x += size.x;
        bottom = bottom.max(next.y.saturating_add(size.y));
    }
    if bottom > LONGEST_SIDE { None } else { Some(UVec2::new(width, bottom)) }
}
