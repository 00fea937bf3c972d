//! One model's nodes, leafs, faces and edges.

use super::writer::LumpWriter;
use crate::draw_tree::DrawTree;
use crate::faces::{DrawFace, VertexLoop};
use crate::geometry::winding::edges;
use crate::matter::Matter;
use brushwork_common::bsp::{Child, Face, Leaf, Node, Slice};
use brushwork_common::game::{Contents, ContentsMask};
use brushwork_common::math::{Bounds, Plane};
use glam::DVec3;
use smallvec::SmallVec;

/// A bound that passes a whole number by no more than this is not rounded out to the next.
const BOUNDS_NOISE: f64 = 1e-6;

/// An edge that has one face so far.
#[derive(Clone, Copy)]
struct OpenEdge {
    start: u32,
    /// What its face looks into.
    matter: Matter,
    number: u32,
}

/// A model that is being written.
struct ModelInHand<'a> {
    draw: &'a DrawTree,
    first_vertex: u32,
    first_face: usize,
    /// Pairs of a leaf of the tree and a face of the mesh, sorted; those still to be written.
    marks: &'a [(u32, u32)],
    /// The same for leafs and the solids that they list.
    listed: &'a [(u32, u32)],
    /// By vertex: the edges that end there.
    open_edges: Vec<SmallVec<[OpenEdge; 2]>>,
}

impl LumpWriter<'_> {
    /// Returns the root.
    pub(super) fn draw_tree(&mut self, draw: &DrawTree, listed: &[(u32, u32)]) -> Child {
        let mut model = ModelInHand {
            draw,
            first_vertex: self.faces.vertices.len() as u32,
            first_face: self.faces.list.len(),
            marks: &marks(draw, self.scene.keeps_brushes()),
            listed,
            open_edges: vec![SmallVec::new(); draw.mesh.vertices.len()],
        };
        self.faces.vertices.extend_from_slice(&draw.mesh.vertices);
        let (root, bounds) = self.subtree(&mut model, 0);
        if let Child::Node(_) = root {
            return root;
        }
        // Engines start at a node. This one has all of space behind it.
        let plane = self
            .planes
            .number(Plane { normal: DVec3::Z, dist: 4.0 * brushwork_common::game::MAX_COORDINATE });
        self.bsp.nodes.push(Node {
            plane,
            children: [Child::Leaf(0), root],
            bounds,
            faces: Slice::default(),
        });
        Child::Node(self.bsp.nodes.len() as u32 - 1)
    }

    /// Returns the subtree and the bounds of all that it draws.
    fn subtree(&mut self, model: &mut ModelInHand, at: usize) -> (Child, Bounds) {
        let draw = model.draw;
        if let Some(matter) = draw.matter[at] {
            return self.leaf(model, at, matter);
        }
        let (index, plane) = (self.bsp.nodes.len(), self.planes.number(draw.tree.nodes[at].plane));
        let (first, mut bounds) = (self.faces.list.len(), Bounds::EMPTY);
        let rest = draw.mesh.faces.iter().zip(&draw.mesh.nudged).skip(first - model.first_face);
        for (face, &nudged) in rest.take_while(|(face, _)| face.node as usize == at) {
            let (surfedges, texinfo) = (self.edges(model, face), self.texinfo(face.texturing, nudged));
            let styles = [Face::NO_STYLE; Face::MAX_STYLES];
            self.faces.list.push(Face {
                plane,
                flipped: face.flipped,
                surfedges,
                texinfo,
                styles,
                lightmap: None,
            });
            bounds = bounds.union(&face_bounds(draw, face));
        }
        let faces = (first..self.faces.list.len()).into();
        self.bsp.nodes.push(Node { plane, children: [Child::Leaf(0); 2], bounds, faces });
        let [front, back] = draw.tree.nodes[at].children(at).map(|child| self.subtree(model, child));
        let node = &mut self.bsp.nodes[index];
        (node.children, node.bounds) = ([front.0, back.0], whole(bounds).union(&front.1).union(&back.1));
        (Child::Node(index as u32), node.bounds)
    }

    fn leaf(&mut self, model: &mut ModelInHand, at: usize, matter: Matter) -> (Child, Bounds) {
        let count = model.listed.iter().take_while(|pair| pair.0 as usize == at).count();
        let listed = model.listed.split_off(..count).unwrap_or_default();
        if matter.is_leaf_zero() && listed.is_empty() {
            return (Child::Leaf(0), Bounds::EMPTY);
        }
        // A pruned split stands for all the leafs below it.
        let (draw, mut last) = (model.draw, at);
        while !draw.tree.nodes[last].is_leaf() {
            last = draw.tree.nodes[last].children(last)[1];
        }
        let count = model.marks.iter().take_while(|mark| mark.0 as usize <= last).count();
        let mut faces: SmallVec<[u32; 32]> = model.marks[..count].iter().map(|mark| mark.1).collect();
        model.marks = &model.marks[count..];
        faces.sort_unstable();
        faces.dedup();
        let (first, mut bounds) = (self.bsp.marksurfaces.len(), draw.tree.regions[at].bounds);
        for face in faces {
            self.bsp.marksurfaces.push(model.first_face as u32 + face);
            let face = &draw.mesh.faces[face as usize];
            if face.leafs.iter().any(|&leaf| is_fence(draw, leaf as usize)) {
                bounds = bounds.union(&face_bounds(draw, face));
            }
        }
        let (bounds, marksurfaces) = (whole(bounds), (first..self.bsp.marksurfaces.len()).into());
        let mask = if matter.is_leaf_zero() { ContentsMask::SOLID } else { draw.masks[at] };
        let contents = if self.scene.keeps_brushes() {
            self.brushes.add_leaf(mask, listed.iter().map(|pair| pair.1));
            mask.strongest()
        } else if matter.contents() == Contents::WATER {
            mask.flowing_water()
        } else {
            matter.contents()
        };
        self.bsp.leafs.push(Leaf { contents, bounds, marksurfaces });
        self.leaf_flags.push(matter.leaf_flags());
        let drawn = if matter.is_leaf_zero() { Bounds::EMPTY } else { bounds };
        (Child::Leaf(self.bsp.leafs.len() as u32 - 1), drawn)
    }

    /// An edge is shared by two faces that run it opposite ways and look into the same matter.
    fn edges(&mut self, model: &mut ModelInHand, face: &DrawFace<VertexLoop>) -> Slice {
        let (first, matter) =
            (self.faces.surfedges.len(), model.draw.matter[face.leafs[0] as usize].unwrap_or_default());
        for (from, to) in edges(&face.corners) {
            let arriving = &mut model.open_edges[from as usize];
            if let Some(at) = arriving.iter().position(|edge| edge.start == to && edge.matter == matter) {
                self.faces.surfedges.push(-(arriving.swap_remove(at).number as i32));
            } else {
                model.open_edges[to as usize].push(OpenEdge {
                    start: from,
                    matter,
                    number: self.faces.edges.len() as u32,
                });
                self.faces.surfedges.push(self.faces.edges.len() as i32);
                self.faces.edges.push([from, to].map(|vertex| model.first_vertex + vertex));
            }
        }
        (first..self.faces.surfedges.len()).into()
    }
}

/// Which leaf marks which face. `draws_fences` says whether engines heed the marks of a fence's leafs.
fn marks(draw: &DrawTree, draws_fences: bool) -> Vec<(u32, u32)> {
    let mut marks = Vec::with_capacity(2 * draw.mesh.faces.len());
    for (face, number) in draw.mesh.faces.iter().zip(0..) {
        marks.extend(face.leafs.iter().map(|&leaf| (leaf, number)));
        let fences = face.leafs.iter().filter(|&&leaf| !draws_fences && is_fence(draw, leaf as usize));
        marks
            .extend(fences.filter_map(|&fence| Some((open_leaf_near(draw, fence as usize)? as u32, number))));
    }
    marks.sort_unstable_by_key(|mark| mark.0);
    marks
}

fn is_fence(draw: &DrawTree, leaf: usize) -> bool {
    draw.matter[leaf] == Some(Matter::Fence)
}

/// Engines skip solid leafs, so what is seen through a fence needs a mark in the nearest open leaf.
fn open_leaf_near(draw: &DrawTree, fence: usize) -> Option<usize> {
    let mut ancestors: SmallVec<[usize; 64]> = SmallVec::new();
    let mut at = 0;
    while at != fence {
        ancestors.push(at);
        let [front, back] = draw.tree.nodes[at].children(at);
        at = if fence >= back { back } else { front };
    }
    let own = draw.tree.regions[fence].bounds;
    let spread = |&leaf: &usize| {
        draw.tree.regions[leaf].bounds.union(&own).size().element_sum()
            - draw.tree.regions[leaf].bounds.size().element_sum()
    };
    ancestors.into_iter().rev().find_map(|ancestor| {
        let open = draw.leafs_below(ancestor).filter(|&leaf| draw.matter[leaf] < Some(Matter::Fence));
        open.min_by(|a, b| spread(a).total_cmp(&spread(b)))
    })
}

fn face_bounds(draw: &DrawTree, face: &DrawFace<VertexLoop>) -> Bounds {
    Bounds::of(face.corners.iter().map(|&vertex| draw.mesh.vertices[vertex as usize].as_dvec3()))
}

/// Rounded outward, as BSP29 stores them, so that a BSP in memory equals its file.
fn whole(bounds: Bounds) -> Bounds {
    Bounds { min: (bounds.min + BOUNDS_NOISE).floor(), max: (bounds.max - BOUNDS_NOISE).ceil() }
}
