//! Which points are in the open, and which are buried in an opaque leaf or brush.

use crate::box3::Box3;
use crate::lanes::{LANES, LaneMask, Lanes3, Wide3, bits};
use brushwork_common::bsp::{Child, Textures, Visibility};
use brushwork_common::files::shaders::Shaders;
use brushwork_common::material::script::CompileFlags;
use brushwork_common::{Bsp, Error, Result};
use fearless_simd::{Level as SimdLevel, dispatch, prelude::*};
use glam::Vec3A;
use smallvec::{SmallVec, smallvec};
use std::ops::Range;

/// A point that is nearer than this to solid is buried.
const SKIN: f32 = 0.12;

#[derive(Clone, Copy)]
pub(super) struct Plane {
    pub normal: Vec3A,
    pub dist: f32,
}

pub(super) struct Split {
    pub plane: Plane,
    pub children: [Child; 2],
    /// The node above it, and which child of that it is.
    pub parent: Option<(u32, u8)>,
}

struct Cell {
    /// An opaque leaf has none.
    cluster: Option<u32>,
    brushes: Range<usize>,
}

/// A brush of the world that stops light.
#[derive(Clone)]
struct Block {
    bounds: Box3,
    planes: Range<usize>,
}

pub(super) struct Space {
    pub root: Child,
    pub splits: Vec<Split>,
    pub bounds: Box3,
    cells: Vec<Cell>,
    /// Those of each cell in a run.
    blocks: Vec<Block>,
    planes: Vec<Plane>,
    simd: SimdLevel,
}

impl Space {
    pub fn new(bsp: &Bsp, shaders: &Shaders, simd: SimdLevel) -> Result<Self> {
        let (Visibility::ByCluster(visibility), Some(brushes), Textures::Shaders(textures)) =
            (&bsp.visibility, bsp.brushes(), &bsp.textures)
        else {
            return Err(Error::malformed("this is not a Quake III BSP"));
        };
        let plane = |number: u32| {
            let stored = &bsp.planes[number as usize];
            Plane { normal: stored.normal.into(), dist: stored.dist }
        };
        let is_clear: Vec<_> = textures
            .iter()
            .map(|texture| shaders.get(&texture.name).has(CompileFlags::TRANSLUCENT))
            .collect();
        let (mut planes, mut opaque) = (vec![], vec![None; brushes.list.len()]);
        for number in brushes.models.first().map_or(0..0, |world| world.range()) {
            let sides = &brushes.sides[brushes.list[number].sides.range()];
            if !sides.iter().filter_map(|side| side.texture).any(|texture| is_clear[texture as usize]) {
                let first = planes.len();
                planes.extend(sides.iter().map(|side| plane(side.plane)));
                opaque[number] =
                    Some(Block { bounds: axial_bounds(&planes[first..]), planes: first..planes.len() });
            }
        }
        let (mut cells, mut blocks) = (vec![], vec![]);
        for (leaf, listed) in visibility.leafs.iter().zip(&brushes.leafs) {
            let first = blocks.len();
            if leaf.cluster.is_some() {
                let listed = &brushes.leaf_brushes[listed.brushes.range()];
                blocks.extend(listed.iter().filter_map(|&brush| opaque[brush as usize].clone()));
            }
            cells.push(Cell { cluster: leaf.cluster, brushes: first..blocks.len() });
        }
        let split = |node: &brushwork_common::bsp::Node| Split {
            plane: plane(node.plane),
            children: node.children,
            parent: None,
        };
        let world = &bsp.models[0];
        let bounds = Box3 { min: world.bounds.min.as_vec3a(), max: world.bounds.max.as_vec3a() };
        let splits = bsp.nodes.iter().map(split).collect();
        let mut space = Self { root: world.root, splits, bounds, cells, blocks, planes, simd };
        space.link_parents()?;
        Ok(space)
    }

    fn link_parents(&mut self) -> Result<()> {
        let mut pending = vec![(self.root, None)];
        while let Some((child, parent)) = pending.pop() {
            let Child::Node(number) = child else { continue };
            let split = &mut self.splits[number as usize];
            if std::mem::replace(&mut split.parent, parent).is_some() {
                return Err(Error::malformed(format!("node {number} is in the tree twice")));
            }
            pending.extend([0, 1].map(|side| (split.children[usize::from(side)], Some((number, side)))));
        }
        Ok(())
    }

    pub fn is_opaque(&self, leaf: u32) -> bool {
        self.cells[leaf as usize].cluster.is_none()
    }

    /// Calls `visit` with the cluster of each open leaf that a box touches.
    pub fn clusters_in(&self, bounds: Box3, mut visit: impl FnMut(u32)) {
        let (centre, half) = (bounds.centre(), bounds.half());
        let mut pending: SmallVec<[Child; 32]> = smallvec![self.root];
        while let Some(child) = pending.pop() {
            match child {
                Child::Leaf(leaf) => self.cells[leaf as usize].cluster.into_iter().for_each(&mut visit),
                Child::Node(number) => {
                    let Split { plane, children, .. } = &self.splits[number as usize];
                    let (height, slack) =
                        (plane.normal.dot(centre) - plane.dist, plane.normal.abs().dot(half));
                    if height >= -slack {
                        pending.push(children[0]);
                    }
                    if height < slack {
                        pending.push(children[1]);
                    }
                }
            }
        }
    }

    pub fn cluster_at(&self, point: Vec3A) -> Option<u32> {
        let mut found = None;
        self.clusters_in(Box3::point(point), |cluster| found = Some(cluster));
        found
    }

    /// Those of some points that are buried.
    pub fn buried(&self, points: &Lanes3, lanes: LaneMask) -> LaneMask {
        dispatch!(self.simd, simd => self.survey(simd, points, lanes, Vec3A::ZERO, SKIN).solid)
    }

    /// Those of some points that may have open space within `reach` on each axis.
    pub fn near_the_open(&self, points: &Lanes3, lanes: LaneMask, reach: Vec3A) -> LaneMask {
        dispatch!(self.simd, simd => self.survey(simd, points, lanes, reach, 0.0).open)
    }

    /// Sends a box around each point down the tree. A brush counts if it holds the whole box, but for `skin`.
    #[inline(always)]
    fn survey<S: Simd>(&self, simd: S, points: &Lanes3, lanes: LaneMask, half: Vec3A, skin: f32) -> Survey {
        let at = points.load(simd);
        let bounds = at.bounds(lanes).grown(skin);
        let mut survey = Survey { solid: 0, open: 0 };
        let mut pending: SmallVec<[(Child, LaneMask); 32]> = SmallVec::new();
        let (mut child, mut lanes) = (self.root, lanes);
        loop {
            match child {
                Child::Node(number) => {
                    let Split { plane, children, .. } = &self.splits[number as usize];
                    let (height, slack) = (at.along(plane.normal), plane.normal.abs().dot(half) + skin);
                    let front = lanes & bits(height.simd_ge(plane.dist - slack));
                    let back = lanes & bits(height.simd_lt(plane.dist + slack));
                    if front != 0 && back != 0 {
                        pending.push((children[1], back));
                    }
                    (child, lanes) = if front != 0 { (children[0], front) } else { (children[1], back) };
                    continue;
                }
                Child::Leaf(leaf) => {
                    let cell = &self.cells[leaf as usize];
                    let mut solid = if cell.cluster.is_none() { lanes } else { 0 };
                    for block in &self.blocks[cell.brushes.clone()] {
                        if block.bounds.touches(bounds) {
                            solid |= self.held_by(block, at, lanes & !solid, half, skin);
                        }
                    }
                    survey.solid |= solid;
                    survey.open |= lanes & !solid;
                }
            }
            let Some(next) = pending.pop() else { return survey };
            (child, lanes) = next;
        }
    }

    #[inline(always)]
    fn held_by<S: Simd>(
        &self,
        block: &Block,
        at: Wide3<S>,
        mut lanes: LaneMask,
        half: Vec3A,
        skin: f32,
    ) -> LaneMask {
        for plane in &self.planes[block.planes.clone()] {
            lanes &= bits(at.along(plane.normal).simd_le(plane.dist + skin - plane.normal.abs().dot(half)));
            if lanes == 0 {
                break;
            }
        }
        lanes
    }

    /// A point if it is in the open, or else about the nearest one that is, within `reach` on each axis.
    pub fn way_out(&self, point: Vec3A, reach: Vec3A) -> Option<Vec3A> {
        const SHARES: [f32; 6] = [0.03, 0.12, 0.25, 0.45, 0.7, 1.0];
        for share in SHARES {
            let mut tries = Lanes3::default();
            for (lane, way) in WAYS.iter().enumerate() {
                tries.set(lane, point + Vec3A::from(*way) * reach * share);
            }
            let all = LaneMask::MAX >> (LANES - WAYS.len());
            let open = all & !self.buried(&tries, all);
            if open != 0 {
                return Some(tries.get(open.trailing_zeros() as usize));
            }
        }
        None
    }

    /// [`Self::way_out`] for many points, most of which are in the open already.
    pub fn ways_out(&self, points: &[Vec3A], reach: Vec3A) -> Vec<Option<Vec3A>> {
        let mut found = Vec::with_capacity(points.len());
        for points in points.chunks(LANES) {
            let (packet, all) = (Lanes3::of(points), LaneMask::MAX >> (LANES - points.len()));
            let buried = self.buried(&packet, all);
            let hopeful = if buried == 0 { 0 } else { self.near_the_open(&packet, buried, reach) };
            found.extend(points.iter().enumerate().map(|(lane, &point)| {
                match (buried >> lane & 1, hopeful >> lane & 1) {
                    (0, _) => Some(point),
                    (_, 0) => None,
                    _ => self.way_out(point, reach),
                }
            }));
        }
        found
    }
}

/// The lanes whose boxes met solid, and those that met the open.
struct Survey {
    solid: LaneMask,
    open: LaneMask,
}

/// Through a cube's sides, then through its corners.
#[rustfmt::skip]
const WAYS: [[f32; 3]; 14] = [
    [1.0, 0.0, 0.0], [-1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, -1.0, 0.0], [0.0, 0.0, 1.0], [0.0, 0.0, -1.0],
    [1.0, 1.0, 1.0], [-1.0, 1.0, 1.0], [1.0, -1.0, 1.0], [-1.0, -1.0, 1.0],
    [1.0, 1.0, -1.0], [-1.0, 1.0, -1.0], [1.0, -1.0, -1.0], [-1.0, -1.0, -1.0],
];

/// The box of a brush's axial sides.
fn axial_bounds(planes: &[Plane]) -> Box3 {
    let mut bounds = Box3 { min: Box3::EMPTY.max, max: Box3::EMPTY.min };
    for plane in planes {
        for axis in 0..3 {
            if plane.normal[axis] == 1.0 {
                bounds.max[axis] = plane.dist;
            } else if plane.normal[axis] == -1.0 {
                bounds.min[axis] = -plane.dist;
            }
        }
    }
    bounds
}
