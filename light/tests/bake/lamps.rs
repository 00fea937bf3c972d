//! Point lights, spotlights, surface lights and the world's scales.

use crate::rig::*;
use brushwork_testmaps::Brush;
use glam::{DVec3, dvec3};

#[test]
fn each_delay_fades_by_its_law() {
    // `wait 2` makes the distance count as 256.
    for (delay, arriving) in
        [(0, 400.0 - 256.0), (1, 200.0), (2, 100.0), (3, 400.0), (4, 400.0), (5, 400.0 / 9.0)]
    {
        let lit = light(lamp(room()).key("light", 400).key("wait", 2).key("delay", delay));
        assert_eq!(lit.floor(0, 0), f64::floor(arriving / 2.0), "delay {delay}");
    }
}

#[test]
fn falloff_sets_where_a_linear_light_ends() {
    let lit = light(lamp(room()).key("light", 400).key("_falloff", 160).key("wait", 9));
    assert_eq!([lit.floor(0, 0), lit.floor(96, 0)], [40.0, 0.0]);
}

#[test]
fn slanting_light_weakens_by_the_angle_scale() {
    // At x = 96 the distance is 160 and the cosine 0.8.
    let at_a_slant =
        |scale: f64| light(lamp(room()).key("light", 360).key("_anglescale", scale)).floor(96, 0);
    assert_eq!([0.0, 0.5, 1.0].map(at_a_slant), [100.0, 90.0, 80.0]);
}

#[test]
fn a_spotlight_ends_at_its_cone_and_softens_towards_it() {
    let spot = || lamp(room()).key("delay", 3).key("light", 200).key("_anglescale", 0).key("angle", 90);
    let hard = light(spot().key("mangle", "0 -90 0"));
    assert_eq!([hard.floor(112, 0), hard.floor(144, 0)], [100.0, 0.0]);
    let soft = light(
        spot()
            .key("_softangle", 60)
            .key("target", "Aim")
            .point("info_null", [0, 0, 8])
            .key("targetname", "aim"),
    );
    let share = (0.8 - f64::sqrt(0.5)) / (f64::sqrt(0.75) - f64::sqrt(0.5));
    assert_eq!([soft.floor(64, 0), soft.floor(96, 0)], [100.0, (100.0 * share).floor()]);
}

#[test]
fn auto_falloff_ends_a_spotlight_just_past_its_target() {
    let aimed = lamp(room().key("_spotlightautofalloff", 1)).key("angle", 90).key("target", "aim");
    // The target is 96 away, and the cone is as wide there, so the light ends at 192.
    assert_eq!(light(aimed.point("info_null", [0, 0, 33]).key("targetname", "aim")).floor(0, 0), 50.0);
}

#[test]
fn colour_is_read_in_each_form_and_grey_is_its_brightest_channel() {
    for (key, value) in [("_color", "1 0.5 0"), ("color", "255 127.5 0"), ("light", "255 127.5 0 300")] {
        let lit = light(lamp(room()).key(key, value));
        assert_eq!(lit.floor_colour(0, 0, 0), dvec3(86.0, 43.0, 0.0), "{key}");
        let colours = lit.baked.lit.as_ref().unwrap()[8..].chunks(3);
        assert!(colours.map(|colour| &colour[0]).eq(&lit.bsp.lighting));
    }
    assert!(light(lamp(room())).baked.lit.is_none());
    let glaring = light(lamp(room()).key("light", 2128).key("_color", "1 0.5 0"));
    assert_eq!(glaring.floor_colour(0, 0, 0), dvec3(255.0, 127.0, 0.0));
}

#[test]
fn the_worlds_scales_apply() {
    let with = |key, value: f64| light(lamp(room().key(key, value))).floor(0, 0);
    assert_eq!([with("_dist", 2.0), with("_range", 1.0), with("_maxlight", 50.0)], [22.0, 172.0, 50.0]);
    assert_eq!(with("_gamma", 2.0), (f64::sqrt(86.0 / 255.0) * 255.0).floor());
}

#[test]
fn minlight_is_a_floor_or_is_added_and_negative_lights_come_after_it() {
    let floored = light(lamp(room().key("_minlight", 40).key("_minlight_color", "1 0 0")));
    assert_eq!(
        [floored.floor_colour(0, 0, 0), floored.floor_colour(240, 240, 0)],
        [DVec3::splat(86.0), DVec3::X * 20.0]
    );
    assert_eq!(light(lamp(room().key("light", 40).key("_addmin", 1))).floor(0, 0), 106.0);
    assert_eq!(light(lamp(room().key("light", 100)).key("light", -168)).floor(0, 0), 30.0);
    let mottled = light(room().key("light", 100).key("_minlight_mottle", 1));
    let (least, most) =
        (mottled.bsp.lighting.iter().min().unwrap(), mottled.bsp.lighting.iter().max().unwrap());
    assert!((50..55).contains(least) && (70..=74).contains(most), "{least} to {most}");
}

#[test]
fn a_local_minlight_raises_only_what_it_sees() {
    let lit = light(lamp(lamp(room().brushes(awning("stone")))).key("delay", 4).key("light", 60));
    assert_eq!([lit.floor(0, 0), lit.floor(96, 0), lit.floor(240, 240)], [0.0, 63.0, 30.0]);
}

#[test]
fn deviance_softens_a_shadow_and_keeps_the_brightness() {
    let steady =
        || lamp(room().brushes(awning("stone"))).key("delay", 3).key("light", 200).key("_anglescale", 0);
    let (hard, soft) = (light(steady()), light(steady().key("_deviance", 24).key("_samples", 32)));
    assert_eq!([hard.floor(64, 0), hard.floor(80, 0), soft.floor(208, 0)], [0.0, 100.0, 100.0]);
    near(soft.floor(80, 0), 55.0, 25.0);
}

#[test]
fn a_projector_shows_its_texture_inside_its_field() {
    let source =
        lamp(room()).key("delay", 3).key("_project_texture", "stone").key("_project_mangle", "0 -90 0");
    let lit = light(source.key("_project_fov", 60));
    let inside = [-64, -32, 0, 32, 64].map(|x| lit.floor(x, 16));
    assert!(
        inside.iter().all(|&light| light > 0.0) && inside.iter().any(|&light| light != inside[0]),
        "{inside:?}"
    );
    assert_eq!([lit.floor(80, 0), lit.floor(0, -80)], [0.0; 2]);
}

#[test]
fn a_surface_light_stands_off_each_face_of_its_texture() {
    let panel = || room().brushes([Brush::cuboid([16, 16, 131], [48, 48, 140], "stone").painted(4, "lamp")]);
    let template = || panel().point("light", [-99, -99, 9]).key("_surface", "LAMP");
    let lit = light(template());
    assert_eq!((lit.baked.lamps, lit.floor(32, 32)), (1, 86.0));
    assert_eq!(light(template().key("_surface_offset", 30)).floor(32, 32), 100.0);
    let spot = light(template().key("_surface_spotlight", 1));
    assert_eq!([spot.floor(32, 32), spot.floor(96, 32)], [86.0, 0.0]);
    assert_eq!(light(template().key("_surflight_group", 2)).baked.lamps, 0);
}

#[test]
fn a_surface_light_has_a_copy_on_each_fan_of_its_face() {
    // Other textures beside the panel put T-junctions in two of its edges, after which no one fan is shortest.
    let panel = Brush::cuboid([8, 8, 240], [120, 40, 256], "stone").painted(4, "lamp");
    let neighbours =
        [(8, 44, "brick"), (44, 84, "stone"), (84, 120, "brick")].map(|(west, east, texture)| {
            [(0, 8), (40, 48)]
                .map(|(south, north)| Brush::cuboid([west, south, 240], [east, north, 256], texture))
        });
    let copies = |source| light(lamp(source).key("_surface", "lamp")).baked.lamps;
    assert_eq!(copies(room().brushes([panel.clone()])), 1);
    let with_junctions = copies(room().brushes([panel]).brushes(neighbours.into_iter().flatten()));
    assert!((2..=3).contains(&with_junctions), "{with_junctions}");
}

#[test]
fn a_sample_that_a_light_stands_on_takes_all_of_it() {
    let on_it = || room().point("light", [0, 0, 1]).key("_anglescale", 1).key("delay", 3);
    assert_eq!([light(on_it()).floor(0, 0), light(on_it().key("mangle", "0 -90 0")).floor(0, 0)], [150.0; 2]);
}

#[test]
fn a_glowing_face_gives_its_area_over_the_squared_distance() {
    let panel = room().brushes([Brush::cuboid([16, 16, 130], [48, 48, 140], "stone").painted(4, "lamp")]);
    let lit = light(
        lamp(panel)
            .key("_surface", "lamp")
            .key("_surface_radiosity", 1)
            .key("_color", "1 1 1")
            .key("light", 320),
    );
    assert_eq!(lit.floor(32, 32), 320.0 * 32.0 * 32.0 / (128.0 * 128.0) / 2.0);
    assert_eq!(lit.seen(0, [32, 32, 9], DVec3::Z, 0).x, 160.0);
}

#[test]
fn a_light_on_a_face_or_on_a_sample_is_finite() {
    for z in [0, 1] {
        let lit = light(
            room()
                .point("info_null", [0, 0, 99])
                .entity("light")
                .key("origin", format!("0 0 {z}"))
                .key("delay", 2),
        );
        assert_eq!(lit.floor(16, 0), 255.0);
        assert!(lit.floor(0, 0) == 255.0 && lit.seen(0, [0, 0, 9], DVec3::Z, 0).x > 30.0);
    }
}
