//! The map and all that is added to it, as one list of entities with worldspawn first.

use super::source_entity::SourceEntity;
use super::{classes, external, idle_keys, numbers};
use crate::options::Options;
use crate::scene::Scene;
use brushwork_common::files::search::SearchPath;
use brushwork_common::map::{self, MapEntity, Regions};
use brushwork_common::text::read_text;
use brushwork_common::{Diagnostic, Entity, Error, ErrorKind, Result};
use bstr::{BString, ByteSlice};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::path::{Path, PathBuf};

/// With fewer keys than this, comparing them all is quicker than hashing them.
const FEW_KEYS: usize = 32;

pub(super) fn read(
    path: &Path,
    options: &Options,
    search: &SearchPath,
    scene: &mut Scene,
) -> Result<Vec<SourceEntity>> {
    let mut aliases = FxHashMap::default();
    for file in &options.source.aliases {
        aliases.extend(map::read_aliases(&existing(file, search)?)?);
    }
    let (mut written, mut regions) = (vec![], Regions::default());
    let mut files = vec![existing(path, search)?];
    for added in &options.source.add {
        let found = search.locate(added);
        files.push(found.map_or_else(|| existing(&path.with_file_name(added), search), Ok)?);
    }
    for (map, file) in (0..).zip(files) {
        scene.maps.push(file.clone());
        let mut entities = external::read_map(map, &options.source, scene)?;
        for entity in &mut entities {
            let mut warnings = vec![];
            tidy(entity, &aliases, &mut warnings).map_err(|error| error.in_file(&file))?;
            regions.gather(entity, &mut warnings).map_err(|error| error.in_file(&file))?;
            scene.warn_in(map, warnings);
        }
        if map == 0 {
            world_first(&mut entities, &file, &mut scene.diagnostics)?;
        }
        for mut entity in entities {
            if !written.is_empty() && classes::is(&entity.entity, "worldspawn") {
                entity.entity.set("classname", "func_group");
            }
            written.push((entity, map));
        }
    }
    let mut sources = vec![];
    for (mut entity, map) in written {
        let joins_world = classes::world_class(&entity.entity).is_some();
        if regions.trim(&mut entity, joins_world) {
            sources.push(SourceEntity::new(entity, map));
        }
    }
    external::import(&mut sources, &options.source, search, scene)?;
    replace_textures(&mut sources, &options.textures.replacements, search)?;
    if let Some(scale) = options.source.luxel_scale {
        for source in sources
            .iter_mut()
            .filter(|source| source.has_brushes() && source.entity.get("_lmscale").is_none())
        {
            source.entity.set("_lmscale", scale.to_string());
        }
    }
    let review =
        |source| (idle_keys::warnings(source, options.game), idle_keys::light_warnings(source, options.game));
    let reviews: Vec<_> = sources.par_iter().with_min_len(32).map(review).collect();
    for (source, (warnings, about_light)) in sources.iter().zip(reviews) {
        scene.warn_in(source.map, warnings);
        let about_light = about_light.map_err(|error| error.in_file(&scene.maps[source.map as usize]))?;
        scene.warn_in(source.map, about_light);
    }
    Ok(sources)
}

pub(crate) fn existing(path: &Path, search: &SearchPath) -> Result<PathBuf> {
    match search.locate(path) {
        Some(found) => Ok(found),
        // What is there but is no plain file is left for the reader to explain.
        None if path.exists() => Ok(path.into()),
        None => Err(Error::new(ErrorKind::Io, "there is no such file").in_file(path)),
    }
}

/// Applies aliases and `_omitbrushes`, leaves one of each key, and puts numbers right.
fn tidy(
    MapEntity { entity, brushes, .. }: &mut MapEntity,
    aliases: &FxHashMap<BString, Entity>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<()> {
    if let Some(alias) = aliases.get(entity.classname()) {
        let new = |key: &BString| key == "classname" || entity.pairs.iter().all(|pair| pair.0 != *key);
        let added: Vec<_> = alias.pairs.iter().filter(|pair| new(&pair.0)).cloned().collect();
        entity.pairs.extend(added);
    }
    drop_repeated_keys(&mut entity.pairs);
    numbers::settle(entity, warnings)?;
    if classes::omits_brushes(entity) {
        brushes.clear();
    }
    Ok(())
}

/// Each key keeps its first place and its last value.
pub(crate) fn drop_repeated_keys(pairs: &mut Vec<(BString, BString)>) {
    if pairs.len() < FEW_KEYS
        && (1..pairs.len()).all(|at| pairs[..at].iter().all(|pair| pair.0 != pairs[at].0))
    {
        return;
    }
    let mut places = FxHashMap::default();
    for (key, value) in std::mem::take(pairs) {
        let place = *places.entry(key.clone()).or_insert(pairs.len());
        if place < pairs.len() {
            pairs[place].1 = value;
        } else {
            pairs.push((key, value));
        }
    }
}

/// Puts the main map's worldspawn first, and warns of any other.
pub(crate) fn world_first(
    entities: &mut [MapEntity],
    file: &Path,
    warnings: &mut Vec<Diagnostic>,
) -> Result<()> {
    let is_world = |entity: &MapEntity| classes::is(&entity.entity, "worldspawn");
    let Some(world) = entities.iter().position(is_world) else {
        let message = "the map has no worldspawn; give one entity \"classname\" \"worldspawn\"";
        return Err(Error::malformed(message).in_file(file).at_line(1));
    };
    entities[..=world].rotate_right(1);
    entities[0].entity.set("classname", "worldspawn");
    for other in entities[1..].iter().filter(|entity| is_world(entity)) {
        let warning =
            Diagnostic::warning("second-worldspawn", "a second worldspawn is compiled as a func_group");
        warnings.push(warning.in_file(file).at_line(other.entity.line));
    }
    Ok(())
}

fn replace_textures(sources: &mut [SourceEntity], files: &[PathBuf], search: &SearchPath) -> Result<()> {
    let mut replacements = FxHashMap::default();
    for file in files {
        for (line, text) in (1..).zip(read_text(&existing(file, search)?)?.lines()) {
            let text = &text[..text.find("//").unwrap_or(text.len())];
            let mut names = text.split(|&c| c <= b' ' || c == b'"').filter(|name| !name.is_empty());
            let Some(from) = names.next() else { continue };
            let lone = || Error::malformed("a line needs two texture names: the old, then the new");
            let to = names.next().ok_or_else(|| lone().in_file(file).at_line(line))?;
            // Quake II's contents, flags and value may follow.
            let (mut surface, numbers) =
                (None, names.map_while(|word| word.to_str().ok()?.parse::<i64>().ok()));
            for (index, number) in numbers.take(3).enumerate() {
                surface.get_or_insert([0; 3])[index] = number as i32;
            }
            replacements.insert(from.to_ascii_lowercase(), (to.to_vec(), surface));
        }
    }
    if !replacements.is_empty() {
        let brushes =
            sources.iter_mut().flat_map(|source| &mut source.parts).flat_map(|part| &mut part.brushes);
        for face in brushes.flat_map(|brush| &mut brush.faces) {
            if let Some((name, surface)) = replacements.get(&face.texture().to_ascii_lowercase()) {
                face.set_texture(name);
                face.surface = surface.or(face.surface);
            }
        }
    }
    Ok(())
}
