//! Which clusters the sources of one batch have reached, and which of those wait for a visit.

use crate::order::{ClusterTree, Queue};
use crate::rows::{Gatherer, Row};
use crate::source::SourceSet;
use glam::Vec3;

#[derive(Clone, Copy, Default)]
struct Arrivals {
    /// The sources that have been passed on from here, and those that wait to be.
    visited: SourceSet,
    waiting: SourceSet,
}

/// One turn of a cluster.
#[derive(Clone, Copy)]
pub(crate) struct Visit {
    pub cluster: u32,
    /// Whether no source has been here before.
    pub is_first: bool,
    /// The sources that are here for the first time.
    pub newcomers: SourceSet,
}

pub(crate) struct Frontier<'a> {
    queue: Queue<'a>,
    /// By cluster.
    arrivals: Vec<Arrivals>,
    /// The clusters that this batch has visited.
    visited: Gatherer,
}

impl<'a> Frontier<'a> {
    pub fn new(tree: &'a ClusterTree, clusters: usize) -> Self {
        let arrivals = vec![Arrivals::default(); clusters];
        Frontier { queue: Queue::new(tree), arrivals, visited: Gatherer::new(clusters) }
    }

    /// Sets the point from which visits will go outward.
    pub fn look_from(&mut self, eye: Vec3) {
        self.queue.look_from(eye);
    }

    /// Notes that some sources see a cluster, and asks for a visit.
    #[inline(always)]
    pub fn push(&mut self, cluster: u32, sources: SourceSet) {
        self.arrivals[cluster as usize].waiting |= sources;
        self.queue.push(cluster);
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<Visit> {
        let cluster = self.queue.pop()?;
        self.visited.insert(cluster);
        let arrivals = &mut self.arrivals[cluster as usize];
        let sources = std::mem::take(&mut arrivals.waiting);
        let (is_first, newcomers) = (arrivals.visited == 0, sources & !arrivals.visited);
        arrivals.visited |= sources;
        Some(Visit { cluster, is_first, newcomers })
    }

    /// Ends a batch, and gives the clusters that it reached.
    pub fn finish(&mut self) -> Row {
        let seen = self.visited.take();
        for cluster in seen.iter() {
            self.arrivals[cluster as usize].visited = 0;
        }
        seen
    }
}
