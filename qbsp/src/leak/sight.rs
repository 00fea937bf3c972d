//! Rays through open space: what is indoors, and what is in sight.

use crate::space::{Openness, Space};
use brushwork_common::math::spiral_direction;
use glam::DVec3;
use smallvec::{SmallVec, smallvec};

/// A place is outdoors if this share of its rays escapes, as under the open sky.
pub(super) const OUTDOORS: f64 = 0.5;

/// How many directions are tried from a point.
const RAYS: usize = 128;

/// Taking every so many directions of the spiral spreads any first few over the sphere.
const STRIDE: usize = 49;

/// Most entities are deep indoors, which this many rays show.
const FIRST_RAYS: usize = 16;

/// Longer than any map.
const ENDLESS: f64 = 1e8;

/// A ray that is in a leaf for less than this only grazes it.
const GRAZE: f64 = 1e-9;

/// A direction is ahead if it agrees with the way on by this cosine.
const AHEAD: f64 = 0.1;

pub(super) struct RayCaster<'a> {
    space: &'a Space,
    /// In an order whose every start covers the sphere.
    pub directions: Vec<DVec3>,
}

impl<'a> RayCaster<'a> {
    pub fn new(space: &'a Space) -> Self {
        Self {
            space,
            directions: (0..RAYS).map(|index| spiral_direction(index * STRIDE % RAYS, RAYS)).collect(),
        }
    }

    /// How far a ray goes before it meets solid, if it does. It visits the leafs that it passes,
    /// each with how far along it is halfway through.
    pub fn cast(&self, from: DVec3, direction: DVec3, mut visit: impl FnMut(usize, f64)) -> Option<f64> {
        let mut pending: SmallVec<[(usize, f64, f64); 32]> = smallvec![(0, 0.0, ENDLESS)];
        while let Some((mut at, near, mut far)) = pending.pop() {
            while !self.space.nodes[at].is_leaf() {
                let node = &self.space.nodes[at];
                let (height, climb) = (node.plane.height(from), node.plane.normal.dot(direction));
                let [front, back] = node.children(at);
                let starts_behind = height + climb * near < 0.0;
                let (first, second) = if starts_behind { (back, front) } else { (front, back) };
                if starts_behind != (height + climb * far < 0.0) {
                    pending.push((second, -height / climb, far));
                    far = -height / climb;
                }
                at = first;
            }
            if far - near > GRAZE {
                if self.space.state(at) == Openness::Solid {
                    return Some(near);
                }
                visit(at, (near + far) / 2.0);
            }
        }
        None
    }

    pub fn reach(&self, from: DVec3, direction: DVec3) -> f64 {
        self.cast(from, direction, |_, _| ()).unwrap_or(f64::INFINITY)
    }

    pub fn is_clear(&self, from: DVec3, to: DVec3) -> bool {
        from == to || self.reach(from, (to - from).normalize()) > from.distance(to)
    }

    /// The share of rays from a point that escape.
    pub fn openness(&self, point: DVec3) -> f64 {
        let escaping = |directions: &[DVec3]| {
            directions.iter().filter(|&&way| self.reach(point, way).is_infinite()).count()
        };

        if escaping(&self.directions[..FIRST_RAYS]) == 0 {
            0.0
        } else {
            escaping(&self.directions) as f64 / self.directions.len() as f64
        }
    }

    /// Whether a point has walls on five of its six sides, as in a closet that lacks one.
    pub fn is_boxed_in(&self, point: DVec3) -> bool {
        let ways = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
        ways.filter(|&way| self.reach(point, way).is_infinite()).count() <= 1
    }

    /// The share of rays ahead of a point that escape, and the leafs along the others, each with a
    /// point in it.
    pub fn look_ahead(&self, point: DVec3, ahead: DVec3) -> (f64, Vec<(usize, DVec3)>) {
        let (mut escaped, mut count, mut enclosed) = (0, 0, vec![]);
        for &direction in self.directions.iter().filter(|direction| direction.dot(ahead) > AHEAD) {
            let before = enclosed.len();
            if self
                .cast(point, direction, |leaf, along| enclosed.push((leaf, point + direction * along)))
                .is_none()
            {
                enclosed.truncate(before);
                escaped += 1;
            }
            count += 1;
        }
        (f64::from(escaped) / f64::from(count.max(1)), enclosed)
    }
}
