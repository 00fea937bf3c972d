//! TrenchBroom's layers, which are `func_group`s that other entities name by id.

use super::classes;
use brushwork_common::Entity;
use brushwork_common::map::MapEntity;
use rustc_hash::FxHashMap;

/// Groups are followed outward this far and no farther, which ends a cycle of them.
const MAX_NESTING: usize = 256;

/// Drops what TrenchBroom would leave out of an export. Worldspawn stands for the default layer, and
/// loses its brushes alone.
pub(super) fn omit(entities: &mut Vec<MapEntity>) {
    let omitted = omitted(entities);
    for (mut entity, omitted) in std::mem::take(entities).into_iter().zip(omitted) {
        if !omitted {
            entities.push(entity);
        } else if classes::is(&entity.entity, "worldspawn") {
            entity.brushes.clear();
            entities.push(entity);
        }
    }
}

/// For each entity, whether its layer is marked.
fn omitted(entities: &[MapEntity]) -> Vec<bool> {
    let all = || entities.iter().map(|entity| &entity.entity);
    let by_id: FxHashMap<_, _> = all().filter_map(|entity| Some((entity.get("_tb_id")?, entity))).collect();
    let parent = |entity: &Entity| by_id.get(entity.get("_tb_group").or(entity.get("_tb_layer"))?).copied();
    let is_marked = |layer: &Entity| layer.number("_tb_layer_omit_from_export") == Some(1.0);
    let default_is_marked = all().find(|entity| classes::is(entity, "worldspawn")).is_some_and(is_marked);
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
