//! Whole-number keys for finding nearby points in a hash table.

/// The grid is shifted by this, so that halves are not on a cell's edge. Round numbers need one look-up.
const OFFSET: f64 = -0.063;

/// Adding a number this large rounds to a whole one, and leaves that in the low bits.
const ROUNDER: f64 = (3_u64 << 51) as f64;

/// The number of the unit cell that holds `x`.
#[inline]
pub(crate) fn cell_of(x: f64) -> i64 {
    ((x + OFFSET) + ROUNDER).to_bits() as i64 - ROUNDER.to_bits() as i64
}

/// The keys of the unit cells that lie within `reach` of a point, its own cell first.
/// A reach is under half a cell, so each axis has one other cell at most.
pub(crate) fn cells_near<const N: usize>(point: [f64; N], reach: [f64; N]) -> impl Iterator<Item = [i32; N]> {
    let own = point.map(|x| cell_of(x) as i32);
    let mut other = own;
    // Bit `n` is set if the reach crosses into another cell on axis `n`.
    let mut straddled = 0_u32;
    for axis in 0..N {
        let below = cell_of(point[axis] - reach[axis]) as i32;
        let above = cell_of(point[axis] + reach[axis]) as i32;
        other[axis] = if below == own[axis] { above } else { below };
        straddled |= u32::from(other[axis] != own[axis]) << axis;
    }
    let subsets = (0..=straddled).filter(move |subset| subset & !straddled == 0);
    subsets.map(move |subset| {
        std::array::from_fn(|axis| if subset >> axis & 1 == 0 { own[axis] } else { other[axis] })
    })
}
