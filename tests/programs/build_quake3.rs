//! `brushwork build` and `test` on the Quake III demo.

use crate::project::Project;
use crate::q3map2::{DEMO, edit, make_leak, project};

/// Builds, holds the result against a clean build, and names the stages that ran.
#[track_caller]
fn rebuild(project: &Project) -> String {
    let report = project.succeeds(&format!("brushwork build {DEMO} -o out --fast --json")).json();
    project.succeeds(&format!("brushwork build {DEMO} -o clean --fast --force"));
    assert!(project.outputs("out") == project.outputs("clean"), "it differs from a clean build");
    let ran = report["maps"][0]["stages"].as_array().unwrap().iter().filter(|stage| stage["cached"] == false);
    ran.map(|stage| stage["name"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_demo_builds_as_q3map2_builds_it() {
    let project = project();
    project.succeeds(&format!("brushwork build {DEMO} -o out --deny-warnings --picture"));
    project.succeeds(&format!(
        "q3map2 -meta {DEMO} && q3map2 -vis {DEMO} && q3map2 -light -fast -patchshadows {DEMO}"
    ));
    assert!(
        project.read("out/demo.bsp") == project.read("baseq3/maps/demo.bsp") && project.has("out/demo.png")
    );

    // As Radiant saves it, far from the game.
    project.write("far/demo.map", project.text(DEMO).replace("// Game: Quake 3", "//"));
    project.run("brushwork build far").exits(2).says("no curved patches");
    project.succeeds("brushwork build far --gamedir baseq3 --qbsp '-game quake3'");
    assert!(project.read("far/demo.bsp") == project.read("out/demo.bsp"));
    project.write(
        "far/brushwork.toml",
        "version = 2\ngame = 'quake3'\nqbsp = '-fs_basepath .. -fs_homepath home'",
    );
    project.succeeds("brushwork build far --force");
    assert!(project.read("far/demo.bsp") == project.read("out/demo.bsp"));
}

#[test]
fn each_edit_redoes_only_its_stages() {
    let (project, script) = (project(), "baseq3/scripts/demo.shader");
    assert_eq!(rebuild(&project), "qbsp vis light");
    assert_eq!(rebuild(&project), "");
    edit(&project, DEMO, "weapon_rocketlauncher", "weapon_railgun");
    assert_eq!(rebuild(&project), "qbsp");
    edit(&project, DEMO, "512 0 176", "512 32 160");
    assert_eq!(rebuild(&project), "qbsp light");
    edit(&project, script, "surfacelight 6000", "surfacelight 900");
    assert_eq!(rebuild(&project), "qbsp light");
    let mut lamp = project.read("baseq3/textures/demo/lamp.tga");
    lamp[18..].reverse();
    project.write("baseq3/textures/demo/lamp.tga", lamp);
    assert_eq!(rebuild(&project), "qbsp light");
    edit(&project, DEMO, "288 192 32", "288 180 32");
    assert!(rebuild(&project).ends_with("light"));

    project.succeeds(&format!("brushwork build {DEMO} -o out --fast --depfile demo.d"));
    for input in ["scripts/demo.shader", "shaderlist.txt", "textures/demo/brick.tga", "urn.md3"] {
        assert!(project.text("demo.d").contains(input), "{input}");
    }
}

#[test]
fn a_missing_image_or_model_fails_with_its_line_until_an_archive_brings_it() {
    let project = project();
    let mut archive = std::collections::BTreeMap::new();
    for (file, word) in [
        ("textures/demo/planks.tga", "demo/planks"),
        ("models/demo/urn.md3", "urn.md3"),
        ("textures/demo/stars.tga", "demo/screen"),
    ] {
        archive.insert(file.to_owned(), project.read(&format!("baseq3/{file}")));
        std::fs::remove_file(project.path(format!("baseq3/{file}"))).unwrap();
        let line = 1 + project.text(DEMO).lines().position(|line| line.contains(word)).unwrap();
        let run = project.run(&format!("brushwork build {DEMO} --fast")).exits(1);
        run.says(file.trim_end_matches(".tga")).says(&format!("demo.map, line {line})"));
    }
    project.write("baseq3/more.pk3", brushwork_common::files::pk3::write(&archive, 1).unwrap());
    project.succeeds(&format!("brushwork build {DEMO} --fast --deny-warnings"));
}

#[test]
fn external_lightmaps_are_outputs_and_reach_the_game() {
    let project = project();
    project.succeeds(&format!(
        "brushwork build {DEMO} --fast --light '-extlmhacksize 512' --copy-to mod/maps --picture"
    ));
    for file in ["maps/demo.bsp", "maps/demo/lm_0000.tga", "scripts/q3map2_demo.shader"] {
        assert!(project.read(&format!("baseq3/{file}")) == project.read(&format!("mod/{file}")), "{file}");
    }
    let picture = project.read("baseq3/maps/demo.png");
    project
        .succeeds(&format!("brushwork build {DEMO} --fast --light '-extlmhacksize 512' --picture --force"));
    assert!(
        project.read("baseq3/maps/demo.png") == picture,
        "the picture depends on an earlier build's files"
    );
    project.succeeds(&format!("brushwork build {DEMO} --fast"));
    assert!(
        !project.has("baseq3/maps/demo/lm_0000.tga") && !project.has("baseq3/scripts/q3map2_demo.shader")
    );
}

#[test]
fn a_change_and_a_leak_fail_the_test() {
    let project = project();
    let test = "brushwork test --fast --rays 2000 -o out";
    project.succeeds(&format!("{test} --approve && {test}"));
    edit(&project, DEMO, "704 0 24", "704 16 24");
    project.run(&format!("{test} --report report")).exits(1).says("weapon_rocketlauncher");
    make_leak(&project);
    project.run(test).exits(1).says("hole at");
    project.run(&format!("brushwork build {DEMO} -o out")).exits(1).says("LEAK: hole at");
    assert!(project.has("out/demo.lin") && project.has("out/demo.leak.png") && !project.has("out/demo.prt"));
}
