//! Textures that a face needs and the BSP lacks, or that engines draw wrongly.

use super::roster::Roster;
use crate::finding::Finding;
use crate::survey::{FaceShape, Survey, polygon};
use brushwork_common::bsp::Textures;
use brushwork_common::files::search::SearchPath;
use brushwork_common::files::shaders::{Reader, Shaders};
use brushwork_common::game::{HALF_LIFE, MaterialRules, QUAKE_2};
use brushwork_common::level::Surface;
use brushwork_common::material::MaterialKind;
use brushwork_common::{Bsp, Result, math};
use std::borrow::Cow;
use std::collections::BTreeSet;

/// The size that id's engines take every sky texture to have.
const SKY_SIZE: (u32, u32) = (256, 128);

/// One finding for each texture, at the first face that shows it.
/// `folders_are_known` says that the pixels which the BSP only names have been looked for.
pub(super) fn faults(survey: &Survey, roster: &Roster, folders_are_known: bool) -> Vec<Finding> {
    if survey.is_of_meshes() {
        return vec![];
    }
    let (mut findings, mut seen) = (broken_chains(survey.bsp), BTreeSet::new());
    let texture_count = survey.bsp.embedded_textures().len();
    for surface in survey.level.surfaces() {
        let (Some(model), number) = (surface.model(), surface.projection().texture) else { continue };
        let FaceShape { plane, polygon, .. } = &survey.faces[surface.number];
        let is_shown = roster.shows(model) && polygon::area(polygon) > 0.0;
        if !seen.insert((number, is_shown)) {
            continue;
        }
        let finding = if number as usize >= texture_count && texture_count > 0 {
            Finding::error("texture-number", format!("there is no texture {number}"))
        } else if is_shown && let Some(finding) = drawn_wrongly(survey, surface, folders_are_known) {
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

/// Quake III's shaders that engines draw as a grey box, each at the first face that shows it.
pub(super) fn missing_shaders(
    survey: &Survey,
    roster: &Roster,
    folders: &SearchPath,
) -> Result<Vec<Finding>> {
    if !survey.is_of_meshes() {
        return Ok(vec![]);
    }
    let shaders = Shaders::load(folders, Reader::Engine)?;
    let (mut findings, mut seen) = (vec![], BTreeSet::new());
    for FaceShape { plane, polygon, surface, .. } in &survey.faces {
        let surface = survey.level.surface(*surface);
        let (Some(model), name) = (surface.model(), &surface.material().name) else { continue };
        if !roster.shows(model) || !seen.insert(name) {
            continue;
        }
        let script = shaders.get(name);
        for image in script.drawn_images() {
            if shaders.image_file(&image)?.is_some() {
                continue;
            }
            let message = if script.is_implicit() {
                format!("the game's folders have no shader and no image {name}")
            } else {
                format!("the game's folders lack {image}, an image of the shader {name}")
            };
            let finding = Finding::warning("missing-texture", message).about(name.to_string()).anchored(None);
            findings.push(survey.place(model, finding.on_surface(math::centre(polygon), plane.normal)));
            break;
        }
    }
    Ok(findings)
}

fn drawn_wrongly(survey: &Survey, surface: Surface, folders_are_known: bool) -> Option<Finding> {
    let missing = |message: String| Some(Finding::warning("missing-texture", message));
    let (material, name) = (surface.material(), &surface.material().name);
    let game = survey.level.game;
    if material.pixels().is_none() && !name.is_empty() && (*game == HALF_LIFE || *game == QUAKE_2) {
        let is_drawn = !matches!(material.kind, MaterialKind::Sky | MaterialKind::Nodraw);
        let message = format!("the game's folders lack texture {name}");
        return if folders_are_known && is_drawn { missing(message) } else { None };
    }
    let has_layered_sky = game.materials == MaterialRules::QuakeNames;
    match &material.texture {
        Some(Cow::Borrowed(texture)) if *game == HALF_LIFE && texture.palette.is_none() => {
            Some(Finding::error("texture-palette", format!("texture {name} lacks its palette")))
        }
        None => missing(format!("texture {} is missing", surface.projection().texture)),
        Some(texture) if texture.pixels.is_empty() => missing(format!("texture {name} has no pixels")),
        Some(texture) if texture.is_placeholder() => {
            missing(format!("texture {name} was not found, and is drawn as a chessboard"))
        }
        Some(sky)
            if has_layered_sky && material.is_sky_to_engines() && (sky.width, sky.height) != SKY_SIZE =>
        {
            Some(Finding::warning("sky-size", format!("{name} is not 256 x 128, which older engines garble")))
        }
        Some(_) => None,
    }
}

/// Engines follow a texinfo's next frames until they end or come back to it. Any other loop hangs them.
fn broken_chains(bsp: &Bsp) -> Vec<Finding> {
    let Textures::Wal(textures) = &bsp.textures else { return vec![] };
    let next = |at: usize| usize::try_from(textures[at].next_frame).ok().filter(|&next| next > 0);
    let fault = |at: usize, what: &str| {
        let name = textures[at].name.to_string();
        Finding::error("animation", format!("the frames of {name} {what}")).about(name).anchored(None)
    };
    let mut leading_in = vec![0; textures.len()];
    for at in 0..textures.len() {
        match next(at) {
            Some(next) if next >= textures.len() => return vec![fault(at, "run past the last texinfo")],
            Some(next) => leading_in[next] += 1,
            None => {}
        }
    }
    // Peeling off the frames that nothing leads to leaves the loops.
    let mut peeled: Vec<_> = (0..textures.len()).filter(|&at| leading_in[at] == 0).collect();
    let mut done = 0;
    while let Some(&at) = peeled.get(done) {
        done += 1;
        if let Some(next) = next(at) {
            leading_in[next] -= 1;
            if leading_in[next] == 0 {
                peeled.push(next);
            }
        }
    }
    peeled.retain(|&at| next(at).is_some_and(|next| leading_in[next] > 0));
    peeled.into_iter().map(|at| fault(at, "loop without coming back to the first")).collect()
}
