//! A set of contents, for a point so near to a surface that it may be in either.

use brushwork_common::game::{Contents, ContentsMask};

/// Flowing water as water.
pub(crate) fn without_current(contents: Contents) -> Contents {
    if contents.mask().contains(ContentsMask::WATER) { Contents::WATER } else { contents }
}

/// Bit N stands for the contents numbered -N. The last bit stands for all beyond.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct ContentsSet(u32);

impl ContentsSet {
    pub fn of(contents: Contents) -> Self {
        Self(1 << contents.0.unsigned_abs().min(u32::BITS - 1))
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn has(self, contents: Contents) -> bool {
        self.0 & Self::of(contents).0 != 0
    }

    pub fn members(self) -> impl Iterator<Item = Contents> {
        let bits = 0..u32::BITS - self.0.leading_zeros();
        bits.map(|bit| Contents(-(bit as i32))).filter(move |&contents| self.has(contents))
    }

    pub fn names(self) -> String {
        self.members().map(Contents::name).collect::<Vec<_>>().join(" or ")
    }
}

impl FromIterator<Contents> for ContentsSet {
    fn from_iter<T: IntoIterator<Item = Contents>>(members: T) -> Self {
        members.into_iter().map(Self::of).fold(Self::default(), Self::union)
    }
}
