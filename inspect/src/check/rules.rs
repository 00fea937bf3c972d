//! What every engine assumes about a BSP's records, and does not check.

use super::roster::Roster;
use crate::finding::Finding;
use crate::survey::hull::{Cell, HullSpace};
use crate::survey::polygon::{self, WARP};
use crate::survey::{FaceShape, ROOM, Survey};
use brushwork_common::bsp::{Child, ClipChild, Face, Visibility};
use brushwork_common::game::{Contents, QUAKE_2};
use brushwork_common::math::{self, Bounds};
use brushwork_common::{Bsp, Level};
use glam::{DVec3, Vec3};
use std::collections::BTreeSet;

/// How far a normal's length may be from 1, and an axial normal from its axis.
const UNIT_LENGTH: f32 = 1e-3;
const AXIAL: f32 = 1e-4;

/// Three for planes across an axis, then three for those nearest to one.
const PLANE_TYPES: usize = 6;

/// The boxes of nodes and leafs may be rounded to whole units.
const BOX_ROUNDING: f64 = 1.0;

pub(super) fn broken(survey: &Survey, roster: &Roster) -> Vec<Finding> {
    let bsp = survey.bsp;
    let mut findings = [planes(bsp), leafs(survey)].concat();
    if !survey.has_clip_hulls() && !survey.is_item_model {
        findings.push(Finding::error("no-hulls", "the map has no clip hulls"));
    }
    // Meshes lie on no node, and have rules of their own.
    if survey.is_of_meshes() {
        return findings;
    }
    let mut leaf_is_used = vec![false; bsp.leafs.len()];
    let is_only_scaled = survey.level.has_only_scaled_lightmaps();
    for (number, model) in bsp.models.iter().enumerate() {
        let mut of_model = tree(survey, number, &mut leaf_is_used);
        of_model.extend(
            (1..survey.models[number].hulls.len()).filter_map(|hull| clipnode_order(bsp, number, hull)),
        );
        for face in model.faces.range() {
            let FaceShape { plane, polygon, .. } = &survey.faces[face];
            let faults = [
                shape(bsp, &bsp.edge_faces().list[face]),
                lightmap(survey.level, face, roster.shows(number), is_only_scaled),
            ];
            for fault in faults.into_iter().flatten() {
                let placed = if polygon.is_empty() {
                    fault
                } else {
                    fault.on_surface(math::centre(polygon), plane.normal)
                };
                of_model.push(placed);
            }
        }
        findings.extend(of_model.into_iter().map(|finding| survey.place(number, finding)));
    }
    findings
}

fn planes(bsp: &Bsp) -> Vec<Finding> {
    let mut findings = vec![];
    // Brushes need each plane both ways round. Engines go by the type only at a node.
    let mut is_typed = vec![bsp.brushes().is_none(); bsp.planes.len()];
    for node in &bsp.nodes {
        is_typed[node.plane as usize] = true;
    }
    for (number, plane) in bsp.planes.iter().enumerate() {
        let axis = Vec3::AXES.get(plane.kind as usize).filter(|_| is_typed[number]);
        let what = if (plane.normal.length() - 1.0).abs() > UNIT_LENGTH {
            "has a normal whose length is not 1"
        } else if axis.is_some_and(|&axis| !plane.normal.abs_diff_eq(axis, AXIAL)) {
            "has the type of an axial plane, and another normal"
        } else if plane.kind as usize >= PLANE_TYPES {
            "has an unknown type"
        } else {
            continue;
        };
        let nearest = (plane.normal * plane.dist).as_dvec3();
        findings.push(Finding::error("plane", format!("plane {number} {what}")).at(nearest));
    }
    findings
}

fn leafs(survey: &Survey) -> Vec<Finding> {
    let (bsp, world) = (survey.bsp, survey.world());
    let mut findings = vec![];
    if bsp.leafs[0].contents != Contents::SOLID && !survey.is_of_meshes() {
        findings.push(Finding::error("tree", "leaf 0 is not solid"));
    }
    if !bsp.visibility.is_built() && !survey.is_item_model {
        findings
            .push(Finding::warning("no-pvs", "the map has no PVS, so all of it is drawn at once; run vis"));
    }
    for cell in world.cells.iter().filter(|cell| cell.leaf != 0 || survey.is_of_meshes()) {
        let (number, leaf) = (cell.leaf, &bsp.leafs[cell.leaf]);
        let is_drawn = cell.reached && leaf.marksurfaces.count > 0 && survey.models[0].leaks[0].is_none();
        let fault = if !bsp.visibility.world_leafs().contains(&number) {
            Finding::error("tree", format!("leaf {number} is in the world, past its count of leafs"))
        } else if let Err(error) = bsp.visibility.seen_from(number) {
            Finding::error("pvs-row", error.message)
        } else if has_row_in_empty_pvs(&bsp.visibility, number) {
            Finding::error("pvs-row", format!("leaf {number} has a row in an empty PVS"))
        } else if leaf.contents.name() == "unknown" {
            Finding::warning(
                "contents",
                format!("leaf {number} has contents {}, which {} lacks", leaf.contents.0, bsp.game.name),
            )
        } else if is_drawn && reaches_outside(world, cell, &leaf.bounds) {
            Finding::error(
                "bounds",
                format!("leaf {number} reaches outside its box, so it is culled too soon"),
            )
        } else {
            continue;
        };
        findings.push(fault.at(leaf.bounds.centre()));
    }
    findings
}

/// Compilers leave 0 or -1 where there is no row. Engines follow any other offset.
fn has_row_in_empty_pvs(visibility: &Visibility, leaf: usize) -> bool {
    let Visibility::ByLeaf(visibility) = visibility else { return false };
    visibility.rows.is_empty() && visibility.leafs[leaf].start.is_some_and(|start| start > 0)
}

/// Whether a cell reaches outside its leaf's box. Slivers do not count, nor the space around the world.
fn reaches_outside(world: &HullSpace, cell: &Cell, bounds: &Bounds) -> bool {
    let slack = 2.0 * BOX_ROUNDING;
    let (inside, bounds) = (world.bounds.grown(slack - ROOM), bounds.grown(slack));
    let portals = world.portals_of(cell).filter(|portal| polygon::width(&portal.polygon) > BOX_ROUNDING);
    let mut points = portals.flat_map(|portal| polygon::samples(&portal.polygon));
    points.any(|point| inside.contains(point) && !bounds.contains(point))
}

/// The rules of one model's draw tree.
fn tree(survey: &Survey, number: usize, leaf_is_used: &mut [bool]) -> Vec<Finding> {
    let (bsp, model) = (survey.bsp, &survey.bsp.models[number]);
    let mut findings = vec![];
    let mut fault = |kind, what: String, place: DVec3| findings.push(Finding::error(kind, what).at(place));
    let has_hulls = bsp.brushes().is_none();
    let Child::Node(head) = model.root else {
        return vec![Finding::error("tree", "the model's root is not a node").at(model.bounds.centre())];
    };
    if number == 0 && head != 0 {
        fault("tree", "the world's root is not node 0".into(), model.bounds.centre());
    }
    let mut on_a_node = vec![false; model.faces.count as usize];
    // Engines cull the world by every box down to a node, and a brush model by its own alone.
    let everywhere = Bounds { min: DVec3::NEG_INFINITY, max: DVec3::INFINITY };
    let mut pending = vec![(head, if number == 0 { everywhere } else { survey.models[number].bounds })];
    while let Some((at, mut room)) = pending.pop() {
        let node = &bsp.nodes[at as usize];
        if number == 0 {
            room = Bounds { min: room.min.max(node.bounds.min), max: room.max.min(node.bounds.max) };
        }
        if at < head && has_hulls {
            fault(
                "tree",
                format!("node {at} comes before its model's head, which aborts traces"),
                node.bounds.centre(),
            );
        }
        for face in node.faces.range().filter(|&face| !survey.faces[face].polygon.is_empty()) {
            let (corners, plane) = (&survey.faces[face].polygon, bsp.planes[node.plane as usize].wide());
            if model.faces.range().contains(&face) {
                on_a_node[face - model.faces.first as usize] = true;
            } else {
                fault("tree", format!("face {face} is on a node of another model"), corners[0]);
            }
            let own = bsp.planes[bsp.edge_faces().list[face].plane as usize].wide();
            if own.normal.dot(plane.normal) < 0.0
                || corners.iter().any(|&corner| plane.height(corner).abs() > WARP)
            {
                fault("tree", format!("face {face} is not on its node's plane"), corners[0]);
            }
            if let Some(&corner) = corners.iter().find(|&&corner| !room.grown(BOX_ROUNDING).contains(corner))
            {
                fault("bounds", format!("face {face} reaches outside a box that it is culled by"), corner);
            }
        }
        for child in node.children {
            match child {
                Child::Node(child) => pending.push((child, room)),
                // The solid leaf is shared.
                Child::Leaf(0) => {}
                Child::Leaf(leaf) if leaf_is_used[leaf as usize] => {
                    fault("tree", format!("leaf {leaf} has two parents"), node.bounds.centre());
                }
                Child::Leaf(leaf) => leaf_is_used[leaf as usize] = true,
            }
        }
    }
    for (face, _) in model.faces.range().zip(on_a_node).filter(|(_, placed)| number == 0 && !placed) {
        if let Some(&corner) = survey.faces[face].polygon.first() {
            fault("tree", format!("face {face} is on no node, so it is never drawn"), corner);
        }
    }
    findings
}

fn clipnode_order(bsp: &Bsp, model: usize, hull: usize) -> Option<Finding> {
    let fault =
        |what: String| Finding::error("tree", what).in_hull(hull).at(bsp.models[model].bounds.centre());
    let ClipChild::Node(head) = bsp.hull(model, hull).root else { return None };
    let (mut pending, mut seen) = (vec![head], BTreeSet::new());
    while let Some(at) = pending.pop() {
        if at < head {
            return Some(fault(format!("clipnode {at} comes before its hull's head, which aborts traces")));
        }
        for child in bsp.clipnodes()[at as usize].children {
            if let ClipChild::Node(child) = child
                && seen.insert(child)
            {
                pending.push(child);
            }
        }
    }
    None
}

fn shape(bsp: &Bsp, face: &Face) -> Option<Finding> {
    let (plane, polygon) = (bsp.face_plane(face), &bsp.face_points(face).collect::<Vec<_>>());
    let records = bsp.edge_faces();
    let surfedges = &records.surfedges[face.surfedges.range()];
    let ends = surfedges.iter().map(|&edge| {
        records.vertices.get(records.edges[edge.unsigned_abs() as usize][usize::from(edge >= 0)] as usize)
    });
    let starts = polygon.iter().cycle().skip(1);
    let (area, outline) = (
        math::area_vector(polygon).dot(plane.normal),
        polygon::around(polygon.iter().copied(), plane.normal),
    );
    let slack = WARP * Bounds::of(polygon.iter().copied()).size().length();
    let what = if polygon.len() < 3 {
        "has fewer than three corners"
    } else if surfedges.contains(&0) {
        "uses edge 0, which has no direction"
    } else if ends.zip(starts).any(|(end, start)| end.is_none_or(|end| end.as_dvec3() != *start)) {
        "has edges that do not join"
    } else if polygon.iter().any(|&corner| plane.height(corner).abs() > WARP) {
        "has a corner off its plane"
    } else if area < -slack {
        "winds the wrong way"
    } else if polygon::area(&outline) - area.abs() > slack {
        "is not convex"
    } else {
        return None;
    };
    Some(Finding::error("face", format!("this face {what}")))
}

fn lightmap(level: &Level, face: usize, is_shown: bool, is_only_scaled: bool) -> Option<Finding> {
    let (surface, record) = (level.surface(face), &level.bsp.edge_faces().list[face]);
    if level.lighting.is_empty() || surface.is_fullbright() {
        return None;
    }
    if surface.styles().is_empty() || record.lightmap.is_none() {
        // Other games draw it black.
        let glares = is_shown
            && *level.game == QUAKE_2
            && surface.material().alpha == 1.0
            && surface.chart().is_none();
        let message = "this face has no lightmap, so OpenGL draws it at full brightness";
        return if glares { Some(Finding::warning("no-lightmap", message)) } else { None };
    }
    let lacks_plain = surface.vanilla_chart().is_none() && !is_only_scaled;
    if lacks_plain || (!level.has_decoupled_lightmaps() && surface.chart().is_none()) {
        return Some(Finding::error("lightmap", "this face's lightmap runs past the end of the lump"));
    }
    if surface.projection().extents_in_single_precision(surface.corners()) == surface.extents() {
        return None;
    }
    let message = "the size of this face's lightmap depends on the engine's arithmetic";
    Some(Finding::warning("ambiguous-extents", message))
}
