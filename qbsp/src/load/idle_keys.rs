//! Warns of qbsp's keys where they can have no effect.

use super::classes;
use super::source_entity::SourceEntity;
use crate::scene::BrushClass;
use brushwork_common::game::MaterialRules;
use brushwork_common::{Diagnostic, Entity, Game, Material, Result, light_keys};

/// The keys that act on an entity's brushes.
const BRUSH_KEYS: [&str; 7] =
    ["_chop_order", "_hulls", "_litwater", "_splitturb", "_mirrorinside", "_noclipfaces", "_noambient"];

/// Those that act on brushes which can be seen into.
const INSIDE_KEYS: [&str; 2] = ["_mirrorinside", "_noclipfaces"];

const EXTERNAL_KEYS: [&str; 5] = [
    "_external_map",
    "_external_map_classname",
    "_external_map_angle",
    "_external_map_angles",
    "_external_map_scale",
];

pub(super) fn warnings(source: &SourceEntity, game: &'static Game) -> Vec<Diagnostic> {
    let entity = &source.entity;
    let mut warnings = vec![];
    let mut warn = |keys: &[&str], why: &str| {
        for key in keys.iter().filter(|key| asks_for_something(entity, key)) {
            let message = format!("{key} on {} has no effect: {why}", entity.classname());
            warnings.push(Diagnostic::warning("idle-key", message).at_line(entity.line_of(key)));
        }
    };
    if game.materials == MaterialRules::Flags {
        warn(&["_hulls"], &format!("{} has no clip hulls", game.name));
    }
    if !source.is_imported {
        warn(&EXTERNAL_KEYS, "only a misc_external_map imports a map");
    }
    let class = classes::world_class(entity);
    if class.is_none() && !source.has_brushes() && !classes::omits_brushes(entity) {
        warn(&BRUSH_KEYS, "it has no brushes");
    }
    if class.is_none() || classes::is(entity, "worldspawn") {
        warn(&["_super_detail"], "it is for detail and groups");
    }
    let is_opaque = matches!(class, Some(BrushClass::Structural | BrushClass::Detail | BrushClass::Wall));
    let is_asked = INSIDE_KEYS.iter().any(|key| asks_for_something(entity, key));
    if is_asked && is_opaque && source.has_brushes() && !may_have_liquid(source, game) {
        warn(&INSIDE_KEYS, "nothing is seen inside solid; use func_detail_fence or func_detail_illusionary");
    }
    warnings
}

/// light never sees a group or detail, so their light keys are reviewed here.
pub(super) fn light_warnings(source: &SourceEntity, game: &'static Game) -> Result<Vec<Diagnostic>> {
    if classes::world_class(&source.entity).is_none() || classes::is(&source.entity, "worldspawn") {
        return Ok(vec![]);
    }
    let mut faces = source.parts.iter().flat_map(|part| &part.brushes).flat_map(|brush| &brush.faces);
    let has_faces = faces.any(|face| !classes::is_invisible(&Material::named(game, face.bare_texture())));
    light_keys::review_group(&source.entity, has_faces || !source.has_brushes())
}

/// Editors write a 0 or nothing for a key that was never set.
fn asks_for_something(entity: &Entity, key: &str) -> bool {
    entity.get(key).is_some_and(|value| !value.is_empty() && entity.number(key) != Some(0.0))
}

fn may_have_liquid(source: &SourceEntity, game: &'static Game) -> bool {
    if game.materials == MaterialRules::Flags {
        return true;
    }
    let first_faces =
        source.parts.iter().flat_map(|part| &part.brushes).filter_map(|brush| brush.faces.first());
    first_faces
        .map(|face| Material::named(game, face.bare_texture()))
        .any(|material| material.contents.is_liquid())
}
