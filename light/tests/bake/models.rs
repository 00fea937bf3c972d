//! What brush entities, detail and special textures do with light.

use crate::rig::*;
use brushwork_testmaps::{Brush, Source};
use glam::DVec3;

fn awning_model() -> Source {
    lamp(room()).entity("func_wall").brushes(awning("stone"))
}

#[test]
fn a_model_casts_the_shadow_that_its_keys_say() {
    // Model 1 is an awning over a plinth of its own; model 2 is a tile beside the plinth.
    let shaded = |key| {
        let own = awning_model().key(key, 1).brushes([Brush::cuboid([-40, -8, 0], [-24, 8, 8], "stone")]);
        let lit = light(own.entity("func_wall").brushes([Brush::cuboid([24, -8, 0], [40, 8, 8], "stone")]));
        let top = |model, x| lit.seen(model, [x, 0, 20], -DVec3::Z, 0).x;
        [lit.floor(0, 0), top(1, -32), top(2, 32)].map(|light| light == 0.0)
    };
    assert_eq!(shaded("_nothing"), [false; 3]);
    assert_eq!(shaded("_shadow"), [true; 3]);
    assert_eq!(shaded("_selfshadow"), [false, true, false]);
    assert_eq!(shaded("_shadowworldonly"), [true, false, false]);
}

#[test]
fn detail_and_invisible_models_cast_shadows_as_asked() {
    let under = |class, texture, shadow: i32| {
        light(lamp(room()).entity(class).key("_shadow", shadow).brushes(awning(texture))).floor(0, 0)
    };
    assert_eq!([under("func_detail", "stone", 0), under("func_detail", "stone", -1)], [0.0, 86.0]);
    assert_eq!(
        [under("func_detail_illusionary", "stone", 0), under("func_detail_illusionary", "stone", 1)],
        [86.0, 0.0]
    );
    assert_eq!([under("func_wall", "skip", 0), under("func_wall", "skip", 1)], [86.0, 0.0]);
}

#[test]
fn a_switchable_shadow_moves_its_light_to_a_style() {
    let by_key = awning_model().key("_switchableshadow", 1);
    let switch = lamp(awning_model().key("targetname", "lid"))
        .key("_switchableshadow_target", "lid")
        .key("targetname", "on");
    for (source, key) in [(by_key, "switchshadstyle"), (switch, "style")] {
        let lit = light(source);
        assert_eq!([lit.floor(0, 0), lit.floor_colour(0, 0, 32).x, lit.floor(96, 0)], [0.0, 86.0, 63.0]);
        assert!(lit.bsp.parse_entities().unwrap().iter().any(|entity| entity.number(key) == Some(32.0)));
    }
}

#[test]
fn channels_choose_what_a_lamp_lights_and_what_stops_it() {
    let lit = |lights: i32, stopped_by: i32| {
        let model = room().entity("func_wall").brushes(awning("stone")).key("_object_channel_mask", 2);
        let lit =
            light(lamp(model).key("_light_channel_mask", lights).key("_shadow_channel_mask", stopped_by));
        [lit.floor(0, 0), lit.seen(1, [0, 0, 99], -DVec3::Z, 0).x]
    };
    assert_eq!(
        [lit(1, 1), lit(2, 2), lit(3, 1), lit(1, 2)],
        [[86.0, 0.0], [0.0, 122.0], [86.0, 122.0], [0.0, 0.0]]
    );
}

#[test]
fn a_fence_casts_a_cut_out_shadow() {
    let grate = [Brush::cuboid([-200.0, -200.0, 64.0], [200.0, 200.0, 64.5], "{grate")];
    let source =
        room().point("light", [3, 5, 200]).key("delay", 3).key("_anglescale", 0).entity("func_detail_fence");
    let lit = light(source.brushes(grate));
    let floor: Vec<_> =
        (-8..8).flat_map(|x| (-8..8).map(move |y| (x, y))).map(|(x, y)| lit.floor(16 * x, 16 * y)).collect();
    let count = |wanted| floor.iter().filter(|&&light| light == wanted).count();
    assert!(count(0.0) > 20 && count(150.0) > 20 && count(0.0) + count(150.0) == floor.len(), "{floor:?}");
}

#[test]
fn glass_colours_the_light_that_passes() {
    let pane = |key, alpha: f64| {
        lamp(room()).entity("func_wall").brushes(awning("*slime")).key("_shadow", 1).key(key, alpha)
    };
    let (thick, thin) = (
        light(pane("alpha", 0.9)).floor_colour(0, 0, 0),
        light(pane("_light_alpha", 0.0)).floor_colour(0, 0, 0),
    );
    assert!(thick.y > thick.z + 3.0 && thick.z >= 8.0 && thick.y < 50.0, "{thick}");
    assert_eq!(thin, DVec3::splat(86.0));
}

#[test]
fn water_is_lit_from_both_sides_and_casts_no_shadow() {
    let lit = light(lamp(room().brushes([Brush::cuboid([-256, -256, 0], [256, 256, 64], "*water")])));
    let surface = |z, direction| lit.seen(0, [0, 0, z], direction, 0).x;
    assert_eq!([lit.floor(0, 0), surface(99, -DVec3::Z), surface(9, DVec3::Z)], [86.0, 118.0, 117.0]);
}

#[test]
fn each_side_of_a_mirrored_face_is_lit_on_its_own() {
    let screen =
        || lamp(room()).entity("func_detail_illusionary").key("_mirrorinside", 1).brushes(awning("stone"));
    let sides = |lit: Lit| [lit.seen(0, [0, 0, 99], -DVec3::Z, 0).x, lit.seen(0, [0, 0, 68], DVec3::Z, 0).x];
    assert_eq!(sides(light(screen())), [122.0, 0.0]);
    assert_eq!(sides(light(screen().key("_light_twosided", 1))), [122.0, 121.0]);
}

#[test]
fn models_and_groups_have_their_own_floors_and_ceilings() {
    for (class, model) in [("func_wall", 1), ("func_detail", 0)] {
        let sides = |keys: &[(&str, &str)]| {
            let source = lamp(room()).key("_color", "1 0.5 0").entity(class).brushes(awning("stone"));
            let lit = light(keys.iter().fold(source, |source, (key, value)| source.key(key, value)));
            [lit.seen(model, [0, 0, 99], -DVec3::Z, 0), lit.seen(model, [0, 0, 9], DVec3::Z, 0)]
                .map(|side| [side.x, side.z])
        };
        assert_eq!(sides(&[("_minlight", "60"), ("_mincolor", "0 0 1")]), [[122.0, 30.0], [0.0, 30.0]]);
        assert_eq!(sides(&[("_minlight", "60"), ("_minlight_exclude", "stone")]), [[122.0, 0.0], [0.0; 2]]);
        assert_eq!(sides(&[("_minlight", "60"), ("_lightignore", "1")]), [[30.0; 2]; 2]);
        assert_eq!(sides(&[("_maxlight", "50"), ("_lightcolorscale", "0")]), [[50.0; 2], [0.0; 2]]);
    }
}

#[test]
fn the_buried_side_of_a_door_takes_the_light_at_its_middle() {
    let door =
        || lamp(room()).entity("func_door").brushes([Brush::cuboid([-16, -16, 0], [16, 16, 2], "stone")]);
    let underside = |source| light(source).seen(1, [0, 0, -9], DVec3::Z, 0).x;
    assert_eq!([underside(door()), underside(door().key("_autominlight", -1))], [43.0, 0.0]);
    assert_eq!(
        underside(
            door()
                .key("_autominlight_target", "here")
                .point("info_null", [0, 0, 109])
                .key("targetname", "here")
        ),
        70.0
    );
}

#[test]
fn the_buried_part_of_a_side_takes_the_light_of_its_visible_part() {
    // With the lower lintel most of its luxels are buried, and only those at the frame take that light.
    for (lintel, farthest) in [(136, 60), (120, 48)] {
        let frame = [([-256, 0], [-40, 256]), ([40, 0], [256, 256]), ([-40, lintel], [40, 256])].map(
            |([south, bottom], [north, top])| Brush::cuboid([-8, south, bottom], [8, north, top], "stone"),
        );
        let slab = Brush::cuboid([-4, -64, 0], [4, 64, 128], "stone");
        let door = room().brushes(frame).entity("func_door").brushes([slab]);
        let lit = light(door.point("light", [64, 0, 64]).key("delay", 3).key("_anglescale", 0));
        for y in [0, 40, farthest] {
            let sides = [lit.seen(1, [-99, y, 64], DVec3::X, 0).x, lit.seen(1, [99, y, 64], -DVec3::X, 0).x];
            assert_eq!(sides, [0.0, 150.0], "at y = {y}");
        }
    }
}

#[test]
fn a_side_that_is_deep_in_a_shaft_takes_the_light_of_the_model() {
    let lift = room().entity("func_plat").brushes([Brush::cuboid([-16, -16, -128], [16, 16, 16], "stone")]);
    let lit = light(lift.point("light", [64, 0, 8]).key("delay", 3).key("_anglescale", 0));
    let [top, bottom] = [8, -120].map(|z| lit.seen(1, [-99, 0, z], DVec3::X, 0).x);
    assert_eq!([top, bottom], [0.0, 75.0]);
}

#[test]
fn a_model_whose_middle_is_hidden_takes_the_light_around_it() {
    let lift = |bottom: i32| {
        lamp(room()).entity("func_plat").brushes([Brush::cuboid([-16, -16, bottom], [16, 16, 8], "stone")])
    };
    for source in [lift(-64), lift(-2).key("_shadow", 1)] {
        near(light(source).seen(1, [0, 0, -99], DVec3::Z, 0).x, 42.0, 6.0);
    }
}

#[test]
fn a_model_may_shade_both_itself_and_the_world() {
    let plinth = [Brush::cuboid([-40, -8, 0], [-24, 8, 8], "stone")];
    let lit = light(awning_model().brushes(plinth).key("_shadowself", 1).key("_shadowworldonly", 1));
    assert_eq!([lit.floor(0, 0), lit.seen(1, [-32, 0, 20], -DVec3::Z, 0).x], [0.0; 2]);
}
