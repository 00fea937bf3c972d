//! Partitions space by blocks without cutting any block: only cells are cut.
//!
//! A leaf is solid exactly when its cell lies behind all the sides of one block.

use super::block::{Block, BlockSide, Blocks};
use super::{Growth, Space, State};
use crate::geometry::NOISE;
use crate::geometry::box_tree::BoxTree;
use crate::geometry::cell::Cell;
use crate::geometry::nodes::{self, Node};
use crate::geometry::winding::{Side, height_range};
use brushwork_common::math::{Bounds, Plane};
use glam::DVec3;
use smallvec::SmallVec;

/// The open space left around the blocks, through which the void is connected.
const MARGIN: f64 = 64.0;

/// With more blocks than this in a cell and none that fills much of it, the cell is halved first.
const FEW_BLOCKS: usize = 6;

const PARALLEL_BLOCKS: usize = 96;

type Members = SmallVec<[u32; 30]>;

#[derive(Clone, Copy)]
struct Carver<'a> {
    blocks: &'a [Block],
    /// Of the blocks, if open leafs are to be cut finely.
    index: Option<&'a BoxTree>,
}

impl Space {
    pub fn carve(blocks: &Blocks) -> Self {
        Self::carve_by(Carver { blocks: &blocks.list, index: None }, blocks.growth)
    }

    /// Also ends each open leaf where a block beside it ends, so that every gap has a portal across it.
    pub fn carve_finely(blocks: &Blocks, index: &BoxTree) -> Self {
        Self::carve_by(Carver { blocks: &blocks.list, index: Some(index) }, blocks.growth)
    }

    fn carve_by(carver: Carver, growth: Growth) -> Self {
        let blocks = carver.blocks;
        let all = blocks.iter().map(|block| block.bounds).reduce(|a, b| a.union(&b));
        let all = all.unwrap_or(Bounds::of([DVec3::ZERO]));
        let bounds = Bounds { min: all.min.floor(), max: all.max.ceil() }.grown(MARGIN);
        let mut space = Self { bounds, growth, ..Self::default() };
        let region = Region { cell: &Cell::of_box(&bounds), bounds, state: State::Open };
        space.fill(carver, region, (0..blocks.len() as u32).collect());
        nodes::any_near(&space.nodes, 0, bounds.min + 1.0, 0.0, &mut |leaf| {
            space.void = leaf;
            true
        });

        space.summarise();
        space
    }

    /// Appends the subtree of a region that these blocks may overlap.
    fn fill(&mut self, carver: Carver, mut region: Region, mut members: Members) {
        let blocks = carver.blocks;
        while let Some((largest, share)) = region.largest(blocks, &members) {
            if members.len() > FEW_BLOCKS
                && share < 0.1
                && let Some(side) = region.halving_side(blocks, &members)
            {
                return self.split(carver, region, side, &members, None);
            }
            let block = &blocks[members[largest] as usize];
            match region.cutting_side(block) {
                Ok(side) => return self.split(carver, region, side, &members, Some(members[largest])),
                Err(Side::Back) => {
                    region.state = block.state;
                    members.retain(|member| blocks[*member as usize].state < block.state);
                }
                Err(_) => drop(members.swap_remove(largest)),
            }
        }
        match carver
            .index
            .filter(|_| region.state == State::Open)
            .and_then(|index| region.end_of_neighbour(blocks, index))
        {
            Some(side) => self.split(carver, region, side, &[], None),
            None => self.push(Node::default(), Some(region.state), &[]),
        }
    }

    /// Splits by a side. Its `owner`, if it is being carved out, lies wholly behind it.
    fn split(
        &mut self,
        carver: Carver,
        region: Region,
        side: BlockSide,
        members: &[u32],
        owner: Option<u32>,
    ) {
        let mut cells = [Cell::default(), Cell::default()];
        let (at, section) = (self.nodes.len(), region.cell.split(&side.plane, &mut cells));
        self.push(Node { plane: side.plane, id: side.id, back: 0 }, None, &section);
        let fill = |space: &mut Self, cell, inward: Plane, without: Option<u32>| {
            let part = Region { cell, bounds: cell.bounds(), state: region.state };
            let (inner, slanted) = (part.bounds.grown(-NOISE), inward.axis().is_none());
            let overlaps = |&member: &u32| {
                let bounds = &carver.blocks[member as usize].bounds;
                let farthest = || DVec3::select(inward.normal.cmpgt(DVec3::ZERO), bounds.max, bounds.min);
                bounds.touches(&inner)
                    & (Some(member) != without)
                    & !(slanted && inward.height(farthest()) <= NOISE)
            };
            let mut own = Members::from_slice(members);
            let (slots, mut count) = (&mut own[..], 0);
            for member in members {
                slots[count] = *member;
                count += usize::from(overlaps(member));
            }
            own.truncate(count);
            space.fill(carver, part, own);
        };
        let front = |space: &mut Self| fill(space, &cells[0], side.plane, owner);
        let back = |space: &mut Self| fill(space, &cells[1], side.plane.flipped(), None);
        if members.len() > PARALLEL_BLOCKS {
            let mut behind = Self::default();
            rayon::join(|| front(self), || back(&mut behind));
            self.nodes[at].back = (self.nodes.len() - at) as u32;
            self.nodes.append(&mut behind.nodes);
            self.states.append(&mut behind.states);
            self.sections.append(&mut behind.sections);
        } else {
            front(self);
            self.nodes[at].back = (self.nodes.len() - at) as u32;
            back(self);
        }
        if !members.is_empty() && self.nodes.len() == at + 3 && self.states[at + 1] == self.states[at + 2] {
            let state = self.states[at + 1];
            self.nodes.truncate(at);
            self.states.truncate(at);
            self.sections.truncate(at);
            self.push(Node::default(), state, &[]);
        }
    }

    fn push(&mut self, node: Node, state: Option<State>, section: &[DVec3]) {
        self.nodes.push(node);
        self.states.push(state);
        self.sections.push(section.into());
    }
}

#[derive(Clone, Copy)]
struct Region<'a> {
    cell: &'a Cell,
    bounds: Bounds,
    /// What it is where no further block holds it.
    state: State,
}

impl Region<'_> {
    /// The member whose box fills most of the region's, and what share it fills.
    fn largest(&self, blocks: &[Block], members: &[u32]) -> Option<(usize, f64)> {
        let mut best = None;
        for (at, &member) in members.iter().enumerate() {
            let bounds = &blocks[member as usize].bounds;
            let volume =
                (bounds.max.min(self.bounds.max) - bounds.min.max(self.bounds.min)).element_product();
            if best.is_none_or(|(_, most)| volume > most) {
                best = Some((at, volume));
            }
        }
        best.map(|(at, volume)| (at, volume / self.bounds.size().element_product()))
    }

    /// The side of a block that cuts most off the region, or else where the region lies against the block.
    fn cutting_side(&self, block: &Block) -> Result<BlockSide, Side> {
        let mut best = (NOISE, None);
        for (number, side) in block.sides.iter().enumerate() {
            let range = match (number / 2, number % 2) {
                (axis @ 0..3, 0) => {
                    (-self.bounds.max[axis] - side.plane.dist, -self.bounds.min[axis] - side.plane.dist)
                }
                (axis @ 0..3, _) => {
                    (self.bounds.min[axis] - side.plane.dist, self.bounds.max[axis] - side.plane.dist)
                }
                _ => height_range(self.cell.corners(), &side.plane),
            };
            match Side::of_range(range, NOISE) {
                Side::Front => return Err(Side::Front),
                Side::Back | Side::On => {}
                Side::Across => {
                    // Axial sides go first, which keeps the slanted ones from cutting far and wide.
                    let merit = range.1 / (range.1 - range.0) + if number < 6 { 2.0 } else { 1.0 };
                    if merit > best.0 {
                        best = (merit, Some(*side));
                    }
                }
            }
        }
        best.1.ok_or(Side::Back)
    }

    /// A side that crosses the region, of a block that lies against it with another side.
    fn end_of_neighbour(&self, blocks: &[Block], index: &BoxTree) -> Option<BlockSide> {
        const NEAR: f64 = 0.05;
        let mut best = (NEAR, None);
        index.touching(&self.bounds.grown(NEAR), |block| {
            let (mut against, mut deepest) = (None, best);
            for side in &blocks[block].sides {
                match height_range(self.cell.corners(), &side.plane) {
                    (low, _) if low > NEAR => return,
                    // Lying against two sides is touching along an edge only.
                    (low, _)
                        if low > -NEAR && against.is_some_and(|first| side.plane.normal.dot(first) < 0.7) =>
                    {
                        return;
                    }
                    (low, _) if low > -NEAR => against = against.or(Some(side.plane.normal)),
                    (low, high) if high.min(-low) > deepest.0 => deepest = (high.min(-low), Some(*side)),
                    _ => {}
                }
            }
            best = if against.is_some() { deepest } else { best };
        });
        best.1
    }

    /// A side of some member's box that parts the members evenly and cuts few of them.
    fn halving_side(&self, blocks: &[Block], members: &[u32]) -> Option<BlockSide> {
        const BINS: usize = 16;
        let (size, mut best) = (self.bounds.size(), (f64::MAX, 0, 0.0));
        let mut counts = [[[0_u32; BINS]; 2]; 3];
        let scale = BINS as f64 / size;
        for &member in members {
            let bounds = &blocks[member as usize].bounds;
            for (end, corner) in [bounds.min, bounds.max].into_iter().enumerate() {
                let bins = ((corner - self.bounds.min) * scale)
                    .as_ivec3()
                    .clamp(glam::IVec3::ZERO, glam::IVec3::splat(BINS as i32 - 1));
                (0..3).for_each(|axis| counts[axis][end][bins[axis] as usize] += 1);
            }
        }
        for (axis, [starts, ends]) in counts.iter().enumerate() {
            let (mut below, mut above) = (0, members.len() as u32);
            for bin in 1..BINS {
                (below, above) = (below + starts[bin - 1], above - ends[bin - 1]);
                let cost = f64::from(below).powi(2) + f64::from(above).powi(2);
                if cost < best.0 {
                    best = (cost, axis, self.bounds.min[axis] + bin as f64 / scale[axis]);
                }
            }
        }
        let (cost, axis, wanted) = best;
        if cost > 1.3 * (members.len() as f64).powi(2) {
            return None;
        }
        let mut nearest = (f64::MAX, None);
        for &member in members {
            let block = &blocks[member as usize];
            for (end, at) in [block.bounds.min[axis], block.bounds.max[axis]].into_iter().enumerate() {
                let inside = at > self.bounds.min[axis] + 1.0 && at < self.bounds.max[axis] - 1.0;
                if inside && (at - wanted).abs() < nearest.0 {
                    nearest = ((at - wanted).abs(), Some(block.sides[2 * axis + end]));
                }
            }
        }
        nearest.1
    }
}
