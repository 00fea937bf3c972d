//! Where samples and lamps cannot be.

use super::models::{DEFAULT_CHANNEL, PlacedModel};
use crate::box3::Box3;
use crate::lanes::{LaneMask, Wide3, bits};
use crate::polygon::{self, ConvexPolygon};
use brushwork_common::Level;
use brushwork_common::bsp::{Child, Collision};
use brushwork_common::files::side_files::LeafFlags;
use brushwork_common::game::ContentsMask;
use fearless_simd::prelude::*;
use glam::{Vec3, Vec3A};
use smallvec::SmallVec;

/// A point this near to solid is in it.
const SKIN: f32 = 0.1;
/// How far a lamp or a probe that is in solid may be moved to get it out.
pub(crate) const NUDGE: f32 = 2.0;

/// A point, and then those that are `step` away along each axis.
pub(super) fn at_and_around(point: Vec3A, step: f32) -> impl Iterator<Item = Vec3A> {
    let around = Vec3A::AXES.into_iter().flat_map(move |axis| [point - axis * step, point + axis * step]);
    std::iter::once(point).chain(around)
}

/// Whether light cannot be sampled in a leaf. It can be in a window.
pub(super) fn buries(level: &Level, leaf: usize) -> bool {
    if let Collision::Brushes(brushes) = &level.bsp.collision
        && let Some(contents) = brushes.leafs[leaf].contents
    {
        return contents.contains(ContentsMask::SOLID);
    }
    level.leaf_flags(leaf).intersects(LeafFlags::SOLID | LeafFlags::SKY | LeafFlags::DETAIL_WALL)
}

#[derive(Clone, Copy)]
struct SplitPlane {
    normal: Vec3,
    dist: f32,
    children: [Child; 2],
}

/// The draw trees, packed for walking.
pub(crate) struct SolidTree {
    nodes: Vec<SplitPlane>,
    solid_leafs: Vec<bool>,
    world_root: Child,
    /// The brush models that bury other models' samples.
    burying: Vec<usize>,
}

impl SolidTree {
    pub(super) fn new(level: &Level, models: &[PlacedModel]) -> Self {
        let bsp = level.bsp;
        let nodes = bsp.nodes.iter().map(|node| {
            let plane = &bsp.planes[node.plane as usize];
            SplitPlane { normal: plane.normal, dist: plane.dist, children: node.children }
        });
        Self {
            nodes: nodes.collect(),
            solid_leafs: (0..bsp.leafs.len()).map(|leaf| buries(level, leaf)).collect(),
            world_root: models[0].root,
            burying: (1..models.len())
                .filter(|&at| models[at].shades_all && !models[at].is_glass())
                .collect(),
        }
    }

    /// A point, or if it is in the world's solid, an open one that is `step` away along an axis.
    pub fn nudged(&self, point: Vec3A, step: f32) -> Option<Vec3A> {
        let is_open =
            |at: &Vec3A| Walls::default().prune(self, self.world_root, *at, Vec3A::ZERO) == Branch::Open;
        at_and_around(point, step).find(is_open)
    }

    /// Whether [`Self::nudged`] finds no open place for any point in a box, with a step of [`NUDGE`].
    pub fn buries_all(&self, bounds: Box3) -> bool {
        // The last unit is for rounding.
        let (centre, half) = (bounds.centre(), bounds.half() + NUDGE + 1.0);
        let mut pending: SmallVec<[Child; 32]> = smallvec::smallvec![self.world_root];
        while let Some(child) = pending.pop() {
            match child {
                Child::Leaf(leaf) if self.solid_leafs[leaf as usize] => {}
                Child::Leaf(_) => return false,
                Child::Node(node) => {
                    let SplitPlane { normal, dist, children } = self.nodes[node as usize];
                    let height = normal.dot(centre.into()) - dist;
                    if height.abs() > normal.abs().dot(half.into()) {
                        pending.push(children[usize::from(height < 0.0)]);
                    } else {
                        pending.extend(children);
                    }
                }
            }
        }
        true
    }

    /// What buries a sample of one model in a box: the world, the model itself, and those that cast shadows.
    pub(super) fn walls_around(
        &self,
        models: &[PlacedModel],
        own: usize,
        centre: Vec3A,
        half: Vec3A,
    ) -> Walls {
        let channels = models[own].channels;
        let mut walls = Walls::default();
        walls.add(self, &models[0], centre, half);
        // The world's leafs are wanted even where its walls are not.
        let world_leafs = walls.leafs.len();
        if channels != DEFAULT_CHANNEL {
            walls.roots.clear();
        }
        for &number in &self.burying {
            let other = &models[number];
            let gap = (other.bounds.centre() - centre).abs() - other.bounds.half() - half;
            if number != own && other.channels == channels && gap.max_element() < 1.0 {
                walls.add(self, other, centre, half);
            }
        }
        if own > 0 {
            walls.add(self, &models[own], centre, half);
        }
        walls.leafs.truncate(world_leafs);
        walls
    }

    /// The sides of a model's solid leafs, each with its outward normal.
    pub fn sides_of(&self, model: &PlacedModel) -> Vec<(Vec3A, ConvexPolygon)> {
        let mut sides = vec![];
        // Each subtree, with the planes that face out of it.
        let mut pending = vec![(model.root, Vec::<(Vec3A, f32)>::new())];
        while let Some((child, planes)) = pending.pop() {
            match child {
                Child::Node(node) => {
                    let SplitPlane { normal, dist, children: [front, back] } = self.nodes[node as usize];
                    let normal = Vec3A::from(normal);
                    let dist = dist + model.offset.dot(normal);
                    pending.push((front, [&planes[..], &[(-normal, -dist)]].concat()));
                    pending.push((back, [&planes[..], &[(normal, dist)]].concat()));
                }
                Child::Leaf(leaf) if self.solid_leafs[leaf as usize] => {
                    for (index, &(normal, dist)) in planes.iter().enumerate() {
                        let mut side = polygon::across(model.bounds, normal, dist);
                        for &(normal, dist) in planes[..index].iter().chain(&planes[index + 1..]) {
                            side = polygon::behind(&side, normal, dist);
                        }
                        // A model without solid has one node, whose plane lies far outside it.
                        if Box3::of(side.iter().copied()).touches(model.bounds.grown(SKIN)) {
                            sides.push((normal, polygon::without_straight_corners(&side)));
                        }
                    }
                }
                Child::Leaf(_) => {}
            }
        }
        sides
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Branch {
    Open,
    Solid,
    Wall(u32),
}

#[derive(Clone, Copy)]
struct Wall {
    normal: Vec3,
    /// How far the box's centre is in front of it.
    height: f32,
    front: Branch,
    back: Branch,
}

/// The part of the trees that divides solid from open space inside one small box.
#[derive(Default)]
pub(crate) struct Walls {
    walls: SmallVec<[Wall; 32]>,
    roots: SmallVec<[Branch; 4]>,
    /// The open leafs of the world that the box touches.
    pub leafs: SmallVec<[u32; 16]>,
}

impl Walls {
    /// Whether all of the box is open.
    pub fn is_empty(&self) -> bool {
        self.roots.is_empty()
    }

    fn add(&mut self, solids: &SolidTree, model: &PlacedModel, centre: Vec3A, half: Vec3A) {
        let root = self.prune(solids, model.root, centre - model.offset, half);
        if root != Branch::Open {
            self.roots.push(root);
        }
    }

    /// Copies the part of a subtree that matters inside a box.
    fn prune(&mut self, solids: &SolidTree, mut child: Child, centre: Vec3A, half: Vec3A) -> Branch {
        loop {
            let SplitPlane { normal, dist, children } = match child {
                Child::Node(node) => solids.nodes[node as usize],
                Child::Leaf(leaf) if solids.solid_leafs[leaf as usize] => return Branch::Solid,
                Child::Leaf(leaf) => {
                    self.leafs.push(leaf);
                    return Branch::Open;
                }
            };
            let height = normal.dot(centre.into()) - dist;
            if height.abs() > normal.abs().dot(half.into()) + SKIN {
                child = children[usize::from(height < 0.0)];
                continue;
            }
            let [front, back] = children.map(|child| self.prune(solids, child, centre, half));
            if front == back {
                return front;
            }
            self.walls.push(Wall { normal, height, front, back });
            return Branch::Wall(self.walls.len() as u32 - 1);
        }
    }

    /// Those of `lanes` that are in solid. Points are measured from the box's centre.
    #[inline(always)]
    pub fn bury<S: Simd>(&self, at: Wide3<S>, lanes: LaneMask) -> LaneMask {
        let mut buried = 0;
        let mut pending = SmallVec::<[(Branch, LaneMask); 16]>::new();
        for &root in &self.roots {
            let mut next = Some((root, lanes));
            while let Some((branch, lanes)) = next {
                next = match branch {
                    Branch::Wall(wall) if lanes != 0 => {
                        let wall = self.walls[wall as usize];
                        let height = at.along(wall.normal) + wall.height;
                        let behind = lanes & bits(height.simd_le(SKIN));
                        match wall.back {
                            Branch::Solid => buried |= behind,
                            Branch::Wall(_) if behind != 0 => pending.push((wall.back, behind)),
                            _ => {}
                        }
                        Some((wall.front, lanes & bits(height.simd_ge(-SKIN))))
                    }
                    Branch::Solid => {
                        buried |= lanes;
                        pending.pop()
                    }
                    _ => pending.pop(),
                };
            }
        }
        buried
    }
}
