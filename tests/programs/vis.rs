//! The `vis` program's files and flags.

use brushwork_common::Bsp;
use brushwork_testmaps::{Brush, Source};

use crate::project::Project;

/// A long hall of pillars under a patch of sky, with a pool in a group that has these keys.
fn hall(shift: i32, pool_keys: &[(&str, i32)]) -> Source {
    let pillar = |at: i32| {
        let (x, y) = (at * 160 + shift, at * 88 % 400);
        Brush::cuboid([x, y, 0], [x + 64, y + 100, 128 + at % 3 * 64], "stone")
    };
    let sky = Brush::cuboid([0, 0, 240], [64, 64, 256], "sky1");
    let source = Source::room([0, 0, 0], [2560, 512, 256]).brushes((1..15).map(pillar).chain([sky]));
    let pool = source.entity("func_group").brushes([Brush::cuboid([0, 0, 0], [64, 64, 16], "*water")]);
    pool_keys
        .iter()
        .fold(pool, |pool, (key, value)| pool.key(key, value))
        .point("info_player_start", [80, 256, 24])
}

fn visible_pairs(bsp: &Bsp) -> usize {
    bsp.visibility.world_leafs().map(|leaf| bsp.visibility.seen_from(leaf).unwrap().iter().count()).sum()
}

#[test]
fn the_flags_choose_how_much_is_seen() {
    let project = Project::with_map(hall(0, &[]));
    project.succeeds("qbsp m");
    let [full, level_4, fast, level_1, near] =
        ["", "-level 4", "-fast", "-level 1", "-visdist 100"].map(|flags| {
            project.succeeds(&format!("vis {flags} m.map"));
            visible_pairs(&project.bsp("m.bsp"))
        });
    assert_eq!((level_4, level_1), (full, fast));
    assert!(near < full && full < fast, "{near} {full} {fast}");
}

#[test]
fn flags_and_keys_silence_ambient_sound() {
    let heard = |keys: &[(&str, i32)], flags: &str| {
        let project = Project::with_map(hall(0, keys));
        project.succeeds(&format!("qbsp m && vis {flags} m"));
        let pvs = project.bsp("m.bsp").visibility;
        [0, 1].map(|channel| pvs.world_leafs().any(|leaf| pvs.ambient(leaf)[channel] == 255))
    };
    assert_eq!(heard(&[], ""), [true, true]);
    assert_eq!(heard(&[], "-noambientsky"), [true, false]);
    assert_eq!(heard(&[], "-noambientwater"), [false, true]);
    assert_eq!(heard(&[], "-noambient"), [false, false]);
    assert_eq!(heard(&[("_noambient", 1)], ""), [false, true]);
}

#[test]
fn unusable_portals_are_refused_and_the_bsp_is_left_alone() {
    let (project, other) = (Project::with_map(hall(0, &[])), Project::with_map(hall(8, &[])));
    project.succeeds("qbsp m");
    other.succeeds("qbsp m");
    let (bsp, portals) = (project.read("m.bsp"), project.read("m.prt"));
    project.write("m.prt", other.read("m.prt"));
    project.run("vis m").exits(1).says("another build");
    project.write("m.prt", &portals[..portals.len() / 2]);
    project.run("vis m").exits(1).says("m.prt, line ");
    std::fs::remove_file(project.path("m.prt")).unwrap();
    assert!(!project.run("vis m").exits(1).says("run qbsp first").mentions("leak"));
    project.write("m.pts", "0 0 0\n");
    project.run("vis m").exits(1).says("the map has a leak");
    assert!(project.read("m.bsp") == bsp);
}
