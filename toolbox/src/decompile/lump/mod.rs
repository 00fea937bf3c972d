//! Brushes from the lump that Quake II and Quake III collide with. It has the mapper's own, but with bevels, in
//! no useful order, and with no more than a hint of how their textures lay.

mod area_portals;
mod order;

pub(super) use area_portals::assign_area_portals;

use super::draft::{Brush, Class, Coat};
use super::faces::Faces;
use super::geometry::{NOISE, ON_PLANE, Polyhedron, Side, polygon};
use super::textures::NO_TEXTURE;
use super::{Job, Recovered, meshes};
use brushwork_common::bsp::{BrushSide, Brushes, Child, StoredBrush};
use brushwork_common::game::{ContentsMask, MAX_COORDINATE};
use brushwork_common::material::face_flags::NODRAW;
use brushwork_common::material::{MaterialKind, Tool};
use brushwork_common::math::Bounds;
use brushwork_common::{Diagnostic, Error, Result};
use glam::DVec3;
use rayon::prelude::*;
use std::collections::BTreeMap;

/// The most sides and bevels on one brush.
const MOST_SIDES: u32 = 1024;

/// How far compilers move the corners of a face from its side.
const DRIFT: f64 = 0.15;

/// In Quake III, the contents of what splits the tree though it is seen through.
const STRUCTURAL: ContentsMask = ContentsMask::from_bits_retain(0x1000_0000).union(ContentsMask::AREA_PORTAL);

/// A face that lies on a side of a brush.
struct Overlap {
    face: usize,
    area: f64,
    /// Whether the side shows it.
    is_shown: bool,
}

pub(super) fn recover(job: &Job, lump: &Brushes, model: usize, faces: &Faces) -> Result<Recovered> {
    let listed: Vec<_> = listed(job, lump, model)?.into_iter().collect();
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
    let mut shown = vec![0.0; faces.list.len()];
    for overlap in overlaps.iter().flatten().filter(|overlap| overlap.is_shown) {
        shown[overlap.face] += overlap.area;
    }
    for ((triangle, face), shown) in
        meshes::triangles(job.level, model).into_iter().zip(&faces.list).zip(shown)
    {
        // The mending of T-junctions leaves slivers along the edges of sides.
        let least_width = if triangle.is_planar { DRIFT } else { 0.0 };
        if shown < polygon::area(&face.polygon) / 2.0 && polygon::width(&face.polygon) > least_width {
            recovered.loose.push(triangle);
        }
    }
    Ok(Recovered { brushes, patches: meshes::patches(job.level, model), ..recovered })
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
        own.and_then(|own| own.texture).or(stored.texture).map(|texture| texture as usize)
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
            Some(material) => coat(job, side, material, stored.contents, faces, &mut overlaps),
            None if job.bsp.mesh_faces().is_none() => Coat { flags: NODRAW, ..Coat::named(NO_TEXTURE) },
            None if stored.contents.contains(ContentsMask::SOLID) => Coat::named("common/weapclip"),
            None => Coat::named("common/clip"),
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
    Some((Brush { shape, coats, contents, class: Class::Plain }, overlaps))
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

/// What a side shows: its material, lying as the largest face of that on it does.
fn coat(
    job: &Job,
    side: &Side,
    material: usize,
    contents: ContentsMask,
    faces: &Faces,
    overlaps: &mut Vec<Overlap>,
) -> Coat {
    let own = &job.level.materials[material];
    let mut coat = job.names.coat(material);
    let found = faces.on(&side.plane, &side.polygon, DRIFT);
    let looks = || found.iter().map(|&(face, _)| faces.list[face].look);
    let is_alike = |other: usize| {
        let other = &job.level.materials[other];
        other.name.eq_ignore_ascii_case(&own.name)
            && (job.bsp.mesh_faces().is_some() || other.flags == own.flags)
    };
    // In Quake II the side's own texinfo is right if a face has it too.
    let stored = job.looks.get(material).copied();
    let shown =
        looks().find(|&look| Some(look) == stored).or_else(|| looks().find(|look| is_alike(look.material)));
    for &(face, area) in &found {
        let look = faces.list[face].look;
        overlaps.push(Overlap {
            face,
            area,
            is_shown: shown == Some(look) || (stored.is_none() && is_alike(look.material)),
        });
    }
    if job.options.geometry_only {
        if contents.substance() == ContentsMask::SOLID
            && own.kind == MaterialKind::Opaque
            && own.tool.is_none()
        {
            coat.name = NO_TEXTURE.into();
        }
        return coat;
    }
    shown.or(stored).map_or(coat, |look| job.names.coat_of(&look))
}
