//! The open leafs and the portals between them, and the least area that parts entities from void.

use crate::geometry::NOISE;
use crate::geometry::descent::Descent;
use crate::geometry::winding::Winding;
use crate::space::{Openness, Space};
use brushwork_common::math::{self, area_vector};
use glam::DVec3;

/// Capacities are whole numbers: this many to a square unit.
const FLOW_PER_AREA: f64 = 256.0;

/// The number of steps from a leaf that has no way to the void.
const CUT_OFF: u32 = u32::MAX;

/// A portal between two open leafs.
pub(super) struct Passage {
    /// In front, then behind.
    pub leafs: [usize; 2],
    pub winding: Winding,
    pub area: f64,
    /// Whether there is solid detail on either side.
    pub at_detail: bool,
}

/// A portal crossed one way: twice its index, plus one if it is crossed from behind.
pub(super) type Crossing = usize;

/// The same portal, crossed the other way.
pub(super) fn reversed(crossing: Crossing) -> Crossing {
    crossing ^ 1
}

/// What a leaf is to the flow: a source indoors, a sink in the void, or neither.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Terminal {
    Between,
    Indoors,
    Void,
}

pub(super) struct FlowGraph {
    pub portals: Vec<Passage>,
    pub terminals: Vec<Terminal>,
    /// The crossings out of leaf `n` are `exits[starts[n]..starts[n + 1]]`, with the leafs they reach.
    starts: Vec<u32>,
    exits: Vec<(u32, u32)>,
    /// How much more can flow through each crossing.
    room: Vec<i64>,
}

/// All that making a cut changes.
pub(super) struct SavedFlow {
    terminals: Vec<Terminal>,
    room: Vec<i64>,
}

impl FlowGraph {
    pub fn new(space: &Space) -> Self {
        let portals = space.passages(|leafs, portal| {
            let winding = portal.corners();
            let at_detail = leafs.iter().any(|&leaf| space.state(leaf) == Openness::Detail);
            Passage { leafs, area: area_vector(&winding).length(), winding, at_detail }
        });
        let mut starts = vec![0; space.nodes.len() + 1];
        for leaf in portals.iter().flat_map(|portal| portal.leafs) {
            starts[leaf] += 1;
        }
        for leaf in 1..starts.len() {
            starts[leaf] += starts[leaf - 1];
        }
        let mut exits = vec![(0, 0); 2 * portals.len()];
        for crossing in 0..exits.len() {
            let leafs = portals[crossing / 2].leafs;
            let start = &mut starts[leafs[crossing % 2]];
            *start -= 1;
            exits[*start as usize] = (crossing as u32, leafs[1 - crossing % 2] as u32);
        }
        let room = portals.iter().flat_map(|portal| [(portal.area * FLOW_PER_AREA) as i64 + 1; 2]).collect();
        Self { portals, terminals: outermost_are_void(space), starts, exits, room }
    }

    pub fn save(&self) -> SavedFlow {
        SavedFlow { terminals: self.terminals.clone(), room: self.room.clone() }
    }

    pub fn restore(&mut self, saved: SavedFlow) {
        self.terminals = saved.terminals;
        self.room = saved.room;
    }

    /// Each crossing out of a leaf, with the leaf that it reaches.
    pub fn exits(&self, leaf: usize) -> impl Iterator<Item = (Crossing, usize)> {
        let exits = &self.exits[self.starts[leaf] as usize..self.starts[leaf + 1] as usize];
        exits.iter().map(|&(crossing, to)| (crossing as usize, to as usize))
    }

    pub fn portal(&self, crossing: Crossing) -> &Passage {
        &self.portals[crossing / 2]
    }

    /// The leaf that a crossing leaves and the one that it enters.
    pub fn ends(&self, crossing: Crossing) -> [usize; 2] {
        [crossing % 2, 1 - crossing % 2].map(|end| self.portal(crossing).leafs[end])
    }

    pub fn centre(&self, crossing: Crossing) -> DVec3 {
        math::centre(&self.portal(crossing).winding)
    }

    /// The way that a crossing goes, as long as its portal is large.
    pub fn flux(&self, crossing: Crossing) -> DVec3 {
        area_vector(&self.portal(crossing).winding) * if crossing.is_multiple_of(2) { -1.0 } else { 1.0 }
    }

    /// The outward crossings of least total area that part indoors from void, as far in as they can be.
    /// This is Dinic's maximum flow, which carries on from the last call.
    pub fn narrowest_cut(&mut self) -> Vec<Crossing> {
        while let Some((mut steps, nearest)) = self.steps_to_void() {
            for leaf in nearest {
                self.push(leaf, i64::MAX, &mut steps);
            }
        }
        let mut inside: Vec<bool> = self.terminals.iter().map(|&role| role == Terminal::Indoors).collect();
        let mut pending: Vec<usize> = (0..inside.len()).filter(|&leaf| inside[leaf]).collect();
        while let Some(leaf) = pending.pop() {
            for (crossing, to) in self.exits(leaf) {
                if self.room[crossing] > 0 && !inside[to] {
                    inside[to] = true;
                    pending.push(to);
                }
            }
        }
        (0..self.room.len())
            .filter(|&crossing| self.ends(crossing).map(|leaf| inside[leaf]) == [true, false])
            .collect()
    }

    /// How many crossings with room each leaf is from the void, and the indoor leafs that have a way.
    fn steps_to_void(&self) -> Option<(Vec<u32>, Vec<usize>)> {
        let mut steps: Vec<u32> =
            self.terminals.iter().map(|&role| if role == Terminal::Void { 0 } else { CUT_OFF }).collect();
        let mut queue: std::collections::VecDeque<usize> =
            (0..steps.len()).filter(|&leaf| steps[leaf] == 0).collect();
        let mut reached = vec![];
        while let Some(leaf) = queue.pop_front() {
            for (crossing, from) in self.exits(leaf) {
                if steps[from] == CUT_OFF && self.room[reversed(crossing)] > 0 {
                    steps[from] = steps[leaf] + 1;
                    if self.terminals[from] == Terminal::Indoors {
                        reached.push(from)
                    } else {
                        queue.push_back(from)
                    }
                }
            }
        }
        if reached.is_empty() { None } else { Some((steps, reached)) }
    }

    /// Sends up to `most` from a leaf toward the void, a step nearer at each crossing.
    fn push(&mut self, leaf: usize, most: i64, steps: &mut [u32]) -> i64 {
        if steps[leaf] == 0 {
            return most;
        }
        let mut left = most;
        for exit in self.starts[leaf]..self.starts[leaf + 1] {
            let (crossing, to) = self.exits[exit as usize];
            let (crossing, to) = (crossing as usize, to as usize);
            if steps[to] == steps[leaf] - 1 && self.room[crossing] > 0 {
                let sent = self.push(to, left.min(self.room[crossing]), steps);
                self.room[crossing] -= sent;
                self.room[reversed(crossing)] += sent;
                left -= sent;
                if left == 0 {
                    return most;
                }
            }
        }
        steps[leaf] = CUT_OFF;
        most - left
    }
}

fn outermost_are_void(space: &Space) -> Vec<Terminal> {
    let mut terminals = vec![Terminal::Between; space.nodes.len()];
    let (low, size) = (space.bounds.min + 1.0, space.bounds.size() - 2.0);
    for (axis, end) in (0..3).flat_map(|axis| [(axis, 0.0), (axis, 1.0)]) {
        let [out, u, v] = [0, 1, 2].map(|turn| DVec3::AXES[(axis + turn) % 3] * size);
        let side = [DVec3::ZERO, u, u + v, v].map(|corner| low + out * end + corner);
        let descent = Descent { nodes: &space.nodes, ends: |_| false, toward: out, tolerance: NOISE };
        descent.run(0, &side, &mut |leaf, _| terminals[leaf] = Terminal::Void);
    }
    terminals
}
