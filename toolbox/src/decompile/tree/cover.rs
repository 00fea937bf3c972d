//! Covers needs with few brushes. Each starts from the largest need that is left, and takes on its neighbours
//! for as long as one convex brush can be cast for them all. Brushes may overlap where that cannot be seen.

use super::facets::Paint;
use super::need::{Need, Share};
use crate::decompile::geometry::{ON_PLANE, Polyhedron, Split};
use brushwork_common::boxes::Boxes;
use brushwork_common::math::{Bounds, Plane};
use rustc_hash::FxHashSet;

/// How far a brush looks for more to cover: under a wall, or to its other side.
const GAP: f64 = 64.0;

/// The most casts for one brush. Each costs as much as the brush is large.
const MOST_TRIALS: usize = 256;

/// The most times that a need is cut up because no brush can be cast for all of it.
const MOST_CUTS: usize = 256;

/// A brush for a share.
pub struct Cast {
    pub shape: Polyhedron,
    /// By side.
    pub paints: Vec<Paint>,
    /// What lies behind all of these is covered.
    pub reach: Vec<Plane>,
    pub bounds: Bounds,
}

/// Planes along what stands in a brush's way. It may be cast for the parts that they cut a need into.
pub type Obstacle = Vec<Plane>;

pub trait Mould {
    /// How far a need may stand out of a brush that covers it.
    const TOLERANCE: f64;

    fn cast(&self, share: &Share) -> Result<Cast, Obstacle>;
}

#[derive(Default)]
pub struct Cover {
    /// Each with whether most of what it was cast for is detail.
    pub casts: Vec<(Cast, bool)>,
    pub missed: Vec<Need>,
}

/// What is left of each need.
struct Remains {
    parts: Vec<Vec<Need>>,
    index: Boxes,
}

pub fn cover<M: Mould>(mould: &M, needs: Vec<Need>) -> Cover {
    let mut needs: Vec<_> = needs.into_iter().map(|need| (need.area(), need)).collect();
    needs.sort_by(|a, b| b.0.total_cmp(&a.0));
    let index = Boxes::new(needs.iter().map(|(_, need)| need.bounds()));
    let mut remains = Remains { parts: needs.into_iter().map(|(_, need)| vec![need]).collect(), index };
    let mut cover = Cover::default();
    for at in 0..remains.parts.len() {
        let mut cuts = 0;
        while let Some(seed) = remains.parts[at].pop() {
            if seed.width() < M::TOLERANCE / 2.0 {
                continue;
            }
            let mut share = Share::default().with(&seed);
            match mould.cast(&share) {
                Ok(mut cast) => {
                    remains.grow(mould, &mut share, &mut cast);
                    remains.subtract(&cast, M::TOLERANCE);
                    cover.casts.push((cast, share.detail_surplus > 0.0));
                }
                Err(obstacle) => match halves(&seed, &obstacle).filter(|_| cuts < MOST_CUTS) {
                    Some(halves) => {
                        remains.parts[at].extend(halves);
                        cuts += 1;
                    }
                    None => cover.missed.push(seed),
                },
            }
        }
    }
    cover
}

fn halves(need: &Need, obstacle: &Obstacle) -> Option<[Need; 2]> {
    obstacle.iter().find_map(|plane| match need.split(plane, 2.0 * ON_PLANE) {
        Split::Both(halves) => Some(halves),
        _ => None,
    })
}

impl Remains {
    fn grow<M: Mould>(&self, mould: &M, share: &mut Share, cast: &mut Cast) {
        let (mut seen, mut trials) = (FxHashSet::default(), 0);
        loop {
            let near = self.index.touching(share.bounds.grown(GAP)).filter(|&at| seen.insert(at));
            let mut near: Vec<_> = near.collect();
            near.sort_unstable();
            let mut near: Vec<_> = near.into_iter().flat_map(|at| &self.parts[at]).collect();
            near.retain(|need| share.admits(need, M::TOLERANCE));
            if near.is_empty() {
                return;
            }
            // A surface is first made wider, and only then given more sides.
            near.sort_by_cached_key(|need| {
                let is_new_side =
                    matches!(need, Need::Surface { plane, .. } if share.front_facing(plane.normal).is_none());
                (is_new_side, !need.bounds().touches(&share.bounds.grown(ON_PLANE)))
            });
            for need in near {
                if !share.admits(need, M::TOLERANCE) {
                    continue;
                } else if need.is_within(&cast.reach, M::TOLERANCE) {
                    share.add(need);
                    continue;
                } else if trials == MOST_TRIALS {
                    return;
                }
                trials += 1;
                let larger = share.clone().with(need);
                if let Ok(recast) = mould.cast(&larger) {
                    (*share, *cast) = (larger, recast);
                }
            }
        }
    }

    fn subtract(&mut self, cast: &Cast, tolerance: f64) {
        for at in self.index.touching(cast.bounds.grown(tolerance)) {
            for need in std::mem::take(&mut self.parts[at]) {
                need.subtract(&cast.reach, tolerance, &mut self.parts[at]);
            }
        }
    }
}
