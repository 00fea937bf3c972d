//! One tick: footing, jumping, friction and acceleration.

use super::physics::TICK;
use super::player::{Command, Player, WAIST_DEEP};
use super::world::World;
use brushwork_common::game::Contents;
use brushwork_common::math::direction;
use glam::DVec3;

/// A player who is slower than this has stopped.
const AT_REST: f64 = 1.0;
/// A floor this near below the soles is stood on, and liquid this far above them wets them.
const TOUCH: f64 = 1.0;
/// A player whose fall is cut to less than this share is wedged between slopes.
const WEDGED: f64 = 0.05;
/// The ways, along each level axis, in which a player in solid is tried.
const NUDGES: [f64; 3] = [0.0, -1.0, 1.0];

impl World<'_> {
    /// The player one [`TICK`] later.
    #[must_use]
    pub fn step(&self, before: &Player, command: &Command) -> Player {
        let mut player = Player { teleported: None, on_ladder: false, ..*before };
        self.find_footing(&mut player);
        self.climb_out(&mut player, command);
        self.jump(&mut player, command);
        self.apply_friction(&mut player);
        match self.ladder_velocity(&player, command) {
            Some(velocity) => player = self.slide(Player { velocity, on_ladder: true, ..player }),
            None => self.travel(&mut player, command),
        }
        player.origin = self.room_near(player.origin).unwrap_or(before.origin);
        if let Some(teleporter) = self.teleporter_at(player.origin) {
            player.origin = teleporter.destination;
            player.velocity = direction(teleporter.yaw, 0.0) * self.physics.teleport_speed;
            player.teleported = Some(teleporter.yaw);
        } else if let Some(pad) = self.jump_pads.iter().find(|pad| pad.reach.contains(player.origin)) {
            player.velocity = pad.velocity;
        }
        self.find_footing(&mut player);
        player
    }

    /// The place itself if the player fits there, or else one beside it or up to a step above. Rounding can
    /// end a move on the wrong side of a wall's plane, and mappers sink destinations into the floor.
    fn room_near(&self, origin: DVec3) -> Option<DVec3> {
        for lift in 0..=self.physics.step_height as u32 {
            for x in NUDGES {
                for y in NUDGES {
                    let place = origin + DVec3::new(x, y, lift.into());
                    if self.fits(place) {
                        return Some(place);
                    }
                }
            }
        }
        None
    }

    fn find_footing(&self, player: &mut Player) {
        let physics = &self.physics;
        let below = self.trace(player.origin, player.origin - DVec3::Z * TOUCH);
        player.on_ground = player.velocity.z <= physics.take_off_speed
            && below.normal.z > 0.0
            && (below.normal.z >= physics.floor_normal || self.is_wedged(below.end));
        if player.on_ground {
            player.origin = below.end;
            player.climbing_out = false;
        }
        let heights = [TOUCH - physics.feet, physics.waist, physics.eye_height];
        let wet =
            heights.iter().take_while(|&&height| self.contents_above(player.origin, height).is_liquid());
        player.water_level = wet.count() as u8;
    }

    /// Slopes too steep to stand on can hold a player between them, who could otherwise never jump out.
    fn is_wedged(&self, origin: DVec3) -> bool {
        let falling = Player { velocity: DVec3::NEG_Z * (TOUCH / TICK), ..Player::at(origin) };
        origin.z - self.slide(falling).origin.z < WEDGED * TOUCH
    }

    fn contents_above(&self, point: DVec3, height: f64) -> Contents {
        self.contents(point + DVec3::Z * height)
    }

    /// A swimmer at the surface who faces a low bank leaps onto it.
    fn climb_out(&self, player: &mut Player, command: &Command) {
        let physics = &self.physics;
        let is_diving = player.velocity.z < -physics.take_off_speed;
        if player.water_level == WAIST_DEEP && !player.climbing_out && !is_diving {
            let ahead = direction(command.yaw, 0.0);
            let bank = player.origin + ahead * physics.bank_reach;
            let [low, high] = physics.bank_heights.map(|height| self.contents_above(bank, height));
            if low == Contents::SOLID && high == Contents::EMPTY {
                let [forward, up] = physics.leap_speeds;
                player.velocity = (ahead * forward).with_z(up);
                player.climbing_out = true;
                player.jump_held = true;
            }
        }
        if player.velocity.z <= 0.0 {
            player.climbing_out = false;
        }
    }

    fn jump(&self, player: &mut Player, command: &Command) {
        let physics = &self.physics;
        if !command.jump {
            player.jump_held = false;
        } else if player.swims() && !player.climbing_out {
            player.on_ground = false;
            player.velocity.z = match self.contents_above(player.origin, TOUCH - physics.feet) {
                Contents::WATER => physics.water_rise,
                Contents::SLIME => physics.slime_rise,
                _ => physics.lava_rise,
            };
        } else if player.on_ground && !player.jump_held {
            player.velocity.z += physics.jump_speed;
            player.on_ground = false;
            player.jump_held = true;
        }
    }

    fn apply_friction(&self, player: &mut Player) {
        if player.climbing_out {
            return;
        }
        let speed = player.velocity.length();
        if speed < AT_REST {
            player.velocity = DVec3::Z * player.velocity.z;
        } else {
            player.velocity *= (speed - self.drag(player, speed) * TICK).max(0.0) / speed;
        }
    }

    /// The speed that friction takes in a second.
    fn drag(&self, player: &Player, speed: f64) -> f64 {
        let physics = &self.physics;
        if player.swims() {
            return speed * physics.water_friction * f64::from(player.water_level);
        }
        if !player.on_ground {
            return 0.0;
        }
        let ahead = player.origin + player.velocity * (physics.half_width / speed);
        let toes = ahead.with_z(player.origin.z - physics.feet);
        let at_ledge = self.trace(toes, toes - DVec3::Z * physics.ledge_drop).fraction == 1.0;
        speed.max(physics.stop_speed) * physics.friction * if at_ledge { physics.ledge_friction } else { 1.0 }
    }

    /// A player who faces a ladder climbs by going ahead, hangs when idle, and lets go by going back.
    fn ladder_velocity(&self, player: &Player, command: &Command) -> Option<DVec3> {
        let physics = &self.physics;
        if self.ladders.is_empty() || command.forward < 0.0 {
            return None;
        }
        let ahead = direction(command.yaw, 0.0);
        let hands = player.origin + ahead * physics.ladder_reach;
        let mut rise = command.forward.min(physics.ladder_speed);
        if command.pitch > physics.ladder_pitch {
            rise = -rise;
        }
        if (player.on_ground && rise <= 0.0) || !self.ladders.iter().any(|ladder| ladder.contains(hands)) {
            return None;
        }
        let drift = |speed: f64| speed.clamp(-physics.ladder_drift, physics.ladder_drift);
        let across =
            ahead * drift(command.forward) + direction(command.yaw - 90.0, 0.0) * drift(command.side);
        Some(across.with_z(rise))
    }

    fn travel(&self, player: &mut Player, command: &Command) {
        let physics = &self.physics;
        let ahead = direction(command.yaw, if player.swims() { -command.pitch } else { 0.0 });
        let wish = ahead * command.forward + direction(command.yaw - 90.0, 0.0) * command.side;
        let capped = |wish: DVec3| wish * (physics.top_speed / wish.length().max(physics.top_speed));
        if player.swims() {
            let idle = command.forward == 0.0 && command.side == 0.0 && command.up == 0.0;
            let rise = if idle { -physics.sink_speed } else { command.up };
            let wish = capped(wish + DVec3::Z * rise) * physics.swim_share;
            accelerate(player, wish, physics.top_speed, physics.acceleration);
            *player = self.swim(*player);
        } else if player.on_ground {
            player.velocity.z = 0.0;
            accelerate(player, capped(wish), physics.top_speed, physics.acceleration);
            *player = self.walk(*player);
        } else {
            accelerate(player, capped(wish), physics.air_control, physics.air_acceleration);
            player.velocity.z -= physics.gravity * TICK;
            *player = self.slide(*player);
        }
    }
}

/// Gains speed along `wish` until the player has `most` of it.
fn accelerate(player: &mut Player, wish: DVec3, most: f64, acceleration: f64) {
    let speed = wish.length();
    if speed > 0.0 && !player.climbing_out {
        let way = wish / speed;
        let lacking = speed.min(most) - player.velocity.dot(way);
        player.velocity += way * lacking.min(acceleration * speed * TICK).max(0.0);
    }
}
