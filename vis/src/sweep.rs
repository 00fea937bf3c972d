//! Runs a sweep from every side of the given clusters, and collects what each one sees.
//!
//! A cluster's sides go through the map together, as a batch: their views overlap, so they share beams.
//! No sweep reads another's result, so their order cannot matter.

use crate::frontier::Frontier;
use crate::graph::Graph;
use crate::options::VisOptions;
use crate::order::ClusterTree;
use crate::rows::{Gatherer, Row};
use crate::source::{BATCH, SourceWindow};
use crate::sweeper::Sweeper;
use brushwork_common::Progress;
use fearless_simd::{Simd, dispatch};
use rayon::prelude::*;
use std::sync::atomic::{AtomicUsize, Ordering};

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
    let work = |_| rows_of(&deal, graph, tree, options, progress);
    let threads = rayon::current_num_threads().min(clusters.len());
    let shares: Vec<_> = (0..threads).into_par_iter().map(work).collect();
    for (cluster, row) in shares.into_iter().flatten() {
        rows[cluster as usize] = row;
    }
}

/// Sweeps from every cluster that is dealt to one thread.
fn rows_of(
    deal: &dyn Fn() -> Option<u32>,
    graph: &Graph,
    tree: &ClusterTree,
    options: &VisOptions,
    progress: &dyn Progress,
) -> Vec<(u32, Row)> {
    let (count, range) = (graph.cluster_count(), options.max_distance.unwrap_or(f64::INFINITY) as f32);
    let (mut sweeper, mut frontier) = (Sweeper::new(graph, options.fast), Frontier::new(tree, count));
    let (mut seen, mut rows) = (Gatherer::new(count), vec![]);
    while let Some(cluster) = deal() {
        // One order serves all of a cluster's sides well enough, and they share the work of finding it.
        frontier.look_from(graph.inner_point(cluster));
        for sides in graph.sides_of(cluster).collect::<Vec<_>>().chunks(BATCH) {
            sweeper.sources.replace(sides.iter().map(|side| {
                SourceWindow::new(&graph.side_window(side), graph.exits[side.exits.start].normal, range)
            }));
            sweeper.gates.start(graph, sides, &mut frontier);
            dispatch!(options.simd, simd => run(simd, &mut sweeper, &mut frontier));
            seen.insert_row(&frontier.finish());
        }
        seen.insert(cluster);
        rows.push((cluster, seen.take()));
        progress.advance(1);
    }
    rows
}

#[inline(always)]
fn run<S: Simd>(simd: S, sweeper: &mut Sweeper, frontier: &mut Frontier) {
    while let Some(visit) = frontier.pop() {
        sweeper.visit(simd, visit, frontier);
    }
}
