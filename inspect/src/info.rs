//! What a BSP holds.

use crate::limits::{self, Engine, Limit};
use crate::survey::true_bounds;
use brushwork_common::bsp::Lump;
use brushwork_common::material::{self, properties::SurfaceProperties};
use brushwork_common::{Level, Result, provenance, text};
use serde::Serialize;
use std::collections::BTreeMap;

/// The outcome of [`info`].
#[derive(Clone, Debug, Serialize)]
pub struct Info {
    /// The game that the map is for.
    pub game: &'static str,
    /// The name of its encoding, such as `BSP29`.
    pub format: &'static str,
    /// The size of the file.
    pub bytes: usize,
    /// The level's name: worldspawn's `message`.
    pub title: Option<String>,
    /// The version and settings of each of our stages that shaped it.
    pub built_with: Vec<provenance::StageRun>,
    /// The world's lowest and highest corner.
    pub bounds: [[f64; 3]; 2],
    /// The standard lumps, then those of BSPX.
    pub lumps: Vec<LumpUse>,
    /// How much of each limit is used.
    pub limits: Vec<Limit>,
    /// Which engines can load the map.
    pub engines: Vec<Engine>,
    /// In the order of the file. An entry that differs from an earlier one in alignment alone is added to that.
    pub textures: Vec<TextureUse>,
    /// How many entities there are of each class.
    pub entities: BTreeMap<String, usize>,
}

/// One part of the file.
#[derive(Clone, Debug, Serialize)]
pub struct LumpUse {
    /// Standard lumps are named in lower case.
    pub name: String,
    /// How many records it has, if it is made of them.
    pub count: Option<usize>,
    /// Its size.
    pub bytes: usize,
}

/// One entry of the texture lump.
#[derive(Clone, Debug, Serialize)]
pub struct TextureUse {
    /// Empty if the entry is.
    pub name: String,
    /// Texels across.
    pub width: u32,
    /// Texels down.
    pub height: u32,
    /// Whether the file holds its pixels.
    pub embedded: bool,
    /// How many faces show it.
    pub faces: usize,
    /// Its `surfaceparm`s.
    pub surface: SurfaceProperties,
}

/// Describes a level. `file` is the bytes that its BSP was read from.
pub fn info(level: &Level, file: &[u8]) -> Result<Info> {
    let mut classes = BTreeMap::new();
    for entity in &level.entities {
        *classes.entry(entity.classname().to_string()).or_default() += 1;
    }
    let limits = limits::limits(level);
    let (engines, world) = (limits::engines(level.game, &limits), true_bounds(level.bsp, 0));
    let title = level.entities.first().and_then(|world| world.get("message"));
    Ok(Info {
        game: level.game.name,
        format: level.bsp.format.name(),
        bytes: file.len(),
        title: title.map(|title| text::to_unicode(title).into_owned()),
        built_with: provenance::read(level.bsp)?,
        bounds: [world.min, world.max].map(|corner| corner.round().to_array()),
        lumps: lumps(level, file)?,
        limits,
        engines,
        textures: textures(level)?,
        entities: classes,
    })
}

fn lumps(level: &Level, file: &[u8]) -> Result<Vec<LumpUse>> {
    let mut lumps = vec![];
    for size in level.bsp.lump_sizes(file)? {
        let count = if size.lump == Lump::Entities { Some(level.entities.len()) } else { size.records };
        lumps.push(LumpUse { name: size.lump.name(), count, bytes: size.bytes });
    }
    for (name, data) in &level.bsp.bspx {
        lumps.push(LumpUse { name: name.to_string(), count: None, bytes: data.len() });
    }
    Ok(lumps)
}

fn textures(level: &Level) -> Result<Vec<TextureUse>> {
    let mut faces = vec![0; level.materials.len()];
    for surface in level.surfaces() {
        faces[surface.material_number()] += 1;
    }
    let (mut entries, mut listed) = (Vec::<TextureUse>::new(), BTreeMap::new());
    let properties = material::surface_properties(level.bsp)?;
    for ((material, surface), faces) in level.materials.iter().zip(properties).zip(faces) {
        let texture = material.texture.as_deref();
        if level.bsp.embedded_textures().is_empty() && !material.name.is_empty() {
            let key = (&material.name, surface.content_flags, surface.surface_flags);
            let first = *listed.entry(key).or_insert(entries.len());
            if let Some(earlier) = entries.get_mut(first) {
                earlier.faces += faces;
                continue;
            }
        }
        entries.push(TextureUse {
            name: material.name.to_string(),
            width: texture.map_or(0, |texture| texture.width),
            height: texture.map_or(0, |texture| texture.height),
            embedded: material.pixels().is_some(),
            faces,
            surface,
        });
    }
    Ok(entries)
}
