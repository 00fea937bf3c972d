//! A BSP keeps no line numbers, so the entities that light warns of are looked up in the map.

use std::collections::HashMap;
use std::path::Path;

use brushwork_common::map::Map;
use brushwork_common::{Diagnostic, Entity};

/// Gives a line to each diagnostic about an entity of `lump`, if the map is at hand and still has that entity.
pub(crate) fn add(diagnostics: &mut [Diagnostic], lump: &[u8], map: &Path) {
    if diagnostics.iter().all(|diagnostic| diagnostic.entity.is_none()) {
        return;
    }
    let (Ok(entities), Ok(source)) = (Entity::parse_lump(lump), Map::read(map)) else { return };
    let mut written = HashMap::<_, Vec<&Entity>>::new();
    for entity in source.entities.iter().rev().map(|written| &written.entity) {
        written.entry(identity(entity)).or_default().push(entity);
    }
    for diagnostic in diagnostics {
        let Some(entity) = diagnostic.entity.and_then(|index| entities.get(index)) else { continue };
        // The compilers add and drop a few keys, so the nearest match counts.
        let likeness = |other: &&&Entity| {
            let shared = other.pairs.iter().filter(|pair| entity.pairs.contains(pair)).count();
            (shared, std::cmp::Reverse(other.pairs.len()))
        };
        if let Some(found) =
            written.get(&identity(entity)).and_then(|alike| alike.iter().max_by_key(likeness))
        {
            (diagnostic.file, diagnostic.line) = (Some(map.to_owned()), Some(found.line));
        }
    }
}

fn identity(entity: &Entity) -> (&[u8], Option<&[u8]>) {
    (entity.classname(), entity.get("origin").map(|origin| &**origin))
}
