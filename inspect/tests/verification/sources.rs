//! Our own builds hold against their sources.

use crate::level::{block, build, errors, kinds, level, line_with, with_pvs};
use brushwork_common::Level;
use brushwork_common::files::search;
use brushwork_common::map::Map;
use brushwork_inspect::{CheckOptions, MapSource, Seriousness, check};
use brushwork_testmaps::{Brush, Source};
use glam::{DQuat, DVec3};

#[test]
fn every_committed_map_passes() {
    let folder = brushwork_testmaps::path("geometry").with_extension("");
    let stems = std::fs::read_dir(&folder)
        .unwrap()
        .map(|entry| entry.unwrap().path().file_stem().unwrap().to_owned());
    let names = stems.filter(|stem| stem != "prefab").map(|stem| format!("geometry/{}", stem.display()));
    for name in names.chain(["demo".into()]) {
        let bsp = with_pvs(brushwork_testmaps::compile(&name));
        let map = Map::read(&brushwork_testmaps::path(&name)).unwrap();
        let source = MapSource::new(map, &Default::default(), |file| {
            Map::read(&folder.join(search::path_from_map(file)))
        })
        .unwrap();
        let options = CheckOptions { source: Some(&source), rays: 5000, ..CheckOptions::default() };
        let mut findings = check(&Level::new(&bsp).unwrap(), &options).unwrap().findings;
        findings.retain(|finding| finding.seriousness == Seriousness::Error);
        assert_eq!(findings, [], "{name}");
    }
}

#[test]
fn tilted_brushes_need_their_bevels() {
    let mut random = fastrand::Rng::with_seed(5);
    let tilted = (0..6).map(|_| {
        let mut spread = || DVec3::new(random.f64(), random.f64(), random.f64()) - 0.5;
        let (turn, place) = (DQuat::from_scaled_axis(spread() * 4.0), spread() * 160.0 + DVec3::Z * 96.0);
        Brush::cuboid([-40, -10, -20], [40, 10, 20], "metal").moved(|point| turn * point + place)
    });
    let source = level(tilted);
    assert_eq!(errors(&build(&source), Some(&source)), []);
}

#[test]
fn brushes_of_mixed_contents_pass_as_they_are_compiled() {
    let block = |x: i32, texture| Brush::cuboid([x, -64, 64], [x + 32, 0, 96], texture);
    let source = level([block(0, "skip").painted(5, "sky1"), block(64, "sky1").painted(5, "*water")])
        .entity("trigger_teleport")
        .brushes([block(128, "sky1").painted(5, "*teleport")]);
    assert_eq!(errors(&build(&source), Some(&source)), []);
}

#[test]
fn a_leaking_map_is_not_sealed() {
    let findings = errors(&brushwork_testmaps::compile("demo_leak").bsp, None);
    assert_eq!(kinds(&findings), ["not-sealed"]);
}

#[test]
fn an_omitted_layer_may_be_left_out_or_compiled() {
    let layer = level([]).entity("func_group").key("_tb_type", "_tb_layer").key("_tb_id", 2);
    let source = layer.key("_tb_layer_omit_from_export", 1).brushes([block(0.0, "metal")]);
    for compiled in [level([]), level([block(0.0, "metal")])] {
        assert_eq!(errors(&build(&compiled), Some(&source)), []);
    }
}

#[test]
fn brushes_that_are_skipped_or_omitted_are_not_missed() {
    let flat = Brush::cuboid([0, 0, 8], [16, 16, 8], "door");
    let source =
        level([]).entity("func_door").brushes([flat]).entity("func_door").brushes([block(0.0, "door")]);
    let source = source.entity("func_detail").key("_omitbrushes", 1).brushes([block(32.0, "metal")]);
    assert_eq!(errors(&build(&source), Some(&source)), []);
}

#[test]
fn long_texture_names_that_start_alike_are_told_apart() {
    let with = |names: [&str; 2]| level([block(0.0, names[0]), block(32.0, names[1])]);
    let [red, blue] = ["a_very_long_name_red", "a_very_long_name_blue"];
    let bsp = build(&with([red, blue]));
    assert_eq!(errors(&bsp, Some(&with([red, blue]))), []);
    assert_eq!(kinds(&errors(&bsp, Some(&with([blue, red])))), ["wrong-texture"]);
}

#[test]
fn one_brush_entity_more_shifts_no_other() {
    let wall = |source: Source, shift| source.entity("func_wall").brushes([block(shift, "metal")]);
    let source = wall(wall(level([]), 0.0).key("_note", "new"), 32.0);
    let findings = errors(&build(&wall(level([]), 32.0)), Some(&source));
    assert_eq!(kinds(&findings), ["missing-model"]);
    assert_eq!(findings[0].line, Some(line_with(&source, "func_wall") - 1));
}

#[test]
fn a_region_and_super_detail_are_followed() {
    let source = level([Brush::cuboid([-600, -300, -64], [0, 300, 256], "region")]);
    let source = source.entity("func_detail").key("_super_detail", 1).brushes([Brush::cuboid(
        [-400, 0, 0],
        [-350, 50, 50],
        "metal",
    )]);
    assert_eq!(errors(&build(&source), Some(&source)), []);
}
