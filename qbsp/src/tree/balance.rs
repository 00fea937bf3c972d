//! Splits that lie on no facet, for surfaces that are round.
//!
//! All of a convex surface lies on one side of each of its planes. Those alone would make a chain with a
//! node for each, which is slow to build and to trace, and may be too deep for an engine's stack.

use super::pieces::{PieceList, PieceStack};
use crate::facet::Rank;
use crate::geometry::planes::{self, Planes};
use crate::geometry::winding::{self, edges, height_range};
use brushwork_common::math::{Bounds, Plane};
use glam::DVec3;

/// The most of the pieces that either side may get.
const LARGEST_SHARE: f64 = 0.7;

/// How many pieces have their edges tried.
const SAMPLES: usize = 4;

/// A plane that parts the pieces whose turn it is about evenly.
pub(super) fn halving_plane(
    planes: &Planes,
    stack: &PieceStack,
    list: PieceList,
    turn: Rank,
    tolerance: f64,
) -> Option<Plane> {
    let pieces: Vec<_> = stack.of(list).filter(|piece| piece.rank <= turn).collect();
    // Each plane counts once, however many pieces it has.
    let by_plane: Vec<_> = pieces.chunk_by(|a, b| a.plane.forward() == b.plane.forward()).collect();
    let larger_side = |plane: &Plane| {
        let (mut in_front, mut behind) = (0, 0);
        for run in &by_plane {
            let ranges = run.iter().map(|piece| height_range(stack.corners(piece), plane));
            in_front += usize::from(ranges.clone().any(|(_, high)| high > tolerance));
            behind += usize::from(ranges.clone().any(|(low, _)| low < -tolerance));
        }
        in_front.max(behind)
    };
    let best_of = |candidates: Vec<Plane>| {
        let scored = candidates.into_iter().map(|plane| (larger_side(&plane), plane));
        let (count, plane) = scored.min_by_key(|candidate| candidate.0)?;
        if count as f64 <= LARGEST_SHARE * by_plane.len() as f64 { Some(plane) } else { None }
    };

    let mut boxes: Vec<Bounds> = by_plane.iter().map(|run| winding::bounds(stack.corners(run[0]))).collect();
    let through_median = |axis: usize| {
        let by_centre = |a: &Bounds, b: &Bounds| a.centre()[axis].total_cmp(&b.centre()[axis]);
        let median = boxes.select_nth_unstable_by(by_plane.len() / 2, by_centre).1;
        // At a corner it makes no new vertex. Single precision is what the BSP stores.
        Plane { normal: DVec3::AXES[axis], dist: f64::from(median.min[axis] as f32) }
    };
    best_of((0..3).map(through_median).collect()).or_else(|| {
        // No axial plane parts the sides of a cone near its tip, but one along an edge does.
        let mut upright = vec![];
        for run in by_plane.iter().step_by(by_plane.len().div_ceil(SAMPLES)) {
            for (from, to) in edges(stack.corners(run[0])).take(SAMPLES) {
                if let Some(normal) = planes[run[0].plane].normal.cross(to - from).try_normalize() {
                    let plane = Plane { normal, dist: normal.dot(from) };
                    upright.push(if planes::is_forward(&plane) { plane } else { plane.flipped() });
                }
            }
        }
        best_of(upright)
    })
}
