//! Rays through open space: what is indoors, and what is in sight.

use crate::space::{Space, State};
use brushwork_common::math::spiral_direction;
use glam::DVec3;
use smallvec::{SmallVec, smallvec};

pub(super) struct Sight<'a> {
    space: &'a Space,
    /// In an order whose every start covers the sphere.
    pub directions: Vec<DVec3>,
}

impl<'a> Sight<'a> {
    pub fn new(space: &'a Space) -> Self {
        const COUNT: usize = 128;
        Self {
            space,
            directions: (0..COUNT).map(|index| spiral_direction(index * 49 % COUNT, COUNT)).collect(),
        }
    }

    /// How far a ray goes before it meets solid, if it does. It visits the leafs that it passes.
    pub fn cast(&self, from: DVec3, direction: DVec3, mut visit: impl FnMut(usize)) -> Option<f64> {
        let mut pending: SmallVec<[(usize, f64, f64); 32]> = smallvec![(0, 0.0, 1e8)];
        while let Some((mut at, near, mut far)) = pending.pop() {
            while let node = &self.space.nodes[at]
                && !node.is_leaf()
            {
                let (height, climb) = (node.plane.height(from), node.plane.normal.dot(direction));
                let (behind, children) = (height + climb * near < 0.0, node.children(at));
                if behind != (height + climb * far < 0.0) {
                    pending.push((children[usize::from(!behind)], -height / climb, far));
                    far = -height / climb;
                }
                at = children[usize::from(behind)];
            }
            if far - near > 1e-9 {
                if self.space.state(at) == State::Solid {
                    return Some(near);
                }
                visit(at);
            }
        }
        None
    }

    pub fn reach(&self, from: DVec3, direction: DVec3) -> f64 {
        self.cast(from, direction, |_| ()).unwrap_or(f64::INFINITY)
    }

    pub fn is_clear(&self, from: DVec3, to: DVec3) -> bool {
        from == to || self.reach(from, (to - from).normalize()) > from.distance(to)
    }

    /// The share of rays from a point that escape.
    pub fn openness(&self, point: DVec3) -> f64 {
        let escaping = |directions: &[DVec3]| {
            directions.iter().filter(|&&way| self.reach(point, way).is_infinite()).count()
        };
        // Most entities are deep indoors, which a few rays show.
        if escaping(&self.directions[..16]) == 0 {
            0.0
        } else {
            escaping(&self.directions) as f64 / self.directions.len() as f64
        }
    }

    /// The share of rays ahead of a point that escape, and the leafs along the others.
    pub fn look_ahead(&self, point: DVec3, ahead: DVec3) -> (f64, Vec<usize>) {
        let (mut escaped, mut count, mut enclosed) = (0, 0, vec![]);
        for &direction in self.directions.iter().filter(|direction| direction.dot(ahead) > 0.1) {
            let before = enclosed.len();
            if self.cast(point, direction, |leaf| enclosed.push(leaf)).is_none() {
                enclosed.truncate(before);
                escaped += 1;
            }
            count += 1;
        }
        (f64::from(escaped) / f64::from(count.max(1)), enclosed)
    }
}
