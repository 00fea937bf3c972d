//! From a map file to a [`Source`]: everything that is not geometry.

mod brushes;
mod clip;
mod entities;
mod geometry;
mod index_map;
mod models;
mod paints;
mod prism;

use super::group::{self, Group};
use super::options::Options;
use super::source::Source;
use crate::load::{classes, external, numbers, source as files};
use crate::options::SourceOptions;
use crate::scene::Scene;
use brushwork_common::files::shaders::Shaders;
use brushwork_common::game::QUAKE_3;
use brushwork_common::map::MapEntity;
use brushwork_common::{Diagnostic, Entity, Result};
use glam::DVec3;
use rustc_hash::FxHashMap;
use std::path::Path;

/// Reads a map with the shaders and models that it names. The search path of `shaders` learns of every file that
/// is looked for, even if loading fails.
pub fn load(map: &Path, shaders: &Shaders, options: &Options) -> Result<Source> {
    let file = files::existing(map, shaders.search)?;
    let hulls = vec![QUAKE_3.hulls[0].bounds];
    let scene = Scene { game: &QUAKE_3, hulls, maps: vec![file.clone()], ..Scene::default() };
    let source = Source { scene, ..Source::default() };
    let mut loader =
        Loader { shaders, options, source, paint_numbers: FxHashMap::default(), target_places: None };
    loader.read().map_err(|error| error.in_file(&file))?;

    let scene = &mut loader.source.scene;
    let about_map = std::mem::take(&mut scene.diagnostics);
    scene.warn_in(0, about_map);
    scene.inputs = shaders.search.consulted();
    scene.inputs.sort();
    scene.inputs.dedup();
    Ok(loader.source)
}

struct Loader<'a> {
    shaders: &'a Shaders<'a>,
    options: &'a Options,
    source: Source,
    /// By name: as it is written, and in its one spelling.
    paint_numbers: FxHashMap<Vec<u8>, u32>,
    /// By `targetname` in lower case, once one is asked for.
    target_places: Option<FxHashMap<Vec<u8>, DVec3>>,
}

impl Loader<'_> {
    fn read(&mut self) -> Result<()> {
        let scene = &mut self.source.scene;
        let mut written = external::read_map(0, &SourceOptions::default(), scene)?;
        for MapEntity { entity, .. } in &mut written {
            files::drop_repeated_keys(&mut entity.pairs);
            numbers::settle(entity, &mut scene.diagnostics)?;
        }
        files::world_first(&mut written, &scene.maps[0], &mut scene.diagnostics)?;
        scene.entities = written.iter().map(|written| written.entity.clone()).collect();

        for (index, entity) in written.iter().enumerate() {
            if classes::is(&entity.entity, entities::DECAL) {
                self.add_decals(index, entity)?;
            } else if index == 0 || !entity.brushes.is_empty() || !entity.patches.is_empty() {
                self.add_geometry(index, entity)?;
            }
        }
        self.place_models()?;
        self.settle_bounds();
        self.finish_entities()?;
        self.finish_paints()?;
        // No one waits for the brushes as they were written to be freed.
        rayon::spawn(|| drop(written));
        Ok(())
    }

    fn add_group(&mut self, mut group: Group, keys: &Entity) -> Result<u32> {
        let keyed = [keys, &self.source.scene.entities[0]]
            .into_iter()
            .find_map(|keys| group::value(keys, &["_celshader"]));
        if let Some(name) =
            keyed.or(self.options.cel_shader.as_ref().map(String::as_bytes)).map(<[u8]>::to_vec)
        {
            group.cel = Some(self.texture(&name, keys.line)?);
        }
        self.source.groups.push(group);
        Ok(self.source.groups.len() as u32 - 1)
    }

    fn warn(&mut self, code: &str, message: impl Into<String>, line: u32) {
        self.source.scene.diagnostics.push(Diagnostic::warning(code, message).at_line(line));
    }
}
