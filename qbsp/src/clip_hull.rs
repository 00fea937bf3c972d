//! The clip hulls: trees in which a box is traced as a point.

use crate::Options;
use crate::geometry::nodes::Node;
use crate::solid::Solids;
use crate::space::{Blocks, Growth, Sealing, Seed, Space, State};
use crate::tree::{Builder, Goal};
use brushwork_common::game::{self, Contents};
use rayon::prelude::*;

pub(crate) struct ClipHull {
    pub nodes: Vec<Node>,
    /// For a split, the contents of all its leafs if they agree.
    pub contents: Vec<Option<Contents>>,
    pub leaks: bool,
}

/// The blocks of one hull. Liquids and hints are not among them, and sky is solid.
pub(crate) fn blocks(solids: &Solids, hull: usize) -> Blocks {
    Blocks::new(solids, &game::HULLS[hull], Growth::Rounding, |solid| {
        (solid.brush.hulls >> hull & 1 != 0).then_some(State::Solid)
    })
}

/// Builds one hull of a model, filled from `seeds` if there are any.
pub(crate) fn build(solids: &Solids, hull: usize, seeds: &[Seed], options: &Options) -> ClipHull {
    let blocks = blocks(solids, hull);
    let mut space = Space::carve(&blocks);
    let leaks = !seeds.is_empty() && space.flood(seeds, options) == Sealing::Leaks;
    let builder = Builder { planes: &blocks.planes, goal: Goal::Collision, simd: options.simd };
    let facets = space.boundary(&blocks.planes);
    let space = space.without_sections();
    let tree = builder.build(facets, &space.bounds);
    let of_leaf = |(node, region): (&Node, &crate::tree::Region)| {
        node.is_leaf().then(|| if space.is_open(region, 0.001) { Contents::EMPTY } else { Contents::SOLID })
    };
    let mut contents: Vec<_> =
        tree.nodes.par_iter().zip(&tree.regions).with_min_len(256).map(of_leaf).collect();
    for (at, node) in tree.nodes.iter().enumerate().rev().filter(|(_, node)| !node.is_leaf()) {
        let [front, back] = node.children(at).map(|child| contents[child]);
        contents[at] = front.filter(|_| front == back);
    }
    ClipHull { nodes: tree.nodes, contents, leaks }
}
