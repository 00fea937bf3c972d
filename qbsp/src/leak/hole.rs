//! Describes an opening as a mapper needs it: where it is, and which brushes are around it.

use super::cover;
use super::graph::{Crossing, FlowGraph};
use super::opening::Opening;
use super::report::{BrushLine, Hole};
use super::sight::RayCaster;
use super::trail::OFF_PORTAL;
use crate::geometry::box_tree::BoxTree;
use crate::geometry::merge::merge;
use crate::geometry::winding::{Winding, edges};
use crate::scene::{Scene, SceneBrush};
use crate::space::{Block, Openness};
use brushwork_common::math::{Bounds, area_vector};
use glam::DVec3;
use std::collections::BTreeMap;

/// A brush this close to an outline borders it.
const BORDER_REACH: f64 = 0.05;

/// Where each edge of an outline is tested for brushes.
const BORDER_SAMPLES: [f64; 5] = [0.1, 0.3, 0.5, 0.7, 0.9];

/// The most brushes that are named around a hole, and the least share of the first one's border that
/// each has.
const NAMED_BRUSHES: usize = 4;
const NAMED_SHARE: f64 = 0.25;

const MAX_OUTLINE_CORNERS: usize = 32;

/// How near and how far a hole is viewed from. Between the two, it is from as far as the hole is long.
const VIEW_DISTANCES: [f64; 2] = [96.0, 512.0];

pub(super) struct Surroundings<'a> {
    pub scene: &'a Scene,
    pub hull: usize,
    pub blocks: &'a [Block],
    pub index: &'a BoxTree,
    pub graph: &'a FlowGraph,
    pub sight: &'a RayCaster<'a>,
}

impl Surroundings<'_> {
    pub fn describe(&self, opening: &Opening, unsure: bool) -> Hole {
        let graph = self.graph;
        let weighted = |&crossing: &Crossing| graph.centre(crossing) * graph.portal(crossing).area;
        let (main, outlines) = (opening.crossings[0], self.outlines(opening));
        let (middle, outward) = (graph.centre(main), graph.flux(main).normalize_or_zero());
        Hole {
            centre: opening.crossings.iter().map(weighted).sum::<DVec3>() / opening.area,
            size: [opening.length, opening.width],
            viewpoint: self.viewpoint(
                middle,
                -outward,
                opening.length.clamp(VIEW_DISTANCES[0], VIEW_DISTANCES[1]),
            ),
            brushes: self.brushes_along(&outlines),
            cover: cover::of(self.scene, self.hull, graph, opening)
                .map(|(what, brush)| (what, self.source(brush))),
            outlines: outlines.into_iter().map(Winding::into_vec).collect(),
            unsure,
        }
    }

    fn outlines(&self, opening: &Opening) -> Vec<Winding> {
        const STEPS_PER_UNIT: f64 = 1000.0;
        let mut by_facing: BTreeMap<[i64; 4], Vec<Winding>> = BTreeMap::new();
        for &crossing in &opening.crossings {
            let mut winding = self.graph.portal(crossing).winding.clone();
            if crossing % 2 == 1 {
                winding.reverse();
            }
            let normal = area_vector(&winding).normalize_or_zero();
            let key =
                (normal.extend(normal.dot(winding[0])) * STEPS_PER_UNIT).round().to_array().map(|x| x as i64);
            by_facing.entry(key).or_default().push(winding);
        }
        let merged = by_facing.into_values().flat_map(|mut windings| {
            let normal = area_vector(&windings[0]).normalize_or_zero();
            merge(&mut windings, normal, |union| union.len() <= MAX_OUTLINE_CORNERS);
            windings
        });
        merged.collect()
    }

    /// The most head-on place that is about `distance` away, as far as walls allow.
    fn viewpoint(&self, middle: DVec3, inward: DVec3, distance: f64) -> DVec3 {
        // The least cosine to the hole's normal, and the share of the way to a wall that is gone.
        const LEAST_FACING: f64 = 0.2;
        const SHORT_OF_WALL: f64 = 0.8;
        // Against distance: what a unit straight back from the hole gains, and what one up or down loses.
        const HEAD_ON_GAIN: f64 = 0.3;
        const HEIGHT_LOSS: f64 = 0.2;
        let ways = self
            .sight
            .directions
            .iter()
            .copied()
            .chain([inward])
            .filter(|way| way.dot(inward) > LEAST_FACING);
        let places = ways.map(|way| {
            way * (SHORT_OF_WALL * self.sight.reach(middle + inward * OFF_PORTAL, way)).min(distance)
        });
        let merit = |offset: &DVec3| {
            offset.length() + HEAD_ON_GAIN * offset.dot(inward) - HEIGHT_LOSS * offset.z.abs()
        };
        middle + places.max_by(|a, b| merit(a).total_cmp(&merit(b))).unwrap_or(inward)
    }

    fn brushes_along(&self, outlines: &[Winding]) -> Vec<BrushLine> {
        let mut contact: BTreeMap<usize, f64> = BTreeMap::new();
        for (from, to) in outlines.iter().flat_map(|outline| edges(outline)) {
            for point in BORDER_SAMPLES.map(|along| from.lerp(to, along)) {
                self.index.touching(&Bounds::of([point]).grown(BORDER_REACH), |block| {
                    if self.blocks[block].state == Openness::Solid
                        && self.blocks[block]
                            .sides
                            .iter()
                            .all(|side| side.plane.height(point) <= BORDER_REACH)
                    {
                        *contact.entry(self.blocks[block].brush).or_default() += from.distance(to);
                    }
                });
            }
        }
        let mut ranked: Vec<_> = contact.into_iter().collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        let chief = ranked.iter().take(NAMED_BRUSHES).filter(|brush| brush.1 >= ranked[0].1 * NAMED_SHARE);
        let mut sources: Vec<_> =
            chief.map(|brush| self.source(&self.scene.models[0].brushes[brush.0])).collect();
        sources.sort();
        sources
    }

    fn source(&self, brush: &SceneBrush) -> BrushLine {
        BrushLine {
            file: if brush.map == 0 {
                None
            } else {
                self.scene.maps[brush.map as usize].file_name().map(Into::into)
            },
            line: brush.line,
        }
    }
}
