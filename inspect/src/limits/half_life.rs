//! The engines of Half-Life.
//!
//! GoldSrc's source is closed. Its ceilings are those of ReHLDS, which rebuilds its server, and the size of its
//! lightmap pages is as Half-Life's compilers report it.

use super::records::{self, I16, U16};
use super::{ANY, Limit, entities};
use brushwork_common::Level;

pub(super) const ENGINES: [&str; 2] = ["GoldSrc", "Xash3D"];

/// 64 pages of 128 x 128. They never fill to the last luxel.
const LIGHTMAP_PAGES: u64 = 64 * 128 * 128;

pub(super) fn limits(level: &Level) -> Vec<Limit> {
    let bsp = level.bsp;
    let lit = level.surfaces().filter(|surface| !surface.is_fullbright());
    let luxels = lit.map(|surface| surface.extents().luxels()).fold(0, usize::saturating_add);
    vec![
        // The game loads models of its own into the same list.
        Limit::new("brush models", bsp.models.len(), [511, 2048]),
        entities::count(level, [900, 1200]),
        Limit::new("faces", bsp.faces.count(), [I16, U16]),
        Limit::new("marksurfaces", bsp.marksurfaces.len(), [I16, U16]),
        Limit::new("highest face plane", records::highest(bsp, |face| face.plane), [I16, ANY]),
        Limit::new("nodes", bsp.nodes.len(), [I16, I16]),
        Limit::new("leafs", bsp.leafs.len(), [I16, I16]),
        Limit::new("clipnodes", bsp.clipnodes().len(), [I16, I16]),
        entities::reach(level, [4096, 4096]),
        records::lit_extent(level, [512, 2032]),
        Limit::new("luxels", luxels, [LIGHTMAP_PAGES, ANY]),
        records::highest_style(level, [63, 254]),
        records::odd_sized_textures(level, [0, ANY]),
        records::broken_animations(level, [0, ANY]),
        Limit::new("light in BSPX lumps alone", super::has_only_decoupled_light(level).into(), [0, 0]),
        entities::longest_value(&level.entities, [1023, ANY]),
        entities::closing_brace(&level.entities, [0, 0]),
        entities::escaped_quote(&level.entities, [0, ANY]),
    ]
}
