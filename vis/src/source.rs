//! The window that a sweep starts from, and how the lines from it are measured.
//!
//! Eight lines touch the source, one across each of its directions. A point's slope from one of them is how
//! far inward of that line it lies, over its height above the source.

use crate::exit::Exit;
use crate::outline::{LANES, Lanes, Outline, load};
use crate::vectors::Vectors;
use crate::window::{MOST_CORNERS, QUAD, Window};
use fearless_simd::{f32x8, prelude::*};
use glam::Vec3;

/// Openings are narrowed by this much, which settles 0/0 at shared edges and shuts out lines that only graze.
pub(crate) const SHRINK: f32 = 0.01;
/// A polygon must reach this far past a plane, along its own surface, to count as on that side.
pub(crate) const MARGIN: f32 = 0.02;
/// Distances are raised to this before dividing by them.
pub(crate) const LEAST_DEPTH: f32 = 1e-4;
/// A steeper slope bounds nothing.
pub(crate) const STEEPEST: f32 = 1e4;
const UNBOUNDED: f32 = 2.0 * STEEPEST;
/// Less growth than this in a flow's reach, or this share of its slopes, is no change.
const LEAST_GROWTH: f32 = 0.002;
const LEAST_LEAN: f32 = 1e-6;
/// Less than any reach or slope, and still far from overflow.
const NOTHING: f32 = -1e30;
/// A corner this far below the source's plane is not there by rounding.
const DIP: f32 = 0.05;

/// All that the sweep remembers of the lines that pass a window.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
pub(crate) struct Flow {
    /// Eight directions in the window's plane.
    pub dx: Lanes,
    pub dy: Lanes,
    /// How far the lines reach along each of them.
    pub reach: Lanes,
    /// Their greatest slope from each of the source's eight lines.
    pub slopes: Lanes,
}

impl Flow {
    /// No lines at all, to be measured in these directions.
    #[inline(always)]
    pub fn empty([dx, dy]: [Lanes; 2]) -> Self {
        Flow { dx, dy, reach: [NOTHING; LANES], slopes: [NOTHING; LANES] }
    }

    /// Widens it to hold the lines that pass an outline at up to these slopes, and says whether it grew.
    #[inline(always)]
    pub fn widen<S: Simd>(&mut self, simd: S, outline: &Outline, slopes: f32x8<S>) -> bool {
        let (dx, dy) = (load(simd, &self.dx), load(simd, &self.dy));
        let mut reach = dx * outline.x[0] + dy * outline.y[0];
        for corner in 1..LANES {
            reach = reach.max(dx * outline.x[corner] + dy * outline.y[corner]);
        }
        let (old_reach, old_slopes) = (load(simd, &self.reach), load(simd, &self.slopes));
        (self.reach, self.slopes) = (reach.max(old_reach).into(), slopes.max(old_slopes).into());
        let leans = slopes.simd_gt(old_slopes + old_slopes.abs() * LEAST_LEAN);
        (reach.simd_gt(old_reach + LEAST_GROWTH) | leans).any_true()
    }
}

/// The planes of up to eight exits of one cluster.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(crate) struct ExitPlanes {
    origins: Vectors,
    normals: Vectors,
    radii: Lanes,
    /// How far behind each plane a source must reach.
    least_depths: Lanes,
}

impl ExitPlanes {
    pub fn new(exits: &[Exit]) -> Self {
        let mut planes = ExitPlanes { least_depths: [f32::MAX; LANES], ..ExitPlanes::default() };
        for (lane, exit) in exits.iter().enumerate() {
            for axis in 0..3 {
                planes.origins.0[axis][lane] = exit.origin[axis];
                planes.normals.0[axis][lane] = exit.normal[axis];
            }
            (planes.radii[lane], planes.least_depths[lane]) = (exit.radius, MARGIN - exit.slack[0]);
        }
        planes
    }
}

/// The window that sight starts from.
#[repr(C, align(32))]
pub(crate) struct SourceWindow {
    pub corners: Vectors,
    pub directions: Vectors,
    pub reach: Lanes,
    pub corner_count: u32,
    pub normal: Vec3,
    pub origin: Vec3,
    /// How far from `origin` sight carries.
    range: f32,
}

impl SourceWindow {
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, window: &Window, normal: Vec3, range: f32) -> Self {
        let Window { dx, dy, reach, outline, origin, axes, radius } = *window;
        let corners = Vectors::in_plane(simd, axes, &outline.x, &outline.y);
        let directions = Vectors::in_plane(simd, axes, &dx, &dy);
        SourceWindow {
            corners,
            directions,
            reach,
            corner_count: outline.count,
            normal,
            origin,
            range: range + radius,
        }
    }

    /// A bit for each exit that a line from here could leave by, if nothing were in the way.
    #[inline(always)]
    pub fn faces<S: Simd>(&self, simd: S, planes: &ExitPlanes) -> u64 {
        let offsets = planes.origins.moved(simd, -self.origin);
        let mut nearest = planes.normals.dot(simd, self.corners.get(0));
        for corner in 1..QUAD {
            nearest = nearest.min(planes.normals.dot(simd, self.corners.get(corner)));
        }
        for corner in QUAD..(self.corner_count as usize).min(LANES) {
            nearest = nearest.min(planes.normals.dot(simd, self.corners.get(corner)));
        }
        let depths = offsets.dot_each(simd, &planes.normals) - nearest;
        let range = load(simd, &planes.radii) + self.range;
        let in_range = offsets.dot_each(simd, &offsets).simd_le(range * range);
        (depths.simd_gt(load(simd, &planes.least_depths)) & in_range).to_bitmask()
    }

    /// The height above the source of each corner of an outline in `window`.
    #[inline(always)]
    pub fn heights<S: Simd>(&self, simd: S, window: &Window, outline: &Outline) -> f32x8<S> {
        let ([a, b], up) = (window.axes, self.normal);
        outline.evaluate(simd, [a.dot(up), b.dot(up), (window.origin - self.origin).dot(up)])
    }

    /// The least and greatest slopes from the source's lines to an outline of at most `N` corners in `window`.
    #[inline(always)]
    pub fn slopes<S: Simd, const N: usize>(
        &self,
        simd: S,
        window: &Window,
        outline: &Outline,
    ) -> [f32x8<S>; 2] {
        let heights = self.heights(simd, window, outline);
        let scales: Lanes = (f32x8::splat(simd, 1.0) / heights.max(LEAST_DEPTH)).into();
        let a = self.directions.dot(simd, window.axes[0]);
        let b = self.directions.dot(simd, window.axes[1]);
        let c = load(simd, &self.reach) - self.directions.dot(simd, window.origin - self.origin);
        let (wide, narrow) = (c + SHRINK, c - SHRINK);
        // An outline that dips below the source's plane can be met at any slope.
        let floor = if heights.simd_lt(-DIP).any_true() { UNBOUNDED } else { -STEEPEST };
        let (mut least, mut most) = (f32x8::splat(simd, -floor), f32x8::splat(simd, floor));
        for (corner, scale) in scales[..N].iter().enumerate() {
            let outward = a * outline.x[corner] + b * outline.y[corner];
            least = least.min((wide - outward) * *scale);
            most = most.max((narrow - outward) * *scale);
        }
        [least, most.min(UNBOUNDED)]
    }

    /// The flow of all lines from here through the whole of `window`.
    #[inline(always)]
    pub fn full_flow<S: Simd>(&self, simd: S, window: &Window) -> Flow {
        let [_, slopes] = self.slopes::<S, MOST_CORNERS>(simd, window, &window.outline);
        Flow { dx: window.dx, dy: window.dy, reach: window.reach, slopes: slopes.into() }
    }
}
