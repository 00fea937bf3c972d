//! The geometry of sight: where lines from a source can go once they have passed an opening.
//!
//! Such lines stay inside two families of planes. Eight hinge on lines that touch the source and lean over
//! as far as the opening reaches; eight hinge on lines that touch the opening and lean on the source.

use crate::exit::Exit;
use crate::outline::{Cut, LANE_BITS, LANES, Lanes, load, permute};
use crate::source::{Flow, LEAST_DEPTH, MARGIN, SHRINK, STEEPEST, SourceWindow};
use crate::vectors::Vectors;
use crate::window::{QUAD, Window};
use fearless_simd::{f32x8, f32x16, prelude::*, u32x8};
use glam::Vec3;

/// One family hinges on the source and one on the window.
const PLANES: usize = 2 * LANES;

/// For each direction, the shift that brings its cut to the low bits. The first four get none.
const CUT_SHIFTS: [u32; LANES] = [NO_CUT, NO_CUT, NO_CUT, NO_CUT, 3 * LANE_BITS, 2 * LANE_BITS, LANE_BITS, 0];
const NO_CUT: u32 = 28;

/// Sixteen planes, facing in, that hold a flow beyond its window.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(crate) struct Beam {
    normals: [[f32; PLANES]; 3],
    /// Each plane's value at `origin`.
    offsets: [f32; PLANES],
    pub slopes: Lanes,
    origin: Vec3,
    /// The side by which it enters its cluster.
    pub side: u32,
}

/// Where the eight planes that hinge on a beam's window cross another window, as `a x + b y + c`.
///
/// Only these cut. Cutting with the source's planes too costs a tenth more time and gains next to nothing.
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub(crate) struct Lines([Lanes; 3]);

impl Lines {
    #[inline(always)]
    pub fn get(&self, line: usize) -> [f32; 3] {
        [self.0[0][line % LANES], self.0[1][line % LANES], self.0[2][line % LANES]]
    }

    /// The window's directions, with the last ones replaced by the normals of up to four of these lines.
    ///
    /// `cuts` holds their numbers, three bits each from the low end, under a leading one. Shadow edges rarely
    /// run along a window's own directions, and a flow measured without them would spill over them.
    #[inline(always)]
    pub fn directions<S: Simd>(&self, simd: S, window: &Window, cuts: u32) -> [Lanes; 2] {
        let lines = u32x8::splat(simd, cuts) >> u32x8::simd_from(simd, CUT_SHIFTS);
        let used = lines.simd_ge(1 << LANE_BITS);
        let (a, b) =
            (permute(simd, load(simd, &self.0[0]), lines), permute(simd, load(simd, &self.0[1]), lines));
        let length = -a.abs().max(b.abs()).max(f32::MIN_POSITIVE);
        [
            used.select(a / length, load(simd, &window.dx)).into(),
            used.select(b / length, load(simd, &window.dy)).into(),
        ]
    }
}

/// How a beam meets a window.
pub(crate) struct Meeting {
    pub lines: Lines,
    /// A bit for each line that cuts the window.
    pub cutting: u32,
    /// A bit for each of the window's corners that is outside the beam.
    pub dark_corners: u32,
    /// Whether one plane alone shuts the window out.
    pub misses: bool,
}

impl Beam {
    /// The beam of a flow through an exit, whose window is `window`.
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, source: &SourceWindow, window: &Window, exit: &Exit, flow: &Flow) -> Self {
        let (zero, one) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, 1.0));
        // With no bound on its slope, a plane at the source becomes the source's own plane.
        let slopes = load(simd, &flow.slopes);
        let bounded = slopes.simd_le(STEEPEST);
        let (lean, hinge) = (bounded.select(slopes, one), bounded.select(one, zero));
        let offset = window.origin - source.origin;
        let inward = load(simd, &source.reach) - source.directions.dot(simd, offset);
        let source_offsets = lean * offset.dot(source.normal) - inward * hinge;

        let slopes_back = slopes_back(simd, source, window, exit, flow);
        let bounded = slopes_back.simd_le(STEEPEST);
        let (lean_back, hinge_back) = (bounded.select(slopes_back, zero), bounded.select(one, zero));
        let directions = Vectors::in_plane(simd, window.axes, &flow.dx, &flow.dy);
        let window_offsets = bounded.select(load(simd, &flow.reach), one);

        let mut normals = [[0.0; PLANES]; 3];
        for (axis, normals) in normals.iter_mut().enumerate() {
            let at_source = load(simd, &source.directions.0[axis]) * hinge + lean * source.normal[axis];
            let at_window = lean_back * exit.normal[axis] - load(simd, &directions.0[axis]) * hinge_back;
            *normals = at_source.combine(at_window).into();
        }
        let play = (lean.combine(lean_back).abs() + 1.0) * exit.slack[1];
        let offsets = (source_offsets.combine(window_offsets) + play).into();
        Beam { normals, offsets, slopes: flow.slopes, origin: window.origin, side: exit.far_side }
    }

    #[inline(always)]
    fn along<S: Simd>(&self, simd: S, v: Vec3) -> f32x16<S> {
        let [x, y, z] = self.normals;
        f32x16::simd_from(simd, x) * v.x + f32x16::simd_from(simd, y) * v.y + f32x16::simd_from(simd, z) * v.z
    }

    /// How it meets a window of at most `N` corners.
    #[inline(always)]
    pub fn meet<S: Simd, const N: usize>(&self, simd: S, window: &Window) -> Meeting {
        let (a, b) = (self.along(simd, window.axes[0]), self.along(simd, window.axes[1]));
        let c = self.along(simd, window.origin - self.origin) + f32x16::simd_from(simd, self.offsets);
        let margin = a.abs().max(b.abs()) * MARGIN;
        let (outside, mut most) = (-margin - c, f32x16::splat(simd, f32::MIN));
        let (mut cutting, mut dark_corners) = (0, 0);
        for corner in 0..N {
            let value = a * window.outline.x[corner] + b * window.outline.y[corner];
            let shutting = value.simd_lt(outside).to_bitmask() as u32;
            cutting |= shutting;
            dark_corners = 2 * dark_corners + u32::from(shutting != 0);
            most = most.max(value);
        }
        let misses = (most + c).simd_le(margin).any_true();
        let lines = Lines([a.split().1.into(), b.split().1.into(), c.split().1.into()]);
        Meeting { lines, cutting: cutting >> LANES, dark_corners, misses }
    }
}

/// The greatest slopes from the lines that bound a flow back to the part of the source behind them.
#[inline(always)]
fn slopes_back<S: Simd>(
    simd: S,
    source: &SourceWindow,
    window: &Window,
    exit: &Exit,
    flow: &Flow,
) -> f32x8<S> {
    let corners = source.corners.moved(simd, source.origin - window.origin);
    let (x, y) = (corners.dot(simd, window.axes[0]), corners.dot(simd, window.axes[1]));
    let depths = -corners.dot(simd, exit.normal);
    let (dx, dy) = (load(simd, &flow.dx), load(simd, &flow.dy));
    let reach = load(simd, &flow.reach) - SHRINK;
    if source.corner_count as usize <= QUAD && depths.simd_gt(-LEAST_DEPTH).all_true() {
        return steepest::<S, QUAD>(simd, [dx, dy, reach], [x, y, depths]);
    }
    let behind = Cut::new(simd, depths + exit.slack[0], source.corner_count);
    steepest::<S, LANES>(simd, [dx, dy, reach], [behind.apply(x), behind.apply(y), behind.apply(depths)])
}

/// The greatest slope from each of eight lines to the first `N` corners.
#[inline(always)]
fn steepest<S: Simd, const N: usize>(
    simd: S,
    [dx, dy, reach]: [f32x8<S>; 3],
    [x, y, depths]: [f32x8<S>; 3],
) -> f32x8<S> {
    let (x, y): (Lanes, Lanes) = (x.into(), y.into());
    let scales: Lanes = (f32x8::splat(simd, 1.0) / depths.max(LEAST_DEPTH)).into();
    let mut most = f32x8::splat(simd, -STEEPEST);
    for corner in 0..N {
        most = most.max((reach - (dx * x[corner] + dy * y[corner])) * scales[corner]);
    }
    most
}
