//! Picks the plane for each split, by trying candidates against eight facets at a time.

use super::purpose::Purpose;
use crate::facet::{Facet, Rank};
use crate::geometry::planes::{PlaneId, Planes};
use brushwork_common::math::Bounds;
use fearless_simd::{dispatch, f32x8, prelude::*};
use glam::{DVec3, Vec3};

/// Only this many planes, those with the most surface, are tried at a node.
const MOST_CANDIDATES: usize = 48;

/// An axial plane counts as having this many times its surface.
const AXIAL_PREFERENCE: f32 = 4.0;

/// The facets in a batch.
const LANES: usize = 8;

// Costs are in splits still to be made. Each plane with facets on a side needs at least one there.

/// The part of a plane's load that grows with the number of its facets.
const FACET_LOAD: f32 = 0.1;
/// How much dearer each split gets when their number doubles, which favours an even partition.
const CROWDING: f32 = 0.1;
/// Cutting a facet whose turn has not come.
const PASSENGER_PENALTY: f32 = 0.5;
/// Cutting a hint, which would put portals where the mapper wanted none.
const HINT_PENALTY: f32 = 50.0;
/// A slanted plane cuts later facets askew.
const SLANT_PENALTY: f32 = 0.3;
/// A plane with facets on both sides adds an open leaf; one that only trims off solid does not.
const LEAF_PENALTY: f32 = 1.0;

/// Eight facets, relative to the middle of their cell.
#[derive(Clone, Default)]
struct FacetBatch {
    low: [[f32; LANES]; 3],
    high: [[f32; LANES]; 3],
    /// Four of each facet's corners, by corner and then axis.
    corners: [[[f32; LANES]; 3]; 4],
    /// What each adds to the work on its side.
    load: [f32; LANES],
    /// What cutting it costs beyond that.
    penalty: [f32; LANES],
}

struct Candidate {
    id: PlaneId,
    area: f32,
    axial: bool,
}

/// Buffers that are reused from split to split.
#[derive(Default)]
pub(super) struct Chooser {
    batches: Vec<FacetBatch>,
    candidates: Vec<Candidate>,
}

impl Chooser {
    /// The plane to split by and the rank whose turn it is, or `None` for a leaf.
    pub fn choose(
        &mut self,
        planes: &Planes,
        purpose: Purpose,
        level: fearless_simd::Level,
        facets: &[Facet],
        cell: &Bounds,
    ) -> Option<(PlaneId, Rank)> {
        let turn = facets.iter().map(|facet| facet.rank).min()?.max(Rank::Structural);
        let mut eligible =
            facets.iter().filter(|facet| facet.rank <= turn).map(|facet| facet.plane.forward());
        let first = eligible.next()?;
        // Facets are sorted by plane, so there is no choice if the first and last agree.
        if eligible.next_back().is_none_or(|last| last == first) {
            return Some((first, turn));
        }
        let origin = if cell.is_empty() { facets[0].winding[0] } else { cell.centre() };
        self.gather(planes, facets, turn, origin);
        if self.candidates.len() > MOST_CANDIDATES {
            let merit = |c: &Candidate| if c.axial { AXIAL_PREFERENCE * c.area } else { c.area };
            self.candidates.select_nth_unstable_by(MOST_CANDIDATES, |a, b| {
                merit(b).total_cmp(&merit(a)).then(a.id.cmp(&b.id))
            });
            self.candidates.truncate(MOST_CANDIDATES);
        }

        let tolerance = purpose.tolerance() as f32;
        Some((dispatch!(level, simd => self.cheapest(simd, planes, tolerance, origin)), turn))
    }

    /// Packs the facets into batches, and lists the planes whose turn it is.
    fn gather(&mut self, planes: &Planes, facets: &[Facet], turn: Rank, origin: DVec3) {
        self.batches.clear();
        self.batches.resize(facets.len().div_ceil(LANES), FacetBatch::default());
        self.candidates.clear();
        let mut index = 0;
        for run in facets.chunk_by(|a, b| a.plane.forward() == b.plane.forward()) {
            let (id, mut area) = (run[0].plane.forward(), None);
            let share = FACET_LOAD + (1.0 - FACET_LOAD) / run.len() as f32;
            for facet in run {
                let (batch, lane) = (&mut self.batches[index / LANES], index % LANES);
                let points = &facet.winding[..];
                let local = |point: &DVec3| (*point - origin).as_vec3();
                let corners: [Vec3; 4] =
                    std::array::from_fn(|corner| local(&points[corner * points.len() / 4]));
                let widen = |(low, high): (Vec3, Vec3), point: Vec3| (low.min(point), high.max(point));
                let (low, high) = if points.len() <= corners.len() {
                    corners.into_iter().fold((corners[0], corners[0]), widen)
                } else {
                    points.iter().map(local).fold((corners[0], corners[0]), widen)
                };
                for axis in 0..3 {
                    (batch.low[axis][lane], batch.high[axis][lane]) = (low[axis], high[axis]);
                    for (slot, corner) in batch.corners.iter_mut().zip(corners) {
                        slot[axis][lane] = corner[axis];
                    }
                }
                (batch.load[lane], batch.penalty[lane]) = match facet.rank {
                    Rank::Hint => (1.0, HINT_PENALTY),
                    rank if rank <= turn => (share, 0.0),
                    _ => (0.0, PASSENGER_PENALTY),
                };
                if facet.rank <= turn {
                    let size = high - low;
                    *area.get_or_insert(0.0) += size.x * size.y + size.y * size.z + size.z * size.x;
                }
                index += 1;
            }
            if let Some(area) = area {
                self.candidates.push(Candidate { id, area, axial: planes[id].axis().is_some() });
            }
        }
    }

    #[inline(always)]
    fn cheapest<S: Simd>(&self, simd: S, planes: &Planes, tolerance: f32, origin: DVec3) -> PlaneId {
        let mut best = (f32::INFINITY, self.candidates[0].id);

        for candidate in &self.candidates {
            let plane = &planes[candidate.id];
            let (normal, dist) = (plane.normal.as_vec3(), -plane.height(origin) as f32);
            let [front, back, cut] = match plane.axis() {
                Some(axis) => self.weigh(
                    simd,
                    dist,
                    tolerance,
                    #[inline(always)]
                    |batch| {
                        [f32x8::simd_from(simd, batch.low[axis]), f32x8::simd_from(simd, batch.high[axis])]
                    },
                ),
                None => self.weigh(
                    simd,
                    dist,
                    tolerance,
                    #[inline(always)]
                    |batch| height_range(simd, batch, normal),
                ),
            };
            let work = |load: f32| load * (1.0 + CROWDING * rough_log2(load + 1.0));
            let slant = if candidate.axial { 0.0 } else { SLANT_PENALTY };
            let leaf = if front > 0.0 && back > 0.0 { LEAF_PENALTY } else { 0.0 };
            let cost = work(front) + work(back) + cut + slant + leaf;
            if cost < best.0 {
                best = (cost, candidate.id);
            }
        }
        best.1
    }

    /// The load in front of a plane, the load behind it, and the penalties of the facets that it cuts.
    #[inline(always)]
    fn weigh<S: Simd>(
        &self,
        simd: S,
        dist: f32,
        tolerance: f32,
        range: impl Fn(&FacetBatch) -> [f32x8<S>; 2],
    ) -> [f32; 3] {
        let zero = f32x8::splat(simd, 0.0);
        let (mut front, mut back, mut cut) = (zero, zero, zero);
        for batch in &self.batches {
            let [low, high] = range(batch);
            let (in_front, behind) = (high.simd_gt(dist + tolerance), low.simd_lt(dist - tolerance));
            let load = f32x8::simd_from(simd, batch.load);
            front += in_front.select(load, zero);
            back += behind.select(load, zero);
            cut += (in_front & behind).select(f32x8::simd_from(simd, batch.penalty), zero);
        }
        [sum(front.into()), sum(back.into()), sum(cut.into())]
    }
}

#[inline(always)]
fn height_range<S: Simd>(simd: S, batch: &FacetBatch, normal: Vec3) -> [f32x8<S>; 2] {
    let (mut low, mut high) = (f32x8::splat(simd, f32::MAX), f32x8::splat(simd, f32::MIN));
    for &[x, y, z] in &batch.corners {
        let height = f32x8::simd_from(simd, x) * normal.x
            + f32x8::simd_from(simd, y) * normal.y
            + f32x8::simd_from(simd, z) * normal.z;
        (low, high) = (low.min(height), high.max(height));
    }
    [low, high]
}

/// In a fixed order, so that every instruction set agrees.
#[inline(always)]
fn sum(x: [f32; LANES]) -> f32 {
    ((x[0] + x[4]) + (x[2] + x[6])) + ((x[1] + x[5]) + (x[3] + x[7]))
}

/// Exact at powers of two and linear between them.
#[inline(always)]
fn rough_log2(x: f32) -> f32 {
    const MANTISSA_STEPS: f32 = (1 << 23) as f32;
    const EXPONENT_BIAS: f32 = 127.0;
    x.to_bits() as i32 as f32 / MANTISSA_STEPS - EXPONENT_BIAS
}
