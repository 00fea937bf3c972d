//! Hands out the sides to sweep from, and collects what each one sees.
//!
//! No sweep reads another's result, and a cluster's row is a union, so the order cannot matter.

use crate::beam::Source;
use crate::frontier::ClusterTree;
use crate::graph::{Exit, Graph, Side};
use crate::rows::{Gatherer, Row};
use brushwork_common::Progress;
use fearless_simd::Simd;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

pub(crate) struct Sources<'a> {
    pub graph: &'a Graph<'a>,
    pub tree: &'a ClusterTree,
    /// How far sight carries.
    range: f32,
    progress: &'a dyn Progress,
    next: AtomicUsize,
    rows: Vec<Mutex<Row>>,
}

impl<'a> Sources<'a> {
    pub fn new(graph: &'a Graph, tree: &'a ClusterTree, range: f32, progress: &'a dyn Progress) -> Self {
        let mut gatherer = Gatherer::new(graph.cluster_count());
        let sees_itself = |cluster| {
            gatherer.insert(cluster);
            Mutex::new(gatherer.take())
        };
        let rows = (0..graph.cluster_count() as u32).map(sees_itself).collect();
        Sources { graph, tree, range, progress, next: AtomicUsize::new(0), rows }
    }

    /// A side that no thread has taken yet.
    #[inline(always)]
    pub fn take<S: Simd>(&self, simd: S) -> Option<(&'a Side, Source)> {
        let side = self.graph.sides.get(self.next.fetch_add(1, Ordering::Relaxed))?;
        let normal = self.graph.exits[side.exits.start].normal;
        Some((side, Source::new(simd, &self.graph.side_window(side), normal)))
    }

    /// Whether a line from a source could leave by an exit, if nothing were in the way.
    #[inline(always)]
    pub fn faces<S: Simd>(&self, simd: S, source: &Source, exit: &Exit) -> bool {
        let range = self.range + source.radius + exit.radius;
        source.is_behind(simd, exit.origin, exit.normal, exit.slack[0])
            & (source.origin.distance_squared(exit.origin) <= range * range)
    }

    /// Moves what a sweep from a side of `cluster` has gathered into the cluster's row.
    pub fn finish(&self, cluster: u32, seen: &mut Gatherer) {
        let mut row = self.rows[cluster as usize].lock().unwrap_or_else(PoisonError::into_inner);
        seen.insert_row(&row);
        *row = seen.take();
        self.progress.advance(1);
    }

    pub fn into_rows(self) -> Vec<Row> {
        self.rows.into_iter().map(|row| row.into_inner().unwrap_or_else(PoisonError::into_inner)).collect()
    }
}
