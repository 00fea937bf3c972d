//! Light: both builds are sampled, style by style, between every four luxels of every face.

use super::{Comparison, Figure, Outcome};
use crate::Finding;
use crate::survey::{Facet, Survey, polygon};
use brushwork_common::bsp::Extents;
use brushwork_common::game::{Contents, LUXEL_SIZE};
use brushwork_common::math;
use brushwork_render::Lightmaps;
use glam::{DMat3, DVec3, UVec2, Vec3};
use rayon::prelude::*;
use smallvec::{SmallVec, smallvec};

/// How an engine lights what has no lightmap to go by.
const FULL_BRIGHT: f32 = 128.0;

/// The light on a face with fewer samples, or no wider than a luxel, depends more on how it was split
/// than on the lights.
const LEAST_PATCH: f64 = 8.0;

/// The most samples along one side of a face.
const MOST_ACROSS: u32 = 64;

/// A sample on an edge lies on two faces, so its face is sought from this far inside.
const INSET: f64 = 0.01;

struct Lit<'a> {
    survey: &'a Survey<'a>,
    lightmaps: Lightmaps<'a>,
    extents: Vec<Extents>,
}

/// Sums over samples.
#[derive(Clone, Copy, Default)]
struct Tally {
    samples: f64,
    new: f64,
    reference: f64,
    change: f64,
}

pub(super) fn changes(
    both: &Comparison,
    colour: Option<&[[u8; 3]]>,
    old_colour: Option<&[[u8; 3]]>,
) -> Outcome {
    let (ours, theirs) = (Lit::new(both.new, colour), Lit::new(both.reference, old_colour));
    let faces = both
        .models
        .iter()
        .flat_map(|&models| both.new.bsp.models[models[0]].faces.range().map(move |face| (models, face)));
    let faces: Vec<_> = faces.collect();
    let tallies: Vec<_> = faces
        .par_iter()
        .map(|&(models, face)| tally(&ours, &theirs, models, face, both.options.distance))
        .collect();

    let on_face = |at: usize, finding: Finding| {
        let ([model, _], face) = faces[at];
        let Facet { plane, polygon } = &both.new.faces[face];
        both.new.place(
            model,
            finding.on_surface(math::centre(polygon), plane.normal).weighing(tallies[at].change),
        )
    };
    let mut findings = vec![];
    for (at, tally) in tallies.iter().enumerate() {
        let Tally { new, reference, change, .. } = tally.mean();
        let is_broad = || polygon::width(&both.new.faces[faces[at].1].polygon) >= LUXEL_SIZE;
        if tally.samples >= LEAST_PATCH && is_broad() && change > both.options.light_patch {
            let message =
                format!("the light on this face is {new:.0}, was {reference:.0}, and differs by {change:.0}");
            findings.push(on_face(at, Finding::error("light-patch", message)));
        }
    }
    let Tally { new, reference, change, .. } = tallies.iter().fold(Tally::default(), Tally::plus).mean();
    let (percent, way) = (
        100.0 * (new - reference).abs() / reference.max(1.0),
        if new < reference { "dimmer" } else { "brighter" },
    );
    let overall = if percent > both.options.brightness {
        Some(Finding::error("brightness", format!("the map is {percent:.1}% {way}, most of all here")))
    } else {
        let message = format!("the light differs by {change:.2} on average, most of all here");
        (change > both.options.light_mean).then(|| Finding::error("light-mean", message))
    };
    let worst = (0..tallies.len()).max_by(|&a, &b| tallies[a].change.total_cmp(&tallies[b].change));
    findings.extend(worst.zip(overall).map(|(at, finding)| on_face(at, finding)));
    (findings, vec![Figure::new("brightness", [new, reference]), Figure::new("mean change", [change, 0.0])])
}

fn tally(ours: &Lit, theirs: &Lit, [model, old]: [usize; 2], face: usize, tolerance: f64) -> Tally {
    let Facet { plane, polygon } = &ours.survey.faces[face];
    let (normal, middle) = (plane.normal, math::centre(polygon));
    let (mut tally, mut last) = (Tally::default(), None);
    for point in ours
        .points(face)
        .into_iter()
        .filter(|&point| ours.survey.models[model].hulls[0].cell_at(point + normal).reached)
    {
        let inside = point + (middle - point).clamp_length_max(INSET);
        let still_on = |&old: &usize| polygon::covers(&theirs.survey.faces[old].polygon, normal, inside, 0.0);
        last = last
            .filter(still_on)
            .or_else(|| theirs.survey.faces_at(old, inside, normal, tolerance).first().copied());
        let Some(old_face) = last else { continue };
        let (new, reference) = (ours.light(face, point), theirs.light(old_face, point));
        let of_style = |light: &[(u8, Vec3)], style| light.iter().find(|one| one.0 == style).map(|one| one.1);
        let changed =
            new.iter().map(|&(style, light)| (light - of_style(&reference, style).unwrap_or_default()).abs());
        let gone = reference.iter().filter(|one| of_style(&new, one.0).is_none()).map(|one| one.1);
        let grey = |light: Vec3| f64::from(light.element_sum()) / 3.0;
        let [new, reference] = [&new, &reference].map(|light| grey(light.iter().map(|one| one.1).sum()));
        tally = tally.plus(&Tally { samples: 1.0, new, reference, change: grey(changed.chain(gone).sum()) });
    }
    tally
}

impl<'a> Lit<'a> {
    fn new(survey: &'a Survey<'a>, colour: Option<&'a [[u8; 3]]>) -> Self {
        let extents = survey.bsp.faces.iter().map(|face| survey.bsp.face_extents(face)).collect();
        Self { survey, lightmaps: Lightmaps::new(survey.bsp, colour), extents }
    }

    /// The points of a face that lie amid four luxels, or failing that its middle. A sky has none.
    fn points(&self, face: usize) -> Vec<DVec3> {
        let (bsp, extents, Facet { plane, polygon }) =
            (self.survey.bsp, self.extents[face], &self.survey.faces[face]);
        if Contents::of_texture(bsp.face_texture_name(&bsp.faces[face])) == Contents::SKY {
            return vec![];
        }
        let texinfo = bsp.face_texinfo(&bsp.faces[face]);
        let [s, t] = texinfo.axes.map(|axis| Vec3::from_slice(&axis).as_dvec3());
        let to_world = DMat3::from_cols(s, t, plane.normal).transpose().inverse();
        let cells = extents.size.saturating_sub(UVec2::ONE);
        let steps = |count: u32| (0..count).step_by(count.div_ceil(MOST_ACROSS).max(1) as usize);
        let texels = steps(cells.y).flat_map(|y| steps(cells.x).map(move |x| UVec2::new(x, y)));
        let texels = texels.map(|cell| (extents.first.as_dvec2() + cell.as_dvec2() + 0.5) * LUXEL_SIZE);
        let points = texels.map(|texel| to_world * (texel - texinfo.texel(DVec3::ZERO)).extend(plane.dist));
        let points: Vec<_> =
            points.filter(|&point| polygon::covers(polygon, plane.normal, point, 0.0)).collect();
        if points.is_empty() { polygon::samples(polygon).take(1).collect() } else { points }
    }

    /// Each style's light at a point on a face.
    fn light(&self, number: usize, point: DVec3) -> SmallVec<[(u8, Vec3); 4]> {
        let (face, texinfo) =
            (&self.survey.bsp.faces[number], self.survey.bsp.face_texinfo(&self.survey.bsp.faces[number]));
        if self.lightmaps.is_empty() || texinfo.is_special() {
            return smallvec![(0, Vec3::splat(FULL_BRIGHT))];
        }
        let sample =
            |slot| Vec3::from(self.lightmaps.sample(face, &self.extents[number], slot, texinfo.texel(point)));
        face.used_styles().iter().enumerate().map(|(slot, &style)| (style, sample(slot))).collect()
    }
}

impl Tally {
    fn plus(self, other: &Self) -> Self {
        Self {
            samples: self.samples + other.samples,
            new: self.new + other.new,
            reference: self.reference + other.reference,
            change: self.change + other.change,
        }
    }

    fn mean(&self) -> Self {
        let [new, reference, change] =
            [self.new, self.reference, self.change].map(|sum| sum / self.samples.max(1.0));
        Self { samples: 1.0, new, reference, change }
    }
}
