//! What both exports draw: faces with their coordinates, materials with their pixels, and entities.

use crate::atlas::Atlas;
use brushwork_common::material::properties::SurfaceProperties;
use brushwork_common::material::{MaterialKind, surface_properties};
use brushwork_common::text::{starts_with, to_unicode};
use brushwork_common::{Entity, Error, ErrorKind, Level, Material, Result};
use glam::{DVec2, DVec3, Vec2, Vec3};
use serde::{Serialize, Serializer};
use std::borrow::Cow;
use std::collections::BTreeMap;

/// Faces may share their edges, so a small file can stand for a vast mesh.
const MOST_CORNERS: usize = 16 << 20;
/// A texture without pixels gets two by two squares of this side, in two of the palette's greys.
const CHECKER_SIDE: u32 = 8;
const CHECKER_GREYS: [u8; 2] = [4, 9];

pub(crate) struct Exhibit<'a> {
    pub level: &'a Level<'a>,
    /// For each model, the entity that shows it.
    pub owners: Vec<Option<usize>>,
    /// One for each of the level's materials.
    pub skins: Vec<Skin<'a>>,
    /// In order of model.
    pub drawn: Vec<DrawnFace>,
}

#[derive(Clone, Copy)]
pub(crate) struct DrawnFace {
    pub model: usize,
    pub face: usize,
    pub skin: usize,
}

/// A material that is sure to have pixels.
pub(crate) struct Skin<'a> {
    pub material: &'a Material<'a>,
    pub name: Cow<'a, str>,
    pub size: [u32; 2],
    /// Palette indices.
    pub pixels: Cow<'a, [u8]>,
    pub properties: SurfaceProperties,
}

pub(crate) struct Corner {
    /// In its model's space.
    pub position: Vec3,
    pub texture: Vec2,
    pub lightmap: Vec2,
}

impl<'a> Exhibit<'a> {
    pub fn new(level: &'a Level<'a>) -> Result<Self> {
        refuse_unsupported(level)?;
        let mut owners = vec![None; level.bsp.models.len()];
        for (index, entity) in level.entities.iter().enumerate() {
            if let Some(owner) = entity.model().and_then(|model| owners.get_mut(model))
                && !starts_with(entity.classname(), "trigger_")
            {
                owner.get_or_insert(index);
            }
        }
        let (mut drawn, mut corners) = (vec![], 0);
        for model in (0..owners.len()).filter(|&model| model == 0 || owners[model].is_some()) {
            for surface in level.surfaces_of(model) {
                let count = surface.corners().len();
                corners += count.max(1);
                if corners > MOST_CORNERS {
                    return Err(Error::limit(format!("the faces have over {MOST_CORNERS} corners")));
                }
                if count >= 3 && surface.material().kind != MaterialKind::Nodraw {
                    drawn.push(DrawnFace { model, face: surface.number, skin: surface.material_number() });
                }
            }
        }
        let mut properties = surface_properties(level.bsp)?.into_iter();
        let skin = |material| Skin::new(material, properties.next().unwrap_or_default());
        Ok(Self { level, owners, skins: level.materials.iter().map(skin).collect(), drawn })
    }

    /// Where a model's entity puts it.
    pub fn origin(&self, model: usize) -> DVec3 {
        match self.owners[model] {
            Some(owner) if model != 0 => self.level.entities[owner].vector("origin").unwrap_or_default(),
            _ => DVec3::ZERO,
        }
    }

    pub fn normal(&self, drawn: DrawnFace) -> Vec3 {
        self.level.surface(drawn.face).plane().normal.normalize_or(DVec3::Z).as_vec3()
    }

    /// A face's corners, clockwise from its front.
    pub fn corners(&self, drawn: DrawnFace, atlas: &Atlas) -> impl Iterator<Item = Corner> {
        let surface = self.level.surface(drawn.face);
        // Checkers are stretched to the size of the texture that they stand for.
        let size = match &surface.material().texture {
            Some(texture) => [texture.width, texture.height],
            None => self.skins[drawn.skin].size,
        };
        let size = DVec2::from(size.map(f64::from)).max(DVec2::ONE);
        let on_texture = move |point| surface.projection().texel(point) / size;
        // Whole repeats change nothing but the precision.
        let repeats = surface.corners().next().map(on_texture).unwrap_or_default().floor();
        surface.corners().map(move |point| Corner {
            position: point.as_vec3(),
            texture: (on_texture(point) - repeats).as_vec2().clamp(Vec2::MIN, Vec2::MAX),
            lightmap: atlas.coordinates(drawn.face, point),
        })
    }
}

fn refuse_unsupported(level: &Level) -> Result<()> {
    let lacks_colours =
        |material: &Material| material.pixels().is_some_and(|pixels| pixels.palette.is_none());
    let what = if level.bsp.mesh_faces().is_some() {
        "meshes"
    } else if level.bsp.brushes().is_some() {
        "brushes and textures"
    } else if level.game.palette.is_none() && level.materials.iter().any(lacks_colours) {
        "colours"
    } else {
        return Ok(());
    };
    let message = format!("this is a {} BSP, whose {what} cannot be exported", level.game.name);
    Err(Error::new(ErrorKind::Unsupported, message))
}

impl<'a> Skin<'a> {
    fn new(material: &'a Material<'a>, properties: SurfaceProperties) -> Self {
        let (size, pixels) = if let Some(texture) = material.pixels()
            && let Some(pixels) = texture.mip(0)
        {
            ([texture.width, texture.height], pixels.into())
        } else {
            ([2 * CHECKER_SIDE; 2], checkers().into())
        };
        Self { material, name: to_unicode(&material.name), size, pixels, properties }
    }
}

fn checkers() -> Vec<u8> {
    let mut pixels = vec![];
    for y in 0..2 * CHECKER_SIDE {
        for x in 0..2 * CHECKER_SIDE {
            pixels.push(CHECKER_GREYS[usize::from(x / CHECKER_SIDE != y / CHECKER_SIDE)]);
        }
    }
    pixels
}

/// Serialises as an object of an entity's keys and values, with no folder of the mapper's disk in them.
/// Other compilers leave those in the BSP.
pub(crate) struct PublicKeys<'a>(pub &'a Entity);

impl Serialize for PublicKeys<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut entity = self.0.clone();
        entity.remove_folders();
        // Of a key that is repeated, the last value counts.
        let pairs = entity.pairs.iter().map(|(key, value)| (to_unicode(key), to_unicode(value)));
        pairs.collect::<BTreeMap<_, _>>().serialize(serializer)
    }
}
