//! Suns and sky domes.

use crate::rig::*;
use brushwork_testmaps::Brush;
use glam::{DVec3, dvec3};

#[test]
fn a_sun_straight_down_lights_what_is_under_open_sky() {
    let lit = light(yard().brushes(awning("stone")).key("_sunlight", 200).key("_sunlight_color", "1 1 0.5"));
    assert_eq!(
        [lit.floor_colour(48, 0, 0), lit.floor_colour(16, 0, 0)],
        [dvec3(100.0, 100.0, 50.0), DVec3::ZERO]
    );
    assert_eq!(lit.floor(32, 0), 50.0, "a luxel on the shadow's edge gets half");
    assert_eq!(lit.seen(0, [0, 0, 128], DVec3::X, 0).x, 50.0, "it grazes the walls");
}

#[test]
fn a_slanting_sun_moves_the_shadow() {
    let by_keys = yard().brushes(awning("stone")).key("_sun2", 200).key("_sun2_mangle", "0 -45 0");
    let by_entity =
        lamp(yard().brushes(awning("stone"))).key("_sun", 1).key("light", 200).key("target", "aim");
    for source in [by_keys, by_entity.point("info_null", [100, 0, 29]).key("targetname", "aim")] {
        let lit = light(source);
        assert_eq!([lit.floor(64, 0), lit.floor(16, 0)], [0.0, (50.0 + 50.0 * f64::sqrt(0.5)).floor()]);
    }
}

#[test]
fn no_sun_comes_through_a_roof_or_from_the_void() {
    assert!(
        light(room().key("_sunlight", 200).key("_sunlight2", 200).key("_sunlight3", 200))
            .bsp
            .lighting
            .is_empty()
    );
    let slab =
        brushwork_testmaps::Source::default().brushes([Brush::cuboid([-64, -64, -16], [64, 64, 0], "stone")]);
    assert!(light(slab.key("_sunlight", 200)).bsp.lighting.is_empty());
}

#[test]
fn what_is_beyond_the_sky_casts_no_shadow() {
    let upstairs = Brush::walls([-128, -128, 400], [128, 128, 500], "stone");
    assert_eq!(
        light(yard().brushes(upstairs).key("_sunlight", 200).point("info_null", [0, 0, 450])).floor(0, 0),
        100.0
    );
}

#[test]
fn an_open_sky_gives_the_mean_of_its_rays() {
    let rings: f64 =
        [9.0, 27.0, 45.0, 63.0].map(|elevation: f64| 0.5 + 0.5 * elevation.to_radians().sin()).iter().sum();
    let wanted = (400.0 * (16.0 * rings + 1.0) / 65.0 / 2.0).floor();
    assert_eq!(light(plain().key("_sunlight2", 400)).floor(0, 0), wanted);
    assert_eq!(
        light(lamp(plain()).key("_sunlight2", 1).key("light", 400).key("style", 3)).floor_colour(0, 0, 3).x,
        wanted
    );
    let from_below = light(
        plain().brushes([Brush::cuboid([200, 0, 200], [232, 32, 208], "stone")]).key("_sunlight3", 400),
    );
    assert!(from_below.floor(0, 0) == 0.0 && from_below.seen(0, [216, 16, 99], DVec3::Z, 0).x > 20.0);
}

#[test]
fn a_penumbra_is_half_lit_at_the_shadows_edge() {
    let roof = [Brush::cuboid([-256, -256, 129], [0, 256, 130], "stone")];
    let lit = light(
        plain().brushes(roof).key("_sunlight", 200).key("_anglescale", 0).key("_sunlight_penumbra", 20),
    );
    assert_eq!([lit.floor(-64, 0), lit.floor(64, 0)], [0.0, 100.0]);
    near(lit.floor(0, 0), 50.0, 5.0);
    near(lit.floor(16, 0), 50.0 + 50.0 * f64::atan(16.0 / 128.0).to_degrees() / 20.0, 5.0);
}

#[test]
fn a_sun_texture_chooses_the_sky_that_shines() {
    let through = |texture| {
        light(lamp(yard()).key("_sun", 1).key("mangle", "0 -90 0").key("_suntexture", texture)).floor(0, 0)
    };
    assert_eq!([through("SKY1"), through("sky2")], [150.0, 0.0]);
}
