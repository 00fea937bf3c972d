//! The shadow volume of one polygon.

use super::occluders::{OccluderPlanes, PLANES};
use crate::lanes::{LaneMask, Wide, Wide3, bits, ones, splat};
use crate::samples::TiltedBox;
use fearless_simd::{f32x8, prelude::*};
use glam::Vec3A;

/// Where light comes from, in homogeneous coordinates about a bundle's centre.
#[derive(Clone, Copy)]
pub(super) struct RayEnd {
    towards: Vec3A,
    /// 1 for a point, and 0 for a direction.
    w: f32,
}

impl RayEnd {
    #[inline(always)]
    pub fn point(offset: Vec3A) -> Self {
        Self { towards: offset, w: 1.0 }
    }

    #[inline(always)]
    pub fn sky(direction: Vec3A) -> Self {
        Self { towards: direction, w: 0.0 }
    }

    #[inline(always)]
    pub fn is_sky(self) -> bool {
        self.w == 0.0
    }
}

/// The space that a polygon hides from a light, as planes about the bundle's centre.
/// The polygon's own plane is the first.
pub(super) struct Umbra {
    planes: OccluderPlanes,
    /// The planes that pass through the bundle's box. It is wholly inside the others.
    cutting: u8,
    /// How far the light is in front of the polygon.
    lift: f32,
}

impl Umbra {
    /// `None` if the box of the samples, which is measured from `centre`, is wholly outside it.
    #[inline(always)]
    pub fn new<S: Simd>(
        simd: S,
        polygon: &OccluderPlanes,
        centre: Vec3A,
        within: &TiltedBox,
        end: RayEnd,
    ) -> Option<Self> {
        let (x, y) = (f32x8::load_array_ref(simd, &polygon.x), f32x8::load_array_ref(simd, &polygon.y));
        let (z, w) = (f32x8::load_array_ref(simd, &polygon.z), f32x8::load_array_ref(simd, &polygon.w));
        let towards = end.towards;
        let w = x * centre.x + y * centre.y + (z * centre.z + w);
        let heights = x * towards.x + y * towards.y + (z * towards.z + w * end.w);

        // Tilt each edge's plane about the edge until it holds the light, by mixing in the polygon's.
        let own = f32x8::load_array(simd, [1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
        let edges = f32x8::load_array(simd, [0.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0]);
        let lift = heights[0];
        let keep = edges * lift.abs();
        let mix = (heights * edges + own) * 1f32.copysign(lift);
        let (x, y) = (x * keep - mix * polygon.x[0], y * keep - mix * polygon.y[0]);
        let (z, w) = (z * keep - mix * polygon.z[0], w * keep - mix * w[0]);

        let TiltedBox { middle, half_axes: [a, b, c] } = *within;
        let (depth, radius) = (
            along([x, y, z], middle) + w,
            along([x, y, z], a).abs() + along([x, y, z], b).abs() + along([x, y, z], c).abs(),
        );
        if (depth + radius).simd_le(0.0).any_true() {
            return None;
        }
        let planes = OccluderPlanes { x: x.to_array(), y: y.to_array(), z: z.to_array(), w: w.to_array() };
        Some(Self { planes, cutting: depth.simd_le(radius).to_bitmask() as u8, lift })
    }

    /// How far inside one plane each sample is. The remainder spares a bounds check.
    #[inline(always)]
    fn depth<S: Simd>(&self, plane: usize, at: Wide3<S>) -> Wide<S> {
        at.along(self.planes.normal(plane % PLANES)) + self.planes.w[plane % PLANES]
    }

    /// The samples that are in the shadow.
    #[inline(always)]
    pub fn holds<S: Simd>(&self, at: Wide3<S>) -> LaneMask {
        bits(self.least_depth(at).simd_gt(0.0))
    }

    /// Above zero for the samples that are in the shadow.
    #[inline(always)]
    pub fn least_depth<S: Simd>(&self, at: Wide3<S>) -> Wide<S> {
        // Most polygons have four edges, and trying them all is quicker than choosing.
        const ALWAYS_TRIED: usize = 5;
        let mut depth = self.depth(0, at).min(self.depth(1, at));
        depth = depth.min(self.depth(2, at).min(self.depth(3, at)).min(self.depth(4, at)));
        for plane in ones(self.cutting >> ALWAYS_TRIED) {
            depth = depth.min(self.depth(ALWAYS_TRIED + plane, at));
        }
        depth
    }

    /// Whether the light is behind the polygon.
    pub fn is_backlit(&self) -> bool {
        self.lift < 0.0
    }

    /// How far the polygon is from each sample, in the direction of the sky.
    #[inline(always)]
    pub fn distance<S: Simd>(&self, at: Wide3<S>) -> Wide<S> {
        self.depth(0, at) * (1.0 / self.lift.abs())
    }

    /// The samples whose rays go farther than `reach` before they meet the polygon.
    #[inline(always)]
    pub fn is_beyond<S: Simd>(&self, at: Wide3<S>, end: RayEnd, reach: f32) -> LaneMask {
        let depth = self.depth(0, at);
        let ray = Wide3::splat(depth.simd, end.towards) - at * splat(depth.simd, end.w);
        let least = (depth * end.w + self.lift.abs()) * reach;
        bits((ray.dot(ray) * depth * depth).simd_gt(least * least))
    }

    /// Where the ray from a sample meets the polygon.
    pub fn crossing(&self, at: Vec3A, end: RayEnd) -> Vec3A {
        let depth = self.planes.height(0, at);
        at + (end.towards - at * end.w) * (depth / (depth * end.w + self.lift.abs()))
    }
}

/// How far each of eight normals goes along a vector.
#[inline(always)]
fn along<S: Simd>([x, y, z]: [f32x8<S>; 3], vector: Vec3A) -> f32x8<S> {
    x * vector.x + y * vector.y + z * vector.z
}
