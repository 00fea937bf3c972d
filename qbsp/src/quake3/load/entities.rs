//! The entities that instruct the compiler, and those that go into the BSP.

use super::Loader;
use super::models::rotation;
use super::paints::brightest;
use crate::load::classes;
use crate::load::entities::publish;
use crate::quake3::group;
use crate::quake3::source::{Flare, Skybox};
use crate::scene::Seed;
use brushwork_common::{Entity, Result, text};
use glam::{DAffine3, DMat3, DVec3};
use rustc_hash::FxHashMap;

pub(super) const DECAL: &str = "_decal";
pub(super) const MODEL: &str = "misc_model";
const SKYBOX: &str = "_skybox";

/// The shader that the game has for flares.
const FLARE_SHADER: &[u8] = b"flareshader";

const SKYBOX_SCALE: f64 = 64.0;

/// What the game holds of one entity.
const MAX_PAIRS: usize = 64;
const MAX_CHARACTERS: usize = 4096;

/// Quake's `func_detail` means what it says, though the game has no such class.
pub(super) fn is_detail_group(entity: &Entity) -> bool {
    classes::is(entity, "func_detail")
}

pub(super) fn joins_world(entity: &Entity) -> bool {
    classes::is(entity, "worldspawn") || classes::is(entity, "func_group") || is_detail_group(entity)
}

impl Loader<'_> {
    /// Where the entity stands that another one targets.
    pub(super) fn target_of(&mut self, index: usize) -> Option<DVec3> {
        let entities = &self.source.scene.entities;
        let places = self.target_places.get_or_insert_with(|| {
            let place = |entity: &Entity| {
                Some((group::value(entity, &["targetname"])?.to_ascii_lowercase(), entity.vector("origin")?))
            };
            entities.iter().rev().filter_map(place).collect()
        });
        places.get(&group::value(&entities[index], &["target"])?.to_ascii_lowercase()).copied()
    }

    pub(super) fn finish_entities(&mut self) -> Result<()> {
        self.find_seeds();
        self.share_models();
        for index in 0..self.source.scene.entities.len() {
            self.add_backdrop(index)?;
            if self.options.flares {
                self.add_flare(index)?;
            }
        }
        let scene = &mut self.source.scene;
        let keeps_lights = self.options.keep_lights || group::is_on(&scene.entities[0], &["_keepLights"]);
        let keeps_models = self.options.keep_models || group::is_on(&scene.entities[0], &["_keepModels"]);
        let mut kept = vec![];
        for (index, entity) in scene.entities.iter().enumerate() {
            let is_spent = entity.pairs.is_empty()
                || (index > 0 && joins_world(entity))
                || classes::is(entity, DECAL)
                || classes::is(entity, SKYBOX)
                || (classes::is(entity, MODEL) && !keeps_models)
                || (text::starts_with(entity.classname(), "light") && !keeps_lights);
            if !is_spent {
                let mut entity = entity.clone();
                publish(&mut entity, &mut scene.diagnostics)?;
                kept.push(entity);
            }
        }
        for entity in &kept {
            let characters: usize = entity.pairs.iter().map(|(key, value)| key.len() + value.len() + 2).sum();
            if entity.pairs.len() > MAX_PAIRS || characters > MAX_CHARACTERS {
                let message = format!(
                    "this {} has over {MAX_PAIRS} keys or {MAX_CHARACTERS} characters, which Quake III's game rejects",
                    entity.classname()
                );
                self.warn("entity-size", message, entity.line);
            }
        }
        self.source.entity_lump = Entity::write_lump(&kept);
        Ok(())
    }

    fn find_seeds(&mut self) {
        let scene = &mut self.source.scene;
        if group::is_on(&scene.entities[0], &["_ignoreLeaks", "ignoreLeaks"]) {
            return;
        }
        for (index, entity) in scene.entities.iter().enumerate() {
            if let Some(origin) = entity.vector("origin")
                && entity.model().is_none()
                && !joins_world(entity)
                && !classes::is(entity, DECAL)
            {
                let binding = origin != DVec3::ZERO;
                scene.seeds.push(Seed { entity: index, origin, binding, needs_room: false });
            }
        }
    }

    /// Gives each entity with a `_clone` key the model of the one that has that `_clonename`.
    fn share_models(&mut self) {
        let entities = &mut self.source.scene.entities;
        let original =
            |entity: &Entity| Some((group::value(entity, &["_clonename"])?.to_vec(), entity.model()?));
        let models: FxHashMap<_, _> = entities.iter().rev().filter_map(original).collect();
        let mut orphans = vec![];
        for entity in entities.iter_mut().filter(|entity| entity.model().is_none()) {
            match group::value(entity, &["_ins", "_instance", "_clone"]).map(|name| models.get(name)) {
                Some(Some(model)) => entity.set("model", format!("*{model}")),
                Some(None) => orphans.push(entity.line),
                None => {}
            }
        }
        for line in orphans {
            self.warn("clone-name", "no brush entity has the _clonename that this entity asks for", line);
        }
    }

    fn add_backdrop(&mut self, index: usize) -> Result<()> {
        let keys = &self.source.scene.entities[index];
        if classes::is(keys, SKYBOX) {
            let origin = keys.vector("origin").unwrap_or_default();
            let scale = group::triple(keys, &["_scale"]).filter(|scale| scale.min_element() > 0.0);
            let turn = rotation(keys) * DMat3::from_diagonal(scale.unwrap_or(DVec3::splat(SKYBOX_SCALE)));
            let motion = DAffine3::from_mat3(turn) * DAffine3::from_translation(-origin);
            self.source.skybox = Some(Skybox { origin, motion });
        } else if let Some(name) = group::value(keys, &["_foghull"]).filter(|_| index == 0) {
            let (name, line) = (name.to_vec(), keys.line);
            self.source.fog_hull = Some(self.texture(&name, line)?);
        }
        Ok(())
    }

    fn add_flare(&mut self, index: usize) -> Result<()> {
        let keys = &self.source.scene.entities[index];
        let shader =
            group::value(keys, &["_flareShader"]).or(group::is_on(keys, &["_flare"]).then_some(FLARE_SHADER));
        let Some(shader) = shader.filter(|_| classes::is(keys, "light")).map(<[u8]>::to_vec) else {
            return Ok(());
        };
        let (origin, line) = (keys.vector("origin").unwrap_or_default(), keys.line);
        let colour = brightest(keys.vector("_color").unwrap_or_default());
        let normal =
            self.target_of(index).map_or(DVec3::NEG_Z, |target| (target - origin).normalize_or(DVec3::NEG_Z));
        let flare = Flare { paint: self.paint(&shader, line)?, origin, normal, colour };
        self.source.flares.push(flare);
        Ok(())
    }
}
