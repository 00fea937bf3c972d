//! Our compile profiles. The editor expands each `${...}` when it runs one.

use serde::{Deserialize, Serialize};

pub(super) const RUN: &str = "brushwork run";

/// It holds unsaved edits too. Beside the map it finds the same WADs and prefabs, and the dot keeps it out of a
/// build of the folder.
const EXPORT: &str = ".brushwork-${MAP_BASE_NAME}.map";
const GAME_MAPS: &str = "${GAME_DIR_PATH}/${MODS[-1]}/maps";
/// What an engine is told, unless the mapper's own parameters tell it.
const LOAD_MAP: [(&str, &str); 3] =
    [("-basedir", "${GAME_DIR_PATH}"), ("-game", "${MODS[-1]}"), ("+map", "${MAP_BASE_NAME}")];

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

pub(super) fn all(brushwork: &str, engine: Option<&Engine>) -> [Profile; 3] {
    let mut run = building(RUN, brushwork, "--fast");
    if let Some(engine) = engine {
        run.tasks.push(starting(engine));
    }
    [building("brushwork fast", brushwork, "--fast"), building("brushwork full", brushwork, "--full"), run]
}

/// The outputs go beside the map, where Load Point File looks, and a copy goes into the game.
fn building(name: &'static str, brushwork: &str, quality: &str) -> Profile {
    let parameters =
        format!(r#"build {quality} --from "{EXPORT}" -o . --copy-to "{GAME_MAPS}" -- "${{MAP_FULL_NAME}}""#);
    let tasks = vec![
        EditorTask::Export { target: format!("${{WORK_DIR_PATH}}/{EXPORT}") },
        EditorTask::Tool { tool: brushwork.into(), parameters, stops_on_failure: true },
    ];
    Profile { name, workdir: "${MAP_DIR_PATH}", tasks }
}

/// A tool's task, since editors before 2026.2 refuse a whole file that has a task to launch an engine.
fn starting(engine: &Engine) -> EditorTask {
    let mut parameters = engine.parameters.clone();
    for (flag, value) in LOAD_MAP {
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
