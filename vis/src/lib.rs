//! Computes a BSP's potentially visible sets (PVS), and its ambient sound levels or hearable sets (PHS).
//!
//! Sight is swept outward from each side of each cluster, nearest clusters first. All the lines that reach
//! a portal, by whatever way, are merged into one bound before they go on. Chains of
//! portals are never listed, so the time follows how much is seen and not the number of ways to see it.
//! The smallest clusters are not swept at all, nor are those that see most in a huge open space.

mod ambient;
mod beam;
mod clique;
mod cluster_rows;
mod exit;
mod far_plane;
mod flow;
mod frontier;
mod gates;
mod graph;
mod leaf_rows;
mod matching;
mod nooks;
mod options;
mod order;
mod outline;
mod piece;
mod prefetch;
mod rows;
mod slopes;
mod source;
mod sweep;
mod sweeper;
mod tray;
mod vectors;
mod window;

pub use options::VisOptions;

use brushwork_common::bsp::{ClusterVisibility, LeafRow, LeafVisibility, Visibility};
use brushwork_common::files::prt::Portals;
use brushwork_common::files::side_files::SurfaceFlags;
use brushwork_common::{Bsp, Diagnostic, Error, Progress, Result};
use far_plane::FarPlane;
use graph::Graph;
use leaf_rows::LeafRows;
use order::ClusterTree;
use rows::Row;

/// What [`compute`] found.
#[derive(Clone, Debug)]
pub struct Computed {
    /// To be stored as [`Bsp::visibility`].
    pub visibility: Visibility,
    /// How many leafs the average leaf sees.
    pub average_leafs_visible: f64,
    /// Warnings about the input.
    pub diagnostics: Vec<Diagnostic>,
}

/// A BSP's PVS, with its ambient sound levels or its PHS. `surface_flags` are by texinfo, and may be empty.
///
/// Fails if the portals belong to another build.
pub fn compute(
    bsp: &Bsp,
    surface_flags: &[SurfaceFlags],
    portals: &Portals,
    options: &VisOptions,
    progress: &dyn Progress,
) -> Result<Computed> {
    let far_plane = FarPlane::of(bsp)?;
    let prepare = || {
        let graph = Graph::new(portals);
        (ClusterTree::new(bsp, &graph), graph)
    };
    let survey = || (matching::check(bsp, portals), nooks::Candidates::of(bsp, portals));
    let ((tree, graph), (mismatch, light_clusters)) = rayon::join(prepare, survey);
    let diagnostics = mismatch?.into_iter().collect();
    let sweep = |options: &VisOptions| {
        rows::keep_mutual(&sweep_all(&graph, &tree, &light_clusters, options, progress))
    };
    let rows = match far_plane {
        Some(far_plane) => far_plane.rows(options, sweep),
        None => sweep(options),
    };

    let model_leafs = match &bsp.visibility {
        Visibility::ByLeaf(stored) => stored.model_leafs.clone(),
        Visibility::ByCluster(stored) => return Ok(Computed { diagnostics, ..by_cluster(stored, &rows)? }),
    };
    let leaf_clusters = portals.leaf_clusters();
    let coded = LeafRows::new(&rows, leaf_clusters)?;
    let ambient = ambient::by_cluster(bsp, surface_flags, &rows, leaf_clusters, options);
    let mut leafs = vec![LeafRow::default(); bsp.leafs.len()];
    for (leaf, &cluster) in leafs[bsp.visibility.world_leafs()].iter_mut().zip(leaf_clusters) {
        *leaf = LeafRow { start: coded.starts[cluster as usize], ambient: ambient[cluster as usize] };
    }
    Ok(Computed {
        visibility: Visibility::ByLeaf(LeafVisibility { rows: coded.lump, leafs, model_leafs }),
        average_leafs_visible: coded.leafs_seen as f64 / leaf_clusters.len().max(1) as f64,
        diagnostics,
    })
}

/// A Quake II BSP's present PVS, with its PHS made anew.
pub fn renew_phs(bsp: &Bsp) -> Result<Computed> {
    match &bsp.visibility {
        Visibility::ByCluster(stored) if stored.coded => by_cluster(stored, &cluster_rows::read(stored)?),
        _ => Err(Error::malformed(format!("this is a {} BSP; only Quake II's have a PHS", bsp.game.name))),
    }
}

fn by_cluster(stored: &ClusterVisibility, rows: &[Row]) -> Result<Computed> {
    Ok(Computed {
        visibility: Visibility::ByCluster(ClusterVisibility {
            rows: if stored.coded { cluster_rows::lump(rows)? } else { cluster_rows::plain_lump(rows)? },
            ..stored.clone()
        }),
        average_leafs_visible: cluster_rows::average_leafs_visible(rows, stored),
        diagnostics: vec![],
    })
}

/// For each cluster, the clusters that it may see.
fn sweep_all(
    graph: &Graph,
    tree: &ClusterTree,
    light_clusters: &nooks::Candidates,
    options: &VisOptions,
    progress: &dyn Progress,
) -> Vec<Row> {
    let count = graph.cluster_count();
    progress.begin("sweep", count as u64);
    let mut rows = vec![Row::default(); count];
    let sample = clique::sample(count);
    sweep::fill_rows(&mut rows, &sample, graph, tree, options, progress);
    let mut is_spared = vec![false; count];
    for member in clique::find(&sample, &rows) {
        // A cluster that has been swept sees itself.
        if rows[member as usize].is_empty() {
            (rows[member as usize], is_spared[member as usize]) = (Row::all_below(count as u32), true);
        }
    }
    let nooks = light_clusters.pick(graph, &mut is_spared);
    let is_left = |&cluster: &u32| rows[cluster as usize].is_empty() && !is_spared[cluster as usize];
    let rest: Vec<u32> = (0..count as u32).filter(is_left).collect();
    progress.advance((count - sample.len() - rest.len()) as u64);
    sweep::fill_rows(&mut rows, &rest, graph, tree, options, progress);
    nooks::fill_rows(&mut rows, &nooks, graph);
    rows
}
