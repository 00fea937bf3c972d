//! The full sweep's bookkeeping: what has reached each exit so far, and which flows have still to go on.

use crate::graph::Graph;
use crate::source::{Flow, SourceWindow};
use crate::sweep::Frontier;
use crate::tray::Tray;
use fearless_simd::Simd;
use std::ops::Range;

/// Flows can creep round a loop of clusters. A gate that has grown this often is thrown wide open.
const MOST_ROUNDS: u8 = 16;
const NONE: u32 = u32::MAX;

/// An exit that faces away from the source, in a cluster that the sweep has reached.
#[derive(Clone, Copy, Default)]
pub(crate) struct Gate {
    pub exit: u32,
    pub window: u32,
    pub side: u32,
    to: u32,
    /// Its index among the flows, once a part of it has been reached.
    flow: u32,
    /// The next gate that waits at the same cluster.
    next: u32,
    rounds: u8,
    waiting: bool,
    /// Whether every line from the source passes it, so that it needs no flow.
    pub full: bool,
}

#[derive(Clone, Copy)]
struct ClusterGates {
    /// The first of the gates into it whose flow has grown.
    waiting: u32,
    /// Its own gates, listed at the first visit.
    first_gate: u32,
    end_gate: u32,
}

const UNVISITED: ClusterGates = ClusterGates { waiting: NONE, first_gate: NONE, end_gate: NONE };

pub(crate) struct Gates {
    pub all: Tray<Gate>,
    flows: Tray<Flow>,
    clusters: Vec<ClusterGates>,
    visited: Vec<u32>,
}

impl Gates {
    pub fn new(clusters: usize) -> Self {
        Gates {
            all: Tray::default(),
            flows: Tray::default(),
            clusters: vec![UNVISITED; clusters],
            visited: vec![],
        }
    }

    pub fn clear(&mut self) {
        self.all.clear();
        self.flows.clear();
        for cluster in self.visited.drain(..) {
            self.clusters[cluster as usize] = UNVISITED;
        }
    }

    /// The gates out of a cluster.
    #[inline(always)]
    pub fn out_of<S: Simd>(
        &mut self,
        simd: S,
        graph: &Graph,
        source: &SourceWindow,
        cluster: u32,
    ) -> Range<usize> {
        let known = &mut self.clusters[cluster as usize];
        if known.first_gate == NONE {
            self.visited.push(cluster);
            known.first_gate = self.all.len() as u32;
            graph.exits_facing(
                simd,
                source,
                cluster,
                #[inline(always)]
                |exit, index| {
                    let gate = Gate {
                        exit: index,
                        window: exit.window,
                        side: exit.side,
                        to: exit.to,
                        flow: NONE,
                        ..Gate::default()
                    };
                    self.all.push_if(true, gate);
                },
            );
            known.end_gate = self.all.len() as u32;
        }
        known.first_gate as usize..known.end_gate as usize
    }

    /// Makes a gate whose flow has grown wait at the cluster that it leads to.
    #[inline(always)]
    pub fn pass_on(&mut self, index: usize, frontier: &mut Frontier) {
        let gate = &mut self.all[index];
        let first = &mut self.clusters[gate.to as usize].waiting;
        let waits = std::mem::replace(&mut gate.waiting, true);
        (gate.next, *first) =
            std::hint::select_unpredictable(waits, (gate.next, *first), (*first, index as u32));
        frontier.push(gate.to);
    }

    /// Takes one of the gates that wait at a cluster.
    #[inline(always)]
    pub fn next_entry(&mut self, cluster: u32) -> Option<Gate> {
        let first = &mut self.clusters[cluster as usize].waiting;
        let gate = self.all.get_mut(*first as usize)?;
        (*first, gate.waiting) = (gate.next, false);
        gate.rounds = gate.rounds.saturating_add(1);
        gate.full |= gate.rounds > MOST_ROUNDS;
        Some(*gate)
    }

    /// The flow of a gate that has been reached and is not full.
    #[inline(always)]
    pub fn flow(&self, gate: &Gate) -> Flow {
        self.flows[gate.flow as usize]
    }

    /// A gate's flow, which starts as `empty`.
    #[inline(always)]
    pub fn flow_mut(&mut self, gate: usize, empty: Flow) -> &mut Flow {
        let index = &mut self.all[gate].flow;
        let fresh = *index == NONE;
        *index = (*index).min(self.flows.len() as u32);
        self.flows.push_if(fresh, empty);
        &mut self.flows[*index as usize]
    }
}
