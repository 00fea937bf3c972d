//! The tree that goes into the BSP, built from the surfaces that the fill left.
//!
//! The surfaces only choose the splits. What a leaf holds is asked afterwards, at its centre, so a
//! sliver that is lost here cannot make a leaf solid or open the map.

mod balance;
mod blade;
mod choose;
mod pieces;
mod purpose;

pub(crate) use purpose::Purpose;

use crate::facet::{Facet, Rank};
use crate::geometry::axial::Way;
use crate::geometry::cell::{Cell, CellStack};
use crate::geometry::nodes::TreeNode;
use crate::geometry::planes::{PlaneId, Planes};
use crate::geometry::runs::Runs;
use crate::geometry::winding;
use crate::matter::Matter;
use blade::Uncut;
use brushwork_common::math::{Bounds, Plane};
use choose::Chooser;
use glam::DVec3;
use pieces::{PieceList, PieceStack};

/// The two sides of a split grow side by side if each has more pieces than this.
const PARALLEL_PIECES: usize = 200;

/// A facet within the tolerance of a split lies along it if their normals agree by this cosine.
const ALONG: f64 = 0.9;

/// After this many lopsided splits in a row, a cell that still has many planes is halved by one of its own.
const MOST_LOPSIDED: u32 = 24;
const FEW_PLANES: usize = 64;

pub(crate) struct SplitTree {
    pub nodes: Vec<TreeNode>,
    /// By node: what each leaf holds.
    pub matter: Vec<Option<Matter>>,
    /// By node, if the tree is for drawing.
    pub regions: Vec<NodeRegion>,
}

/// What is known of a node besides its plane.
#[derive(Default)]
pub(crate) struct NodeRegion {
    /// `None` if it has no volume.
    pub centre: Option<DVec3>,
    pub bounds: Bounds,
    /// The polygon between the children of a split that bounds clusters.
    pub section: Option<Box<[DVec3]>>,
    /// The drawn facets on its plane.
    pub facets: Vec<Facet>,
}

/// Where a leaf is asked what it holds.
pub(crate) struct LeafCentre {
    pub point: DVec3,
    /// How far that is from the leaf's nearest side.
    pub clearance: f64,
}

pub(crate) struct TreeBuilder<'a> {
    pub planes: &'a Planes,
    pub purpose: Purpose,
    pub simd: fearless_simd::Level,
    /// The size that open leafs are cut down to on each axis, if there is one.
    pub block: Option<DVec3>,
    pub matter_at: &'a (dyn Fn(&LeafCentre) -> Matter + Sync),
}

impl TreeBuilder<'_> {
    pub fn build(&self, facets: &[Facet], bounds: &Bounds) -> SplitTree {
        let is_wide = |facet: &&Facet| !winding::is_thin(&facet.winding, self.purpose.tolerance() / 2.0);
        let stack = || PieceStack::new(bounds, facets.iter().filter(is_wide).collect());
        let (uncut, (pieces, all)) = rayon::join(|| Uncut::new(facets), stack);
        let (cells, chooser) = Default::default();
        let mut grower = Grower { builder: self, uncut: &uncut, cells, pieces, slanted: vec![], chooser };
        let mut tree = Subtree::default();
        grower.grow(&mut tree, &Cell::of_box(*bounds), all, 0);
        let (nodes, matter) = tree.nodes.unzip();
        SplitTree { nodes, matter, regions: tree.regions.into_vec() }
    }
}

/// A [`SplitTree`] in the making.
#[derive(Default)]
struct Subtree {
    nodes: Runs<(TreeNode, Option<Matter>)>,
    regions: Runs<NodeRegion>,
}

/// Builds a subtree on one thread. Its lists are stacks, with the cell in hand at the top.
struct Grower<'a> {
    builder: &'a TreeBuilder<'a>,
    uncut: &'a Uncut<'a>,
    cells: CellStack,
    pieces: PieceStack,
    /// The splits above that are not axial, facing the cell.
    slanted: Vec<Plane>,
    chooser: Chooser,
}

/// How a cell is to be split.
struct Split {
    plane: Plane,
    id: PlaneId,
    rank: Rank,
    /// How many splits in a row have been lopsided, down to this one.
    lopsided: u32,
}

impl Grower<'_> {
    /// Appends the subtree of a cell that holds these pieces.
    fn grow(&mut self, tree: &mut Subtree, cell: &Cell, list: PieceList, lopsided: u32) {
        let Some(split) = self.next_split(cell, list.clone(), lopsided) else { return self.leaf(tree, cell) };
        let TreeBuilder { planes, purpose, .. } = *self.builder;
        let (at, height, plane) = (tree.nodes.len(), self.pieces.height(), split.plane);
        let mut facets = vec![];
        let [front, back] =
            self.pieces.partition(list, (&plane, split.id), purpose.tolerance(), |stack, piece| {
                // One that stands across the plane is a hairline, and welding closes its gap.
                if piece.look.is_some() && planes[piece.plane].normal.dot(plane.normal).abs() > ALONG {
                    facets.push(stack.facet(piece));
                }
            });
        let ahead = self.cells.behind(cell, &plane.flipped());
        tree.nodes.push((TreeNode::new(plane), None));
        if purpose == Purpose::Drawing {
            let section = (split.rank <= Rank::Structural)
                .then(|| self.cells.section().iter().rev().copied().collect());
            tree.regions.push(NodeRegion {
                centre: self.cells.centre(cell),
                bounds: cell.bounds,
                section,
                facets,
            });
        }

        let grow_front = |grower: &mut Self, tree: &mut Subtree, ahead: &Cell, list: PieceList| {
            grower.grow_beside(tree, ahead, plane, list, split.lopsided);
            tree.nodes.at(at).0.back = (tree.nodes.len() - at) as u32;
        };
        let grow_back = |grower: &mut Self, tree: &mut Subtree, cell: &Cell, list: PieceList| {
            let behind = grower.cells.behind(cell, &plane);
            grower.grow_beside(tree, &behind, plane.flipped(), list, split.lopsided);
        };
        if front.len().min(back.len()) > PARALLEL_PIECES {
            let mut rest = Subtree::default();
            // The side with fewer pieces is the one that is copied.
            if front.len() < back.len() {
                let (mut other, ahead, front) = self.branch(&ahead, front);
                rayon::join(
                    || grow_front(&mut other, tree, &ahead, front),
                    || grow_back(self, &mut rest, cell, back),
                );
            } else {
                let (mut other, cell, back) = self.branch(cell, back);
                rayon::join(
                    || grow_front(self, tree, &ahead, front),
                    || grow_back(&mut other, &mut rest, &cell, back),
                );
            }
            tree.nodes.append(rest.nodes);
            tree.regions.append(rest.regions);
        } else {
            grow_front(self, tree, &ahead, front);
            grow_back(self, tree, cell, back);
        }
        self.pieces.rewind(height);
    }

    /// Grows the cell that a new wall faces.
    fn grow_beside(&mut self, tree: &mut Subtree, cell: &Cell, wall: Plane, list: PieceList, lopsided: u32) {
        let walls = self.slanted.len();
        if Way::of(wall.normal).is_none() {
            self.slanted.push(wall);
        }
        self.grow(tree, cell, list, lopsided);
        self.slanted.truncate(walls);
    }

    /// A grower for another thread, with its own copies of a cell and a list.
    fn branch(&self, cell: &Cell, list: PieceList) -> (Self, Cell, PieceList) {
        let ((cells, cell), (pieces, list)) = (self.cells.branch(cell), self.pieces.branch(list));
        (
            Self { cells, pieces, slanted: self.slanted.clone(), chooser: Chooser::default(), ..*self },
            cell,
            list,
        )
    }

    /// `None` for a leaf.
    fn next_split(&mut self, cell: &Cell, list: PieceList, lopsided: u32) -> Option<Split> {
        let TreeBuilder { planes, purpose, simd, .. } = *self.builder;
        let Some(choice) =
            self.chooser.choose(planes, simd, (&self.pieces, list.clone()), purpose.tolerance())
        else {
            if cell.bounds.is_empty() {
                return None;
            }
            return match self.uncut.across_blade(planes, (&mut self.cells, cell), &self.slanted, purpose) {
                Some(id) => Some(Split { plane: planes[id], id, rank: Rank::Detail, lopsided: 0 }),
                None => self.split_into_blocks(cell),
            };
        };
        let (rank, lopsided) = (choice.turn, if choice.is_lopsided { lopsided + 1 } else { 0 });
        if lopsided > MOST_LOPSIDED
            && choice.planes > FEW_PLANES
            && let Some(plane) = balance::halving_plane(planes, &self.pieces, list, rank, purpose.tolerance())
        {
            return Some(Split { plane, id: PlaneId::NONE, rank, lopsided });
        }
        Some(Split { plane: planes[choice.id], id: choice.id, rank, lopsided })
    }

    /// Halves an open cell that is longer than a block, at a whole unit.
    fn split_into_blocks(&self, cell: &Cell) -> Option<Split> {
        let blocks = cell.bounds.size() / self.builder.block?;
        let axis = blocks.max_position();
        if blocks[axis] <= 1.0 || self.matter_in(cell, self.cells.centre(cell)).is_opaque() {
            return None;
        }
        let plane = Plane { normal: DVec3::AXES[axis], dist: cell.bounds.centre()[axis].round() };
        Some(Split { plane, id: PlaneId::NONE, rank: Rank::Structural, lopsided: 0 })
    }

    fn matter_in(&self, cell: &Cell, centre: Option<DVec3>) -> Matter {
        centre.map_or(Matter::Solid, |point| {
            let to_bounds = (point - cell.bounds.min).min(cell.bounds.max - point).min_element();
            let clearance = self.slanted.iter().map(|wall| wall.height(point)).fold(to_bounds, f64::min);
            (self.builder.matter_at)(&LeafCentre { point, clearance })
        })
    }

    fn leaf(&self, tree: &mut Subtree, cell: &Cell) {
        let centre = self.cells.centre(cell);
        tree.nodes.push((TreeNode::default(), Some(self.matter_in(cell, centre))));
        if self.builder.purpose == Purpose::Drawing {
            tree.regions.push(NodeRegion { centre, bounds: cell.bounds, ..NodeRegion::default() });
        }
    }
}
