//! Boxes.

use glam::Vec3A;

/// An axis-aligned box in single precision.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Box3 {
    pub min: Vec3A,
    pub max: Vec3A,
}

impl Box3 {
    /// Beyond any map, and still finite when it is squared.
    pub const FAR: f32 = 1e18;
    pub const EMPTY: Self = Self { min: Vec3A::splat(Self::FAR), max: Vec3A::splat(-Self::FAR) };

    #[inline(always)]
    pub fn around(centre: Vec3A, half: Vec3A) -> Self {
        Self { min: centre - half, max: centre + half }
    }

    #[inline(always)]
    pub fn point(at: Vec3A) -> Self {
        Self { min: at, max: at }
    }

    pub fn of(points: impl IntoIterator<Item = Vec3A>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, at| bounds.union(Self::point(at)))
    }

    #[inline(always)]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// All sums of a point of each box.
    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        Self { min: self.min + other.min, max: self.max + other.max }
    }

    #[inline(always)]
    pub fn grown(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    #[inline(always)]
    pub fn centre(self) -> Vec3A {
        (self.min + self.max) * 0.5
    }

    #[inline(always)]
    pub fn half(self) -> Vec3A {
        (self.max - self.min) * 0.5
    }

    pub fn touches(self, other: Self) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }

    /// The distance between the nearest points of two boxes.
    pub fn gap_to(self, other: Self) -> f32 {
        (self.min - other.max).max(other.min - self.max).max(Vec3A::ZERO).length()
    }

    /// Half of its surface area.
    pub fn area(self) -> f32 {
        let size = (self.max - self.min).max(Vec3A::ZERO);
        size.x * size.y + size.z * (size.x + size.y)
    }
}
