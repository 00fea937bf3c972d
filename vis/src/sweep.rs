//! Runs a sweep from every side of every cluster, and collects what each one sees.
//!
//! No sweep reads another's result, and a cluster's row is a union, so their order cannot matter.

use crate::graph::{ClusterSide, Graph};
use crate::options::VisOptions;
use crate::order::{ClusterTree, Queue};
use crate::rows::{Gatherer, Row};
use crate::source::SourceWindow;
use brushwork_common::Progress;
use fearless_simd::{Simd, dispatch};
use rayon::prelude::*;
use std::sync::atomic::{AtomicUsize, Ordering};

/// A way to carry sight from cluster to cluster. One value serves a thread for all its sources.
pub(crate) trait Sweep<'a> {
    fn new(graph: &'a Graph) -> Self;

    /// Forgets the last source and lets sight out through a side.
    fn start<S: Simd>(&mut self, simd: S, side: &ClusterSide, source: &SourceWindow, frontier: &mut Frontier);

    /// Passes on what has entered a cluster since the last visit.
    fn visit<S: Simd>(&mut self, simd: S, cluster: u32, source: &SourceWindow, frontier: &mut Frontier);
}

/// The clusters that sight has reached, and those of them that wait for a visit.
pub(crate) struct Frontier<'a> {
    seen: Gatherer,
    queue: Queue<'a>,
}

impl Frontier<'_> {
    #[inline(always)]
    pub fn see(&mut self, cluster: u32) {
        self.seen.insert(cluster);
    }

    /// Asks for a visit, at which the cluster counts as seen.
    #[inline(always)]
    pub fn push(&mut self, cluster: u32) {
        self.queue.push(cluster);
    }
}

/// For each cluster, the clusters that it may see.
pub(crate) fn from_every_cluster<'a, W: Sweep<'a>>(
    graph: &'a Graph,
    tree: &ClusterTree,
    options: &VisOptions,
    progress: &dyn Progress,
) -> Vec<Row> {
    let (count, range) = (graph.cluster_count(), options.max_distance.unwrap_or(f64::INFINITY) as f32);
    progress.begin("sweep", count as u64);
    // Each thread's scratch is as large as the map, so it is made once and clusters are dealt out singly.
    let next = AtomicUsize::new(0);
    let work = |_| {
        let mut sweep = W::new(graph);
        let mut frontier = Frontier { seen: Gatherer::new(count), queue: Queue::new(tree) };
        let clusters = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        let row = |cluster: usize| {
            // One order serves all of a cluster's sides well enough, and they share the work of finding it.
            frontier.queue.look_from(graph.inner_point(cluster as u32));
            for side in graph.sides_of(cluster as u32) {
                dispatch!(options.simd, simd => from_side(simd, graph, &side, range, &mut sweep, &mut frontier));
            }
            frontier.see(cluster as u32);
            progress.advance(1);
            (cluster, frontier.seen.take())
        };
        clusters.take_while(|&cluster| cluster < count).map(row).collect::<Vec<_>>()
    };
    let shares: Vec<_> = (0..rayon::current_num_threads().min(count)).into_par_iter().map(work).collect();
    let mut rows = vec![Row::default(); count];
    for (cluster, row) in shares.into_iter().flatten() {
        rows[cluster] = row;
    }
    rows
}

#[inline(always)]
fn from_side<'a, S: Simd>(
    simd: S,
    graph: &Graph,
    side: &ClusterSide,
    range: f32,
    sweep: &mut impl Sweep<'a>,
    frontier: &mut Frontier,
) {
    let source =
        SourceWindow::new(simd, &graph.side_window(side), graph.exits[side.exits.start].normal, range);
    sweep.start(simd, side, &source, frontier);
    while let Some(cluster) = frontier.queue.pop() {
        frontier.see(cluster);
        sweep.visit(simd, cluster, &source, frontier);
    }
}
