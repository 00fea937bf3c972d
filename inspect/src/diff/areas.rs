//! Areas: which places are cut off from each other while the doors are shut, whatever their numbers.

use super::comparison::Comparison;
use crate::finding::Finding;
use crate::survey::Survey;
use brushwork_common::bsp::Visibility;
use glam::DVec3;
use std::collections::{BTreeMap, BTreeSet};

/// A smaller leaf may lie on either side of a portal.
const LEAST_VOLUME: f64 = 512.0;

pub(super) fn compare(both: &Comparison) -> Vec<Finding> {
    let overlaps = overlaps(both);
    let (mut old_of, mut new_of, mut findings) = (BTreeMap::new(), BTreeMap::new(), vec![]);
    for (&(new, old), &place) in &overlaps {
        if *old_of.entry(new).or_insert(old) != old {
            let message = "this is in one area with a place that an area portal parted it from";
            findings.push(Finding::error("joined-areas", message).at(place));
        }
        if *new_of.entry(old).or_insert(new) != new {
            let message = "this is parted from a place that was in one area with it";
            findings.push(Finding::error("parted-areas", message).at(place));
        }
    }
    if !findings.is_empty() {
        return findings;
    }
    let (ways, old_ways) = (ways(both.new), ways(both.reference));
    for (&(new, old), &place) in &overlaps {
        let is_changed = |(&beyond, &old_beyond): (&i32, &i32)| {
            ways.contains(&(new, beyond)) != old_ways.contains(&(old, old_beyond))
        };
        if old_of.iter().any(is_changed) {
            let message = "this area's portals lead to other areas than they did";
            findings.push(Finding::error("changed-areaportal", message).at(place));
        }
    }
    findings
}

/// A place for each area of the new build and each of the reference that share one.
fn overlaps(both: &Comparison) -> BTreeMap<(i32, i32), DVec3> {
    let (world, mut overlaps) = (both.new.world(), BTreeMap::new());
    for cell in world.cells.iter().filter(|cell| cell.reached && !cell.portals.is_empty()) {
        let Some(new) = both.new.area_of(cell.leaf) else { continue };
        let middle = world.middle(cell);
        let old_cell = both.reference.world().cell_at(middle);
        if let Some(old) = both.reference.area_of(old_cell.leaf)
            && old_cell.reached
            && world.volume(cell) >= LEAST_VOLUME
        {
            overlaps.entry((new, old)).or_insert(middle);
        }
    }
    overlaps
}

/// The pairs of areas that a portal joins.
fn ways(survey: &Survey) -> BTreeSet<(i32, i32)> {
    let Visibility::ByCluster(clusters) = &survey.bsp.visibility else { return BTreeSet::new() };
    let mut ways = BTreeSet::new();
    for (area, run) in (0..).zip(&clusters.areas) {
        ways.extend(clusters.area_portals[run.range()].iter().map(|portal| (area, portal.beyond as i32)));
    }
    ways
}
