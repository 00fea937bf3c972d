//! TrenchBroom's layers, which are `func_group`s that other entities name by id.

use super::classes;
use brushwork_common::Entity;
use brushwork_common::map::MapEntity;
use rustc_hash::FxHashMap;

/// Drops what TrenchBroom would leave out of an export. Worldspawn stands for the default layer.
pub(super) fn omit(entities: &mut Vec<MapEntity>) {
    let all = || entities.iter().map(|entity| &entity.entity);
    let by_id: FxHashMap<_, _> = all().filter_map(|entity| Some((entity.get("_tb_id")?, entity))).collect();
    let world = all().find(|entity| classes::is(entity, "worldspawn"));
    let parent = |entity: &&Entity| by_id.get(entity.get("_tb_group").or(entity.get("_tb_layer"))?).copied();
    let mut omitted = all()
        .map(|entity| {
            // The bound on nesting ends a cycle of groups.
            let top = std::iter::successors(Some(entity), parent).take(256).last();
            let layer =
                top.filter(|top| top.get("_tb_type").is_some_and(|kind| kind == "_tb_layer")).or(world);
            layer.and_then(|layer| layer.number("_tb_layer_omit_from_export")) == Some(1.0)
        })
        .collect::<Vec<_>>()
        .into_iter();
    entities.retain_mut(|entity| {
        let kept = omitted.next() == Some(false);
        if !kept {
            entity.brushes.clear();
        }
        kept || classes::is(&entity.entity, "worldspawn")
    });
}
