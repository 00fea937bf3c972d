//! Finds the brush that a mapper took to close an opening.

use super::graph::FlowGraph;
use super::opening::Opening;
use crate::geometry::NOISE;
use crate::matter::Matter;
use crate::scene::{Scene, SceneBrush};
use glam::DVec3;

/// How far before and behind an opening a brush still counts as covering it.
const REACH: f64 = 24.0;

/// The least share of an opening that one kind of brush must cover. Less is a thing that stands by it.
const LEAST_SHARE: f64 = 0.5;

/// What can lie across an opening, from most like a wall to least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    SolidDetail,
    /// A world brush that its `_hulls` key keeps from sealing.
    OtherHulls,
    BrushEntity,
    SeeThroughDetail,
    Liquid,
    Clip,
}

impl Kind {
    const ALL: [Self; 6] = [
        Self::SolidDetail,
        Self::OtherHulls,
        Self::BrushEntity,
        Self::SeeThroughDetail,
        Self::Liquid,
        Self::Clip,
    ];

    fn of(brush: &SceneBrush, model: usize, hull: usize) -> Option<Self> {
        if model > 0 {
            return Some(Self::BrushEntity);
        }
        match Matter::of(brush) {
            _ if brush.area_portal != 0 => None,
            None | Some(Matter::Invisible) => Some(Self::Clip),
            Some(Matter::Air) => None,
            Some(Matter::Water | Matter::Slime | Matter::Lava) => Some(Self::Liquid),
            Some(Matter::Illusionary | Matter::Visblocker) => Some(Self::SeeThroughDetail),
            _ if !brush.hulls.holds(hull) => Some(Self::OtherHulls),
            _ if hull > 0 || brush.is_structural() => None,
            Some(Matter::Fence) => Some(Self::SeeThroughDetail),
            Some(Matter::Wall | Matter::Solid | Matter::Sky) => Some(Self::SolidDetail),
        }
    }
}

/// A brush that lies across some of an opening's samples.
struct Suspect<'a> {
    kind: Kind,
    model: usize,
    brush: &'a SceneBrush,
    /// By sample.
    covers: Vec<bool>,
}

/// A line through an opening, and the area that it stands for.
struct Needle {
    point: DVec3,
    outward: DVec3,
    area: f64,
}

/// The brush that covers most of an opening, of the kind most like a wall; and what it is, in words.
pub(super) fn of<'a>(
    scene: &'a Scene,
    hull: usize,
    graph: &FlowGraph,
    opening: &Opening,
) -> Option<(String, &'a SceneBrush)> {
    let samples = samples(graph, opening);
    let candidates = candidates(scene, hull, &samples);
    let area_where = |covered: &dyn Fn(usize) -> bool| -> f64 {
        (0..samples.len()).filter(|&at| covered(at)).map(|at| samples[at].area).sum()
    };
    for kind in Kind::ALL {
        let of_kind = || candidates.iter().filter(|candidate| candidate.kind == kind);
        if area_where(&|at| of_kind().any(|candidate| candidate.covers[at]))
            < LEAST_SHARE * area_where(&|_| true)
        {
            continue;
        }
        let area = |candidate: &Suspect| area_where(&|at| candidate.covers[at]);
        let Suspect { model, brush, .. } = of_kind().max_by(|a, b| area(a).total_cmp(&area(b)))?;
        let what = match kind {
            Kind::SolidDetail | Kind::SeeThroughDetail => "detail".into(),
            Kind::OtherHulls => "a brush with a _hulls key".into(),
            Kind::BrushEntity => {
                format!("the brush entity {}", scene.entities[scene.models[*model].entity].classname())
            }
            Kind::Liquid => "a liquid".into(),
            Kind::Clip => "a clip brush".into(),
        };
        return Some((what, brush));
    }
    None
}

/// Halfway from the middle of each chief portal to each of its corners.
fn samples(graph: &FlowGraph, opening: &Opening) -> Vec<Needle> {
    let mut samples = vec![];
    for crossing in opening.chief_crossings(graph) {
        let portal = graph.portal(crossing);
        let (centre, outward) = (graph.centre(crossing), graph.flux(crossing).normalize_or_zero());
        let area = portal.area / portal.winding.len() as f64;
        samples.extend(portal.winding.iter().map(|&corner| Needle {
            point: centre.midpoint(corner),
            outward,
            area,
        }));
    }
    samples
}

fn candidates<'a>(scene: &'a Scene, hull: usize, samples: &[Needle]) -> Vec<Suspect<'a>> {
    let mut candidates = vec![];
    // Nobody takes a trigger for a wall.
    for (number, model) in scene.models.iter().enumerate().filter(|(_, model)| !model.is_trigger) {
        // In a clip hull the opening lies where the box's origin does, away from the brushes.
        let reach = REACH + scene.hulls[hull].size().max_element();
        for brush in &model.brushes {
            let Some(kind) = Kind::of(brush, number, hull) else { continue };
            let covers =
                |sample: &Needle| line_meets(brush, sample.point - model.origin, sample.outward, reach);
            if samples.iter().any(covers) {
                candidates.push(Suspect {
                    kind,
                    model: number,
                    brush,
                    covers: samples.iter().map(covers).collect(),
                });
            }
        }
    }
    candidates
}

/// Whether a line meets a brush within `reach` of a point on it.
fn line_meets(brush: &SceneBrush, point: DVec3, direction: DVec3, reach: f64) -> bool {
    if !brush.bounds.grown(reach).contains(point) {
        return false;
    }
    let (mut near, mut far) = (-reach, reach);
    for side in &brush.sides {
        let (height, climb) = (side.plane.height(point), side.plane.normal.dot(direction));
        if climb > NOISE {
            far = far.min(-height / climb);
        } else if climb < -NOISE {
            near = near.max(-height / climb);
        } else if height >= 0.0 {
            return false;
        }
    }
    near < far
}
