//! How far sides are moved out, so that a gap from rounding is closed in the geometry itself.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) enum Growth {
    /// Closes every gap under 0.01 units, even after welding has widened it.
    #[default]
    Rounding,
    /// Closes every gap under 0.2 units. Other compilers overlook those, so finished maps have them.
    Hairline,
}

impl Growth {
    pub const fn distance(self) -> f64 {
        match self {
            Self::Rounding => 1.0 / 64.0,
            Self::Hairline => 0.1,
        }
    }

    /// How far from a brush a point is sure to be outside its grown sides.
    pub const fn clearance(self) -> f64 {
        1.5 * self.distance()
    }
}
