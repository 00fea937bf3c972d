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
    pub fn with_capacity(capacity: usize) -> Self {
        Tray { slots: Vec::with_capacity(capacity), len: 0 }
    }

    #[inline(always)]
    pub fn push(&mut self, item: T) {
        *self.next_slot() = item;
        self.keep(1);
    }

    /// The slot after the last item, to be filled in place and then kept or not.
    #[inline(always)]
    pub fn next_slot(&mut self) -> &mut T {
        if self.len >= self.slots.len() {
            self.grow(1);
        }
        &mut self.slots[self.len]
    }

    /// Adds some items, to be overwritten.
    #[inline(always)]
    pub fn lengthen(&mut self, count: usize) {
        self.refill(self.len + count);
    }

    #[inline(always)]
    pub fn keep(&mut self, count: usize) {
        self.len += count;
    }

    /// Makes the list this long, for all its items to be overwritten.
    #[inline(always)]
    pub fn refill(&mut self, len: usize) -> &mut [T] {
        if len > self.slots.len() {
            self.grow(len - self.slots.len());
        }
        self.len = len;
        &mut self.slots[..len]
    }

    #[cold]
    fn grow(&mut self, count: usize) {
        self.slots.resize(self.slots.len() + count + GROWTH, T::default());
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
