//! `brushwork build`: its outputs, settings and reports.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use brushwork_testmaps::{Brush, Source};
use serde_json::{Value, json};

use crate::project::Project;

/// A room with a pillar, a player and a coloured lamp.
pub fn room() -> Source {
    Source::room([-128, -128, 0], [128, 128, 128])
        .brushes([Brush::cuboid([16, 16, 0], [48, 48, 128], "brick")])
        .point("info_player_start", [-64, -64, 24])
        .point("light", [-32, 64, 96])
        .key("_color", "1 0.5 0.25")
}

pub fn leaking() -> Source {
    let mut walls = Brush::walls([-128, -128, 0], [128, 128, 128], "stone");
    walls[5] = Brush::cuboid([-144, -144, 128], [126, 144, 144], "stone");
    Source::default().brushes(walls).point("info_player_start", [0, 0, 24])
}

fn column(report: &Value, key: &str) -> Value {
    report["maps"].as_array().unwrap().iter().map(|map| map[key].clone()).collect()
}

#[test]
fn it_writes_what_the_three_programs_write() {
    for (option, qbsp, vis, light) in [
        ("", "", "", ""),
        ("--fast", "", "-fast", "-fast"),
        ("--full", "", "", "-full"),
        (
            "--qbsp '-bsp2 -forceprt1' --vis -noambient --light '-lux -bounce' --light -dirt",
            "-bsp2 -forceprt1",
            "-noambient",
            "-lux -bounce -dirt",
        ),
    ] {
        let project = Project::with_map(room());
        project.succeeds(&format!(
            "qbsp {qbsp} m && vis {vis} m && light {light} m && brushwork build m -o out {option}"
        ));
        assert!(project.has("out/m.lit"));
        assert!(project.outputs("out") == project.outputs("."), "{option}");
    }
}

#[test]
fn a_bsp_records_the_flags_that_shaped_it_and_no_others() {
    let project = Project::with_map(room());
    project.write("private/more.map", Source::default().point("item_health", [0, -64, 8]).to_string());
    project.succeeds(
        "qbsp -add private/more.map -wadpath private -leaktest -threads 1 -subdivide 64.0 -transwater -nooldaxis m && \
         vis -level 4 m && light -gamma 0,8 -lit -extra -extra4 m",
    );
    let runs = brushwork_common::provenance::read(&project.bsp("m.bsp")).unwrap();
    let settings: Vec<_> = runs.iter().map(|run| run.settings.join(" ")).collect();
    assert_eq!(settings, ["-add -oldaxis 0 -subdivide 64", "", "-extra4 -gamma 0.8"]);
}

#[test]
fn the_demo_builds_cleanly_with_a_picture() {
    let project = Project::new();
    let demo = brushwork_testmaps::path("demo");
    let run = project
        .succeeds(&format!("brushwork build '{}' -o . --fast --picture --deny-warnings", demo.display()));
    assert!(!run.stderr.to_lowercase().contains("leak") && run.stdout.is_empty(), "{run:?}");
    let picture = image::load_from_memory(&project.read("demo.png")).unwrap().into_rgb8();
    assert!(picture.pixels().collect::<std::collections::HashSet<_>>().len() > 1000);
}

#[test]
fn a_leak_exits_with_1_and_is_pictured_until_it_is_sealed() {
    let project = Project::with_map(room());
    project.succeeds("brushwork build m");
    project.write("m.map", leaking().to_string());
    for _ in 0..2 {
        let report = project.run("brushwork build m --json").exits(1).says("LEAK: hole at (127 0 ").json();
        assert_eq!(column(&report, "status"), json!(["leaked"]));
        assert_eq!(report["maps"][0]["leaks"][0]["position"][0], 127.0);
    }
    assert!(project.read("m.leak.png").starts_with(b"\x89PNG"));
    assert!(
        project.has("m.pts") && project.has("m.leak.prt") && !project.has("m.prt") && !project.has("m.lit")
    );

    project.write("m.map", room().to_string());
    project.succeeds("brushwork build m");
    assert!(!project.has("m.leak.png") && !project.has("m.pts") && !project.has("m.leak.prt"));
}

#[test]
fn one_failure_does_not_stop_the_other_maps() {
    let project = Project::new();
    project.write("my maps/a.map", "{\n\"classname\" \"worldspawn\"\n{\n( 0 0");
    project.write("my maps/b.map", leaking().to_string());
    project.write("my maps/c\u{e9}.MAP", room().to_string());
    project.write("my maps/autosave/c.1.map", room().to_string());
    let report = project.run("brushwork build 'my maps' 'my maps/b' -o out --json").exits(2).json();
    assert_eq!(column(&report, "status"), json!(["failed", "leaked", "built"]));
    assert_eq!((&report["ok"], &report["maps"][0]["error"]["line"]), (&json!(false), &json!(4)));
    assert_eq!(report["maps"][2]["counts"]["faces"], project.bsp("out/c\u{e9}.bsp").faces.count());
}

#[test]
fn two_maps_never_write_one_bsp() {
    let project = Project::new();
    project.write("a/m.map", room().to_string());
    project.write("b/m.map", room().to_string());
    project.run("brushwork build a b -o out").exits(2).says("rename one");
}

#[test]
fn warnings_are_denied_even_when_nothing_is_rebuilt() {
    let flat = Brush::cuboid([0; 3], [0, 8, 8], "stone");
    let project = Project::with_map(room().entity("func_detail").brushes([flat]));
    project.succeeds("brushwork build m").says("WARNING");
    let report = project.run("brushwork build m --deny-warnings --json").exits(1).json();
    assert_eq!(column(&report, "status"), json!(["unchanged"]));
}

#[test]
fn a_face_without_its_texture_fails_a_build_but_not_qbsp() {
    let project =
        Project::with_map(room().entity("func_wall").brushes([Brush::cuboid([0; 3], [8; 3], "absent")]));
    for status in ["built", "unchanged"] {
        let report =
            project.run("brushwork build m --json").exits(1).says("unable to find texture absent").json();
        assert_eq!((&report["ok"], column(&report, "status")), (&json!(false), json!([status])));
        assert_eq!(report["maps"][0]["diagnostics"][0]["code"], "missing-texture");
    }
    project.succeeds("qbsp m");
}

#[test]
fn an_items_model_builds_without_a_warning() {
    let project = Project::with_map(Source::default().brushes([Brush::cuboid([0; 3], [32; 3], "metal")]));
    project.succeeds("brushwork build m --deny-warnings");
}

#[test]
fn settings_come_from_the_nearest_file_and_yield_to_the_command_line() {
    let project = Project::new();
    let wad = brushwork_testmaps::wad();
    project.write("game/my wads/own.wad", std::fs::read(&wad).unwrap());
    for name in ["a", "b", "prefab"] {
        project.write(
            format!("game/src/{name}.map"),
            room().to_string().replace(wad.to_str().unwrap(), "own.wad"),
        );
    }
    let settings = "version = 1\noutput = 'out'\nqbsp = '-wadpath \"my wads\"'\n\
                    [maps.b]\nqbsp = '-bsp2'\nlight = '-lux'\n[maps.prefab]\nskip = true\n";
    project.write("game/brushwork.toml", settings);
    project.succeeds("brushwork build game/src --deny-warnings");
    assert_eq!(
        ["a", "b"].map(|name| project.bsp(&format!("game/out/{name}.bsp")).format.name()),
        ["BSP29", "BSP2"]
    );
    assert!(
        project.has("game/out/b.lux")
            && !project.has("game/out/a.lux")
            && !project.has("game/out/prefab.bsp")
    );

    project.succeeds("brushwork build game/src/b game/src/prefab -o other --qbsp '-bsp2 0'");
    assert!(project.bsp("other/b.bsp").format.name() == "BSP29" && project.has("other/prefab.bsp"));

    project.write("game/brushwork.toml", settings.replace("-lux", "-lxu"));
    project
        .run("brushwork build game/src")
        .exits(2)
        .says("brushwork.toml, line 6: in the flags for light: unknown flag -lxu");
}

#[test]
fn flags_that_do_not_build_a_map_are_refused() {
    let project = Project::with_map(room());
    for flags in ["--qbsp -onlyents", "--qbsp '-convert valve'", "--light -litonly", "--light -onlyents"] {
        project.run(&format!("brushwork build m {flags}")).exits(2).says("does not build a whole map");
    }
    project.run("brushwork build m --config absent.toml").exits(2).says("absent.toml");
    assert!(!project.has("m.bsp"));
}

#[test]
fn the_depfile_names_every_input() {
    let project = Project::with_map(
        room()
            .key("_unused", "1")
            .point("misc_external_map", [0, 0, 0])
            .key("_external_map", "part.map")
            .key("_external_map_classname", "func_wall"),
    );
    project
        .write("part.map", Source::default().brushes([Brush::cuboid([0; 3], [8; 3], "metal")]).to_string());
    let wad = brushwork_testmaps::wad();
    project.write("m.map", project.text("m.map").replace(wad.to_str().unwrap(), "wads/own.wad"));
    project.write("wads/own.wad", std::fs::read(wad).unwrap());
    project.write("brushwork.toml", "version = 1");
    project.write("scripts/a.shader", "textures/stone { surfaceparm slick }");
    project.succeeds("brushwork build m.map -o out --depfile m.d --shaders scripts");
    let rules = project.text("m.d");
    assert!(rules.starts_with("out/m.bsp: \\\n"), "{rules}");
    for input in [" m.map", " part.map", " wads/own.wad", " brushwork.toml", " scripts/a.shader"] {
        assert!(rules.contains(input), "{input} is not in {rules}");
    }
}

#[test]
fn watching_builds_again_after_each_save() {
    struct Stopped(std::process::Child);
    impl Drop for Stopped {
        fn drop(&mut self) {
            _ = (self.0.kill(), self.0.wait());
        }
    }
    let project = Project::with_map("{");
    let mut command = project.command("brushwork build --watch --json");
    let mut watcher = Stopped(command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
    let (sender, reports) = std::sync::mpsc::channel();
    let lines = BufReader::new(watcher.0.stdout.take().unwrap()).lines();
    std::thread::spawn(move || lines.map_while(Result::ok).try_for_each(|line| sender.send(line)));
    // A save may be seen twice, or half done, so earlier reports are passed over.
    let reaches = |statuses: Value| loop {
        let line = reports.recv_timeout(std::time::Duration::from_secs(120)).expect("the save was noticed");
        if column(&serde_json::from_str(&line).unwrap(), "status") == statuses {
            break;
        }
    };
    reaches(json!(["failed"]));
    project.write("m.map", room().to_string());
    reaches(json!(["built"]));
    project.write("new.map", leaking().to_string());
    reaches(json!(["unchanged", "leaked"]));
    std::fs::remove_file(project.path("m.bsp")).unwrap();
    reaches(json!(["built", "leaked"]));

    let external = room().point("misc_external_map", [0; 3]).key("_external_map", "parts/p.map");
    project.write("m.map", external.key("_external_map_classname", "func_wall").to_string());
    reaches(json!(["failed", "leaked"]));
    project.write(
        "Parts/P.map",
        Source::default().brushes([Brush::cuboid([0; 3], [8; 3], "metal")]).to_string(),
    );
    reaches(json!(["built", "leaked"]));
}
