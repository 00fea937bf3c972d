//! Choosing the faces to draw: the PVS, the frustum, and the tree walked near side first.

use crate::viewport::Viewport;
use brushwork_common::bsp::{Child, LeafSet};
use brushwork_common::level::{Look, Surface};
use brushwork_common::math::Bounds;
use brushwork_common::{Entity, Level};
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
    pub look: Look,
}

impl PlacedFace {
    fn new(level: &Level, face: usize, owner: Option<&Entity>, offset: DVec3) -> Self {
        Self { face, offset, look: level.look(level.surface(face).material_number(), owner) }
    }

    pub fn corners(self, level: &Level) -> impl Iterator<Item = DVec3> {
        level.surface(self.face).corners().map(move |corner| corner + self.offset)
    }
}

pub(crate) struct Culler<'a> {
    level: &'a Level<'a>,
    /// The leaf whose PVS is marked. Without one, all is.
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
        let mut culler =
            Self { level, marked_from: None, seen: level.bsp.visibility.everything(), nodes, faces };
        culler.mark_below(level.bsp.models[0].root);
        culler
    }

    /// Marks the leafs that one leaf sees, and their ancestors. Without a leaf it marks all.
    pub fn mark_leafs(&mut self, from: Option<usize>) {
        if self.marked_from != from {
            self.marked_from = from;
            let visibility = &self.level.bsp.visibility;
            let seen = from.and_then(|leaf| visibility.seen_from(leaf).ok());
            self.seen = seen.unwrap_or_else(|| visibility.everything());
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

    /// The world's faces that an engine would draw, none hiding any before it. Meshes come in no such order.
    pub fn front_to_back(&mut self, view: &Viewport) -> Vec<PlacedFace> {
        let mut faces = vec![];
        self.faces.fill(false);
        self.visit(self.level.bsp.models[0].root, view, &mut faces);
        if self.level.bsp.mesh_faces().is_some() {
            let marked = self.level.bsp.models[0].faces.range().filter(|&face| self.faces[face]);
            faces.extend(marked.map(|face| PlacedFace::new(self.level, face, None, DVec3::ZERO)));
        }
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
                if !bsp.is_opaque(number as usize) && view.sees(&leaf.bounds) {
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
                        faces.push(PlacedFace::new(self.level, face, None, DVec3::ZERO));
                    }
                }
                self.visit(node.children[1 - near], view, faces);
            }
        }
    }

    /// The front faces of the brush entities that touch the PVS.
    pub fn brush_entities(&self, view: &Viewport) -> Vec<PlacedFace> {
        let bsp = self.level.bsp;
        let mut faces = vec![];
        for entity in &self.level.entities {
            let Some(number @ 1..) = entity.model() else { continue };
            let Some(model) = bsp.models.get(number) else { continue };
            let offset = entity.vector("origin").unwrap_or_default();
            let bounds =
                Bounds { min: model.bounds.min + offset, max: model.bounds.max + offset }.grown(MODEL_MARGIN);
            if view.sees(&bounds)
                && self.level.shows_model(entity)
                && self.touches_pvs(bsp.models[0].root, &bounds)
            {
                // A mesh's triangles each face their own way.
                let front = |&face: &usize| {
                    bsp.mesh_faces().is_some() || faces_eye(self.level.surface(face), view.eye - offset)
                };
                let placed = |face| PlacedFace::new(self.level, face, Some(entity), offset);
                faces.extend(model.faces.range().filter(front).map(placed));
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
