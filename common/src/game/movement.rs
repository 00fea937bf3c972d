//! How each game's players move.

/// The constants of a player's movement, in units and seconds.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Movement {
    /// The fastest run.
    pub top_speed: f64,
    /// How many times the wished speed is gained in a second.
    pub acceleration: f64,
    /// The same in the air.
    pub air_acceleration: f64,
    /// In the air, speed is gained only up to this much along the wished direction.
    pub air_control: f64,
    /// How many times its speed a sliding player loses in a second.
    pub friction: f64,
    /// How many times greater friction is at a ledge.
    pub ledge_friction: f64,
    /// Below this speed friction stops easing off, so that the player comes to rest.
    pub stop_speed: f64,
    /// Downward acceleration.
    pub gravity: f64,
    /// The upward speed that a jump starts with.
    pub jump_speed: f64,
    /// The highest stair.
    pub step_height: f64,
    /// The share of the wished speed that a swimmer gets.
    pub swim_share: f64,
    /// A swimmer's friction, for each of the feet, waist and eyes that is under.
    pub water_friction: f64,
    /// The upward speed of a swimmer's leap onto a bank.
    pub leap_speed: f64,
    /// The speed up and down a ladder, if the game has ladders.
    pub ladder_speed: Option<f64>,
    /// The speed with which a teleporter throws the player out.
    pub teleport_speed: f64,
    /// How far above its target a teleporter puts the origin of the player's hull.
    pub teleport_lift: f64,
    /// How much higher still, if the target is an `info_teleport_destination`.
    pub destination_lift: f64,
}

/// QuakeWorld's.
pub(super) const QUAKE: Movement = Movement {
    top_speed: 320.0,
    acceleration: 10.0,
    air_acceleration: 10.0,
    air_control: 30.0,
    friction: 4.0,
    ledge_friction: 2.0,
    stop_speed: 100.0,
    gravity: 800.0,
    jump_speed: 270.0,
    step_height: 18.0,
    swim_share: 0.7,
    water_friction: 4.0,
    leap_speed: 310.0,
    ladder_speed: None,
    teleport_speed: 300.0,
    teleport_lift: 0.0,
    destination_lift: 27.0,
};

/// That of the fastest class, running.
pub(super) const HEXEN_2: Movement = Movement { top_speed: 400.0, teleport_lift: 24.0, ..QUAKE };

/// A jump rises 45 units, and a teleporter's target marks the feet.
pub(super) const HALF_LIFE: Movement = Movement {
    jump_speed: 268.328,
    swim_share: 0.8,
    ladder_speed: Some(200.0),
    teleport_speed: 0.0,
    teleport_lift: 37.0,
    destination_lift: 0.0,
    ..QUAKE
};

pub(super) const QUAKE_2: Movement = Movement {
    top_speed: 300.0,
    air_acceleration: 1.0,
    air_control: 300.0,
    friction: 6.0,
    ledge_friction: 1.0,
    swim_share: 0.5,
    water_friction: 1.0,
    leap_speed: 350.0,
    ladder_speed: Some(200.0),
    teleport_speed: 0.0,
    teleport_lift: 10.0,
    destination_lift: 0.0,
    ..QUAKE
};

pub(super) const QUAKE_3: Movement = Movement {
    top_speed: 320.0,
    air_control: 320.0,
    ladder_speed: None,
    teleport_speed: 400.0,
    teleport_lift: 1.0,
    ..QUAKE_2
};
