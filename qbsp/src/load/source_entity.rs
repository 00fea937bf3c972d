//! An entity of the map with the brushes that it brings, from its own file or from others.

use brushwork_common::{Entity, map};
use glam::DAffine3;

pub(super) struct SourceEntity {
    pub entity: Entity,
    /// An index into the scene's maps.
    pub map: u32,
    pub parts: Vec<SourceBrushes>,
    /// Whether it was written as a `misc_external_map`.
    pub is_imported: bool,
}

/// Brushes of one entity in one file.
pub(super) struct SourceBrushes {
    pub brushes: Vec<map::Brush>,
    /// An index into the scene's maps.
    pub map: u32,
    /// From that file's space to the world's, for an external map.
    pub motion: Option<DAffine3>,
    /// The keys of a group within an external map, over those of the entity that imports it.
    pub keys: Option<Entity>,
}

impl SourceEntity {
    pub fn new(map::MapEntity { entity, brushes, .. }: map::MapEntity, map: u32) -> Self {
        let mut parts = vec![];
        if !brushes.is_empty() {
            parts.push(SourceBrushes { brushes, map, motion: None, keys: None });
        }
        Self { entity, map, parts, is_imported: false }
    }

    pub fn has_brushes(&self) -> bool {
        self.parts.iter().any(|part| !part.brushes.is_empty())
    }
}
