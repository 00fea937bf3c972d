//! New entities in a BSP that is compiled already.

use super::source::Source;
use brushwork_common::game::QUAKE_3;
use brushwork_common::{Bsp, Entity, Error, Result};

/// How far another compiler's rounding may move a model's bounds.
const SAME_BOUNDS: f64 = 1.0;

/// The key that light sets if it has had to widen the grid, and by which the engine reads that.
const GRID_KEY: &str = "gridsize";

/// Gives a BSP the map's entities, and keeps all else. It is an error if the brush entities have changed in
/// number, order or size, since the new entities would then name the wrong models.
pub fn replace_entities(bsp: &mut Bsp, source: &Source) -> Result<()> {
    if *bsp.game != QUAKE_3 {
        return Err(Error::malformed(format!("this is a {} BSP; use qbsp -onlyents", bsp.game.name)));
    }
    if source.parts.len() != bsp.models.len() {
        let [now, then] = [source.parts.len(), bsp.models.len()].map(|models| models.saturating_sub(1));
        let message = format!("the map has {now} brush entities but the BSP has {then}; compile it in full");
        return Err(Error::malformed(message));
    }
    for ((part, model), stored) in source.parts.iter().zip(&source.scene.models).zip(&bsp.models).skip(1) {
        let is_same = part.bounds.min.abs_diff_eq(stored.bounds.min, SAME_BOUNDS)
            && part.bounds.max.abs_diff_eq(stored.bounds.max, SAME_BOUNDS);
        // Compilers differ in whether a baked model counts toward the bounds.
        if !is_same && part.meshes.is_empty() {
            let entity = &source.scene.entities[model.entity];
            let (class, line) = (entity.classname(), entity.line);
            let message = format!(
                "the {class} at line {line} of the map differs from the BSP's; compile the map in full"
            );
            return Err(Error::malformed(message));
        }
    }

    let mut entities = Entity::parse_lump(&source.entity_lump)?;
    // A lump that cannot be parsed has nothing to keep, and this is the way to mend it.
    if let Some(old_world) = bsp.parse_entities().unwrap_or_default().first() {
        match old_world.get(GRID_KEY) {
            Some(size) => entities[0].set(GRID_KEY, size),
            None => entities[0].remove(GRID_KEY),
        }
    }
    bsp.entities = Entity::write_lump(&entities);
    Ok(())
}
