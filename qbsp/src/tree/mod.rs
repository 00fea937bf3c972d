//! The tree that goes into the BSP, built from the surfaces that the fill left.
//!
//! The surfaces only choose the splits. What a leaf holds is asked afterwards, at its centre, so a
//! sliver that is lost here cannot make a leaf solid or open the map.

mod blade;
mod choose;

use crate::geometry::cell::Cell;
use crate::geometry::merge::merge;
use crate::geometry::nodes::Node;
use crate::geometry::planes::{PlaneId, Planes};
use crate::geometry::winding::{self, Side, Winding};
use blade::{Uncut, Walls};
use brushwork_common::math::Bounds;
use choose::Chooser;
pub(crate) use choose::Goal;
use fearless_simd::Level;
use glam::DVec3;
use rayon::prelude::*;

const PARALLEL_FACETS: usize = 200;

/// A convex piece of surface.
#[derive(Clone, Debug)]
pub(crate) struct Facet {
    pub winding: Winding,
    pub plane: PlaneId,
    pub rank: Rank,
    /// `None` if it only splits the tree.
    pub look: Option<Look>,
}

/// When a facet may split. Hints go with structural facets; the others each wait for those before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Rank {
    Hint,
    Structural,
    Detail,
    /// It bounds sky where no one can be.
    Buried,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Look {
    pub surface: u32,
    /// Whether it is drawn from behind too.
    pub mirrored: bool,
}

#[derive(Default)]
pub(crate) struct Tree {
    pub nodes: Vec<Node>,
    pub regions: Vec<Region>,
}

/// What is known of a node besides its plane.
#[derive(Default)]
pub(crate) struct Region {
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

pub(crate) struct Builder<'a> {
    pub planes: &'a Planes,
    pub goal: Goal,
    pub simd: Level,
}

/// Where a subtree grows.
#[derive(Clone, Copy)]
struct Place<'a> {
    cell: &'a Cell,
    walls: Option<&'a Walls<'a>>,
    uncut: &'a Uncut,
}

impl Builder<'_> {
    pub fn build(&self, mut facets: Vec<Facet>, bounds: &Bounds) -> Tree {
        // Splitting keeps this order, so each plane's facets are a run at every node.
        facets.par_sort_by_cached_key(|facet| facet.plane.forward());
        let (mut tree, uncut) = (Tree::default(), Uncut::new(&facets));
        facets.retain(|facet| !winding::is_thin(&facet.winding, self.goal.tolerance() / 2.0));
        let place = Place { cell: &Cell::of_box(bounds), walls: None, uncut: &uncut };
        self.grow(&mut tree, &mut Chooser::default(), place, facets);
        tree
    }

    fn grow(&self, tree: &mut Tree, chooser: &mut Chooser, place: Place, facets: Vec<Facet>) {
        let (cell, gap) = (place.cell, 2.0 * self.goal.tolerance());
        let (at, large) = (tree.nodes.len(), facets.len() > PARALLEL_FACETS);
        let mut region = Region { centre: cell.centre(), bounds: cell.bounds(), ..Region::default() };
        let blade =
            || Some((place.uncut.across_blade(self.planes, cell, place.walls?, self.goal)?, Rank::Detail));
        let Some((id, rank)) = chooser.choose(self, &facets, &region.bounds).or_else(blade) else {
            if let (Some(walls), Some(centre)) = (place.walls, region.centre) {
                region.clearance = walls.distance(centre);
            }
            tree.nodes.push(Node::default());
            return tree.regions.push(region);
        };
        let (plane, mut cells) = (self.planes[id], [Cell::default(), Cell::default()]);
        let section = cell.split(&plane, &mut cells);
        region.section =
            (rank <= Rank::Structural && self.goal != Goal::Collision).then(|| section[..].into());
        let [front, back] = self.partition(facets, id, &mut region.facets);
        tree.nodes.push(Node { plane, id, back: 0 });
        tree.regions.push(region);
        let walls = [plane, plane.flipped()].map(|wall| Walls::new(place.walls, wall, &section, gap));
        let [ahead, behind] =
            [0, 1].map(|side| Place { cell: &cells[side], walls: Some(&walls[side]), ..place });
        if large {
            let mut other = Tree::default();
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
        let (plane, tolerance, mut back) = (&self.planes[id], self.goal.tolerance(), Vec::new());
        let room = facets.len() / 2 + 2;
        facets.retain_mut(|facet| {
            let side = if facet.plane.forward() == id {
                Side::On
            } else {
                Side::of(&facet.winding, plane, tolerance)
            };
            let behind = match side {
                Side::Front => return true,
                Side::Across => {
                    let [front, behind] = winding::halves(&facet.winding, plane, tolerance);
                    facet.winding = front;
                    behind
                }
                Side::Back | Side::On => std::mem::take(&mut facet.winding),
            };
            if side != Side::On {
                back.reserve(if back.is_empty() { room } else { 0 });
                back.push(Facet { winding: behind, ..*facet });
            } else if facet.look.is_some() && self.planes[facet.plane].normal.dot(plane.normal).abs() > 0.9 {
                // Otherwise it is a hairline that stands across the plane, and welding closes its gap.
                on.push(Facet { winding: behind, ..*facet });
            }
            side == Side::Across
        });
        [facets, back]
    }
}

/// Joins the facets that differ in nothing but their windings.
pub(crate) fn merge_alike(mut facets: Vec<Facet>, planes: &Planes) -> Vec<Facet> {
    let key = |facet: &Facet| (facet.plane.forward(), facet.plane, facet.rank, facet.look);
    facets.par_sort_by_cached_key(key);
    let merged = facets.par_chunk_by_mut(|a, b| key(a) == key(b)).flat_map_iter(|alike| {
        let mut windings = alike.iter_mut().map(|facet| std::mem::take(&mut facet.winding)).collect();
        merge(&mut windings, planes[alike[0].plane].normal, |_| true);
        windings.into_iter().map(|winding| Facet { winding, ..alike[0] })
    });
    merged.collect()
}
