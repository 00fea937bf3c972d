//! Brushes from a model's trees, which keep only what fills each place.
//!
//! The tree's own cells would make many thin brushes. So brushes are grown afresh, from the borders between
//! solid and open space, and from the cells of all else.

mod brush_list;
mod clips;
mod cover;

mod facets;
mod filling;
mod need;
mod partition;
mod sealing;
mod sheets;
mod solids;

pub(super) use brush_list::listed_clips;

use super::draft::{Brush, Class};
use super::faces::Faces;
use super::geometry::{polygon, whole_box};
use super::textures::TRIGGER_WAL;
use super::{Job, Recovered};

use brushwork_common::game::{ContentsMask, MAX_COORDINATE};
use brushwork_common::math::Bounds;
use brushwork_common::{Diagnostic, Game, Result, handover};
use cover::cover;
use facets::Facets;
use filling::Filling;
use glam::DVec3;
use need::Need;
use partition::{Partition, Survey};
use rayon::prelude::*;
use sealing::Void;
use solids::Solids;
use std::collections::BTreeMap;

/// The space that is surveyed around a model. It is wider than any hull's box.
const MARGIN: f64 = 256.0;

/// What is narrower than this is not missed.
const UNNOTICED: f64 = 0.25;

pub(super) fn recover(job: &Job, model: usize, faces: &Faces) -> Result<Recovered> {
    let hull = job.options.hull.unwrap_or(Game::POINT_HULL);
    let is_textured = hull == Game::POINT_HULL && !job.options.geometry_only;
    let room = room(job, model, faces);
    let partition = Partition::new(job, model, hull)?;
    let Survey { borders, cells } = partition.survey(&room);
    let facets = Facets::new(borders, is_textured.then_some(faces));

    // Where the outside is filled, a shell will do: the compiler fills it again.
    let is_sealed = partition.filling_at(room.max).is_opaque();
    let mut needs = BTreeMap::<Filling, Vec<Need>>::new();
    for facet in facets.list.iter().filter(|facet| is_sealed && facet.border.back.is_opaque()) {
        needs.entry(facet.border.back).or_default().push(facet.need());
    }
    for (filling, cell) in cells.into_iter().filter(|(filling, _)| !(is_sealed && filling.is_opaque())) {
        needs.entry(filling).or_default().push(Need::Volume(cell));
    }
    let mould = |filling| Solids { partition: &partition, facets: &facets, filling };
    let covers: Vec<_> =
        needs.into_par_iter().map(|(filling, needs)| (filling, cover(&mould(filling), needs))).collect();

    let (mut brushes, mut others, mut seems_detail, mut missed) = (vec![], vec![], vec![], vec![]);
    for (filling, cover) in covers.into_iter().rev() {
        missed.extend(cover.missed);
        for (cast, is_detail) in cover.casts {
            let brush = filling.brush(job, cast.shape, &cast.paints);
            if filling.is_opaque() {
                seems_detail.push(is_detail && filling == Filling::SOLID);
                brushes.push(brush);
            } else {
                others.push(brush);
            }
        }
    }
    if model == 0 && is_sealed {
        let void = Void::new(&partition, brushes.iter());
        brushes.par_iter_mut().zip(seems_detail).for_each(|(brush, seems_detail)| {
            if seems_detail && !void.touches(&brush.shape) {
                brush.class = Class::Detail;
            }
        });
        brushes.extend(void.coffins(job, &facets));
    }
    brushes.extend(others.extract_if(.., |brush| brush.class == Class::Fence));
    if job.options.hull.is_none() && job.bsp.brushes().is_none() {
        missed.extend(clips::recover(job, model, &room, &mut brushes)?);
    }
    brushes.extend(others);
    if model == 0 && is_textured && job.bsp.brushes().is_none() {
        brushes.extend(sheets::recover(job, &partition, faces));
    }
    Ok(Recovered {
        brushes,
        diagnostics: warning(model, missed).into_iter().collect(),
        ..Recovered::default()
    })
}

/// Adds to the brushes of a Quake II world what its compiler did not store: area portals, and the walls that
/// other brushes bury.
pub(super) fn complete(job: &Job, faces: &Faces, brushes: &mut Vec<Brush>) -> Result<()> {
    let (room, partition) = (room(job, 0, faces), Partition::new(job, 0, Game::POINT_HULL)?);
    let Survey { borders, cells } = partition.survey(&room);
    let facets = Facets::new(borders, Some(faces));
    if !brushes.iter().any(|brush| brush.contents.contains(ContentsMask::AREA_PORTAL)) {
        let mut needs = BTreeMap::<Filling, Vec<Need>>::new();
        for (filling, cell) in cells.into_iter().filter(|(filling, _)| filling.is_area_portal()) {
            needs.entry(filling).or_default().push(Need::Volume(cell));
        }
        for (filling, needs) in needs {
            let casts = cover(&Solids { partition: &partition, facets: &facets, filling }, needs).casts;
            brushes.extend(
                casts
                    .into_iter()
                    .map(|(cast, _)| Brush::uniform(cast.shape, TRIGGER_WAL, ContentsMask::AREA_PORTAL)),
            );
        }
    }
    if !partition.filling_at(room.max).is_opaque() {
        return Ok(());
    }
    let is_solid = |brush: &Brush| brush.contents.contains(ContentsMask::SOLID);
    let void = Void::new(&partition, brushes.iter().filter(|brush| is_solid(brush)));
    // Our qbsp leaves out a wall that detail covers, so that detail must now seal.
    if job.bsp.bspx_lump(handover::LUMP).is_some() {
        brushes.par_iter_mut().filter(|brush| is_solid(brush)).for_each(|brush| {
            if brush.contents.contains(ContentsMask::DETAIL) && void.touches(&brush.shape) {
                brush.contents.remove(ContentsMask::DETAIL);
            }
        });
    }
    brushes.extend(void.coffins(job, &facets));
    Ok(())
}

fn room(job: &Job, model: usize, faces: &Faces) -> Bounds {
    let stored = job.bsp.models[model].bounds;
    let own = Bounds::of([stored.min, stored.max]);
    let all = faces.list.iter().fold(own, |all, face| all.union(&polygon::bounds(&face.polygon)));
    let limit = DVec3::splat(MAX_COORDINATE - 2.0 * MARGIN);
    whole_box(&Bounds::of([all.min, all.max].map(|corner| corner.clamp(-limit, limit))).grown(MARGIN))
}

fn warning(model: usize, mut missed: Vec<Need>) -> Option<Diagnostic> {
    missed.retain(|need| need.width() > UNNOTICED);
    let [x, y, z] =
        missed.iter().max_by(|a, b| a.area().total_cmp(&b.area()))?.bounds().centre().round().to_array();
    let message = format!(
        "no brush fits {} scraps of the hulls of model {model}; the largest is at ({x} {y} {z})",
        missed.len()
    );
    Some(Diagnostic::warning("unmatched-hull", message))
}
