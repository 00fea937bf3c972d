//! Files of surface lights: lines of texture, colour and brightness, or entities.

use std::path::{Path, PathBuf};

use brushwork_common::files::rad;
use brushwork_common::{Entity, Result};

use crate::files::{self, Files};

/// The lights of the named files, and of those that are read unasked; and the paths of them all.
pub(super) fn read_all(named: &[PathBuf], files: &Files) -> Result<(Vec<Entity>, Vec<PathBuf>)> {
    // From the most general to the map's own: with Valve's tools, a texture's last line counts.
    let own = [files.map.with_extension("rad"), files.beside(".rad")];
    let in_order = [&[PathBuf::from("lights.rad")], named, &own].concat();
    let mut lights = vec![];
    let mut paths = Vec::<PathBuf>::new();
    for path in &in_order {
        let is_this_file = |other: &PathBuf| files::one_spelling(other) == files::one_spelling(path);
        // A file that is reached in two ways must not shine twice.
        if paths.iter().any(is_this_file) {
            continue;
        }
        paths.push(path.clone());
        let text = if named.iter().any(is_this_file) {
            files::read_text(path)?
        } else {
            files::read_optional_text(path)?.unwrap_or_default()
        };
        lights.extend(parse(path, &text).map_err(|error| error.in_file(path))?);
    }
    Ok((lights, paths))
}

fn parse(path: &Path, text: &[u8]) -> Result<Vec<Entity>> {
    if files::has_extension(path, "ent") { Entity::parse_lump(text) } else { rad::read(text) }
}
