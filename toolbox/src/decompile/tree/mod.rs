//! Brushes from a model's trees, which keep only what fills each place.
//!
//! The tree's own cells would make many thin brushes. So brushes are grown afresh, from the borders between
//! solid and open space, and from the cells of all else.

mod brush_list;
mod clips;
mod cover;
mod detail;
mod facets;
mod filling;
mod need;
mod partition;
mod sheets;
mod solids;

pub(super) use brush_list::listed_clips;

use super::draft::{Brush, Class};
use super::faces::Faces;
use super::geometry::{NOISE, ON_PLANE, Polyhedron, polygon, whole_box};
use super::{Job, Recovered};
use brushwork_common::boxes::Boxes;
use brushwork_common::game::MAX_COORDINATE;
use brushwork_common::math::Bounds;
use brushwork_common::{Diagnostic, Game, Result};
use cover::cover;
use facets::Facets;
use filling::Filling;
use glam::DVec3;
use need::Need;
use partition::{Partition, Survey};
use rayon::prelude::*;
use solids::Solids;
use std::collections::BTreeMap;

/// The space that is surveyed around a model. It is wider than any hull's box.
const MARGIN: f64 = 256.0;

/// Half the side of the brush that keeps a buried entity from the void.
const COFFIN: f64 = 8.0;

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
        detail::mark(&mut brushes, &seems_detail, &partition);
        let coffins = cover(&mould(Filling::SOLID), coffins(job, &partition, &brushes));
        brushes.extend(
            coffins.casts.into_iter().map(|(cast, _)| Filling::SOLID.brush(job, cast.shape, &cast.paints)),
        );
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

fn room(job: &Job, model: usize, faces: &Faces) -> Bounds {
    let stored = job.bsp.models[model].bounds;
    let own = Bounds::of([stored.min, stored.max]);
    let all = faces.list.iter().fold(own, |all, face| all.union(&polygon::bounds(&face.polygon)));
    let limit = DVec3::splat(MAX_COORDINATE - 2.0 * MARGIN);
    whole_box(&Bounds::of([all.min, all.max].map(|corner| corner.clamp(-limit, limit))).grown(MARGIN))
}

/// Some solid around each entity that lies in solid behind the brushes, where it would make the map leak.
fn coffins(job: &Job, partition: &Partition, brushes: &[Brush]) -> Vec<Need> {
    let index = Boxes::new(brushes.iter().map(|brush| brush.shape.bounds()));
    let origins = job.level.entities.iter().filter(|entity| entity.model().is_none());
    let mut needs = vec![];
    for origin in origins.filter_map(|entity| entity.vector("origin")) {
        let (point, mut planes) = (Bounds::of([origin]), vec![]);
        if origin != DVec3::ZERO
            && origin.abs().max_element() < MAX_COORDINATE - MARGIN
            && partition.descend(origin, |plane| planes.push(plane)).is_opaque()
            && !index.touching(point.grown(ON_PLANE)).any(|at| brushes[at].shape.depth_of(origin) > -NOISE)
        {
            needs.extend(Polyhedron::within(&point.grown(COFFIN), &planes, NOISE).map(Need::Volume));
        }
    }
    needs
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
