//! The level as lighting needs it: models with their keys, faces with their neighbours, and space.

pub(crate) mod mesh;
pub(crate) mod models;
pub(crate) mod pvs;
pub(crate) mod solids;
pub(crate) mod texels;

use crate::box3::Box3;
use crate::games::LightRules;
use crate::polygon;
use crate::settings::world_flags;
use crate::styles::SwitchedStyles;
use brushwork_common::files::side_files::SurfaceFlags;
use brushwork_common::game::Contents;
use brushwork_common::light_keys::WorldKeys;
use brushwork_common::material::MaterialKind;
use brushwork_common::{Entity, Game, Level, Material};
use glam::{Vec3A, Vec4};
use mesh::MeshFace;
use models::PlacedModel;
use pvs::{Pvs, Zone};
use solids::{SolidTree, Walls};
use std::sync::OnceLock;

pub(crate) struct LightScene<'a> {
    pub level: &'a Level<'a>,
    pub rules: LightRules,
    pub world: WorldKeys,
    pub models: Vec<PlacedModel>,
    /// One for each of the level's surfaces.
    pub faces: Vec<MeshFace>,
    pub solids: SolidTree,
    pub pvs: Pvs,
    /// What qbsp copied from worldspawn to the faces of its brushes.
    world_flags: SurfaceFlags,
    /// One for each material, worked out when it is first wanted.
    mean_colours: Vec<OnceLock<Vec3A>>,
    /// For each material, the one whose mean colour it shares.
    first_of_texture: Vec<usize>,
}

impl<'a> LightScene<'a> {
    pub fn new(
        level: &'a Level<'a>,
        rules: LightRules,
        world: WorldKeys,
        entities: &[Entity],
        styles: &SwitchedStyles,
    ) -> Self {
        let models = models::all(level, &rules, &world, entities, styles);
        let (faces, pvs) = rayon::join(|| mesh::faces(level, &models, world.phong), || Pvs::new(level));
        let solids = SolidTree::new(level, &models);
        let mean_colours = vec![OnceLock::new(); level.materials.len()];
        Self {
            level,
            rules,
            world,
            models,
            faces,
            solids,
            pvs,
            world_flags: world_flags(entities),
            mean_colours,
            first_of_texture: texels::first_of_each_texture(level),
        }
    }

    pub fn flags(&self, face: usize) -> &SurfaceFlags {
        self.level.surface(face).flags()
    }

    /// A value in a face's flags, unless that only repeats a key of worldspawn, which an option may overrule.
    pub fn own_flag(&self, face: usize, value_in: impl Fn(&SurfaceFlags) -> Option<f32>) -> Option<f32> {
        let value = value_in(self.flags(face));
        if value == value_in(&self.world_flags) { None } else { value }
    }

    pub fn material(&self, face: usize) -> &Material<'a> {
        self.level.surface(face).material()
    }

    /// The model that a face belongs to, or the world if none claims it.
    pub fn model_of(&self, face: usize) -> &PlacedModel {
        &self.models[self.faces[face].model.unwrap_or(0) as usize]
    }

    pub fn channels(&self, face: usize) -> u32 {
        self.flags(face).object_channel_mask.map_or(self.model_of(face).channels, |mask| mask as u32)
    }

    /// Whether a face takes the least light only.
    pub fn ignores_light(&self, face: usize) -> bool {
        self.model_of(face).brush_keys.ignores_light || self.flags(face).light_ignore
    }

    pub fn is_liquid(&self, face: usize) -> bool {
        self.material(face).kind == MaterialKind::Liquid
    }

    /// How much light a face stops by its material alone, from 0 to 1.
    pub fn opacity(&self, face: usize) -> f32 {
        if self.rules.is_quake_2() && !self.is_fence(face) { self.material(face).alpha } else { 1.0 }
    }

    /// Whether suns shine from a face.
    pub fn is_sky(&self, face: usize) -> bool {
        let must_glow = self.rules.keys.arghrad && self.rules.is_quake_2();
        self.material(face).kind == MaterialKind::Sky && (!must_glow || self.material(face).emission != 0.0)
    }

    pub fn is_fence(&self, face: usize) -> bool {
        self.material(face).kind == MaterialKind::Fence
    }

    /// Whether a face is a liquid's surface as it is seen from inside.
    pub fn is_underside_of_liquid(&self, number: usize) -> bool {
        const JUST_IN_FRONT: f32 = 0.05;
        if !self.is_liquid(number) {
            return false;
        }
        let face = &self.faces[number];
        let front = polygon::area_and_centroid(&face.outline()).1 + face.normal * JUST_IN_FRONT;
        let tree = self.level.bsp.hull(face.model.unwrap_or(0) as usize, Game::POINT_HULL);
        tree.contents_at((front - self.model_of(number).offset).as_dvec3()) != Contents::EMPTY
    }

    /// A face's colour at a point from 0 to 1, or `None` in a fence's hole.
    pub fn texel(&self, face: usize, at: Vec3A) -> Option<Vec3A> {
        let surface = self.level.surface(face);
        let in_model = (at - self.model_of(face).offset).extend(1.0);
        let texel = surface.projection().axes.map(|axis| texel_along(axis.into(), in_model));
        texels::at(surface.material(), texel.into())
    }

    /// The mean colour of a face's texture from 0 to 1.
    pub fn mean_colour(&self, face: usize) -> Vec3A {
        let surface = self.level.surface(face);
        let mean = || texels::deepened(texels::mean(surface.material()), self.rules.keys.saturation_boost);
        *self.mean_colours[self.first_of_texture[surface.material_number()]].get_or_init(mean)
    }

    pub fn leaf_at(&self, point: Vec3A) -> u32 {
        self.level.bsp.leaf_at(point.as_dvec3()) as u32
    }

    pub fn zone_at(&self, point: Vec3A) -> Zone {
        self.pvs.zone_of(self.leaf_at(point))
    }

    /// What buries a sample of one model in a box.
    pub fn walls_around(&self, model: usize, centre: Vec3A, half: Vec3A) -> Walls {
        self.solids.walls_around(&self.models, model, centre, half)
    }

    /// A place for a probe at or just beside a point, unless that is in the world or in a model that shades all.
    pub fn open_place_at(&self, point: Vec3A) -> Option<Vec3A> {
        solids::at_and_around(point, solids::NUDGE)
            .find(|&at| self.walls_around(0, at, Vec3A::ZERO).is_empty())
    }

    /// The box around all of the world's faces.
    pub fn bounds(&self) -> Box3 {
        let faces = &self.faces[self.models[0].faces.clone()];
        Box3::of(faces.iter().flat_map(|face| &face.corners).map(|corner| corner.at.into()))
    }
}

/// The sum is spelled out, since `Vec4::dot` adds in one order on x86 and in another on ARM.
fn texel_along(axis: Vec4, point: Vec4) -> i32 {
    let [x, y, z, offset] = (axis * point).to_array();
    ((x + z) + (y + offset)).floor() as i32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_point_on_a_texels_edge_rounds_alike_on_every_processor() {
        // Adding x and y first would lose the step below 4096, and give texel 0.
        let point = Vec4::new(4096.0, -1e-4, -4096.0, 1.0);
        assert_eq!(texel_along(Vec4::new(1.0, 1.0, 1.0, 0.0), point), -1);
    }
}
