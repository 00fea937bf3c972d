//! A tree of boxes with sixteen children a node, and the walk of a shaft through it.

use crate::lanes::{Box3, LANES, Mask, Row, bits, splat};
use fearless_simd::prelude::*;
use glam::Vec3A;
use rayon::prelude::*;
use smallvec::SmallVec;

/// Marks a child that is one of the caller's boxes, not a node.
const ITEM: u32 = 1 << 31;
const BINS: usize = 12;
/// Below this level groups are halved by count, which bounds the depth.
const BALANCED_FROM: usize = 7;
const MAX_DEPTH: usize = 16;

#[derive(Clone)]
#[repr(align(64))]
struct Node {
    /// The children's [`limits`].
    limits: [Row; 6],
    children: [u32; LANES],
}

/// A box as six upper limits: on x, y and z, and on their negatives.
#[inline(always)]
pub(crate) fn limits(bounds: Box3) -> [f32; 6] {
    let (max, min) = (bounds.max, -bounds.min);
    [max.x, max.y, max.z, min.x, min.y, min.z]
}

pub(crate) struct Bvh {
    nodes: Vec<Node>,
}

type Item = (Box3, u32);

impl Bvh {
    pub fn new(boxes: impl IntoIterator<Item = Box3>) -> Self {
        let mut items: Vec<Item> = boxes.into_iter().zip(0..).collect();
        Self { nodes: build(Group::new(&mut items), 0) }
    }

    /// The boxes that a shaft touches.
    #[inline(always)]
    pub fn walk<S: Simd>(&self, simd: S, shaft: Shaft) -> Walk<'_, S> {
        let node = &self.nodes[0];
        let pending = shaft.touches(simd, node);
        Walk { simd, nodes: &self.nodes, shaft, node, pending, above: [(node, 0); MAX_DEPTH], depth: 0 }
    }
}

/// The convex hull of two boxes: all segments from a point of one to a point of the other.
///
/// Its cross-section at fraction `t` is a box whose sides move linearly, so each limit of another box
/// bounds `t` from one side, as in the slab test of a ray.
#[derive(Clone, Copy)]
pub(crate) struct Shaft {
    start: [f32; 6],
    slowness: [f32; 6],
    /// Infinite, with the sign that hides a side's bound from the end of the range that it does not limit.
    guard: [f32; 6],
}

impl Shaft {
    #[inline(always)]
    pub fn new(from: Box3, to: Box3) -> Self {
        let side = |start: Vec3A, end: Vec3A| {
            let slowness = 1.0 / (end - start).abs().max(Vec3A::splat(1e-12));
            let guard = Vec3A::select(end.cmplt(start), Vec3A::INFINITY, Vec3A::NEG_INFINITY);
            (start, slowness.copysign(-guard), guard)
        };
        let (low, high) = (side(from.min, to.min), side(-from.max, -to.max));
        let join = |a: Vec3A, b: Vec3A| [a.x, a.y, a.z, b.x, b.y, b.z];
        Self { start: join(low.0, high.0), slowness: join(low.1, high.1), guard: join(low.2, high.2) }
    }

    #[inline(always)]
    pub fn within(bounds: Box3) -> Self {
        Self::new(bounds, bounds)
    }

    #[inline(always)]
    fn touches<S: Simd>(&self, simd: S, node: &Node) -> Mask {
        let (mut near, mut far) = (splat(simd, 0.0), splat(simd, 1.0));
        for side in 0..6 {
            let t = (node.limits[side].load(simd) - self.start[side]) * self.slowness[side];
            near = near.max(t.min(self.guard[side]));
            far = far.min(t.max(self.guard[side]));
        }
        bits(near.simd_le(far))
    }
}

pub(crate) struct Walk<'a, S> {
    simd: S,
    nodes: &'a [Node],
    shaft: Shaft,
    node: &'a Node,
    pending: Mask,
    above: [(&'a Node, Mask); MAX_DEPTH],
    depth: usize,
}

impl<S: Simd> Iterator for Walk<'_, S> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        loop {
            if self.pending == 0 {
                self.depth = self.depth.checked_sub(1)?;
                (self.node, self.pending) = self.above[self.depth % MAX_DEPTH];
            }
            let child = self.node.children[self.pending.trailing_zeros() as usize % LANES];
            self.pending &= self.pending - 1;
            if child & ITEM != 0 {
                return Some((child & !ITEM) as usize);
            }
            self.above[self.depth % MAX_DEPTH] = (self.node, self.pending);
            self.depth += usize::from(self.pending != 0);
            self.node = &self.nodes[child as usize];
            self.pending = self.shaft.touches(self.simd, self.node);
        }
    }
}

struct Group<'a> {
    items: &'a mut [Item],
    bounds: Box3,
}

impl<'a> Group<'a> {
    fn new(items: &'a mut [Item]) -> Self {
        Self { bounds: items.iter().fold(Box3::EMPTY, |all, item| all.union(item.0)), items }
    }

    fn split(self, balanced: bool) -> [Self; 2] {
        let centres = Box3::of(self.items.iter().map(|item| item.0.centre()));
        let middle = if balanced { None } else { partition_by_area(self.items, centres) };
        let (low, high) = self.items.split_at_mut(middle.unwrap_or(self.items.len() / 2));
        [Self::new(low), Self::new(high)]
    }
}

/// Splits where the surface area heuristic is least, and returns the size of the first part.
fn partition_by_area(items: &mut [Item], centres: Box3) -> Option<usize> {
    let scale = (BINS as f32 - 0.01) / (centres.max - centres.min).max(Vec3A::splat(1e-3));
    let bins_of = |item: &Item| ((item.0.centre() - centres.min) * scale).as_uvec3().to_array();
    let mut bins = [[(Box3::EMPTY, 0.0f32); BINS]; 3];
    for item in items.iter() {
        for (axis, bin) in bins_of(item).into_iter().enumerate() {
            let (bounds, count) = &mut bins[axis][(bin as usize).min(BINS - 1)];
            (*bounds, *count) = (bounds.union(item.0), *count + 1.0);
        }
    }
    let mut best = (f32::INFINITY, 0, 0);
    for (axis, bins) in bins.iter().enumerate() {
        let merge = |a: (Box3, f32), b: (Box3, f32)| (a.0.union(b.0), a.1 + b.1);
        let (mut low, mut highs) = (bins[0], *bins);
        (1..BINS - 1).rev().for_each(|bin| highs[bin] = merge(highs[bin], highs[bin + 1]));
        for (bin, high) in highs.into_iter().enumerate().skip(1) {
            let cost = low.0.area() * low.1 + high.0.area() * high.1;
            if low.1 * high.1 > 0.0 && cost < best.0 {
                best = (cost, axis, bin as u32);
            }
            low = merge(low, bins[bin]);
        }
    }
    let mut middle = 0;
    for index in 0..items.len() {
        let low = bins_of(&items[index])[best.1] < best.2;
        items.swap(middle, index);
        middle += usize::from(low);
    }
    (0 < middle && middle < items.len()).then_some(middle)
}

/// Divides a group among the children of one node, the largest first: they block the most.
fn children(group: Group, depth: usize) -> SmallVec<[Group; LANES]> {
    let mut groups = SmallVec::<[Group; LANES]>::from_iter([group]);
    loop {
        let free = LANES - groups.len();
        let largest = |wanted: &dyn Fn(usize) -> bool| {
            let size = |&at: &usize| match depth < BALANCED_FROM {
                true => groups[at].bounds.area().to_bits() as usize,
                false => groups[at].items.len(),
            };
            (0..groups.len()).filter(|&at| wanted(groups[at].items.len())).max_by_key(size)
        };
        if let Some(at) = largest(&|count| count > LANES && free > 0) {
            let halves = groups.swap_remove(at).split(depth >= BALANCED_FROM);
            groups.extend(halves);
        } else if let Some(at) = largest(&|count| count != 1 && count <= free + 1) {
            let singles = groups.swap_remove(at).items.chunks_mut(1);
            groups.extend(singles.map(Group::new));
        } else {
            groups.sort_by(|a, b| b.bounds.area().total_cmp(&a.bounds.area()));
            return groups;
        }
    }
}

/// A subtree with its root first.
fn build(group: Group, depth: usize) -> Vec<Node> {
    let large = group.items.len() > 1000;
    let groups = children(group, depth);
    let mut root = Node { limits: [Row([-1e18; LANES]); 6], children: [0; LANES] };
    for (lane, group) in groups.iter().enumerate() {
        root.limits.iter_mut().zip(limits(group.bounds)).for_each(|(row, limit)| row.0[lane] = limit);
        root.children[lane] = ITEM | group.items[0].1;
    }
    let below = |group: Group| if group.items.len() > 1 { build(group, depth + 1) } else { vec![] };
    let subtrees: Vec<_> = match large {
        true => groups.into_vec().into_par_iter().map(below).collect(),
        false => groups.into_iter().map(below).collect(),
    };
    let mut nodes = Vec::with_capacity(1 + subtrees.iter().map(Vec::len).sum::<usize>());
    nodes.push(root);
    for (lane, subtree) in subtrees.into_iter().enumerate().filter(|(_, subtree)| !subtree.is_empty()) {
        let first = nodes.len() as u32;
        nodes[0].children[lane] = first;
        let moved = |child: u32| if child & ITEM == 0 { child + first } else { child };
        nodes.extend(subtree.into_iter().map(|node| Node { children: node.children.map(moved), ..node }));
    }
    nodes
}
