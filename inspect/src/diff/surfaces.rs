//! What is drawn: at points on every face, and wherever a leaf meets one, both builds must show the same.

use super::comparison::{Comparison, ModelPair, Which};
use super::symptom::{Clue, Outcome, Repaint, Scrap, ScrapRole, Symptom};
use super::textures::{self, have_same_traits, is_same_texture, texture_name, traits, with_size};
use crate::finding::Finding;
use crate::survey::{Survey, polygon, texels_apart, texture_size};
use brushwork_common::level::{Surface, is_volume};
use brushwork_common::math;
use bstr::{BStr, ByteSlice};
use glam::DVec3;
use rayon::prelude::*;
use smallvec::SmallVec;

/// A point on a surface.
#[derive(Clone, Copy)]
struct Spot<'a> {
    point: DVec3,
    normal: DVec3,
    /// Of the polygon that it stands for.
    area: f64,
    /// The shader of the face that it is on, if that may lie on another, as a decal does. Only its like will do.
    overlay: Option<&'a BStr>,
}

/// The faces that one build has at a spot.
struct FacesAt<'a> {
    survey: &'a Survey<'a>,
    model: usize,
    point: DVec3,
    /// The closest fit first.
    faces: SmallVec<[usize; 4]>,
    tolerance: f64,
}

pub(super) fn compare(both: &Comparison) -> Outcome {
    let of_model = |&models: &ModelPair| {
        let spots = spots(both.new, models.new).chain(spots(both.reference, models.reference));
        spots.filter_map(move |spot| symptom_at(both, models, spot))
    };
    let mut symptoms: Vec<_> = both
        .models
        .par_iter()
        .filter(|models| is_compared(both.new, models.new))
        .flat_map(of_model)
        .collect();
    symptoms.extend(textures::compare(both));
    symptoms.extend(super::meshes::compare_flares(both));
    let lacks_sizes = |survey: &Survey| {
        let is_unsized = |surface: Surface| surface.material().texture.is_none() && !surface.is_fullbright();
        !survey.is_of_meshes()
            && survey.bsp.embedded_textures().is_empty()
            && survey.level.surfaces().any(is_unsized)
    };
    let mut notes = vec![];
    if lacks_sizes(both.new) && lacks_sizes(both.reference) {
        notes.push("some textures were not found beside either BSP, so how they lie was not compared".into());
    }
    Outcome { symptoms, notes, ..Outcome::default() }
}

/// A Quake III trigger gives the game its brushes alone.
fn is_compared(survey: &Survey, model: usize) -> bool {
    !survey.is_of_meshes()
        || !survey.entities.iter().any(|entity| entity.model() == Some(model) && is_volume(entity))
}

fn spots<'a>(survey: &'a Survey, model: usize) -> impl ParallelIterator<Item = Spot<'a>> + 'a {
    let on_faces = survey.models[model].faces.clone().into_par_iter().flat_map_iter(|number| {
        let (face, name) = (&survey.faces[number], &survey.surface(number).material().name);
        let overlay = if survey.is_overlay(number) { Some(name.as_bstr()) } else { None };
        let (normal, area) = (face.plane.normal, polygon::area(&face.polygon));
        polygon::samples(&face.polygon).map(move |point| Spot { point, normal, area, overlay })
    });
    let hull = &survey.models[model].hulls[0];
    let at_leafs = hull.portals.par_iter().flat_map_iter(|portal| hull.boundaries(portal));
    on_faces.chain(at_leafs.map(|at| Spot {
        point: math::centre(at.polygon),
        normal: at.plane.normal,
        area: polygon::area(at.polygon),
        overlay: None,
    }))
}

fn symptom_at(both: &Comparison, models: ModelPair, spot: Spot) -> Option<Symptom> {
    let Spot { point, normal, area, overlay } = spot;
    let [mut ours, mut theirs] = [Which::New, Which::Reference].map(|build| {
        let ((survey, model), tolerance) = (both.in_build(build, models), both.options.distance);
        let faces = survey.faces_at(model, point, normal, tolerance);
        FacesAt { survey, model, point, faces, tolerance }
    });
    if let Some(name) = overlay.filter(|_| ours.faces.len().max(theirs.faces.len()) > 1) {
        ours.keep_only(name);
        theirs.keep_only(name);
    }
    let lone_face = |kind, news, build, at: &FacesAt| {
        let (name, facet) = (texture_name(at.survey, at.faces[0]), &at.survey.faces[at.faces[0]]);
        let parts = vec![facet.polygon.clone()];
        let scrap =
            Scrap { build, models, hull: 0, plane: facet.plane, parts, role: ScrapRole::Face, behind: None };
        (Finding::error(kind, format!("a face of {name} is {news}")), Clue::Shape(scrap))
    };
    let (finding, clue) = match (ours.faces.is_empty(), theirs.faces.is_empty()) {
        (true, false) if theirs.is_well_inside() && theirs.is_drawn() => {
            lone_face("lost-face", "gone", Which::Reference, &theirs)
        }
        (false, true) if ours.is_well_inside() && ours.is_drawn() => {
            lone_face("added-face", "new", Which::New, &ours)
        }
        (false, false) if ours.is_well_inside() && !ours.is_drawn() && theirs.is_drawn() => {
            (Finding::error("unmarked-face", "the leaf before this face no longer marks it"), Clue::None)
        }
        (false, false) => repainted(both, &ours, &theirs, spot)?,
        _ => return None,
    };
    if !(both.new.is_exposed(models.new, point, normal)
        && both.reference.is_exposed(models.reference, point, normal))
    {
        return None;
    }
    Some(Symptom {
        finding: both.new.place(models.new, finding.on_surface(point, normal).weighing(area)),
        clue,
    })
}

fn repainted(both: &Comparison, ours: &FacesAt, theirs: &FacesAt, spot: Spot) -> Option<(Finding, Clue)> {
    // On an edge, any of the faces that meet there may be the one that the other build shows.
    let shifts = ours
        .faces
        .iter()
        .flat_map(|&face| theirs.faces.iter().filter_map(move |&old| shift(both, face, old, spot.point)));
    let least_shift = shifts.reduce(f64::min);
    if least_shift.is_some_and(|shift| shift <= both.options.texels)
        || !(ours.is_well_inside() || theirs.is_well_inside())
    {
        return None;
    }
    let (model, face, Spot { point, normal, area, .. }) = (ours.model, ours.faces[0], spot);
    let (mut texture, mut old) =
        (texture_name(both.new, face), texture_name(both.reference, theirs.faces[0]));
    if least_shift.is_none()
        && texture.eq_ignore_ascii_case(&old)
        && let (Some(now), Some(before)) = (traits(both.new, face), traits(both.reference, theirs.faces[0]))
    {
        (texture, old) = (format!("{texture} ({now})"), format!("{old} ({before})"));
    }
    let (finding, old_texture) = match least_shift {
        Some(shift) => (
            Finding::error("texture-alignment", format!("{texture} has shifted by {shift:.2} texels")),
            texture.clone(),
        ),
        None => (Finding::error("changed-texture", format!("the texture is {texture}, and was {old}")), old),
    };
    let lines = both.lines.of_face(model, face, point);
    let finding = finding.at_line(lines.map_or(0, |lines| lines.side));
    Some((finding, Clue::Paint(Repaint { model, face, point, normal, area, texture, old_texture, lines })))
}

/// How far apart two faces put their texture at a point, if it is the same texture.
fn shift(both: &Comparison, face: usize, old_face: usize, point: DVec3) -> Option<f64> {
    let (ours, theirs) = (both.new.surface(face), both.reference.surface(old_face));
    if !is_same_texture(ours.material(), theirs.material()) || !have_same_traits(both, face, old_face) {
        return None;
    }
    let are_named_only = both.new.bsp.embedded_textures().is_empty();
    let size = match with_size(ours.material(), theirs.material(), are_named_only) {
        // A mesh counts in repeats, so a size is needed only to speak of texels.
        _ if both.new.is_of_meshes() => both.new.texture_size(face),
        Some(material) => texture_size(material),
        None => return Some(0.0),
    };
    let (new, old) = (both.new.texel(face, point, size), both.reference.texel(old_face, point, size));
    Some(texels_apart(new, old, ours.material(), size))
}

impl FacesAt<'_> {
    fn keep_only(&mut self, shader: &BStr) {
        self.faces.retain(|face| self.survey.surface(*face).material().name.eq_ignore_ascii_case(shader));
    }

    fn is_drawn(&self) -> bool {
        self.faces.iter().any(|&face| self.survey.is_drawn(self.model, face, self.point))
    }

    /// A face that only comes near the point, or is a sliver, may fairly be absent from the other build.
    fn is_well_inside(&self) -> bool {
        let facet = &self.survey.faces[self.faces[0]];
        polygon::fences(&facet.polygon, facet.plane.normal)
            .all(|fence| fence.height(self.point) < -self.tolerance / 2.0)
    }
}
