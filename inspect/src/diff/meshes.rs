//! What a mesh does beside showing triangles: a patch stops things, even unseen, and a flare glares.

use super::comparison::{Comparison, ModelPair, Which};
use super::symptom::{Clue, Scrap, ScrapRole, Symptom};
use crate::finding::Finding;
use crate::survey::boxes::Boxes;
use crate::survey::{FaceShape, Survey, polygon, triangles_of};
use brushwork_common::bsp::{MeshKind, Textures};
use brushwork_common::game::ContentsMask;
use brushwork_common::math::{self, Bounds};
use bstr::BString;
use glam::DVec3;

/// Compilers put a surface's flare at its middle, which each finds in its own way.
const SAME_FLARE: f64 = 8.0;

/// The triangles of one model's patches that stop anything, each with what it stops.
struct SolidPatches {
    triangles: Vec<(FaceShape, ContentsMask)>,
    near: Boxes,
}

pub(super) fn compare_solid_patches(both: &Comparison) -> Vec<Symptom> {
    let mut symptoms = vec![];
    for &models in &both.models {
        let [new, old] = [Which::New, Which::Reference].map(|build| {
            let (survey, model) = both.in_build(build, models);
            SolidPatches::new(survey, model)
        });
        symptoms.extend(new.lacking_in(&old, both, models, Which::New));
        symptoms.extend(old.lacking_in(&new, both, models, Which::Reference));
    }
    symptoms
}

impl SolidPatches {
    fn new(survey: &Survey, model: usize) -> Self {
        let mut triangles = vec![];
        if let (Some(meshes), Textures::Shaders(shaders)) = (survey.bsp.mesh_faces(), &survey.bsp.textures) {
            for surface in survey.level.surfaces_of(model) {
                let mesh = &meshes.list[surface.number];
                let stops = shaders[mesh.texture as usize].contents & ContentsMask::STOPS_PLAYER;
                if mesh.kind == MeshKind::Patch && !stops.is_empty() {
                    triangles.extend(triangles_of(surface).into_iter().map(|triangle| (triangle, stops)));
                }
            }
        }
        Self { near: Boxes::new(triangles.iter().map(|(triangle, _)| triangle.bounds())), triangles }
    }

    fn stops_at(&self, point: DVec3, margin: f64) -> ContentsMask {
        let near = self.near.touching(Bounds::of([point]).grown(margin)).map(|at| &self.triangles[at]);
        near.filter(|(triangle, _)| triangle.holds(point, margin)).map(|&(_, stops)| stops).collect()
    }

    /// `build` is the one that has these.
    fn lacking_in(&self, other: &Self, both: &Comparison, models: ModelPair, build: Which) -> Vec<Symptom> {
        let (mut symptoms, tolerance) = (vec![], both.options.distance);
        for (FaceShape { plane, polygon, .. }, stops) in &self.triangles {
            let point = math::centre(polygon);
            if other.stops_at(point, tolerance).contains(*stops)
                || !both.new.is_exposed(models.new, point, plane.normal)
                || !both.reference.is_exposed(models.reference, point, plane.normal)
            {
                continue;
            }
            let finding = match build {
                Which::New => Finding::error("added-solid", "a patch is solid where the reference is open"),
                Which::Reference => {
                    Finding::error("lost-solid", "open where the reference has a solid patch")
                }
            };
            let finding = finding.on_surface(point, plane.normal).weighing(polygon::area(polygon));
            let (plane, parts) = (*plane, vec![polygon.clone()]);
            let scrap = Scrap { build, models, hull: 0, plane, parts, role: ScrapRole::Face, behind: None };
            symptoms.push(Symptom { finding: both.new.place(models.new, finding), clue: Clue::Shape(scrap) });
        }
        symptoms
    }
}

pub(super) fn compare_flares(both: &Comparison) -> Vec<Symptom> {
    let (new, old) = (flares(both.new), flares(both.reference));
    let mut symptoms = vec![];
    for (own, other, kind, news) in [(&new, &old, "added-flare", "new"), (&old, &new, "lost-flare", "gone")] {
        let near = Boxes::new(other.iter().map(|&(_, place)| Bounds::of([place]).grown(SAME_FLARE)));
        for (shader, place) in own {
            if !near.touching(Bounds::of([*place])).any(|twin| other[twin].0 == *shader) {
                let finding = Finding::error(kind, format!("a flare of {shader} is {news}")).at(*place);
                symptoms.push(Symptom { finding, clue: Clue::None });
            }
        }
    }
    symptoms
}

/// Each flare's shader and place.
fn flares(survey: &Survey) -> Vec<(BString, DVec3)> {
    let meshes = survey.bsp.mesh_faces().into_iter().flat_map(|meshes| &meshes.list);
    let flares = meshes.filter(|mesh| mesh.kind == MeshKind::Flare);
    let name = |texture: u32| survey.level.materials[texture as usize].name.to_ascii_lowercase().into();
    flares.map(|flare| (name(flare.texture), flare.origin.as_dvec3())).collect()
}
