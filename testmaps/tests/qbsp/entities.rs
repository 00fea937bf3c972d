//! What becomes of an entity's keys.

use super::*;
use brushwork_testmaps::compile_text;

/// A value as the BSP has it, and the codes of the warnings, which must all name the key's line.
fn stored(key: &str, value: &str) -> brushwork_common::Result<(String, Vec<String>)> {
    let map = occupied(room()).point("info_notnull", [0, 0, 64]).key(key, value).to_string();
    let line = map.lines().count() as u32 - 1;
    let compiled = compile_text(&map, &Options::default())
        .inspect_err(|error| assert_eq!(error.line, Some(line), "{error}"))?;
    assert!(compiled.diagnostics.iter().all(|warning| warning.line == Some(line)), "{key}");
    let entity = compiled.bsp.parse_entities().unwrap().pop().unwrap();
    let codes = compiled.diagnostics.into_iter().map(|warning| warning.code).collect();
    Ok((entity.get(key).map_or("(none)".into(), |value| value.to_string()), codes))
}

#[test]
fn text_is_mended_only_where_an_engine_would_reject_or_garble_it() {
    let (long, longest) = ("x".repeat(1100), "x".repeat(1023));
    let angle = format!("90.{}", "0".repeat(40));
    let cases = [
        ("message", r"café\n\bred\b a\\b", r"café\n\bred\b a\\b", false),
        ("message", r"see\nreadme.cfg", r"see\nreadme.cfg", false),
        ("message", &longest, &longest, false),
        ("message", r#"say \"hi\" now"#, "say 'hi' now", true),
        ("message", "} this way", " } this way", true),
        ("message", "a\0b", "ab", true),
        ("message", r"up\down\", r"up\\down\\", false),
        ("noise", r"world\bell.wav", "world/bell.wav", true),
        ("mdl", r"progs\\new.MDL", "progs/new.MDL", true),
        ("sky", r"env\night_", "env/night_", true),
        ("_notes", &long, &longest, true),
        ("angle", &angle, "90", false),
    ];
    for (key, written, wanted, warns) in cases {
        let (value, codes) = stored(key, written).unwrap();
        assert_eq!((&*value, codes == ["entity-text"]), (wanted, warns), "{written}");
    }
    assert!(stored("message", &long).is_err() && stored(&"k".repeat(256), "1").is_err());
}

#[test]
fn bytes_in_any_encoding_reach_the_bsp_unchanged() {
    let pair = b"\"message\" \"caf\xe9 \xc3\xa9 \x8d\"\n";
    let text = [b"{\n", &pair[..], &occupied(room()).to_string().as_bytes()[2..]].concat();
    assert!(compile_text(text, &Options::default()).unwrap().bsp.entities[2..].starts_with(pair));
}

#[test]
fn no_folder_of_the_mappers_reaches_the_bsp() {
    assert_eq!(stored("_tb_def", "external:/home/ann/a.fgd").unwrap(), ("(none)".into(), vec![]));
    assert_eq!(
        stored("mdl", r"C:\Users\ann\urn.mdl").unwrap(),
        ("urn.mdl".into(), vec!["entity-text".into()])
    );
    let map = occupied(room()).entity("misc_external_map").key("_external_map", "ann/part.map");
    let map = map.key("_external_map_classname", "func_wall").to_string();
    let folder = Folder::new()
        .with("a.map", map)
        .with("ann/part.map", Source::default().brushes([block("brick")]).to_string());
    let compiled = folder.compile("a.map").unwrap();
    assert!(!compiled.bsp.entities.contains(&b'/') && compiled.diagnostics.is_empty());
}

#[test]
fn a_number_is_stored_as_it_was_meant_or_refused_with_its_line() {
    let meant = [
        ("origin", "8,5 -16,25 64", "8.5 -16.25 64"),
        ("origin", "8, 16, 64", "8 16 64"),
        ("origin", "8,16,64", "8 16 64"),
        ("origin", " 8  16\t64", "8 16 64"),
        ("origin", "8.0 16 64 ", "8.0 16 64 "),
        ("origin", "8 16 64 0", "8 16 64"),
        ("wait", "0,5", "0.5"),
        ("wait", "soon, or never", "soon, or never"),
        ("_nofill", "1;", "1"),
    ];
    for (key, written, wanted) in meant {
        assert_eq!(stored(key, written).unwrap().0, wanted, "{written}");
    }
    for value in ["nan 0 64", "8 inf 64", "1,000 0 64", "8 1O 64", "8,16 64"] {
        assert!(stored("origin", value).is_err(), "{value}");
    }
    for key in ["_hulls", "_chop_order", "_mirrorinside", "_litwater", "_external_map_scale", "_omitbrushes"]
    {
        assert!(stored(key, "nan").is_err() && stored(key, "2OO").is_err(), "{key}");
    }
}

#[test]
fn a_key_changes_what_is_built_on_every_kind_of_entity_or_gets_a_warning() {
    let classes = [
        "func_group",
        "func_detail",
        "func_detail_wall",
        "func_detail_fence",
        "func_detail_illusionary",
        "func_illusionary_visblocker",
        "func_wall",
    ];
    let keys = [
        ("_mirrorinside", "1", "0"),
        ("_noclipfaces", "1", "0"),
        ("_hulls", "2", "0"),
        ("_omitbrushes", "1", "0"),
        ("_external_map", "b.map", ""),
    ];
    let pair = |texture| [block(texture), Brush::cuboid([64, 0, 0], [128, 64, 64], texture)];
    for (class, texture) in classes.into_iter().flat_map(|class| [(class, "brick"), (class, "*water")]) {
        for (key, on, off) in keys {
            let imported = Folder::new().with("b.map", Source::default().brushes(pair(texture)).to_string());
            let build = |value: &str, external: bool| {
                let map = if external {
                    let file = imported.0.path().join("b.map");
                    occupied(room())
                        .entity("misc_external_map")
                        .key("_external_map", file.display())
                        .key("_external_map_classname", class)
                } else {
                    occupied(room()).entity(class).brushes(pair(texture))
                };
                let mut compiled = map.key(key, value).compile();
                compiled.bsp.entities.clear();
                compiled
            };
            for external in [false, true] {
                if external && key == "_external_map" {
                    continue;
                }
                let (with, without) = (build(on, external), build(off, external));
                let warned = warnings(&with).iter().any(|warning| warning.0 == "idle-key");
                assert_ne!(
                    with.bsp != without.bsp,
                    warned,
                    "{key} on {class} of {texture}, external: {external}"
                );
                assert_eq!(warnings(&without), []);
            }
        }
    }
    assert_eq!(stored("_hulls", "2").unwrap().1, ["idle-key"]);
}
