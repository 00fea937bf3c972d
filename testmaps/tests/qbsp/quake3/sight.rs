//! Clusters, areas and the PVS.

use super::*;
use brushwork_common::Silent;
use brushwork_common::bsp::Visibility;
use brushwork_common::files::prt::Portals;
use brushwork_vis::VisOptions;

const WEST: DVec3 = DVec3::new(-150.0, 0.0, 32.0);
const EAST: DVec3 = DVec3::new(3900.0, 0.0, 32.0);

fn hall() -> Source {
    Source::room([-192, -192, 0], [4000, 192, 192])
}

fn across(texture: &str) -> Brush {
    Brush::cuboid([500, -192, 0], [516, 192, 192], texture)
}

/// Runs vis on the portals as their file gives them.
fn with_pvs(map: Source, fast: bool) -> Bsp {
    let Compiled { mut bsp, portals, .. } = compile(map);
    let portals = Portals::read(&portals.unwrap().write_quake3()).unwrap();
    let options = VisOptions { fast, ..VisOptions::default() };
    bsp.visibility = brushwork_vis::compute(&bsp, &[], &portals, &options, &Silent).unwrap().visibility;
    assert_survives_its_file(&bsp);
    bsp
}

fn sees(bsp: &Bsp, from: DVec3, to: DVec3) -> bool {
    bsp.visibility.seen_from(bsp.leaf_at(from)).unwrap().contains(bsp.leaf_at(to))
}

fn area_at(bsp: &Bsp, point: DVec3) -> i32 {
    let Visibility::ByCluster(stored) = &bsp.visibility else { panic!() };
    stored.leafs[bsp.leaf_at(point)].area
}

#[test]
fn structure_hides_and_detail_does_not() {
    let baffles = || {
        [
            ([500, -192, 0], [516, 128, 192]),
            ([700, -128, 0], [716, 192, 192]),
            ([900, -192, 0], [916, 128, 192]),
        ]
    };
    let baffles = || baffles().map(|(min, max)| Brush::cuboid(min, max, "brick"));
    for fast in [false, true] {
        assert!(!sees(&with_pvs(hall().brushes(baffles()), fast), WEST, EAST));
        assert!(sees(&with_pvs(hall().entity("func_detail").brushes(baffles()), fast), WEST, EAST));
    }
}

#[test]
fn hints_and_blocks_split_open_space() {
    let clusters = |map: Source| compile(map).portals.unwrap().cluster_count();
    assert_eq!(
        [hall(), hall().key("_blocksize", 0), hall().key("_blocksize", "3000 200 0")].map(clusters),
        [8, 1, 4]
    );
    assert_eq!(clusters(room().brushes([block("skip").painted(5, "hint")])), 2);
}

#[test]
fn an_antiportal_stops_sight_but_parts_no_areas() {
    for wall in [across("antiportal"), across("skip").painted(0, "antiportal")] {
        let bsp = with_pvs(hall().brushes([wall]), false);
        assert!(!sees(&bsp, WEST, EAST) && !sees(&bsp, EAST, WEST) && sees(&bsp, EAST, EAST.with_x(600.0)));
        assert_eq!(area_at(&bsp, WEST), area_at(&bsp, EAST));
    }
}

#[test]
fn an_areaportal_parts_areas_and_one_that_does_not_seal_is_named() {
    for portal in [across("areaportal"), across("skip").painted(1, "areaportal")] {
        let bsp = with_pvs(hall().brushes([portal]), false);
        assert!(sees(&bsp, WEST, EAST) && area_at(&bsp, WEST) + area_at(&bsp, EAST) == 1);
    }
    let map = hall().brushes([Brush::cuboid([500, -192, 0], [516, 192, 128], "areaportal")]);
    let line = line_of(&map.to_string(), "areaportal") - 1;
    assert_eq!(codes(&compile(map)), [("area-portal", line)]);
}

#[test]
fn a_far_plane_hides_all_but_the_sky() {
    let far = || hall().key("_farplanedist", 1000);
    let bsp = with_pvs(far(), false);
    assert!(!sees(&bsp, WEST, EAST) && sees(&bsp, WEST, WEST.with_x(800.0)));
    let bsp = with_pvs(far().brushes([Brush::cuboid([3990, -192, 0], [4000, 192, 192], "sky1")]), false);
    assert!(sees(&bsp, WEST, EAST) && !sees(&bsp, WEST, WEST.with_x(3000.0)));
}

#[test]
fn a_leaking_map_is_one_cluster_unless_leaks_are_ignored() {
    let open = |map: Source| {
        occupied(map.brushes(Brush::walls([-192, -192, 0], [192; 3], "stone").into_iter().take(5)))
    };
    let leaked = ScratchGame::new().compile(open(Source::default()), &meta()).unwrap();
    assert!(
        leaked.leak.is_some() && leaked.portals.is_none() && area_at(&leaked.bsp, DVec3::splat(500.0)) == 0
    );
    let ignored =
        ScratchGame::new().compile(open(Source::default().key("_ignoreleaks", 1)), &meta()).unwrap();
    assert!(ignored.leak.is_none() && ignored.portals.is_some());
}
