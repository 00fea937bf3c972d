//! Quake II: contents and flags, brushes in leafs, frames and formats.

use super::*;
use brushwork_common::bsp::{Format, HitPart, Textures, Visibility, WalTexture};
use brushwork_common::game::ContentsMask;
use brushwork_common::material::face_flags::{HINT, LIGHT, NODRAW, SKIP, SKY, SLICK, TRANS33, WARP};
use brushwork_common::math::Bounds;
use glam::dvec3;

const SOLID: u32 = 1;
const WINDOW: u32 = 2;
const WATER: u32 = 32;
const MIST: u32 = 64;
const PLAYER_CLIP: u32 = 1 << 16;
const MONSTER_CLIP: u32 = 1 << 17;
const CURRENT_0: u32 = 1 << 18;
const ORIGIN: u32 = 1 << 24;
const DETAIL: u32 = 1 << 27;
const TRANSLUCENT: u32 = 1 << 28;
const LADDER: u32 = 1 << 29;

fn with_block(numbers: [u32; 3]) -> Compiled {
    compile_for(&QUAKE_2, occupied(room().text(flagged(block("own"), numbers))))
}

fn leaf_bits(bsp: &Bsp, point: DVec3) -> u32 {
    bsp.brushes().unwrap().leafs[bsp.leaf_at(point)].contents.unwrap().bits()
}

fn wal(bsp: &Bsp, texinfo: u32) -> &WalTexture {
    let Textures::Wal(textures) = &bsp.textures else { panic!("it holds pixels") };
    &textures[texinfo as usize]
}

/// The name, flags and value of the face that a ray meets in the world.
fn seen(bsp: &Bsp, from: DVec3, direction: DVec3) -> (String, u32, i32) {
    let face = first_face(bsp, 0, from, direction).map(|hit| hit.0);
    let shown = |face: &brushwork_common::bsp::Face| {
        (wal(bsp, face.texinfo).name.to_string(), bsp.face_texinfo(face).flags, wal(bsp, face.texinfo).value)
    };
    face.map(shown).unwrap_or_default()
}

/// Whether a point that falls on the block stops on its top.
fn stops(bsp: &Bsp, mask: ContentsMask) -> bool {
    bsp.trace(0, &Bounds::of([DVec3::ZERO]), ABOVE, ABOVE.with_z(1.0), mask).is_some()
}

#[test]
fn flags_say_what_fills_a_brush_who_it_stops_and_where_it_is_seen_from() {
    // The leaf's bits; whether it stops a shot, a player and a monster; whether it is seen from outside and inside.
    let cases = [
        ([0, 0, 0], SOLID, [true; 3], [true, false]),
        ([0, NODRAW, 0], SOLID, [true; 3], [false, false]),
        ([0, NODRAW | LIGHT, 50], SOLID, [true; 3], [true, false]),
        ([0, TRANS33, 0], WINDOW | TRANSLUCENT | DETAIL, [true; 3], [true, false]),
        ([WATER | CURRENT_0, WARP, 0], WATER | CURRENT_0, [false; 3], [true, true]),
        ([MIST, 0, 0], MIST | DETAIL, [false; 3], [true, true]),
        ([MIST, NODRAW, 0], MIST | DETAIL, [false; 3], [false, false]),
        ([PLAYER_CLIP, 0, 0], PLAYER_CLIP | DETAIL, [false, true, false], [false, false]),
        ([MONSTER_CLIP, NODRAW, 0], MONSTER_CLIP | DETAIL, [false, false, true], [false, false]),
        ([WINDOW | MIST, 0, 0], WINDOW | MIST | DETAIL, [true; 3], [true, false]),
        ([0, HINT | NODRAW, 0], 0, [false; 3], [false, false]),
        ([0, SKIP, 0], 0, [false; 3], [false, false]),
    ];
    for (numbers, bits, stopping, drawn) in cases {
        let bsp = with_block(numbers).bsp;
        let masks = [ContentsMask::STOPS_SHOT, ContentsMask::STOPS_PLAYER, ContentsMask::STOPS_MONSTER];
        assert_eq!([leaf_bits(&bsp, INSIDE), leaf_bits(&bsp, INSIDE.with_x(64.5))], [bits, 0], "{numbers:?}");
        assert_eq!(masks.map(|mask| stops(&bsp, mask)), stopping, "{numbers:?}");
        assert_eq!(
            [(ABOVE, DOWN), (INSIDE, DVec3::X)].map(|(from, way)| seen(&bsp, from, way).0 == "own"),
            drawn
        );
    }
}

#[test]
fn classes_of_detail_become_contents() {
    let classes = [
        ("func_detail", SOLID),
        ("func_detail_wall", SOLID),
        ("func_detail_fence", WINDOW | TRANSLUCENT | DETAIL),
        ("func_detail_illusionary", MIST | DETAIL),
        ("func_illusionary_visblocker", MIST),
    ];
    for (class, bits) in classes {
        let bsp = compile_for(&QUAKE_2, occupied(room()).entity(class).brushes([block("own")])).bsp;
        assert_eq!(
            (leaf_bits(&bsp, INSIDE), stops(&bsp, ContentsMask::STOPS_SHOT)),
            (bits, bits & MIST == 0)
        );
    }
}

#[test]
fn a_leaf_has_the_bits_of_every_brush_that_holds_it() {
    let pool = flagged(Brush::cuboid([-192, -192, 0], [32, 192, 64], "own"), [WATER, WARP, 0]);
    let bsp =
        compile_for(&QUAKE_2, occupied(room().text(flagged(block("clip"), [PLAYER_CLIP, 0, 0])).text(pool)))
            .bsp;
    let clip = PLAYER_CLIP | DETAIL;
    assert_eq!(
        [-1.0, 1.0, 33.0, 65.0].map(|x| leaf_bits(&bsp, INSIDE.with_x(x))),
        [WATER, WATER | clip, clip, 0]
    );
}

#[test]
fn a_trace_learns_a_sides_flags_and_its_brushes_contents() {
    let bsp = with_block([LADDER, SLICK | NODRAW, 7]).bsp;
    let hit = bsp.trace(0, &QUAKE_2.player(), ABOVE, INSIDE, ContentsMask::STOPS_PLAYER).unwrap();
    let Some(HitPart::Side { brush, side }) = hit.part else { panic!("{hit:?}") };
    let brushes = bsp.brushes().unwrap();
    let texinfo = brushes.sides[side as usize].texture.unwrap();
    assert_eq!(brushes.list[brush as usize].contents.bits(), SOLID | LADDER);
    assert_eq!(
        (bsp.edge_faces().texinfo[texinfo as usize].flags, wal(&bsp, texinfo).value),
        (SLICK | NODRAW, 7)
    );
}

#[test]
fn a_brush_that_others_bury_is_not_stored() {
    let core = Brush::cuboid([16; 3], [48; 3], "own");
    let bsp = compile_for(&QUAKE_2, occupied(room().brushes([core, block("own")]))).bsp;
    assert_eq!(bsp.brushes().unwrap().list.len(), 6 + 1);
}

#[test]
fn sky_is_solid_drawn_and_whole() {
    let [walls @ .., roof] = Brush::walls([-512, -512, 0], [512, 512, 192], "stone");
    let map = occupied(Source::default().brushes(walls).text(flagged(roof, [0, SKY | NODRAW | LIGHT, 9])));
    let Compiled { bsp, leak, .. } = compile_for(&QUAKE_2, map);
    assert_eq!((leak, seen(&bsp, ABOVE, DVec3::Z)), (None, ("stone".into(), SKY | LIGHT, 9)));
    assert_eq!(
        bsp.edge_faces().list.iter().filter(|face| bsp.face_texinfo(face).flags & SKY != 0).count(),
        1
    );
}

#[test]
fn the_detail_bit_does_not_seal_and_a_leaking_map_is_one_cluster() {
    let [walls @ .., roof] = Brush::walls([-192, -192, 0], [192; 3], "stone");
    let map = occupied(Source::default().brushes(walls).text(flagged(roof, [DETAIL, 0, 0])));
    let Compiled { bsp, leak, .. } = compile_for(&QUAKE_2, &map);
    assert!(leak.unwrap().to_string().contains("only detail"));
    let Visibility::ByCluster(clusters) = &bsp.visibility else { panic!("it has no clusters") };
    let leaf = clusters.leafs[bsp.leaf_at(ABOVE)];
    assert_eq!((leaf.cluster, leaf.area), (Some(0), 1));

    let mut options = Options::for_game(&QUAKE_2);
    options.source.detail_as_structural = true;
    assert_eq!(compile_text(map.to_string(), &options).unwrap().leak, None);
}

#[test]
fn sight_stops_at_a_liquid_unless_some_of_its_pool_is_translucent() {
    let half =
        |x: i32, flags| flagged(Brush::cuboid([x, -192, 0], [x + 192, 192, 64], "own"), [WATER, flags, 0]);
    for (second, is_seen) in [(WARP, false), (WARP | TRANS33, true)] {
        let Compiled { mut bsp, portals, surface_flags, .. } =
            compile_for(&QUAKE_2, occupied(room().text(half(-192, WARP)).text(half(0, second))));
        let pvs = brushwork_vis::compute(
            &bsp,
            &[],
            &portals.unwrap(),
            &Default::default(),
            &brushwork_common::Silent,
        );
        bsp.visibility = pvs.unwrap().visibility;
        let under = dvec3(-96.0, 0.0, 32.0);
        assert_eq!(
            bsp.visibility.seen_from(bsp.leaf_at(ABOVE)).unwrap().contains(bsp.leaf_at(under)),
            is_seen
        );
        assert!(surface_flags[first_face(&bsp, 0, under, DVec3::Z).unwrap().0.texinfo as usize].no_shadow);
    }
}

#[test]
fn a_brush_entity_keeps_its_contents_and_turns_about_its_origin_brush() {
    let axle = flagged(Brush::cuboid([24; 3], [40; 3], "any"), [ORIGIN, NODRAW, 0]);
    let map = occupied(room()).entity("func_water").text(flagged(block("own"), [WATER, WARP, 0])).text(axle);
    let bsp = compile_for(&QUAKE_2, map).bsp;
    assert_eq!(bsp.parse_entities().unwrap()[2].vector("origin"), Some(INSIDE));
    assert_eq!(
        (bsp.hull(1, 0).contents_at(DVec3::ZERO), bsp.models[1].bounds.max),
        (Contents::WATER, INSIDE)
    );
}

/// A game's folder with these `.wal_json` files, and a map.
fn game_with(textures: &[(&str, &str)], map: Source) -> brushwork_common::Result<Compiled> {
    let mut folder = Folder::new().with("baseq2/maps/a.map", occupied(map).to_string());
    for (name, json) in textures.iter().chain(&[("stone", "{}")]) {
        folder = folder.with(&format!("baseq2/textures/{name}.wal_json"), json);
    }
    folder.compile_with("baseq2/maps/a.map", &Options::for_game(&QUAKE_2))
}

#[test]
fn a_face_without_numbers_takes_its_textures() {
    let textures = [("e1u1/pond", r#"{"contents": "WATER", "flags": ["WARP", "LIGHT"], "value": 40}"#)];
    let compiled = game_with(&textures, room().brushes([block("e1u1/pond")])).unwrap();
    assert_eq!((leaf_bits(&compiled.bsp, INSIDE), warnings(&compiled)), (WATER, vec![]));
    assert_eq!(seen(&compiled.bsp, ABOVE, DOWN), ("e1u1/pond".into(), WARP | LIGHT, 40));
    let bsp = game_with(&textures, room().text(flagged(block("e1u1/pond"), [0, 0, 0]))).unwrap().bsp;
    assert_eq!((leaf_bits(&bsp, INSIDE), seen(&bsp, ABOVE, DOWN).1), (SOLID, 0));
}

#[test]
fn a_chain_of_frames_returns_to_its_start_or_ends() {
    let next = |name: &str| format!(r#"{{"animation": "{name}"}}"#);
    for (last, wanted) in [("a", "a b c a b"), ("b", "a b c"), ("absent", "a b c"), ("", "a b c")] {
        let textures = [("a", &*next("b")), ("b", &*next("c")), ("c", &*next(last))];
        let Compiled { bsp, diagnostics, .. } = game_with(&textures, room().brushes([block("a")])).unwrap();
        let first = first_face(&bsp, 0, ABOVE, DOWN).unwrap().0.texinfo;
        let chain = std::iter::successors(Some(first), |&at| u32::try_from(wal(&bsp, at).next_frame).ok());
        let axes = |at: u32| bsp.edge_faces().texinfo[at as usize].axes;
        let names =
            chain.take(5).filter(|&at| axes(at) == axes(first)).map(|at| wal(&bsp, at).name.to_string());
        assert_eq!(names.collect::<Vec<_>>().join(" "), wanted);
        assert_eq!(diagnostics.len(), usize::from(last == "absent"));
    }
}

#[test]
fn a_missing_texture_matters_if_it_is_seen_and_a_long_name_is_refused() {
    let hidden = flagged(Brush::cuboid([-64, 0, 0], [-32, 32, 32], "tools/hidden"), [0, NODRAW, 0]);
    let compiled = game_with(&[], room().brushes([block("shown")]).text(hidden)).unwrap();
    let codes: Vec<_> = warnings(&compiled).iter().map(|warning| warning.0).collect();
    assert_eq!(codes, ["missing-texture", "unused-missing-texture"]);
    let error = game_with(&[], room().brushes([block(&"x".repeat(32))])).unwrap_err();
    assert!(error.message.contains("over 31 bytes") && error.line.is_some(), "{error}");
}

#[test]
fn a_map_past_a_limit_becomes_qbism_if_it_may() {
    let far = Source::room([40_000, 0, 0], [40_128, 128, 128]).point("info_player_start", [40_064, 64, 32]);
    let crowded = (0..1024).fold(occupied(room()), |map, _| map.entity("func_wall").brushes([block("own")]));
    let strict = Options { allow_upgrade: false, ..Options::for_game(&QUAKE_2) };
    for map in [&far, &crowded] {
        let compiled = compile_for(&QUAKE_2, map);
        assert!(compiled.bsp.format == Format::Qbism && warnings(&compiled).contains(&("qbism", 0)));
    }
    assert!(compile_text(far.to_string(), &strict).unwrap_err().message.contains("write it as Qbism"));
    assert_eq!(compile_text(crowded.to_string(), &strict).unwrap().bsp.format, Format::Ibsp38);
    let error = compile_text(far.to_string(), &Options::for_game(&HALF_LIFE)).unwrap_err();
    assert!(error.message.contains("BSP30"), "{error}");
}
