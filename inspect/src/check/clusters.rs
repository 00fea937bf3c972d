//! What engines assume of clusters, of the set that each hears, and of the areas that doors part.

use super::roster::Roster;
use crate::finding::Finding;
use crate::survey::{Survey, polygon};
use brushwork_common::bsp::{AreaPortal, ClusterVisibility, Visibility};
use brushwork_common::math;
use glam::DVec3;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

/// Each row that is heard is held against all that its cluster sees, so only this many are tried.
const MOST_HEARD_ROWS: usize = 1024;

/// Compilers disagree on whether a narrower opening joins two areas.
const NARROWEST: f64 = 0.5;

/// Quake III lists no areas, and has room for this many.
const MOST_AREAS: usize = 256;

pub(super) fn faults(survey: &Survey, roster: &Roster) -> Vec<Finding> {
    let Visibility::ByCluster(clusters) = &survey.bsp.visibility else { return vec![] };
    let mut findings = leafs(survey, clusters);
    findings.extend(borders(survey));
    // Quake III stores no set that is heard, and finds the ways between areas as its doors spawn.
    if survey.is_of_meshes() {
        return findings;
    }
    findings.extend(unheard(survey, clusters));
    findings.extend(portals(clusters));
    findings.extend(idle_portals(roster, clusters));
    findings
}

fn leafs(survey: &Survey, clusters: &ClusterVisibility) -> Vec<Finding> {
    let (world, mut findings) = (survey.world(), vec![]);
    for cell in world.cells.iter().filter(|cell| cell.reached && !cell.portals.is_empty()) {
        let (number, leaf) = (cell.leaf, clusters.leafs[cell.leaf]);
        let areas = if survey.is_of_meshes() { MOST_AREAS } else { clusters.areas.len() };
        let fault = if leaf.area as usize >= areas {
            Finding::error("area", format!("leaf {number} is in area {}, which the map lacks", leaf.area))
        } else if leaf.cluster.is_none() && !clusters.rows.is_empty() {
            Finding::error(
                "pvs-row",
                format!("leaf {number} is open but in no cluster, so it is never drawn"),
            )
        } else {
            continue;
        };
        findings.push(fault.at(world.middle(cell)));
    }
    findings
}

/// Servers send a sound to the clusters that its own hears: all that those in its sight see.
fn unheard(survey: &Survey, clusters: &ClusterVisibility) -> Option<Finding> {
    let count = clusters.cluster_count().min(clusters.leafs.len());
    let seen: Vec<_> = (0..count).into_par_iter().map(|cluster| clusters.row(cluster)).collect();
    let fault = |cluster: usize| {
        let (row, Some(heard)) = (seen[cluster].as_ref()?, clusters.heard_row(cluster)) else {
            return Some(Finding::error("pvs-row", format!("the PHS row of cluster {cluster} is damaged")));
        };
        let in_sight = (0..count).filter(|other| row[other / 8] >> (other % 8) & 1 != 0);
        let lacks = |theirs: &Vec<u8>| theirs.iter().zip(&heard).any(|(seen, heard)| seen & !heard != 0);
        if !in_sight.filter_map(|other| seen[other].as_ref()).any(lacks) {
            return None;
        }
        let leaf = clusters.leafs.iter().position(|leaf| leaf.cluster == Some(cluster as u32))?;
        let message = "the PHS here lacks what a cluster in sight sees, so some sounds are not sent";
        Some(Finding::warning("phs-gap", message).at(survey.bsp.leafs[leaf].bounds.centre()))
    };
    let tried = (0..count).into_par_iter().step_by(count.div_ceil(MOST_HEARD_ROWS).max(1));
    let faults: Vec<_> = tried.filter_map(fault).collect();
    let mut worst = faults.iter().min_by_key(|finding| finding.seriousness)?.clone();
    worst.count = faults.len();
    Some(worst.anchored(None))
}

/// Open space may pass from one area to another only in an area portal. Elsewhere, nothing opens the way.
fn borders(survey: &Survey) -> Vec<Finding> {
    let (world, mut findings) = (survey.world(), vec![]);
    // An antiportal parts areas for good, along all of the split that it makes.
    let antiportals: Vec<_> = survey.antiportals().into_iter().flat_map(|brush| &brush.planes).collect();
    let is_antiportal = |polygon: &[DVec3]| {
        antiportals.iter().any(|plane| polygon.iter().all(|&corner| plane.height(corner).abs() < NARROWEST))
    };
    for portal in &world.portals {
        let cells = portal.cells.map(|cell| &world.cells[cell]);
        if cells.iter().all(|cell| cell.reached)
            && let [Some(front), Some(back)] = cells.map(|cell| survey.area_of(cell.leaf))
            && front != back
            && polygon::width(&portal.polygon) > NARROWEST
            && !is_antiportal(&portal.polygon)
        {
            let message = format!("areas {front} and {back} meet here without an area portal");
            findings.push(Finding::error("area", message).at(math::centre(&portal.polygon)));
        }
    }
    findings
}

fn portals(clusters: &ClusterVisibility) -> Vec<Finding> {
    let mut ways = vec![];
    for (area, run) in (0..).zip(&clusters.areas) {
        ways.extend(clusters.area_portals[run.range()].iter().map(|&portal| (area, portal)));
    }
    let listed: FxHashSet<_> = ways.iter().map(|(area, way)| (*area, way.number, way.beyond)).collect();
    let mut findings = vec![];
    for (area, AreaPortal { number, beyond }) in ways {
        let what = if !listed.contains(&(beyond, number, area)) {
            format!("leads from area {area} to area {beyond}, and not back")
        } else if number as usize > clusters.area_portals.len() {
            "has a higher number than servers take".into()
        } else {
            continue;
        };
        findings.push(Finding::error("area", format!("area portal {number} {what}")));
    }
    findings
}

/// The game opens the portal whose number is in `style`.
fn idle_portals(roster: &Roster, clusters: &ClusterVisibility) -> Vec<Finding> {
    let numbers: FxHashSet<_> = clusters.area_portals.iter().map(|portal| portal.number).collect();
    let mut findings = vec![];
    for member in roster.of_class("func_areaportal") {
        if !member.entity.number("style").is_some_and(|style| numbers.contains(&(style as u32))) {
            let message = "this func_areaportal parts no two areas, so it hides nothing";
            let name = member.entity.get("targetname").unwrap_or_default().to_string();
            findings.push(member.warning("idle-areaportal", &name, message.into()));
        }
    }
    findings
}
