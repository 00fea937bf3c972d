//! Which entities and keys lighting looks at.

use crate::games::{LightRules, Tradition, valve};
use crate::styles::{LAMP_STYLE, SHADOW_STYLE};
use brushwork_common::light_keys::{
    self, ArghradKeys, BrushKeys, FlagKeys, GameKeys, KeyTable, LampKeys, ModelKeys, ValveKeys, WorldKeys,
    is_lamp,
};
use brushwork_common::{Diagnostic, Entity, Error, Result};
use glam::Vec3A;
use std::collections::{HashMap, HashSet};

/// For each entity, whether it can affect the lightmaps or the warnings.
pub fn reads(entities: &[Entity]) -> Vec<bool> {
    let mut aimed_at = HashSet::new();
    let mut is_read = vec![];
    for entity in entities {
        if is_lamp(entity) {
            aimed_at.insert(LampKeys::of(entity).target.to_ascii_lowercase());
        }
        if entity.model().is_some() {
            aimed_at.insert(ModelKeys::of(entity).auto_minlight_target.to_ascii_lowercase());
        }
        is_read.push(
            is_lamp(entity)
                || entity.model().is_some()
                || light_keys::is_grid_hint(entity)
                || valve::lists_texture_lights(entity)
                || entity.get("_switchableshadow_target").is_some()
                || !light_keys::shadow_keys(entity).is_empty()
                || light_keys::review(entity).is_ok_and(|warnings| !warnings.is_empty()),
        );
    }
    for (entity, is_read) in entities.iter().zip(&mut is_read) {
        let name = entity.get("targetname").unwrap_or_default();
        *is_read |= !name.is_empty() && aimed_at.contains(&name.to_ascii_lowercase());
    }
    is_read
}

/// An entity without the keys that affect neither the lightmaps nor the warnings, such as a `message`.
pub fn without_idle_keys(entity: &Entity) -> Entity {
    const ALWAYS_READ: [&str; 7] =
        ["classname", "model", "targetname", "zhlt_lightflags", "_lightgrid_hint", LAMP_STYLE, SHADOW_STYLE];
    if valve::lists_texture_lights(entity) {
        return entity.clone();
    }
    let is_world = entity.model() == Some(0);
    let has_lamp_keys = is_lamp(entity) || entity.get("_switchableshadow_target").is_some();
    let is_read = |name: &[u8]| {
        ALWAYS_READ.iter().any(|known| name.eq_ignore_ascii_case(known.as_bytes()))
            || (has_lamp_keys && LampKeys::find(name).is_some())
            || (is_world && (WorldKeys::find(name).is_some() || FlagKeys::find(name).is_some()))
            || (is_lamp(entity) && (ValveKeys::find(name).is_some() || ArghradKeys::find(name).is_some()))
            || (is_world && GameKeys::find(name).is_some())
            || ModelKeys::find(name).is_some()
            || BrushKeys::find(name).is_some()
    };
    let mut bare = entity.clone();
    bare.pairs.retain(|(name, _)| is_read(name));
    let lost_a_warning =
        bare.pairs.len() < entity.pairs.len() && light_keys::review(&bare) != light_keys::review(entity);
    if lost_a_warning { entity.clone() } else { bare }
}

/// Where the entity of each name stands. Of several with one name, the first counts.
pub(crate) struct Targets(HashMap<Vec<u8>, Vec3A>);

impl Targets {
    pub fn new(entities: &[Entity]) -> Self {
        let mut places = HashMap::new();
        for entity in entities {
            let name = entity.get("targetname").unwrap_or_default();
            if !name.is_empty() {
                places.entry(name.to_ascii_lowercase()).or_insert_with(|| ModelKeys::of(entity).origin);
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
    Diagnostic { entity, ..Diagnostic::warning(code, message) }
}

/// How a message names an entity.
pub(crate) fn describe(entity: &Entity) -> String {
    let mut text = format!("the {}", entity.classname());
    if let Some(name) = entity.get("targetname").filter(|name| !name.is_empty()) {
        text += &format!(" \"{name}\"");
    }
    if let Some(origin) = entity.vector("origin") {
        let [x, y, z] = origin.as_vec3().to_array();
        text += &format!(" at ({x} {y} {z})");
    }
    text
}

/// Refuses a value that cannot be read, and warns of keys that have no effect.
pub(crate) fn review(entities: &[Entity]) -> Result<Vec<Diagnostic>> {
    review_each(entities, light_keys::review)
}

/// The same for the keys of lights that only other games' compilers read.
pub(crate) fn review_foreign_keys(rules: &LightRules, entities: &[Entity]) -> Result<Vec<Diagnostic>> {
    let table = match rules.tradition {
        Tradition::Valve => ValveKeys::KEYS,
        _ if rules.keys.arghrad => ArghradKeys::KEYS,
        _ => return Ok(vec![]),
    };
    review_each(
        entities,
        |entity| if is_lamp(entity) { light_keys::review_table(entity, table) } else { Ok(vec![]) },
    )
}

fn review_each(
    entities: &[Entity],
    review: impl Fn(&Entity) -> Result<Vec<Diagnostic>>,
) -> Result<Vec<Diagnostic>> {
    let mut warnings = vec![];
    for (index, entity) in entities.iter().enumerate() {
        let about_it = review(entity).map_err(|error| Error { entity: Some(index), ..error })?;
        warnings.extend(about_it.into_iter().map(|warning| Diagnostic { entity: Some(index), ..warning }));
    }
    Ok(warnings)
}
