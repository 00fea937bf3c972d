//! Styles, edits to the entities, warnings, refusals, and the reference page.

use crate::rig::*;
use brushwork_common::Entity;
use brushwork_common::level::SideData;
use brushwork_common::light_keys::{KeyScope, LightKey};
use brushwork_light::{LightOptions, assign_styles, reads};
use std::fmt::Write;

#[test]
fn switchable_lights_share_a_style_for_each_name() {
    let named = |source, name| lamp(source).key("targetname", name);
    let source = named(named(named(room().key("_compilerstyle_start", 40), "a").key("style", 5), "b"), "a");
    let lit = light(source.clone());
    assert_eq!([40, 41, 5].map(|style| lit.floor_colour(0, 0, style).x), [172.0, 86.0, 0.0]);

    let mut entities = compile(source).0.parse_entities().unwrap();
    assert_eq!(assign_styles(&mut entities, &LightOptions::default()), Ok(2));
    assert_eq!(entities, lit.baked.entities);
}

#[test]
fn too_many_switchable_names_are_refused() {
    let source = (0..33).fold(room(), |source, name| lamp(source).key("targetname", name));
    assert!(try_light(source, |_| {}).err().unwrap().message.contains("room for 32 names"));
}

#[test]
fn a_face_keeps_its_four_brightest_styles() {
    let lit = light(
        [3, 1, 6, 2, 5, 4]
            .into_iter()
            .fold(room(), |source, n| lamp(source).key("style", n).key("light", 200 + 20 * n)),
    );
    assert_eq!(
        [6, 5, 4, 3, 2, 1].map(|style| lit.floor_colour(0, 0, style).x),
        [96.0, 86.0, 76.0, 66.0, 0.0, 0.0]
    );
    assert!(lit.warns("over 4 styles"));
}

#[test]
fn odd_keys_are_lit_as_ericw_tools_does_and_warned_of() {
    for (key, value, floor, warning) in [
        ("delay", "9", 0.0, "unknown delay 9"),
        ("target", "nobody", 86.0, "the light at (0 0 129) targets \"nobody\""),
        ("style", "999", 0.0, "style 999"),
        ("_surface", "absent", 0.0, "absent, which no face has"),
        ("_lightmap_scale", "4", 86.0, "_lightmap_scale"),
    ] {
        let lit = light(lamp(room()).key(key, value));
        assert!(lit.floor(0, 0) == floor && lit.warns(warning), "{key}: {:?}", lit.baked.diagnostics);
    }
    assert_eq!(light(lamp(room()).key("delay", "").key("wait", "x")).floor(0, 0), 86.0);
    assert_eq!(light(lamp(room()).key("_nostaticlight", 1)).floor(0, 0), 0.0);
}

#[test]
fn red_text_is_written_once() {
    let mut entities = light(room().key("message", "a\\bb\\bc\\n")).baked.entities;
    for _ in 0..2 {
        assert_eq!(entities[0].get("message").unwrap(), &b"a\xe2c\\n"[..]);
        assign_styles(&mut entities, &LightOptions::default()).unwrap();
    }
}

#[test]
fn only_lights_models_and_their_targets_are_read() {
    let lump = br#"{"classname" "worldspawn"} {"classname" "light_torch" "target" "A"} {"targetname" "a"}
        {"classname" "monster" "targetname" "b" "target" "b"} {"model" "*1" "_autominlight_target" "c"} {"targetname" "c"}"#;
    assert_eq!(reads(&Entity::parse_lump(lump).unwrap()), [true, true, true, false, true, true]);
}

#[test]
fn no_value_of_any_key_panics() {
    let tiny = brushwork_testmaps::Source::room([-40, -40, 0], [40, 40, 160]).brushes(awning("sky1"));
    let bsp = lamp(tiny).entity("func_wall").brushes(awning("lamp")).compile().bsp;
    let values = ["0", "1", "-1", "2", "1e30", "-1e30", "1e-30", "0 0 0", "1e9 -1e9 1e9", "", "lamp", "-"];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let (mut bsp, mut entities) = (bsp.clone(), bsp.parse_entities().unwrap());
        for (entity, scope) in
            [(0, KeyScope::World), (1, KeyScope::Light), (2, KeyScope::Model), (2, KeyScope::Brushes)]
        {
            // Many bounces or copies are merely slow.
            let keys =
                LightKey::all(scope).iter().filter(|key| !["_bounce", "_samples"].contains(&key.names[0]));
            for key in keys {
                if random.u8(..5) == 0 {
                    entities[entity].set(key.names[0], values[random.usize(..values.len())]);
                }
            }
        }
        entities[0].set("_bounce", random.u8(..3).to_string());
        bsp.entities = Entity::write_lump(&entities);
        match relight(&mut bsp, SideData::default(), &LightOptions::default()) {
            Ok(baked) => assert_eq!(baked.luxels, bsp.lighting.len()),
            Err(error) => assert!(error.entity.is_some(), "{error}"),
        }
    }
}

#[test]
fn too_many_luxels_or_grid_points_are_refused() {
    let error = try_light(room(), |options| options.units_per_luxel = Some(0.01)).err().unwrap();
    assert!(error.message.contains("over 1024 luxels wide"), "{error}");
    let vast = brushwork_testmaps::Source::room([-2000, -2000, 0], [2000, 2000, 256]);
    let error = try_light(vast.clone(), |options| options.units_per_luxel = Some(0.3)).err().unwrap();
    assert!(error.message.contains("luxels, and the limit is 134217728"), "{error}");
    let error = try_light(vast.key("_lightgrid", 1).key("_lightgrid_dist", "1 1 1"), |_| {}).err().unwrap();
    assert!(error.message.contains("4096000000 points, and the limit is 134217728"), "{error}");
}

/// Set `BRUSHWORK_RENEW=1` to write the tables.
#[test]
fn the_manual_lists_every_key_with_its_default() {
    let mut tables = String::new();
    for (scope, title) in [
        (KeyScope::World, "Worldspawn"),
        (KeyScope::Flags, "Worldspawn: quality and output"),
        (KeyScope::Light, "Lights"),
        (KeyScope::Model, "Brush entities"),
        (KeyScope::Brushes, "Brush entities, groups and detail"),
        (KeyScope::Game, "Worldspawn: other games"),
        (KeyScope::Valve, "Maps for Valve's tools"),
        (KeyScope::Arghrad, "Lights under `-arghradcompat`"),
    ] {
        write!(tables, "\n### {title}\n\n| Key | Default | Meaning |\n|---|---|---|\n").unwrap();
        for key in LightKey::all(scope) {
            writeln!(tables, "| `{}` | {} | {} |", key.names.join("`, `"), key.default, key.help).unwrap();
        }
    }
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/lighting.md");
    let page = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    let (text, old_tables) = page.split_at(page.find("\n### Worldspawn").unwrap());
    if std::env::var_os("BRUSHWORK_RENEW").is_some() {
        std::fs::write(path, text.to_owned() + &tables).unwrap();
    } else {
        assert!(old_tables == tables, "docs/lighting.md is stale; run this test with BRUSHWORK_RENEW=1");
    }
}
