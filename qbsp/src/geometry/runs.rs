//! Lists that several threads build in parts.

use rayon::prelude::*;

/// The items in a run, but for one that an append has cut short.
const RUN: usize = 64;

/// A list that is never copied while it grows, not even when another thread's is appended.
pub(crate) struct Runs<T> {
    earlier: Vec<Vec<T>>,
    /// How many items those hold.
    start: usize,
    latest: Vec<T>,
}

impl<T> Default for Runs<T> {
    fn default() -> Self {
        Self { earlier: vec![], start: 0, latest: vec![] }
    }
}

impl<T> Runs<T> {
    #[inline]
    pub fn len(&self) -> usize {
        self.start + self.latest.len()
    }

    #[inline]
    pub fn push(&mut self, item: T) {
        if self.latest.len() == self.latest.capacity() {
            self.go_on_with(Vec::with_capacity(RUN));
        }
        self.latest.push(item);
    }

    pub fn pop(&mut self) -> Option<T> {
        if self.latest.is_empty() {
            self.latest = self.earlier.pop()?;
            self.start -= self.latest.len();
        }
        self.latest.pop()
    }

    /// Quick near the end.
    #[inline]
    pub fn at(&mut self, index: usize) -> &mut T {
        let (mut run, mut start) = (&mut self.latest, self.start);
        let mut earlier = self.earlier.iter_mut();
        while index < start {
            run = earlier.next_back().expect("the runs hold all before the start");
            start -= run.len();
        }
        &mut run[index - start]
    }

    pub fn append(&mut self, later: Self) {
        for run in later.earlier.into_iter().chain([later.latest]) {
            self.go_on_with(run);
        }
    }

    fn go_on_with(&mut self, run: Vec<T>) {
        let done = std::mem::replace(&mut self.latest, run);
        if !done.is_empty() {
            self.start += done.len();
            self.earlier.push(done);
        }
    }

    pub fn into_vec(mut self) -> Vec<T> {
        self.earlier.push(self.latest);
        joined(self.earlier)
    }
}

impl<A, B> Runs<(A, B)> {
    pub fn unzip(self) -> (Vec<A>, Vec<B>) {
        let mut lists = (Vec::with_capacity(self.len()), Vec::with_capacity(self.len()));
        for run in self.earlier.into_iter().chain([self.latest]) {
            lists.extend(run);
        }
        lists
    }
}

/// All that `add` appends for each item, in order. Unlike a parallel `flat_map`, it copies that only once.
pub(crate) fn gather<I: ParallelIterator, T: Send>(
    items: I,
    add: impl Fn(I::Item, &mut Runs<T>) + Sync,
) -> Vec<T> {
    let add = |mut runs, item| {
        add(item, &mut runs);
        runs
    };
    let both = |mut first: Runs<T>, second| {
        first.append(second);
        first
    };
    items.fold(Runs::default, add).reduce(Runs::default, both).into_vec()
}

fn joined<T>(parts: Vec<Vec<T>>) -> Vec<T> {
    let mut all = Vec::with_capacity(parts.iter().map(Vec::len).sum());
    for mut part in parts {
        all.append(&mut part);
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_act_as_one_list() {
        let (mut first, mut second) = (Runs::default(), Runs::default());
        (0..100).for_each(|item| first.push(item));
        (100..170).for_each(|item| second.push(item));
        first.append(second);
        assert!((0..170).all(|index| *first.at(index) == index));
        assert!((90..170).rev().all(|item| first.pop() == Some(item)));
        first.push(90);
        assert_eq!(first.into_vec(), Vec::from_iter(0..=90));
    }
}
