//! Textures and light as pictures.

use super::file::Glb;
use crate::atlas::PLAIN;
use crate::exhibit::{Exhibit, Skin};
use brushwork_common::material::MaterialKind;
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder, RgbImage};
use rayon::prelude::*;
use serde_json::json;

// glTF's constants are OpenGL's.
const NEAREST: u32 = 9728;
const LINEAR: u32 = 9729;
const LINEAR_MIPMAP_LINEAR: u32 = 9987;
const CLAMP_TO_EDGE: u32 = 33071;

/// Adds a material for each of `used_skins`, shaded by the lightmap.
pub(super) fn add(file: &mut Glb, exhibit: &Exhibit, used_skins: &[usize], lightmap: &RgbImage) {
    let skins: Vec<&Skin> = used_skins.iter().map(|&skin| &exhibit.skins[skin]).collect();
    let (occlusion, pictures): (_, Vec<_>) =
        rayon::join(|| occlusion(lightmap), || skins.par_iter().map(|skin| picture(skin)).collect());
    let occlusion = add_light_texture(file, "occlusion", &occlusion);
    let crisp = file.add("samplers", &json!({ "magFilter": NEAREST, "minFilter": LINEAR_MIPMAP_LINEAR }));
    for (skin, picture) in skins.iter().zip(pictures) {
        let texture = add_texture(file, &skin.name, &picture, crisp);
        let material = json!({
            "name": skin.name,
            "pbrMetallicRoughness": { "baseColorTexture": { "index": texture }, "metallicFactor": 0 },
            "occlusionTexture": { "index": occlusion, "texCoord": 1 },
            "alphaMode": if skin.material.kind == MaterialKind::Fence { "MASK" } else { "OPAQUE" },
            "extras": skin.properties,
        });
        file.add("materials", &material);
    }
}

/// Adds the light as the game has it, with its colour and its whole range, for which glTF has no slot.
pub(super) fn add_lightmap(file: &mut Glb, lightmap: &RgbImage) -> usize {
    add_light_texture(file, "lightmap", &png(lightmap, lightmap.dimensions().into(), ExtendedColorType::Rgb8))
}

fn add_light_texture(file: &mut Glb, name: &str, png: &[u8]) -> usize {
    let smooth =
        json!({ "magFilter": LINEAR, "minFilter": LINEAR, "wrapS": CLAMP_TO_EDGE, "wrapT": CLAMP_TO_EDGE });
    let smooth = file.add("samplers", &smooth);
    add_texture(file, name, png, smooth)
}

fn add_texture(file: &mut Glb, name: &str, png: &[u8], sampler: usize) -> usize {
    let view = file.add_view(png, json!({}));
    let image = file.add("images", &json!({ "name": name, "bufferView": view, "mimeType": "image/png" }));
    file.add("textures", &json!({ "source": image, "sampler": sampler }))
}

/// Occlusion is one number, which can only darken. A luxel's brightest part gives it, whatever its hue.
fn occlusion(lightmap: &RgbImage) -> Vec<u8> {
    let grey = lightmap.pixels().map(|&image::Rgb([red, green, blue])| {
        let light = red.max(green).max(blue).min(PLAIN);
        (u32::from(light) * u32::from(u8::MAX) / u32::from(PLAIN)) as u8
    });
    png(&grey.collect::<Vec<_>>(), lightmap.dimensions().into(), ExtendedColorType::L8)
}

fn picture(skin: &Skin) -> Vec<u8> {
    let colour = |index: u8| skin.material.palette()[usize::from(index)];
    if skin.material.kind != MaterialKind::Fence {
        let pixels: Vec<u8> = skin.pixels.iter().flat_map(|&index| colour(index)).collect();
        return png(&pixels, skin.size, ExtendedColorType::Rgb8);
    }
    let with_alpha = |&index: &u8| {
        let [red, green, blue] = colour(index);
        if skin.material.is_hole(index) { [0; 4] } else { [red, green, blue, u8::MAX] }
    };
    png(&skin.pixels.iter().flat_map(with_alpha).collect::<Vec<_>>(), skin.size, ExtendedColorType::Rgba8)
}

fn png(pixels: &[u8], [width, height]: [u32; 2], layout: ExtendedColorType) -> Vec<u8> {
    let mut file = vec![];
    let encoder = PngEncoder::new(&mut file);
    encoder.write_image(pixels, width, height, layout).expect("any picture can be encoded in memory");
    file
}
