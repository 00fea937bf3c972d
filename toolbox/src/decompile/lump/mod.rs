//! Brushes from the lump that Quake II and Quake III collide with. It has the mapper's own, but with bevels, in
//! no useful order, and with no more than a hint of how their textures lay.

mod area_portals;
mod order;
mod sides;

pub(super) use area_portals::assign_area_portals;

use super::draft::{Brush, Class};
use super::faces::Faces;
use super::geometry::{NOISE, ON_PLANE, Polyhedron, Side, polygon};
use super::meshes::{self, Patch, Triangle};
use super::{Job, Recovered};
use brushwork_common::boxes::Boxes;
use brushwork_common::bsp::{BrushSide, Brushes, Child, StoredBrush};
use brushwork_common::game::{ContentsMask, MAX_COORDINATE};
use brushwork_common::material::{MaterialKind, Tool};
use brushwork_common::math::{self, Bounds};
use brushwork_common::{Diagnostic, Error, Result};
use glam::DVec3;
use rayon::prelude::*;
use sides::{DRIFT, Overlap};
use std::collections::BTreeMap;

/// The most sides and bevels on one brush.
const MOST_SIDES: u32 = 1024;

/// In Quake III, the contents of what splits the tree though it is seen through.
const STRUCTURAL: ContentsMask = ContentsMask::from_bits_retain(0x1000_0000).union(ContentsMask::AREA_PORTAL);

pub(super) fn recover(job: &Job, lump: &Brushes, model: usize, faces: &Faces) -> Result<Recovered> {
    let mut listed: Vec<_> = listed(job, lump, model)?.into_iter().collect();
    // Quake II's hints hold nothing, and compilers forget which of their sides split the tree.
    listed.retain(|&(number, _)| {
        job.bsp.mesh_faces().is_some() || !lump.list[number].contents.substance().is_empty()
    });
    for &(number, _) in &listed {
        let sides = lump.list[number].sides.count;
        if sides > MOST_SIDES {
            return Err(Error::limit(format!("brush {number} has {sides} sides; the limit is {MOST_SIDES}")));
        }
        job.spend(sides as usize)?;
    }
    let draft =
        |&(number, is_in_open): &(usize, bool)| brush(job, lump, &lump.list[number], is_in_open, faces);
    let (brushes, overlaps): (Vec<_>, Vec<_>) = listed.par_iter().filter_map(draft).unzip();

    let mut recovered = Recovered::default();
    if brushes.len() < listed.len() {
        let message = format!(
            "{} brushes of model {model} have no volume, and are left out",
            listed.len() - brushes.len()
        );
        recovered.diagnostics.push(Diagnostic::note("invalid-brush", message));
    }
    if job.bsp.mesh_faces().is_none() {
        return Ok(Recovered { brushes: order::losers_first(brushes, &overlaps, faces), ..recovered });
    }
    let patches = meshes::patches(job.level, model);
    Ok(Recovered { brushes, loose: loose(job, model, faces, &overlaps, &patches), patches, ..recovered })
}

/// The triangles that neither a side nor a patch gives back.
fn loose(
    job: &Job,
    model: usize,
    faces: &Faces,
    overlaps: &[Vec<Overlap>],
    patches: &[Patch],
) -> Vec<Triangle> {
    let mut shown = vec![0.0; faces.list.len()];
    for overlap in overlaps.iter().flatten().filter(|overlap| overlap.is_shown) {
        shown[overlap.face] += overlap.area;
    }
    // `-patchmeta` draws a patch as triangles, and keeps it only to collide with.
    let materials = &job.level.materials;
    let cut_up: Vec<_> =
        patches.iter().filter(|patch| materials[patch.material].kind == MaterialKind::Nodraw).collect();
    let index = Boxes::new(cut_up.iter().map(|patch| patch.bounds().grown(DRIFT)));
    let mut loose = vec![];
    for ((triangle, face), shown) in
        meshes::triangles(job.level, model).into_iter().zip(&faces.list).zip(shown)
    {
        // The mending of T-junctions leaves slivers along the edges of sides.
        let is_sliver = triangle.is_planar && polygon::width(&face.polygon) < DRIFT;
        let is_of_patch =
            |at: usize| materials[cut_up[at].material].name == materials[triangle.material].name;
        if shown < polygon::area(&face.polygon) / 2.0
            && !is_sliver
            && !index.touching(Bounds::of([math::centre(&face.polygon)])).any(is_of_patch)
        {
            loose.push(triangle);
        }
    }
    loose
}

/// A model's brushes, each with whether a leaf that can be seen into lists it.
fn listed(job: &Job, lump: &Brushes, model: usize) -> Result<BTreeMap<usize, bool>> {
    let own = lump.models.get(model).map(|run| run.range());
    job.spend(own.as_ref().map_or(0, ExactSizeIterator::len))?;
    let mut listed: BTreeMap<_, _> =
        own.clone().into_iter().flatten().map(|number| (number, false)).collect();
    let mut pending = if own.is_none() || model == 0 { vec![job.bsp.models[model].root] } else { vec![] };
    while let Some(at) = pending.pop() {
        match at {
            Child::Node(node) => pending.extend(job.bsp.nodes[node as usize].children),
            Child::Leaf(leaf) => {
                let brushes = &lump.leaf_brushes[lump.leafs[leaf as usize].brushes.range()];
                job.spend(1 + brushes.len())?;
                for number in brushes.iter().map(|&number| number as usize) {
                    if own.as_ref().is_none_or(|own| own.contains(&number)) {
                        *listed.entry(number).or_default() |= job.cluster_of(leaf as usize).is_some();
                    }
                }
            }
        }
    }
    Ok(listed)
}

fn brush(
    job: &Job,
    lump: &Brushes,
    stored: &StoredBrush,
    is_in_open: bool,
    faces: &Faces,
) -> Option<(Brush, Vec<Overlap>)> {
    let sides = &lump.sides[stored.sides.range()];
    let mut shape = without_bevels(job, sides)?;
    let material_of = |side: &Side| {
        let own = sides.iter().find(|own| job.planes[own.plane as usize] == side.plane);
        sides::material(job, stored, own.and_then(|own| own.texture))
    };
    // The first side says what a brush is made of, unless it is only there to close it.
    let tells = |side: &Side| match (material_of(side), stored.texture) {
        (Some(own), Some(wanted)) => own == wanted as usize,
        (own, _) => own.is_some_and(|own| job.level.materials[own].tool.is_none()),
    };
    let first = shape.sides.iter().position(tells).unwrap_or_default();
    shape.sides.swap(0, first);

    let (mut coats, mut overlaps) = (vec![], vec![]);
    for side in &shape.sides {
        coats.push(match material_of(side).filter(|&material| job.names.can_write(material)) {
            Some(material) => sides::coat(job, side, material, stored.contents, faces, &mut overlaps),
            None => sides::unseen_coat(job, stored.contents, material_of(&shape.sides[0])),
        });
    }
    let mut contents = stored.contents.difference(ContentsMask::TRANSLUCENT);
    if job.bsp.mesh_faces().is_some() {
        // Shaders give the other contents. A structural brush makes opaque every leaf that it reaches.
        let is_hint = shape
            .sides
            .iter()
            .filter_map(material_of)
            .any(|own| job.level.materials[own].tool == Some(Tool::Hint));
        let is_detail = is_in_open && !is_hint && !stored.contents.intersects(STRUCTURAL);
        contents = if is_detail { ContentsMask::DETAIL } else { ContentsMask::empty() };
    }
    Some((Brush::new(shape, coats, contents, Class::Plain), overlaps))
}

/// A bevel only touches its brush, but rounding can give it a narrow face. So the planes are taken again by the
/// size of their faces, and one that then cuts next to nothing is left out.
fn without_bevels(job: &Job, sides: &[BrushSide]) -> Option<Polyhedron> {
    let all = Bounds::of([DVec3::ZERO]).grown(MAX_COORDINATE + 1.0);
    let mut rough =
        Polyhedron::within(&all, sides.iter().map(|side| &job.planes[side.plane as usize]), NOISE)?;
    let room = rough.bounds();
    if room.min.abs().max(room.max.abs()).max_element() > MAX_COORDINATE {
        return None;
    }
    rough.sides.sort_by(|a, b| polygon::area(&b.polygon).total_cmp(&polygon::area(&a.polygon)));
    let shape = Polyhedron::within(&room.grown(1.0), rough.planes(), ON_PLANE)?;
    // A tip so sharp that it left the room needs its bevel.
    let is_closed = shape.planes().all(|plane| rough.planes().any(|own| own == plane));
    Some(if is_closed { shape } else { rough }).filter(Polyhedron::is_sound)
}
