//! The portal graph for vis. A cluster is a region that structural splits leave, with its detail leafs.

use crate::Options;
use crate::draw_tree::DrawTree;
use crate::geometry::nodes;
use crate::geometry::winding::{self, Winding};
use crate::matter::Matter;
use crate::solid::Solids;
use brushwork_common::prt::Portals;
use rayon::prelude::*;

/// The most corners that other programs read on a portal.
const MAX_CORNERS: usize = 64;

pub(crate) fn portals(world: &DrawTree, solids: &Solids, options: &Options) -> Portals {
    let (tree, nodes) = (&world.tree, &world.tree.nodes);
    let is_cluster = |at: usize| world.matter[at].is_some() || tree.regions[at].section.is_none();
    // For the root of each cluster that has leafs: its number, and the matter that blocks sight into it.
    let mut clusters: Vec<Option<(u32, Matter)>> = vec![None; nodes.len()];
    let (mut of_leaf, mut count, mut splits, mut pending) = (vec![], 0, vec![], vec![0]);
    while let Some(at) = pending.pop() {
        if !is_cluster(at) {
            splits.push(at);
            pending.extend(nodes[at].children(at).into_iter().rev());
        } else if let leafs @ [_, ..] = &world.leafs_below(at).collect::<Vec<_>>()[..] {
            let blocks = |solid: &crate::solid::Solid| {
                solid.structural && solid.matter.is_some_and(|m| m.blocks_sight(options))
            };
            let medium = |&leaf: &usize| {
                tree.regions[leaf]
                    .centre
                    .map_or(Matter::Solid, |centre| solids.matter_at(centre, 0.0, blocks))
            };
            clusters[at] = Some((count, leafs.iter().map(medium).min().unwrap_or_default()));
            of_leaf.extend(leafs.iter().map(|_| count));
            count += 1;
        }
    }
    let of_split = |&at: &usize| {
        let (section, mut found) = (tree.regions[at].section.as_deref().unwrap_or_default(), vec![]);
        let passable = |at: usize| clusters[at].is_some_and(|(_, medium)| !medium.is_opaque());
        nodes::portals(nodes, (at, section), is_cluster, passable, |ends, portal| {
            if let [Some(front), Some(back)] = ends.map(|end| clusters[end])
                && front.1 == back.1
                && !winding::is_thin(portal, 0.002)
            {
                found.push(([front.0, back.0], Winding::from_slice(portal)));
            }
        });
        found
    };
    let mut portals = Portals::new(of_leaf, count as usize);
    for (ends, mut corners) in splits.par_iter().with_min_len(32).flat_map_iter(of_split).collect::<Vec<_>>()
    {
        while corners.len() > MAX_CORNERS {
            portals.push(ends, &corners[..MAX_CORNERS]);
            corners.drain(1..MAX_CORNERS - 1);
        }
        portals.push(ends, &corners);
    }
    portals
}
