//! What `q3map_` directives do to surfaces.

use super::*;

/// A block whose shader `it` has these lines.
fn with(lines: &str) -> Compiled {
    compile_in(&ScratchGame::new().with_shader("it", lines), room().brushes([block("it")]), &meta())
}

#[test]
fn texture_coordinates_are_generated_changed_and_kept_near_zero() {
    let span = |lines: &str| {
        let bsp = with(lines).bsp;
        [[0.0, 0.0, 64.0], [64.0, 0.0, 64.0]].map(|place| top_vertex(&bsp, "it", place).texture.to_array())
    };
    let lines = "q3map_tcGen ivector ( 256 0 0 ) ( 0 128 0 );q3map_tcMod translate 5 0.25";
    assert_eq!(span(lines), [[0.0, 0.25], [0.25, 0.25]]);
    assert_eq!(span(&format!("{lines};q3map_globalTexture")), [[5.0, 0.25], [5.25, 0.25]]);
    assert_eq!(
        span("q3map_globalTexture;q3map_tcMod scale 2 1;q3map_tcMod rotate 90"),
        [[0.0, 0.0], [0.0, 2.0]]
    );
}

#[test]
fn tess_size_cuts_along_the_worlds_grid_within_a_limit() {
    let bsp = with("tessSize 24").bsp;
    assert_eq!(vertices(&bsp, "it").iter().filter(|vertex| vertex.normal == Vec3::Z).count(), 16);
    assert_eq!(top_vertex(&bsp, "it", [48.0, 24.0, 64.0]).colour, [255; 4]);
    let hall = occupied(Source::room([-4000, -4000, 0], [4000; 3]));
    assert!(
        ScratchGame::new()
            .with_shader("stone", "tessSize 1")
            .compile(hall, &meta())
            .unwrap_err()
            .line
            .is_some()
    );
}

#[test]
fn copies_offsets_and_inversion() {
    let game = ScratchGame::new()
        .with_shader(
            "it",
            "surfaceparm trans;q3map_cloneShader textures/hull;q3map_backShader textures/brick",
        )
        .with_shader(
            "hull",
            "q3map_offset -2;q3map_invert;q3map_cloneShader textures/hull;q3map_remapShader textures/ink",
        );
    let Compiled { bsp, surfaces, .. } =
        compile_in(&game, room().brushes([block("caulk").painted(5, "it").painted(0, "mist")]), &meta());
    assert_eq!([area(&bsp, "it", DVec3::Z), area(&bsp, "brick", DOWN), area(&bsp, "ink", DOWN)], [4096.0; 3]);
    assert_eq!(bounds(&bsp, "ink"), [[0.0, 0.0, 66.0], [64.0, 64.0, 66.0]]);
    assert_eq!(surfaces[painted(&bsp, "ink")[0].0].shader, "textures/hull");
}

#[test]
fn fur_grows_layers_that_fade() {
    let bsp = with("q3map_fur 3 2 0.25").bsp;
    assert_eq!([66.0, 68.0, 70.0].map(|z| top_vertex(&bsp, "it", [0.0, 0.0, z]).colour[3]), [255, 191, 127]);
    let game = ScratchGame::new().with_shader("stone", "q3map_fur 9000000 1 0");
    assert!(game.compile(occupied(room()), &meta()).unwrap_err().message.contains("fewer layers"));
}

#[test]
fn alpha_follows_normals_and_volumes() {
    let bsp = with("q3map_alphaMod dotproduct2 ( 0 0 0.5 );q3map_colorMod set ( 1 0 0.2 )").bsp;
    let is_right =
        |vertex: &MeshVertex| vertex.colour == [255, 0, 51, if vertex.normal == Vec3::Z { 63 } else { 0 }];
    assert!(vertices(&bsp, "it").iter().all(is_right));

    let lines = "surfaceparm nodraw;surfaceparm nonsolid;surfaceparm trans;q3map_alphaMod volume;q3map_alphaMod set 0.2";
    let (game, volume) =
        (ScratchGame::new().with_shader("fade", lines), || [Brush::cuboid([60; 3], [70; 3], "fade")]);
    let alphas = |map: Source| {
        let bsp = compile_in(&game, map, &meta()).bsp;
        [[0.0, 0.0, 64.0], [64.0; 3]].map(|place| top_vertex(&bsp, "brick", place).colour[3])
    };
    assert_eq!(alphas(room().brushes([block("brick")]).brushes(volume())), [255, 51]);
    assert_eq!(alphas(room().brushes([block("brick")]).entity("func_group").brushes(volume())), [255, 255]);
}

/// Two brushes whose tops meet in a ridge along x = 64, at a right angle.
fn roof(texture: &str) -> [Brush; 2] {
    let slope = |start: i32, rise: f64| {
        let brush = Brush::cuboid([start, 0, 70], [start + 64, 64, 80], "caulk").painted(5, texture);
        brush.moved(|point| point.with_z(point.z + 32.0 + rise * (point.x - 64.0)))
    };
    [slope(0, 0.5), slope(64, -0.5)]
}

#[test]
fn a_shade_angle_smooths_gentler_edges_and_nonplanar_joins_them() {
    // The ridge turns by 53 degrees.
    let ridge = |lines: &str, angle: i32| {
        let map = room().entity("func_group").key("_shadeangle", angle).brushes(roof("it"));
        let bsp = compile_in(&ScratchGame::new().with_shader("it", lines), map, &meta()).bsp;
        let flat: Vec<bool> =
            painted(&bsp, "it").iter().map(|(_, mesh)| mesh.vectors[2] != Vec3::ZERO).collect();
        (top_vertex(&bsp, "it", [64.0, 0.0, 112.0]).normal == Vec3::Z, flat)
    };
    assert_eq!([ridge("", 50), ridge("", 60)], [(false, vec![true; 2]), (true, vec![true; 2])]);
    assert_eq!(ridge("q3map_shadeAngle 60;q3map_nonplanar", 0), (true, vec![false]));
}

#[test]
fn a_sprite_keeps_its_quad_even_in_a_wall() {
    let game = ScratchGame::new().with_shader("it", "surfaceparm trans;deformVertexes autosprite2");
    let sprite = Brush::cuboid([0, 0, -8], [16, 1, 64], "caulk").painted(2, "it");
    let bsp = compile_in(&game, room().brushes([sprite]), &meta()).bsp;
    let [(_, mesh)] = painted(&bsp, "it")[..] else { panic!() };
    assert_eq!(
        (&meshes(&bsp).indices[mesh.indices.range()], bounds(&bsp, "it")[0][2]),
        (&[0, 1, 2, 2, 3, 0][..], -8.0)
    );
}

#[test]
fn an_alphamap_chooses_and_blends_terrains_layers() {
    let layers = image::RgbaImage::from_fn(3, 2, |x, _| [if x == 2 { 255 } else { 0 }, 0, 0, 255].into());
    let game = ScratchGame::new()
        .with_shader("ground", "q3map_terrain;surfaceparm nodraw")
        .with_image("layers", &layers);
    let tiles = [0, 64].map(|x| Brush::cuboid([x, 0, 0], [x + 64, 64, 8], "caulk").painted(5, "ground"));
    let map = room()
        .entity("func_group")
        .key("alphamap", "textures/layers.tga")
        .key("layers", 2)
        .key("shader", "soil");
    let bsp = compile_in(&game, map.key("offsets", "0 4").brushes(tiles), &meta()).bsp;
    assert_eq!(bounds(&bsp, "soil_0"), [[0.0, 0.0, 8.0], [64.0, 64.0, 8.0]]);
    let [low, high] =
        [[64.0, 0.0, 8.0], [128.0, 0.0, 12.0]].map(|place| top_vertex(&bsp, "soil_0to1", place));
    let top = &bsp.brushes().unwrap().sides[6 * 6 + 5];
    assert_eq!(shader(&bsp, top.texture.unwrap()).name, "textures/soil_0");
    assert_eq!((low.colour[3], high.colour[3], high.texture.x - low.texture.x), (0, 255, 2.0));
}
