//! What each game's own code makes of each class of entity. A class that is not here is a mod's, and
//! nothing is assumed of it.

mod others;
mod quake;
mod quake2;
mod quake3;

use brushwork_common::game::{HALF_LIFE, HEXEN_2, QUAKE_2, QUAKE_3};
use brushwork_common::light_keys::is_lamp;
use brushwork_common::math::Bounds;
use brushwork_common::{Entity, Game};
use glam::DVec3;

/// The hull that the player moves in, and all else up to 32 units wide.
pub(crate) const SMALL_HULL: usize = 1;

/// How many models Quake loads for any map: the player, weapons in hand, missiles and gibs.
pub(crate) const MODELS_OF_ANY_MAP: usize = 26;

/// What one game's code does with a map's entities.
pub(crate) struct GameCode {
    class_of: fn(&Entity) -> Option<GameClass>,
    /// The spawnflag that leaves an entity out of each of [`GameMode::ALL`], or 0.
    mode_flags: [u32; 4],
    other_filter_flags: u32,
    /// How far above a start a player appears.
    pub player_lift: f64,
    /// Whether a player who is in solid is moved out of it.
    pub rescues_players: bool,
    /// The class that sends a player to its target.
    pub teleporter: &'static str,
    /// The keys that it reads beside Quake's, with spaces between.
    pub keys: &'static str,
}

/// One of a game's classes.
#[derive(Clone, Copy)]
pub(crate) struct GameClass {
    pub role: Role,
    /// The names of the models that it always loads, beyond [`MODELS_OF_ANY_MAP`], with spaces between.
    pub models: &'static str,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    PlayerStart,
    TeleportDestination,
    Camera,
    /// It moves in a hull. One that `walks` is first dropped to the floor.
    Monster {
        hull: usize,
        walks: bool,
    },
    /// It is dropped to the floor. `low_corner` is that of its box, from its origin.
    Item {
        low_corner: DVec3,
    },
    /// A monster with a box of its own, which is dropped to the floor.
    Walker {
        size: Bounds,
    },
    /// An item with a box of its own, which is removed if it starts in solid.
    Dropped {
        size: Bounds,
    },
    /// It is handed to the client, which draws it for ever, and leaves the game.
    Static,
    /// It leaves the game as soon as it is spawned, or never gets there.
    Removed,
    /// A brush model that is drawn and solid.
    Obstacle,
    /// A brush model that is never drawn.
    Trigger,
    /// Anything else that is drawn.
    Prop,
    /// Anything else that is not.
    Marker,
}

/// A door's spawnflag: it starts at the far end of its move.
pub(crate) const START_OPEN: u32 = 1;

impl GameCode {
    pub fn of(game: &Game) -> &'static Self {
        match game {
            _ if *game == HEXEN_2 => &others::HEXEN_2,
            _ if *game == HALF_LIFE => &others::HALF_LIFE,
            _ if *game == QUAKE_2 => &quake2::CODE,
            _ if *game == QUAKE_3 => &quake3::CODE,
            _ => &quake::CODE,
        }
    }

    pub fn class(&self, entity: &Entity) -> Option<GameClass> {
        (self.class_of)(entity)
    }

    pub fn spawns(&self, entity: &Entity, mode: GameMode) -> bool {
        spawnflags(entity) & self.mode_flags[mode as usize] == 0
    }

    /// The spawnflags that leave out an entity of any class.
    pub fn filter_flags(&self) -> u32 {
        self.mode_flags.iter().fold(self.other_filter_flags, |all, flag| all | flag)
    }
}

/// A way to play a map. A spawnflag leaves an entity out of each.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum GameMode {
    Easy,
    Normal,
    Hard,
    Deathmatch,
}

impl GameMode {
    pub const SKILLS: [Self; 3] = [Self::Easy, Self::Normal, Self::Hard];
    pub const ALL: [Self; 4] = [Self::Easy, Self::Normal, Self::Hard, Self::Deathmatch];

    pub fn name(self) -> &'static str {
        match self {
            Self::Easy => "easy",
            Self::Normal => "normal",
            Self::Hard => "hard",
            Self::Deathmatch => "deathmatch",
        }
    }
}

pub(crate) fn spawnflags(entity: &Entity) -> u32 {
    entity.number("spawnflags").unwrap_or(0.0) as u32
}

/// Whether an entity is there only for the compiler to light the map by.
pub(crate) fn is_lamp_or_its_aim(entity: &Entity) -> bool {
    is_lamp(entity) || entity.classname() == "info_null"
}
