//! `misc_model`.

use super::*;

/// A game with `models/plate.obj`: a strip of `squares` that runs along x, faces up, and is 32 wide and 8 high.
fn game(squares: usize) -> ScratchGame {
    let mut text = String::from("mtllib plate.mtl\nusemtl textures/brick\n");
    for step in 0..=squares {
        let x = 64.0 * step as f64 / squares as f64;
        text += &format!("v {x} 8 0\nv {x} 8 -32\n");
    }
    for at in (0..squares).map(|square| 2 * square + 1) {
        text += &format!("f {at} {} {}\nf {} {} {}\n", at + 2, at + 1, at + 1, at + 2, at + 3);
    }
    ScratchGame::new().with("models/plate.obj", text).with("models/plate.mtl", "newmtl textures/brick\n")
}

fn plate(map: Source) -> Source {
    map.point("misc_model", [16, 0, 64]).key("model", "models/plate.obj")
}

fn placed(keys: &[(&str, &str)]) -> Compiled {
    compile_in(&game(1), keys.iter().fold(plate(room()), |map, (key, value)| map.key(key, value)), &meta())
}

#[test]
fn a_model_is_scaled_turned_and_moved() {
    let cases: [(&[(&str, &str)], _); 5] = [
        (&[], [[16.0, 0.0, 72.0], [80.0, 32.0, 72.0]]),
        (&[("angle", "90"), ("modelscale", "2")], [[-48.0, 0.0, 80.0], [16.0, 128.0, 80.0]]),
        (&[("angles", "90 0 0")], [[24.0, 0.0, 0.0], [24.0, 32.0, 64.0]]),
        (&[("angles", "0 90 90")], [[24.0, 0.0, 64.0], [24.0, 64.0, 96.0]]),
        (&[("modelscale_vec", "-1 1 2")], [[-48.0, 0.0, 80.0], [16.0, 32.0, 80.0]]),
    ];
    for (keys, wanted) in cases {
        let bsp = placed(keys).bsp;
        assert_eq!(bounds(&bsp, "brick"), wanted, "{keys:?}");
        let [(_, mesh)] = painted(&bsp, "brick")[..] else { panic!() };
        let agrees =
            |corners: &[MeshVertex; 3]| facing(corners).normalize().dot(corners[0].normal.as_dvec3()) > 0.99;
        assert!(mesh.kind == MeshKind::Soup && triangles(&bsp, mesh).iter().all(agrees), "{keys:?}");
    }
}

#[test]
fn spawnflags_make_it_solid_and_lightmapped() {
    let floor = |bsp: &Bsp| landing(bsp, 0, dvec3(40.0, 20.0, 150.0), ContentsMask::STOPS_PLAYER);
    assert_eq!(floor(&placed(&[]).bsp), Some(0.0));
    let Compiled { bsp, surfaces, .. } = placed(&[("spawnflags", "6"), ("_lightmapscale", "0.25")]);
    let [(number, mesh)] = painted(&bsp, "brick")[..] else { panic!() };
    assert_eq!((floor(&bsp), mesh.kind, mesh.vertices.count), (Some(72.0), MeshKind::Planar, 4));
    assert_eq!((surfaces[number].sample_size, surfaces[number].lightmap_axis), (4, Vec3::Z));
    assert_eq!(
        [69.0, 71.0].map(|z| bsp.contents_at(dvec3(40.0, 20.0, z))),
        [Contents::EMPTY, Contents::SOLID]
    );
}

#[test]
fn the_longest_remap_wins() {
    let all = ("_remap", "*;textures/glass");
    assert_eq!(painted(&placed(&[all, ("_remap2", "other;textures/mist")]).bsp, "glass").len(), 1);
    assert_eq!(painted(&placed(&[("_remap2", "BRICK;textures/mist"), all]).bsp, "mist").len(), 1);
}

#[test]
fn a_large_model_is_split_within_the_engines_limits() {
    let bsp = compile_in(&game(1024), plate(room()), &meta()).bsp;
    let soups = painted(&bsp, "brick");
    assert!(soups.len() > 2 && soups.iter().all(|(_, mesh)| mesh.vertices.count < 1000));
    assert_eq!(area(&bsp, "brick", DVec3::Z), 2048.0);
}

#[test]
fn a_sprite_model_gets_a_quad_for_each_two_triangles() {
    let bsp =
        compile_in(&game(2).with_shader("brick", "deformVertexes autosprite"), plate(room()), &meta()).bsp;
    let sizes: Vec<_> =
        painted(&bsp, "brick").iter().map(|(_, mesh)| [mesh.vertices.count, mesh.indices.count]).collect();
    assert_eq!((sizes, area(&bsp, "brick", DVec3::Z)), (vec![[4, 6]; 2], 2048.0));
}

#[test]
fn a_target_bakes_it_into_a_brush_entity() {
    let pivot = Brush::cuboid([0; 3], [32; 3], "origin");
    let map = room().entity("func_rotating").key("targetname", "fan").brushes([block("clip"), pivot]);
    let Compiled { bsp, surfaces, .. } = compile_in(&game(1), plate(map).key("target", "fan"), &meta());
    assert_eq!((bsp.models[1].faces.count, bounds(&bsp, "brick")[0]), (1, [0.0, -16.0, 56.0]));
    assert_eq!(surfaces.last().unwrap().cast_shadows, 0);
}

#[test]
fn a_missing_model_is_named_with_its_line() {
    let line = line_of(&plate(room()).to_string(), "plate.obj");
    assert_eq!(codes(&compile(plate(room()))), [("missing-model", line)]);
}
