//! The engines of Quake III, with id's game code.

use super::{ANY, Limit, entities};
use crate::classes::{GameCode, Role};
use brushwork_common::bsp::{Mesh, MeshFaces, MeshKind, Visibility};
use brushwork_common::{Entity, Level};

/// id's release, and ioquake3 with the renderer that it has from that.
pub(super) const ENGINES: [&str; 2] = ["Q3", "ioquake3"];

/// The game keeps places for 64 players and 8 corpses.
const ENTITIES_OF_ANY_MAP: usize = 72;

pub(super) fn limits(level: &Level) -> Vec<Limit> {
    let bsp = level.bsp;
    let (Some(meshes), Visibility::ByCluster(clusters)) = (bsp.mesh_faces(), &bsp.visibility) else {
        return vec![];
    };
    let largest = |name, kind: MeshKind, size: fn(&Mesh) -> u32, ceilings: [u64; 2]| {
        let worst = meshes.list.iter().filter(|mesh| mesh.kind == kind).max_by_key(|mesh| size(mesh));
        let corner = worst.and_then(|mesh| meshes.vertices[mesh.vertices.range()].first());
        Limit::new(name, worst.map_or(0, size) as usize, ceilings)
            .at(corner.map(|corner| corner.position.as_dvec3()))
    };
    let code = GameCode::of(level.game);
    let stays = |entity: &&Entity| code.class(entity).is_none_or(|class| class.role != Role::Removed);
    let areas = clusters.leafs.iter().map(|leaf| leaf.area.saturating_add(1)).max().unwrap_or(0);
    let longest_name = level.materials.iter().map(|material| material.name.len()).max().unwrap_or(0);
    let page_bytes = MeshFaces::PAGE_SIDE.pow(2) as usize * bsp.format.bytes_per_luxel();
    vec![
        // The last two of 256 handles stand for a capsule and a box.
        Limit::new("brush models", bsp.models.len(), [254; 2]),
        Limit::new("entities", ENTITIES_OF_ANY_MAP + level.entities.iter().filter(stays).count(), [1022; 2]),
        Limit::new("areas", areas.max(0) as usize, [256; 2]),
        Limit::new("fogs", meshes.fogs.len(), [31; 2]),
        Limit::new("longest shader name", longest_name, [63; 2]),
        Limit::new("pages of lightmaps", bsp.lighting.len() / page_bytes, [256, ANY]),
        largest("vertices of a planar face", MeshKind::Planar, |mesh| mesh.vertices.count, [64; 2]),
        largest("vertices of a model's face", MeshKind::Soup, |mesh| mesh.vertices.count, [999; 2]),
        largest("indices of a model's face", MeshKind::Soup, |mesh| mesh.indices.count, [5999; 2]),
        largest("points of a patch", MeshKind::Patch, |mesh| mesh.vertices.count, [1024; 2]),
        entities::largest(&level.entities, "keys of an entity", [64; 2], &|entity| entity.pairs.len()),
        entities::largest(&level.entities, "bytes of an entity", [4096; 2], &|entity| {
            entity.pairs.iter().map(|(key, value)| key.len() + value.len() + 2).sum()
        }),
        entities::longest_value(&level.entities, [1023; 2]),
        entities::closing_brace(&level.entities, [0; 2]),
        entities::escaped_quote(&level.entities, [0; 2]),
    ]
}
