//! Eight vectors at a time.

use crate::outline::{Lanes, load};
use fearless_simd::{f32x8, prelude::*};
use glam::Vec3;

/// Their x, y and z.
#[derive(Clone, Copy, Default)]
pub(crate) struct Vectors(pub [Lanes; 3]);

impl Vectors {
    #[inline(always)]
    pub fn in_plane<S: Simd>(simd: S, [a, b]: [Vec3; 2], x: &Lanes, y: &Lanes) -> Self {
        let (x, y) = (load(simd, x), load(simd, y));
        Vectors([(x * a.x + y * b.x).into(), (x * a.y + y * b.y).into(), (x * a.z + y * b.z).into()])
    }

    #[inline(always)]
    pub fn moved<S: Simd>(&self, simd: S, by: Vec3) -> Self {
        let [x, y, z] = &self.0;
        Vectors([(load(simd, x) + by.x).into(), (load(simd, y) + by.y).into(), (load(simd, z) + by.z).into()])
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
    pub fn get(&self, lane: usize) -> Vec3 {
        Vec3::new(self.0[0][lane], self.0[1][lane], self.0[2][lane])
    }
}
