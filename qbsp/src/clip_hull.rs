//! The clip hulls: trees in which a box is traced as a point.

use crate::geometry::nodes::{self, TreeNode};
use crate::options::Options;
use crate::solid::Solids;
use crate::space::{Blocks, Openness, Sealing, Seeds, Space};
use crate::tree::{NodeRegion, Purpose, TreeBuilder};
use brushwork_common::game::Contents;
use brushwork_common::math::Bounds;
use rayon::prelude::*;

/// Open space this close to a leaf's centre makes the leaf open.
const REACH: f64 = 0.001;

pub(crate) struct ClipHull {
    pub nodes: Vec<TreeNode>,
    /// For a split, the contents of all its leafs if they agree.
    pub contents: Vec<Option<Contents>>,
    pub leaks: bool,
}

/// The blocks of the hull that stands for a box of this size. Liquids and hints are not among them, and
/// sky is solid.
pub(crate) fn blocks(solids: &Solids, hull: usize, size: &Bounds) -> Blocks {
    Blocks::swept(
        solids,
        size,
        |solid| if solid.brush.hulls.holds(hull) { Some(Openness::Solid) } else { None },
    )
}

/// Builds one hull of a model, filled from `seeds` if there are any.
pub(crate) fn build(blocks: &Blocks, size: &Bounds, seeds: Seeds, options: &Options) -> ClipHull {
    let mut space = Space::carve(blocks);
    let leaks = !seeds.is_empty() && space.flood(seeds, size, options) == Sealing::Leaks;
    let facets = space.boundary(&blocks.planes);
    let space = space.without_sections();
    let builder = TreeBuilder { planes: &blocks.planes, purpose: Purpose::Collision, simd: options.simd.0 };
    let tree = builder.build(facets, &space.bounds);
    let of_leaf = |(node, region): (&TreeNode, &NodeRegion)| {
        if !node.is_leaf() {
            return None;
        }
        Some(if space.is_open(region, REACH) { Contents::EMPTY } else { Contents::SOLID })
    };
    let mut contents: Vec<_> =
        tree.nodes.par_iter().zip(&tree.regions).with_min_len(256).map(of_leaf).collect();
    nodes::summarise(&tree.nodes, &mut contents);
    ClipHull { nodes: tree.nodes, contents, leaks }
}
