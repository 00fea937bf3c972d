//! TrenchBroom's layers, which are `func_group`s that other entities name by id.

use super::{Map, MapEntity};
use crate::Entity;
use std::collections::HashMap;

/// Groups are followed outward this far and no farther, which ends a cycle of them.
const MAX_NESTING: usize = 256;

impl Map {
    /// Drops what TrenchBroom would leave out of an export, and says whether there was any.
    /// Worldspawn stands for the default layer, and loses its brushes alone.
    pub fn omit_layers(&mut self) -> bool {
        if !self.entities.iter().any(|entity| is_marked(&entity.entity)) {
            return false;
        }
        let omitted = omitted(&self.entities);
        for (mut entity, &omitted) in std::mem::take(&mut self.entities).into_iter().zip(&omitted) {
            if !omitted {
                self.entities.push(entity);
            } else if is_world(&entity.entity) {
                entity.brushes.clear();
                self.entities.push(entity);
            }
        }
        omitted.contains(&true)
    }
}

fn is_world(entity: &Entity) -> bool {
    entity.classname().eq_ignore_ascii_case(b"worldspawn")
}

fn is_marked(layer: &Entity) -> bool {
    layer.number("_tb_layer_omit_from_export") == Some(1.0)
}

/// For each entity, whether its layer is marked.
fn omitted(entities: &[MapEntity]) -> Vec<bool> {
    let all = || entities.iter().map(|entity| &entity.entity);
    let by_id: HashMap<_, _> = all().filter_map(|entity| Some((entity.get("_tb_id")?, entity))).collect();
    let parent = |entity: &Entity| by_id.get(entity.get("_tb_group").or(entity.get("_tb_layer"))?).copied();

    let default_is_marked = all().find(|entity| is_world(entity)).is_some_and(is_marked);
    let is_omitted = |entity| {
        let mut top = entity;
        for _ in 0..MAX_NESTING {
            let Some(outer) = parent(top) else { break };
            top = outer;
        }
        if top.get("_tb_type").is_some_and(|kind| kind == "_tb_layer") {
            is_marked(top)
        } else {
            default_is_marked
        }
    };
    all().map(is_omitted).collect()
}
