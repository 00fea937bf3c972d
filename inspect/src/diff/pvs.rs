//! The PVS: lines of sight that the new build has lost, and how much it draws.

use super::{Comparison, Figure, Outcome};
use crate::survey::hull::Cell;
use crate::survey::sight::{LostLine, Sight};
use brushwork_common::Bsp;
use glam::DVec3;
use rayon::prelude::*;

const RANDOM_LINES: usize = 50_000;

/// The lines shared out among the pairs of leafs that only the reference lets see each other.
const AIMED_LINES: usize = 200_000;

const VIEWPOINTS: usize = 500;

/// A reachable leaf of the new build.
struct Room<'a> {
    cell: &'a Cell,
    middle: DVec3,
    /// The reference's leaf at its middle.
    old_leaf: usize,
}

pub(super) fn changes(both: &Comparison) -> Outcome {
    let (ours, theirs) = rayon::join(|| Sight::new(both.new), || Sight::new(both.reference));
    let (world, old_world) = (both.new.world(), both.reference.world());
    let rooms =
        world.cells.iter().filter(|cell| cell.reached && !cell.portals.is_empty()).filter_map(|cell| {
            let middle = world.middle(cell);
            let old = old_world.cell_at(middle);
            old.is_open().then_some(Room { cell, middle, old_leaf: old.leaf })
        });
    let rooms: Vec<_> = rooms.collect();

    let old_leaf = |point| old_world.cell_at(point).leaf;
    let lines = ours.lost_lines(RANDOM_LINES).into_iter().chain(aimed_lines(&ours, &theirs, &rooms));
    let lost = lines.filter(|line| theirs.sees(old_leaf(line.eye), old_leaf(line.target)));
    let mut findings: Vec<_> = lost.map(|line| line.finding("lost-sight")).collect();

    let (load, worst) = load(both, &rooms);
    findings.extend(load.growth("pvs-load", both.options.load).map(|finding| finding.at(worst)));
    (findings, vec![load])
}

/// Random lines seldom join two given leafs, so each pair whose bit has gone is tried as well.
fn aimed_lines(ours: &Sight, theirs: &Sight, rooms: &[Room]) -> Vec<LostLine> {
    let length = ours.rows[0].len();
    let translated = |row: &Vec<u8>| {
        let mut bits = vec![0_u8; length];
        for room in rooms.iter().filter(|room| Bsp::row_sees(row, room.old_leaf)) {
            let bit = room.cell.leaf.wrapping_sub(1);
            if let Some(byte) = bits.get_mut(bit / 8) {
                *byte |= 1 << (bit % 8);
            }
        }
        bits
    };
    let old_rows: Vec<_> = theirs.rows.par_iter().map(translated).collect();
    let gone = |room: &Room| {
        let (old, row) =
            (&old_rows[theirs.row_number(room.old_leaf)], &ours.rows[ours.row_number(room.cell.leaf)]);
        old.iter().zip(row).map(|(old, new)| old & !new).enumerate().filter(|&(_, bits)| bits != 0)
    };
    let pairs: usize = rooms
        .par_iter()
        .map(|room| gone(room).map(|(_, bits)| bits.count_ones() as usize).sum::<usize>())
        .sum();
    let (tries, stride) = ((AIMED_LINES / pairs.max(1)).clamp(1, 4096), pairs.div_ceil(AIMED_LINES).max(1));

    let mut room_of = vec![None; 8 * length + 1];
    for room in rooms {
        if let Some(place) = room_of.get_mut(room.cell.leaf) {
            *place = Some(room);
        }
    }
    let world = ours.survey.world();
    let from_room = |from: &Room| {
        let mut random = fastrand::Rng::with_seed(from.cell.leaf as u64);
        let leafs = gone(from).flat_map(|(byte, bits)| {
            (0..8).filter(move |bit| bits >> bit & 1 != 0).map(move |bit| 8 * byte + bit + 1)
        });
        leafs.skip(from.cell.leaf % stride).step_by(stride).filter_map(|leaf| room_of[leaf]).find_map(|to| {
            (0..tries).find_map(|_| {
                let [eye, target] =
                    [from, to].map(|room| world.random_point(room.cell, room.middle, &mut random));
                ours.confirm(eye, target)
                    .filter(|_| !ours.sees(world.cell_at(eye).leaf, world.cell_at(target).leaf))
            })
        })
    };
    rooms.par_iter().filter_map(from_room).collect()
}

/// The faces in the PVS of points spread evenly through the map, and the point where they grew most.
fn load(both: &Comparison, rooms: &[Room]) -> (Figure, Option<DVec3>) {
    let world = both.new.world();
    let volumes = rooms.iter().scan(0.0, |sum, room| {
        *sum += world.volume(room.cell);
        Some(*sum)
    });
    let volumes: Vec<f64> = volumes.collect();
    let viewpoint = |number: usize| {
        let share = volumes.last()? * (number as f64 + 0.5) / VIEWPOINTS as f64;
        let room = rooms.get(volumes.partition_point(|&sum| sum < share))?;
        let point = world.random_point(room.cell, room.middle, &mut fastrand::Rng::with_seed(number as u64));
        let drawn = [both.new, both.reference]
            .map(|build| build.bsp.faces_in_pvs(build.world().cell_at(point).leaf) as f64);
        both.reference.world().cell_at(point).is_open().then_some((point, drawn))
    };
    let views: Vec<_> = (0..VIEWPOINTS).into_par_iter().filter_map(viewpoint).collect();
    let mean = |build: usize| views.iter().map(|view| view.1[build]).sum::<f64>() / views.len().max(1) as f64;
    let worst = views.iter().max_by_key(|(_, [new, old])| (new - old) as i64).map(|view| view.0);
    (Figure::new("faces drawn", [mean(0).round(), mean(1).round()]), worst)
}
