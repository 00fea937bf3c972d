//! Spares the sweeps of the clusters that matter least: small ones with few faces.
//!
//! Sight is mutual, so every other cluster's sweep already says whether it sees a nook. A line from a nook
//! passes through a neighbour, so the nook sees no more than those do. This errs only toward seeing more.

use crate::graph::Graph;
use crate::matching::cluster_of;
use crate::rows::{Gatherer, Row};
use brushwork_common::Bsp;
use brushwork_common::files::prt::Portals;

/// A map with fewer clusters is quick enough to sweep from all of them.
const LEAST_CLUSTERS: usize = 512;
/// The share of the map's weight that all its nooks may have together.
const MOST_WEIGHT: f64 = 0.03;
/// The part of that weight which faces give, as things to see. Volume gives the rest, as places to see from.
const FACE_WEIGHT: f64 = 0.8;

/// The clusters that are light enough to be nooks, lightest first, with their weights.
pub(crate) struct Candidates(Vec<(f64, u32)>);

impl Candidates {
    pub fn of(bsp: &Bsp, portals: &Portals) -> Self {
        if portals.cluster_count() < LEAST_CLUSTERS {
            return Self(vec![]);
        }
        let mut sizes = vec![(0.0, 0.0); portals.cluster_count()];
        for (number, leaf) in bsp.leafs.iter().enumerate() {
            if let Some((faces, volume)) =
                cluster_of(bsp, portals, number).and_then(|at| sizes.get_mut(at as usize))
            {
                *faces += leaf.marksurfaces.range().len() as f64;
                *volume += leaf.bounds.size().element_product().clamp(1.0, f32::MAX.into());
            }
        }
        let (all_faces, all_volume) =
            sizes.iter().fold((1.0, 1.0), |sum, own| (sum.0 + own.0, sum.1 + own.1));
        let weight =
            |(faces, volume)| FACE_WEIGHT * faces / all_faces + (1.0 - FACE_WEIGHT) * volume / all_volume;
        let mut list: Vec<(f64, u32)> = sizes.into_iter().map(weight).zip(0..).collect();
        list.retain(|&(weight, _)| weight < MOST_WEIGHT);
        // The bits of a positive float are in the order of its value.
        list.sort_unstable_by_key(|&(weight, cluster)| (weight.to_bits(), cluster));
        Self(list)
    }

    /// Picks nooks whose neighbours are all swept, and marks them in `is_spared`.
    pub fn pick(&self, graph: &Graph, is_spared: &mut [bool]) -> Vec<u32> {
        let (mut nooks, mut total) = (vec![], 0.0);
        for &(weight, cluster) in &self.0 {
            if is_spared[cluster as usize] || graph.neighbours(cluster).any(|other| is_spared[other as usize])
            {
                continue;
            }
            total += weight;
            if total > MOST_WEIGHT {
                break;
            }
            is_spared[cluster as usize] = true;
            nooks.push(cluster);
        }
        nooks
    }
}

/// Gives each nook that has no row yet all that its neighbours see.
pub(crate) fn fill_rows(rows: &mut [Row], nooks: &[u32], graph: &Graph) {
    let mut seen = Gatherer::new(rows.len());
    for &nook in nooks {
        if rows[nook as usize].is_empty() {
            seen.insert(nook);
            graph.neighbours(nook).for_each(|neighbour| seen.insert_row(&rows[neighbour as usize]));
            rows[nook as usize] = seen.take();
        }
    }
}
