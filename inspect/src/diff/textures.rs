//! Whether two textures are the same, and those whose pixels are not.

use super::comparison::Comparison;
use super::symptom::{Clue, Symptom};
use crate::finding::Finding;
use crate::survey::{FaceShape, Survey};
use brushwork_common::bsp::{Textures, WalTexture};
use brushwork_common::game::{ContentsMask, MAX_TEXTURE_NAME};
use brushwork_common::{Material, Texture, material, math};
use bstr::BString;
use std::borrow::Cow;
use std::collections::BTreeMap;

pub(super) fn texture_name(survey: &Survey, face: usize) -> String {
    let name = &survey.surface(face).material().name;
    if name.is_empty() { "a missing texture".into() } else { name.to_string() }
}

/// Its texture, if the BSP holds that. What lies beside a BSP is no part of a build.
fn found<'a>(material: &'a Material) -> Option<&'a Texture> {
    let is_embedded = matches!(material.texture, Some(Cow::Borrowed(_)));
    material.pixels().filter(|texture| is_embedded && !texture.is_placeholder())
}

/// The one of two materials by whose size it can be seen how both lie. A texture that was missing has the
/// wrong size, unless the BSP only names it.
pub(super) fn with_size<'m, 'a>(
    ours: &'m Material<'a>,
    theirs: &'m Material<'a>,
    are_named_only: bool,
) -> Option<&'m Material<'a>> {
    let has_size =
        |material: &Material| material.texture.as_ref().is_some_and(|texture| !texture.is_placeholder());
    match (has_size(ours), has_size(theirs)) {
        (true, true) => Some(ours),
        (true, false) if are_named_only => Some(ours),
        (false, true) if are_named_only => Some(theirs),
        _ => None,
    }
}

/// A face's flags, light, next frame and fog in words, where its game stores any.
pub(super) fn traits(survey: &Survey, face: usize) -> Option<String> {
    if survey.is_of_meshes() {
        let (flags, fog) = shader_traits(survey, face);
        return Some(format!("flags {flags}, in {}", fog.unwrap_or("no fog".into())));
    }
    let Textures::Wal(textures) = &survey.bsp.textures else { return None };
    let surface = survey.surface(face);
    let material = surface.material();
    let mut words = material::side_properties(survey.bsp, ContentsMask::empty(), Some(material)).parms;
    words.push(format!("flags {}", material.flags));
    if material.emission != 0.0 {
        words.push(format!("value {}", material.emission));
    }
    if let Some(next) = next_frame(textures, surface.material_number()) {
        words.push(format!("then {next}"));
    }
    Some(words.join(", "))
}

/// Whether two faces have the same [`traits`].
pub(super) fn have_same_traits(both: &Comparison, face: usize, old_face: usize) -> bool {
    if both.new.is_of_meshes() {
        return shader_traits(both.new, face) == shader_traits(both.reference, old_face);
    }
    let [ours, theirs] = [(both.new, face), (both.reference, old_face)].map(|(survey, face)| {
        let Textures::Wal(textures) = &survey.bsp.textures else { return None };
        let surface = survey.surface(face);
        Some((
            surface.material().flags,
            surface.material().emission,
            next_frame(textures, surface.material_number()),
        ))
    });
    ours == theirs
}

/// A triangle's surface flags, and the shader of the fog that it lies in.
fn shader_traits(survey: &Survey, face: usize) -> (u32, Option<BString>) {
    let fog = || survey.bsp.mesh_faces()?.fogs.get(usize::try_from(survey.mesh(face)?.fog).ok()?);
    (survey.surface(face).material().flags, fog().map(|fog| fog.shader.to_ascii_lowercase().into()))
}

fn next_frame(textures: &[WalTexture], texture: usize) -> Option<BString> {
    let next = usize::try_from(textures.get(texture)?.next_frame).ok().filter(|&next| next > 0)?;
    Some(textures.get(next)?.name.to_ascii_lowercase().into())
}

pub(super) fn is_same_texture(ours: &Material, theirs: &Material) -> bool {
    if ours.name.eq_ignore_ascii_case(&theirs.name) {
        return true;
    }
    match (found(ours), found(theirs)) {
        // Compilers shorten a long name each in their own way.
        (Some(new), Some(old)) => {
            ours.name.len().max(theirs.name.len()) >= MAX_TEXTURE_NAME
                && ours.kind == theirs.kind
                && look_alike(new, old)
        }
        // A missing texture may or may not keep its name.
        (None, None) => ours.name.is_empty() || theirs.name.is_empty(),
        _ => false,
    }
}

fn look_alike(new: &Texture, old: &Texture) -> bool {
    (new.width, new.mip(0), &new.palette) == (old.width, old.mip(0), &old.palette)
}

/// Textures of one name and other pixels, and frames that an animation has lost.
pub(super) fn compare(both: &Comparison) -> Vec<Symptom> {
    let level = both.new.level;
    let by_name: BTreeMap<_, _> =
        level.materials.iter().map(|material| (material.name.to_ascii_lowercase(), material)).collect();
    // A face that shows each texture. All frames of an animation show on the faces of any.
    let family = |material: &Material| match &material.frame {
        Some(frame) => (true, frame.base.to_ascii_lowercase()),
        None => (false, material.name.to_ascii_lowercase()),
    };
    let mut examples = BTreeMap::new();
    for shape in both.new.faces.iter().filter(|shape| shape.polygon.len() > 2) {
        let material = level.surface(shape.surface).material();
        if material.tool.is_none() {
            examples.entry(family(material)).or_insert(shape);
        }
    }

    let mut symptoms = vec![];
    for old in &both.reference.level.materials {
        let Some(example) = examples.get(&family(old)) else { continue };
        let news = match by_name.get(&old.name.to_ascii_lowercase()).map(|new| (found(new), found(old))) {
            Some((Some(new), Some(old))) if !look_alike(new, old) => "has other pixels",
            Some((None, Some(_))) => "has lost its pixels",
            Some((Some(_), None)) => "had no pixels",
            None if old.frame.is_some() => "is gone from its animation",
            _ => continue,
        };
        let FaceShape { plane, polygon, surface, .. } = example;
        let finding = Finding::error("texture-pixels", format!("texture {} {news}", old.name));
        let finding = finding.about(old.name.to_string()).on_surface(math::centre(polygon), plane.normal);
        symptoms.push(Symptom {
            finding: both.new.place(level.surface(*surface).model().unwrap_or(0), finding),
            clue: Clue::Pixels,
        });
    }
    symptoms
}
