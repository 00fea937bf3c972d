//! The geometry of sight: where lines from a source can go once they have passed an opening.
//!
//! Such lines stay inside two families of planes. Eight hinge on lines that touch the source and lean over
//! as far as the opening reaches; eight hinge on lines that touch the opening and lean on the source.

use crate::outline::{Lanes, Outline, load};
use crate::window::Window;
use fearless_simd::{f32x8, f32x16, prelude::*};
use glam::Vec3;

/// Openings are narrowed by this much, which settles 0/0 at shared edges and shuts out lines that only graze.
const SHRINK: f32 = 0.01;
/// A polygon must reach this far past a plane, along its own surface, to count as on that side.
const MARGIN: f32 = 0.02;
/// Distances are raised to this before dividing by them.
const LEAST_DEPTH: f32 = 1e-4;
/// A steeper slope bounds nothing.
const STEEPEST: f32 = 1e4;
const UNBOUNDED: f32 = 2.0 * STEEPEST;

/// All that the sweep remembers of the lines that pass a window.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub(crate) struct Flow {
    /// How far they reach along each of the window's directions.
    pub reach: Lanes,
    /// Their greatest slope inward from each of the source's eight lines.
    pub slopes: Lanes,
}

impl Default for Flow {
    /// No lines at all.
    fn default() -> Self {
        Flow { reach: [-1e30; 8], slopes: [-1e30; 8] }
    }
}

/// Eight vectors.
#[derive(Clone, Copy, Default)]
struct Vectors([Lanes; 3]);

impl Vectors {
    #[inline(always)]
    fn in_plane<S: Simd>(simd: S, [a, b]: [Vec3; 2], x: &Lanes, y: &Lanes) -> Self {
        let (x, y) = (load(simd, x), load(simd, y));
        Vectors([(x * a.x + y * b.x).into(), (x * a.y + y * b.y).into(), (x * a.z + y * b.z).into()])
    }

    #[inline(always)]
    fn dot<S: Simd>(&self, simd: S, v: Vec3) -> f32x8<S> {
        load(simd, &self.0[0]) * v.x + load(simd, &self.0[1]) * v.y + load(simd, &self.0[2]) * v.z
    }
}

/// The window that sight starts from.
#[derive(Clone, Default)]
#[repr(C, align(32))]
pub(crate) struct Source {
    corners: Vectors,
    directions: Vectors,
    reach: Lanes,
    outline: Outline,
    axes: [Vec3; 2],
    normal: Vec3,
    pub origin: Vec3,
    pub radius: f32,
}

impl Source {
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, window: &Window, normal: Vec3) -> Self {
        let Window { dx, dy, reach, outline, origin, axes, radius } = *window;
        let corners = Vectors::in_plane(simd, axes, &outline.x, &outline.y);
        let directions = Vectors::in_plane(simd, axes, &dx, &dy);
        Source { corners, directions, reach, outline, axes, normal, origin, radius }
    }

    /// How far each corner lies behind a plane.
    #[inline(always)]
    fn depths<S: Simd>(&self, simd: S, origin: Vec3, normal: Vec3) -> f32x8<S> {
        f32x8::splat(simd, (origin - self.origin).dot(normal)) - self.corners.dot(simd, normal)
    }

    /// Whether any line from here can cross a plane forwards.
    #[inline(always)]
    pub fn is_behind<S: Simd>(&self, simd: S, origin: Vec3, normal: Vec3, slack: f32) -> bool {
        self.depths(simd, origin, normal).simd_gt(MARGIN - slack).any_true()
    }

    /// The height above the source of each corner of an outline in `window`.
    #[inline(always)]
    pub fn heights<S: Simd>(&self, simd: S, window: &Window, outline: &Outline) -> f32x8<S> {
        let ([a, b], up) = (window.axes, self.normal);
        outline.evaluate(simd, [a.dot(up), b.dot(up), (window.origin - self.origin).dot(up)])
    }

    /// The least and greatest slopes from the source's lines to an outline in `window`.
    #[inline(always)]
    pub fn slopes<S: Simd>(&self, simd: S, window: &Window, outline: &Outline) -> [f32x8<S>; 2] {
        let heights = self.heights(simd, window, outline);
        let scales: Lanes = (f32x8::splat(simd, 1.0) / heights.max(LEAST_DEPTH)).into();
        let a = self.directions.dot(simd, window.axes[0]);
        let b = self.directions.dot(simd, window.axes[1]);
        let c = load(simd, &self.reach) - self.directions.dot(simd, window.origin - self.origin);
        let (wide, narrow) = (c + SHRINK, c - SHRINK);
        let (mut least, mut most) = (f32x8::splat(simd, STEEPEST), f32x8::splat(simd, -STEEPEST));
        for (corner, scale) in scales.into_iter().enumerate() {
            let outward = a * outline.x[corner] + b * outline.y[corner];
            least = least.min((wide - outward) * scale);
            most = most.max((narrow - outward) * scale);
        }
        // An outline that dips below the source's plane can be met at any slope.
        let floor = if heights.simd_lt(-0.05).any_true() { UNBOUNDED } else { -STEEPEST };
        [least.min(-floor), most.max(floor).min(UNBOUNDED)]
    }

    /// The flow of all lines from here through an outline in `window`.
    #[inline(always)]
    pub fn flow<S: Simd>(&self, simd: S, window: &Window, outline: &Outline) -> Flow {
        let (dx, dy) = (load(simd, &window.dx), load(simd, &window.dy));
        let mut reach = dx * outline.x[0] + dy * outline.y[0];
        for corner in 1..8 {
            reach = reach.max(dx * outline.x[corner] + dy * outline.y[corner]);
        }
        Flow { reach: reach.into(), slopes: self.slopes(simd, window, outline)[1].into() }
    }

    /// The greatest slopes from the lines that bound `flow` back to the source.
    #[inline(always)]
    fn slopes_back<S: Simd>(
        &self,
        simd: S,
        window: &Window,
        normal: Vec3,
        flow: &Flow,
        slack: f32,
    ) -> f32x8<S> {
        let behind = self.outline.clipped(simd, self.depths(simd, window.origin, normal) + slack);
        let ([a, b], offset) = (self.axes, self.origin - window.origin);
        let [across, up] = window.axes;
        let x: Lanes = behind.evaluate(simd, [a.dot(across), b.dot(across), offset.dot(across)]).into();
        let y: Lanes = behind.evaluate(simd, [a.dot(up), b.dot(up), offset.dot(up)]).into();
        let depths = -behind.evaluate(simd, [a.dot(normal), b.dot(normal), offset.dot(normal)]);
        let scales: Lanes = (f32x8::splat(simd, 1.0) / depths.max(LEAST_DEPTH)).into();
        let (dx, dy) = (load(simd, &window.dx), load(simd, &window.dy));
        let reach = load(simd, &flow.reach) - SHRINK;
        let mut most = f32x8::splat(simd, -STEEPEST);
        for corner in 0..8 {
            most = most.max((reach - (dx * x[corner] + dy * y[corner])) * scales[corner]);
        }
        most
    }
}

/// Sixteen planes, facing in, that hold a flow beyond its window.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(crate) struct Beam {
    normals: [[f32; 16]; 3],
    /// Each plane's value at `origin`.
    offsets: [f32; 16],
    pub slopes: Lanes,
    origin: Vec3,
}

/// A beam's planes where they cross a window, as `a x + b y + c`.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(crate) struct Lines([[f32; 16]; 3]);

impl Lines {
    #[inline(always)]
    pub fn get(&self, line: usize) -> [f32; 3] {
        [self.0[0][line % 16], self.0[1][line % 16], self.0[2][line % 16]]
    }
}

/// How a beam meets a window.
pub(crate) struct Meeting {
    pub lines: Lines,
    /// A bit for each line that cuts the window.
    pub cutting: u32,
    /// Whether one line alone shuts the window out.
    pub misses: bool,
}

impl Beam {
    /// The beam of `flow` through `window`. `slack` is that of the clusters behind and ahead.
    #[inline(always)]
    pub fn new<S: Simd>(
        simd: S,
        source: &Source,
        (window, normal): (&Window, Vec3),
        flow: &Flow,
        slack: [f32; 2],
    ) -> Self {
        let (zero, one) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, 1.0));
        // With no bound on its slope, a plane at the source becomes the source's own plane.
        let slopes = load(simd, &flow.slopes);
        let bounded = slopes.simd_le(STEEPEST);
        let (lean, hinge) = (bounded.select(slopes, one), bounded.select(one, zero));
        let offset = window.origin - source.origin;
        let inward = load(simd, &source.reach) - source.directions.dot(simd, offset);
        let source_offsets = lean * offset.dot(source.normal) - inward * hinge;

        let slopes_back = source.slopes_back(simd, window, normal, flow, slack[0]);
        let bounded = slopes_back.simd_le(STEEPEST);
        let (lean_back, hinge_back) = (bounded.select(slopes_back, zero), bounded.select(one, zero));
        let directions = Vectors::in_plane(simd, window.axes, &window.dx, &window.dy);
        let window_offsets = bounded.select(load(simd, &flow.reach), one);

        let mut normals = [[0.0; 16]; 3];
        for (axis, normals) in normals.iter_mut().enumerate() {
            let at_source = load(simd, &source.directions.0[axis]) * hinge + lean * source.normal[axis];
            let at_window = lean_back * normal[axis] - load(simd, &directions.0[axis]) * hinge_back;
            *normals = at_source.combine(at_window).into();
        }
        let play = (lean.combine(lean_back).abs() + 1.0) * slack[1];
        let offsets = (source_offsets.combine(window_offsets) + play).into();
        Beam { normals, offsets, slopes: flow.slopes, origin: window.origin }
    }

    #[inline(always)]
    fn along<S: Simd>(&self, simd: S, v: Vec3) -> f32x16<S> {
        let [x, y, z] = self.normals;
        f32x16::simd_from(simd, x) * v.x + f32x16::simd_from(simd, y) * v.y + f32x16::simd_from(simd, z) * v.z
    }

    #[inline(always)]
    pub fn meet<S: Simd>(&self, simd: S, window: &Window) -> Meeting {
        let (a, b) = (self.along(simd, window.axes[0]), self.along(simd, window.axes[1]));
        let c = self.along(simd, window.origin - self.origin) + f32x16::simd_from(simd, self.offsets);
        let Outline { x, y, .. } = &window.outline;
        let mut least = a * x[0] + b * y[0];
        let mut most = least;
        for corner in 1..7 {
            let value = a * x[corner] + b * y[corner];
            (least, most) = (least.min(value), most.max(value));
        }
        let margin = a.abs().max(b.abs()) * MARGIN;
        Meeting {
            lines: Lines([a.into(), b.into(), c.into()]),
            cutting: (least + c).simd_lt(-margin).to_bitmask() as u32,
            misses: (most + c).simd_le(margin).any_true(),
        }
    }
}
