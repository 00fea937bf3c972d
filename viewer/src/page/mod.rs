//! The viewer: one HTML file that holds the map and the code in `web/`. `web/src/map.js` reads its data.

mod arrays;
mod description;

use crate::atlas::{Atlas, Styles};
use crate::leak::LeakFiles;
use crate::scene::Scene;
use base64::prelude::{BASE64_STANDARD, Engine};
use brushwork_common::{Level, Result};
use brushwork_inspect::movement::World;
use description::Description;
use serde_json::Value;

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
pub fn export_html(level: &Level, name: &str, leak: &LeakFiles) -> Result<String> {
    let scene = Scene::new(level)?;
    let world = World::with_entities(level.bsp, &level.entities)?;
    let (atlas, hull) = rayon::join(|| Atlas::new(level, Styles::Apart), || world.outlines());
    let (atlas, hull) = (atlas?, hull?);
    let arrays = arrays::pack(&scene, &atlas, &hull, leak);
    let description = Description::new(name, &scene, &world, &atlas, leak, arrays);
    Ok(assemble(&serde_json::to_string(&description).expect("a description has only strings as keys")))
}

fn assemble(data: &str) -> String {
    let address = |code: &str| format!("data:text/javascript;base64,{}", BASE64_STANDARD.encode(code));
    let imports: Value = MODULES.iter().map(|(name, code)| (*name, address(code))).collect();
    // The map's text goes in last, and with no `<`, so it can neither be a placeholder nor end its element.
    include_str!("../../web/src/index.html")
        .replace("/* style.css */", include_str!("../../web/src/style.css"))
        .replace("\"modules\"", &imports.to_string())
        .replace("\"map data\"", &data.replace('<', "\\u003c"))
}
