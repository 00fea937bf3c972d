//! Places from which to look at a leak.

use brushwork_common::game::Contents;
use brushwork_common::math::spiral_direction;
use brushwork_common::{Bsp, Game};
use glam::DVec3;

/// How far from its target an eye is put, if there is room.
const DISTANCE: f64 = 192.0;
const DIRECTIONS: usize = 48;
/// A crack runs through its wall, so its middle is hidden from most sides, by up to this much.
const MOST_HIDDEN: f64 = 24.0;
/// The room that an eye needs behind it.
const ELBOW_ROOM: f64 = 8.0;
const BEYOND_THE_MAP: f64 = 1e5;

/// A place from which an entity in the void is seen with the map behind it.
pub(super) fn from_outside(bsp: &Bsp, target: DVec3) -> DVec3 {
    let outward = (target - bsp.models[0].bounds.centre()).normalize_or(DVec3::X);
    // From a little to one side, the trail is not seen end on.
    let eye = target + (outward + outward.any_orthonormal_vector() / 2.0).normalize() * DISTANCE;
    if obstruction(bsp, eye, target).is_none() { eye } else { from_inside(bsp, target) }
}

/// Of the places from which a point is in sight, the one that is most enclosed, and then far and level.
pub(crate) fn from_inside(bsp: &Bsp, target: DVec3) -> DVec3 {
    let directions = || (0..DIRECTIONS).map(|index| spiral_direction(index, DIRECTIONS));
    let (mut best_eye, mut best_merit) = (target - DVec3::X * DISTANCE, f64::MIN);
    for way in directions() {
        for share in [1.0, 0.5, 0.25] {
            let eye = target + way * (DISTANCE * share);
            let hidden = obstruction(bsp, eye, target).map_or(0.0, |at| (1.0 - at) * DISTANCE * share);
            if hidden >= MOST_HIDDEN || obstruction(bsp, eye, eye + way * ELBOW_ROOM).is_some() {
                continue;
            }
            let walls =
                directions().filter(|&out| obstruction(bsp, eye, eye + out * BEYOND_THE_MAP).is_some());
            // Each of the lesser merits is worth a few walls.
            let merit = walls.count() as f64 + 4.0 * share - 2.0 * way.z.abs() - 3.0 * hidden / MOST_HIDDEN;
            if merit > best_merit {
                (best_eye, best_merit) = (eye, merit);
            }
        }
    }
    best_eye
}

/// How far along a line of sight it is blocked, from 0 to 1.
fn obstruction(bsp: &Bsp, from: DVec3, to: DVec3) -> Option<f64> {
    let hit = bsp
        .hull(0, Game::POINT_HULL)
        .trace(from, to, |contents| matches!(contents, Contents::SOLID | Contents::SKY))?;
    Some(hit.fraction)
}
