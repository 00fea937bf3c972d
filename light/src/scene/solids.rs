//! Where samples and lamps cannot be.

use super::{DEFAULT_CHANNEL, Model, Scene};
use crate::lanes::{Box3, Mask, Wide3, bits};
use brushwork_common::Bsp;
use brushwork_common::bsp::Child;
use brushwork_common::side_files::LeafFlags;
use fearless_simd::prelude::*;
use glam::{Vec3, Vec3A};
use smallvec::SmallVec;

/// A point this near to solid is in it.
const SKIN: f32 = 0.1;

/// The draw trees, packed for walking.
pub(crate) struct Solids {
    nodes: Vec<(Vec3, f32, [Child; 2])>,
    solid_leafs: Vec<bool>,
    /// The brush models that bury other models' samples.
    burying: Vec<usize>,
}

impl Solids {
    pub(super) fn new(bsp: &Bsp, leaf_flags: &[LeafFlags], models: &[Model]) -> Self {
        let solid = LeafFlags::SOLID | LeafFlags::SKY | LeafFlags::DETAIL_WALL;
        let flags = |leaf: usize| leaf_flags.get(leaf).copied().unwrap_or(bsp.leafs[leaf].contents.into());
        let buries = |model: &Model| model.shades_all && model.keys.alpha.is_none_or(|alpha| alpha >= 1.0);
        let nodes = bsp.nodes.iter().map(|node| (&bsp.planes[node.plane as usize], node.children));
        Self {
            nodes: nodes.map(|(plane, children)| (plane.normal, plane.dist, children)).collect(),
            solid_leafs: (0..bsp.leafs.len()).map(|leaf| flags(leaf).intersects(solid)).collect(),
            burying: (1..models.len()).filter(|&model| buries(&models[model])).collect(),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Open,
    Solid,
    Wall(u32),
}

/// The part of the trees that divides solid from open space inside one small box.
#[derive(Default)]
pub(crate) struct Walls {
    /// Planes about the box's centre.
    walls: SmallVec<[(Vec3, f32, [Side; 2]); 32]>,
    roots: SmallVec<[Side; 4]>,
    /// The open leafs of the world that the box touches.
    pub leafs: SmallVec<[u32; 16]>,
}

impl Walls {
    /// What buries a sample of one model: the world, the model itself, and those that cast shadows.
    pub fn around(scene: &Scene, model: usize, centre: Vec3A, half: Vec3A) -> Self {
        let mut walls = Self::default();
        let channels = scene.models[model].keys.channels;
        walls.add(scene, 0, centre, half);
        if channels != DEFAULT_CHANNEL {
            walls.roots.clear();
        }
        let leafs = walls.leafs.len();
        let near = |other: &Model| {
            let gap = (other.bounds.centre() - centre).abs() - other.bounds.half() - half;
            other.keys.channels == channels && gap.max_element() < 1.0
        };
        let others =
            scene.solids.burying.iter().filter(|&&other| other != model && near(&scene.models[other]));
        others.chain((model > 0).then_some(&model)).for_each(|&model| walls.add(scene, model, centre, half));
        walls.leafs.truncate(leafs);
        walls
    }

    fn add(&mut self, scene: &Scene, model: usize, centre: Vec3A, half: Vec3A) {
        let centre = centre - scene.models[model].offset;
        let root = self.prune(&scene.solids, scene.bsp.models[model].root, centre, half);
        self.roots.extend((root != Side::Open).then_some(root));
    }

    fn prune(&mut self, solids: &Solids, mut child: Child, centre: Vec3A, half: Vec3A) -> Side {
        loop {
            let (normal, dist, children) = match child {
                Child::Node(node) => solids.nodes[node as usize],
                Child::Leaf(leaf) if solids.solid_leafs[leaf as usize] => return Side::Solid,
                Child::Leaf(leaf) => {
                    self.leafs.push(leaf);
                    return Side::Open;
                }
            };
            let height = normal.dot(centre.into()) - dist;
            if height.abs() > normal.abs().dot(half.into()) + SKIN {
                child = children[usize::from(height < 0.0)];
                continue;
            }
            let sides = children.map(|child| self.prune(solids, child, centre, half));
            if sides[0] == sides[1] {
                return sides[0];
            }
            self.walls.push((normal, height, sides));
            return Side::Wall(self.walls.len() as u32 - 1);
        }
    }

    /// Those of `lanes` that are in solid. Points are measured from the box's centre.
    #[inline(always)]
    pub fn bury<S: Simd>(&self, at: Wide3<S>, lanes: Mask) -> Mask {
        let mut buried = 0;
        let mut pending = SmallVec::<[(Side, Mask); 16]>::new();
        for &root in &self.roots {
            let mut next = Some((root, lanes));
            while let Some((side, lanes)) = next {
                next = match side {
                    Side::Wall(wall) if lanes != 0 => {
                        let (normal, offset, [front, back]) = self.walls[wall as usize];
                        let height = at.along(normal) + offset;
                        let behind = lanes & bits(height.simd_le(SKIN));
                        buried |= if back == Side::Solid { behind } else { 0 };
                        if behind != 0 && matches!(back, Side::Wall(_)) {
                            pending.push((back, behind));
                        }
                        Some((front, lanes & bits(height.simd_ge(-SKIN))))
                    }
                    _ => {
                        buried |= if side == Side::Solid { lanes } else { 0 };
                        pending.pop()
                    }
                };
            }
        }
        buried
    }
}

impl Scene<'_> {
    /// A point, or if it is in the world's solid, an open one that is `step` away along an axis.
    pub fn nudged(&self, point: Vec3A, step: f32) -> Option<Vec3A> {
        let root = self.bsp.models[0].root;
        let open = |at: &Vec3A| Walls::default().prune(&self.solids, root, *at, Vec3A::ZERO) == Side::Open;
        let around = Vec3A::AXES.into_iter().flat_map(|axis| [point - axis * step, point + axis * step]);
        std::iter::once(point).chain(around).find(open)
    }

    /// The box around all of the world's faces.
    pub fn bounds(&self) -> Box3 {
        let faces = &self.surfaces[self.bsp.models[0].faces.range()];
        Box3::of(faces.iter().flat_map(|surface| &surface.corners).map(|corner| corner.at.into()))
    }
}
