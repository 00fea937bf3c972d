//! Points and segments against a model's hulls.

use super::{Bsp, Child, ClipChild};
use crate::game::Contents;
use crate::math::Plane;
use glam::DVec3;
use smallvec::{SmallVec, smallvec};

/// Where a segment stopped.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// How much of the segment lies before the stop, from 0 to 1.
    pub fraction: f64,
    /// The plane that was crossed, facing the start. `None` if the segment starts in what stops it.
    pub plane: Option<Plane>,
    /// That plane's node in hull 0, or its clipnode in the others.
    pub node: Option<u32>,
    /// What stopped it.
    pub contents: Contents,
}

impl Bsp {
    /// The world leaf that holds a point. A point on a plane is in front of it.
    pub fn leaf_at(&self, point: DVec3) -> usize {
        let mut at = self.models[0].root;
        loop {
            match at {
                Child::Leaf(leaf) => return leaf as usize,
                Child::Node(node) => {
                    let node = &self.nodes[node as usize];
                    at = node.children
                        [usize::from(self.planes[node.plane as usize].wide().height(point) < 0.0)];
                }
            }
        }
    }

    /// The contents at a point in one hull of one model.
    pub fn contents_at(&self, model: usize, hull: usize, point: DVec3) -> Contents {
        let mut at = self.hull_root(model, hull);
        loop {
            match at {
                ClipChild::Contents(contents) => return contents,
                ClipChild::Node(node) => {
                    let (plane, children) = self.hull_node(hull, node);
                    at = children[usize::from(plane.height(point) < 0.0)];
                }
            }
        }
    }

    /// Where a segment first enters contents that `stops` accepts, exactly: nothing is backed off.
    pub fn trace(
        &self,
        model: usize,
        hull: usize,
        start: DVec3,
        end: DVec3,
        mut stops: impl FnMut(Contents) -> bool,
    ) -> Option<Hit> {
        let mut pending: SmallVec<[_; 32]> = smallvec![(self.hull_root(model, hull), 0.0, 1.0, None)];
        while let Some((mut at, near, mut far, crossed)) = pending.pop() {
            let contents = loop {
                let node = match at {
                    ClipChild::Contents(contents) => break contents,
                    ClipChild::Node(node) => node,
                };
                let (plane, children) = self.hull_node(hull, node);
                let (height, climb) = (plane.height(start), plane.normal.dot(end - start));
                let behind = height + climb * near < 0.0;
                if behind != (height + climb * far < 0.0) {
                    let crossing = (-height / climb).max(near).min(far);
                    // Where planes meet on the segment, the one that began this stretch is the surface.
                    let first = if crossing > near { None } else { crossed };
                    pending.push((
                        children[usize::from(!behind)],
                        crossing,
                        far,
                        first.or(Some((node, behind))),
                    ));
                    far = crossing;
                }
                at = children[usize::from(behind)];
            };
            // Rounding can put a stretch of no length in a leaf that the segment only touches.
            if (far - near > 1e-12 || crossed.is_none()) && stops(contents) {
                let plane = crossed.map(|(node, behind)| {
                    let plane = self.hull_node(hull, node).0;
                    if behind { plane.flipped() } else { plane }
                });
                return Some(Hit { fraction: near, plane, node: crossed.map(|crossed| crossed.0), contents });
            }
        }
        None
    }

    /// The root of a hull. Hull 0 is the draw tree with each leaf's contents in the leaf's place.
    pub fn hull_root(&self, model: usize, hull: usize) -> ClipChild {
        match (hull, self.models[model].clip_roots[hull.saturating_sub(1)]) {
            (0, _) => self.as_clip_child(self.models[model].root),
            // A map built without clip hulls names clipnode 0 all the same.
            (_, ClipChild::Node(node)) if node as usize >= self.clipnodes.len() => {
                ClipChild::Contents(Contents::EMPTY)
            }
            (_, root) => root,
        }
    }

    /// The plane of a node in a hull, and what lies in front and behind.
    #[inline]
    pub fn hull_node(&self, hull: usize, node: u32) -> (Plane, [ClipChild; 2]) {
        let (plane, children) = if hull == 0 {
            let node = &self.nodes[node as usize];
            (node.plane, node.children.map(|child| self.as_clip_child(child)))
        } else {
            let node = &self.clipnodes[node as usize];
            (node.plane, node.children)
        };
        (self.planes[plane as usize].wide(), children)
    }

    #[inline]
    fn as_clip_child(&self, child: Child) -> ClipChild {
        match child {
            Child::Node(node) => ClipChild::Node(node),
            Child::Leaf(leaf) => ClipChild::Contents(self.leafs[leaf as usize].contents),
        }
    }
}
