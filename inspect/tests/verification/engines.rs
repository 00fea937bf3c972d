//! Which engines load a map. Each ceiling here is from the engine's source.

use crate::level::{build, checked, edit_entities, kinds, level};
use brushwork_common::bsp::LightLump;
use brushwork_common::files::lit;
use brushwork_common::{Bsp, Entity};
use brushwork_inspect::{Check, CheckOptions, engines_of};
use brushwork_testmaps::{Brush, Source};

const ORIGINALS: [&str; 2] = ["WinQuake", "QuakeWorld"];
const WITHOUT_BSPX: [&str; 6] = ["WinQuake", "QuakeWorld", "QuakeSpasm", "Ironwail", "DarkPlaces", "vkQuake"];

fn refusing(check: &Check) -> Vec<&str> {
    check.engines.iter().filter(|engine| !engine.loads).map(|engine| engine.name).collect()
}

fn plain(bsp: &Bsp) -> Check {
    checked(bsp, None, CheckOptions::default())
}

/// The level with more entities, each given as its keys.
fn with<'a>(base: &Bsp, added: impl IntoIterator<Item = &'a [(&'a str, &'a str)]>) -> Check {
    let mut bsp = base.clone();
    edit_entities(&mut bsp, |entities| {
        for keys in added {
            let mut entity = Entity::default();
            entity.set("origin", "0 0 100");
            keys.iter().for_each(|&(key, value)| entity.set(key, value));
            entities.push(entity);
        }
    });
    plain(&bsp)
}

#[test]
fn old_protocols_wrap_what_stands_past_4096() {
    let room = |from: i32, to: i32, height: i32| {
        let source =
            Source::room([from, 0, 0], [to, 128, height]).point("info_player_start", [from + 64, 64, 24]);
        plain(&source.compile().bsp)
    };
    let wrapping = ["WinQuake", "QuakeWorld", "QuakeSpasm"];
    assert_eq!(refusing(&room(6000, 6256, 128)), wrapping);
    assert_eq!(refusing(&room(3900, 4200, 128)), wrapping, "the player can walk there");
    assert_eq!(refusing(&room(3900, 4096, 4200)), [""; 0], "only walls and ceiling are so far out");
}

#[test]
fn static_entities_are_counted_in_the_mode_that_has_most() {
    let base = build(&level([]));
    let torch = [("classname", "light_torch_small_walltorch")];
    assert_eq!(refusing(&with(&base, [&torch[..]; 128])), [""; 0]);
    assert_eq!(refusing(&with(&base, [&torch[..]; 129])), ORIGINALS);
    let [alone, together] = ["2048", "1792"].map(|flags| [torch[0], ("spawnflags", flags)]);
    assert_eq!(refusing(&with(&base, [&alone[..], &together[..]].repeat(100))), [""; 0]);
}

#[test]
fn a_joining_client_is_told_of_every_item_in_one_message() {
    let check = with(&build(&level([])), [&[("classname", "item_shells")][..]; 510]);
    assert_eq!(refusing(&check), ["WinQuake"]);
    assert!(check.engines[0].reasons[0].starts_with("signon bytes"));
}

#[test]
fn the_game_s_own_models_and_slot_0_leave_room_for_228_brush_entities() {
    let walls = |count: i32| {
        let mut source = Source::room([0, 0, 0], [2048, 128, 128]).point("info_player_start", [64, 64, 24]);
        for at in 0..count {
            source = source.entity("func_wall").brushes([Brush::cuboid(
                [8 * at, 0, 8],
                [8 * at + 4, 4, 12],
                "metal",
            )]);
        }
        source
    };
    assert_eq!(refusing(&plain(&walls(228).compile().bsp)), [""; 0]);
    assert_eq!(refusing(&plain(&walls(229).compile().bsp)), ORIGINALS);
    let with_armour = walls(228).point("item_armor1", [512, 64, 0]);
    assert_eq!(refusing(&plain(&with_armour.compile().bsp)), ORIGINALS);
}

#[test]
fn each_engine_has_its_own_rules_for_text() {
    let base = build(&level([]));
    let [long_angle, long_value] = [32, 1024].map(|length| "0".repeat(length));
    let reading: [(&str, &str, &[&str]); 7] = [
        ("angle", &long_angle[1..], engines_of(Default::default())),
        ("angle", &long_angle, &["DarkPlaces", "FTE"]),
        ("message", &long_value, &["DarkPlaces", "vkQuake"]),
        ("wad", &long_value, &["QuakeSpasm", "Ironwail", "DarkPlaces", "vkQuake"]),
        ("message", r#"a \"big\" bell"#, &["DarkPlaces", "FTE"]),
        ("message", "} this way", &[]),
        ("message", r"up\", &["WinQuake", "QuakeWorld", "QuakeSpasm", "Ironwail", "vkQuake", "QSS", "FTE"]),
    ];
    for (key, value, engines) in reading {
        let check = with(&base, [&[("classname", "info_notnull"), (key, value)][..]]);
        let loading: Vec<_> =
            check.engines.iter().filter(|engine| engine.loads).map(|engine| engine.name).collect();
        assert_eq!(loading, engines, "{key} {value}");
    }
}

#[test]
fn light_that_most_engines_cannot_read_is_told() {
    let good = build(&level([]));
    let mut coloured = good.clone();
    coloured.set_bspx_lump(LightLump::Colours.name(), Some(good.lighting.repeat(3)));
    assert_eq!(plain(&coloured).findings, []);
    coloured.lighting.clear();
    assert_eq!(refusing(&plain(&coloured)), WITHOUT_BSPX);
    assert_eq!(kinds(&plain(&coloured).findings), ["unread-light"]);

    let file = lit::write_hdr(&vec![[0; 4]; good.lighting.len()]);
    let check = checked(&good, None, CheckOptions { lit_file: Some(&file), ..CheckOptions::default() });
    assert_eq!(refusing(&check), WITHOUT_BSPX[2..]);
    assert_eq!(kinds(&check.findings), ["unread-light"]);
}
