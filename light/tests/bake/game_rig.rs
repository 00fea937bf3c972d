//! Small scenes for the games whose lightmaps are in colour.

use brushwork_common::level::SideData;
use brushwork_common::{Bsp, Game, Level, Silent, Texture};
use brushwork_light::{Baked, LightOptions, bake};
use brushwork_qbsp::Options;
use brushwork_testmaps::{Source, compile_text, first_face};
use glam::DVec3;
use std::borrow::Cow;

/// Quake II's textures: the `contents flags value` of their faces, and their one colour.
const WALS: [(&str, &str, [u8; 3]); 11] = [
    ("stone", "0 0 0", [255, 0, 0]),
    ("lamp", "0 1 10000", [255, 128, 0]),
    ("dimlamp", "0 1 5000", [255, 128, 0]),
    ("hidden", "0 129 10000", [255, 255, 255]),
    ("sky1", "0 4 0", [0, 0, 255]),
    ("glowsky", "0 5 10000", [0, 0, 255]),
    ("glass", "2 32 0", [0, 255, 0]),
    ("water", "32 8 0", [0, 0, 255]),
    ("round", "0 0 7", [255, 255, 255]),
    ("other", "0 0 8", [255, 255, 255]),
    ("flowing", "0 64 7", [255, 255, 255]),
];

pub fn compile(game: &'static Game, source: Source) -> (Bsp, SideData) {
    let mut text = source.point("info_player_start", [-200, -200, 40]).to_string();
    if game.key == "quake2" {
        for (name, numbers, _) in WALS {
            text = text.replace(&format!(" {name} 0 0 0 1 1"), &format!(" {name} 0 0 0 1 1 {numbers}"));
        }
    }
    let compiled = compile_text(text, &Options::for_game(game)).unwrap();
    let side = SideData {
        surface_flags: compiled.surface_flags,
        leaf_flags: compiled.leaf_flags,
        ..SideData::default()
    };
    (compiled.bsp, side)
}

/// The level with the pixels of those textures.
pub fn with_wals(bsp: &Bsp, side: SideData) -> Level<'_> {
    let mut level = Level::with(bsp, side).unwrap();
    for material in level.materials.iter_mut().filter(|material| material.texture.is_none()) {
        if let Some(&(name, _, colour)) = WALS.iter().find(|(name, ..)| material.name == *name) {
            let mut texture = Texture::new(name, 16, 16, vec![0; 340]);
            texture.palette = Some(Box::new([colour; 256]));
            material.texture = Some(Cow::Owned(texture));
        }
    }
    level
}

/// Options with worldspawn's keys as flags.
pub fn flags(keys: &[(&str, &str)]) -> LightOptions {
    let world_keys = keys.iter().map(|&(name, value)| (name.into(), value.into())).collect();
    LightOptions { world_keys, ..LightOptions::default() }
}

pub struct Coloured {
    pub bsp: Bsp,
    pub baked: Baked,
}

impl Coloured {
    /// The BSP is as it is read back from its file.
    pub fn new(game: &'static Game, source: Source, options: &LightOptions) -> Self {
        let (mut bsp, side) = compile(game, source);
        let baked = bake(&with_wals(&bsp, side), options, &Silent).unwrap();
        bsp.store_light(baked.lighting.clone());
        Self { bsp: Bsp::read(&bsp.write().unwrap()).unwrap(), baked }
    }

    /// One style's colour where a ray meets the world, if that face has such a lightmap.
    pub fn seen(&self, from: [i32; 3], direction: DVec3, style: u8) -> Option<DVec3> {
        let (face, point) = first_face(&self.bsp, 0, from.map(f64::from).into(), direction).unwrap();
        let number = self.bsp.edge_faces().list.iter().position(|other| std::ptr::eq(other, face)).unwrap();
        let level = Level::new(&self.bsp).unwrap();
        let chart = level.surface(number).chart()?;
        let slot = chart.styles().iter().position(|&used| used == style)?;
        Some(level.lighting.sample(&chart, slot, chart.lattice.luxel_at(point)).as_dvec3())
    }

    /// The steady light on the floor.
    pub fn floor(&self, x: i32, y: i32) -> DVec3 {
        self.seen([x, y, 2], -DVec3::Z, 0).unwrap_or_default()
    }

    pub fn says(&self, text: &str) -> bool {
        self.baked.diagnostics.iter().any(|diagnostic| diagnostic.message.contains(text))
    }
}

/// Within the rounding to bytes.
#[track_caller]
pub fn is_about(found: DVec3, wanted: [f64; 3]) {
    assert!((found - DVec3::from(wanted)).abs().max_element() <= 1.5, "found {found}, wanted {wanted:?}");
}
