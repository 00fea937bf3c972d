//! A player's state, and what the player asks for.

use glam::DVec3;
use serde::{Deserialize, Serialize};

/// The [`Player::water_level`] from which a player swims.
pub(super) const WAIST_DEEP: u8 = 2;

/// What the player asks for during one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Command {
    /// Units a second ahead. The total is held to the top speed.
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
pub struct Player {
    /// The point that the hull is traced with, about the height of the hips.
    pub origin: DVec3,
    /// In units a second.
    pub velocity: DVec3,
    /// Whether it stands on a floor.
    pub on_ground: bool,
    /// Whether it holds on to a ladder.
    pub on_ladder: bool,
    /// 0 when dry; 1, 2 and 3 for liquid at the feet, waist and eyes.
    pub water_level: u8,
    /// The yaw of the destination, if the last tick ended in a teleport.
    pub teleported: Option<f64>,
    /// Whether the jump key has been down since the last jump.
    pub(super) jump_held: bool,
    /// Whether it is leaping out of liquid, and cannot steer.
    pub(super) climbing_out: bool,
}

impl Player {
    /// A player at rest.
    pub fn at(origin: DVec3) -> Self {
        Self { origin, ..Self::default() }
    }

    pub(crate) fn swims(&self) -> bool {
        self.water_level >= WAIST_DEEP
    }
}
