//! One sweep's bookkeeping: what has reached each exit so far, and where to go on from.

use crate::beam::{Flow, Source};
use crate::frontier::Frontier;
use crate::graph::{Exit, Side};
use crate::rows::Gatherer;
use crate::sources::Sources;
use crate::tray::Tray;
use fearless_simd::Simd;
use std::ops::Range;

/// Flows can creep round a loop of clusters. An exit that has grown this often is thrown wide open.
const MOST_ROUNDS: u8 = 16;
const NONE: u32 = u32::MAX;

/// An exit that faces away from the source, in a cluster that the sweep has reached.
#[derive(Clone, Copy, Default)]
pub(crate) struct Gate {
    pub exit: u32,
    pub window: u32,
    pub side: u32,
    /// The next gate that waits at the same cluster.
    next: u32,
    rounds: u8,
    waiting: bool,
    /// Whether its flow can grow no more.
    pub full: bool,
}

#[derive(Clone, Copy, Default)]
struct Visit {
    /// The sweep that last reached this cluster. The rest is stale if that is not the current one.
    turn: u32,
    /// The first of the gates into it whose flow has grown.
    waiting: u32,
    /// Its own gates, listed at the first visit.
    first_gate: u32,
    end_gate: u32,
}

pub(crate) struct Sweep<'a> {
    sources: &'a Sources<'a>,
    pub source: Source,
    /// The source's cluster, while a sweep is under way.
    home: Option<u32>,
    turn: u32,
    frontier: Frontier<'a>,
    visits: Vec<Visit>,
    pub gates: Tray<Gate>,
    /// One for each gate.
    pub flows: Tray<Flow>,
    seen: Gatherer,
}

impl<'a> Sweep<'a> {
    pub fn new(sources: &'a Sources<'a>) -> Self {
        let clusters = sources.graph.cluster_count();
        Sweep {
            sources,
            source: Source::default(),
            home: None,
            turn: 0,
            frontier: Frontier::new(sources.tree),
            visits: vec![Visit::default(); clusters],
            gates: Tray::default(),
            flows: Tray::default(),
            seen: Gatherer::new(clusters),
        }
    }

    /// The nearest cluster with flow waiting. When a source is done, goes on to another, if any is left.
    #[inline(always)]
    pub fn next_cluster<S: Simd>(&mut self, simd: S) -> Option<u32> {
        loop {
            if let Some(cluster) = self.frontier.pop() {
                return Some(cluster);
            }
            if let Some(home) = self.home.take() {
                self.sources.finish(home, &mut self.seen);
            }
            let (side, source) = self.sources.take(simd)?;
            self.start(simd, side, source);
        }
    }

    /// The source sees all of its neighbours, and so all of their exits.
    #[inline(always)]
    fn start<S: Simd>(&mut self, simd: S, side: &Side, source: Source) {
        self.frontier.look_from(source.origin);
        (self.source, self.home) = (source, Some(side.cluster));
        self.turn += 1;
        self.gates.clear();
        self.flows.clear();
        for exit in &self.sources.graph.exits[side.exits.clone()] {
            self.reach(exit.to);
            for gate in self.gates_of(simd, exit.to) {
                if self.gates[gate].side != exit.far_side {
                    self.fill(simd, gate);
                    self.pass_on(gate);
                }
            }
        }
    }

    #[inline(always)]
    fn reach(&mut self, cluster: u32) -> &mut Visit {
        self.seen.insert(cluster);
        let visit = &mut self.visits[cluster as usize];
        if visit.turn != self.turn {
            *visit = Visit { turn: self.turn, waiting: NONE, first_gate: NONE, end_gate: NONE };
        }
        visit
    }

    /// The gates out of a cluster that has been reached.
    #[inline(always)]
    pub fn gates_of<S: Simd>(&mut self, simd: S, cluster: u32) -> Range<usize> {
        let visit = &mut self.visits[cluster as usize];
        if visit.first_gate == NONE {
            visit.first_gate = self.gates.len() as u32;
            let exits = self.sources.graph.exits_of(cluster);
            for (exit, index) in self.sources.graph.exits[exits.clone()].iter().zip(exits.start as u32..) {
                let faces = self.sources.faces(simd, &self.source, exit);
                let gate = Gate { exit: index, window: exit.window, side: exit.side, ..Gate::default() };
                self.gates.push_if(faces, gate);
                self.flows.push_if(faces, Flow::default());
            }
            visit.end_gate = self.gates.len() as u32;
        }
        visit.first_gate as usize..visit.end_gate as usize
    }

    #[inline(always)]
    pub fn exit(&self, gate: usize) -> &'a Exit {
        &self.sources.graph.exits[self.gates[gate].exit as usize]
    }

    /// Takes one of the gates that wait at a cluster.
    #[inline(always)]
    pub fn next_entry<S: Simd>(&mut self, simd: S, cluster: u32) -> Option<usize> {
        let visit = &mut self.visits[cluster as usize];
        let entry = visit.waiting as usize;
        let gate = self.gates.get_mut(entry)?;
        (visit.waiting, gate.waiting) = (gate.next, false);
        gate.rounds += 1;
        if gate.rounds > MOST_ROUNDS {
            self.fill(simd, entry);
        }
        Some(entry)
    }

    /// Lets every line from the source through a gate.
    #[inline(always)]
    pub fn fill<S: Simd>(&mut self, simd: S, gate: usize) {
        let window = &self.sources.graph.windows[self.gates[gate].window as usize];
        let [_, slopes] = self.source.slopes(simd, window, &window.outline);
        self.flows[gate] = Flow { reach: window.reach, slopes: slopes.into() };
        self.gates[gate].full = true;
    }

    /// Makes a gate whose flow has grown wait at the cluster that it leads to.
    #[inline(always)]
    pub fn pass_on(&mut self, gate: usize) {
        if std::mem::replace(&mut self.gates[gate].waiting, true) {
            return;
        }
        let to = self.exit(gate).to;
        self.gates[gate].next = std::mem::replace(&mut self.reach(to).waiting, gate as u32);
        self.frontier.push(to);
    }
}
