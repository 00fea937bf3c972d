//! Players, monsters and items that the game cannot put where the map has them.

use super::roster::{Member, Roster};
use crate::classes::{GameMode, Role, SMALL_HULL, START_OPEN, spawnflags};
use crate::finding::{Finding, Seriousness};
use crate::survey::Survey;
use crate::survey::boxes::Boxes;
use crate::survey::hull::HullSpace;
use brushwork_common::game::ContentsMask;
use brushwork_common::math::Bounds;
use glam::DVec3;
use rustc_hash::FxHashMap;

/// How far the game lifts each before it lets go.
const MONSTER_LIFT: DVec3 = DVec3::Z;
const ITEM_LIFT: DVec3 = DVec3::new(0.0, 0.0, 6.0);

/// A box that reaches less far into a brush only touches it.
const TOUCHING: f64 = 0.01;

/// How far the game looks for a floor.
const DROP: DVec3 = DVec3::new(0.0, 0.0, -256.0);

/// The highest that a server lifts a player to get them out of solid.
const MOST_RESCUE: i32 = 17;

/// The spawnflags that Quake gives items and monsters, beside those of the modes.
const STOCK_FLAGS: u32 = 1 | 2;

struct Placer<'a> {
    survey: &'a Survey<'a>,
    is_for_a_mod: bool,
    /// The boxes of all that an item may land on beside the world.
    platforms: Boxes,
}

pub(super) fn faults(survey: &Survey, roster: &Roster) -> Vec<Finding> {
    if !survey.has_clip_hulls() {
        return vec![];
    }
    let platforms = Boxes::new(platforms(roster).into_iter());
    let placer = Placer { survey, is_for_a_mod: roster.is_for_a_mod, platforms };
    let spawned =
        roster.members.iter().filter(|member| GameMode::ALL.iter().any(|&mode| member.spawns_in(mode)));
    spawned.filter_map(|member| placer.fault(member)).collect()
}

/// Where brush entities may be solid as the map starts.
fn platforms(roster: &Roster) -> Vec<Bounds> {
    let mut corners = FxHashMap::default();
    for corner in roster.of_class("path_corner") {
        corners.entry(corner.entity.get("targetname")).or_insert(corner.place);
    }
    let mut platforms = vec![];
    for member in roster.members.iter().filter(|member| matches!(member.role, Some(Role::Obstacle) | None)) {
        let Some(bounds) = member.bounds else { continue };
        if member.is("func_train")
            && let Some(&Some(corner)) = corners.get(&member.entity.get("target"))
        {
            // A train starts with its low corner on its first path_corner.
            platforms.push(Bounds { min: corner, max: corner + bounds.size() });
        } else if member.is("func_door") && spawnflags(member.entity) & START_OPEN != 0 {
            // It starts about its own length away.
            platforms.push(Bounds { min: bounds.min - bounds.size(), max: bounds.max + bounds.size() });
        } else {
            platforms.push(bounds);
        }
    }
    platforms
}

/// The places that a server tries for a player who is in solid, the first being where they stand.
pub(super) fn rescues(origin: DVec3) -> impl Iterator<Item = DVec3> {
    let steps = [0.0, -1.0, 1.0];
    let level = move |z: i32| steps.into_iter().flat_map(move |x| steps.map(|y| DVec3::new(x, y, z.into())));
    (0..=MOST_RESCUE).flat_map(level).map(move |step| origin + step)
}

impl Placer<'_> {
    fn hull(&self, hull: usize) -> &HullSpace {
        &self.survey.models[0].hulls[hull]
    }

    /// By these, mods hold an item in the air or spawn a monster later.
    fn has_mod_flags(&self, member: &Member) -> bool {
        self.is_for_a_mod && member.own_flags() & !STOCK_FLAGS != 0
    }

    fn fault(&self, member: &Member) -> Option<Finding> {
        let origin = member.entity.vector("origin").filter(|_| member.bounds.is_none())?;
        let class = member.entity.classname();
        let stuck = |seriousness, hull| {
            let message = format!("this {class} is stuck in solid");
            Some(member.finding(seriousness, "stuck-entity", "", message).in_hull(hull))
        };
        let small = self.hull(SMALL_HULL);
        let (game, code) = (self.survey.level.game, member.code);
        let start = origin + DVec3::Z * (code.player_lift + game.hull_lift);
        let arrival_lift = game.movement.teleport_lift + game.movement.destination_lift;
        match member.role? {
            Role::PlayerStart if !code.rescues_players && small.is_solid_at(start) => {
                stuck(Seriousness::Error, SMALL_HULL)
            }
            Role::PlayerStart if rescues(start).all(|place| small.is_solid_at(place)) => {
                stuck(Seriousness::Error, SMALL_HULL)
            }
            // QuakeWorld's servers rescue nobody.
            Role::PlayerStart if member.is("info_player_deathmatch") && small.is_solid_at(start) => {
                stuck(Seriousness::Warning, SMALL_HULL)
            }
            Role::TeleportDestination if small.is_solid_at(origin + DVec3::Z * arrival_lift) => {
                stuck(Seriousness::Warning, SMALL_HULL)
            }
            Role::Camera if self.hull(0).is_solid_at(origin) => stuck(Seriousness::Warning, 0),
            // A move that is all in solid counts as free, so a flyer flies out. It is only hidden till then.
            Role::Monster { walks: false, .. } if self.hull(0).is_solid_at(origin) => {
                stuck(Seriousness::Warning, 0)
            }
            Role::Monster { hull, walks: true } => {
                // Mods make some large monsters small.
                let hull = if self.is_for_a_mod { SMALL_HULL } else { hull };
                let (space, start) = (self.hull(hull), origin + MONSTER_LIFT);
                // One whose head is in the ceiling drops out of it.
                if !space.is_solid_at(start) || fall(space, start) == Fall::Lands {
                    return None;
                }
                stuck(
                    if self.has_mod_flags(member) { Seriousness::Warning } else { Seriousness::Error },
                    hull,
                )
            }
            Role::Item { low_corner } => self.lost_item(member, origin + low_corner),
            Role::Walker { size }
                if self.is_buried(&size, origin + MONSTER_LIFT, ContentsMask::STOPS_MONSTER) =>
            {
                Some(member.warning("stuck-entity", "", format!("this {class} is stuck in solid")))
            }
            Role::Dropped { size } if self.is_buried(&size, origin, ContentsMask::STOPS_SHOT) => Some(
                member.warning("stuck-entity", "", format!("the game removes this {class}: it is in solid")),
            ),
            _ => None,
        }
    }

    /// Whether a box of any size overlaps the world's brushes.
    fn is_buried(&self, size: &Bounds, origin: DVec3, mask: ContentsMask) -> bool {
        self.survey.bsp.trace(0, &size.grown(-TOUCHING), origin, origin, mask).is_some()
    }

    /// The game drops an item as if it had the player's box, with the same low corner. One that finds no
    /// floor is removed.
    fn lost_item(&self, item: &Member, low_corner: DVec3) -> Option<Finding> {
        if self.has_mod_flags(item) {
            return None;
        }
        let size = self.survey.hull_box(SMALL_HULL);
        let start = low_corner + ITEM_LIFT - size.min;
        let column = Bounds { min: start + size.min + DROP, max: start + size.max };
        let (kind, why) = match fall(self.hull(SMALL_HULL), start) {
            Fall::Buried => ("stuck-entity", "it is in solid".into()),
            Fall::Endless if self.platforms.touching(column).next().is_none() => {
                ("falling-item", format!("there is no floor within {} units", -DROP.z))
            }
            Fall::Endless | Fall::Lands => return None,
        };
        let message = format!("this {} falls out of the level: {why}", item.entity.classname());
        Some(item.warning(kind, "", message).in_hull(SMALL_HULL))
    }
}

#[derive(PartialEq)]
enum Fall {
    /// All the way is solid.
    Buried,
    Lands,
    Endless,
}

/// As in the engine, what starts in solid falls on until it comes out.
fn fall(hull: &HullSpace, start: DVec3) -> Fall {
    let solid = hull.stretches(start, start + DROP).map(|stretch| !hull.cells[stretch.cell].is_open());
    let mut from_the_open = solid.skip_while(|&solid| solid);
    if from_the_open.next().is_none() {
        Fall::Buried
    } else if from_the_open.any(|solid| solid) {
        Fall::Lands
    } else {
        Fall::Endless
    }
}
