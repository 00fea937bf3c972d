//! The picture of a leak.

use crate::camera::Camera;
use crate::framebuffer::Framebuffer;
use crate::options::RenderOptions;
use crate::renderer::Renderer;
use crate::sheet::contact_sheet;
use brushwork_common::game::Contents;
use brushwork_common::math::{self, Bounds};
use brushwork_common::{Bsp, Game, Level, Result};
use glam::{DVec3, IVec2};
use image::RgbImage;

const MOST_HOLES: usize = 12;
const OUTLINE: [u8; 3] = [255, 230, 0];

/// The bars of the cross hairs, in pixels: how far from the middle they start, and their size.
const HAIR_GAP: i32 = 14;
const HAIR_LENGTH: i32 = 18;
const HAIR_WIDTH: i32 = 2;

/// The camera would stand this many times a hole's size away, within the two limits.
const STAND_OFF: f64 = 0.8;
const LEAST_STAND_OFF: f64 = 160.0;
const MOST_STAND_OFF: f64 = 2048.0;

/// With less than this share of that distance free, the hole's own viewpoint is better.
const LEAST_ROOM: f64 = 0.25;

/// The camera goes this share of the way to a wall behind it.
const SHORT_OF_WALL: f64 = 0.9;

/// Directions are tried from this far inside a hole.
const MOUTH_DEPTH: f64 = 2.0;

const DIRECTIONS_TRIED: usize = 128;

/// The cosines of the best and the flattest angle between the line of sight and a hole's normal.
const BEST_ANGLE: f64 = 0.85;
const FLATTEST_ANGLE: f64 = 0.5;

/// In degrees.
const WIDEST_FOV: f64 = 125.0;

/// What to show of a gap through which a map leaks.
#[derive(Clone, Debug)]
pub struct HoleView {
    /// Its middle.
    pub centre: DVec3,
    /// A point inside the map from which it can be seen.
    pub viewpoint: DVec3,
    /// The polygons that span it.
    pub outlines: Vec<Vec<DVec3>>,
    /// What to write over its picture.
    pub caption: String,
}

/// Shows each of the first twelve holes from inside: its outline and middle in yellow, the trail in
/// green and the void in magenta. With no holes, it shows the trail from its start.
pub fn leak_picture(level: &Level, holes: &[HoleView], trail: &[DVec3]) -> Result<RgbImage> {
    let mut shown: Vec<_> = holes.iter().take(MOST_HOLES).cloned().collect();
    if shown.is_empty()
        && let [start, next, ..] = *trail
    {
        let caption = "the start of the trail".into();
        shown.push(HoleView { centre: next, viewpoint: start, outlines: vec![], caption });
    }
    let mut renderer = Renderer::new(level)?;
    let options = RenderOptions { pvs: false, shade_unlit: true, ..RenderOptions::default() };
    let mut pictures = vec![];
    for hole in &shown {
        let mut frame = renderer.render(&camera_for(level.bsp, hole), &options);
        frame.draw_trail(trail);
        for outline in holes.iter().flat_map(|hole| &hole.outlines) {
            frame.outline(outline, OUTLINE, 1);
        }
        draw_cross_hairs(&mut frame);
        frame.draw_caption(&wrapped(&hole.caption, frame.text_columns()));
        pictures.push(frame.into_image());
    }
    Ok(contact_sheet(&pictures))
}

/// A pinhole's outline is too small to find without them.
fn draw_cross_hairs(frame: &mut Framebuffer) {
    let middle = IVec2::new(frame.view.width as i32, frame.view.height as i32) / 2;
    let aside = -HAIR_WIDTH / 2;
    for along in [-HAIR_GAP - HAIR_LENGTH, HAIR_GAP] {
        frame.fill(middle + IVec2::new(along, aside), IVec2::new(HAIR_LENGTH, HAIR_WIDTH), OUTLINE);
        frame.fill(middle + IVec2::new(aside, along), IVec2::new(HAIR_WIDTH, HAIR_LENGTH), OUTLINE);
    }
}

/// Looks at a hole from far enough back to show its surroundings, and a little from the side, since
/// the trail is only a dot from straight along it.
fn camera_for(bsp: &Bsp, hole: &HoleView) -> Camera {
    let size = Bounds::of(hole.outlines.iter().flatten().copied().chain([hole.centre])).size().length();
    let (toward, away) = (hole.viewpoint - hole.centre).normalize_and_length();
    let facings = hole.outlines.iter().map(|outline| math::area_vector(outline));
    let inward =
        facings.map(|facing| facing * facing.dot(toward).signum()).sum::<DVec3>().normalize_or(toward);
    let wanted = (STAND_OFF * size).clamp(LEAST_STAND_OFF, MOST_STAND_OFF);
    let mouth = hole.centre + toward * away.min(MOUTH_DEPTH);

    let (mut eye, mut best_worth) = (hole.viewpoint, 0.0);
    for way in (0..DIRECTIONS_TRIED).map(|way| math::spiral_direction(way, DIRECTIONS_TRIED)) {
        let blocks = |contents| contents == Contents::SOLID || contents == Contents::SKY;
        let hit = bsp.hull(0, Game::POINT_HULL).trace(mouth, mouth + way * wanted, blocks);
        let room = SHORT_OF_WALL * hit.map_or(1.0, |hit| hit.fraction);
        let worth = room * (1.0 - (way.dot(inward) - BEST_ANGLE).abs());
        if way.dot(inward) > FLATTEST_ANGLE && room > LEAST_ROOM && worth >= best_worth {
            (eye, best_worth) = (mouth + way * wanted * room, worth);
        }
    }
    let mut camera = Camera::looking_at(eye, hole.centre);
    let whole_hole = 2.0 * libm::atan2(size, eye.distance(hole.centre)).to_degrees();
    camera.fov = whole_hole.clamp(camera.fov, WIDEST_FOV);
    camera
}

fn wrapped(text: &str, columns: usize) -> String {
    let mut lines: Vec<String> = vec![];
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < columns => line.extend([" ", word]),
            _ => lines.push(word.into()),
        }
    }
    lines.join("\n")
}
