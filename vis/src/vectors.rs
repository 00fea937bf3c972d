//! Eight vectors at a time.

use crate::outline::{LANES, Lanes, load};
use fearless_simd::{f32x8, prelude::*};
use glam::Vec3;

/// Their x, y and z.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Vectors(pub [Lanes; 3]);

impl Vectors {
    /// One vector in every lane.
    #[inline(always)]
    pub fn splat(v: Vec3) -> Self {
        Vectors([[v.x; LANES], [v.y; LANES], [v.z; LANES]])
    }

    #[inline(always)]
    pub fn plus<S: Simd>(&self, simd: S, other: &Self) -> Self {
        let ([x, y, z], [a, b, c]) = (&self.0, &other.0);
        let sum =
            [load(simd, x) + load(simd, a), load(simd, y) + load(simd, b), load(simd, z) + load(simd, c)];
        Vectors([sum[0].into(), sum[1].into(), sum[2].into()])
    }

    #[inline(always)]
    pub fn minus<S: Simd>(&self, simd: S, other: &Self) -> Self {
        let ([x, y, z], [a, b, c]) = (&self.0, &other.0);
        let rest =
            [load(simd, x) - load(simd, a), load(simd, y) - load(simd, b), load(simd, z) - load(simd, c)];
        Vectors([rest[0].into(), rest[1].into(), rest[2].into()])
    }

    #[inline(always)]
    pub fn dot<S: Simd>(&self, simd: S, v: Vec3) -> f32x8<S> {
        load(simd, &self.0[0]) * v.x + load(simd, &self.0[1]) * v.y + load(simd, &self.0[2]) * v.z
    }

    #[inline(always)]
    pub fn dot_each<S: Simd>(&self, simd: S, other: &Self) -> f32x8<S> {
        let ([x, y, z], [a, b, c]) = (&self.0, &other.0);
        load(simd, x) * load(simd, a) + load(simd, y) * load(simd, b) + load(simd, z) * load(simd, c)
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, v: Vec3) {
        (self.0[0][lane], self.0[1][lane], self.0[2][lane]) = v.into();
    }
}
