//! What is particular to Quake: hull sizes, contents, texture name rules and limits.

use crate::math::Bounds;
use glam::DVec3;

/// The boxes that the hulls stand for: a point, the player and a large monster.
pub const HULLS: &[Bounds] = &[
    Bounds { min: DVec3::ZERO, max: DVec3::ZERO },
    Bounds { min: DVec3::new(-16.0, -16.0, -24.0), max: DVec3::new(16.0, 16.0, 32.0) },
    Bounds { min: DVec3::new(-32.0, -32.0, -24.0), max: DVec3::new(32.0, 32.0, 64.0) },
];

/// How far the player's eye is above the player's origin.
pub const EYE_HEIGHT: f64 = 22.0;

/// Texels between two luxels.
pub const LUXEL_SIZE: f64 = 16.0;

/// The most texels that a lit face may span in the original engines.
pub const MAX_FACE_EXTENT: u32 = 256;

/// The most vertices that every engine accepts on any face.
pub const MAX_FACE_VERTICES: usize = 60;

/// The longest texture name, in bytes.
pub const MAX_TEXTURE_NAME: usize = 15;

/// The widest or tallest texture that is read.
pub const MAX_TEXTURE_SIDE: u32 = 8192;

/// The farthest that a brush may reach from the origin, on any axis.
pub const MAX_COORDINATE: f64 = 1_000_000.0;

/// What fills a leaf, by the number that the engine uses. Mods add numbers of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Contents(pub i32);

impl Contents {
    /// Open air.
    pub const EMPTY: Self = Self(-1);
    /// The only contents that stop a trace.
    pub const SOLID: Self = Self(-2);
    /// Water.
    pub const WATER: Self = Self(-3);
    /// Slime.
    pub const SLIME: Self = Self(-4);
    /// Lava.
    pub const LAVA: Self = Self(-5);
    /// The inside of a sky brush.
    pub const SKY: Self = Self(-6);
    /// Solid in the clip hulls alone. Of all lumps, only the BSPX brush list has it.
    pub const CLIP: Self = Self(-8);

    /// Whether it is water, slime or lava.
    pub fn is_liquid(self) -> bool {
        matches!(self, Self::WATER | Self::SLIME | Self::LAVA)
    }

    /// Its name, in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::EMPTY => "empty",
            Self::SOLID => "solid",
            Self::WATER => "water",
            Self::SLIME => "slime",
            Self::LAVA => "lava",
            Self::SKY => "sky",
            Self::CLIP => "clip",
            _ => "unknown",
        }
    }

    /// The contents that a texture gives its brush.
    pub fn of_texture(name: &[u8]) -> Self {
        match name {
            _ if starts_with(name, "*lava") => Self::LAVA,
            _ if starts_with(name, "*slime") => Self::SLIME,
            [b'*', ..] => Self::WATER,
            _ if starts_with(name, "sky") => Self::SKY,
            _ if name.eq_ignore_ascii_case(b"clip") => Self::CLIP,
            _ => Self::SOLID,
        }
    }
}

impl Default for Contents {
    fn default() -> Self {
        Self::EMPTY
    }
}

/// Whether a name starts with a prefix, in any letter case.
pub fn starts_with(name: &[u8], prefix: &str) -> bool {
    name.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix.as_bytes()))
}

/// Whether a texture's palette index 255 is a hole.
pub fn is_fence(name: &[u8]) -> bool {
    name.starts_with(b"{")
}

/// One frame of an animated texture, which is named `+0name` to `+9name` or `+aname` to `+jname`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Frame<'a> {
    /// Whether it is in the lettered cycle, which an entity's frame selects.
    pub alternate: bool,
    /// Its place in its cycle, 0 to 9.
    pub number: u8,
    /// The part of the name that all frames share.
    pub base: &'a [u8],
}

/// The frame that a texture is, if it is animated.
pub fn animation_frame(name: &[u8]) -> Option<Frame<'_>> {
    let [b'+', mark, base @ ..] = name else { return None };
    match mark.to_ascii_lowercase() {
        mark @ b'0'..=b'9' => Some(Frame { alternate: false, number: mark - b'0', base }),
        mark @ b'a'..=b'j' => Some(Frame { alternate: true, number: mark - b'a', base }),
        _ => None,
    }
}
