//! The nodes, and the leafs with what they list.

use super::Lumps;
use crate::draw_tree::DrawTree;
use crate::quake3::listing;
use crate::quake3::surface::Surface;
use crate::quake3::world::Survey;
use crate::solid::Solids;
use brushwork_common::bsp::{Child, Leaf, LeafBrushes, LeafCluster, Node, Slice};
use brushwork_common::game::Contents;
use brushwork_common::math::{Bounds, Plane};
use glam::DVec3;

/// The area of a leaf that is not open.
const NO_AREA: i32 = -1;

#[derive(Clone, Default)]
struct LeafLists {
    surfaces: Vec<u32>,
    brushes: Vec<u32>,
    /// Around the surfaces that lie beyond it. Its box must hold them, or they would be culled with it.
    far: Bounds,
}

impl Lumps<'_> {
    /// `surfaces` are the world's, and those from `first_far` on lie beyond the leafs that list them.
    pub fn add_tree(
        &mut self,
        world: &DrawTree,
        survey: &Survey,
        solids: &Solids,
        surfaces: &[Surface],
        first_far: usize,
    ) {
        let mut lists = vec![LeafLists::default(); world.matter.len()];
        for (surface, number) in surfaces.iter().zip(0..) {
            let far = if number as usize >= first_far { surface.bounds() } else { Bounds::EMPTY };
            for &leaf in &surface.leafs {
                let list = &mut lists[leaf as usize];
                list.surfaces.push(number);
                list.far = list.far.union(&far);
            }
        }
        for (leaf, solid) in listing::brushes(solids, world) {
            lists[leaf as usize].brushes.extend(self.world_brushes[solid as usize]);
        }
        // Brush entities name leaf 0.
        self.add_leaf(None, &LeafLists::default(), Bounds::of([DVec3::ZERO]), survey);
        let (root, bounds) = self.add_subtree(0, world, survey, &lists);
        if let Child::Leaf(_) = root {
            // The engine needs a node.
            let plane = self.planes.number_in_pair(Plane { normal: DVec3::X, dist: 0.0 });
            let children = [root, self.add_subtree(0, world, survey, &lists).0];
            self.bsp.nodes.push(Node { plane, children, bounds, faces: Slice::default() });
        }
    }

    fn add_subtree(
        &mut self,
        at: usize,
        world: &DrawTree,
        survey: &Survey,
        lists: &[LeafLists],
    ) -> (Child, Bounds) {
        let region = world.tree.regions[at].bounds;
        if world.matter[at].is_some() {
            let all = region.union(&lists[at].far);
            let all = if all.is_empty() { Bounds::of([DVec3::ZERO]) } else { all };
            let bounds = Bounds { min: all.min.floor() + 0.0, max: all.max.ceil() + 0.0 };
            return (self.add_leaf(survey.clusters[at], &lists[at], bounds, survey), bounds);
        }
        let (node, number) = (&world.tree.nodes[at], self.bsp.nodes.len());
        let plane = self.planes.number_in_pair(node.plane);
        self.bsp.nodes.push(Node {
            plane,
            children: [Child::Leaf(0); 2],
            bounds: region,
            faces: Slice::default(),
        });
        let [front, back] = node.children(at).map(|child| self.add_subtree(child, world, survey, lists));
        let stored = &mut self.bsp.nodes[number];
        (stored.children, stored.bounds) = ([front.0, back.0], front.1.union(&back.1));
        (Child::Node(number as u32), stored.bounds)
    }

    fn add_leaf(
        &mut self,
        cluster: Option<u32>,
        lists: &LeafLists,
        bounds: Bounds,
        survey: &Survey,
    ) -> Child {
        let append = |all: &mut Vec<u32>, own: &[u32]| {
            all.extend_from_slice(own);
            Slice::from(all.len() - own.len()..all.len())
        };
        let marksurfaces = append(&mut self.bsp.marksurfaces, &lists.surfaces);
        let brushes = append(&mut self.brushes.leaf_brushes, &lists.brushes);
        let contents = if cluster.is_some() { Contents::EMPTY } else { Contents::SOLID };
        let area = cluster.map_or(NO_AREA, |cluster| survey.areas[cluster as usize] as i32);
        self.bsp.leafs.push(Leaf { contents, bounds, marksurfaces });
        self.brushes.leafs.push(LeafBrushes { brushes, contents: None });
        self.clusters.push(LeafCluster { cluster, area });
        Child::Leaf(self.bsp.leafs.len() as u32 - 1)
    }
}
