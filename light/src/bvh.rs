//! A tree of boxes with sixteen children a node, and the walk of a shaft through it.

use crate::box3::Box3;
use crate::lanes::{LANES, LaneMask, Lanes, ones};
use crate::shaft::{BoxLanes, Shaft};
use fearless_simd::prelude::*;
use glam::Vec3A;
use rayon::prelude::*;
use smallvec::SmallVec;

const BINS: usize = 12;
/// Below this level groups are halved by count, which bounds the depth.
const BALANCED_FROM: usize = 7;
const MAX_DEPTH: usize = 16;
/// A subtree of more items than this is worth building on several threads.
pub(crate) const PARALLEL_FROM: usize = 1000;

#[derive(Clone)]
#[repr(align(64))]
struct BvhNode {
    boxes: BoxLanes,
    children: [u32; LANES],
    /// The children that are the caller's boxes, not nodes.
    items: LaneMask,
}

pub(crate) struct Bvh {
    nodes: Vec<BvhNode>,
}

type NumberedBox = (Box3, u32);

impl Bvh {
    pub fn new(boxes: impl IntoIterator<Item = Box3>) -> Self {
        let mut items: Vec<NumberedBox> = boxes.into_iter().zip(0..).collect();
        Self { nodes: build(BoxGroup::new(&mut items), 0) }
    }

    /// The boxes that a shaft touches.
    #[inline(always)]
    pub fn walk<S: Simd>(&self, simd: S, shaft: Shaft) -> ShaftWalk<'_, S> {
        let node = &self.nodes[0];
        let pending = shaft.touches(simd, &node.boxes);
        ShaftWalk { simd, nodes: &self.nodes, shaft, node, pending, above: [(node, 0); MAX_DEPTH], depth: 0 }
    }
}

pub(crate) struct ShaftWalk<'a, S> {
    simd: S,
    nodes: &'a [BvhNode],
    shaft: Shaft,
    node: &'a BvhNode,
    /// The children of `node` that the shaft touches and that are still to be visited.
    pending: LaneMask,
    /// The nodes to go back to, each with its pending children.
    above: [(&'a BvhNode, LaneMask); MAX_DEPTH],
    depth: usize,
}

impl<S: Simd> Iterator for ShaftWalk<'_, S> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        // The remainders change no index; they spare this innermost loop its bounds checks.
        loop {
            if self.pending == 0 {
                self.depth = self.depth.checked_sub(1)?;
                (self.node, self.pending) = self.above[self.depth % MAX_DEPTH];
            }
            let lane = self.pending.trailing_zeros() as usize % LANES;
            let child = self.node.children[lane];
            self.pending &= self.pending - 1;
            if self.node.items >> lane & 1 != 0 {
                return Some(child as usize);
            }
            self.above[self.depth % MAX_DEPTH] = (self.node, self.pending);
            self.depth += usize::from(self.pending != 0);
            self.node = &self.nodes[child as usize];
            self.pending = self.shaft.touches(self.simd, &self.node.boxes);
        }
    }
}

struct BoxGroup<'a> {
    items: &'a mut [NumberedBox],
    bounds: Box3,
}

impl<'a> BoxGroup<'a> {
    fn new(items: &'a mut [NumberedBox]) -> Self {
        Self { bounds: items.iter().fold(Box3::EMPTY, |all, item| all.union(item.0)), items }
    }

    fn split(self, balanced: bool) -> [Self; 2] {
        let centres = Box3::of(self.items.iter().map(|item| item.0.centre()));
        let middle = if balanced { None } else { partition_by_area(self.items, centres) };
        let (low, high) = self.items.split_at_mut(middle.unwrap_or(self.items.len() / 2));
        [Self::new(low), Self::new(high)]
    }
}

/// The boxes whose centres fall in one slice of a group.
#[derive(Clone, Copy)]
struct Bin {
    bounds: Box3,
    count: f32,
}

impl Bin {
    const EMPTY: Self = Self { bounds: Box3::EMPTY, count: 0.0 };

    fn merged(self, other: Self) -> Self {
        Self { bounds: self.bounds.union(other.bounds), count: self.count + other.count }
    }

    fn cost(self) -> f32 {
        self.bounds.area() * self.count
    }
}

/// Splits where the surface area heuristic is least, and returns the size of the first part.
fn partition_by_area(items: &mut [NumberedBox], centres: Box3) -> Option<usize> {
    // The highest centre must fall just inside the last bin, and a flat group must not divide by zero.
    const INSIDE: f32 = 0.01;
    const FLATTEST: f32 = 1e-3;
    let scale = (BINS as f32 - INSIDE) / (centres.max - centres.min).max(Vec3A::splat(FLATTEST));
    let bins_of = |item: &NumberedBox| ((item.0.centre() - centres.min) * scale).as_uvec3().to_array();
    let mut bins = [[Bin::EMPTY; BINS]; 3];
    for item in items.iter() {
        for (axis, bin) in bins_of(item).into_iter().enumerate() {
            let bin = &mut bins[axis][(bin as usize).min(BINS - 1)];
            *bin = bin.merged(Bin { bounds: item.0, count: 1.0 });
        }
    }

    let (mut least_cost, mut best_axis, mut best_bin) = (f32::INFINITY, 0, 0);
    for (axis, bins) in bins.iter().enumerate() {
        let mut from_here_up = *bins;
        for bin in (1..BINS - 1).rev() {
            from_here_up[bin] = from_here_up[bin].merged(from_here_up[bin + 1]);
        }
        let mut below = bins[0];
        for (bin, above) in from_here_up.into_iter().enumerate().skip(1) {
            let cost = below.cost() + above.cost();
            if below.count > 0.0 && above.count > 0.0 && cost < least_cost {
                (least_cost, best_axis, best_bin) = (cost, axis, bin as u32);
            }
            below = below.merged(bins[bin]);
        }
    }
    let middle = partition(items, |item| bins_of(item)[best_axis] < best_bin);
    if middle == 0 || middle == items.len() { None } else { Some(middle) }
}

/// Moves the items that pass a test to the front, and returns their number.
pub(crate) fn partition<T>(items: &mut [T], goes_first: impl Fn(&T) -> bool) -> usize {
    let mut middle = 0;
    for index in 0..items.len() {
        // It swaps either way, because a branch here would be guessed wrongly half of the time.
        let first = goes_first(&items[index]);
        items.swap(middle, index);
        middle += usize::from(first);
    }
    middle
}

/// Divides a group among the children of one node, the largest first: they block the most.
fn children(group: BoxGroup, depth: usize) -> SmallVec<[BoxGroup; LANES]> {
    let balanced = depth >= BALANCED_FROM;
    let size = |group: &BoxGroup| if balanced { group.items.len() as f32 } else { group.bounds.area() };
    let mut groups = SmallVec::<[BoxGroup; LANES]>::from_iter([group]);
    loop {
        let free = LANES - groups.len();
        let largest = |has_count: &dyn Fn(usize) -> bool| {
            let candidates = (0..groups.len()).filter(|&at| has_count(groups[at].items.len()));
            candidates.max_by(|&a, &b| size(&groups[a]).total_cmp(&size(&groups[b])))
        };
        if let Some(at) = largest(&|count| count > LANES && free > 0) {
            let halves = groups.swap_remove(at).split(balanced);
            groups.extend(halves);
        } else if let Some(at) = largest(&|count| count != 1 && count <= free + 1) {
            let singles = groups.swap_remove(at).items.chunks_mut(1);
            groups.extend(singles.map(BoxGroup::new));
        } else {
            groups.sort_by(|a, b| b.bounds.area().total_cmp(&a.bounds.area()));
            return groups;
        }
    }
}

/// A subtree with its root first.
fn build(group: BoxGroup, depth: usize) -> Vec<BvhNode> {
    let in_parallel = group.items.len() > PARALLEL_FROM;
    let groups = children(group, depth);
    let boxes = [[Lanes([-Box3::FAR; LANES]); 2]; 3];
    let mut root = BvhNode { boxes, children: [0; LANES], items: LaneMask::MAX };
    for (lane, group) in groups.iter().enumerate() {
        for (axis, [high, low]) in root.boxes.iter_mut().enumerate() {
            (high.0[lane], low.0[lane]) = (group.bounds.max[axis], -group.bounds.min[axis]);
        }
        root.children[lane] = group.items[0].1;
    }
    let below = |group: BoxGroup| if group.items.len() > 1 { build(group, depth + 1) } else { vec![] };
    let subtrees: Vec<_> = if in_parallel {
        groups.into_vec().into_par_iter().map(below).collect()
    } else {
        groups.into_iter().map(below).collect()
    };
    let mut nodes = Vec::with_capacity(1 + subtrees.iter().map(Vec::len).sum::<usize>());
    nodes.push(root);
    for (lane, subtree) in subtrees.into_iter().enumerate() {
        if subtree.is_empty() {
            continue;
        }
        let first = nodes.len() as u32;
        nodes[0].children[lane] = first;
        nodes[0].items &= !(1 << lane);
        for mut node in subtree {
            for lane in ones(!node.items) {
                node.children[lane] += first;
            }
            nodes.push(node);
        }
    }
    nodes
}
