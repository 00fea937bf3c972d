//! Which model each brush belongs to, and where that model's origin is.

use super::classes;
use super::entities::{self, vector_text};
use super::source_entity::{SourceBrushes, SourceEntity};
use crate::options::SourceOptions;
use crate::scene::Scene;
use crate::scene::{BrushClass, SceneModel};
use brushwork_common::game::{ContentsMask, HALF_LIFE, MaterialRules, QUAKE};
use brushwork_common::material::Tool;
use brushwork_common::material::face_flags::FaceFlags;
use brushwork_common::math::Bounds;
use brushwork_common::{Diagnostic, Entity, Game, Material, Result, map, text};
use glam::{DAffine3, DVec3};
use rayon::prelude::*;

/// Brushes that share a model, a file, a motion and their keys.
pub(super) struct BrushSet<'a> {
    pub brushes: &'a [map::Brush],
    /// An index into [`Scene::models`].
    pub model: usize,
    /// An index into [`Scene::maps`].
    pub map: u32,
    pub keys: &'a Entity,
    /// What `_mirrorinside` and `_noclipfaces` say.
    pub mirror_inside: Option<bool>,
    pub clips_own_kind: bool,
    pub class: BrushClass,
    /// Whether they stop boxes, though their class does not.
    pub clips_anyway: bool,
    /// The number of the area portal that they make, or 0.
    pub area_portal: u32,
    /// From the file's space to the model's.
    pub motion: Option<DAffine3>,
    /// The part of that motion that undoes the model's origin.
    pub recentring: DVec3,
}

/// Where an entity's brushes go.
struct BrushHome {
    /// An index into [`Scene::models`].
    model: usize,
    class: BrushClass,
    area_portal: u32,
    /// The point of the world that is the model's origin.
    origin: DVec3,
}

/// Fills in the scene's entities and its models, as yet empty, and lists their brushes in the order of
/// precedence.
pub(super) fn plan<'a>(
    sources: &'a mut [SourceEntity],
    options: &SourceOptions,
    scene: &mut Scene,
) -> Result<Vec<BrushSet<'a>>> {
    let mut destinations = Vec::with_capacity(sources.len());
    // Few entities have an origin brush, but every brush must be looked at to know.
    let game = scene.game;
    let has_origin =
        |part: &SourceBrushes| part.brushes.par_iter().with_min_len(256).any(|brush| is_origin(game, brush));
    let have_origins: Vec<_> = sources.par_iter().map(|source| source.parts.iter().any(has_origin)).collect();
    for (index, has_origin) in have_origins.into_iter().enumerate() {
        let file = sources[index].map as usize;
        destinations.push(
            place(sources, index, has_origin, scene).map_err(|error| error.in_file(&scene.maps[file]))?,
        );
    }
    let scale = options.scale.unwrap_or(1.0);
    let mut sets = vec![];
    for (source, BrushHome { model, mut class, area_portal, origin }) in sources.iter().zip(destinations) {
        if omitted(class, options) {
            continue;
        }
        if options.detail_as_structural && class != BrushClass::Visblocker {
            class = BrushClass::Structural;
        }
        // It is drawn, but cuts no face and stops no shot.
        let is_super_detail = model == 0
            && !classes::is(&source.entity, "worldspawn")
            && classes::switch(&source.entity, "_super_detail") == Some(true);
        let clips_anyway =
            is_super_detail && !matches!(class, BrushClass::Illusionary | BrushClass::Visblocker);
        if is_super_detail {
            class = BrushClass::Illusionary;
        }
        let recentring = -origin * scale;
        let to_model = DAffine3::from_translation(recentring) * DAffine3::from_scale(DVec3::splat(scale));
        for part in &source.parts {
            let motion = part.motion.map_or(to_model, |motion| to_model * motion);
            let keys = part.keys.as_ref().unwrap_or(&source.entity);
            sets.push(BrushSet {
                brushes: &part.brushes,
                model,
                map: part.map,
                keys,
                mirror_inside: classes::switch(keys, "_mirrorinside"),
                clips_own_kind: classes::switch(keys, "_noclipfaces") != Some(true),
                class,
                clips_anyway,
                area_portal,
                motion: if motion == DAffine3::IDENTITY { None } else { Some(motion) },
                recentring,
            });
        }
    }
    sets.sort_by_cached_key(|set| chop_order(set.keys));
    Ok(sets)
}

/// Adds an entity to the scene, with a model if it needs one, unless it only groups the world's brushes.
fn place(
    sources: &mut [SourceEntity],
    index: usize,
    has_origin: bool,
    scene: &mut Scene,
) -> Result<BrushHome> {
    let mut origin = if has_origin { take_origin_brushes(&mut sources[index], scene)? } else { None };
    let source = &sources[index];
    let is_world = index == 0;
    if !is_world && let Some(class) = classes::world_class(&source.entity) {
        return Ok(BrushHome { model: 0, class, area_portal: 0, origin: DVec3::ZERO });
    }
    let mut rotates = false;
    if origin.is_none() && text::starts_with(source.entity.classname(), "rotate_") {
        let axle = target_origin(source, sources, scene);
        origin = Some(axle);
        // The engines of the other games widen a turning model's bounds themselves.
        rotates = axle != DVec3::ZERO && [&QUAKE, &HALF_LIFE].contains(&scene.game);
    }
    let (mut model, mut area_portal) = (0, 0);
    if scene.keeps_brushes() && classes::is(&source.entity, classes::AREA_PORTAL) {
        // Its brushes join the world.
        scene.area_portals.push(scene.entities.len());
        (area_portal, origin) = (scene.area_portals.len() as u32, None);
    } else if is_world || source.has_brushes() {
        model = scene.models.len();
        scene.models.push(SceneModel {
            entity: scene.entities.len(),
            brushes: vec![],
            rotates,
            is_trigger: text::starts_with(source.entity.classname(), "trigger_"),
            origin: if is_world {
                DVec3::ZERO
            } else {
                origin.or(source.entity.vector("origin")).unwrap_or_default()
            },
        });
    }
    if source.has_brushes() || !source.entity.pairs.is_empty() {
        let mut entity = source.entity.clone();
        if let Some(origin) = origin {
            entity.set("origin", vector_text(origin));
        }
        if area_portal != 0 {
            entity.set("style", area_portal.to_string());
        }
        let mut warnings = vec![];
        entities::publish(&mut entity, &mut warnings)?;
        scene.warn_in(source.map, warnings);
        scene.entities.push(entity);
    }
    Ok(BrushHome { model, class: BrushClass::Structural, area_portal, origin: origin.unwrap_or_default() })
}

fn omitted(class: BrushClass, options: &SourceOptions) -> bool {
    match class {
        BrushClass::Structural | BrushClass::Visblocker => false,
        BrushClass::Detail => options.omit_detail,
        BrushClass::Wall => options.omit_detail || options.omit_detail_wall,
        BrushClass::Fence => options.omit_detail || options.omit_detail_fence,
        BrushClass::Illusionary => options.omit_detail || options.omit_detail_illusionary,
    }
}

/// `"_chop" "0"` is the older way to put brushes last.
fn chop_order(keys: &Entity) -> i32 {
    match keys.number("_chop_order") {
        Some(order) => order as i32,
        None if keys.number("_chop") == Some(0.0) => 1,
        None => 0,
    }
}

fn is_origin(game: &'static Game, brush: &map::Brush) -> bool {
    let Some(face) = brush.faces.first() else { return false };
    if game.materials == MaterialRules::Flags {
        return FaceFlags::new(face.surface.unwrap_or_default()).contents.contains(ContentsMask::ORIGIN);
    }
    Material::named(game, face.bare_texture()).tool == Some(Tool::Origin)
}

/// Removes an entity's origin brushes, and returns the origin that they give it.
fn take_origin_brushes(
    SourceEntity { entity, parts, .. }: &mut SourceEntity,
    scene: &mut Scene,
) -> Result<Option<DVec3>> {
    let mut origin = None;
    for part in parts {
        let file = &scene.maps[part.map as usize];
        for brush in part.brushes.extract_if(.., |brush| is_origin(scene.game, brush)) {
            let mut warnings = vec![];
            let shape = brush.shape(&mut warnings).map_err(|error| error.in_file(file))?;
            let centre =
                shape.map(|shape| part.motion.unwrap_or_default().transform_point3(shape.bounds.centre()));
            // An external map's entity has had its origin key spent on placing it.
            let keyed = if part.motion.is_none() { entity.vector("origin") } else { None };
            let ignored = if classes::world_class(entity).is_some() {
                Some("an origin brush in the world is ignored")
            } else if origin.is_some() {
                Some("an entity's second origin brush is ignored")
            } else {
                origin = keyed.or(centre);
                if origin == centre {
                    None
                } else {
                    Some("the entity's origin key overrides this origin brush")
                }
            };
            if let Some(why) = ignored {
                warnings.push(Diagnostic::warning("origin-brush", why).at_line(brush.line));
            }
            scene.diagnostics.extend(warnings.into_iter().map(|warning| warning.in_file(file)));
        }
    }
    Ok(origin)
}

/// A `rotate_*` entity turns about the entity that it targets.
fn target_origin(source: &SourceEntity, sources: &[SourceEntity], scene: &mut Scene) -> DVec3 {
    let target = source.entity.get("target").filter(|name| !name.is_empty());
    let named = |other: &&SourceEntity| {
        target.zip(other.entity.get("targetname")).is_some_and(|(a, b)| a.eq_ignore_ascii_case(b))
    };
    let found = sources.iter().find(named);
    if found.is_none() {
        let message =
            format!("{} targets nothing, so it turns about the world's origin", source.entity.classname());
        let warning = Diagnostic::warning("rotation-target", message).at_line(source.entity.line);
        scene.diagnostics.push(warning.in_file(&scene.maps[source.map as usize]));
    }
    found.and_then(|found| found.entity.vector("origin")).unwrap_or_default()
}

/// Replaces each trigger's model by `mins` and `maxs` keys.
pub(super) fn box_triggers(sets: &[BrushSet], scene: &mut Scene) {
    let mut is_trigger = vec![false; scene.models.len()];
    for set in sets.iter().rev().filter(|set| set.model > 0) {
        if let Some(face) = set.brushes.iter().find_map(|brush| brush.faces.first()) {
            is_trigger[set.model] = face.texture().to_ascii_lowercase().ends_with(b"trigger");
        }
    }
    for (model, is_trigger) in std::mem::take(&mut scene.models).into_iter().zip(is_trigger) {
        if is_trigger && !model.brushes.is_empty() {
            let bounds =
                model.brushes.iter().fold(Bounds::EMPTY, |bounds, brush| bounds.union(&brush.bounds));
            scene.entities[model.entity].set("mins", vector_text(bounds.min));
            scene.entities[model.entity].set("maxs", vector_text(bounds.max));
        } else {
            scene.models.push(model);
        }
    }
}
