//! What a player can run into. No game runs, so doors stand open and lifts stand still.

use super::physics::Physics;
use crate::trace::{BACK_OFF, is_solid};
use brushwork_common::game::Contents;
use brushwork_common::math::Bounds;
use brushwork_common::{Bsp, Entity, Error, ErrorKind, Game, Result};
use glam::DVec3;
use rustc_hash::FxHashMap;

/// An engine grows a model's box by one unit as it loads, and by one more as its entity is linked.
const LINK_MARGIN: f64 = 2.0;
/// The game raises an `info_teleport_destination` by this much.
const DESTINATION_LIFT: f64 = 27.0;

/// A map, ready to be walked in.
pub struct World<'a> {
    pub(super) bsp: &'a Bsp,
    /// How its player moves.
    pub physics: Physics,
    /// The brush entities that block.
    pub obstacles: Vec<Obstacle>,
    /// Those that work without a game to switch them on.
    pub teleporters: Vec<Teleporter>,
}

/// A brush entity that blocks the player.
pub struct Obstacle {
    /// Its model's number.
    pub model: usize,
    /// Where its entity puts the model.
    pub origin: DVec3,
    /// Where the player's origin can be while touching it.
    pub reach: Bounds,
}

/// A `trigger_teleport`.
pub struct Teleporter {
    /// Where the player's origin sets it off.
    pub reach: Bounds,
    /// Where the player's origin comes out.
    pub destination: DVec3,
    /// The way that the player then faces.
    pub yaw: f64,
}

/// Where the player's box stopped.
pub(crate) struct Stop {
    pub fraction: f64,
    pub end: DVec3,
    /// Zero if it met nothing.
    pub normal: DVec3,
    /// How far it is from what it met: less than [`BACK_OFF`] only if it started nearer than that.
    pub gap: f64,
    /// Whether it started in solid.
    pub stuck: bool,
}

/// Whether a brush entity gets out of the player's way.
pub fn is_door(entity: &Entity) -> bool {
    let class = entity.classname();
    class.starts_with(b"func_door") || class == "func_episodegate" || class == "func_bossgate"
}

impl<'a> World<'a> {
    /// Fails if the entity lump is malformed, or the BSP is of a game that cannot be walked.
    pub fn new(bsp: &'a Bsp) -> Result<Self> {
        Self::with_entities(bsp, &bsp.parse_entities()?)
    }

    /// The same, for a caller that has parsed the BSP's entities.
    pub fn with_entities(bsp: &'a Bsp, entities: &[Entity]) -> Result<Self> {
        if bsp.brushes().is_some() {
            let message =
                format!("this is a {} BSP, and only maps with clip hulls can be walked", bsp.game.name);
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        let mut world = Self { bsp, physics: Physics::of(bsp.game)?, obstacles: vec![], teleporters: vec![] };
        let mut named = FxHashMap::default();
        for entity in entities {
            if let Some(name) = entity.get("targetname") {
                named.entry(name).or_insert(entity);
            }
        }
        for entity in entities {
            let Some(placed) = world.place(entity) else { continue };
            // A teleporter with a name waits for the game to switch it on.
            if entity.classname() == "trigger_teleport" && entity.get("targetname").is_none() {
                if let Some(target) = entity.get("target").and_then(|name| named.get(name))
                    && let Some(destination) = arrival(target)
                {
                    world.teleporters.push(Teleporter {
                        reach: placed.reach,
                        destination,
                        yaw: facing(target),
                    });
                }
            } else if is_solid(entity) && !is_door(entity) {
                world.obstacles.push(placed);
            }
        }
        Ok(world)
    }

    /// Where a brush entity stands.
    fn place(&self, entity: &Entity) -> Option<Obstacle> {
        let model = entity.model().filter(|model| (1..self.bsp.models.len()).contains(model))?;
        let origin = entity.vector("origin").unwrap_or_default();
        let bounds = self.bsp.models[model].bounds.grown(LINK_MARGIN);
        let player = self.bsp.game.player();
        let reach = Bounds { min: origin + bounds.min - player.max, max: origin + bounds.max - player.min };
        Some(Obstacle { model, origin, reach })
    }

    pub(crate) fn contents(&self, point: DVec3) -> Contents {
        self.bsp.contents_at(point)
    }

    pub(super) fn teleporter_at(&self, origin: DVec3) -> Option<&Teleporter> {
        self.teleporters.iter().find(|teleporter| teleporter.reach.contains(origin))
    }

    /// Whether the player's box is clear of all solids.
    pub(crate) fn fits(&self, origin: DVec3) -> bool {
        !self.trace(origin, origin).stuck
    }

    /// Moves the player's box along a segment, and stops it just short of what it meets.
    pub(crate) fn trace(&self, start: DVec3, end: DVec3) -> Stop {
        let swept = Bounds::of([start, end]);
        let mut stop = self.trace_model(0, DVec3::ZERO, start, end);
        for obstacle in self.obstacles.iter().filter(|obstacle| obstacle.reach.touches(&swept)) {
            let other = self.trace_model(obstacle.model, obstacle.origin, start, end);
            if other.stuck || other.fraction < stop.fraction {
                stop = other;
            }
        }
        stop
    }

    fn trace_model(&self, model: usize, origin: DVec3, start: DVec3, end: DVec3) -> Stop {
        let clear = Stop { fraction: 1.0, end, normal: DVec3::ZERO, gap: BACK_OFF, stuck: false };
        let solid = |contents| contents == Contents::SOLID;
        let Some(hit) = self.bsp.hull(model, Game::PLAYER_HULL).trace(start - origin, end - origin, solid)
        else {
            return clear;
        };
        let Some(plane) = hit.plane else {
            return Stop { fraction: 0.0, end: start, stuck: true, ..clear };
        };
        let approach = plane.normal.dot(start - end).abs();
        let fraction = (hit.fraction - BACK_OFF / approach).max(0.0);
        Stop {
            fraction,
            end: start + (end - start) * fraction,
            normal: plane.normal,
            gap: (hit.fraction - fraction) * approach,
            stuck: false,
        }
    }
}

/// Where a teleporter puts the player's origin.
fn arrival(target: &Entity) -> Option<DVec3> {
    let lift = if target.classname() == "info_teleport_destination" { DESTINATION_LIFT } else { 0.0 };
    Some(target.vector("origin")? + DVec3::Z * lift)
}

/// The yaw that an entity is turned to.
fn facing(entity: &Entity) -> f64 {
    entity.vector("angles").map(|angles| angles.y).or(entity.number("angle")).unwrap_or(0.0)
}
