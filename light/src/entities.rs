//! Which entities and keys lighting looks at.

use brushwork_common::light_keys::{KeyTable, LampKeys, ModelKeys, is_lamp};
use brushwork_common::{Diagnostic, Entity};
use glam::Vec3A;
use std::collections::{HashMap, HashSet};

/// For each entity, whether it can affect the lightmaps.
pub fn reads(entities: &[Entity]) -> Vec<bool> {
    let mut aimed_at = HashSet::new();
    let mut is_read = vec![];
    for entity in entities {
        let model_keys = ModelKeys::of(entity);
        aimed_at.insert(model_keys.auto_minlight_target.to_ascii_lowercase());
        if is_lamp(entity) {
            aimed_at.insert(LampKeys::of(entity).target.to_ascii_lowercase());
        }
        let switches = model_keys.switchable_shadow || entity.get("_switchableshadow_target").is_some();
        is_read.push(is_lamp(entity) || entity.model().is_some() || switches);
    }
    for (entity, is_read) in entities.iter().zip(&mut is_read) {
        let name = entity.get("targetname").unwrap_or_default();
        *is_read |= !name.is_empty() && aimed_at.contains(&name.to_ascii_lowercase());
    }
    is_read
}

/// Where the entity of each name stands. Of several with one name, the first counts.
pub(crate) struct Targets(HashMap<Vec<u8>, Vec3A>);

impl Targets {
    pub fn new(entities: &[Entity]) -> Self {
        let mut places = HashMap::new();
        for entity in entities {
            let name = entity.get("targetname").unwrap_or_default();
            if !name.is_empty() {
                let origin = entity.vector("origin").unwrap_or_default();
                places.entry(name.to_ascii_lowercase()).or_insert(origin.as_vec3a());
            }
        }
        Self(places)
    }

    pub fn get(&self, name: &[u8]) -> Option<Vec3A> {
        self.0.get(&name.to_ascii_lowercase()).copied()
    }
}

/// A warning about the entity at a place in the lump.
pub(crate) fn warning(code: &str, entity: Option<usize>, message: String) -> Diagnostic {
    let mut warning = Diagnostic::warning(code, message);
    warning.entity = entity;
    warning
}

/// Warns of the keys in ericw-tools' manual that have no effect here.
pub(crate) fn unused_keys(entities: &[Entity]) -> Vec<Diagnostic> {
    let mut warnings = vec![];
    for (index, entity) in entities.iter().enumerate() {
        let is_scale = |key| entity.number(key).is_some_and(|size| size != 0.0 && size != 16.0);
        if is_scale("_lightmap_scale") || is_scale("_lmscale") {
            let message = format!(
                "_lightmap_scale on {} has no effect; use _world_units_per_luxel",
                entity.classname()
            );
            warnings.push(warning("light-key", Some(index), message));
        }
    }
    warnings
}
