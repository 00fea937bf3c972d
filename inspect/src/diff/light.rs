//! Light: both builds are sampled, style by style, between every four luxels of every face.
//! A triangle is sampled as densely, in its lightmap or else in the colours of its corners.

use super::comparison::{Comparison, ModelPair};
use super::figure::Figure;
use super::light_meter::{LightMeter, StyledLight};
use super::symptom::{Clue, Outcome, Symptom};
use crate::finding::Finding;
use crate::survey::{FaceShape, Survey, polygon};
use brushwork_common::bsp::MeshKind;
use brushwork_common::game::LUXEL_SIZE;

use brushwork_common::math;
use glam::Vec3A;
use rayon::prelude::*;

/// The light on a face with fewer samples, or narrower than this, depends more on how it was split than
/// on the lights.
const LEAST_SAMPLES: f64 = 8.0;
const LEAST_WIDTH: f64 = 16.0;

const LEAST_MESH_SAMPLES: f64 = 2.0 * LEAST_SAMPLES;
/// A sample on an edge lies on two faces, so its face is sought from this far inside.
const INSET: f64 = 0.01;

/// Sums over samples.
#[derive(Clone, Copy, Default)]
struct Tally {
    samples: f64,
    new: f64,
    reference: f64,
    change: f64,
}

/// A face of the new build, and how its light compares.
struct FaceTally {
    model: usize,
    face: usize,
    tally: Tally,
}

pub(super) fn compare(both: &Comparison) -> Outcome {
    let mut notes = vec![];
    let [has_colour, had_colour] = [both.new, both.reference].map(|build| build.level.lighting.has_colour());
    if has_colour != had_colour {
        let which = if has_colour { "the reference" } else { "the new build" };
        notes.push(format!(
            "colour was not compared: {which} has no coloured light, in a .lit file or in itself"
        ));
    }
    let [ours, theirs] =
        [both.new, both.reference].map(|build| LightMeter::new(build, has_colour && had_colour));
    let of_model = |&models: &ModelPair| {
        let (ours, theirs) = (&ours, &theirs);
        let faces = both.new.models[models.new].faces.clone().into_par_iter();
        faces.map(move |face| FaceTally {
            model: models.new,
            face,
            tally: tally(both, ours, theirs, models, face),
        })
    };
    let faces = gathered(both.new, both.models.par_iter().flat_map(of_model).collect());

    let mut symptoms = vec![];
    let mut whole = Tally::default();
    for face in &faces {
        whole.add(&face.tally);
        let Tally { new, reference, change, .. } = face.tally.mean();
        if change > both.options.light_patch
            && face.tally.samples >= LEAST_SAMPLES
            && !is_narrow(both.new, face.face)
        {
            let message =
                format!("the light on this face is {new:.0}, was {reference:.0}, and differs by {change:.0}");
            symptoms.push(face.symptom(both, Finding::error("light-patch", message)));
        }
    }
    let mean = whole.mean();
    if let Some(finding) = overall_change(both, &mean)
        && let Some(worst) = faces.iter().max_by(|a, b| a.tally.change.total_cmp(&b.tally.change))
    {
        symptoms.push(worst.symptom(both, finding));
    }
    let mut figures = vec![
        Figure::new("brightness", mean.new, mean.reference),
        Figure::new("mean change", mean.change, 0.0),
    ];
    let grid = super::grid::compare(both);
    symptoms.extend(grid.symptoms);
    figures.extend(grid.figures);
    Outcome { symptoms, figures, notes }
}

/// A mesh's triangles may be tiny, so each run of them that has enough samples counts as one face.
fn gathered(survey: &Survey, faces: Vec<FaceTally>) -> Vec<FaceTally> {
    let mut runs = Vec::<FaceTally>::new();
    for face in faces {
        match runs.last_mut() {
            Some(run)
                if survey.faces[run.face].surface == survey.faces[face.face].surface
                    && run.tally.samples < LEAST_MESH_SAMPLES =>
            {
                run.tally.add(&face.tally)
            }
            _ => runs.push(face),
        }
    }
    runs
}

fn is_narrow(survey: &Survey, face: usize) -> bool {
    let is_flat = survey.mesh(face).is_none_or(|mesh| mesh.kind == MeshKind::Planar);
    is_flat && polygon::width(&survey.faces[face].polygon) < LEAST_WIDTH
}

fn overall_change(both: &Comparison, &Tally { new, reference, change, .. }: &Tally) -> Option<Finding> {
    let percent = 100.0 * (new - reference).abs() / reference.max(1.0);
    if percent > both.options.brightness {
        let way = if new < reference { "dimmer" } else { "brighter" };
        Some(Finding::error("brightness", format!("the map is {percent:.1}% {way}, most of all here")))
    } else if change > both.options.light_mean {
        Some(Finding::error(
            "light-mean",
            format!("the light differs by {change:.2} on average, most of all here"),
        ))
    } else {
        None
    }
}

fn tally(both: &Comparison, ours: &LightMeter, theirs: &LightMeter, models: ModelPair, face: usize) -> Tally {
    let FaceShape { plane, polygon, .. } = &both.new.faces[face];
    let (normal, middle) = (plane.normal, math::centre(polygon));
    let (mut tally, mut old_face) = (Tally::default(), None);
    let points = ours.points(face);
    // However small a triangle is, it has a sample.
    let is_triangle = both.new.faces[face].vertices.is_some();
    let weight = if is_triangle {
        polygon::area(polygon) / (LUXEL_SIZE * LUXEL_SIZE) / points.len() as f64
    } else {
        1.0
    };
    for point in points {
        if !both.new.models[models.new].hulls[0].cell_at(point + normal).reached {
            continue;
        }
        let inside = point + (middle - point).clamp_length_max(INSET);
        let covers = |old: usize| polygon::covers(&both.reference.faces[old].polygon, normal, inside, 0.0);
        if !old_face.is_some_and(covers) {
            let found = both.reference.faces_at(models.reference, inside, normal, both.options.distance);
            // A decal has other light than the wall under it.
            let name = &both.new.surface(face).material().name;
            let is_alike = |old: &&usize| {
                is_triangle && both.reference.surface(**old).material().name.eq_ignore_ascii_case(name)
            };
            old_face = found.iter().find(is_alike).or(found.first()).copied();
        }
        if let Some(old_face) = old_face {
            tally.add(&sample(both, &ours.light(face, point), theirs.light(old_face, point)).times(weight));
        }
    }
    tally
}

/// Each style is held against the one that the same switch drives in the reference.
fn sample(both: &Comparison, new: &StyledLight, mut unmatched: StyledLight) -> Tally {
    let grey = |light: Vec3A| f64::from(light.element_sum()) / 3.0;
    let total = |light: &StyledLight| grey(light.iter().map(|&(_, light)| light).sum());
    let mut tally = Tally { samples: 1.0, new: total(new), reference: total(&unmatched), change: 0.0 };
    for &(style, light) in new {
        let old_style = both.pairing.reference_style(style);
        let old = match unmatched.iter().position(|&(style, _)| Some(style) == old_style) {
            Some(slot) => unmatched.swap_remove(slot).1,
            None => Vec3A::ZERO,
        };
        tally.change += grey((light - old).abs());
    }
    tally.change += total(&unmatched);
    tally
}

impl FaceTally {
    fn symptom(&self, both: &Comparison, finding: Finding) -> Symptom {
        let FaceShape { plane, polygon, .. } = &both.new.faces[self.face];
        let finding = finding.on_surface(math::centre(polygon), plane.normal).weighing(self.tally.change);
        Symptom { finding: both.new.place(self.model, finding), clue: Clue::Light }
    }
}

impl Tally {
    fn times(self, weight: f64) -> Self {
        let [samples, new, reference, change] =
            [self.samples, self.new, self.reference, self.change].map(|sum| sum * weight);
        Self { samples, new, reference, change }
    }

    fn add(&mut self, other: &Self) {
        self.samples += other.samples;
        self.new += other.new;
        self.reference += other.reference;
        self.change += other.change;
    }

    fn mean(&self) -> Self {
        let [new, reference, change] =
            [self.new, self.reference, self.change].map(|sum| sum / self.samples.max(1.0));
        Self { samples: 1.0, new, reference, change }
    }
}
