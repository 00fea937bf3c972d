//! Carries a player's velocity out against the hull: along walls, and up steps.

use super::physics::TICK;
use super::player::Player;
use super::world::{Stop, World};
use crate::trace::BACK_OFF;
use glam::DVec3;
use smallvec::SmallVec;

/// The most surfaces that one move is turned by.
const MOST_BUMPS: usize = 5;
/// A speed into a surface that is only rounding.
const GRAZING_SPEED: f64 = 1e-6;
/// Planes whose normals' cross product is shorter than this are parallel, and make no crease.
const PARALLEL: f64 = 1e-9;

impl World<'_> {
    /// Slides along the floor, and again from a step higher, and takes whichever gets further.
    pub(super) fn walk(&self, start: Player) -> Player {
        let straight = self.trace(start.origin, start.origin + start.velocity * TICK);
        if straight.fraction == 1.0 {
            return Player { origin: straight.end, ..start };
        }
        let step = DVec3::Z * self.physics.step_height;
        let low = self.slide(start);
        let high = self.slide(Player { origin: self.trace(start.origin, start.origin + step).end, ..start });
        let landing = self.trace(high.origin, high.origin - step);
        let gain = |origin: DVec3| (origin - start.origin).with_z(0.0).length_squared();
        if landing.normal.z < self.physics.floor_normal || gain(landing.end) < gain(low.origin) {
            return low;
        }
        Player { origin: landing.end, velocity: high.velocity.with_z(low.velocity.z), ..high }
    }

    /// A swimmer comes down on its goal from just over a step above it, if there is room.
    pub(super) fn swim(&self, player: Player) -> Player {
        let goal = player.origin + player.velocity * TICK;
        let descent = self.trace(goal + DVec3::Z * (self.physics.step_height + 1.0), goal);
        if descent.stuck { self.slide(player) } else { Player { origin: descent.end, ..player } }
    }

    /// Moves for a tick, turned along each surface in the way.
    pub(super) fn slide(&self, start: Player) -> Player {
        let Player { mut origin, mut velocity, .. } = start;
        let mut time = TICK;
        let mut touching: SmallVec<[DVec3; MOST_BUMPS]> = SmallVec::new();
        for _ in 0..MOST_BUMPS {
            let stop = self.trace(origin, origin + velocity * time);
            if stop.stuck {
                velocity = DVec3::ZERO;
                break;
            }
            // Only a real move leaves the earlier surfaces behind. In a corner all of them hold at once.
            if (stop.end - origin).length() > BACK_OFF {
                touching.clear();
            }
            origin = self.stand_off(&stop);
            if stop.fraction == 1.0 {
                break;
            }
            touching.push(stop.normal);
            time -= time * stop.fraction;
            velocity = deflected(start.velocity, &touching);
        }
        // A leap out of liquid keeps pressing on the bank until it is over the top.
        Player { origin, velocity: if start.climbing_out { start.velocity } else { velocity }, ..start }
    }

    /// Moves that end short of a wall can creep ever nearer to it, until rounding decides which side the
    /// player is on. So each bump renews the gap.
    fn stand_off(&self, stop: &Stop) -> DVec3 {
        if stop.gap >= BACK_OFF / 2.0 {
            return stop.end;
        }
        self.trace(stop.end, stop.end + stop.normal * (BACK_OFF - stop.gap)).end
    }
}

/// The most of a velocity that enters none of the planes: along one of them, or along the crease of two.
fn deflected(velocity: DVec3, normals: &[DVec3]) -> DVec3 {
    let mut best = DVec3::ZERO;
    let mut consider = |along: DVec3| {
        let is_free = normals.iter().all(|&normal| along.dot(normal) > -GRAZING_SPEED);
        if is_free && along.length_squared() > best.length_squared() {
            best = along;
        }
    };
    for (index, &normal) in normals.iter().enumerate() {
        // A BSP's normals are of unit length only to single precision.
        consider(velocity - normal * (velocity.dot(normal) / normal.length_squared()));
        for &earlier in &normals[..index] {
            let crease = earlier.cross(normal);
            if crease.length() > PARALLEL {
                consider(crease * (velocity.dot(crease) / crease.length_squared()));
            }
        }
    }
    best
}
