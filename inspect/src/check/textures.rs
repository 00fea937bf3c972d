//! Textures that a face needs and the BSP lacks, or that engines draw wrongly.

use super::roster::Roster;
use crate::finding::Finding;
use crate::survey::{FaceShape, Survey, polygon};
use brushwork_common::level::Surface;
use brushwork_common::math;
use std::collections::BTreeSet;

/// The size that id's engines take every sky texture to have.
const SKY_SIZE: (u32, u32) = (256, 128);

/// One finding for each texture, at the first face that shows it.
pub(super) fn faults(survey: &Survey, roster: &Roster) -> Vec<Finding> {
    let (mut findings, mut seen) = (vec![], BTreeSet::new());
    let texture_count = survey.bsp.embedded_textures().len();
    for surface in survey.level.surfaces() {
        let (Some(model), number) = (surface.model(), surface.projection().texture) else { continue };
        let FaceShape { plane, polygon } = &survey.faces[surface.number];
        let is_shown = roster.shows(model) && polygon::area(polygon) > 0.0;
        if !seen.insert((number, is_shown)) {
            continue;
        }
        let finding = if number as usize >= texture_count && texture_count > 0 {
            Finding::error("texture-number", format!("there is no texture {number}"))
        } else if is_shown && let Some(finding) = drawn_wrongly(surface) {
            finding.about(surface.material().name.to_string())
        } else {
            continue;
        };
        findings.push(
            survey.place(model, finding.anchored(None).on_surface(math::centre(polygon), plane.normal)),
        );
    }
    findings
}

fn drawn_wrongly(surface: Surface) -> Option<Finding> {
    let missing = |message: String| Some(Finding::warning("missing-texture", message));
    let (material, name) = (surface.material(), &surface.material().name);
    match material.texture.as_deref() {
        None => missing(format!("texture {} is missing", surface.projection().texture)),
        Some(texture) if texture.pixels.is_empty() => missing(format!("texture {name} has no pixels")),
        Some(texture) if texture.is_placeholder() => {
            missing(format!("texture {name} was not found, and is drawn as a chessboard"))
        }
        Some(sky) if material.is_sky_to_engines() && (sky.width, sky.height) != SKY_SIZE => {
            Some(Finding::warning("sky-size", format!("{name} is not 256 x 128, which older engines garble")))
        }
        Some(_) => None,
    }
}
