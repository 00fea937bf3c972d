//! Finding the boxes that touch a box.

use crate::math::Bounds;

/// A tree of boxes in a flat list. The middle of each run holds one box, and the bounds of the run.
pub struct Boxes(Vec<BoxNode>);

struct BoxNode {
    number: usize,
    own: Bounds,
    run: Bounds,
}

impl Boxes {
    /// The boxes are numbered in their order.
    pub fn new(boxes: impl Iterator<Item = Bounds>) -> Self {
        let mut entries: Vec<_> =
            boxes.enumerate().map(|(number, own)| BoxNode { number, own, run: own }).collect();
        arrange(&mut entries);
        Self(entries)
    }

    /// Their numbers, in no useful order.
    pub fn touching(&self, bounds: Bounds) -> impl Iterator<Item = usize> {
        let mut runs = smallvec::SmallVec::<[&[BoxNode]; 32]>::from_elem(&self.0, 1);
        std::iter::from_fn(move || {
            loop {
                let run = runs.pop()?;
                let middle = run.len() / 2;
                if let Some(entry) = run.get(middle).filter(|entry| entry.run.touches(&bounds)) {
                    runs.extend([&run[..middle], &run[middle + 1..]]);
                    if entry.own.touches(&bounds) {
                        return Some(entry.number);
                    }
                }
            }
        })
    }
}

fn arrange(run: &mut [BoxNode]) {
    if run.len() > 1 {
        let bounds = run.iter().fold(Bounds::EMPTY, |bounds, entry| bounds.union(&entry.own));
        let axis = Bounds::of(run.iter().map(|entry| entry.own.centre())).size().max_position();
        let order = |a: &BoxNode, b: &BoxNode| a.own.centre()[axis].total_cmp(&b.own.centre()[axis]);
        let (before, middle, after) = run.select_nth_unstable_by(run.len() / 2, order);
        middle.run = bounds;
        arrange(before);
        arrange(after);
    }
}
