//! The modes that show how a map is built rather than how it looks.

use crate::edges::EdgeList;
use crate::framebuffer::{Framebuffer, TEXT_HEIGHT};
use brushwork_common::Bsp;
use glam::{DVec3, IVec2, Vec3};
use std::collections::BTreeMap;

/// From cold to hot.
const RAMP: [[f32; 3]; 5] =
    [[30.0, 60.0, 255.0], [0.0, 210.0, 230.0], [60.0, 230.0, 40.0], [255.0, 225.0, 0.0], [255.0, 30.0, 20.0]];

/// The length of the ramp's legend, in pixels.
const SCALE_LENGTH: usize = 128;

/// The scale of overdraw goes at least this high, so that a little does not look hot.
const LEAST_HOT_OVERDRAW: usize = 4;

const WIRE: [u8; 3] = [235; 3];
const BETWEEN_WIRES: Vec3 = Vec3::new(45.0, 50.0, 65.0);

/// The share of a tint that a black pixel still gets.
const LEAST_SHADE: f32 = 0.25;

/// A pixel's leaf is sought before its surface: by a distance, and by a share of its depth for the
/// z-buffer's rounding.
const BEFORE_SURFACE: f64 = 0.25;
const DEPTH_ROUNDING: f64 = 1e-6;

pub(crate) fn draw_edges(frame: &mut Framebuffer, polygons: &[Vec<DVec3>]) {
    tint(frame, |_, _| BETWEEN_WIRES);
    for polygon in polygons {
        frame.outline(polygon, WIRE, 0);
    }
}

pub(crate) fn tint_by_leaf(frame: &mut Framebuffer, bsp: &Bsp) {
    tint(frame, |_, before| colour_of(bsp.leaf_at(before) as u32));
}

/// The scale is that of the whole map, so that its views can be compared.
pub(crate) fn tint_by_load(frame: &mut Framebuffer, bsp: &Bsp) {
    let mut by_row = BTreeMap::new();
    let mut loads = vec![0; bsp.leafs.len()];
    // Where leafs are in clusters, solid ones and those of brush entities are listed too, and have none.
    let is_room = |&leaf: &usize| {
        bsp.brushes().is_none()
            || !bsp.visibility.is_built()
            || (!bsp.is_opaque(leaf) && bsp.visibility.cluster(leaf).is_some())
    };
    for leaf in bsp.visibility.world_leafs().filter(is_room) {
        loads[leaf] = *by_row.entry(bsp.visibility.cluster(leaf)).or_insert_with(|| bsp.faces_in_pvs(leaf));
    }
    let most = loads.iter().copied().fold(1, usize::max);
    tint(frame, |_, before| heat(loads[bsp.leaf_at(before)], most));
    draw_scale(frame, most, "faces in the PVS");
}

pub(crate) fn tint_by_overdraw(frame: &mut Framebuffer, polygons: &[Vec<DVec3>], edges: &mut EdgeList) {
    let view = frame.view;
    let mut layers = vec![0; frame.nearness.len()];
    for polygon in polygons {
        edges.add(&view, polygon.iter().copied());
        for span in edges.scan(&view) {
            for x in span.left..span.right {
                layers[(span.y * view.width + x) as usize] += 1;
            }
        }
    }
    let most = layers.iter().copied().fold(LEAST_HOT_OVERDRAW, usize::max);
    tint(frame, |pixel, _| heat(layers[pixel], most));
    draw_scale(frame, most, "faces over a pixel");
}

/// Colours the grey of each drawn pixel, by its number and by a point just before its surface.
fn tint(frame: &mut Framebuffer, colour: impl Fn(usize, DVec3) -> Vec3) {
    let view = frame.view;
    for (number, (x, y, pixel)) in frame.image.enumerate_pixels_mut().enumerate() {
        let nearness = f64::from(frame.nearness[number]);
        if nearness > 0.0 {
            let before = view.eye + view.ray(x, y) * ((1.0 - DEPTH_ROUNDING) / nearness - BEFORE_SURFACE);
            let shade = LEAST_SHADE + f32::from(pixel[0]) / 255.0;
            pixel.0 = bytes(colour(number, before) * shade);
        }
    }
}

pub(crate) fn bytes(colour: Vec3) -> [u8; 3] {
    colour.to_array().map(|value| value as u8)
}

/// A colour that is not too dark. Neighbouring numbers get unlike ones.
pub(crate) fn colour_of(number: u32) -> Vec3 {
    const SCRAMBLERS: [u32; 2] = [0x9e37_79b9, 0x85eb_ca6b];
    const DARKEST: f32 = 63.0;
    let mixed = number.wrapping_mul(SCRAMBLERS[0]);
    let [red, green, blue, _] = (mixed ^ mixed >> 15).wrapping_mul(SCRAMBLERS[1]).to_be_bytes();
    Vec3::from([red, green, blue].map(f32::from)) * (1.0 - DARKEST / 255.0) + DARKEST
}

fn heat(value: usize, most: usize) -> Vec3 {
    let at = value as f32 / most as f32 * (RAMP.len() - 1) as f32;
    let step = (at as usize).min(RAMP.len() - 2);
    let (cold, hot) = (Vec3::from(RAMP[step]), Vec3::from(RAMP[step + 1]));
    cold + (hot - cold) * (at - step as f32)
}

fn draw_scale(frame: &mut Framebuffer, most: usize, unit: &str) {
    let mut corner = frame.text(IVec2::new(0, frame.view.height as i32 - TEXT_HEIGHT), "0");
    for step in 0..SCALE_LENGTH {
        frame.fill(corner, IVec2::new(1, TEXT_HEIGHT), bytes(heat(step, SCALE_LENGTH - 1)));
        corner.x += 1;
    }
    frame.text(corner, &format!("{most} {unit}"));
}
