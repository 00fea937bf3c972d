//! Textures and light as pictures.

use super::file::Glb;
use crate::exhibit::Exhibit;
use crate::exhibit::image_file::png;
use crate::wardrobe::Swatch;
use brushwork_common::level::PLAIN_LUXEL;
use brushwork_common::material::MaterialKind;
use image::{ExtendedColorType, RgbImage};
use rayon::prelude::*;
use serde_json::json;

// glTF's constants are OpenGL's.
const NEAREST: u32 = 9728;
pub(super) const LINEAR: u32 = 9729;
pub(super) const LINEAR_MIPMAP_LINEAR: u32 = 9987;
pub(super) const CLAMP_TO_EDGE: u32 = 33071;

/// Adds a material for each skin, shaded by the lightmap.
pub(super) fn add(file: &mut Glb, exhibit: &Exhibit, lightmap: &RgbImage) {
    let mut used: Vec<usize> = exhibit.skins.iter().map(|skin| skin.swatch).collect();
    used.sort_unstable();
    used.dedup();
    let pictures = || used.par_iter().map(|&swatch| picture(&exhibit.swatches[swatch])).collect();
    let (occlusion, pictures): (_, Vec<_>) = rayon::join(|| occlusion(lightmap, PLAIN_LUXEL), pictures);
    let occlusion = add_light_texture(file, "occlusion", &occlusion);
    let crisp = file.add("samplers", &json!({ "magFilter": NEAREST, "minFilter": LINEAR_MIPMAP_LINEAR }));
    let mut textures = vec![0; exhibit.swatches.len()];
    for (&swatch, picture) in used.iter().zip(pictures) {
        textures[swatch] = add_texture(file, &exhibit.swatches[swatch].name, &picture, crisp);
    }
    for skin in &exhibit.skins {
        let mut material = json!({
            "name": exhibit.swatches[skin.swatch].name,
            "pbrMetallicRoughness": { "baseColorTexture": { "index": textures[skin.swatch] }, "metallicFactor": 0 },
            "occlusionTexture": { "index": occlusion, "texCoord": 1 },
            "alphaMode": if skin.material.kind == MaterialKind::Fence { "MASK" } else { "OPAQUE" },
            "extras": skin.properties,
        });
        if skin.look.opacity < 1.0 {
            material["alphaMode"] = "BLEND".into();
            material["pbrMetallicRoughness"]["baseColorFactor"] = json!([1, 1, 1, skin.look.opacity]);
        }
        file.add("materials", &material);
    }
}

/// Adds the light as the game has it, with its colour and its whole range, for which glTF has no slot.
pub(super) fn add_lightmap(file: &mut Glb, lightmap: &RgbImage) -> usize {
    add_light_texture(file, "lightmap", &png(lightmap, lightmap.dimensions().into(), ExtendedColorType::Rgb8))
}

pub(super) fn add_occlusion(file: &mut Glb, lightmap: &RgbImage, plain: u8) -> usize {
    add_light_texture(file, "occlusion", &occlusion(lightmap, plain))
}

fn add_light_texture(file: &mut Glb, name: &str, png: &[u8]) -> usize {
    let smooth =
        json!({ "magFilter": LINEAR, "minFilter": LINEAR, "wrapS": CLAMP_TO_EDGE, "wrapT": CLAMP_TO_EDGE });
    let smooth = file.add("samplers", &smooth);
    add_texture(file, name, png, smooth)
}

/// `picture` is a PNG or a JPEG file.
pub(super) fn add_texture(file: &mut Glb, name: &str, picture: &[u8], sampler: usize) -> usize {
    let view = file.add_view(picture, json!({}));
    let kind = if picture.starts_with(b"\x89PNG") { "image/png" } else { "image/jpeg" };
    let image = file.add("images", &json!({ "name": name, "bufferView": view, "mimeType": kind }));
    file.add("textures", &json!({ "source": image, "sampler": sampler }))
}

/// Occlusion is one number, which can only darken. A luxel's brightest part gives it, whatever its hue.
fn occlusion(lightmap: &RgbImage, plain: u8) -> Vec<u8> {
    let grey = lightmap.pixels().map(|&image::Rgb([red, green, blue])| {
        let light = red.max(green).max(blue).min(plain);
        (u32::from(light) * u32::from(u8::MAX) / u32::from(plain)) as u8
    });
    png(&grey.collect::<Vec<_>>(), lightmap.dimensions().into(), ExtendedColorType::L8)
}

fn picture(swatch: &Swatch) -> Vec<u8> {
    let colour = |index: u8| swatch.material.palette()[usize::from(index)];
    if swatch.material.kind != MaterialKind::Fence {
        let pixels: Vec<u8> = swatch.pixels.iter().flat_map(|&index| colour(index)).collect();
        return png(&pixels, swatch.size, ExtendedColorType::Rgb8);
    }
    let with_alpha = |&index: &u8| {
        let [red, green, blue] = colour(index);
        if swatch.material.is_hole(index) { [0; 4] } else { [red, green, blue, u8::MAX] }
    };
    png(&swatch.pixels.iter().flat_map(with_alpha).collect::<Vec<_>>(), swatch.size, ExtendedColorType::Rgba8)
}
