//! The entities that instruct the compiler, and those that the game gets.

use super::*;
use brushwork_qbsp::quake3::replace_entities;

#[test]
fn only_what_the_game_needs_is_in_the_lump() {
    let rest = |map: Source| map.point("light", [0, 0, 99]).entity("func_group").brushes([block("brick")]);
    assert_eq!(classes(&compile(rest(room())).bsp), ["worldspawn", "info_player_start"]);
    assert_eq!(
        classes(&compile(rest(room().key("_keepLights", 1))).bsp),
        ["worldspawn", "light", "info_player_start"]
    );
}

#[test]
fn an_origin_brush_moves_a_model_and_leaves_its_texture_in_place() {
    let door = |map: Source| {
        map.entity("func_rotating").brushes([block("brick")]).text(hump("stone", [0, 0, 64], 16))
    };
    let pivot = Brush::cuboid([8, 0, 0], [24, 16, 16], "origin");
    let [plain, moved] = [door(room()), door(room()).brushes([pivot])].map(|map| compile(map).bsp);
    let entity = &moved.parse_entities().unwrap()[1];
    assert_eq!((entity.vector("origin"), entity.model()), (Some(dvec3(16.0, 8.0, 8.0)), Some(1)));
    assert_eq!(
        moved.models[1].bounds,
        Bounds { min: dvec3(-16.0, -8.0, -8.0), max: dvec3(48.0, 56.0, 72.0) }
    );
    assert_eq!(
        top_vertex(&moved, "brick", [48.0, 56.0, 56.0]).texture,
        top_vertex(&plain, "brick", [64.0; 3]).texture
    );
    assert_eq!(landing(&moved, 1, ABOVE, ContentsMask::STOPS_SHOT), Some(64.0));
}

#[test]
fn a_groups_keys_reach_light() {
    let game = ScratchGame::new().with_shader("fine", "q3map_lightmapSampleSize 4");
    let map =
        room().entity("func_group").key("_lightmapScale", 0.5).key("_cs", 0).key("_rs", 2).key("ambient", 9);
    let map = map.brushes([block("brick").painted(5, "fine")]).entity("func_door").brushes([block("glass")]);
    let Compiled { bsp, surfaces, .. } = compile_in(&game, map, &Options { sample_size: 32, ..meta() });
    let of = |name| {
        let extra = &surfaces[painted(&bsp, name)[0].0];
        (extra.entity, extra.sample_size, extra.cast_shadows, extra.receive_shadows, extra.ambient.x)
    };
    let wanted = [(0, 32, 1, 1, 0.0), (1, 16, 0, 2, 9.0), (1, 2, 0, 2, 9.0), (2, 32, 0, 1, 0.0)];
    assert_eq!(["stone", "brick", "fine", "glass"].map(of), wanted);
}

#[test]
fn a_decal_lands_on_what_faces_it_and_fades() {
    let decal = |map: Source| map.entity("_decal").key("target", "spot").text(hump("glass", [32, 0, 128], 0));
    let map =
        decal(room().brushes([block("brick")])).point("info_null", [64, 32, -8]).key("targetname", "spot");
    let bsp = compile(map).bsp;
    // Half of it lands on the block, and all of it on the floor.
    assert!((area(&bsp, "glass", DVec3::Z) - 1.5 * 4096.0).abs() < 0.1 && area(&bsp, "glass", DOWN) == 0.0);
    let [high, low] = [[32.0, 0.0, 64.0], [96.0, 0.0, 0.0]].map(|place| top_vertex(&bsp, "glass", place));
    assert_eq!(
        [(high.texture, high.colour[3]), (low.texture, low.colour[3])],
        [(Vec2::ZERO, 135), (Vec2::X, 15)]
    );
    assert_eq!(codes(&compile(decal(room())))[0].0, "decal-target");
}

#[test]
fn a_skybox_room_is_drawn_enlarged_wherever_sky_is() {
    let world = Source::default().brushes(Brush::walls([-192, -192, 0], [192; 3], "sky1"));
    let model = Brush::walls([1000, 0, 0], [1064, 64, 64], "brick");
    let Compiled { bsp, surfaces, .. } =
        compile(world.brushes(model).point("_skybox", [1032, 32, 32]).key("_scale", 100));
    assert_eq!(bounds(&bsp, "brick"), [[-3200.0; 3], [3200.0; 3]]);
    let leaf = &bsp.leafs[bsp.leaf_at(INSIDE)];
    let listed =
        bsp.marksurfaces[leaf.marksurfaces.range()].iter().filter_map(|&face| surfaces[face as usize].parent);
    assert_eq!(
        (listed.count(), leaf.bounds.max, bsp.nodes[0].bounds.min),
        (6, DVec3::splat(3200.0), DVec3::splat(-3200.0))
    );
}

#[test]
fn a_fog_hull_faces_in_from_around_the_world() {
    let bsp = compile(room().key("_foghull", "sky1")).bsp;
    let inward =
        |corners: &[MeshVertex; 3]| facing(corners).dot(INSIDE - corners[0].position.as_dvec3()) > 0.0;
    assert!(
        triangles(&bsp, painted(&bsp, "sky1")[0].1).iter().filter(|corners| inward(corners)).count() == 12
    );
}

#[test]
fn flares_are_made_only_when_asked_for() {
    let game = ScratchGame::new().with_shader("lamp", "q3map_flare textures/brick;q3map_lightRGB 0.5 0.25 0");
    let map = room()
        .brushes([block("caulk").painted(5, "lamp")])
        .point("light", [0, 0, 99])
        .key("_flareshader", "textures/brick");
    assert!(painted(&compile_in(&game, map.clone(), &meta()).bsp, "brick").is_empty());
    let bsp = compile_in(&game, map, &Options { flares: true, ..meta() }).bsp;
    let flares: Vec<_> =
        painted(&bsp, "brick").iter().map(|(_, mesh)| (mesh.kind, mesh.origin, mesh.vectors[0])).collect();
    let wanted = [([32.0, 32.0, 66.0], [1.0, 0.5, 0.0]), ([0.0, 0.0, 99.0], [1.0; 3])];
    assert_eq!(flares, wanted.map(|(origin, colour)| (MeshKind::Flare, origin.into(), colour.into())));
}

#[test]
fn a_clone_shares_a_model_and_too_many_models_are_refused() {
    let map = room().entity("func_static").key("_clonename", "crate").brushes([block("brick")]);
    let bsp = compile(map.point("func_static", [99, 0, 9]).key("_clone", "crate")).bsp;
    assert_eq!((bsp.models.len(), bsp.parse_entities().unwrap()[2].model()), (2, Some(1)));
    let crowded = (0..254).fold(room(), |map, _| map.entity("func_static").brushes([block("brick")]));
    assert!(ScratchGame::new().load(crowded, &meta()).unwrap_err().message.contains("253"));
}

#[test]
fn only_entities_changes_nothing_else_and_refuses_other_models() {
    let (game, door) = (ScratchGame::new(), |brush| room().entity("func_door").brushes([brush]));
    let (old, edited) = (compile(door(block("brick"))).bsp, door(block("brick")).key("speed", 9));
    let mut bsp = old.clone();
    replace_entities(&mut bsp, &game.load(occupied(edited.clone()), &meta()).unwrap()).unwrap();
    assert!(bsp == compile(edited).bsp && bsp != old);
    for other in [room(), door(Brush::cuboid([0; 3], [32; 3], "brick"))] {
        let error = replace_entities(&mut bsp, &game.load(other, &meta()).unwrap()).unwrap_err();
        assert!(error.message.contains("in full"));
    }
}
