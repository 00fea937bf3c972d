//! A BSP keeps no line numbers, so the entities that light speaks of are looked up in the map.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::Path;

use brushwork_common::map::Map;
use brushwork_common::{Diagnostic, Entity, Error};

/// Gives a line to each diagnostic about one of `entities`, if the map is at hand and still has that entity.
pub(super) fn add(diagnostics: &mut [Diagnostic], entities: &[Entity], map: &Path) {
    if diagnostics.iter().all(|diagnostic| diagnostic.entity.is_none()) {
        return;
    }
    let written = WrittenEntities::read(map);
    for diagnostic in diagnostics {
        if let Some(line) = diagnostic.entity.and_then(|index| written.line_of(&entities[index])) {
            diagnostic.file = Some(map.to_owned());
            diagnostic.line = Some(line);
        }
    }
}

/// The same for an error.
pub(super) fn locate(error: Error, entities: &[Entity], map: &Path) -> Error {
    match error.entity.and_then(|index| WrittenEntities::read(map).line_of(&entities[index])) {
        Some(line) => error.in_file(map).at_line(line),
        None => error,
    }
}

/// A map's entities by class and origin.
struct WrittenEntities(HashMap<[Vec<u8>; 2], Vec<Entity>>);

impl WrittenEntities {
    /// Empty if the map cannot be read.
    fn read(map: &Path) -> Self {
        let mut all = HashMap::<_, Vec<Entity>>::new();
        for written in Map::read(map).map_or(vec![], |map| map.entities) {
            all.entry(class_and_origin(&written.entity)).or_default().push(written.entity);
        }
        Self(all)
    }

    fn line_of(&self, entity: &Entity) -> Option<u32> {
        // The compilers add and drop a few keys, so the nearest match counts.
        let unlikeness = |written: &&Entity| {
            let shared = written.pairs.iter().filter(|pair| entity.pairs.contains(pair)).count();
            (Reverse(shared), written.pairs.len())
        };
        Some(self.0.get(&class_and_origin(entity))?.iter().min_by_key(unlikeness)?.line)
    }
}

fn class_and_origin(entity: &Entity) -> [Vec<u8>; 2] {
    ["classname", "origin"].map(|key| entity.get(key).unwrap_or_default().to_vec())
}
