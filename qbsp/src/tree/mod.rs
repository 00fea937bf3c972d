//! The tree that goes into the BSP, built from the surfaces that the fill left.
//!
//! The surfaces only choose the splits. What a leaf holds is asked afterwards, at its centre, so a
//! sliver that is lost here cannot make a leaf solid or open the map.

mod blade;
mod choose;
mod purpose;

pub(crate) use purpose::Purpose;

use crate::facet::{Facet, Rank};
use crate::geometry::cell::Cell;
use crate::geometry::nodes::TreeNode;
use crate::geometry::planes::{PlaneId, Planes};
use crate::geometry::winding::{self, PlaneSide};
use blade::{SplitsAbove, Uncut};
use brushwork_common::math::Bounds;
use choose::Chooser;

use glam::DVec3;
use rayon::prelude::*;

/// The two sides of a split with more facets than this grow side by side.
const PARALLEL_FACETS: usize = 200;

/// A facet within the tolerance of a split lies along it if their normals agree by this cosine.
const ALONG: f64 = 0.9;

#[derive(Default)]
pub(crate) struct SplitTree {
    pub nodes: Vec<TreeNode>,
    /// By node.
    pub regions: Vec<NodeRegion>,
}

/// What is known of a node besides its plane.
#[derive(Default)]
pub(crate) struct NodeRegion {
    /// `None` if it has no volume.
    pub centre: Option<DVec3>,
    /// For a leaf, how far its centre is from the nearest split.
    pub clearance: f64,
    pub bounds: Bounds,
    /// The polygon between the children of a split that bounds clusters.
    pub section: Option<Box<[DVec3]>>,
    /// The drawn facets on its plane.
    pub facets: Vec<Facet>,
}

pub(crate) struct TreeBuilder<'a> {
    pub planes: &'a Planes,
    pub purpose: Purpose,
    pub simd: fearless_simd::Level,
}

/// Where a subtree grows.
#[derive(Clone, Copy)]
struct Place<'a> {
    cell: &'a Cell,
    walls: Option<&'a SplitsAbove<'a>>,
    uncut: &'a Uncut,
}

impl TreeBuilder<'_> {
    pub fn build(&self, mut facets: Vec<Facet>, bounds: &Bounds) -> SplitTree {
        // Splitting keeps this order, so each plane's facets are a run at every node.
        facets.par_sort_by_cached_key(|facet| facet.plane.forward());
        let mut tree = SplitTree::default();
        let uncut = Uncut::new(&facets);
        facets.retain(|facet| !winding::is_thin(&facet.winding, self.purpose.tolerance() / 2.0));
        let place = Place { cell: &Cell::of_box(bounds), walls: None, uncut: &uncut };
        self.grow(&mut tree, &mut Chooser::default(), place, facets);
        tree
    }

    /// Appends the subtree of a cell that holds these facets.
    fn grow(&self, tree: &mut SplitTree, chooser: &mut Chooser, place: Place, facets: Vec<Facet>) {
        let cell = place.cell;
        let (at, large) = (tree.nodes.len(), facets.len() > PARALLEL_FACETS);
        let mut region = NodeRegion { centre: cell.centre(), bounds: cell.bounds(), ..NodeRegion::default() };
        let mut split = chooser.choose(self.planes, self.purpose, self.simd, &facets, &region.bounds);
        if split.is_none()
            && let Some(walls) = place.walls
        {
            split =
                place.uncut.across_blade(self.planes, cell, walls, self.purpose).map(|id| (id, Rank::Detail));
        }
        let Some((id, rank)) = split else {
            if let (Some(walls), Some(centre)) = (place.walls, region.centre) {
                region.clearance = walls.distance(centre);
            }
            tree.nodes.push(TreeNode::default());
            tree.regions.push(region);
            return;
        };
        let plane = self.planes[id];
        let mut cells = [Cell::default(), Cell::default()];
        let section = cell.split(&plane, &mut cells);
        if rank <= Rank::Structural && self.purpose == Purpose::Drawing {
            region.section = Some(section[..].into());
        }
        let [front, back] = self.partition(facets, id, &mut region.facets);
        tree.nodes.push(TreeNode { plane, id, back: 0 });
        tree.regions.push(region);
        let gap = 2.0 * self.purpose.tolerance();
        let walls = [plane, plane.flipped()].map(|wall| SplitsAbove::new(place.walls, wall, &section, gap));
        let [ahead, behind] =
            [0, 1].map(|side| Place { cell: &cells[side], walls: Some(&walls[side]), ..place });
        if large {
            let mut other = SplitTree::default();
            rayon::join(
                || self.grow(tree, chooser, ahead, front),
                || self.grow(&mut other, &mut Chooser::default(), behind, back),
            );
            tree.nodes[at].back = (tree.nodes.len() - at) as u32;
            tree.nodes.append(&mut other.nodes);
            tree.regions.append(&mut other.regions);
        } else {
            self.grow(tree, chooser, ahead, front);
            tree.nodes[at].back = (tree.nodes.len() - at) as u32;
            self.grow(tree, chooser, behind, back);
        }
    }

    /// Sorts facets to the front and back of a plane, and collects the drawn ones that lie on it.
    fn partition(&self, mut facets: Vec<Facet>, id: PlaneId, on: &mut Vec<Facet>) -> [Vec<Facet>; 2] {
        let (plane, tolerance) = (&self.planes[id], self.purpose.tolerance());
        let likely_behind = facets.len() / 2 + 2;
        let mut back = Vec::new();
        let mut push_back = |facet: Facet| {
            if back.is_empty() {
                back.reserve(likely_behind);
            }
            back.push(facet);
        };
        // What is kept is the front list.
        facets.retain_mut(|facet| {
            let side = if facet.plane.forward() == id {
                PlaneSide::On
            } else {
                PlaneSide::of(&facet.winding, plane, tolerance)
            };
            match side {
                PlaneSide::Front => true,
                PlaneSide::Across => {
                    let [front, behind] = winding::halves(&facet.winding, plane, tolerance);
                    facet.winding = front;
                    push_back(Facet { winding: behind, ..*facet });
                    true
                }
                PlaneSide::Back => {
                    push_back(Facet { winding: std::mem::take(&mut facet.winding), ..*facet });
                    false
                }
                PlaneSide::On => {
                    // One that stands across the plane is a hairline, and welding closes its gap.
                    if facet.look.is_some() && self.planes[facet.plane].normal.dot(plane.normal).abs() > ALONG
                    {
                        on.push(Facet { winding: std::mem::take(&mut facet.winding), ..*facet });
                    }
                    false
                }
            }
        });
        [facets, back]
    }
}
