//! What a player can run into, or swim in.

use super::fixtures::{JumpPad, Obstacle, Pool, Teleporter};
use super::physics::Physics;
use crate::trace::BACK_OFF;
use brushwork_common::game::{Contents, ContentsMask};
use brushwork_common::math::Bounds;
use brushwork_common::{Bsp, Entity, Game, Result};
use glam::DVec3;

/// A map, ready to be walked in.
pub struct World<'a> {
    pub(super) bsp: &'a Bsp,
    /// How its player moves.
    pub physics: Physics,
    /// The brush entities that block.
    pub obstacles: Vec<Obstacle>,
    /// The brush entities that are liquid.
    pub pools: Vec<Pool>,
    /// Where the player's origin is when its box overlaps that of a ladder.
    pub ladders: Vec<Bounds>,
    /// Those that work without a game to switch them on.
    pub teleporters: Vec<Teleporter>,
    /// Quake III's.
    pub jump_pads: Vec<JumpPad>,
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

/// Contents as a player feels them: a current is water.
pub fn as_felt(contents: Contents) -> Contents {
    if contents.mask() == ContentsMask::WATER { Contents::WATER } else { contents }
}

impl<'a> World<'a> {
    /// Fails if the entity lump is malformed.
    pub fn new(bsp: &'a Bsp) -> Result<Self> {
        Self::with_entities(bsp, &bsp.parse_entities()?)
    }

    /// The same, for a caller that has parsed the BSP's entities.
    pub fn with_entities(bsp: &'a Bsp, entities: &[Entity]) -> Result<Self> {
        let movement = &bsp.game.movement;
        let physics = Physics::of(bsp.game, movement);
        let mut world = Self {
            bsp,
            physics,
            obstacles: vec![],
            pools: vec![],
            ladders: vec![],
            teleporters: vec![],
            jump_pads: vec![],
        };
        world.furnish(entities, movement);
        Ok(world)
    }

    /// What fills a point: the world's contents, or where that is empty a pool's.
    pub(crate) fn contents(&self, point: DVec3) -> Contents {
        let mut contents = as_felt(self.bsp.contents_at(point));
        for pool in &self.pools {
            if contents == Contents::EMPTY {
                contents = match self.bsp.hull(pool.model, Game::POINT_HULL).contents_at(point - pool.origin)
                {
                    Contents::SOLID => pool.filling,
                    other => as_felt(other),
                };
            }
        }
        contents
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
        let (from, to) = (start - origin, end - origin);
        let hit = match self.bsp.brushes() {
            Some(_) => self.bsp.trace(model, &self.bsp.game.player(), from, to, ContentsMask::STOPS_PLAYER),
            None => self
                .bsp
                .hull(model, Game::PLAYER_HULL)
                .trace(from, to, |contents| contents == Contents::SOLID),
        };
        let Some(hit) = hit else { return clear };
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
