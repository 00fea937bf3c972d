//! A map rewritten in another face syntax.

use super::classes;
use super::library::TextureLibrary;
use super::textures::texel_size;
use crate::options::Options;
use brushwork_common::files::search::SearchPath;
use brushwork_common::map::{Conversion, Face, Map, Syntax};
use brushwork_common::{Diagnostic, Entity, Material, Result};
use rustc_hash::FxHashMap;
use std::path::Path;

/// The text of the map at `path` in another syntax, and the warnings on the way. The search path learns which files were read.
pub fn convert(
    text: &[u8],
    path: &Path,
    syntax: Syntax,
    options: &Options,
    search: &SearchPath,
) -> Result<(Vec<u8>, Vec<Diagnostic>)> {
    let map = Map::parse_with_patches(text).map_err(|error| error.in_file(path))?;
    let no_world = Entity::default();
    let mut entities = map.entities.iter().map(|entity| &entity.entity);
    let world = entities.find(|entity| classes::is(entity, "worldspawn")).unwrap_or(&no_world);
    let library = TextureLibrary::open(world, path, options, search)?;

    let (mut sizes, mut warnings) = (FxHashMap::default(), vec![]);
    let texture_size = &mut |face: &Face| {
        let name = face.texture().to_ascii_lowercase();
        if let Some(&size) = sizes.get(&name) {
            return Ok(size);
        }
        let texture = library.texture(&name)?;
        if texture.is_none() && !classes::is_invisible(&Material::named(options.game, face.bare_texture())) {
            let message = format!("unable to find texture {}", face.texture());
            warnings.push(Diagnostic::warning("missing-texture", message).at_line(face.line));
        }
        Ok(*sizes.entry(name).or_insert(texel_size(texture.as_ref())))
    };
    let conversion = Conversion { syntax, last_axis: options.textures.last_axis, texture_size };
    let (converted, losses) =
        conversion.apply_for(options.game, text).map_err(|error| error.in_file(path))?;
    Ok((converted, warnings.into_iter().chain(losses).map(|warning| warning.in_file(path)).collect()))
}
