//! Walks and jumps from every start to all that can be reached on foot, and reports what goes wrong.

use super::placement::rescues;
use super::roster::{Member, Roster};
use crate::classes::SMALL_HULL;
use crate::finding::Finding;
use crate::movement::{Command, Player, TICK, World};
use brushwork_common::game::Contents;
use brushwork_common::math::{Bounds, direction};
use brushwork_common::{Bsp, Result};
use glam::{DVec3, IVec3};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

/// Runs set out from one place in each cube of this size.
const SPACING: f64 = 32.0;
const DIRECTIONS: usize = 8;
/// Degrees between two directions.
const TURN: usize = 360 / DIRECTIONS;
/// The degrees by which the directions turn from one cube to the next, along each axis.
const TWISTS: IVec3 = IVec3::new(17, 28, 7);
/// Runs look up and down by turns, which matters only in water.
const SWIMMING_PITCHES: [f64; 2] = [-45.0, 45.0];
/// The water level at which a player swims.
const SWIMMING: u8 = 2;
/// A player this far outside the world's box has left it.
const OUTSIDE: f64 = 128.0;
/// A run ends at the first footing after this many ticks, which take it out of its cube.
const RUN_TICKS: usize = 12;
/// A fall of ten seconds is longer than any map is high.
const MOST_TICKS: usize = 720;
/// Ten times what a large map needs.
const MOST_PLACES: usize = 500_000;
/// Anything that stands out less than this from a wall is a flaw, not a shape.
const FLAT: f64 = 0.25;
/// A snag takes a player from at least this speed to this share of it.
const RUNNING: f64 = 100.0;
const STOPPED_SHARE: f64 = 0.25;
/// The sine of the steepest angle at which a player slides along a surface, rather than runs into it.
const GLANCING: f64 = 0.5;
/// How far along a surface, and how near to it, a snag is felt for.
const STRIDE: f64 = 8.0;
const SKIM: f64 = 0.01;
/// The dot product of two normals of one flat surface.
const SAME_SURFACE: f64 = 0.9999;

struct Walker<'a> {
    world: World<'a>,
    /// Beyond this there is nothing to land on.
    bounds: Bounds,
    /// From a start up to where the game puts the origin of the player's hull.
    lift: DVec3,
}

/// Where a run had footing, and what it found.
type Footsteps = (Vec<DVec3>, Option<Finding>);

pub(super) fn faults(bsp: &Bsp, roster: &Roster) -> Result<Vec<Finding>> {
    if bsp.brushes().is_none() && bsp.clipnodes().is_empty() {
        return Ok(vec![Finding::error(
            "player-falls",
            "the map has no clip hulls, so nothing holds a player",
        )]);
    }
    let walker = Walker {
        world: World::new(bsp)?,
        bounds: bsp.models[0].bounds.grown(OUTSIDE),
        lift: DVec3::Z * (bsp.game.hull_lift + roster.code.player_lift),
    };

    let starts = roster.members.iter().filter(|member| member.is_start());
    let mut outcomes: Vec<Footsteps> = starts.map(|start| walker.drop_at(start)).collect();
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
    fn drop_at(&self, start: &Member) -> Footsteps {
        let origin = start.entity.vector("origin").unwrap_or_default() + self.lift;
        match rescues(origin).find(|&place| !self.world.trace(place, place).stuck) {
            Some(place) => self.run(Player::at(place), Command::default()),
            None => {
                let message = format!("a player cannot move from this {}", start.entity.classname());
                (vec![], Some(start.error("start-stuck", "", message).in_hull(SMALL_HULL)))
            }
        }
    }

    /// Runs in every direction, and jumps in one of them and wherever running leads nowhere new.
    fn runs_from(&self, place: DVec3) -> Vec<Footsteps> {
        // Neighbouring places set out at other angles, so that between them they cross most of the floor.
        let twist = cube(place).rem_euclid(IVec3::splat(TURN as i32)).dot(TWISTS) as usize;
        let mut outcomes = vec![];
        for turn in 0..DIRECTIONS {
            let yaw = (twist + turn * TURN) as f64;
            let command = Command {
                forward: self.world.physics.top_speed,
                yaw,
                pitch: SWIMMING_PITCHES[turn % 2],
                ..Command::default()
            };
            let mut player = Player::at(place);
            player.velocity = direction(yaw, 0.0) * self.world.physics.top_speed;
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

    fn run(&self, mut player: Player, command: Command) -> Footsteps {
        let (mut footing, mut snag, mut last_footing) = (vec![], None, player.origin);
        for tick in 1..=MOST_TICKS {
            let next = self.world.step(&player, &command);
            if let Some(fault) = self.mishap(&next, last_footing) {
                // The places on the brink would only report it again.
                return (vec![], Some(fault.in_hull(SMALL_HULL)));
            }
            snag = snag.or_else(|| self.snag(&player, &next));
            player = next;
            if player.on_ground || player.water_level >= SWIMMING {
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
        let stopped = speed >= RUNNING && after.velocity.truncate().length() <= speed * STOPPED_SHARE;
        if !stopped || after.teleported.is_some() {
            return None;
        }
        let (at, way) = (after.origin, before.velocity.normalize());
        let left = DVec3::Z.cross(way).normalize();
        for toward in [left, -left, -DVec3::Z] {
            let surface = self.world.trace(at, at + toward * FLAT).normal;
            let along = (way - surface * way.dot(surface)).normalize_or_zero() * STRIDE;
            let (skimming, lifted) = (at + surface * SKIM, at + surface * FLAT);
            let unbroken = |point: DVec3| {
                self.world.trace(point, point - surface * 2.0 * FLAT).normal.dot(surface) > SAME_SURFACE
            };
            if way.dot(surface).abs() < GLANCING
                && self.world.trace(skimming, skimming + along).fraction < 0.5
                && self.world.trace(lifted, lifted + along).fraction == 1.0
                && unbroken(lifted + along)
                && unbroken(lifted - along)
            {
                let what = if surface.z >= self.world.physics.floor_normal { "floor" } else { "wall" };
                let finding = Finding::warning("player-snags", format!("the player sticks in a flat {what}"));
                return Some(finding.at(at).in_hull(SMALL_HULL));
            }
        }
        None
    }
}
