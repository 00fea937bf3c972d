//! From a map's entities to the brushes of each model.

use super::brush::Brush;
use super::{MapSource, Part};
use crate::survey::boxes::Boxes;
use brushwork_common::map::{Map, MapEntity};
use brushwork_common::math::{self, Bounds};
use brushwork_common::{Entity, Error, Result};
use glam::{DAffine3, DMat3, DVec3};

/// The classes whose brushes join the world.
const WORLD_CLASSES: [&str; 7] = [
    "worldspawn",
    "func_group",
    "func_detail",
    "func_detail_wall",
    "func_detail_fence",
    "func_detail_illusionary",
    "func_illusionary_visblocker",
];

const DEEPEST_INCLUDE: usize = 16;

type Loader<'a> = &'a mut dyn FnMut(&[u8]) -> Result<Map>;

impl MapSource {
    /// `external` reads the map that an `_external_map` key names.
    pub fn new(map: &Map, mut external: impl FnMut(&[u8]) -> Result<Map>) -> Result<Self> {
        let (mut world, mut parts) = (vec![], vec![]);
        for written in &map.entities {
            let mut owner = written.entity.clone();
            if let Some(class) = written.entity.get("_external_map_classname").filter(|_| is_external(&owner))
            {
                owner.set("classname", class);
            }
            let in_world =
                WORLD_CLASSES.iter().any(|class| owner.classname().eq_ignore_ascii_case(class.as_bytes()));
            let mut reader =
                Reader { owner: &owner, in_world, brushes: vec![], pivots: false, external: &mut external };
            reader.read(written, DAffine3::IDENTITY, 0)?;
            let Reader { brushes, pivots, .. } = reader;
            if in_world {
                world.extend(brushes);
            } else if !brushes.is_empty() {
                let pivots = pivots || owner.classname().starts_with(b"rotate_");
                parts.push(Part::new(owner, brushes, pivots));
            }
        }
        parts.insert(0, Part::new(Entity::default(), world, false));
        Ok(Self { parts })
    }
}

impl Part {
    fn new(entity: Entity, brushes: Vec<Brush>, pivots: bool) -> Self {
        Self { entity, near: Boxes::new(brushes.iter().map(|brush| brush.bounds)), brushes, pivots }
    }

    pub(super) fn bounds(&self) -> Bounds {
        self.brushes.iter().fold(Bounds::EMPTY, |bounds, brush| bounds.union(&brush.bounds))
    }
}

struct Reader<'a> {
    owner: &'a Entity,
    in_world: bool,
    brushes: Vec<Brush>,
    /// Whether there is an origin brush.
    pivots: bool,
    external: Loader<'a>,
}

impl Reader<'_> {
    fn read(&mut self, written: &MapEntity, motion: DAffine3, depth: usize) -> Result<()> {
        for brush in &written.brushes {
            if brush.faces.iter().any(|face| face.bare_texture().eq_ignore_ascii_case(b"origin")) {
                self.pivots = true;
            } else if let Some(shape) = brush.shape(&mut vec![])? {
                self.brushes.push(Brush::new(brush, &shape, self.owner, self.in_world, motion));
            }
        }
        let entity = &written.entity;
        let Some(name) = entity.get("_external_map").filter(|_| is_external(entity)) else { return Ok(()) };
        if depth == DEEPEST_INCLUDE {
            return Err(Error::limit(format!("external map {name} includes itself")).at_line(entity.line));
        }
        let motion = motion * placement(entity);
        (self.external)(name)?.entities.iter().try_for_each(|inner| self.read(inner, motion, depth + 1))
    }
}

fn is_external(entity: &Entity) -> bool {
    entity.classname().eq_ignore_ascii_case(b"misc_external_map")
}

/// Scaled, then rolled, pitched and yawed, then moved.
fn placement(entity: &Entity) -> DAffine3 {
    let yaw = DVec3::Y * entity.number("_external_map_angle").unwrap_or(0.0);
    let angles = entity.vector("_external_map_angles").filter(|&angles| angles != DVec3::ZERO).unwrap_or(yaw);
    let scale = match entity.numbers("_external_map_scale").collect::<Vec<_>>()[..] {
        [x, y, z, ..] => DVec3::new(x, y, z),
        [all, ..] => DVec3::splat(all),
        [] => DVec3::ONE,
    };
    let (forward, level_left) = (math::direction(angles.y, -angles.x), math::direction(angles.y + 90.0, 0.0));
    let (sin, cos) = math::sin_cos_degrees(angles.z);
    let left = level_left * cos + forward.cross(level_left) * sin;
    let turn = DMat3::from_cols(forward, left, forward.cross(left));
    DAffine3::from_mat3_translation(
        turn * DMat3::from_diagonal(scale),
        entity.vector("origin").unwrap_or_default(),
    )
}
