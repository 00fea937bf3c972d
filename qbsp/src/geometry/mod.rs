//! Convex polygons and polyhedra, planes, and searches in space.

pub(crate) mod box_tree;
pub(crate) mod cell;
pub(crate) mod merge;
pub(crate) mod nodes;
pub(crate) mod planes;
pub(crate) mod winding;

/// Above the rounding error of any arithmetic here, and far below anything that a mapper builds.
pub(crate) const NOISE: f64 = 1e-7;

/// The keys of the unit grid cells that lie within `reach` of a point, its own cell first.
/// The grid is offset so that round numbers are well inside a cell and need one look-up.
pub(crate) fn cells_near<const N: usize>(point: [f64; N], reach: [f64; N]) -> impl Iterator<Item = [i32; N]> {
    let cell = |x: f64| (x + (0.437 + 1e9)) as i64 as i32;
    let own = point.map(cell);
    let other: [i32; N] =
        std::array::from_fn(|i| cell(point[i] - reach[i]) + (cell(point[i] + reach[i]) - own[i]));
    let straddled = (0..N).fold(0_u32, |mask, i| mask | u32::from(other[i] != own[i]) << i);
    (0..=straddled)
        .filter(move |choice| choice & !straddled == 0)
        .map(move |choice| std::array::from_fn(|i| if choice >> i & 1 == 0 { own[i] } else { other[i] }))
}

/// Runs two jobs, side by side if they are large enough to pay for that.
pub(crate) fn both(large: bool, a: impl FnOnce() + Send, b: impl FnOnce() + Send) {
    if large {
        rayon::join(a, b);
    } else {
        a();
        b();
    }
}
