//! Warns of the lights that faces had no room for.

use super::encode::EncodedFace;
use crate::context::BakeContext;
use crate::entities::{describe, warning};
use crate::polygon;
use crate::styles::{LAMP_STYLE, SHADOW_STYLE, number_in};
use brushwork_common::light_keys::is_lamp;
use brushwork_common::{Diagnostic, Entity};
use glam::Vec3A;
use std::collections::BTreeMap;

/// One for each style that some face lost.
pub(crate) fn warnings(context: &BakeContext, faces: &[EncodedFace]) -> Vec<Diagnostic> {
    let mut losers = BTreeMap::<u8, Vec<usize>>::new();
    for face in faces {
        for &style in &face.lost_styles {
            losers.entry(style).or_default().push(face.face);
        }
    }
    let mut warnings = vec![];
    for (style, faces) in losers {
        let (_, middle) = polygon::area_and_centroid(&context.scene.faces[faces[0]].outline());
        let source = nearest_of_style(&context.entities, style, middle);
        let what = match source {
            Some(index) => format!("{}, of style {style},", describe(&context.entities[index])),
            None => format!("style {style}"),
        };
        let [x, y, z] = middle.to_array().map(|part| part.round() as i32);
        let message = format!(
            "{what} is left off {} faces that are lit by over {} styles; one is at ({x} {y} {z})",
            faces.len(),
            context.settings.face_styles
        );
        warnings.push(warning("light-styles", source, message));
    }
    warnings
}

/// The light or switchable shadow of a style that is nearest to a point.
fn nearest_of_style(entities: &[Entity], style: u8, point: Vec3A) -> Option<usize> {
    let has_style = |entity: &Entity| {
        let key = if is_lamp(entity) { LAMP_STYLE } else { SHADOW_STYLE };
        number_in(entity, key) == Some(style)
    };
    let distance =
        |index: usize| entities[index].vector("origin").map_or(f32::MAX, |at| at.as_vec3a().distance(point));
    (0..entities.len())
        .filter(|&index| has_style(&entities[index]))
        .min_by(|&a, &b| distance(a).total_cmp(&distance(b)))
}
