//! What Quake III's engines assume of meshes, fogs, brushes and the light grid, and do not check.

use crate::finding::Finding;
use crate::survey::light_grid::LightGrid;
use crate::survey::{FaceShape, Survey, polygon};
use brushwork_common::bsp::{Brushes, Child, Fog, Mesh, MeshFaces, MeshKind, StoredBrush};
use brushwork_common::math::{self, Bounds};
use brushwork_common::{Bsp, Level};
use glam::DVec3;
use rayon::prelude::*;

/// Boxes may be rounded by this much.
const BOX_ROUNDING: f64 = 1.5;
/// How far a corner of a planar mesh may lie off its plane. Engines allow for this when they cull it.
const OFF_PLANE: f64 = 8.0;
/// The dot product of an axis and a normal that lies along it.
const AXIAL: f64 = 0.9999;
/// A narrower triangle may wind either way, and may be in no leaf.
const SLIVER: f64 = 0.5;
/// The ways that the first sides of a brush face.
const BOX_SIDES: [DVec3; 6] = [DVec3::NEG_X, DVec3::X, DVec3::NEG_Y, DVec3::Y, DVec3::NEG_Z, DVec3::Z];

pub(super) fn faults(survey: &Survey) -> Vec<Finding> {
    let bsp = survey.bsp;
    let (Some(meshes), Some(brushes)) = (bsp.mesh_faces(), bsp.brushes()) else { return vec![] };
    let mut findings = culled_nodes(bsp);
    findings.extend(unfit_grid(survey.level));
    findings.extend(meshes.fogs.iter().filter_map(|fog| broken_fog(fog, brushes)));
    for (model, body) in survey.models.iter().enumerate() {
        let records = &meshes.list[bsp.models[model].faces.range()];
        let mut of_model: Vec<_> = records.iter().filter_map(|mesh| broken_mesh(bsp, meshes, mesh)).collect();
        of_model
            .par_extend(body.faces.clone().into_par_iter().filter_map(|face| unseen(survey, model, face)));
        for brush in body
            .brushes
            .list
            .iter()
            .filter(|brush| !starts_as_a_box(bsp, brushes, &brushes.list[brush.number as usize]))
        {
            let message =
                format!("brush {} does not start with its six axial sides, so traces miss it", brush.number);
            of_model
                .push(Finding::error("brush", message).at(brush.sides.first().map(|side| side.polygon[0])));
        }
        findings.extend(of_model.into_iter().map(|finding| survey.place(model, finding)));
    }
    findings
}

fn unfit_grid(level: &Level) -> Option<Finding> {
    let grid = LightGrid::of(level).filter(|grid| !grid.fits())?;
    let (has, wanted) = (grid.points.len(), grid.wanted_points());
    let message =
        format!("the light grid has {has} points where the world has room for {wanted}, so engines drop it");
    Some(Finding::error("light-grid", message))
}

fn broken_fog(fog: &Fog, brushes: &Brushes) -> Option<Finding> {
    let what = match usize::try_from(fog.brush).ok().and_then(|brush| brushes.list.get(brush)) {
        None => "a brush that the map lacks",
        Some(brush) if !(-1..i64::from(brush.sides.count)).contains(&fog.visible_side.into()) => {
            "a side that its brush lacks"
        }
        Some(_) => return None,
    };
    Some(Finding::error("fog", format!("the fog {} names {what}", fog.shader)).about(fog.shader.to_string()))
}

/// Engines read these as the brush's box.
fn starts_as_a_box(bsp: &Bsp, brushes: &Brushes, brush: &StoredBrush) -> bool {
    let axial =
        brushes.planes(bsp, brush).zip(BOX_SIDES).filter(|(plane, way)| plane.normal.dot(*way) > AXIAL);
    axial.count() == BOX_SIDES.len()
}

fn broken_mesh(bsp: &Bsp, meshes: &MeshFaces, mesh: &Mesh) -> Option<Finding> {
    let page_bytes = MeshFaces::PAGE_SIDE.pow(2) as usize * bsp.format.bytes_per_luxel();
    let pages = bsp.lighting.len() / page_bytes;
    let corners = || meshes.vertices[mesh.vertices.range()].iter().map(|vertex| vertex.position.as_dvec3());
    let (first, normal) = (corners().next().unwrap_or(mesh.origin.as_dvec3()), mesh.vectors[2].as_dvec3());
    let (kind, what) = if !(-1..meshes.fogs.len() as i64).contains(&mesh.fog.into()) {
        ("fog", "lies in a fog that the map lacks")
    } else if pages > 0 && usize::try_from(mesh.lightmap_page).is_ok_and(|page| page >= pages) {
        ("lightmap", "is on a page of lightmaps that the map lacks")
    } else if mesh.kind != MeshKind::Patch && !mesh.indices.count.is_multiple_of(3) {
        ("face", "ends in a part of a triangle")
    } else if mesh.kind == MeshKind::Planar
        && corners().any(|corner| normal.dot(corner - first).abs() > OFF_PLANE)
    {
        ("face", "has a corner off its plane")
    } else {
        return None;
    };
    Some(Finding::error(kind, format!("this face {what}")).at(first))
}

/// A triangle that is in plain view, and that engines cull.
fn unseen(survey: &Survey, model: usize, face: usize) -> Option<Finding> {
    let (mesh, FaceShape { plane, polygon, .. }) = (survey.mesh(face)?, &survey.faces[face]);
    let (middle, [low, high, normal]) = (math::centre(polygon), mesh.vectors.map(|vector| vector.as_dvec3()));
    let leaves = |bounds: Bounds| polygon.iter().any(|&corner| !bounds.grown(BOX_ROUNDING).contains(corner));
    let (kind, what) = if polygon::width(polygon) < SLIVER {
        return None;
    } else if mesh.kind == MeshKind::Planar && plane.normal.dot(normal) < 0.0 {
        ("face", "this face winds the wrong way")
    } else if mesh.kind == MeshKind::Patch && leaves(Bounds { min: low, max: high }) {
        ("bounds", "this patch reaches outside the box of its group, which sets its level of detail")
    } else if model != 0 && leaves(survey.models[model].bounds) {
        ("bounds", "this face reaches outside a box that it is culled by")
    } else if !survey.is_drawn(model, face, middle) && survey.is_exposed(model, middle, plane.normal) {
        ("unmarked-face", "the leaf before this face does not mark it")
    } else {
        return None;
    };
    Some(Finding::error(kind, what).on_surface(middle, plane.normal).weighing(polygon::area(polygon)))
}

/// Engines cull by every box down to a leaf.
fn culled_nodes(bsp: &Bsp) -> Vec<Finding> {
    let (mut findings, everywhere) = (vec![], Bounds { min: DVec3::NEG_INFINITY, max: DVec3::INFINITY });
    let mut pending = vec![(bsp.models[0].root, everywhere)];
    while let Some((at, room)) = pending.pop() {
        match at {
            Child::Node(node) => {
                let node = &bsp.nodes[node as usize];
                let room = Bounds { min: room.min.max(node.bounds.min), max: room.max.min(node.bounds.max) };
                pending.extend(node.children.map(|child| (child, room)));
            }
            Child::Leaf(number) => {
                let (leaf, room) = (&bsp.leafs[number as usize], room.grown(BOX_ROUNDING));
                let is_drawn = leaf.marksurfaces.count > 0 && !bsp.is_opaque(number as usize);
                if is_drawn && !(room.contains(leaf.bounds.min) && room.contains(leaf.bounds.max)) {
                    let message = format!(
                        "leaf {number} reaches outside the box of a node above it, so it is culled too soon"
                    );
                    findings.push(Finding::error("bounds", message).at(leaf.bounds.centre()));
                }
            }
        }
    }
    findings
}
