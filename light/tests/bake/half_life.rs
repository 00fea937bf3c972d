//! Half-Life's light, by ericw-tools' laws and by Valve's; and Hexen II's, which is Quake's.

use crate::game_rig::*;
use crate::rig::{self, awning, lamp, room, yard};
use brushwork_common::files::rad;
use brushwork_common::game::{HALF_LIFE, HEXEN_2};
use brushwork_common::{Level, Silent};
use brushwork_light::{LightOptions, bake, reads, without_idle_keys};
use brushwork_testmaps::{Brush, Source};
use glam::DVec3;

fn direct(source: Source) -> Coloured {
    Coloured::new(&HALF_LIFE, source, &flags(&[("_bounce", "0")]))
}

/// What Valve's tools store for the light that arrives: twice that, under a gamma of 2.
fn stored(light: f64) -> f64 {
    (2.0 * light / 255.0).sqrt() * 255.0
}

/// What their lamp gives at 128 units, if its brightest channel is 200.
const LAMP: f64 = 200.0 * 200.0 * 200.0 / 10.0 / (128.0 * 128.0);

#[test]
fn hexen_2_is_lit_as_quake_is() {
    let source = || lamp(room()).key("_color", "1 0.5 0");
    let (quake, hexen) = (rig::light(source()), Coloured::new(&HEXEN_2, source(), &LightOptions::default()));
    assert!(hexen.bsp.game == &HEXEN_2 && hexen.baked.lit.is_some());
    assert!(hexen.bsp.lighting == quake.bsp.lighting && hexen.baked.lit == quake.baked.lit);
}

#[test]
fn a_map_for_ericw_tools_keeps_their_laws_and_gets_colour_in_its_bsp() {
    let coloured = || lamp(room()).key("_light", "255 128 0 300");
    let by_flag = Coloured::new(&HALF_LIFE, coloured(), &flags(&[("_valvelight", "0")]));
    for lit in
        [direct(lamp(room()).key("light", "255 128 0 300")), direct(coloured().key("delay", 0)), by_flag]
    {
        is_about(lit.floor(0, 0), [86.0, 43.0, 0.0]);
        assert!(lit.baked.lit.is_none() && lit.baked.diagnostics.is_empty());
    }
    let files_only = LightOptions { files_only: true, ..LightOptions::default() };
    let error = bake(&Level::new(&direct(coloured()).bsp).unwrap(), &files_only, &Silent).unwrap_err();
    assert!(error.message.contains("has no .lit file"), "{error}");
}

#[test]
fn valves_lamps_fade_with_the_square_of_distance() {
    let lit = direct(lamp(room()).key("_light", "255 128 0 200"));
    is_about(lit.floor(0, 0), [stored(LAMP), stored(LAMP * 128.0 / 255.0), 0.0]);
    is_about(lit.floor(128, 0).with_y(0.0), [stored(LAMP / 8f64.sqrt()), 0.0, 0.0]);
    assert!(lit.says("lit as by Valve's tools"));
    for value in ["200", "200 200 200"] {
        is_about(direct(lamp(room()).key("_light", value).key("light", 9)).floor(0, 0), [stored(LAMP); 3]);
    }
    is_about(direct(lamp(room()).key("_light", 200).key("_fade", 4)).floor(0, 0), [stored(LAMP / 4.0); 3]);
    is_about(
        direct(lamp(room()).key("_light", 20).key("_falloff", 1)).floor(0, 0),
        [stored(800.0 / 128.0); 3],
    );
    let bounced = Coloured::new(&HALF_LIFE, lamp(room()).key("_light", 200), &LightOptions::default());
    assert!(bounced.floor(0, 0).x > stored(LAMP) + 2.0);
}

#[test]
fn valves_spotlights_are_aimed_by_angles_and_have_two_cones() {
    let spot =
        || room().point("light_spot", [0, 0, 129]).key("_light", 200).key("_cone", 20).key("_cone2", 40);
    for (key, value) in [("pitch", "-90"), ("angles", "-90 0 0"), ("angle", "-2")] {
        let lit = direct(spot().key(key, value));
        is_about(lit.floor(0, 0), [stored(LAMP); 3]);
        let bare = direct(lamp(room()).key("_light", 200));
        let share = |x| (lit.floor(x, 0).x / bare.floor(x, 0).x).powi(2);
        assert!(share(32) > 0.97 && (0.3..0.6).contains(&share(80)) && share(112) == 0.0, "{key}");
    }
    let north = direct(spot().key("angles", "0 90 0"));
    assert!(north.seen([0, 0, 128], DVec3::Y, 0).is_some_and(|light| light.x > 50.0));
    is_about(north.floor(0, 0), [0.0; 3]);
}

#[test]
fn one_light_environment_is_the_sun_and_the_sky() {
    let sun = |source: Source| {
        source.point("light_environment", [0, 0, 200]).key("_light", "255 0 0 40").key("pitch", -90)
    };
    let lit = direct(sun(rig::plain()).key("_diffuse_light", "0 0 255 80"));
    assert!((lit.floor(0, 0) - DVec3::new(stored(40.0), 0.0, stored(10.0))).abs().max_element() < 2.5);
    assert!(direct(sun(sun(yard()))).bsp.lighting == direct(sun(yard())).bsp.lighting);
    is_about(direct(sun(room())).floor(0, 0), [0.0; 3]);
}

#[test]
fn textures_glow_by_a_rad_file_a_list_or_an_entity() {
    let fixture = Brush::cuboid([8, 8, 130], [24, 24, 138], "stone").painted(4, "brick");
    let source = || room().entity("func_detail").brushes([fixture.clone()]);
    let with_file = |source, text: &str| {
        let options = LightOptions {
            surface_lights: rad::read(text.as_bytes()).unwrap(),
            ..flags(&[("_bounce", "0")])
        };
        Coloured::new(&HALF_LIFE, source, &options)
    };
    let listed = || source().point("info_texlights", [0, 0, 8]).key("BRICK", "255 0 0 20000");
    let by_entity =
        source().point("light_surface", [0, 0, 8]).key("_tex", "brick").key("_light", "255 0 0 20000");
    for lit in [
        with_file(source(), "brick 0 255 0 99\nabsent 9\nbrick 255 0 0 20000"),
        with_file(listed(), "brick 0 255 0 9999"),
        direct(listed()),
        direct(by_entity),
    ] {
        is_about(lit.floor(16, 16), [stored(0.1 * 20000.0 * 256.0 / (128.0 * 128.0)), 0.0, 0.0]);
    }
}

#[test]
fn valves_brush_entities_have_their_own_keys() {
    let awning = || lamp(room()).key("_light", 200).entity("func_wall").brushes(awning("stone"));
    is_about(direct(awning()).floor(0, 0), [stored(LAMP); 3]);
    is_about(direct(awning().key("zhlt_lightflags", 2)).floor(0, 0), [0.0; 3]);
    let dark = |key, value| direct(lamp(room().key(key, value)).key("_light", 0)).floor(0, 0);
    is_about(dark("_minlight", 0.25), [stored(16.0); 3]);
    is_about(dark("light", 20.0), [0.0; 3]);
}

#[test]
fn a_build_keeps_every_key_that_these_laws_read() {
    let spot = yard().point("light_spot", [0, 0, 129]).key("_light", 200).key("pitch", -70).key("_cone2", 50);
    let wall = spot.key("_fade", 2).entity("func_wall").brushes(awning("brick")).key("zhlt_lightflags", 2);
    let (bsp, mut side) = compile(&HALF_LIFE, wall.point("info_texlights", [0, 0, 8]).key("brick", 900));
    let light = |side| bake(&with_wals(&bsp, side), &LightOptions::default(), &Silent).unwrap().lighting;
    let whole = light(side.clone());
    let entities = bsp.parse_entities().unwrap();
    let read = entities.iter().zip(reads(&entities)).filter(|&(_, is_read)| is_read);
    side.entities = Some(read.map(|(entity, _)| without_idle_keys(entity)).collect());
    assert!(light(side) == whole);
}
