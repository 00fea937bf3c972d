//! Finds the holes of a leaking hull: the least area that parts its entities from the void.

mod graph;
mod hole;
mod report;
mod sight;
mod trail;

pub use report::{BrushLine, Hole, Leak, Occupant};

use crate::geometry::box_tree::BoxTree;
use crate::geometry::disjoint_sets::DisjointSets;
use crate::growth::Growth;
use crate::scene::{Scene, Seed};
use crate::solid::Solids;
use crate::space::{Blocks, Openness, Space};

use glam::DVec3;
use graph::{FlowGraph, Zone};
use hole::{Opening, Surroundings};
use rayon::prelude::*;
use sight::RayCaster;

/// A place is outdoors if this share of its rays escapes, as under the open sky.
const OUTDOORS: f64 = 0.5;

/// How often the cut may be moved outward, past doorways.
const ROUNDS: usize = 16;

pub(crate) fn locate(scene: &Scene, solids: &Solids, hull: usize, seeds: &[Seed]) -> Option<Leak> {
    let blocks = if hull == 0 {
        Blocks::plain(
            solids,
            Growth::Rounding,
            |solid| if solid.seals() { Some(Openness::Solid) } else { None },
        )
    } else {
        crate::clip_hull::blocks(solids, hull, &scene.hulls[hull])
    };
    let index = BoxTree::new(blocks.list.iter().map(|block| block.bounds));
    let space = Space::carve_finely(&blocks, &index);
    let (mut graph, sight) = (FlowGraph::new(&space), RayCaster::new(&space));
    let (strays, indoors) = reached_seeds(&space, &graph, &sight, seeds);
    for &(leaf, _) in &indoors {
        graph.zones[leaf] = Zone::Indoors;
    }

    let (mut openings, sure) = openings(&mut graph, &sight);
    // Hairlines would not make the map leak on their own.
    let is_hairline = |opening: &Opening| opening.size[1] < 2.0 * Growth::Hairline.distance();
    if !openings.iter().all(is_hairline) {
        openings.retain(|opening| !is_hairline(opening));
    }
    openings.sort_by(|a, b| a.size[1].total_cmp(&b.size[1]));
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
    let around = Surroundings { scene, blocks: &blocks.list, index: &index, graph: &graph, sight: &sight };
    let holes =
        openings.par_iter().map(|opening| around.describe(opening, !sure && opening.is_wide())).collect();
    let occupant = |seed: Seed| {
        let entity = &scene.entities[seed.entity];
        Occupant { classname: entity.classname().to_string(), line: entity.line, origin: seed.origin }
    };
    Some(Leak {
        hull,
        holes,
        strays: strays.into_iter().map(occupant).collect(),
        start: occupant(start),
        trail,
    })
}

/// Of the seeds that the void reaches: those in it, and the others with their leafs.
fn reached_seeds(
    space: &Space,
    graph: &FlowGraph,
    sight: &RayCaster,
    seeds: &[Seed],
) -> (Vec<Seed>, Vec<(usize, Seed)>) {
    let mut regions = DisjointSets::new(space.nodes.len());
    for portal in &graph.portals {
        regions.join(portal.leafs.map(|leaf| leaf as u32));
    }
    let binding = seeds.iter().filter(|seed| seed.binding);
    let mut placed: Vec<(usize, Seed)> =
        binding.filter_map(|seed| Some((space.whereabouts(seed.origin).clear_in?, *seed))).collect();
    let count = placed.len();
    placed.retain(|&(leaf, _)| regions.find(leaf) == regions.find(space.void));
    // If most of the map is sealed, an entity in a nook of its outside is likelier than a missing wall.
    let outdoors = if 4 * placed.len() < count { OUTDOORS / 2.0 } else { OUTDOORS };
    placed.into_par_iter().partition_map(|(leaf, seed)| {
        if graph.zones[leaf] == Zone::Void || sight.openness(seed.origin) >= outdoors {
            rayon::iter::Either::Left(seed)
        } else {
            rayon::iter::Either::Right((leaf, seed))
        }
    })
}

/// The holes, and whether it is sure that the wide ones lead outdoors.
///
/// The narrowest place is a doorway when a roof is missing beyond it. So wherever the far side of a wide
/// opening is still indoors, it joins the entities and the cut is made again.
fn openings(graph: &mut FlowGraph, sight: &RayCaster) -> (Vec<Opening>, bool) {
    let cut_once = |graph: &mut FlowGraph| {
        let cut = graph.narrowest_cut();
        Opening::all(graph, &cut)
    };
    let (narrowest, zones) = (cut_once(graph), graph.zones.clone());
    let mut latest = narrowest.clone();
    for round in 0..ROUNDS {
        let beyond = indoors_beyond(graph, sight, &latest);
        if beyond.is_empty() {
            // A missing wall is flat. A cut that has crept over the map's outside is not.
            let plausible = latest.len() <= narrowest.len() + 2
                && latest.iter().all(|hole| !hole.is_wide() || hole.outward.length() > 0.7);
            if round == 0 || plausible {
                return (latest, true);
            }
            break;
        }
        for leaf in beyond {
            graph.zones[leaf] = Zone::Indoors;
        }
        latest = cut_once(graph);
    }
    graph.zones = zones;
    (narrowest, false)
}

fn indoors_beyond(graph: &FlowGraph, sight: &RayCaster, openings: &[Opening]) -> Vec<usize> {
    let wide = openings.iter().filter(|opening| opening.is_wide());
    let chief = wide.flat_map(|opening| {
        opening
            .crossings
            .iter()
            .take(8)
            .filter(|&crossing| graph.portal(*crossing).area >= opening.area / 32.0)
    });
    let beyond = chief.flat_map(|&crossing| {
        let ahead = graph.flux(crossing).normalize_or_zero();
        // The cut is at the inner mouth, and the wall's thickness would hide much of the view from there.
        let from =
            graph.centre(crossing) + ahead * (sight.reach(graph.centre(crossing), ahead) / 2.0).min(32.0);
        let (openness, enclosed) = sight.look_ahead(from, ahead);
        enclosed.into_iter().chain([graph.ends(crossing)[1]]).filter(move |_| openness < OUTDOORS)
    });
    beyond.filter(|&leaf| graph.zones[leaf] == Zone::Between).collect()
}
