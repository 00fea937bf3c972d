//! The keys with which an entity says how its brushes, patches or model are drawn and lit.

use super::terrain::IndexMap;
use brushwork_common::Entity;
use glam::DVec3;

/// How far the triangles of a patch may stray from its curves, in units.
const PATCH_TOLERANCE: f64 = 8.0;

#[derive(Debug)]
pub(super) struct Group {
    /// Its entity's place in the map.
    pub entity: u32,
    pub cast_shadows: i32,
    pub receive_shadows: i32,
    pub sample_size: Option<f64>,
    pub lightmap_scale: f64,
    pub shade_angle: Option<f64>,
    pub ambient: DVec3,
    /// Whether its patches are drawn as triangles.
    pub patch_meta: bool,
    pub patch_tolerance: f64,
    /// The paint of a copy of each opaque surface.
    pub cel: Option<u32>,
    pub terrain: Option<IndexMap>,
}

impl Group {
    /// A model that is baked into a brush entity follows its `host`'s shadow keys, if it has none.
    pub fn new(keys: &Entity, entity: usize, host: Option<&Group>, is_in_world: bool) -> Self {
        let positive = |names: &[&str]| number(keys, names).filter(|&value| value > 0.0);
        let shadows =
            host.map_or([i32::from(is_in_world), 1], |host| [host.cast_shadows, host.receive_shadows]);
        let colour = keys.vector("_color").filter(|&colour| colour != DVec3::ZERO).unwrap_or(DVec3::ONE);
        let quality = positive(&["_patchQuality", "patchQuality"]).unwrap_or(1.0);
        Self {
            entity: entity as u32,
            cast_shadows: number(keys, &["_castShadows", "_cs"]).map_or(shadows[0], |group| group as i32),
            receive_shadows: number(keys, &["_receiveShadows", "_rs"])
                .map_or(shadows[1], |group| group as i32),
            sample_size: positive(&["_lightmapSampleSize", "_sampleSize", "_ss"]),
            lightmap_scale: positive(&["lightmapScale", "_lightmapScale", "_ls"]).unwrap_or(1.0),
            shade_angle: positive(&["_shadeAngle", "_smoothNormals", "_sn", "_sa", "_smooth"]),
            ambient: colour * number(keys, &["_ambient", "ambient"]).unwrap_or(0.0),
            patch_meta: positive(&["_patchMeta", "patchMeta"]).is_some(),
            patch_tolerance: positive(&["_patchSubdivide", "patchSubdivide"])
                .unwrap_or(PATCH_TOLERANCE / quality),
            cel: None,
            terrain: None,
        }
    }
}

/// The value of the first of some keys that is given. Quake III ignores their letter case.
pub(super) fn value<'a>(keys: &'a Entity, names: &[&str]) -> Option<&'a [u8]> {
    let named =
        |name: &&str| keys.pairs.iter().rev().find(|(key, _)| key.eq_ignore_ascii_case(name.as_bytes()));
    names.iter().filter_map(named).map(|(_, value)| value.trim_ascii()).find(|value| !value.is_empty())
}

pub(super) fn numbers(keys: &Entity, names: &[&str]) -> Vec<f64> {
    Entity::numbers_in(value(keys, names).unwrap_or_default()).collect()
}

pub(super) fn number(keys: &Entity, names: &[&str]) -> Option<f64> {
    Entity::numbers_in(value(keys, names)?).next()
}

/// Three numbers, or one that stands for all three.
pub(super) fn triple(keys: &Entity, names: &[&str]) -> Option<DVec3> {
    match numbers(keys, names)[..] {
        [x, y, z, ..] => Some(DVec3::new(x, y, z)),
        [all, ..] => Some(DVec3::splat(all)),
        [] => None,
    }
}

pub(super) fn is_on(keys: &Entity, names: &[&str]) -> bool {
    number(keys, names).is_some_and(|on| on != 0.0)
}
