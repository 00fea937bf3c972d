//! Runs a sweep from every side of the given clusters, and collects what each one sees.
//!
//! A cluster's sides go through the map together, as a batch: their views overlap, so they share visits.
//! No sweep reads another's result, so their order cannot matter.

use crate::fast::FastSweep;
use crate::frontier::{BATCH, Frontier, Visit};
use crate::full::FullSweep;
use crate::graph::{ClusterSide, Graph};
use crate::options::VisOptions;
use crate::order::ClusterTree;
use crate::rows::{Gatherer, Row};
use crate::source::SourceWindow;
use brushwork_common::Progress;
use fearless_simd::{Simd, dispatch};
use rayon::prelude::*;
use std::sync::atomic::{AtomicUsize, Ordering};

/// The sources of a batch. Those past the number of its sides are not used.
pub(crate) type Sources = [SourceWindow; BATCH];

/// A way to carry sight from cluster to cluster. One value serves a thread for all its batches.
pub(crate) trait Sweep<'a> {
    fn new(graph: &'a Graph) -> Self;

    /// Forgets the last batch and lets sight out through each side.
    fn start(&mut self, sides: &[ClusterSide], frontier: &mut Frontier);

    /// Passes on what has entered a cluster since the last visit.
    fn visit<S: Simd>(&mut self, simd: S, visit: Visit, sources: &Sources, frontier: &mut Frontier);
}

/// Sets the row of each of `clusters` to the clusters that it may see.
pub(crate) fn fill_rows(
    rows: &mut [Row],
    clusters: &[u32],
    graph: &Graph,
    tree: &ClusterTree,
    options: &VisOptions,
    progress: &dyn Progress,
) {
    // Each thread's scratch is as large as the map, so it is made once and clusters are dealt out singly.
    let next = AtomicUsize::new(0);
    let deal = || clusters.get(next.fetch_add(1, Ordering::Relaxed)).copied();
    let work = |_| {
        if options.fast {
            rows_of::<FastSweep>(&deal, graph, tree, options, progress)
        } else {
            rows_of::<FullSweep>(&deal, graph, tree, options, progress)
        }
    };
    let threads = rayon::current_num_threads().min(clusters.len());
    let shares: Vec<_> = (0..threads).into_par_iter().map(work).collect();
    for (cluster, row) in shares.into_iter().flatten() {
        rows[cluster as usize] = row;
    }
}

/// Sweeps from every cluster that is dealt to one thread.
fn rows_of<'a, W: Sweep<'a>>(
    deal: &dyn Fn() -> Option<u32>,
    graph: &'a Graph,
    tree: &ClusterTree,
    options: &VisOptions,
    progress: &dyn Progress,
) -> Vec<(u32, Row)> {
    let (count, range) = (graph.cluster_count(), options.max_distance.unwrap_or(f64::INFINITY) as f32);
    let (mut sweep, mut frontier) = (W::new(graph), Frontier::new(tree, count));
    let (mut sources, mut seen, mut rows) = (Sources::default(), Gatherer::new(count), vec![]);
    while let Some(cluster) = deal() {
        // One order serves all of a cluster's sides well enough, and they share the work of finding it.
        frontier.look_from(graph.inner_point(cluster));
        for sides in graph.sides_of(cluster).collect::<Vec<_>>().chunks(BATCH) {
            for (source, side) in sources.iter_mut().zip(sides) {
                let normal = graph.exits[side.exits.start].normal;
                *source = SourceWindow::new(&graph.side_window(side), normal, range);
            }
            sweep.start(sides, &mut frontier);
            dispatch!(options.simd, simd => run(simd, &mut sweep, &sources, &mut frontier));
            seen.insert_row(&frontier.finish());
        }
        seen.insert(cluster);
        rows.push((cluster, seen.take()));
        progress.advance(1);
    }
    rows
}

#[inline(always)]
fn run<'a, S: Simd>(simd: S, sweep: &mut impl Sweep<'a>, sources: &Sources, frontier: &mut Frontier) {
    while let Some(visit) = frontier.pop() {
        sweep.visit(simd, visit, sources, frontier);
    }
}
