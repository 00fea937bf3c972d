//! One test for each map in `geometry/`, whose first comment gives its answer.

use super::*;
use brushwork_common::files::side_files::SurfaceFlags;
use brushwork_common::math::{Bounds, area_vector};
use brushwork_testmaps::{compile, texture_seen};
use glam::dvec3;

const EMPTY: Contents = Contents::EMPTY;
const SOLID: Contents = Contents::SOLID;

/// Compiles a map that is sealed and gives no warning.
fn clean(name: &str) -> Compiled {
    let compiled = compile(&format!("geometry/{name}"));
    assert_eq!((&compiled.leak, warnings(&compiled)), (&None, vec![]));
    compiled.bsp.validate().unwrap();
    compiled
}

/// The area of the faces with a texture.
fn area(bsp: &Bsp, texture: &str) -> f64 {
    let faces = bsp.edge_faces().list.iter().filter(|face| bsp.face_texture_name(face) == texture);
    faces.map(|face| area_vector(&bsp.face_points(face).collect::<Vec<_>>()).length()).sum()
}

/// A model's bounds as an engine grows them.
fn bounds(bsp: &Bsp, model: usize) -> [[f64; 3]; 2] {
    let Bounds { min, max } = bsp.models[model].bounds.grown(1.0);
    [min.to_array(), max.to_array()]
}

fn value(bsp: &Bsp, class: &str, key: &str) -> Option<String> {
    Some(
        bsp.parse_entities()
            .unwrap()
            .iter()
            .find(|entity| entity.classname() == class)?
            .get(key)?
            .to_string(),
    )
}

#[test]
fn every_face_syntax_gives_the_same_texel() {
    for syntax in ["standard", "valve", "quark", "primitives", "quake2"] {
        let bsp = compile(&format!("geometry/syntax_{syntax}")).bsp;
        assert_eq!(texel_seen(&bsp, 0, ABOVE, DOWN), [40.0, 56.0], "{syntax}");
        assert_eq!(area(&bsp, "brick"), 6.0 * 64.0 * 64.0, "{syntax}");
    }
}

#[test]
fn detail_is_solid_within_one_cluster() {
    let Compiled { bsp, portals, .. } = clean("detail");
    assert_eq!(contents(&bsp, 0, INSIDE), [SOLID; 3]);
    assert_eq!(area(&bsp, "flags"), 384.0 * 384.0 - 64.0 * 64.0);
    let portals = portals.unwrap();
    assert!(
        portals.cluster_count() == 1
            && portals.leaf_clusters().len() > 1
            && portals.write().starts_with(b"PRT2")
    );
    assert_eq!((bsp.models.len(), value(&bsp, "func_detail", "classname")), (1, None));
}

#[test]
fn a_detail_wall_leaves_the_floor_whole() {
    let bsp = clean("detail_wall").bsp;
    assert_eq!(contents(&bsp, 0, INSIDE), [SOLID; 3]);
    assert_eq!((area(&bsp, "flags"), area(&bsp, "brick")), (384.0 * 384.0, 5.0 * 64.0 * 64.0));
}

#[test]
fn the_floor_shows_through_a_fence() {
    let bsp = clean("detail_fence").bsp;
    assert_eq!(contents(&bsp, 0, INSIDE), [SOLID; 3]);
    assert_eq!([ABOVE, INSIDE].map(|from| texture_seen(&bsp, 0, from, DOWN)), ["{grate", "flags"]);
}

#[test]
fn illusionary_detail_stops_nothing() {
    let bsp = clean("detail_illusionary").bsp;
    assert_eq!(contents(&bsp, 0, INSIDE), [EMPTY; 3]);
    assert_eq!([ABOVE, INSIDE].map(|from| texture_seen(&bsp, 0, from, DOWN)), ["brick", "flags"]);
    assert_eq!(texture_seen(&bsp, 0, INSIDE, DVec3::X), "stone");
}

#[test]
fn a_visblocker_stops_sight_alone() {
    let Compiled { bsp, portals, .. } = clean("visblocker");
    assert_eq!(contents(&bsp, 0, dvec3(8.0, 0.0, 64.0)), [EMPTY; 3]);
    assert_eq!(texture_seen(&bsp, 0, INSIDE, DVec3::NEG_X), "brick");
    assert_eq!(portals.map(|portals| (portals.cluster_count(), portals.len())), Some((3, 0)));
}

#[test]
fn a_hint_gives_a_portal_and_nothing_else() {
    let Compiled { bsp, portals, .. } = clean("hint");
    let portals = portals.unwrap();
    assert!(portals.len() == 1 && portals.portal(0).winding.iter().all(|corner| corner.x == 32.0));
    assert_eq!(contents(&bsp, 0, dvec3(40.0, 0.0, 64.0)), [EMPTY; 3]);
    assert_eq!(texture_names(&bsp), ["stone", "flags"]);
}

#[test]
fn skip_is_solid_and_not_drawn() {
    let bsp = clean("skip").bsp;
    assert_eq!(contents(&bsp, 0, INSIDE), [SOLID; 3]);
    assert_eq!((texture_seen(&bsp, 0, ABOVE, DOWN), area(&bsp, "brick")), (String::new(), 4.0 * 64.0 * 64.0));
}

#[test]
fn clip_stops_boxes_alone() {
    let bsp = clean("clip").bsp;
    assert_eq!(contents(&bsp, 0, INSIDE), [EMPTY, SOLID, SOLID]);
    assert_eq!(contents(&bsp, 0, dvec3(81.0, 32.0, 32.0)), [EMPTY, EMPTY, SOLID]);
    assert_eq!(texture_seen(&bsp, 0, ABOVE, DOWN), "flags");
}

#[test]
fn sky_is_one_unlit_face() {
    let bsp = clean("sky").bsp;
    assert_eq!(contents(&bsp, 0, dvec3(0.0, 0.0, 200.0)), [Contents::SKY, SOLID, SOLID]);
    let sky: Vec<_> =
        bsp.edge_faces().list.iter().filter(|face| bsp.face_texture_name(face) == "sky1").collect();
    assert!(sky.len() == 1 && bsp.face_texinfo(sky[0]).is_special());
}

#[test]
fn liquids_are_lit_and_seen_through() {
    let Compiled { bsp, portals, .. } = clean("liquids");
    let kinds = [(32.0, 32.0, "*water"), (128.0, 32.0, "*slime"), (32.0, 128.0, "*lava"), (128.0, 128.0, "")];
    for ((x, y, texture), liquid) in
        kinds.into_iter().zip([Contents::WATER, Contents::SLIME, Contents::LAVA, Contents::WATER])
    {
        assert_eq!(contents(&bsp, 0, dvec3(x, y, 32.0)), [liquid, EMPTY, EMPTY]);
        let seen = [(100.0, DOWN), (32.0, -DOWN)].map(|(z, way)| texture_seen(&bsp, 0, dvec3(x, y, z), way));
        assert_eq!(seen, if texture.is_empty() { ["flags", "stone"] } else { [texture; 2] });
    }
    assert!(bsp.edge_faces().texinfo.iter().all(|texinfo| !texinfo.is_special()));
    let portals = portals.unwrap();
    let wet = portals.leaf_clusters()[bsp.leaf_at(INSIDE) - 1];
    assert!(portals.cluster_count() == 1 || portals.iter().any(|portal| portal.clusters.contains(&wet)));
}

#[test]
fn an_origin_brush_recentres_its_model() {
    let bsp = clean("origin").bsp;
    assert_eq!(value(&bsp, "func_door", "origin").unwrap(), "32 32 32");
    assert_eq!(bounds(&bsp, 1), [[-32.0; 3], [32.0; 3]]);
    assert_eq!(texel_seen(&bsp, 1, ABOVE - INSIDE, DOWN), [16.0, 32.0]);
}

#[test]
fn a_rotating_entity_is_centred_on_its_target() {
    let bsp = clean("rotate").bsp;
    let axle = dvec3(8.0, 8.0, 80.0);
    assert_eq!(value(&bsp, "rotate_object", "origin").unwrap(), "8 8 80");
    assert_eq!(texel_seen(&bsp, 1, ABOVE - axle, DOWN), [16.0, 32.0]);
    assert_eq!(contents(&bsp, 1, INSIDE - axle), [SOLID; 3]);
    assert!(bounds(&bsp, 1).as_flattened().iter().all(|reach| reach.abs() >= 80.0));
}

#[test]
fn an_external_map_is_scaled_turned_and_moved() {
    let bsp = clean("external_map").bsp;
    let (face, point) = first_face(&bsp, 0, dvec3(40.0, 100.0, 8.0), DVec3::NEG_Y).unwrap();
    assert_eq!((bsp.face_texture_name(face), point.y), ("metal".into(), 64.0));
    // In the prefab this point is (32 12 4).
    assert_eq!(texel_seen(&bsp, 0, dvec3(40.0, 100.0, 8.0), DVec3::NEG_Y), [12.0, 60.0]);
    assert_eq!(area(&bsp, "metal"), 32.0 * 32.0);
}

#[test]
fn a_mirrored_block_is_drawn_from_inside() {
    let bsp = clean("mirror_inside").bsp;
    assert_eq!([ABOVE, INSIDE].map(|from| texture_seen(&bsp, 1, from, DOWN)), ["brick"; 2]);
    assert_eq!(contents(&bsp, 1, INSIDE), [SOLID; 3]);
}

#[test]
fn unclipped_blocks_keep_the_faces_between_them() {
    let bsp = clean("no_clip_faces").bsp;
    assert_eq!(texture_seen(&bsp, 0, INSIDE, DVec3::X), "metal");
    assert_eq!(texture_seen(&bsp, 0, dvec3(96.0, 32.0, 32.0), DVec3::NEG_X), "brick");
}

#[test]
fn the_later_brush_wins_unless_ordered_otherwise() {
    let bsp = clean("chop_order").bsp;
    assert_eq!([32.0, 96.0].map(|x| texture_seen(&bsp, 0, ABOVE.with_x(x), DOWN)), ["metal", "tiles"]);
}

#[test]
fn a_model_is_in_the_hulls_that_it_names() {
    assert_eq!(contents(&clean("hulls").bsp, 1, INSIDE), [SOLID, EMPTY, SOLID]);
}

#[test]
fn all_frames_of_an_animation_are_embedded() {
    assert_eq!(
        texture_names(&clean("animation").bsp),
        ["stone", "flags", "+1button", "+abutton", "+0button"]
    );
}

#[test]
fn models_are_numbered_in_file_order() {
    let bsp = clean("trigger").bsp;
    assert_eq!(["trigger_once", "func_door"].map(|class| value(&bsp, class, "model").unwrap()), ["*1", "*2"]);
    assert_eq!(texture_seen(&bsp, 1, ABOVE, DOWN), "trigger");
}

#[test]
fn a_door_covers_its_clip_and_has_no_t_junction() {
    let bsp = clean("door_with_clip").bsp;
    assert_eq!(bounds(&bsp, 1), [[0.0; 3], [96.0, 64.0, 128.0]]);
    // A closed surface without T-junctions runs each edge once each way.
    let faces = &bsp.edge_faces().list[bsp.models[1].faces.range()];
    let corners = faces.iter().map(|face| bsp.face_points(face).collect::<Vec<_>>());
    let edges: Vec<_> =
        corners.flat_map(|c| (0..c.len()).map(move |i| (c[i], c[(i + 1) % c.len()]))).collect();
    assert!(!edges.is_empty() && edges.iter().all(|&(from, to)| edges.contains(&(to, from))));
}

#[test]
fn a_groups_keys_reach_its_faces_alone() {
    let Compiled { bsp, surface_flags, .. } = clean("light_keys");
    let flags = |from, way| &surface_flags[first_face(&bsp, 0, from, way).unwrap().0.texinfo as usize];
    let (top, side) = (flags(ABOVE, DOWN), flags(INSIDE.with_x(100.0), DVec3::NEG_X));
    assert_eq!((side.phong_angle, side.minlight, side.no_dirt), (89.0, Some(30.0), true));
    assert!(top.no_minlight && !side.no_minlight);
    assert_eq!(*flags(ABOVE, -DOWN), SurfaceFlags::default());
}

#[test]
fn marked_layers_are_omitted_unless_they_are_asked_for() {
    for omit in [false, true] {
        let mut options = Options::default();
        options.source.omit_layers &= omit;
        let bsp = compile_file(&brushwork_testmaps::path("geometry/layers"), &options).unwrap().bsp;
        let blocks = [32.0, 96.0].map(|x| bsp.hull(0, 0).contents_at(INSIDE.with_x(x)));
        assert_eq!(blocks, [if omit { EMPTY } else { SOLID }; 2]);
        assert_eq!(value(&bsp, "light_globe", "origin").is_none(), omit);
        assert_eq!(value(&bsp, "light_globe", "_tb_group"), None);
    }
}

#[test]
fn the_demo_is_sealed_and_its_twin_is_not() {
    let demo = compile("demo");
    assert_eq!((&demo.leak, warnings(&demo)), (&None, vec![]));
    let holes = compile("demo_leak").leak.unwrap().holes;
    assert!(holes.len() == 1 && holes[0].centre.y == 511.5 && (-752.0..=-736.0).contains(&holes[0].centre.x));
}
