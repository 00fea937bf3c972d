//! The modes that show how a map is built rather than how it looks.

use crate::edges::EdgeList;
use crate::surfaces::facing_shade;
use crate::{Frame, Placed};
use brushwork_common::Bsp;
use brushwork_common::game::{Contents, HULLS};
use glam::{DVec3, IVec2, Vec3};
use std::collections::BTreeMap;

/// From cold to hot.
const RAMP: [[f32; 3]; 5] =
    [[30.0, 60.0, 255.0], [0.0, 210.0, 230.0], [60.0, 230.0, 40.0], [255.0, 225.0, 0.0], [255.0, 30.0, 20.0]];

pub(crate) fn draw_edges(frame: &mut Frame, bsp: &Bsp, faces: &[Placed]) {
    tint(frame, |_, _| Vec3::new(45.0, 50.0, 65.0));
    for face in faces {
        let corners: Vec<_> = face.corners(bsp).collect();
        for (at, &corner) in corners.iter().enumerate() {
            frame.line([corner, corners[(at + 1) % corners.len()]], [235; 3], 0);
        }
    }
}

pub(crate) fn tint_by_leaf(frame: &mut Frame, bsp: &Bsp) {
    tint(frame, |_, before| colour_of(bsp.leaf_at(before) as u32));
}

/// The scale is that of the whole map, so that its views can be compared.
pub(crate) fn tint_by_load(frame: &mut Frame, bsp: &Bsp) {
    let mut by_row = BTreeMap::new();
    let load =
        |leaf: usize| *by_row.entry(bsp.leafs[leaf].visibility).or_insert_with(|| bsp.faces_in_pvs(leaf));
    let loads: Vec<usize> = [0].into_iter().chain((1..=bsp.models[0].visleafs as usize).map(load)).collect();
    let most = loads.iter().copied().max().unwrap_or(0).max(1);
    tint(frame, |_, before| heat(loads.get(bsp.leaf_at(before)).copied().unwrap_or(0), most));
    draw_scale(frame, most, "faces in the PVS");
}

pub(crate) fn tint_by_overdraw(frame: &mut Frame, bsp: &Bsp, faces: &[Placed], edges: &mut EdgeList) {
    let view = frame.view;
    let mut layers = vec![0; frame.nearness.len()];
    for face in faces {
        edges.add(&view, face.corners(bsp));
        for span in edges.scan(&view) {
            let row = &mut layers[(span.y * view.width) as usize..];
            row[span.left as usize..span.right as usize].iter_mut().for_each(|layers| *layers += 1);
        }
    }
    let most = layers.iter().copied().max().unwrap_or(0).max(4);
    tint(frame, |pixel, _| heat(layers[pixel], most));
    draw_scale(frame, most, "faces over a pixel");
}

/// A clip hull has no faces, so each pixel is traced. Solid around the eye is seen through.
pub(crate) fn draw_hull(frame: &mut Frame, bsp: &Bsp, hull: usize) {
    let view = frame.view;
    let world = bsp.models[0].bounds;
    let far = view.eye.distance(world.centre()) + world.size().length() + 128.0;
    for ((x, y, pixel), nearness) in frame.image.enumerate_pixels_mut().zip(&mut frame.nearness) {
        let mut in_the_open = false;
        let enters_solid = |contents| {
            let solid = contents == Contents::SOLID || contents == Contents::SKY;
            in_the_open |= !solid;
            solid && in_the_open
        };
        let [start, end] = [view.near, far].map(|depth| view.eye + view.ray(x, y) * depth);
        let Some(hit) = bsp.trace(0, hull.min(HULLS.len() - 1), start, end, enters_solid) else { continue };
        let Some(plane) = hit.plane else { continue };
        let name = (plane.normal.dot(DVec3::new(331.0, 617.0, 953.0)) + plane.dist * 8.0).round() as i32;
        let colour = (colour_of(name as u32) + 255.0) / 2.0 * facing_shade(plane.normal);
        pixel.0 = colour.to_array().map(|value| value as u8);
        *nearness = (1.0 / (view.near + (far - view.near) * hit.fraction)) as f32;
    }
}

/// Colours the grey of each drawn pixel, by its number and by a point just before its surface.
fn tint(frame: &mut Frame, colour: impl Fn(usize, DVec3) -> Vec3) {
    let view = frame.view;
    let pixels = frame.image.enumerate_pixels_mut().zip(&frame.nearness).enumerate();
    for (number, ((x, y, pixel), &nearness)) in pixels.filter(|(_, (_, nearness))| **nearness > 0.0) {
        let before = view.eye + view.ray(x, y) * ((1.0 - 1e-6) / f64::from(nearness) - 0.25);
        let shade = 0.25 + f32::from(pixel[0]) / 255.0;
        pixel.0 = (colour(number, before) * shade).to_array().map(|value| value as u8);
    }
}

/// Neighbouring numbers get unlike colours.
fn colour_of(number: u32) -> Vec3 {
    let mixed = number.wrapping_mul(0x9e37_79b9);
    let [red, green, blue, _] = (mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b).to_be_bytes();
    Vec3::from([red, green, blue].map(f32::from)) * 0.75 + 63.0
}

fn heat(value: usize, most: usize) -> Vec3 {
    let at = value as f32 / most as f32 * (RAMP.len() - 1) as f32;
    let step = (at as usize).min(RAMP.len() - 2);
    let (cold, hot) = (Vec3::from(RAMP[step]), Vec3::from(RAMP[step + 1]));
    cold + (hot - cold) * (at - step as f32)
}

fn draw_scale(frame: &mut Frame, most: usize, unit: &str) {
    const LENGTH: usize = 128;
    let top = frame.view.height as i32 - 12;
    frame.text(IVec2::new(0, top), "0");
    for step in 0..LENGTH {
        let colour = heat(step, LENGTH - 1).to_array().map(|value| value as u8);
        frame.fill(IVec2::new(12 + step as i32, top), IVec2::new(1, 12), colour);
    }
    frame.text(IVec2::new(12 + LENGTH as i32, top), &format!("{most} {unit}"));
}
