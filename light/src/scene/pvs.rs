//! The PVS, reduced to areas: runs of leafs that share a row. It only ever saves work.

use crate::lanes::{Box3, ones};
use brushwork_common::Bsp;
use brushwork_common::game::{self, Contents};
use glam::Vec3A;
use rayon::prelude::*;
use smallvec::SmallVec;

/// Neighbouring areas are merged beyond this many, which bounds the table.
const MAX_AREAS: usize = 8192;

pub(crate) type Area = u16;

/// Sees every area and is seen by all. A map without a PVS has no other.
pub(crate) const ANYWHERE: Area = 0;

pub(crate) type Areas = SmallVec<[Area; 8]>;

#[derive(Default)]
pub(crate) struct Pvs {
    leaf_areas: Vec<Area>,
    /// For each area, a bit for each area that it sees.
    rows: Vec<Vec<u64>>,
    bounds: Vec<Box3>,
    sees_sky: Vec<bool>,
}

impl Pvs {
    pub(super) fn new(bsp: &Bsp) -> Self {
        let (leaf_areas, viewpoints) = divide(bsp);
        let words = viewpoints.len().div_ceil(64);
        let row =
            |leafs: &Vec<usize>| seen_areas(bsp, leafs, &leaf_areas, words).unwrap_or(vec![u64::MAX; words]);
        let rows: Vec<_> = viewpoints.par_iter().map(row).collect();

        let is_sky = |face: usize| game::starts_with(bsp.face_texture_name(&bsp.faces[face]), "sky");
        let sky_faces: Vec<bool> = (0..bsp.faces.len()).map(is_sky).collect();
        let (mut bounds, mut sky) = (vec![Box3::EMPTY; rows.len()], vec![0; words]);
        for (leaf, &area) in bsp.leafs.iter().zip(&leaf_areas).filter(|(leaf, _)| is_open(leaf.contents)) {
            let (area, marks) = (usize::from(area), &bsp.marksurfaces[leaf.marksurfaces.range()]);
            bounds[area] =
                bounds[area].union(Box3 { min: leaf.bounds.min.as_vec3a(), max: leaf.bounds.max.as_vec3a() });
            sky[area / 64] |= u64::from(marks.iter().any(|&face| sky_faces[face as usize])) << (area % 64);
        }
        // No leaf of the world marks a brush model's faces.
        sky[0] |=
            u64::from(bsp.models[1..].iter().any(|model| sky_faces[model.faces.range()].contains(&true)));
        let mut sees_sky: Vec<_> =
            rows.iter().map(|row| row.iter().zip(&sky).any(|(a, b)| a & b != 0)).collect();
        sees_sky[usize::from(ANYWHERE)] = true;
        Self { leaf_areas, rows, bounds, sees_sky }
    }

    pub fn area_at(&self, bsp: &Bsp, point: Vec3A) -> Area {
        self.leaf_areas[bsp.leaf_at(point.as_dvec3())]
    }

    pub fn areas_of(&self, leafs: &[u32]) -> Areas {
        let mut areas = Areas::new();
        for area in leafs.iter().map(|&leaf| self.leaf_areas[leaf as usize]) {
            if !areas.contains(&area) {
                areas.push(area);
            }
        }
        if areas.is_empty() {
            areas.push(ANYWHERE);
        }
        areas
    }

    #[inline(always)]
    pub fn sees(&self, from: &[Area], to: Area) -> bool {
        from.iter().fold(0, |seen, &from| seen | self.rows[usize::from(from)][usize::from(to / 64)])
            >> (to % 64)
            & 1
            != 0
    }

    pub fn sees_sky(&self, from: &[Area]) -> bool {
        from.iter().any(|&from| self.sees_sky[usize::from(from)])
    }

    /// A box around all that an area sees, unless it may see anything.
    pub fn view(&self, from: Area) -> Option<Box3> {
        let words = self.rows[usize::from(from)].iter().enumerate();
        let seen = words
            .flat_map(|(word, &bits)| ones(bits).filter_map(move |bit| self.bounds.get(64 * word + bit)));
        (from != ANYWHERE).then(|| seen.fold(Box3::EMPTY, |all, bounds| all.union(*bounds)).grown(32.0))
    }
}

fn is_open(contents: Contents) -> bool {
    contents == Contents::EMPTY || contents.is_liquid()
}

/// The area of each leaf, and for each area one leaf for each of its rows.
fn divide(bsp: &Bsp) -> (Vec<Area>, Vec<Vec<usize>>) {
    let world = 1..bsp.leafs.len().min(bsp.models[0].visleafs as usize + 1);
    let with_row = |leaf: usize| {
        let row = bsp.leafs[leaf].visibility.filter(|_| is_open(bsp.leafs[leaf].contents))?;
        (!bsp.visibility.is_empty()).then_some((row, leaf))
    };
    let mut leafs: Vec<_> = world.filter_map(with_row).collect();
    leafs.sort_unstable();
    let mut groups: Vec<_> = leafs.chunk_by(|a, b| a.0 == b.0).collect();
    groups.retain(|group| !is_walled_in_liquid(bsp, group));
    groups.sort_unstable_by_key(|group| group[0].1);

    let (mut leaf_areas, mut viewpoints) = (vec![ANYWHERE; bsp.leafs.len()], vec![vec![]]);
    for merged in groups.chunks(groups.len().div_ceil(MAX_AREAS - 1).max(1)) {
        merged.iter().copied().flatten().for_each(|&(_, leaf)| leaf_areas[leaf] = viewpoints.len() as Area);
        viewpoints.push(merged.iter().map(|group| group[0].1).collect());
    }
    (leaf_areas, viewpoints)
}

/// Light passes a liquid's surface even where sight does not.
fn is_walled_in_liquid(bsp: &Bsp, group: &[(u32, usize)]) -> bool {
    let is_air = |leaf: usize| bsp.leafs.get(leaf).is_some_and(|leaf| leaf.contents == Contents::EMPTY);
    let sees_air = |row: Vec<u8>| seen_leafs(&row).any(is_air);
    !group.iter().any(|&(_, leaf)| is_air(leaf)) && !bsp.pvs_row(group[0].1).is_ok_and(sees_air)
}

fn seen_leafs(row: &[u8]) -> impl Iterator<Item = usize> {
    row.chunks(8).enumerate().flat_map(|(word, bytes)| {
        let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        ones(bits).map(move |bit| 64 * word + bit + 1)
    })
}

/// `None` where there is no sound row to go by.
fn seen_areas(bsp: &Bsp, viewpoints: &[usize], leaf_areas: &[Area], words: usize) -> Option<Vec<u64>> {
    viewpoints.first()?;
    let mut seen = vec![false; 64 * words];
    seen[usize::from(ANYWHERE)] = true;
    for &leaf in viewpoints {
        let row = bsp.pvs_row(leaf).ok()?;
        seen_leafs(&row)
            .filter_map(|leaf| leaf_areas.get(leaf))
            .for_each(|&area| seen[usize::from(area)] = true);
    }
    Some(
        seen.chunks(64)
            .map(|word| word.iter().rev().fold(0, |bits, &on| bits << 1 | u64::from(on)))
            .collect(),
    )
}
