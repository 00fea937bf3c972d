//! `build`, `check`, `diff` and `test` on the demos of Hexen II, Half-Life and Quake II.

use std::fs;
use std::sync::LazyLock;

use brushwork_testmaps::textures;

use crate::project::Project;

/// Each demo, the flag that names its game, and one of that game's engines.
const DEMOS: [(&str, &str, &str); 3] = [
    ("hexen2/demo", "-hexen2", "uHexen2"),
    ("half-life/demo", "-hlbsp", "Xash3D"),
    ("quake2/maps/demo", "-q2bsp", "Yamagi"),
];
const QUAKE_2: &str = DEMOS[2].0;

static TEXTURE_FILES: LazyLock<Vec<String>> =
    LazyLock::new(|| textures::games::files().into_iter().map(|(name, _)| name).collect());

/// A project that holds the demos and their textures, as `testmaps` does.
pub fn project() -> Project {
    let project = Project::new();
    let sources =
        DEMOS.map(|(demo, ..)| format!("{demo}.map")).into_iter().chain(["half-life/demo.rad".into()]);
    for name in sources.chain(TEXTURE_FILES.iter().cloned()) {
        project.write(&name, fs::read(brushwork_testmaps::wad().with_file_name(&name)).unwrap());
    }
    project
}

#[track_caller]
fn edit(project: &Project, file: &str, old: &str, new: &str) {
    let text = project.text(file);
    assert!(text.contains(old), "{file} has no {old}");
    project.write(file, text.replace(old, new));
}

/// Builds, holds the result against a clean build, and names the stages that ran.
#[track_caller]
fn rebuild(project: &Project, demo: &str) -> String {
    let report = project.succeeds(&format!("brushwork build {demo} -o out --fast --json")).json();
    project.succeeds(&format!("brushwork build {demo} -o clean --fast --force"));
    assert!(project.outputs("out") == project.outputs("clean"), "{demo} differs from a clean build");
    let ran = report["maps"][0]["stages"].as_array().unwrap().iter().filter(|stage| stage["cached"] == false);
    ran.map(|stage| stage["name"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

#[test]
fn each_demo_builds_as_the_three_programs_do_and_has_no_fault() {
    let project = project();
    for (demo, flag, engine) in DEMOS {
        project.succeeds(&format!("brushwork build {demo} -o out --fast --deny-warnings --picture"));
        project.succeeds(&format!("qbsp {flag} {demo} && vis -fast {demo} && light -fast {demo}"));
        assert!(project.read("out/demo.bsp") == project.read(&format!("{demo}.bsp")), "{demo}");
        let check = format!("brushwork check out/demo.bsp --map {demo}.map --rays 5000 --deny-warnings");
        project.succeeds(&format!("{check} --engine {engine} --walk"));
        project.run(&format!("{check} --engine Ironwail")).exits(2).says(engine);
        project.succeeds("brushwork info out/demo.bsp").says(engine);
    }
    let two_games = "brushwork diff hexen2/demo.bsp half-life/demo.bsp";
    project.run(two_games).exits(2).says("a Hexen II BSP and the reference is for Half-Life");
}

#[test]
fn flags_come_before_the_settings_and_those_before_the_map_s_own_line() {
    let project = project();
    let game = |options: &str| {
        project.succeeds(&format!("brushwork build hexen2/demo --fast {options}"));
        project.bsp("hexen2/demo.bsp").game.name
    };
    edit(&project, "hexen2/demo.map", "// Game: Hexen 2", "// Game: Half-Life");
    project.write("brushwork.toml", "version = 2\ngame = 'quake2'\n[maps.'hexen2/demo']\ngame = 'Hexen II'");
    assert_eq!(game(""), "Hexen II");
    project.write("brushwork.toml", "version = 2\ngame = 'quake2'");
    assert_eq!(game("--qbsp -hexen2"), "Hexen II");
    project.write("brushwork.toml", "version = 1");
    assert_eq!(game(""), "Half-Life");
}

#[test]
fn each_edit_redoes_only_its_stages() {
    let project = project();
    for (demo, ..) in DEMOS {
        let map = format!("{demo}.map");
        assert_eq!(rebuild(&project, demo), "qbsp vis light");
        edit(&project, &map, "\"speed\" \"60\"", "\"speed\" \"90\"");
        assert_eq!(rebuild(&project, demo), "", "{demo}");
        edit(&project, &map, "448 0 200", "448 32 180");
        assert_eq!(rebuild(&project, demo), "light", "{demo}");
    }

    rebuild(&project, "half-life/demo");
    edit(&project, "half-life/demo.rad", "4000", "900");
    assert_eq!(rebuild(&project, "half-life/demo"), "light");

    rebuild(&project, QUAKE_2);
    let mut palette = project.read("quake2/pics/colormap.pcx");
    palette[200..].reverse();
    project.write("quake2/pics/colormap.pcx", palette);
    assert_eq!(rebuild(&project, QUAKE_2), "light");
    project.write("quake2/textures/demo/lamp.wal_json", r#"{ "value": 900 }"#);
    assert_eq!(rebuild(&project, QUAKE_2), "qbsp vis light");

    project.succeeds(&format!("brushwork build {QUAKE_2} -o out --fast --depfile demo.d"));
    for input in ["textures/demo/brick.wal", "lamp.wal_json", "pics/colormap.pcx"] {
        assert!(project.text("demo.d").contains(input), "{input}");
    }
}

#[test]
fn a_map_outside_its_game_finds_its_textures_by_gamedir() {
    let project = project();
    project.write("far/demo.map", project.read(&format!("{QUAKE_2}.map")));
    project.succeeds(&format!(
        "brushwork build far --fast --gamedir quake2 && brushwork build {QUAKE_2} --fast"
    ));
    assert!(project.read("far/demo.bsp") == project.read(&format!("{QUAKE_2}.bsp")));
}

#[test]
fn a_pack_of_three_games_is_approved_and_a_change_of_colour_is_found() {
    let project = project();
    let test = "brushwork test --fast --rays 2000 -o out";
    project.succeeds(&format!("{test} --approve && {test}"));
    edit(&project, "half-life/demo.map", "255 230 190 70", "90 130 255 70");
    edit(&project, &format!("{QUAKE_2}.map"), "1 0.9 0.75", "0.3 0.9 1");
    let run = project.run(&format!("{test} --report report")).exits(1).says("changed-entity");
    assert_eq!(run.stdout.matches("changed-entity").count(), 2, "{run:?}");
    let diff = "brushwork diff out/half-life/demo.bsp reference/half-life/demo.bsp --only light";
    project.run(diff).exits(1);
}

#[test]
fn the_editor_gets_profiles_for_each_game() {
    let project = Project::with_map("");
    for (game, folder, words) in [
        ("Half-Life", "Halflife", "-game"),
        ("hexen2", "Hexen2", "-basedir"),
        ("'Quake 2'", "Quake2", "+set game"),
        ("quake3", "Quake3", "+set sv_pure"),
    ] {
        project.succeeds(&format!("brushwork trenchbroom --settings editor --engine m.map --game {game}"));
        let profiles = project.text(&format!("editor/games/{folder}/CompilationProfiles.cfg"));
        assert!(profiles.contains(words), "{profiles}");
        assert_eq!(profiles.contains("--gamedir"), folder.starts_with("Quake"));
    }
}
