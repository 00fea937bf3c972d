//! The full PVS: beams are clipped at every portal, and all that reach a portal are merged there.
//!
//! A visit to a cluster does one kind of work at a time for all its sources, entries and exits. That keeps
//! independent arithmetic side by side and most decisions free of branches.

use crate::beam::Beam;
use crate::frontier::{BATCH, Frontier, Visit};
use crate::gates::{Gates, NONE};
use crate::graph::{ClusterSide, Graph};
use crate::outline::{QUAD, load};
use crate::piece::Piece;
use crate::sweep::{Sources, Sweep};
use crate::tray::Tray;
use crate::window::MOST_CORNERS;
use fearless_simd::prelude::*;
use std::hint::select_unpredictable;

/// The indices of a beam and of a gate that it may reach.
#[derive(Clone, Copy, Default)]
struct Pair {
    beam: u32,
    gate: u32,
}

pub(crate) struct FullSweep<'a> {
    graph: &'a Graph<'a>,
    gates: Gates,
    // The rest are the lists of one visit.
    /// The gates into the cluster that may reach an exit, and their beams.
    entries: Tray<u32>,
    beams: Tray<Beam>,
    pairs: Tray<Pair>,
    pieces: Tray<Piece>,
    /// The indices of the pieces whose gates have a dark corner, and of those among them with cuts to come.
    partial: Tray<u32>,
    to_cut: Tray<u32>,
    /// The gates that have grown.
    grown: Tray<u32>,
}

impl<'a> Sweep<'a> for FullSweep<'a> {
    fn new(graph: &'a Graph) -> Self {
        let gates = Gates::new(graph);
        let (entries, beams, pairs, pieces, partial, to_cut, grown) = Default::default();
        FullSweep { graph, gates, entries, beams, pairs, pieces, partial, to_cut, grown }
    }

    fn start(&mut self, sides: &[ClusterSide], frontier: &mut Frontier) {
        self.gates.clear();
        for (side, source) in sides.iter().zip(0..) {
            for exit in side.exits.clone() {
                self.gates.add_source(self.graph, exit as u32, source, frontier);
            }
        }
    }

    #[inline(always)]
    fn visit<S: Simd>(&mut self, simd: S, visit: Visit, sources: &Sources, frontier: &mut Frontier) {
        self.gates.add_exits(simd, self.graph, visit, sources);
        self.pair_up(simd, visit.cluster);
        if self.pairs.is_empty() {
            return;
        }
        self.cast_beams(simd, sources);
        self.meet_gates(simd);
        self.cut_pieces(simd);
        self.merge_pieces(simd);
        self.gates.pass_on(&self.grown, frontier);
    }
}

impl FullSweep<'_> {
    /// Pairs each entry with the gates that its slopes can reach.
    #[inline(always)]
    fn pair_up<S: Simd>(&mut self, simd: S, cluster: u32) {
        self.entries.clear();
        self.pairs.clear();
        self.gates.take_entries(
            cluster,
            #[inline(always)]
            |entry, index, first_exit, exits| {
                let (slopes, beam) = (load(simd, &entry.slopes), self.entries.len() as u32);
                let (room, mut count) = (self.pairs.room(exits.len()), 0);
                for (exit, gate) in exits.iter().zip(first_exit..) {
                    let falls_short = slopes.simd_lt(load(simd, &exit.least)).any_true();
                    room[count] = Pair { beam, gate };
                    // No line leaves by the side that it came in by.
                    count += usize::from(!falls_short & (exit.side != entry.far_side));
                }
                self.pairs.keep(count);
                self.entries.push_if(count > 0, index);
            },
        );
    }

    #[inline(always)]
    fn cast_beams<S: Simd>(&mut self, simd: S, sources: &Sources) {
        let (entries, gates, flows) = (&self.entries[..], &self.gates.all[..], &self.gates.flows[..]);
        let (exits, windows) = (&self.graph.exits[..], &self.graph.windows[..]);
        for (beam, &entry) in self.beams.refill(entries.len()).iter_mut().zip(entries) {
            let entry = &gates[entry as usize];
            let (exit, window) = (&exits[entry.exit as usize], &windows[entry.window as usize]);
            let is_whole = entry.dark_corners == 0;
            // The sources' own gates have flows, so there is always a first one.
            let part = &flows[select_unpredictable(is_whole, 0, entry.flow) as usize];
            let flow = select_unpredictable(is_whole, &window.whole, part);
            *beam =
                Beam::new(simd, &sources[entry.source as usize % BATCH], window, exit, flow, entry.slopes);
        }
    }

    /// Lights the corners that each beam reaches, and starts a piece wherever some are still dark.
    #[inline(always)]
    fn meet_gates<S: Simd>(&mut self, simd: S) {
        let (gates, beams, pairs) = (&mut self.gates.all[..], &self.beams[..], &self.pairs[..]);
        let windows = &self.graph.windows[..];
        let (pieces, mut piece_count) = (self.pieces.refill(pairs.len()), 0);
        let (grown, mut grown_count) = (self.grown.refill(pairs.len()), 0);
        for pair in pairs {
            let (gate, beam) = (&mut gates[pair.gate as usize], &beams[pair.beam as usize]);
            let was_whole = gate.dark_corners == 0;
            if !was_whole {
                let window = &windows[gate.window as usize];
                let meeting = if window.outline.count as usize <= QUAD {
                    beam.meet::<S, QUAD>(simd, window)
                } else {
                    beam.meet::<S, MOST_CORNERS>(simd, window)
                };
                if meeting.misses {
                    continue;
                }
                gate.dark_corners &= meeting.dark_corners as u8;
                let piece = &mut pieces[piece_count];
                (piece.lines, piece.cutting, piece.gate) = (meeting.lines, meeting.cutting, pair.gate);
                piece_count += usize::from(gate.dark_corners != 0);
            }
            let (old, new) = (load(simd, &gate.slopes), load(simd, &beam.slopes).min(load(simd, &gate.most)));
            gate.slopes = new.max(old).into();
            let is_whole = gate.dark_corners == 0;
            let grew = new.simd_gt(old).any_true() | (is_whole != was_whole);
            // A gate that is lit in part must wait for its pieces, which may all be empty.
            grown[grown_count] = pair.gate;
            grown_count += usize::from(gate.starts_waiting(grew, is_whole));
        }
        self.pieces.truncate(piece_count);
        self.grown.truncate(grown_count);
    }

    /// Makes one cut in every piece, then a second, and so on, so that no cut waits for the one before it.
    #[inline(always)]
    fn cut_pieces<S: Simd>(&mut self, simd: S) {
        let (gates, pieces, windows) = (&self.gates.all[..], &mut self.pieces[..], &self.graph.windows[..]);
        let (partial, mut partial_count) = (self.partial.refill(pieces.len()), 0);
        for (piece, index) in pieces.iter().zip(0..) {
            partial[partial_count] = index;
            partial_count += usize::from(gates[piece.gate as usize].dark_corners != 0);
        }
        let (to_cut, mut count) = (self.to_cut.refill(partial_count), 0);
        for &index in &partial[..partial_count] {
            let piece = &mut pieces[index as usize];
            let window = &windows[gates[piece.gate as usize].window as usize];
            (to_cut[count], piece.cuts) = (index, 1);
            count += usize::from(piece.cut(simd, window.outline));
        }
        while count > 0 {
            for at in 0..std::mem::take(&mut count) {
                let piece = &mut pieces[to_cut[at] as usize];
                to_cut[count] = to_cut[at];
                count += usize::from(piece.cut(simd, piece.outline));
            }
        }
        self.partial.truncate(partial_count);
    }

    /// Widens each gate that still has a dark corner to hold its pieces.
    #[inline(always)]
    fn merge_pieces<S: Simd>(&mut self, simd: S) {
        let (gates, flows, pieces) = (&mut self.gates.all[..], &mut self.gates.flows, &self.pieces[..]);
        let (grown, mut count) = (self.grown.room(self.partial.len()), 0);
        for &index in self.partial.iter() {
            let piece = &pieces[index as usize];
            if piece.outline.count == 0 {
                continue;
            }
            let gate = &mut gates[piece.gate as usize];
            if gate.flow == NONE {
                gate.flow = flows.len() as u32;
                flows.push(piece.lines.empty_flow(
                    simd,
                    &self.graph.windows[gate.window as usize],
                    piece.cuts,
                ));
            }
            let grew = flows[gate.flow as usize].widen(simd, &piece.outline);
            grown[count] = piece.gate;
            count += usize::from(gate.starts_waiting(grew, true));
        }
        self.grown.keep(count);
    }
}
