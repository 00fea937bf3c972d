//! Flat convex polygons of up to eight corners, one corner to a SIMD lane.

use fearless_simd::{f32x8, prelude::*, u32x8};
use glam::Vec2;

/// How many numbers are worked on together, and the bits in the number of one.
pub(crate) const LANES: usize = 8;
pub(crate) const LANE_BITS: u32 = LANES.ilog2();

/// Most outlines have no more corners than these, whole and after a cut, and take a shorter way.
pub(crate) const QUAD: usize = 4;
pub(crate) const PENTAGON: usize = QUAD + 1;

pub(crate) type Lanes = [f32; LANES];

/// A convex polygon in its plane's own coordinates. Spare lanes repeat a corner.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Outline {
    pub x: Lanes,
    pub y: Lanes,
    pub count: u32,
}

impl Outline {
    pub fn corner(&self, at: usize) -> Vec2 {
        Vec2::new(self.x[at], self.y[at])
    }

    /// `a x + b y + c` at each corner.
    #[inline(always)]
    pub fn evaluate<S: Simd>(&self, simd: S, [a, b, c]: [f32; 3]) -> f32x8<S> {
        load(simd, &self.x) * a + load(simd, &self.y) * b + c
    }

    /// The part where `side`, given at each corner, is positive; its count is 0 if there is none.
    #[inline(always)]
    pub fn clipped<S: Simd>(&self, simd: S, side: f32x8<S>) -> Outline {
        let cut = Cut::new(simd, side, self.count);
        let (x, y) = (cut.apply(load(simd, &self.x)), cut.apply(load(simd, &self.y)));
        Outline { x: x.into(), y: y.into(), count: cut.count }
    }
}

/// How to get the corners of a clipped polygon from those of the whole one.
///
/// A cut that would leave nine corners is not made, which errs toward seeing more.
struct Cut<S: Simd> {
    from: u32x8<S>,
    to: u32x8<S>,
    along: f32x8<S>,
    count: u32,
}

impl<S: Simd> Cut<S> {
    /// Keeps the part where `side`, given at each of `count` corners, is positive.
    #[inline(always)]
    pub fn new(simd: S, side: f32x8<S>, count: u32) -> Self {
        let top = 1 << count;
        let case = (side.simd_gt(0.0).to_bitmask() as usize & (top - 1) | top) % CASES;
        let from = u32x8::simd_from(simd, CUTS.edges[case]);
        let to = from >> LANE_BITS;
        let (near, far) = (permute(simd, side, from), permute(simd, side, to));
        let along = near.simd_eq(far).select(f32x8::splat(simd, 0.0), near / (near - far));
        Cut { from, to, along, count: CUTS.counts[case].into() }
    }

    /// Carries a coordinate over to the new corners.
    #[inline(always)]
    pub fn apply(&self, values: f32x8<S>) -> f32x8<S> {
        let near = permute(values.simd, values, self.from);
        near + self.along * (permute(values.simd, values, self.to) - near)
    }
}

#[inline(always)]
pub(crate) fn load<S: Simd>(simd: S, lanes: &Lanes) -> f32x8<S> {
    f32x8::simd_from(simd, *lanes)
}

/// Lane `i` of the result is the lane of `values` that the low three bits of `lanes[i]` name.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
pub(crate) fn permute<S: Simd>(simd: S, values: f32x8<S>, lanes: u32x8<S>) -> f32x8<S> {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        return f32x8::simd_from(simd, permute_avx2(avx2, values.into(), lanes.into()));
    }
    // The four bytes of lane `n` are bytes `4 n` to `4 n + 3`.
    values.swizzle_dyn(((lanes & 7) * 0x0404_0404 + 0x0302_0100).to_bytes())
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn permute_avx2(avx2: Avx2, values: Lanes, lanes: [u32; LANES]) -> Lanes {
        let (values, lanes) = (f32x8::simd_from(avx2, values), u32x8::simd_from(avx2, lanes));
        let picked = core::arch::x86_64::_mm256_permutevar8x32_ps(values.into(), lanes.into());
        f32x8::simd_from(avx2, picked).into()
    }
);

/// A case is one bit for each corner that is kept, under a leading bit that gives their number.
const CASES: usize = 2 << LANES;

/// For each case, the old edge (`from | to << 3`) on which each new corner lies.
#[repr(align(32))]
struct Cuts {
    edges: [[u32; LANES]; CASES],
    counts: [u8; CASES],
}

static CUTS: Cuts = {
    let mut cuts = Cuts { edges: [[0; LANES]; CASES], counts: [0; CASES] };
    let mut case = 1;
    while case < CASES {
        (cuts.edges[case], cuts.counts[case]) = cut(case as u32);
        case += 1;
    }
    cuts
};

const fn cut(case: u32) -> ([u32; LANES], u8) {
    let corners = case.ilog2();
    let (mut found, mut count, mut corner) = ([0; 2 * LANES], 0, 0);
    while corner < corners {
        let next = (corner + 1) % corners;
        let (kept, next_kept) = (case >> corner & 1 != 0, case >> next & 1 != 0);
        if kept {
            found[count] = corner | corner << LANE_BITS;
            count += 1;
        }
        if kept != next_kept {
            found[count] = corner | next << LANE_BITS;
            count += 1;
        }
        corner += 1;
    }
    let (mut edges, mut lane) = ([0; LANES], 0);
    while lane < LANES {
        edges[lane] = match count {
            1..=LANES => found[if lane < count { lane } else { 0 }],
            _ => (lane | lane << LANE_BITS) as u32,
        };
        lane += 1;
    }
    (edges, if count > LANES { corners as u8 } else { count as u8 })
}

#[cfg(test)]
mod tests {
    use super::*;
    use fearless_simd::{Level, dispatch};

    fn clip(outline: Outline, line: [f32; 3]) -> Outline {
        let [best, baseline] = [Level::new(), Level::baseline()]
            .map(|level| dispatch!(level, simd => outline.clipped(simd, outline.evaluate(simd, line))));
        assert_eq!(best, baseline);
        best
    }

    const SQUARE: Outline =
        Outline { x: [0., 4., 4., 0., 0., 0., 0., 0.], y: [0., 0., 4., 4., 0., 0., 0., 0.], count: 4 };

    #[test]
    fn cutting_a_corner_adds_one() {
        let cut = clip(SQUARE, [-1.0, -1.0, 6.0]);
        assert_eq!(cut.count, 5);
        assert_eq!((cut.x, cut.y), ([0., 4., 4., 2., 0., 0., 0., 0.], [0., 0., 2., 4., 4., 0., 0., 0.]));
    }

    #[test]
    fn a_line_that_misses_keeps_all_or_nothing() {
        assert_eq!(clip(SQUARE, [1.0, 0.0, 1.0]), SQUARE);
        let gone = clip(SQUARE, [1.0, 0.0, -5.0]);
        assert_eq!(gone.count, 0);
        assert_eq!(clip(gone, [1.0, 0.0, 1.0]).count, 0);
    }

    #[test]
    fn a_ninth_corner_is_not_made() {
        let octagon =
            Outline { x: [1., 2., 3., 3., 2., 1., 0., 0.], y: [0., 0., 1., 2., 3., 3., 2., 1.], count: 8 };
        assert_eq!(clip(octagon, [1.0, 2.0, -1.5]), octagon);
    }
}
