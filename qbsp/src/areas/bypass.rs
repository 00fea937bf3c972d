//! Finds the way round an area portal that does not seal.

use super::{Exit, Gate};
use crate::clusters::Clusters;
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
    let Some(gap) = gap_beside(gate, clusters, holders) else {
        return "has no effect: only one of its sides faces open space".into();
    };
    let [x, y, z] = (gap.round() + 0.0).to_array();
    format!(
        "does not seal: its two sides are joined through ({x} {y} {z}); \
         close that way with structural brushes or another area portal"
    )
}

/// Where a short way from the portal's widest side to the opposite one passes the plane between them.
fn gap_beside(gate: &Gate, clusters: &Clusters, holders: &[Option<usize>]) -> Option<DVec3> {
    let outward = |exit: &Exit| {
        let passage = &clusters.passages[exit.passage];
        if passage.ends[0] == exit.beyond {
            area_vector(&passage.corners)
        } else {
            -area_vector(&passage.corners)
        }
    };
    let exits: Vec<Exit> = gate.open_exits(holders).collect();
    let widest =
        exits.iter().map(outward).max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))?;
    let normal = widest.normalize_or_zero();
    let [starts, goals] = [normal, -normal].map(|way| {
        let is_on_side = |exit: &Exit| outward(exit).normalize_or_zero().dot(way) > SAME_SIDE;
        exits.iter().copied().filter(is_on_side).collect::<Vec<_>>()
    });
    let path = way_between(&starts, &goals, clusters, holders)?;
    let points: Vec<DVec3> =
        path.iter().map(|&passage| centre(&clusters.passages[passage].corners)).collect();
    let middle = points[0].midpoint(points[points.len() - 1]);
    // Clusters are convex, so each leg lies in one.
    points.windows(2).find_map(|leg| {
        let [from, to] = [leg[0], leg[1]].map(|point| normal.dot(point - middle));
        if (from < 0.0) == (to < 0.0) { None } else { Some(leg[0].lerp(leg[1], from / (from - to))) }
    })
}

/// The fewest passages that lead back from one of the goals to one of the starts, through no area portal.
fn way_between(
    starts: &[Exit],
    goals: &[Exit],
    clusters: &Clusters,
    holders: &[Option<usize>],
) -> Option<Vec<usize>> {
    let mut ways: Vec<Vec<Exit>> = vec![vec![]; holders.len()];
    for (passage, [front, back]) in clusters.passages.iter().map(|passage| passage.ends).enumerate() {
        if holders[front as usize].is_none() && holders[back as usize].is_none() {
            ways[front as usize].push(Exit { passage, beyond: back });
            ways[back as usize].push(Exit { passage, beyond: front });
        }
    }
    let mut goal_in = vec![None; holders.len()];
    for goal in goals {
        goal_in[goal.beyond as usize] = Some(goal.passage);
    }
    // By cluster: the passage that it was reached through, and the cluster before that.
    let mut arrivals: Vec<Option<(usize, Option<usize>)>> = vec![None; holders.len()];
    let mut pending: VecDeque<(Exit, Option<usize>)> = starts.iter().map(|&start| (start, None)).collect();
    while let Some((Exit { passage, beyond }, before)) = pending.pop_front() {
        let cluster = beyond as usize;
        if arrivals[cluster].is_some() {
            continue;
        }
        arrivals[cluster] = Some((passage, before));
        if let Some(goal) = goal_in[cluster] {
            let steps = std::iter::successors(arrivals[cluster], |&(_, before)| arrivals[before?]);
            return Some(std::iter::once(goal).chain(steps.map(|(passage, _)| passage)).collect());
        }
        pending.extend(ways[cluster].iter().map(|&exit| (exit, Some(cluster))));
    }
    None
}
