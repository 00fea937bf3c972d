//! How the lines from one source are measured, at eight exits at a time.
//!
//! A point's slope from an edge of the source's rectangle is how far inward of that edge it lies, over its
//! height above the source. A line has no greater a slope at a later point, so each exit bounds the rest.

use crate::exit::ExitBlock;
use crate::flow::NOTHING;
use crate::outline::{LANES, Lanes, QUAD, load};
use crate::source::{LEAST_DEPTH, MARGIN, SHRINK, STEEPEST, SourceWindow};
use crate::vectors::Vectors;
use fearless_simd::{f32x8, mask32x8, prelude::*};

/// The edges of a source's rectangle.
const EDGES: usize = 4;
const UNBOUNDED: f32 = 2.0 * STEEPEST;
/// A corner this far below the source's plane is not there by rounding.
const DIP: f32 = 0.05;

/// The slopes from one source to a block of exits, by edge and then by exit.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(crate) struct Slopes {
    /// The least and greatest to each exit. Lines pass it only if they can lean as far as all the least.
    least: [Lanes; EDGES],
    most: [Lanes; EDGES],
    /// The greatest of the lines that have reached it.
    reached: [Lanes; EDGES],
}

impl Slopes {
    /// For the exits of the source itself, which see all the exits of the clusters beyond.
    pub const OF_SOURCE: Slopes = {
        let steep = [[-NOTHING; LANES]; EDGES];
        Slopes { least: steep, most: steep, reached: steep }
    };

    /// Measures the exits of a cluster with this slack. No line has reached them yet.
    #[inline(always)]
    pub fn measure<S: Simd>(&mut self, simd: S, source: &SourceWindow, exits: &ExitBlock, slack: f32) {
        let offsets = exits.origins.minus(simd, &Vectors::splat(source.origin));
        let mut nearest;
        // Most sources lie along the axes, where a coordinate is picked and need not be worked out.
        if let Some([u, v, w]) = source.world_axes {
            let (axes, sign) = ([u, v], source.normal.element_sum());
            self.measure_by(
                simd,
                (source, exits, &offsets, slack),
                #[inline(always)]
                |points, axis| load(simd, &points.0[axes[axis]]),
                #[inline(always)]
                |points| load(simd, &points.0[w]) * sign,
            );
            nearest = f32x8::splat(simd, 0.0);
            for (axis, &in_world) in axes.iter().enumerate() {
                let normals = load(simd, &exits.normals.0[in_world]);
                nearest += normals * source.middle[axis] - normals.abs() * source.half_size[axis];
            }
        } else {
            self.measure_by(
                simd,
                (source, exits, &offsets, slack),
                #[inline(always)]
                |points, axis| points.dot(simd, source.axes[axis]),
                #[inline(always)]
                |points| points.dot(simd, source.normal),
            );
            nearest = exits.normals.dot(simd, source.corners[0]);
            for &corner in &source.corners[1..source.corner_count.max(QUAD)] {
                nearest = nearest.min(exits.normals.dot(simd, corner));
            }
        }

        // No line leaves by an exit that has none of the source behind it.
        let depths = offsets.dot_each(simd, &exits.normals) - nearest;
        let mut may_pass = depths.simd_gt(load(simd, &exits.least_depths));
        if source.range != f32::INFINITY {
            let range = load(simd, &exits.radii) + source.range;
            may_pass &= offsets.dot_each(simd, &offsets).simd_le(range * range);
        }
        let floor = may_pass.select(f32x8::splat(simd, f32::MIN), f32x8::splat(simd, f32::MAX));
        self.least[0] = load(simd, &self.least[0]).max(floor).into();
        self.reached = [[NOTHING; LANES]; EDGES];
    }

    /// Sets the least and greatest slopes, given how far vectors go along the source's axes and its normal.
    #[inline(always)]
    fn measure_by<S: Simd>(
        &mut self,
        simd: S,
        (source, exits, offsets, slack): (&SourceWindow, &ExitBlock, &Vectors, f32),
        along: impl Fn(&Vectors, usize) -> f32x8<S>,
        above: impl Fn(&Vectors) -> f32x8<S>,
    ) {
        let (zero, unbounded) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, UNBOUNDED));
        let base = above(offsets);
        let (mut lowest, mut highest) = (f32x8::splat(simd, f32::MAX), f32x8::splat(simd, f32::MIN));
        let mut scales = [zero; QUAD];
        for (scale, corner) in scales.iter_mut().zip(&exits.corners) {
            let height = above(corner) + base;
            (lowest, highest) = (lowest.min(height), highest.max(height));
            *scale = f32x8::splat(simd, 1.0) / height.max(LEAST_DEPTH);
        }
        let rises = highest.simd_gt(MARGIN - slack);
        // Slopes mean little across a thin cluster.
        let is_thin = zero.simd_lt(slack);
        // Where an exit crosses the source's plane, it is met at any slope whose sign it has at all.
        // A least slope under the first limit is unbounded, and so is a greatest one over the second.
        let dips = lowest.simd_lt(-DIP) | is_thin;
        let low_limit = is_thin.select(f32x8::splat(simd, f32::MAX), dips.select(zero, -unbounded));
        let high_limit = rises.select(dips.select(zero, unbounded), f32x8::splat(simd, f32::MIN));

        for axis in 0..2 {
            let base = along(offsets, axis) - source.middle[axis];
            let (wide, narrow) = (source.half_size[axis] + SHRINK, source.half_size[axis] - SHRINK);
            let mut least = [f32x8::splat(simd, STEEPEST); 2];
            let mut most = [f32x8::splat(simd, -STEEPEST); 2];
            for (&scale, corner) in scales.iter().zip(&exits.corners) {
                let along = (along(corner, axis) + base) * scale;
                let (wide, narrow) = (scale * wide, scale * narrow);
                least = [least[0].min(wide + along), least[1].min(wide - along)];
                most = [most[0].max(narrow + along), most[1].max(narrow - along)];
            }
            for (end, (least, most)) in least.into_iter().zip(most).enumerate() {
                self.least[2 * axis + end] = least.simd_lt(low_limit).select(-unbounded, least).into();
                self.most[2 * axis + end] = most.simd_gt(high_limit).select(unbounded, most).into();
            }
        }

        // Only the source's own exits lean far enough for one that does not rise.
        let floor = rises.select(f32x8::splat(simd, f32::MIN), unbounded * 2.0);
        self.least[0] = load(simd, &self.least[0]).max(floor).into();
    }

    /// Those of the lines that have reached one exit.
    #[inline(always)]
    pub fn reached(&self, lane: usize) -> [f32; EDGES] {
        let [a, b, c, d] = &self.reached;
        [a[lane], b[lane], c[lane], d[lane]]
    }

    /// Lets lines of these slopes reach those of the `open` exits that they can. Says which, and which gained.
    #[inline(always)]
    pub fn admit<S: Simd>(&mut self, simd: S, slopes: [f32; EDGES], open: mask32x8<S>) -> [mask32x8<S>; 2] {
        let mut passes = open;
        for (least, slope) in self.least.iter().zip(slopes) {
            passes &= load(simd, least).simd_le(slope);
        }
        // A choice between old and new would become a masked store, which is very slow on AMD's processors.
        let ceiling = passes.select(f32x8::splat(simd, f32::MAX), f32x8::splat(simd, NOTHING));
        let mut grew = mask32x8::splat(simd, false);
        for ((reached, most), slope) in self.reached.iter_mut().zip(&self.most).zip(slopes) {
            let (old, new) = (load(simd, reached), load(simd, most).min(slope).min(ceiling));
            *reached = old.max(new).into();
            grew |= new.simd_gt(old);
        }
        [passes, grew]
    }
}
