//! Textures that slide along their faces, or that an engine warps or sees through for their name alone.

use super::face_flags::FLOWING;
use super::{Material, MaterialKind};
use crate::game::{HEXEN_2, MaterialRules};
use crate::text::starts_with;

/// How many times a flowing texture passes in a second: on a wall, and on a liquid.
const WALL_FLOW: f32 = 1.6;
const LIQUID_FLOW: f32 = 0.5;

/// Stands in for the width of a texture that was not found.
const USUAL_WIDTH: u32 = 64;

const CLEAR_IN_HEXEN_2: [&str; 2] = ["*rtex078", "*lowlight"];
const CLEAR_OPACITY: f32 = 0.33;

/// Half-Life's engines warp these, though its compilers make no liquid of them.
const WARPED_IN_HALF_LIFE: [&str; 2] = ["water", "laser"];

impl Material<'_> {
    /// How engines draw it, which is not always what compilers take it for.
    pub fn drawn_kind(&self) -> MaterialKind {
        let is_warped = self.game.materials == MaterialRules::HalfLifeNames
            && WARPED_IN_HALF_LIFE.iter().any(|prefix| starts_with(&self.name, prefix));
        if is_warped { MaterialKind::Liquid } else { self.kind }
    }

    /// How many texels a second it slides along s by itself.
    pub(crate) fn flow(&self) -> f32 {
        if self.game.materials != MaterialRules::Flags || self.flags & FLOWING == 0 {
            return 0.0;
        }
        let width = self.texture.as_ref().map_or(USUAL_WIDTH, |texture| texture.width);
        width as f32 * if self.kind == MaterialKind::Liquid { LIQUID_FLOW } else { WALL_FLOW }
    }

    /// Whether it slides at the speed of a conveyor that has it.
    pub(crate) fn is_belt(&self) -> bool {
        self.game.materials == MaterialRules::HalfLifeNames && starts_with(&self.name, "scroll")
    }

    /// How opaque it is drawn on the world.
    pub(crate) fn drawn_alpha(&self) -> f32 {
        let is_clear =
            *self.game == HEXEN_2 && CLEAR_IN_HEXEN_2.iter().any(|name| starts_with(&self.name, name));
        if is_clear { CLEAR_OPACITY } else { self.alpha }
    }
}
