//! What brushes are to the tree, to a trace and to the bot compiler.

use super::*;

const DETAIL: [u32; 3] = [0x800_0000, 0, 0];

#[test]
fn only_opaque_structure_shapes_the_tree_but_all_brushes_are_met() {
    let nodes = compile(room()).bsp.nodes.len();
    let unseen = [flagged(block("brick"), DETAIL), block("glass").to_string(), block("clip").to_string()];
    for text in unseen {
        let bsp = compile(room().text(&text)).bsp;
        assert_eq!((bsp.nodes.len(), bsp.is_opaque(bsp.leaf_at(INSIDE))), (nodes, false), "{text}");
        assert_eq!(landing(&bsp, 0, ABOVE, ContentsMask::STOPS_PLAYER), Some(64.0));
    }
    let structural = Options { detail_as_structural: true, ..meta() };
    let bsp = compile_in(&ScratchGame::new(), room().text(flagged(block("brick"), DETAIL)), &structural).bsp;
    assert!(bsp.is_opaque(bsp.leaf_at(INSIDE)) && bsp.is_opaque(bsp.leaf_at(DVec3::splat(500.0))));
}

#[test]
fn options_leave_out_their_kinds() {
    let cases = [
        (flagged(block("brick"), DETAIL), Options { omit_detail: true, ..meta() }),
        (block("*water").to_string(), Options { omit_liquids: true, ..meta() }),
        (block("hint").to_string(), Options { omit_hints: true, ..meta() }),
        (hump("brick", [0; 3], 64), Options { omit_patches: true, ..meta() }),
    ];
    let empty = compile(room()).bsp;
    for (text, options) in cases {
        let bsp = compile_in(&ScratchGame::new(), room().text(&text), &options).bsp;
        assert_eq!(
            (bsp.brushes().unwrap().list.len(), bsp.faces.count()),
            (6, empty.faces.count()),
            "{text}"
        );
    }
}

#[test]
fn of_mixed_sides_a_liquid_decides_and_then_clip() {
    let contents = |brush: Brush| compile(room().brushes([brush])).bsp.brushes().unwrap().list[6].contents;
    assert_eq!(contents(block("clip").painted(5, "*water")), ContentsMask::WATER);
    assert_eq!(contents(block("mist").painted(2, "clip")), ContentsMask::PLAYER_CLIP);
    assert!(!contents(block("brick").painted(3, "mist")).contains(ContentsMask::SOLID));
    assert_eq!(
        compile(room().brushes([block("mist").painted(5, "*lava")])).bsp.contents_at(INSIDE),
        Contents::LAVA
    );
}

#[test]
fn a_brush_starts_with_its_box_and_has_bevels_on_paired_planes() {
    let corner = block("botclip").cut([[48, 0, 0], [0, 0, 32], [0, 40, 0]]);
    let tilted = corner
        .moved(|point| dvec3(point.x + point.y / 4.0, point.y + point.z / 8.0, point.z + point.x / 2.0));
    let bsp = compile(room().brushes([tilted])).bsp;
    let brushes = bsp.brushes().unwrap();
    let planes: Vec<_> = brushes.planes(&bsp, &brushes.list[6]).collect();
    let ways = [-DVec3::X, DVec3::X, -DVec3::Y, DVec3::Y, -DVec3::Z, DVec3::Z];
    assert!(planes.iter().zip(ways).all(|(plane, way)| plane.normal == way) && planes.len() > 6 + 4);
    assert_eq!(brushes.list[6].contents.bits() & 0x40_0001, 0x40_0000);
    assert!(bsp.planes.as_chunks().0.iter().all(|[a, b]| a.normal == -b.normal && a.dist == -b.dist));
}

#[test]
fn a_side_keeps_its_own_surface_flags() {
    let game = ScratchGame::new().with_shader("ice", "surfaceparm slick");
    let options = Options { global_parms: vec!["nodamage".into()], ..meta() };
    let bsp = compile_in(&game, room().brushes([block("brick").painted(5, "ice")]), &options).bsp;
    let sides = &bsp.brushes().unwrap().sides[36..];
    let flags: Vec<u32> =
        sides.iter().map(|side| shader(&bsp, side.texture.unwrap()).surface_flags).collect();
    assert_eq!(flags, [1, 1, 1, 1, 1, 3]);
}

#[test]
fn a_map_without_structure_still_has_a_node_and_a_shader() {
    for map in [Source::default(), Source::default().brushes([block("glass")])] {
        let bsp = ScratchGame::new().compile(map, &meta()).unwrap().bsp;
        assert_survives_its_file(&bsp);
        assert!(bsp.nodes.len() == 1 && bsp.textures.count() == 1 && !bsp.is_opaque(bsp.leaf_at(INSIDE)));
    }
}

#[test]
fn a_lightgrid_brush_sets_the_worlds_bounds() {
    assert_eq!(compile(room()).bsp.models[0].bounds.max, DVec3::splat(208.0));
    assert_eq!(compile(room().brushes([block("lightgrid")])).bsp.models[0].bounds.max, DVec3::splat(64.0));
}

#[test]
fn the_bytes_are_the_same_on_any_number_of_threads() {
    let pillar = |at: i32| {
        Brush::cuboid(
            [at % 20 * 16, at / 20 * 16, 0],
            [at % 20 * 16 + 12, at / 20 * 16 + 16, 8 + at % 7],
            "brick",
        )
    };
    let map = Source::room([-192, -192, 0], [400; 3]).brushes((0..400).map(pillar)).brushes([block("fog")]);
    let files = [1, 5].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let compiled = pool.install(|| compile(map.clone().text(hump("stone", [0, 0, 80], 32))));
        (compiled.bsp.write().unwrap(), compiled.portals, compiled.surfaces)
    });
    assert!(files[0] == files[1]);
}
