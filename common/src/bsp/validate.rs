//! The checks that make queries on a decoded BSP safe.

use super::read::damaged;
use super::{Bsp, Child, ClipChild, Span};
use crate::Result;

/// Far above real trees, and low enough for a recursive walk.
const MAX_DEPTH: u32 = 4096;

impl Bsp {
    /// Checks that every index is in range, every number finite and every tree free of cycles.
    pub fn validate(&self) -> Result<()> {
        self.check_ranges()?;
        let (nodes, clipnodes) = rayon::join(|| self.check_nodes(), || self.check_clipnodes());
        nodes.and(clipnodes)
    }

    fn check_ranges(&self) -> Result<()> {
        let within = |span: Span, length: usize| span.range().end <= length;
        let plane = |plane: u32| (plane as usize) < self.planes.len();
        let child = |child: Child| match child {
            Child::Node(node) => (node as usize) < self.nodes.len(),
            Child::Leaf(leaf) => (leaf as usize) < self.leafs.len(),
        };
        let clip_child = |child| clipnode(child).is_none_or(|node| node < self.clipnodes.len());

        require(!self.models.is_empty() && !self.leafs.is_empty(), "it has no world")?;
        let finite = self.vertices.iter().all(|vertex| vertex.is_finite())
            && self.planes.iter().all(|plane| plane.normal.is_finite() && plane.dist.is_finite())
            && self.models.iter().all(|model| model.bounds.min.is_finite() && model.bounds.max.is_finite());
        require(finite, "a coordinate is not a number")?;
        // Edge 0 is a dummy that even a map without vertices has.
        let ends = self.edges.iter().skip(usize::from(self.surfedges.is_empty())).flatten();
        require(
            ends.into_iter().all(|&vertex| (vertex as usize) < self.vertices.len()),
            "an edge is out of range",
        )?;
        let surfedges = self.surfedges.iter().all(|edge| (edge.unsigned_abs() as usize) < self.edges.len());
        require(surfedges, "a surfedge is out of range")?;
        let marks = self.marksurfaces.iter().all(|&face| (face as usize) < self.faces.len());
        require(marks, "a marksurface is out of range")?;
        for face in &self.faces {
            let sound = plane(face.plane) && within(face.surfedges, self.surfedges.len());
            require(sound && (face.texinfo as usize) < self.texinfo.len(), "a face is out of range")?;
            let axes = self.face_texinfo(face).axes;
            require(axes.as_flattened().iter().all(|x| x.is_finite()), "a texture axis is not a number")?;
        }
        for node in &self.nodes {
            let sound = plane(node.plane) && within(node.faces, self.faces.len());
            require(sound && node.children.into_iter().all(child), "a node is out of range")?;
        }
        for node in &self.clipnodes {
            require(
                plane(node.plane) && node.children.into_iter().all(clip_child),
                "a clipnode is out of range",
            )?;
        }
        for leaf in &self.leafs {
            require(within(leaf.marksurfaces, self.marksurfaces.len()), "a leaf is out of range")?;
        }
        for model in &self.models {
            let hulls = self.clipnodes.is_empty() || model.clip_roots[..2].iter().copied().all(clip_child);
            require(
                hulls && child(model.root) && within(model.faces, self.faces.len()),
                "a model is out of range",
            )?;
        }
        require(
            (self.models[0].visleafs as usize) < self.leafs.len(),
            "the world has more leafs than the file",
        )
    }

    fn check_nodes(&self) -> Result<()> {
        let node = |child| if let Child::Node(node) = child { Some(node as usize) } else { None };
        let below = |at: usize| self.nodes[at].children.map(node);
        let mut has_parent = vec![false; self.nodes.len()];
        let mut children = (0..self.nodes.len()).flat_map(below).flatten();
        require(children.all(|at| !std::mem::replace(&mut has_parent[at], true)), "a node has two parents")?;
        require(is_shallow(self.nodes.len(), below), "its nodes form a loop")
    }

    fn check_clipnodes(&self) -> Result<()> {
        let below = |at: usize| self.clipnodes[at].children.map(clipnode);
        require(is_shallow(self.clipnodes.len(), below), "its clipnodes form a loop")
    }
}

fn require(holds: bool, what: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(damaged(what)) }
}

fn clipnode(child: ClipChild) -> Option<usize> {
    if let ClipChild::Node(node) = child { Some(node as usize) } else { None }
}

/// Peels off nodes that have no parent left. A cycle never comes off.
fn is_shallow(count: usize, below: impl Fn(usize) -> [Option<usize>; 2]) -> bool {
    let mut parents = vec![0_u32; count];
    (0..count).flat_map(&below).flatten().for_each(|child| parents[child] += 1);
    let mut layer: Vec<usize> = (0..count).filter(|&at| parents[at] == 0).collect();
    for _ in 0..MAX_DEPTH {
        let freed = layer.iter().flat_map(|&at| below(at)).flatten().filter(|&child| {
            parents[child] -= 1;
            parents[child] == 0
        });
        layer = freed.collect();
    }
    layer.is_empty() && parents.iter().all(|&parents| parents == 0)
}
