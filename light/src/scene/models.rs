//! The world and the brush models, where they stand and with their entities' keys.

use crate::box3::Box3;
use crate::entities::Targets;
use crate::games::{LightRules, Tradition, valve};
use crate::styles::{Style, SwitchedStyles};
use brushwork_common::bsp::Child;
use brushwork_common::light_keys::{BrushKeys, KeyTable, ModelKeys, WorldKeys};
use brushwork_common::{Entity, Level};
use glam::Vec3A;
use std::ops::Range;

pub(crate) const DEFAULT_CHANNEL: u32 = 1;

#[derive(Debug)]
pub(crate) struct PlacedModel {
    pub keys: ModelKeys,
    pub brush_keys: BrushKeys,
    pub offset: Vec3A,
    pub bounds: Box3,
    pub root: Child,
    pub faces: Range<usize>,
    pub channels: u32,
    /// Whether it shades everything, as the world does.
    pub shades_all: bool,
    /// The style that switches its shadow off.
    pub switch: Option<Style>,
    /// Where the light for its buried parts is taken, if not at its centre.
    pub auto_minlight_target: Option<Vec3A>,
}

impl PlacedModel {
    pub fn is_glass(&self) -> bool {
        self.keys.alpha.is_some_and(|alpha| alpha < 1.0)
    }
}

pub(super) fn all(
    level: &Level,
    rules: &LightRules,
    world: &WorldKeys,
    entities: &[Entity],
    styles: &SwitchedStyles,
) -> Vec<PlacedModel> {
    // The world has no owner here: its keys are the world's, and its brushes' are in their surface flags.
    let mut owners = vec![None; level.bsp.models.len()];
    for entity in entities {
        if let Some(number @ 1..) = entity.model()
            && let Some(owner) = owners.get_mut(number)
        {
            owner.get_or_insert(entity);
        }
    }
    let targets = Targets::new(entities);
    let mut models = vec![];
    for (number, (model, owner)) in level.bsp.models.iter().zip(owners).enumerate() {
        let keys = owner.map_or_else(ModelKeys::default, ModelKeys::of);
        let mut brush_keys = match owner {
            Some(entity) => BrushKeys::of(entity),
            None => BrushKeys { phong_angle: Some(world.phong_angle), ..BrushKeys::default() },
        };
        if rules.tradition == Tradition::Valve && owner.is_some_and(valve::casts_shadows) {
            brush_keys.shadow = 1;
        }
        let switch = styles.of_shadow(number);
        let offset = keys.origin;
        let bounds =
            Box3 { min: model.bounds.min.as_vec3a() + offset, max: model.bounds.max.as_vec3a() + offset };
        models.push(PlacedModel {
            offset,
            // Compilers store them shrunk by one.
            bounds: bounds.grown(1.0),
            root: model.root,
            faces: model.faces.range(),
            channels: brush_keys.channels.unwrap_or(DEFAULT_CHANNEL),
            shades_all: (number == 0 || brush_keys.shadow > 0) && switch.is_none(),
            switch,
            auto_minlight_target: targets.get(&keys.auto_minlight_target),
            keys,
            brush_keys,
        });
    }
    models
}
