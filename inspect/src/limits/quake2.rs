//! The engines of Quake II. Their protocol is the original one, which each uses with id's game code.

use super::records::{self, largest_face};
use super::{ANY, Limit, entities};
use brushwork_common::Level;
use brushwork_common::bsp::{Format, Visibility};

/// id's release with each of its two renderers, Yamagi Quake II with its default one, and Q2PRO.
pub(super) const ENGINES: [&str; 4] = ["Q2-soft", "Q2-GL", "Yamagi", "Q2PRO"];

/// The size of most of the server's tables.
const TABLE: u64 = 65536;

pub(super) fn limits(level: &Level) -> Vec<Limit> {
    let bsp = level.bsp;
    // Q2PRO sizes its tables to the map.
    let table = |name, used, most| Limit::new(name, used, [most, most, most, ANY]);
    let mut limits = vec![
        table("Qbism", (bsp.format == Format::Qbism).into(), 0),
        // The game loads models of its own into the same list.
        Limit::new("brush models", bsp.models.len(), [255, 255, 255, 254]),
        entities::count(level, [1024; 4]),
        table("entity bytes", bsp.entities.len(), 0x4_0000),
        table("texinfos", bsp.textures.count(), 8192),
        // The server adds a box of its own to the planes, the nodes and the brushes.
        table("planes", bsp.planes.len(), TABLE - 12),
        table("nodes", bsp.nodes.len(), TABLE - 6),
        table("leafs", bsp.leafs.len(), TABLE),
        Limit::new("edges", bsp.edge_faces().edges.len(), [128_000, ANY, ANY, ANY]),
        Limit::new("surfedges", bsp.edge_faces().surfedges.len(), [ANY, 255_999, ANY, ANY]),
        table("PVS bytes", bsp.visibility.lump().len(), 0x10_0000),
    ];
    if let (Some(brushes), Visibility::ByCluster(clusters)) = (bsp.brushes(), &bsp.visibility) {
        limits.extend([
            table("brushes", brushes.list.len(), 8192 - 1),
            table("brush sides", brushes.sides.len(), TABLE - 6),
            table("leaf brushes", brushes.leaf_brushes.len(), TABLE - 1),
            Limit::new("clusters", clusters.cluster_count(), [TABLE; 4]),
            Limit::new("areas", clusters.areas.len(), [256; 4]),
            table("sides of area portals", clusters.area_portals.len(), 256),
        ]);
    }
    let only_decoupled = super::has_only_decoupled_light(level);
    limits.extend([
        entities::reach(level, [4096; 4]),
        records::lit_extent(level, [256, 2032, 2032, 8192]),
        largest_face(level, "luxels on a face", [ANY, 867, 34 * 34 * 3, ANY], &|surface| {
            if surface.is_fullbright() { 0 } else { surface.extents().luxels() }
        }),
        records::liquid_vertices(level, [ANY, 60, 60, ANY]),
        table("light in BSPX lumps alone", only_decoupled.into(), 0),
        entities::longest_value(&level.entities, [127, 127, 1023, 1023]),
        entities::closing_brace(&level.entities, [0; 4]),
        entities::escaped_quote(&level.entities, [0; 4]),
    ]);
    limits
}
