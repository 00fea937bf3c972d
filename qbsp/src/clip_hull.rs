//! The clip hulls: trees in which a box is traced as a point.

use crate::geometry::nodes::{self, TreeNode};
use crate::matter::Matter;
use crate::options::Options;
use crate::solid::Solids;
use crate::space::{Blocks, Openness, Sealing, Seeds, Space};
use crate::tree::{LeafCentre, Purpose, TreeBuilder};
use brushwork_common::game::Contents;
use brushwork_common::math::Bounds;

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
    let facets = space.boundary(blocks);
    let space = space.without_sections();
    let matter_at = &|leaf: &LeafCentre| if space.is_open(leaf, REACH) { Matter::Air } else { Matter::Solid };
    let builder = TreeBuilder {
        planes: &blocks.planes,
        purpose: Purpose::Collision,
        simd: options.simd.0,
        block: None,
        matter_at,
    };
    let tree = builder.build(&facets, &space.bounds);
    let mut contents: Vec<_> = tree.matter.iter().map(|matter| matter.map(Matter::contents)).collect();
    nodes::summarise(&tree.nodes, &mut contents);
    ClipHull { nodes: tree.nodes, contents, leaks }
}
