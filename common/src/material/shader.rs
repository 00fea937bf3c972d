//! Quake III's `surfaceparm`s, and materials from the flags that they leave in a BSP.

use super::properties::SurfaceProperties;
use super::{Material, MaterialKind, Tool};
use crate::bsp::Shader;
use crate::game::Game;

const SKY: u32 = 0x4;
const NODRAW: u32 = 0x80;
const HINT: u32 = 0x100;
const SKIP: u32 = 0x200;
const NOLIGHTMAP: u32 = 0x400;

/// The parms that set a content bit.
pub const CONTENT_PARMS: &[(&str, u32)] = &[
    ("lava", 0x8),
    ("slime", 0x10),
    ("water", 0x20),
    ("fog", 0x40),
    ("areaportal", 0x8000),
    ("playerclip", 0x1_0000),
    ("monsterclip", 0x2_0000),
    ("clusterportal", 0x10_0000),
    ("donotenter", 0x20_0000),
    ("botclip", 0x40_0000),
    ("origin", 0x100_0000),
    ("detail", 0x800_0000),
    ("structural", 0x1000_0000),
    ("trans", 0x2000_0000),
    ("trigger", 0x4000_0000),
    ("nodrop", 0x8000_0000),
];

/// The parms that set a surface bit. The last two are for Quake III's compiler, and have no bit.
pub const SURFACE_PARMS: &[(&str, u32)] = &[
    ("nodamage", 0x1),
    ("slick", 0x2),
    ("sky", SKY),
    ("ladder", 0x8),
    ("noimpact", 0x10),
    ("nomarks", 0x20),
    ("flesh", 0x40),
    ("nodraw", NODRAW),
    ("hint", HINT),
    ("skip", SKIP),
    ("nolightmap", NOLIGHTMAP),
    ("pointlight", 0x800),
    ("metalsteps", 0x1000),
    ("nosteps", 0x2000),
    ("nonsolid", 0x4000),
    ("lightfilter", 0x8000),
    ("alphashadow", 0x1_0000),
    ("nodlight", 0x2_0000),
    ("dust", 0x4_0000),
    ("antiportal", 0),
    ("lightgrid", 0),
];

pub(super) fn material(game: &'static Game, shader: &Shader) -> Material<'static> {
    let has = |flag: u32| shader.surface_flags & flag != 0;
    let mut material = Material {
        contents: shader.contents.strongest(),
        flags: shader.surface_flags,
        unlit: has(NOLIGHTMAP),
        ..Material::plain(game, &shader.name)
    };
    if has(SKY) {
        material.kind = MaterialKind::Sky;
    } else if has(NODRAW) {
        material.kind = MaterialKind::Nodraw;
    } else if material.contents.is_liquid() {
        material.kind = MaterialKind::Liquid;
    }
    if has(HINT) {
        material.tool = Some(Tool::Hint);
    } else if has(SKIP) {
        material.tool = Some(Tool::Skip);
    }
    material
}

pub(super) fn properties(content_flags: u32, surface_flags: u32) -> SurfaceProperties {
    SurfaceProperties::from_bits(content_flags, CONTENT_PARMS, surface_flags, SURFACE_PARMS)
}
