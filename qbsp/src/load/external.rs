//! `misc_external_map`: a point entity that takes its brushes from another map.

use super::classes;
use super::source_entity::{SourceBrushes, SourceEntity};
use crate::options::SourceOptions;
use crate::scene::Scene;
use brushwork_common::files::search::{SearchPath, path_from_map};
use brushwork_common::map::{MAX_BRUSHES, Map, MapEntity};
use brushwork_common::math::sin_cos_degrees;
use brushwork_common::{Diagnostic, Entity, Error, ErrorKind, Result};
use glam::{DAffine3, DMat3, DVec3};
use std::path::{Path, PathBuf};
use std::rc::Rc;

const CLASS: &str = "misc_external_map";

/// How deeply external maps may nest.
const MAX_DEPTH: usize = 16;

struct Importer<'a> {
    options: &'a SourceOptions,
    search: &'a SearchPath,
    scene: &'a mut Scene,
    /// Each file is parsed once: its true path, its index in [`Scene::maps`] and its entities.
    parsed: Vec<(PathBuf, u32, Rc<[MapEntity]>)>,
    /// The true paths of the maps that lead to the one being imported.
    chain: Vec<PathBuf>,
    /// Brushes and entities so far, which nesting can multiply.
    imported: usize,
}

/// Gives each `misc_external_map` its brushes and its final class.
pub(super) fn import(
    sources: &mut [SourceEntity],
    options: &SourceOptions,
    search: &SearchPath,
    scene: &mut Scene,
) -> Result<()> {
    let mut importer = Importer { options, search, scene, parsed: vec![], chain: vec![], imported: 0 };
    for SourceEntity { entity, map, parts } in
        sources.iter_mut().filter(|source| classes::is(&source.entity, CLASS))
    {
        let file = importer.scene.maps[*map as usize].clone();
        importer.chain = vec![true_path(&file)];
        let class = match entity.get("_external_map_classname") {
            Some(class) if !class.is_empty() => class.to_owned(),
            _ => {
                let message =
                    "a misc_external_map has no _external_map_classname, so it becomes a func_group";
                let warning =
                    Diagnostic::warning("external-map", message).in_file(&file).at_line(entity.line);
                importer.scene.diagnostics.push(warning);
                "func_group".into()
            }
        };
        entity.set("classname", class);
        importer.add(entity, &file, entity, DAffine3::IDENTITY, parts)?;
        entity.set("origin", "0 0 0");
    }
    Ok(())
}

impl Importer<'_> {
    /// Adds the brushes that `instance` names. It stands in `file`, which `outer` places in the world.
    fn add(
        &mut self,
        instance: &Entity,
        file: &Path,
        keys: &Entity,
        outer: DAffine3,
        parts: &mut Vec<SourceBrushes>,
    ) -> Result<()> {
        let here = |error: Error| error.in_file(file).at_line(instance.line);
        let path = self.find(instance, file).map_err(here)?;
        let identity = true_path(&path);
        if self.chain.contains(&identity) {
            return Err(here(Error::malformed(format!(
                "{} includes itself; remove this entity",
                path.display()
            ))));
        } else if self.chain.len() > MAX_DEPTH {
            return Err(here(Error::limit(format!("external maps nest past the limit of {MAX_DEPTH} deep"))));
        }
        let motion = outer * placing(instance).map_err(here)?;
        let (map, entities) = self.parse(&path, &identity)?;
        self.imported += entities.iter().map(|entity| 1 + entity.brushes.len()).sum::<usize>();
        if self.imported > MAX_BRUSHES {
            return Err(here(Error::limit(format!(
                "external maps bring over the limit of {MAX_BRUSHES} brushes"
            ))));
        }
        self.chain.push(identity);
        for MapEntity { entity, brushes, .. } in entities.iter() {
            if classes::is(entity, CLASS) {
                self.add(entity, &path, keys, motion, parts)?;
            } else if !brushes.is_empty() && entity.number("_omitbrushes").is_none_or(|omit| omit == 0.0) {
                let keys = group_keys(entity, keys);
                parts.push(SourceBrushes { brushes: brushes.clone(), map, motion: Some(motion), keys });
            }
        }
        self.chain.pop();
        Ok(())
    }

    fn find(&self, instance: &Entity, file: &Path) -> Result<PathBuf> {
        let name = instance.get("_external_map").filter(|name| !name.is_empty());
        let name = name
            .ok_or_else(|| Error::malformed("a misc_external_map needs a file in its _external_map key"))?;
        let path = path_from_map(name);
        let candidates =
            [file.with_file_name("").join(&path), self.scene.maps[0].with_file_name("").join(&path), path];
        if let Some(found) = candidates.iter().find_map(|path| self.search.locate(path)) {
            return Ok(found);
        }
        match self.search.read(name)? {
            Some((path, _)) if path.is_file() => Ok(path),
            _ => {
                let message =
                    format!("unable to find external map {name}; give its path from this map's folder");
                Err(Error::new(ErrorKind::Io, message))
            }
        }
    }

    fn parse(&mut self, path: &Path, identity: &Path) -> Result<(u32, Rc<[MapEntity]>)> {
        if let Some((_, map, entities)) = self.parsed.iter().find(|known| known.0 == identity) {
            return Ok((*map, entities.clone()));
        }
        let mut parsed = Map::read(path)?;
        if self.options.omit_layers {
            parsed.omit_layers();
        }
        let entities = parsed.entities;
        let (map, entities) = (self.scene.maps.len() as u32, Rc::<[_]>::from(entities));
        self.scene.maps.push(path.into());
        self.parsed.push((identity.into(), map, entities.clone()));
        Ok((map, entities))
    }
}

/// The compiler's keys of a group in an external map, over those of the entity that imports it.
fn group_keys(group: &Entity, importer: &Entity) -> Option<Entity> {
    if classes::is(group, "worldspawn") {
        return None;
    }
    let mut keys = importer.clone();
    keys.pairs.extend(group.pairs.iter().filter(|(key, _)| key.starts_with(b"_")).cloned());
    Some(keys)
}

fn true_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

/// Scale, then roll, pitch and yaw, then the move to the entity's origin.
fn placing(instance: &Entity) -> Result<DAffine3> {
    let scale = match instance.numbers("_external_map_scale").collect::<Vec<_>>()[..] {
        [x, y, z, ..] => DVec3::new(x, y, z),
        [all, ..] if all != 0.0 => DVec3::splat(all),
        _ => DVec3::ONE,
    };
    if !scale.element_product().is_normal() {
        return Err(Error::malformed("_external_map_scale flattens the map; none of its numbers may be 0"));
    }
    let yaw_alone = DVec3::Y * instance.number("_external_map_angle").unwrap_or(0.0);
    let angles = instance.vector("_external_map_angles").filter(|&angles| angles != DVec3::ZERO);
    let [pitch, yaw, roll] = angles.unwrap_or(yaw_alone).to_array();
    let matrix = turn(2, yaw) * turn(1, pitch) * turn(0, roll) * DMat3::from_diagonal(scale);
    Ok(DAffine3::from_mat3_translation(matrix, instance.vector("origin").unwrap_or_default()))
}

/// A rotation about an axis, exact at right angles.
fn turn(axis: usize, degrees: f64) -> DMat3 {
    let (sin, cos) = sin_cos_degrees(degrees);
    let (u, v) = ((axis + 1) % 3, (axis + 2) % 3);
    let mut matrix = DMat3::IDENTITY;
    *matrix.col_mut(u) = DVec3::AXES[u] * cos + DVec3::AXES[v] * sin;
    *matrix.col_mut(v) = DVec3::AXES[v] * cos - DVec3::AXES[u] * sin;
    matrix
}
