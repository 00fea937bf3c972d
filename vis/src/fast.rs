//! The fast PVS: nothing is clipped, and each cluster keeps only the slopes at which lines can reach it.

use crate::beam::Source;
use crate::frontier::Frontier;
use crate::graph::{Exit, Side};
use crate::outline::{Lanes, load};
use crate::rows::Gatherer;
use crate::sources::Sources;
use fearless_simd::{f32x8, prelude::*};

struct FastSweep<'a> {
    sources: &'a Sources<'a>,
    frontier: Frontier<'a>,
    turn: u32,
    /// For each cluster, the sweep that last reached it, and the greatest slopes at which it did.
    slopes: Vec<(u32, Lanes)>,
    seen: Gatherer,
}

/// Sweeps from sides until none is left.
#[inline(always)]
pub(crate) fn sweep_all<S: Simd>(simd: S, sources: &Sources) {
    let clusters = sources.graph.cluster_count();
    let (frontier, seen) = (Frontier::new(sources.tree), Gatherer::new(clusters));
    let mut sweep = FastSweep { sources, frontier, turn: 0, slopes: vec![(0, [0.0; 8]); clusters], seen };
    while let Some((side, source)) = sources.take(simd) {
        sweep.run(simd, side, &source);
        sources.finish(side.cluster, &mut sweep.seen);
    }
}

impl FastSweep<'_> {
    /// This ends, because every slope is some exit's own and slopes only grow.
    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S, side: &Side, source: &Source) {
        let graph = self.sources.graph;
        self.turn += 1;
        self.frontier.look_from(source.origin);
        for exit in &graph.exits[side.exits.clone()] {
            self.merge(simd, exit.to, f32x8::splat(simd, f32::MAX));
        }
        while let Some(cluster) = self.frontier.pop() {
            let slopes = load(simd, &self.slopes[cluster as usize].1);
            for exit in &graph.exits[graph.exits_of(cluster)] {
                if self.sources.faces(simd, source, exit) {
                    self.pass(simd, source, exit, slopes);
                }
            }
        }
    }

    #[inline(always)]
    fn pass<S: Simd>(&mut self, simd: S, source: &Source, exit: &Exit, slopes: f32x8<S>) {
        let window = &self.sources.graph.windows[exit.window as usize];
        let heights = source.heights(simd, window, &window.outline);
        let thin = exit.slack[0] > 0.0;
        let ahead = window.outline.clipped(simd, heights + exit.slack[0]);
        let [least, most] = source.slopes(simd, window, &ahead);
        if thin & (ahead.count > 0) | heights.simd_gt(0.02).any_true() & slopes.simd_ge(least).all_true() {
            self.merge(simd, exit.to, slopes.min(most));
        }
    }

    #[inline(always)]
    fn merge<S: Simd>(&mut self, simd: S, cluster: u32, slopes: f32x8<S>) {
        let (turn, known) = &mut self.slopes[cluster as usize];
        let old = if *turn == self.turn { load(simd, known) } else { f32x8::splat(simd, f32::MIN) };
        if slopes.simd_gt(old).any_true() {
            (*turn, *known) = (self.turn, slopes.max(old).into());
            self.seen.insert(cluster);
            self.frontier.push(cluster);
        }
    }
}
