//! The page's code, put together as one HTML file.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

macro_rules! source {
    ($($name:literal),*) => {
        include_str!(concat!("../../web/src/", $($name),*))
    };
}

macro_rules! modules {
    ($($name:literal),* $(,)?) => {
        [$((concat!("#", $name), source!($name, ".js"))),*]
    };
}

/// The name that a module is imported by, and its code.
type Module = (&'static str, &'static str);

const SHARED: &[Module] = &modules![
    "controls", "describe", "floor", "gamma", "gl", "hud", "main", "map", "meshes", "movement", "overlays",
    "page", "passes", "programs", "pvs", "slide", "solids", "stick", "surfaces", "textures", "vector",
    "viewer", "world",
];
/// In these two, the first module starts the page.
const EXPORTED: &[Module] = &modules!["exported"];
const SERVED: &[Module] = &modules!["served", "feed", "pick", "report", "spot", "switches"];

/// The exported page before its map, and after it.
pub(super) fn around_the_map() -> [String; 2] {
    let page = frame(EXPORTED, source!("style.css"));
    let (head, tail) = page.split_once("\"map data\"").expect("the page has a place for the map");
    [head.into(), tail.into()]
}

/// The same page with no map in it. It asks the server that it came from for [`PageData`](super::PageData).
pub fn served_html() -> String {
    frame(SERVED, concat!(source!("style.css"), source!("served.css")))
        .replace("default-src 'none';", "default-src 'none'; connect-src 'self';")
        .replace("<!-- served panels -->", source!("served-panels.html"))
        .replace("<!-- served keys -->", source!("served-keys.html"))
}

fn frame(own: &[Module], style: &str) -> String {
    let address = |code: &str| format!("data:text/javascript;base64,{}", BASE64_STANDARD.encode(code));
    let imports: Value = SHARED.iter().chain(own).map(|(name, code)| (*name, address(code))).collect();
    source!("index.html")
        .replace("/* style.css */", style)
        .replace("#entry", own[0].0)
        .replace("\"modules\"", &imports.to_string())
}
