//! The limits on a BSP's records: their counts, and what an engine asks of each face and texture.

use super::{ANY, Ceilings, Limit};
use crate::survey::polygon;
use brushwork_common::bsp::{Face, Format};
use brushwork_common::game::LUXEL_SIZE;
use brushwork_common::level::Surface;
use brushwork_common::material::MaterialKind;
use brushwork_common::{Bsp, Level};
use std::collections::{BTreeMap, BTreeSet};

/// The most that a signed and an unsigned 16-bit field can count.
const I16: u64 = 32767;
const U16: u64 = 65535;

/// A 16-bit clipnode child keeps its highest values for contents.
const CLIPNODES: u64 = 65520;

/// id's two engines, which read only BSP29.
const ORIGINALS: usize = 2;

/// What id's engines cannot do at all, and the others can.
const NOT_IN_ORIGINALS: Ceilings = [0, 0, ANY, ANY, ANY, ANY, ANY, ANY];

/// A face with less area is never drawn.
const LEAST_AREA: f64 = 0.1;

pub(super) fn counts(bsp: &Bsp) -> Vec<Limit> {
    let wide = bsp.format != Format::Bsp29;
    // The wide formats lift the limits that come from 16-bit fields, in the engines that read them.
    let short = |name, used, mut ceilings: Ceilings| {
        if wide {
            ceilings[ORIGINALS..].fill(ANY);
        }
        Limit::new(name, used, ceilings)
    };
    let highest =
        |index: fn(&Face) -> u32| bsp.edge_faces().list.iter().map(index).max().unwrap_or(0) as usize;
    let (nodes, leafs) = (bsp.nodes.len(), bsp.leafs.len());
    // Nodes and leafs share the values of one field.
    let [node_room, leaf_room] = [leafs, nodes].map(|others| (U16 + 1).saturating_sub(others as u64));
    let unsigned_in_ports = |most| [I16, I16, most, most, most, most, most, most];
    let unsigned_in_darkplaces = [I16, I16, I16, I16, U16, I16, I16, I16];
    vec![
        Limit::new("32-bit formats", wide.into(), NOT_IN_ORIGINALS),
        short("faces", bsp.faces.count(), unsigned_in_ports(U16)),
        short("marksurfaces", bsp.marksurfaces.len(), unsigned_in_ports(U16)),
        short("highest face plane", highest(|face| face.plane), unsigned_in_darkplaces),
        short("highest texinfo", highest(|face| face.texinfo), unsigned_in_darkplaces),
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

pub(super) fn faces(level: &Level) -> Vec<Limit> {
    let corner = |surface: Surface| surface.corners().next();
    let largest = |name, ceilings, size: &dyn Fn(&Surface) -> usize| {
        let worst = level.surfaces().max_by_key(size);
        Limit::new(name, worst.as_ref().map_or(0, size), ceilings).at(worst.and_then(corner))
    };
    let offenders = |name, surfaces: Vec<Surface>| {
        Limit::new(name, surfaces.len(), NOT_IN_ORIGINALS).at(surfaces.first().copied().and_then(corner))
    };
    let extent = |surface: &Surface| {
        surface.extents().size.max_element().saturating_sub(1) as usize * LUXEL_SIZE as usize
    };
    let has_no_extent = |surface: &Surface| {
        let area = || polygon::area(&surface.corners().collect::<Vec<_>>());
        !surface.is_fullbright() && surface.extents().size.min_element() < 2 && area() > LEAST_AREA
    };
    vec![
        largest("lit face extent", [256, 256, 2000, 2000, 4080, 2000, 4080, ANY], &|surface| {
            if surface.is_fullbright() { 0 } else { extent(surface) }
        }),
        // id's engines take such a face to be lit, whatever its flags say.
        largest("extent under a missing texture", [256, 256, ANY, ANY, ANY, ANY, ANY, ANY], &|surface| {
            if surface.material().texture.is_none() { extent(surface) } else { 0 }
        }),
        largest("liquid face vertices", [ANY, ANY, 60, ANY, ANY, ANY, 60, ANY], &|surface| {
            let is_warped = surface.is_fullbright() && surface.material().kind == MaterialKind::Liquid;
            if is_warped { surface.corners().len() } else { 0 }
        }),
        largest("highest light style", [63, 63, 63, 63, 254, 63, 254, 254], &|surface| {
            surface.styles().iter().max().map_or(0, |&style| style.into())
        }),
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

pub(super) fn textures(level: &Level) -> Vec<Limit> {
    let textures = level.materials.iter().filter_map(|material| material.texture.as_ref());
    let odd_sized = textures.filter(|texture| texture.width % 16 != 0 || texture.height % 16 != 0).count();
    let misnamed = level.materials.iter().filter(|material| material.is_misnamed_frame()).count();
    let mut cycles = BTreeMap::<_, BTreeSet<u8>>::new();
    for frame in level.materials.iter().filter_map(|material| material.frame.as_ref()) {
        cycles.entry((&frame.base, frame.alternate)).or_default().insert(frame.number);
    }
    let with_gaps =
        cycles.values().filter(|frames| !frames.iter().copied().eq(0..frames.len() as u8)).count();
    vec![
        Limit::new("textures not sized in 16s", odd_sized, NOT_IN_ORIGINALS),
        Limit::new("broken animations", with_gaps + misnamed, [0, 0, 0, 0, ANY, 0, 0, ANY]),
    ]
}
