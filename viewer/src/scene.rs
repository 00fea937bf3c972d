//! What both exports draw: faces with their coordinates, textures with their pixels, and entities.

use crate::atlas::Atlas;
use brushwork_common::game::starts_with;
use brushwork_common::surface_properties::{self, SurfaceProperties};
use brushwork_common::{Bsp, Entity, Error, Result};
use glam::{DVec2, DVec3, Vec2, Vec3};
use std::borrow::Cow;

/// Faces may share their edges, so a small file can stand for a vast mesh.
const MOST_CORNERS: usize = 16 << 20;

pub(crate) struct Scene<'a> {
    pub bsp: &'a Bsp,
    pub entities: Vec<Entity>,
    /// For each model, the entity that shows it.
    pub owners: Vec<Option<usize>>,
    /// One for each of the BSP's textures, and a last one for faces that name none.
    pub skins: Vec<Skin<'a>>,
    /// In order of model.
    pub patches: Vec<Patch>,
}

/// A face that is drawn.
#[derive(Clone, Copy)]
pub(crate) struct Patch {
    pub model: usize,
    pub face: usize,
    pub skin: usize,
}

pub(crate) struct Skin<'a> {
    pub name: String,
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

impl<'a> Scene<'a> {
    pub fn new(bsp: &'a Bsp) -> Result<Self> {
        let entities = bsp.parse_entities()?;
        let mut owners = vec![None; bsp.models.len()];
        for (index, entity) in entities.iter().enumerate().rev() {
            let shown = entity.model().filter(|_| !starts_with(entity.classname(), "trigger_"));
            shown.and_then(|model| owners.get_mut(model)).into_iter().for_each(|owner| *owner = Some(index));
        }
        let (mut patches, mut corners) = (vec![], 0);
        for model in (0..owners.len()).filter(|&model| model == 0 || owners[model].is_some()) {
            for face in bsp.models[model].faces.range() {
                let count = bsp.faces[face].surfedges.count as usize;
                corners += count.max(1);
                if corners > MOST_CORNERS {
                    return Err(Error::limit(format!("the faces have over {MOST_CORNERS} corners")));
                }
                let skin = bsp.textures.len().min(bsp.face_texinfo(&bsp.faces[face]).texture as usize);
                patches.extend((count >= 3).then_some(Patch { model, face, skin }));
            }
        }
        let properties = surface_properties::read(bsp)?.into_iter().chain([SurfaceProperties::default()]);
        let skins =
            properties.enumerate().map(|(index, properties)| Skin::new(bsp, index, properties)).collect();
        Ok(Self { bsp, entities, owners, skins, patches })
    }

    /// Where a model's entity puts it.
    pub fn origin(&self, model: usize) -> DVec3 {
        let owner = self.owners[model].filter(|_| model != 0);
        owner.and_then(|owner| self.entities[owner].vector("origin")).unwrap_or_default()
    }

    /// A patch's corners, clockwise from its front.
    pub fn corners(&self, patch: Patch, atlas: &Atlas) -> impl Iterator<Item = Corner> {
        let face = &self.bsp.faces[patch.face];
        let size =
            self.bsp.face_texture(face).map_or(self.skins[patch.skin].size, |own| [own.width, own.height]);
        let size = DVec2::from(size.map(f64::from)).max(DVec2::ONE);
        let texel = move |point| self.bsp.face_texinfo(face).texel(point) / size;
        // Whole repeats change nothing but the precision.
        let repeats = self.bsp.face_points(face).next().map(texel).unwrap_or_default().floor();
        self.bsp.face_points(face).map(move |point| Corner {
            position: point.as_vec3(),
            texture: (texel(point) - repeats).as_vec2().clamp(Vec2::MIN, Vec2::MAX),
            lightmap: atlas.coordinates(patch.face, point),
        })
    }
}

impl<'a> Skin<'a> {
    /// A texture without pixels gets checkers.
    fn new(bsp: &'a Bsp, index: usize, properties: SurfaceProperties) -> Self {
        let texture = bsp.textures.get(index).and_then(Option::as_ref);
        let name = texture.map(|texture| text(&texture.name)).unwrap_or_default();
        match texture.and_then(|texture| Some((texture.mip(0)?, [texture.width, texture.height]))) {
            Some((pixels, size)) => Self { name, size, pixels: pixels.into(), properties },
            None => {
                let checkers = (0..256).map(|at| if (at / 128 + at / 8) % 2 == 0 { 4 } else { 9 });
                Self { name, size: [16; 2], pixels: checkers.collect(), properties }
            }
        }
    }
}

/// A map's bytes as text: UTF-8 if they are that, and Latin-1 if not.
pub(crate) fn text(bytes: &[u8]) -> String {
    str::from_utf8(bytes).map_or_else(|_| bytes.iter().map(|&byte| char::from(byte)).collect(), str::to_owned)
}

/// An entity's keys and values as a JSON object.
pub(crate) fn keys(entity: &Entity) -> serde_json::Value {
    entity.pairs.iter().map(|(key, value)| (text(key), text(value))).collect()
}
