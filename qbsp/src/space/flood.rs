//! Floods the open leafs from the entities, and fills what the flood does not reach.

use super::{Space, State};
use crate::geometry::nodes;
use crate::{Fill, Options};
use brushwork_common::Entity;
use glam::DVec3;
use rayon::prelude::*;

/// An entity whose place must stay open.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Seed {
    pub entity: usize,
    pub origin: DVec3,
    /// Whether the void reaching it is a leak. An origin that may only be a default or a pivot is not.
    pub binding: bool,
}

impl Seed {
    pub fn all(entities: &[Entity]) -> Vec<Self> {
        let seed = |(index, entity): (usize, &Entity)| {
            let origin =
                entity.vector("origin").filter(|_| entity.number("_nofill").is_none_or(|n| n == 0.0))?;
            Some(Self { entity: index, origin, binding: origin != DVec3::ZERO && entity.model().is_none() })
        };
        entities.iter().enumerate().skip(1).filter_map(seed).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sealing {
    Sealed,
    /// Sealed, but for gaps that [`super::Growth::Hairline`] closes.
    Hairline,
    Leaks,
    /// No entity is in open space, so there is no inside.
    Unoccupied,
}

impl Space {
    /// The leaf of a seed, if it is clear of every sealing surface, and all the open leafs that it touches.
    pub fn leafs_of(&self, seed: &Seed) -> (Option<usize>, smallvec::SmallVec<[usize; 4]>) {
        if !self.bounds.contains(seed.origin) {
            return (Some(self.void), [self.void][..].into());
        }
        let (mut clear, mut leafs) = (true, smallvec::SmallVec::new());
        nodes::any_near(&self.nodes, 0, seed.origin, self.clearance(), &mut |leaf| {
            if self.state(leaf) == State::Solid {
                clear = false
            } else {
                leafs.push(leaf)
            }
            false
        });
        (leafs.last().copied().filter(|_| clear), leafs)
    }

    /// Every portal between leafs that are not solid, as `describe` sees it.
    pub fn passages<T: Send>(&self, describe: impl Fn([usize; 2], &[DVec3]) -> T + Sync) -> Vec<T> {
        let is_solid = |at: usize| self.states[at] == Some(State::Solid);
        let of_split = |mut found: Vec<T>, at: usize| {
            if !self.nodes[at].is_leaf() && !self.nodes[at].children(at).into_iter().any(is_solid) {
                nodes::portals(
                    &self.nodes,
                    (at, &self.sections[at]),
                    is_solid,
                    |front| !is_solid(front),
                    |ends, portal| {
                        if !is_solid(ends[1]) {
                            found.push(describe(ends, portal));
                        }
                    },
                );
            }
            found
        };
        (0..self.nodes.len())
            .into_par_iter()
            .with_min_len(64)
            .with_max_len(256)
            .fold(Vec::new, of_split)
            .flatten_iter()
            .collect()
    }

    /// Makes solid what no entity reaches, unless the void does reach one.
    pub fn flood(&mut self, seeds: &[Seed], options: &Options) -> Sealing {
        let passages = self.passages(|ends, _| ends.map(|leaf| leaf as u32));
        let (mut rooms, is_open) =
            (Groups::new(self.nodes.len()), |leaf: u32| self.state(leaf as usize) == State::Open);
        passages
            .iter()
            .filter(|ends| ends.iter().all(|&leaf| is_open(leaf)))
            .for_each(|&ends| rooms.join(ends));
        let mut regions = rooms.clone();
        passages
            .iter()
            .filter(|ends| !ends.iter().all(|&leaf| is_open(leaf)))
            .for_each(|&ends| regions.join(ends));

        let void = regions.find(self.void);
        let (mut lived_room, mut lived_region) =
            (vec![false; self.nodes.len()], vec![false; self.nodes.len()]);
        for seed in seeds {
            let (own, touched) = self.leafs_of(seed);
            if seed.binding && own.is_some_and(|leaf| regions.find(leaf) == void) {
                return Sealing::Leaks;
            }
            for leaf in touched {
                let region = regions.find(leaf);
                lived_region[region] |= region != void;
                lived_room[rooms.find(leaf)] |= region != void && is_open(leaf as u32);
            }
        }
        if !lived_region.contains(&true) {
            return Sealing::Unoccupied;
        }
        let fills_pockets =
            options.fill_detail && options.fill != Fill::Outside && lived_room.contains(&true);
        for leaf in (0..self.nodes.len()).filter(|&at| self.nodes[at].is_leaf()) {
            let region = regions.find(leaf);
            if region == void || (options.fill != Fill::Outside && !lived_region[region]) {
                self.states[leaf] = Some(State::Solid);
            } else if fills_pockets && !lived_room[rooms.find(leaf)] {
                self.states[leaf] = self.states[leaf].min(Some(State::Detail));
            }
        }
        self.summarise();
        Sealing::Sealed
    }
}

/// Disjoint sets.
#[derive(Clone)]
pub(crate) struct Groups(Vec<u32>);

impl Groups {
    pub fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    /// The lowest member of a member's set.
    pub fn find(&mut self, mut member: usize) -> usize {
        while self.0[member] as usize != member {
            self.0[member] = self.0[self.0[member] as usize];
            member = self.0[member] as usize;
        }
        member
    }

    pub fn join(&mut self, members: [u32; 2]) {
        let [a, b] = members.map(|member| self.find(member as usize));
        self.0[a.max(b)] = a.min(b) as u32;
    }
}
