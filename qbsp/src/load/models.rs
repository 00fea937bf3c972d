//! Which model each brush belongs to, and where that model's origin is.

use super::classes::{self, Tool};
use super::entities::vector_text;
use super::source::Group;
use crate::scene::{Class, Model};
use crate::{Scene, SourceOptions};
use brushwork_common::math::Bounds;
use brushwork_common::{Diagnostic, Entity, Result, game, map};
use glam::{DAffine3, DVec3};

/// Brushes that share a model, a file, a motion and their keys.
pub(super) struct Piece<'a> {
    pub brushes: &'a [map::Brush],
    /// An index into [`Scene::models`].
    pub model: usize,
    /// An index into [`Scene::maps`].
    pub map: u32,
    pub keys: &'a Entity,
    pub class: Class,
    /// From the file's space to the model's.
    pub motion: Option<DAffine3>,
    /// The part of that motion that undoes the model's origin.
    pub recentring: DVec3,
}

/// Fills in the scene's entities and its models, as yet empty, and lists their brushes in the order of precedence.
pub(super) fn plan<'a>(
    groups: &'a mut [Group],
    options: &SourceOptions,
    scene: &mut Scene,
) -> Result<Vec<Piece<'a>>> {
    let mut places = Vec::with_capacity(groups.len());
    for index in 0..groups.len() {
        let pivot = take_origin_brushes(&mut groups[index], scene)?;
        let group = &groups[index];
        let class = classes::world_class(&group.entity);
        let own_model =
            index == 0 || (class.is_none() && group.parts.iter().any(|part| !part.brushes.is_empty()));
        let rotates = pivot.is_none() && game::starts_with(group.entity.classname(), "rotate_");
        let origin = if rotates { Some(target_origin(group, groups, scene)) } else { pivot };
        if own_model {
            let rotates = rotates && origin != Some(DVec3::ZERO);
            scene.models.push(Model { entity: scene.entities.len(), brushes: vec![], rotates });
        }
        if index == 0 || (class.is_none() && !group.entity.pairs.is_empty()) || own_model {
            let mut entity = group.entity.clone();
            origin.inspect(|&origin| entity.set("origin", vector_text(origin)));
            super::entities::check(&entity, &scene.maps[group.map as usize], &mut scene.diagnostics);
            scene.entities.push(entity);
        }
        places.push((if own_model { scene.models.len() - 1 } else { 0 }, class.unwrap_or_default(), origin));
    }
    let mut pieces = vec![];
    for (group, (model, class, origin)) in
        groups.iter().zip(places).filter(|(_, place)| !omitted(place.1, options))
    {
        let scale = options.scale.unwrap_or(1.0);
        let recentring = -origin.unwrap_or_default() * scale;
        let to_model = DAffine3::from_translation(recentring) * DAffine3::from_scale(DVec3::splat(scale));
        pieces.extend(group.parts.iter().map(|part| {
            Piece {
                brushes: &part.brushes,
                model,
                map: part.map,
                keys: part.keys.as_ref().unwrap_or(&group.entity),
                class: if options.detail_as_structural && class != Class::Visblocker {
                    Class::Structural
                } else {
                    class
                },
                motion: Some(part.motion.map_or(to_model, |motion| to_model * motion))
                    .filter(|m| *m != DAffine3::IDENTITY),
                recentring,
            }
        }));
    }
    pieces.sort_by_cached_key(|piece| chop_order(piece.keys));
    Ok(pieces)
}

fn omitted(class: Class, options: &SourceOptions) -> bool {
    match class {
        Class::Structural | Class::Visblocker => false,
        Class::Detail => options.omit_detail,
        Class::Wall => options.omit_detail || options.omit_detail_wall,
        Class::Fence => options.omit_detail || options.omit_detail_fence,
        Class::Illusionary => options.omit_detail || options.omit_detail_illusionary,
    }
}

/// `"_chop" "0"` is the older way to put brushes last.
fn chop_order(keys: &Entity) -> i32 {
    keys.number("_chop_order").map_or(i32::from(keys.number("_chop") == Some(0.0)), |order| order as i32)
}

/// Removes a group's origin brushes, and returns the origin that they give it.
fn take_origin_brushes(Group { entity, parts, .. }: &mut Group, scene: &mut Scene) -> Result<Option<DVec3>> {
    let is_origin = |brush: &mut map::Brush| {
        brush.faces.first().is_some_and(|face| Tool::of(face.bare_texture()) == Some(Tool::Origin))
    };
    let mut origin = None;
    for part in parts {
        let file = &scene.maps[part.map as usize];
        for brush in part.brushes.extract_if(.., is_origin) {
            let mut warnings = vec![];
            let shape = brush.shape(&mut warnings).map_err(|error| error.in_file(file))?;
            let centre =
                shape.map(|shape| part.motion.unwrap_or_default().transform_point3(shape.bounds.centre()));
            // An external map's entity has had its origin key spent on placing it.
            let keyed = entity.vector("origin").filter(|_| part.motion.is_none());
            let ignored = if classes::world_class(entity).is_some() {
                Some("an origin brush in the world is ignored")
            } else if origin.is_some() {
                Some("an entity's second origin brush is ignored")
            } else {
                origin = keyed.or(centre);
                (origin != centre).then_some("the entity's origin key overrides this origin brush")
            };
            warnings.extend(ignored.map(|why| Diagnostic::warning("origin-brush", why).at_line(brush.line)));
            scene.diagnostics.extend(warnings.into_iter().map(|warning| warning.in_file(file)));
        }
    }
    Ok(origin)
}

/// A `rotate_*` entity turns about the entity that it targets.
fn target_origin(group: &Group, groups: &[Group], scene: &mut Scene) -> DVec3 {
    let target = group.entity.get("target").filter(|name| !name.is_empty());
    let named = |other: &&Group| {
        target.zip(other.entity.get("targetname")).is_some_and(|(a, b)| a.eq_ignore_ascii_case(b))
    };
    let found = groups.iter().find(named);
    if found.is_none() {
        let message =
            format!("{} targets nothing, so it turns about the world's origin", group.entity.classname());
        let warning = Diagnostic::warning("rotation-target", message).at_line(group.entity.line);
        scene.diagnostics.push(warning.in_file(&scene.maps[group.map as usize]));
    }
    found.and_then(|found| found.entity.vector("origin")).unwrap_or_default()
}

/// Replaces each trigger's model by `mins` and `maxs` keys.
pub(super) fn box_triggers(pieces: &[Piece], scene: &mut Scene) {
    let mut is_trigger = vec![false; scene.models.len()];
    for piece in pieces.iter().rev().filter(|piece| piece.model > 0) {
        if let Some(face) = piece.brushes.iter().find_map(|brush| brush.faces.first()) {
            is_trigger[piece.model] = face.texture().to_ascii_lowercase().ends_with(b"trigger");
        }
    }
    let mut is_trigger = is_trigger.into_iter();
    scene.models.retain(|model| {
        let boxed = is_trigger.next() == Some(true) && !model.brushes.is_empty();
        if boxed {
            let bounds =
                model.brushes.iter().fold(Bounds::EMPTY, |bounds, brush| bounds.union(&brush.bounds));
            scene.entities[model.entity].set("mins", vector_text(bounds.min));
            scene.entities[model.entity].set("maxs", vector_text(bounds.max));
        }
        !boxed
    });
}
