//! What both exports draw: faces with their coordinates, materials with their pixels, and entities.

pub(crate) mod image_file;

use crate::atlas::Atlas;
use crate::wardrobe::{Skin, Swatch, Wardrobe};
use brushwork_common::files::shaders::Image;
use brushwork_common::material::properties::SurfaceProperties;
use brushwork_common::material::{MaterialKind, surface_properties};
use brushwork_common::text::to_unicode;
use brushwork_common::{Entity, Error, Level, Result};
use brushwork_render::scenery::Scenery;
use glam::{DVec2, DVec3, Vec2, Vec3};
use serde::{Serialize, Serializer};
use std::collections::BTreeMap;
use std::sync::Arc;

/// Faces may share their edges, so a small file can stand for a vast mesh.
const MOST_CORNERS: usize = 16 << 20;

pub(crate) struct Exhibit<'a> {
    pub level: &'a Level<'a>,
    /// For each model, the entity that shows it.
    pub owners: Vec<Option<usize>>,
    pub swatches: Vec<Swatch<'a>>,
    /// Those of the drawn faces.
    pub skins: Vec<Skin<'a>>,
    /// In place of those two, if the faces are meshes. A face's skin is then its recipe.
    pub scenery: Option<Scenery>,
    /// By material.
    pub properties: Vec<SurfaceProperties>,
    /// In order of model.
    pub drawn: Vec<DrawnFace>,
}

#[derive(Clone, Copy)]
pub(crate) struct DrawnFace {
    pub model: usize,
    pub face: usize,
    pub skin: usize,
}

pub(crate) struct Corner {
    /// In its model's space.
    pub position: Vec3,
    pub texture: Vec2,
    pub lightmap: Vec2,
}

impl<'a> Exhibit<'a> {
    pub fn new(level: &'a Level<'a>) -> Result<Self> {
        let mut owners = vec![None; level.bsp.models.len()];
        for (index, entity) in level.entities.iter().enumerate() {
            if let Some(owner) = entity.model().and_then(|model| owners.get_mut(model))
                && level.shows_model(entity)
            {
                owner.get_or_insert(index);
            }
        }
        let (scenery, properties) = (Scenery::new(level)?, surface_properties(level.bsp)?);
        let (mut wardrobe, mut drawn, mut corners) = (Wardrobe::new(level, &properties), vec![], 0);
        for model in (0..owners.len()).filter(|&model| model == 0 || owners[model].is_some()) {
            let owner = owners[model].filter(|_| model != 0).map(|owner| &level.entities[owner]);
            for surface in level.surfaces_of(model) {
                let piece = scenery.as_ref().and_then(|scenery| scenery.pieces[surface.number].as_ref());
                let count = piece
                    .map_or(surface.corners().len(), |piece| piece.corners.len().max(piece.indices.len()));
                corners += count.max(1);
                if corners > MOST_CORNERS {
                    return Err(Error::limit(format!("the faces have over {MOST_CORNERS} corners")));
                }
                if count >= 3 && surface.material().kind != MaterialKind::Nodraw {
                    let skin = piece.map_or_else(
                        || wardrobe.skin_for(surface.material_number(), owner),
                        |piece| piece.recipe,
                    );
                    drawn.push(DrawnFace { model, face: surface.number, skin });
                }
            }
        }
        let Wardrobe { swatches, skins, .. } = wardrobe;
        Ok(Self { level, owners, swatches, skins, scenery, properties, drawn })
    }

    /// What the shaders of its meshes show.
    pub fn images(&self) -> &[Arc<Image>] {
        self.scenery.as_ref().map_or(&[], |scenery| &scenery.images)
    }

    /// Whether light has run.
    pub fn is_lit(&self) -> bool {
        self.scenery.as_ref().map_or(!self.level.lighting.is_empty(), |scenery| scenery.is_lit)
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
        let size = DVec2::from(self.swatches[self.skins[drawn.skin].swatch].span().map(f64::from));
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
