//! The numbers that shape the player's movement. The exported page gets them as data.

use brushwork_common::Game;
use brushwork_common::game::Movement;
use serde::Serialize;

/// The seconds that one [`Command`](super::Command) lasts.
pub const TICK: f64 = 1.0 / 72.0;

/// Lengths are in units, and speeds in units a second.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Physics {
    /// The same as [`TICK`].
    pub tick: f64,
    /// From the origin down to the soles.
    pub feet: f64,
    /// From the origin up to the middle of the box.
    pub waist: f64,
    /// From the origin up to the eye.
    pub eye_height: f64,
    /// From the origin to a side of the box.
    pub half_width: f64,

    /// The fastest that a player can wish to go.
    pub top_speed: f64,
    /// How many times the wished speed is gained in a second.
    pub acceleration: f64,
    /// The same in the air.
    pub air_acceleration: f64,
    /// In the air, speed is gained only up to this much along the wished direction.
    pub air_control: f64,
    /// How many times the speed is lost in a second.
    pub friction: f64,
    /// Below this speed friction stops easing off, so that the player comes to rest.
    pub stop_speed: f64,
    /// A drop of this much just ahead is a ledge.
    pub ledge_drop: f64,
    /// How many times greater friction is at a ledge.
    pub ledge_friction: f64,
    /// The speed gained in a second's fall.
    pub gravity: f64,
    /// The upward speed that a jump adds.
    pub jump_speed: f64,
    /// Rising faster than this, the player has left the ground.
    pub take_off_speed: f64,
    /// The highest step that is walked up.
    pub step_height: f64,
    /// The least upward part of a floor's normal.
    pub floor_normal: f64,
    /// The speed with which a teleporter throws the player out.
    pub teleport_speed: f64,

    /// The share of the wished speed that a swimmer gets.
    pub swim_share: f64,
    /// A swimmer's friction, for each level of water.
    pub water_friction: f64,
    /// The downward speed that an idle swimmer wishes for.
    pub sink_speed: f64,
    /// How fast the jump key lifts a swimmer in water.
    pub water_rise: f64,
    /// The same in slime.
    pub slime_rise: f64,
    /// The same in lava.
    pub lava_rise: f64,
    /// How far ahead a swimmer feels for a bank.
    pub bank_reach: f64,
    /// A swimmer leaps onto a bank whose top lies between these heights above the origin.
    pub bank_heights: [f64; 2],
    /// The speed of that leap, ahead and up.
    pub leap_speeds: [f64; 2],

    /// The speed up and down a ladder.
    pub ladder_speed: f64,
    /// The most speed across a ladder, and into it.
    pub ladder_drift: f64,
    /// How far ahead a player feels for a ladder.
    pub ladder_reach: f64,
    /// A climber who looks more degrees than this below the horizon goes down.
    pub ladder_pitch: f64,
}

impl Physics {
    /// The game's own numbers, and QuakeWorld's for the finer points.
    pub(super) fn of(game: &Game, movement: &Movement) -> Self {
        let player = game.player();
        Self {
            tick: TICK,
            feet: -player.min.z,
            waist: player.centre().z,
            eye_height: game.eye_height,
            half_width: player.max.x,
            top_speed: movement.top_speed,
            acceleration: movement.acceleration,
            air_acceleration: movement.air_acceleration,
            air_control: movement.air_control,
            friction: movement.friction,
            stop_speed: movement.stop_speed,
            ledge_drop: 34.0,
            ledge_friction: movement.ledge_friction,
            gravity: movement.gravity,
            jump_speed: movement.jump_speed,
            take_off_speed: 180.0,
            step_height: movement.step_height,
            floor_normal: 0.7,
            teleport_speed: movement.teleport_speed,
            swim_share: movement.swim_share,
            water_friction: movement.water_friction,
            sink_speed: 60.0,
            water_rise: 100.0,
            slime_rise: 80.0,
            lava_rise: 50.0,
            bank_reach: 24.0,
            bank_heights: [8.0, 32.0],
            leap_speeds: [50.0, movement.leap_speed],
            ladder_speed: movement.ladder_speed.unwrap_or_default(),
            ladder_drift: 25.0,
            ladder_reach: 2.0,
            ladder_pitch: 15.0,
        }
    }
}
