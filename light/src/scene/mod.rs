//! The map as lighting needs it: models with their keys, faces with their neighbours, and space.

pub(crate) mod frame;
pub(crate) mod pvs;
pub(crate) mod solids;
pub(crate) mod surfaces;

use crate::Input;
use crate::keys::{ModelKeys, Table, WorldKeys};
use crate::lanes::Box3;
use crate::styles::Switches;
use brushwork_common::side_files::SurfaceFlags;
use brushwork_common::{Bsp, Entity};
use bstr::BStr;
use glam::Vec3A;
use pvs::Pvs;
use solids::Solids;
use surfaces::Surface;

pub(crate) const DEFAULT_CHANNEL: u32 = 1;

pub(crate) struct Model {
    pub keys: ModelKeys,
    pub offset: Vec3A,
    pub bounds: Box3,
    /// Whether it shades everything, as the world does.
    pub shades_all: bool,
    /// The style that switches its shadow off.
    pub switch: Option<u8>,
}

pub(crate) struct Scene<'a> {
    pub bsp: &'a Bsp,
    pub world: WorldKeys,
    pub models: Vec<Model>,
    /// One for each face.
    pub surfaces: Vec<Surface>,
    pub solids: Solids,
    pub pvs: Pvs,
    flags: &'a [SurfaceFlags],
    no_flags: SurfaceFlags,
}

impl<'a> Scene<'a> {
    pub fn new(
        bsp: &'a Bsp,
        input: Input<'a>,
        world: WorldKeys,
        entities: &[Entity],
        switches: &Switches,
    ) -> Self {
        let models = models(bsp, &world, entities, switches);
        let mut scene = Self {
            solids: Solids::new(bsp, input.leaf_flags, &models),
            flags: input.surface_flags,
            no_flags: SurfaceFlags::default(),
            surfaces: vec![],
            pvs: Pvs::default(),
            bsp,
            world,
            models,
        };
        (scene.surfaces, scene.pvs) = rayon::join(|| surfaces::all(&scene), || Pvs::new(bsp));
        scene
    }

    pub fn flags(&self, face: usize) -> &SurfaceFlags {
        self.flags.get(self.bsp.faces[face].texinfo as usize).unwrap_or(&self.no_flags)
    }

    pub fn texture_name(&self, face: usize) -> &BStr {
        self.bsp.face_texture_name(&self.bsp.faces[face])
    }

    /// The model that a face belongs to, or the world if none claims it.
    pub fn model_of(&self, face: usize) -> &Model {
        &self.models[self.surfaces[face].model.unwrap_or(0) as usize]
    }

    pub fn channels(&self, face: usize) -> u32 {
        self.flags(face).object_channel_mask.map_or(self.model_of(face).keys.channels, |mask| mask as u32)
    }

    pub fn is_liquid(&self, face: usize) -> bool {
        self.texture_name(face).starts_with(b"*")
    }

    pub fn has_lightmap(&self, face: usize) -> bool {
        let (surface, name) = (&self.surfaces[face], self.texture_name(face));
        let unseen = name.eq_ignore_ascii_case(b"trigger") || name.eq_ignore_ascii_case(b"skip");
        let special = self.bsp.face_texinfo(&self.bsp.faces[face]).is_special();
        surface.model.is_some() && !surface.corners.is_empty() && !unseen && !special
    }
}

fn models(bsp: &Bsp, world: &WorldKeys, entities: &[Entity], switches: &Switches) -> Vec<Model> {
    let defaults = ModelKeys::defaults();
    let mut owners = vec![None; bsp.models.len()];
    for entity in entities.iter().rev() {
        if let Some(owner) =
            entity.model().filter(|&number| number > 0).and_then(|number| owners.get_mut(number))
        {
            *owner = Some(entity);
        }
    }
    let model = |(number, owner): (usize, Option<&Entity>)| {
        let keys = match owner {
            Some(entity) => defaults.with(entity),
            None => ModelKeys { shadow: number == 0, phong_angle: world.phong_angle, ..defaults.clone() },
        };
        let switch = owner.and_then(|entity| switches.of_shadow(entity, &keys));
        let stored = bsp.models[number].bounds;
        let bounds =
            Box3 { min: stored.min.as_vec3a() + keys.origin, max: stored.max.as_vec3a() + keys.origin };
        Model {
            offset: keys.origin,
            bounds: bounds.grown(1.0),
            shades_all: keys.shadow && switch.is_none(),
            switch,
            keys,
        }
    };
    owners.into_iter().enumerate().map(model).collect()
}
