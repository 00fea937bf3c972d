//! From a map file to a [`Scene`]: everything that is not geometry.

mod brushes;
mod classes;
mod convert;
mod entities;
mod external;
mod layers;
mod library;
mod models;
mod shaders;
mod source;
mod surfaces;
mod textures;

pub use convert::convert;

use crate::{Options, Scene};
use brushwork_common::Result;
use brushwork_common::search::SearchPath;
use std::path::Path;

/// Reads a map with the external maps and textures that it names.
pub fn load(map: &Path, options: &Options) -> Result<Scene> {
    let search = SearchPath::new(map, &options.textures.search)?;
    let mut scene = Scene::default();

    let mut groups = source::read(map, options, &search, &mut scene)?;
    let pieces = models::plan(&mut groups, &options.source, &mut scene)?;

    let library = library::Library::open(&scene.entities[0], map, &options.textures, &search)?;
    let mut textures = textures::Textures::find(&pieces, &library)?;
    scene.diagnostics.extend_from_slice(&library.warnings);

    let drafts = brushes::draft(&pieces, &textures, options, &scene)?;
    surfaces::resolve(&pieces, drafts, &mut textures, &mut scene);
    scene.textures = textures.embed(&library, &options.textures, &mut scene.diagnostics)?;

    if options.source.triggers_as_boxes {
        models::box_triggers(&pieces, &mut scene);
    }
    entities::finish(&options.source, &mut scene);
    scene.surface_properties = shaders::properties(&options.textures.shader_folders, &search, &mut scene)?;
    scene.inputs.extend(search.consulted());
    scene.inputs.sort();
    scene.inputs.dedup();
    // Freeing the source takes as long as any step above that runs on one thread.
    drop(pieces);
    rayon::spawn(move || drop(groups));
    Ok(scene)
}
