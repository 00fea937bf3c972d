//! Floods, kept so that they can be run again from other entities without carving.

use super::block::Openness;
use super::flood::Occupied;
use super::partition::Space;
use crate::geometry::disjoint_sets::DisjointSets;
use crate::geometry::nodes::TreeNode;
use crate::growth::Growth;
use crate::scene::Seed;
use brushwork_common::math::{Bounds, Plane};
use glam::{DVec3, DVec4};
use serde::{Deserialize, Serialize};
use std::sync::{Mutex, PoisonError};

/// `None` stands for a flood that leaked.
#[derive(Default)]
pub(crate) struct FloodLog(Mutex<Vec<Option<LoggedFlood>>>);

/// A partition before it was filled, and what the entities occupied in it.
#[derive(Serialize, Deserialize)]
pub(crate) struct LoggedFlood {
    nodes: Vec<LoggedNode>,
    void: usize,
    bounds: [[f64; 3]; 2],
    growth: Growth,
    /// The hull's box.
    size: [[f64; 3]; 2],
    occupied: [Vec<usize>; 2],
}

#[derive(Serialize, Deserialize)]
enum LoggedNode {
    Split { plane: [f64; 4], back: u32 },
    Solid,
    Passable { is_open: bool, room: u32, region: u32 },
}

impl FloodLog {
    pub(super) fn add(
        &self,
        space: &Space,
        size: &Bounds,
        rooms: &mut DisjointSets,
        regions: &mut DisjointSets,
        occupied: Option<&Occupied>,
    ) {
        let logged_node = |(at, node): (usize, &TreeNode)| match space.state(at) {
            _ if !node.is_leaf() => {
                LoggedNode::Split { plane: node.plane.normal.extend(node.plane.dist).into(), back: node.back }
            }
            Openness::Solid => LoggedNode::Solid,
            state => LoggedNode::Passable {
                is_open: state == Openness::Open,
                room: rooms.find(at) as u32,
                region: regions.find(at) as u32,
            },
        };
        let corners = |bounds: &Bounds| [bounds.min.into(), bounds.max.into()];
        let flood = occupied.map(|occupied| LoggedFlood {
            nodes: space.nodes.iter().enumerate().map(logged_node).collect(),
            void: space.void,
            bounds: corners(&space.bounds),
            growth: space.growth,
            size: corners(size),
            occupied: numbers(occupied),
        });
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(flood);
    }

    /// `None` if any leaked, if only through a hairline: what is said of that depends on where the entities are.
    pub fn into_floods(self) -> Option<Vec<LoggedFlood>> {
        self.0.into_inner().unwrap_or_else(PoisonError::into_inner).into_iter().collect()
    }
}

impl LoggedFlood {
    /// Whether these entities occupy just what the logged ones did, and so leave the same space open.
    pub fn is_same_from(&self, seeds: &[Seed]) -> bool {
        let bounds = |[min, max]: [[f64; 3]; 2]| Bounds { min: DVec3::from(min), max: DVec3::from(max) };
        let mut space =
            Space { void: self.void, bounds: bounds(self.bounds), growth: self.growth, ..Space::default() };
        let mut rooms = DisjointSets::new(self.nodes.len());
        let mut regions = rooms.clone();
        for (at, logged) in (0..).zip(&self.nodes) {
            let (node, state) = match *logged {
                LoggedNode::Split { plane, back } => {
                    let plane = DVec4::from(plane);
                    let plane = Plane { normal: plane.truncate(), dist: plane.w };
                    (TreeNode { plane, back, ..TreeNode::default() }, None)
                }
                LoggedNode::Solid => (TreeNode::default(), Some(Openness::Solid)),
                LoggedNode::Passable { is_open, room, region } => {
                    rooms.join([at, room]);
                    regions.join([at, region]);
                    (TreeNode::default(), Some(if is_open { Openness::Open } else { Openness::Detail }))
                }
            };
            space.nodes.push(node);
            space.states.push(state);
        }
        let occupied = space.occupied(seeds, &bounds(self.size), &mut rooms, &mut regions);
        occupied.is_some_and(|occupied| numbers(&occupied) == self.occupied)
    }
}

fn numbers(occupied: &Occupied) -> [Vec<usize>; 2] {
    occupied.each_ref().map(|all| (0..all.len()).filter(|&number| all[number]).collect())
}
