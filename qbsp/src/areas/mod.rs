//! Areas: the parts of the world that area portals divide it into, so that a shut door hides what is beyond.

mod bypass;

use crate::clusters::Clusters;
use crate::geometry::disjoint_sets::DisjointSets;
use crate::solid::Solids;
use brushwork_common::{Diagnostic, Error, Result};
use std::path::Path;

/// Engines send one bit for each of 256 areas, and area 0 stands for none.
const MAX_AREAS: u32 = 255;

/// Where area portal 1, 2 and so on are written.
pub(crate) struct AreaPortals<'a> {
    /// What the game's mappers call one.
    pub name: &'a str,
    pub map: &'a Path,
    pub lines: Vec<u32>,
}

pub(crate) struct Areas {
    /// By cluster. Areas count from 1.
    pub of_clusters: Vec<u32>,
    pub count: u32,
    /// For area portal 1, 2 and so on: the areas that it joins. One that does not seal joins none.
    pub joined: Vec<Vec<u32>>,
}

/// The clusters in an area portal, and the passages that lead out of it.
#[derive(Clone, Default)]
struct Gate {
    clusters: Vec<u32>,
    exits: Vec<Exit>,
}

#[derive(Clone, Copy)]
struct Exit {
    /// An index into [`Clusters::passages`].
    passage: usize,
    /// The cluster that it leads to.
    beyond: u32,
}

impl Areas {
    /// Floods the clusters up to the area portals, and warns of each that parts nothing.
    pub fn of(
        clusters: &Clusters,
        solids: &Solids,
        portals: &AreaPortals,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Self> {
        let mut holders = holders(clusters, solids, portals);
        let mut gates = vec![Gate::default(); portals.lines.len()];
        for (cluster, holder) in (0..).zip(&holders) {
            if let Some(gate) = *holder {
                gates[gate].clusters.push(cluster);
            }
        }
        let mut regions = DisjointSets::new(holders.len());
        for (passage, ends) in clusters.passages.iter().map(|passage| passage.ends).enumerate() {
            let held = ends.map(|cluster| holders[cluster as usize]);
            if held == [None, None] {
                regions.join(ends);
            } else if held[0] != held[1] {
                for (gate, beyond) in [(held[0], ends[1]), (held[1], ends[0])] {
                    if let Some(gate) = gate {
                        gates[gate].exits.push(Exit { passage, beyond });
                    }
                }
            }
        }

        for (gate, &line) in gates.iter_mut().zip(&portals.lines) {
            if gate.regions_beside(&holders, &mut regions).len() >= 2 {
                continue;
            }
            let message = format!("this {} {}", portals.name, bypass::explain(gate, clusters, &holders));
            warnings.push(Diagnostic::warning("area-portal", message).at_line(line).in_file(portals.map));
            std::mem::take(gate).dissolve(&mut holders, &mut regions);
        }
        Self::numbered(&gates, &holders, &mut regions)
    }

    /// Regions beside a portal come first. Nothing is lost if the rest must share a number.
    fn numbered(gates: &[Gate], holders: &[Option<usize>], regions: &mut DisjointSets) -> Result<Self> {
        let (mut numbers, mut count) = (vec![0; holders.len()], 0);
        let mut number_of = |region: usize| {
            if numbers[region] == 0 {
                count += 1;
                numbers[region] = count;
            }
            numbers[region]
        };
        let joined: Vec<Vec<u32>> = gates
            .iter()
            .map(|gate| gate.regions_beside(holders, regions).into_iter().map(&mut number_of).collect())
            .collect();
        if let Some(most) = joined.iter().flatten().max().filter(|&&most| most > MAX_AREAS) {
            let message = format!(
                "area portals part the map into {most} areas, and engines hold {MAX_AREAS}; remove some"
            );
            return Err(Error::limit(message));
        }
        let area_of = |(cluster, holder): (usize, &Option<usize>)| match *holder {
            Some(gate) => joined[gate][0],
            None => number_of(regions.find(cluster)).min(MAX_AREAS),
        };
        let of_clusters = holders.iter().enumerate().map(area_of).collect();
        Ok(Self { of_clusters, count: count.clamp(1, MAX_AREAS), joined })
    }
}

/// By cluster: the index of the area portal that it lies in.
fn holders(clusters: &Clusters, solids: &Solids, portals: &AreaPortals) -> Vec<Option<usize>> {
    let mut holders = vec![None; clusters.centres.len()];
    if portals.lines.is_empty() {
        return holders;
    }
    for (holder, &centre) in holders.iter_mut().zip(&clusters.centres) {
        solids.each_at(centre, 0.0, |solid| {
            *holder = (*holder).max((solid.brush.area_portal as usize).checked_sub(1));
        });
    }
    holders
}

impl Gate {
    /// The exits that lead into no other area portal.
    fn open_exits(&self, holders: &[Option<usize>]) -> impl Iterator<Item = Exit> {
        self.exits.iter().copied().filter(|exit| holders[exit.beyond as usize].is_none())
    }

    fn regions_beside(&self, holders: &[Option<usize>], regions: &mut DisjointSets) -> Vec<usize> {
        let mut beside: Vec<_> =
            self.open_exits(holders).map(|exit| regions.find(exit.beyond as usize)).collect();
        beside.sort_unstable();
        beside.dedup();
        beside
    }

    /// Makes it part of the one region that it touches.
    fn dissolve(self, holders: &mut [Option<usize>], regions: &mut DisjointSets) {
        let Some(&first) = self.clusters.first() else { return };
        for exit in self.open_exits(holders) {
            regions.join([first, exit.beyond]);
        }
        for &cluster in &self.clusters {
            regions.join([first, cluster]);
            holders[cluster as usize] = None;
        }
    }
}
