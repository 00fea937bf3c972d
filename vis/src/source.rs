//! The window that a sweep starts from, and how the lines from it are measured.
//!
//! Eight lines touch the source, one across each of its directions. A point's slope from one of them is how
//! far inward of that line it lies, over its height above the source.

use crate::exit::Exit;
use crate::flow::Flow;
use crate::outline::{Cut, LANES, Lanes, PENTAGON, QUAD, load};
use crate::vectors::Vectors;
use crate::window::Window;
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
/// A corner this far below the source's plane is not there by rounding.
const DIP: f32 = 0.05;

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
#[derive(Default)]
#[repr(C, align(32))]
pub(crate) struct SourceWindow {
    pub corners: Vectors,
    directions: Vectors,
    reach: Lanes,
    /// The same in every lane, which saves spreading them at each use.
    normal: Vectors,
    pub origin: Vectors,
    pub corner_count: u32,
    /// How far from `origin` sight carries.
    range: f32,
}

impl SourceWindow {
    pub fn new(window: &Window, normal: Vec3, range: f32) -> Self {
        let Window { whole: Flow { dx, dy, reach, .. }, corners, outline, origin, axes, radius } = *window;
        SourceWindow {
            corners,
            directions: Vectors::in_plane(axes, &dx, &dy),
            reach,
            normal: Vectors::splat(normal),
            origin: Vectors::splat(origin),
            corner_count: outline.count,
            range: range + radius,
        }
    }

    /// A bit for each exit that a line from here could leave by, if nothing were in the way.
    #[inline(always)]
    pub fn faces<S: Simd>(&self, simd: S, planes: &ExitPlanes) -> u64 {
        let offsets = planes.origins.minus(simd, &self.origin);
        let mut nearest = planes.normals.dot(simd, self.corners.get(0));
        for corner in 1..QUAD {
            nearest = nearest.min(planes.normals.dot(simd, self.corners.get(corner)));
        }
        for corner in QUAD..(self.corner_count as usize).min(LANES) {
            nearest = nearest.min(planes.normals.dot(simd, self.corners.get(corner)));
        }
        let depths = offsets.dot_each(simd, &planes.normals) - nearest;
        let facing = depths.simd_gt(load(simd, &planes.least_depths));
        if self.range == f32::INFINITY {
            return facing.to_bitmask();
        }
        let range = load(simd, &planes.radii) + self.range;
        (facing & offsets.dot_each(simd, &offsets).simd_le(range * range)).to_bitmask()
    }

    /// The least and greatest slopes to the part of an exit's window that is above the source.
    ///
    /// Lines pass the exit only if they can lean as far as all the least ones.
    #[inline(always)]
    pub fn slope_range<S: Simd>(&self, simd: S, window: &Window, slack: f32) -> [f32x8<S>; 2] {
        let offset = Vectors::splat(window.origin).minus(simd, &self.origin);
        let inward = load(simd, &self.reach) - self.directions.dot_each(simd, &offset);
        let heights = self.normal.dot_each(simd, &window.corners.plus(simd, &offset));
        let rises = (heights + slack).simd_gt(MARGIN).any_true();
        let dips = heights.simd_lt(-DIP).any_true();
        let count = window.outline.count;
        if rises && !dips && slack == 0.0 && count as usize <= QUAD {
            return self.slopes::<S, QUAD>(simd, inward, &window.corners, heights);
        }
        if !rises {
            // Only a source's own gates lean this far: they see all the exits of its neighbours.
            return [f32x8::splat(simd, 2.0 * UNBOUNDED), f32x8::splat(simd, UNBOUNDED)];
        }
        let above = Cut::new(simd, heights + slack, count);
        let [x, y, z] = &window.corners.0;
        let [x, y, z] = [above.apply(load(simd, x)), above.apply(load(simd, y)), above.apply(load(simd, z))];
        let (corners, heights) = (Vectors([x.into(), y.into(), z.into()]), above.apply(heights));
        // What is left below the source's plane can be met at any slope.
        if heights.simd_lt(-DIP).any_true() {
            return [f32x8::splat(simd, -UNBOUNDED), f32x8::splat(simd, UNBOUNDED)];
        }
        let [least, most] = if above.count as usize <= PENTAGON {
            self.slopes::<S, PENTAGON>(simd, inward, &corners, heights)
        } else {
            self.slopes::<S, LANES>(simd, inward, &corners, heights)
        };
        // Slopes mean little across a thin cluster.
        [if slack > 0.0 { f32x8::splat(simd, -UNBOUNDED) } else { least }, most]
    }

    /// The least and greatest slopes to `N` corners, given from a point that lies `inward` of each line.
    #[inline(always)]
    fn slopes<S: Simd, const N: usize>(
        &self,
        simd: S,
        inward: f32x8<S>,
        corners: &Vectors,
        heights: f32x8<S>,
    ) -> [f32x8<S>; 2] {
        let scales: Lanes = (f32x8::splat(simd, 1.0) / heights.max(LEAST_DEPTH)).into();
        let (wide, narrow) = (inward + SHRINK, inward - SHRINK);
        let (mut least, mut most) = (f32x8::splat(simd, STEEPEST), f32x8::splat(simd, -STEEPEST));
        for (corner, scale) in scales[..N].iter().enumerate() {
            let outward = self.directions.dot(simd, corners.get(corner));
            least = least.min((wide - outward) * *scale);
            most = most.max((narrow - outward) * *scale);
        }
        [least, most.min(UNBOUNDED)]
    }
}
