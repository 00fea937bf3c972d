//! The engines of Hexen II: Hammer of Thyrion, and its HexenWorld.

use super::records::{self, I16, U16};
use super::{ANY, Limit, entities};
use brushwork_common::Level;
use brushwork_common::bsp::Format;

pub(super) const ENGINES: [&str; 2] = ["uHexen2", "HexenWorld"];

pub(super) fn limits(level: &Level) -> Vec<Limit> {
    let bsp = level.bsp;
    // The two share the code that loads a map.
    let both = |name, used, most| Limit::new(name, used, [most; 2]);
    let short = |name, used, most| both(name, used, if bsp.format == Format::Bsp29 { most } else { ANY });
    let is_unread = super::unread_light(level).used > 0;
    vec![
        both("2PSB", (bsp.format == Format::Bsp2Rmq).into(), 0),
        // The game loads models of its own into the same list.
        both("brush models", bsp.models.len(), 511),
        entities::count(level, [600, 768]),
        short("faces", bsp.faces.count(), I16),
        short("marksurfaces", bsp.marksurfaces.len(), I16),
        short("highest face plane", records::highest(bsp, |face| face.plane), I16),
        short("nodes", bsp.nodes.len(), I16),
        short("leafs", bsp.leafs.len(), I16),
        short("clipnodes", bsp.clipnodes().len(), I16),
        both("world leafs", bsp.visibility.world_leafs().len(), U16),
        entities::reach(level, [4096; 2]),
        records::lit_extent(level, [256; 2]),
        records::highest_style(level, [63; 2]),
        records::odd_sized_textures(level, [0; 2]),
        records::broken_animations(level, [0; 2]),
        both("light in BSPX lumps alone", is_unread.into(), 0),
        entities::longest_value(&level.entities, [1023; 2]),
        entities::closing_brace(&level.entities, [0; 2]),
        entities::escaped_quote(&level.entities, [0; 2]),
    ]
}
