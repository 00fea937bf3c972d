//! Computes a Quake BSP's potentially visible sets (PVS) and ambient sound levels.
//!
//! Sight is swept outward from each side of each cluster, nearest clusters first. All the lines that reach
//! a portal, by whatever way, are merged into one bound of sixteen numbers before they go on. Chains of
//! portals are never listed, so the time follows how much is seen and not the number of ways to see it.

mod ambient;
mod beam;
mod fast;
mod frontier;
mod full;
mod graph;
mod matching;
mod outline;
mod rows;
mod sources;
mod sweep;
mod tray;
mod window;

use brushwork_common::prt::Portals;
use brushwork_common::{Bsp, Diagnostic, Progress, Result};
use fearless_simd::{Level, dispatch};
use frontier::ClusterTree;
use graph::Graph;
use rayon::prelude::*;
use sources::Sources;

/// How to compute the PVS.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Clip nothing: quicker, and a few more faces are drawn. Nothing in sight is lost.
    pub fast: bool,
    /// Sight may be cut off beyond this distance.
    pub max_distance: Option<f64>,
    /// Whether sky makes wind.
    pub ambient_sky: bool,
    /// Whether water is heard.
    pub ambient_water: bool,
    /// Whether slime is heard, as water.
    pub ambient_slime: bool,
    /// Whether lava is heard, in engines that have a sound for it.
    pub ambient_lava: bool,
    /// The texinfo whose faces make no sound: those of brushes with `_noambient`.
    pub silent_texinfo: Vec<usize>,
    /// The instruction set to use. The output does not depend on it.
    pub simd: Level,
}

impl Default for Options {
    fn default() -> Self {
        Options {
            fast: false,
            max_distance: None,
            ambient_sky: true,
            ambient_water: true,
            ambient_slime: true,
            ambient_lava: true,
            silent_texinfo: vec![],
            simd: Level::new(),
        }
    }
}

/// What [`compute`] found.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Summary {
    /// How many leafs the average leaf sees.
    pub average_leafs_visible: f64,
    /// Warnings about the input.
    pub diagnostics: Vec<Diagnostic>,
}

/// Replaces a BSP's PVS and ambient sound levels, and leaves the rest alone.
///
/// Fails, with the BSP unchanged, if the portals belong to another build.
pub fn compute(
    bsp: &mut Bsp,
    portals: &Portals,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Summary> {
    let diagnostics = matching::check(bsp, portals)?.into_iter().collect();
    let graph = Graph::new(portals);
    let tree = ClusterTree::new(bsp, &graph);
    let rows = rows::keep_mutual(&sweep_from_every_side(&graph, &tree, options, progress));
    let leaf_clusters = portals.leaf_clusters();
    let visible = rows::store(bsp, &rows, leaf_clusters)?;
    ambient::store(bsp, &rows, leaf_clusters, options);
    Ok(Summary { average_leafs_visible: visible as f64 / leaf_clusters.len().max(1) as f64, diagnostics })
}

fn sweep_from_every_side(
    graph: &Graph,
    tree: &ClusterTree,
    options: &Options,
    progress: &dyn Progress,
) -> Vec<rows::Row> {
    progress.begin("sweep", graph.sides.len() as u64);
    let sources = Sources::new(graph, tree, options.max_distance.unwrap_or(f64::INFINITY) as f32, progress);
    let threads = rayon::current_num_threads();
    // A thread that took too many sides at once would be left with them when the others have finished.
    let together = (graph.sides.len() / (8 * threads)).clamp(1, 8);
    (0..threads).into_par_iter().for_each(|_| match options.fast {
        true => dispatch!(options.simd, simd => fast::sweep_all(simd, &sources)),
        false => dispatch!(options.simd, simd => full::sweep_all(simd, &sources, together)),
    });
    sources.into_rows()
}
