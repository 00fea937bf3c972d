//! The fast PVS: no beam is clipped, and each cluster keeps only the slopes at which lines can reach it.
//!
//! A sweep ends, because every slope is some exit's own and slopes only grow.

use crate::flow::NOTHING;
use crate::frontier::{BATCH, Frontier, Visit};
use crate::graph::{ClusterSide, Graph};
use crate::outline::{LANES, Lanes, load};
use crate::rows::ones;
use crate::sweep::{Sources, Sweep};
use fearless_simd::prelude::*;

pub(crate) struct FastSweep<'a> {
    graph: &'a Graph<'a>,
    /// Counts the batches so far.
    turn: u32,
    /// For each cluster, the last turn that reached it, and the greatest slopes at which each source did.
    slopes: Vec<(u32, [Lanes; BATCH])>,
}

impl<'a> Sweep<'a> for FastSweep<'a> {
    fn new(graph: &'a Graph) -> Self {
        FastSweep { graph, turn: 0, slopes: vec![Default::default(); graph.cluster_count()] }
    }

    fn start(&mut self, sides: &[ClusterSide], frontier: &mut Frontier) {
        self.turn += 1;
        for (side, source) in sides.iter().zip(0..) {
            for exit in &self.graph.exits[side.exits.clone()] {
                *self.slopes(exit.to, source) = [-NOTHING; LANES];
                frontier.push(exit.to, source);
            }
        }
    }

    #[inline(always)]
    fn visit<S: Simd>(&mut self, simd: S, visit: Visit, sources: &Sources, frontier: &mut Frontier) {
        let (graph, exits) = (self.graph, self.graph.exit_list(visit.cluster));
        for index in ones(visit.sources.into()).map(|index| index as u8) {
            let (source, slopes) = (&sources[index as usize], load(simd, self.slopes(visit.cluster, index)));
            exits.facing(
                simd,
                source,
                #[inline(always)]
                |exit| {
                    let exit = &graph.exits[exit as usize];
                    let window = &graph.windows[exit.window as usize];
                    let [least, most] = source.slope_range(simd, window, exit.slack[0]);
                    let known = self.slopes(exit.to, index);
                    let (old, new) = (load(simd, known), slopes.min(most));
                    if slopes.simd_ge(least).all_true() & new.simd_gt(old).any_true() {
                        *known = new.max(old).into();
                        frontier.push(exit.to, index);
                    }
                },
            );
        }
    }
}

impl FastSweep<'_> {
    #[inline(always)]
    fn slopes(&mut self, cluster: u32, source: u8) -> &mut Lanes {
        let (turn, slopes) = &mut self.slopes[cluster as usize];
        if *turn != self.turn {
            (*turn, *slopes) = (self.turn, [[NOTHING; LANES]; BATCH]);
        }
        &mut slopes[source as usize]
    }
}
