//! The part of a window that lines from a batch's sources pass.

use crate::outline::{LANES, Lanes, Outline, PENTAGON, load};
use fearless_simd::prelude::*;

/// Less than any reach or slope, and still far from overflow.
pub(crate) const NOTHING: f32 = -1e30;
/// A beam's plane does not cut an exit of whose width it would take less than this share.
pub(crate) const EDGE_LEEWAY: f32 = 0.04;
/// A plane that touches a flow only at a corner has more: its neighbours make most of its cut.
pub(crate) const CORNER_LEEWAY: f32 = 0.3;
/// Less growth than this in a flow's reach is no change.
const LEAST_GROWTH: f32 = 0.002;

/// A convex region of a window's plane, bounded in eight directions.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(32))]
pub(crate) struct Flow {
    pub dx: Lanes,
    pub dy: Lanes,
    /// How far the region reaches along each direction.
    pub reach: Lanes,
    /// The leeway of the plane that hinges there.
    pub leeway: Lanes,
}

impl Flow {
    /// All of the plane. Its beam shuts out nothing.
    pub const BOUNDLESS: Flow =
        Flow { dx: [0.0; LANES], dy: [0.0; LANES], reach: [-NOTHING; LANES], leeway: [0.0; LANES] };

    /// Widens it to hold an outline, and says whether it grew.
    #[inline(always)]
    pub fn widen<S: Simd>(&mut self, simd: S, outline: &Outline) -> bool {
        let (dx, dy) = (load(simd, &self.dx), load(simd, &self.dy));
        let mut reach = dx * outline.x[0] + dy * outline.y[0];
        for corner in 1..PENTAGON {
            reach = reach.max(dx * outline.x[corner] + dy * outline.y[corner]);
        }
        for corner in PENTAGON..(outline.count as usize).min(LANES) {
            reach = reach.max(dx * outline.x[corner] + dy * outline.y[corner]);
        }
        let old = load(simd, &self.reach);
        self.reach = reach.max(old).into();
        reach.simd_gt(old + LEAST_GROWTH).any_true()
    }
}
