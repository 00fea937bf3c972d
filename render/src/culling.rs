//! Choosing the faces to draw: the PVS, the frustum, and the tree walked near side first.

use crate::viewport::Viewport;
use brushwork_common::bsp::{Child, LeafSet};
use brushwork_common::game::Contents;
use brushwork_common::level::Surface;
use brushwork_common::math::Bounds;
use brushwork_common::{Level, text};
use glam::DVec3;

/// An eye nearer than this to a face's plane sees it edge on.
const EDGE_ON: f64 = 0.01;

/// An engine grows a brush model's box by one unit as it loads, and by one more as its entity is linked.
const MODEL_MARGIN: f64 = 2.0;

/// A face of the world or of a brush entity, where it stands.
#[derive(Clone, Copy)]
pub(crate) struct PlacedFace {
    pub face: usize,
    pub offset: DVec3,
}

impl PlacedFace {
    pub fn corners(self, level: &Level) -> impl Iterator<Item = DVec3> {
        level.surface(self.face).corners().map(move |corner| corner + self.offset)
    }
}

pub(crate) struct Culler<'a> {
    level: &'a Level<'a>,
    /// The leaf whose PVS is marked.
    marked_from: Option<usize>,
    seen: LeafSet,
    /// Whether a leaf below each node is in the PVS.
    nodes: Vec<bool>,
    /// Whether a leaf walked so far names each face.
    faces: Vec<bool>,
}

impl<'a> Culler<'a> {
    pub fn new(level: &'a Level<'a>) -> Self {
        let (nodes, faces) = (vec![false; level.bsp.nodes.len()], vec![false; level.surface_count()]);
        Self { level, marked_from: None, seen: LeafSet::default(), nodes, faces }
    }

    /// Marks the leafs that one leaf sees, and their ancestors. Leaf 0 sees all.
    pub fn mark_leafs(&mut self, from: usize) {
        if self.marked_from != Some(from) {
            self.marked_from = Some(from);
            let visibility = &self.level.bsp.visibility;
            self.seen = visibility.seen_from(from).unwrap_or_else(|_| visibility.everything());
            self.mark_below(self.level.bsp.models[0].root);
        }
    }

    fn mark_below(&mut self, at: Child) -> bool {
        if let Child::Node(node) = at {
            let [front, back] = self.level.bsp.nodes[node as usize].children;
            self.nodes[node as usize] = self.mark_below(front) | self.mark_below(back);
        }
        self.is_marked(at)
    }

    fn is_marked(&self, at: Child) -> bool {
        match at {
            Child::Node(node) => self.nodes[node as usize],
            Child::Leaf(leaf) => self.seen.contains(leaf as usize),
        }
    }

    /// The world's faces that an engine would draw, none hiding any before it.
    pub fn front_to_back(&mut self, view: &Viewport) -> Vec<PlacedFace> {
        let mut faces = vec![];
        self.faces.fill(false);
        self.visit(self.level.bsp.models[0].root, view, &mut faces);
        faces
    }

    fn visit(&mut self, at: Child, view: &Viewport, faces: &mut Vec<PlacedFace>) {
        if !self.is_marked(at) {
            return;
        }
        let bsp = self.level.bsp;
        match at {
            Child::Leaf(number) => {
                let leaf = &bsp.leafs[number as usize];
                if leaf.contents != Contents::SOLID && view.sees(&leaf.bounds) {
                    for &face in self.level.marked_by(number as usize) {
                        self.faces[face as usize] = true;
                    }
                }
            }
            Child::Node(node) => {
                let node = &bsp.nodes[node as usize];
                if !view.sees(&node.bounds) {
                    return;
                }
                let near = usize::from(bsp.planes[node.plane as usize].wide().height(view.eye) < 0.0);
                self.visit(node.children[near], view, faces);
                for face in node.faces.range() {
                    if self.faces[face] && faces_eye(self.level.surface(face), view.eye) {
                        faces.push(PlacedFace { face, offset: DVec3::ZERO });
                    }
                }
                self.visit(node.children[1 - near], view, faces);
            }
        }
    }

    /// The front faces of the brush entities that touch the PVS. Triggers hide their models.
    pub fn brush_entities(&self, view: &Viewport) -> Vec<PlacedFace> {
        let bsp = self.level.bsp;
        let mut faces = vec![];
        for entity in
            self.level.entities.iter().filter(|entity| !text::starts_with(entity.classname(), "trigger_"))
        {
            let Some(number @ 1..) = entity.model() else { continue };
            let Some(model) = bsp.models.get(number) else { continue };
            let offset = entity.vector("origin").unwrap_or_default();
            let bounds =
                Bounds { min: model.bounds.min + offset, max: model.bounds.max + offset }.grown(MODEL_MARGIN);
            if view.sees(&bounds) && self.touches_pvs(bsp.models[0].root, &bounds) {
                let front = |&face: &usize| faces_eye(self.level.surface(face), view.eye - offset);
                faces.extend(model.faces.range().filter(front).map(|face| PlacedFace { face, offset }));
            }
        }
        faces
    }

    fn touches_pvs(&self, at: Child, bounds: &Bounds) -> bool {
        if !self.is_marked(at) {
            return false;
        }
        let Child::Node(node) = at else { return true };
        let node = &self.level.bsp.nodes[node as usize];
        let plane = self.level.bsp.planes[node.plane as usize].wide();
        let (height, reach) = (plane.height(bounds.centre()), plane.normal.abs().dot(bounds.size()) / 2.0);
        (height >= -reach && self.touches_pvs(node.children[0], bounds))
            || (height < reach && self.touches_pvs(node.children[1], bounds))
    }
}

fn faces_eye(surface: Surface, eye: DVec3) -> bool {
    surface.plane().height(eye) > EDGE_ON
}
