//! Which space is open, and which of it entities reach.
//!
//! This partition is quick to build and is thrown away. Sides off the grid are moved out a
//! little first, so a gap from rounding is closed in the geometry itself and the flood needs no rule
//! for narrow portals.

mod block;
mod carve;
mod flood;

pub(crate) use block::{Block, Blocks};
pub(crate) use flood::{Groups, Sealing, Seed};

use crate::geometry::NOISE;
use crate::geometry::merge::merge;
use crate::geometry::nodes::{self, Descent, Node};
use crate::geometry::planes::{PlaneId, Planes};
use crate::geometry::winding::{self, Winding};
use crate::tree::{Facet, Rank, Region};
use brushwork_common::math::{self, Bounds};
use glam::DVec3;
use rayon::prelude::*;

/// How far sides are moved out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Growth {
    /// Closes every gap under 0.01 units, even after welding has widened it.
    #[default]
    Rounding,
    /// Closes every gap under 0.2 units. Other compilers overlook those, so finished maps have them.
    Hairline,
}

impl Growth {
    pub const fn distance(self) -> f64 {
        match self {
            Self::Rounding => 1.0 / 64.0,
            Self::Hairline => 0.1,
        }
    }
}

/// What a leaf is, from most closed to most open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum State {
    /// In a sealing brush, or filled.
    Solid,
    /// In solid detail, or in a pocket that detail encloses.
    Detail,
    Open,
}

#[derive(Default)]
pub(crate) struct Space {
    pub nodes: Vec<Node>,
    /// For a split, the state of all its leafs if they agree.
    pub states: Vec<Option<State>>,
    /// The polygon between a split's children.
    pub sections: Vec<Box<[DVec3]>>,
    /// The leaf at a corner of the bounds, which is in the void.
    pub void: usize,
    pub bounds: Bounds,
    growth: Growth,
}

impl Space {
    /// How far from a brush a point is sure to be outside its block.
    pub fn clearance(&self) -> f64 {
        1.5 * self.growth.distance()
    }

    /// The most open state within `reach` of a point.
    fn state_near(&self, point: DVec3, reach: f64) -> State {
        let mut best = State::Solid;
        nodes::any_near(&self.nodes, 0, point, reach, &mut |leaf| {
            best = best.max(self.state(leaf));
            best == State::Open
        });
        best
    }

    /// Whether a leaf of a stored tree is open. Open space within `reach` of its centre counts.
    pub fn is_open(&self, leaf: &Region, reach: f64) -> bool {
        let open_near = |point| self.state_near(point, reach) == State::Open;
        // A wedge between nearly parallel splits seems near long after it has ended. It cannot pass by
        // a second point too, so a thick leaf is asked twice.
        let aside = DVec3::new(0.381, 0.257, 0.196) * leaf.clearance;
        leaf.centre
            .is_some_and(|centre| open_near(centre) && (leaf.clearance < 0.5 || open_near(centre + aside)))
    }

    /// The most open state just in front of a polygon on a brush's side.
    pub fn state_before(&self, points: &[DVec3], normal: DVec3) -> State {
        let lift = normal * self.clearance();
        // A narrow face in a corner lies wholly under its grown neighbour, but open space is near it.
        if self.state_near(math::centre(points) + lift, 2.0 * self.clearance()) == State::Open {
            return State::Open;
        }
        let lifted: winding::Scratch = points.iter().map(|&point| point + lift).collect();
        let mut best = State::Solid;
        let ends = |at: usize| self.states[at].is_some();
        Descent { nodes: &self.nodes, ends, toward: normal, tolerance: NOISE }.run(
            0,
            &lifted,
            &mut |at, piece| {
                // Lifting pushes an edge out of a corner that is sharper than a right angle.
                if self.state(at) > best && !winding::is_thin(piece, self.growth.distance()) {
                    best = self.state(at);
                }
            },
        );
        best
    }

    /// The polygons between open space and the rest, each facing the open side.
    pub fn boundary(&self, planes: &Planes) -> Vec<Facet> {
        let is_open = |at: usize| self.states[at] == Some(State::Open);
        let mut splits: Vec<(PlaneId, usize)> = (0..self.nodes.len())
            .filter(|&at| self.states[at].is_none())
            .map(|at| (self.nodes[at].id, at))
            .collect();
        splits.par_sort_unstable();
        let on_plane = |splits: &[(PlaneId, usize)]| {
            let (id, mut sides) = (splits[0].0, [vec![], vec![]]);
            let plane = &planes[id];
            for &(_, at) in splits {
                let ends = |at: usize| self.states[at].is_some();
                nodes::portals(
                    &self.nodes,
                    (at, &self.sections[at]),
                    ends,
                    |_| true,
                    |[front, back], portal| {
                        let flat = portal.iter().map(|&point| point - plane.normal * plane.height(point));
                        match (is_open(front), is_open(back)) {
                            (true, false) => sides[0].push(flat.collect()),
                            (false, true) => sides[1].push(flat.rev().collect()),
                            _ => {}
                        }
                    },
                );
            }
            sides.into_iter().zip([id, id.flipped()]).flat_map(|(mut windings, plane): (Vec<Winding>, _)| {
                merge(&mut windings, planes[plane].normal, |_| true);

                windings.into_iter().map(move |winding| Facet {
                    winding,
                    plane,
                    rank: Rank::Structural,
                    look: None,
                })
            })
        };
        splits.par_chunk_by(|a, b| a.0 == b.0).flat_map_iter(on_plane).collect()
    }

    /// Frees what only portals are made from.
    pub fn without_sections(self) -> Self {
        Self { sections: vec![], ..self }
    }

    /// The state of a leaf.
    pub fn state(&self, leaf: usize) -> State {
        self.states[leaf].unwrap_or(State::Solid)
    }

    /// Gives each split the state that its leafs agree on.
    fn summarise(&mut self) {
        for (at, node) in self.nodes.iter().enumerate().rev().filter(|(_, node)| !node.is_leaf()) {
            let [front, back] = node.children(at).map(|child| self.states[child]);
            self.states[at] = front.filter(|_| front == back);
        }
    }
}
