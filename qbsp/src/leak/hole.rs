//! Groups the portals of a cut into holes, and describes each.

use super::graph::{Crossing, Graph};
use super::report::{Hole, Source};
use super::sight::Sight;
use crate::geometry::box_tree::BoxTree;
use crate::geometry::merge::merge;
use crate::geometry::winding::{Winding, edges, height_range};
use crate::matter::Matter;
use crate::scene::{Brush, Class, Scene};
use crate::space::{Block, Groups};
use brushwork_common::game::Contents;
use brushwork_common::math::{Bounds, Plane, area_vector};
use glam::DVec3;
use std::collections::BTreeMap;

/// How far before and behind a hole a brush still counts as covering it.
const COVER_REACH: f64 = 24.0;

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
    pub fn all(graph: &Graph, cut: &[Crossing]) -> Vec<Self> {
        let bounds =
            |&crossing: &Crossing| Bounds::of(graph.portals[crossing / 2].winding.iter().copied()).grown(0.5);
        let (index, mut groups) = (BoxTree::new(cut.iter().map(bounds)), Groups::new(cut.len()));
        for (at, crossing) in cut.iter().enumerate() {
            index.touching(&bounds(crossing), |other| groups.join([at as u32, other as u32]));
        }
        let mut members: BTreeMap<usize, Vec<Crossing>> = BTreeMap::new();
        (0..cut.len()).for_each(|at| members.entry(groups.find(at)).or_default().push(cut[at]));
        members.into_values().map(|crossings| Self::new(graph, crossings)).collect()
    }

    fn new(graph: &Graph, mut crossings: Vec<Crossing>) -> Self {
        crossings.sort_by(|a, b| graph.portals[b / 2].area.total_cmp(&graph.portals[a / 2].area));
        let portals = || crossings.iter().map(|crossing| &graph.portals[crossing / 2]);
        let area: f64 = portals().map(|portal| portal.area).sum();
        let corners: Vec<DVec3> = portals().flat_map(|portal| portal.winding.iter().copied()).collect();
        let extent = |(from, to): (DVec3, DVec3)| {
            let (low, high) =
                height_range(&corners, &Plane { normal: (to - from).normalize_or_zero(), dist: 0.0 });
            high - low
        };
        let length = edges(&graph.portals[crossings[0] / 2].winding).map(extent).fold(1e-6, f64::max);
        let outward = crossings.iter().map(|&crossing| graph.flux(crossing)).sum::<DVec3>() / area.max(1e-9);
        Self { crossings, area, size: [length, area / length], outward }
    }

    /// Whether it could be a door or a window, and so was perhaps meant.
    pub fn is_wide(&self) -> bool {
        self.size[1] >= 16.0
    }
}

pub(super) struct Surroundings<'a> {
    pub scene: &'a Scene,
    pub blocks: &'a [Block],
    pub index: &'a BoxTree,
    pub graph: &'a Graph,
    pub sight: &'a Sight<'a>,
}

impl Surroundings<'_> {
    pub fn describe(&self, opening: &Opening, unsure: bool) -> Hole {
        let graph = self.graph;
        let weighted = |&crossing: &Crossing| graph.centre(crossing) * graph.portals[crossing / 2].area;
        let (main, outlines) = (opening.crossings[0], self.outlines(opening));
        let (middle, outward) = (graph.centre(main), graph.flux(main).normalize_or_zero());
        Hole {
            centre: opening.crossings.iter().map(weighted).sum::<DVec3>() / opening.area.max(1e-9),
            size: opening.size,
            viewpoint: self.viewpoint(middle, -outward, opening.size[0].clamp(96.0, 512.0)),
            brushes: self.brushes_along(&outlines),
            cover: self.cover(middle, outward),
            outlines: outlines.into_iter().map(Winding::into_vec).collect(),
            unsure,
        }
    }

    fn outlines(&self, opening: &Opening) -> Vec<Winding> {
        let mut by_facing: BTreeMap<[i64; 4], Vec<Winding>> = BTreeMap::new();
        for &crossing in &opening.crossings {
            let mut winding = self.graph.portals[crossing / 2].winding.clone();
            if crossing % 2 == 1 {
                winding.reverse();
            }
            let normal = area_vector(&winding).normalize_or_zero();
            let key = (normal.extend(normal.dot(winding[0])) * 1000.0).round().as_i64vec4().to_array();
            by_facing.entry(key).or_default().push(winding);
        }
        let merged = by_facing.into_values().flat_map(|mut windings| {
            let normal = area_vector(&windings[0]).normalize_or_zero();
            merge(&mut windings, normal, |union| union.len() <= 32);
            windings
        });
        merged.collect()
    }

    /// The most head-on place that is about `distance` away, as far as walls allow.
    fn viewpoint(&self, middle: DVec3, inward: DVec3, distance: f64) -> DVec3 {
        let ways = self.sight.directions.iter().copied().chain([inward]).filter(|way| way.dot(inward) > 0.2);
        let places =
            ways.map(|way| way * (0.8 * self.sight.reach(middle + inward * 0.03, way)).min(distance));
        let merit = |offset: &DVec3| offset.length() + 0.3 * offset.dot(inward) - 0.2 * offset.z.abs();
        middle + places.max_by(|a, b| merit(a).total_cmp(&merit(b))).unwrap_or(inward)
    }

    fn brushes_along(&self, outlines: &[Winding]) -> Vec<Source> {
        let mut contact: BTreeMap<usize, f64> = BTreeMap::new();
        for (from, to) in outlines.iter().flat_map(|outline| edges(outline)) {
            for point in [0.1, 0.3, 0.5, 0.7, 0.9].map(|along| from.lerp(to, along)) {
                self.index.touching(&Bounds::of([point]).grown(0.05), |block| {
                    if self.blocks[block].sides.iter().all(|side| side.plane.height(point) <= 0.05) {
                        *contact.entry(self.blocks[block].brush).or_default() += from.distance(to);
                    }
                });
            }
        }
        let mut ranked: Vec<_> = contact.into_iter().collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        let chief = ranked.iter().take(4).filter(|brush| brush.1 >= ranked[0].1 / 4.0);
        let mut sources: Vec<_> =
            chief.map(|brush| self.source(&self.scene.models[0].brushes[brush.0])).collect();
        sources.sort();
        sources
    }

    /// The nearest brush across the hole that looks as if it closed it.
    fn cover(&self, middle: DVec3, outward: DVec3) -> Option<(String, Source)> {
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
                    (_, Class::Structural) => return None,
                    _ => "detail".into(),
                };
                Some((distance, what, brush))
            })
        });
        covers.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, what, brush)| (what, self.source(brush)))
    }

    fn source(&self, brush: &Brush) -> Source {
        Source {
            file: self.scene.maps.get(brush.map as usize).filter(|_| brush.map > 0).cloned(),
            line: brush.line,
        }
    }
}

/// How far from a point a line through it meets a brush, if within [`COVER_REACH`].
fn distance_along(brush: &Brush, from: DVec3, direction: DVec3) -> Option<f64> {
    let (mut near, mut far) = (-COVER_REACH, COVER_REACH);
    for plane in brush.sides.iter().map(|side| side.plane) {
        match (plane.height(from), plane.normal.dot(direction)) {
            (height, climb) if climb > 1e-9 => far = far.min(-height / climb),
            (height, climb) if climb < -1e-9 => near = near.max(-height / climb),
            (height, _) if height >= 0.0 => return None,
            _ => {}
        }
    }
    (near < far).then(|| near.max(-far).max(0.0))
}
