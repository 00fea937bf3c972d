//! The clusters that a sweep has still to visit, nearest first.
//!
//! A BSP tree orders its leafs from any eye so that lines from the eye only go onward. A sweep that follows
//! that order has most of the flow into a cluster in hand before it passes any of it on.

use crate::graph::Graph;
use brushwork_common::Bsp;
use brushwork_common::bsp::Child;
use glam::Vec3;

const ROOT: u32 = u32::MAX;
const WORD: usize = u64::BITS as usize;
/// A subtree of up to this many clusters is ranked all at once, which takes no decisions.
const TWIG_CLUSTERS: usize = 32;

/// A plane with clusters on both sides. The front side comes first in its pairs.
#[derive(Clone, Copy)]
struct Fork {
    normal: Vec3,
    dist: f32,
    branches: [u32; 2],
    clusters: [u32; 2],
}

impl Fork {
    /// How many of its clusters come before each branch.
    #[inline(always)]
    fn offsets(&self, eye: Vec3) -> [u32; 2] {
        let is_in_front = self.normal.dot(eye) >= self.dist;
        [self.clusters[1] * u32::from(!is_in_front), self.clusters[0] * u32::from(is_in_front)]
    }
}

/// The BSP tree, cut down to the splits between clusters.
///
/// Its branches are the clusters and then the forks, each fork directly before those under it.
pub(crate) struct ClusterTree {
    forks: Vec<Fork>,
    /// By branch: the fork above it.
    parents: Vec<u32>,
    /// By cluster: the largest branch that holds it and is small enough to rank at once.
    twigs: Vec<u32>,
}

impl ClusterTree {
    pub fn new(bsp: &Bsp, graph: &Graph) -> Self {
        let count = graph.cluster_count();
        let mut clusters: Vec<_> = (0..count as u32).map(|at| (at, graph.inner_point(at))).collect();
        let mut tree = ClusterTree {
            forks: Vec::with_capacity(count),
            parents: vec![ROOT; count],
            twigs: vec![0; count],
        };
        let mut pending = vec![(&mut clusters[..], bsp.models[0].root, None, None)];
        while let Some((clusters, at, above, twig)) = pending.pop() {
            let (normal, dist, children, split) = match (&*clusters, at) {
                ([], _) => continue,
                (&[(cluster, _)], _) => {
                    tree.parents[cluster as usize] = tree.attach(cluster, above);
                    tree.twigs[cluster as usize] = twig.unwrap_or(cluster);
                    continue;
                }
                // Several in one leaf may come in any order.
                (_, Child::Leaf(_)) => (Vec3::X, 0.0, [at; 2], clusters.len() / 2),
                (_, Child::Node(node)) => {
                    let node = &bsp.nodes[node as usize];
                    let plane = bsp.planes[node.plane as usize];
                    let split = partition(clusters, |(_, point)| plane.normal.dot(*point) >= plane.dist);
                    (plane.normal, plane.dist, node.children, split)
                }
            };
            if split == 0 || split == clusters.len() {
                pending.push((clusters, children[usize::from(split == 0)], above, twig));
                continue;
            }
            let branch = tree.parents.len() as u32;
            let twig = twig.or((clusters.len() <= TWIG_CLUSTERS).then_some(branch));
            let parent = tree.attach(branch, above);
            tree.parents.push(parent);
            let (front, back) = clusters.split_at_mut(split);
            tree.forks.push(Fork {
                normal,
                dist,
                branches: [0; 2],
                clusters: [split as u32, back.len() as u32],
            });
            pending.push((front, children[0], Some((branch, 0)), twig));
            pending.push((back, children[1], Some((branch, 1)), twig));
        }
        tree
    }

    /// Hangs a branch on one side of the fork above it, and gives that fork.
    fn attach(&mut self, branch: u32, above: Option<(u32, usize)>) -> u32 {
        let Some((parent, side)) = above else { return ROOT };
        self.forks[parent as usize - self.twigs.len()].branches[side] = branch;
        parent
    }
}

/// Moves the items that pass to the front, and counts them.
fn partition<T>(items: &mut [T], passes: impl Fn(&T) -> bool) -> usize {
    let mut passed = 0;
    for at in 0..items.len() {
        let passes = passes(&items[at]);
        items.swap(passed, at);
        passed += usize::from(passes);
    }
    passed
}

/// A queue of clusters. Its cost follows the clusters that it meets, not the size of the map.
pub(crate) struct Queue<'a> {
    tree: &'a ClusterTree,
    eye: Vec3,
    /// Counts the eyes so far.
    turn: u32,
    /// For each branch, the last turn that ranked it, and how many clusters then came before it.
    ranks: Vec<[u32; 2]>,
    by_rank: Vec<u32>,
    /// A bit for each waiting rank, and one for each word of those that is not zero.
    waiting: Vec<u64>,
    summary: Vec<u64>,
}

impl<'a> Queue<'a> {
    pub fn new(tree: &'a ClusterTree) -> Self {
        let clusters = tree.twigs.len();
        Queue {
            tree,
            eye: Vec3::ZERO,
            turn: 0,
            ranks: vec![[0; 2]; tree.parents.len()],
            by_rank: vec![0; clusters],
            waiting: vec![0; clusters.div_ceil(WORD)],
            summary: vec![0; clusters.div_ceil(WORD * WORD)],
        }
    }

    /// Starts again, when empty, from another eye.
    pub fn look_from(&mut self, eye: Vec3) {
        self.eye = eye;
        self.turn += 1;
    }

    /// Adds a cluster, unless it waits already.
    #[inline(always)]
    pub fn push(&mut self, cluster: u32) {
        let [turn, rank] = self.ranks[cluster as usize];
        let rank = if turn == self.turn { rank } else { self.rank(cluster) } as usize;
        self.by_rank[rank] = cluster;
        self.waiting[rank / WORD] |= 1 << (rank % WORD);
        self.summary[rank / (WORD * WORD)] |= 1 << (rank / WORD % WORD);
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<u32> {
        let (block, summary) = self.summary.iter_mut().enumerate().find(|(_, summary)| **summary != 0)?;
        let word = block * WORD + summary.trailing_zeros() as usize;
        let waiting = &mut self.waiting[word];
        let rank = word * WORD + waiting.trailing_zeros() as usize;
        *waiting &= *waiting - 1;
        *summary &= *summary - u64::from(*waiting == 0);
        Some(self.by_rank[rank])
    }

    /// Ranks all of a cluster's twig, and gives its own rank.
    fn rank(&mut self, cluster: u32) -> u32 {
        let (twig, first_fork) = (self.tree.twigs[cluster as usize] as usize, self.tree.twigs.len());
        self.rank_path(twig as u32);
        let (ranks, eye, turn) = (&mut self.ranks[..], self.eye, self.turn);
        if let Some(top) = twig.checked_sub(first_fork) {
            let [front, back] = self.tree.forks[top].clusters;
            for (fork, at) in self.tree.forks[top..top + (front + back - 1) as usize].iter().zip(twig..) {
                let [_, rank] = ranks[at];
                for (branch, offset) in fork.branches.into_iter().zip(fork.offsets(eye)) {
                    ranks[branch as usize] = [turn, rank + offset];
                }
            }
        }
        ranks[cluster as usize][1]
    }

    /// Climbs to a branch of known rank, adding the siblings that come first, and ranks the path.
    fn rank_path(&mut self, branch: u32) {
        let ClusterTree { forks, parents, twigs } = self.tree;
        let (mut at, mut rank) = (branch, 0);
        while let Some(known) = self.ranks.get_mut(at as usize) {
            if known[0] == self.turn {
                rank += known[1];
                break;
            }
            known[1] = rank;
            let parent = parents[at as usize];
            if parent != ROOT {
                let fork = &forks[parent as usize - twigs.len()];
                rank += fork.offsets(self.eye)[usize::from(fork.branches[1] == at)];
            }
            at = parent;
        }
        let mut below = branch;
        while below != at {
            let known = &mut self.ranks[below as usize];
            *known = [self.turn, rank - known[1]];
            below = parents[below as usize];
        }
    }
}
