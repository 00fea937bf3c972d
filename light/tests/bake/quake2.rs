//! Quake II's light. It is stored as it arrives, not halved.

use crate::game_rig::*;
use crate::rig::{awning, lamp, room, yard};
use brushwork_common::bsp::LightLump;
use brushwork_common::game::QUAKE_2;
use brushwork_common::{Entity, Level, Silent};
use brushwork_light::{Destination, LightMemory, LightOptions, Preview, Rebake, bake, rebake};
use brushwork_testmaps::{Brush, Source};
use glam::DVec3;

fn direct(source: Source) -> Coloured {
    Coloured::new(&QUAKE_2, source, &flags(&[("_bounce", "0")]))
}

/// A face of 16 x 16 units, whose light comes from 128 units above the sample in the middle of the floor.
fn panel(texture: &str) -> Source {
    room()
        .entity("func_detail")
        .brushes([Brush::cuboid([-8, -8, 130], [8, 8, 138], "stone").painted(4, texture)])
}

/// What such a face gives there with a value of 10000.
const PANEL_LIGHT: f64 = 0.65 * 10000.0 * 256.0 / (128.0 * 128.0);

#[test]
fn a_face_glows_by_its_value_in_its_textures_colour() {
    let lit = direct(panel("lamp"));
    is_about(lit.floor(0, 0), [PANEL_LIGHT, PANEL_LIGHT / 2.0, 0.0]);
    is_about(lit.seen([0, 0, 100], DVec3::Z, 0).unwrap(), [255.0, 128.0, 0.0]);
    is_about(direct(panel("hidden")).floor(0, 0), [PANEL_LIGHT; 3]);
    is_about(direct(panel("lamp").key("_surflight_color", "0 255 0")).floor(0, 0), [0.0, PANEL_LIGHT, 0.0]);
    let deepened = flags(&[("_bounce", "0"), ("_tex_saturation_boost", "1")]);
    is_about(
        Coloured::new(&QUAKE_2, panel("lamp"), &deepened).floor(0, 0),
        [PANEL_LIGHT, PANEL_LIGHT / 4.0, 0.0],
    );
}

#[test]
fn a_sky_glows_at_half_strength_and_may_be_given_a_colour() {
    is_about(direct(panel("glowsky")).floor(0, 0), [0.0, 0.0, PANEL_LIGHT / 2.0]);
    let red = flags(&[("_bounce", "0"), ("_sky_surface", "1 0 0")]);
    is_about(Coloured::new(&QUAKE_2, panel("glowsky"), &red).floor(0, 0), [PANEL_LIGHT / 2.0, 0.0, 0.0]);
}

#[test]
fn a_glowing_face_shines_from_each_of_its_fans() {
    // The shortest triangulation of this hexagon has a triangle in its middle, and is no one fan.
    let corners = [[64, 0], [32, 56], [-32, 56], [-64, 0], [-32, -56], [32, -56], [64, 0]];
    let side = |slab: Brush, edge: &[[i32; 2]]| {
        let [[x, y], [next_x, next_y]] = [edge[0], edge[1]];
        slab.cut([[x, y, 0], [x, y, 64], [next_x, next_y, 0]])
    };
    let slab = Brush::cuboid([-80, -80, 34], [80, 80, 42], "stone").painted(4, "lamp");
    let source = room().key("_surflightscale", 0.001).entity("func_detail");
    let lit = direct(source.brushes([corners.windows(2).fold(slab, side)]));
    let from_one_point = 0.001 * 10000.0 * 96.0 * 112.0 / (32.0 * 32.0);
    let below = lit.floor(0, 0).x;
    assert!(below > 0.3 * from_one_point && below < 0.9 * from_one_point, "{below}");
}

#[test]
fn light_bounces_unasked_with_half_of_the_walls_colour() {
    is_about(direct(lamp(room())).floor(0, 0), [172.0; 3]);
    let bounced = Coloured::new(&QUAKE_2, lamp(room()), &LightOptions::default()).floor(0, 0) - 172.0;
    // Red walls pass on three quarters of the red and a quarter of the rest.
    assert!(bounced.x > 9.0 && (bounced.x / 3.0 - bounced.y).abs() <= 1.0, "{bounced}");
    let by_key = Coloured::new(&QUAKE_2, lamp(room().key("_bounce", 0)), &LightOptions::default());
    is_about(by_key.floor(0, 0), [172.0; 3]);
}

#[test]
fn the_least_and_most_light_count_in_units_of_128() {
    is_about(direct(room().key("_minlight", 0.25)).floor(0, 0), [32.0; 3]);
    is_about(direct(lamp(room().key("_maxlight", 0.25))).floor(0, 0), [64.0; 3]);
    let tile = [Brush::cuboid([-32, -32, 0], [32, 32, 1], "stone")];
    let darker = room().key("_minlight", 0.5).entity("func_group").key("_minlight", 0.125).brushes(tile);
    is_about(direct(darker).floor(0, 0), [16.0; 3]);
}

#[test]
fn black_faces_liquids_and_sky_have_lightmaps() {
    let pool = || yard().brushes([Brush::cuboid([64, 64, 0], [128, 128, 16], "water")]);
    let dark = direct(pool());
    assert!(Level::new(&dark.bsp).unwrap().surfaces().all(|surface| surface.chart().is_some()));
    assert!(dark.bsp.lighting.iter().all(|&byte| byte == 0));

    let lit = direct(lamp(pool()));
    is_about(lit.seen([0, 0, 200], DVec3::Z, 0).unwrap(), [174.0; 3]);
    assert!(lit.seen([96, 96, 20], -DVec3::Z, 0).unwrap().x > 50.0 && lit.floor(96, 96).x > 50.0);

    let with_grid = LightOptions { light_grid: true, ..LightOptions::default() };
    let lit = Coloured::new(&QUAKE_2, lamp(pool()), &with_grid);
    assert!(lit.seen([0, 0, 200], DVec3::Z, 0).is_none() && lit.bsp.light_lump(LightLump::Grid).is_some());
}

#[test]
fn a_sky_that_is_too_wide_for_a_lightmap_goes_without() {
    let [walls @ .., roof] = Brush::walls([-256, -256, 0], [256, 256, 256], "stone");
    let (mut bsp, side) =
        compile(&QUAKE_2, Source::default().brushes(walls).brushes([roof.painted(4, "sky1")]));
    for texinfo in bsp.edge_faces_mut().unwrap().texinfo.iter_mut().filter(|texinfo| texinfo.flags != 0) {
        texinfo.axes = texinfo.axes.map(|axis| axis.map(|part| part * 1000.0));
    }
    let level = with_wals(&bsp, side);
    let baked = bake(&level, &LightOptions::default(), &Silent).unwrap();
    for (surface, lightmaps) in level.surfaces().zip(baked.lighting.faces) {
        assert_eq!(lightmaps.start.is_none(), surface.material().name == "sky1");
    }
}

#[test]
fn a_translucent_face_tints_light_and_is_lit_from_behind() {
    let lit = direct(lamp(room()).entity("func_group").brushes(awning("glass")));
    is_about(lit.floor(0, 0), [172.0 * 0.34, 172.0, 172.0 * 0.34]);
    assert!(lit.seen([0, 0, 32], DVec3::Z, 0).unwrap().y > 200.0);
}

#[test]
fn a_spotlight_is_twenty_degrees_wide_unless_it_says_otherwise() {
    let reach = |keys: &[(&str, i32)]| {
        let spot = lamp(room()).key("mangle", "0 -90 0");
        let lit = direct(keys.iter().fold(spot, |spot, (key, value)| spot.key(key, value)));
        (0..256).step_by(16).take_while(|&x| lit.floor(x, 0).x > 0.0).last()
    };
    // 128 units below, half angles of 10, 20 and 30 degrees reach 22, 46 and 73 units.
    let found = [reach(&[]), reach(&[("angle", 40)]), reach(&[("_cone", 30), ("angle", 40)])];
    assert_eq!(found, [Some(16), Some(32), Some(64)]);
}

#[test]
fn faces_of_one_value_are_shaded_smooth_unless_they_are_drawn_otherwise() {
    let is_smooth = |top: &str, side: &str| {
        // The slope meets the top at 45 degrees.
        let block =
            Brush::cuboid([-64, -64, 0], [64, 64, 64], side).cut([[0, 0, 64], [0, 64, 64], [64, 0, 0]]);
        let block = block.painted(5, top).painted(6, side).painted(0, "stone");
        let source = room().brushes([block.painted(2, "stone").painted(3, "stone")]);
        let normals = LightOptions { preview: Some(Preview::Phong), ..LightOptions::default() };
        Coloured::new(&QUAKE_2, source, &normals).seen([-16, 0, 100], -DVec3::Z, 0).unwrap().x > 10.0
    };
    assert!(is_smooth("round", "round") && is_smooth("flowing", "flowing"));
    for (top, side) in [("stone", "stone"), ("round", "other"), ("round", "flowing"), ("lamp", "lamp")] {
        assert!(!is_smooth(top, side), "{top} {side}");
    }
}

#[test]
fn arghrads_keys_are_read_if_they_are_asked_for() {
    let arghrad =
        |source| Coloured::new(&QUAKE_2, source, &flags(&[("_bounce", "0"), ("_arghradcompat", "1")]));
    let dim = || lamp(room()).key("light", 200);
    is_about(arghrad(dim().key("_falloff", 2).key("_fade", 2)).floor(0, 0), [50.0; 3]);
    is_about(arghrad(dim().key("_distance", 256)).floor(0, 0), [100.0; 3]);
    is_about(direct(dim().key("_distance", 256)).floor(0, 0), [72.0; 3]);
    let slant = std::f64::consts::FRAC_1_SQRT_2;
    is_about(arghrad(dim().key("delay", 3).key("_angwait", 2)).floor(128, 0), [200.0 * slant; 3]);

    is_about(direct(yard().key("_sun_light", 80)).floor(0, 0), [80.0; 3]);
    is_about(arghrad(yard().key("_sun_light", 80)).floor(0, 0), [0.0; 3]);
    let [walls @ .., roof] = Brush::walls([-256, -256, 0], [256, 256, 256], "stone");
    let glowing = Source::default().brushes(walls).brushes([roof.painted(4, "glowsky")]);
    is_about(arghrad(glowing.key("_sun_light", 80).key("_surflightskyscale", 0)).floor(0, 0), [80.0; 3]);
}

#[test]
fn colour_goes_in_the_lighting_lump_with_decoupled_lightmaps_or_without() {
    let source = || lamp(room().key("_bounce", 0)).key("_color", "1 0.5 0");
    for (units_per_luxel, no_vanilla) in [(None, false), (Some(8.0), false), (Some(8.0), true)] {
        let colour = Destination { file: true, lump: true };
        let options = LightOptions { units_per_luxel, no_vanilla, colour, ..LightOptions::default() };
        let lit = Coloured::new(&QUAKE_2, source(), &options);
        is_about(lit.floor(0, 0), [172.0, 86.0, 0.0]);
        assert!(lit.baked.lit.is_none() && lit.bsp.light_lump(LightLump::Colours).is_none());
        assert!(lit.says("no .lit file") && lit.bsp.lighting.len() == 3 * lit.baked.luxels);
        let level = Level::new(&lit.bsp).unwrap();
        assert_eq!(level.has_decoupled_lightmaps(), units_per_luxel.is_some());
        assert!(level.surfaces().all(|surface| surface.vanilla_chart().is_none() == no_vanilla));
    }
}

#[test]
fn q2rtx_gets_normals_and_only_the_light_that_changes() {
    let source = lamp(panel("lamp")).point("light", [128, 0, 129]).key("style", 3);
    let lit = Coloured::new(&QUAKE_2, source, &flags(&[("_bounce", "0"), ("_q2rtx", "1")]));
    is_about(lit.floor(0, 0), [0.0; 3]);
    is_about(lit.seen([128, 0, 2], -DVec3::Z, 3).unwrap(), [172.0; 3]);

    let words = lit.bsp.light_lump(LightLump::Normals).unwrap().as_chunks::<4>().0;
    let (vectors, places) = words[1..].split_at(3 * u32::from_le_bytes(words[0]) as usize);
    let vector = |place| {
        glam::Vec3::from(vectors.as_chunks().0[u32::from_le_bytes(place) as usize].map(f32::from_le_bytes))
    };
    let mut corners = places.as_chunks::<3>().0.iter();
    for surface in Level::new(&lit.bsp).unwrap().surfaces() {
        let [across, down] = surface.projection().axes.map(|axis| glam::Vec3::from_slice(&axis));
        for _ in surface.corners() {
            assert_eq!(corners.next().unwrap().map(vector), [surface.plane().normal.as_vec3(), across, down]);
        }
    }
    assert!(corners.next().is_none());
}

#[test]
fn a_texture_that_is_not_found_is_named() {
    assert!(direct(panel("absent")).says("unable to find texture absent;"));
    assert!(direct(panel("lamp")).baked.diagnostics.is_empty());
}

#[test]
fn lighting_again_after_each_edit_gives_a_clean_bakes_light() {
    let edits = || {
        let shade = |texture| panel("lamp").entity("func_detail").brushes(awning(texture));
        [
            panel("lamp"),
            panel("dimlamp"),
            shade("stone"),
            shade("glass"),
            lamp(shade("glass")),
            panel("glowsky"),
        ]
    };
    for (extra, dirt) in [(1, "0"), (2, "1"), (4, "1")] {
        let options = LightOptions { extra: Some(extra), ..flags(&[("_dirt", dirt), ("_sunlight", "40")]) };
        let mut memory = LightMemory::default();
        for source in edits() {
            let (mut bsp, mut side) = compile(&QUAKE_2, source);
            side.entities = Some(Entity::parse_lump(&std::mem::take(&mut bsp.entities)).unwrap());
            let (level, bytes) = (with_wals(&bsp, side), bsp.write().unwrap());
            let clean = bake(&level, &options, &Silent).unwrap().lighting;
            for is_repeat in [false, true] {
                let cancel = &Default::default();
                let earlier = Rebake { memory: &mut memory, level_digest: &bytes, cancel, preview: None };
                let again = rebake(&level, &options, &Silent, earlier).unwrap().unwrap();
                assert!(again.baked.lighting == clean);
                assert_eq!(again.relit_faces == 0, is_repeat);
            }
        }
    }
}
