//! Several views in one picture: contact sheets, and the picture of a leak.

use crate::frame::BACKGROUND;
use crate::{Camera, Options, Renderer};
use brushwork_common::game::Contents;
use brushwork_common::math::{self, Bounds};
use brushwork_common::{Bsp, Result};
use glam::{DVec3, IVec2};
use image::{Rgb, RgbImage, imageops};

const GAP: u32 = 4;
const MOST_HOLES: usize = 12;
const OUTLINE: [u8; 3] = [255, 230, 0];

/// Lays pictures out in rows, in a grid that is nearly square.
pub fn contact_sheet(pictures: &[RgbImage]) -> RgbImage {
    let count = pictures.len().max(1) as u32;
    let columns = (count - 1).isqrt() + 1;
    let cell = |side: fn(&RgbImage) -> u32| pictures.iter().map(side).max().unwrap_or(1) + GAP;
    let (width, height) = (cell(RgbImage::width), cell(RgbImage::height));
    let mut sheet =
        RgbImage::from_pixel(columns * width - GAP, count.div_ceil(columns) * height - GAP, Rgb(BACKGROUND));
    for (place, picture) in (0..).zip(pictures) {
        imageops::replace(
            &mut sheet,
            picture,
            (place % columns * width).into(),
            (place / columns * height).into(),
        );
    }
    sheet
}

/// A gap through which a map leaks.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Hole {
    /// Its middle.
    pub centre: DVec3,
    /// A point inside the map from which it can be seen.
    pub viewpoint: DVec3,
    /// The polygons that span it.
    pub outlines: Vec<Vec<DVec3>>,
    /// What to write over its picture.
    pub caption: String,
}

impl Hole {
    /// A hole from its parts.
    pub fn new(
        centre: DVec3,
        viewpoint: DVec3,
        outlines: Vec<Vec<DVec3>>,
        caption: impl Into<String>,
    ) -> Self {
        Self { centre, viewpoint, outlines, caption: caption.into() }
    }
}

/// Shows each of the first twelve holes from inside: its outline and middle in yellow, the trail in
/// green and the void in magenta. With no holes, it shows the trail from its start.
pub fn leak_picture(bsp: &Bsp, holes: &[Hole], trail: &[DVec3]) -> Result<RgbImage> {
    let mut renderer = Renderer::new(bsp, None)?;
    let options = Options { pvs: false, shade_unlit: true, ..Options::default() };
    let along_trail = match *trail {
        [start, next, ..] if holes.is_empty() => {
            Some(Hole::new(next, start, vec![], "the start of the trail"))
        }
        _ => None,
    };
    let picture = |hole: &Hole| {
        let mut frame = renderer.render(&camera_for(bsp, hole), &options);
        frame.draw_trail(trail);
        for outline in holes.iter().flat_map(|hole| &hole.outlines) {
            for (at, &corner) in outline.iter().enumerate() {
                frame.line([corner, outline[(at + 1) % outline.len()]], OUTLINE, 1);
            }
        }
        // A pinhole's outline is too small to find, so sights point at it.
        let middle = IVec2::new(options.width as i32, options.height as i32) / 2;
        for (corner, size) in
            [([-32, -1], [18, 2]), ([14, -1], [18, 2]), ([-1, -32], [2, 18]), ([-1, 14], [2, 18])]
        {
            frame.fill(middle + IVec2::from(corner), size.into(), OUTLINE);
        }
        frame.draw_caption(&wrapped(&hole.caption, options.width as usize / 8 - 1));
        frame.into_image()
    };
    Ok(contact_sheet(&holes.iter().chain(&along_trail).take(MOST_HOLES).map(picture).collect::<Vec<_>>()))
}

/// Looks at a hole from far enough back to show its surroundings, and a little from the side, since
/// the trail is only a dot from straight along it.
fn camera_for(bsp: &Bsp, hole: &Hole) -> Camera {
    let size = Bounds::of(hole.outlines.iter().flatten().copied().chain([hole.centre])).size().length();
    let (toward, away) = (hole.viewpoint - hole.centre).normalize_and_length();
    let facings = hole.outlines.iter().map(|outline| math::area_vector(outline));
    let inward =
        facings.map(|facing| facing * facing.dot(toward).signum()).sum::<DVec3>().normalize_or(toward);
    let wanted = (0.8 * size).clamp(160.0, 2048.0);
    let clear = |from: DVec3, to: DVec3| {
        let blocks = |contents| contents == Contents::SOLID || contents == Contents::SKY;
        bsp.trace(0, 0, from, to, blocks).map_or(1.0, |hit| hit.fraction)
    };
    let mouth = hole.centre + toward * away.min(2.0);
    let ways = (0..128).map(|way| math::spiral_direction(way, 128)).filter(|way| way.dot(inward) > 0.5);
    let eyes = ways.map(|way| (way, 0.9 * wanted * clear(mouth, mouth + way * wanted)));
    let worth = |&(way, distance): &(DVec3, f64)| distance * (1.0 - (way.dot(inward) - 0.85).abs());
    let best = eyes.max_by(|a, b| worth(a).total_cmp(&worth(b))).filter(|eye| eye.1 > 0.25 * wanted);
    let eye = best.map_or(hole.viewpoint, |(way, distance)| mouth + way * distance);
    let mut camera = Camera::looking_at(eye, hole.centre);
    camera.fov = (2.0 * libm::atan2(size, eye.distance(hole.centre)).to_degrees()).clamp(camera.fov, 125.0);
    camera
}

fn wrapped(text: &str, columns: usize) -> String {
    let mut lines: Vec<String> = vec![];
    for word in text.split_whitespace() {
        match lines.last_mut().filter(|line| line.len() + word.len() < columns) {
            Some(line) => line.extend([" ", word]),
            None => lines.push(word.into()),
        }
    }
    lines.join("\n")
}
