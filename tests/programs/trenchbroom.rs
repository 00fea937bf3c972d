//! The compile profiles, run as the editor runs them.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::build::{leaking, room};
use crate::project::{Project, Run, program};

const PROFILES: &str = "editor/games/Quake/CompilationProfiles.cfg";
const ADD: &str = "brushwork trenchbroom --settings editor";
const MAP_NAME: &str = "my château";
const GAME_MAPS: &str = "My Quake/mod/maps";

fn profiles(project: &Project) -> Vec<Value> {
    let file: Value = serde_json::from_slice(&project.read(PROFILES)).unwrap();
    assert_eq!(file["version"], 1);
    file["profiles"].as_array().unwrap().clone()
}

/// The editor, with a map open in `folder`.
struct Editor<'a> {
    project: &'a Project,
    folder: &'a str,
    /// The map with its unsaved edits.
    text: String,
}

impl Editor<'_> {
    fn expand(&self, text: &Value) -> String {
        let path = |name: &str| self.project.path(name).to_str().unwrap().to_owned();
        let mut text = text.as_str().unwrap().to_owned();
        for (name, value) in [
            ("MAP_DIR_PATH", path(self.folder)),
            ("WORK_DIR_PATH", path(self.folder)),
            ("GAME_DIR_PATH", path("My Quake")),
            ("MODS[-1]", "mod".into()),
            ("MAP_BASE_NAME", MAP_NAME.into()),
            ("MAP_FULL_NAME", format!("{MAP_NAME}.map")),
        ] {
            text = text.replace(&format!("${{{name}}}"), &value);
        }
        assert!(!text.contains("${"), "{text}");
        text
    }

    /// Runs a profile until a task fails. Gives our program's run, and the engine's command line.
    fn compile(&self, name: &str) -> (Run, Vec<String>) {
        let profile = profiles(self.project).into_iter().find(|profile| profile["name"] == name).unwrap();
        let (mut ours, mut engine) = (None, vec![]);
        for task in profile["tasks"].as_array().unwrap() {
            if task["type"] == "export" {
                std::fs::write(self.expand(&task["target"]), &self.text).unwrap();
                continue;
            }
            assert_eq!(task["type"], "tool");
            let (tool, words) = (self.expand(&task["tool"]), split(&self.expand(&task["parameters"])));
            assert!(Path::new(&tool).is_absolute() && Path::new(&tool).is_file(), "{tool}");
            if Path::new(&tool).file_stem().unwrap() != "brushwork" {
                engine = [vec![tool], words].concat();
                continue;
            }
            let mut command = Command::new(program("brushwork"));
            let run = Run::of(name, command.args(words).current_dir(self.expand(&profile["workdir"])));
            let stops = run.status != Some(0) && task["treatNonZeroResultCodeAsError"] == true;
            ours = Some(run);
            if stops {
                break;
            }
        }
        (ours.unwrap(), engine)
    }
}

/// The editor splits at spaces outside double quotes, and a backslash before a quote would hide it.
fn split(parameters: &str) -> Vec<String> {
    assert!(!parameters.contains("\\\""), "{parameters}");
    let mut words = vec![];
    for (index, part) in parameters.split('"').enumerate() {
        let is_quoted = index % 2 == 1;
        if is_quoted {
            words.push(part.to_owned());
        } else {
            words.extend(part.split_whitespace().map(str::to_owned));
        }
    }
    words
}

#[test]
fn the_profiles_build_unsaved_work_and_give_it_to_the_game() {
    let project = Project::new();
    project.write("engine", "");
    project.succeeds(&format!("{ADD} --engine engine"));
    let near_wad = |text: String| text.replace(brushwork_testmaps::wad().to_str().unwrap(), "wads/own.wad");
    let file = |folder: &str, extension: &str| format!("{folder}/{MAP_NAME}.{extension}");

    for folder in ["My Maps", GAME_MAPS] {
        project.write(format!("{folder}/wads/own.wad"), std::fs::read(brushwork_testmaps::wad()).unwrap());
        project.write(
            format!("{folder}/brushwork.toml"),
            format!("version = 1\n[maps.'{MAP_NAME}']\nqbsp = '-bsp2'"),
        );
        project.write(file(folder, "map"), "as it was saved");
        let mut editor = Editor { project: &project, folder, text: near_wad(room().to_string()) };

        let mut lightings = vec![];
        for name in ["brushwork fast", "brushwork full"] {
            assert!(editor.compile(name).0.exits(0).stdout.is_empty());
            for extension in ["bsp", "lit"] {
                assert!(project.read(&file(GAME_MAPS, extension)) == project.read(&file(folder, extension)));
            }
            let bsp = project.bsp(&file(GAME_MAPS, "bsp"));
            assert_eq!(bsp.format.name(), "BSP2");
            lightings.push(bsp.lighting);
        }
        assert!(lightings[0] != lightings[1]);

        let (run, engine) = editor.compile("brushwork run");
        let game = project.path("My Quake");
        run.exits(0);
        assert_eq!(engine[1..], ["-basedir", game.to_str().unwrap(), "-game", "mod", "+map", MAP_NAME]);

        editor.text = near_wad(leaking().to_string());
        let (run, engine) = editor.compile("brushwork run");
        run.exits(1).says("LEAK: hole at");
        assert!(
            engine.is_empty() && project.has(&file(folder, "pts")) && project.has(&file(GAME_MAPS, "pts"))
        );
        assert!(!project.has(&file(GAME_MAPS, "lit")), "the old colours do not fit the new BSP");
        assert_eq!(project.text(&file(folder, "map")), "as it was saved");
    }
}

#[test]
fn the_mappers_own_profiles_stay() {
    let project = Project::new();
    let own =
        r#"{ "name": "Mine é", "tasks": [ { "type": "later", "target": "C:\\a \"b\"" } ], "workdir": "x" }"#;
    let edited = r#"{ "name": "brushwork full", "tasks": [], "workdir": "edited" }"#;
    project.write(PROFILES, format!("{{\r\n\t\"profiles\": [ {own}, {edited} ],\r\n\t\"version\": 1\r\n}}"));
    let engines = json!({"version": 1, "profiles": [
        {"name": "unset", "path": "", "parameters": ""},
        {"name": "engine", "path": "/games/engine", "parameters": "-game ad +skill 2"},
    ]});
    project.write("editor/games/Quake/GameEngineProfiles.cfg", engines.to_string());

    project.succeeds(ADD).says("\"brushwork full\" is there already");
    let text = project.text(PROFILES);
    assert!(text.contains(own) && text.contains(edited), "{text}");
    let names = || profiles(&project).iter().map(|profile| profile["name"].clone()).collect::<Vec<_>>();
    assert_eq!(names(), ["Mine é", "brushwork full", "brushwork fast", "brushwork run"]);
    let engine = &profiles(&project)[3]["tasks"][2];
    assert_eq!(engine["tool"], "/games/engine");
    assert_eq!(
        engine["parameters"],
        r#"-game ad +skill 2 -basedir "${GAME_DIR_PATH}" +map "${MAP_BASE_NAME}""#
    );

    project.succeeds(ADD);
    assert_eq!(project.text(PROFILES), text);
    project.succeeds(&format!("{ADD} --replace"));
    assert!(
        names().len() == 4
            && project.text(PROFILES).contains(own)
            && !project.text(PROFILES).contains(edited)
    );
}

#[test]
fn a_file_that_is_not_understood_is_left_as_it_is() {
    for (text, words) in [
        ("{\n\"profiles\": [\n{ \"name\": ", "line 3"),
        (r#"{"profiles": [], "version": 2}"#, "version, 2"),
        (r#"{"name": "Quake"}"#, "not a file of"),
    ] {
        let project = Project::new();
        project.write(PROFILES, text);
        project.run(ADD).exits(2).says("CompilationProfiles.cfg").says(words);
        assert_eq!(project.text(PROFILES), text);
    }
    Project::new().succeeds(ADD).says("--engine PROGRAM");
}
