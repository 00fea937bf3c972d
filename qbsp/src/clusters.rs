//! The portal graph for vis. A cluster is a region that structural splits leave, with its detail leafs.

use crate::draw_tree::DrawTree;
use crate::geometry::descent::{self, Patch};
use crate::geometry::winding::{self, Winding};
use crate::matter::Matter;
use crate::options::Options;
use crate::solid::{Solid, Solids};
use brushwork_common::files::prt::Portals;
use glam::DVec3;
use rayon::prelude::*;

/// The most corners that other programs read on a portal.
const MAX_CORNERS: usize = 64;

/// A portal narrower than this is a rounding error along an edge.
const SLIVER: f64 = 0.002;

/// The node at the top of a cluster that has leafs.
#[derive(Clone, Copy)]
struct ClusterRoot {
    number: u32,
    /// What fills it, as far as sight is concerned. Sight passes only between clusters of one medium.
    medium: Matter,
}

/// The world's clusters and the ways between them.
pub(crate) struct Clusters {
    /// A point in each.
    pub centres: Vec<DVec3>,
    /// The cluster of each leaf that is not solid, in the BSP's order.
    pub of_leafs: Vec<u32>,
    pub passages: Vec<Passage>,
}

/// An opening between two clusters.
pub(crate) struct Passage {
    /// The clusters in front and behind.
    pub ends: [u32; 2],
    pub corners: Winding,
    /// Whether sight passes. It does not at the surface of an opaque liquid or of an antiportal.
    pub is_clear: bool,
}

impl Clusters {
    pub fn of(world: &DrawTree, solids: &Solids, options: &Options) -> Self {
        let nodes = &world.tree.nodes;
        let mut roots: Vec<Option<ClusterRoot>> = vec![None; nodes.len()];
        let (mut of_leafs, mut centres) = (vec![], vec![]);
        let mut splits = vec![];
        let mut pending = vec![0];
        while let Some(at) = pending.pop() {
            if !is_cluster(world, at) {
                splits.push(at);
                pending.extend(nodes[at].children(at).into_iter().rev());
                continue;
            }
            let leafs: Vec<_> = world.leafs_below(at).collect();
            if let Some(medium) = leafs.iter().map(|&leaf| medium(world, leaf, solids, options)).min() {
                let number = centres.len() as u32;
                roots[at] = Some(ClusterRoot { number, medium });
                of_leafs.extend(std::iter::repeat_n(number, leafs.len()));
                centres.push(world.tree.regions[at].centre.unwrap_or_default());
            }
        }
        let passages =
            splits.par_iter().with_min_len(32).flat_map_iter(|&at| passages_on(world, at, &roots)).collect();
        Self { centres, of_leafs, passages }
    }

    /// What vis is given. A BSP that holds each leaf's cluster needs no list of them here.
    pub fn portals(&self, lists_leafs: bool) -> Portals {
        let count = self.centres.len();
        let of_leafs = if lists_leafs { self.of_leafs.clone() } else { (0..count as u32).collect() };
        let mut portals = Portals::new(of_leafs, count);
        for Passage { ends, corners, .. } in self.passages.iter().filter(|passage| passage.is_clear) {
            let mut corners = Winding::from_slice(corners);
            while corners.len() > MAX_CORNERS {
                portals.push(*ends, &corners[..MAX_CORNERS]);
                corners.drain(1..MAX_CORNERS - 1);
            }
            portals.push(*ends, &corners);
        }
        portals
    }
}

fn is_cluster(world: &DrawTree, at: usize) -> bool {
    world.matter[at].is_some() || world.tree.regions[at].section.is_none()
}

/// The strongest matter in a leaf whose surface stops sight.
fn medium(world: &DrawTree, leaf: usize, solids: &Solids, options: &Options) -> Matter {
    let blocks =
        |solid: &Solid| solid.structural && solid.matter.is_some_and(|matter| matter.blocks_sight(options));
    match world.tree.regions[leaf].centre {
        Some(centre) => solids.matter_at(centre, 0.0, blocks),
        None => Matter::Solid,
    }
}

/// The passages that lie on one split.
fn passages_on(world: &DrawTree, split: usize, roots: &[Option<ClusterRoot>]) -> Vec<Passage> {
    let section = world.tree.regions[split].section.as_deref().unwrap_or_default();
    let passable = |at: usize| roots[at].is_some_and(|root| !root.medium.is_opaque());
    let mut found = vec![];
    let collect = |ends: [usize; 2], portal: Patch| {
        if let [Some(front), Some(back)] = ends.map(|end| roots[end])
            && !back.medium.is_opaque()
            && let corners = portal.corners()
            && !winding::is_thin(&corners, SLIVER)
        {
            found.push(Passage {
                ends: [front.number, back.number],
                corners,
                is_clear: front.medium == back.medium,
            });
        }
    };
    descent::portals(&world.tree.nodes, (split, section), |at| is_cluster(world, at), passable, collect);
    found
}
