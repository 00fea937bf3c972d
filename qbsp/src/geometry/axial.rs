//! Boxes and the planes along their sides, which most of a map is made of.

use brushwork_common::math::Bounds;
use glam::DVec3;

/// One of the six ways along an axis: the axis, plus [`Way::NEGATIVE`] if it runs against it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Way(u8);

impl Way {
    const NEGATIVE: u8 = 4;

    /// `None` for a vector that is not along an axis.
    #[inline]
    pub fn of(vector: DVec3) -> Option<Self> {
        let signs =
            vector.cmpgt(DVec3::ZERO).bitmask() | vector.cmplt(DVec3::ZERO).bitmask() << Self::NEGATIVE;
        if signs.is_power_of_two() { Some(Self(signs.trailing_zeros() as u8)) } else { None }
    }

    #[inline]
    pub fn axis(self) -> usize {
        usize::from(self.0 % Self::NEGATIVE)
    }

    #[inline]
    pub fn reversed(self) -> Self {
        Self(self.0 ^ Self::NEGATIVE)
    }
}

/// A box, as how far it reaches each [`Way`]. An axial plane is held against it without any branch.
#[derive(Clone, Copy)]
pub(crate) struct Reaches([f64; 8]);

impl Reaches {
    #[inline]
    pub fn of(Bounds { min, max }: &Bounds) -> Self {
        Self([max.x, max.y, max.z, 0.0, -min.x, -min.y, -min.z, 0.0])
    }

    #[inline]
    pub fn bounds(&self) -> Bounds {
        Bounds { min: -DVec3::from_slice(&self.0[Way::NEGATIVE.into()..]), max: DVec3::from_slice(&self.0) }
    }

    /// The corners of the side that faces one way, clockwise from outside.
    pub fn side(mut self, way: Way) -> [DVec3; 4] {
        self[way.reversed()] = -self[way];
        let Bounds { min, max } = self.bounds();
        let first = (way.axis() + if way.0 < Way::NEGATIVE { 2 } else { 1 }) % 3;
        let (mut second, mut fourth) = (min.to_array(), max.to_array());
        std::mem::swap(&mut second[first], &mut fourth[first]);
        [min, second.into(), max, fourth.into()]
    }
}

impl std::ops::Index<Way> for Reaches {
    type Output = f64;

    #[inline]
    fn index(&self, way: Way) -> &f64 {
        &self.0[usize::from(way.0 % 8)]
    }
}

impl std::ops::IndexMut<Way> for Reaches {
    #[inline]
    fn index_mut(&mut self, way: Way) -> &mut f64 {
        &mut self.0[usize::from(way.0 % 8)]
    }
}
