//! The PVS, reduced to zones: runs of leafs that share a row. It only ever saves work.

use super::solids::buries;
use crate::box3::Box3;
use crate::lanes::ones;
use brushwork_common::Level;
use brushwork_common::bsp::Visibility;
use brushwork_common::game::Contents;
use brushwork_common::material::MaterialKind;
use rayon::prelude::*;
use smallvec::SmallVec;
use std::collections::BTreeMap;

/// Neighbouring zones are merged beyond this many, which bounds the table.
const MAX_ZONES: usize = 8192;
/// How far a sample may lie outside the leafs that see its face.
const VIEW_MARGIN: f32 = 32.0;
const WORD_BITS: usize = u64::BITS as usize;

pub(crate) type Zone = u16;

/// Sees every zone and is seen by all. A map without a PVS has no other.
pub(crate) const ANYWHERE: Zone = 0;

pub(crate) type Zones = SmallVec<[Zone; 8]>;

/// A bit for each zone.
struct ZoneSet(Vec<u64>);

impl ZoneSet {
    fn of(members: &[bool]) -> Self {
        let word =
            |members: &[bool]| members.iter().rev().fold(0, |bits, &member| bits << 1 | u64::from(member));
        Self(members.chunks(WORD_BITS).map(word).collect())
    }

    #[inline(always)]
    fn has(&self, zone: Zone) -> bool {
        let zone = usize::from(zone);
        self.0[zone / WORD_BITS] & 1 << (zone % WORD_BITS) != 0
    }

    fn meets(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).any(|(a, b)| a & b != 0)
    }

    fn members(&self) -> impl Iterator<Item = usize> {
        self.0.iter().enumerate().flat_map(|(word, &bits)| ones(bits).map(move |bit| WORD_BITS * word + bit))
    }
}

pub(crate) struct Pvs {
    leaf_zones: Vec<Zone>,
    /// For each zone: those that it sees, the box around it, and whether it sees a sky.
    rows: Vec<ZoneSet>,
    bounds: Vec<Box3>,
    sees_sky: Vec<bool>,
}

impl Pvs {
    pub(super) fn new(level: &Level) -> Self {
        let (leaf_zones, viewpoints) = divide(level);
        let count = viewpoints.len();
        let row = |leafs: &Vec<usize>| {
            ZoneSet::of(&seen_zones(level, leafs, &leaf_zones, count).unwrap_or_else(|| vec![true; count]))
        };
        let rows: Vec<_> = viewpoints.par_iter().map(row).collect();

        let is_sky: Vec<_> =
            level.surfaces().map(|surface| surface.material().kind == MaterialKind::Sky).collect();
        let mut bounds = vec![Box3::EMPTY; count];
        let mut has_sky = vec![false; count];
        for (number, leaf) in level.bsp.leafs.iter().enumerate() {
            if is_open(level, number) {
                let zone = usize::from(leaf_zones[number]);
                let leaf_bounds = Box3 { min: leaf.bounds.min.as_vec3a(), max: leaf.bounds.max.as_vec3a() };
                bounds[zone] = bounds[zone].union(leaf_bounds);
                has_sky[zone] |= level.marked_by(number).iter().any(|&face| is_sky[face as usize]);
            }
        }
        // No leaf of the world marks a brush model's faces.
        for model in &level.bsp.models[1..] {
            has_sky[usize::from(ANYWHERE)] |= is_sky[model.faces.range()].contains(&true);
        }
        let with_sky = ZoneSet::of(&has_sky);
        let mut sees_sky: Vec<_> = rows.iter().map(|row| row.meets(&with_sky)).collect();
        sees_sky[usize::from(ANYWHERE)] = true;
        Self { leaf_zones, rows, bounds, sees_sky }
    }

    pub fn zone_of(&self, leaf: u32) -> Zone {
        self.leaf_zones[leaf as usize]
    }

    pub fn zones_of(&self, leafs: &[u32]) -> Zones {
        let mut zones = Zones::new();
        for zone in leafs.iter().map(|&leaf| self.zone_of(leaf)) {
            if !zones.contains(&zone) {
                zones.push(zone);
            }
        }
        if zones.is_empty() {
            zones.push(ANYWHERE);
        }
        zones
    }

    #[inline(always)]
    pub fn sees(&self, from: &[Zone], to: Zone) -> bool {
        // Looking at all of these few is quicker than a branch to stop early.
        let mut seen = false;
        for &from in from {
            seen |= self.rows[usize::from(from)].has(to);
        }
        seen
    }

    pub fn sees_sky(&self, from: &[Zone]) -> bool {
        from.iter().any(|&from| self.sees_sky[usize::from(from)])
    }

    /// A box around all that a zone sees, unless it may see anything.
    pub fn view(&self, from: Zone) -> Option<Box3> {
        if from == ANYWHERE {
            return None;
        }
        let seen = self.rows[usize::from(from)].members();
        Some(seen.fold(Box3::EMPTY, |all, zone| all.union(self.bounds[zone])).grown(VIEW_MARGIN))
    }
}

fn is_open(level: &Level, leaf: usize) -> bool {
    match level.bsp.visibility {
        // A window is solid to players, but has a cluster.
        Visibility::ByCluster(_) => !buries(level, leaf),
        Visibility::ByLeaf(_) => !matches!(level.bsp.leafs[leaf].contents, Contents::SOLID | Contents::SKY),
    }
}

/// The zone of each leaf, and for each zone one leaf of each of its clusters.
fn divide(level: &Level) -> (Vec<Zone>, Vec<Vec<usize>>) {
    let (leafs, visibility) = (&level.bsp.leafs, &level.bsp.visibility);
    let mut by_cluster = BTreeMap::<u32, Vec<usize>>::new();
    for number in 0..leafs.len() {
        if visibility.world_leafs().contains(&number)
            && is_open(level, number)
            && let Some(cluster) = visibility.cluster(number)
        {
            by_cluster.entry(cluster).or_default().push(number);
        }
    }
    let mut clusters: Vec<_> =
        by_cluster.into_values().filter(|leafs| !is_walled_in_liquid(level, leafs)).collect();
    // Leafs with near numbers lie near each other, so those are the ones to merge.
    clusters.sort_unstable_by_key(|leafs| leafs[0]);

    let mut leaf_zones = vec![ANYWHERE; leafs.len()];
    let mut viewpoints = vec![vec![]];
    for merged in clusters.chunks(clusters.len().div_ceil(MAX_ZONES - 1).max(1)) {
        for &leaf in merged.iter().flatten() {
            leaf_zones[leaf] = viewpoints.len() as Zone;
        }
        viewpoints.push(merged.iter().map(|leafs| leafs[0]).collect());
    }
    (leaf_zones, viewpoints)
}

/// Light passes a liquid's surface even where sight does not, so such a cluster's row is no guide.
fn is_walled_in_liquid(level: &Level, cluster: &[usize]) -> bool {
    let is_air = |leaf: usize| level.bsp.leafs.get(leaf).is_some_and(|leaf| leaf.contents == Contents::EMPTY);
    if cluster.iter().copied().any(is_air) {
        return false;
    }
    !level.bsp.visibility.seen_from(cluster[0]).is_ok_and(|seen| seen.iter().any(is_air))
}

/// For each zone, whether any of the viewpoints sees it. `None` where there is no sound row to go by.
fn seen_zones(level: &Level, viewpoints: &[usize], leaf_zones: &[Zone], count: usize) -> Option<Vec<bool>> {
    if viewpoints.is_empty() {
        return None;
    }
    let mut seen = vec![false; count];
    seen[usize::from(ANYWHERE)] = true;
    for &viewpoint in viewpoints {
        for leaf in level.bsp.visibility.seen_from(viewpoint).ok()?.iter() {
            if let Some(&zone) = leaf_zones.get(leaf) {
                seen[usize::from(zone)] = true;
            }
        }
    }
    Some(seen)
}
