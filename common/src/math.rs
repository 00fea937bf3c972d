//! Planes, boxes and angles. Everything here gives the same bits on every platform.

use glam::DVec3;

/// The points `p` with `normal.dot(p) == dist`. The normal has length 1 and points to the front.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Plane {
    /// Points to the front.
    pub normal: DVec3,
    /// From the origin, along the normal.
    pub dist: f64,
}

impl Plane {
    /// How far a point lies in front.
    #[inline]
    pub fn height(&self, point: DVec3) -> f64 {
        self.normal.dot(point) - self.dist
    }

    /// The same plane, facing the other way.
    #[inline]
    #[must_use]
    pub fn flipped(&self) -> Self {
        Self { normal: -self.normal, dist: -self.dist }
    }

    /// The axis that the normal lies on, if it lies exactly on one.
    #[inline]
    pub fn axis(&self) -> Option<usize> {
        let on = |axis: usize| self.normal[(axis + 1) % 3] == 0.0 && self.normal[(axis + 2) % 3] == 0.0;
        (0..3).find(|&axis| on(axis))
    }
}

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The lowest corner.
    pub min: DVec3,
    /// The highest corner.
    pub max: DVec3,
}

impl Default for Bounds {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl Bounds {
    /// The box that holds nothing.
    pub const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    /// The least box around some points.
    #[inline]
    pub fn of(points: impl IntoIterator<Item = DVec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, point| bounds.union(&Self { min: point, max: point }))
    }

    /// Whether it holds no point.
    pub fn is_empty(&self) -> bool {
        self.min.cmpgt(self.max).any()
    }

    /// The least box around both.
    #[inline]
    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The box moved outward on every side.
    #[inline]
    #[must_use]
    pub fn grown(&self, margin: f64) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// Whether a point lies inside or on it.
    #[inline]
    pub fn contains(&self, point: DVec3) -> bool {
        (self.min.cmple(point) & point.cmple(self.max)).all()
    }

    /// Whether two boxes overlap or touch.
    #[inline]
    pub fn touches(&self, other: &Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    /// Its middle.
    #[inline]
    pub fn centre(&self) -> DVec3 {
        (self.min + self.max) * 0.5
    }

    /// The lengths of its sides.
    #[inline]
    pub fn size(&self) -> DVec3 {
        self.max - self.min
    }
}

/// The sine and cosine of an angle in degrees, exact at multiples of 90.
pub fn sin_cos_degrees(degrees: f64) -> (f64, f64) {
    match degrees.rem_euclid(360.0) {
        0.0 | 360.0 => (0.0, 1.0),
        90.0 => (1.0, 0.0),
        180.0 => (0.0, -1.0),
        270.0 => (-1.0, 0.0),
        turn => libm::sincos(turn.to_radians()),
    }
}

/// The unit vector at a yaw about the z axis and an elevation above the horizon, in degrees.
pub fn direction(yaw: f64, elevation: f64) -> DVec3 {
    let ((sin_yaw, cos_yaw), (up, level)) = (sin_cos_degrees(yaw), sin_cos_degrees(elevation));
    DVec3::new(cos_yaw * level, sin_yaw * level, up)
}

/// The `index`th of `count` unit vectors that cover the sphere evenly, from the top down.
pub fn spiral_direction(index: usize, count: usize) -> DVec3 {
    const GOLDEN_ANGLE: f64 = 2.399_963_229_728_653;
    let z = 1.0 - (2 * index + 1) as f64 / count as f64;
    let ((sin, cos), radius) = (libm::sincos(GOLDEN_ANGLE * index as f64), (1.0 - z * z).sqrt());
    DVec3::new(cos * radius, sin * radius, z)
}

/// A polygon's area times the normal of the side from which it winds clockwise, as Quake's faces do.
#[inline]
pub fn area_vector(points: &[DVec3]) -> DVec3 {
    (2..points.len()).map(|i| (points[i] - points[0]).cross(points[i - 1] - points[0])).sum::<DVec3>() * 0.5
}

/// The mean of a polygon's corners.
#[inline]
pub fn centre(points: &[DVec3]) -> DVec3 {
    points.iter().sum::<DVec3>() / points.len() as f64
}
