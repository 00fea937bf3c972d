//! The places that the fill must leave open.

use crate::scene::Seed;
use brushwork_common::Entity;
use brushwork_common::light_keys::{is_grid_hint, is_lamp};
use glam::DVec3;

pub(super) fn all(entities: &[Entity]) -> Vec<Seed> {
    let mut seeds = vec![];
    for (index, entity) in entities.iter().enumerate().skip(1) {
        let Some(origin) = entity.vector("origin") else { continue };
        if entity.number("_nofill").is_none_or(|on| on == 0.0) && !is_grid_hint(entity) {
            let binding = origin != DVec3::ZERO && entity.model().is_none();
            let needs_room = entity.model().is_none() && !is_lamp(entity);
            seeds.push(Seed { entity: index, origin, binding, needs_room });
        }
    }
    seeds
}
