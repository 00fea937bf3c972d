//! Where to take a change's picture from.

use crate::diff::options::Aspect;
use crate::finding::Finding;
use brushwork_common::game::{Contents, ContentsMask};
use brushwork_common::math::Bounds;
use brushwork_common::{Bsp, Level, math};
use brushwork_render::Camera;
use glam::DVec3;

/// How far back a picture is taken from, where there is room.
const STAND_OFF: f64 = 192.0;

/// The camera goes this share of the way to a wall behind it.
const SHORT_OF_WALL: f64 = 0.9;

/// With less than this share of the way free in both builds, it is enough that one leaves room.
const LEAST_ROOM: f64 = 0.1;

const DIRECTIONS_TRIED: usize = 64;

/// The cosine of the best angle between the line of sight and a surface's normal.
const BEST_ANGLE: f64 = 0.8;

/// An entity is best seen from a little above.
const BEST_ELEVATION: f64 = 0.3;

/// A direction is worth its room, times this less how far it is from the best angle.
const WORTH_AT_BEST: f64 = 1.2;

/// Stands back from a place as far as both builds leave room, so that it shows with its surroundings.
pub(super) fn camera_for(builds: [&Level; 2], aspect: Aspect, finding: &Finding, place: DVec3) -> Camera {
    let near = finding.seen_from.map_or(place, DVec3::from);
    if aspect == Aspect::Pvs {
        return Camera::looking_at(near, place);
    }
    // Where collision is by brushes, a picture shows the walls themselves.
    let hull =
        if finding.model == 0 && builds[0].bsp.brushes().is_none() { finding.hull.unwrap_or(0) } else { 0 };
    let (facing, best_angle) = match (near - place).try_normalize() {
        Some(normal) => (normal, BEST_ANGLE),
        None => (DVec3::Z, BEST_ELEVATION),
    };
    let worth = |&(way, room): &(DVec3, f64)| room * (WORTH_AT_BEST - (way.dot(facing) - best_angle).abs());
    let best = |join: fn(f64, f64) -> f64| {
        let ways = (0..DIRECTIONS_TRIED).map(|way| math::spiral_direction(way, DIRECTIONS_TRIED));
        let rooms = ways.map(|way| {
            let [new, old] = builds.map(|build| room(build.bsp, hull, near, way * STAND_OFF));
            (way, join(new, old))
        });
        rooms.max_by(|a, b| worth(a).total_cmp(&worth(b))).expect("some directions are tried")
    };
    let (mut way, mut room) = best(f64::min);
    if room <= LEAST_ROOM {
        (way, room) = best(f64::max);
    }
    Camera::looking_at(near + way * STAND_OFF * room, place)
}

/// The share of a step back that a camera can take.
fn room(bsp: &Bsp, hull: usize, from: DVec3, step: DVec3) -> f64 {
    let mut medium = None;
    let stops = |contents| {
        // A place that has become solid, or was, is left on the way out.
        if medium.is_none() && contents != Contents::SOLID {
            medium = Some(contents);
        }
        // A liquid's surface hides what is beyond it as a wall does.
        medium.is_some_and(|medium| contents != medium || contents == Contents::SKY)
    };
    let mut free = bsp.hull(0, hull).trace(from, from + step, stops).map_or(1.0, |hit| hit.fraction);
    // Quake III's tree knows nothing of detail and patches.
    if bsp.mesh_faces().is_some()
        && let Some(hit) = bsp.trace(0, &Bounds::of([DVec3::ZERO]), from, from + step, ContentsMask::SOLID)
        && hit.plane.is_some()
    {
        free = free.min(hit.fraction);
    }
    let share = SHORT_OF_WALL * free;
    if bsp.hull(0, hull).contents_at(from + step * share) == Contents::SOLID { 0.0 } else { share }
}
