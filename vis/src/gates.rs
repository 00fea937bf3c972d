//! The full sweep's bookkeeping: what has reached each exit from each source, and what has still to go on.

use crate::exit::Exit;
use crate::flow::{Flow, NOTHING};
use crate::frontier::{BATCH, Frontier, Visit};
use crate::graph::Graph;
use crate::outline::{LANES, Lanes};
use crate::rows::ones;
use crate::sweep::Sources;
use crate::tray::Tray;
use fearless_simd::Simd;

/// Flows can creep round a loop of clusters. A gate that has grown this often is thrown wide open.
const MOST_ROUNDS: u8 = 16;
/// In place of an index.
pub(crate) const NONE: u32 = u32::MAX;

/// An exit that faces away from a source, in a cluster that this source has reached.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(crate) struct Gate {
    /// The least and greatest slopes from the source to its window.
    pub least: Lanes,
    pub most: Lanes,
    /// The greatest slopes of the lines that pass it.
    pub slopes: Lanes,
    pub exit: u32,
    /// Copies of the exit's own.
    pub window: u32,
    pub to: u32,
    pub side: u32,
    pub far_side: u32,
    /// Its index among the flows, once a part of it has been reached.
    pub flow: u32,
    /// The next gate that waits at the same cluster.
    next: u32,
    pub source: u8,
    /// A bit for each corner that no beam has reached. With none left, it is lit whole and needs no flow.
    pub dark_corners: u8,
    /// How often it has been passed on.
    rounds: u8,
    state: u8,
}

/// The bits of a gate's state: it has grown since it was last passed on, and it is listed to be passed on.
const GROWN: u8 = 1;
const WAITING: u8 = 2;

#[derive(Clone, Copy)]
struct ClusterGates {
    /// The first of the gates into it that have grown.
    waiting: u32,
    /// For each source that has been here, where its gates out of the cluster start and end.
    ranges: [[u32; 2]; BATCH],
}

pub(crate) struct Gates {
    pub all: Tray<Gate>,
    pub flows: Tray<Flow>,
    clusters: Vec<ClusterGates>,
}

impl Gates {
    pub fn new(graph: &Graph) -> Self {
        let clusters = vec![ClusterGates { waiting: NONE, ranges: [[0; 2]; BATCH] }; graph.cluster_count()];
        // Room that is never touched costs nothing, and moving to more of it does.
        let likely_most = graph.exits.len();
        Gates { all: Tray::with_capacity(likely_most), flows: Tray::with_capacity(likely_most), clusters }
    }

    pub fn clear(&mut self) {
        self.all.clear();
        self.flows.clear();
    }

    /// Adds a gate in a source itself, which sees all of the cluster beyond.
    pub fn add_source(&mut self, graph: &Graph, exit: u32, source: u8, frontier: &mut Frontier) {
        let mut gate = Gate::shut(&graph.exits[exit as usize], exit, source, [[0.0; LANES]; 2]);
        (gate.slopes, gate.flow) = ([-NOTHING; LANES], self.flows.len() as u32);
        self.flows.push(Flow::BOUNDLESS);
        self.all.push(gate);
        self.pass_on(&[self.all.len() as u32 - 1], frontier);
    }

    /// Adds the gates out of a cluster for the sources that are new to it.
    #[inline(always)]
    pub fn add_exits<S: Simd>(&mut self, simd: S, graph: &Graph, visit: Visit, sources: &Sources) {
        let (exits, first) = (graph.exit_list(visit.cluster), self.all.len());
        let (all_exits, windows) = (&graph.exits[..], &graph.windows[..]);
        if visit.newcomers == 0 {
            return;
        }
        graph.fetch_windows(visit.cluster);
        let ranges = &mut self.clusters[visit.cluster as usize].ranges;
        let (room, mut count) = (self.all.room(exits.len() * BATCH), 0);
        for source in ones(visit.newcomers.into()) {
            let (start, index) = (count, source as usize % BATCH);
            exits.facing(
                simd,
                &sources[index],
                #[inline(always)]
                |at| {
                    let exit = &all_exits[at as usize];
                    let window = &windows[exit.window as usize];
                    let [least, most] = sources[index].slope_range(simd, window, exit.slack[0]);
                    room[count] = Gate::shut(exit, at, source as u8, [least.into(), most.into()]);
                    count += 1;
                },
            );
            ranges[index] = [(first + start) as u32, (first + count) as u32];
        }
        self.all.keep(count);
    }

    /// Makes gates that have grown wait at the clusters that they lead to.
    #[inline(always)]
    pub fn pass_on(&mut self, grown: &[u32], frontier: &mut Frontier) {
        let (gates, clusters) = (&mut self.all[..], &mut self.clusters[..]);
        for &index in grown {
            let gate = &mut gates[index as usize];
            gate.next = std::mem::replace(&mut clusters[gate.to as usize].waiting, index);
            frontier.push(gate.to, gate.source);
        }
    }

    /// Takes the gates that wait at a cluster. Gives each one and its index, then the index of its source's
    /// first gate out of the cluster, and all those gates.
    #[inline(always)]
    pub fn take_entries(&mut self, cluster: u32, mut each: impl FnMut(&Gate, u32, u32, &[Gate])) {
        let (gates, cluster) = (&mut self.all[..], &mut self.clusters[cluster as usize]);
        let mut index = std::mem::replace(&mut cluster.waiting, NONE);
        while let Some(gate) = gates.get_mut(index as usize) {
            gate.state = 0;
            if gate.rounds == MOST_ROUNDS {
                std::hint::cold_path();
                (gate.dark_corners, gate.slopes) = (0, gate.most);
            } else {
                gate.rounds += 1;
            }
            let entry = &gates[index as usize];
            let [start, end] = cluster.ranges[entry.source as usize % BATCH];
            each(entry, index, start, &gates[start as usize..end as usize]);
            index = entry.next;
        }
    }
}

impl Gate {
    /// Notes whether it grew, and says whether to list it now: it has grown, is `ready`, and is not listed.
    #[inline(always)]
    pub fn starts_waiting(&mut self, grew: bool, ready: bool) -> bool {
        self.state |= if grew { GROWN } else { 0 };
        let starts = ready & (self.state == GROWN);
        self.state |= if starts { WAITING } else { 0 };
        starts
    }

    /// A gate that nothing has reached.
    #[inline(always)]
    fn shut(exit: &Exit, index: u32, source: u8, [least, most]: [Lanes; 2]) -> Self {
        let Exit { window, to, side, far_side, .. } = *exit;
        let (slopes, dark_corners) = ([NOTHING; LANES], u8::MAX);
        Gate {
            least,
            most,
            slopes,
            exit: index,
            window,
            to,
            side,
            far_side,
            flow: NONE,
            source,
            dark_corners,
            ..Gate::default()
        }
    }
}
