//! Each key acts or is warned of on each kind of entity, and each value is read as meant or refused.

use crate::rig::*;
use brushwork_common::Entity;
use brushwork_common::light_keys::{KeyScope, LightKey, review_group};
use brushwork_light::{LightOptions, Quality};
use brushwork_testmaps::Brush;
use glam::{DVec3, dvec3};

const MODELS: [&str; 3] = ["func_wall", "func_door", "func_illusionary"];
const GROUPS: [&str; 4] = ["func_group", "func_detail", "func_detail_wall", "func_detail_fence"];
const MIST: &str = "func_detail_illusionary";

/// What an awning shades: `-` nothing, `w` the world, `a` all, `s` all until it is switched. A warning that
/// names the key adds `!`.
fn shadow_of(class: &str, texture: Option<&str>, key: &str, value: i32) -> String {
    let tile = lamp(room()).entity("func_wall").brushes([Brush::cuboid([24, -8, 0], [40, 8, 8], "stone")]);
    let source = match texture {
        Some(texture) => tile.entity(class).brushes(awning(texture)),
        None => tile.point(class, [0, 0, 68]),
    };
    let lit = light(source.key(key, value));
    let shaded = (lit.floor(0, 0) == 0.0, lit.seen(1, [32, 0, 20], -DVec3::Z, 0).x == 0.0);
    let shadow = match shaded {
        (true, true) if lit.floor_colour(0, 0, 32).x > 0.0 => "s",
        (true, true) => "a",
        (true, false) => "w",
        (false, false) => "-",
        (false, true) => "?",
    };
    let mut warned = lit.warns(key);
    if GROUPS.contains(&class) || class == MIST {
        // light never sees such an entity, so qbsp asks this.
        let mut group = Entity::default();
        group.set(key, value.to_string());
        warned |=
            review_group(&group, texture != Some("skip")).unwrap().iter().any(|it| it.message.contains(key));
    }
    if texture.is_none() {
        assert!(lit.baked.entities.iter().all(|entity| entity.get("switchshadstyle").is_none()));
    }
    format!("{shadow}{}", if warned { "!" } else { "" })
}

#[test]
fn each_shadow_key_acts_or_is_warned_of_on_each_kind_of_entity() {
    let keys = [
        ("_shadow", 0),
        ("_shadow", 1),
        ("_shadow", -1),
        ("_shadowself", 1),
        ("_shadowworldonly", 1),
        ("_switchableshadow", 1),
    ];
    let kinds: [(&[&str], Option<&str>, &str); 7] = [
        (&MODELS, Some("stone"), "- a - - w s"),
        (&MODELS[..1], Some("skip"), "- a - - w s"),
        (&MODELS[..1], Some("clip"), "- -! - -! -! -!"),
        (&GROUPS, Some("stone"), "a a - a! a! a!"),
        (&[MIST], Some("stone"), "- a - -! -! -!"),
        (&["func_detail"], Some("skip"), "- -! - -! -! -!"),
        (&["misc_model"], None, "- -! - -! -! -!"),
    ];
    for (classes, texture, wanted) in kinds {
        for class in classes {
            let found = keys.map(|(key, value)| shadow_of(class, texture, key, value));
            assert_eq!(found.join(" "), wanted, "{class} of {texture:?}");
        }
    }
}

#[test]
fn each_key_for_faces_acts_on_each_kind_of_entity() {
    let keys = [
        ("_minlight", "200"),
        ("_maxlight", "20"),
        ("_lightcolorscale", "0"),
        ("_lightignore", "1"),
        ("_light_twosided", "1"),
        ("_light_alpha", "0.5"),
        ("_object_channel_mask", "2"),
        ("_dirt", "-1"),
        ("_bounce", "-1"),
        ("_phong_angle", "100"),
        ("_world_units_per_luxel", "8"),
    ];
    for class in MODELS[..1].iter().chain(&GROUPS).chain(&[MIST]) {
        let luxels = |key: &str, value: &str| {
            let world = room().key("_dirt", 1).key("_bounce", 1).key("_world_units_per_luxel", 32);
            let source = lamp(world).key("_color", "1 0.5 0").entity(class).brushes(awning("stone"));
            light_with(source.key("_shadow", 1).key(key, value), |options| options.quality = Quality::Fast)
                .baked
                .lit
        };
        let usual = luxels("_nothing", "1");
        for (key, value) in keys {
            assert!(luxels(key, value) != usual, "{key} on {class}");
        }
    }
}

#[test]
fn each_flag_acts_as_a_key_of_worldspawn() {
    let panel = [Brush::cuboid([-200, 16, 200], [48, 48, 210], "stone").painted(4, "lamp")];
    let base = yard().brushes(panel).key("_sunlight2", 50).key("_bounce", 1).key("_lightgrid", 1);
    let base = base.key("_lightgrid_dist", "128 128 128");
    let result = |key: &str, value: &str| {
        let source = lamp(lamp(base.clone().key(key, value)).key("_surface", "lamp")).key("style", 1);
        let baked = light(source).baked;
        (baked.lighting, baked.lit, baked.lux)
    };
    let usual = result("_nothing", "1");
    for key in LightKey::all(KeyScope::Flags) {
        let value = match key.names[0] {
            "_gate" | "_sunsamples" | "_surflight_subdivide" | "_world_units_per_luxel" => "32",
            "_emissivequality" => "medium",
            "_lightgrid" => "0",
            "_lightgrid_format" => "lightgrids",
            "_lightmap_scale" | "_lmshift" => "8",
            "_lightgrid_dist" => "99 99 99",
            _ => "1",
        };
        assert!(result(key.names[0], value) != usual, "{}", key.names[0]);
    }
    assert!(light(room().key("_lit", 1).key("_extra", 1)).warns("options with _lit, _extra"));
    assert!(light(room().key("_fast", 1)).warns("_fast on worldspawn has no effect"));
}

#[test]
fn an_option_overrules_the_key_that_qbsp_has_copied_to_faces() {
    let overruled = |key: &str, value: &str| {
        let world = room().key("_minlight", 60).key("_maxlight", 70);
        light_with(lamp(world), |options| options.world_keys.push((key.into(), value.into())))
    };
    assert_eq!(
        [overruled("minlight", "20").floor(240, 240), overruled("maxlight", "80").floor(0, 0)],
        [10.0, 80.0]
    );
    let coarse = |options: &mut LightOptions| options.units_per_luxel = Some(32.0);
    let with_key = light_with(lamp(room().key("_world_units_per_luxel", 4)), coarse);
    assert_eq!(with_key.baked.luxels, light_with(lamp(room()), coarse).baked.luxels);
}

#[test]
fn a_plain_slip_is_read_as_it_was_meant() {
    assert_eq!(light(lamp(room().key("_range", "0,75"))).floor(0, 0), 129.0);
    assert_eq!(light(lamp(room()).key("_color", "1,0 0,5 0")).floor_colour(0, 0, 0), dvec3(86.0, 43.0, 0.0));
    assert_eq!(light(lamp(room()).key("light", "328;")).floor(0, 0), 100.0);

    // Finished maps hold these.
    let lit = light(lamp(room()).key("light", "a").key("style", "2s"));
    assert_eq!(lit.floor_colour(0, 0, 2).x, 86.0);
    assert!(lit.warns("\"a\" is not a number") && lit.warns("\"2s\" is read as 2"));
    assert!(light(lamp(room().key("_gamma", 0))).warns("held to the range of 0.01 to 100"));
    assert!(light(lamp(room()).key("delay", "inverse2").key("mangle", "0 -90")).baked.diagnostics.is_empty());
}

#[test]
fn an_unclear_value_is_refused_with_its_entity() {
    for value in ["1,000", "2OO", "nan", "inf", "-inf", "1e99", "2k"] {
        let model = room().entity("func_wall").brushes(awning("stone"));
        let sources = [
            (room().key("_gamma", value), 0),
            (lamp(room()).key("light", value), 1),
            (model.key("alpha", value), 1),
        ];
        for (source, entity) in sources {
            let error = try_light(source, |_| {}).err().unwrap_or_else(|| panic!("{value} passes"));
            assert!(error.entity == Some(entity) && error.message.contains(value), "{error}");
        }
    }
    assert!(try_light(lamp(room()).key("light", "1 000"), |_| {}).is_err());
}

#[test]
fn every_copy_that_is_asked_for_is_made_or_the_light_is_refused() {
    let scattered = |samples: i32| lamp(room()).key("light", 10).key("_deviance", 8).key("_samples", samples);
    assert_eq!(light(scattered(5000)).baked.lamps, 5000);
    let error = try_light(scattered(2_000_000_000), |_| {}).err().unwrap();
    assert!(error.entity == Some(1) && error.message.contains("over 1048576 lights"), "{error}");
}
