//! The grid, vertices, tone and pages.

use super::rig::*;
use brushwork_common::Silent;
use brushwork_common::bsp::Textures;
use brushwork_light::VectorWidth;
use brushwork_light::quake3::{DirtOptions, Input, Live, Options, Tone, bake, bake_live};
use brushwork_testmaps::Brush;
use glam::Vec3;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;

#[test]
fn the_grid_parts_light_into_directed_and_ambient() {
    let one = light(room().point("light", [128, 0, 128]));
    assert_eq!(one.grid([0, 0, 128]), [1, 1, 1, 137, 137, 137, 64, 0], "all from the east");
    // Each is 45 degrees from their mean.
    let two = light(room().key("_ambient", 10).point("light", [128, 0, 128]).point("light", [0, 128, 128]));
    assert_eq!(two.grid([0, 0, 128]), [30, 30, 30, 194, 194, 194, 64, 32]);
    assert_eq!(light(lamp(room()).key("spawnflags", 16)).grid([64, 0, 128])[..6], [0; 6]);
    assert!(
        light_with(lamp(room()), |options| options.grid = None)
            .bsp
            .mesh_faces()
            .unwrap()
            .light_grid
            .is_empty()
    );
}

#[test]
fn a_grid_point_in_a_wall_moves_out_if_that_is_near() {
    let shown = light(lamp(room().brushes([Brush::cuboid([120, -64, 0], [256, 64, 256], "stone")])));
    assert!(shown.grid([128, 0, 128])[3] > 150);
    assert_eq!(shown.grid([192, 0, 128]), [0; 8]);
}

#[test]
fn bounce_reaches_the_grid_on_request() {
    let ambient = |bounce_grid: bool| {
        let options = |options: &mut Options| (options.bounces, options.bounce_grid) = (1, bounce_grid);
        light_with(room().key("_ambient", 100), options).grid([0, 0, 128])[0]
    };
    assert_eq!(ambient(false), 100);
    assert!(ambient(true) > 115);
}

#[test]
fn a_grid_that_is_too_fine_is_coarsened_and_the_engine_is_told() {
    let shown = light(lamp(room().key("gridsize", "2 64.5 128")));
    assert_eq!(shown.bsp.parse_entities().unwrap()[0].get("gridsize").unwrap(), "8 64 128");
}

#[test]
fn vertices_are_lit_with_or_without_a_lightmap() {
    for texture in ["stone", "by_vertex"] {
        let shown = light(lamp(room().brushes([Brush::cuboid([0, 0, 0], [96, 64, 16], texture)])));
        let vertices = &shown.bsp.mesh_faces().unwrap().vertices;
        let corner =
            vertices.iter().find(|vertex| vertex.position == Vec3::Z * 16.0 && vertex.normal == Vec3::Z);
        assert_eq!(corner.unwrap().colour[..3], [179; 3], "7500 x 300 / 112² on {texture}");
    }
}

#[test]
fn the_least_light_and_the_tone_shape_the_bytes() {
    let shown = light(lamp(room().key("_minlight", 40).key("_mingridlight", 7).key("_color", "1 0.5 0")));
    assert_eq!([shown.floor(0, 0), shown.floor(256, 256)], [[137; 3], [40, 20, 5]]);
    assert_eq!(shown.grid([64, 0, 128])[..3], [7, 3, 0]);
    assert_eq!(light(lamp(room()).key("light", 1200).key("_color", "1 0.5 0")).floor(0, 0), [255, 127, 0]);

    let middle = |tone: Tone| light_with(lamp(room()), |options| options.tone = tone).floor(0, 0)[0];
    let usual = Tone::default();
    assert_eq!(middle(Tone { gamma: 2.0, ..usual }), 187, "the root of 137.3 x 255");
    assert_eq!(middle(Tone { gamma: 2.0, compensate: 4.0, ..usual }), 46);
    assert_eq!(middle(Tone { exposure: 137.33, ..usual }), 161);
    assert_eq!(middle(Tone { brightness: 0.5, ..usual }), 68);
}

#[test]
fn pages_of_any_size_show_the_same_light() {
    let inside = light(lamp(room()));
    let outside =
        light_with(lamp(room()), |options| (options.page_size, options.external) = ([64, 256], true));
    assert!(outside.bsp.lighting.is_empty() && outside.lit.script.is_none());
    assert_eq!(
        (outside.lit.external[0].name.as_str(), outside.lit.external[0].size),
        ("maps/test/lm_0000.tga", [64, 256])
    );
    let tiny = light_with(lamp(room()), |options| (options.page_size, options.external) = ([2, 2], true));
    for [x, y] in [[0, 0], [256, 256], [-256, 100], [37, -201]] {
        assert_eq!(inside.floor(x, y), outside.floor(x, y));
        assert!(tiny.floor(x, y)[0] < 10, "only the floor's corners have luxels");
    }
}

#[test]
fn a_script_names_external_pages_and_the_next_bake_takes_it_back() {
    with_input(lamp(room()), |input| {
        let (lit, mut bsp) = (
            bake(input, &Options { page_size: [512; 2], ..Options::default() }, &Silent).unwrap(),
            input.bsp.clone(),
        );
        lit.store(&mut bsp).unwrap();
        let shown = |bsp: &brushwork_common::Bsp| {
            let (Textures::Shaders(shaders), Some(meshes)) = (&bsp.textures, bsp.mesh_faces()) else {
                panic!()
            };
            shaders[meshes.list[0].texture as usize].name.to_string()
        };
        let script = lit.script.unwrap();
        assert!(script.contains(&format!("\n{}\n{{", shown(&bsp))), "{script}");
        assert!(
            script.contains("map maps/test/lm_0000.tga\n\t\ttcGen lightmap")
                && script.contains("map textures/stone")
        );

        let again = bake(Input { bsp: &bsp, ..input }, &Options::default(), &Silent).unwrap();
        again.store(&mut bsp).unwrap();
        assert_eq!(shown(&bsp), "textures/stone");
        assert_eq!(bsp.lighting, light(lamp(room())).bsp.lighting);
    });
}

#[test]
fn the_bytes_are_the_same_on_any_pool_and_simd_level() {
    let arch = patch("round", |x, y| [64 * x, 64 - 64 * y, if x == 1 { 150 } else { 20 }]);
    let clutter = under("dome").text(arch).brushes([Brush::cuboid([-99, -70, 30], [-60, 9, 77], "splash")]);
    with_input(lamp(clutter.text(detail(Brush::cuboid([-40, 80, 0], [33, 83, 90], "red")))), |input| {
        let usual = Options {
            bounces: 2,
            bounce_grid: true,
            samples: 2,
            filter: true,
            patch_shadows: true,
            ..Options::default()
        };
        let lit = |threads: usize, level| {
            let options = Options {
                dirt: Some(DirtOptions::default()),
                simd: Some(VectorWidth(level)),
                ..usual.clone()
            };
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| bake(input, &options, &Silent)).unwrap()
        };
        assert!(lit(1, fearless_simd::Level::baseline()) == lit(3, fearless_simd::Level::new()));
    });
}

#[test]
fn a_live_bake_shows_direct_light_first_and_can_be_cancelled() {
    with_input(lamp(room()), |input| {
        let (options, shown) = (Options { bounces: 1, ..Options::default() }, Mutex::new(None));
        let on_direct = |lit| *shown.lock().unwrap() = Some(lit);
        let whole =
            bake_live(input, &options, &Silent, Live { cancel: None, on_direct: Some(&on_direct) }).unwrap();
        assert!(whole == Some(bake(input, &options, &Silent).unwrap()));
        assert!(*shown.lock().unwrap() == Some(bake(input, &Options::default(), &Silent).unwrap()));
        let cancelled = Live { cancel: Some(&AtomicBool::new(true)), on_direct: None };
        assert!(bake_live(input, &options, &Silent, cancelled).unwrap().is_none());
    });
}

#[test]
fn too_many_lamps_are_refused_with_their_line() {
    let error = try_light(lamp(room()).key("_samples", "1e9"), |_| {}).err().unwrap();
    assert!(error.message.contains("limit") && error.line.is_some(), "{error}");
}
