//! QuakeWorld's player movement, at a fixed time step.
//!
//! [`World::step`] is a pure function, so the same commands from the same state give the same path on every
//! machine. That is what client prediction rests on. The exported page has the same code in JavaScript.

mod outline;
mod slide;
mod world;

pub use world::{Obstacle, Teleporter, World, is_door};

use brushwork_common::game::{Contents, EYE_HEIGHT};
use brushwork_common::math::direction;
use glam::DVec3;
use serde::{Deserialize, Serialize};

/// The seconds that one [`Command`] lasts.
pub const TICK: f64 = 1.0 / 72.0;

pub(crate) const TOP_SPEED: f64 = 320.0;
const ACCELERATION: f64 = 10.0;
/// In the air, speed is gained only up to this much along the wished direction.
const AIR_CONTROL: f64 = 30.0;
const FRICTION: f64 = 4.0;
/// Below this speed friction stops easing off, so that the player comes to rest.
const STOP_SPEED: f64 = 100.0;
const GRAVITY: f64 = 800.0;
const JUMP_SPEED: f64 = 270.0;
/// The least upward part of a floor's normal.
pub(crate) const FLOOR: f64 = 0.7;
/// Rising faster than this, the player has left the ground.
const TAKE_OFF: f64 = 180.0;
const FEET: f64 = 24.0;
const SWIM_SHARE: f64 = 0.7;
const SINK_SPEED: f64 = 60.0;
const CLIMB_OUT_SPEED: f64 = 310.0;
const TELEPORT_SPEED: f64 = 300.0;

/// What the player asks for during one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Command {
    /// Units a second ahead. The total is held to 320.
    pub forward: f64,
    /// Units a second to the right.
    pub side: f64,
    /// Units a second upward, when swimming.
    pub up: f64,
    /// Whether the jump key is down. It must be let go between jumps.
    pub jump: bool,
    /// Degrees below the horizon.
    pub pitch: f64,
    /// Degrees from the x axis toward the y axis.
    pub yaw: f64,
}

/// All that one tick hands to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Player {
    /// 24 units above the soles.
    pub origin: DVec3,
    /// In units a second.
    pub velocity: DVec3,
    /// Whether it stands on a floor.
    pub on_ground: bool,
    /// 0 when dry; 1, 2 and 3 for liquid at the feet, waist and eyes.
    pub water_level: u8,
    /// The yaw of the destination, if the last tick ended in a teleport.
    pub teleported: Option<f64>,
    jump_held: bool,
    /// Whether it is leaping out of liquid, and cannot steer.
    climbing_out: bool,
}

impl Player {
    /// A player at rest.
    pub fn at(origin: DVec3) -> Self {
        Self { origin, ..Self::default() }
    }

    fn swims(&self) -> bool {
        self.water_level >= 2
    }

    /// Gains speed along `wish` until it has `most` of it.
    fn accelerate(&mut self, wish: DVec3, most: f64) {
        let speed = wish.length();
        if speed > 0.0 && !self.climbing_out {
            let way = wish / speed;
            let lacking = speed.min(most) - self.velocity.dot(way);
            self.velocity += way * lacking.min(ACCELERATION * speed * TICK).max(0.0);
        }
    }
}

impl World<'_> {
    /// The player one [`TICK`] later.
    #[must_use]
    pub fn step(&self, player: &Player, command: &Command) -> Player {
        let mut player = Player { teleported: None, ..*player };
        self.find_footing(&mut player);
        self.climb_out(&mut player, command);
        self.jump(&mut player, command);
        self.apply_friction(&mut player);
        self.travel(&mut player, command);
        if let Some(teleporter) = self.teleporter_at(player.origin) {
            player.origin = teleporter.destination;
            player.velocity = direction(teleporter.yaw, 0.0) * TELEPORT_SPEED;
            player.teleported = Some(teleporter.yaw);
        }
        self.find_footing(&mut player);
        player
    }

    fn find_footing(&self, player: &mut Player) {
        let below = self.trace(player.origin, player.origin - DVec3::Z);
        player.on_ground = player.velocity.z <= TAKE_OFF && below.normal.z >= FLOOR;
        if player.on_ground {
            (player.origin, player.climbing_out) = (below.end, false);
        }
        let wet = |height: &f64| self.contents(player.origin + DVec3::Z * *height).is_liquid();
        player.water_level = [1.0 - FEET, 4.0, EYE_HEIGHT].into_iter().take_while(wet).count() as u8;
    }

    /// A swimmer at the surface who faces a low bank leaps onto it.
    fn climb_out(&self, player: &mut Player, command: &Command) {
        if player.water_level == 2 && !player.climbing_out && player.velocity.z >= -TAKE_OFF {
            let ahead = direction(command.yaw, 0.0);
            let bank = |height: f64| self.contents(player.origin + ahead * 24.0 + DVec3::Z * height);
            if bank(8.0) == Contents::SOLID && bank(32.0) == Contents::EMPTY {
                player.velocity = (ahead * 50.0).with_z(CLIMB_OUT_SPEED);
                (player.climbing_out, player.jump_held) = (true, true);
            }
        }
        player.climbing_out &= player.velocity.z > 0.0;
    }

    fn jump(&self, player: &mut Player, command: &Command) {
        player.jump_held &= command.jump;
        if !command.jump || player.climbing_out {
            return;
        }
        if player.swims() {
            player.on_ground = false;
            player.velocity.z = match self.contents(player.origin + DVec3::Z * (1.0 - FEET)) {
                Contents::WATER => 100.0,
                Contents::SLIME => 80.0,
                _ => 50.0,
            };
        } else if player.on_ground && !player.jump_held {
            player.velocity.z += JUMP_SPEED;
            (player.on_ground, player.jump_held) = (false, true);
        }
    }

    fn apply_friction(&self, player: &mut Player) {
        let speed = player.velocity.length();
        let loss = if player.climbing_out {
            return;
        } else if speed < 1.0 {
            player.velocity = DVec3::Z * player.velocity.z;
            return;
        } else if player.swims() {
            speed * FRICTION * f64::from(player.water_level)
        } else if player.on_ground {
            let ahead = (player.origin + player.velocity * (16.0 / speed)).with_z(player.origin.z - FEET);
            let at_ledge = self.trace(ahead, ahead - DVec3::Z * 34.0).fraction == 1.0;
            speed.max(STOP_SPEED) * FRICTION * if at_ledge { 2.0 } else { 1.0 }
        } else {
            return;
        };
        player.velocity *= (speed - loss * TICK).max(0.0) / speed;
    }

    fn travel(&self, player: &mut Player, command: &Command) {
        let ahead = direction(command.yaw, if player.swims() { -command.pitch } else { 0.0 });
        let wish = ahead * command.forward + direction(command.yaw - 90.0, 0.0) * command.side;
        let held = |wish: DVec3| wish * (TOP_SPEED / wish.length().max(TOP_SPEED));
        if player.swims() {
            let idle = command.forward == 0.0 && command.side == 0.0 && command.up == 0.0;
            let rise = if idle { -SINK_SPEED } else { command.up };
            player.accelerate(held(wish + DVec3::Z * rise) * SWIM_SHARE, TOP_SPEED);
            self.swim(player);
        } else if player.on_ground {
            player.velocity.z = 0.0;
            player.accelerate(held(wish), TOP_SPEED);
            self.walk(player);
        } else {
            player.accelerate(held(wish), AIR_CONTROL);
            player.velocity.z -= GRAVITY * TICK;
            *player = self.slide(*player);
        }
    }
}
