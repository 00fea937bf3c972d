//! Finds the boxes that touch a box.

use brushwork_common::math::Bounds;

const LEAF_SIZE: usize = 8;

/// Halves with more boxes than this are arranged side by side.
const PARALLEL_BOXES: usize = 512;

/// More than the relative error of rounding to single precision.
const ROUNDING: f64 = 2e-7;

/// Where the negated high corner starts in a [`PackedBox`].
const HIGH: usize = 4;

/// A complete binary tree over a list that is halved again and again along its widest axis.
pub(crate) struct BoxTree {
    /// Node `n` has children `2n` and `2n + 1`.
    nodes: Vec<PackedBox>,
    items: Vec<(PackedBox, u32)>,
}

/// The low corner and the negated high corner, rounded outward, so that one comparison serves both.
#[derive(Clone, Copy)]
struct PackedBox([f32; 8]);

impl PackedBox {
    fn new(bounds: &Bounds) -> Self {
        let [a, b] = [bounds.min, -bounds.max].map(|v| (v - v.abs() * ROUNDING).as_vec3());
        Self([a.x, a.y, a.z, 0.0, b.x, b.y, b.z, 0.0])
    }

    fn union(&self, other: &Self) -> Self {
        Self(std::array::from_fn(|i| if self.0[i] < other.0[i] { self.0[i] } else { other.0[i] }))
    }

    fn around(items: &[(Self, u32)]) -> Self {
        items.iter().fold(Self([f32::INFINITY; 8]), |all, item| all.union(&item.0))
    }

    /// No early exit, so that it is one vector comparison.
    #[inline]
    fn within(&self, limits: &[f32; 8]) -> bool {
        self.0.iter().zip(limits).fold(true, |all, (own, limit)| all & (own <= limit))
    }
}

impl BoxTree {
    pub fn new(boxes: impl Iterator<Item = Bounds>) -> Self {
        let mut items: Vec<_> = boxes.map(|bounds| PackedBox::new(&bounds)).zip(0..).collect();
        arrange(&mut items);
        let mut nodes = vec![PackedBox([0.0; 8]); 2 * items.len().div_ceil(LEAF_SIZE).next_power_of_two()];
        enclose(&mut nodes, 1, &items);
        Self { nodes, items }
    }

    /// Visits the index of every box that touches `bounds`, and perhaps of some that nearly do.
    #[inline]
    pub fn touching(&self, bounds: &Bounds, mut visit: impl FnMut(usize)) {
        let PackedBox(own) = PackedBox::new(bounds);
        // Each box's low corner must be below our high one, and its high corner above our low one.
        let limits = std::array::from_fn(|i| -own[i ^ HIGH]);
        self.search(1, &self.items, &limits, &mut visit);
    }

    fn search(
        &self,
        node: usize,
        items: &[(PackedBox, u32)],
        limits: &[f32; 8],
        visit: &mut impl FnMut(usize),
    ) {
        if items.len() <= LEAF_SIZE {
            for (packed, index) in items {
                if packed.within(limits) {
                    visit(*index as usize);
                }
            }
            return;
        }
        let (low, high) = items.split_at(items.len() / 2);
        for (child, half) in [(2 * node, low), (2 * node + 1, high)] {
            if self.nodes[child].within(limits) {
                self.search(child, half, limits, visit);
            }
        }
    }
}

fn arrange(items: &mut [(PackedBox, u32)]) {
    if items.len() <= LEAF_SIZE {
        return;
    }
    let PackedBox(all) = PackedBox::around(items);
    let axis = glam::Vec3::from(std::array::from_fn(|i| all[i] + all[i + HIGH])).min_position();
    let middle = |item: &(PackedBox, u32)| item.0.0[axis] - item.0.0[axis + HIGH];
    items.select_nth_unstable_by(items.len() / 2, |a, b| middle(a).total_cmp(&middle(b)));
    let (low, high) = items.split_at_mut(items.len() / 2);
    if low.len() > PARALLEL_BOXES {
        rayon::join(|| arrange(low), || arrange(high));
    } else {
        arrange(low);
        arrange(high);
    }
}

fn enclose(nodes: &mut [PackedBox], node: usize, items: &[(PackedBox, u32)]) -> PackedBox {
    let (low, high) = items.split_at(items.len() / 2);
    nodes[node] = if items.len() <= LEAF_SIZE {
        PackedBox::around(items)
    } else {
        enclose(nodes, 2 * node, low).union(&enclose(nodes, 2 * node + 1, high))
    };
    nodes[node]
}
