//! The space between two boxes, and the test of other boxes against it.

use crate::box3::Box3;
use crate::lanes::{LaneMask, Lanes, TINY, bits, splat};
use fearless_simd::prelude::*;
use glam::{BVec3A, Vec3A};

/// Sixteen boxes. For each axis: their upper limits, and their lower ones negated.
pub(crate) type BoxLanes = [[Lanes; 2]; 3];

/// Holds all segments from a point of one box to a point of another.
///
/// Its cross-section at fraction `t` is a box whose sides move linearly. On each axis one side leads and the
/// other trails, so they bound `t` from below and from above, as in the slab test of a ray.
#[derive(Clone, Copy)]
pub(crate) struct Shaft {
    /// The axes on which the upper side leads.
    rises: BVec3A,
    leading: Side,
    trailing: Side,
}

/// A side on each axis. An upper one is negated, so that it touches a box while it is below that box's limit.
#[derive(Clone, Copy)]
struct Side {
    start: Vec3A,
    /// One over how far it moves.
    slowness: Vec3A,
}

impl Shaft {
    #[inline(always)]
    pub fn new(from: Box3, to: Box3) -> Self {
        let (low_move, high_move) = (to.min - from.min, from.max - to.max);
        let rises = high_move.cmplt(low_move);
        // A side that would move the wrong way stands still at its outermost, which only widens the shaft.
        let leading = Side {
            start: Vec3A::select(rises, -from.max, from.min),
            slowness: 1.0 / low_move.min(high_move).min(Vec3A::splat(-TINY)),
        };
        let trailing = Side {
            start: Vec3A::select(rises, from.min.min(to.min), -from.max.max(to.max)),
            slowness: 1.0 / low_move.max(high_move).max(Vec3A::splat(TINY)),
        };
        Self { rises, leading, trailing }
    }

    #[inline(always)]
    pub fn within(bounds: Box3) -> Self {
        Self::new(bounds, bounds)
    }

    /// It rounds exactly as [`Self::touches`] does, and a box that passes makes those around it pass.
    #[inline(always)]
    pub fn touches_box(&self, bounds: Box3) -> bool {
        let time = |side: Side, limit: Vec3A| (limit - side.start) * side.slowness;
        let enters = time(self.leading, Vec3A::select(self.rises, -bounds.min, bounds.max));
        let leaves = time(self.trailing, Vec3A::select(self.rises, bounds.max, -bounds.min));
        enters.max(Vec3A::ZERO).max_element() <= leaves.min(Vec3A::ONE).min_element()
    }

    #[inline(always)]
    pub fn touches<S: Simd>(&self, simd: S, boxes: &BoxLanes) -> LaneMask {
        let (mut enters, mut leaves) = (splat(simd, 0.0), splat(simd, 1.0));
        for (axis, limits) in boxes.iter().enumerate() {
            let rises = (self.rises.bitmask() >> axis & 1) as usize;
            let (leading, trailing) = (&self.leading, &self.trailing);
            enters = enters.max((limits[rises].load(simd) - leading.start[axis]) * leading.slowness[axis]);
            leaves =
                leaves.min((limits[1 - rises].load(simd) - trailing.start[axis]) * trailing.slowness[axis]);
        }
        bits(enters.simd_le(leaves))
    }
}
