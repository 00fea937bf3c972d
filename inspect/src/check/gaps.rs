//! Where an engine would draw nothing: missing and unmarked faces, cracks and T-junctions.

use crate::finding::Finding;
use crate::source::{Matched, is_skip};
use crate::survey::boxes::Boxes;
use crate::survey::hull::Boundary;
use crate::survey::polygon::{self, Polygon, Split};
use crate::survey::{FaceShape, SAME_WAY, Survey};
use brushwork_common::game::Contents;
use brushwork_common::math::{self, Bounds};
use glam::DVec3;
use rayon::prelude::*;
use std::collections::BTreeSet;

/// Vertices are welded and rounded by up to this much, which leaves no gap between neighbours.
const WELD: f64 = 0.05;

/// Quake III's compilers round them to eighths of a unit, which can move a sharp corner farther still.
const MESH_WELD: f64 = 0.25;
/// A face narrower than this covers nothing, and its edges point any way.
const NO_WIDTH: f64 = 0.01;

/// A gap narrower than this is a crack, not a face.
const CRACK: f64 = 0.5;

/// Every surface where the contents change must be covered by faces that the leaf before it marks.
pub(super) fn gaps(survey: &Survey, source: Option<&Matched>) -> Vec<Finding> {
    let bsp = survey.bsp;
    // Without the source, a gap may be a face that the mapper left out with a skip texture.
    let may_skip = source.is_none() && bsp.brushes().is_none() && survey.level.materials.iter().any(is_skip);
    let models = survey
        .models
        .par_iter()
        .enumerate()
        .filter(|&(model, _)| model == 0 || bsp.models[model].faces.count > 0);
    let boundaries = models.flat_map(|(model, body)| {
        let hull = &body.hulls[0];
        hull.portals
            .par_iter()
            .flat_map_iter(move |portal| hull.boundaries(portal).map(move |found| (model, found)))
    });
    let gap = |(model, boundary): (usize, Boundary)| {
        let normal = boundary.plane.normal;
        // Quake III's liquids are drawn from both sides or not at all, as their shaders say.
        if survey.is_of_meshes() && boundary.behind != Contents::SOLID {
            return None;
        }
        for part in uncovered(survey, model, &boundary) {
            let (point, width) = (math::centre(&part), polygon::width(&part));
            let faces = survey.faces_at(model, point, normal, weld(survey));
            if faces.iter().any(|&face| survey.is_drawn(model, face, point))
                || !survey.is_exposed(model, point, normal)
                || has_bare_side(survey, model, point, normal)
                || source.is_some_and(|source| source.has_skip_at(model, point, normal))
            {
                continue;
            }
            let missing = format!("no face shows this {}", boundary.behind.name());
            let finding = if !faces.is_empty() {
                Finding::error("unmarked-face", "the leaf before this face does not mark it")
            } else if may_skip {
                Finding::warning("missing-face", missing + ", as is right if it is textured skip")
            } else if width < CRACK {
                Finding::warning("crack", format!("the faces here are {width:.2} units apart"))
            } else {
                Finding::error("missing-face", missing)
            };
            return Some(
                survey.place(model, finding.on_surface(point, normal).weighing(polygon::area(&part))),
            );
        }
        None
    };
    boundaries.filter_map(gap).collect()
}

fn weld(survey: &Survey) -> f64 {
    if survey.is_of_meshes() { MESH_WELD } else { WELD }
}

/// Whether the BSP keeps a side of a brush at a point, and that side asks for no face.
fn has_bare_side(survey: &Survey, model: usize, point: DVec3, normal: DVec3) -> bool {
    let mut sides = survey.models[model].brushes.at(point, WELD).flat_map(|brush| &brush.sides);
    sides.any(|side| {
        side.plane.normal.dot(normal).abs() > SAME_WAY
            && side.plane.height(point).abs() < WELD
            && side.material.is_some_and(|material| is_skip(&survey.level.materials[material]))
    })
}

/// What is left of a boundary when the faces that are drawn with it are cut away.
fn uncovered(survey: &Survey, model: usize, boundary: &Boundary) -> Vec<Polygon> {
    let drawn: Vec<usize> = if survey.is_of_meshes() {
        let is_marked = |&face: &usize| {
            model != 0
                || survey.level.marked_by(boundary.before.leaf).contains(&(survey.faces[face].surface as u32))
        };
        survey.models[model]
            .triangles_in(Bounds::of(boundary.polygon.iter().copied()).grown(MESH_WELD))
            .filter(is_marked)
            .collect()
    } else if model == 0 {
        survey.level.marked_by(boundary.before.leaf).iter().map(|&face| face as usize).collect()
    } else {
        survey.bsp.models[model].faces.range().collect()
    };
    let middle = math::centre(boundary.polygon);
    let mut parts = vec![boundary.polygon.clone()];
    for FaceShape { plane, polygon, .. } in drawn.into_iter().map(|face| &survey.faces[face]) {
        if plane.normal.dot(boundary.plane.normal) > SAME_WAY
            && plane.height(middle).abs() < weld(survey)
            && polygon::width(polygon) > NO_WIDTH
        {
            parts = parts.into_iter().flat_map(|part| outside(part, polygon, plane.normal)).collect();
        }
    }
    parts.retain(|part| polygon::width(part) > weld(survey));
    parts
}

fn outside(whole: Polygon, face: &[DVec3], normal: DVec3) -> Vec<Polygon> {
    let (mut pieces, mut rest) = (vec![], whole.clone());
    for fence in polygon::fences(face, normal) {
        match polygon::split(&rest, &fence) {
            Split::Front | Split::On => return vec![whole],
            Split::Back => {}
            Split::Both([out, within]) => {
                pieces.push(out);
                rest = within;
            }
        }
    }
    // Finer than a gap, because neighbouring pieces may add up to one.
    pieces.retain(|piece| polygon::width(piece) > WELD / 4.0);
    pieces
}

/// A corner that lies along another face's edge makes pixels sparkle between the two.
pub(super) fn t_junctions(survey: &Survey) -> Vec<Finding> {
    let of_model = |model: usize| {
        let faces: Vec<Polygon> =
            survey.level.surfaces_of(model).map(|surface| surface.corners().collect()).collect();
        let edges = || faces.iter().flat_map(|face| polygon::edges(face));
        let key =
            |from: DVec3, to: DVec3| [from, to].map(|end| (end.as_vec3() + 0.0).to_array().map(f32::to_bits));
        let all: BTreeSet<_> = edges().map(|(from, to)| key(from, to)).collect();
        let lone: Vec<_> = edges().filter(|&(from, to)| !all.contains(&key(to, from))).collect();
        let near = Boxes::new(lone.iter().map(|&(from, to)| Bounds::of([from, to]).grown(WELD)));
        let junction = |&(corner, next): &(DVec3, DVec3)| {
            near.touching(Bounds::of([corner])).map(|edge| lone[edge]).any(|(from, to)| {
                let (way, length) = (to - from).normalize_and_length();
                let along = way.dot(corner - from);
                let opposes = way.dot((next - corner).normalize_or_zero()) < -SAME_WAY;
                opposes
                    && (CRACK..length - CRACK).contains(&along)
                    && corner.distance(from + way * along) < WELD
            })
        };
        let finding = || Finding::warning("t-junction", "a corner lies along another face's edge");
        lone.iter()
            .filter(|edge| junction(edge))
            .map(|edge| survey.place(model, finding().at(edge.0)))
            .collect::<Vec<_>>()
    };
    (0..survey.models.len()).into_par_iter().flat_map_iter(of_model).collect()
}
