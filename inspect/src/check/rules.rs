//! What every engine assumes about a BSP's records, and does not check.

use crate::Finding;
use crate::survey::{Facet, Survey, polygon};
use brushwork_common::Bsp;
use brushwork_common::bsp::{Child, ClipChild, Face};
use brushwork_common::game::{Contents, HULLS};
use brushwork_common::math::{self, Bounds};
use glam::{DVec3, Vec3};

/// How far a corner may lie off its face's plane, or outside its other edges.
const WARP: f64 = 0.25;

pub(super) fn broken(survey: &Survey) -> Vec<Finding> {
    let bsp = survey.bsp;
    let mut findings = [planes(bsp), textures(survey), leafs(survey)].concat();
    let mut leaf_is_used = vec![false; bsp.leafs.len()];
    for (number, model) in bsp.models.iter().enumerate() {
        let mut of_model = tree(survey, number, &mut leaf_is_used);
        of_model.extend((1..HULLS.len()).filter_map(|hull| clipnode_order(bsp, number, hull)));
        for face in model.faces.range() {
            let Facet { plane, polygon } = &survey.faces[face];
            let faults = [shape(bsp, &bsp.faces[face]), lightmap(bsp, &bsp.faces[face])];
            let middle = (!polygon.is_empty()).then(|| math::centre(polygon));
            of_model.extend(faults.into_iter().flatten().map(|fault| match middle {
                Some(middle) => fault.on_surface(middle, plane.normal),
                None => fault,
            }));
        }
        findings.extend(of_model.into_iter().map(|finding| survey.place(number, finding)));
    }
    findings
}

fn planes(bsp: &Bsp) -> Vec<Finding> {
    let fault = |(number, plane): (usize, &brushwork_common::bsp::Plane)| {
        let what = match plane.kind {
            _ if (plane.normal.length() - 1.0).abs() > 0.001 => "has a normal whose length is not 1",
            axis @ 0..=2 if !plane.normal.abs_diff_eq(Vec3::AXES[axis as usize], 1e-4) => {
                "has the type of an axial plane, and another normal"
            }
            0..=5 => return None,
            _ => "has an unknown type",
        };
        Some(
            Finding::error("plane", format!("plane {number} {what}"))
                .at((plane.normal * plane.dist).as_dvec3()),
        )
    };
    bsp.planes.iter().enumerate().filter_map(fault).collect()
}

fn textures(survey: &Survey) -> Vec<Finding> {
    let bsp = survey.bsp;
    let mut seen = std::collections::BTreeSet::new();
    let firsts = bsp.faces.iter().filter(|face| seen.insert(bsp.face_texinfo(face).texture));
    let fault = |face: &Face| {
        let number = bsp.face_texinfo(face).texture;
        let finding = match bsp.textures.get(number as usize) {
            None if !bsp.textures.is_empty() => {
                Finding::error("texture-number", format!("there is no texture {number}"))
            }
            None | Some(None) => Finding::warning("missing-texture", format!("texture {number} is missing")),
            Some(Some(texture)) if texture.pixels.is_empty() => {
                Finding::warning("missing-texture", format!("texture {} has no pixels", texture.name))
            }
            Some(Some(sky)) if sky.name.starts_with(b"sky") && (sky.width, sky.height) != (256, 128) => {
                Finding::warning(
                    "sky-size",
                    format!("{} is not 256 x 128, which older engines garble", sky.name),
                )
            }
            Some(Some(_)) => return None,
        };
        Some(finding.at(bsp.face_points(face).next()))
    };
    firsts.filter_map(fault).collect()
}

fn leafs(survey: &Survey) -> Vec<Finding> {
    let (bsp, world) = (survey.bsp, survey.world());
    let mut findings = vec![];
    if bsp.leafs[0].contents != Contents::SOLID {
        findings.push(Finding::error("tree", "leaf 0 is not solid"));
    }
    if bsp.visibility.is_empty() {
        findings
            .push(Finding::warning("no-pvs", "the map has no PVS, so all of it is drawn at once; run vis"));
    }
    for cell in world.cells.iter().filter(|cell| cell.leaf != 0) {
        let (number, leaf) = (cell.leaf, &bsp.leafs[cell.leaf]);
        let corners = world.portals_of(cell).filter(|portal| polygon::width(&portal.polygon) > 1.0);
        let mut corners = corners.flat_map(|portal| polygon::samples(&portal.polygon));
        let drawn = cell.reached && leaf.marksurfaces.count > 0 && survey.models[0].leaks[0].is_none();
        let fault = if number > bsp.models[0].visleafs as usize {
            Finding::error("tree", format!("leaf {number} is in the world, past its count of leafs"))
        } else if let Err(error) = bsp.pvs_row(number) {
            Finding::error("pvs-row", error.message)
        } else if bsp.visibility.is_empty() && leaf.visibility.is_some_and(|start| start > 0) {
            Finding::error("pvs-row", format!("leaf {number} has a row in an empty PVS"))
        } else if leaf.contents.name() == "unknown" {
            Finding::warning(
                "contents",
                format!("leaf {number} has contents {}, which Quake lacks", leaf.contents.0),
            )
        } else if drawn
            && corners
                .any(|at| world.bounds.grown(-250.0).contains(at) && !leaf.bounds.grown(2.0).contains(at))
        {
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

/// The rules of one model's draw tree.
fn tree(survey: &Survey, number: usize, leaf_is_used: &mut [bool]) -> Vec<Finding> {
    let (bsp, model) = (survey.bsp, &survey.bsp.models[number]);
    let mut findings = vec![];
    let mut fault = |kind, what: String, place: DVec3| findings.push(Finding::error(kind, what).at(place));
    let Child::Node(head) = model.root else {
        return vec![Finding::error("tree", "the model's root is not a node").at(model.bounds.centre())];
    };
    if number == 0 && head != 0 {
        fault("tree", "the world's root is not node 0".into(), model.bounds.centre());
    }
    let mut on_a_node = vec![false; model.faces.count as usize];
    // Engines cull the world by every box down to a node, and a brush model by its own alone.
    let everywhere = Bounds { min: DVec3::NEG_INFINITY, max: DVec3::INFINITY };
    let mut pending = vec![(head, if number == 0 { everywhere } else { model.bounds.grown(1.0) })];
    while let Some((at, mut room)) = pending.pop() {
        let node = &bsp.nodes[at as usize];
        if number == 0 {
            room = Bounds { min: room.min.max(node.bounds.min), max: room.max.min(node.bounds.max) };
        }
        if at < head {
            fault(
                "tree",
                format!("node {at} comes before its model's head, which aborts traces"),
                node.bounds.centre(),
            );
        }
        for face in node.faces.range().filter(|&face| !survey.faces[face].polygon.is_empty()) {
            let (corners, plane) = (&survey.faces[face].polygon, bsp.hull_node(0, at).0);
            match face.checked_sub(model.faces.first as usize).and_then(|own| on_a_node.get_mut(own)) {
                Some(placed) => *placed = true,
                None => fault("tree", format!("face {face} is on a node of another model"), corners[0]),
            }
            let own = bsp.planes[bsp.faces[face].plane as usize].wide();
            if own.normal.dot(plane.normal) < 0.0
                || corners.iter().any(|&corner| plane.height(corner).abs() > WARP)
            {
                fault("tree", format!("face {face} is not on its node's plane"), corners[0]);
            }
            if let Some(&corner) = corners.iter().find(|&&corner| !room.grown(1.0).contains(corner)) {
                fault("bounds", format!("face {face} reaches outside a box that it is culled by"), corner);
            }
        }
        for child in node.children {
            match child {
                Child::Node(child) => pending.push((child, room)),
                Child::Leaf(leaf)
                    if leaf != 0 && std::mem::replace(&mut leaf_is_used[leaf as usize], true) =>
                {
                    fault("tree", format!("leaf {leaf} has two parents"), node.bounds.centre());
                }
                Child::Leaf(_) => {}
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
    if bsp.clipnodes.is_empty() {
        return (model == 0 && hull == 1).then(|| Finding::error("no-hulls", "the map has no clip hulls"));
    }
    let ClipChild::Node(head) = bsp.hull_root(model, hull) else { return None };
    let (mut pending, mut seen) = (vec![head], std::collections::BTreeSet::new());
    while let Some(at) = pending.pop() {
        if at < head {
            return Some(fault(format!("clipnode {at} comes before its hull's head, which aborts traces")));
        }
        for child in bsp.clipnodes[at as usize].children {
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
    let surfedges = &bsp.surfedges[face.surfedges.range()];
    let ends = surfedges.iter().map(|&edge| {
        bsp.vertices.get(bsp.edges[edge.unsigned_abs() as usize][usize::from(edge >= 0)] as usize)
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

fn lightmap(bsp: &Bsp, face: &Face) -> Option<Finding> {
    let (texinfo, extents) = (bsp.face_texinfo(face), bsp.face_extents(face));
    let start = face.lightmap.filter(|_| !bsp.lighting.is_empty() && !texinfo.is_special())? as usize;
    if extents.luxels().saturating_mul(face.used_styles().len()).saturating_add(start) > bsp.lighting.len() {
        return Some(Finding::error("lightmap", "this face's lightmap runs past the end of the lump"));
    }
    let single = texinfo.extents_in_single_precision(bsp.face_points(face));
    let message = "the size of this face's lightmap depends on the engine's arithmetic";
    (single != extents).then(|| Finding::warning("ambiguous-extents", message))
}
