//! The BSPX lumps that come from the scene alone.

use crate::options::Options;
use crate::scene::Scene;
use crate::scene::{SceneBrush, SceneModel};
use crate::solid::Solids;
use crate::space::{BOX_SIDES, Blocks, Openness};
use brushwork_common::Bsp;
use brushwork_common::bsp::PLAIN_SHIFT;
use brushwork_common::files::side_files::SurfaceFlags;
use brushwork_common::material::properties;
use brushwork_common::math::Bounds;
use glam::DVec3;
use rayon::prelude::*;

const BRUSH_LIST_VERSION: u32 = 1;

pub(crate) fn add_bspx_lumps(
    scene: &Scene,
    options: &Options,
    surface_flags: &[SurfaceFlags],
    bsp: &mut Bsp,
) {
    if surface_flags.iter().any(|flags| flags.lightmap_shift.is_some()) {
        let flags = bsp.edge_faces().list.iter().map(|face| &surface_flags[face.texinfo as usize]);
        bsp.store_light_shifts(Some(
            flags.map(|flags| flags.lightmap_shift.unwrap_or(PLAIN_SHIFT)).collect(),
        ));
    }
    if options.brush_list && !scene.keeps_brushes() {
        let models: Vec<_> = scene.models.par_iter().enumerate().map(brush_list).collect();
        bsp.set_bspx_lump("BRUSHLIST", Some(models.concat()));
    }
    if !scene.surface_properties.is_empty() {
        bsp.set_bspx_lump(properties::LUMP, Some(properties::write(&scene.surface_properties)));
    }
}

/// Whether a brush stops a box or can be swum in.
fn is_listed(brush: &SceneBrush) -> bool {
    brush.hulls.has_clip_hull() || brush.contents.is_liquid()
}

/// One model's brushes: each as its bounds, its contents and its planes that are not axial.
fn brush_list((number, model): (usize, &SceneModel)) -> Vec<u8> {
    let solids = Solids::weld(&model.brushes);
    // An engine pushes each plane out by its own box, so it needs the edge bevels, but no sweep.
    let point = Bounds::of([DVec3::ZERO]);
    let blocks =
        Blocks::swept(
            &solids,
            &point,
            |solid| if is_listed(solid.brush) { Some(Openness::Solid) } else { None },
        );
    let planes = blocks.list.iter().map(|block| block.sides.len() - BOX_SIDES).sum::<usize>();
    let header = [BRUSH_LIST_VERSION, number as u32, blocks.list.len() as u32, planes as u32];
    let mut bytes = header.map(u32::to_le_bytes).as_flattened().to_vec();
    let push = |bytes: &mut Vec<u8>, numbers: &[f64]| {
        bytes.extend(numbers.iter().flat_map(|&x| (x as f32).to_le_bytes()))
    };
    for block in &blocks.list {
        let solid = &solids.list[block.brush];
        push(&mut bytes, [solid.bounds.min.to_array(), solid.bounds.max.to_array()].as_flattened());
        bytes.extend((solid.brush.contents.0 as i16).to_le_bytes());
        bytes.extend(((block.sides.len() - BOX_SIDES) as u16).to_le_bytes());
        for plane in block.sides[BOX_SIDES..].iter().map(|side| blocks.planes[side.id]) {
            push(&mut bytes, &plane.normal.extend(plane.dist).to_array());
        }
    }
    bytes
}
