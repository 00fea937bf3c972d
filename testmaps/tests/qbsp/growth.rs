//! Shapes whose trees or cuts could grow far faster than the map.

use crate::contents;
use brushwork_common::Bsp;
use brushwork_common::bsp::{Child, ClipChild};
use brushwork_common::game::{Contents, QUAKE};
use brushwork_common::math::{self, Plane};
use brushwork_qbsp::Options;
use brushwork_testmaps::{Brush, Source, compile_text};
use glam::DVec3;

/// The facets of a ball about the origin between its meridians and parallels, clockwise from outside.
fn globe(rings: usize, radius: f64) -> Vec<Vec<DVec3>> {
    let step = 180.0 / rings as f64;
    let corner = |meridian: usize, parallel: usize| {
        radius * math::direction(meridian as f64 * step, parallel as f64 * 180.0 / rings as f64 - 90.0)
    };
    let mut facets = vec![];
    for (m, p) in (0..2 * rings).flat_map(|meridian| (0..rings).map(move |parallel| (meridian, parallel))) {
        let mut facet = vec![corner(m, p), corner(m, p + 1), corner(m + 1, p + 1), corner(m + 1, p)];
        facet.dedup();
        facet.truncate(if p == 0 { 3 } else { 4 });
        facets.push(facet);
    }
    facets
}

/// The facets of two cones about the origin that share their base.
fn spindle(sides: usize, radius: f64) -> Vec<Vec<DVec3>> {
    let rim = |side: usize| radius * math::direction(side as f64 * 360.0 / sides as f64, 0.0);
    let tip = DVec3::Z * radius;
    (0..sides)
        .flat_map(|side| [vec![rim(side), tip, rim(side + 1)], vec![rim(side + 1), -tip, rim(side)]])
        .collect()
}

fn solid(facets: impl IntoIterator<Item = [DVec3; 3]>) -> Brush {
    Brush { faces: facets.into_iter().map(|points| (points, "stone".into())).collect() }
}

/// A room with a brush outside each facet.
fn room_of(facets: &[Vec<DVec3>]) -> Source {
    const OUTER: f64 = 1.03;
    let wall = |facet: &Vec<DVec3>| {
        let (a, b, c) = (facet[0], facet[1], facet[2]);
        let edges = facet.iter().zip(facet.iter().cycle().skip(1));
        solid(
            edges
                .map(|(&from, &to)| [from, to, to * OUTER])
                .chain([[c, b, a], [a, b, c].map(|point| point * OUTER)]),
        )
    };
    Source::default().brushes(facets.iter().map(wall)).point("info_player_start", [0, 0, 0])
}

fn depth(bsp: &Bsp, child: Child) -> usize {
    let Child::Node(node) = child else { return 0 };
    let [front, back] = bsp.nodes[node as usize].children.map(|child| depth(bsp, child));
    1 + front.max(back)
}

fn clip_depth(bsp: &Bsp, child: ClipChild) -> usize {
    let ClipChild::Node(node) = child else { return 0 };
    let [front, back] = bsp.clipnodes()[node as usize].children.map(|child| clip_depth(bsp, child));
    1 + front.max(back)
}

fn plane_of(facet: &[DVec3]) -> Plane {
    let normal = math::area_vector(facet).normalize();
    Plane { normal, dist: normal.dot(facet[0]) }
}

fn drawn_area(bsp: &Bsp, counts: impl Fn(&Plane) -> bool) -> f64 {
    let faces = bsp.edge_faces().list.iter().filter(|face| counts(&bsp.face_plane(face)));
    faces.map(|face| math::area_vector(&bsp.face_points(face).collect::<Vec<_>>()).length()).sum()
}

/// Holds hull 0 against the facets of a convex room.
fn assert_is_room(bsp: &Bsp, facets: &[Vec<DVec3>]) {
    bsp.validate().unwrap();
    for facet in facets {
        let around = [-0.1, 0.1].map(|height| math::centre(facet) + plane_of(facet).normal * height);
        assert_eq!(around.map(|point| bsp.hull(0, 0).contents_at(point)), [Contents::EMPTY, Contents::SOLID]);
    }
    let area: f64 = facets.iter().map(|facet| math::area_vector(facet).length()).sum();
    assert!((drawn_area(bsp, |_| true) / area - 1.0).abs() < 1e-4);
}

fn without_clip_hulls(map: &Source) -> Bsp {
    let compiled =
        compile_text(map.to_string(), &Options { clip_hulls: false, ..Options::default() }).unwrap();
    assert!(compiled.leak.is_none());
    compiled.bsp
}

#[test]
fn a_convex_room_of_thousands_of_planes_has_a_shallow_tree() {
    let facets = globe(46, 2048.0);
    assert!(facets.len() > 4096);
    let bsp = without_clip_hulls(&room_of(&facets));
    assert_is_room(&bsp, &facets);
    assert!(depth(&bsp, bsp.models[0].root) < 128);
    assert!(bsp.nodes.len() < facets.len() * 5 / 4);
}

#[test]
fn the_tip_of_a_cone_is_parted_along_its_edges() {
    let facets = spindle(400, 1024.0);
    let bsp = without_clip_hulls(&room_of(&facets));
    assert_is_room(&bsp, &facets);
    assert!(depth(&bsp, bsp.models[0].root) < 128);
}

#[test]
fn a_brush_of_hundreds_of_sides_has_shallow_hulls_that_fit_it() {
    let facets = globe(16, 256.0);
    let ball = solid(facets.iter().map(|facet| [facet[0], facet[1], facet[2]]));
    let map = Source::room([-512; 3], [512; 3]).brushes([ball]).point("info_player_start", [400; 3]);
    let bsp = map.compile().bsp;
    assert!(depth(&bsp, bsp.models[0].root) < 128);
    let brushwork_common::bsp::Collision::Hulls(hulls) = &bsp.collision else { panic!("Quake has hulls") };
    assert!(hulls.roots[0].iter().all(|&root| clip_depth(&bsp, root) < 128));

    for (facet, hull) in facets.iter().flat_map(|facet| [0, 1, 2].map(|hull| (facet, hull))) {
        // Where the box has one corner on the middle of the facet.
        let (normal, size) = (plane_of(facet).normal, QUAKE.hulls[hull].bounds);
        let touching = math::centre(facet) - DVec3::select(normal.cmpgt(DVec3::ZERO), size.min, size.max);
        let found = [-0.1, 0.1].map(|height| contents(&bsp, 0, touching + normal * height)[hull]);
        assert_eq!(found, [Contents::SOLID, Contents::EMPTY], "hull {hull} at {touching}");
    }
}

#[test]
fn a_floor_under_many_crates_shows_just_what_they_leave() {
    const SIDE: i32 = 24;
    const WIDTH: i32 = 64 * SIDE + 64;
    let crate_at = |index: i32| {
        let (x, y) = (64 + index % SIDE * 64, 64 + index / SIDE * 64);
        Brush::cuboid([x, y, 0], [x + 24, y + 24, 8 + index * 5 % 7 * 8], "stone")
    };
    let map = Source::room([0; 3], [WIDTH, WIDTH, 256]).point("info_player_start", [32; 3]);
    let bsp = without_clip_hulls(&map.entity("func_detail").brushes((0..SIDE * SIDE).map(crate_at)));
    let is_floor = |plane: &Plane| plane.normal == DVec3::Z && plane.dist == 0.0;
    assert_eq!(drawn_area(&bsp, is_floor), f64::from(WIDTH * WIDTH - SIDE * SIDE * 24 * 24));
    assert!(bsp.faces.count() < 7 * (SIDE * SIDE) as usize);
}
