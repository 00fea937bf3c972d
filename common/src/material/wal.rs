//! Materials from the flags of Quake II's texinfo.

use super::face_flags::{ALPHA_TEST, FLOWING, HINT, LIGHT, NODRAW, SKIP, SKY, SLICK, TRANS33, TRANS66, WARP};
use super::properties::SurfaceProperties;
use super::{Material, MaterialKind, Tool};
use crate::bsp::WalTexture;
use crate::game::{Contents, Game};

const SURFACE_FLAGS: [(&str, u32); 10] = [
    ("light", LIGHT),
    ("slick", SLICK),
    ("sky", SKY),
    ("warp", WARP),
    ("trans33", TRANS33),
    ("trans66", TRANS66),
    ("flowing", FLOWING),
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
    } else if has(ALPHA_TEST) {
        material.kind = MaterialKind::Fence;
    }
    if has(HINT) {
        material.tool = Some(Tool::Hint);
    } else if has(SKIP) {
        material.tool = Some(Tool::Skip);
    }
    if has(TRANS33) {
        material.alpha = 0.33;
    } else if has(TRANS66) {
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
