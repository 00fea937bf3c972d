//! Keeps each lightmap's size when rounding has moved its face's texels.
//!
//! Engines work out a lightmap's size from the face's corners, and most corners lie exactly on a luxel. A corner that
//! has moved by a hair would add a row or a column, and shear the stored light.

use brushwork_common::bsp::{EdgeFaces, Extents, Faces, Texinfo, Textures};
use brushwork_common::game::LUXEL_SIZE;
use brushwork_common::{Bsp, Result, handover};
use glam::{DVec3, DVec4, Vec4};

/// How far a face's ends are kept from a luxel, in texels. That is far more than any engine's rounding.
const CLEARANCE: f64 = 1.0 / 32.0;

/// Each face's extents, if it has a lightmap that depends on them.
pub(super) fn lit_extents(bsp: &Bsp) -> Vec<Option<Extents>> {
    bsp.edge_faces().list.iter().map(|face| face.lightmap.map(|_| bsp.face_extents(face))).collect()
}

/// Gives each face whose extents are not the wanted ones a texinfo of its own, in which they are.
pub(super) fn restore(bsp: &mut Bsp, wanted: &[Option<Extents>]) -> Result<()> {
    let mut surface_flags = handover::read(bsp)?;
    let mut refitted = vec![];
    for (number, (face, wanted)) in bsp.edge_faces().list.iter().zip(wanted).enumerate() {
        let Some(wanted) = *wanted else { continue };
        let (texinfo, corners) = (bsp.face_texinfo(face), bsp.face_points(face));
        if texinfo.extents(corners.clone()) != wanted
            || texinfo.extents_in_single_precision(corners.clone()) != wanted
        {
            let corners: Vec<_> = corners.collect();
            refitted.push((number, [0, 1].map(|axis| fitted_axis(texinfo, axis, &corners, wanted))));
        }
    }
    let Faces::Edges(faces) = &mut bsp.faces else { return Ok(()) };
    for (number, axes) in refitted {
        let old = faces.list[number].texinfo as usize;
        faces.list[number].texinfo = faces.texinfo.len() as u32;
        for copied in copy_frames(faces, &mut bsp.textures, old, axes) {
            if let Some(handover) = &mut surface_flags {
                handover.surface_flags.push(handover.surface_flags[copied].clone());
            }
        }
    }
    if let Some(handover) = surface_flags {
        handover::store(bsp, &handover.surface_flags, &handover.leaf_flags, None);
    }
    Ok(())
}

/// One axis, stretched and shifted so that the face ends well within the first and last cells of its lightmap.
fn fitted_axis(texinfo: &Texinfo, axis: usize, corners: &[DVec3], wanted: Extents) -> [f32; 4] {
    let texels = corners.iter().map(|&corner| texinfo.texel(corner)[axis]);
    let (low, high) = (texels.clone().fold(f64::MAX, f64::min), texels.fold(f64::MIN, f64::max));
    let within_cell = |texel: f64, cell: f64| {
        texel.clamp(cell * LUXEL_SIZE + CLEARANCE, (cell + 1.0) * LUXEL_SIZE - CLEARANCE)
    };
    let first = f64::from(wanted.first[axis]);
    let (new_low, new_high) =
        (within_cell(low, first), within_cell(high, first + f64::from(wanted.size[axis]) - 2.0));
    let stretch = if high - low > CLEARANCE { (new_high - new_low) / (high - low) } else { 1.0 };
    let row = Vec4::from(texinfo.axes[axis]).as_dvec4() * stretch;
    (row + DVec4::W * (new_low - low * stretch)).as_vec4().to_array()
}

/// Appends a copy of a texinfo with other axes, and in Quake II one of each later frame: engines follow the frames
/// until they are back at the first. Returns those that were copied.
fn copy_frames(
    faces: &mut EdgeFaces,
    textures: &mut Textures,
    first: usize,
    axes: [[f32; 4]; 2],
) -> Vec<usize> {
    let mut frames = vec![first];
    if let Textures::Wal(wals) = textures {
        let mut last = first;
        while let Ok(next @ 1..) = usize::try_from(wals[last].next_frame)
            && next < wals.len()
            && !frames.contains(&next)
        {
            frames.push(next);
            last = next;
        }
        let start = wals.len();
        for (index, &frame) in frames.iter().enumerate() {
            let mut copy = wals[frame].clone();
            if frames.len() > 1 {
                copy.next_frame = (start + (index + 1) % frames.len()) as i32;
            }
            wals.push(copy);
        }
    }
    for &frame in &frames {
        let mut copy = Texinfo { axes, ..faces.texinfo[frame] };
        if matches!(textures, Textures::Wal(_)) {
            copy.texture = faces.texinfo.len() as u32;
        }
        faces.texinfo.push(copy);
    }
    frames
}
