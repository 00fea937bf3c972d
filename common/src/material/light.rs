//! What Quake II's flags and names say about light.

use super::Material;
use super::face_flags::{FLOWING, NODRAW, SKY, TRANS33, TRANS66, WARP};
use crate::game::MaterialRules;

const DRAWING_FLAGS: u32 = SKY | WARP | TRANS33 | TRANS66 | FLOWING | NODRAW;

impl Material<'_> {
    /// Faces are shaded smooth together only if this is the same for both.
    pub fn smoothing_kind(&self) -> u32 {
        self.flags & DRAWING_FLAGS
    }

    /// The colour of its light and bounce, if that is given and not left to its pixels.
    pub fn given_colour(&self) -> Option<[u8; 3]> {
        self.texture.as_ref()?.colour
    }

    /// Whether its game keeps every texture in a file of its own.
    pub fn lies_outside_the_bsp(&self) -> bool {
        self.game.materials == MaterialRules::Flags
    }

    /// Whether it is Quake II's texture for the volumes that the game hides. That has no flag to say so.
    pub fn is_hidden_trigger(&self) -> bool {
        self.game.materials == MaterialRules::Flags && self.name.ends_with(b"/trigger")
    }
}
