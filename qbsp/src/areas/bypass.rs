//! Finds the way round an area portal that does not seal.

use super::{Exit, Gate};
use crate::clusters::{Clusters, Passage};
use brushwork_common::math::{area_vector, centre};
use glam::DVec3;
use std::collections::VecDeque;

/// Two exits are on one side of a portal if their normals agree by this cosine.
const SAME_SIDE: f64 = 0.5;

/// Why a portal does not part two areas, in words that follow its name.
pub(super) fn explain(gate: &Gate, clusters: &Clusters, holders: &[Option<usize>]) -> String {
    if gate.exits.is_empty() {
        return "has no effect: it lies in solid or outside the map".into();
    }
    let Some(gap) = narrowest_on_way_round(gate, clusters, holders) else {
        return "has no effect: only one of its sides faces open space".into();
    };
    let [x, y, z] = (centre(&gap.corners).round() + 0.0).to_array();
    format!(
        "does not seal: its two sides are joined through ({x} {y} {z}); \
         close that way with structural brushes or another area portal"
    )
}

/// The smallest passage on a shortest path from the portal's widest side to the opposite one.
fn narrowest_on_way_round<'a>(
    gate: &Gate,
    clusters: &'a Clusters,
    holders: &[Option<usize>],
) -> Option<&'a Passage> {
    let passages = &clusters.passages;
    let size = |passage: &Passage| area_vector(&passage.corners).length_squared();
    let outward = |exit: &Exit| -> DVec3 {
        let normal = area_vector(&passages[exit.passage].corners).normalize_or_zero();
        if passages[exit.passage].ends[0] == exit.beyond { normal } else { -normal }
    };
    let exits: Vec<Exit> = gate.open_exits(holders).collect();
    let widest =
        exits.iter().max_by(|a, b| size(&passages[a.passage]).total_cmp(&size(&passages[b.passage])))?;
    let side = |way: DVec3| exits.iter().filter(move |exit| outward(exit).dot(way) > SAME_SIDE);

    let mut ways: Vec<Vec<(usize, &Passage)>> = vec![vec![]; holders.len()];
    for passage in passages {
        let [front, back] = passage.ends.map(|cluster| cluster as usize);
        if holders[front].is_none() && holders[back].is_none() {
            ways[front].push((back, passage));
            ways[back].push((front, passage));
        }
    }
    let mut is_goal = vec![false; holders.len()];
    for exit in side(-outward(widest)) {
        is_goal[exit.beyond as usize] = true;
    }
    let mut is_reached = vec![false; holders.len()];
    let mut pending: VecDeque<(usize, Option<&Passage>)> = VecDeque::new();
    for exit in side(outward(widest)) {
        is_reached[exit.beyond as usize] = true;
        pending.push_back((exit.beyond as usize, None));
    }
    while let Some((cluster, narrowest)) = pending.pop_front() {
        if is_goal[cluster] {
            return narrowest;
        }
        for &(next, passage) in &ways[cluster] {
            if !std::mem::replace(&mut is_reached[next], true) {
                pending.push_back((
                    next,
                    narrowest.filter(|known| size(known) <= size(passage)).or(Some(passage)),
                ));
            }
        }
    }
    None
}
