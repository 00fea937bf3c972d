//! The part of an exit that one beam reaches.

use crate::beam::Lines;
use crate::outline::{LANE_BITS, Outline};
use fearless_simd::prelude::*;
use std::hint::select_unpredictable;

/// What is left of an exit, as one beam's planes cut it down.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct Piece {
    pub lines: Lines,
    pub outline: Outline,
    /// A bit for each line that has still to cut.
    pub cutting: u32,
    /// The lines that have cut, as [`Lines::empty_flow`] takes them.
    pub cuts: u32,
    pub gate: u32,
    pub window: u32,
}

impl Piece {
    /// Cuts `outline` by the next line, keeps the result, and says whether more lines have to cut.
    #[inline(always)]
    pub fn cut<S: Simd>(&mut self, simd: S, outline: Outline) -> bool {
        let line = self.cutting.trailing_zeros();
        self.cutting &= self.cutting.wrapping_sub(1);
        let side = outline.evaluate(simd, self.lines.get(line as usize));
        let bites = side.simd_lt(0.0).any_true();
        self.cuts = select_unpredictable(bites, self.cuts << LANE_BITS | line, self.cuts);
        self.outline = outline.clipped(simd, side);
        self.cutting != 0
    }
}
