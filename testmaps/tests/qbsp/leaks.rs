//! Rooms with known holes.

use super::*;
use brushwork_qbsp::{Fill, Leak};
use glam::dvec3;

/// A room from 0 to 256 whose ceiling is made of these pieces, as spans along x.
fn roofed(spans: &[[f64; 2]]) -> Source {
    let [walls @ .., _] = Brush::walls([0; 3], [256; 3], "stone");
    let piece = |&[from, to]: &[f64; 2]| Brush::cuboid([from, -16.0, 256.0], [to, 272.0, 272.0], "planks");
    Source::default().brushes(walls).brushes(spans.iter().map(piece))
}

fn with_player(map: Source) -> Source {
    map.point("info_player_start", [32, 128, 32])
}

/// Every game must report the same.
fn leak_of(map: Source) -> Leak {
    let text = with_player(map).to_string();
    let with_flags = text.replace("*water 0 0 0 1 1", "*water 0 0 0 1 1 32 8 0");
    let with_flags = with_flags.replace("clip 0 0 0 1 1", "clip 0 0 0 1 1 196608 128 0");
    let leaks = [(&QUAKE, &text), (&HEXEN_2, &text), (&HALF_LIFE, &text), (&QUAKE_2, &with_flags)].map(
        |(game, text)| {
            let options = Options { clip_hulls: *game == QUAKE, ..Options::for_game(game) };
            let compiled = compile_text(text, &options).unwrap();
            assert!(compiled.portals.is_none());
            compiled.leak.unwrap()
        },
    );
    let [quake, others @ ..] = leaks;
    for other in others {
        assert_eq!(other, quake);
    }
    let text = text.replace("func_detail_wall", "func_detail");
    if !text.contains("func_detail_fence") {
        let compiled = ScratchGame::new().compile(text, &Default::default()).unwrap();
        assert!(compiled.portals.is_none());
        assert_eq!(compiled.leak.as_ref(), Some(&quake));
    }
    quake
}

#[test]
fn a_crack_is_named_with_its_size_and_brushes() {
    let map = roofed(&[[-16.0, 100.0], [101.0, 272.0]]);
    let first = line_of(&map.to_string(), "planks") - 1;
    let leak = leak_of(map);
    let wanted = format!(
        "LEAK: hole at (100.5 128 256), 256 x 1 units, between the brushes at lines {first} and {}",
        first + 8
    );
    assert_eq!(leak.to_string().lines().next(), Some(&*wanted));
    assert_eq!((leak.trail[0], &*leak.start.classname), (dvec3(32.0, 128.0, 32.0), "info_player_start"));
    assert!(leak.trail.len() <= 5 && leak.trail.last().unwrap().z > 272.0, "{:?}", leak.trail);
    assert!(
        leak.holes[0].viewpoint.cmpgt(DVec3::ZERO).all() && leak.holes[0].viewpoint.max_element() < 256.0
    );
}

#[test]
fn every_hole_is_reported_and_the_trail_takes_the_first() {
    let leak = leak_of(roofed(&[[-16.0, 50.0], [54.0, 200.0], [200.25, 272.0]]));
    assert_eq!(leak.holes.iter().map(|hole| hole.size).collect::<Vec<_>>(), [[256.0, 0.25], [256.0, 4.0]]);
    assert!(leak.trail.iter().any(|point| point.x == 200.125 && point.z == 256.0));
}

#[test]
fn a_missing_roof_beyond_a_doorway_is_found() {
    let [walls @ .., _] = Brush::walls([0; 3], [512, 256, 256], "stone");
    let house = [
        ([0, 0, 256], [272, 256, 272]),
        ([256, 0, 0], [272, 96, 256]),
        ([256, 160, 0], [272, 256, 256]),
        ([256, 96, 96], [272, 160, 256]),
    ];
    let leak = leak_of(
        Source::default().brushes(walls).brushes(house.map(|(min, max)| Brush::cuboid(min, max, "brick"))),
    );
    let [hole] = &leak.holes[..] else { panic!("{leak}") };
    assert!(hole.centre.abs_diff_eq(dvec3(392.0, 128.0, 264.0), 8.01) && !hole.unsure, "{leak}");
}

/// A house whose doorway, with a trigger in it, leads to a yard that lacks its far wall.
fn yard() -> Source {
    let [near, _, others @ ..] = Brush::walls([0; 3], [800, 512, 320], "stone");
    let partition =
        [([256, 0, 0], [272, 96, 320]), ([256, 160, 0], [272, 512, 320]), ([256, 96, 96], [272, 160, 320])];
    let partition = partition.map(|(min, max)| Brush::cuboid(min, max, "brick"));
    Source::default().brushes([near]).brushes(others).brushes(partition)
}

#[test]
fn a_missing_wall_is_found_whatever_stands_outside_it() {
    let trigger = || [Brush::cuboid([256, 96, 0], [272, 160, 96], "trigger")];
    for distance in [200, 500, 2000] {
        let building = Brush::cuboid([800 + distance, -600, -300], [1200 + distance, 1100, 700], "planks");
        let leak = leak_of(yard().brushes([building]).entity("trigger_once").brushes(trigger()));
        let [hole] = &leak.holes[..] else { panic!("{leak}") };
        assert!(hole.centre.abs_diff_eq(dvec3(808.0, 256.0, 160.0), 8.01), "{leak}");
        assert!(!hole.unsure && hole.cover.is_none(), "{leak}");
    }
}

#[test]
fn a_hole_into_a_nook_of_the_outside_is_named_without_doubt() {
    let eaves = [([-200, -200, 400], [500, 500, 416]), ([-216, -200, 200], [-200, 500, 416])];
    let map = roofed(&[[-16.0, 100.0], [164.0, 272.0]]);
    let leak = leak_of(map.brushes(eaves.map(|(min, max)| Brush::cuboid(min, max, "brick"))));
    let [hole] = &leak.holes[..] else { panic!("{leak}") };
    assert!(hole.centre.abs_diff_eq(dvec3(132.0, 128.0, 264.0), 8.01) && !hole.unsure, "{leak}");
}

#[test]
fn a_closet_that_lacks_any_one_wall_is_a_hole_and_its_monster_no_stray() {
    for (wall, class) in
        (0..6).flat_map(|wall| [None, Some("func_detail"), Some("func_wall")].map(|class| (wall, class)))
    {
        let mut walls = Brush::walls([1000, 0, 0], [1128, 128, 96], "stone").to_vec();
        let lacking = walls.remove(wall).painted(0, "metal");
        let mut map = roofed(&[[-16.0, 272.0]]).brushes(walls).point("monster_dog", [1064, 64, 24]);
        for x in 1..8 {
            map = map.point("light", [32 * x, 128, 128]);
        }
        if let Some(class) = class {
            map = map.entity(class).brushes([lacking]);
        }
        let line = class.map(|_| line_of(&map.to_string(), "metal") - 1);
        let leak = leak_of(map);
        let [hole] = &leak.holes[..] else { panic!("{wall} {class:?}: {leak}") };
        assert!(leak.strays.is_empty() && !hole.unsure, "{wall} {class:?}: {leak}");
        assert_eq!(hole.cover.as_ref().map(|cover| cover.1.line), line, "{wall} {class:?}: {leak}");
    }
}

#[test]
fn of_several_covers_the_one_most_like_a_wall_is_named() {
    for class in ["func_detail", "func_detail_wall", "func_detail_fence", "func_wall"] {
        let gap = |texture, bottom| [Brush::cuboid([100, -16, bottom], [164, 272, 272], texture)];
        let map =
            roofed(&[[-16.0, 100.0], [164.0, 272.0]]).brushes(gap("*water", 200)).brushes(gap("clip", 250));
        let map =
            map.entity("trigger_hurt").brushes(gap("trigger", 240)).entity(class).brushes(gap("metal", 264));
        let line = line_of(&map.to_string(), "metal") - 1;
        assert_eq!(leak_of(map).holes[0].cover.as_ref().unwrap().1.line, line, "{class}");
    }
}

#[test]
fn a_detail_wall_beyond_a_doorway_is_named() {
    let map = yard().entity("func_detail").brushes([Brush::cuboid([800, 0, 0], [816, 512, 320], "metal")]);
    let line = line_of(&map.to_string(), "metal") - 1;
    let leak = leak_of(map);
    assert!(matches!(&leak.holes[..], [hole] if hole.cover.as_ref().unwrap().1.line == line), "{leak}");
}

#[test]
fn what_covers_a_gap_without_sealing_it_is_named() {
    let covers = [
        ("func_detail", "brick", "detail"),
        ("func_group", "*water", "a liquid"),
        ("func_door", "door", "the brush entity func_door"),
    ];
    for (class, texture, words) in covers {
        let plug = Brush::cuboid([100, -16, 256], [164, 272, 272], texture);
        let map = roofed(&[[-16.0, 100.0], [164.0, 272.0]]).entity(class).brushes([plug]);
        let line = line_of(&map.to_string(), &format!(") {texture} ")) - 1;
        let said = leak_of(map).to_string();
        assert!(said.contains(&format!("only {words} (line {line}) covers it")), "{said}");
    }
}

#[test]
fn an_entity_in_the_void_is_no_hole() {
    for place in [[128, 128, 300], [5000, 0, 0]] {
        let map = roofed(&[[-16.0, 272.0]]).point("item_shells", place);
        let line = line_of(&map.to_string(), "item_shells") - 1;
        let leak = leak_of(map);
        assert!(leak.holes.is_empty() && leak.trail.len() == 2);
        assert!(
            leak.to_string().starts_with(&format!("LEAK: item_shells (line {line}) at ("))
                && leak.to_string().contains("is in the void")
        );
    }
}

#[test]
fn an_entity_on_the_outer_surface_or_at_the_origin_is_no_leak() {
    let map = Source::room([64; 3], [256; 3]).point("light", [128, 128, 272]).point("info_null", [0; 3]);
    assert_eq!(map.point("info_player_start", [128; 3]).compile().leak, None);
}

#[test]
fn a_leak_in_a_clip_hull_alone_names_the_hull() {
    let lid = Brush::cuboid([100, -16, 256], [148, 272, 272], "planks");
    let map = roofed(&[[-16.0, 100.0], [148.0, 272.0]]).entity("func_group").key("_hulls", 1).brushes([lid]);
    let compiled = with_player(map).compile();
    assert!(compiled.portals.is_some());
    let said = compiled.leak.unwrap().to_string();
    assert!(
        said.starts_with("LEAK in hull 1: hole at (124 128 ") && said.contains("224 x 16 units"),
        "{said}"
    );
}

#[test]
fn a_hairline_is_closed_with_a_note() {
    let compiled = with_player(roofed(&[[-16.0, 100.0], [100.125, 272.0]])).compile();
    assert_eq!((&compiled.leak, warnings(&compiled)), (&None, vec![("hairline", 0)]));
    assert_eq!(compiled.bsp.hull(0, 0).contents_at(dvec3(128.0, 128.0, 290.0)), Contents::SOLID);
}

#[test]
fn each_way_of_filling_fills_its_share() {
    let map = occupied(room().brushes(Brush::walls([400, 0, 0], [528, 128, 128], "stone"))).to_string();
    for (fill, wanted) in
        [(Fill::Inside, [true, true]), (Fill::Outside, [false, true]), (Fill::None, [false, false])]
    {
        let options = Options { fill, ..Options::default() };
        let bsp = compile_text(&map, &options).unwrap().bsp;
        let [closet, void] = [dvec3(464.0, 64.0, 48.0), dvec3(300.0, 64.0, 48.0)];
        assert_eq!([closet, void].map(|point| contents(&bsp, 0, point) == [Contents::SOLID; 3]), wanted);
    }
}

#[test]
fn a_monster_that_stands_on_its_closets_floor_keeps_it_open() {
    let closet = room()
        .brushes(Brush::walls([400, 0, 0], [528, 128, 128], "stone"))
        .point("monster_ogre", [464, 64, 24]);
    assert_eq!(contents(&occupied(closet).compile().bsp, 0, dvec3(464.0, 64.0, 32.0)), [Contents::EMPTY; 3]);
}

#[test]
fn closing_a_hairline_loses_no_narrow_face() {
    let ledge = Brush::cuboid([255.875, 0.0, 0.0], [256.0, 256.0, 64.0], "brick");
    let bsp = with_player(roofed(&[[-16.0, 100.0], [100.125, 272.0]]).brushes([ledge])).compile().bsp;
    assert_eq!(first_face(&bsp, 0, dvec3(255.9, 100.0, 100.0), DOWN).unwrap().1.z, 64.0);
}
