//! Collision and contents: each surface of a hull in one build must lie near its like in the other.

use super::comparison::{Comparison, ModelPair, Which};
use super::symptom::{Clue, Outcome, Scrap, ScrapRole, Symptom};
use crate::finding::Finding;
use crate::survey::Mismatch;
use crate::survey::boxes::Boxes;
use crate::survey::hull::{Boundary, HullSpace};
use crate::survey::polygon::{self, Polygon};
use brushwork_common::game::Contents;
use brushwork_common::math::{self, Bounds};
use glam::DVec3;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use smallvec::smallvec;

/// The rest of a surface is sought this far past the edges of a scrap, and this far to each side of it.
const PAST_EDGE: f64 = 1.0;
const BESIDE: f64 = 0.1;

pub(super) fn compare_collision(both: &Comparison) -> Outcome {
    let describe = |mismatch: &Mismatch, build: Which| {
        if !is_about_solid(mismatch) {
            None
        } else if mismatch.is_extra_solid() == (build == Which::New) {
            Some(Finding::error("added-solid", "solid where the reference is open"))
        } else {
            Some(Finding::error("lost-solid", "open where the reference is solid"))
        }
    };
    let hulls = 0..both.new.models[0].hulls.len();
    let mut symptoms: Vec<_> = hulls.flat_map(|hull| compare_hull(both, hull, describe)).collect();
    symptoms.extend(super::meshes::compare_solid_patches(both));
    Outcome { symptoms, ..Outcome::default() }
}

pub(super) fn compare_contents(both: &Comparison) -> Outcome {
    let describe = |mismatch: &Mismatch, build: Which| {
        if is_about_solid(mismatch) {
            return None;
        }
        let (here, there) = (mismatch.lacking().name().to_owned(), mismatch.other.names());
        let (now, before) = if build == Which::New { (here, there) } else { (there, here) };
        Some(Finding::error("changed-contents", format!("{now} where the reference is {before}")))
    };
    let mut symptoms = compare_hull(both, 0, describe);
    symptoms.extend(super::brushes::compare(both));
    Outcome { symptoms, ..Outcome::default() }
}

fn is_about_solid(mismatch: &Mismatch) -> bool {
    mismatch.is_extra_solid() || mismatch.is_extra_space()
}

/// `describe` is told which build has the surface, and says nothing of those that are another aspect's.
fn compare_hull(
    both: &Comparison,
    hull: usize,
    describe: impl Fn(&Mismatch, Which) -> Option<Finding> + Sync,
) -> Vec<Symptom> {
    let tolerance = both.options.distance;
    let of_model = |&models: &ModelPair| {
        let mut symptoms = vec![];
        let spaces = [Which::New, Which::Reference].map(|build| both.hull(build, models, hull));
        for (build, lacking) in
            [Which::New, Which::Reference].into_iter().zip(lacking_surfaces(spaces, tolerance))
        {
            for Lacking { mismatch, parts } in lacking {
                let Some(finding) = describe(&mismatch, build) else { continue };
                let Boundary { plane, behind, .. } = mismatch.boundary;
                let role = role(&mismatch, &parts, both.hull(build.other(), models, hull));
                let scrap = Scrap { build, models, hull, plane, parts, role, behind: Some(behind) };
                let finding = both.new.place(models.new, mismatch.place(finding).in_hull(hull));
                symptoms.push(Symptom { finding, clue: Clue::Shape(scrap) });
            }
        }
        symptoms
    };
    both.models.par_iter().flat_map_iter(of_model).collect()
}

/// A surface of one hull, and the parts of it that the other lacks.
struct Lacking<'a> {
    mismatch: Mismatch<'a>,
    parts: Vec<Polygon>,
}

/// For each of two hulls, the surfaces that the other lacks.
///
/// Samples find every change, but not every surface that has a part in it: a floor is large, and the
/// crate on it small. So the surfaces around what they find are then compared exactly.
fn lacking_surfaces<'a>([a, b]: [&'a HullSpace; 2], tolerance: f64) -> [Vec<Lacking<'a>>; 2] {
    let mut found = [(a, b), (b, a)].map(|(own, other)| {
        let mismatches = own.mismatches(tolerance, |point| other.contents_near(point, tolerance));
        let with_parts = |mismatch: Mismatch<'a>| {
            let mut parts = lacking_parts(&mismatch.boundary, other, tolerance);
            if parts.is_empty() {
                parts.push(smallvec![mismatch.point]);
            }
            Lacking { mismatch, parts }
        };
        mismatches.into_par_iter().map(with_parts).collect::<Vec<_>>()
    });
    if found.iter().all(Vec::is_empty) {
        return found;
    }
    let parts = found.iter().flatten().flat_map(|lacking| &lacking.parts);
    let changes = Boxes::new(parts.map(|part| Bounds::of(part.iter().copied()).grown(PAST_EDGE)));
    for (found, (own, other)) in found.iter_mut().zip([(a, b), (b, a)]) {
        let known: FxHashSet<_> =
            found.iter().map(|lacking| std::ptr::from_ref(lacking.mismatch.boundary.polygon)).collect();
        let is_near_change =
            |polygon: &Polygon| changes.touching(Bounds::of(polygon.iter().copied())).next().is_some();
        for boundary in own.portals.iter().flat_map(|portal| own.boundaries(portal)) {
            if known.contains(&std::ptr::from_ref(boundary.polygon)) || !is_near_change(boundary.polygon) {
                continue;
            }
            let mut parts = lacking_parts(&boundary, other, tolerance);
            parts.retain(|part| polygon::width(part) > tolerance && is_near_change(part));
            if let Some(point) = parts.first().map(|part| math::centre(part)) {
                let mismatch = Mismatch { boundary, point, other: other.contents_near(point, tolerance) };
                found.push(Lacking { mismatch, parts });
            }
        }
    }
    found
}

fn lacking_parts(boundary: &Boundary, other: &HullSpace, tolerance: f64) -> Vec<Polygon> {
    let &Boundary { before, behind, plane, polygon } = boundary;
    let mut parts = vec![];
    for in_front in other.cut_up(polygon.clone(), plane.normal) {
        for part in other.cut_up(in_front, -plane.normal) {
            let found = other.contents_near(math::centre(&part), tolerance);
            if !(found.has(before.contents) && found.has(behind)) {
                parts.push(part);
            }
        }
    }
    parts
}

fn role(mismatch: &Mismatch, parts: &[Polygon], other: &HullSpace) -> ScrapRole {
    let Boundary { before, behind, plane, .. } = mismatch.boundary;
    // A liquid's surface is met from below as well, where it only repeats what is known from above.
    if behind == Contents::EMPTY {
        return ScrapRole::Uncovered;
    }
    if !mismatch.other.has(behind) {
        return ScrapRole::Standing;
    }
    let has_surface = |point: DVec3| {
        let contents = |side: f64| other.cell_at(point + plane.normal * side).contents;
        contents(BESIDE) == before.contents && contents(-BESIDE) == behind
    };
    for part in parts {
        let middle = math::centre(part);
        for (from, to) in polygon::edges(part) {
            let (on_edge, across) = (from.midpoint(to), plane.normal.cross(to - from).normalize_or_zero());
            if has_surface(on_edge + across * PAST_EDGE.copysign(across.dot(on_edge - middle))) {
                return ScrapRole::Uncovered;
            }
        }
    }
    // A liquid's bed was there before the liquid.
    if before.contents.is_liquid() && !mismatch.is_extra_space() {
        ScrapRole::Uncovered
    } else {
        ScrapRole::Withdrawn
    }
}
