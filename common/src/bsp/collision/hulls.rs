//! Hulls: trees whose solid is grown by a box, so that the box moves as a point.

use super::{Collision, Hit, HitPart};
use crate::Game;
use crate::bsp::{Bsp, Child};
use crate::game::Contents;
use crate::math::Plane;
use glam::DVec3;
use smallvec::{SmallVec, smallvec};

/// The most hulls, the draw tree apart, that any format has room for.
pub const MAX_CLIP_HULLS: usize = 7;

/// Rounding can put a stretch of a segment this short in a leaf that the segment only touches.
const NO_LENGTH: f64 = 1e-12;

/// The clip hulls of all models.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hulls {
    /// Their splits.
    pub clipnodes: Vec<Clipnode>,
    /// For each model, the roots of hull 1 and on. Those that the game does not use mean nothing.
    pub roots: Vec<[ClipChild; MAX_CLIP_HULLS]>,
}

/// A split in a clip hull.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Clipnode {
    /// An index into [`Bsp::planes`].
    pub plane: u32,
    /// Front, then back.
    pub children: [ClipChild; 2],
}

/// What lies on one side of a [`Clipnode`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ClipChild {
    /// An index into [`Hulls::clipnodes`].
    Node(u32),
    /// A region of one contents.
    Contents(Contents),
}

impl ClipChild {
    /// A hull that stops nothing.
    pub const EMPTY: Self = Self::Contents(Contents::EMPTY);
}

/// One hull of one model. Hull 0 is the draw tree, with each leaf's contents in the leaf's place.
#[derive(Clone, Copy)]
pub struct HullTree<'a> {
    bsp: &'a Bsp,
    /// `None` for the draw tree.
    clipnodes: Option<&'a [Clipnode]>,
    /// Where a walk starts.
    pub root: ClipChild,
}

impl Bsp {
    /// One hull of one model. A hull that the map was built without is empty.
    #[inline]
    pub fn hull(&self, model: usize, hull: usize) -> HullTree<'_> {
        if hull == Game::POINT_HULL {
            return HullTree {
                bsp: self,
                clipnodes: None,
                root: self.as_clip_child(self.models[model].root),
            };
        }
        let root = match &self.collision {
            Collision::Hulls(hulls) => hulls.roots[model].get(hull - 1).copied(),
            Collision::Brushes(_) => None,
        };
        let root = match root {
            // A map built without clip hulls names clipnode 0 all the same.
            Some(ClipChild::Node(node)) if node as usize >= self.clipnodes().len() => ClipChild::EMPTY,
            root => root.unwrap_or(ClipChild::EMPTY),
        };
        HullTree { bsp: self, clipnodes: Some(self.clipnodes()), root }
    }

    #[inline]
    fn as_clip_child(&self, child: Child) -> ClipChild {
        match child {
            Child::Node(node) => ClipChild::Node(node),
            Child::Leaf(leaf) => ClipChild::Contents(self.leafs[leaf as usize].contents),
        }
    }
}

impl HullTree<'_> {
    /// The plane of a node, and what lies in front and behind.
    #[inline]
    pub fn node(&self, node: u32) -> (Plane, [ClipChild; 2]) {
        let (plane, children) = match self.clipnodes {
            Some(clipnodes) => (clipnodes[node as usize].plane, clipnodes[node as usize].children),
            None => {
                let node = &self.bsp.nodes[node as usize];
                (node.plane, node.children.map(|child| self.bsp.as_clip_child(child)))
            }
        };
        (self.bsp.planes[plane as usize].wide(), children)
    }

    /// The contents at a point.
    pub fn contents_at(&self, point: DVec3) -> Contents {
        let mut at = self.root;
        loop {
            match at {
                ClipChild::Contents(contents) => return contents,
                ClipChild::Node(node) => {
                    let (plane, children) = self.node(node);
                    at = children[usize::from(plane.height(point) < 0.0)];
                }
            }
        }
    }

    /// Where a segment first enters contents that `stops` accepts, exactly: nothing is backed off.
    pub fn trace(&self, start: DVec3, end: DVec3, mut stops: impl FnMut(Contents) -> bool) -> Option<Hit> {
        let mut pending: SmallVec<[_; 32]> = smallvec![(self.root, 0.0, 1.0, None)];
        while let Some((mut at, near, mut far, crossed)) = pending.pop() {
            let contents = loop {
                let node = match at {
                    ClipChild::Contents(contents) => break contents,
                    ClipChild::Node(node) => node,
                };
                let (plane, children) = self.node(node);
                let (height, climb) = (plane.height(start), plane.normal.dot(end - start));
                let behind = height + climb * near < 0.0;
                if behind != (height + climb * far < 0.0) {
                    let crossing = (-height / climb).max(near).min(far);
                    // Where planes meet on the segment, the one that began this stretch is the surface.
                    let surface = match crossed {
                        Some(earlier) if crossing <= near => earlier,
                        _ => (node, behind),
                    };
                    pending.push((children[usize::from(!behind)], crossing, far, Some(surface)));
                    far = crossing;
                }
                at = children[usize::from(behind)];
            };
            if (far - near > NO_LENGTH || crossed.is_none()) && stops(contents) {
                let plane = crossed.map(|(node, behind)| {
                    let (plane, _) = self.node(node);
                    if behind { plane.flipped() } else { plane }
                });
                let part = crossed.map(|(node, _)| HitPart::Node(node));
                return Some(Hit { fraction: near, plane, part, contents });
            }
        }
        None
    }
}
