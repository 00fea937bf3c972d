//! What Quake's own game code makes of each class of entity. A class that is not here is a mod's, and
//! nothing is assumed of it.

use brushwork_common::Entity;
use brushwork_common::light_keys::is_lamp;
use glam::DVec3;

/// The hull that the player moves in, and all else up to 32 units wide.
pub(crate) const SMALL_HULL: usize = 1;
const LARGE_HULL: usize = 2;

/// How many models the game loads for any map: the player, weapons in hand, missiles and gibs.
pub(crate) const MODELS_OF_ANY_MAP: usize = 26;

/// One of Quake's classes.
#[derive(Clone, Copy)]
pub(crate) struct GameClass {
    pub role: Role,
    /// The names of the models that it always loads, beyond [`MODELS_OF_ANY_MAP`], with spaces between.
    pub models: &'static str,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    PlayerStart,
    TeleportDestination,
    Camera,
    /// It moves in a hull. One that `walks` is first dropped to the floor.
    Monster {
        hull: usize,
        walks: bool,
    },
    /// It is dropped to the floor. `low_corner` is that of its box, from its origin.
    Item {
        low_corner: DVec3,
    },
    /// It is handed to the client, which draws it for ever, and leaves the game.
    Static,
    /// It leaves the game as soon as it is spawned, or never gets there.
    Removed,
    /// A brush model that is drawn and solid.
    Obstacle,
    /// A brush model that is never drawn.
    Trigger,
    /// Anything else that is drawn.
    Prop,
    /// Anything else that is not.
    Marker,
}

const WALKER: Role = Role::Monster { hull: SMALL_HULL, walks: true };
const LARGE_WALKER: Role = Role::Monster { hull: LARGE_HULL, walks: true };
const FLYER: Role = Role::Monster { hull: SMALL_HULL, walks: false };
const CRATE: Role = Role::Item { low_corner: DVec3::ZERO };
const STANDING_ITEM: Role = Role::Item { low_corner: DVec3::new(-16.0, -16.0, 0.0) };
const HOVERING_ITEM: Role = Role::Item { low_corner: DVec3::new(-16.0, -16.0, -24.0) };

/// A door's spawnflag: it starts at the far end of its move.
pub(crate) const START_OPEN: u32 = 1;

/// The spawnflag that nails a zombie to a wall.
const CRUCIFIED: u32 = 1;

impl GameClass {
    pub fn of(entity: &Entity) -> Option<Self> {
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
        Some(Self { role, models })
    }
}

/// A way to play a map. A spawnflag leaves an entity out of each.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum GameMode {
    Easy = 256,
    Normal = 512,
    Hard = 1024,
    Deathmatch = 2048,
}

impl GameMode {
    pub const SKILLS: [Self; 3] = [Self::Easy, Self::Normal, Self::Hard];
    pub const ALL: [Self; 4] = [Self::Easy, Self::Normal, Self::Hard, Self::Deathmatch];
    /// The spawnflags of them all.
    pub const FLAGS: u32 =
        Self::Easy as u32 | Self::Normal as u32 | Self::Hard as u32 | Self::Deathmatch as u32;

    pub fn spawns(self, entity: &Entity) -> bool {
        spawnflags(entity) & self as u32 == 0
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Easy => "easy",
            Self::Normal => "normal",
            Self::Hard => "hard",
            Self::Deathmatch => "deathmatch",
        }
    }
}

pub(crate) fn spawnflags(entity: &Entity) -> u32 {
    entity.number("spawnflags").unwrap_or(0.0) as u32
}

/// Whether an entity is there only for the compiler to light the map by.
pub(crate) fn is_lamp_or_its_aim(entity: &Entity) -> bool {
    is_lamp(entity) || entity.classname() == "info_null"
}
