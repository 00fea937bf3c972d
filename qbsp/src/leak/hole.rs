//! DisjointSets the portals of a cut into holes, and describes each.

use super::graph::{Crossing, FlowGraph};
use super::report::{BrushLine, Hole};
use super::sight::RayCaster;
use super::trail::OFF_PORTAL;
use crate::geometry::box_tree::BoxTree;
use crate::geometry::disjoint_sets::DisjointSets;
use crate::geometry::merge::merge;
use crate::geometry::winding::{Winding, edges, height_range};
use crate::matter::Matter;
use crate::scene::{BrushClass, Scene, SceneBrush};
use crate::space::Block;
use brushwork_common::game::Contents;
use brushwork_common::math::{Bounds, Plane, area_vector};
use glam::DVec3;
use std::collections::BTreeMap;

/// How far before and behind a hole a brush still counts as covering it.
const COVER_REACH: f64 = 24.0;

/// Portals whose bounds touch when grown by this belong to one opening.
const JOIN_REACH: f64 = 0.5;

/// The narrowest opening that could be a door or a window.
const WIDE: f64 = 16.0;

/// A brush this close to an outline borders it.
const BORDER_REACH: f64 = 0.05;

/// Where each edge of an outline is tested for brushes.
const BORDER_SAMPLES: [f64; 5] = [0.1, 0.3, 0.5, 0.7, 0.9];

/// The most brushes that are named around a hole, and the least share of the first one's border that each has.
const NAMED_BRUSHES: usize = 4;
const NAMED_SHARE: f64 = 0.25;

const MAX_OUTLINE_CORNERS: usize = 32;

/// How near and how far a hole is viewed from. Between the two, it is from as far as the hole is long.
const VIEW_DISTANCES: [f64; 2] = [96.0, 512.0];

/// Stands in for zero where that would be divided by.
const TINY: f64 = 1e-9;

/// Portals of a cut that touch each other, largest first.
#[derive(Clone)]
pub(super) struct Opening {
    pub crossings: Vec<Crossing>,
    pub area: f64,
    /// Length and width.
    pub size: [f64; 2],
    /// The mean of the outward normals: of length 1 if the opening is flat.
    pub outward: DVec3,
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
        let area: f64 = portals().map(|portal| portal.area).sum();
        let corners: Vec<DVec3> = portals().flat_map(|portal| portal.winding.iter().copied()).collect();
        let extent = |(from, to): (DVec3, DVec3)| {
            let (low, high) =
                height_range(&corners, &Plane { normal: (to - from).normalize_or_zero(), dist: 0.0 });
            high - low
        };
        let length = edges(&graph.portal(crossings[0]).winding).map(extent).fold(TINY, f64::max);
        let outward = crossings.iter().map(|&crossing| graph.flux(crossing)).sum::<DVec3>() / area.max(TINY);
        Self { crossings, area, size: [length, area / length], outward }
    }

    /// Whether it could be a door or a window, and so was perhaps meant.
    pub fn is_wide(&self) -> bool {
        self.size[1] >= WIDE
    }
}

pub(super) struct Surroundings<'a> {
    pub scene: &'a Scene,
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
            centre: opening.crossings.iter().map(weighted).sum::<DVec3>() / opening.area.max(TINY),
            size: opening.size,
            viewpoint: self.viewpoint(
                middle,
                -outward,
                opening.size[0].clamp(VIEW_DISTANCES[0], VIEW_DISTANCES[1]),
            ),
            brushes: self.brushes_along(&outlines),
            cover: self.cover(middle, outward),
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
                    if self.blocks[block].sides.iter().all(|side| side.plane.height(point) <= BORDER_REACH) {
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

    /// The nearest brush across the hole that looks as if it closed it.
    fn cover(&self, middle: DVec3, outward: DVec3) -> Option<(String, BrushLine)> {
        let covers = self.scene.models.iter().enumerate().flat_map(|(number, model)| {
            let entity = &self.scene.entities[model.entity];
            let from = middle - entity.vector("origin").filter(|_| number > 0).unwrap_or_default();
            model.brushes.iter().filter_map(move |brush| {
                let distance = distance_along(brush, from, outward)?;
                let what = match (Matter::of(brush), brush.class) {
                    _ if number > 0 => format!("the brush entity {}", entity.classname()),
                    (None, _) => "a clip brush".into(),
                    _ if brush.contents.is_liquid() => "a liquid".into(),
                    _ if brush.contents == Contents::EMPTY => return None,
                    (_, BrushClass::Structural) => return None,
                    _ => "detail".into(),
                };
                Some((distance, what, brush))
            })
        });
        covers.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, what, brush)| (what, self.source(brush)))
    }

    fn source(&self, brush: &SceneBrush) -> BrushLine {
        BrushLine {
            file: if brush.map == 0 { None } else { Some(self.scene.maps[brush.map as usize].clone()) },
            line: brush.line,
        }
    }
}

/// How far from a point a line through it meets a brush, if within [`COVER_REACH`].
fn distance_along(brush: &SceneBrush, from: DVec3, direction: DVec3) -> Option<f64> {
    let (mut near, mut far) = (-COVER_REACH, COVER_REACH);
    for plane in brush.sides.iter().map(|side| side.plane) {
        match (plane.height(from), plane.normal.dot(direction)) {
            (height, climb) if climb > TINY => far = far.min(-height / climb),
            (height, climb) if climb < -TINY => near = near.max(-height / climb),
            (height, _) if height >= 0.0 => return None,
            _ => {}
        }
    }
    if near < far { Some(near.max(-far).max(0.0)) } else { None }
}
