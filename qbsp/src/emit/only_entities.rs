//! New entities in a BSP that is compiled already.

use super::likeness;
use crate::scene::Scene;
use brushwork_common::light_keys::is_lamp;
use brushwork_common::provenance::{self, Stage};
use brushwork_common::{Bsp, Entity, Error, Result};
use bstr::BStr;
use rustc_hash::FxHashMap;

/// Gives a BSP the entities of a `fresh` build of the scene, and keeps its PVS and its light. Switchable
/// lights and shadows keep the styles that their lightmaps were baked with. It is an error if the two
/// differ in anything that a player would see or touch.
///
/// Returns whether the BSP is now the fresh build in all but vis and light, so that its side files fit.
/// That is not so if it came from another compiler or other settings.
pub fn replace_entities(bsp: &mut Bsp, fresh: &Bsp, scene: &Scene) -> Result<bool> {
    bsp.game.refuse_quake3("qbsp")?;
    if bsp.game != fresh.game {
        let advice = crate::load::flag_advice(bsp.game, fresh.game);
        return Err(Error::malformed(format!("this is a {} BSP; {advice}", bsp.game.name)));
    }
    if fresh.models.len() != bsp.models.len() {
        let [now, then] = [fresh.models.len(), bsp.models.len()].map(|models| models.saturating_sub(1));
        let message = format!("the map has {now} brush entities but the BSP has {then}; compile it in full");
        return Err(Error::malformed(message));
    }
    let is_identical = likeness::is_identical(bsp, fresh);
    if is_identical {
        adopt_surfaces(bsp, fresh);
    } else {
        require_alike(bsp, fresh, scene)?;
    }

    // A lump that cannot be parsed has no styles to keep, and this is the way to mend it.
    let old = bsp.parse_entities().unwrap_or_default();
    let mut entities = scene.entities.clone();
    keep_styles(&mut entities, &old);
    bsp.entities = Entity::write_lump(&entities);
    Ok(is_identical)
}

fn require_alike(bsp: &Bsp, fresh: &Bsp, scene: &Scene) -> Result<()> {
    if let Some((model, place)) = likeness::first_difference(bsp, fresh, scene) {
        let entity = &scene.entities[scene.models[model].entity];
        let [x, y, z] = (place + scene.models[model].origin).round().to_array();
        let message = format!(
            "the {} at line {} of the map differs from the BSP's near ({x} {y} {z}); compile the map in full",
            entity.classname(),
            entity.line
        );
        return Err(Error::malformed(message));
    }
    // The same compiler gives the same records, so any difference is an edit, however small. The size of
    // a texture that is not at hand shapes faces too, so then nothing follows.
    let run_of = |bsp| provenance::read(bsp).ok()?.into_iter().find(|run| run.stage == Stage::Qbsp);
    if scene.missing_textures.is_empty() && run_of(bsp).is_some() && run_of(bsp) == run_of(fresh) {
        let message =
            "the map's brushes, or the space that its entities keep open, have changed; compile it in full";
        return Err(Error::malformed(message));
    }
    Ok(())
}

/// Takes what an entity's keys can change without moving a face: which faces share a texinfo, and the
/// lumps that qbsp adds.
fn adopt_surfaces(bsp: &mut Bsp, fresh: &Bsp) {
    if let Some(faces) = bsp.edge_faces_mut() {
        faces.texinfo.clone_from(&fresh.edge_faces().texinfo);
        for (face, fresh) in faces.list.iter_mut().zip(&fresh.edge_faces().list) {
            face.texinfo = fresh.texinfo;
        }
    }
    if fresh.brushes().is_some() {
        bsp.textures.clone_from(&fresh.textures);
        bsp.collision.clone_from(&fresh.collision);
    }
    for (name, lump) in fresh.bspx.iter().filter(|(name, _)| name != provenance::LUMP) {
        bsp.set_bspx_lump(&name.to_string(), Some(lump.clone()));
    }
}

fn keep_styles(entities: &mut [Entity], old: &[Entity]) {
    let mut baked = FxHashMap::default();
    for entity in old {
        for (key, owner) in style_owners(entity) {
            if let Some(style) = entity.get(key) {
                baked.entry((key, owner)).or_insert(style);
            }
        }
    }
    for entity in entities {
        let kept: Vec<_> = style_owners(entity)
            .into_iter()
            .filter_map(|(key, owner)| Some((key, baked.get(&(key, owner))?.to_vec())))
            .collect();
        for (key, style) in kept {
            entity.set(key, style);
        }
    }
}

/// What a baked style belongs to, from one build to the next.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum StyleOwner<'a> {
    /// The lights of one `targetname`.
    Lights(&'a BStr),
    /// The glowing faces of a model, and the name that switches them.
    Glow(&'a BStr, &'a BStr),
    /// The shadow of a model.
    Shadow(&'a BStr),
    /// The shadows of the models that a light names.
    NamedShadows(&'a BStr),
}

/// The keys in which light may have put a style, each with what that style belongs to.
fn style_owners(entity: &Entity) -> Vec<(&'static str, StyleOwner<'_>)> {
    let value = |key| entity.get(key).filter(|value| !value.is_empty());
    let mut owners = vec![];
    if is_lamp(entity)
        && let Some(name) = value("targetname")
    {
        owners.push(("style", StyleOwner::Lights(name)));
    }
    if let (Some(model), Some(name)) = (value("model"), value("_surflight_targetname")) {
        owners.push(("style", StyleOwner::Glow(model, name)));
    }
    if let Some(model) = value("model") {
        owners.push(("switchshadstyle", StyleOwner::Shadow(model)));
    }
    if let Some(name) = value("_switchableshadow_target") {
        owners.push(("switchshadstyle", StyleOwner::NamedShadows(name)));
    }
    owners
}
