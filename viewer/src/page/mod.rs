//! The viewer: the code in `web/`, and a map for it to show. `web/src/map.js` reads that map.

mod arrays;
mod collision;
mod description;
mod html;
mod meshes;
mod served;

pub use description::PageView;
pub use html::served_html;
pub use served::{PageData, view_of};

use crate::atlas::{Atlas, Styles};
use crate::exhibit::Exhibit;
use crate::leak::LeakFiles;
use brushwork_common::{Level, Result};
use brushwork_inspect::movement::World;
use description::Description;
use serde::Serialize;
use serde_json::Serializer;
use serde_json::ser::Formatter;
use std::collections::BTreeMap;
use std::io::{self, Write};

#[derive(Serialize)]
struct Embedded<'a> {
    #[serde(flatten)]
    description: Description<'a>,
    arrays: BTreeMap<&'static str, String>,
}

/// A page in which to walk the map. It needs no other file and no network.
pub fn export_html(level: &Level, name: &str, leak: &LeakFiles) -> Result<Vec<u8>> {
    let exhibit = Exhibit::new(level)?;
    let world = World::with_entities(level.bsp, &level.entities)?;
    let (atlas, hull) = rayon::join(|| Atlas::new(level, Styles::Apart), || arrays::hull(&world));
    let atlas = atlas?;
    let mut arrays = arrays::gather(&exhibit, &atlas, leak)?;
    arrays.insert("hull", hull?);
    arrays.insert("images", meshes::image_files(exhibit.images()));
    let description = Description::new(name, &exhibit, &world, &atlas, leak);

    let [head, tail] = html::around_the_map();
    let mut page = head.into_bytes();
    let mut json = Serializer::with_formatter(&mut page, InsideScript);
    let map = Embedded { description, arrays: arrays::pack(arrays) };
    map.serialize(&mut json).expect("a description has only strings as keys");
    page.extend_from_slice(tail.as_bytes());
    Ok(page)
}

/// Writes JSON with no `<`, so that a map's text cannot end the element that holds it.
struct InsideScript;

impl Formatter for InsideScript {
    fn write_string_fragment<W: Write + ?Sized>(&mut self, writer: &mut W, text: &str) -> io::Result<()> {
        writer.write_all(text.replace('<', "\\u003c").as_bytes())
    }
}
