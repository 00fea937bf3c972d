//! From a map file to a [`Scene`]: everything that is not geometry.

mod brushes;
mod by_flags;
mod by_names;
pub(crate) mod classes;
mod convert;
mod embed;
pub(crate) mod entities;
pub(crate) mod external;
mod idle_keys;
mod library;
mod models;
mod nature;
pub(crate) mod numbers;
mod seeds;
mod shaders;
pub(crate) mod source;
mod source_entity;
mod textures;
mod texturing_key;
mod texturings;
mod wals;
mod wrong_game;

pub use convert::convert;
pub(crate) use wrong_game::flag_advice;

use crate::options::Options;
use crate::scene::Scene;
use brushwork_common::files::search::SearchPath;
use brushwork_common::game::QUAKE_3;
use brushwork_common::{Error, ErrorKind, Result};
use std::path::Path;

/// Reads a map with the external maps and textures that it names.
pub fn load(map: &Path, options: &Options) -> Result<Scene> {
    load_with(map, options, &SearchPath::new(map, &options.textures.search, options.game)?)
}

/// Like [`load`]. The search path learns of every file that is looked for, even if loading fails.
pub fn load_with(map: &Path, options: &Options, search: &SearchPath) -> Result<Scene> {
    if *options.game == QUAKE_3 {
        return Err(Error::new(ErrorKind::Unsupported, "qbsp does not compile for Quake III; q3map2 does")
            .in_file(map));
    }
    let mut scene = Scene { game: options.game, ..Scene::default() };
    let hull_count = if scene.keeps_brushes() { 1 } else { scene.game.hulls.len() };
    scene.hulls = scene.game.hulls[..hull_count].iter().map(|hull| hull.bounds).collect();

    let mut sources = source::read(map, options, search, &mut scene)?;
    let library = library::TextureLibrary::open(&sources[0].entity, map, options, search)?;
    let wals = if scene.keeps_brushes() { Some(wals::Wals::read_for(&mut sources, search)?) } else { None };
    let sets = models::plan(&mut sources, &options.source, &mut scene)?;
    let mut textures = textures::NamedTextures::find(&sets, &library, wals.as_ref())?;
    scene.diagnostics.splice(..0, wrong_game::warning(&scene, &textures, &library));
    scene.diagnostics.extend_from_slice(&library.warnings);

    let drafts = brushes::draft(&sets, &textures, options, &scene)?;
    texturings::resolve(&sets, drafts, &mut textures, &mut scene);
    if scene.keeps_brushes() {
        by_flags::open_pools(&mut scene.models[0].brushes);
        wals::list(textures, search, &mut scene)?;
    } else {
        let names = embed::textures(textures, &library, &options.textures, &mut scene)
            .map_err(|error| error.in_file(map))?;
        scene.surface_properties =
            shaders::properties(&names, &options.textures.shader_folders, search, &mut scene)?;
    }

    if options.source.triggers_as_boxes {
        models::box_triggers(&sets, &mut scene);
    }
    entities::finish(&options.source, &mut scene);
    scene.seeds = seeds::all(&scene.entities);
    scene.inputs.extend(search.consulted());
    scene.inputs.sort();
    scene.inputs.dedup();
    // No one waits for the brushes as they were written to be freed.
    rayon::spawn(|| drop(sources));

    Ok(scene)
}
