//! A map of meshes. glTF has no passes, so each shader becomes the one material that is nearest to it.

use super::file::Glb;
use super::materials::{CLAMP_TO_EDGE, LINEAR, LINEAR_MIPMAP_LINEAR, add_occlusion, add_texture};
use crate::exhibit::Exhibit;
use crate::exhibit::image_file::file_of;
use brushwork_common::material::script::{BlendFactor, Cull, TcGen};
use brushwork_common::text::to_unicode;
use brushwork_render::scenery::{Fogging, Pass, Recipe, Scenery};
use image::RgbImage;
use rayon::prelude::*;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};

/// The light under which an image has its own colour.
pub(super) const PLAIN_LIGHT: u8 = u8::MAX;

/// That of what the game adds to the picture or multiplies it by, which glTF cannot do.
const GLASS_OPACITY: f64 = 0.5;

/// Adds a material for each recipe.
pub(super) fn add_materials(file: &mut Glb, exhibit: &Exhibit, scenery: &Scenery, lightmap: &RgbImage) {
    let shown = scenery.recipes.iter().flat_map(|recipe| [base_pass(recipe), glow_pass(recipe)]).flatten();
    let used: BTreeSet<_> = shown.map(|pass| (pass.frames[0], pass.stage.clamp)).collect();
    let files: Vec<_> = used.par_iter().map(|&(image, _)| file_of(&scenery.images[image])).collect();
    let occlusion = add_occlusion(file, lightmap, PLAIN_LIGHT);
    let mut textures = BTreeMap::new();
    for (&(image, is_clamped), bytes) in used.iter().zip(files) {
        let mut sampler = json!({ "magFilter": LINEAR, "minFilter": LINEAR_MIPMAP_LINEAR });
        if is_clamped {
            (sampler["wrapS"], sampler["wrapT"]) = (CLAMP_TO_EDGE.into(), CLAMP_TO_EDGE.into());
        }
        let sampler = file.add("samplers", &sampler);
        textures.insert((image, is_clamped), add_texture(file, &format!("image {image}"), &bytes, sampler));
    }
    let texture = |pass: &Pass| json!({ "index": textures[&(pass.frames[0], pass.stage.clamp)] });
    for recipe in &scenery.recipes {
        let mut material = json!({
            "name": to_unicode(&exhibit.level.materials[recipe.material].name),
            "pbrMetallicRoughness": { "metallicFactor": 0 },
            "occlusionTexture": { "index": occlusion, "texCoord": 1 },
            "doubleSided": recipe.cull != Cull::FrontSided,
            "extras": exhibit.properties[recipe.material],
        });
        if let Some(pass) = base_pass(recipe) {
            material["pbrMetallicRoughness"]["baseColorTexture"] = texture(pass);
        }
        if let Some(pass) = glow_pass(recipe) {
            (material["emissiveTexture"], material["emissiveFactor"]) = (texture(pass), json!([1, 1, 1]));
        }
        set_alpha(&mut material, recipe);
        file.add("materials", &material);
    }
}

/// Whether a recipe has more to show than fog.
pub(super) fn has_surface(recipe: &Recipe) -> bool {
    recipe.passes.iter().any(|pass| pass.fogging != Fogging::Veil)
}

/// The passes whose images lie on the texture's coordinates.
fn pictured(recipe: &Recipe) -> impl Iterator<Item = &Pass> + Clone {
    let has_image = |pass: &&Pass| !pass.stage.map.images().is_empty();
    recipe.passes.iter().filter(has_image).filter(|pass| pass.stage.tc_gen == TcGen::Texture)
}

fn adds(pass: &Pass) -> bool {
    matches!(pass.stage.blend, Some([BlendFactor::One | BlendFactor::SrcAlpha, BlendFactor::One]))
}

/// The first image that stands still and adds no light, or failing that any.
fn base_pass(recipe: &Recipe) -> Option<&Pass> {
    pictured(recipe).min_by_key(|pass| (adds(pass), !pass.stage.tc_mods.is_empty()))
}

fn glow_pass(recipe: &Recipe) -> Option<&Pass> {
    pictured(recipe).find(|pass| adds(pass) && pass.stage.tc_mods.is_empty())
}

fn set_alpha(material: &mut Value, recipe: &Recipe) {
    let Some(first) = recipe.passes.first().map(|pass| &pass.stage) else { return };
    if first.alpha_test.is_some() {
        material["alphaMode"] = "MASK".into();
    } else if let Some(factors) = first.blend {
        material["alphaMode"] = "BLEND".into();
        if factors[1] != BlendFactor::OneMinusSrcAlpha {
            material["pbrMetallicRoughness"]["baseColorFactor"] = json!([1, 1, 1, GLASS_OPACITY]);
        }
    }
}
