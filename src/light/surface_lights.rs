//! The files that `-radlights` names: lines of texture, colour and brightness, or entities.

use std::path::Path;

use brushwork_common::{Entity, Error, Result};
use bstr::ByteSlice;

use crate::files;

#[derive(Clone, Debug)]
pub(super) struct SurfaceLights(pub Vec<Entity>);

pub(super) fn read(path: &str) -> Result<SurfaceLights> {
    let file = files::read(Path::new(path))?;
    let text = file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&file);
    if files::has_extension(Path::new(path), "ent") {
        return Entity::parse_lump(text).map(SurfaceLights);
    }
    let mut lights = vec![];
    for (number, line) in (1..).zip(text.lines()) {
        let line = line.split_str("//").next().unwrap_or_default().trim_ascii();
        let Some(texture) = line.split(u8::is_ascii_whitespace).next().filter(|word| !word.is_empty()) else {
            continue;
        };
        let [red, green, blue, level, ..] =
            Entity::numbers_in(&line[texture.len()..]).collect::<Vec<_>>()[..]
        else {
            return Err(
                Error::malformed("expected a texture, three colour values and a brightness").at_line(number)
            );
        };
        let mut light = Entity::default();
        light.set("classname", "light");
        light.set("_surface", texture.replace("\"", ""));
        light.set("light", format!("{red} {green} {blue} {level}"));
        lights.push(light);
    }
    Ok(SurfaceLights(lights))
}
