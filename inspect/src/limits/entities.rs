//! The limits on entities: how many the game spawns, where they go, and their text.

use super::{ANY, Limit};
use crate::classes::{GameClass, GameCode, GameMode, MODELS_OF_ANY_MAP, Role};
use brushwork_common::material::MaterialKind;
use brushwork_common::{Entity, Level};
use glam::DVec3;
use std::collections::BTreeSet;

/// The least upward part of a floor's normal.
const FLOOR: f64 = 0.7;

/// The game spawns these for any map: one player, and four places for corpses.
const ENTITIES_OF_ANY_MAP: usize = 5;

/// The bytes that tell a joining client of one drawn entity, static entity and ambient sound.
const BASELINE_BYTES: usize = 16;
const STATIC_BYTES: usize = 14;
const AMBIENT_BYTES: usize = 11;

/// What the game makes of a map's entities in one mode. A mod's class counts as one entity and no more.
#[derive(Default)]
struct Census {
    entities: usize,
    statics: usize,
    signon_bytes: usize,
    models: BTreeSet<&'static str>,
}

impl Census {
    fn new(level: &Level, mode: GameMode) -> Self {
        let code = GameCode::of(level.game);
        let mut census = Self { entities: ENTITIES_OF_ANY_MAP, ..Self::default() };
        for entity in level.entities.iter().filter(|entity| code.spawns(entity, mode)) {
            let class = code.class(entity).unwrap_or(GameClass { role: Role::Marker, models: "" });
            census.models.extend(class.models.split_whitespace());
            match class.role {
                Role::Removed => {}
                Role::Monster { .. } | Role::Walker { .. } if mode == GameMode::Deathmatch => {}
                Role::Static => {
                    census.statics += 1;
                    census.signon_bytes += STATIC_BYTES;
                }
                Role::Monster { .. } | Role::Item { .. } | Role::Obstacle | Role::Prop => {
                    census.entities += 1;
                    census.signon_bytes += BASELINE_BYTES;
                }
                _ => census.entities += 1,
            }
            let hums = ["ambient_", "light_fluoro", "light_torch", "light_flame"];
            if hums.iter().any(|start| entity.classname().starts_with(start.as_bytes())) {
                census.signon_bytes += AMBIENT_BYTES;
            }
        }
        census
    }
}

/// How many entities the game keeps, in the mode that has most.
pub(super) fn count<const N: usize>(level: &Level, ceilings: [u64; N]) -> Limit {
    let counts = GameMode::ALL.map(|mode| Census::new(level, mode).entities);
    Limit::new("entities", counts.into_iter().max().unwrap_or(0), ceilings)
}

pub(super) fn spawned_in_quake(level: &Level) -> Vec<Limit> {
    let censuses = GameMode::ALL.map(|mode| Census::new(level, mode));
    let most = |count: fn(&Census) -> usize| censuses.iter().map(count).max().unwrap_or(0);
    let models = level.bsp.models.len() + MODELS_OF_ANY_MAP + most(|census| census.models.len());
    vec![
        // Slot 0 stands for no model.
        Limit::new("models", models, [255, 255, 4095, 4095, 8191, 8191, 4095, 16383]),
        // QuakeWorld has 768, and keeps 32 for players.
        Limit::new(
            "entities",
            most(|census| census.entities),
            [600, 737, 8192, 16384, 32768, 32000, 15000, 131072],
        ),
        Limit::new(
            "static entities",
            most(|census| census.statics),
            [128, 128, 4096, 4096, 4096, ANY, ANY, ANY],
        ),
        // WinQuake sends them in one message, and QuakeWorld in eight.
        Limit::new(
            "signon bytes",
            most(|census| census.signon_bytes),
            [7998, 8 * 1450, ANY, ANY, ANY, ANY, ANY, ANY],
        ),
    ]
}

/// A protocol wraps a coordinate that is too far out. Walls and sky may lie there,
/// but nothing that is sent: an entity, or a player on a floor.
pub(super) fn reach<const N: usize>(level: &Level, ceilings: [u64; N]) -> Limit {
    let is_sent = |entity: &&Entity| {
        let role = GameCode::of(level.game).class(entity).map(|class| class.role);
        entity.model().is_none() && !matches!(role, Some(Role::Removed | Role::Marker | Role::Trigger))
    };
    let origins = level.entities.iter().filter(is_sent).filter_map(|entity| entity.vector("origin"));
    let floors = level
        .surfaces_of(0)
        .filter(|surface| surface.plane().normal.z >= FLOOR && surface.material().kind != MaterialKind::Sky);
    let reach = |point: &DVec3| point.abs().max_element() as usize;
    let farthest = origins.chain(floors.flat_map(|floor| floor.corners())).max_by_key(reach);
    Limit::new("farthest coordinate", farthest.as_ref().map_or(0, reach), ceilings).at(farthest)
}

/// The pair that has most of something.
fn largest_pair<const N: usize>(
    entities: &[Entity],
    name: &'static str,
    ceilings: [u64; N],
    measure: &dyn Fn(&[u8], &[u8]) -> usize,
) -> Limit {
    let of = |entity: &Entity| entity.pairs.iter().map(|(key, value)| measure(key, value)).max().unwrap_or(0);
    largest(entities, name, ceilings, &of)
}

/// The entity that has most of something.
pub(super) fn largest<const N: usize>(
    entities: &[Entity],
    name: &'static str,
    ceilings: [u64; N],
    of: &dyn Fn(&Entity) -> usize,
) -> Limit {
    let worst =
        entities.iter().map(of).enumerate().max_by_key(|&(_, size)| size).filter(|&(_, size)| size > 0);
    let limit = Limit::new(name, worst.map_or(0, |(_, size)| size), ceilings);
    let entity = worst.map(|(entity, _)| entity);
    Limit { entity, ..limit }.at(entity.and_then(|entity| entities[entity].vector("origin")))
}

pub(super) fn longest_value<const N: usize>(entities: &[Entity], ceilings: [u64; N]) -> Limit {
    largest_pair(entities, "longest value", ceilings, &|key, value| {
        if key == b"wad" { 0 } else { value.len() }
    })
}

pub(super) fn escaped_quote<const N: usize>(entities: &[Entity], ceilings: [u64; N]) -> Limit {
    largest_pair(entities, "escaped quote", ceilings, &|key, value| has_quote(key, value).into())
}

pub(super) fn closing_brace<const N: usize>(entities: &[Entity], ceilings: [u64; N]) -> Limit {
    largest_pair(entities, "value that starts with }", ceilings, &|key, value| {
        closes_entity(key, value).into()
    })
}

pub(super) fn text_in_quake(entities: &[Entity]) -> Vec<Limit> {
    let largest = |name, ceilings, measure: &dyn Fn(&[u8], &[u8]) -> usize| {
        largest_pair(entities, name, ceilings, measure)
    };
    let length_of = |wanted: &'static str| {
        move |key: &[u8], value: &[u8]| if key == wanted.as_bytes() { value.len() } else { 0 }
    };
    vec![
        largest("longest key", [255, 255, 1023, 1023, ANY, 4095, 1023, 1023], &|key, _| key.len()),
        longest_value(entities, [1023, 1023, 1023, 1023, 16383, 4095, 1023, 1023]),
        largest("length of wad", [1023, 1023, ANY, ANY, ANY, ANY, 1023, 1023], &length_of("wad")),
        largest("length of angle", [31, 31, 31, 31, ANY, 31, 31, ANY], &length_of("angle")),
        escaped_quote(entities, [0, 0, 0, 0, ANY, 0, 0, ANY]),
        closing_brace(entities, [0; 8]),
        // DarkPlaces takes the closing quote to be escaped, in any value but that of wad.
        largest("value that ends in \\", [ANY, ANY, ANY, ANY, 0, ANY, ANY, ANY], &|key, value| {
            let backslashes = value.iter().rev().take_while(|&&letter| letter == b'\\').count();
            usize::from(key != b"wad" && backslashes % 2 == 1)
        }),
    ]
}

pub(crate) fn has_quote(key: &[u8], value: &[u8]) -> bool {
    key.contains(&b'"') || value.contains(&b'"')
}

/// Engines look at the first letter of a token, without asking whether it was quoted.
pub(crate) fn closes_entity(key: &[u8], value: &[u8]) -> bool {
    key.starts_with(b"}") || value.starts_with(b"}")
}
