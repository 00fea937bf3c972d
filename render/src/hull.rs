//! The picture of what a box collides with. That has no faces, so each pixel is traced.

use crate::framebuffer::Framebuffer;
use crate::paint::facing_shade;
use crate::structure::{bytes, colour_of};
use brushwork_common::game::{Contents, Hull};
use brushwork_common::math::Plane;
use brushwork_common::{Bsp, Game};
use glam::{DVec3, Vec3};

/// No hull reaches farther than this past the world's faces.
const HULL_OVERHANG: f64 = 128.0;

/// A ray that starts in a brush looks for a way out in steps that start at this length.
const WADING_STEP: f64 = 4.0;
const STEP_GROWTH: f64 = 1.25;

/// A trace through brushes tries all that lie along it, so a ray goes in pieces, each twice the last.
const FIRST_PIECE: f64 = 64.0;

/// A surface, and the share of a ray that lies before it.
type Sighting = (Plane, f64);

/// Solid around the eye is seen through.
pub(crate) fn draw(frame: &mut Framebuffer, bsp: &Bsp, hull: usize) {
    let view = frame.view;
    let world = bsp.models[0].bounds;
    let far = view.eye.distance(world.centre()) + world.size().length() + HULL_OVERHANG;
    for ((x, y, pixel), nearness) in frame.image.enumerate_pixels_mut().zip(&mut frame.nearness) {
        let [start, end] = [view.near, far].map(|depth| view.eye + view.ray(x, y) * depth);
        let sighting = match (bsp.brushes(), bsp.game.hulls.get(hull)) {
            (Some(_), Some(hull)) => among_brushes(bsp, hull, start, end),
            _ => in_tree(bsp, hull, start, end),
        };
        let Some((plane, fraction)) = sighting else { continue };
        pixel.0 = bytes(colour_of_plane(&plane) * facing_shade(plane.normal));
        *nearness = (1.0 / (view.near + (far - view.near) * fraction)) as f32;
    }
}

fn in_tree(bsp: &Bsp, hull: usize, start: DVec3, end: DVec3) -> Option<Sighting> {
    let mut in_the_open = false;
    let enters_solid = |contents| {
        let solid = contents == Contents::SOLID || contents == Contents::SKY;
        in_the_open |= !solid;
        solid && in_the_open
    };
    let hit = bsp.hull(0, hull).trace(start, end, enters_solid)?;
    Some((hit.plane?, hit.fraction))
}

fn among_brushes(bsp: &Bsp, hull: &Hull, start: DVec3, end: DVec3) -> Option<Sighting> {
    let (way, length) = (end - start).normalize_and_length();
    // The space outside the map holds no brushes, but the draw tree has it as solid.
    let room_beyond = |gone: f64| {
        let tree = bsp.hull(0, Game::POINT_HULL);
        let room = tree.trace(start + way * gone, end, |contents| contents != Contents::SOLID)?;
        Some(gone + (length - gone) * room.fraction)
    };
    let (mut gone, mut piece, mut step) = (room_beyond(0.0)?, FIRST_PIECE, WADING_STEP);
    while gone < length {
        let [from, to] = [gone, gone + piece].map(|distance| start + way * distance);
        match bsp.trace(0, &hull.bounds, from, to, hull.stopped_by()).map(|hit| (hit.plane, hit.fraction)) {
            Some((Some(plane), fraction)) => return Some((plane, (gone + piece * fraction) / length)),
            Some((None, _)) => {
                gone = room_beyond(gone + step)?;
                // The steps grow, so that no brush is too thick to get through.
                step *= STEP_GROWTH;
            }
            None => (gone, piece) = (gone + piece, 2.0 * piece),
        }
    }
    None
}

/// A pale colour that goes by where a plane lies, not by its number, so that two builds agree on it.
fn colour_of_plane(plane: &Plane) -> Vec3 {
    const NORMAL_WEIGHTS: DVec3 = DVec3::new(331.0, 617.0, 953.0);
    const STEPS_IN_A_UNIT: f64 = 8.0;
    let name = (plane.normal.dot(NORMAL_WEIGHTS) + plane.dist * STEPS_IN_A_UNIT).round() as i32;
    (colour_of(name as u32) + 255.0) / 2.0
}
