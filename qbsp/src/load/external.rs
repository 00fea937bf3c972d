//! `misc_external_map`: a point entity that takes its brushes from another map.

use super::source_entity::{SourceBrushes, SourceEntity};
use super::{classes, numbers};
use crate::options::SourceOptions;
use crate::scene::Scene;
use brushwork_common::files::search::{SearchPath, path_from_map};
use brushwork_common::game::QUAKE_3;
use brushwork_common::map::{MAX_BRUSHES, Map, MapEntity};
use brushwork_common::math::sin_cos_degrees;
use brushwork_common::{Diagnostic, Entity, Error, ErrorKind, Result};
use bstr::BString;
use glam::{DAffine3, DMat3, DVec3};
use rustc_hash::FxHashMap;
use std::path::{Path, PathBuf};

/// How deeply external maps may nest.
const MAX_DEPTH: usize = 16;

/// An external map. Each is read once, and all are counted before any brush is copied.
struct Prefab {
    /// An index into [`Scene::maps`].
    map: u32,
    contents: Vec<PrefabPart>,
    /// Its brushes and entities, with those of the maps that it holds.
    weight: usize,
    /// The longest chain of maps that starts with it.
    depth: usize,
}

enum PrefabPart {
    Brushes(MapEntity),
    Nested(Placed),
}

/// A prefab, by its index, and the motion from its space to that of the map which names it.
#[derive(Clone, Copy)]
struct Placed {
    prefab: usize,
    motion: DAffine3,
}

struct Importer<'a> {
    options: &'a SourceOptions,
    search: &'a SearchPath,
    scene: &'a mut Scene,
    prefabs: Vec<Prefab>,
    /// Indices into `prefabs`: by true path, and by the map that names one and the name that it uses.
    by_path: FxHashMap<PathBuf, usize>,
    by_name: FxHashMap<(u32, BString), usize>,
    /// The true paths of the maps that lead to the one being read.
    chain: Vec<PathBuf>,
}

/// The entities of one of the scene's maps, without the layers that are omitted.
pub(crate) fn read_map(map: u32, options: &SourceOptions, scene: &mut Scene) -> Result<Vec<MapEntity>> {
    let read = if *scene.game == QUAKE_3 { Map::read_with_patches } else { Map::read };
    let mut parsed = read(&scene.maps[map as usize])?;
    if options.omit_layers && parsed.omit_layers() {
        let note = Diagnostic::note("omitted-layer", "what is marked \"omit from export\" is left out");
        scene.warn_in(map, vec![note]);
    }
    Ok(parsed.entities)
}

/// Gives each `misc_external_map` its brushes and its final class.
pub(super) fn import(
    sources: &mut [SourceEntity],
    options: &SourceOptions,
    search: &SearchPath,
    scene: &mut Scene,
) -> Result<()> {
    let mut importer = Importer {
        options,
        search,
        scene,
        prefabs: vec![],
        by_path: FxHashMap::default(),
        by_name: FxHashMap::default(),
        chain: vec![],
    };
    let (mut instances, mut weight) = (vec![], 0);
    for source in sources.iter_mut().filter(|source| classes::is(&source.entity, classes::EXTERNAL_MAP)) {
        source.is_imported = true;
        if classes::omits_brushes(&source.entity) {
            source.entity.set("classname", "func_group");
            continue;
        }
        importer.chain = vec![true_path(&importer.scene.maps[source.map as usize])];
        let placed = importer.place(&source.entity, source.map, &mut weight)?;
        instances.push((source, placed));
    }
    let Importer { prefabs, .. } = importer;
    for (SourceEntity { entity, map, parts, .. }, placed) in instances {
        let class = match entity.get("_external_map_classname") {
            Some(class) if !class.is_empty() => class.to_owned(),
            _ => {
                let message =
                    "a misc_external_map has no _external_map_classname, so it becomes a func_group";
                scene.warn_in(*map, vec![Diagnostic::warning("external-map", message).at_line(entity.line)]);
                "func_group".into()
            }
        };
        entity.set("classname", class);
        copy_brushes(&prefabs, placed, entity, parts);
        entity.set("origin", "0 0 0");
    }
    Ok(())
}

fn copy_brushes(
    prefabs: &[Prefab],
    Placed { prefab, motion }: Placed,
    importer: &Entity,
    parts: &mut Vec<SourceBrushes>,
) {
    let Prefab { map, contents, .. } = &prefabs[prefab];
    for part in contents {
        match part {
            PrefabPart::Nested(inner) => {
                copy_brushes(prefabs, Placed { motion: motion * inner.motion, ..*inner }, importer, parts)
            }
            PrefabPart::Brushes(MapEntity { entity, brushes, .. }) => {
                let keys = group_keys(entity, importer);
                parts.push(SourceBrushes { brushes: brushes.clone(), map: *map, motion: Some(motion), keys });
            }
        }
    }
}

impl Importer<'_> {
    /// The prefab that an entity of one of the scene's maps names. Its weight is added to `weight`.
    fn place(&mut self, instance: &Entity, map: u32, weight: &mut usize) -> Result<Placed> {
        let file = self.scene.maps[map as usize].clone();
        let here = |error: Error| {
            if error.file.is_some() { error } else { error.in_file(&file).at_line(instance.line) }
        };
        let motion = placing(instance).map_err(here)?;
        let prefab = self.prefab(instance, map).map_err(here)?;
        if self.chain.len() - 1 + self.prefabs[prefab].depth > MAX_DEPTH {
            return Err(here(too_deep()));
        }
        *weight += self.prefabs[prefab].weight;
        if *weight > MAX_BRUSHES {
            let message = format!("external maps bring over the limit of {MAX_BRUSHES} brushes");
            return Err(here(Error::limit(message)));
        }
        Ok(Placed { prefab, motion })
    }

    fn prefab(&mut self, instance: &Entity, map: u32) -> Result<usize> {
        let name = (map, instance.get("_external_map").unwrap_or_default().to_owned());
        if let Some(&known) = self.by_name.get(&name) {
            return Ok(known);
        }
        let path = self.find(&name.1, map)?;
        let identity = true_path(&path);
        if self.chain.contains(&identity) {
            return Err(Error::malformed(format!("{} includes itself; remove this entity", path.display())));
        }
        if self.chain.len() > MAX_DEPTH {
            return Err(too_deep());
        }
        if !self.by_path.contains_key(&identity) {
            self.chain.push(identity.clone());
            let prefab = self.read(path)?;
            self.chain.pop();
            self.by_path.insert(identity.clone(), self.prefabs.len());
            self.prefabs.push(prefab);
        }
        self.by_name.insert(name, self.by_path[&identity]);
        Ok(self.by_path[&identity])
    }

    fn find(&self, name: &BString, map: u32) -> Result<PathBuf> {
        if name.is_empty() {
            return Err(Error::malformed("a misc_external_map needs a file in its _external_map key"));
        }
        let path = path_from_map(name);
        let beside = |map: u32| self.scene.maps[map as usize].with_file_name("").join(&path);
        if let Some(found) =
            [beside(map), beside(0), path.clone()].iter().find_map(|path| self.search.locate(path))
        {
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

    fn read(&mut self, path: PathBuf) -> Result<Prefab> {
        let map = self.scene.maps.len() as u32;
        self.scene.maps.push(path.clone());
        let mut prefab = Prefab { map, contents: vec![], weight: 0, depth: 1 };
        for mut written in read_map(map, self.options, self.scene)? {
            prefab.weight += 1 + written.brushes.len();
            let is_nested = classes::is(&written.entity, classes::EXTERNAL_MAP);
            if !is_nested && written.brushes.is_empty() {
                continue;
            }
            let mut warnings = vec![];
            numbers::settle(&mut written.entity, &mut warnings).map_err(|error| error.in_file(&path))?;
            self.scene.warn_in(map, warnings);
            if classes::omits_brushes(&written.entity) {
                continue;
            }
            if is_nested {
                let placed = self.place(&written.entity, map, &mut prefab.weight)?;
                prefab.depth = prefab.depth.max(1 + self.prefabs[placed.prefab].depth);
                prefab.contents.push(PrefabPart::Nested(placed));
            } else {
                prefab.contents.push(PrefabPart::Brushes(written));
            }
        }
        Ok(prefab)
    }
}

fn too_deep() -> Error {
    Error::limit(format!("external maps nest past the limit of {MAX_DEPTH} deep"))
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
pub(crate) fn turn(axis: usize, degrees: f64) -> DMat3 {
    let (sin, cos) = sin_cos_degrees(degrees);
    let (u, v) = ((axis + 1) % 3, (axis + 2) % 3);
    let mut matrix = DMat3::IDENTITY;
    *matrix.col_mut(u) = DVec3::AXES[u] * cos + DVec3::AXES[v] * sin;
    *matrix.col_mut(v) = DVec3::AXES[v] * cos - DVec3::AXES[u] * sin;
    matrix
}
