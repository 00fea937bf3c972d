//! Our compile profiles. The editor expands each `${...}` when it runs one.

use brushwork_common::game::{Game, HALF_LIFE, HEXEN_2, QUAKE_2, QUAKE_3};
use serde::{Deserialize, Serialize};

pub(super) const RUN: &str = "brushwork run";

/// It holds unsaved edits too. Beside the map it finds the same WADs and prefabs, and the dot keeps it out of a
/// build of the folder.
const EXPORT: &str = ".brushwork-${MAP_BASE_NAME}.map";
const MOD_FOLDER: &str = "${GAME_DIR_PATH}/${MODS[-1]}";

/// What the profiles need to know of a game. A map's `// Game:` line tells the build.
pub(super) struct EditorGame {
    /// Its folder among the editor's settings.
    pub(super) folder: &'static str,
    /// What an engine is told, unless the mapper's own parameters tell it.
    load_map: &'static [(&'static str, &'static str)],
    /// Whether textures lie in the game's folder, and not where the map says.
    holds_textures: bool,
}

const MOD: &str = "${MODS[-1]}";
const MAP: (&str, &str) = ("+map", "${MAP_BASE_NAME}");

pub(super) const FOR_QUAKE: EditorGame = EditorGame {
    folder: "Quake",
    load_map: &[("-basedir", "${GAME_DIR_PATH}"), ("-game", MOD), MAP],
    holds_textures: false,
};

static FOR_OTHERS: [(&Game, EditorGame); 4] = [
    (&HEXEN_2, EditorGame { folder: "Hexen2", ..FOR_QUAKE }),
    (&HALF_LIFE, EditorGame { folder: "Halflife", load_map: &[("-game", MOD), MAP], holds_textures: false }),
    (
        &QUAKE_2,
        EditorGame {
            folder: "Quake2",
            load_map: &[("+set basedir", "${GAME_DIR_PATH}"), ("+set game", MOD), MAP],
            holds_textures: true,
        },
    ),
    (
        &QUAKE_3,
        EditorGame {
            folder: "Quake3",
            // A pure server loads no loose map.
            load_map: &[
                ("+set fs_basepath", "${GAME_DIR_PATH}"),
                ("+set fs_game", MOD),
                ("+set sv_pure", "0"),
                ("+devmap", "${MAP_BASE_NAME}"),
            ],
            holds_textures: true,
        },
    ),
];

impl EditorGame {
    pub(super) fn of(game: &Game) -> &'static Self {
        FOR_OTHERS.iter().find(|(other, _)| *other == game).map_or(&FOR_QUAKE, |(_, known)| known)
    }
}

/// As the editor stores one.
#[derive(Deserialize)]
pub(super) struct Engine {
    pub(super) path: String,
    pub(super) parameters: String,
}

#[derive(Serialize)]
pub(super) struct Profile {
    pub(super) name: &'static str,
    workdir: &'static str,
    tasks: Vec<EditorTask>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum EditorTask {
    Export {
        target: String,
    },
    Tool {
        tool: String,
        parameters: String,
        #[serde(rename = "treatNonZeroResultCodeAsError")]
        stops_on_failure: bool,
    },
}

pub(super) fn all(brushwork: &str, engine: Option<&Engine>, game: &EditorGame) -> [Profile; 3] {
    let textures = if game.holds_textures { format!(r#" --gamedir "{MOD_FOLDER}""#) } else { String::new() };
    let [fast, full] = ["--fast", "--full"].map(|quality| format!("{quality}{textures}"));
    let mut run = building(RUN, brushwork, &fast);
    if let Some(engine) = engine {
        run.tasks.push(starting(engine, game));
    }
    [building("brushwork fast", brushwork, &fast), building("brushwork full", brushwork, &full), run]
}

/// The outputs go beside the map, where Load Point File looks, and a copy goes into the game.
fn building(name: &'static str, brushwork: &str, options: &str) -> Profile {
    let parameters = format!(
        r#"build {options} --from "{EXPORT}" -o . --copy-to "{MOD_FOLDER}/maps" -- "${{MAP_FULL_NAME}}""#
    );
    let tasks = vec![
        EditorTask::Export { target: format!("${{WORK_DIR_PATH}}/{EXPORT}") },
        EditorTask::Tool { tool: brushwork.into(), parameters, stops_on_failure: true },
    ];
    Profile { name, workdir: "${MAP_DIR_PATH}", tasks }
}

/// A tool's task, since editors before 2026.2 refuse a whole file that has a task to launch an engine.
fn starting(engine: &Engine, game: &EditorGame) -> EditorTask {
    let mut parameters = engine.parameters.clone();
    for (flag, value) in game.load_map {
        if !engine.parameters.contains(flag) {
            parameters += &format!(" {flag} \"{value}\"");
        }
    }
    EditorTask::Tool {
        tool: engine.path.clone(),
        parameters: parameters.trim().into(),
        stops_on_failure: false,
    }
}
