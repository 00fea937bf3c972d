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

/// A cluster or a subtree of clusters.
#[derive(Clone, Copy, Default)]
struct Subtree {
    /// With `dist`, the plane between it and its sibling.
    normal: Vec3,
    dist: f32,
    in_front: bool,
    sibling_clusters: u32,
    parent: u32,
}

/// The BSP tree, cut down to the splits between clusters. The clusters are its first branches.
pub(crate) struct ClusterTree {
    branches: Vec<Subtree>,
}

impl ClusterTree {
    pub fn new(bsp: &Bsp, graph: &Graph) -> Self {
        let count = graph.cluster_count();
        let mut clusters: Vec<_> = (0..count as u32).map(|at| (at, graph.inner_point(at))).collect();
        let mut branches = vec![Subtree::default(); count];
        let mut pending =
            vec![(&mut clusters[..], bsp.models[0].root, Subtree { parent: ROOT, ..Subtree::default() })];
        while let Some((clusters, at, branch)) = pending.pop() {
            let (normal, dist, children, split) = match (&*clusters, at) {
                ([], _) => continue,
                ([(cluster, _)], _) => {
                    branches[*cluster as usize] = branch;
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
                pending.push((clusters, children[usize::from(split == 0)], branch));
                continue;
            }
            let parent = branches.len() as u32;
            branches.push(branch);
            let (front, back) = clusters.split_at_mut(split);
            let ahead = Subtree { normal, dist, in_front: true, sibling_clusters: back.len() as u32, parent };
            let behind = Subtree { in_front: false, sibling_clusters: split as u32, ..ahead };
            pending.extend([(front, children[0], ahead), (back, children[1], behind)]);
        }
        ClusterTree { branches }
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
    branches: &'a [Subtree],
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
        let clusters = tree.branches.len().div_ceil(2);
        Queue {
            branches: &tree.branches,
            eye: Vec3::ZERO,
            turn: 0,
            ranks: vec![[0; 2]; tree.branches.len()],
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

    #[inline(always)]
    pub fn push(&mut self, cluster: u32) {
        let [turn, rank] = self.ranks[cluster as usize];
        let rank = if turn == self.turn { rank } else { self.rank(cluster) } as usize;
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

    /// Climbs to a branch of known rank, adding the siblings that come first, and ranks the path.
    fn rank(&mut self, cluster: u32) -> u32 {
        let (mut at, mut rank) = (cluster, 0);
        while let Some(known) = self.ranks.get_mut(at as usize) {
            if known[0] == self.turn {
                rank += known[1];
                break;
            }
            let branch = &self.branches[at as usize];
            let later = (branch.normal.dot(self.eye) >= branch.dist) != branch.in_front;
            known[1] = rank;
            rank += branch.sibling_clusters * u32::from(later);
            at = branch.parent;
        }
        let mut below = cluster;
        while below != at {
            let known = &mut self.ranks[below as usize];
            *known = [self.turn, rank - known[1]];
            below = self.branches[below as usize].parent;
        }
        self.by_rank[rank as usize] = cluster;
        rank
    }
}
