//! Materials from the flags of Quake II's texinfo.

use super::properties::SurfaceProperties;
use super::{Material, MaterialKind, Tool};
use crate::bsp::WalTexture;
use crate::game::{Contents, Game};

const LIGHT: u32 = 0x1;
const SKY: u32 = 0x4;
const WARP: u32 = 0x8;
const ONE_THIRD_OPAQUE: u32 = 0x10;
const TWO_THIRDS_OPAQUE: u32 = 0x20;
const NODRAW: u32 = 0x80;
const HINT: u32 = 0x100;
const SKIP: u32 = 0x200;

const SURFACE_FLAGS: [(&str, u32); 10] = [
    ("light", LIGHT),
    ("slick", 0x2),
    ("sky", SKY),
    ("warp", WARP),
    ("trans33", ONE_THIRD_OPAQUE),
    ("trans66", TWO_THIRDS_OPAQUE),
    ("flowing", 0x40),
    ("nodraw", NODRAW),
    ("hint", HINT),
    ("skip", SKIP),
];

const CONTENT_FLAGS: [(&str, u32); 13] = [
    ("window", 0x2),
    ("aux", 0x4),
    ("lava", 0x8),
    ("slime", 0x10),
    ("water", 0x20),
    ("mist", 0x40),
    ("areaportal", 0x8000),
    ("playerclip", 0x1_0000),
    ("monsterclip", 0x2_0000),
    ("origin", 0x100_0000),
    ("detail", 0x800_0000),
    ("translucent", 0x1000_0000),
    ("ladder", 0x2000_0000),
];

/// Contents belong to brushes here, so a material only suggests them.
pub(super) fn material(game: &'static Game, texture: &WalTexture, flags: u32) -> Material<'static> {
    let has = |flag: u32| flags & flag != 0;
    let mut material = Material { flags, ..Material::plain(game, &texture.name) };
    if has(SKY) {
        material.kind = MaterialKind::Sky;
    } else if has(NODRAW) {
        material.kind = MaterialKind::Nodraw;
    } else if has(WARP) {
        (material.kind, material.contents) = (MaterialKind::Liquid, Contents::WATER);
    }
    if has(HINT) {
        material.tool = Some(Tool::Hint);
    } else if has(SKIP) {
        material.tool = Some(Tool::Skip);
    }
    if has(ONE_THIRD_OPAQUE) {
        material.alpha = 0.33;
    } else if has(TWO_THIRDS_OPAQUE) {
        material.alpha = 0.66;
    }
    if has(LIGHT) {
        material.emission = texture.value as f32;
    }
    material.unlit = has(SKY | WARP | NODRAW);
    material
}

pub(super) fn properties(content_flags: u32, surface_flags: u32) -> SurfaceProperties {
    SurfaceProperties::from_bits(content_flags, &CONTENT_FLAGS, surface_flags, &SURFACE_FLAGS)
}
