//! Light: both builds are sampled, style by style, between every four luxels of every face.
//! A triangle is sampled as densely, in its lightmap or else in the colours of its corners.

use super::comparison::{Comparison, ModelPair};
use super::figure::Figure;
use super::symptom::{Clue, Outcome, Symptom};
use crate::finding::Finding;
use crate::survey::{FaceShape, Survey, polygon};
use brushwork_common::bsp::{MeshKind, MeshVertex};
use brushwork_common::game::LUXEL_SIZE;
use brushwork_common::level::{Chart, Lighting};
use brushwork_common::material::MaterialKind;
use brushwork_common::math;
use glam::{DVec2, DVec3, UVec2, Vec3A};
use rayon::prelude::*;
use smallvec::{SmallVec, smallvec};
use std::borrow::Cow;

/// How an engine lights what has no lightmap to go by.
const FULL_BRIGHT: f32 = 128.0;

/// The light on a face with fewer samples, or narrower than this, depends more on how it was split than
/// on the lights.
const LEAST_SAMPLES: f64 = 8.0;
const LEAST_WIDTH: f64 = 16.0;

const LEAST_MESH_SAMPLES: f64 = 2.0 * LEAST_SAMPLES;
/// The most samples along one side of a face.
const MOST_ACROSS: u32 = 64;

/// A sample on an edge lies on two faces, so its face is sought from this far inside.
const INSET: f64 = 0.01;

/// A face's light at one point, by style.
type StyledLight = SmallVec<[(u8, Vec3A); 4]>;

/// Reads one build's light.
struct LightMeter<'a> {
    survey: &'a Survey<'a>,
    lighting: Cow<'a, Lighting<'a>>,
    in_colour: bool,
    /// By surface.
    charts: Vec<Option<Chart>>,
}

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

impl<'a> LightMeter<'a> {
    fn new(survey: &'a Survey<'a>, in_colour: bool) -> Self {
        let lighting = &survey.level.lighting;
        let lighting =
            if in_colour { Cow::Borrowed(lighting) } else { Cow::Owned(lighting.without_colour()) };
        Self {
            survey,
            lighting,
            in_colour,
            charts: survey.level.surfaces().map(|surface| surface.chart()).collect(),
        }
    }

    /// The points of a face that lie amid four luxels, or failing that its middle. A sky has none.
    fn points(&self, face: usize) -> Vec<DVec3> {
        let (surface, FaceShape { plane, polygon, .. }) =
            (self.survey.surface(face), &self.survey.faces[face]);
        if surface.material().kind == MaterialKind::Sky {
            return vec![];
        }
        if let Some(mesh) = self.survey.mesh(face) {
            // The colours of a lamp's or a liquid's corners are seldom shown.
            let is_unlit = surface.is_fullbright() && mesh.kind != MeshKind::Soup;
            return if is_unlit { vec![] } else { points_on_triangle(polygon) };
        }
        let lattice = self.charts[face].map_or_else(|| surface.texture_lattice(), |chart| chart.lattice);
        let (first, [across, down]) = lattice.on_plane(plane);
        let cells = lattice.size.saturating_sub(UVec2::ONE);
        let steps = |count: u32| (0..count).step_by(count.div_ceil(MOST_ACROSS).max(1) as usize);
        let mut points = vec![];
        for y in steps(cells.y) {
            for x in steps(cells.x) {
                let point = first + across * (f64::from(x) + 0.5) + down * (f64::from(y) + 0.5);
                if polygon::covers(polygon, plane.normal, point, 0.0) {
                    points.push(point);
                }
            }
        }
        if points.is_empty() { polygon::samples(polygon).take(1).collect() } else { points }
    }

    fn light_of_triangle(&self, triangle: &FaceShape, point: DVec3) -> Option<Vec3A> {
        let Some(chart) = &self.charts[triangle.surface] else {
            let colour = |vertex: &MeshVertex| DVec3::from_slice(&vertex.colour.map(f64::from));
            return Some(triangle.blend(point, colour)?.as_vec3a());
        };
        let on_page = triangle.blend(point, |vertex| vertex.lightmap.as_dvec2().extend(0.0))?.truncate();
        // A luxel's value lies at its middle.
        let luxel = on_page * chart.lattice.size.as_dvec2() - 0.5;
        Some(self.lighting.sample(chart, 0, luxel.max(DVec2::ZERO)))
    }

    /// Each style's light at a point on a face.
    fn light(&self, face: usize, point: DVec3) -> StyledLight {
        if let Some(light) = self.light_of_triangle(&self.survey.faces[face], point) {
            return smallvec![(0, light)];
        }
        if self.lighting.is_empty() || self.survey.surface(face).is_fullbright() {
            return smallvec![(0, Vec3A::splat(FULL_BRIGHT))];
        }
        let Some(chart) = &self.charts[face] else { return smallvec![] };
        let at = chart.lattice.luxel_at(point);
        let mut styled = StyledLight::new();
        for (slot, &style) in chart.styles().iter().enumerate() {
            let light = self.lighting.sample(chart, slot, at);
            // A map that has only colour is made grey as compilers do it.
            styled.push((style, if self.in_colour { light } else { Vec3A::splat(light.max_element()) }));
        }
        styled
    }
}

/// The middles of small triangles that tile one, each with about the area of a luxel.
fn points_on_triangle(corners: &[DVec3]) -> Vec<DVec3> {
    let steps = (polygon::area(corners).sqrt() / LUXEL_SIZE).round().clamp(1.0, MOST_ACROSS.into());
    let (across, down) = ((corners[1] - corners[0]) / steps, (corners[2] - corners[0]) / steps);
    let (steps, mut points) = (steps as u32, vec![]);
    for y in 0..steps {
        for x in 0..steps - y {
            let corner = corners[0] + across * f64::from(x) + down * f64::from(y);
            points.push(corner + (across + down) / 3.0);
            if x + y + 1 < steps {
                points.push(corner + (across + down) * (2.0 / 3.0));
            }
        }
    }
    points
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
