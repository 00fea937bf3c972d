//! One row of rules for each game, and the limits that all of them share.

mod contents;
mod drawing;
mod movement;
pub mod palette;

pub use contents::{Contents, ContentsMask};
pub use drawing::Drawing;
pub use movement::Movement;

use crate::math::Bounds;
use crate::{Error, ErrorKind, Result};
use glam::DVec3;
use palette::Palette;

/// Texels between two luxels.
pub const LUXEL_SIZE: f64 = 16.0;

/// The most texels that a lit face may span in the original engines.
pub const MAX_FACE_EXTENT: u32 = 256;

/// The most vertices that every engine accepts on any face.
pub const MAX_FACE_VERTICES: usize = 60;

/// The longest name of a texture in a WAD, in bytes.
pub const MAX_TEXTURE_NAME: usize = 15;

/// The farthest that a brush may reach from the origin, on any axis.
pub const MAX_COORDINATE: f64 = 1_000_000.0;

/// The rules of one game.
#[derive(Debug)]
pub struct Game {
    /// As players write it.
    pub name: &'static str,
    /// As `brushwork.toml` writes it.
    pub key: &'static str,
    /// The flag that has qbsp compile for it, if it needs one.
    pub flag: Option<&'static str>,
    /// The folder of its own files, beside which mods have theirs.
    pub base_folder: &'static str,
    /// The boxes that move through its maps, from a point on. A game with clip hulls has a hull for each.
    pub hulls: &'static [Hull],
    /// How far the player's eye is above the origin of the player's hull.
    pub eye_height: f64,
    /// How far the origin of the player's hull is above that of the player's entity.
    pub hull_lift: f64,
    /// How its engines draw.
    pub drawing: Drawing,
    /// How its players move.
    pub movement: Movement,
    /// The colours of textures that bring none, if they are known.
    pub palette: Option<&'static Palette>,
    /// What gives a texture its meaning.
    pub materials: MaterialRules,
}

/// A box that moves through a map.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hull {
    /// What has this size.
    pub name: &'static str,
    /// About its origin.
    pub bounds: Bounds,
}

/// What gives a texture its meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MaterialRules {
    /// Its name, by Quake's prefixes.
    QuakeNames,
    /// Its name, by Quake's prefixes and those that Half-Life adds.
    HalfLifeNames,
    /// Flags that the BSP holds.
    Flags,
}

const fn hull(name: &'static str, min: [f64; 3], max: [f64; 3]) -> Hull {
    Hull { name, bounds: Bounds { min: DVec3::from_array(min), max: DVec3::from_array(max) } }
}

const POINT: Hull = hull("point", [0.0; 3], [0.0; 3]);
const QUAKE_PLAYER: Hull = hull("player", [-16.0, -16.0, -24.0], [16.0, 16.0, 32.0]);

/// Quake, with QuakeWorld's movement.
pub static QUAKE: Game = Game {
    name: "Quake",
    key: "quake",
    flag: None,
    base_folder: "id1",
    hulls: &[POINT, QUAKE_PLAYER, hull("large", [-32.0, -32.0, -24.0], [32.0, 32.0, 64.0])],
    eye_height: 22.0,
    hull_lift: 0.0,
    drawing: drawing::QUAKE,
    movement: movement::QUAKE,
    palette: Some(&palette::PALETTE),
    materials: MaterialRules::QuakeNames,
};

/// Hexen II. The last two hulls have the mission pack's sizes, which today's compilers build.
pub static HEXEN_2: Game = Game {
    name: "Hexen II",
    key: "hexen2",
    flag: Some("-hexen2"),
    base_folder: "data1",
    hulls: &[
        POINT,
        QUAKE_PLAYER,
        hull("scorpion", [-24.0, -24.0, -20.0], [24.0, 24.0, 20.0]),
        hull("crouching", [-16.0, -16.0, -12.0], [16.0, 16.0, 16.0]),
        hull("small", [-8.0; 3], [8.0; 3]),
        hull("large", [-28.0, -28.0, -40.0], [28.0, 28.0, 40.0]),
    ],
    eye_height: 26.0,
    hull_lift: 24.0,
    drawing: drawing::HEXEN_2,
    movement: movement::HEXEN_2,
    palette: Some(&palette::HEXEN_2),
    materials: MaterialRules::QuakeNames,
};

/// Half-Life.
pub static HALF_LIFE: Game = Game {
    name: "Half-Life",
    key: "halflife",
    flag: Some("-hlbsp"),
    base_folder: "valve",
    hulls: &[
        POINT,
        hull("player", [-16.0, -16.0, -36.0], [16.0, 16.0, 36.0]),
        hull("large", [-32.0; 3], [32.0; 3]),
        hull("crouching", [-16.0, -16.0, -18.0], [16.0, 16.0, 18.0]),
    ],
    eye_height: 28.0,
    hull_lift: 0.0,
    drawing: drawing::HALF_LIFE,
    movement: movement::HALF_LIFE,
    palette: None,
    materials: MaterialRules::HalfLifeNames,
};

/// Quake II. The large box is a tank's.
pub static QUAKE_2: Game = Game {
    name: "Quake II",
    key: "quake2",
    flag: Some("-q2bsp"),
    base_folder: "baseq2",
    hulls: &[
        POINT,
        QUAKE_PLAYER,
        hull("large", [-32.0, -32.0, -16.0], [32.0, 32.0, 72.0]),
        hull("crouching", [-16.0, -16.0, -24.0], [16.0, 16.0, 4.0]),
    ],
    eye_height: 22.0,
    hull_lift: 0.0,
    drawing: drawing::QUAKE_2,
    movement: movement::QUAKE_2,
    palette: Some(&palette::QUAKE_2),
    materials: MaterialRules::Flags,
};

/// Quake III.
pub static QUAKE_3: Game = Game {
    name: "Quake III",
    key: "quake3",
    flag: None,
    base_folder: "baseq3",
    hulls: &[
        POINT,
        hull("player", [-15.0, -15.0, -24.0], [15.0, 15.0, 32.0]),
        hull("crouching", [-15.0, -15.0, -24.0], [15.0, 15.0, 16.0]),
    ],
    eye_height: 26.0,
    hull_lift: 0.0,
    drawing: drawing::QUAKE_3,
    movement: movement::QUAKE_3,
    palette: None,
    materials: MaterialRules::Flags,
};

impl Hull {
    /// The contents that stop it, where collision is by brushes.
    pub fn stopped_by(&self) -> ContentsMask {
        match self.name {
            "point" => ContentsMask::STOPS_SHOT,
            "player" | "crouching" => ContentsMask::STOPS_PLAYER,
            _ => ContentsMask::STOPS_MONSTER,
        }
    }
}

impl Game {
    /// The number of the hull that is a point. It is the draw tree.
    pub const POINT_HULL: usize = 0;

    /// The number of a standing player's hull, in every game.
    pub const PLAYER_HULL: usize = 1;

    /// A standing player's box.
    pub fn player(&self) -> Bounds {
        self.hulls[Self::PLAYER_HULL].bounds
    }

    /// The game of a name, however it is spaced and numbered: `quake2`, `Quake 2` or `Quake II`.
    pub fn named(name: &str) -> Option<&'static Self> {
        let letters = |name: &str| name.replace(|letter: char| !letter.is_alphanumeric(), "").to_lowercase();
        let name = letters(name);
        let games = [&QUAKE, &HEXEN_2, &HALF_LIFE, &QUAKE_2, &QUAKE_3];
        games.into_iter().find(|game| game.key == name || letters(game.name) == name)
    }

    /// Refuses Quake III, for one of the compilers of the earlier games.
    pub fn refuse_quake3(&self, program: &str) -> Result<()> {
        if *self != QUAKE_3 {
            return Ok(());
        }
        let message = format!("this is a {} BSP, which {program} does not take; use q3map2", self.name);
        Err(Error::new(ErrorKind::Unsupported, message))
    }
}

impl PartialEq for Game {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Default for &'static Game {
    fn default() -> Self {
        &QUAKE
    }
}
