//! Whole-number keys for finding nearby points in a hash table.

/// The grid is shifted by this, so that round numbers are well inside a cell and need one look-up.
pub(crate) const OFFSET: f64 = 0.437;

/// Added before truncating, so that negative numbers round down too.
const MAKE_POSITIVE: f64 = 1e9;

/// The number of the unit cell that holds `x`.
#[inline]
pub(crate) fn cell_of(x: f64) -> i64 {
    (x + (OFFSET + MAKE_POSITIVE)) as i64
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
