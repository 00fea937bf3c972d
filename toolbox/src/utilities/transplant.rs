//! A map whose entities are replaced by those that were taken out of its BSP and edited.

use brushwork_common::map::WrittenEntity;
use brushwork_common::{Entity, Error, Result, text};

/// Whether qbsp gives an entity's brushes to the world, and leaves the entity out of the BSP.
fn is_group(entity: &Entity) -> bool {
    ["func_group", "func_detail", "func_illusionary_visblocker"]
        .iter()
        .any(|class| text::starts_with(entity.classname(), class))
}

fn is_area_portal(entity: &Entity) -> bool {
    entity.classname() == "func_areaportal"
}

/// The text of a map with these entities. The world, area portals and models take the old map's brushes in turn,
/// and its groups stay.
pub fn replace_map_entities(map: &[u8], entities: Vec<Entity>) -> Result<Vec<u8>> {
    let is_world = |entity: &Entity| entity.model() == Some(0);
    let old = WrittenEntity::all_of(map)?;
    let (groups, others): (Vec<_>, Vec<_>) = old.into_iter().partition(|old| is_group(&old.entity));
    let (portals, others): (Vec<_>, Vec<_>) = others.into_iter().partition(|old| is_area_portal(&old.entity));
    let (worlds, mut models): (Vec<_>, Vec<_>) = others.into_iter().partition(|old| is_world(&old.entity));
    models.retain(|old| !old.solids.is_empty());

    let mut is_claimed = vec![false; models.len()];
    let mut portals = portals.iter();
    let mut new = vec![];
    for mut entity in entities {
        let old = match entity.model() {
            Some(0) => worlds.first(),
            Some(model) => {
                let missing =
                    || Error::malformed(format!("the map has no brush entity for the model *{model}"));
                *is_claimed.get_mut(model - 1).ok_or_else(missing)? = true;
                models.get(model - 1)
            }
            None if is_area_portal(&entity) => portals.next(),
            None => None,
        };
        remove_compiled_keys(&mut entity, old.map(|old| &old.entity));
        new.push(WrittenEntity { entity, solids: old.map(|old| old.solids.clone()).unwrap_or_default() });
    }
    let orphan = models.iter().zip(is_claimed).find(|pair| !pair.1).map(|pair| pair.0).or(portals.next());
    if let Some(WrittenEntity { entity, .. }) = orphan {
        let message = format!("no new entity takes the brushes of this {}", entity.classname());
        return Err(Error::malformed(message).at_line(entity.line));
    }
    if !new.first().is_some_and(|first| is_world(&first.entity)) {
        return Err(Error::malformed("the first of the new entities must be worldspawn"));
    }
    new.extend(groups);
    Ok(WrittenEntity::write(&new))
}

/// Undoes what the compilers did, since they will do it again.
fn remove_compiled_keys(entity: &mut Entity, old: Option<&Entity>) {
    let is_switched = text::starts_with(entity.classname(), "light") && entity.get("targetname").is_some();
    if is_switched || is_area_portal(entity) {
        entity.remove("style");
    }
    let Some(old) = old else { return };
    entity.remove("model");
    if old.get("origin").is_none() {
        entity.remove("origin");
    }
    // The BSP keeps no folders.
    if let Some(wads) = old.get("wad") {
        entity.set("wad", wads);
    }
}
