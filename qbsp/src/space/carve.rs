//! Partitions space by blocks without cutting any block: only cells are cut.
//!
//! A leaf is solid exactly when its cell lies behind all the sides of one block.

use super::block::{BOX_SIDES, Block, BlockSide, Blocks, Openness};
use super::halving;
use super::partition::Space;
use super::sections::Sections;
use crate::geometry::NOISE;
use crate::geometry::axial::Way;
use crate::geometry::box_tree::{BoxTree, RoughBox};
use crate::geometry::cell::{Cell, CellStack};
use crate::geometry::nodes::{self, TreeNode};
use crate::geometry::runs::Runs;
use crate::geometry::winding::{PlaneSide, box_height_range};
use brushwork_common::math::{Bounds, Plane};
use glam::DVec3;
use std::hint::select_unpredictable;

/// The open space left around the blocks, through which the void is connected.
const MARGIN: f64 = 64.0;

/// With more blocks than this in a cell and none that fills much of it, the cell is halved first.
const FEW_BLOCKS: usize = 6;

/// The share of a cell that counts as much of it.
const LARGE_SHARE: f32 = 0.1;

/// A cell with more corners than this is halved before more is cut from it.
const FEW_CORNERS: usize = 48;

/// The two sides of a split with more blocks than this are carved side by side.
const PARALLEL_BLOCKS: usize = 96;

impl Space {
    pub fn carve(blocks: &Blocks) -> Self {
        Self::carve_by(blocks, None)
    }

    /// Also ends each leaf that is not solid where a block beside it ends, so that every gap has a
    /// portal across it.
    pub fn carve_finely(blocks: &Blocks, index: &BoxTree) -> Self {
        Self::carve_by(blocks, Some(index))
    }

    fn carve_by(blocks: &Blocks, index: Option<&BoxTree>) -> Self {
        let all = blocks.list.iter().map(|block| block.bounds).reduce(|a, b| a.union(&b));
        let all = all.unwrap_or(Bounds::of([DVec3::ZERO]));
        let bounds = Bounds { min: all.min.floor(), max: all.max.ceil() }.grown(MARGIN);
        let mut carver = Carver::new(&blocks.list, index, CellStack::default(), 0..blocks.list.len() as u32);
        carver.fill(Cell::of_box(bounds), Openness::Open, 0);
        let (nodes, mut states) = carver.nodes.unzip();
        nodes::summarise(&nodes, &mut states);
        let void = nodes::leaf_at(&nodes, bounds.min + 1.0);
        Self { nodes, states, sections: carver.sections, void, bounds, growth: blocks.growth }
    }
}

/// Builds a subtree on one thread. Its lists are stacks, with the cell in hand at the top.
struct Carver<'a> {
    blocks: &'a [Block],
    /// Of the blocks, if open leafs are to be cut finely.
    index: Option<&'a BoxTree>,
    /// Each leaf has its state.
    nodes: Runs<(TreeNode, Option<Openness>)>,
    sections: Sections,
    cells: CellStack,
    members: Vec<Member>,
    /// It starts with 0, 1, 2 and so on, for the members that have not been tried yet.
    side_numbers: Vec<u32>,
}

/// A block that may overlap a cell.
#[derive(Clone, Copy)]
struct Member {
    block: u32,
    /// Where `side_numbers` lists its slanted sides that may cross the cell. The cell is behind the others.
    start: u32,
    end: u32,
}

/// How a cell is to be split.
struct Cut {
    side: BlockSide,
    /// The block that is being carved out, which lies wholly behind the side.
    owner: Option<u32>,
    /// Whether all that is behind the side is solid.
    is_last: bool,
}

/// How much of a cell lies in a block.
enum BlockOverlap {
    None,
    Whole,
    /// With the block's side that cuts most off the cell.
    Partial(Cut),
}

impl<'a> Carver<'a> {
    fn new(
        blocks: &'a [Block],
        index: Option<&'a BoxTree>,
        cells: CellStack,
        members: impl Iterator<Item = u32>,
    ) -> Self {
        let untried =
            |block| Member { block, start: BOX_SIDES as u32, end: blocks[block as usize].sides.len() as u32 };
        let members: Vec<_> = members.map(untried).collect();
        let side_numbers = (0..members.iter().map(|member| member.end).max().unwrap_or(0)).collect();
        Self {
            blocks,
            index,
            nodes: Runs::default(),
            sections: Sections::default(),
            cells,
            members,
            side_numbers,
        }
    }

    /// Appends the subtree of a cell, and removes its members: those from `first` on. `state` is what the
    /// cell is where none of them holds it.
    fn fill(&mut self, cell: Cell, mut state: Openness, first: usize) {
        let side_numbers = self.side_numbers.len();
        match self.next_cut(&cell, &mut state, first) {
            Some(cut) => self.split(&cell, state, first, &cut),
            None => self.push_leaf(state),
        }
        self.members.truncate(first);
        self.side_numbers.truncate(side_numbers);
    }

    /// Removes members that miss the cell or hold all of it, until one gives a cut.
    fn next_cut(&mut self, cell: &Cell, state: &mut Openness, first: usize) -> Option<Cut> {
        let (blocks, by) = (self.blocks, |side| Cut { side, owner: None, is_last: false });
        while self.members.len() > first {
            let members = self.members[first..].iter().map(|member| &blocks[member.block as usize]);
            let (largest, share) = largest(&cell.bounds, members.clone());
            if members.len() > FEW_BLOCKS
                && share < LARGE_SHARE
                && let Some(side) = halving::of_blocks(&cell.bounds, members.clone())
            {
                return Some(by(side));
            }
            if cell.corner_count() > FEW_CORNERS
                && let Some(side) = halving::of_corners(&mut self.cells, cell, members)
            {
                return Some(by(side));
            }
            match self.overlap(cell, first + largest) {
                BlockOverlap::Partial(cut) => return Some(cut),
                BlockOverlap::Whole => {
                    *state = blocks[self.members[first + largest].block as usize].state;
                    self.keep_members(first, |block| block.state < *state);
                }
                BlockOverlap::None => {
                    self.members.swap_remove(first + largest);
                }
            }
        }
        let index = self.index.filter(|_| *state != Openness::Solid)?;
        self.end_of_neighbour(cell, index).map(by)
    }

    /// Holds a cell against one member, and strikes from that the sides which need not be tried again.
    fn overlap(&mut self, cell: &Cell, member: usize) -> BlockOverlap {
        let Member { block: owner, start, end } = self.members[member];
        let (block, bounds) = (&self.blocks[owner as usize], &cell.bounds);
        // How far the cell stands out of the block's box, at the low and at the high ends.
        let beyond = [block.bounds.min - bounds.min, bounds.max - block.bounds.max];
        let shares = beyond.map(|high| (high / bounds.size()).to_array());
        let beyond = beyond.map(|high| high.to_array());
        // The bits of the share that a side cuts off, which are in the order of its value, and the side's number.
        let (mut best, mut crossing) = ((0, 0), 0);
        for number in 0..BOX_SIDES {
            let (crosses, share) =
                (beyond[number % 2][number / 2] > NOISE, shares[number % 2][number / 2].to_bits());
            crossing += usize::from(crosses);
            best = select_unpredictable(crosses & (share > best.0), (share, number), best);
        }
        // Axial sides go first, which keeps the slanted ones from cutting far and wide.
        let (is_axial, listed) = (crossing > 0, self.side_numbers.len());
        for at in start..end {
            let number = self.side_numbers[at as usize];
            let (low, high) = self.cells.height_range(cell, &block.sides[number as usize].plane);
            match PlaneSide::of_range((low, high), NOISE) {
                PlaneSide::Front => return BlockOverlap::None,
                PlaneSide::Back | PlaneSide::On => {}
                PlaneSide::Across => {
                    self.side_numbers.push(number);
                    let share = (high / (high - low)).to_bits();
                    best = select_unpredictable(!is_axial & (share > best.0), (share, number as usize), best);
                }
            }
        }
        crossing += self.side_numbers.len() - listed;
        if crossing == 0 {
            return BlockOverlap::Whole;
        }
        if let Some(used) = self.side_numbers[listed..].iter().position(|&number| number as usize == best.1) {
            self.side_numbers.remove(listed + used);
        }
        self.members[member] =
            Member { block: owner, start: listed as u32, end: self.side_numbers.len() as u32 };
        let is_last = crossing == 1 && block.state == Openness::Solid;
        BlockOverlap::Partial(Cut { side: block.sides[best.1], owner: Some(owner), is_last })
    }

    fn split(&mut self, cell: &Cell, state: Openness, first: usize, cut: &Cut) {
        let (at, end, plane) = (self.nodes.len(), self.members.len(), cut.side.plane);
        self.nodes.push((TreeNode::new(plane), None));
        if cut.owner.is_none() || end - first > 1 {
            self.members.extend_from_within(first..);
            if let Some(owner) = cut.owner {
                let owner = &self.blocks[owner as usize];
                self.keep_members(end, |block| !std::ptr::eq(block, owner) & reaches_past(block, &plane));
            }
        }

        // A side that is known to be a leaf needs no cell.
        if self.members.len() == end && self.index.is_none() {
            let back = self.cells.behind(cell, &plane);
            self.sections.push(at, cut.side.id, self.cells.section().iter().copied());
            self.push_leaf(state);
            self.end_front(at);
            self.fill_behind(cut, state, first, |_| back);
        } else {
            let front = self.cells.behind(cell, &plane.flipped());
            self.sections.push(at, cut.side.id, self.cells.section().iter().rev().copied());
            let fill_front = |carver: &mut Self| {
                carver.fill_part(front, &plane, state, end);
                carver.end_front(at);
            };
            if end - first > PARALLEL_BLOCKS {
                let (cells, cell) = self.cells.branch(cell);
                let members = self.members[first..end].iter().map(|member| member.block);
                let mut other = Self::new(self.blocks, self.index, cells, members);
                rayon::join(
                    || fill_front(self),
                    || other.fill_behind(cut, state, 0, |cells| cells.behind(&cell, &plane)),
                );
                self.sections.append(other.sections, self.nodes.len());
                self.nodes.append(other.nodes);
            } else {
                fill_front(self);
                self.fill_behind(cut, state, first, |cells| cells.behind(cell, &plane));
            }
        }

        // A split with two like leafs is undone, unless it was made only to give a portal.
        if end > first && self.nodes.len() == at + 3 {
            let [front, back] = [at + 1, at + 2].map(|leaf| self.nodes.at(leaf).1);
            if front == back {
                self.nodes.pop();
                self.nodes.pop();
                self.sections.pop();
                *self.nodes.at(at) = (TreeNode::default(), front);
            }
        }
    }

    fn push_leaf(&mut self, state: Openness) {
        self.nodes.push((TreeNode::default(), Some(state)));
    }

    /// Notes that the back child of the split `at` comes next.
    fn end_front(&mut self, at: usize) {
        self.nodes.at(at).0.back = (self.nodes.len() - at) as u32;
    }

    fn fill_behind(
        &mut self,
        cut: &Cut,
        state: Openness,
        first: usize,
        part: impl FnOnce(&mut CellStack) -> Cell,
    ) {
        if cut.is_last {
            return self.push_leaf(Openness::Solid);
        }
        let part = part(&mut self.cells);
        self.fill_part(part, &cut.side.plane.flipped(), state, first);
    }

    /// Fills the part of a cell that a wall faces, given all the cell's members.
    fn fill_part(&mut self, part: Cell, wall: &Plane, state: Openness, first: usize) {
        let inner = part.bounds.grown(-NOISE);
        if Way::of(wall.normal).is_some() {
            self.keep_members(first, |block| block.bounds.touches(&inner));
        } else {
            self.keep_members(first, |block| block.bounds.touches(&inner) & reaches_past(block, wall));
        }
        self.fill(part, state, first);
    }

    #[inline]
    fn keep_members(&mut self, first: usize, keep: impl Fn(&Block) -> bool) {
        // Without branches: which members stay cannot be predicted.
        let (members, mut count) = (&mut self.members[first..], 0);
        for at in 0..members.len() {
            members[count] = members[at];
            count += usize::from(keep(&self.blocks[members[at].block as usize]));
        }
        self.members.truncate(first + count);
    }

    /// A side that crosses a cell, of a block that lies against it with another side.
    fn end_of_neighbour(&self, cell: &Cell, index: &BoxTree) -> Option<BlockSide> {
        const NEAR: f64 = 0.05;
        // Sides whose normals agree by less than this cosine meet at an edge.
        const SAME_FACING: f64 = 0.7;
        let mut best = (NEAR, None);
        index.touching(&cell.bounds.grown(NEAR), |block| {
            let (mut against, mut deepest) = (None, best);
            for side in &self.blocks[block].sides {
                let (low, high) = self.cells.height_range(cell, &side.plane);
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
}

/// Whether some of a block's box lies in front of a plane.
#[inline]
fn reaches_past(block: &Block, plane: &Plane) -> bool {
    box_height_range(&block.bounds, plane).1 > NOISE
}

/// Which of the blocks' boxes fills most of a cell's, and what share it fills.
fn largest<'a>(cell: &Bounds, blocks: impl ExactSizeIterator<Item = &'a Block>) -> (usize, f32) {
    if blocks.len() == 1 {
        return (0, 1.0);
    }
    // The bits of a volume are in the order of its value, and whole numbers are chosen without a branch.
    let (cell, mut best) = (RoughBox::new(cell), (0, 0));
    for (at, Block { rough, .. }) in blocks.enumerate() {
        let shared = (rough.max.min(cell.max) - rough.min.max(cell.min)).abs();
        let volume = (shared.x * shared.y * shared.z).to_bits();
        best = select_unpredictable(volume > best.1, (at, volume), best);
    }
    let size = cell.max - cell.min;
    (best.0, f32::from_bits(best.1) / (size.x * size.y * size.z))
}
