//! Names the brushes beside a leak that have changed since the map last sealed.
//!
//! Lines shift with every edit, so a brush is known by its planes.

use super::report::{BrushLine, Hole, Leak};
use crate::placed::PlacedBrush;
use crate::scene::Scene;
use brushwork_common::math::Bounds;
use glam::{DVec3, I64Vec3};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

/// A brush whose box is this near to a hole's is beside it. A hole may be put at any depth in its wall.
const BESIDE: f64 = 16.0;
/// Two boxes are in the same place if they share this much of the box around both.
const SAME_PLACE: f64 = 0.25;
/// An editor may write a plane anew, with other rounding. Steps this fine, to the unit, hide most of that.
const DISTANCE_STEPS: f64 = 256.0;
const NORMAL_STEPS: f64 = 65536.0;
/// A longer list would point at nothing.
const MOST_NAMED: usize = 16;

/// A brush beside a hole that is not as it was. It displays as a line for the mapper.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChangedBrush {
    change: BrushChange,
    /// The name of its prefab, unless it is in the map itself.
    prefab: Option<String>,
    /// For one that is gone, the line that it had.
    line: u32,
    /// The lowest corner and the highest.
    pub bounds: [[f64; 3]; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum BrushChange {
    Moved,
    /// In shape, or in whether it seals.
    Changed,
    Gone,
    New,
}

/// What is kept of a brush.
#[derive(Serialize, Deserialize)]
struct BrushPrint {
    /// Of its planes and its nature.
    digest: u64,
    /// Of the same, but for its place.
    form: u64,
    prefab: Option<String>,
    line: u32,
    bounds: [[f32; 3]; 2],
}

/// What [`changed_brushes`] needs of a map that seals. Only this build of the program can read it.
pub fn brush_prints(scene: &Scene) -> Vec<u8> {
    postcard::to_stdvec(&prints(scene)).expect("prints are made of numbers and text")
}

/// The brushes beside a leak's holes that differ from the [`brush_prints`] of the map when it sealed.
pub fn changed_brushes(scene: &Scene, leak: &Leak, sealed: &[u8]) -> Vec<ChangedBrush> {
    let Ok(sealed) = postcard::from_bytes::<Vec<BrushPrint>>(sealed) else { return vec![] };
    let now = prints(scene);
    // In a clip hull, a hole is where the middle of a box gets through.
    let reach = BESIDE + scene.hulls[leak.hull].size().max_element();
    let around = |hole: &Hole| Bounds::of(hole.outlines.iter().flatten().copied()).grown(reach);
    let holes: Vec<_> = leak.holes.iter().take(MOST_NAMED).map(around).collect();
    let is_beside = |brush: &&BrushPrint| holes.iter().any(|hole| hole.touches(&brush.bounds()));

    let (mut lost, mut found) = (unmatched(&sealed, &now), unmatched(&now, &sealed));
    let mut changes = vec![];
    // What was there before is the likelier cause, so it comes first.
    for old in lost.iter().copied().filter(is_beside).take(MOST_NAMED) {
        let (brush, change) = take_match(old, &mut found).unwrap_or((old, BrushChange::Gone));
        changes.push(brush.named(change));
    }
    lost.retain(|brush| !is_beside(brush));
    for new in found.into_iter().filter(is_beside).take(MOST_NAMED - changes.len()) {
        changes.push(new.named(take_match(new, &mut lost).map_or(BrushChange::New, |(_, change)| change)));
    }
    changes
}

fn prints(scene: &Scene) -> Vec<BrushPrint> {
    scene.placed_brushes().map(BrushPrint::of).collect()
}

/// Those of `brushes` that have no twin among `others`.
fn unmatched<'a>(brushes: &'a [BrushPrint], others: &[BrushPrint]) -> Vec<&'a BrushPrint> {
    let digests: FxHashSet<u64> = others.iter().map(|other| other.digest).collect();
    brushes.iter().filter(|brush| !digests.contains(&brush.digest)).collect()
}

/// Takes out the other build's version of a brush: the one in its place, or else the nearest of its form.
fn take_match<'a>(
    brush: &BrushPrint,
    candidates: &mut Vec<&'a BrushPrint>,
) -> Option<(&'a BrushPrint, BrushChange)> {
    let own = brush.bounds();
    let overlap = |index: &usize| {
        let other = candidates[*index].bounds();
        let shared = (own.max.min(other.max) - own.min.max(other.min)).max(DVec3::ZERO);
        shared.element_product() / own.union(&other).size().element_product()
    };
    let distance = |index: &usize| candidates[*index].bounds().centre().distance(own.centre());
    let is_alike = |index: &usize| candidates[*index].form == brush.form;

    let in_its_place = (0..candidates.len()).filter(|index| overlap(index) >= SAME_PLACE);
    let alike = (0..candidates.len()).filter(is_alike);
    let index = in_its_place
        .max_by(|a, b| overlap(a).total_cmp(&overlap(b)))
        .or_else(|| alike.min_by(|a, b| distance(a).total_cmp(&distance(b))))?;
    let change = if is_alike(&index) { BrushChange::Moved } else { BrushChange::Changed };
    Some((candidates.remove(index), change))
}

impl BrushPrint {
    fn of(brush: PlacedBrush) -> Self {
        let bounds = brush.bounds();
        let stepped = |vector: DVec3, steps: f64| -> I64Vec3 { (vector * steps).round().as_i64vec3() };
        // A sum, since the order of the sides means nothing.
        let normals = brush.planes().map(|plane| hash(stepped(plane.normal, NORMAL_STEPS)));
        let depths = brush.planes().map(|plane| (plane.height(bounds.min) * DISTANCE_STEPS).round() as i64);
        let sides = normals.zip(depths).map(hash).fold(0, u64::wrapping_add);
        let form = hash((sides, brush.nature()));
        let name = || brush.file.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Self {
            digest: hash((form, stepped(bounds.min, DISTANCE_STEPS))),
            form,
            prefab: if brush.is_in_main_map { None } else { Some(name()) },
            line: brush.line,
            bounds: [bounds.min, bounds.max].map(|corner| corner.as_vec3().into()),
        }
    }

    fn bounds(&self) -> Bounds {
        Bounds::of(self.bounds.map(|corner| corner.map(f64::from).into()))
    }

    fn named(&self, change: BrushChange) -> ChangedBrush {
        let Bounds { min, max } = self.bounds();
        ChangedBrush {
            change,
            prefab: self.prefab.clone(),
            line: self.line,
            bounds: [min.into(), max.into()],
        }
    }
}

fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}

impl fmt::Display for ChangedBrush {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let place = BrushLine { file: self.prefab.as_ref().map(Into::into), line: self.line };
        write!(f, "Beside the leak, since the map last sealed: ")?;
        match self.change {
            BrushChange::Moved => write!(f, "the brush at line {place} has moved"),
            BrushChange::Changed => write!(f, "the brush at line {place} has changed"),
            BrushChange::New => write!(f, "the brush at line {place} is new"),
            BrushChange::Gone => write!(f, "the brush that was at line {place} is gone"),
        }
    }
}
