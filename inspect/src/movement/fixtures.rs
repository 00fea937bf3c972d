//! What a map's entities are to a player. No game runs, so doors stand open and lifts stand still.

use super::world::World;
use crate::classes::spawnflags;
use crate::trace::is_solid;
use brushwork_common::game::{Contents, ContentsMask, Movement, QUAKE_3};
use brushwork_common::math::Bounds;
use brushwork_common::{Bsp, Entity};
use glam::DVec3;
use rustc_hash::FxHashMap;

/// An engine grows a model's box by one unit as it loads, and by one more as its entity is linked.
const LINK_MARGIN: f64 = 2.0;

/// What sets off Quake II's `misc_teleporter`, about its origin.
const PAD: Bounds = Bounds { min: DVec3::new(-8.0, -8.0, 8.0), max: DVec3::new(8.0, 8.0, 24.0) };

/// A spawnflag of Quake III's teleporters.
const FOR_SPECTATORS: u32 = 1;

/// A brush entity that blocks the player.
pub struct Obstacle {
    /// Its model's number.
    pub model: usize,
    /// Where its entity puts the model.
    pub origin: DVec3,
    /// Where the player's origin can be while touching it.
    pub reach: Bounds,
}

/// A `func_water`.
pub struct Pool {
    /// Its model's number.
    pub model: usize,
    /// Where its entity puts the model.
    pub origin: DVec3,
    /// What fills the parts of the model that are solid, which in Half-Life is all of it.
    pub filling: Contents,
}

/// A `trigger_teleport` or a `misc_teleporter`.
pub struct Teleporter {
    /// Where the player's origin sets it off.
    pub reach: Bounds,
    /// Where the player's origin comes out.
    pub destination: DVec3,
    /// The way that the player then faces.
    pub yaw: f64,
}

/// A `trigger_push` of Quake III.
pub struct JumpPad {
    /// Where the player's origin sets it off.
    pub reach: Bounds,
    /// The velocity that the player has while touching it.
    pub velocity: DVec3,
}

/// Whether a brush entity gets out of the player's way.
pub fn is_door(entity: &Entity) -> bool {
    let class = entity.classname();
    class.starts_with(b"func_door")
        || ["func_episodegate", "func_bossgate", "momentary_door"].iter().any(|door| class == door)
}

impl World<'_> {
    /// Adds the obstacles, pools, ladders, teleporters and jump pads.
    pub(super) fn furnish(&mut self, entities: &[Entity], movement: &Movement) {
        let mut named = FxHashMap::default();
        for entity in entities {
            if let Some(name) = entity.get("targetname") {
                named.entry(name).or_insert(entity);
            }
        }
        let has_ladders = movement.ladder_speed.is_some();
        if has_ladders {
            self.ladders = ladder_brushes(self.bsp).map(|brush| self.reach(brush, DVec3::ZERO)).collect();
        }
        for entity in entities {
            let (class, origin) = (entity.classname(), entity.vector("origin").unwrap_or_default());
            let target = entity.get("target").and_then(|name| named.get(name));
            let teleporter = |reach| Teleporter::new(reach, target?, movement);
            let Some(model) = entity.model().filter(|model| (1..self.bsp.models.len()).contains(model))
            else {
                if class == "misc_teleporter" {
                    self.teleporters.extend(teleporter(self.reach(PAD.grown(LINK_MARGIN), origin)));
                }
                continue;
            };
            let reach = self.reach(self.bsp.models[model].bounds.grown(LINK_MARGIN), origin);
            if class == "trigger_teleport" && self.works_from_the_start(entity) {
                self.teleporters.extend(teleporter(reach));
            } else if class == "trigger_push" && *self.bsp.game == QUAKE_3 {
                let from = origin + self.bsp.models[model].bounds.centre();
                let apex = target.and_then(|target| target.vector("origin"));
                let velocity = apex.and_then(|apex| throw(apex - from, movement.gravity));
                self.jump_pads.extend(velocity.map(|velocity| JumpPad { reach, velocity }));
            } else if class == "func_ladder" && has_ladders {
                self.ladders.push(reach);
            } else if class == "func_water" {
                let filling = entity.number("skin").map(|skin| Contents(skin as i32));
                let filling = filling.filter(|filling| filling.is_liquid()).unwrap_or(Contents::WATER);
                self.pools.push(Pool { model, origin, filling });
            } else if is_solid(entity) && !is_door(entity) {
                self.obstacles.push(Obstacle { model, origin, reach });
            }
        }
    }

    /// A teleporter with a name or a master waits for the game to switch it on. Quake III's never wait.
    fn works_from_the_start(&self, teleporter: &Entity) -> bool {
        if *self.bsp.game == QUAKE_3 {
            return spawnflags(teleporter) & FOR_SPECTATORS == 0;
        }
        teleporter.get("targetname").or(teleporter.get("master")).is_none()
    }

    /// Where the player's origin can be while touching a box that has been moved to `origin`.
    fn reach(&self, bounds: Bounds, origin: DVec3) -> Bounds {
        let player = self.bsp.game.player();
        Bounds { min: origin + bounds.min - player.max, max: origin + bounds.max - player.min }
    }
}

/// The velocity of a flight whose highest point lies this far away. There is none if that is not higher.
fn throw(to_apex: DVec3, gravity: f64) -> Option<DVec3> {
    let time = (2.0 * to_apex.z / gravity).sqrt();
    if time > 0.0 { Some((to_apex / time).with_z(time * gravity)) } else { None }
}

/// The box of each brush that can be climbed, from its axial sides and bevels.
fn ladder_brushes(bsp: &Bsp) -> impl Iterator<Item = Bounds> {
    bsp.brushes().into_iter().flat_map(move |brushes| {
        let ladders = brushes.list.iter().filter(|brush| brush.contents.contains(ContentsMask::LADDER));
        ladders.map(move |brush| {
            let mut bounds = bsp.models[0].bounds;
            for plane in brushes.planes(bsp, brush) {
                for (axis, way) in DVec3::AXES.into_iter().enumerate() {
                    if plane.normal == way {
                        bounds.max[axis] = plane.dist;
                    } else if plane.normal == -way {
                        bounds.min[axis] = -plane.dist;
                    }
                }
            }
            bounds
        })
    })
}

impl Teleporter {
    fn new(reach: Bounds, target: &Entity, movement: &Movement) -> Option<Self> {
        let mut lift = movement.teleport_lift;
        if target.classname() == "info_teleport_destination" {
            lift += movement.destination_lift;
        }
        let yaw = target.vector("angles").map(|angles| angles.y).or(target.number("angle")).unwrap_or(0.0);
        Some(Self { reach, destination: target.vector("origin")? + DVec3::Z * lift, yaw })
    }
}
