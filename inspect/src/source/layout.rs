//! From a map's entities to the brushes of each model.

use super::SourceRules;
use super::brush::SourceBrush;
use super::flagged::FlagReader;
use super::meaning::{BrushMeaning, Owner};
use super::patches::SourcePatch;
use super::props::Props;
use super::scripted::ScriptReader;
use crate::survey::boxes::Boxes;
use brushwork_common::game::{QUAKE_2, QUAKE_3};
use brushwork_common::map::{Map, MapEntity, Regions};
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

/// A map as a compiler should lay it out.
pub(super) struct Layout {
    /// The world, then each entity that goes into the BSP.
    pub parts: Vec<Part>,
    /// The entities whose brushes joined the world, each with the box around them.
    pub groups: Vec<(Entity, Option<Bounds>)>,
    pub props: Props,
}

/// An entity and the brushes of its model, if it has one.
pub(super) struct Part {
    pub entity: Entity,
    pub brushes: Vec<SourceBrush>,
    pub patches: Vec<SourcePatch>,
    pub near: Boxes,
    /// Whether its model is built about its origin rather than where its brushes are.
    pub pivots: bool,
}

impl Layout {
    pub fn new(map: &Map, rules: &SourceRules, external: Loader) -> Result<Self> {
        let flags = &mut FlagReader::new(rules.search);
        let mut scripts = if *rules.game == QUAKE_3 { Some(ScriptReader::new(rules.search)?) } else { None };
        let mut world_patches = vec![];
        let is_world = |written: &&MapEntity| is(&written.entity, "worldspawn");
        let world = map.entities.iter().find(is_world).map(|world| world.entity.clone()).unwrap_or_default();
        let (mut world_brushes, mut parts, mut groups) = (vec![], vec![], vec![]);
        for written in &map.entities {
            let mut entity = written.entity.clone();
            if is_external(&entity)
                && let Some(class) = written.entity.get("_external_map_classname")
            {
                entity.set("classname", class);
            }
            // Quake III's compiler knows no classes of detail.
            let in_world = joins_world(&entity)
                && (scripts.is_none() || is(&entity, "worldspawn") || is(&entity, "func_group"));
            let mut patches = vec![];
            if let Some(scripts) = scripts.as_mut().filter(|_| !is(&entity, "_decal")) {
                for patch in &written.patches {
                    patches.push(SourcePatch::new(patch, scripts.read(&patch.texture)?.meaning));
                }
            }
            let owner = Owner::new(&entity, if in_world { Some(&world) } else { None });
            let mut reader = Reader {
                rules,
                flags,
                scripts: scripts.as_mut(),
                owner,
                line: entity.line,
                brushes: vec![],
                pivots: false,
                external,
            };
            // An area portal's brush parts areas, and fills nothing.
            let is_portal = *rules.game == QUAKE_2 && is(&entity, "func_areaportal");
            if !is_portal && !rules.omitted_classes.iter().any(|class| is(&entity, class)) {
                reader.read(written, DAffine3::from_scale(DVec3::splat(rules.scale.unwrap_or(1.0))), 0)?;
            }
            if let (Some(scale), Some(origin)) = (rules.scale, entity.vector("origin")) {
                let [x, y, z] = (origin * scale).to_array();
                entity.set("origin", format!("{x} {y} {z}"));
            }
            let Reader { brushes, pivots, .. } = reader;
            if !in_world {
                let pivots = pivots || entity.classname().starts_with(b"rotate_");
                parts.push(Part::new(entity, brushes, patches, pivots));
                continue;
            }
            if entity != world {
                groups.push((entity, bounds_of(&brushes)));
            }
            world_brushes.extend(brushes);
            world_patches.extend(patches);
        }
        parts.insert(0, Part::new(world, world_brushes, world_patches, false));
        let props = scripts.map(|scripts| Props::of(map, &scripts)).transpose()?.unwrap_or_default();
        Ok(Self { parts, groups, props })
    }
}

impl Part {
    fn new(entity: Entity, brushes: Vec<SourceBrush>, patches: Vec<SourcePatch>, pivots: bool) -> Self {
        Self { entity, near: Boxes::new(brushes.iter().map(|brush| brush.bounds)), brushes, patches, pivots }
    }

    pub fn has_model(&self) -> bool {
        !self.brushes.is_empty() || !self.patches.is_empty()
    }

    /// The middle of its brushes, or else its origin.
    pub fn place(&self) -> Option<DVec3> {
        let bounds =
            bounds_of(&self.brushes).into_iter().chain(self.patches.iter().map(|patch| patch.bounds));
        bounds.reduce(|a, b| a.union(&b)).map(|bounds| bounds.centre()).or(self.entity.vector("origin"))
    }
}

fn bounds_of(brushes: &[SourceBrush]) -> Option<Bounds> {
    brushes.iter().map(|brush| brush.bounds).reduce(|a, b| a.union(&b))
}

/// Gathers the brushes of one entity.
struct Reader<'a, 's> {
    rules: &'a SourceRules<'s>,
    flags: &'a mut FlagReader<'s>,
    scripts: Option<&'a mut ScriptReader<'s>>,
    owner: Owner,
    /// The entity's. It stands for every line of an external map.
    line: u32,
    brushes: Vec<SourceBrush>,
    /// Whether there is an origin brush.
    pivots: bool,
    external: Loader<'a>,
}

impl Reader<'_, '_> {
    fn read(&mut self, written: &MapEntity, motion: DAffine3, depth: usize) -> Result<()> {
        let entity = &written.entity;
        let omitted = entity.number("_omitbrushes").is_some_and(|omit| omit != 0.0);
        for brush in if omitted { &[][..] } else { &written.brushes } {
            let meaning = match &mut self.scripts {
                Some(scripts) => BrushMeaning::by_scripts(self.rules.game, brush, scripts)?,
                None => BrushMeaning::new(self.rules.game, brush, self.owner, self.flags)?,
            };
            if meaning.is_origin {
                self.pivots = true;
            } else if meaning.is_detail && self.rules.omits_detail {
                continue;
            } else if let Some(shape) = brush.shape(&mut vec![])? {
                let mut brush = SourceBrush::new(brush, &shape, meaning, motion);
                if depth > 0 {
                    brush.line = self.line;
                    brush.sides.iter_mut().for_each(|side| side.line = self.line);
                }
                self.brushes.push(brush);
            }
        }
        let Some(name) = entity.get("_external_map").filter(|_| is_external(entity)) else { return Ok(()) };
        if depth == DEEPEST_INCLUDE {
            return Err(Error::limit(format!("external map {name} includes itself")).at_line(self.line));
        }
        for inner in &(self.external)(name)?.entities {
            self.read(inner, motion * placement(entity), depth + 1)?;
        }
        Ok(())
    }
}

fn is(entity: &Entity, class: &str) -> bool {
    entity.classname().eq_ignore_ascii_case(class.as_bytes())
}

fn joins_world(entity: &Entity) -> bool {
    WORLD_CLASSES.iter().any(|class| is(entity, class))
}

/// Leaves the part of a map that its region and antiregion brushes ask for.
pub(super) fn cut_to_regions(map: &mut Map) -> Result<()> {
    let mut regions = Regions::default();
    for written in &mut map.entities {
        regions.gather(written, &mut vec![])?;
    }
    map.entities.retain_mut(|written| regions.trim(written, joins_world(&written.entity)));
    Ok(())
}

fn is_external(entity: &Entity) -> bool {
    is(entity, "misc_external_map")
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
