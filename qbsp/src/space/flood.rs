//! Floods the open leafs from the entities, and fills what the flood does not reach.

use super::block::Openness;
use super::flood_log::FloodLog;
use super::partition::Space;
use super::sections::Section;
use crate::geometry::descent::{self, Patch};
use crate::geometry::disjoint_sets::DisjointSets;
use crate::geometry::{nodes, runs};
use crate::options::{Fill, Options};
use crate::scene::Seed;
use brushwork_common::math::Bounds;
use glam::DVec3;
use rayon::prelude::*;
use smallvec::{SmallVec, smallvec};

/// How far above an entity's origin the game may test a hull: 30 for an item, 27 for a teleporter's exit.
const LIFT: f64 = 32.0;

/// A taller box is lifted until its foot is this far above the origin.
const FOOT_LIFT: f64 = 8.0;

/// How far the game lets an item or a monster fall when the map starts.
const DROP: f64 = 256.0;

/// The entities that a model is filled from. They act on the BSP through floods alone.
#[derive(Clone, Copy, Default)]
pub(crate) struct Seeds<'a> {
    pub list: &'a [Seed],
    /// Where each flood is noted, if anywhere.
    pub log: Option<&'a FloodLog>,
}

impl Seeds<'_> {
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }
}

/// For rooms and then for regions: whether an entity is in each, by the number of its first leaf.
pub(super) type Occupied = [Vec<bool>; 2];

/// Where a point lies in a partition.
pub(crate) struct Whereabouts {
    /// Its most open leaf, if it is clear of every sealing surface.
    pub clear_in: Option<usize>,
    /// The leafs that it touches and that are not solid.
    pub touched: SmallVec<[usize; 4]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sealing {
    Sealed,
    /// Sealed, but for gaps that [`crate::growth::Growth::Hairline`] closes.
    Hairline,
    Leaks,
    /// No entity is in open space, so there is no inside.
    Unoccupied,
}

impl Space {
    pub fn whereabouts(&self, point: DVec3) -> Whereabouts {
        if !self.bounds.contains(point) {
            return Whereabouts { clear_in: Some(self.void), touched: smallvec![self.void] };
        }
        let (mut clear, mut touched) = (true, SmallVec::new());
        nodes::any_near(
            &self.nodes,
            0,
            (point, self.clearance()),
            &|at| self.nodes[at].is_leaf(),
            &mut |leaf| {
                if self.state(leaf) == Openness::Solid {
                    clear = false;
                } else {
                    touched.push(leaf);
                }
                false
            },
        );
        Whereabouts {
            clear_in: if clear { touched.iter().copied().max_by_key(|&leaf| self.state(leaf)) } else { None },
            touched,
        }
    }

    /// Every portal between leafs that are not solid, as `describe` sees it.
    pub fn passages<T: Send>(&self, describe: impl Fn([usize; 2], Patch) -> T + Sync) -> Vec<T> {
        let is_solid = |at: usize| self.states[at] == Some(Openness::Solid);
        let may_have_some = |&Section { node, .. }: &Section| {
            !self.nodes[node as usize].children(node as usize).into_iter().any(is_solid)
        };
        let splits = self.sections.list(may_have_some).into_par_iter().with_min_len(32).with_max_len(128);
        runs::gather(splits, |split, found| {
            let collect = |[front, back]: [usize; 2], portal: Patch| {
                if !is_solid(back) {
                    found.push(describe([front, back], portal));
                }
            };
            descent::portals(
                &self.nodes,
                (split.node as usize, split.corners),
                is_solid,
                |front| !is_solid(front),
                collect,
            );
        })
    }

    /// Which leafs are connected: through open space alone, as rooms, and through detail too, as regions.
    pub fn rooms_and_regions(&self) -> (DisjointSets, DisjointSets) {
        let passages = self.passages(|ends, _| ends.map(|leaf| leaf as u32));
        let is_open = |ends: [u32; 2]| ends.iter().all(|&leaf| self.state(leaf as usize) == Openness::Open);
        let mut rooms = DisjointSets::new(self.nodes.len());
        for &ends in &passages {
            if is_open(ends) {
                rooms.join(ends);
            }
        }
        let mut regions = rooms.clone();
        for &ends in &passages {
            if !is_open(ends) {
                regions.join(ends);
            }
        }
        (rooms, regions)
    }

    /// Whether the void reaches some entity through detail, and in no other way.
    pub fn is_walled_by_detail(&self, seeds: &[Seed]) -> bool {
        let (mut rooms, mut regions) = self.rooms_and_regions();
        let leafs = seeds
            .iter()
            .filter(|seed| seed.binding)
            .filter_map(|seed| self.whereabouts(seed.origin).clear_in);
        let mut open_leafs = leafs.filter(|&leaf| self.state(leaf) == Openness::Open);
        open_leafs.any(|leaf| regions.are_joined(leaf, self.void) && !rooms.are_joined(leaf, self.void))
    }

    /// Adds the leafs where the game may put an entity, in the hull for a box of this size.
    ///
    /// An origin may be at the middle, the foot or a corner of an entity's box, and mods have their own ways.
    /// So every place counts where the box would hold the origin, or be lifted from it.
    fn add_room(&self, origin: DVec3, size: &Bounds, leafs: &mut SmallVec<[usize; 4]>) {
        let is_point = size.size() == DVec3::ZERO;
        if is_point && !leafs.is_empty() {
            return;
        }
        let add = |places: &Bounds, leafs: &mut SmallVec<[usize; 4]>| {
            nodes::leafs_in(&self.nodes, 0, places, &mut |leaf| {
                if self.state(leaf) != Openness::Solid {
                    leafs.push(leaf);
                }
            });
        };
        let lift = LIFT.max(FOOT_LIFT - size.min.z);
        let mut places = Bounds { min: origin - size.max, max: (origin - size.min).with_z(origin.z + lift) };
        add(&places, leafs);
        // What starts in solid still lands, if it falls into the open.
        if leafs.is_empty() && !is_point {
            places.min.z -= DROP;
            add(&places, leafs);
        }
    }

    /// What some entities reach. `None` if the void reaches one. `size` is the hull's box.
    pub(super) fn occupied(
        &self,
        seeds: &[Seed],
        size: &Bounds,
        rooms: &mut DisjointSets,
        regions: &mut DisjointSets,
    ) -> Option<Occupied> {
        let void = regions.find(self.void);
        let mut occupied_room = vec![false; self.nodes.len()];
        let mut occupied_region = vec![false; self.nodes.len()];
        for seed in seeds {
            let Whereabouts { clear_in, mut touched } = self.whereabouts(seed.origin);
            if seed.binding && clear_in.is_some_and(|leaf| regions.find(leaf) == void) {
                return None;
            }
            if seed.needs_room {
                self.add_room(seed.origin, size, &mut touched);
            }
            for leaf in touched {
                let region = regions.find(leaf);
                if region != void {
                    occupied_region[region] = true;
                    occupied_room[rooms.find(leaf)] |= self.state(leaf) == Openness::Open;
                }
            }
        }
        Some([occupied_room, occupied_region])
    }

    /// Makes solid what no entity reaches, unless the void does reach one. `size` is the hull's box.
    pub fn flood(&mut self, seeds: Seeds, size: &Bounds, options: &Options) -> Sealing {
        let (mut rooms, mut regions) = self.rooms_and_regions();
        let void = regions.find(self.void);
        let occupied = self.occupied(seeds.list, size, &mut rooms, &mut regions);
        if let Some(log) = seeds.log {
            log.add(self, size, &mut rooms, &mut regions, occupied.as_ref());
        }
        let Some([occupied_room, occupied_region]) = occupied else { return Sealing::Leaks };
        if !occupied_region.contains(&true) {
            return Sealing::Unoccupied;
        }
        let fills_inside = options.fill != Fill::Outside;
        let fills_pockets = fills_inside && options.fill_detail && occupied_room.contains(&true);
        for leaf in 0..self.nodes.len() {
            if !self.nodes[leaf].is_leaf() {
                continue;
            }
            let region = regions.find(leaf);
            if region == void || (fills_inside && !occupied_region[region]) {
                self.states[leaf] = Some(Openness::Solid);
            } else if fills_pockets && !occupied_room[rooms.find(leaf)] {
                self.states[leaf] = self.states[leaf].min(Some(Openness::Detail));
            }
        }
        nodes::summarise(&self.nodes, &mut self.states);
        Sealing::Sealed
    }
}
