//! Partitions space by blocks without cutting any block: only cells are cut.
//!
//! A leaf is solid exactly when its cell lies behind all the sides of one block.

use super::block::{BOX_SIDES, Block, BlockSide, Blocks, Openness};
use super::partition::Space;
use crate::geometry::NOISE;
use crate::geometry::box_tree::BoxTree;
use crate::geometry::cell::Cell;
use crate::geometry::nodes::{self, TreeNode};
use crate::geometry::winding::{PlaneSide, height_range};
use crate::growth::Growth;
use brushwork_common::math::{Bounds, Plane};
use glam::DVec3;
use smallvec::SmallVec;

/// The open space left around the blocks, through which the void is connected.
const MARGIN: f64 = 64.0;

/// With more blocks than this in a cell and none that fills much of it, the cell is halved first.
const FEW_BLOCKS: usize = 6;

/// The share of a cell that counts as much of it.
const LARGE_SHARE: f64 = 0.1;

/// A halving is of no use if the squares of its halves' counts add up to more than this times the whole's.
const WORST_HALVING: f64 = 1.3;

/// The two sides of a split with more blocks than this are carved side by side.
const PARALLEL_BLOCKS: usize = 96;

/// The indices of the blocks that may overlap a volume.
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

    /// Also ends each leaf that is not solid where a block beside it ends, so that every gap has a
    /// portal across it.
    pub fn carve_finely(blocks: &Blocks, index: &BoxTree) -> Self {
        Self::carve_by(Carver { blocks: &blocks.list, index: Some(index) }, blocks.growth)
    }

    fn carve_by(carver: Carver, growth: Growth) -> Self {
        let blocks = carver.blocks;
        let all = blocks.iter().map(|block| block.bounds).reduce(|a, b| a.union(&b));
        let all = all.unwrap_or(Bounds::of([DVec3::ZERO]));
        let bounds = Bounds { min: all.min.floor(), max: all.max.ceil() }.grown(MARGIN);
        let mut space = Self { bounds, growth, ..Self::default() };
        let volume = Volume { cell: &Cell::of_box(&bounds), bounds, state: Openness::Open };
        space.fill(carver, volume, (0..blocks.len() as u32).collect());
        space.void = nodes::leaf_at(&space.nodes, bounds.min + 1.0);
        nodes::summarise(&space.nodes, &mut space.states);
        space
    }

    /// Appends the subtree of a volume that these blocks may overlap.
    fn fill(&mut self, carver: Carver, mut volume: Volume, mut members: Members) {
        let blocks = carver.blocks;
        while let Some((largest, share)) = volume.largest(blocks, &members) {
            if members.len() > FEW_BLOCKS
                && share < LARGE_SHARE
                && let Some(side) = volume.halving_side(blocks, &members)
            {
                return self.split(carver, volume, side, &members, None);
            }
            let block = &blocks[members[largest] as usize];
            match volume.overlap(block) {
                BlockOverlap::Partial(side) => {
                    return self.split(carver, volume, side, &members, Some(members[largest]));
                }
                BlockOverlap::Whole => {
                    volume.state = block.state;
                    members.retain(|member| blocks[*member as usize].state < block.state);
                }
                BlockOverlap::None => {
                    members.swap_remove(largest);
                }
            }
        }
        if volume.state != Openness::Solid
            && let Some(index) = carver.index
            && let Some(side) = volume.end_of_neighbour(blocks, index)
        {
            return self.split(carver, volume, side, &[], None);
        }
        self.push(TreeNode::default(), Some(volume.state), &[]);
    }

    /// Splits by a side. Its `owner`, if it is being carved out, lies wholly behind it.
    fn split(
        &mut self,
        carver: Carver,
        volume: Volume,
        side: BlockSide,
        members: &[u32],
        owner: Option<u32>,
    ) {
        let mut cells = [Cell::default(), Cell::default()];
        let (at, section) = (self.nodes.len(), volume.cell.split(&side.plane, &mut cells));
        self.push(TreeNode { plane: side.plane, id: side.id, back: 0 }, None, &section);
        let fill = |space: &mut Self, cell, inward: Plane, without: Option<u32>| {
            let part = Volume { cell, bounds: cell.bounds(), state: volume.state };
            let (inner, slanted) = (part.bounds.grown(-NOISE), inward.axis().is_none());
            let overlaps = |&member: &u32| {
                let bounds = &carver.blocks[member as usize].bounds;
                let farthest = || DVec3::select(inward.normal.cmpgt(DVec3::ZERO), bounds.max, bounds.min);
                bounds.touches(&inner)
                    & (Some(member) != without)
                    & !(slanted && inward.height(farthest()) <= NOISE)
            };
            // Without branches, here and above: which members overlap cannot be predicted.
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
        // A split with two like leafs is undone, unless it was made only to give a portal.
        if !members.is_empty() && self.nodes.len() == at + 3 && self.states[at + 1] == self.states[at + 2] {
            let state = self.states[at + 1];
            self.nodes.truncate(at);
            self.states.truncate(at);
            self.sections.truncate(at);
            self.push(TreeNode::default(), state, &[]);
        }
    }

    fn push(&mut self, node: TreeNode, state: Option<Openness>, section: &[DVec3]) {
        self.nodes.push(node);
        self.states.push(state);
        self.sections.push(section.into());
    }
}

/// How much of a volume lies in a block.
enum BlockOverlap {
    None,
    Whole,
    /// With the block's side that cuts most off the volume.
    Partial(BlockSide),
}

/// The part of space that a subtree covers.
#[derive(Clone, Copy)]
struct Volume<'a> {
    cell: &'a Cell,
    bounds: Bounds,
    /// What it is where no further block holds it.
    state: Openness,
}

impl Volume<'_> {
    /// The member whose box fills most of the volume's, and what share it fills.
    fn largest(&self, blocks: &[Block], members: &[u32]) -> Option<(usize, f64)> {
        let mut best = None;
        for (at, &member) in members.iter().enumerate() {
            let bounds = &blocks[member as usize].bounds;
            let shared =
                (bounds.max.min(self.bounds.max) - bounds.min.max(self.bounds.min)).element_product();
            if best.is_none_or(|(_, most)| shared > most) {
                best = Some((at, shared));
            }
        }
        best.map(|(at, shared)| (at, shared / self.bounds.size().element_product()))
    }

    fn overlap(&self, block: &Block) -> BlockOverlap {
        let mut best = (NOISE, None);
        for (number, side) in block.sides.iter().enumerate() {
            let (axis, dist) = (number / 2, side.plane.dist);
            let (low, high) = if number >= BOX_SIDES {
                height_range(self.cell.corners(), &side.plane)
            } else if number % 2 == 0 {
                (-self.bounds.max[axis] - dist, -self.bounds.min[axis] - dist)
            } else {
                (self.bounds.min[axis] - dist, self.bounds.max[axis] - dist)
            };
            match PlaneSide::of_range((low, high), NOISE) {
                PlaneSide::Front => return BlockOverlap::None,
                PlaneSide::Back | PlaneSide::On => {}
                PlaneSide::Across => {
                    // Axial sides go first, which keeps the slanted ones from cutting far and wide.
                    let precedence = if number < BOX_SIDES { 2.0 } else { 1.0 };
                    let merit = high / (high - low) + precedence;
                    if merit > best.0 {
                        best = (merit, Some(*side));
                    }
                }
            }
        }
        best.1.map_or(BlockOverlap::Whole, BlockOverlap::Partial)
    }

    /// A side that crosses the volume, of a block that lies against it with another side.
    fn end_of_neighbour(&self, blocks: &[Block], index: &BoxTree) -> Option<BlockSide> {
        const NEAR: f64 = 0.05;
        // Sides whose normals agree by less than this cosine meet at an edge.
        const SAME_FACING: f64 = 0.7;
        let mut best = (NEAR, None);
        index.touching(&self.bounds.grown(NEAR), |block| {
            let (mut against, mut deepest) = (None, best);
            for side in &blocks[block].sides {
                let (low, high) = height_range(self.cell.corners(), &side.plane);
                if low > NEAR {
                    return;
                } else if low > -NEAR {
                    // Lying against two sides is touching along an edge only.
                    let first = *against.get_or_insert(side.plane.normal);
                    if side.plane.normal.dot(first) < SAME_FACING {
                        return;
                    }
                } else if high.min(-low) > deepest.0 {
                    deepest = (high.min(-low), Some(*side));
                }
            }
            if against.is_some() {
                best = deepest;
            }
        });
        best.1
    }

    /// A side of some member's box that parts the members evenly and cuts few of them.
    fn halving_side(&self, blocks: &[Block], members: &[u32]) -> Option<BlockSide> {
        const BINS: usize = 16;
        let (size, mut best) = (self.bounds.size(), (f64::MAX, 0, 0.0));
        // For each axis: how many boxes start in each bin, and how many end there.
        let mut counts = [[[0_u32; BINS]; 2]; 3];
        let scale = BINS as f64 / size;
        for &member in members {
            let bounds = &blocks[member as usize].bounds;
            for (end, corner) in [bounds.min, bounds.max].into_iter().enumerate() {
                let bins = ((corner - self.bounds.min) * scale)
                    .as_ivec3()
                    .clamp(glam::IVec3::ZERO, glam::IVec3::splat(BINS as i32 - 1));
                for axis in 0..3 {
                    counts[axis][end][bins[axis] as usize] += 1;
                }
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
        if cost > WORST_HALVING * (members.len() as f64).powi(2) {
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
