//! The full PVS: beams are clipped at every portal, and all that reach a portal are merged there.
//!
//! One step of one sweep is a few short chains of dependent arithmetic between branches that no processor
//! can predict. So a thread keeps several sweeps going and takes a step in all of them together, one kind
//! of work at a time, in loops that are long and hardly branch.

use crate::beam::{Beam, Lines};
use crate::outline::{Outline, load};
use crate::sources::Sources;
use crate::sweep::Sweep;
use crate::tray::Tray;
use crate::window::Window;
use fearless_simd::{f32x8, prelude::*};

/// Less growth than this in a flow's reach, or this share of its slopes, is no change.
const LEAST_GROWTH: f32 = 0.002;
const LEAST_LEAN: f32 = 1e-6;
/// A flow that comes this near to all of its window's edges fills it.
const NEARLY_FULL: f32 = 0.05;

/// A gate of one of the sweeps.
#[derive(Clone, Copy, Default)]
struct Place {
    sweep: u32,
    gate: u32,
}

/// A beam that has entered a cluster, and a gate by which it might leave.
#[derive(Clone, Copy, Default)]
struct Pair {
    beam: u32,
    window: u32,
    exit: Place,
}

/// What is left of a pair's exit, as the beam's planes cut it down.
#[derive(Clone, Copy, Default)]
#[repr(C)]
struct Piece {
    lines: Lines,
    outline: Outline,
    /// A bit for each line that has still to cut.
    cutting: u32,
    whole: bool,
    pair: Pair,
}

#[derive(Default)]
struct Step {
    entries: Vec<Place>,
    beams: Tray<Beam>,
    pairs: Tray<Pair>,
    pieces: Tray<Piece>,
    to_cut: [Tray<u32>; 2],
    grown: Tray<Place>,
    filled: Tray<Place>,
}

/// Sweeps from sides, `together` at a time, until none is left.
pub(crate) fn sweep_all<S: Simd>(simd: S, sources: &Sources, together: usize) {
    let windows = &sources.graph.windows[..];
    let mut sweeps: Vec<Sweep> = (0..together).map(|_| Sweep::new(sources)).collect();
    let mut step = Step::default();
    while !sweeps.is_empty() {
        simd.vectorize(
            #[inline(always)]
            || step.pair_entries_with_exits(simd, &mut sweeps),
        );
        simd.vectorize(
            #[inline(always)]
            || step.cast_beams(simd, &sweeps, windows),
        );
        simd.vectorize(
            #[inline(always)]
            || step.meet_exits(simd, windows),
        );
        simd.vectorize(
            #[inline(always)]
            || step.cut_pieces(simd),
        );
        simd.vectorize(
            #[inline(always)]
            || step.merge_pieces(simd, &mut sweeps, windows),
        );
        simd.vectorize(
            #[inline(always)]
            || step.pass_on(simd, &mut sweeps),
        );
    }
}

impl Step {
    /// Visits each sweep's next cluster, and drops the sweeps that have run out of sources.
    #[inline(always)]
    fn pair_entries_with_exits<S: Simd>(&mut self, simd: S, sweeps: &mut Vec<Sweep>) {
        self.entries.clear();
        self.pairs.clear();
        let mut index = 0;
        while let Some(sweep) = sweeps.get_mut(index) {
            let Some(cluster) = sweep.next_cluster(simd) else {
                sweeps.swap_remove(index);
                continue;
            };
            let place = |gate: usize| Place { sweep: index as u32, gate: gate as u32 };
            let exits = sweep.gates_of(simd, cluster);
            while let Some(entry) = sweep.next_entry(simd, cluster) {
                let (way_back, beam, before) =
                    (sweep.exit(entry).far_side, self.entries.len() as u32, self.pairs.len());
                for (gate, at) in sweep.gates[exits.clone()].iter().zip(exits.start..) {
                    let pair = Pair { beam, window: gate.window, exit: place(at) };
                    self.pairs.push_if(!gate.full & (gate.side != way_back), pair);
                }
                self.entries.push(place(entry));
                self.entries.truncate(beam as usize + usize::from(self.pairs.len() > before));
            }
            index += 1;
        }
    }

    #[inline(always)]
    fn cast_beams<S: Simd>(&mut self, simd: S, sweeps: &[Sweep], windows: &[Window]) {
        self.beams.clear();
        for entry in &self.entries {
            let (sweep, gate) = (&sweeps[entry.sweep as usize], entry.gate as usize);
            let exit = sweep.exit(gate);
            let opening = (&windows[exit.window as usize], exit.normal);
            *self.beams.next_slot() = Beam::new(simd, &sweep.source, opening, &sweep.flows[gate], exit.slack);
            self.beams.keep_if(true);
        }
    }

    #[inline(always)]
    fn meet_exits<S: Simd>(&mut self, simd: S, windows: &[Window]) {
        self.pieces.clear();
        self.to_cut[0].clear();
        for &pair in self.pairs.iter() {
            let window = &windows[pair.window as usize];
            let meeting = self.beams[pair.beam as usize].meet(simd, window);
            let whole = meeting.cutting == 0;
            self.to_cut[0].push_if(!meeting.misses & !whole, self.pieces.len() as u32);
            *self.pieces.next_slot() = Piece {
                lines: meeting.lines,
                outline: window.outline,
                cutting: meeting.cutting,
                whole,
                pair,
            };
            self.pieces.keep_if(!meeting.misses);
        }
    }

    /// Makes one cut in every piece, then a second, and so on, so that no cut waits for the one before it.
    #[inline(always)]
    fn cut_pieces<S: Simd>(&mut self, simd: S) {
        let [now, later] = &mut self.to_cut;
        let pieces = &mut self.pieces[..];
        while !now.is_empty() {
            later.clear();
            for &index in now.iter() {
                let piece = &mut pieces[index as usize];
                let line = piece.lines.get(piece.cutting.trailing_zeros() as usize);
                piece.cutting &= piece.cutting - 1;
                later.push_if(piece.cutting != 0, index);
                piece.outline = piece.outline.clipped(simd, piece.outline.evaluate(simd, line));
            }
            std::mem::swap(now, later);
        }
    }

    #[inline(always)]
    fn merge_pieces<S: Simd>(&mut self, simd: S, sweeps: &mut [Sweep], windows: &[Window]) {
        self.grown.clear();
        self.filled.clear();
        for piece in self.pieces.iter().filter(|piece| piece.outline.count > 0) {
            let Pair { beam, window, exit } = piece.pair;
            let (sweep, window) = (&mut sweeps[exit.sweep as usize], &windows[window as usize]);
            let new = sweep.source.flow(simd, window, &piece.outline);
            let lift = f32x8::splat(simd, if piece.whole { f32::MAX } else { 0.0 });
            let ceiling = load(simd, &self.beams[beam as usize].slopes) + lift;
            let (reach, slopes) = (load(simd, &new.reach), load(simd, &new.slopes).min(ceiling));

            let flow = &mut sweep.flows[exit.gate as usize];
            let (old_reach, old_slopes) = (load(simd, &flow.reach), load(simd, &flow.slopes));
            let grew = reach.simd_gt(old_reach + LEAST_GROWTH)
                | slopes.simd_gt(old_slopes + old_slopes.abs() * LEAST_LEAN);
            let reach = reach.max(old_reach);
            (flow.reach, flow.slopes) = (reach.into(), slopes.max(old_slopes).into());

            let gate = &mut sweep.gates[exit.gate as usize];
            gate.full |= piece.whole;
            let covers = reach.simd_ge(load(simd, &window.reach) - NEARLY_FULL).all_true();
            self.filled.push_if(covers & !gate.full, exit);
            self.grown.push_if(grew.any_true(), exit);
        }
    }

    #[inline(always)]
    fn pass_on<S: Simd>(&mut self, simd: S, sweeps: &mut [Sweep]) {
        for place in self.filled.iter() {
            sweeps[place.sweep as usize].fill(simd, place.gate as usize);
        }
        for place in self.grown.iter() {
            sweeps[place.sweep as usize].pass_on(place.gate as usize);
        }
    }
}
