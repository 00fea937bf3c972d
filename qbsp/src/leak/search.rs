//! Chooses the cut that is reported.
//!
//! The narrowest cut is a doorway when a whole wall is missing beyond it. So where the far side of a
//! wide opening does not look like the outdoors, it is taken for a room and the cut is made again. If it
//! was a room, the cut jumps to the missing wall, which is flat. If it was a nook of the map's outside,
//! the cut bulges out over it, and the step is taken back.

use super::graph::{Crossing, FlowGraph, Terminal};
use super::opening::Opening;
use super::sight::{OUTDOORS, RayCaster};
use glam::DVec3;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

/// The most openings that are looked beyond, and the most steps outward from each.
const MAX_TRIALS: usize = 16;
const MAX_STEPS: usize = 4;

/// The cut is at the inner mouth, where the wall's thickness hides much. The view is taken up to this far on.
const PAST_THE_WALL: f64 = 32.0;

/// A leaf beyond an opening is taken for part of a room if under this share of its rays escapes.
const ROOMLIKE: f64 = 0.3;

/// Shares of the view that escape, under which what is beyond an opening is likely a room, and very likely.
const SHELTERED: f64 = 0.2;
const SHUT_IN: f64 = 0.1;

/// Flatness: of one missing wall, of two that meet at a corner, and of what no missing brush explains.
const FLAT: f64 = 0.98;
const CORNER: f64 = 0.7;
const SHAPELESS: f64 = 0.6;

/// How many more openings a room may have than the doorways that lead to it.
const MORE_OPENINGS: usize = 2;

pub(super) fn openings(graph: &mut FlowGraph, sight: &RayCaster) -> Vec<Opening> {
    let mut openings = cut(graph);
    let mut tried = FxHashSet::default();
    for _ in 0..MAX_TRIALS {
        let is_next = |opening: &&Opening| {
            opening.may_be_doorway()
                && tried.insert(opening.crossings[0])
                && view(graph, sight, opening) < OUTDOORS
        };
        let Some(doorway) = openings.iter().find(is_next) else { break };
        let before = graph.save();
        match move_past(graph, sight, doorway, &openings) {
            Some(farther) => openings = farther,
            None => graph.restore(before),
        }
    }
    openings
}

/// Whether the fault may well lie beyond an opening.
pub(super) fn is_doubtful(graph: &FlowGraph, sight: &RayCaster, opening: &Opening) -> bool {
    opening.may_be_doorway() && (opening.flatness < SHAPELESS || view(graph, sight, opening) < SHUT_IN)
}

fn cut(graph: &mut FlowGraph) -> Vec<Opening> {
    let crossings = graph.narrowest_cut();
    Opening::all(graph, &crossings)
}

/// All the openings once the far side of one is indoors, if that proves to be a room.
fn move_past(
    graph: &mut FlowGraph,
    sight: &RayCaster,
    doorway: &Opening,
    before: &[Opening],
) -> Option<Vec<Opening>> {
    let is_sheltered = view(graph, sight, doorway) < SHELTERED;
    let known: FxHashSet<Crossing> = before.iter().map(|opening| opening.crossings[0]).collect();
    let mut front = vec![doorway.clone()];
    for _ in 0..MAX_STEPS {
        let leafs = roomlike_leafs(graph, sight, &front);
        if leafs.is_empty() {
            return None;
        }
        for leaf in leafs {
            graph.terminals[leaf] = Terminal::Indoors;
        }
        let after = cut(graph);
        front = after.iter().filter(|opening| !known.contains(&opening.crossings[0])).cloned().collect();
        let wide = front.iter().filter(|opening| opening.may_be_doorway());
        let flatness = wide.map(|opening| opening.flatness).fold(1.0, f64::min);
        let found_walls = flatness >= FLAT && after.len() <= before.len() + MORE_OPENINGS;
        let found_corner = flatness > CORNER && after.len() <= before.len() && is_sheltered;
        if found_walls || found_corner {
            return Some(after);
        }
    }
    None
}

/// Where the view through a crossing is taken from, and which way it goes.
fn lookout(graph: &FlowGraph, sight: &RayCaster, crossing: Crossing) -> (DVec3, DVec3) {
    let (centre, ahead) = (graph.centre(crossing), graph.flux(crossing).normalize_or_zero());
    (centre + ahead * (sight.reach(centre, ahead) / 2.0).min(PAST_THE_WALL), ahead)
}

/// The share of the view through an opening that escapes.
fn view(graph: &FlowGraph, sight: &RayCaster, opening: &Opening) -> f64 {
    let (mut open, mut all) = (0.0, 0.0);
    for crossing in opening.chief_crossings(graph) {
        let (from, ahead) = lookout(graph, sight, crossing);
        open += graph.portal(crossing).area * sight.look_ahead(from, ahead).0;
        all += graph.portal(crossing).area;
    }
    open / all
}

/// The leafs in sight through some openings that could be part of a room.
fn roomlike_leafs(graph: &FlowGraph, sight: &RayCaster, openings: &[Opening]) -> Vec<usize> {
    let mut seen = vec![];
    for opening in openings.iter().filter(|opening| opening.may_be_doorway()) {
        for crossing in opening.chief_crossings(graph) {
            let (from, ahead) = lookout(graph, sight, crossing);
            let (openness, enclosed) = sight.look_ahead(from, ahead);
            if openness < OUTDOORS {
                seen.extend(enclosed);
                seen.push((graph.ends(crossing)[1], from));
            }
        }
    }
    seen.sort_by_key(|&(leaf, _)| leaf);
    seen.dedup_by_key(|&mut (leaf, _)| leaf);
    let is_roomlike = |&(leaf, point): &(usize, DVec3)| {
        graph.terminals[leaf] == Terminal::Between && sight.openness(point) < ROOMLIKE
    };
    seen.into_par_iter().filter(is_roomlike).map(|(leaf, _)| leaf).collect()
}
