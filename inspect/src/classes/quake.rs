//! The classes of Quake's game code.

use super::{GameClass, GameCode, Role, SMALL_HULL, spawnflags};
use brushwork_common::Entity;
use glam::DVec3;

pub(super) static CODE: GameCode = GameCode {
    class_of,
    mode_flags: [256, 512, 1024, 2048],
    other_filter_flags: 0,
    player_lift: 1.0,
    rescues_players: true,
    teleporter: "trigger_teleport",
    keys: "",
};

const LARGE_HULL: usize = 2;

const WALKER: Role = Role::Monster { hull: SMALL_HULL, walks: true };
const LARGE_WALKER: Role = Role::Monster { hull: LARGE_HULL, walks: true };
const FLYER: Role = Role::Monster { hull: SMALL_HULL, walks: false };
const CRATE: Role = Role::Item { low_corner: DVec3::ZERO };
const STANDING_ITEM: Role = Role::Item { low_corner: DVec3::new(-16.0, -16.0, 0.0) };
const HOVERING_ITEM: Role = Role::Item { low_corner: DVec3::new(-16.0, -16.0, -24.0) };

/// The spawnflag that nails a zombie to a wall.
const CRUCIFIED: u32 = 1;

fn class_of(entity: &Entity) -> Option<GameClass> {
    let (role, models) = match str::from_utf8(entity.classname()).ok()? {
        "info_player_start"
        | "info_player_start2"
        | "info_player_coop"
        | "info_player_deathmatch"
        | "testplayerstart" => (Role::PlayerStart, ""),
        "info_teleport_destination" => (Role::TeleportDestination, ""),
        "info_intermission" => (Role::Camera, ""),

        "monster_army" => (WALKER, "soldier h_guard"),
        "monster_enforcer" => (WALKER, "enforcer h_mega laser"),
        "monster_hell_knight" => (WALKER, "hknight h_hellkn k_spike"),
        "monster_knight" => (WALKER, "knight h_knight"),
        "monster_tarbaby" => (WALKER, "tarbaby"),
        "monster_zombie" if spawnflags(entity) & CRUCIFIED != 0 => (Role::Prop, "zombie h_zombie"),
        "monster_zombie" => (WALKER, "zombie h_zombie"),
        "monster_demon1" => (LARGE_WALKER, "demon h_demon"),
        "monster_dog" => (LARGE_WALKER, "dog h_dog"),
        "monster_ogre" | "monster_ogre_marksman" => (LARGE_WALKER, "ogre h_ogre"),
        "monster_shalrath" => (LARGE_WALKER, "shalrath h_shal v_spike"),
        "monster_shambler" => (LARGE_WALKER, "shambler h_shams s_light"),
        "monster_fish" => (FLYER, "fish"),
        "monster_wizard" => (FLYER, "wizard h_wizard w_spike"),
        "monster_boss" => (Role::Marker, "boss"),
        "monster_oldone" => (Role::Prop, "oldone"),

        "item_health" => (CRATE, "b_bh"),
        "item_shells" => (CRATE, "b_shell"),
        "item_spikes" => (CRATE, "b_nail"),
        "item_rockets" => (CRATE, "b_rock"),
        "item_cells" => (CRATE, "b_batt"),
        "item_weapon" => (CRATE, ""),
        "item_armor1" | "item_armor2" | "item_armorInv" => (STANDING_ITEM, "armor"),
        "weapon_supershotgun" => (STANDING_ITEM, "g_shot"),
        "weapon_nailgun" => (STANDING_ITEM, "g_nail"),
        "weapon_supernailgun" => (STANDING_ITEM, "g_nail2"),
        "weapon_grenadelauncher" => (STANDING_ITEM, "g_rock"),
        "weapon_rocketlauncher" => (STANDING_ITEM, "g_rock2"),
        "weapon_lightning" => (STANDING_ITEM, "g_light"),
        "item_key1" => (HOVERING_ITEM, "s_key"),
        "item_key2" => (HOVERING_ITEM, "g_key"),
        "item_sigil" => (HOVERING_ITEM, "end"),
        "item_artifact_envirosuit" => (HOVERING_ITEM, "suit"),
        "item_artifact_invisibility" => (HOVERING_ITEM, "invisibl"),
        "item_artifact_invulnerability" => (HOVERING_ITEM, "invulner"),
        "item_artifact_super_damage" => (HOVERING_ITEM, "quaddama"),

        "light" if entity.get("targetname").is_none() => (Role::Removed, ""),
        "info_null" => (Role::Removed, ""),
        "light_globe" => (Role::Static, "s_globe"),
        "light_torch_small_walltorch" => (Role::Static, "flame"),
        "light_flame_large_yellow" | "light_flame_small_yellow" | "light_flame_small_white" => {
            (Role::Static, "flame2")
        }
        "func_illusionary" => (Role::Static, ""),

        "func_bossgate" | "func_button" | "func_door" | "func_door_secret" | "func_episodegate"
        | "func_plat" | "func_train" | "func_wall" => (Role::Obstacle, ""),
        "trigger_changelevel"
        | "trigger_counter"
        | "trigger_hurt"
        | "trigger_monsterjump"
        | "trigger_multiple"
        | "trigger_once"
        | "trigger_onlyregistered"
        | "trigger_push"
        | "trigger_relay"
        | "trigger_secret"
        | "trigger_setskill"
        | "trigger_teleport" => (Role::Trigger, ""),

        "misc_explobox" => (Role::Prop, "b_explob"),
        "misc_explobox2" => (Role::Prop, "b_exbox2"),
        "misc_teleporttrain" => (Role::Prop, "teleport"),
        "worldspawn" | "viewthing" => (Role::Prop, ""),
        "air_bubbles" | "event_lightning" | "info_notnull" | "light" | "light_fluoro"
        | "light_fluorospark" | "misc_fireball" | "misc_noisemaker" | "path_corner" | "trap_shooter"
        | "trap_spikeshooter" => (Role::Marker, ""),
        "ambient_comp_hum"
        | "ambient_drip"
        | "ambient_drone"
        | "ambient_flouro_buzz"
        | "ambient_light_buzz"
        | "ambient_suck_wind"
        | "ambient_swamp1"
        | "ambient_swamp2"
        | "ambient_thunder" => (Role::Marker, ""),
        _ => return None,
    };
    Some(GameClass { role, models })
}
