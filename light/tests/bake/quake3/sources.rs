//! How much each kind of source gives.

use super::rig::*;
use brushwork_light::quake3::{CutOff, DirtOptions};
use brushwork_testmaps::{Brush, Source};
use glam::Vec3;
use std::f32::consts::PI;

#[test]
fn a_lamp_falls_off_with_the_square_and_the_cosine() {
    let shown = light(lamp(room()).key("_color", "0.5 0.25 0"));
    assert_eq!(shown.floor(0, 0), [137, 68, 0]);
    // 160 units away, at a cosine of 0.8.
    assert_eq!(shown.floor(96, 0), [70, 35, 0]);
}

#[test]
fn a_lamps_flags_and_keys_change_its_falloff() {
    let aside = |key: &str, value: &str| light(lamp(room()).key(key, value)).floor(96, 0)[0];
    assert_eq!(aside("spawnflags", "1"), 121, "300 x 7500 / 8000 - 160");
    assert_eq!(aside("spawnflags", "2"), 87);
    assert_eq!(aside("_anglescale", "0.5"), 87);
    assert_eq!(aside("_extradist", "120"), 45, "as from 200 units");
    assert_eq!(aside("scale", "2"), 140);
    assert_eq!(aside("light", "4"), 0, "0.94 is too faint");
    assert_eq!(light(lamp(lamp(room())).key("light", -100)).floor(0, 0)[0], 91);
}

#[test]
fn a_spotlight_fades_over_the_rim_of_its_cone() {
    let spot = lamp(room()).key("target", "a").point("info_null", [0, 0, 1]).key("targetname", "a");
    let shown = light(spot);
    // Its radius is 80 at the floor, so 64 is half way through the rim.
    assert_eq!([0, 48, 64, 80].map(|x| shown.floor(x, 0)[0]), [137, 112, 49, 0]);
    let lost = light(lamp(room()).key("target", "nobody"));
    assert_eq!(lost.floor(96, 0)[0], 70);
    assert!(lost.lit.diagnostics[0].message.contains("nobody") && lost.lit.diagnostics[0].line.is_some());
}

#[test]
fn a_sun_comes_only_through_its_own_sky() {
    let shown = light(under("sun"));
    assert_eq!(shown.floor(-128, 0), [86, 43, 0], "100 x sin 60");
    assert_eq!(shown.floor(192, 0), [0; 3], "in the shadow of the east wall, which is 147 units long");
    let two_skies = || under("night").brushes([Brush::cuboid([-256, -256, 240], [-224, -224, 256], "sun")]);
    assert_eq!(light(two_skies()).floor(0, 0), [0; 3]);
    assert_eq!(light_with(two_skies(), |options| options.one_sky = true).floor(0, 0), [86, 43, 0]);
}

#[test]
fn a_soft_sun_gives_half_its_light_under_an_edge() {
    let shown = light(plain("soft_sun").brushes([Brush::cuboid([0, -256, 192], [256, 256, 193], "stone")]));
    assert_near(shown.floor(-64, 0)[0], 99.2, 0.5);
    assert_near(shown.floor(0, 0)[0], 50.0, 7.0);
    assert_eq!(shown.floor(64, 0)[0], 0);
}

#[test]
fn a_sky_light_is_shared_among_rings_and_the_zenith() {
    // Four suns at 22.5 degrees, and one overhead.
    let shown = light(plain("dome"));
    assert_eq!(shown.lit.suns, 5);
    assert_near(shown.floor(0, 0)[0], 90.0 / 5.0 * (4.0 * 0.382_683 + 1.0), 0.0);
}

/// The share of a hemisphere that a square fills, from below its middle.
fn form_factor(half: f32, height: f32) -> f32 {
    let sine = half / half.hypot(height);
    4.0 / PI * sine * sine.atan()
}

fn panel(texture: &str, half: i32) -> Source {
    const BOTTOM: usize = 4;
    room().brushes([Brush::cuboid([-half, -half, 129], [half, half, 256], "stone").painted(BOTTOM, texture)])
}

#[test]
fn a_surface_light_gives_its_form_factor() {
    for half in [16, 64, 192] {
        for cut_off in [CutOff::default(), CutOff::EVERYWHERE] {
            let shown = light_with(panel("glow", half), |options| options.cut_off = cut_off);
            assert_near(shown.floor(0, 0)[0], 0.75 * 400.0 * form_factor(half as f32, 128.0), 0.2);
        }
    }
}

#[test]
fn a_surface_light_shines_back_on_itself() {
    let own = |texture: &str| light(panel(texture, 64)).at([0.0, 0.0, 129.0], Vec3::NEG_Z).x.round() as i32;
    assert_eq!(own("glow"), 0);
    assert_near(own("splash"), 0.75 * 400.0 * 7.0 * 0.05 * form_factor(64.0, 22.0), 0.3);
}

#[test]
fn many_faint_pieces_add_up_unless_they_are_cut_off() {
    assert_near(light(panel("dim", 192)).floor(0, 0)[0], 0.75 * 100.0 * form_factor(192.0, 128.0), 1.5);
    let fast = light_with(panel("dim", 192), |options| options.cut_off = CutOff::EVERYWHERE);
    assert_eq!(fast.floor(0, 0)[0], 0, "the nearest piece gives 0.4");
}

#[test]
fn each_bounce_in_an_evenly_lit_room_adds_the_same_share() {
    // Every sample sees nothing but stone, and 140.6 / 255 of half its light comes back.
    let share = 140.625 / 255.0 * 128.0 / 255.0;
    let floor = |bounces: u32| {
        light_with(room().key("_ambient", 100), |options| options.bounces = bounces).floor(0, 0)[0]
    };
    assert_eq!(floor(0), 100);
    assert_near(floor(1), 100.0 * (1.0 + share), 1.0);
    assert_near(floor(30), 100.0 / (1.0 - share), 1.5);
    let only =
        light_with(room().key("_ambient", 100), |options| (options.bounces, options.bounce_only) = (1, true));
    assert_near(only.floor(0, 0)[0], 100.0 * share, 1.0);
}

#[test]
fn dirt_darkens_corners_alone() {
    let shown =
        light_with(room().key("_ambient", 100), |options| options.dirt = Some(DirtOptions::default()));
    assert_eq!(shown.floor(0, 0)[0], 100);
    let [at_wall, in_corner] = [shown.floor(256, 0)[0], shown.floor(256, 256)[0]];
    // At a wall half of the rays are stopped almost at once, and in a corner three quarters.
    assert!((50..68).contains(&at_wall) && (25..48).contains(&in_corner), "{at_wall} {in_corner}");
}

#[test]
fn smooth_shading_gives_both_faces_of_an_edge_the_same_light() {
    let ridge = |texture: &str| {
        let roof = Brush::cuboid([-64, -64, 0], [64, 64, 64], texture);
        let roof = roof.moved(|at| {
            glam::DVec3::new(at.x, at.y, at.z - if at.z > 0.0 { 16.0 + at.x / 4.0 } else { 0.0 })
        });
        let mirrored = Brush::cuboid([-192, -64, 0], [-64, 64, 64], texture);
        room().brushes([roof, mirrored]).point("light", [64, 0, 200])
    };
    let step = |shown: Shown| {
        let sides = shown.all_at([-64.0, 0.0, 64.0], Vec3::Z);
        assert_eq!(sides.len(), 2);
        (sides[0].x - sides[1].x).abs()
    };
    assert!(step(light(ridge("stone"))) > 8.0);
    assert!(step(light_with(ridge("stone"), |options| options.shade_angle = Some(10.0))) > 8.0);
    assert!(step(light_with(ridge("stone"), |options| options.shade_angle = Some(20.0))) < 1.5);
    assert!(step(light_with(ridge("round"), |options| options.shade_angle = Some(0.0))) < 1.5);
}
