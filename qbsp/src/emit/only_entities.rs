//! New entities in a BSP that is compiled already.

use crate::scene::Scene;
use brushwork_common::{Bsp, Entity, Error, Result, text};

/// Gives a BSP the scene's entities and changes no other lump. Switchable lights and shadows keep the
/// styles that their lightmaps were baked with. It is an error if the brush entities differ in number.
pub fn replace_entities(bsp: &mut Bsp, scene: &Scene) -> Result<()> {
    if scene.models.len() != bsp.models.len() {
        let [now, then] = [scene.models.len(), bsp.models.len()].map(|models| models.saturating_sub(1));
        let message = format!("the map has {now} brush entities but the BSP has {then}; compile it in full");
        return Err(Error::malformed(message));
    }
    // A lump that cannot be parsed has no styles to keep, and this is the way to mend it.
    let old = bsp.parse_entities().unwrap_or_default();
    let mut entities = scene.entities.clone();
    for entity in &mut entities {
        let same = |other: &Entity, key| {
            entity.get(key).is_some_and(|value| !value.is_empty() && other.get(key) == Some(value))
        };
        let style = old.iter().find(|other| {
            (is_light(entity) && is_light(other) && same(other, "targetname"))
                || (same(other, "_surflight_targetname") && same(other, "model"))
        });
        let shadow = old.iter().find(|other| same(other, "model") || same(other, "_switchableshadow_target"));
        for (key, source) in [("style", style), ("switchshadstyle", shadow)] {
            if let Some(value) = source.and_then(|source| source.get(key)) {
                entity.set(key, value);
            }
        }
    }
    bsp.entities = Entity::write_lump(&entities);
    Ok(())
}

fn is_light(entity: &Entity) -> bool {
    text::starts_with(entity.classname(), "light")
}
