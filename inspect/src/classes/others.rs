//! Hexen II and Half-Life. Of their classes, only starts, lights and the common brush entities are known.

use super::{GameClass, GameCode, Role};
use brushwork_common::Entity;

/// The spawnflags that leave an entity out for a class of player, in cooperative play, or alone.
const HEXEN_2_FILTERS: u32 = 0xf00 | 0x7_0000;

pub(super) static HEXEN_2: GameCode = GameCode {
    class_of,
    mode_flags: [0x1000, 0x2000, 0x4000, 0x8000],
    other_filter_flags: HEXEN_2_FILTERS,
    player_lift: 1.0,
    rescues_players: true,
    teleporter: "trigger_teleport",
    keys: "abslight aflag anglespeed close_target cnt color colour dest drawflags duration experience_value \
        failchance failtarget flags hull inactive level lifespan lifetime lightvalue1 lightvalue2 mass netname \
        no_puzzle_msg nexttarget puzzle_id puzzle_piece_ soundtype spawnername thingtype veer CD MIDI",
};

pub(super) static HALF_LIFE: GameCode = GameCode {
    class_of,
    // Skills leave nothing out.
    mode_flags: [0, 0, 0, 2048],
    other_filter_flags: 0,
    player_lift: 1.0,
    rescues_players: true,
    teleporter: "trigger_teleport",
    keys: "bank body changetarget damage density distance fadein fadeout frags framerate globalname gravity \
        landmark life master netname pattern pitch preset radius renderamt rendercolor renderfx rendermode \
        sequence sound style team texture volume wheels MaxRange WaveHeight _diffuse_light _fade _falloff _sky",
};

fn class_of(entity: &Entity) -> Option<GameClass> {
    let role = match str::from_utf8(entity.classname()).ok()? {
        "info_player_start" | "info_player_start2" | "info_player_coop" | "info_player_deathmatch" => {
            Role::PlayerStart
        }
        "info_teleport_destination" => Role::TeleportDestination,
        "info_intermission" => Role::Camera,
        "light" | "light_spot" | "light_environment" if entity.get("targetname").is_none() => Role::Removed,
        "info_null" => Role::Removed,
        "func_button" | "func_door" | "func_door_rotating" | "func_plat" | "func_train" | "func_wall" => {
            Role::Obstacle
        }
        "trigger_changelevel"
        | "trigger_counter"
        | "trigger_hurt"
        | "trigger_multiple"
        | "trigger_once"
        | "trigger_push"
        | "trigger_relay"
        | "trigger_teleport" => Role::Trigger,
        "worldspawn" => Role::Prop,
        "light" | "light_spot" | "light_environment" | "path_corner" => Role::Marker,
        _ => return None,
    };
    Some(GameClass { role, models: "" })
}
