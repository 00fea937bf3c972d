//! `brushwork build` redoes only what a change needs, and always gives the bytes of a clean build.

use brushwork_common::files::wad::Wad;
use brushwork_testmaps::{Brush, Source, textures};

use crate::build::room;
use crate::project::Project;

const ALL: &[&str] = &["qbsp", "vis", "light"];

/// Builds, checks the result against a clean build, and names the stages that ran.
#[track_caller]
fn rebuild(project: &Project, options: &str) -> Vec<String> {
    let run = project.run(&format!("brushwork build m -o out --json {options}"));
    _ = std::fs::remove_dir_all(project.path("clean"));
    // Both fail if a texture is missing.
    project.run(&format!("brushwork build m -o clean {options}")).exits(run.status.unwrap());
    let report = run.json();
    assert!(report["maps"][0]["error"].is_null(), "{run:?}");
    assert!(project.outputs("out") == project.outputs("clean"), "it differs from a clean build");
    let ran = report["maps"][0]["stages"].as_array().unwrap().iter().filter(|stage| stage["cached"] == false);
    ran.map(|stage| stage["name"].as_str().unwrap().to_owned()).collect()
}

#[track_caller]
fn edit(project: &Project, old: &str, new: &str) -> Vec<String> {
    let text = project.text("m.map");
    assert!(text.contains(old), "the map has no {old}");
    project.write("m.map", text.replace(old, new));
    rebuild(project, "")
}

fn level() -> Source {
    room()
        .point("monster_dog", [90, 90, 24])
        .point("light", [0, -80, 100])
        .key("target", "aim")
        .point("info_null", [0, -80, 8])
        .key("targetname", "aim")
        .point("light", [80, -80, 64])
        .key("targetname", "switch")
}

#[test]
fn each_edit_redoes_only_its_stages() {
    let project = Project::with_map(level());
    assert_eq!(rebuild(&project, ""), ALL);
    assert_eq!(edit(&project, "monster_dog", "monster_dog"), [""; 0]);
    assert_eq!(edit(&project, "90 90 24", "90 70 24"), ["qbsp"]);
    assert_eq!(
        edit(
            &project,
            "\"classname\" \"monster_dog\"",
            "\"classname\" \"item_shells\"\n}\n{\n\"classname\" \"monster_ogre\""
        ),
        ["qbsp"]
    );
    assert_eq!(edit(&project, "1 0.5 0.25", "1 0.5 1"), ["qbsp", "light"]);
    assert_eq!(edit(&project, "0 -80 8", "40 -40 8"), ["qbsp", "light"], "a spotlight's target moved");
    assert_eq!(edit(&project, "\"worldspawn\"", "\"worldspawn\"\n\"_minlight\" \"30\""), ["qbsp", "light"]);
    assert_eq!(
        edit(
            &project,
            "( 48 48 128 ) ( 48 48 192 ) ( 48 112 128 )",
            "( 56 48 128 ) ( 56 48 192 ) ( 56 112 128 )"
        ),
        ALL
    );
}

#[test]
fn each_flag_redoes_only_its_stages() {
    let project = Project::with_map(level());
    rebuild(&project, "");
    assert_eq!(rebuild(&project, "--threads 1"), [""; 0]);
    assert_eq!(rebuild(&project, "--light -lux"), ["qbsp", "light"]);
    assert_eq!(rebuild(&project, ""), ["qbsp", "light"], "and the .lux goes again");
    assert!(rebuild(&project, "--vis -fast").contains(&"vis".to_owned()));
    assert_eq!(rebuild(&project, "--vis -fast --force"), ALL);
}

#[test]
fn a_monster_moved_into_the_void_leaks() {
    let project = Project::with_map(level());
    rebuild(&project, "");
    project.write("m.map", project.text("m.map").replace("90 90 24", "90 900 24"));
    project.run("brushwork build m -o out").exits(1).says("monster_dog");
}

#[test]
fn files_that_the_map_uses_count_even_when_absent() {
    let external = level().point("misc_external_map", [-100, 0, 0]).key("_external_map", "part.map");
    let text = external.key("_external_map_classname", "func_wall").to_string();
    let project = Project::with_map(text.replace(brushwork_testmaps::wad().to_str().unwrap(), "own.wad"));
    let part = |side| Source::default().brushes([Brush::cuboid([0; 3], [side; 3], "metal")]).to_string();
    project.write("part.map", part(8));
    project.write("scripts/a.shader", "");
    let changes = |name: &str, bytes: Vec<u8>| {
        rebuild(&project, "--shaders scripts");
        let before = project.read("out/m.bsp");
        project.write(name, bytes);
        rebuild(&project, "--shaders scripts");
        assert!(project.read("out/m.bsp") != before, "{name} changed nothing");
    };
    let mut all = textures::all();
    changes("OWN.WAD", Wad::write(&all));
    all.iter_mut().for_each(|texture| texture.pixels[0] ^= 1);
    changes("OWN.WAD", Wad::write(&all));
    changes("part.map", part(16).into());
    changes("scripts/b.shader", "textures/stone { surfaceparm slick }".into());
    changes("lights.rad", "brick 255 0 0 100".into());
    changes("lights.rad", "brick 0 255 0 100".into());
}

#[test]
fn damaged_outputs_and_caches_are_rebuilt() {
    let project = Project::with_map(level());
    rebuild(&project, "");
    std::fs::remove_file(project.path("out/m.lit")).unwrap();
    assert_eq!(rebuild(&project, ""), ["qbsp"]);
    project.succeeds("light -minlight 100 out/m");
    assert_eq!(rebuild(&project, ""), ["qbsp"]);

    let damages: [fn(&mut Vec<u8>); 3] = [
        |entry| entry.truncate(entry.len() / 2),
        |entry| entry[b"brushwork cache ".len()] = b'0',
        |entry| *entry.last_mut().unwrap() ^= 1,
    ];
    for damage in damages {
        for kind in ["build", "vis", "light"] {
            let name = format!("out/.brushwork/m.{kind}");
            let mut entry = project.read(&name);
            damage(&mut entry);
            project.write(name, entry);
        }
        assert_eq!(rebuild(&project, ""), ALL);
    }
}

#[test]
fn a_cache_that_cannot_be_written_only_costs_time() {
    let project = Project::with_map(level());
    project.write(".brushwork", "a file in the folder's place");
    project.succeeds("brushwork build m && brushwork build m").says("Built");
}
