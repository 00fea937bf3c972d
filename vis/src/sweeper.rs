//! One visit to a cluster: what has entered it is carried to its exits, and merged there.
//!
//! Slopes say which exits an entry may reach, and its beam which part of each.

use crate::beam::Beam;
use crate::frontier::{Frontier, Visit};
use crate::gates::{GateBlock, GateSet, Gates, place_of};
use crate::graph::{Cluster, Graph};
use crate::outline::{LANES, QUAD};
use crate::piece::Piece;
use crate::rows::ones;
use crate::source::{BATCH, SourceSet, Sources};
use crate::tray::Tray;
use crate::window::{MOST_CORNERS, Window};
use fearless_simd::{mask32x8, prelude::*, u32x8};
use std::hint::select_unpredictable;

/// One value serves a thread for all its batches.
pub(crate) struct Sweeper<'a> {
    graph: &'a Graph<'a>,
    pub sources: Sources,
    pub gates: Gates,
    /// Whether beams are left out, as in a fast PVS.
    slopes_only: bool,
    // The rest are the lists of one visit.
    pieces: Tray<Piece>,
    /// The indices of the pieces whose gates have a dark corner, and of those among them with cuts to come.
    partial: Tray<u32>,
    to_cut: Tray<u32>,
}

impl<'a> Sweeper<'a> {
    pub fn new(graph: &'a Graph, slopes_only: bool) -> Self {
        let (sources, gates) = (Sources::new(), Gates::new(graph, slopes_only));
        let (pieces, partial, to_cut) = Default::default();
        Sweeper { graph, sources, gates, pieces, partial, to_cut, slopes_only }
    }

    /// Passes on what has entered a cluster since the last visit.
    #[inline(always)]
    pub fn visit<S: Simd>(&mut self, simd: S, visit: Visit, frontier: &mut Frontier) {
        let cluster = self.graph.cluster(visit.cluster);
        if visit.is_first && !self.slopes_only {
            self.graph.prefetch_to_meet(simd, &cluster);
        }
        let first_block = self.gates.arrive(simd, &cluster, visit, &self.sources);
        let first_entry = self.gates.take_entries(visit.cluster);
        self.carry_across(simd, &cluster, first_entry, first_block);
        if !self.pieces.is_empty() {
            self.cut_pieces(simd);
            self.merge_pieces(simd);
        }
        for (at, exits) in cluster.blocks.iter().enumerate() {
            let (graph, first_exit) = (self.graph, cluster.first_exit as usize + at * LANES);
            self.gates.pass_on(
                first_block + at,
                &exits.to,
                frontier,
                #[inline(always)]
                |lane| graph.prefetch_to_enter(simd, first_exit + lane, exits.windows[lane]),
            );
        }
    }

    /// Carries each entry's slopes and beam to the exits, and starts a piece wherever a corner is still dark.
    #[inline(always)]
    fn carry_across<S: Simd>(&mut self, simd: S, cluster: &Cluster, mut entry: u32, first_block: usize) {
        let (blocks, slopes, flows) =
            (&mut self.gates.blocks[..], &mut self.gates.slopes[..], &self.gates.flows[..]);
        let (all_exits, windows) = (&self.graph.exits[..], &self.graph.windows[..]);
        let mut beam = Beam::default();
        self.pieces.clear();
        while let (block, lane) = place_of(entry)
            && let Some(own) = blocks.get_mut(block)
        {
            entry = own.stop_waiting(lane);
            let (sources, own_slopes) = (own.sources[lane] as SourceSet, own.slopes);
            let way_in = &all_exits[own.first_exit as usize + lane];
            if !self.slopes_only {
                let window = &windows[way_in.window as usize];
                let is_whole = own.whole >> lane & 1 != 0;
                let flow = select_unpredictable(is_whole, &window.whole, &flows[own.flows[lane] as usize]);
                beam = Beam::new(simd, self.sources.corners(sources), window, way_in, flow);
            }
            for (exits, block) in cluster.blocks.iter().zip(first_block..) {
                let gates = &mut blocks[block];
                // No line leaves by the side that it came in by.
                let open = !u32x8::simd_from(simd, exits.sides).simd_eq(way_in.far_side);
                let none = u32x8::splat(simd, 0);
                let (mut passed, mut grown) = (none, mask32x8::splat(simd, false));
                for source in ones(sources.into()).map(|source| source as usize % BATCH) {
                    let lines = slopes[own_slopes[source] as usize].reached(lane);
                    let [passes, grew] = slopes[gates.slopes[source] as usize].admit(simd, lines, open);
                    passed |= passes.select(u32x8::splat(simd, 1 << source), none);
                    grown |= grew;
                }
                gates.sources = (u32x8::simd_from(simd, gates.sources) | passed).into();
                let to_meet = !(passed.simd_eq(none).to_bitmask() as GateSet | gates.whole);
                gates.grown |= grown.to_bitmask() as GateSet;
                for lane in ones(to_meet.into()).map(|lane| lane as usize % LANES) {
                    let piece = self.pieces.next_slot();
                    (piece.gate, piece.window) = ((block * LANES + lane) as u32, exits.windows[lane]);
                    let is_partial = light_gate(simd, &beam, &windows[piece.window as usize], gates, piece);
                    self.pieces.keep(usize::from(is_partial));
                }
            }
        }
    }

    /// Makes one cut in every piece, then a second, and so on, so that no cut waits for the one before it.
    #[inline(always)]
    fn cut_pieces<S: Simd>(&mut self, simd: S) {
        let (blocks, pieces, windows) =
            (&self.gates.blocks[..], &mut self.pieces[..], &self.graph.windows[..]);
        let (partial, mut partial_count) = (self.partial.refill(pieces.len()), 0);
        for (piece, index) in pieces.iter().zip(0..) {
            let (block, lane) = place_of(piece.gate);
            partial[partial_count] = index;
            partial_count += usize::from(blocks[block].whole >> lane & 1 == 0);
        }
        let (to_cut, mut count) = (self.to_cut.refill(partial_count), 0);
        for &index in &partial[..partial_count] {
            let piece = &mut pieces[index as usize];
            (to_cut[count], piece.cuts) = (index, 1);
            count += usize::from(piece.cut(simd, windows[piece.window as usize].outline));
        }
        while count > 0 {
            for at in 0..std::mem::take(&mut count) {
                let piece = &mut pieces[to_cut[at] as usize];
                to_cut[count] = to_cut[at];
                count += usize::from(piece.cut(simd, piece.outline));
            }
        }
        self.partial.refill(partial_count);
    }

    /// Widens each gate that still has a dark corner to hold its pieces.
    #[inline(always)]
    fn merge_pieces<S: Simd>(&mut self, simd: S) {
        let (blocks, flows, pieces) = (&mut self.gates.blocks[..], &mut self.gates.flows, &self.pieces[..]);
        for &index in self.partial.iter() {
            let piece = &pieces[index as usize];
            if piece.outline.count == 0 {
                continue;
            }
            let (block, lane) = place_of(piece.gate);
            let gates = &mut blocks[block];
            if gates.with_flow >> lane & 1 == 0 {
                gates.with_flow |= 1 << lane;
                gates.flows[lane] = flows.len() as u32;
                flows.push(piece.lines.empty_flow(
                    simd,
                    &self.graph.windows[piece.window as usize],
                    piece.cuts,
                ));
            }
            let grew = flows[gates.flows[lane] as usize].widen(simd, &piece.outline);
            gates.grown |= GateSet::from(grew) << lane;
        }
    }
}

/// Lights the corners of a piece's gate that a beam reaches. Says whether the piece is needed, and prepares it.
#[inline(always)]
fn light_gate<S: Simd>(
    simd: S,
    beam: &Beam,
    window: &Window,
    gates: &mut GateBlock,
    piece: &mut Piece,
) -> bool {
    let (_, lane) = place_of(piece.gate);
    let meeting = if window.outline.count as usize <= QUAD {
        beam.meet::<S, QUAD>(simd, window)
    } else {
        beam.meet::<S, MOST_CORNERS>(simd, window)
    };
    (piece.lines, piece.cutting) = (meeting.lines, meeting.cutting);
    gates.dark_corners[lane] &= select_unpredictable(meeting.misses, u8::MAX, meeting.dark_corners as u8);
    let is_whole = gates.dark_corners[lane] == 0;
    gates.whole |= GateSet::from(is_whole) << lane;
    gates.grown |= GateSet::from(is_whole) << lane;
    !(is_whole | meeting.misses)
}
