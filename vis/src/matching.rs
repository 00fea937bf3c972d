//! Whether a portal file and a BSP come from the same run of qbsp.

use brushwork_common::bsp::{Child, Visibility};
use brushwork_common::files::prt::{Portal, Portals};
use brushwork_common::math::{Bounds, area_vector, centre};
use brushwork_common::{Bsp, Diagnostic, Error, Result, handover};
use rayon::prelude::*;
use smallvec::{SmallVec, smallvec};

/// How near to a portal's middle its two clusters must come.
const NEAR: f64 = 0.5;
/// Compilers leave the odd stray sliver of a portal. More than one in this many means another build.
const STRAY_SHARE: usize = 100;
/// So does a single stray that is wider than this.
const SLIVER: f64 = 4.0;

pub(crate) fn check(bsp: &Bsp, portals: &Portals) -> Result<Option<Diagnostic>> {
    let another_build = |why: String| {
        Err(Error::malformed(format!("the portals belong to another build ({why}); run qbsp again")))
    };
    if let Some(why) = miscount(bsp, portals) {
        return another_build(why);
    }
    if let Some(handover) = handover::read(bsp)? {
        if handover.portals_crc != Some(portals.crc()) {
            return another_build("their checksum is not the one in the BSP".into());
        }
        return Ok(None);
    }
    let is_stray = |&index: &usize| !lies_between_its_clusters(bsp, portals, portals.portal(index));
    let strays: Vec<usize> = (0..portals.len()).into_par_iter().filter(is_stray).collect();
    let Some(&first) = strays.first() else { return Ok(None) };
    let [x, y, z] = centre(portals.portal(first).winding).round().to_array();
    let what =
        format!("{} of {} do not fit the BSP, the first at ({x} {y} {z})", strays.len(), portals.len());
    let is_wide = |&index: &usize| width(portals.portal(index)) > SLIVER;
    if strays.len() * STRAY_SHARE > portals.len() || strays.iter().any(is_wide) {
        return another_build(what);
    }
    Ok(Some(Diagnostic::warning("stray-portals", format!("the portals may belong to another build: {what}"))))
}

/// How the portals' count of leafs or clusters does not fit the BSP.
fn miscount(bsp: &Bsp, portals: &Portals) -> Option<String> {
    if let Visibility::ByCluster(stored) = &bsp.visibility {
        let last = stored.leafs.iter().filter_map(|leaf| leaf.cluster).max()? as usize;
        let counted = portals.cluster_count();
        if last < counted {
            return None;
        }
        return Some(format!("they are for {counted} clusters and the BSP has {}", last + 1));
    }
    let (leafs, counted) = (bsp.visibility.world_leafs().len(), portals.leaf_clusters().len());
    if counted == leafs {
        return None;
    }
    let forced = counted < leafs && counted == portals.cluster_count();
    let hint = if forced { ", or were written with -forceprt1" } else { "" };
    Some(format!("they are for {counted} leafs and the BSP has {leafs}{hint}"))
}

/// `None` for solid.
pub(crate) fn cluster_of(bsp: &Bsp, portals: &Portals, leaf: usize) -> Option<u32> {
    match &bsp.visibility {
        Visibility::ByCluster(stored) => stored.leafs[leaf].cluster,
        Visibility::ByLeaf(_) => portals.leaf_clusters().get(leaf.checked_sub(1)?).copied(),
    }
}

/// The area over the longest chord.
fn width(portal: Portal) -> f64 {
    let length = Bounds::of(portal.winding.iter().copied()).size().length();
    area_vector(portal.winding).length() / length
}

fn lies_between_its_clusters(bsp: &Bsp, portals: &Portals, portal: Portal) -> bool {
    let (middle, mut missing) = (centre(portal.winding), [true; 2]);
    let mut pending: SmallVec<[Child; 16]> = smallvec![bsp.models[0].root];
    while let Some(at) = pending.pop() {
        match at {
            Child::Node(node) => {
                let node = &bsp.nodes[node as usize];
                let height = bsp.planes[node.plane as usize].wide().height(middle);
                pending.push(node.children[usize::from(height < 0.0)]);
                if height.abs() < NEAR {
                    pending.push(node.children[usize::from(height >= 0.0)]);
                }
            }
            Child::Leaf(leaf) => {
                // Solid detail may stand in a portal, and says nothing of its cluster.
                let Some(cluster) = cluster_of(bsp, portals, leaf as usize) else { return true };
                missing = [0, 1].map(|side| missing[side] && cluster != portal.clusters[side]);
            }
        }
    }
    missing == [false; 2]
}
