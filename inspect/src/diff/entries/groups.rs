//! Gathering things into groups, a pair at a time.

use crate::survey::boxes::Boxes;
use brushwork_common::math::Bounds;
use std::collections::BTreeMap;

/// With more separate edits than this, none is held against each other one: the map is simply another.
pub(super) const MOST_COMPARED: usize = 200;

/// A union-find forest over the numbers below a count.
#[derive(Clone)]
pub(super) struct Groups {
    parents: Vec<usize>,
}

impl Groups {
    pub fn new(count: usize) -> Self {
        Self { parents: (0..count).collect() }
    }

    pub fn join(&mut self, one: usize, other: usize) {
        let (one, other) = (self.root(one), self.root(other));
        self.parents[one.max(other)] = one.min(other);
    }

    /// Joins those that have the same key.
    pub fn join_by_key<K: Ord>(&mut self, key_of: impl Fn(usize) -> Option<K>) {
        let mut firsts = BTreeMap::new();
        for member in 0..self.parents.len() {
            if let Some(key) = key_of(member) {
                self.join(*firsts.entry(key).or_insert(member), member);
            }
        }
    }

    /// Joins those whose boxes touch, and that `belong` together.
    pub fn join_touching(&mut self, boxes: &[Bounds], belong: impl Fn(usize, usize) -> bool) {
        let tree = Boxes::new(boxes.iter().copied());
        for (member, &bounds) in boxes.iter().enumerate() {
            for other in tree.touching(bounds) {
                if other < member && belong(member, other) {
                    self.join(member, other);
                }
            }
        }
    }

    /// The members of each group, all in rising order.
    pub fn into_lists(mut self) -> Vec<Vec<usize>> {
        let mut lists = BTreeMap::<_, Vec<_>>::new();
        for member in 0..self.parents.len() {
            lists.entry(self.root(member)).or_default().push(member);
        }
        lists.into_values().collect()
    }

    pub fn root(&mut self, mut member: usize) -> usize {
        while self.parents[member] != member {
            self.parents[member] = self.parents[self.parents[member]];
            member = self.parents[member];
        }
        member
    }
}
