//! What a brush does beside filling space: whether it is a ladder, glass or a current.

use super::comparison::{Comparison, ModelPair, Which};
use super::symptom::{Clue, Symptom};
use crate::finding::Finding;
use crate::survey::brushes::BrushShape;
use crate::survey::polygon;
use brushwork_common::game::ContentsMask;

const TRAITS: [(ContentsMask, &str); 3] =
    [(ContentsMask::LADDER, "ladder"), (ContentsMask::WINDOW, "window"), (ContentsMask::CURRENTS, "current")];

pub(super) fn compare(both: &Comparison) -> Vec<Symptom> {
    let mut symptoms = vec![];
    for &models in &both.models {
        for build in [Which::New, Which::Reference] {
            let (survey, model) = both.in_build(build, models);
            for brush in &survey.models[model].brushes.list {
                if let Some(finding) = lone_trait(both, models, build, brush) {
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
