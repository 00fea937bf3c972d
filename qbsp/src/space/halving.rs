//! Axial splits that keep the partition shallow and its cells simple.

use super::block::{Block, BlockSide};
use crate::geometry::cell::{Cell, CellStack};
use crate::geometry::planes::PlaneId;
use brushwork_common::math::{Bounds, Plane};
use glam::{DVec3, Vec3A};

/// A halving is of no use if the squares of its halves' counts add up to more than this times the whole's.
const WORST_HALVING: f64 = 1.3;

/// The most of a cell's corners that either half may have.
const MOST_CORNERS_KEPT: f64 = 0.75;

/// A side of some block's box that parts the blocks evenly and cuts few of them.
pub(super) fn of_blocks<'a>(
    cell: &Bounds,
    blocks: impl ExactSizeIterator<Item = &'a Block> + Clone,
) -> Option<BlockSide> {
    const BINS: usize = 16;
    /// Taking off the one and adding the other leaves a small number's whole part in its low bits.
    const HALF: f32 = 0.4999;
    const ROUNDER: f32 = (1 << 23) as f32;
    let count = blocks.len() as u64;
    // For each axis: how many boxes start in each bin, and how many end there.
    let mut counts = [[[0_u32; BINS]; 2]; 3];
    let (origin, scale) = (cell.min.as_vec3a(), (BINS as f64 / cell.size()).as_vec3a());
    for Block { rough, .. } in blocks.clone() {
        for (end, corner) in [rough.min, rough.max].into_iter().enumerate() {
            let bins =
                ((corner - origin) * scale - HALF).max(Vec3A::ZERO).min(Vec3A::splat(BINS as f32 - 1.0))
                    + ROUNDER;
            for (counts, bin) in counts.iter_mut().zip(bins.to_array()) {
                counts[end][bin.to_bits() as usize % BINS] += 1;
            }
        }
    }
    let mut best = (u64::MAX, 0);
    for (axis, [starts, ends]) in counts.iter().enumerate() {
        let (mut below, mut above) = (0, count);
        for bin in 1..BINS {
            (below, above) = (below + u64::from(starts[bin - 1]), above - u64::from(ends[bin - 1]));
            let cost = below * below + above * above;
            best = std::hint::select_unpredictable(cost < best.0, (cost, axis * BINS + bin), best);
        }
    }
    if best.0 as f64 > WORST_HALVING * (count * count) as f64 {
        return None;
    }
    let (axis, bin) = (best.1 / BINS, best.1 % BINS);
    let [low, high] = [cell.min, cell.max].map(|corner| corner.to_array()[axis]);
    nearest_side(blocks, axis, low + (high - low) * (bin as f64 / BINS as f64), (low + 1.0, high - 1.0))
}

/// A plane through the middle of a cell that leaves each half with far fewer corners.
///
/// Each side of a round brush adds corners to the cell behind it, and all later sides are held against them.
pub(super) fn of_corners<'a>(
    cells: &mut CellStack,
    cell: &Cell,
    blocks: impl Iterator<Item = &'a Block> + Clone,
) -> Option<BlockSide> {
    /// A side this near takes the plane's place: no surface may lie on a plane that is in no table.
    const NEAR: f64 = 0.01;
    let (centre, most) = (cells.centre(cell)?, MOST_CORNERS_KEPT * cell.corner_count() as f64);
    let mut sides = centre.to_array().into_iter().enumerate().map(|(axis, dist)| {
        let own = BlockSide { plane: Plane { normal: DVec3::AXES[axis], dist }, id: PlaneId::NONE };
        nearest_side(blocks.clone(), axis, dist, (dist - NEAR, dist + NEAR)).unwrap_or(own)
    });
    sides.find(|side| {
        [side.plane, side.plane.flipped()]
            .iter()
            .all(|half| cells.behind(cell, half).corner_count() as f64 <= most)
    })
}

/// The side of a block's box that is nearest to a place on an axis, within a range.
fn nearest_side<'a>(
    blocks: impl Iterator<Item = &'a Block>,
    axis: usize,
    wanted: f64,
    (low, high): (f64, f64),
) -> Option<BlockSide> {
    // The bits of a distance are in the order of its value, and whole numbers are chosen without a branch.
    let mut nearest = (u64::MAX, None);
    for block in blocks {
        let ends = [block.bounds.min.as_ref()[axis], block.bounds.max.as_ref()[axis]];
        for (side, at) in block.sides[2 * axis..2 * axis + 2].iter().zip(ends) {
            let distance = (at - wanted).abs().to_bits();
            let is_nearer = (distance < nearest.0) & (at > low) & (at < high);
            nearest = std::hint::select_unpredictable(is_nearer, (distance, Some(side)), nearest);
        }
    }
    nearest.1.copied()
}
