//! Choosing the faces to draw: the PVS, the frustum, and the tree walked near side first.

use crate::Placed;
use crate::view::View;
use brushwork_common::bsp::{Child, Face};
use brushwork_common::game::{self, Contents};
use brushwork_common::math::Bounds;
use brushwork_common::{Bsp, Entity};
use glam::DVec3;

/// An eye nearer than this to a face's plane sees it edge on.
const EDGE_ON: f64 = 0.01;

pub(crate) struct Walk<'a> {
    bsp: &'a Bsp,
    /// The leaf whose PVS is marked.
    marked_from: Option<usize>,
    row: Vec<u8>,
    /// Whether a leaf below each node is in the PVS.
    nodes: Vec<bool>,
    /// Whether a leaf walked so far names each face.
    faces: Vec<bool>,
}

impl<'a> Walk<'a> {
    pub fn new(bsp: &'a Bsp) -> Self {
        let (nodes, faces) = (vec![false; bsp.nodes.len()], vec![false; bsp.faces.len()]);
        Self { bsp, marked_from: None, row: vec![], nodes, faces }
    }

    /// Marks the leafs that one leaf sees, and their ancestors. Leaf 0 sees all.
    pub fn mark_leafs(&mut self, from: usize) {
        if self.marked_from.replace(from) != Some(from) {
            self.row = self.bsp.pvs_row(from).or_else(|_| self.bsp.pvs_row(0)).unwrap_or_default();
            self.mark_below(self.bsp.models[0].root);
        }
    }

    fn mark_below(&mut self, at: Child) -> bool {
        if let Child::Node(node) = at {
            let [front, back] = self.bsp.nodes[node as usize].children;
            self.nodes[node as usize] = self.mark_below(front) | self.mark_below(back);
        }
        self.is_marked(at)
    }

    fn is_marked(&self, at: Child) -> bool {
        match at {
            Child::Node(node) => self.nodes[node as usize],
            Child::Leaf(leaf) => Bsp::row_sees(&self.row, leaf as usize),
        }
    }

    /// The world's faces that an engine would draw, none hiding any before it.
    pub fn front_to_back(&mut self, view: &View) -> Vec<Placed> {
        let mut faces = vec![];
        self.faces.fill(false);
        self.visit(self.bsp.models[0].root, view, &mut faces);
        faces
    }

    fn visit(&mut self, at: Child, view: &View, faces: &mut Vec<Placed>) {
        let bsp = self.bsp;
        match at {
            _ if !self.is_marked(at) => {}
            Child::Leaf(leaf) => {
                let leaf = &bsp.leafs[leaf as usize];
                if leaf.contents != Contents::SOLID && view.sees(&leaf.bounds) {
                    for &face in &bsp.marksurfaces[leaf.marksurfaces.range()] {
                        self.faces[face as usize] = true;
                    }
                }
            }
            Child::Node(node) if view.sees(&bsp.nodes[node as usize].bounds) => {
                let node = &bsp.nodes[node as usize];
                let near = usize::from(bsp.planes[node.plane as usize].wide().height(view.eye) < 0.0);
                self.visit(node.children[near], view, faces);
                let drawn = |&face: &usize| self.faces[face] && faces_eye(bsp, &bsp.faces[face], view.eye);
                faces.extend(
                    node.faces.range().filter(drawn).map(|face| Placed { face, offset: DVec3::ZERO }),
                );
                self.visit(node.children[1 - near], view, faces);
            }
            Child::Node(_) => {}
        }
    }

    /// The front faces of the brush entities that touch the PVS. Triggers hide their models.
    pub fn brush_entities(&self, view: &View, entities: &[Entity]) -> Vec<Placed> {
        let bsp = self.bsp;
        let mut faces = vec![];
        for entity in entities.iter().filter(|entity| !game::starts_with(entity.classname(), "trigger_")) {
            let Some(model) =
                entity.model().filter(|&model| model > 0).and_then(|model| bsp.models.get(model))
            else {
                continue;
            };
            let offset = entity.vector("origin").unwrap_or_default();
            // One unit as the model loads, and one more as the entity is linked.
            let bounds = Bounds { min: model.bounds.min + offset, max: model.bounds.max + offset }.grown(2.0);
            if view.sees(&bounds) && self.touches_pvs(bsp.models[0].root, &bounds) {
                let front = |&face: &usize| faces_eye(bsp, &bsp.faces[face], view.eye - offset);
                faces.extend(model.faces.range().filter(front).map(|face| Placed { face, offset }));
            }
        }
        faces
    }

    fn touches_pvs(&self, at: Child, bounds: &Bounds) -> bool {
        let (Child::Node(node), true) = (at, self.is_marked(at)) else { return self.is_marked(at) };
        let node = &self.bsp.nodes[node as usize];
        let plane = self.bsp.planes[node.plane as usize].wide();
        let (height, reach) = (plane.height(bounds.centre()), plane.normal.abs().dot(bounds.size()) / 2.0);
        (height >= -reach && self.touches_pvs(node.children[0], bounds))
            || (height < reach && self.touches_pvs(node.children[1], bounds))
    }
}

fn faces_eye(bsp: &Bsp, face: &Face, eye: DVec3) -> bool {
    bsp.face_plane(face).height(eye) > EDGE_ON
}
