//! The lamps and the occluders that one of two bakes has and the other lacks.

use super::memory::{LampMemory, StoredBox};
use crate::box3::Box3;
use crate::bvh::Bvh;
use crate::shaft::Shaft;
use fearless_simd::{Level as SimdLevel, dispatch};
use std::cmp::Ordering;

/// A changed occluder's box is grown by this much. The shaft that is tried against it may be longer than the
/// one that was traced, and so round otherwise.
const MARGIN: f32 = 0.25;

/// Things that came or went, in a tree of the boxes that they can affect.
pub(super) struct Changed<T> {
    items: Vec<T>,
    tree: Bvh,
    simd: SimdLevel,
}

impl Changed<LampMemory> {
    /// Both lists are in the order of their prints.
    pub fn lamps(before: &[LampMemory], now: &[LampMemory], simd: SimdLevel) -> Self {
        let items = in_one_alone(before, now, |lamp| lamp.print);
        let reach = items.iter().map(|lamp| Box3::point(lamp.origin.into()).grown(lamp.range));
        Self { tree: Bvh::new(reach), items, simd }
    }
}

impl Changed<Box3> {
    /// Both lists are in the order of their prints.
    pub fn occluders(before: &[(u64, StoredBox)], now: &[(u64, StoredBox)], simd: SimdLevel) -> Self {
        let changed = in_one_alone(before, now, |&(print, _)| print);
        let items: Vec<_> = changed.into_iter().map(|(_, bounds)| Box3::from(bounds).grown(MARGIN)).collect();
        Self { tree: Bvh::new(items.iter().copied()), items, simd }
    }

    /// Whether any lies on a way from one box to another.
    pub fn any_between(&self, from: Box3, to: Box3) -> bool {
        self.any(Shaft::new(from, to), &mut |_| true)
    }
}

impl<T> Changed<T> {
    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    /// Whether any that the shaft touches passes a test.
    pub fn any(&self, shaft: Shaft, test: &mut dyn FnMut(&T) -> bool) -> bool {
        dispatch!(self.simd, simd => any_in(simd, self, shaft, test))
    }
}

#[inline(always)]
fn any_in<S: fearless_simd::Simd, T>(
    simd: S,
    changed: &Changed<T>,
    shaft: Shaft,
    test: &mut dyn FnMut(&T) -> bool,
) -> bool {
    for number in changed.tree.walk(simd, shaft) {
        if test(&changed.items[number]) {
            return true;
        }
    }
    false
}

/// What is left of two sorted lists once equal items are paired off.
fn in_one_alone<T: Copy>(mut first: &[T], mut second: &[T], key: impl Fn(&T) -> u64) -> Vec<T> {
    let mut left = vec![];
    while let ([a, after_a @ ..], [b, after_b @ ..]) = (first, second) {
        match key(a).cmp(&key(b)) {
            Ordering::Less => {
                left.push(*a);
                first = after_a;
            }
            Ordering::Greater => {
                left.push(*b);
                second = after_b;
            }
            Ordering::Equal => (first, second) = (after_a, after_b),
        }
    }
    [&left, first, second].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_second_copy_is_a_change() {
        assert_eq!(in_one_alone(&[1, 2, 2, 5], &[2, 3, 5, 5, 7], |&number| number), [1, 2, 3, 5, 7]);
    }
}
