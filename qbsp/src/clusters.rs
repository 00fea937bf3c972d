//! The portal graph for vis. A cluster is a region that structural splits leave, with its detail leafs.

use crate::draw_tree::DrawTree;
use crate::geometry::descent::{self, Patch};
use crate::geometry::winding::{self, Winding};
use crate::matter::Matter;
use crate::options::Options;
use crate::solid::{Solid, Solids};
use brushwork_common::files::prt::Portals;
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

pub(crate) fn portals(world: &DrawTree, solids: &Solids, options: &Options) -> Portals {
    let nodes = &world.tree.nodes;
    let mut roots: Vec<Option<ClusterRoot>> = vec![None; nodes.len()];
    let (mut leaf_clusters, mut count) = (vec![], 0);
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
            roots[at] = Some(ClusterRoot { number: count, medium });
            leaf_clusters.extend(std::iter::repeat_n(count, leafs.len()));
            count += 1;
        }
    }
    let found: Vec<_> =
        splits.par_iter().with_min_len(32).flat_map_iter(|&at| portals_on(world, at, &roots)).collect();
    let mut portals = Portals::new(leaf_clusters, count as usize);
    for (ends, mut corners) in found {
        while corners.len() > MAX_CORNERS {
            portals.push(ends, &corners[..MAX_CORNERS]);
            corners.drain(1..MAX_CORNERS - 1);
        }
        portals.push(ends, &corners);
    }
    portals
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

/// The portals that lie on one split, with the clusters in front and behind.
fn portals_on(world: &DrawTree, split: usize, roots: &[Option<ClusterRoot>]) -> Vec<([u32; 2], Winding)> {
    let section = world.tree.regions[split].section.as_deref().unwrap_or_default();
    let passable = |at: usize| roots[at].is_some_and(|root| !root.medium.is_opaque());
    let mut found = vec![];
    let collect = |ends: [usize; 2], portal: Patch| {
        if let [Some(front), Some(back)] = ends.map(|end| roots[end])
            && front.medium == back.medium
            && let corners = portal.corners()
            && !winding::is_thin(&corners, SLIVER)
        {
            found.push(([front.number, back.number], corners));
        }
    };
    descent::portals(&world.tree.nodes, (split, section), |at| is_cluster(world, at), passable, collect);
    found
}
