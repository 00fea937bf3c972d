//! The fast PVS: no beam is clipped, and each cluster keeps only the slopes at which lines can reach it.
//!
//! A sweep ends, because every slope is some exit's own and slopes only grow.

use crate::exit::Exit;
use crate::graph::{ClusterSide, Graph};
use crate::outline::{LANES, Lanes, load};
use crate::source::{MARGIN, SourceWindow};
use crate::sweep::{Frontier, Sweep};
use crate::window::QUAD;
use fearless_simd::{f32x8, prelude::*};

pub(crate) struct FastSweep<'a> {
    graph: &'a Graph<'a>,
    /// Counts the sources so far.
    turn: u32,
    /// For each cluster, the last turn that reached it, and the greatest slopes at which it did.
    slopes: Vec<(u32, Lanes)>,
}

impl<'a> Sweep<'a> for FastSweep<'a> {
    fn new(graph: &'a Graph) -> Self {
        FastSweep { graph, turn: 0, slopes: vec![(0, [0.0; LANES]); graph.cluster_count()] }
    }

    #[inline(always)]
    fn start<S: Simd>(&mut self, simd: S, side: &ClusterSide, _: &SourceWindow, frontier: &mut Frontier) {
        self.turn += 1;
        for exit in &self.graph.exits[side.exits.clone()] {
            self.merge(simd, exit.to, f32x8::splat(simd, f32::MAX), frontier);
        }
    }

    #[inline(always)]
    fn visit<S: Simd>(&mut self, simd: S, cluster: u32, source: &SourceWindow, frontier: &mut Frontier) {
        let slopes = load(simd, &self.slopes[cluster as usize].1);
        self.graph.exits_facing(
            simd,
            source,
            cluster,
            #[inline(always)]
            |exit, _| self.pass(simd, source, exit, slopes, frontier),
        );
    }
}

impl FastSweep<'_> {
    #[inline(always)]
    fn pass<S: Simd>(
        &mut self,
        simd: S,
        source: &SourceWindow,
        exit: &Exit,
        slopes: f32x8<S>,
        frontier: &mut Frontier,
    ) {
        let (window, slack) = (&self.graph.windows[exit.window as usize], exit.slack[0]);
        let heights = source.heights(simd, window, &window.outline) + slack;
        let [least, most] = if window.outline.count as usize <= QUAD && heights.simd_gt(-MARGIN).all_true() {
            source.slopes::<S, QUAD>(simd, window, &window.outline)
        } else {
            source.slopes::<S, LANES>(simd, window, &window.outline.clipped(simd, heights))
        };
        // Slopes mean little across a thin cluster.
        if heights.simd_gt(MARGIN).any_true() & (slopes.simd_ge(least).all_true() | (slack > 0.0)) {
            self.merge(simd, exit.to, slopes.min(most), frontier);
        }
    }

    #[inline(always)]
    fn merge<S: Simd>(&mut self, simd: S, cluster: u32, slopes: f32x8<S>, frontier: &mut Frontier) {
        let (turn, known) = &mut self.slopes[cluster as usize];
        let old = load(simd, known).min(if *turn == self.turn { f32::MAX } else { f32::MIN });
        if slopes.simd_gt(old).any_true() {
            (*turn, *known) = (self.turn, slopes.max(old).into());
            frontier.push(cluster);
        }
    }
}
