//! Which of a game's hulls hold a brush. Hull 0 is the drawn one, and the rest are clip hulls.

/// Bit `n` stands for hull `n`, as in the `_hulls` key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct HullSet(pub u8);

impl HullSet {
    pub const ALL: Self = Self(u8::MAX);
    pub const DRAWN: Self = Self(1);
    pub const CLIP: Self = Self(!Self::DRAWN.0);

    pub fn holds(self, hull: usize) -> bool {
        self.0 >> hull & 1 != 0
    }

    pub fn intersection(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    /// The set of the first `count` hulls.
    pub fn first(count: usize) -> Self {
        Self(((1_u32 << count) - 1) as u8)
    }

    pub fn has_clip_hull(self) -> bool {
        self.intersection(Self::CLIP).0 != 0
    }
}
