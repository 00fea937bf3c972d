//! A sweep's bookkeeping: what has reached each exit, and what has still to go on.
//!
//! A gate is an exit of a cluster that the sweep has reached. Each source has its own slopes there, but all
//! share one flow. A gate's number is eight times its block's, plus its lane.

use crate::flow::Flow;
use crate::frontier::{Frontier, Visit};
use crate::graph::{Cluster, ClusterSide, Graph};
use crate::outline::LANES;
use crate::rows::ones;
use crate::slopes::Slopes;
use crate::source::{BATCH, SourceSet, Sources};
use crate::tray::Tray;
use fearless_simd::Simd;

/// Flows can creep round a loop of clusters. A gate that has grown this often is thrown wide open.
const MOST_ROUNDS: u8 = 16;
/// In place of an index.
const NONE: u32 = u32::MAX;

/// A bit for each gate of a block.
pub(crate) type GateSet = u8;

/// The gates of an [`crate::exit::ExitBlock`].
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub(crate) struct GateBlock {
    /// By gate: the sources whose lines may pass it.
    pub sources: [u32; LANES],
    /// By source that has been here: the index of its slopes.
    pub slopes: [u32; BATCH],
    /// By gate: the index of its flow, once it is lit in part.
    pub flows: [u32; LANES],
    /// By gate: the next that waits at the same cluster.
    next: [u32; LANES],
    /// By gate: a bit for each corner that no beam has reached.
    pub dark_corners: [u8; LANES],
    /// By gate: how often it has been passed on.
    rounds: [u8; LANES],
    pub first_exit: u32,
    /// The gates with no dark corner, which need no flow, and those that have one.
    pub whole: GateSet,
    pub with_flow: GateSet,
    /// Those that have gained in this visit, and those that are listed to be passed on.
    pub grown: GateSet,
    waiting: GateSet,
}

#[derive(Clone, Copy)]
struct ClusterGates {
    /// The first of the gates into it that have grown.
    waiting: u32,
    /// The first block of the gates out of it, if this batch has been here.
    first_block: u32,
}

pub(crate) struct Gates {
    pub blocks: Tray<GateBlock>,
    pub slopes: Tray<Slopes>,
    pub flows: Tray<Flow>,
    clusters: Vec<ClusterGates>,
    /// The gates of a new block that count as lit whole once any slope reaches them.
    whole_at_once: GateSet,
}

/// A block's index and a lane in it.
#[inline(always)]
pub(crate) fn place_of(gate: u32) -> (usize, usize) {
    (gate as usize / LANES, gate as usize % LANES)
}

impl Gates {
    /// With `slopes_only`, no gate ever needs a beam.
    pub fn new(graph: &Graph, slopes_only: bool) -> Self {
        // Room that is never touched costs nothing, and moving to more of it does.
        let count = graph.cluster_count();
        Gates {
            blocks: Tray::with_capacity(count),
            slopes: Tray::with_capacity(count),
            flows: Tray::with_capacity(count),
            clusters: vec![ClusterGates { waiting: NONE, first_block: 0 }; count],
            whole_at_once: if slopes_only { GateSet::MAX } else { 0 },
        }
    }

    /// Forgets the last batch, and lets sight out through each side into all of the clusters beyond.
    pub fn start(&mut self, graph: &Graph, sides: &[ClusterSide], frontier: &mut Frontier) {
        self.blocks.clear();
        self.slopes.clear();
        self.flows.clear();
        // These are the first of their kind, so a default block names them.
        self.slopes.push(Slopes::OF_SOURCE);
        self.flows.push(Flow::BOUNDLESS);
        for (source, side) in sides.iter().enumerate() {
            for first in side.exits.clone().step_by(LANES) {
                let all = GateSet::MAX >> LANES.saturating_sub(side.exits.end - first);
                let (sources, first_exit) = ([1 << source; LANES], first as u32);
                self.blocks.push(GateBlock {
                    sources,
                    first_exit,
                    with_flow: all,
                    grown: all,
                    ..GateBlock::default()
                });
                let to = std::array::from_fn(|lane| graph.exits.get(first + lane).map_or(0, |exit| exit.to));
                self.pass_on(self.blocks.len() - 1, &to, frontier, |_| {});
            }
        }
    }

    /// Adds a cluster's gates if it is new, and measures them from the sources that are. Gives its first block.
    #[inline(always)]
    pub fn arrive<S: Simd>(&mut self, simd: S, cluster: &Cluster, visit: Visit, sources: &Sources) -> usize {
        let first_block = &mut self.clusters[visit.cluster as usize].first_block;
        if visit.is_first {
            *first_block = self.blocks.len() as u32;
        }
        let first_block = *first_block as usize;
        if visit.newcomers == 0 {
            return first_block;
        }
        let mut index = self.slopes.len() as u32;
        let count = cluster.blocks.len() * visit.newcomers.count_ones() as usize;
        self.slopes.lengthen(count);
        let slopes = &mut self.slopes[..];
        for (at, exits) in cluster.blocks.iter().enumerate() {
            if visit.is_first {
                let first_exit = cluster.first_exit + (at * LANES) as u32;
                let (whole, dark_corners) = (self.whole_at_once, [u8::MAX; LANES]);
                self.blocks.push(GateBlock { first_exit, whole, dark_corners, ..GateBlock::default() });
            }
            let gates = &mut self.blocks[first_block + at];
            for source in ones(visit.newcomers.into()).map(|source| source as usize % BATCH) {
                slopes[index as usize].measure(simd, &sources.windows[source], exits, cluster.slack);
                gates.slopes[source] = index;
                index += 1;
            }
        }
        first_block
    }

    /// Makes the gates of a block that are lit and have grown wait at the clusters that they lead to.
    /// Calls `each` with their lanes.
    #[inline(always)]
    pub fn pass_on(
        &mut self,
        block: usize,
        to: &[u32; LANES],
        frontier: &mut Frontier,
        each: impl Fn(usize),
    ) {
        let (gates, clusters) = (&mut self.blocks[block], &mut self.clusters[..]);
        let ready = std::mem::take(&mut gates.grown) & (gates.whole | gates.with_flow);
        for lane in ones(ready.into()).map(|lane| lane as usize % LANES) {
            each(lane);
            let to = to[lane];
            frontier.push(to, gates.sources[lane] as SourceSet);
            if gates.waiting >> lane & 1 == 0 {
                let gate = (block * LANES + lane) as u32;
                gates.next[lane] = std::mem::replace(&mut clusters[to as usize].waiting, gate);
            }
        }
        gates.waiting |= ready;
    }

    /// Takes the first of the gates that wait at a cluster, or a number that is no gate's.
    #[inline(always)]
    pub fn take_entries(&mut self, cluster: u32) -> u32 {
        std::mem::replace(&mut self.clusters[cluster as usize].waiting, NONE)
    }
}

impl GateBlock {
    /// Notes that a gate is being passed on, and gives the next that waits at the same cluster.
    #[inline(always)]
    pub fn stop_waiting(&mut self, lane: usize) -> u32 {
        self.waiting &= !(1 << lane);
        if self.rounds[lane] == MOST_ROUNDS {
            std::hint::cold_path();
            self.whole |= 1 << lane;
        } else {
            self.rounds[lane] += 1;
        }
        self.next[lane]
    }
}
