//! Where samples are taken, and how they become luxels.

use crate::rig::*;
use brushwork_light::{Blur, LightOptions, Preview};
use brushwork_testmaps::{Brush, Source, first_face};
use glam::{DMat3, DVec3, dvec3};

fn extra4_soft(options: &mut LightOptions) {
    (options.extra, options.blur) = (Some(4), Some(Blur::Auto));
}

#[test]
fn subsamples_measure_how_much_of_a_luxel_is_in_shadow() {
    // The shadow ends 4 units past the luxel at x = 32, whose samples are at 26, 30, 34 and 38.
    let scene =
        || yard().brushes([Brush::cuboid([-200, -200, 64], [36, 200, 72], "stone")]).key("_sunlight", 320);
    let edge = |extra, soft| {
        let lit = light_with(scene(), |options| (options.extra, options.blur) = (Some(extra), Some(soft)));
        [lit.floor(32, 0), lit.floor(48, 0)]
    };
    assert_eq!([edge(1, Blur::Radius(0)), edge(4, Blur::Radius(0))], [[0.0, 160.0], [40.0, 160.0]]);
    assert_eq!(edge(1, Blur::Radius(1)), [53.0, 106.0]);
    assert_eq!(edge(4, Blur::Auto), [160.0 * 6.0 / 20.0, 160.0 * 19.0 / 20.0]);
}

#[test]
fn coplanar_faces_agree_along_their_joint_sealed_or_not() {
    let halves = || {
        [
            Brush::cuboid([-256, -256, 0], [48, 256, 8], "stone"),
            Brush::cuboid([48, -256, 0], [256, 256, 8], "brick"),
        ]
    };
    for base in [room(), Source::default()] {
        let lit =
            light_with(lamp(base.brushes(halves()).brushes(awning("stone"))).key("light", 500), extra4_soft);
        for y in [-96.0, -64.0, -56.0, 0.0, 72.0] {
            let sides =
                [47.0, 49.0].map(|x| first_face(&lit.bsp, 0, dvec3(x, y, 20.0), -DVec3::Z).unwrap().0);
            assert_ne!(sides[0], sides[1]);
            let [left, right] = sides.map(|face| lit.on_face(face, dvec3(48.0, y, 8.0), 0).x);
            near(left, right, 1.0);
        }
    }
}

#[test]
fn no_light_passes_a_thin_wall_and_no_fringe_lines_it() {
    let turn = DMat3::from_rotation_z(0.3);
    let wall = Brush::cuboid([70, -400, -8], [71, 400, 264], "stone").moved(|point| turn * point);
    for extra in [1, 4] {
        let source = lamp(room().brushes([wall.clone()]))
            .key("delay", 3)
            .key("_anglescale", 0)
            .point("info_null", [200, 99, 99]);
        let lit =
            light_with(source, |options| (options.extra, options.blur) = (Some(extra), Some(Blur::Auto)));
        for y in (-160..160).step_by(7) {
            let floor = |x| {
                let (face, point) =
                    first_face(&lit.bsp, 0, turn * dvec3(x, y.into(), 2.0), -DVec3::Z).unwrap();
                lit.on_face(face, point, 0).x.round()
            };
            assert_eq!([floor(69.9), floor(71.1)], [150.0, 0.0], "at y = {y}");
        }
    }
}

#[test]
fn what_stands_on_a_face_leaves_no_dark_patch() {
    let post = || [Brush::cuboid([90, -22, 0], [134, 22, 4], "stone")];
    let hovering = [Brush::cuboid([90.0, -22.0, 0.05], [134.0, 22.0, 4.0], "stone")];
    let flood = || lamp(room()).key("delay", 3).key("_anglescale", 0);
    let scenes = [
        flood().entity("func_detail_wall").brushes(post()),
        flood().entity("func_wall").key("_shadow", 1).brushes(post()),
        flood().entity("func_detail").brushes(hovering),
    ];
    for source in scenes {
        assert_eq!(light(source).floor(89, 0).round(), 150.0);
    }
}

/// Eight sides about the z axis.
fn column() -> Brush {
    let corner = |brush: Brush, turn: i32| {
        let turn = DMat3::from_rotation_z(f64::from(2 * turn + 1) * std::f64::consts::FRAC_PI_4);
        let side =
            Brush::cuboid([-32, -32, 0], [32, 32, 128], "stone").moved(|point| turn * point).faces.remove(1);
        Brush { faces: [brush.faces, vec![side]].concat() }
    };
    (0..4).fold(Brush::cuboid([-32, -32, 0], [32, 32, 256], "stone"), corner)
}

#[test]
fn phong_turns_the_normal_smoothly_round_a_column() {
    let normal_at = |keys: &[(&str, i32)], y: f64| {
        let source =
            keys.iter().fold(room().entity("func_detail"), |source, (key, value)| source.key(key, value));
        let lit = light_with(source.brushes([column()]), |options| options.preview = Some(Preview::Phong));
        let (face, point) = first_face(&lit.bsp, 0, dvec3(99.0, y, 128.0), -DVec3::X).unwrap();
        lit.on_face(face, point, 0) / 127.5
    };
    for flat in [&[][..], &[("_phong_angle", 40)]] {
        near(normal_at(flat, 13.0).y, 0.0, 0.0);
    }
    // The joint is at y = 13.25, where the normal is half way between the two faces'.
    let [before, after] = [13.2, 13.3].map(|y| normal_at(&[("_phong", 1), ("_phong_angle_concave", 1)], y));
    near(before.y, 22.5f64.to_radians().sin(), 0.05);
    // Flat faces would differ by 0.77. What is left comes from blending luxels on either side of the crease.
    near(before.distance(after), 0.0, 0.08);
}

#[test]
fn no_light_bleeds_round_the_right_angles_of_a_phong_cube() {
    let cube = [Brush::cuboid([64, -32, 96], [128, 32, 160], "stone")];
    let lit = light_with(lamp(room()).entity("func_detail").key("_phong", 1).brushes(cube), extra4_soft);
    assert!(lit.seen(0, [0, 31, 128], DVec3::X, 0).x > 100.0);
    assert_eq!(
        [lit.seen(0, [65, 99, 128], -DVec3::Y, 0).x, lit.seen(0, [65, 0, 200], -DVec3::Z, 0).x],
        [0.0; 2]
    );
}
