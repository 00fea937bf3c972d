//! Hexen II and Half-Life, and maps that are compiled for the wrong game.

use super::*;
use brushwork_common::Texture;
use brushwork_common::bsp::Format;
use brushwork_common::files::wad::Wad;
use brushwork_common::game::palette;
use brushwork_testmaps::texture_seen;
use glam::dvec3;

#[test]
fn each_hull_stops_its_own_box_at_the_walls() {
    for (game, format, hulls) in [(&HEXEN_2, Format::Bsp29, 6), (&HALF_LIFE, Format::Bsp30, 4)] {
        let bsp = compile_for(game, occupied(room())).bsp;
        assert_eq!((bsp.format, game.hulls.len()), (format, hulls));
        for (number, hull) in game.hulls.iter().enumerate() {
            let from = dvec3(0.0, 0.0, 96.0);
            let stop = |way: DVec3| {
                let hit = bsp
                    .hull(0, number)
                    .trace(from, from + way * 256.0, |contents| contents == Contents::SOLID);
                from + way * 256.0 * hit.unwrap().fraction
            };
            assert_eq!(stop(DOWN).z, -hull.bounds.min.z, "{} {}", game.name, hull.name);
            assert_eq!(stop(DVec3::Z).z, 192.0 - hull.bounds.max.z);
            assert_eq!(stop(DVec3::X).x, 192.0 - hull.bounds.max.x);
        }
    }
}

#[test]
fn a_monster_whose_origin_is_at_its_feet_keeps_its_closet_open() {
    for game in [&HEXEN_2, &HALF_LIFE] {
        let closet = Brush::walls([400, 0, 0], [528, 128, 128], "stone");
        let bsp = compile_for(game, occupied(room().brushes(closet)).point("monster_imp", [464, 64, 0])).bsp;
        for hull in 0..game.hulls.len() {
            assert_eq!(
                bsp.hull(0, hull).contents_at(dvec3(464.0, 64.0, 64.0)),
                Contents::EMPTY,
                "hull {hull}"
            );
        }
    }
}

#[test]
fn a_model_is_stored_as_large_as_its_game_expects() {
    for (game, half) in [(&QUAKE, 31.0), (&HEXEN_2, 31.0), (&HALF_LIFE, 32.0)] {
        let axle = Brush::cuboid([24; 3], [40; 3], "ORIGIN");
        let bsp =
            compile_for(game, occupied(room()).entity("func_rotating").brushes([block("door"), axle])).bsp;
        assert_eq!(
            (bsp.models[1].bounds.min, bsp.models[1].bounds.max),
            (DVec3::splat(-half), DVec3::splat(half))
        );
        assert_eq!(bsp.parse_entities().unwrap()[2].vector("origin"), Some(INSIDE));
    }
}

#[test]
fn half_lifes_names_give_liquids_and_currents() {
    let names = [
        ("!river", -3),
        ("!slime1", -4),
        ("!LAVA", -5),
        ("!cur_0", -9),
        ("!cur_90x", -10),
        ("!cur_dwn", -14),
    ];
    for (name, number) in names {
        let map = occupied(room().brushes([block(name)]));
        assert_eq!(compile_for(&HALF_LIFE, &map).bsp.contents_at(INSIDE), Contents(number), "{name}");
        assert_eq!(map.compile().bsp.contents_at(INSIDE), Contents::SOLID);
    }
}

#[test]
fn a_current_ends_where_its_brush_does_and_shows_no_face_there() {
    let pool = Brush::cuboid([-192, -192, 0], [192, 192, 96], "!water");
    let bsp = compile_for(&HALF_LIFE, occupied(room().brushes([block("!cur_up"), pool]))).bsp;
    assert_eq!([63.0, 65.0].map(|x| bsp.contents_at(INSIDE.with_x(x))), [Contents(-13), Contents::WATER]);
    assert_eq!(texture_seen(&bsp, 0, INSIDE, DVec3::X), "stone");
}

#[test]
fn half_lifes_tools_draw_nothing_and_noclip_stops_no_box() {
    for name in ["NULL", "bevel", "!waterskip"] {
        let bsp = compile_for(&HALF_LIFE, occupied(room().brushes([block(name)]))).bsp;
        assert!(bsp.contents_at(INSIDE) != Contents::EMPTY && texture_seen(&bsp, 0, ABOVE, DOWN) != name);
    }
    let map = occupied(room()).entity("func_wall").key("zhlt_noclip", 1).brushes([block("brick")]);
    assert_eq!(
        contents(&compile_for(&HALF_LIFE, map).bsp, 1, INSIDE),
        [Contents::SOLID, Contents::EMPTY, Contents::EMPTY]
    );
}

/// A WAD3 of teal textures, and a map with a block of the first.
fn with_wad3(names: &[&str]) -> Folder {
    let teal = |&name: &&str| Texture {
        palette: Some(Box::new([[0, 99, 98]; 256])),
        ..Texture::placeholder(name, false)
    };
    let map = occupied(room().key("wad", "\\half-life\\valve\\own.wad").brushes([block(names[0])]));
    Folder::new()
        .with("wads/own.wad", Wad::write(&names.iter().map(teal).collect::<Vec<_>>()))
        .with("a.map", map.to_string())
}

#[test]
fn half_life_embeds_each_texture_with_its_palette_or_leaves_it_in_its_wad() {
    let folder = with_wad3(&["-1tile", "-0tile", "-2tile", "other"]);
    let wads = vec![folder.0.path().join("wads")];
    let mut options = Options::for_game(&HALF_LIFE);
    options.textures.wad_folders.clone_from(&wads);
    let bsp = folder.compile_with("a.map", &options).unwrap().bsp;
    assert_survives_its_file(&bsp);
    assert_eq!(texture_names(&bsp), ["stone", "-1tile", "-0tile", "-2tile"]);
    let first_colours =
        bsp.embedded_textures().iter().flatten().map(|texture| texture.palette.as_ref().unwrap()[6]);
    assert!(first_colours.eq([palette::PALETTE[6], [0, 99, 98], [0, 99, 98], [0, 99, 98]]));

    options.textures.external_wad_folders = wads;
    let bsp = folder.compile_with("a.map", &options).unwrap().bsp;
    assert_eq!(bsp.embedded_textures()[1], Some(Texture::new("-1tile", 64, 64, vec![])));
    assert_eq!(bsp.parse_entities().unwrap()[0].get("wad").unwrap(), "own.wad");
}

#[test]
fn hexen_takes_a_wad3_in_its_own_colours() {
    let folder = with_wad3(&["teal"]);
    let mut options = Options::for_game(&HEXEN_2);
    options.textures.wad_folders = vec![folder.0.path().join("wads")];
    let bsp = folder.compile_with("a.map", &options).unwrap().bsp;
    let texture = bsp.embedded_textures()[1].as_ref().unwrap();
    let wanted = palette::nearest_in(&palette::HEXEN_2[..palette::FIRST_FULLBRIGHT.into()], [0, 99, 98]);
    assert!(texture.palette.is_none() && texture.pixels.iter().all(|&pixel| pixel == wanted));
}

#[test]
fn a_map_of_another_game_is_told_the_flag() {
    let plain = occupied(room()).to_string();
    let of_quake_2 =
        occupied(Source::room([-192; 3], [192; 3]).key("wad", "")).to_string().replace("stone", "e1u1/a");
    let cases = [
        (&QUAKE, format!("// Game: Quake 2\n// Format: Quake2\n{plain}"), Some("use -q2bsp")),
        (&QUAKE_2, format!("// Game: Half-Life\r\n{plain}"), Some("use -hlbsp in place of -q2bsp")),
        (&HEXEN_2, format!("// Game: Quake\n{plain}"), Some("leave out -hexen2")),
        (&HEXEN_2, format!("// Game: Hexen 2\n{plain}"), None),
        (&HALF_LIFE, format!("// Game: Generic\n{plain}// Game: Quake\n"), None),
        (&QUAKE, of_quake_2, Some("use -q2bsp")),
        (&QUAKE, occupied(room().key("MIDI", "casa1")).to_string(), Some("use -hexen2")),
        (&QUAKE_2, plain, Some("leave out -q2bsp")),
    ];
    for (game, text, advice) in cases {
        let diagnostics = compile_for(game, text).diagnostics;
        let warning = diagnostics.iter().find(|warning| warning.code == "wrong-game");
        assert_eq!(warning.map(|warning| warning.message.rsplit("; ").next().unwrap()), advice);
    }
}
