//! The classes of Quake III's game code, with those of Team Arena.

use super::{GameClass, GameCode, Role, spawnflags};
use brushwork_common::Entity;
use brushwork_common::math::Bounds;
use glam::DVec3;

pub(super) static CODE: GameCode = GameCode {
    class_of,
    // Keys, and not spawnflags, leave an entity out of a mode.
    mode_flags: [0; 4],
    other_filter_flags: 0,
    player_lift: 9.0,
    rescues_players: false,
    teleporter: "trigger_teleport",
    keys: "ambient color distance enableBreath enableDust fade gametype gravity gridsize model2 modelscale \
        modelscale_vec music nobots nohumans notfree notq3a notsingle notta notteam phase radius random range roll \
        targetShaderName targetShaderNewName team weight _blocksize _castshadows _celshader _cs _farplanedist \
        _keeplights _lightmapscale _ls _mingridlight _minvertexlight _receiveshadows _remap _rs",
};

/// An item's spawnflag: it hangs where it is.
const SUSPENDED: u32 = 1;
const ITEM: Role = Role::Dropped { size: Bounds { min: DVec3::splat(-15.0), max: DVec3::splat(15.0) } };

fn class_of(entity: &Entity) -> Option<GameClass> {
    let name = str::from_utf8(entity.classname()).ok()?;
    let role = match name.split_once('_').unwrap_or((name, "")) {
        ("info", "player_start" | "player_deathmatch") => Role::PlayerStart,
        ("team", "CTF_redplayer" | "CTF_blueplayer" | "CTF_redspawn" | "CTF_bluespawn") => Role::PlayerStart,
        ("info", "player_intermission") => Role::Camera,
        ("misc", "teleporter_dest") => Role::TeleportDestination,

        ("light", "") | ("info", "null") | ("func", "group") | ("misc", "model") => Role::Removed,
        ("item", "botroam") | ("", "decal" | "skybox") => Role::Removed,

        (kind, what) if is_item(kind, what) && spawnflags(entity) & SUSPENDED == 0 => ITEM,
        (kind, what) if is_item(kind, what) => Role::Prop,
        ("worldspawn", "") | ("team", "redobelisk" | "blueobelisk" | "neutralobelisk") => Role::Prop,

        ("func", "bobbing" | "button" | "door" | "pendulum" | "plat" | "rotating" | "static" | "train") => {
            Role::Obstacle
        }
        ("trigger", "always" | "hurt" | "multiple" | "push" | "teleport") => Role::Trigger,

        ("info", "camp" | "notnull") | ("path", "corner") | ("func", "timer") => Role::Marker,
        ("misc", "portal_camera" | "portal_surface") | ("shooter", "grenade" | "plasma" | "rocket") => {
            Role::Marker
        }
        ("target", "delay" | "give" | "kill" | "laser" | "location" | "position" | "print" | "push") => {
            Role::Marker
        }
        ("target", "relay" | "remove_powerups" | "score" | "speaker" | "teleporter") => Role::Marker,
        _ => return None,
    };
    Some(GameClass { role, models: "" })
}

fn is_item(kind: &str, what: &str) -> bool {
    let names = match kind {
        "weapon" => {
            "bfg chaingun gauntlet grapplinghook grenadelauncher lightning machinegun nailgun plasmagun \
            prox_launcher railgun rocketlauncher shotgun"
        }
        "ammo" => "belt bfg bullets cells grenades lightning mines nails rockets shells slugs",
        "item" => {
            "ammoregen armor_body armor_combat armor_shard doubler enviro flight guard haste health \
            health_large health_mega health_small invis quad regen scout"
        }
        "holdable" => "invulnerability kamikaze medkit portal teleporter",
        "team" => "CTF_redflag CTF_blueflag CTF_neutralflag",
        _ => "",
    };
    names.split_whitespace().any(|name| name == what)
}
