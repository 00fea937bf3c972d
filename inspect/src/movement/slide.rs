//! Carries a player's velocity out against the hull: along walls, and up steps.

use super::{FLOOR, Player, TICK, World};
use glam::DVec3;
use smallvec::SmallVec;

const STEP_HEIGHT: f64 = 18.0;
const MOST_BUMPS: usize = 4;

impl World<'_> {
    /// Slides along the floor, and again from a step higher, and takes whichever gets further.
    pub(super) fn walk(&self, player: &mut Player) {
        let start = *player;
        let straight = self.trace(start.origin, start.origin + start.velocity * TICK);
        if straight.fraction == 1.0 {
            player.origin = straight.end;
            return;
        }
        let low = self.slide(start);
        let lifted = self.trace(start.origin, start.origin + DVec3::Z * STEP_HEIGHT).end;
        let high = self.slide(Player { origin: lifted, ..start });
        let landing = self.trace(high.origin, high.origin - DVec3::Z * STEP_HEIGHT);
        let gain = |origin: DVec3| (origin - start.origin).with_z(0.0).length_squared();
        *player = match landing.normal.z >= FLOOR && gain(landing.end) >= gain(low.origin) {
            true => Player { origin: landing.end, velocity: high.velocity.with_z(low.velocity.z), ..high },
            false => low,
        };
    }

    /// A swimmer comes down on its goal from a step above it, if there is room.
    pub(super) fn swim(&self, player: &mut Player) {
        let goal = player.origin + player.velocity * TICK;
        let descent = self.trace(goal + DVec3::Z * (STEP_HEIGHT + 1.0), goal);
        *player = if descent.stuck { self.slide(*player) } else { Player { origin: descent.end, ..*player } };
    }

    pub(super) fn slide(&self, mut player: Player) -> Player {
        let (wanted, mut time) = (player.velocity, TICK);
        let mut touching: SmallVec<[DVec3; MOST_BUMPS]> = SmallVec::new();
        for _ in 0..MOST_BUMPS {
            let stop = self.trace(player.origin, player.origin + player.velocity * time);
            player.origin = stop.end;
            if stop.fraction == 1.0 {
                break;
            }
            if stop.fraction > 0.0 {
                touching.clear();
            }
            touching.push(stop.normal);
            time -= time * stop.fraction;
            player.velocity = deflected(wanted, &touching);
            // Turning back would make the player shudder in a corner.
            if stop.stuck || player.velocity.dot(wanted) <= 0.0 {
                player.velocity = DVec3::ZERO;
                break;
            }
        }
        if player.climbing_out { Player { velocity: wanted, ..player } } else { player }
    }
}

/// What is left of a velocity along one of the planes, or along the crease of two.
fn deflected(velocity: DVec3, normals: &[DVec3]) -> DVec3 {
    for (index, &normal) in normals.iter().enumerate() {
        let along = velocity - normal * velocity.dot(normal);
        let along = DVec3::select(along.abs().cmplt(DVec3::splat(0.1)), DVec3::ZERO, along);
        if normals.iter().enumerate().all(|(other, normal)| other == index || along.dot(*normal) >= 0.0) {
            return along;
        }
    }
    match *normals {
        [a, b] => a.cross(b) * a.cross(b).dot(velocity),
        _ => DVec3::ZERO,
    }
}
