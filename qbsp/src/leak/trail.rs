//! A short path from an entity through a hole to the void.

use super::graph::{Crossing, FlowGraph, Terminal, reversed};
use super::sight::RayCaster;
use glam::DVec3;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// How far the trail goes on once its way out is clear.
const TAIL: f64 = 96.0;

/// The trail is out once this share of the rays from it escapes.
const OUT: f64 = 0.2;

/// All rays that go this far are equally clear.
const CLEAR: f64 = 1e6;

/// How far off a portal a path keeps: more than a side is grown.
pub(super) const OFF_PORTAL: f64 = 0.03;

/// A portal costs as much as a walk of this over its area, since a trail through the rooms is easier to
/// follow. Areas count as a little larger than they are, so that no cost is endless.
const NARROWNESS_COST: f64 = 256.0;
const LEAST_AREA: f64 = 0.1;

/// Lengths are queued as whole numbers: this many to a unit.
const STEPS_PER_UNIT: f64 = 16.0;

/// The path out through a crossing, and the index of the occupant that it starts from.
pub(super) fn through(
    graph: &FlowGraph,
    sight: &RayCaster,
    crossing: Crossing,
    occupants: &[(usize, DVec3)],
) -> (Vec<DVec3>, usize) {
    let occupant_of = |leaf: usize| occupants.iter().position(|occupant| occupant.0 == leaf);
    let (mut trail, leaf) = walk(graph, reversed(crossing), |leaf, _| {
        graph.terminals[leaf] == Terminal::Indoors && occupant_of(leaf).is_some()
    });
    let start = occupant_of(leaf);
    if let Some(start) = start {
        trail.push(occupants[start].1);
    }
    let mut trail = straightened(sight, &trail);
    trail.reverse();

    let ahead = graph.flux(crossing).normalize_or_zero();
    let is_out = |leaf: usize, point| {
        graph.terminals[leaf] == Terminal::Void
            || (graph.terminals[leaf] != Terminal::Indoors && sight.openness(point) > OUT)
    };
    let (mut outward, _) = walk(graph, crossing, is_out);
    outward.push(way_out(sight, outward[outward.len() - 1], ahead));
    trail.extend(&straightened(sight, &outward)[1..]);
    (trail, start.unwrap_or(0))
}

/// A point a little way along the clear ray from `from` that is nearest to `ahead`.
pub(super) fn way_out(sight: &RayCaster, from: DVec3, ahead: DVec3) -> DVec3 {
    let merit = |&way: &DVec3| sight.reach(from, way).min(CLEAR) + way.dot(ahead);
    let way = sight
        .directions
        .iter()
        .copied()
        .chain([ahead])
        .max_by(|a, b| merit(a).total_cmp(&merit(b)))
        .unwrap_or(ahead);
    from + way * TAIL.min(sight.reach(from, way) / 2.0)
}

/// The shortest way on from a crossing to a leaf that is `done`, and that leaf.
fn walk(graph: &FlowGraph, first: Crossing, done: impl Fn(usize, DVec3) -> bool) -> (Vec<DVec3>, usize) {
    // Just off each portal, so that the way between two in one plane does not run along a wall.
    let beside = |crossing: Crossing, side: f64| {
        graph.centre(crossing) + graph.flux(crossing).normalize_or_zero() * side * OFF_PORTAL
    };
    let mut entries: Vec<Option<Crossing>> = vec![None; graph.terminals.len()];
    entries[graph.ends(first)[0]] = Some(first);
    let (mut queue, mut last) = (BinaryHeap::from([Reverse((0_u64, first))]), first);
    while let Some(Reverse((travelled, crossing))) = queue.pop() {
        let leaf = graph.ends(crossing)[1];
        if entries[leaf].is_some() {
            continue;
        }
        (entries[leaf], last) = (Some(crossing), crossing);
        if done(leaf, beside(crossing, 1.0)) {
            break;
        }
        for (exit, _) in graph.exits(leaf).filter(|&(_, to)| entries[to].is_none()) {
            let length = graph.centre(crossing).distance(graph.centre(exit))
                + NARROWNESS_COST / (graph.portal(exit).area + LEAST_AREA);
            queue.push(Reverse((travelled + (length * STEPS_PER_UNIT) as u64, exit)));
        }
    }
    let back = std::iter::successors(Some(last), |&crossing| {
        if crossing == first { None } else { entries[graph.ends(crossing)[0]] }
    });
    let mut points: Vec<DVec3> =
        back.flat_map(|crossing| [beside(crossing, 1.0), beside(crossing, -1.0)]).collect();
    points.reverse();
    points[0] = graph.centre(first);
    (points, graph.ends(last)[1])
}

/// Goes from each corner straight to the last one in sight.
fn straightened(sight: &RayCaster, corners: &[DVec3]) -> Vec<DVec3> {
    let next = |&at: &usize| {
        (at + 1..corners.len()).rev().find(|&to| to == at + 1 || sight.is_clear(corners[at], corners[to]))
    };
    std::iter::successors(Some(0), next).map(|at| corners[at]).collect()
}
