//! Pictures and scenes of each game's maps, whose colours are known on paper.

use brushwork_common::files::wad::Wad;
use brushwork_common::game::palette::{HEXEN_2, PALETTE, Palette, QUAKE_2};
use brushwork_common::material::face_flags::{FLOWING, SKY, TRANS33, WARP};
use brushwork_common::{Bsp, Level, Texture};
use brushwork_render::{Camera, RenderMode, RenderOptions, Renderer};
use brushwork_testmaps::{Brush, Source};
use brushwork_viewer::{LeakFiles, export_glb, export_html};
use glam::DVec3;
use image::{Rgb, RgbImage};
use serde_json::{Value, json};

use crate::project::Project;

const SIDE: u32 = 16;
/// In the four mip levels of such a texture.
const PIXELS: usize = 340;

/// The index of the walls, which in Quake would be fullbright, and that of what stands before them.
const WALL: u8 = 230;
const PANE: u8 = 40;

/// Writes a `.wal` file of 16 x 16 texels, whose indices repeat `stripes`.
pub fn write_wal(project: &Project, name: &str, stripes: &[u8], flags: u32, contents: u32, next: &str) {
    let padded = |text: &str| format!("{text:\0<32}").into_bytes();
    let words = |numbers: &[u32]| numbers.iter().flat_map(|number| number.to_le_bytes()).collect::<Vec<_>>();
    let pixels = stripes.iter().copied().cycle().take(PIXELS).collect();
    let sizes = words(&[SIDE, SIDE, 100, 356, 420, 436]);
    let file = [padded(name), sizes, padded(next), words(&[flags, contents, 0]), pixels].concat();
    project.write(format!("textures/{name}.wal"), file);
}

/// A room around the origin, whose wall at x = 64 fills the picture.
fn room(texture: &str) -> Source {
    Source::default().key("wad", "own.wad").brushes(Brush::walls([-64; 3], [64; 3], texture))
}

fn pane(texture: &str) -> [Brush; 1] {
    [Brush::cuboid([32, -64, -64], [40, 64, 64], texture)]
}

fn with_start(source: Source) -> Project {
    Project::with_map(source.point("info_player_start", [-32, 0, -24]))
}

fn quake_2(source: Source) -> Project {
    let project = with_start(source);
    write_wal(&project, "t/wall", &[WALL], 0, 0, "");
    write_wal(&project, "t/glass", &[PANE], TRANS33, 2, "");
    write_wal(&project, "t/sky", &[0], SKY, 0, "");
    project
}

/// With a WAD that holds `wall`, `sky` and one more texture.
fn with_wad(source: Source, other: &str, palette: Option<Palette>) -> Project {
    let project = with_start(source);
    let textures = [("wall", WALL), ("sky", 1), (other, PANE)].map(|(name, index)| Texture {
        palette: palette.map(Box::new),
        ..Texture::new(name, SIDE, SIDE, vec![index; PIXELS])
    });
    project.write("own.wad", Wad::write(&textures));
    project
}

fn picture(project: &Project, flags: &str) -> RgbImage {
    let view = if flags.contains("--view") { "" } else { "--view 0 0 0 0 0" };
    project.succeeds(&format!("brushwork render m --size 65x65 {view} {flags}"));
    image::load_from_memory(&project.read("m.png")).unwrap().into_rgb8()
}

fn middle(project: &Project, flags: &str) -> [u8; 3] {
    picture(project, flags)[(32, 32)].0
}

#[track_caller]
fn assert_blend(colour: [u8; 3], behind: [u8; 3], before: [u8; 3], share: f64) {
    for part in 0..3 {
        let expected = f64::from(behind[part]) * (1.0 - share) + f64::from(before[part]) * share;
        assert!((f64::from(colour[part]) - expected).abs() <= 1.0, "{colour:?}: {expected} in part {part}");
    }
}

#[test]
fn quake_2_s_glass_shows_the_wall_behind_it() {
    let project = quake_2(room("t/wall").brushes(pane("t/glass")));
    for flag in ["-q2bsp", "-qbism"] {
        project.succeeds(&format!("qbsp {flag} m && vis m"));
        let wall = QUAKE_2[usize::from(WALL)];
        assert_eq!(middle(&project, "--view 0 0 0 0 180"), wall);
        assert_blend(middle(&project, ""), wall, QUAKE_2[usize::from(PANE)], 0.33);
    }
}

#[test]
fn textures_that_are_not_found_are_named_and_can_be_pointed_to() {
    let project = quake_2(room("t/wall"));
    project.succeeds("qbsp -q2bsp m");
    project.write("away/m.bsp", project.read("m.bsp"));
    for command in ["render", "export"] {
        project.succeeds(&format!("brushwork {command} away/m")).says("t/wall").says("--gamedir");
        assert!(!project.succeeds(&format!("brushwork {command} away/m --gamedir .")).mentions("t/wall"));
    }
}

#[test]
fn quake_2_has_no_fullbrights_and_a_face_without_a_lightmap_glares() {
    let project =
        quake_2(room("t/wall").point("light", [0, 0, 0]).key("light", 130).key("_color", "1 0.5 0.25"));
    for flags in ["-world_units_per_luxel 8", ""] {
        project.succeeds(&format!("qbsp -q2bsp m && light -bounce 0 {flags} m"));
        let [light, lit] = ["--mode lightmap", ""].map(|mode| middle(&project, mode));
        assert!((40..100).contains(&light[0]) && light[0].abs_diff(2 * light[1]) <= 3, "{light:?}");
        for part in 0..3 {
            let expected = u32::from(QUAKE_2[usize::from(WALL)][part]) * u32::from(light[part]) / 128;
            assert!(u32::from(lit[part]).abs_diff(expected) <= 2, "{lit:?} under {light:?}");
        }
    }
    let mut bsp = project.bsp("m.bsp");
    bsp.edge_faces_mut().unwrap().list.iter_mut().for_each(|face| face.lightmap = None);
    project.write("m.bsp", bsp.write().unwrap());
    assert_eq!(middle(&project, "--mode lightmap"), [255; 3]);
}

#[test]
fn quake_2_s_frames_follow_their_chain_twice_a_second() {
    let project = quake_2(room("t/one"));
    for (name, index, next) in [("t/one", 10, "t/two"), ("t/two", 20, "t/three"), ("t/three", 30, "t/one")] {
        write_wal(&project, name, &[index], 0, 0, next);
    }
    project.succeeds("qbsp -q2bsp m");
    let seen = [0.4, 0.6, 1.1, 1.6].map(|time| middle(&project, &format!("--time {time}")));
    assert_eq!(seen, [10, 20, 30, 10].map(|index| QUAKE_2[index]));
}

#[test]
fn a_flowing_texture_passes_eight_times_in_five_seconds() {
    let project = quake_2(room("t/belt"));
    let stripes: Vec<u8> = (0..SIDE as u8).collect();
    write_wal(&project, "t/belt", &stripes, FLOWING, 0, "");
    project.succeeds("qbsp -q2bsp m");
    // A quarter of a pass, and a whole one. The eye is off the border between two texels.
    let seen =
        [0.0, 0.15625, 0.625].map(|time| middle(&project, &format!("--view 48 8.5 0 0 0 --time {time}")));
    assert_eq!(seen, [8, 4, 8].map(|index| QUAKE_2[index]));
}

#[test]
fn clusters_cull_faces_and_change_no_pixel() {
    let baffles = [([-200, -256], [-184, 128]), ([0, -128], [16, 256]), ([200, -256], [216, 128])];
    let baffles =
        baffles.map(|([x, y], [far_x, far_y])| Brush::cuboid([x, y, -64], [far_x, far_y, 64], "t/wall"));
    let project = quake_2(
        Source::default().brushes(Brush::walls([-512, -256, -64], [512, 256, 64], "t/wall")).brushes(baffles),
    );
    project.succeeds("qbsp -q2bsp m && vis m && light -minlight 0.5 m");
    let [(culled, few), (whole, many)] = ["", "--no-pvs"].map(|flag| {
        let report =
            project.succeeds(&format!("brushwork render m --view -400 0 0 0 10 --json {flag}")).json();
        (project.read("m.png"), report["views"][0]["faces_drawn"].as_u64().unwrap())
    });
    assert!(culled == whole && few < many, "{few} of {many} faces");
}

#[test]
fn the_hull_of_brushes_looks_as_a_clip_hull_does() {
    let block = [Brush::cuboid([40, 20, -64], [64, 64, -20], "wall")];
    let project = with_wad(room("wall").brushes(block), "pane", None);
    let [tree, brushes] = ["", "-q2bsp"].map(|flag| {
        project.succeeds(&format!("qbsp {flag} m"));
        picture(&project, "--mode hull --view -30 -7 13 9 17")
    });
    assert!(tree == brushes && tree.pixels().any(|pixel| *pixel != tree[(0, 0)]));
}

#[test]
fn half_life_s_textures_keep_their_palettes_inside_the_bsp_and_outside() {
    let palette: Palette = std::array::from_fn(|index| [index as u8, 7, 255 - index as u8]);
    let source =
        room("wall").entity("func_wall").key("rendermode", 2).key("renderamt", 51).brushes(pane("pane"));
    let source = source.entity("func_ladder").brushes([Brush::cuboid([16, -8, -8], [20, 8, 8], "pane")]);
    let project = with_wad(source, "pane", Some(palette));
    for flag in ["", "-notex"] {
        project.succeeds(&format!("qbsp -hlbsp {flag} m"));
        assert_blend(middle(&project, ""), [WALL, 7, 255 - WALL], [PANE, 7, 255 - PANE], 0.2);
    }
}

#[test]
fn hexen_2_has_its_own_palette_clear_water_and_eye() {
    let project = with_wad(
        room("wall").brushes([Brush::cuboid([32, -64, -64], [64, 64, 64], "*rtex078")]),
        "*rtex078",
        None,
    );
    project.succeeds("qbsp -hexen2 m");
    assert_blend(middle(&project, ""), HEXEN_2[usize::from(WALL)], HEXEN_2[usize::from(PANE)], 0.33);
    let report = project.succeeds("brushwork render m --json").json();
    assert_eq!(report["views"][0]["position"], json!([-32.0, 0.0, 26.0]));
}

#[test]
fn each_game_s_skybox_has_its_sides_the_right_way_round() {
    // The pitch and yaw at which each side is upright.
    let sides =
        [("rt", "0 0"), ("bk", "0 90"), ("lf", "0 180"), ("ft", "0 270"), ("up", "-90 0"), ("dn", "90 0")];
    let colour = |side: usize, x: u32, y: u32| Rgb([40 * side as u8, 200 * x as u8, 200 * y as u8]);
    for (project, flag, stem) in [
        (with_wad(room("sky").key("sky", "own_"), "pane", None), "", "gfx/env/own_"),
        (with_wad(room("sky"), "pane", Some(PALETTE)), "-hlbsp", "gfx/env/desert"),
        (quake_2(room("t/sky").key("sky", "a/b")), "-q2bsp", "env/a/b"),
    ] {
        let run = project.succeeds(&format!("qbsp {flag} m && brushwork render m"));
        assert_eq!(run.mentions(&format!("{stem}up.tga")), flag != "-hlbsp");
        for (side, (ending, _)) in sides.iter().enumerate() {
            let name = format!("{stem}{ending}.tga");
            project.write(&name, "");
            RgbImage::from_fn(2, 2, |x, y| colour(side, x, y)).save(project.path(&name)).unwrap();
        }
        for (side, (ending, angles)) in sides.iter().enumerate() {
            let seen = picture(&project, &format!("--view 0 0 0 {angles}"));
            let corners = [seen[(4, 4)], seen[(60, 4)], seen[(4, 60)]];
            assert_eq!(
                corners,
                [colour(side, 0, 0), colour(side, 1, 0), colour(side, 0, 1)],
                "{flag} {ending}"
            );
        }
    }
}

#[test]
fn fog_thickens_with_the_square_of_the_depth() {
    let project = with_wad(room("wall").key("_fog", "0.5 0 1 0.2"), "pane", None);
    project.succeeds("qbsp m");
    let (wall, fog) = (PALETTE[usize::from(WALL)], [0, 255, 51]);
    // 1 - exp(-(0.5 * depth / 64)^2)
    assert_blend(middle(&project, ""), wall, fog, 0.2212);
    assert_blend(middle(&project, "--view -56 0 0 0 0"), wall, fog, 0.5848);
    assert_eq!(middle(&project, "--no-fog"), wall);
}

#[test]
fn a_scene_has_one_picture_for_a_texture_and_blends_glass() {
    let project = quake_2(room("t/wall").brushes(pane("t/glass")));
    project.succeeds("qbsp -q2bsp m && brushwork export m -o m.glb");
    let file = project.read("m.glb");
    let length = u32::from_le_bytes(file[12..16].try_into().unwrap()) as usize;
    let scene: Value = serde_json::from_slice(&file[20..][..length]).unwrap();
    let materials = scene["materials"].as_array().unwrap();
    let glass = materials.iter().find(|material| material["name"] == "t/glass").unwrap();
    assert_eq!((materials.len(), scene["images"].as_array().unwrap().len()), (2, 3));
    assert_eq!((&glass["alphaMode"], &glass["extras"]["parms"]), (&json!("BLEND"), &json!(["trans33"])));
}

#[test]
fn a_damaged_quake_2_bsp_is_shown_or_refused_and_never_panics() {
    let project =
        quake_2(room("t/wall").brushes(pane("t/glass")).entity("func_water").brushes(pane("t/water")));
    write_wal(&project, "t/water", &[PANE], WARP | FLOWING, 32, "t/wall");
    project.succeeds("qbsp -q2bsp m && vis m");
    let (file, mut random, mut shown) = (project.read("m.bsp"), fastrand::Rng::with_seed(1), 0);
    for _ in 0..200 {
        let mut damaged = file.clone();
        (0..3).for_each(|_| damaged[random.usize(..file.len())] = random.u8(..));
        let Ok(bsp) = Bsp::read(&damaged) else { continue };
        let Ok(level) = Level::new(&bsp) else { continue };
        let mut renderer = Renderer::new(&level).unwrap();
        for mode in [RenderMode::Textured, RenderMode::Hull(1), RenderMode::Heat] {
            let options =
                RenderOptions { width: 8, height: 8, mode, time: Some(1.0), ..RenderOptions::default() };
            renderer.render(&Camera::new(DVec3::ZERO, 0.0, 0.0), &options);
        }
        shown += usize::from(
            export_html(&level, "m", &LeakFiles::default()).is_ok() && export_glb(&level, "m").is_ok(),
        );
    }
    assert!(shown > 20, "{shown}");
}
