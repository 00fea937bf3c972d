//! What stops light, and that nothing leaks.

use super::rig::*;
use brushwork_light::quake3::{DirtOptions, Options};
use brushwork_testmaps::{Brush, Source};
use glam::Vec3;

/// A slab half way between the lamp and the floor.
fn awning(texture: &str) -> Brush {
    Brush::cuboid([-32, -32, 64], [32, 32, 65], texture)
}

#[test]
fn walls_stop_light_whether_or_not_they_are_drawn() {
    let middle = |source: Source| light(lamp(source)).floor(0, 0)[0];
    assert_eq!(middle(room().brushes([awning("stone")])), 0);
    assert_eq!(middle(room().brushes([awning("caulk")])), 0);
    assert_eq!(middle(room().text(detail(awning("stone")))), 0);
    assert_eq!(middle(room().text(detail(awning("caulk")))), 137, "unseen detail is no wall");
    assert_eq!(
        light_with(lamp(room().brushes([awning("stone")])), |options| options.shadows = false).floor(0, 0)[0],
        137
    );
}

#[test]
fn groups_choose_whom_they_shade() {
    let middle = |casts: Option<i32>, receives: i32| {
        let door = room().key("_rs", receives).entity("func_door").brushes([awning("stone")]);
        light(lamp(casts.into_iter().fold(door, |door, group| door.key("_cs", group)))).floor(0, 0)[0]
    };
    assert_eq!([None, Some(1), Some(2), Some(-2)].map(|casts| middle(casts, 1)), [137, 0, 0, 137]);
    assert_eq!([1, 2, 3].map(|casts| middle(Some(casts), 2)), [0, 0, 137]);
    assert_eq!([1, 2].map(|casts| middle(Some(casts), -2)), [137, 0]);
}

#[test]
fn a_patch_takes_light_and_casts_a_shadow_on_request() {
    let arch =
        || lamp(room().text(patch("stone", |x, y| [32 * x - 32, 32 * y - 32, if x == 1 { 41 } else { 9 }])));
    assert_eq!(light(arch()).floor(0, 0)[0], 137);
    let shown = light_with(arch(), |options| options.patch_shadows = true);
    assert_eq!(shown.floor(0, 0)[0], 0);
    assert_near(shown.at([0.0, 0.0, 25.0], Vec3::Z).x.round() as i32, 7500.0 * 300.0 / (103.0 * 103.0), 1.0);
}

#[test]
fn images_shape_and_tint_shadows() {
    const TOP: usize = 5;
    let pane = |texture: &str| {
        let pane = Brush::cuboid([-64, -64, 64], [64, 64, 65], "caulk").painted(TOP, texture);
        light(lamp(room().text(detail(pane))))
    };
    assert_eq!(pane("red").floor(0, 0), [137, 68, 0]);
    // The left half of each 64 units is opaque, and its shadow is twice as wide.
    let bars = pane("bars");
    assert_eq!([-96, -32, 32, 96].map(|x| bars.floor(x, 0)[0]), [0, 125, 0, 70]);
}

#[test]
fn more_rays_soften_an_edge_and_the_filter_spreads_it() {
    // The shadow ends two units short of a luxel.
    let edge = |choose: fn(&mut Options)| {
        let roof = Brush::cuboid([-256, -256, 64], [-1, 256, 65], "stone");
        let shown = light_with(lamp(room().brushes([roof])), choose);
        [-16, 0].map(|x| shown.floor(x, 0)[0])
    };
    assert_eq!(edge(|_| {}), [0, 137]);
    assert_eq!(edge(|options| options.samples = 2), [0, 68]);
    assert_eq!(edge(|options| options.supersample = 3), [0, 91]);
    assert_eq!(edge(|options| options.filter = true), [33, 101]);
}

#[test]
fn no_light_passes_a_thin_wall_wherever_it_stands() {
    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..12 {
        let (left, thickness, lean) =
            (random.i32(-20..20), random.i32(1..20), f64::from(random.i32(-3..4)) / 8.0);
        let wall = Brush::cuboid([left, -272, -8], [left + thickness, 272, 264], "stone");
        let wall = wall.moved(|at| at + glam::DVec3::X * at.y * lean);
        let source = if round % 2 == 0 { room().brushes([wall]) } else { room().text(detail(wall)) };
        let source = source.point("light", [-128, 0, 64]).point("info_player_deathmatch", [200, 0, 64]);
        let shown = light_with(source, |options| {
            if round % 4 >= 2 {
                (options.samples, options.filter, options.bounces) = (2, true, 2);
                options.dirt = Some(DirtOptions::default());
            }
        });
        for y in (-255..256).step_by(5) {
            let foot = (left + thickness) as f32 + y as f32 * lean as f32;
            for (height, facing) in [(0.0, Vec3::Z), (256.0, Vec3::NEG_Z)] {
                for away in [0.25, 3.0, 9.0] {
                    let beyond = shown.at([foot + away, y as f32, height], facing);
                    assert!(
                        beyond.max_element() < 0.5,
                        "round {round}: {beyond} at {away} from the wall, y {y}"
                    );
                }
            }
        }
        assert!(shown.floor(-128, 0)[0] > 200);
    }
}

#[test]
fn surfaces_of_one_plane_meet_without_a_seam() {
    for filter in [false, true] {
        let [walls @ .., _, roof] = Brush::walls([-256, -256, 0], [256, 256, 256], "stone");
        let strip =
            |left: i32, right: i32, texture: &str| Brush::cuboid([left, -256, -16], [right, 256, 0], texture);
        let floor = [strip(-256, -43, "stone"), strip(-43, 256, "round")];
        let source =
            Source::default().brushes(walls).brushes([roof]).brushes(floor).brushes([awning("stone")]);
        // The whole floor is 33 luxels wide, so its two parts are on two pages.
        let shown = light_with(lamp(source), |options| {
            (options.filter, options.page_size, options.external) = (filter, [32, 64], true);
        });
        for y in (-250..250).step_by(7) {
            let sides = shown.all_at([-43.0, y as f32, 0.0], Vec3::Z);
            assert!(sides.len() == 2 && sides[0].abs_diff_eq(sides[1], 0.05), "{sides:?} at {y}");
        }
    }
}
