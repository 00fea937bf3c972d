//! Computes a Quake BSP's potentially visible sets (PVS) and ambient sound levels.
//!
//! Sight is swept outward from each side of each cluster, nearest clusters first. All the lines that reach
//! a portal, by whatever way, are merged into one bound of sixteen numbers before they go on. Chains of
//! portals are never listed, so the time follows how much is seen and not the number of ways to see it.

mod ambient;
mod beam;
mod fast;
mod full;
mod gates;
mod graph;
mod matching;
mod order;
mod outline;
mod rows;
mod source;
mod sweep;
mod tray;
mod vectors;
mod window;

use brushwork_common::prt::Portals;
use brushwork_common::{Bsp, Diagnostic, Progress, Result};
use fast::FastSweep;
use fearless_simd::Level;
use full::FullSweep;
use graph::Graph;
use order::ClusterTree;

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
    let prepare = || {
        let graph = Graph::new(portals);
        (ClusterTree::new(bsp, &graph), graph)
    };
    let ((tree, graph), mismatch) = rayon::join(prepare, || matching::check(bsp, portals));
    let diagnostics = mismatch?.into_iter().collect();
    let rows = match options.fast {
        true => sweep::from_every_cluster::<FastSweep>(&graph, &tree, options, progress),
        false => sweep::from_every_cluster::<FullSweep>(&graph, &tree, options, progress),
    };
    let rows = rows::keep_mutual(&rows);
    let leaf_clusters = portals.leaf_clusters();
    let visible = rows::store(bsp, &rows, leaf_clusters)?;
    ambient::store(bsp, &rows, leaf_clusters, options);
    Ok(Summary { average_leafs_visible: visible as f64 / leaf_clusters.len().max(1) as f64, diagnostics })
}
