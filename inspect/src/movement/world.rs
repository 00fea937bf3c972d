//! What a player can run into. No game runs, so doors stand open and lifts stand still.

use crate::trace::{BACK_OFF, is_solid};
use brushwork_common::game::{Contents, HULLS};
use brushwork_common::math::Bounds;
use brushwork_common::{Bsp, Entity, Result};
use glam::DVec3;

pub(super) const PLAYER_HULL: usize = 1;

/// A map, ready to be walked in.
pub struct World<'a> {
    pub(super) bsp: &'a Bsp,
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
    /// Whether it started in solid.
    pub stuck: bool,
}

/// Whether a brush entity gets out of the player's way.
pub fn is_door(entity: &Entity) -> bool {
    let class = entity.classname();
    class.starts_with(b"func_door") || class == "func_episodegate" || class == "func_bossgate"
}

impl<'a> World<'a> {
    /// Fails only if the entity lump is malformed.
    pub fn new(bsp: &'a Bsp) -> Result<Self> {
        let entities = bsp.parse_entities()?;
        let placed = |entity: &Entity| {
            let model = entity.model().filter(|model| (1..bsp.models.len()).contains(model))?;
            let origin = entity.vector("origin").unwrap_or_default();
            // One unit as the model loads, and one more as the entity is linked.
            let (bounds, player) = (bsp.models[model].bounds.grown(2.0), HULLS[PLAYER_HULL]);
            let reach =
                Bounds { min: origin + bounds.min - player.max, max: origin + bounds.max - player.min };
            Some(Obstacle { model, origin, reach })
        };
        let teleporter = |entity: &Entity| {
            let name = entity.get("target")?;
            let target = entities.iter().find(|target| target.get("targetname") == Some(name))?;
            let lift = if target.classname() == "info_teleport_destination" { 27.0 } else { 0.0 };
            let (destination, yaw) = (target.vector("origin")? + DVec3::Z * lift, facing(target));
            Some(Teleporter { reach: placed(entity)?.reach, destination, yaw })
        };
        // A teleporter with a name waits for the game to switch it on.
        let is_live =
            |entity: &&Entity| entity.classname() == "trigger_teleport" && entity.get("targetname").is_none();
        Ok(Self {
            bsp,
            obstacles: entities
                .iter()
                .filter(|entity| is_solid(entity) && !is_door(entity))
                .filter_map(placed)
                .collect(),
            teleporters: entities.iter().filter(is_live).filter_map(teleporter).collect(),
        })
    }

    pub(crate) fn contents(&self, point: DVec3) -> Contents {
        self.bsp.contents_at(0, 0, point)
    }

    pub(super) fn teleporter_at(&self, origin: DVec3) -> Option<&Teleporter> {
        self.teleporters.iter().find(|teleporter| teleporter.reach.contains(origin))
    }

    /// Moves the player's box along a segment, and stops it just short of what it meets.
    pub(crate) fn trace(&self, start: DVec3, end: DVec3) -> Stop {
        let swept = Bounds::of([start, end]);
        let near = self.obstacles.iter().filter(|obstacle| obstacle.reach.touches(&swept));
        let mut stop = Stop { fraction: 1.0, end, normal: DVec3::ZERO, stuck: false };
        for (model, origin) in
            [(0, DVec3::ZERO)].into_iter().chain(near.map(|near| (near.model, near.origin)))
        {
            let solid = |contents| contents == Contents::SOLID;
            let Some(hit) = self.bsp.trace(model, PLAYER_HULL, start - origin, end - origin, solid) else {
                continue;
            };
            let Some(plane) = hit.plane else {
                return Stop { fraction: 0.0, end: start, normal: DVec3::ZERO, stuck: true };
            };
            let fraction = (hit.fraction - BACK_OFF / plane.normal.dot(start - end).abs()).max(0.0);
            if fraction < stop.fraction {
                stop = Stop {
                    fraction,
                    end: start + (end - start) * fraction,
                    normal: plane.normal,
                    stuck: false,
                };
            }
        }
        stop
    }
}

/// The yaw that an entity is turned to.
fn facing(entity: &Entity) -> f64 {
    entity.vector("angles").map(|angles| angles.y).or(entity.number("angle")).unwrap_or(0.0)
}
