//! What engines assume of the brushes that they collide with, and of the leafs that lead to them.

use crate::finding::Finding;
use crate::survey::brushes::BrushShape;
use crate::survey::hull::Boundary;
use crate::survey::{STEP_OFF, Survey, polygon};
use brushwork_common::bsp::Brushes;
use brushwork_common::game::{Contents, ContentsMask};
use glam::DVec3;
use rayon::prelude::*;

/// Compilers leave a brush out of a leaf that it reaches less far into.
const DEPTH: f64 = 0.25;

/// The dot product of an axis and a normal that lies along it.
const AXIAL: f64 = 0.9999;

/// The contents that traces ask for.
const TRACED: ContentsMask = ContentsMask::STOPS_PLAYER
    .union(ContentsMask::STOPS_MONSTER)
    .union(ContentsMask::WATER)
    .union(ContentsMask::SLIME)
    .union(ContentsMask::LAVA);

pub(super) fn faults(survey: &Survey) -> Vec<Finding> {
    let Some(brushes) = survey.bsp.brushes() else { return vec![] };
    let mut findings = vec![];
    if brushes.leafs[0].contents.is_some_and(|contents| contents != ContentsMask::SOLID) {
        findings.push(Finding::error("tree", "leaf 0 must be solid and nothing else"));
    }
    if brushes.leafs.iter().all(|leaf| leaf.contents.is_some_and(|contents| !contents.is_empty())) {
        findings.push(Finding::error("tree", "no leaf is empty, and servers need one"));
    }
    for (model, body) in survey.models.iter().enumerate() {
        let (space, shapes) = (&body.hulls[0], &body.brushes.list);
        let walls = space.portals.par_iter().flat_map_iter(|portal| space.boundaries(portal));
        let mut of_model: Vec<_> = walls.filter_map(|wall| hollow_wall(survey, model, &wall)).collect();
        // A brush entity made of meshes has no leafs.
        if model == 0 || !survey.is_of_meshes() {
            of_model
                .par_extend(shapes.par_iter().filter_map(|brush| unlisted(survey, brushes, model, brush)));
        }
        of_model.extend(shapes.iter().filter_map(unbevelled));
        findings.extend(of_model.into_iter().map(|finding| survey.place(model, finding)));
    }
    findings
}

/// A solid leaf stops nothing by itself.
fn hollow_wall(survey: &Survey, model: usize, wall: &Boundary) -> Option<Finding> {
    if wall.behind != Contents::SOLID || polygon::width(wall.polygon) <= DEPTH {
        return None;
    }
    let is_hollow = |&point: &DVec3| {
        let mut brushes = survey.models[model].brushes.at(point, DEPTH);
        !brushes.any(|brush| brush.contents.intersects(ContentsMask::STOPS_SHOT))
            && survey.is_exposed(model, point, wall.plane.normal)
    };
    let point = polygon::samples(wall.polygon).find(is_hollow)?;
    let finding = Finding::error("leaf-brushes", "no brush lies behind this wall, so it stops nothing");
    Some(finding.on_surface(point, wall.plane.normal).weighing(polygon::area(wall.polygon)))
}

/// A trace meets a brush only in a leaf that lists it, and that has its contents.
fn unlisted(survey: &Survey, brushes: &Brushes, model: usize, brush: &BrushShape) -> Option<Finding> {
    let body = &survey.models[model];
    let is_lost_at = |point: DVec3| {
        // Another brush that is in the same place, or a solid one, does as well.
        let mut found = ContentsMask::empty();
        let mut look_in = |cell: usize| {
            let leaf = &brushes.leafs[body.hulls[0].cells[cell].leaf];
            let listed = &brushes.leaf_brushes[leaf.brushes.range()];
            for other in body.brushes.at(point, DEPTH).filter(|other| listed.contains(&other.number)) {
                found |= other.contents & leaf.contents.unwrap_or(other.contents);
            }
        };
        body.hulls[0].visit_near(point, STEP_OFF, &mut look_in, |_| {});
        !found.intersects(ContentsMask::STOPS_SHOT) && !found.contains(brush.contents & TRACED)
    };
    for side in brush.sides.iter().filter(|side| polygon::width(&side.polygon) > DEPTH) {
        let normal = side.plane.normal;
        for point in polygon::samples(&side.polygon) {
            let inside = point - normal * DEPTH;
            if survey.is_exposed(model, point, normal)
                && brush.planes.iter().all(|plane| plane.height(inside) < -STEP_OFF)
                && is_lost_at(inside)
            {
                let message = format!("the leaf here lacks brush {} or its contents", brush.number);
                return Some(Finding::error("leaf-brushes", message).on_surface(point, normal));
            }
        }
    }
    None
}

/// Engines push each plane out by the box, so a sharp corner without a bevel reaches far into the room.
fn unbevelled(brush: &BrushShape) -> Option<Finding> {
    let has_plane = |way: DVec3| brush.planes.iter().any(|plane| plane.normal.dot(way) > AXIAL);
    if brush.sides.is_empty()
        || !brush.contents.intersects(ContentsMask::STOPS_PLAYER | ContentsMask::STOPS_MONSTER)
        || DVec3::AXES.into_iter().all(|axis| has_plane(axis) && has_plane(-axis))
    {
        return None;
    }
    let message = format!("brush {} lacks a bevel, so boxes stop short of it", brush.number);
    Some(Finding::warning("missing-bevel", message).at(brush.bounds.centre()))
}
