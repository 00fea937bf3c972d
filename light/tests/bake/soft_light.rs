//! Dirt and bounce.

use crate::rig::*;
use brushwork_light::{Preview, Quality};
use brushwork_testmaps::{Brush, Source};
use glam::DVec3;

/// Light of 200 on every face.
fn flood(source: Source) -> Source {
    lamp(source).key("delay", 3).key("light", 200).key("_anglescale", 0)
}

/// The dirt at a distance from one tall wall.
fn dirt_beside_a_wall(distance: f64, depth: f64) -> f64 {
    let ray = |ray: i32| {
        let (turn, lean) = (f64::from(ray % 16) * 22.5, (f64::from(ray / 16) + 0.5) * 88.0 / 3.0);
        let approach = turn.to_radians().cos() * lean.to_radians().sin();
        if approach > 1e-9 { (1.0 - distance / approach / depth).max(0.0) } else { 0.0 }
    };
    (0..48).map(ray).sum::<f64>() / 48.0
}

#[test]
fn dirt_darkens_a_corner_by_how_soon_its_rays_stop() {
    let dirty = || room().key("_dirt", 1);
    let (lit, dirt) = (light(flood(dirty())), dirt_beside_a_wall(16.0, 128.0));
    assert_eq!([lit.floor(0, 0), lit.floor(240, 0)], [100.0, (100.0 * (1.0 - dirt)).floor()]);
    assert!(lit.floor(240, 240) < lit.floor(240, 0) - 10.0);
    near(light(flood(dirty().key("_dirtscale", 2))).floor(240, 0), 100.0 * (1.0 - 2.0 * dirt), 1.0);
    near(
        light(flood(dirty().key("_dirtgain", 2)).key("_dirtgain", 0.5)).floor(240, 0),
        100.0 * (1.0 - dirt.sqrt()),
        1.0,
    );
    near(
        light(flood(dirty().key("_dirtdepth", 32))).floor(240, 0),
        100.0 * (1.0 - dirt_beside_a_wall(16.0, 32.0)),
        1.0,
    );
    near(light(flood(dirty().key("_dirtmode", 1))).floor(240, 0), 100.0 * (1.0 - dirt), 3.0);
}

#[test]
fn dirt_is_chosen_for_each_light() {
    let corner = |source| light(source).floor(240, 0);
    assert_eq!(corner(flood(room().key("_dirt", 1)).key("_dirt", -1)), 100.0);
    assert_eq!(corner(flood(room()).key("_dirt", 1)), corner(flood(room().key("_dirt", 1))));
    assert_eq!(
        corner(flood(room()).key("_dirt", 1).key("_dirt_off_radius", 400).key("_dirt_on_radius", 500)),
        100.0
    );
    assert_eq!(corner(room().key("_dirt", 1).key("light", 200)), corner(flood(room().key("_dirt", 1))));
    assert_eq!(corner(room().key("_dirt", 1).key("light", 200).key("_minlight_dirt", 0)), 100.0);
    let forbidden = light_with(flood(room()).key("_dirt", 1), |options| {
        options.world_keys.push(("dirt".into(), "0".into()))
    });
    assert_eq!(forbidden.floor(240, 0), 100.0);
}

/// In a closed room the cosines over the squared distance add up to pi. A face passes on half of its
/// light, at a scale of a half.
#[test]
fn each_bounce_adds_the_same_share_of_the_one_before() {
    let share = std::f64::consts::PI * (127.0 / 255.0) * 0.5;
    let middle = |bounces: i32| {
        let hall = Source::room([-256, -256, 0], [256, 256, 512])
            .key("_bounce", bounces)
            .key("_bouncelightsubdivision", 128);
        light_with(flood(hall), |options| options.quality = Quality::Full).floor(0, 0)
    };
    near(middle(1), 100.0 * (1.0 + share), 3.0);
    // Near corners the least distance holds bounce down, and the second bounce inherits that.
    near(middle(2) - middle(1), 90.0 * share * share, 5.0);
}

#[test]
fn bounce_follows_its_keys() {
    let bounced = |source: Source| light_with(source, |options| options.preview = Some(Preview::Bounce));
    let whole = bounced(flood(room())).floor(0, 0);
    assert!(whole > 40.0);
    near(light(flood(room().key("_bounce", 1))).floor(0, 0), 100.0 + whole, 1.0);
    near(bounced(flood(room().key("_bouncescale", 0.5))).floor(0, 0), whole / 2.0, 2.0);
    near(bounced(flood(room()).key("_bouncescale", 0.5)).floor(0, 0), whole / 2.0, 2.0);
    assert!(bounced(flood(room()).key("style", 1)).bsp.lighting.is_empty());
    near(bounced(flood(room().key("_bouncestyled", 1)).key("style", 1)).floor_colour(0, 0, 1).x, whole, 0.0);

    let walls = |texture| Brush::walls([-256, -256, 0], [256, 256, 256], texture);
    let tinted = bounced(flood(Source::default().brushes(walls("brick")).key("_bouncecolorscale", 1)))
        .floor_colour(0, 0, 0);
    assert!(tinted.x > tinted.z + 2.0, "{tinted}");
    let dead = Source::default().entity("func_group").key("_bounce", -1).brushes(walls("stone"));
    assert!(bounced(flood(dead)).bsp.lighting.is_empty());
}

#[test]
fn full_bounce_does_not_depend_on_how_faces_are_split() {
    let strips = (-8..8).map(|at| {
        Brush::cuboid([32 * at, -256, 240], [32 * at + 32, 256, 256], ["stone", "brick"][at as usize % 2])
    });
    let whole = [Brush::cuboid([-256, -256, 240], [256, 256, 256], "stone")];
    let [a, b] = [room().brushes(strips), room().brushes(whole)].map(|source| {
        light_with(lamp(source.key("_bounce", 1)).key("light", 400), |options| {
            options.quality = Quality::Full
        })
    });
    for x in [-240, -96, 0, 160] {
        near(a.floor(x, 48), b.floor(x, 48), 1.0);
    }
}

#[test]
fn fast_and_full_are_as_bright_as_the_standard() {
    let brightness = |quality| {
        let source = yard().brushes(awning("stone")).key("_bounce", 1).key("_dirt", 1).key("_sunlight2", 200);
        let luxels = light_with(lamp(source), |options| options.quality = quality).inner_luxels();
        luxels.iter().map(|luxel| luxel.2).sum::<f64>() / luxels.len() as f64
    };
    near(brightness(Quality::Fast), brightness(Quality::Standard), 2.0);
    near(brightness(Quality::Full), brightness(Quality::Standard), 3.0);
}

#[test]
fn no_bounce_passes_a_wall() {
    let halves = room().brushes([Brush::cuboid([64, -256, 0], [66, 256, 256], "stone")]).key("_bounce", 3);
    let lit = light(flood(halves).point("info_null", [200, 0, 99]));
    assert_eq!([lit.floor(68, 0), lit.seen(0, [99, 0, 99], -DVec3::X, 0).x], [0.0; 2]);
}
