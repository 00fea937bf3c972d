//! Finds the boxes that touch a box.

use brushwork_common::math::Bounds;

const LEAF_SIZE: usize = 8;

/// A complete binary tree over a list that is halved again and again along its widest axis.
pub(crate) struct BoxTree {
    /// Node `n` has children `2n` and `2n + 1`.
    nodes: Vec<Corners>,
    items: Vec<(Corners, u32)>,
}

/// The low corner and the negated high corner, rounded outward, so that one comparison serves both.
#[derive(Clone, Copy)]
struct Corners([f32; 8]);

impl Corners {
    fn new(bounds: &Bounds) -> Self {
        let [a, b] = [bounds.min, -bounds.max].map(|v| (v - v.abs() * 2e-7).as_vec3());
        Self([a.x, a.y, a.z, 0.0, b.x, b.y, b.z, 0.0])
    }

    fn union(&self, other: &Self) -> Self {
        Self(std::array::from_fn(|i| if self.0[i] < other.0[i] { self.0[i] } else { other.0[i] }))
    }

    fn around(items: &[(Self, u32)]) -> Self {
        items.iter().fold(Self([f32::INFINITY; 8]), |all, item| all.union(&item.0))
    }

    #[inline]
    fn within(&self, limits: &[f32; 8]) -> bool {
        self.0.iter().zip(limits).fold(true, |all, (own, limit)| all & (own <= limit))
    }
}

impl BoxTree {
    pub fn new(boxes: impl Iterator<Item = Bounds>) -> Self {
        let mut items: Vec<_> = boxes.map(|bounds| Corners::new(&bounds)).zip(0..).collect();
        arrange(&mut items);
        let mut nodes = vec![Corners([0.0; 8]); 2 * items.len().div_ceil(LEAF_SIZE).next_power_of_two()];
        enclose(&mut nodes, 1, &items);
        Self { nodes, items }
    }

    /// Visits the index of every box that touches `bounds`, and perhaps of some that nearly do.
    #[inline]
    pub fn touching(&self, bounds: &Bounds, mut visit: impl FnMut(usize)) {
        let Corners(own) = Corners::new(bounds);
        self.search(1, &self.items, &std::array::from_fn(|i| -own[i ^ 4]), &mut visit);
    }

    fn search(
        &self,
        node: usize,
        items: &[(Corners, u32)],
        limits: &[f32; 8],
        visit: &mut impl FnMut(usize),
    ) {
        if items.len() <= LEAF_SIZE {
            return items.iter().filter(|item| item.0.within(limits)).for_each(|item| visit(item.1 as usize));
        }
        let (low, high) = items.split_at(items.len() / 2);
        for (child, half) in [(2 * node, low), (2 * node + 1, high)] {
            if self.nodes[child].within(limits) {
                self.search(child, half, limits, visit);
            }
        }
    }
}

fn arrange(items: &mut [(Corners, u32)]) {
    if items.len() <= LEAF_SIZE {
        return;
    }
    let Corners(all) = Corners::around(items);
    let axis = glam::Vec3::from(std::array::from_fn(|i| all[i] + all[i + 4])).min_position();
    let middle = |item: &(Corners, u32)| item.0.0[axis] - item.0.0[axis + 4];
    items.select_nth_unstable_by(items.len() / 2, |a, b| middle(a).total_cmp(&middle(b)));
    let (low, high) = items.split_at_mut(items.len() / 2);
    super::both(low.len() > 512, || arrange(low), || arrange(high));
}

fn enclose(nodes: &mut [Corners], node: usize, items: &[(Corners, u32)]) -> Corners {
    let (low, high) = items.split_at(items.len() / 2);
    nodes[node] = match items.len() {
        0..=LEAF_SIZE => Corners::around(items),
        _ => enclose(nodes, 2 * node, low).union(&enclose(nodes, 2 * node + 1, high)),
    };
    nodes[node]
}
