//! The viewer: one HTML file that holds the map and the code in `web/`. `web/src/map.js` reads its data.

mod arrays;
mod description;

use crate::atlas::{Atlas, Styles};
use crate::exhibit::Exhibit;
use crate::leak::LeakFiles;
use base64::prelude::{BASE64_STANDARD, Engine};
use brushwork_common::{Level, Result};
use brushwork_inspect::movement::World;
use description::Description;
use serde::Serialize;
use serde_json::ser::Formatter;
use serde_json::{Serializer, Value};
use std::io::{self, Write};

macro_rules! modules {
    ($($name:literal),* $(,)?) => {
        [$((concat!("#", $name), include_str!(concat!("../../web/src/", $name, ".js")))),*]
    };
}

/// The name that each module is imported by, and its code.
const MODULES: &[(&str, &str)] = &modules![
    "controls", "describe", "floor", "gl", "hud", "main", "map", "movement", "overlays", "page", "pvs",
    "slide", "stick", "surfaces", "textures", "vector", "viewer", "world",
];

/// A page in which to walk the map. It needs no other file and no network.
pub fn export_html(level: &Level, name: &str, leak: &LeakFiles) -> Result<Vec<u8>> {
    let exhibit = Exhibit::new(level)?;
    let world = World::with_entities(level.bsp, &level.entities)?;
    let (atlas, hull) = rayon::join(|| Atlas::new(level, Styles::Apart), || world.outlines());
    let (atlas, hull) = (atlas?, hull?);
    let arrays = arrays::pack(&exhibit, &atlas, &hull, leak);
    let description = Description::new(name, &exhibit, &world, &atlas, leak, arrays);
    Ok(assemble(&description))
}

fn assemble(description: &Description) -> Vec<u8> {
    let address = |code: &str| format!("data:text/javascript;base64,{}", BASE64_STANDARD.encode(code));
    let imports: Value = MODULES.iter().map(|(name, code)| (*name, address(code))).collect();
    let frame = include_str!("../../web/src/index.html")
        .replace("/* style.css */", include_str!("../../web/src/style.css"))
        .replace("\"modules\"", &imports.to_string());
    let (head, tail) = frame.split_once("\"map data\"").expect("the page has a place for the map");
    let mut page = head.as_bytes().to_vec();
    let mut json = Serializer::with_formatter(&mut page, InsideScript);
    description.serialize(&mut json).expect("a description has only strings as keys");
    page.extend_from_slice(tail.as_bytes());
    page
}

/// Writes JSON with no `<`, so that a map's text cannot end the element that holds it.
struct InsideScript;

impl Formatter for InsideScript {
    fn write_string_fragment<W: Write + ?Sized>(&mut self, writer: &mut W, text: &str) -> io::Result<()> {
        writer.write_all(text.replace('<', "\\u003c").as_bytes())
    }
}
