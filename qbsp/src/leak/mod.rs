//! Finds the holes of a leaking hull: the least area that parts its entities from the void.

mod changes;
mod cover;
mod graph;
mod hole;
mod occupants;
mod opening;
mod report;
mod search;
mod sight;
mod trail;

pub use changes::{ChangedBrush, brush_prints, changed_brushes};
pub use report::{BrushLine, Hole, Leak, Occupant};

use crate::clip_hull;
use crate::geometry::box_tree::BoxTree;
use crate::growth::Growth;
use crate::matter::Matter;
use crate::scene::{Scene, Seed};
use crate::solid::{Solid, Solids};
use crate::space::{Blocks, Openness, Sealing, Space};
use brushwork_common::Diagnostic;
use glam::DVec3;
use graph::FlowGraph;
use hole::Surroundings;
use occupants::Occupants;
use opening::Opening;
use rayon::prelude::*;
use sight::RayCaster;

pub(crate) fn locate(scene: &Scene, solids: &Solids, hull: usize, seeds: &[Seed]) -> Option<Leak> {
    let blocks = if hull == 0 {
        drawn_blocks(solids, seeds)
    } else {
        clip_hull::blocks(solids, hull, &scene.hulls[hull])
    };
    let index = BoxTree::new(blocks.list.iter().map(|block| block.bounds));
    let space = Space::carve_finely(&blocks, &index);
    let (mut graph, sight) = (FlowGraph::new(&space), RayCaster::new(&space));
    let Occupants { strays, indoors } = occupants::settle(&space, &mut graph, &sight, seeds);

    let mut openings = search::openings(&mut graph, &sight);
    // Hairlines would not make the map leak on their own.
    let is_hairline = |opening: &Opening| opening.width < 2.0 * Growth::Hairline.distance();
    if !openings.iter().all(is_hairline) {
        openings.retain(|opening| !is_hairline(opening));
    }
    openings.sort_by(|a, b| a.width.total_cmp(&b.width));
    let (trail, start) = match openings.first() {
        Some(first) => {
            let occupants: Vec<_> = indoors.iter().map(|(leaf, seed)| (*leaf, seed.origin)).collect();
            let (trail, start) = trail::through(&graph, &sight, first.crossings[0], &occupants);
            (trail, indoors[start].1)
        }
        None => {
            let stray = *strays.first()?;
            (vec![stray.origin, trail::way_out(&sight, stray.origin, DVec3::Z)], stray)
        }
    };
    let around =
        Surroundings { scene, hull, blocks: &blocks.list, index: &index, graph: &graph, sight: &sight };
    let describe = |opening: &Opening| around.describe(opening, search::is_doubtful(&graph, &sight, opening));
    let holes = openings.par_iter().map(describe).collect();
    let occupant = |seed: Seed| {
        let entity = &scene.entities[seed.entity];
        Occupant { classname: entity.classname().to_string(), line: entity.line, origin: seed.origin }
    };
    let strays = strays.into_iter().map(occupant).collect();
    Some(Leak { hull, holes, strays, start: occupant(start), trail })
}

/// What the mapper is told of a world that does not leak.
pub(crate) fn remarks(
    sealing: Sealing,
    seeds: &[Seed],
    locate: impl Fn() -> Option<Leak>,
) -> Vec<Diagnostic> {
    match sealing {
        // A map without entities is the model of an item.
        Sealing::Unoccupied if !seeds.is_empty() => {
            vec![Diagnostic::warning("unoccupied", "no entity is in open space, so nothing was filled")]
        }
        Sealing::Hairline => {
            let holes = locate().into_iter().flat_map(|leak| leak.holes);
            holes.map(|hole| Diagnostic::note("hairline", format!("closed a hairline {hole}"))).collect()
        }
        _ => vec![],
    }
}

/// The brushes that seal hull 0, and solid detail too if it is all that keeps the void from some entity.
fn drawn_blocks(solids: &Solids, seeds: &[Seed]) -> Blocks {
    let blocks = |with_detail: bool| {
        Blocks::plain(solids, Growth::Rounding, |solid| {
            if solid.seals() {
                Some(Openness::Solid)
            } else if with_detail && looks_like_a_wall(solid) {
                Some(Openness::Detail)
            } else {
                None
            }
        })
    };
    if solids.list.iter().any(|solid| !solid.seals() && looks_like_a_wall(solid)) {
        let with_detail = blocks(true);
        if Space::carve(&with_detail).is_walled_by_detail(seeds) {
            return with_detail;
        }
    }
    blocks(false)
}

fn looks_like_a_wall(solid: &Solid) -> bool {
    solid.matter.is_some_and(Matter::is_opaque)
}
