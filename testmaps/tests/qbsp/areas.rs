//! Quake II's areas, in a hall that walls part.

use super::*;
use brushwork_common::bsp::{ClusterVisibility, Visibility};
use glam::dvec3;

/// A hall along x, with a player at its low end.
fn hall() -> Source {
    Source::room([0; 3], [768, 256, 128])
}

/// A wall across the hall, with a doorway at its low side. It stops `gap` short of the other.
fn wall(x: i32, gap: i32) -> Brush {
    Brush::cuboid([x, 96, 0], [x + 16, 256 - gap, 128], "brick")
}

fn with_portal(map: Source, x: i32) -> Source {
    map.entity("func_areaportal").brushes([Brush::cuboid([x + 4, -8, -8], [x + 12, 104, 136], "trigger")])
}

fn compile(map: Source) -> (Compiled, ClusterVisibility) {
    let compiled = compile_for(&QUAKE_2, map.point("info_player_start", [64, 64, 32]));
    let Visibility::ByCluster(clusters) = compiled.bsp.visibility.clone() else {
        panic!("it has no clusters")
    };
    (compiled, clusters)
}

fn area_at(bsp: &Bsp, clusters: &ClusterVisibility, x: f64) -> u32 {
    clusters.leafs[bsp.leaf_at(dvec3(x, 48.0, 64.0))].area as u32
}

/// Each portal's number and the area beyond it.
fn ways_out(clusters: &ClusterVisibility, area: u32) -> Vec<(u32, u32)> {
    let portals = &clusters.area_portals[clusters.areas[area as usize].range()];
    portals.iter().map(|portal| (portal.number, portal.beyond)).collect()
}

fn complaints(compiled: &Compiled) -> Vec<(u32, &str)> {
    let about_portals = compiled.diagnostics.iter().filter(|warning| warning.code == "area-portal");
    about_portals.map(|warning| (warning.line.unwrap(), &*warning.message)).collect()
}

#[test]
fn two_portals_make_three_areas_that_each_list_them() {
    let map = hall().brushes([wall(256, 0), wall(512, 0)]);
    let (compiled, clusters) = compile(with_portal(with_portal(map, 256), 512));
    let [near, door, middle, far] = [64.0, 264.0, 400.0, 700.0].map(|x| area_at(&compiled.bsp, &clusters, x));
    assert_eq!((clusters.areas.len(), complaints(&compiled)), (4, vec![]));
    assert_eq!(ways_out(&clusters, near), [(1, middle)]);
    assert_eq!(ways_out(&clusters, middle), [(1, near), (2, far)]);
    assert_eq!(ways_out(&clusters, far), [(2, middle)]);
    assert!(door == near || door == middle);

    let entities = compiled.bsp.parse_entities().unwrap();
    assert_eq!(
        [1, 2].map(|at| (entities[at].number("style"), entities[at].model())),
        [1.0, 2.0].map(|n| (Some(n), None))
    );
    assert_eq!(compiled.bsp.models.len(), 1);
}

#[test]
fn a_way_round_a_portal_is_named_even_if_detail_fills_it() {
    let gap = Brush::cuboid([256, 248, 0], [272, 256, 128], "brick");
    let open = hall().brushes([wall(256, 8)]).point("light", [700, 64, 64]);
    for map in [open.clone(), open.entity("func_detail").brushes([gap.moved(|point| point - DVec3::Z)])] {
        let map = with_portal(map, 256);
        let line = line_of(&map.to_string(), "func_areaportal") - 1;
        let (compiled, clusters) = compile(map);
        let [(said_line, message)] = complaints(&compiled)[..] else { panic!("{:?}", compiled.diagnostics) };
        let in_gap = (248..=256).any(|y| message.contains(&format!("joined through (264 {y} 64)")));
        assert!(said_line == line && in_gap, "{message}");
        assert_eq!([64.0, 264.0, 700.0].map(|x| area_at(&compiled.bsp, &clusters, x)), [1; 3]);
        // The game still opens it by its number.
        assert!(ways_out(&clusters, 1).is_empty() && clusters.area_portals.len() > 1);
    }
}

#[test]
fn a_portal_that_parts_nothing_says_why() {
    for (min, max, why) in
        [([-12, 8, 8], [-4, 64, 64], "lies in solid"), ([-8; 3], [8, 264, 136], "only one of its sides")]
    {
        let (compiled, _) =
            compile(hall().entity("func_areaportal").brushes([Brush::cuboid(min, max, "trigger")]));
        assert!(matches!(complaints(&compiled)[..], [(_, message)] if message.contains(why)), "{why}");
    }
}

#[test]
fn two_portals_back_to_back_leave_a_way_through() {
    let (compiled, clusters) = compile(with_portal(with_portal(hall().brushes([wall(256, 0)]), 252), 260));
    let [near, far] = [64.0, 700.0].map(|x| area_at(&compiled.bsp, &clusters, x));
    assert_eq!((ways_out(&clusters, near), complaints(&compiled).len()), (vec![(2, far)], 1));
}

#[test]
fn an_opaque_liquid_parts_no_areas_and_a_solid_wall_does() {
    let lava = flagged(Brush::cuboid([256, 0, 0], [320, 256, 128], "lava"), [8, 8, 0]);
    let map = hall().text(lava).brushes([Brush::cuboid([512, 0, 0], [528, 256, 128], "brick")]);
    let (compiled, clusters) = compile(map.point("light", [700, 64, 64]));
    let [near, molten, middle, far] =
        [64.0, 300.0, 400.0, 700.0].map(|x| area_at(&compiled.bsp, &clusters, x));
    assert!(near == molten && near == middle && near != far && far != 0);
}
