//! Puts each model's brushes back in its entity, and undoes what compilers add to the keys.

use super::draft::{Brush, Class};
use super::geometry::Polyhedron;
use super::meshes::{self, Triangle};
use super::text::MapText;
use super::{Decompiled, Job, Place, Recovered};
use brushwork_common::game::{ContentsMask, MAX_COORDINATE, MaterialRules, QUAKE_2, QUAKE_3};
use brushwork_common::map::MAX_BRUSHES;
use brushwork_common::math::Bounds;
use brushwork_common::text::starts_with;
use brushwork_common::{Diagnostic, Entity, Error, Result};
use bstr::BStr;
use glam::DVec3;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// Half the side of an origin brush.
const ORIGIN_REACH: f64 = 8.0;

/// The spawnflag that gives a `misc_model` lightmaps.
const LIGHTMAPPED: &str = "4";

/// TrenchBroom's keys that name no group or layer. Those are gone.
const EDITOR_SETTINGS: [&[u8]; 3] = [b"_tb_def", b"_tb_mod", b"_tb_textures"];

struct Writer<'a> {
    job: &'a Job<'a>,
    place: &'a Place,
    text: MapText,
    files: Vec<(String, Vec<u8>)>,
    /// The `misc_model`s that go last.
    props: Vec<Entity>,
    /// The origin of the first entity of each name.
    origins: FxHashMap<&'a BStr, Option<DVec3>>,
}

/// `models` has the world, and each model that an entity names.
pub fn write(job: &Job, place: &Place, models: &BTreeMap<usize, Recovered>) -> Result<Decompiled> {
    let entities = &job.level.entities;
    let origins =
        entities.iter().rev().filter_map(|entity| Some((entity.get("targetname")?, entity.vector("origin"))));
    let text = MapText::new(job.bsp.game);
    let mut writer = Writer { job, place, text, files: vec![], props: vec![], origins: origins.collect() };
    let mut diagnostics: Vec<_> = models.values().flat_map(|model| model.diagnostics.clone()).collect();
    let mut classes = BTreeMap::<_, Vec<_>>::new();
    for brush in &models[&0].brushes {
        classes.entry((brush.class, brush.hulls)).or_default().push(brush);
    }

    let world = entities.iter().position(|entity| entity.model() == Some(0));
    writer.world(
        world.map(|at| &entities[at]),
        &classes.remove(&(Class::Plain, None)).unwrap_or_default(),
        &models[&0],
    );
    for (at, entity) in entities.iter().enumerate().filter(|&(at, _)| Some(at) != world) {
        match entity.model().filter(|&number| number != 0).map(|number| (number, models.get(&number))) {
            Some((_, Some(model))) => {
                job.spend(model.brushes.len() + model.patches.len() + model.loose.len())?;
                writer.brush_entity(entity, model);
            }
            missing => {
                writer.plain_entity(
                    &cleaned(entity),
                    &classes.remove(&(Class::AreaPortal(at), None)).unwrap_or_default(),
                );
                diagnostics.extend(missing.map(|(number, _)| {
                    let message =
                        format!("a {} names model {number}, which the BSP lacks", entity.classname());
                    Diagnostic::warning("missing-model", message)
                }));
            }
        }
        if writer.text.brushes > MAX_BRUSHES {
            return Err(Error::limit(format!("the map would be over the limit of {MAX_BRUSHES} brushes")));
        }
    }
    for ((class, hulls), brushes) in classes {
        let mut keys = group(class);
        if let Some(hulls) = hulls {
            keys.set("_hulls", hulls.to_string());
        }
        writer.plain_entity(&keys, &brushes);
    }
    for prop in std::mem::take(&mut writer.props) {
        writer.plain_entity(&prop, &[]);
    }
    let MapText { bytes, brushes, patches, .. } = writer.text;
    Ok(Decompiled { map: bytes, files: writer.files, brushes, patches, diagnostics })
}

impl Writer<'_> {
    fn world(&mut self, stored: Option<&Entity>, brushes: &[&Brush], model: &Recovered) {
        let mut keys = stored.map(cleaned).unwrap_or_default();
        keys.set("classname", "worldspawn");
        // Hammer and J.A.C.K. tell the syntax by this key.
        if self.job.bsp.game.materials != MaterialRules::Flags {
            keys.set("mapversion", "220");
        }
        if let (Some(wad), lacks_some) = self.job.names.wad()
            && !self.job.options.geometry_only
        {
            let name = format!("{}.wad", self.place.name);
            // Of several WADs that have a texture, the last counts.
            let others = keys.get("wad").filter(|others| lacks_some && !others.is_empty());
            let list = bstr::join(";", others.into_iter().chain([BStr::new(&name)]));
            keys.set("wad", list);
            keys.remove("_wad");
            self.files.push((name, wad));
        }
        self.text.open_entity(&keys);
        for brush in brushes {
            self.text.brush(brush, DVec3::ZERO);
        }
        self.curves_and_props(model, None, DVec3::ZERO);
        self.text.close_entity();
    }

    fn plain_entity(&mut self, keys: &Entity, brushes: &[&Brush]) {
        self.text.open_entity(keys);
        for brush in brushes {
            self.text.brush(brush, DVec3::ZERO);
        }
        self.text.close_entity();
    }

    /// A model is stored about its origin, and is written where it stands, with an origin brush.
    fn brush_entity(&mut self, stored: &Entity, model: &Recovered) {
        let (mut keys, limit) = (cleaned(stored), DVec3::splat(MAX_COORDINATE));
        let origin = stored.vector("origin").unwrap_or_default().clamp(-limit, limit);
        let axle = stored.get("target").and_then(|name| *self.origins.get(name)?);
        // The compiler takes this one's origin from its target.
        let has_axle = starts_with(stored.classname(), "rotate_")
            && axle == Some(origin)
            && *self.job.bsp.game != QUAKE_3;
        let is_empty = model.brushes.is_empty() && model.patches.is_empty();
        let needs_brush = origin != DVec3::ZERO && !has_axle && !is_empty;
        keys.remove("model");
        if needs_brush || has_axle {
            keys.remove("origin");
        }
        self.text.open_entity(&keys);
        for brush in &model.brushes {
            self.text.brush(brush, origin);
        }
        if needs_brush {
            self.text.brush(&self.origin_brush(), origin);
        }
        self.curves_and_props(model, stored.get("targetname"), origin);
        self.text.close_entity();
    }

    fn origin_brush(&self) -> Brush {
        let (name, contents) = match self.job.bsp.game {
            game if *game == QUAKE_2 => ("e1u1/origin", ContentsMask::ORIGIN),
            game if *game == QUAKE_3 => ("common/origin", ContentsMask::empty()),
            _ => ("origin", ContentsMask::empty()),
        };
        let cube = Polyhedron::of_box(&Bounds::of([DVec3::ZERO]).grown(ORIGIN_REACH));
        Brush::uniform(cube, name, contents)
    }

    /// A `misc_model` joins the brush entity that it targets.
    fn curves_and_props(&mut self, model: &Recovered, target: Option<&BStr>, origin: DVec3) {
        for patch in &model.patches {
            self.text.patch(patch, self.job.names.coat(patch.material).name.as_ref(), origin);
        }
        let (lit, unlit): (Vec<Triangle>, _) = model.loose.iter().partition(|triangle| triangle.is_planar);
        for triangles in [lit, unlit].into_iter().filter(|triangles| !triangles.is_empty()) {
            let name = format!("{}-{}.ase", self.place.name, self.props.len() + 1);
            let path = format!("{}{name}", self.place.folder);
            let mut prop = entity_of("misc_model", &[("model", &path), ("origin", "0 0 0")]);
            if triangles[0].is_planar {
                prop.set("spawnflags", LIGHTMAPPED);
            }
            if let Some(target) = target {
                prop.set("target", target);
            }
            self.props.push(prop);
            self.files.push((name, meshes::ase(self.job.level, &triangles, origin)));
        }
    }
}

fn cleaned(stored: &Entity) -> Entity {
    let mut keys = stored.clone();
    keys.pairs.retain(|(key, _)| !starts_with(key, "_tb_") || EDITOR_SETTINGS.contains(&key.as_slice()));
    keys
}

/// The entity for a class of the world's brushes.
fn group(class: Class) -> Entity {
    match class {
        Class::Plain | Class::AreaPortal(_) => entity_of("func_group", &[]),
        Class::Detail => entity_of("func_detail", &[]),
        Class::Fence => entity_of("func_detail_fence", &[]),
        // Sheets that touch must not take each other's faces.
        Class::Illusionary { mirrored } => {
            let mirrored = if mirrored { "1" } else { "0" };
            entity_of("func_detail_illusionary", &[("_mirrorinside", mirrored), ("_noclipfaces", "1")])
        }
    }
}

fn entity_of(class: &str, keys: &[(&str, &str)]) -> Entity {
    let mut entity = Entity::default();
    entity.set("classname", class);
    for &(key, value) in keys {
        entity.set(key, value);
    }
    entity
}
