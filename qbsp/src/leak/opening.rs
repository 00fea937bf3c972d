//! Groups the portals of a cut into openings.

use super::graph::{Crossing, FlowGraph};
use crate::geometry::box_tree::BoxTree;
use crate::geometry::disjoint_sets::DisjointSets;
use crate::geometry::winding::{edges, height_range};
use brushwork_common::math::{Bounds, Plane};
use glam::DVec3;
use std::collections::BTreeMap;

/// Portals whose bounds touch when grown by this belong to one opening.
const JOIN_REACH: f64 = 0.5;

/// The narrowest opening that could be a door or a window.
const WIDE: f64 = 16.0;

/// The most portals that stand for an opening, and the least share of its area that each has.
const CHIEF_PORTALS: usize = 8;
const CHIEF_SHARE: f64 = 1.0 / 32.0;

/// The least length and area, since both are divided by.
const TINY: f64 = 1e-9;

/// Portals of a cut that touch each other, largest first.
#[derive(Clone)]
pub(super) struct Opening {
    pub crossings: Vec<Crossing>,
    pub area: f64,
    pub length: f64,
    pub width: f64,
    /// The length of the mean of its normals: 1 if it is flat.
    pub flatness: f64,
    /// Whether solid detail closes all of it.
    pub at_detail: bool,
}

impl Opening {
    pub fn all(graph: &FlowGraph, cut: &[Crossing]) -> Vec<Self> {
        let bounds = |&crossing: &Crossing| {
            Bounds::of(graph.portal(crossing).winding.iter().copied()).grown(JOIN_REACH)
        };
        let (index, mut groups) = (BoxTree::new(cut.iter().map(bounds)), DisjointSets::new(cut.len()));
        for (at, crossing) in cut.iter().enumerate() {
            index.touching(&bounds(crossing), |other| groups.join([at as u32, other as u32]));
        }
        let mut members: BTreeMap<usize, Vec<Crossing>> = BTreeMap::new();
        for (at, &crossing) in cut.iter().enumerate() {
            members.entry(groups.find(at)).or_default().push(crossing);
        }
        members.into_values().map(|crossings| Self::new(graph, crossings)).collect()
    }

    fn new(graph: &FlowGraph, mut crossings: Vec<Crossing>) -> Self {
        crossings.sort_by(|&a, &b| graph.portal(b).area.total_cmp(&graph.portal(a).area));
        let portals = || crossings.iter().map(|&crossing| graph.portal(crossing));
        let area = portals().map(|portal| portal.area).sum::<f64>().max(TINY);
        let corners: Vec<DVec3> = portals().flat_map(|portal| portal.winding.iter().copied()).collect();
        let extent = |(from, to): (DVec3, DVec3)| {
            let (low, high) =
                height_range(&corners, &Plane { normal: (to - from).normalize_or_zero(), dist: 0.0 });
            high - low
        };
        let length = edges(&graph.portal(crossings[0]).winding).map(extent).fold(TINY, f64::max);
        let flatness = crossings.iter().map(|&crossing| graph.flux(crossing)).sum::<DVec3>().length() / area;
        let at_detail = portals().all(|portal| portal.at_detail);
        Self { crossings, area, length, width: area / length, flatness, at_detail }
    }

    /// Whether it could be a door or a window, and so was perhaps meant.
    pub fn may_be_doorway(&self) -> bool {
        self.width >= WIDE && !self.at_detail
    }

    /// The few largest crossings.
    pub fn chief_crossings(&self, graph: &FlowGraph) -> impl Iterator<Item = Crossing> {
        let least = (self.area * CHIEF_SHARE).min(graph.portal(self.crossings[0]).area);
        self.crossings
            .iter()
            .copied()
            .take(CHIEF_PORTALS)
            .filter(move |&crossing| graph.portal(crossing).area >= least)
    }
}
