//! Picks the plane for each split, by trying eight candidates at a time against each piece.

use super::pieces::{Outline, PieceList, PieceStack};
use crate::facet::Rank;
use crate::geometry::planes::{PlaneId, Planes};
use fearless_simd::{dispatch, f32x4, f32x8, i32x8, prelude::*, u32x8};

/// Only this many planes, those with the most surface, are tried at a node.
const MOST_CANDIDATES: usize = 48;

/// An axial plane counts as having this many times its surface.
const AXIAL_PREFERENCE: f32 = 4.0;

/// The candidates in a batch.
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

/// A split is lopsided if one side gets less than this share of the other's load.
const LOPSIDED: f32 = 0.05;

/// The best split that some piece offers.
pub(super) struct Choice {
    pub id: PlaneId,
    /// The rank whose turn it is.
    pub turn: Rank,
    /// How many planes there were to choose from.
    pub planes: usize,
    /// Whether it leaves nearly all the work on one side.
    pub is_lopsided: bool,
}

#[derive(Clone, Copy)]
struct Candidate {
    id: PlaneId,
    axial: bool,
    merit: f32,
}

/// What a piece adds to the work on its side, and what cutting it costs beyond that.
#[derive(Clone, Copy)]
struct Weight {
    load: f32,
    penalty: f32,
}

/// Buffers that are reused from split to split.
#[derive(Default)]
pub(super) struct Chooser {
    candidates: Vec<Candidate>,
    /// By piece.
    weights: Vec<Weight>,
}

/// The pieces in a cell.
struct Field<'a> {
    planes: &'a Planes,
    stack: &'a PieceStack,
    list: PieceList,
    tolerance: f32,
}

impl Chooser {
    /// `None` for a leaf.
    pub fn choose(
        &mut self,
        planes: &Planes,
        level: fearless_simd::Level,
        (stack, list): (&PieceStack, PieceList),
        tolerance: f64,
    ) -> Option<Choice> {
        let pieces = stack.of(list.clone());
        let is_due = pieces.clone().any(|piece| piece.rank <= Rank::Structural);
        let turn = if is_due { Rank::Structural } else { pieces.clone().map(|piece| piece.rank).min()? };
        let mut eligible = pieces.filter(|piece| piece.rank <= turn).map(|piece| piece.plane.forward());
        let first = eligible.next()?;
        // Pieces are sorted by plane, so there is no choice if the first and last agree.
        if eligible.next_back().is_none_or(|last| last == first) {
            return Some(Choice { id: first, turn, planes: 1, is_lopsided: false });
        }
        let field = Field { planes, stack, list, tolerance: (tolerance + stack.error) as f32 };
        self.gather(&field, turn);
        let count = self.candidates.len();
        if count > MOST_CANDIDATES {
            // The bits of a positive float are in the order of its value.
            let order = |own: &Candidate| u64::from(!own.merit.to_bits()) << 32 | u64::from(own.id.number());
            self.candidates.select_nth_unstable_by_key(MOST_CANDIDATES, order);
            self.candidates.truncate(MOST_CANDIDATES);
        }
        let (id, is_lopsided) = dispatch!(level, simd => self.cheapest(simd, &field));
        Some(Choice { id, turn, planes: count, is_lopsided })
    }

    /// Weighs the pieces, and lists the planes whose turn it is.
    fn gather(&mut self, field: &Field, turn: Rank) {
        self.candidates.clear();
        self.weights.clear();
        for run in field.stack.by_plane(field.list.clone()) {
            let share = FACET_LOAD + (1.0 - FACET_LOAD) / run.len() as i32 as f32;
            let (mut id, mut area) = (None, 0.0);
            for piece in run {
                let mut weight = Weight { load: 0.0, penalty: PASSENGER_PENALTY };
                if piece.rank <= turn {
                    weight = Weight { load: share, penalty: 0.0 };
                    (id, area) = (Some(piece.plane.forward()), area + piece.outline.area);
                }
                self.weights.push(if piece.rank == Rank::Hint {
                    Weight { load: 1.0, penalty: HINT_PENALTY }
                } else {
                    weight
                });
            }
            if let Some(id) = id {
                let axial = field.planes.is_axial(id);
                self.candidates.push(Candidate {
                    id,
                    axial,
                    merit: area * [1.0, AXIAL_PREFERENCE][usize::from(axial)],
                });
            }
        }
    }

    /// Also says whether it is lopsided.
    #[inline(always)]
    fn cheapest<S: Simd>(&self, simd: S, field: &Field) -> (PlaneId, bool) {
        let mut best = (f32::INFINITY, self.candidates[0].id, false);
        for axial in [true, false] {
            let (mut ids, mut count) = ([PlaneId::NONE; MOST_CANDIDATES + 1], 0);
            for candidate in &self.candidates {
                ids[count] = candidate.id;
                count += usize::from(candidate.axial == axial);
            }
            for batch in ids[..count].chunks(LANES) {
                let [front, back, cut] = self.weigh_batch(simd, field, batch, axial);
                let lighter = front.min(back);
                let leaf =
                    lighter.simd_gt(0.0).select(f32x8::splat(simd, LEAF_PENALTY), f32x8::splat(simd, 0.0));
                let cost = work(front) + work(back) + cut + if axial { 0.0 } else { SLANT_PENALTY } + leaf;
                let lopsided = lighter.simd_lt(front.max(back) * LOPSIDED).to_bitmask();
                for (lane, (&id, cost)) in batch.iter().zip(cost.to_array()).enumerate() {
                    let is_better = (cost < best.0) | ((cost == best.0) & (id < best.1));
                    best = std::hint::select_unpredictable(
                        is_better,
                        (cost, id, lopsided >> lane & 1 != 0),
                        best,
                    );
                }
            }
        }
        (best.1, best.2)
    }

    /// For each plane: the load in front, the load behind, and the penalties of the pieces that it cuts.
    #[inline(always)]
    fn weigh_batch<S: Simd>(&self, simd: S, field: &Field, batch: &[PlaneId], axial: bool) -> [f32x8<S>; 3] {
        let (mut normals, mut dists) = ([[0.0; LANES]; 3], [0.0; LANES]);
        for (lane, &id) in batch.iter().enumerate() {
            let plane = &field.planes[id];
            dists[lane] = -plane.height(field.stack.origin) as f32;
            for (axis, normals) in normals.iter_mut().enumerate() {
                normals[lane] = plane.normal[axis] as f32;
            }
        }
        let [x, y, z] = normals;
        let [x, y, z] = [f32x8::simd_from(simd, x), f32x8::simd_from(simd, y), f32x8::simd_from(simd, z)];
        let dists = f32x8::simd_from(simd, dists);
        if axial {
            // The four bytes that each lane takes from a vector of x, y and z.
            let [of_x, of_y, of_z] = [0x0302_0100, 0x0706_0504, 0x0b0a_0908];
            let bytes = y.simd_gt(0.0).select(u32x8::splat(simd, of_y), u32x8::splat(simd, of_x));
            let bytes = z.simd_gt(0.0).select(u32x8::splat(simd, of_z), bytes).to_bytes();
            self.weigh(
                field,
                dists,
                #[inline(always)]
                |outline| {
                    let low = f32x8::block_splat(f32x4::simd_from(simd, outline.low));
                    let high = f32x8::block_splat(f32x4::simd_from(simd, outline.high));
                    [low.swizzle_dyn_within_blocks(bytes), high.swizzle_dyn_within_blocks(bytes)]
                },
            )
        } else {
            self.weigh(
                field,
                dists,
                #[inline(always)]
                |outline| {
                    let mut heights = [dists; 4];
                    for (height, corner) in heights.iter_mut().zip(&outline.corners) {
                        *height = x * corner.x + y * corner.y + z * corner.z;
                    }
                    let [a, b, c, d] = heights;
                    [a.min(b).min(c.min(d)), a.max(b).max(c.max(d))]
                },
            )
        }
    }

    /// Each lane sums in the pieces' order, so that every instruction set agrees.
    #[inline(always)]
    fn weigh<S: Simd>(
        &self,
        field: &Field,
        dists: f32x8<S>,
        range: impl Fn(&Outline) -> [f32x8<S>; 2],
    ) -> [f32x8<S>; 3] {
        let (simd, above, below) = (dists.simd, dists + field.tolerance, dists - field.tolerance);
        let zero = f32x8::splat(simd, 0.0);
        let (mut front, mut back, mut cut) = (zero, zero, zero);
        for (piece, weight) in field.stack.of(field.list.clone()).zip(&self.weights) {
            let [low, high] = range(&piece.outline);
            let (in_front, behind) = (high.simd_gt(above), low.simd_lt(below));
            let load = f32x8::splat(simd, weight.load);
            front += in_front.select(load, zero);
            back += behind.select(load, zero);
            cut += (in_front & behind).select(f32x8::splat(simd, weight.penalty), zero);
        }
        [front, back, cut]
    }
}

/// The cost of the splits that a load still needs.
#[inline(always)]
fn work<S: Simd>(load: f32x8<S>) -> f32x8<S> {
    const MANTISSA_STEPS: f32 = (1 << 23) as f32;
    const EXPONENT_BIAS: f32 = 127.0;
    // Exact at powers of two and linear between them.
    let rough_log2 =
        (load + 1.0).bitcast::<i32x8<S>>().to_float::<f32x8<S>>() / MANTISSA_STEPS - EXPONENT_BIAS;
    load * (rough_log2 * CROWDING + 1.0)
}
