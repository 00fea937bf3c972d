//! From a map file to a [`Scene`]: everything that is not geometry.

mod brushes;
mod classes;
mod convert;
mod embed;
mod entities;
mod external;
mod idle_keys;
mod library;
mod models;
mod numbers;
mod seeds;
mod shaders;
mod source;
mod source_entity;
mod textures;
mod texturing_key;
mod texturings;

pub use convert::convert;

use crate::options::Options;
use crate::scene::Scene;
use brushwork_common::Result;
use brushwork_common::files::search::SearchPath;
use std::path::Path;

/// Reads a map with the external maps and textures that it names.
pub fn load(map: &Path, options: &Options) -> Result<Scene> {
    load_with(map, options, &SearchPath::new(map, &options.textures.search, &brushwork_common::game::QUAKE)?)
}

/// Like [`load`]. The search path learns of every file that is looked for, even if loading fails.
pub fn load_with(map: &Path, options: &Options, search: &SearchPath) -> Result<Scene> {
    let game = classes::GAME;
    let mut scene =
        Scene { game, hulls: game.hulls.iter().map(|hull| hull.bounds).collect(), ..Scene::default() };

    let mut sources = source::read(map, options, search, &mut scene)?;

    let library = library::TextureLibrary::open(&sources[0].entity, map, &options.textures, search)?;
    let sets = models::plan(&mut sources, &options.source, &mut scene)?;
    let mut textures = textures::NamedTextures::find(&sets, &library)?;
    scene.diagnostics.extend_from_slice(&library.warnings);

    let drafts = brushes::draft(&sets, &textures, options, &scene)?;
    texturings::resolve(&sets, drafts, &mut textures, &mut scene);
    let names = embed::textures(textures, &library, &options.textures, &mut scene)
        .map_err(|error| error.in_file(map))?;

    if options.source.triggers_as_boxes {
        models::box_triggers(&sets, &mut scene);
    }
    entities::finish(&options.source, &mut scene);
    scene.seeds = seeds::all(&scene.entities);
    scene.surface_properties =
        shaders::properties(&names, &options.textures.shader_folders, search, &mut scene)?;
    scene.inputs.extend(search.consulted());
    scene.inputs.sort();
    scene.inputs.dedup();

    Ok(scene)
}
