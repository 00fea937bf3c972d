//! What is drawn: at points on every face, and wherever a leaf meets one, both builds must show the same.

use super::Comparison;
use crate::Finding;
use crate::survey::{Survey, polygon, texels_apart};
use brushwork_common::{Bsp, Texture, math};
use glam::DVec3;
use rayon::prelude::*;
use std::collections::BTreeMap;

/// A point on a surface, the way that it faces, and the area that it stands for.
struct Spot(DVec3, DVec3, f64);

pub(super) fn changes(both: &Comparison) -> Vec<Finding> {
    let of_model = |&[model, old]: &[usize; 2]| {
        let spots = spots(both.new, model).chain(spots(both.reference, old));
        spots.filter_map(move |Spot(point, normal, area)| {
            let finding = change_at(both, [model, old], point, normal)?;
            let exposed =
                both.new.is_exposed(model, point, normal) && both.reference.is_exposed(old, point, normal);
            exposed.then(|| both.new.place(model, finding.on_surface(point, normal).weighing(area)))
        })
    };
    let mut findings: Vec<_> = both.models.par_iter().flat_map(of_model).collect();
    findings.extend(repainted(both.new, both.reference.bsp));
    findings
}

fn spots<'a>(survey: &'a Survey, model: usize) -> impl ParallelIterator<Item = Spot> + 'a {
    let on_faces = survey.faces[survey.bsp.models[model].faces.range()].par_iter().flat_map_iter(|face| {
        let area = polygon::area(&face.polygon);
        polygon::samples(&face.polygon).map(move |point| Spot(point, face.plane.normal, area))
    });
    let hull = &survey.models[model].hulls[0];
    let at_leafs = hull.portals.par_iter().flat_map_iter(|portal| hull.boundaries(portal));
    on_faces
        .chain(at_leafs.map(|at| Spot(math::centre(at.polygon), at.plane.normal, polygon::area(at.polygon))))
}

fn change_at(both: &Comparison, [model, old]: [usize; 2], point: DVec3, normal: DVec3) -> Option<Finding> {
    let Comparison { new, reference, options, .. } = both;
    let (ours, theirs) = (
        new.faces_at(model, point, normal, options.distance),
        reference.faces_at(old, point, normal, options.distance),
    );
    let name = |survey: &Survey, face: usize| {
        let name = survey.bsp.face_texture_name(&survey.bsp.faces[face]);
        if name.is_empty() { "a missing texture".into() } else { name.to_string() }
    };
    let drawn = |survey: &Survey, model, faces: &[usize]| {
        faces.iter().any(|&face| survey.is_drawn(model, face, point))
    };
    // A face that only comes near the point, or is a sliver, may fairly be absent from the other build.
    let certain = |survey: &Survey, face: usize| {
        let facet = &survey.faces[face];
        polygon::fences(&facet.polygon, facet.plane.normal)
            .all(|fence| fence.height(point) < -options.distance / 2.0)
    };
    let (face, old_face) = match (ours.first(), theirs.first()) {
        (Some(&face), Some(&old_face)) => (face, old_face),
        (None, Some(&face)) if certain(reference, face) && drawn(reference, old, &theirs) => {
            return Some(Finding::error("lost-face", format!("a face of {} is gone", name(reference, face))));
        }
        (Some(&face), None) if certain(new, face) && drawn(new, model, &ours) => {
            return Some(Finding::error("added-face", format!("a face of {} is new", name(new, face))));
        }
        _ => return None,
    };
    if certain(new, face) && !drawn(new, model, &ours) && drawn(reference, old, &theirs) {
        return Some(Finding::error("unmarked-face", "the leaf before this face no longer marks it"));
    }
    let shifts = ours
        .iter()
        .flat_map(|&a| theirs.iter().filter_map(move |&b| shift(new.bsp, a, reference.bsp, b, point)));
    match shifts.reduce(f64::min) {
        None => Some(Finding::error(
            "changed-texture",
            format!("{} was {}", name(new, face), name(reference, old_face)),
        )),
        Some(shift) if shift > options.texels => Some(Finding::error(
            "texture-alignment",
            format!("{} has shifted by {shift:.2} texels", name(new, face)),
        )),
        Some(_) => None,
    }
    .filter(|_| certain(new, face) || certain(reference, old_face))
}

/// How far apart two faces put their texture at a point, if it is the same texture.
fn shift(new: &Bsp, face: usize, reference: &Bsp, old_face: usize, point: DVec3) -> Option<f64> {
    let (face, old_face) = (&new.faces[face], &reference.faces[old_face]);
    // A missing texture may or may not keep its name and size.
    let pictured = |texture: &&Texture| !texture.pixels.is_empty();
    let (texture, old) = match (new.face_texture(face), reference.face_texture(old_face)) {
        (Some(texture), Some(old)) => (texture, old),
        (one, other) => return (one.xor(other).filter(pictured).is_none()).then_some(0.0),
    };
    let (ours, theirs) = (new.face_texinfo(face).texel(point), reference.face_texinfo(old_face).texel(point));
    texture.name.eq_ignore_ascii_case(&old.name).then(|| texels_apart(ours, theirs, texture))
}

/// Textures of one name and other pixels, and frames that an animation has lost.
fn repainted(new: &Survey, reference: &Bsp) -> Vec<Finding> {
    let bsp = new.bsp;
    let ours: BTreeMap<_, _> =
        bsp.textures.iter().flatten().map(|texture| (texture.name.to_ascii_lowercase(), texture)).collect();
    let change = |old: &Texture| {
        let stem = |name: &[u8]| {
            name.get(if name.starts_with(b"+") { 2 } else { 0 }..).unwrap_or_default().to_ascii_lowercase()
        };
        let what = match ours.get(&old.name.to_ascii_lowercase()) {
            Some(texture) if (texture.width, texture.mip(0)) != (old.width, old.mip(0)) => "has other pixels",
            None if old.name.starts_with(b"+") => "is gone from its animation",
            _ => return None,
        };
        let mut faces = bsp.faces.iter().zip(&new.faces);
        let (_, facet) = faces.find(|(face, facet)| {
            facet.polygon.len() > 2 && stem(bsp.face_texture_name(face)) == stem(&old.name)
        })?;
        let finding = Finding::error("texture-pixels", format!("texture {} {what}", old.name));
        Some(finding.on_surface(math::centre(&facet.polygon), facet.plane.normal))
    };
    reference.textures.iter().flatten().filter_map(change).collect()
}
