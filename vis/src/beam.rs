//! The geometry of sight: where lines from some sources can go once they have passed an opening.
//!
//! Such lines stay inside eight planes that hinge on lines touching the opening, and lean on the
//! corners of all the sources that see it.

use crate::exit::Exit;
use crate::flow::{EDGE_LEEWAY, Flow, NOTHING};
use crate::outline::{LANE_BITS, LANES, Lanes, QUAD, load, permute};
use crate::source::{LEAST_DEPTH, MARGIN, SHRINK, STEEPEST, SourceCorners};
use crate::vectors::Vectors;
use crate::window::Window;
use fearless_simd::{f32x8, prelude::*, u32x8};
use glam::Vec3;
use std::hint::select_unpredictable;

/// For each direction, the shift that brings its cut to the low bits. The first four get none.
const CUT_SHIFTS: [u32; LANES] = [NO_CUT, NO_CUT, NO_CUT, NO_CUT, 3 * LANE_BITS, 2 * LANE_BITS, LANE_BITS, 0];
const NO_CUT: u32 = 28;

/// Eight planes, facing in, that hold a flow beyond its window.
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub(crate) struct Beam {
    normals: Vectors,
    /// Each plane's value at `origin`.
    offsets: Lanes,
    leeway: Lanes,
    origin: Vec3,
}

/// Where a beam's planes cross another window, as `a x + b y + c`.
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub(crate) struct Lines([Lanes; 3]);

impl Lines {
    #[inline(always)]
    pub fn get(&self, line: usize) -> [f32; 3] {
        [self.0[0][line % LANES], self.0[1][line % LANES], self.0[2][line % LANES]]
    }

    /// A flow that holds nothing yet. It has the window's directions, with the last ones replaced by the
    /// normals of up to four of these lines.
    ///
    /// `cuts` holds their numbers, three bits each from the low end, under a leading one. Shadow edges rarely
    /// run along a window's own directions, and a flow measured without them would spill over them.
    #[inline(always)]
    pub fn empty_flow<S: Simd>(&self, simd: S, window: &Window, cuts: u32) -> Flow {
        let lines = u32x8::splat(simd, cuts) >> u32x8::simd_from(simd, CUT_SHIFTS);
        let used = lines.simd_ge(1 << LANE_BITS);
        let (a, b) =
            (permute(simd, load(simd, &self.0[0]), lines), permute(simd, load(simd, &self.0[1]), lines));
        let length = -a.abs().max(b.abs()).max(f32::MIN_POSITIVE);
        Flow {
            dx: used.select(a / length, load(simd, &window.whole.dx)).into(),
            dy: used.select(b / length, load(simd, &window.whole.dy)).into(),
            reach: [NOTHING; LANES],
            leeway: used.select(f32x8::splat(simd, EDGE_LEEWAY), load(simd, &window.whole.leeway)).into(),
        }
    }
}

/// How a beam meets a window.
pub(crate) struct Meeting {
    pub lines: Lines,
    /// A bit for each line that cuts the window.
    pub cutting: u32,
    /// A bit for each of the window's corners that is outside the beam by more than its leeway.
    pub dark_corners: u32,
    /// Whether one plane alone shuts the window out.
    pub misses: bool,
}

impl Beam {
    /// The beam of a flow through an exit, whose window is `window`.
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, sources: SourceCorners, window: &Window, exit: &Exit, flow: &Flow) -> Self {
        let (zero, one) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, 1.0));
        let lean = slopes_back(simd, sources, window, exit, flow);
        let bounded = lean.simd_le(STEEPEST);
        let lean = bounded.select(lean, zero);
        let dx = bounded.select(load(simd, &flow.dx), zero);
        let dy = bounded.select(load(simd, &flow.dy), zero);
        let mut normals = Vectors::default();
        for (axis, normals) in normals.0.iter_mut().enumerate() {
            let outward = dx * window.axes[0][axis] + dy * window.axes[1][axis];
            *normals = (lean * exit.normal[axis] - outward).into();
        }
        let play = (lean.abs() + 1.0) * exit.slack[1];
        let offsets = (bounded.select(load(simd, &flow.reach), one) + play).into();
        Beam { normals, offsets, leeway: flow.leeway, origin: window.origin }
    }

    /// How it meets a window of at most `N` corners.
    #[inline(always)]
    pub fn meet<S: Simd, const N: usize>(&self, simd: S, window: &Window) -> Meeting {
        let (a, b) = (self.normals.dot(simd, window.axes[0]), self.normals.dot(simd, window.axes[1]));
        let offset = Vectors::splat(window.origin).minus(simd, &Vectors::splat(self.origin));
        let c = self.normals.dot_each(simd, &offset) + load(simd, &self.offsets);
        let mut values = [a * window.outline.x[0] + b * window.outline.y[0]; N];
        let (mut least, mut most) = (values[0], values[0]);
        for (corner, value) in values.iter_mut().enumerate().skip(1) {
            *value = a * window.outline.x[corner] + b * window.outline.y[corner];
            (least, most) = (least.min(*value), most.max(*value));
        }
        let misses = (most + c).simd_le(a.abs().max(b.abs()) * MARGIN).any_true();
        let outside = (least - most) * load(simd, &self.leeway) - c;
        let cutting = least.simd_lt(outside).to_bitmask() as u32;
        let mut dark_corners = 0;
        for value in values {
            dark_corners = 2 * dark_corners + u32::from(value.simd_lt(outside).any_true());
        }
        Meeting { lines: Lines([a.into(), b.into(), c.into()]), cutting, dark_corners, misses }
    }
}

/// The greatest slopes from the lines that bound a flow back to the part of the sources behind them.
#[inline(always)]
fn slopes_back<S: Simd>(
    simd: S,
    sources: SourceCorners,
    window: &Window,
    exit: &Exit,
    flow: &Flow,
) -> f32x8<S> {
    let offset = Vectors::splat(sources.origin).minus(simd, &Vectors::splat(window.origin));
    let lines = [load(simd, &flow.dx), load(simd, &flow.dy), load(simd, &flow.reach) - SHRINK];
    let (mut most, mut dips) = (f32x8::splat(simd, -STEEPEST), false);
    for corners in sources.blocks {
        let corners = corners.plus(simd, &offset);
        let (x, y) = (corners.dot(simd, window.axes[0]), corners.dot(simd, window.axes[1]));
        let depths = -corners.dot(simd, exit.normal);
        dips |= depths.simd_lt(exit.slack[0] - SHRINK).any_true();
        most = most.max(if sources.is_quad {
            steepest::<S, QUAD>(simd, lines, [x, y, depths])
        } else {
            steepest::<S, LANES>(simd, lines, [x, y, depths])
        });
    }
    // Sources that cross the window's plane may do so inward of any line that they are inward of at all.
    let steepest = f32x8::splat(simd, select_unpredictable(dips, 0.0, STEEPEST));
    most.simd_gt(steepest).select(f32x8::splat(simd, f32::MAX), most)
}

/// The greatest slope from each of eight lines to the first `N` corners.
#[inline(always)]
fn steepest<S: Simd, const N: usize>(
    simd: S,
    [dx, dy, reach]: [f32x8<S>; 3],
    [x, y, depths]: [f32x8<S>; 3],
) -> f32x8<S> {
    let scales = f32x8::splat(simd, 1.0) / depths.max(LEAST_DEPTH);
    // Spreading a lane takes one load from memory, but two shuffles from a register.
    let in_memory: [Lanes; 3] = [x.into(), y.into(), scales.into()];
    let [x, y, scales] = std::hint::black_box(&in_memory);
    let mut most = f32x8::splat(simd, -STEEPEST);
    for corner in 0..N {
        most = most.max((reach - (dx * x[corner] + dy * y[corner])) * scales[corner]);
    }
    most
}
