//! Finds the boxes that touch a box.

use brushwork_common::math::Bounds;
use glam::{IVec3, Vec3A, Vec4};

/// The children of a node.
const WIDTH: usize = 8;

/// Halves with more boxes than this are arranged side by side.
const PARALLEL_BOXES: usize = 512;

/// More than the relative error of rounding to single precision.
const ROUNDING: f64 = 2e-7;

/// A complete tree over a list that is halved again and again along its widest axis.
pub(crate) struct BoxTree {
    /// From the bottom up. Lane `i` of group `g` holds entry `WIDTH * g + i` of the level below.
    levels: Vec<Vec<BoxGroup>>,
    /// The indices of the boxes in the bottom level.
    order: Vec<u32>,
}

/// In single precision, rounded outward.
#[derive(Clone, Copy)]
pub(crate) struct RoughBox {
    pub min: Vec3A,
    pub max: Vec3A,
}

impl RoughBox {
    #[inline]
    pub fn new(Bounds { min, max }: &Bounds) -> Self {
        Self { min: (min - min.abs() * ROUNDING).as_vec3a(), max: (max + max.abs() * ROUNDING).as_vec3a() }
    }

    fn around(boxes: &[Self]) -> Self {
        let boxes = boxes.iter().filter(|own| own.min.cmple(own.max).all());
        let none = Self { min: Vec3A::INFINITY, max: Vec3A::NEG_INFINITY };
        boxes.fold(none, |all, own| Self { min: all.min.min(own.min), max: all.max.max(own.max) })
    }
}

/// Eight boxes, by axis. A spare lane holds NaN, which touches nothing.
struct BoxGroup {
    min: [[f32; WIDTH]; 3],
    max: [[f32; WIDTH]; 3],
}

impl BoxGroup {
    fn new(boxes: &[RoughBox]) -> Self {
        let mut group = Self { min: [[f32::NAN; WIDTH]; 3], max: [[f32::NAN; WIDTH]; 3] };
        for (lane, own) in boxes.iter().enumerate() {
            for axis in 0..3 {
                (group.min[axis][lane], group.max[axis][lane]) = (own.min[axis], own.max[axis]);
            }
        }
        group
    }

    /// A bit for each lane that touches a box.
    #[inline]
    fn touching(&self, other: &RoughBox) -> u32 {
        let four = |lane: usize| {
            let on = |axis: usize| {
                Vec4::from_slice(&self.min[axis][lane..]).cmple(Vec4::splat(other.max[axis]))
                    & Vec4::from_slice(&self.max[axis][lane..]).cmpge(Vec4::splat(other.min[axis]))
            };
            (on(0) & on(1) & on(2)).bitmask() << lane
        };
        four(0) | four(4)
    }
}

impl BoxTree {
    pub fn new(boxes: impl Iterator<Item = Bounds>) -> Self {
        let boxes: Vec<_> = boxes.map(|bounds| RoughBox::new(&bounds)).collect();
        let mut places: Vec<_> = boxes.iter().map(|own| (own.min + own.max).as_ivec3()).zip(0..).collect();
        arrange(&mut places);
        let order: Vec<u32> = places.iter().map(|place| place.1).collect();
        let mut level: Vec<_> = order.iter().map(|&index| boxes[index as usize]).collect();
        let mut levels = vec![];
        while !level.is_empty() {
            levels.push(level.chunks(WIDTH).map(BoxGroup::new).collect());
            if level.len() <= WIDTH {
                break;
            }
            level = level.chunks(WIDTH).map(RoughBox::around).collect();
        }
        Self { levels, order }
    }

    /// Visits the index of every box that touches `bounds`, and perhaps of some that nearly do.
    #[inline]
    pub fn touching(&self, bounds: &Bounds, mut visit: impl FnMut(usize)) {
        if !self.levels.is_empty() {
            self.search(self.levels.len() - 1, 0, &RoughBox::new(bounds), &mut visit);
        }
    }

    fn search(&self, level: usize, group: usize, bounds: &RoughBox, visit: &mut impl FnMut(usize)) {
        let mut lanes = self.levels[level][group].touching(bounds);
        while lanes != 0 {
            let entry = WIDTH * group + lanes.trailing_zeros() as usize;
            lanes &= lanes - 1;
            if level == 0 {
                visit(self.order[entry] as usize);
            } else {
                self.search(level - 1, entry, bounds, visit);
            }
        }
    }
}

/// Orders places so that each run whose length and start are multiples of a power of two lies close together.
fn arrange(places: &mut [(IVec3, u32)]) {
    if places.len() <= WIDTH {
        return;
    }
    let widen = |(low, high): (IVec3, IVec3), place: &(IVec3, u32)| (low.min(place.0), high.max(place.0));
    let (low, high) = places.iter().fold((IVec3::MAX, IVec3::MIN), widen);
    let (axis, middle) = (high.saturating_sub(low).max_position(), places.len().next_power_of_two() / 2);
    places.select_nth_unstable_by_key(middle, |place| place.0.as_ref()[axis]);
    let (low, high) = places.split_at_mut(middle);
    if high.len() > PARALLEL_BOXES {
        rayon::join(|| arrange(low), || arrange(high));
    } else {
        arrange(low);
        arrange(high);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use brushwork_common::math::spiral_direction;

    #[test]
    fn it_finds_what_trying_every_box_finds() {
        for count in [0, 1, 8, 9, 64, 65, 700] {
            let nth = |index| Bounds::of([(spiral_direction(index, count) * 100.0).round()]).grown(9.0);
            let boxes: Vec<_> = (0..count).map(nth).collect();
            let tree = BoxTree::new(boxes.iter().copied());
            for own in &boxes {
                let mut found = vec![];
                tree.touching(own, |index| found.push(index));
                found.sort_unstable();
                assert_eq!(found, Vec::from_iter((0..count).filter(|&index| boxes[index].touches(own))));
            }
        }
    }
}
