//! Awkward maps: those that build as if they were clean, with a warning, or not at all.

use super::*;
use brushwork_common::ErrorKind;
use brushwork_testmaps::{compile_text, texture_seen};
use glam::dvec3;

fn built(text: &str) -> Compiled {
    compile_text(text, &Options::default()).unwrap()
}

fn with_block() -> String {
    occupied(room().brushes([block("brick")])).to_string()
}

/// An instance of another map, as a group.
fn importing(map: Source, file: &str) -> Source {
    map.entity("misc_external_map").key("_external_map", file).key("_external_map_classname", "func_group")
}

#[test]
fn the_way_a_map_is_arranged_changes_nothing() {
    let clean = with_block();
    let (world, start) = clean.split_at(clean.rfind("{\n\"classname").unwrap());
    let grouped = Source::default().entity("func_group").key("_tb_type", "_tb_layer").key("_tb_id", 1);
    let grouped = grouped.brushes(Brush::walls([-192, -192, 0], [192; 3], "stone"));
    let turned = importing(room(), "parts\\Block.map").key("_external_map_angles", "0 360 0");
    let variants = [
        clean.replace('\n', "\r\n"),
        clean.replace("brick", "BRICK"),
        clean.replace("\"origin\"", "\"origin\" \"9 9 9\"\n\"origin\""),
        [start, world].concat(),
        occupied(grouped.entity("func_group").brushes([block("brick")])).to_string(),
        occupied(turned).to_string(),
    ];
    for text in variants {
        let part = Source::default().brushes([block("brick")]).to_string();
        let folder = Folder::new().with("mes cartés/A B.MAP", &text).with("mes cartés/parts/block.map", part);
        let compiled = folder.compile("mes cartés/A B.MAP").unwrap();
        assert!(compiled.bsp == built(&clean).bsp && compiled.diagnostics.is_empty(), "{text}");
    }
}

#[test]
fn faulty_brushes_and_faces_are_left_out_with_a_warning() {
    let mut open = block("metal");
    open.faces.pop();
    let cases = [
        (room().text("{ //!\n}\n").brushes([block("brick")]), "invalid-brush"),
        (room().text(open.to_string().replace('{', "{ //!")).brushes([block("brick")]), "invalid-brush"),
        (
            room().text(
                block("brick").to_string().replace('}', "(0 0 0) (0 1 0) (0 0 1) brick 0 0 0 1 1 //!\n}"),
            ),
            "repeated-face",
        ),
        (
            room().text(
                block("brick").to_string().replace('}', "(0 0 0) (1 1 1) (2 2 2) brick 0 0 0 1 1 //!\n}"),
            ),
            "invalid-face",
        ),
    ];
    for (map, code) in cases {
        let text = occupied(map).to_string();
        let compiled = built(&text);
        assert_eq!(warnings(&compiled), [(code, line_of(&text, "//!"))]);
        assert!(compiled.bsp == built(&with_block()).bsp, "{text}");
    }
}

#[test]
fn a_broken_projection_becomes_the_default() {
    for alignment in
        ["0 0 0 0 0", "nan 0 0 1 1", "[ nan 0 0 0 ] [ 0 1 0 0 ] 0 1 1", "[ 0 1 0 0 ] [ 0 0 1 0 ] 0 0 1"]
    {
        let text = with_block().replacen("brick 0 0 0 1 1", &format!("brick {alignment}"), 1);
        let compiled = built(&text);
        assert_eq!(warnings(&compiled), [("texture-projection", line_of(&text, "brick"))]);
        assert!(compiled.bsp == built(&with_block()).bsp, "{alignment}");
    }
}

#[test]
fn the_first_face_decides_mixed_contents() {
    for (face, expected) in [(0, Contents::WATER), (5, Contents::SOLID)] {
        let compiled = occupied(room().brushes([block("brick").painted(face, "*water")])).compile();
        assert_eq!(compiled.bsp.hull(0, 0).contents_at(INSIDE), expected);
        assert!(matches!(warnings(&compiled)[..], [("mixed-contents", 1..)]));
    }
}

#[test]
fn maps_with_next_to_nothing_build() {
    let illusion = Source::default().entity("func_detail_illusionary").brushes([block("brick")]);
    for (map, texture) in
        [(Source::default(), ""), (occupied(Source::default()), ""), (illusion, "brick"), (room(), "stone")]
    {
        let bsp = Bsp::read(&map.compile().bsp.write().unwrap()).unwrap();
        assert_eq!(texture_seen(&bsp, 0, ABOVE, DOWN), texture);
        assert_eq!(contents(&bsp, 0, INSIDE), [Contents::EMPTY; 3]);
        assert_eq!(contents(&bsp, 0, DVec3::splat(300.0)), [Contents::EMPTY; 3], "nothing is filled");
    }
}

#[test]
fn a_hint_across_sky_keeps_the_sky() {
    let [walls @ .., ceiling] = Brush::walls([-192, -192, 0], [192; 3], "stone");
    let sky = (0..6).fold(ceiling, |brush, face| brush.painted(face, "sky1"));
    let hints = [[0, -192, 0], [-64, -64, 192]].map(|min| Brush::cuboid(min, [64, 192, 256], "hint"));
    let bsp = occupied(Source::default().brushes(walls).brushes([sky]).brushes(hints)).compile().bsp;
    for x in [-100.0, -32.0, 32.0, 100.0] {
        assert_eq!(texture_seen(&bsp, 0, ABOVE.with_x(x), -DOWN), "sky1");
    }
}

#[test]
fn a_skip_box_over_an_off_grid_brush_loses_no_face() {
    let leaning = block("brick").moved(|p| p + dvec3(0.013 * p.z + 0.37, 0.21 * p.x, 0.0));
    let cover = Brush::cuboid([-16, -16, 0], [96, 96, 32], "skip");
    let bsp = occupied(room().brushes([leaning, cover])).compile().bsp;
    for z in [32.1, 48.0, 63.9] {
        for way in [DVec3::X, DVec3::Y, DVec3::NEG_X, DVec3::NEG_Y] {
            assert_eq!(texture_seen(&bsp, 0, INSIDE.with_z(z) - way * 100.0, way), "brick");
        }
    }
}

#[test]
fn spikes_off_the_grid_leave_no_hole_and_no_phantom() {
    let base = [[0, 0, 0], [16, 0, 0], [16, 16, 0], [0, 16, 0]];
    let spike =
        (0..4).fold(block("metal"), |brush, side| brush.cut([base[side], [8, 8, 64], base[(side + 1) % 4]]));
    for nudge in [0.0004, 0.003, 0.02, 0.3] {
        let places =
            (0..9).map(|n| dvec3(f64::from(n % 3), f64::from(n / 3), 0.0) * (16.0 - nudge) + nudge / 3.0);
        let spikes = places.clone().map(|place| spike.clone().moved(|p| p + place));
        let bsp = occupied(room().brushes(spikes)).compile().bsp;
        for (place, x, y) in
            places.flat_map(|place| (0..25).map(move |n| (place, n % 5 * 3 + 2, n / 5 * 3 + 2)))
        {
            let height = 64 - 8 * i32::max(i32::abs(x - 8), i32::abs(y - 8));
            let surface = place + dvec3(x.into(), y.into(), height.into());
            let hit = first_face(&bsp, 0, surface.with_z(150.0), DOWN).unwrap().1;
            assert!(hit.distance(surface) < 0.25, "{nudge}: {hit} is not {surface}");
            let around = [surface - DOWN, surface + DOWN].map(|point| bsp.hull(0, 0).contents_at(point));
            assert_eq!(around, [Contents::EMPTY, Contents::SOLID], "{nudge}: {surface}");
        }
    }
}

#[test]
fn sight_passes_a_thin_leaf() {
    let sheet = Brush::cuboid([0.0, -192.0, 0.0], [0.01, 192.0, 192.0], "hint");
    let Compiled { bsp, portals, .. } = occupied(room().brushes([sheet])).compile();
    let portals = portals.unwrap();
    let [near, far] = [-100.0, 100.0].map(|x| portals.leaf_clusters()[bsp.leaf_at(INSIDE.with_x(x)) - 1]);
    let mut reached = vec![near];
    for portal in (0..portals.len()).flat_map(|_| portals.iter()) {
        if portal.clusters.iter().any(|cluster| reached.contains(cluster)) {
            reached.extend(portal.clusters);
        }
    }
    assert!(reached.contains(&far) && bsp.hull(0, 0).contents_at(INSIDE.with_x(100.0)) == Contents::EMPTY);
}

#[test]
fn external_maps_nest_and_mirror() {
    let outer = importing(room(), "parts/middle.map").key("_external_map_scale", "-1 1 1");
    let middle = importing(Source::default(), "inner.map").key("origin", "64 0 0");
    let inner = Source::default().brushes([block("brick").painted(1, "metal")]);
    let folder = Folder::new().with("a.map", occupied(outer).to_string());
    let folder =
        folder.with("parts/middle.map", middle.to_string()).with("parts/inner.map", inner.to_string());
    let bsp = folder.compile("a.map").unwrap().bsp;
    let (face, point) = first_face(&bsp, 0, INSIDE.with_x(-180.0), DVec3::X).unwrap();
    assert_eq!((bsp.face_texture_name(face), point.x), ("metal".into(), -128.0));
}

#[test]
fn endless_external_maps_are_refused() {
    let link = |file: &str| importing(Source::default(), file).to_string();
    let circle = Folder::new().with("a.map", link("b.map")).with("b.map", link("./a.map"));
    let error = circle.compile("a.map").unwrap_err();
    assert!(
        error.message.contains("includes itself")
            && error.line == Some(5)
            && error.file.unwrap().ends_with("b.map")
    );

    let chain = (0..20)
        .fold(Folder::new(), |folder, n| folder.with(&format!("{n}.map"), link(&format!("{}.map", n + 1))));
    assert_eq!(chain.compile("0.map").unwrap_err().kind, ErrorKind::Limit);
    assert!(chain.compile("19.map").unwrap_err().message.contains("unable to find external map 20.map"));
}

#[test]
fn external_maps_are_counted_before_they_are_copied() {
    // Ten to the twelfth brushes: a refusal that copied a million of them first would need a gigabyte.
    let level =
        |n: usize| (0..10).fold(Source::default(), |map, _| importing(map, &format!("{}.map", n + 1)));
    let folder =
        (0..12).fold(Folder::new(), |folder, n| folder.with(&format!("{n}.map"), level(n).to_string()));
    let error = folder.with("12.map", with_block()).compile("0.map").unwrap_err();
    assert!(
        error.kind == ErrorKind::Limit && error.message.contains("brushes") && error.line.is_some(),
        "{error}"
    );
}

#[test]
fn a_map_without_entities_is_an_items_model_and_no_fault() {
    assert_eq!(warnings(&Source::default().brushes([block("brick")]).compile()), []);
    let buried = Source::default().brushes([block("brick")]).point("light", [32; 3]);
    assert_eq!(warnings(&buried.compile()), [("unoccupied", 0)]);
}

#[test]
fn a_map_without_a_world_or_past_the_limits_is_refused() {
    let far = room().brushes([Brush::cuboid([0; 3], [2_000_000, 8, 8], "brick")]).to_string();
    for (text, words) in
        [("", "no worldspawn"), ("{ \"classname\" \"light\" }", "no worldspawn"), (&far, "limit")]
    {
        let error = compile_text(text, &Options::default()).unwrap_err();
        assert!(error.message.contains(words) && error.file.is_some() && error.line.is_some(), "{error}");
    }
}
