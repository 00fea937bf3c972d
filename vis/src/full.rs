//! The full PVS: beams are clipped at every portal, and all that reach a portal are merged there.
//!
//! A visit to a cluster does one kind of work at a time for all its entries and exits. That keeps
//! independent arithmetic side by side and most decisions free of branches.

use crate::beam::{Beam, Lines};
use crate::gates::{Gate, Gates};
use crate::graph::{ClusterSide, Graph};
use crate::outline::{LANE_BITS, LANES, Outline, load};
use crate::source::{Flow, SourceWindow};
use crate::sweep::{Frontier, Sweep};
use crate::tray::Tray;
use crate::window::{MOST_CORNERS, QUAD, Window};
use fearless_simd::prelude::*;
use std::hint::select_unpredictable;
use std::ops::Range;

/// What is left of an exit, as one beam's planes cut it down.
#[derive(Clone, Copy, Default)]
#[repr(C)]
struct Piece {
    lines: Lines,
    outline: Outline,
    /// A bit for each line that has still to cut.
    cutting: u32,
    beam: u32,
    gate: u32,
    /// The lines that have cut, as [`Lines::directions`] takes them.
    cuts: u32,
}

pub(crate) struct FullSweep<'a> {
    graph: &'a Graph<'a>,
    gates: Gates,
    beams: Tray<Beam>,
    pieces: Tray<Piece>,
    to_cut: [Tray<u32>; 2],
    grown: Tray<u32>,
}

impl<'a> Sweep<'a> for FullSweep<'a> {
    fn new(graph: &'a Graph) -> Self {
        let (beams, pieces, to_cut, grown) = Default::default();
        FullSweep { graph, gates: Gates::new(graph.cluster_count()), beams, pieces, to_cut, grown }
    }

    /// The source sees all of its neighbours, and so all of their exits.
    #[inline(always)]
    fn start<S: Simd>(
        &mut self,
        simd: S,
        side: &ClusterSide,
        source: &SourceWindow,
        frontier: &mut Frontier,
    ) {
        self.gates.clear();
        for exit in &self.graph.exits[side.exits.clone()] {
            frontier.see(exit.to);
            for gate in self.gates.out_of(simd, self.graph, source, exit.to) {
                if self.gates.all[gate].side != exit.far_side {
                    self.gates.all[gate].full = true;
                    self.gates.pass_on(gate, frontier);
                }
            }
        }
    }

    #[inline(always)]
    fn visit<S: Simd>(&mut self, simd: S, cluster: u32, source: &SourceWindow, frontier: &mut Frontier) {
        let exits = self.gates.out_of(simd, self.graph, source, cluster);
        if exits.is_empty() {
            return;
        }
        self.cast_beams(simd, source, cluster);
        self.meet_exits(simd, exits);
        self.cut_pieces(simd);
        self.merge_pieces(simd, source);
        for &gate in self.grown.iter() {
            self.gates.pass_on(gate as usize, frontier);
        }
    }
}

impl FullSweep<'_> {
    #[inline(always)]
    fn cast_beams<S: Simd>(&mut self, simd: S, source: &SourceWindow, cluster: u32) {
        self.beams.clear();
        while let Some(entry) = self.gates.next_entry(cluster) {
            let (window, exit) =
                (&self.graph.windows[entry.window as usize], &self.graph.exits[entry.exit as usize]);
            let flow = if entry.full { source.full_flow(simd, window) } else { self.gates.flow(&entry) };
            *self.beams.next_slot() = Beam::new(simd, source, window, exit, &flow);
            self.beams.keep_if(true);
        }
    }

    #[inline(always)]
    fn meet_exits<S: Simd>(&mut self, simd: S, exits: Range<usize>) {
        self.pieces.clear();
        self.grown.clear();
        for index in exits {
            let gate = self.gates.all[index];
            let (index, window) = (index as u32, &self.graph.windows[gate.window as usize]);
            if gate.full {
                continue;
            }
            let full = if window.outline.count as usize <= QUAD {
                self.meet_exit::<S, QUAD>(simd, &gate, index, window)
            } else {
                self.meet_exit::<S, MOST_CORNERS>(simd, &gate, index, window)
            };
            self.gates.all[index as usize].full = full;
            self.grown.push_if(full, index);
        }
    }

    /// Lists the pieces of an exit that beams reach, unless they reach all its corners: then it is full.
    #[inline(always)]
    fn meet_exit<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        gate: &Gate,
        index: u32,
        window: &Window,
    ) -> bool {
        let (before, mut dark_corners) = (self.pieces.len(), u32::MAX);
        for (beam, beam_index) in self.beams.iter().zip(0..) {
            let meeting = beam.meet::<S, N>(simd, window);
            // No line leaves by the side that it came in by.
            let reaches = !meeting.misses & (beam.side != gate.side);
            dark_corners &= meeting.dark_corners | select_unpredictable(reaches, 0, u32::MAX);
            let piece = self.pieces.next_slot();
            (piece.lines, piece.outline, piece.cuts) = (meeting.lines, window.outline, 1);
            (piece.cutting, piece.beam, piece.gate) = (meeting.cutting, beam_index, index);
            self.pieces.keep_if(reaches);
        }
        self.pieces.truncate(select_unpredictable(dark_corners == 0, before, usize::MAX));
        dark_corners == 0
    }

    /// Makes one cut in every piece, then a second, and so on, so that no cut waits for the one before it.
    #[inline(always)]
    fn cut_pieces<S: Simd>(&mut self, simd: S) {
        let [now, later] = &mut self.to_cut;
        let (pieces, mut now, mut later) = (&mut self.pieces[..], now, later);
        now.clear();
        for (piece, index) in pieces.iter().zip(0..) {
            now.push_if(piece.cutting != 0, index);
        }
        while !now.is_empty() {
            later.clear();
            for &index in now.iter() {
                let piece = &mut pieces[index as usize];
                let line = piece.cutting.trailing_zeros();
                piece.cutting &= piece.cutting - 1;
                later.push_if(piece.cutting != 0, index);
                let side = piece.outline.evaluate(simd, piece.lines.get(line as usize));
                let bites = side.simd_lt(0.0).any_true();
                piece.cuts = select_unpredictable(bites, piece.cuts << LANE_BITS | line, piece.cuts);
                piece.outline = piece.outline.clipped(simd, side);
            }
            (now, later) = (later, now);
        }
    }

    #[inline(always)]
    fn merge_pieces<S: Simd>(&mut self, simd: S, source: &SourceWindow) {
        for piece in self.pieces.iter() {
            if piece.outline.count > 0 {
                let window = &self.graph.windows[self.gates.all[piece.gate as usize].window as usize];
                let [_, slopes] = source.slopes::<S, LANES>(simd, window, &piece.outline);
                let slopes = slopes.min(load(simd, &self.beams[piece.beam as usize].slopes));
                let empty = Flow::empty(piece.lines.directions(simd, window, piece.cuts));
                let grew =
                    self.gates.flow_mut(piece.gate as usize, empty).widen(simd, &piece.outline, slopes);
                self.grown.push_if(grew, piece.gate);
            }
        }
    }
}
