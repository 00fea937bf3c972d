//! A list that can be filtered as it is filled, without a branch.

use std::ops::{Deref, DerefMut};

/// How many slots are added at a time.
const GROWTH: usize = 32;

#[derive(Default)]
pub(crate) struct Tray<T> {
    slots: Vec<T>,
    len: usize,
}

impl<T: Clone + Default> Tray<T> {
    /// Always writes the item, and counts it only if it is wanted.
    #[inline(always)]
    pub fn push_if(&mut self, wanted: bool, item: T) {
        *self.next_slot() = item;
        self.keep_if(wanted);
    }

    /// The slot after the last item, to be filled in place and then kept or not.
    #[inline(always)]
    pub fn next_slot(&mut self) -> &mut T {
        if self.len >= self.slots.len() {
            self.grow();
        }
        &mut self.slots[self.len]
    }

    #[inline(always)]
    pub fn keep_if(&mut self, wanted: bool) {
        self.len += usize::from(wanted);
    }

    #[cold]
    fn grow(&mut self) {
        self.slots.resize(self.len + GROWTH, T::default());
    }

    #[inline(always)]
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.len = 0;
    }
}

impl<T> Deref for Tray<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.slots[..self.len]
    }
}

impl<T> DerefMut for Tray<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.slots[..self.len]
    }
}
