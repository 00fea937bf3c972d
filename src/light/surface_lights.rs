//! Files of surface lights: lines of texture, colour and brightness, or entities.

use std::path::{Path, PathBuf};

use brushwork_common::number::read_number;
use brushwork_common::{Entity, Error, Result};
use bstr::ByteSlice;

use crate::files::{self, Files};

/// The lights of the named files, and of those that are read unasked; and the paths of them all.
pub(super) fn read_all(named: &[PathBuf], files: &Files) -> Result<(Vec<Entity>, Vec<PathBuf>)> {
    let unasked = [PathBuf::from("lights.rad"), files.beside(".rad")];
    let mut lights = vec![];
    let mut paths = Vec::<PathBuf>::new();
    for path in named.iter().chain(&unasked) {
        // A file that is reached in two ways must not shine twice.
        if paths.iter().any(|earlier| files::one_spelling(earlier) == files::one_spelling(path)) {
            continue;
        }
        paths.push(path.clone());
        let text = if named.contains(path) {
            files::read_text(path)?
        } else {
            files::read_optional_text(path)?.unwrap_or_default()
        };
        lights.extend(parse(path, &text).map_err(|error| error.in_file(path))?);
    }
    Ok((lights, paths))
}

fn parse(path: &Path, text: &[u8]) -> Result<Vec<Entity>> {
    if files::has_extension(path, "ent") {
        return Entity::parse_lump(text);
    }
    let mut lights = vec![];
    for (number, line) in (1..).zip(text.lines()) {
        let line = line.split_str("//").next().unwrap_or_default();
        let words: Vec<_> =
            line.fields_with(|letter| letter.is_ascii_whitespace() || letter == '"').collect();
        if !words.is_empty() {
            lights.push(parse_line(&words).map_err(|message| Error::malformed(message).at_line(number))?);
        }
    }
    Ok(lights)
}

fn parse_line(words: &[&[u8]]) -> Result<Entity, String> {
    // A second colour and brightness may follow, which are for other games' high range.
    let &[texture, red, green, blue, level, ..] = words else {
        return Err("expected a texture, three colour values and a brightness".into());
    };
    let [red, green, blue, level] = [red, green, blue, level].map(read_number);
    let mut light = Entity::default();
    light.set("classname", "light");
    light.set("_surface", texture);
    light.set("light", format!("{} {} {} {}", red?, green?, blue?, level?));
    Ok(light)
}
