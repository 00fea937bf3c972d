//! Which of the entities that the void reaches are indoors, and which are in the void themselves.

use super::graph::{FlowGraph, Terminal};
use super::sight::{OUTDOORS, RayCaster};
use crate::geometry::disjoint_sets::DisjointSets;
use crate::scene::Seed;
use crate::space::{Openness, Space};
use rayon::prelude::*;

/// A map is mostly sealed if the void reaches under this share of its entities.
const FEW_REACHED: f64 = 0.25;

pub(super) struct Occupants {
    pub strays: Vec<Seed>,
    /// Each with its leaf.
    pub indoors: Vec<(usize, Seed)>,
}

/// Sorts the entities, and marks their leafs as indoors; and whole rooms, where detail closes them.
pub(super) fn settle(space: &Space, graph: &mut FlowGraph, sight: &RayCaster, seeds: &[Seed]) -> Occupants {
    let mut rooms = DisjointSets::new(space.nodes.len());
    let mut regions = rooms.clone();
    for portal in &graph.portals {
        let ends = portal.leafs.map(|leaf| leaf as u32);
        regions.join(ends);
        if !portal.at_detail {
            rooms.join(ends);
        }
    }
    let binding = seeds.iter().filter(|seed| seed.binding);
    let mut reached: Vec<(usize, Seed)> =
        binding.filter_map(|seed| Some((space.whereabouts(seed.origin).clear_in?, *seed))).collect();
    let placed = reached.len();
    reached.retain(|&(leaf, _)| regions.are_joined(leaf, space.void));

    let mut is_closed_room = vec![false; space.nodes.len()];
    for &(leaf, _) in &reached {
        if space.state(leaf) == Openness::Open && !rooms.are_joined(leaf, space.void) {
            is_closed_room[rooms.find(leaf)] = true;
        }
    }
    for (leaf, terminal) in graph.terminals.iter_mut().enumerate() {
        if is_closed_room[rooms.find(leaf)] {
            *terminal = Terminal::Indoors;
        }
    }

    // In a map that is mostly sealed, an entity in a nook of its outside is likelier than a missing wall.
    let mostly_sealed = (reached.len() as f64) < FEW_REACHED * placed as f64;
    let is_indoors = |&(leaf, seed): &(usize, Seed)| match graph.terminals[leaf] {
        Terminal::Indoors => true,
        Terminal::Void => false,
        Terminal::Between => {
            let openness = sight.openness(seed.origin);
            let may_be_in_nook =
                mostly_sealed && openness >= OUTDOORS / 2.0 && !sight.is_boxed_in(seed.origin);
            openness < OUTDOORS && !may_be_in_nook
        }
    };
    let (indoors, strays): (Vec<_>, Vec<_>) = reached.into_par_iter().partition(is_indoors);
    for &(leaf, _) in &indoors {
        graph.terminals[leaf] = Terminal::Indoors;
    }
    Occupants { strays: strays.into_iter().map(|(_, seed)| seed).collect(), indoors }
}
