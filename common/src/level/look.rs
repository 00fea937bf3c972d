//! How an engine draws a face, beyond its texture and its lightmap.

use super::{Level, Surface};
use crate::game::{HALF_LIFE, MaterialRules};
use crate::material::MaterialKind;
use crate::{Entity, text};

/// The luxel under which a texture has its own colour.
pub const PLAIN_LUXEL: u8 = 128;

/// Brush entities, besides triggers, that only mark out a space.
const VOLUMES: [&str; 12] = [
    "env_bubbles",
    "func_bomb_target",
    "func_buyzone",
    "func_escapezone",
    "func_friction",
    "func_hostage_rescue",
    "func_killbox",
    "func_ladder",
    "func_monsterclip",
    "func_mortar_field",
    "func_tankcontrols",
    "game_zone_player",
];

/// Values of Half-Life's `rendermode`. In every other, `renderamt` is the opacity.
const NORMAL_MODE: f64 = 0.0;
const MASKED_MODE: f64 = 4.0;

/// That of a `func_conveyor` without a `speed`.
const BELT_SPEED: f64 = 100.0;

/// What a face's material and its entity make of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Look {
    /// From 0 to 1.
    pub opacity: f32,
    /// How many texels a second the texture slides along s.
    pub flow: f32,
}

/// Whether a brush entity only marks out a space, and is neither drawn nor solid to players.
pub fn is_volume(entity: &Entity) -> bool {
    let class = entity.classname();
    text::starts_with(class, "trigger_") || VOLUMES.iter().any(|volume| class == volume)
}

impl Level<'_> {
    /// Whether the game draws an entity's model.
    pub fn shows_model(&self, entity: &Entity) -> bool {
        !is_volume(entity) && self.opacity_of(entity) > 0.0
    }

    /// How a material looks on the world, or on the model of an entity.
    pub fn look(&self, material: usize, owner: Option<&Entity>) -> Look {
        let material = &self.materials[material];
        let mut look = Look { opacity: material.drawn_alpha(), flow: material.flow() };
        if material.kind == MaterialKind::Sky {
            look.opacity = 1.0;
        } else if let Some(owner) = owner {
            look.opacity *= self.opacity_of(owner);
            if material.is_belt() && owner.classname() == "func_conveyor" {
                let speed = owner.number("speed").filter(|&speed| speed != 0.0).unwrap_or(BELT_SPEED);
                look.flow = (speed as f32).clamp(f32::MIN, f32::MAX);
            }
        }
        look
    }

    fn opacity_of(&self, entity: &Entity) -> f32 {
        if *self.game != HALF_LIFE {
            return 1.0;
        }
        let mode = entity.number("rendermode").unwrap_or(NORMAL_MODE);
        let amount = (entity.number("renderamt").unwrap_or(0.0) / 255.0).clamp(0.0, 1.0);
        if mode == NORMAL_MODE || (mode == MASKED_MODE && amount > 0.0) { 1.0 } else { amount as f32 }
    }

    /// The one grey that lights a face in place of a lightmap, if engines use none for it.
    pub fn even_light(&self, surface: Surface) -> Option<u8> {
        let material = surface.material();
        let is_clear = material.alpha < 1.0 || material.drawn_kind() == MaterialKind::Liquid;
        // In the later games, only the engines that read decoupled lightmaps light glass and water.
        let is_unlit =
            self.game.materials != MaterialRules::QuakeNames && is_clear && !self.has_decoupled_lightmaps();
        if is_unlit || surface.is_fullbright() || material.kind == MaterialKind::Sky {
            Some(PLAIN_LUXEL)
        } else if surface.chart().is_some() {
            None
        } else if is_clear || self.lighting.is_empty() {
            Some(PLAIN_LUXEL)
        } else {
            Some(self.game.drawing.missing_light)
        }
    }
}
