//! The measures of a BSP's faces and textures that engines of several games have a limit for.

use super::Limit;
use brushwork_common::bsp::Face;
use brushwork_common::game::LUXEL_SIZE;
use brushwork_common::level::Surface;
use brushwork_common::material::MaterialKind;
use brushwork_common::{Bsp, Level};
use std::collections::{BTreeMap, BTreeSet};

/// The most that a signed and an unsigned 16-bit field can count.
pub(super) const I16: u64 = 32767;
pub(super) const U16: u64 = 65535;

pub(super) fn highest(bsp: &Bsp, index: fn(&Face) -> u32) -> usize {
    bsp.edge_faces().list.iter().map(index).max().unwrap_or(0) as usize
}

pub(super) fn largest_face<const N: usize>(
    level: &Level,
    name: &'static str,
    ceilings: [u64; N],
    size: &dyn Fn(&Surface) -> usize,
) -> Limit {
    let worst = level.surfaces().max_by_key(size);
    Limit::new(name, worst.as_ref().map_or(0, size), ceilings)
        .at(worst.and_then(|worst| worst.corners().next()))
}

/// The texels that a face spans.
pub(super) fn extent(surface: &Surface) -> usize {
    surface.extents().size.max_element().saturating_sub(1) as usize * LUXEL_SIZE as usize
}

pub(super) fn lit_extent<const N: usize>(level: &Level, ceilings: [u64; N]) -> Limit {
    largest_face(level, "lit face extent", ceilings, &|surface| {
        if surface.is_fullbright() { 0 } else { extent(surface) }
    })
}

pub(super) fn liquid_vertices<const N: usize>(level: &Level, ceilings: [u64; N]) -> Limit {
    largest_face(level, "liquid face vertices", ceilings, &|surface| {
        let is_warped = surface.is_fullbright() && surface.material().kind == MaterialKind::Liquid;
        if is_warped { surface.corners().len() } else { 0 }
    })
}

pub(super) fn highest_style<const N: usize>(level: &Level, ceilings: [u64; N]) -> Limit {
    largest_face(level, "highest light style", ceilings, &|surface| {
        surface.styles().iter().max().map_or(0, |&style| style.into())
    })
}

pub(super) fn odd_sized_textures<const N: usize>(level: &Level, ceilings: [u64; N]) -> Limit {
    let textures = level.materials.iter().filter_map(|material| material.texture.as_ref());
    let odd_sized = textures.filter(|texture| texture.width % 16 != 0 || texture.height % 16 != 0).count();
    Limit::new("textures not sized in 16s", odd_sized, ceilings)
}

pub(super) fn broken_animations<const N: usize>(level: &Level, ceilings: [u64; N]) -> Limit {
    let misnamed = level.materials.iter().filter(|material| material.is_misnamed_frame()).count();
    let mut cycles = BTreeMap::<_, BTreeSet<u8>>::new();
    for frame in level.materials.iter().filter_map(|material| material.frame.as_ref()) {
        cycles.entry((&frame.base, frame.alternate)).or_default().insert(frame.number);
    }
    let with_gaps =
        cycles.values().filter(|frames| !frames.iter().copied().eq(0..frames.len() as u8)).count();
    Limit::new("broken animations", with_gaps + misnamed, ceilings)
}
