//! What a BSP holds.

use crate::limits::{self, Engine, Limit};
use brushwork_common::bsp::LUMP_NAMES;
use brushwork_common::surface_properties::{self, SurfaceProperties};
use brushwork_common::{Bsp, Result};
use serde::Serialize;
use std::collections::BTreeMap;

/// The outcome of [`info`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Info {
    /// `BSP29`, `BSP2` or `2PSB`.
    pub format: &'static str,
    /// The size of the file.
    pub bytes: usize,
    /// The level's name: worldspawn's `message`.
    pub title: Option<String>,
    /// The world's lowest and highest corner.
    pub bounds: [[f64; 3]; 2],
    /// The standard lumps, then those of BSPX.
    pub lumps: Vec<Lump>,
    /// How much of each limit is used.
    pub limits: Vec<Limit>,
    /// Which engines can load the map.
    pub engines: Vec<Engine>,
    /// In the order of the file.
    pub textures: Vec<TextureUse>,
    /// How many entities there are of each class.
    pub entities: BTreeMap<String, usize>,
}

/// One part of the file.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Lump {
    /// Standard lumps are named in lower case.
    pub name: String,
    /// How many records it has, if it is made of them.
    pub count: Option<usize>,
    /// Its size.
    pub bytes: usize,
}

/// One entry of the texture lump.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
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

/// Describes a BSP. `file` is the bytes that it was read from.
pub fn info(bsp: &Bsp, file: &[u8]) -> Result<Info> {
    let entities = bsp.parse_entities()?;
    let mut classes = BTreeMap::new();
    entities.iter().for_each(|entity| *classes.entry(entity.classname().to_string()).or_default() += 1);
    let limits = limits::limits(bsp, &entities);
    let world = bsp.models[0].bounds.grown(1.0);
    Ok(Info {
        format: bsp.format.name(),
        bytes: file.len(),
        title: entities.first().and_then(|world| world.get("message")).map(ToString::to_string),
        bounds: [world.min, world.max].map(|corner| corner.round().to_array()),
        lumps: lumps(bsp, file, entities.len())?,
        engines: limits::engines(&limits),
        limits,
        textures: textures(bsp)?,
        entities: classes,
    })
}

fn lumps(bsp: &Bsp, file: &[u8], entities: usize) -> Result<Vec<Lump>> {
    let count = |name| match name {
        "entities" => Some(entities),
        "planes" => Some(bsp.planes.len()),
        "textures" => Some(bsp.textures.len()),
        "vertices" => Some(bsp.vertices.len()),
        "nodes" => Some(bsp.nodes.len()),
        "texinfo" => Some(bsp.texinfo.len()),
        "faces" => Some(bsp.faces.len()),
        "clipnodes" => Some(bsp.clipnodes.len()),
        "leafs" => Some(bsp.leafs.len()),
        "marksurfaces" => Some(bsp.marksurfaces.len()),
        "edges" => Some(bsp.edges.len()),
        "surfedges" => Some(bsp.surfedges.len()),
        "models" => Some(bsp.models.len()),
        _ => None,
    };
    let standard = LUMP_NAMES.into_iter().zip(Bsp::lump_ranges(file)?);
    let standard =
        standard.map(|(name, range)| Lump { name: name.into(), count: count(name), bytes: range.len() });
    let extra =
        bsp.bspx.iter().map(|(name, data)| Lump { name: name.to_string(), count: None, bytes: data.len() });
    Ok(standard.chain(extra).collect())
}

fn textures(bsp: &Bsp) -> Result<Vec<TextureUse>> {
    let missing = Default::default();
    let textures = bsp.textures.iter().map(|texture| texture.as_ref().unwrap_or(&missing));
    let entries = textures.zip(surface_properties::read(bsp)?).map(|(texture, surface)| TextureUse {
        name: texture.name.to_string(),
        width: texture.width,
        height: texture.height,
        embedded: !texture.pixels.is_empty(),
        faces: 0,
        surface,
    });
    let mut entries: Vec<_> = entries.collect();
    for face in &bsp.faces {
        if let Some(entry) = entries.get_mut(bsp.face_texinfo(face).texture as usize) {
            entry.faces += 1;
        }
    }
    Ok(entries)
}
