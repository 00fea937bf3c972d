//! What a brush does beside filling space: whether it is a ladder, glass, a current or fog, and how its sides feel.

use super::comparison::{Comparison, ModelPair, Which};
use super::symptom::{Clue, Symptom};
use crate::finding::Finding;
use crate::survey::brushes::{BrushShape, SideShape};
use crate::survey::{SAME_WAY, Survey, polygon, quake3};
use brushwork_common::game::ContentsMask;
use brushwork_common::{material, math};
use glam::DVec3;

const TRAITS: [(ContentsMask, &str); 3] =
    [(ContentsMask::LADDER, "ladder"), (ContentsMask::WINDOW, "window"), (ContentsMask::CURRENTS, "current")];

/// Quake III's volumes. No hull shows them.
const VOLUMES: [(ContentsMask, &str); 7] = [
    (quake3::FOG, "fog"),
    (quake3::NO_DROP, "nodrop"),
    (ContentsMask::AREA_PORTAL, "areaportal"),
    (ContentsMask::MONSTER_CLIP, "monsterclip"),
    (quake3::BOT_CLIP, "botclip"),
    (quake3::CLUSTER_PORTAL, "clusterportal"),
    (quake3::DO_NOT_ENTER, "donotenter"),
];
/// The surface flags that Quake III's game code acts on.
const FELT_PARMS: [&str; 10] =
    ["nodamage", "slick", "sky", "ladder", "noimpact", "nomarks", "flesh", "metalsteps", "nosteps", "dust"];

pub(super) fn compare(both: &Comparison) -> Vec<Symptom> {
    let mut symptoms = vec![];
    for &models in &both.models {
        for build in [Which::New, Which::Reference] {
            let (survey, model) = both.in_build(build, models);
            for brush in &survey.models[model].brushes.list {
                let findings = if survey.is_of_meshes() {
                    [lone_volume(both, models, build, brush), changed_side(both, models, build, brush)]
                } else {
                    [lone_trait(both, models, build, brush), None]
                };
                for finding in findings.into_iter().flatten() {
                    symptoms.push(Symptom { finding: both.new.place(models.new, finding), clue: Clue::None });
                }
            }
        }
    }
    symptoms
}

/// A trait of a brush that the other build's brushes in the same place lack. Where there are none, the
/// hulls tell.
fn lone_trait(both: &Comparison, models: ModelPair, build: Which, brush: &BrushShape) -> Option<Finding> {
    let ((own, model), (other, other_model)) =
        (both.in_build(build, models), both.in_build(build.other(), models));
    let tolerance = both.options.distance;
    for (bits, name) in TRAITS.into_iter().filter(|(bits, _)| brush.contents.intersects(*bits)) {
        for side in brush.sides.iter().filter(|side| polygon::width(&side.polygon) > tolerance) {
            for point in polygon::samples(&side.polygon) {
                let theirs = |margin| other.models[other_model].brushes.at(point, margin);
                let is_twin = |twin: &BrushShape| {
                    twin.bounds.min.abs_diff_eq(brush.bounds.min, tolerance)
                        && twin.bounds.max.abs_diff_eq(brush.bounds.max, tolerance)
                };
                if theirs(tolerance).any(is_twin)
                    && !theirs(tolerance).any(|twin| twin.contents.contains(brush.contents & bits))
                    && own.is_exposed(model, point, side.plane.normal)
                {
                    let news = if build == Which::New { "is new" } else { "is gone" };
                    let finding = Finding::error("changed-brush-contents", format!("a {name} {news} here"));
                    return Some(finding.on_surface(point, side.plane.normal));
                }
            }
        }
    }
    None
}

/// Points on a side that are in the open in both builds.
fn open_points(both: &Comparison, models: ModelPair, side: &SideShape) -> impl Iterator<Item = DVec3> {
    let (normal, is_wide) = (side.plane.normal, polygon::width(&side.polygon) > both.options.distance);
    polygon::samples(&side.polygon).filter(move |&point| {
        is_wide
            && both.new.is_exposed(models.new, point, normal)
            && both.reference.is_exposed(models.reference, point, normal)
    })
}

/// A volume that the other build lacks. It may fill the space between walls, and then only its inside is open.
fn lone_volume(both: &Comparison, models: ModelPair, build: Which, brush: &BrushShape) -> Option<Finding> {
    let ((own, model), (other, other_model)) =
        (both.in_build(build, models), both.in_build(build.other(), models));
    let middle =
        brush.sides.iter().map(|side| math::centre(&side.polygon)).sum::<DVec3>() / brush.sides.len() as f64;
    for (bits, name) in VOLUMES.into_iter().filter(|(bits, _)| brush.contents.intersects(*bits)) {
        let on_sides = brush.sides.iter().flat_map(|side| polygon::samples(&side.polygon));
        for point in
            on_sides.map(|point| point + (middle - point).clamp_length_max(2.0 * both.options.distance))
        {
            let mut theirs = other.models[other_model].brushes.at(point, both.options.distance);
            if own.models[model].hulls[0].cell_at(point).reached
                && !theirs.any(|twin| twin.contents.intersects(bits))
            {
                let news = if build == Which::New { "is new" } else { "is gone" };
                return Some(
                    Finding::error("changed-brush-contents", format!("{name} {news} here")).at(point),
                );
            }
        }
    }
    None
}

/// A side that feels otherwise than all that the reference has in its place.
fn changed_side(both: &Comparison, models: ModelPair, build: Which, brush: &BrushShape) -> Option<Finding> {
    let stops = brush.contents & ContentsMask::STOPS_PLAYER;
    if build != Which::New || stops.is_empty() {
        return None;
    }
    let tolerance = both.options.distance;
    for side in &brush.sides {
        for point in open_points(both, models, side) {
            // Of sides that lie on each other, a trace may meet any.
            let feels = |survey: &Survey, model: usize| -> Vec<String> {
                let near = survey.models[model]
                    .brushes
                    .at(point, tolerance)
                    .filter(|other| other.contents.intersects(stops));
                let twins = near.flat_map(|other| &other.sides).filter(|other| {
                    other.plane.normal.dot(side.plane.normal) > SAME_WAY
                        && other.plane.height(point).abs() <= tolerance
                });
                twins.map(|twin| feel(survey, twin)).collect()
            };
            let (now, before) = (feels(both.new, models.new), feels(both.reference, models.reference));
            if let Some(old) = before.first().filter(|_| !before.iter().any(|old| now.contains(old))) {
                let message = format!("this side is {}, and was {old}", feel(both.new, side));
                return Some(
                    Finding::error("changed-surface-flags", message).on_surface(point, side.plane.normal),
                );
            }
        }
    }
    None
}

fn feel(survey: &Survey, side: &SideShape) -> String {
    let material = side.material.map(|material| &survey.level.materials[material]);
    let mut parms = material::side_properties(survey.bsp, ContentsMask::empty(), material).parms;
    parms.retain(|parm| FELT_PARMS.contains(&parm.as_str()));
    if parms.is_empty() { "plain".into() } else { parms.join(" ") }
}
