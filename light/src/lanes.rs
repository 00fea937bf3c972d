//! Sixteen samples side by side. Only exactly rounded operations are used, so that every SIMD level
//! gives the same bits.

use crate::box3::Box3;
use fearless_simd::{f32x16, mask32x16, prelude::*};
use glam::{Vec3A, Vec4};
use std::ops::{Add, Mul, Sub};

pub(crate) const LANES: usize = 16;

/// Stands in for a divisor of zero.
pub(crate) const TINY: f32 = 1e-12;

/// One bit a lane.
pub(crate) type LaneMask = u16;

/// A number in each lane.
pub(crate) type Wide<S> = f32x16<S>;

/// A [`Wide`] in memory. It asks for no alignment, because aligned allocations are slow.
#[derive(Clone, Copy, Default)]
pub(crate) struct Lanes(pub [f32; LANES]);

impl Lanes {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Wide<S> {
        Wide::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, value: Wide<S>) {
        value.store_array(&mut self.0);
    }

    /// Adds the lanes in one order at every SIMD level.
    #[inline(always)]
    pub fn sum(&self) -> f32 {
        let [a, b, c, d] = [0, 4, 8, 12].map(|lane| Vec4::from_slice(&self.0[lane..]));
        let [x, y, z, w] = ((a + c) + (b + d)).to_array();
        (x + z) + (y + w)
    }
}

/// A [`Wide3`] in memory.
#[derive(Clone, Copy, Default)]
pub(crate) struct Lanes3(pub [Lanes; 3]);

impl Lanes3 {
    /// Up to sixteen vectors, and zero in the other lanes.
    pub fn of(vectors: &[Vec3A]) -> Self {
        let mut lanes = Self::default();
        for (lane, &vector) in vectors.iter().enumerate() {
            lanes.set(lane, vector);
        }
        lanes
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Wide3<S> {
        Wide3 { x: self.0[0].load(simd), y: self.0[1].load(simd), z: self.0[2].load(simd) }
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, value: Wide3<S>) {
        self.0[0].store(value.x);
        self.0[1].store(value.y);
        self.0[2].store(value.z);
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> Vec3A {
        Vec3A::new(self.0[0].0[lane], self.0[1].0[lane], self.0[2].0[lane])
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, value: Vec3A) {
        [self.0[0].0[lane], self.0[1].0[lane], self.0[2].0[lane]] = value.to_array();
    }
}

/// A vector in each lane.
#[derive(Clone, Copy)]
pub(crate) struct Wide3<S: Simd> {
    pub x: Wide<S>,
    pub y: Wide<S>,
    pub z: Wide<S>,
}

impl<S: Simd> Wide3<S> {
    #[inline(always)]
    pub fn splat(simd: S, vector: impl Into<[f32; 3]>) -> Self {
        let [x, y, z] = vector.into();
        Self { x: splat(simd, x), y: splat(simd, y), z: splat(simd, z) }
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> Wide<S> {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    /// The dot product with one vector for all lanes.
    #[inline(always)]
    pub fn along(self, vector: impl Into<[f32; 3]>) -> Wide<S> {
        let [x, y, z] = vector.into();
        self.x * x + self.y * y + self.z * z
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }

    #[inline(always)]
    pub fn normalized(self) -> Self {
        self * (splat(self.x.simd, 1.0) / self.dot(self).max(TINY).sqrt())
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        Self { x: self.x.abs(), y: self.y.abs(), z: self.z.abs() }
    }

    #[inline(always)]
    pub fn largest_magnitude(self) -> Wide<S> {
        self.x.abs().max(self.y.abs()).max(self.z.abs())
    }

    /// This vector in the lanes of `mask`, and `other` in the rest.
    #[inline(always)]
    pub fn or(self, mask: LaneMask, other: Self) -> Self {
        Self {
            x: pick(mask, self.x, other.x),
            y: pick(mask, self.y, other.y),
            z: pick(mask, self.z, other.z),
        }
    }

    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        Self { x: self.x.min(other.x), y: self.y.min(other.y), z: self.z.min(other.z) }
    }

    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        Self { x: self.x.max(other.x), y: self.y.max(other.y), z: self.z.max(other.z) }
    }

    #[inline(always)]
    pub fn least(self) -> Vec3A {
        Vec3A::new(self.x.reduce_min(), self.y.reduce_min(), self.z.reduce_min())
    }

    #[inline(always)]
    pub fn greatest(self) -> Vec3A {
        Vec3A::new(self.x.reduce_max(), self.y.reduce_max(), self.z.reduce_max())
    }

    /// The box around the lanes of `mask`.
    #[inline(always)]
    pub fn bounds(self, mask: LaneMask) -> Box3 {
        let high = Self::splat(self.x.simd, Box3::EMPTY.min);
        let low = Self::splat(self.x.simd, Box3::EMPTY.max);
        Box3 { min: self.or(mask, high).least(), max: self.or(mask, low).greatest() }
    }
}

impl<S: Simd> Add for Wide3<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl<S: Simd> Sub for Wide3<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

impl<S: Simd> Mul<Wide<S>> for Wide3<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, scale: Wide<S>) -> Self {
        Self { x: self.x * scale, y: self.y * scale, z: self.z * scale }
    }
}

#[inline(always)]
pub(crate) fn splat<S: Simd>(simd: S, value: f32) -> Wide<S> {
    Wide::splat(simd, value)
}

#[inline(always)]
pub(crate) fn bits<S: Simd>(mask: mask32x16<S>) -> LaneMask {
    mask.to_bitmask() as LaneMask
}

/// `yes` in the lanes of `mask`, and `no` in the rest.
#[inline(always)]
pub(crate) fn pick<S: Simd>(mask: LaneMask, yes: Wide<S>, no: Wide<S>) -> Wide<S> {
    mask32x16::from_bitmask(yes.simd, mask.into()).select(yes, no)
}

/// The set bits of a mask, lowest first.
#[inline(always)]
pub(crate) fn ones(mask: impl Into<u64>) -> impl Iterator<Item = usize> {
    let mut rest: u64 = mask.into();
    std::iter::from_fn(move || {
        if rest == 0 {
            return None;
        }
        let lane = rest.trailing_zeros() as usize;
        rest &= rest - 1;
        Some(lane)
    })
}
