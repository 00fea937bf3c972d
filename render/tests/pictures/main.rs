//! Pictures whose pixels are known on paper.

mod cards;
mod shaders;

use brushwork_common::game::palette::PALETTE;
use brushwork_common::level::SideData;
use brushwork_common::{Bsp, Level, Silent, Texture};
use brushwork_render::{Camera, HoleView, RenderMode, RenderOptions, Renderer, leak_picture, viewpoints};
use brushwork_testmaps::{Brush, Source, compile, textures};
use glam::DVec3;
use image::RgbImage;
use std::sync::LazyLock;

/// From the origin, the wall at x = 64 fills a square picture, with one texel to a pixel.
fn cell() -> Source {
    Source::room([-64, -64, -64], [64, 64, 64])
}

fn picture(bsp: &Bsp, colour: Option<&[[u8; 3]]>, adjust: impl FnOnce(&mut RenderOptions)) -> RgbImage {
    let mut options = RenderOptions { width: 128, height: 128, ..RenderOptions::default() };
    adjust(&mut options);
    let side = SideData { colour: colour.map(<[_]>::to_vec), ..SideData::default() };
    Renderer::new(&Level::with(bsp, side).unwrap())
        .unwrap()
        .render(&Camera::new(DVec3::ZERO, 0.0, 0.0), &options)
        .into_image()
}

fn compiled(source: Source) -> Bsp {
    source.point("info_null", [-8, 0, 0]).compile().bsp
}

fn texel(name: &str, x: u32, y: u32) -> u8 {
    static TEXTURES: LazyLock<Vec<Texture>> = LazyLock::new(textures::all);
    let texture = TEXTURES.iter().find(|texture| texture.name == name).unwrap();
    let wrapped = |at: u32, size: u32| (at as i32 - 64).rem_euclid(size as i32) as u32;
    // Seen from inside, s runs along y, which is to the left.
    texture.pixels[(wrapped(y, texture.height) * texture.width + wrapped(127 - x, texture.width)) as usize]
}

fn shows(picture: &RgbImage, index: impl Fn(u32, u32) -> u8) -> bool {
    picture.enumerate_pixels().all(|(x, y, pixel)| pixel.0 == PALETTE[usize::from(index(x, y))])
}

fn lit_evenly(mut bsp: Bsp, style: u8, luxel: u8) -> Bsp {
    bsp.lighting = vec![luxel; 1024];
    for face in &mut bsp.edge_faces_mut().unwrap().list {
        (face.lightmap, face.styles[0]) = (Some(0), style);
    }
    bsp
}

#[test]
fn an_unlit_wall_shows_its_texture_texel_for_pixel() {
    assert!(shows(&picture(&compiled(cell()), None, |_| {}), |x, y| texel("stone", x, y)));
}

#[test]
fn a_fence_shows_what_is_behind_its_holes() {
    let room = Source::room([-64, -200, -200], [128, 200, 200]);
    let behind = picture(&compiled(room.clone()), None, |_| {});
    let fence = Brush::cuboid([64, -100, -100], [66, 100, 100], "{grate");
    for class in ["func_detail_illusionary", "func_wall"] {
        let fenced = picture(&compiled(room.clone().entity(class).brushes([fence.clone()])), None, |_| {});
        for (x, y, pixel) in fenced.enumerate_pixels() {
            let index = texel("{grate", x, y);
            assert_eq!(pixel.0, if index == 255 { behind[(x, y)].0 } else { PALETTE[usize::from(index)] });
        }
    }
}

#[test]
fn light_is_scaled_by_its_style_and_colour() {
    let light = |style, colour: Option<&[[u8; 3]]>, time| {
        let bsp = lit_evenly(compiled(cell()), style, 64);
        picture(&bsp, colour, |options| (options.mode, options.time) = (RenderMode::Lightmap, time))[(64, 64)]
            .0
    };
    assert_eq!(light(0, None, None), [66; 3]);
    assert_eq!(light(0, Some(&[[128, 64, 0]; 1024]), None), [132, 66, 0]);
    // Style 4 is a strobe, on for one tenth of a second and off for the next.
    assert_eq!([0.05, 0.15].map(|time| light(4, None, Some(time))), [[66; 3], [0; 3]]);
}

#[test]
fn the_palette_look_keeps_to_the_palette() {
    let bsp = lit_evenly(compiled(cell()), 0, 77);
    let in_palette = |palette| {
        picture(&bsp, None, |options| options.palette = palette).pixels().all(|p| PALETTE.contains(&p.0))
    };
    assert!(in_palette(true) && !in_palette(false));
}

#[test]
fn an_animated_texture_changes_five_times_a_second() {
    let bsp = compiled(Source::default().brushes(Brush::walls([-64; 3], [64; 3], "+0button")));
    for (time, frame) in [(0.1, "+0button"), (0.3, "+1button")] {
        assert!(shows(&picture(&bsp, None, |options| options.time = Some(time)), |x, y| texel(frame, x, y)));
    }
}

#[test]
fn sky_and_liquids_move() {
    for texture in ["sky1", "*water"] {
        let bsp = compiled(cell().brushes([Brush::cuboid([32, -64, -64], [64, 64, 64], texture)]));
        let [first, again, later] =
            [1.0, 1.0, 2.0].map(|time| picture(&bsp, None, |options| options.time = Some(time)));
        assert!(first == again && first != later);
    }
}

#[test]
fn a_marker_is_as_bright_as_the_floor_below_it() {
    let bsp = compiled(cell().point("monster_army", [40, 0, 0]));
    let red = |luxel| {
        picture(&lit_evenly(bsp.clone(), 0, luxel), None, |options| options.markers = true)[(64, 64)][0]
    };
    assert!(red(50) > 40 && (2 * red(50)).abs_diff(red(100)) <= 1);
}

#[test]
fn the_pvs_changes_no_pixel_and_nor_does_a_warm_cache() {
    let mut demo = compile("demo");
    let pvs = brushwork_vis::compute(&demo.bsp, &[], &demo.portals.unwrap(), &Default::default(), &Silent);
    demo.bsp.visibility = pvs.unwrap().visibility;
    let level = Level::new(&demo.bsp).unwrap();
    let mut warm = Renderer::new(&level).unwrap();
    let mut options = RenderOptions { width: 160, height: 120, ..RenderOptions::default() };
    let mut culled = 0;
    for view in viewpoints(&level) {
        for turn in 0..5 {
            let camera = Camera::new(view.camera.position, 10.0, 72.0 * f64::from(turn));
            options.pvs = true;
            let with = warm.render(&camera, &options);
            options.pvs = false;
            let without = Renderer::new(&level).unwrap().render(&camera, &options);
            culled += without.faces_drawn() - with.faces_drawn();
            assert_eq!(with.void_pixels(), 0);
            assert!(with.into_image() == without.into_image(), "{camera:?}");
        }
    }
    assert!(culled > 0);
}

#[test]
fn a_face_that_no_leaf_marks_leaves_the_void() {
    let mut bsp = compiled(cell());
    bsp.leafs.iter_mut().for_each(|leaf| leaf.marksurfaces.count = 0);
    let frame = Renderer::new(&Level::new(&bsp).unwrap())
        .unwrap()
        .render(&Camera::new(DVec3::ZERO, 0.0, 0.0), &RenderOptions::default());
    assert_eq!(frame.void_pixels(), 640 * 480);
}

#[test]
fn a_leak_s_picture_shows_the_void_the_outline_and_the_trail() {
    let leaking = compile("demo_leak");
    let leak = leaking.leak.unwrap();
    let holes: Vec<_> = leak
        .holes
        .iter()
        .map(|hole| HoleView {
            centre: hole.centre,
            viewpoint: hole.viewpoint,
            outlines: hole.outlines.clone(),
            caption: String::new(),
        })
        .collect();
    let picture = leak_picture(&Level::new(&leaking.bsp).unwrap(), &holes, &leak.trail).unwrap();
    let count = |colour| picture.pixels().filter(|pixel| pixel.0 == colour).count();
    let (void, outline, trail) = (count([255, 0, 255]), count([255, 230, 0]), count([60, 255, 60]));
    assert!(outline > 300 && trail > 30 && void < picture.len() / 12, "{void} {outline} {trail}");
}
