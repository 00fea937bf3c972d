//! How faces are cut and joined, and how the trees are stored.

use super::*;
use brushwork_common::bsp::ClipChild;
use glam::DQuat;
use std::collections::BTreeSet;

#[test]
fn a_face_over_240_texels_loses_strips_of_224_from_its_low_end() {
    let bsp = Source::room([8, 0, 0], [520, 240, 240]).point("info_player_start", [64; 3]).compile().bsp;
    assert_eq!(bsp.edge_faces().list.len(), 2 + 4 * 3);
    let cuts: BTreeSet<_> = bsp.edge_faces().vertices.iter().map(|vertex| vertex.x as i32).collect();
    assert_eq!(cuts, [8, 232, 456, 520].into());
    assert_eq!((bsp.leafs.len(), bsp.nodes.len(), bsp.clipnodes().len()), (2, 6, 12));
}

#[test]
fn every_engine_finds_the_same_lightmap_on_a_turned_room() {
    for turn in 1..12 {
        let motion = DQuat::from_euler(glam::EulerRot::XYZ, 0.3 * f64::from(turn), 0.1, f64::from(turn));
        let walls = Brush::walls([-500; 3], [500; 3], "stone")
            .map(|wall| wall.moved(|point| motion * point + 2000.3));
        let bsp = Source::default().brushes(walls).point("info_player_start", [2000; 3]).compile().bsp;
        for face in &bsp.edge_faces().list {
            let extents = bsp.face_extents(face);
            assert_eq!(extents, bsp.face_texinfo(face).extents_in_single_precision(bsp.face_points(face)));
            assert!(extents.size.min_element() >= 2 && extents.size.max_element() <= 17);
        }
    }
}

#[test]
fn a_face_with_too_many_corners_is_halved() {
    let stripes =
        (0..100).map(|x| Brush::cuboid([x, 176, 0], [x + 1, 192, 192], ["brick", "planks"][x as usize % 2]));
    let bsp = occupied(room().brushes(stripes)).compile().bsp;
    let most = bsp.edge_faces().list.iter().map(|face| face.surfedges.count).max();
    assert!((30..=60).contains(&most.unwrap()));
    // In a closed mesh without T-junctions, every edge has two faces.
    assert_eq!(bsp.edge_faces().surfedges.len(), 2 * (bsp.edge_faces().edges.len() - 1));
}

#[test]
fn equal_models_share_their_clipnodes_and_children_follow_parents() {
    let map =
        room().entity("func_wall").brushes([block("brick")]).entity("func_door").brushes([block("door")]);
    let bsp = occupied(map).compile().bsp;
    for hull in [1, 2] {
        assert_eq!(bsp.hull(1, hull).root, bsp.hull(2, hull).root);
    }
    for (node, number) in bsp.clipnodes().iter().zip(0..) {
        assert!(
            node.children.iter().all(|child| !matches!(*child, ClipChild::Node(child) if child <= number))
        );
    }
}

#[test]
fn a_floor_of_millions_of_faces_is_refused_with_its_line() {
    let map = Source::default()
        .brushes([Brush::cuboid([-500_000, -500_000, 0], [500_000, 500_000, 16], "flags")])
        .to_string();
    let error = brushwork_testmaps::compile_text(&map, &Options::default()).unwrap_err();
    assert_eq!(
        (error.kind, error.line),
        (brushwork_common::ErrorKind::Limit, Some(line_of(&map, "flags") - 1))
    );
}
