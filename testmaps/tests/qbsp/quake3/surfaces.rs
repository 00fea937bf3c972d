//! The surfaces of brushes and patches.

use super::*;

fn tile([x, y]: [i32; 2], size: i32, texture: &str) -> Brush {
    Brush::cuboid([x, y, 0], [x + size, y + size, 8], "caulk").painted(5, texture)
}

#[test]
fn a_side_is_clipped_to_what_is_seen_and_kept_whole() {
    // The floor reaches under the walls, and a pillar that splits the tree stands on it.
    let bsp = compile(room().brushes([block("brick")])).bsp;
    let floors: Vec<_> =
        painted(&bsp, "stone").into_iter().filter(|(_, mesh)| mesh.vectors[2] == Vec3::Z).collect();
    let [(floor, mesh)] = floors[..] else { panic!("{floors:?}") };
    assert_eq!((mesh.vertices.count, area(&bsp, "stone", DVec3::Z)), (4, 384.0 * 384.0));
    assert_eq!([area(&bsp, "stone", DVec3::X), area(&bsp, "brick", DOWN)], [384.0 * 192.0, 0.0]);
    for place in [[-100.0, 0.0], [100.0, 30.0], [30.0, 100.0], [30.0, -100.0]] {
        let leaf = &bsp.leafs[bsp.leaf_at(dvec3(place[0], place[1], 1.0))];
        assert!(bsp.marksurfaces[leaf.marksurfaces.range()].contains(&(floor as u32)));
    }
}

#[test]
fn detail_hides_a_side_only_where_it_cannot_be_looked_into() {
    let inner = || Brush::cuboid([16; 3], [48; 3], "brick");
    let seen = |outer: Brush| {
        area(&compile(room().entity("func_detail").brushes([outer, inner()])).bsp, "brick", DVec3::Z)
    };
    assert_eq!(
        [block("stone"), block("stone").painted(0, "caulk"), block("glass")].map(seen),
        [0.0, 1024.0, 1024.0]
    );
    let twins = compile(room().brushes([block("brick"), block("stone")])).bsp;
    assert_eq!([area(&twins, "brick", DVec3::Z), area(&twins, "stone", DVec3::Z)], [4096.0, 384.0 * 384.0]);
}

#[test]
fn a_wall_is_seen_through_a_translucent_brush_that_has_an_equal_face_against_it() {
    let half = |x: i32| Brush::cuboid([x, 0, 0], [x + 32, 64, 64], "brick");
    let bsp = compile(room().brushes([half(0), half(32).painted(5, "mist")])).bsp;
    assert_eq!([DVec3::X, DVec3::NEG_X].map(|way| area(&bsp, "brick", way)), [2.0 * 4096.0, 4096.0]);
}

#[test]
fn a_wall_at_45_degrees_is_projected_along_x_whatever_the_rounding() {
    for lean in [-1e-6, 0.0, 1e-6] {
        let wall =
            block("caulk").painted(1, "brick").moved(|point| point.with_x(point.x - point.y * (1.0 + lean)));
        let corners = vertices(&compile(room().brushes([wall])).bsp, "brick");
        let along = corners.iter().find(|corner| corner.position.y != corners[0].position.y).unwrap();
        assert_eq!(
            (along.texture.x - corners[0].texture.x) / (along.position.y - corners[0].position.y),
            1.0 / 128.0
        );
    }
}

#[test]
fn all_three_syntaxes_divide_by_the_images_size() {
    let ways = [
        ("brick 0 0 0 1 1", "brick 16 8 0 0.5 2", false),
        ("brick 0 0 0 1 1", "brick [ 1 0 0 16 ] [ 0 -1 0 8 ] 0 0.5 2", false),
        ("brick 0 0 0 1 1", "( ( 0 0.015625 0.125 ) ( -0.015625 0 0.25 ) ) brick 0 0 0", true),
    ];
    for (plain, written, is_primitive) in ways {
        let mut text = Brush::cuboid([0; 3], [16; 3], "brick").to_string().replace(plain, written);
        if is_primitive {
            text = format!("{{\nbrushDef\n{text}}}\n");
        }
        let bsp = compile(room().text(text)).bsp;
        let place = top_vertex(&bsp, "brick", [16.0; 3]).texture;
        assert_eq!(place.rem_euclid(Vec2::ONE), Vec2::new(0.375, 0.0), "{written}");
    }
}

#[test]
fn meta_merges_neighbours_up_to_64_vertices() {
    let tiles = || (0..144).map(|at| tile([at % 12 * 8, at / 12 * 8], 8, "brick"));
    let plain = compile_in(&ScratchGame::new(), room().brushes(tiles()), &Options::default()).bsp;
    assert_eq!(painted(&plain, "brick").len(), 144);
    assert_eq!(vertices(&compile(room().brushes(tiles())).bsp, "brick").len(), 4);

    // Lit at their vertices, they keep all their corners.
    let game = ScratchGame::new().with_shader("brick", "surfaceparm pointlight");
    let bsp = compile_in(&game, room().brushes(tiles()), &meta()).bsp;
    let sheets = painted(&bsp, "brick");
    assert!(
        (3..=6).contains(&sheets.len()) && sheets.iter().all(|(_, mesh)| mesh.vertices.count <= 64),
        "{sheets:?}"
    );
    assert_eq!(area(&bsp, "brick", DVec3::Z), 96.0 * 96.0);
}

#[test]
fn t_junctions_are_repaired_with_no_flat_triangle() {
    // Eighty small tiles line one edge of a large one, which is too many corners for one surface.
    let small = (0..80).map(|at| tile([160, 2 * at], 2, ["stone", "glass"][at as usize % 2]));
    let map = room().entity("func_detail").brushes([tile([0, 0], 160, "brick")]).brushes(small);
    let bsp = compile(map.clone()).bsp;
    let all: Vec<_> =
        painted(&bsp, "brick").into_iter().flat_map(|(_, mesh)| triangles(&bsp, mesh)).collect();
    assert!(all.len() == 81 && all.iter().all(|corners| facing(corners).z > 1.0));
    assert!(meshes(&bsp).list.iter().all(|mesh| mesh.vertices.count <= 64));
    let game = ScratchGame::new().with_shader("brick", "q3map_notjunc");
    assert_eq!(vertices(&compile_in(&game, map, &meta()).bsp, "brick").len(), 4);
}

#[test]
fn fog_cuts_faces_and_is_seen_from_both_sides() {
    let bsp = compile(room().brushes([Brush::cuboid([-192, -192, 0], [192, 192, 48], "fog")])).bsp;
    let [fog] = &meshes(&bsp).fogs[..] else { panic!() };
    assert_eq!((fog.shader.as_slice(), fog.brush, fog.visible_side), (&b"textures/fog"[..], 6, 5));
    for mesh in &meshes(&bsp).list {
        let [corners, ..] = triangles(&bsp, mesh)[..] else { panic!() };
        let middle = corners.iter().map(|corner| corner.position.z).sum::<f32>() / 3.0 + mesh.vectors[2].z;
        assert_eq!(mesh.fog, if middle < 48.0 { 0 } else { -1 }, "{mesh:?}");
    }
    assert_eq!([area(&bsp, "fog", DVec3::Z), area(&bsp, "fog", DOWN)], [384.0 * 384.0; 2]);
}

#[test]
fn a_32nd_fog_is_refused_with_its_line() {
    let map = room().brushes((0..32).map(|at| Brush::cuboid([at * 4, 0, 0], [at * 4 + 2, 8, 8], "fog")));
    let line = line_of(&map.to_string(), " fog ") - 1 + 31 * 8;
    assert_eq!(ScratchGame::new().compile(map, &meta()).unwrap_err().line, Some(line));
}

#[test]
fn patches_collide_and_those_that_touch_share_their_bounds() {
    let humps = [[0, 0, 0], [64, 0, 0], [0, 100, 0], [0, 0, -200]].map(|corner| hump("brick", corner, 64));
    let Compiled { bsp, surfaces, .. } = compile(room().text(humps.concat()));
    let [(first, a), (_, b), (_, c)] = painted(&bsp, "brick")[..] else {
        panic!("the buried one is dropped")
    };
    assert_eq!((a.kind, a.patch_size, a.vectors[1]), (MeshKind::Patch, [3, 3], Vec3::new(128.0, 64.0, 64.0)));
    assert!(a.vectors == b.vectors && c.vectors[0].y == 100.0);
    assert!(
        (28.0..=32.0)
            .contains(&landing(&bsp, 0, dvec3(32.0, 20.0, 150.0), ContentsMask::STOPS_SHOT).unwrap())
    );
    assert!(vertices(&bsp, "brick")[1].normal.abs_diff_eq(Vec3::Z, 1e-6));
    assert!(
        (92.0..98.0).contains(&surfaces[first].longest_curve) && surfaces[first].lightmap_axis == Vec3::Z
    );
}

#[test]
fn patchmeta_draws_triangles_and_keeps_the_patch_for_collision() {
    let options = Options { patch_meta: true, ..meta() };
    let bsp = compile_in(&ScratchGame::new(), room().text(hump("brick", [0; 3], 64)), &options).bsp;
    let (patches, sheets): (Vec<_>, Vec<_>) =
        painted(&bsp, "brick").into_iter().partition(|(_, mesh)| mesh.kind == MeshKind::Patch);
    assert!(patches.len() == 1 && shader(&bsp, patches[0].1.texture).surface_flags & 0x80 != 0);
    let covered: f64 =
        sheets.iter().flat_map(|(_, mesh)| triangles(&bsp, mesh)).map(|corners| facing(&corners).z).sum();
    assert_eq!((covered, shader(&bsp, sheets[0].1.texture).surface_flags), (4096.0, 0));
}

#[test]
fn a_missing_image_is_named_with_its_line_and_matters_only_if_it_shows() {
    let game = ScratchGame::new().with_shader("panel", "{;map textures/gone.tga;}");
    let map = room().brushes([block("brick").painted(4, "under").painted(5, "over").painted(0, "panel")]);
    let line = |name| line_of(&map.to_string(), name);
    let compiled = compile_in(&game, map.clone(), &meta());
    let wanted = [
        ("missing-texture", line("panel")),
        ("unused-missing-texture", line("under")),
        ("missing-texture", line("over")),
    ];
    assert_eq!(codes(&compiled), wanted);
    assert!(compiled.diagnostics[0].message.contains("textures/gone"));
}
