//! A map rewritten in another face syntax.

use super::classes;
use super::library::TextureLibrary;
use super::textures::{DEFAULT_SIZE, texel_size};
use crate::options::Options;
use brushwork_common::map::{Alignment, Map, Syntax};
use brushwork_common::search::SearchPath;
use brushwork_common::{Diagnostic, Entity, Result};
use rustc_hash::FxHashMap;
use std::path::Path;

/// A map's text in another syntax, and the warnings on the way. Only [`Syntax::Quake`] and
/// [`Syntax::Quake2`] can lose anything: a texture's shear.
pub fn convert(path: &Path, syntax: Syntax, options: &Options) -> Result<(Vec<u8>, Vec<Diagnostic>)> {
    let mut map = Map::read(path)?;
    let mut no_world = Entity::default();
    let mut entities = map.entities.iter_mut().map(|entity| &mut entity.entity);
    let world = entities.find(|entity| classes::is(entity, "worldspawn")).unwrap_or(&mut no_world);
    // Editors tell the syntaxes apart by this key.
    if syntax == Syntax::Valve {
        world.set("mapversion", "220")
    } else {
        world.remove("mapversion")
    }

    let search = SearchPath::new(path, &options.textures.search)?;
    let library = TextureLibrary::open(world, path, &options.textures, &search)?;
    let (mut sizes, mut warnings) = (FxHashMap::default(), vec![]);
    for face in
        map.entities.iter_mut().flat_map(|entity| &mut entity.brushes).flat_map(|brush| &mut brush.faces)
    {
        let name = face.texture().to_ascii_lowercase();
        let needs_size =
            matches!(face.alignment, Alignment::Primitives { .. }) != (syntax == Syntax::Primitives);
        if needs_size && !sizes.contains_key(&name) {
            let texture = library.texture(&name)?;
            if texture.is_none() && !classes::is_invisible(face.bare_texture()) {
                let message = format!("unable to find texture {}", face.texture());
                warnings
                    .push(Diagnostic::warning("missing-texture", message).in_file(path).at_line(face.line));
            }
            sizes.insert(name.clone(), texel_size(texture.as_ref()));
        }
        face.convert(syntax, sizes.get(&name).copied().unwrap_or(DEFAULT_SIZE));
    }
    Ok((map.write(), warnings))
}
