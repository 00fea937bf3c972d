//! Brushes that have only a part of a map built, and detail that cuts nothing.

use crate::*;
use brushwork_common::game::ContentsMask;

/// A hall 1,024 units long, with a light, a door and a block at its far end.
fn hall(marker: Brush) -> Source {
    Source::room([0, 0, 0], [1024, 256, 128])
        .brushes([marker, Brush::cuboid([800, 0, 0], [864, 64, 64], "metal")])
        .point("info_player_start", [64, 64, 32])
        .point("light", [128, 128, 64])
        .point("light", [900, 128, 64])
        .point("light", [900, 200, 64])
        .key("_sun", 1)
        .entity("func_door")
        .brushes([Brush::cuboid([700, 100, 8], [716, 164, 100], "door")])
}

fn origins(bsp: &Bsp) -> Vec<String> {
    bsp.parse_entities()
        .unwrap()
        .iter()
        .filter_map(|entity| Some(entity.get("origin")?.to_string()))
        .collect()
}

/// Where a shot along the hall stops.
fn end_of_hall(bsp: &Bsp) -> f64 {
    let (start, end) = (DVec3::new(64.0, 128.0, 110.0), DVec3::new(1088.0, 128.0, 110.0));
    64.0 + 1024.0 * bsp.trace(0, &bsp.game.hulls[0].bounds, start, end, ContentsMask::SOLID).unwrap().fraction
}

#[test]
fn only_the_inside_of_a_region_is_built_in_every_game() {
    let upright = Brush::cuboid([-32, -32, -32], [256, 288, 160], "common/Region");
    let slanted = Brush::cuboid([-32, -32, -32], [600, 288, 160], "region").cut([
        [384, 0, 0],
        [384, 0, 64],
        [320, 64, 0],
    ]);
    for game in [&QUAKE, &HEXEN_2, &HALF_LIFE, &QUAKE_2] {
        for marker in [&upright, &slanted] {
            let compiled = compile_for(game, hall(marker.clone()));
            assert!(compiled.leak.is_none() && compiled.bsp.models.len() == 1, "{}", game.name);
            assert!((end_of_hall(&compiled.bsp) - 256.0).abs() < 0.01, "{}", game.name);
            assert_eq!(origins(&compiled.bsp), ["64 64 32", "128 128 64", "900 200 64"], "the sun stays");
            assert_eq!(warnings(&compiled).iter().filter(|(code, _)| *code == "region").count(), 1);
        }
    }
}

#[test]
fn an_antiregion_is_solid_and_its_entities_are_dropped() {
    let compiled = compile_for(&QUAKE, hall(Brush::cuboid([512, -32, -32], [1100, 288, 160], "antiregion")));
    assert!(compiled.leak.is_none() && compiled.bsp.models.len() == 1);
    assert_eq!((end_of_hall(&compiled.bsp), origins(&compiled.bsp).len()), (512.0, 3));
}

#[test]
fn a_second_region_or_one_in_a_model_is_refused_with_its_line() {
    let marker = || Brush::cuboid([0; 3], [64; 3], "region");
    for (map, why) in [
        (room().brushes([marker(), marker()]), "one region"),
        (room().entity("func_wall").brushes([marker()]), "in a func_wall"),
    ] {
        let error = compile_text(map.to_string(), &Options::default()).unwrap_err();
        assert!(error.message.contains(why) && error.line.is_some(), "{error}");
    }
}

#[test]
fn super_detail_is_drawn_and_stops_boxes_but_cuts_no_face() {
    let bsp = compile_for(
        &QUAKE,
        occupied(room().entity("func_detail").key("_super_detail", 1).brushes([block("metal")])),
    )
    .bsp;
    assert_eq!(contents(&bsp, 0, INSIDE), [Contents::EMPTY, Contents::SOLID, Contents::SOLID]);
    let seen = |from| brushwork_testmaps::texture_seen(&bsp, 0, from, DOWN);
    assert_eq!([seen(ABOVE), seen(INSIDE)], ["metal", "stone"]);
}
