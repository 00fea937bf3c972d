//! Union-find: which of some numbered things are connected.

/// Each member has its parent, and a root is its own.
#[derive(Clone)]
pub(crate) struct DisjointSets(Vec<u32>);

impl DisjointSets {
    pub fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    /// The lowest member of a member's set.
    pub fn find(&mut self, mut member: usize) -> usize {
        while self.0[member] as usize != member {
            self.0[member] = self.0[self.0[member] as usize];
            member = self.0[member] as usize;
        }
        member
    }

    pub fn are_joined(&mut self, a: usize, b: usize) -> bool {
        self.find(a) == self.find(b)
    }

    pub fn join(&mut self, members: [u32; 2]) {
        let [a, b] = members.map(|member| self.find(member as usize));
        self.0[a.max(b)] = a.min(b) as u32;
    }
}
