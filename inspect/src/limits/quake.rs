//! The engines of Quake.

use super::records::{self, I16, U16, largest_face};
use super::{ANY, Limit, entities};
use crate::survey::polygon;
use brushwork_common::bsp::Format;
use brushwork_common::level::Surface;
use brushwork_common::{Bsp, Level};
use std::collections::BTreeSet;

pub(super) const ENGINES: [&str; 8] =
    ["WinQuake", "QuakeWorld", "QuakeSpasm", "Ironwail", "DarkPlaces", "vkQuake", "QSS", "FTE"];

type Ceilings = [u64; ENGINES.len()];

/// A 16-bit clipnode child keeps its highest values for contents.
const CLIPNODES: u64 = 65520;

/// id's two engines, which read only BSP29.
const ORIGINALS: usize = 2;

/// What id's engines cannot do at all, and the others can.
const NOT_IN_ORIGINALS: Ceilings = [0, 0, ANY, ANY, ANY, ANY, ANY, ANY];

/// A face with less area is never drawn.
const LEAST_AREA: f64 = 0.1;

pub(super) fn limits(level: &Level) -> Vec<Limit> {
    [
        counts(level.bsp),
        entities::spawned_in_quake(level),
        // The first three engines' protocols wrap a coordinate that is farther out.
        vec![entities::reach(level, [4096, 4096, 4096, ANY, ANY, ANY, ANY, ANY])],
        faces(level),
        vec![
            records::odd_sized_textures(level, NOT_IN_ORIGINALS),
            records::broken_animations(level, [0, 0, 0, 0, ANY, 0, 0, ANY]),
            super::unread_light(level),
        ],
        entities::text_in_quake(&level.entities),
    ]
    .concat()
}

fn counts(bsp: &Bsp) -> Vec<Limit> {
    let wide = bsp.format != Format::Bsp29;
    // The wide formats lift the limits that come from 16-bit fields, in the engines that read them.
    let short = |name, used, mut ceilings: Ceilings| {
        if wide {
            ceilings[ORIGINALS..].fill(ANY);
        }
        Limit::new(name, used, ceilings)
    };
    let (nodes, leafs) = (bsp.nodes.len(), bsp.leafs.len());
    // Nodes and leafs share the values of one field.
    let [node_room, leaf_room] = [leafs, nodes].map(|others| (U16 + 1).saturating_sub(others as u64));
    let unsigned_in_ports = |most| [I16, I16, most, most, most, most, most, most];
    let unsigned_in_darkplaces = [I16, I16, I16, I16, U16, I16, I16, I16];
    vec![
        Limit::new("32-bit formats", wide.into(), NOT_IN_ORIGINALS),
        short("faces", bsp.faces.count(), unsigned_in_ports(U16)),
        short("marksurfaces", bsp.marksurfaces.len(), unsigned_in_ports(U16)),
        short("highest face plane", records::highest(bsp, |face| face.plane), unsigned_in_darkplaces),
        short("highest texinfo", records::highest(bsp, |face| face.texinfo), unsigned_in_darkplaces),
        short("vertices", bsp.edge_faces().vertices.len(), [U16; 8]),
        short("nodes", nodes, unsigned_in_ports(node_room)),
        short("leafs", leafs, [I16, I16, I16, I16, leaf_room, I16, I16, leaf_room]),
        Limit::new(
            "world leafs",
            bsp.visibility.world_leafs().len(),
            [8192, ANY, ANY, ANY, ANY, ANY, ANY, ANY],
        ),
        short("clipnodes", bsp.clipnodes().len(), unsigned_in_ports(CLIPNODES)),
    ]
}

fn faces(level: &Level) -> Vec<Limit> {
    let offenders = |name, surfaces: Vec<Surface>| {
        let corner = surfaces.first().and_then(|surface| surface.corners().next());
        Limit::new(name, surfaces.len(), NOT_IN_ORIGINALS).at(corner)
    };
    let has_no_extent = |surface: &Surface| {
        let area = || polygon::area(&surface.corners().collect::<Vec<_>>());
        !surface.is_fullbright() && surface.extents().size.min_element() < 2 && area() > LEAST_AREA
    };
    let if_lit = [256, 256, ANY, ANY, ANY, ANY, ANY, ANY];
    vec![
        records::lit_extent(level, [256, 256, 2000, 2000, 4080, 2000, 4080, ANY]),
        // id's engines take such a face to be lit, whatever its flags say.
        largest_face(level, "extent under a missing texture", if_lit, &|surface| {
            if surface.material().texture.is_none() { records::extent(surface) } else { 0 }
        }),
        records::liquid_vertices(level, [ANY, ANY, 60, ANY, ANY, ANY, 60, ANY]),
        records::highest_style(level, [63, 63, 63, 63, 254, 63, 254, 254]),
        offenders("lit faces of no extent", level.surfaces().filter(has_no_extent).collect()),
        offenders("faces that reuse an edge one way", edge_reusers(level)),
    ]
}

fn edge_reusers<'a>(level: &'a Level) -> Vec<Surface<'a>> {
    let (records, mut reusers, mut used) = (level.bsp.edge_faces(), vec![], BTreeSet::new());
    for (number, face) in records.list.iter().enumerate() {
        let mut reuses = false;
        for &edge in &records.surfedges[face.surfedges.range()] {
            reuses |= !used.insert(edge);
        }
        if reuses {
            reusers.push(level.surface(number));
        }
    }
    reusers
}
