//! The partition of space into open and solid leafs, and what is asked of it.

use super::block::Openness;
use crate::facet::{Facet, Rank};
use crate::geometry::NOISE;
use crate::geometry::merge::merge;
use crate::geometry::nodes::{self, Descent, TreeNode};
use crate::geometry::planes::{PlaneId, Planes};
use crate::geometry::winding::{self, Winding};
use crate::growth::Growth;
use crate::tree::NodeRegion;
use brushwork_common::math::{self, Bounds};
use glam::DVec3;
use rayon::prelude::*;

/// A leaf with less clearance than this is asked about at its centre alone.
const THICK_LEAF: f64 = 0.5;

/// Where a thick leaf is asked about a second time, in clearances from its centre: along no likely plane.
const ASIDE: DVec3 = DVec3::new(0.381, 0.257, 0.196);

#[derive(Default)]
pub(crate) struct Space {
    pub nodes: Vec<TreeNode>,
    /// For a split, the state of all its leafs if they agree.
    pub states: Vec<Option<Openness>>,
    /// The polygon between a split's children.
    pub sections: Vec<Box<[DVec3]>>,
    /// The leaf at a corner of the bounds, which is in the void.
    pub void: usize,
    pub bounds: Bounds,
    pub(super) growth: Growth,
}

impl Space {
    /// How far from a brush a point is sure to be outside its block.
    pub fn clearance(&self) -> f64 {
        self.growth.clearance()
    }

    /// The most open state within `reach` of a point.
    fn state_near(&self, point: DVec3, reach: f64) -> Openness {
        let mut best = Openness::Solid;
        nodes::any_near(&self.nodes, 0, point, reach, &mut |leaf| {
            best = best.max(self.state(leaf));
            best == Openness::Open
        });
        best
    }

    /// Whether a leaf of a stored tree is open. Open space within `reach` of its centre counts.
    pub fn is_open(&self, leaf: &NodeRegion, reach: f64) -> bool {
        let open_near = |point| self.state_near(point, reach) == Openness::Open;
        // A wedge between nearly parallel splits seems near long after it has ended. It cannot pass by
        // a second point too, so a thick leaf is asked twice.
        let Some(centre) = leaf.centre else { return false };
        open_near(centre) && (leaf.clearance < THICK_LEAF || open_near(centre + ASIDE * leaf.clearance))
    }

    /// The most open state just in front of a polygon on a brush's side.
    pub fn state_before(&self, points: &[DVec3], normal: DVec3) -> Openness {
        let lift = normal * self.clearance();
        // A narrow face in a corner lies wholly under its grown neighbour, but open space is near it.
        if self.state_near(math::centre(points) + lift, 2.0 * self.clearance()) == Openness::Open {
            return Openness::Open;
        }
        let lifted: winding::Scratch = points.iter().map(|&point| point + lift).collect();
        let mut best = Openness::Solid;
        let ends = |at: usize| self.states[at].is_some();
        let descent = Descent { nodes: &self.nodes, ends, toward: normal, tolerance: NOISE };
        descent.run(0, &lifted, &mut |at, piece| {
            // Lifting pushes an edge out of a corner that is sharper than a right angle.
            if self.state(at) > best && !winding::is_thin(piece, self.growth.distance()) {
                best = self.state(at);
            }
        });
        best
    }

    /// The polygons between open space and the rest, each facing the open side.
    pub fn boundary(&self, planes: &Planes) -> Vec<Facet> {
        let mut splits: Vec<(PlaneId, usize)> = (0..self.nodes.len())
            .filter(|&at| self.states[at].is_none())
            .map(|at| (self.nodes[at].id, at))
            .collect();
        splits.par_sort_unstable();
        splits
            .par_chunk_by(|a, b| a.0 == b.0)
            .flat_map_iter(|splits| self.boundary_on(splits, planes))
            .collect()
    }

    /// The part of the boundary that lies on some splits, which share a plane.
    fn boundary_on(&self, splits: &[(PlaneId, usize)], planes: &Planes) -> Vec<Facet> {
        let id = splits[0].0;
        let plane = &planes[id];
        let is_open = |at: usize| self.states[at] == Some(Openness::Open);
        let is_uniform = |at: usize| self.states[at].is_some();
        let (mut forward, mut backward): (Vec<Winding>, Vec<Winding>) = (vec![], vec![]);
        let mut collect = |[front, back]: [usize; 2], portal: &[DVec3]| {
            // Back from the grown side to the brush's own.
            let flat = portal.iter().map(|&point| point - plane.normal * plane.height(point));
            match (is_open(front), is_open(back)) {
                (true, false) => forward.push(flat.collect()),
                (false, true) => backward.push(flat.rev().collect()),
                _ => {}
            }
        };
        for &(_, at) in splits {
            nodes::portals(&self.nodes, (at, &self.sections[at]), is_uniform, |_| true, &mut collect);
        }
        let mut facets = vec![];
        for (mut windings, plane) in [(forward, id), (backward, id.flipped())] {
            merge(&mut windings, planes[plane].normal, |_| true);
            facets.extend(windings.into_iter().map(|winding| Facet {
                winding,
                plane,
                rank: Rank::Structural,
                look: None,
            }));
        }
        facets
    }

    /// Frees what only portals are made from.
    pub fn without_sections(self) -> Self {
        Self { sections: vec![], ..self }
    }

    /// The state of a leaf.
    pub fn state(&self, leaf: usize) -> Openness {
        self.states[leaf].unwrap_or(Openness::Solid)
    }
}
