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
    assert_eq!(edit(&project, "90 90 24", "90 70 24"), [""; 0]);
    assert_eq!(
        edit(
            &project,
            "\"classname\" \"monster_dog\"",
            "\"classname\" \"item_shells\"\n}\n{\n\"classname\" \"monster_ogre\""
        ),
        [""; 0]
    );
    assert_eq!(edit(&project, "\"worldspawn\"", "\"worldspawn\"\n\"message\" \"Hello\""), [""; 0]);
    assert_eq!(edit(&project, "\"switch\"", "\"switch\"\n\"spawnflags\" \"1\""), [""; 0]);
    assert_eq!(edit(&project, "1 0.5 0.25", "1 0.5 1"), ["light"]);
    assert_eq!(edit(&project, "0 -80 8", "40 -40 8"), ["light"], "a spotlight's target moved");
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
    assert_eq!(rebuild(&project, "--light -lux"), ["light"]);
    assert_eq!(rebuild(&project, ""), ["light"], "and the .lux goes again");
    assert!(rebuild(&project, "--vis -fast").contains(&"vis".to_owned()));
    assert_eq!(rebuild(&project, "--vis -fast --force"), ALL);
}

#[test]
fn an_entity_that_opens_or_closes_a_room_redoes_all() {
    let closet = Brush::walls([400, 0, 0], [528, 128, 128], "stone");
    let project = Project::with_map(level().entity("func_group").brushes(closet));
    rebuild(&project, "");
    assert_eq!(edit(&project, "90 90 24", "464 64 24"), ALL);
    assert_eq!(edit(&project, "464 64 24", "470 70 24"), [""; 0]);
    assert_eq!(edit(&project, "470 70 24", "90 90 24"), ALL);
}

#[test]
fn an_edit_relights_only_the_faces_that_it_can_reach() {
    let far_room = Brush::walls([1000, -128, 0], [1512, 384, 256], "stone");
    let block = |x: i32| Brush::cuboid([x, -60, 40], [x + 16, -44, 56], "metal").to_string();
    let source = level().entity("func_group").brushes(far_room).point("light", [1200, 0, 100]);
    let project = Project::with_map(source.entity("func_detail").text(block(-90)));
    for options in ["", "--light '-bounce -dirt'"] {
        let relit = || {
            let run = project.succeeds(&format!("brushwork build m -o out --json {options}"));
            rebuild(&project, options);
            run.json()["maps"][0]["relit_faces"].as_u64().unwrap() as usize
        };
        let (all, text) = (relit(), project.text("m.map"));
        let bsp = project.bsp("out/m.bsp");
        let is_near = |face: &&_| bsp.face_points(face).all(|corner| corner.x < 500.0);
        let near = bsp.edge_faces().list.iter().filter(is_near).count();
        assert!(all == bsp.faces.count() && near < all);
        for (old, new) in
            [("-32 64 96", "-20 64 96"), (&block(-90), &block(-70)), ("brick 0 0 0 1 1", "brick 5 0 0 1 1")]
        {
            project.write("m.map", project.text("m.map").replace(old, new));
            assert!((1..=near).contains(&relit()), "{old}");
        }
        project.write("m.map", text);
    }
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
    assert_eq!(rebuild(&project, ""), [""; 0]);
    project.succeeds("light -minlight 100 out/m");
    assert_eq!(rebuild(&project, ""), [""; 0]);

    let damages: [fn(&mut Vec<u8>); 3] = [
        |entry| entry.truncate(entry.len() / 2),
        |entry| entry[b"brushwork cache ".len()] = b'0',
        |entry| *entry.last_mut().unwrap() ^= 1,
    ];
    for damage in damages {
        for kind in ["build", "qbsp", "vis", "light", "direct"] {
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
