//! Walks and jumps from every start to all that can be reached on foot, and reports what goes wrong.

use crate::Finding;
use crate::movement::{Command, FLOOR, Player, TICK, TOP_SPEED, World};
use brushwork_common::game::Contents;
use brushwork_common::math::{Bounds, direction};
use brushwork_common::{Bsp, Entity, Result};
use glam::{DVec3, IVec3};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

/// Runs set out from one place in each cube of this size.
const SPACING: f64 = 32.0;
const DIRECTIONS: usize = 8;
/// A run ends at the first footing after this many ticks, which take it out of its cube.
const RUN_TICKS: usize = 12;
/// A fall of ten seconds is longer than any map is high.
const MOST_TICKS: usize = 720;
/// Ten times what a large map needs.
const MOST_PLACES: usize = 500_000;
/// Anything that stands out less than this from a wall is a flaw, not a shape.
const FLAT: f64 = 0.25;

struct Walker<'a> {
    world: World<'a>,
    /// Beyond this there is nothing to land on.
    bounds: Bounds,
}

/// Where a run had footing, and what it found.
type Outcome = (Vec<DVec3>, Option<Finding>);

pub(super) fn faults(bsp: &Bsp, entities: &[Entity]) -> Result<Vec<Finding>> {
    if bsp.clipnodes.is_empty() {
        return Ok(vec![Finding::error(
            "player-falls",
            "the map has no clip hulls, so nothing holds a player",
        )]);
    }
    let walker = Walker { world: World::new(bsp)?, bounds: bsp.models[0].bounds.grown(128.0) };
    let starts = entities.iter().filter(|entity| entity.classname().starts_with(b"info_player_"));
    let mut outcomes: Vec<Outcome> = starts.map(|start| walker.drop_at(start)).collect();
    let (mut findings, mut visited) = (vec![], FxHashSet::default());
    while !outcomes.is_empty() {
        let mut places = vec![];
        for (footing, finding) in outcomes {
            places.extend(footing.into_iter().filter(|&place| visited.insert(cube(place))));
            findings.extend(finding);
        }
        if visited.len() > MOST_PLACES {
            findings
                .push(Finding::warning("walk-limit", format!("the walk ended after {MOST_PLACES} places")));
            break;
        }
        outcomes = places.into_par_iter().flat_map_iter(|place| walker.runs_from(place)).collect();
    }
    Ok(findings)
}

fn cube(point: DVec3) -> IVec3 {
    (point / SPACING).floor().as_ivec3()
}

impl Walker<'_> {
    fn drop_at(&self, start: &Entity) -> Outcome {
        // The game lifts the player by one unit.
        let origin = start.vector("origin").unwrap_or_default() + DVec3::Z;
        if self.world.trace(origin, origin).stuck {
            let message = format!("a player cannot move from this {}", start.classname());
            return (vec![], Some(Finding::error("start-stuck", message).at(origin - DVec3::Z).in_hull(1)));
        }
        self.run(Player::at(origin), Command::default())
    }

    /// Runs in every direction, and jumps in one of them and wherever running leads nowhere new.
    fn runs_from(&self, place: DVec3) -> Vec<Outcome> {
        // Neighbouring places set out at other angles, so that between them they cross most of the floor.
        let twist = cube(place).rem_euclid(IVec3::splat(45)).dot(IVec3::new(17, 28, 7)) as usize;
        let mut outcomes = vec![];
        for turn in 0..DIRECTIONS {
            let yaw = (twist + turn * 360 / DIRECTIONS) as f64;
            let command =
                Command { forward: TOP_SPEED, yaw, pitch: [-45.0, 45.0][turn % 2], ..Command::default() };
            let mut player = Player::at(place);
            player.velocity = direction(yaw, 0.0) * TOP_SPEED;
            let ran = self.run(player, command);
            let level_goal = place + player.velocity * (TICK * RUN_TICKS as f64);
            let hindered = ran.0.last().is_none_or(|end| end.distance(level_goal) > SPACING);
            outcomes.push(ran);
            if hindered || turn == 0 {
                outcomes.push(self.run(player, Command { jump: true, ..command }));
            }
        }
        outcomes
    }

    fn run(&self, mut player: Player, command: Command) -> Outcome {
        let (mut footing, mut snag, mut last_footing) = (vec![], None, player.origin);
        for tick in 1..=MOST_TICKS {
            let next = self.world.step(&player, &command);
            if let Some(fault) = self.mishap(&next, last_footing) {
                // The places on the brink would only report it again.
                return (vec![], Some(fault.in_hull(1)));
            }
            snag = snag.or_else(|| self.snag(&player, &next));
            player = next;
            if player.on_ground || player.water_level >= 2 {
                last_footing = player.origin;
                if footing.last().is_none_or(|&last| cube(last) != cube(player.origin)) {
                    footing.push(player.origin);
                }
                if tick >= RUN_TICKS {
                    footing.push(player.origin);
                    break;
                }
            }
        }
        (footing, snag)
    }

    fn mishap(&self, player: &Player, last_footing: DVec3) -> Option<Finding> {
        let origin = player.origin;
        if player.teleported.is_some() && self.world.trace(origin, origin).stuck {
            Some(Finding::error("player-stuck", "a teleporter puts the player in solid").at(origin))
        } else if self.world.contents(origin) == Contents::SOLID {
            let message = "the player passes through a wall or floor, out of the world";
            Some(Finding::error("player-falls", message).at(origin).seen_from(last_footing))
        } else if !self.bounds.contains(origin) {
            Some(
                Finding::error("player-falls", "the player falls out of the world from here")
                    .at(last_footing),
            )
        } else {
            None
        }
    }

    /// Whether a player who slid along a surface was stopped dead, though the surface goes on unbroken.
    fn snag(&self, before: &Player, after: &Player) -> Option<Finding> {
        let speed = before.velocity.truncate().length();
        if speed < 100.0 || after.velocity.truncate().length() > speed / 4.0 || after.teleported.is_some() {
            return None;
        }
        let (at, way) = (after.origin, before.velocity.normalize());
        let left = DVec3::Z.cross(way).normalize();
        [left, -left, -DVec3::Z].into_iter().find_map(|toward| {
            let surface = self.world.trace(at, at + toward * FLAT).normal;
            let along = (way - surface * way.dot(surface)).normalize_or_zero() * 8.0;
            let lifted = at + surface * FLAT;
            let unbroken = |point: DVec3| {
                self.world.trace(point, point - surface * 2.0 * FLAT).normal.dot(surface) > 0.9999
            };
            let snagged = way.dot(surface).abs() < 0.5
                && self.world.trace(at + surface * 0.01, at + surface * 0.01 + along).fraction < 0.5
                && self.world.trace(lifted, lifted + along).fraction == 1.0
                && unbroken(lifted + along)
                && unbroken(lifted - along);
            let message =
                format!("the player sticks in a flat {}", if surface.z >= FLOOR { "floor" } else { "wall" });
            snagged.then(|| Finding::warning("player-snags", message).at(at).in_hull(1))
        })
    }
}
