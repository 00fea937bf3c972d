//! The PVS: lines of sight that the new build has lost, and how much it draws.

use super::comparison::Comparison;
use super::figure::Figure;
use super::symptom::{Clue, Outcome, Symptom};
use crate::survey::Survey;
use crate::survey::hull::{Cell, HullSpace};
use crate::survey::sight::{LostLine, Sight};
use glam::DVec3;
use rayon::prelude::*;

const RANDOM_LINES: usize = 50_000;

/// The lines shared out among the pairs of leafs that only the reference lets see each other.
const AIMED_LINES: usize = 200_000;

/// The most lines between one pair.
const MOST_TRIES: usize = 4096;

/// The load is the mean over this many points.
const VIEWPOINTS: usize = 500;

/// A reachable cell of the new build.
#[derive(Clone, Copy)]
struct Room<'a> {
    cell: &'a Cell,
    middle: DVec3,
    /// The reference's leaf at its middle.
    old_leaf: usize,
}

pub(super) fn compare(both: &Comparison) -> Outcome {
    let (ours, theirs) = rayon::join(|| Sight::new(both.new), || Sight::new(both.reference));
    let (world, old_world) = (both.new.world(), both.reference.world());
    let mut rooms = vec![];
    for cell in world.cells.iter().filter(|cell| cell.reached && !cell.portals.is_empty()) {
        let middle = world.middle(cell);
        let old = old_world.cell_at(middle);
        if old.is_open() {
            rooms.push(Room { cell, middle, old_leaf: old.leaf });
        }
    }

    let old_leaf = |point| old_world.cell_at(point).leaf;
    let lines = ours.lost_lines(RANDOM_LINES).into_iter().chain(aimed_lines(
        &ours,
        &theirs,
        &largest_of_each_leaf(world, &rooms),
    ));
    let lost = lines.filter(|line| theirs.sees(old_leaf(line.eye), old_leaf(line.target)));
    let mut findings: Vec<_> = lost.map(|line| line.finding("lost-sight")).collect();

    let (load, worst) = load(both, &rooms);
    if let Some(finding) = load.growth("pvs-load", both.options.load) {
        findings.push(finding.at(worst));
    }
    findings.extend(super::areas::compare(both));
    let symptoms = findings.into_iter().map(|finding| Symptom { finding, clue: Clue::None }).collect();
    Outcome { symptoms, figures: vec![load], notes: vec![] }
}

fn largest_of_each_leaf<'a>(world: &HullSpace, rooms: &[Room<'a>]) -> Vec<Room<'a>> {
    let of_leafs = rooms.chunk_by(|a, b| a.cell.leaf == b.cell.leaf);
    let by_volume = |a: &&Room, b: &&Room| world.volume(a.cell).total_cmp(&world.volume(b.cell));
    of_leafs.filter_map(|rooms| rooms.iter().max_by(by_volume)).copied().collect()
}

/// How many faces the PVS holds at a point. Each triangle of a mesh is one.
fn faces_drawn(survey: &Survey, point: DVec3) -> usize {
    let (leaf, visibility) = (survey.world().cell_at(point).leaf, &survey.bsp.visibility);
    let mut is_marked = vec![false; survey.level.surface_count()];
    for leaf in visibility.seen_from(leaf).unwrap_or_else(|_| visibility.everything()).iter() {
        for &surface in survey.level.marked_by(leaf) {
            is_marked[surface as usize] = true;
        }
    }
    survey.faces.iter().filter(|face| is_marked[face.surface]).count()
}

/// Random lines seldom join two given leafs, so each pair whose bit has gone is tried as well.
fn aimed_lines(ours: &Sight, theirs: &Sight, rooms: &[Room]) -> Vec<LostLine> {
    let mut rooms_in_old_leaf = vec![vec![]; theirs.survey.bsp.leafs.len()];
    for room in rooms {
        rooms_in_old_leaf[room.old_leaf].push(room);
    }
    let gone = |from: &Room| {
        let (row, old_row) =
            (&ours.rows[ours.row_number(from.cell.leaf)], &theirs.rows[theirs.row_number(from.old_leaf)]);
        old_row.iter().flat_map(|leaf| &rooms_in_old_leaf[leaf]).filter(|to| !row.contains(to.cell.leaf))
    };
    let pairs: usize = rooms.par_iter().map(|room| gone(room).count()).sum();
    let (tries, stride) =
        ((AIMED_LINES / pairs.max(1)).clamp(1, MOST_TRIES), pairs.div_ceil(AIMED_LINES).max(1));

    let world = ours.survey.world();
    let from_room = |from: &Room| {
        let mut random = fastrand::Rng::with_seed(from.cell.leaf as u64);
        for to in gone(from).skip(from.cell.leaf % stride).step_by(stride) {
            for _ in 0..tries {
                let [eye, target] =
                    [from, to].map(|room| world.random_point(room.cell, room.middle, &mut random));
                if let Some(line) = ours.confirm(eye, target)
                    && !ours.sees(world.cell_at(eye).leaf, world.cell_at(target).leaf)
                {
                    return Some(line);
                }
            }
        }
        None
    };
    rooms.par_iter().filter_map(from_room).collect()
}

/// The faces in the PVS of points spread evenly through the map, and the point where they grew most.
fn load(both: &Comparison, rooms: &[Room]) -> (Figure, Option<DVec3>) {
    let world = both.new.world();
    // The volume of each room and all before it.
    let (mut volumes, mut total) = (vec![], 0.0);
    for room in rooms {
        total += world.volume(room.cell);
        volumes.push(total);
    }
    let viewpoint = |number: usize| {
        let share = total * (number as f64 + 0.5) / VIEWPOINTS as f64;
        let room = rooms.get(volumes.partition_point(|&sum| sum < share))?;
        let point = world.random_point(room.cell, room.middle, &mut fastrand::Rng::with_seed(number as u64));
        let drawn = [both.new, both.reference].map(|build| faces_drawn(build, point) as f64);
        if both.reference.world().cell_at(point).is_open() { Some((point, drawn)) } else { None }
    };
    let views: Vec<_> = (0..VIEWPOINTS).into_par_iter().filter_map(viewpoint).collect();
    let mean = |build: usize| views.iter().map(|view| view.1[build]).sum::<f64>() / views.len().max(1) as f64;
    let worst = views.iter().max_by_key(|(_, [new, old])| (new - old) as i64).map(|view| view.0);
    (Figure::new("faces drawn", mean(0).round(), mean(1).round()), worst)
}
