//! Whether the surfaces that a build has gained are those that it has lost, moved.

use crate::diff::comparison::{Comparison, Which};
use crate::diff::symptom::{Scrap, ScrapRole};
use brushwork_common::math::Bounds;
use glam::{DMat3, DVec3};
use std::collections::BTreeMap;

/// Normals are the same if they round alike at this many steps to a unit.
const NORMAL_STEPS: f64 = 200.0;

/// Keeps a shift at zero along the directions that no surface faces.
const DAMPING: f64 = 1e-6;

/// A shift must fit each surface to within this many units.
const FIT: f64 = 0.1;

pub(super) struct Motion {
    pub shift: DVec3,
    /// The normals of the surfaces that it has moved off their planes.
    pub moved: Vec<DVec3>,
    /// Whether opposite sides have moved alike, so that it is a whole brush, and not one side of it.
    pub is_whole: bool,
}

pub(super) fn rounded_normal(normal: DVec3) -> [i32; 3] {
    (normal * NORMAL_STEPS).round().as_ivec3().to_array()
}

/// The one shift that accounts for some scraps of one hull, if there is any.
pub(super) fn of(both: &Comparison, scraps: &[&Scrap]) -> Option<Motion> {
    let candidates = [by_planes(scraps), by_volumes(scraps)];
    candidates
        .into_iter()
        .flatten()
        .find(|motion| motion.shift.length() > FIT && holds(both, scraps, motion.shift))
}

/// Each side that both builds show tells how far the brush went along its normal. The shift that agrees
/// with all is found by least squares.
fn by_planes(scraps: &[&Scrap]) -> Option<Motion> {
    let (gained, lost) = (outermost(scraps, Which::New), outermost(scraps, Which::Reference));
    let mut offsets = BTreeMap::new();
    for (key, new) in &gained {
        let Some(old) = lost.get(key) else { continue };
        let offset = new.plane.normal.dot(new.middle() - old.middle());
        // Of a side's two places, the outer one stands in what the other build has open.
        let is_standing = |scrap: &Scrap| scrap.role != ScrapRole::Withdrawn;
        if (offset > -FIT && is_standing(new)) || (offset < FIT && is_standing(old)) {
            offsets.insert(*key, (new.plane.normal, offset));
        }
    }
    let (mut spread, mut pull) = (DMat3::IDENTITY * DAMPING, DVec3::ZERO);
    for &(normal, offset) in offsets.values() {
        spread += DMat3::from_cols(normal * normal.x, normal * normal.y, normal * normal.z);
        pull += normal * offset;
    }
    let shift = spread.inverse() * pull;
    if offsets.values().any(|(normal, offset)| (normal.dot(shift) - offset).abs() > FIT) {
        return None;
    }
    let moved: Vec<_> =
        offsets.values().filter(|(_, offset)| offset.abs() > FIT).map(|&(normal, _)| normal).collect();
    let is_whole = moved.iter().any(|normal| normal.dot(shift) > 0.0)
        && moved.iter().any(|normal| normal.dot(shift) < 0.0);
    Some(Motion { shift, moved, is_whole })
}

/// For each normal, the scrap of one build that is most surely the edited brush's own side.
fn outermost<'s>(scraps: &[&'s Scrap], build: Which) -> BTreeMap<[i32; 3], &'s Scrap> {
    let rank = |scrap: &Scrap| (scrap.role != ScrapRole::Withdrawn, scrap.plane.dist);
    let mut sides = BTreeMap::new();
    for &scrap in scraps.iter().filter(|scrap| scrap.build == build && scrap.role != ScrapRole::Uncovered) {
        let side = sides.entry(rounded_normal(scrap.plane.normal)).or_insert(scrap);
        if rank(scrap) > rank(side) {
            *side = scrap;
        }
    }
    sides
}

/// A brush that has moved by just its own width has its back where its front was, and neither shows as
/// a scrap. But then the space that it fills is the size of the space that it has left.
fn by_volumes(scraps: &[&Scrap]) -> Option<Motion> {
    let (mut filled, mut left) = (Bounds::EMPTY, Bounds::EMPTY);
    for scrap in scraps {
        let stands = matches!(scrap.role, ScrapRole::Standing | ScrapRole::Face);
        let volume = if stands == (scrap.build == Which::New) { &mut filled } else { &mut left };
        *volume = volume.union(&scrap.bounds());
    }
    if filled.is_empty() || !filled.size().abs_diff_eq(left.size(), FIT) {
        return None;
    }
    Some(Motion { shift: filled.centre() - left.centre(), moved: vec![], is_whole: true })
}

/// Whether each side that stands in the open finds its brush in the other build, a shift away.
fn holds(both: &Comparison, scraps: &[&Scrap], shift: DVec3) -> bool {
    scraps.iter().filter(|scrap| scrap.role == ScrapRole::Standing).all(|scrap| {
        let other = both.hull(scrap.build.other(), scrap.models, scrap.hull);
        let there = if scrap.build == Which::New { scrap.middle() - shift } else { scrap.middle() + shift };
        let found = other.contents_near(there, both.options.distance + FIT);
        scrap.behind.is_none_or(|behind| found.has(behind))
    })
}
