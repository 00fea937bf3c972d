//! Joins coplanar convex polygons into fewer.

use super::grid::cell_of;
use super::winding::{Winding, edges};
use glam::DVec3;
use rustc_hash::FxHashMap;

/// How far corners may be apart and count as one, and how far one may be off a straight line.
const TOLERANCE: f64 = 0.002;

/// Most groups are tiny, and up to this size comparing their edges outright is quicker than hashing them.
const FEW: usize = 24;

/// How finely the ends of an edge are told apart in its key.
const CELLS_PER_UNIT: f64 = 16.0;

/// Joins polygons that share an edge, wherever the union is convex and `allowed`.
pub(crate) fn merge(windings: &mut Vec<Winding>, normal: DVec3, allowed: impl Fn(&[DVec3]) -> bool) {
    if windings.len() < 2 {
        return;
    }
    let indexed = windings.len() > FEW;
    let mut owners: FxHashMap<u64, usize> = FxHashMap::default();
    owners.reserve(if indexed { 4 * windings.len() } else { 0 });
    let mut marks = [0; FEW];
    for current in 0..windings.len() {
        loop {
            let own = &windings[current];
            let attempt =
                |other: usize| Some((other, join(own, &windings[other], normal).filter(|w| allowed(w))?));
            let found = if indexed {
                edges(own).find_map(|(a, b)| attempt(*owners.get(&edge_key(b, a))?))
            } else {
                marks[current] = edge_marks(own);
                (0..current).filter(|&other| marks[other] & marks[current] != 0).find_map(attempt)
            };
            let Some((other, union)) = found else { break };
            windings[other].clear();
            windings[current] = union;
        }
        if indexed {
            owners.extend(edges(&windings[current]).map(|(a, b)| (edge_key(a, b), current)));
        }
    }
    windings.retain(|winding| !winding.is_empty());
}

const GOLDEN_RATIO_BITS: u64 = 0x9e37_79b9_7f4a_7c15;

fn edge_key(from: DVec3, to: DVec3) -> u64 {
    (corner_key(from).rotate_left(23) ^ corner_key(to)).wrapping_mul(GOLDEN_RATIO_BITS)
}

fn corner_key(corner: DVec3) -> u64 {
    let mix = |key: u64, x: f64| {
        (key.rotate_left(23) ^ cell_of(x * CELLS_PER_UNIT) as u64).wrapping_mul(GOLDEN_RATIO_BITS)
    };
    corner.to_array().into_iter().fold(0, mix)
}

/// A bit for the middle of each edge. Polygons that have no bit in common share no edge.
fn edge_marks(corners: &[DVec3]) -> u128 {
    const ASKEW: DVec3 = DVec3::new(0.131, 0.079, 0.047);
    edges(corners)
        .fold(0, |marks, (from, to)| marks | 1 << (cell_of((from + to).dot(ASKEW)) as u32 % u128::BITS))
}

/// The union of two polygons, if they share an edge and it is convex.
fn join(a: &[DVec3], b: &[DVec3], normal: DVec3) -> Option<Winding> {
    let same = |p: DVec3, q: DVec3| p.distance_squared(q) <= TOLERANCE * TOLERANCE;
    // The shared edge starts at corner `i` of `a`, and runs back from corner `j` of `b`.
    let (i, j) = edges(a).enumerate().find_map(|(i, (from, to))| {
        Some((i, edges(b).position(|(other_from, other_to)| same(from, other_to) && same(to, other_from))?))
    })?;
    let at = |points: &[DVec3], index: usize| {
        points[if index < points.len() { index } else { index - points.len() }]
    };
    let keeps_start = joint([at(a, i + a.len() - 1), a[i], at(b, j + 2)], [a, b], normal)?;
    let keeps_end = joint([at(b, j + b.len() - 1), b[j], at(a, i + 2)], [b, a], normal)?;
    // An end of that edge stays a corner only if the outline turns there.
    let from_a = (2 - usize::from(keeps_end)..a.len()).map(|step| at(a, i + step));
    let from_b = (2 - usize::from(keeps_start)..b.len()).map(|step| at(b, j + step));
    let union: Winding = from_a.chain(from_b).collect();
    if union.len() >= 3 { Some(union) } else { None }
}

/// Whether the outline turns where it passes from one polygon to the other, or `None` if it has a dent.
fn joint([before, corner, after]: [DVec3; 3], [first, second]: [&[DVec3]; 2], normal: DVec3) -> Option<bool> {
    let (arriving, leaving) = (corner - before, after - corner);
    // A short edge would hide a dent behind it, so all of its polygon is held against the longer edge.
    let (edge, others) = if arriving.length_squared() > leaving.length_squared() {
        (arriving, second)
    } else {
        (leaving, first)
    };
    let (outward, slack) = (normal.cross(edge), TOLERANCE * edge.length());
    if !others.iter().all(|&other| outward.dot(other - corner) <= slack) {
        return None;
    }
    Some(arriving.dot(leaving) < 0.0 || leaving.cross(arriving).dot(normal) > slack)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::winding::tests::rectangle;

    #[test]
    fn a_row_of_tiles_becomes_one_rectangle() {
        for count in [3, 30] {
            let mut tiles = (0..count).map(f64::from).map(|x| rectangle(x, 0.0, x + 1.0, 2.0)).collect();
            merge(&mut tiles, DVec3::Z, |_| true);
            assert_eq!((tiles.len(), tiles[0].len()), (1, 4));
            assert_eq!(brushwork_common::math::area_vector(&tiles[0]).z, f64::from(2 * count));
        }
    }

    #[test]
    fn a_short_edge_does_not_hide_a_dent() {
        let wide = [(0.0, -9.0), (0.0, -0.001), (0.0, 0.0), (9.0, 0.0), (9.0, -9.0)]
            .map(|(x, y)| DVec3::new(x, y, 0.0));
        let tall = [(0.0, 0.0), (-5.0, 9.0), (9.0, 9.0), (9.0, 0.0)].map(|(x, y)| DVec3::new(x, y, 0.0));
        assert!(join(&wide, &tall, DVec3::Z).is_none() && join(&tall, &wide, DVec3::Z).is_none());
    }

    #[test]
    fn an_l_stays_two_polygons() {
        let mut tiles =
            vec![rectangle(0.0, 0.0, 1.0, 1.0), rectangle(1.0, 0.0, 2.0, 1.0), rectangle(0.0, 1.0, 1.0, 2.0)];
        merge(&mut tiles, DVec3::Z, |_| true);
        assert_eq!(tiles.len(), 2);
    }
}
