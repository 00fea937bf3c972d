//! Notices a map of one game that is compiled for another.

use super::classes;
use super::library::TextureLibrary;
use super::textures::NamedTextures;
use crate::scene::Scene;
use brushwork_common::game::{HALF_LIFE, HEXEN_2, QUAKE, QUAKE_2, QUAKE_3};
use brushwork_common::{Diagnostic, Game, map};

/// Classes that few maps but Half-Life's have, and most of those.
const HALF_LIFE_CLASSES: [&str; 4] = ["light_environment", "multi_manager", "ambient_generic", "env_sprite"];

pub(super) fn warning(
    scene: &Scene,
    textures: &NamedTextures,
    library: &TextureLibrary,
) -> Option<Diagnostic> {
    let (meant, sign) = match map::game_named_in(scene.map()) {
        Some(named) if *named == QUAKE_3 => return None,
        Some(named) => (named, "its Game line says so"),
        None => guess(scene, textures, library)?,
    };
    if meant == scene.game {
        return None;
    }
    let advice = flag_advice(meant, scene.game);
    let message = format!(
        "this is compiled for {}, but seems to be a {} map ({sign}); {advice}",
        scene.game.name, meant.name
    );
    Some(Diagnostic::warning("wrong-game", message).in_file(scene.map()))
}

/// How to have qbsp compile for one game and not another.
pub(crate) fn flag_advice(meant: &Game, given: &Game) -> String {
    match (meant.flag, given.flag) {
        (Some(flag), Some(other)) => format!("use {flag} in place of {other}"),
        (Some(flag), None) => format!("use {flag}"),
        (None, other) => format!("leave out {}", other.unwrap_or_default()),
    }
}

/// The game that a map shows signs of, and the sign.
fn guess(
    scene: &Scene,
    textures: &NamedTextures,
    library: &TextureLibrary,
) -> Option<(&'static Game, &'static str)> {
    let world = &scene.entities[0];
    let names_wads = ["wad", "_wad"].iter().any(|key| world.get(key).is_some_and(|list| !list.is_empty()));
    let lacks_all = !textures.named.is_empty() && textures.named.iter().all(|named| named.found.is_none());
    let is_from_half_life = || {
        scene.entities.iter().any(|entity| HALF_LIFE_CLASSES.iter().any(|class| classes::is(entity, class)))
    };
    if lacks_all && !names_wads && textures.named.iter().all(|named| named.written.contains(&b'/')) {
        Some((&QUAKE_2, "its textures are in folders, and it names no WAD"))
    } else if library.has_palettes() && is_from_half_life() {
        Some((&HALF_LIFE, "by its WAD3 files and its classes"))
    } else if world.get("MIDI").is_some() {
        Some((&HEXEN_2, "worldspawn has a MIDI key"))
    } else if lacks_all && names_wads && scene.keeps_brushes() {
        Some((if is_from_half_life() { &HALF_LIFE } else { &QUAKE }, "its textures are in WADs"))
    } else {
        None
    }
}
