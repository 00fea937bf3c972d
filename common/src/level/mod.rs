//! What a compiled map means, in any game: its surfaces, their materials, and where their light is.
//!
//! The tree, [`Visibility`](crate::bsp::Visibility) and [`Collision`](crate::bsp::Collision) already answer
//! for every game, and are reached through [`Level::bsp`].

mod chart;
mod fog;
mod lighting;
mod look;
mod pages;
mod pixels;
mod shaders;
mod side_data;
mod skybox;
mod surface;

pub use chart::{Chart, Lattice};
pub use fog::Haze;
pub use lighting::Lighting;
pub use look::{Look, PLAIN_LUXEL, is_volume};
pub use side_data::SideData;
pub use skybox::Skybox;
pub use surface::Surface;

use crate::bsp::{DecoupledLightmap, PLAIN_SHIFT, ScaledLightmap, StyleList};
use crate::files::shaders::Image;
use crate::files::side_files::{LeafFlags, SurfaceFlags};
use crate::material::script::ShaderScript;
use crate::{Bsp, Entity, Game, Material, Result};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// A BSP with its meaning resolved.
pub struct Level<'a> {
    /// The records.
    pub bsp: &'a Bsp,
    /// Their game.
    pub game: &'static Game,
    /// In the order of the entity lump.
    pub entities: Vec<Entity>,
    /// One for each of the BSP's textures, and a last one for faces that name none.
    pub materials: Vec<Material<'a>>,
    /// Its luxels.
    pub lighting: Lighting<'a>,
    /// What sky faces show in place of their textures; see [`Level::find_skybox`].
    pub skybox: Option<Arc<Skybox>>,
    /// The shader of each of a Quake III BSP's fogs; see [`Level::find_scripts`].
    pub fog_scripts: Vec<Arc<ShaderScript>>,
    /// The lightmaps of a Quake III BSP that holds none; see [`Level::find_pages`].
    pub external_pages: Vec<Arc<Image>>,
    /// What its shaders draw, by the names that they use.
    images: FxHashMap<String, Arc<Image>>,
    /// By face: the first model that has it.
    face_models: Vec<Option<u32>>,
    /// By texinfo. May be empty.
    surface_flags: Vec<SurfaceFlags>,
    no_flags: SurfaceFlags,
    /// By leaf. May be empty.
    leaf_flags: Vec<LeafFlags>,
    /// By face.
    decoupled: Option<Vec<Option<DecoupledLightmap>>>,
    scaled: Option<Vec<ScaledLightmap>>,
    listed_styles: Option<Vec<StyleList>>,
}

impl<'a> Level<'a> {
    /// A level from the BSP alone. Fails only if its entity lump is malformed.
    pub fn new(bsp: &'a Bsp) -> Result<Self> {
        Self::with(bsp, SideData::default())
    }

    /// A level from a BSP and what lies beside it.
    pub fn with(bsp: &'a Bsp, side: SideData) -> Result<Self> {
        let entities = match side.entities {
            Some(entities) => entities,
            None => bsp.parse_entities()?,
        };
        let mut face_models = vec![None; bsp.faces.count()];
        for (number, model) in bsp.models.iter().enumerate().rev() {
            face_models[model.faces.range()].fill(Some(number as u32));
        }
        Ok(Self {
            bsp,
            game: bsp.game,
            scaled: bsp.scaled_lightmaps(entities.first()),
            listed_styles: bsp.listed_styles(),
            entities,
            materials: Material::all_of(bsp),
            lighting: Lighting::new(bsp, side.colour),
            skybox: bsp.game.drawing.default_skybox.map(|_| Arc::new(Skybox::plain())),
            fog_scripts: vec![],
            external_pages: vec![],
            images: FxHashMap::default(),
            face_models,
            surface_flags: side.surface_flags,
            no_flags: SurfaceFlags::default(),
            leaf_flags: side.leaf_flags,
            decoupled: bsp.decoupled_lightmaps(),
        })
    }

    /// The face of this number.
    #[inline]
    pub fn surface(&self, number: usize) -> Surface<'_> {
        Surface::new(self, number)
    }

    /// Every face, in order.
    pub fn surfaces(&self) -> impl ExactSizeIterator<Item = Surface<'_>> + Clone {
        (0..self.surface_count()).map(|number| self.surface(number))
    }

    /// The faces of one model.
    pub fn surfaces_of(&self, model: usize) -> impl ExactSizeIterator<Item = Surface<'_>> + Clone {
        self.bsp.models[model].faces.range().map(|number| self.surface(number))
    }

    /// How many faces there are.
    #[inline]
    pub fn surface_count(&self) -> usize {
        self.face_models.len()
    }

    /// The faces that a leaf draws, by number.
    #[inline]
    pub fn marked_by(&self, leaf: usize) -> &'a [u32] {
        &self.bsp.marksurfaces[self.bsp.leafs[leaf].marksurfaces.range()]
    }

    /// The corners that polygons share; see [`Surface::vertex_numbers`].
    #[inline]
    pub fn vertices(&self) -> &'a [glam::Vec3] {
        &self.bsp.edge_faces().vertices
    }

    /// What fills a leaf, in as much detail as is known.
    #[inline]
    pub fn leaf_flags(&self, leaf: usize) -> LeafFlags {
        self.leaf_flags.get(leaf).copied().unwrap_or(self.bsp.leafs[leaf].contents.into())
    }

    /// The place in [`Level::materials`] of the texture that a mapper means by a name.
    pub fn material_named(&self, name: &[u8]) -> Option<usize> {
        self.materials.iter().position(|material| !material.name.is_empty() && material.is_named(name))
    }

    /// Whether some lightmaps have a size and a projection of their own.
    pub fn has_decoupled_lightmaps(&self) -> bool {
        self.decoupled.is_some()
    }

    /// Whether some lightmaps follow their texture with luxels of another size than the usual.
    pub fn has_scaled_lightmaps(&self) -> bool {
        self.scaled.iter().flatten().any(|face| face.shift != PLAIN_SHIFT && face.start.is_some())
    }

    /// Whether some of those have no ordinary ones beside them, for the engines that know no other size.
    pub fn has_only_scaled_lightmaps(&self) -> bool {
        let mut faces = self.scaled.iter().flatten().zip(&self.bsp.edge_faces().list);
        faces.any(|(scaled, face)| {
            scaled.shift != PLAIN_SHIFT
                && scaled.start.is_some()
                && face.lightmap.is_none_or(|own| Some(own) == scaled.start)
        })
    }
}
