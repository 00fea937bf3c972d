//! The map and all that is added to it, as one list of entities with worldspawn first.

use super::{classes, external, layers};
use crate::{Options, Scene};
use brushwork_common::map::{self, Map, MapEntity};
use brushwork_common::search::SearchPath;
use brushwork_common::{Diagnostic, Entity, Error, ErrorKind, Result};
use bstr::{BString, ByteSlice};
use glam::DAffine3;
use rustc_hash::FxHashMap;
use std::path::{Path, PathBuf};

/// An entity and the brushes that it brings.
pub(super) struct Group {
    pub entity: Entity,
    /// An index into [`Scene::maps`].
    pub map: u32,
    pub parts: Vec<Part>,
}

/// Brushes of one entity in one file.
pub(super) struct Part {
    pub brushes: Vec<map::Brush>,
    /// An index into [`Scene::maps`].
    pub map: u32,
    /// From that file's space to the world's, for an external map.
    pub motion: Option<DAffine3>,
    /// The keys of a group within an external map, over those of the entity that imports it.
    pub keys: Option<Entity>,
}

pub(super) fn read(
    path: &Path,
    options: &Options,
    search: &SearchPath,
    scene: &mut Scene,
) -> Result<Vec<Group>> {
    let mut aliases = FxHashMap::default();
    for file in &options.source.aliases {
        aliases.extend(map::read_aliases(&existing(file, search)?)?);
    }
    let mut groups = vec![];
    for file in [path].into_iter().chain(options.source.add.iter().map(PathBuf::as_path)) {
        let beside =
            Some(path.with_file_name(file)).filter(|_| !groups.is_empty() && search.locate(file).is_none());
        let file = existing(beside.as_deref().unwrap_or(file), search)?;
        let mut entities = Map::read(&file)?.entities;
        if options.source.omit_layers {
            layers::omit(&mut entities);
        }
        entities.iter_mut().for_each(|entity| tidy(entity, &aliases));
        one_world(&mut entities, groups.is_empty(), &file, &mut scene.diagnostics)?;
        let map = scene.maps.len() as u32;
        groups.extend(entities.into_iter().map(|MapEntity { entity, brushes, .. }| {
            let part = (!brushes.is_empty()).then_some(Part { brushes, map, motion: None, keys: None });
            Group { entity, map, parts: part.into_iter().collect() }
        }));
        scene.maps.push(file);
    }
    external::import(&mut groups, &options.source, search, scene)?;
    replace_textures(&mut groups, &options.textures.replacements, search)?;
    Ok(groups)
}

fn existing(path: &Path, search: &SearchPath) -> Result<PathBuf> {
    // What is there but is no plain file is left for the reader to explain.
    let found = search.locate(path).or_else(|| path.exists().then(|| path.into()));
    found.ok_or_else(|| Error::new(ErrorKind::Io, "there is no such file").in_file(path))
}

/// Leaves one of each key, with its last value, and applies aliases and `_omitbrushes`.
fn tidy(MapEntity { entity, brushes, .. }: &mut MapEntity, aliases: &FxHashMap<BString, Entity>) {
    if entity.number("_omitbrushes").is_some_and(|omit| omit != 0.0) {
        brushes.clear();
    }
    if let Some(alias) = aliases.get(entity.classname()) {
        let new = |key: &BString| key == "classname" || entity.pairs.iter().all(|pair| pair.0 != *key);
        let added: Vec<_> = alias.pairs.iter().filter(|pair| new(&pair.0)).cloned().collect();
        entity.pairs.extend(added);
    }
    let pairs = &mut entity.pairs;
    if pairs.len() < 32 && (1..pairs.len()).all(|at| pairs[..at].iter().all(|pair| pair.0 != pairs[at].0)) {
        return;
    }
    let mut places = FxHashMap::default();
    for (key, value) in std::mem::take(pairs) {
        match *places.entry(key.clone()).or_insert(pairs.len()) {
            place if place < pairs.len() => pairs[place].1 = value,
            _ => pairs.push((key, value)),
        }
    }
}

/// Puts the main map's worldspawn first, and makes groups of all others.
fn one_world(
    entities: &mut [MapEntity],
    main: bool,
    file: &Path,
    warnings: &mut Vec<Diagnostic>,
) -> Result<()> {
    let is_world = |entity: &MapEntity| classes::is(&entity.entity, "worldspawn");
    if main {
        let world = entities.iter().position(is_world).ok_or_else(|| {
            let message = "the map has no worldspawn; give one entity \"classname\" \"worldspawn\"";
            Error::malformed(message).in_file(file).at_line(1)
        })?;
        entities[..=world].rotate_right(1);
        entities[0].entity.set("classname", "worldspawn");
    }
    for MapEntity { entity, .. } in entities.iter_mut().skip(main.into()).filter(|entity| is_world(entity)) {
        entity.set("classname", "func_group");
        if main {
            let message = "a second worldspawn is compiled as a func_group";
            warnings
                .push(Diagnostic::warning("second-worldspawn", message).in_file(file).at_line(entity.line));
        }
    }
    Ok(())
}

fn replace_textures(groups: &mut [Group], files: &[PathBuf], search: &SearchPath) -> Result<()> {
    let mut replacements = FxHashMap::default();
    for file in files {
        for (line, text) in (1..).zip(map::read_text(&existing(file, search)?)?.lines()) {
            let text = &text[..text.find("//").unwrap_or(text.len())];
            let mut names = text.split(|&c| c <= b' ' || c == b'"').filter(|name| !name.is_empty());
            let Some(from) = names.next() else { continue };
            let lone = || Error::malformed("a line needs two texture names: the old, then the new");
            let to = names.next().ok_or_else(|| lone().in_file(file).at_line(line))?;
            replacements.insert(from.to_ascii_lowercase(), to.to_vec());
        }
    }
    if !replacements.is_empty() {
        let brushes = groups.iter_mut().flat_map(|group| &mut group.parts).flat_map(|part| &mut part.brushes);
        for face in brushes.flat_map(|brush| &mut brush.faces) {
            if let Some(name) = replacements.get(&face.texture().to_ascii_lowercase()) {
                face.set_texture(name);
            }
        }
    }
    Ok(())
}
