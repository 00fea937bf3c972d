//! The classes of Quake II's game code.

use super::{GameClass, GameCode, Role};
use brushwork_common::Entity;
use brushwork_common::math::Bounds;
use glam::DVec3;

/// The spawnflag that leaves an entity out of cooperative play.
const NOT_IN_COOP: u32 = 4096;

pub(super) static CODE: GameCode = GameCode {
    class_of,
    mode_flags: [256, 512, 1024, 2048],
    other_filter_flags: NOT_IN_COOP,
    player_lift: 10.0,
    rescues_players: false,
    teleporter: "misc_teleporter",
    keys: "accel attenuation combattarget deathtarget decel distance gravity item mass maxpitch maxyaw minpitch \
        minyaw move_angles move_origin nextmap pathtarget pausetime random skyaxis skyrotate team volume",
};

const ITEM: Role = Role::Dropped { size: Bounds { min: DVec3::splat(-15.0), max: DVec3::splat(15.0) } };

/// A monster of this half width, from `low` to `high` about its origin.
const fn walker(half: f64, low: f64, high: f64) -> Role {
    Role::Walker { size: Bounds { min: DVec3::new(-half, -half, low), max: DVec3::new(half, half, high) } }
}

fn class_of(entity: &Entity) -> Option<GameClass> {
    let name = str::from_utf8(entity.classname()).ok()?;
    let role = match name.split_once('_').unwrap_or((name, "")) {
        ("info", "player_start" | "player_coop" | "player_deathmatch") => Role::PlayerStart,
        ("info", "player_intermission") => Role::Camera,
        ("misc", "teleporter_dest") => Role::TeleportDestination,

        ("monster", "berserk" | "brain" | "gunner" | "infantry") => walker(16.0, -24.0, 32.0),
        ("monster", "soldier" | "soldier_light" | "soldier_ss") => walker(16.0, -24.0, 32.0),
        ("monster", "chick") => walker(16.0, 0.0, 56.0),
        ("monster", "parasite") => walker(16.0, -24.0, 24.0),
        ("monster", "medic") => walker(24.0, -24.0, 32.0),
        ("monster", "mutant") => walker(32.0, -24.0, 48.0),
        ("monster", "gladiator") => walker(32.0, -24.0, 64.0),
        ("monster", "tank" | "tank_commander") => walker(32.0, -16.0, 72.0),
        ("monster", "supertank") => walker(64.0, 0.0, 112.0),
        ("monster", "jorg") => walker(80.0, 0.0, 140.0),
        ("monster", "boss2" | "flipper" | "floater" | "flyer" | "hover") => {
            Role::Monster { hull: 0, walks: false }
        }
        ("monster", "boss3_stand" | "commander_body") => Role::Prop,

        ("ammo", "bullets" | "cells" | "grenades" | "rockets" | "shells" | "slugs") => ITEM,
        ("weapon", "bfg" | "chaingun" | "grenadelauncher" | "hyperblaster" | "machinegun") => ITEM,
        ("weapon", "railgun" | "rocketlauncher" | "shotgun" | "supershotgun") => ITEM,
        ("item", "armor_body" | "armor_combat" | "armor_jacket" | "armor_shard") => ITEM,
        ("item", "health" | "health_large" | "health_mega" | "health_small") => ITEM,
        ("item", "adrenaline" | "ancient_head" | "bandolier" | "breather" | "enviro" | "pack") => ITEM,
        ("item", "invulnerability" | "power_screen" | "power_shield" | "quad" | "silencer") => ITEM,
        ("key", "airstrike_target" | "blue_key" | "commander_head" | "data_cd" | "data_spinner") => ITEM,
        ("key", "pass" | "power_cube" | "pyramid" | "red_key") => ITEM,

        ("light", "") if entity.get("targetname").is_none() => Role::Removed,
        ("info", "null") | ("func", "group") => Role::Removed,

        ("func", "button" | "conveyor" | "door" | "door_rotating" | "door_secret" | "explosive") => {
            Role::Obstacle
        }
        ("func", "object" | "plat" | "rotating" | "train" | "wall" | "water") => Role::Obstacle,
        ("turret", "base" | "breach") | ("target", "character") => Role::Obstacle,
        ("trigger", "always" | "counter" | "elevator" | "gravity" | "hurt" | "key" | "monsterjump") => {
            Role::Trigger
        }
        ("trigger", "multiple" | "once" | "push" | "relay") | ("func", "killbox") => Role::Trigger,

        ("worldspawn" | "viewthing", "") | ("light", "mine1" | "mine2") | ("turret", "driver") => Role::Prop,
        ("misc", "actor" | "banner" | "bigviper" | "blackhole" | "deadsoldier" | "explobox") => Role::Prop,
        ("misc", "easterchick" | "easterchick2" | "eastertank" | "gib_arm" | "gib_head" | "gib_leg") => {
            Role::Prop
        }
        ("misc", "insane" | "satellite_dish" | "strogg_ship" | "teleporter" | "viper" | "viper_bomb") => {
            Role::Prop
        }

        ("light", "") | ("info", "notnull") | ("path", "corner") | ("point", "combat") => Role::Marker,
        ("func", "areaportal" | "clock" | "timer") => Role::Marker,
        ("target", "actor" | "blaster" | "changelevel" | "crosslevel_target" | "crosslevel_trigger") => {
            Role::Marker
        }
        ("target", "earthquake" | "explosion" | "goal" | "help" | "laser" | "lightramp" | "secret") => {
            Role::Marker
        }
        ("target", "spawner" | "speaker" | "splash" | "string" | "temp_entity") => Role::Marker,
        _ => return None,
    };
    Some(GameClass { role, models: "" })
}
