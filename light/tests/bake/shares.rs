//! Which lights reach a point, and how much each gives.

use crate::rig::*;
use brushwork_common::Level;
use brushwork_light::{LightOptions, SourceKind, shares_at};
use glam::DVec3;

#[test]
fn the_shares_name_their_sources_and_add_up_to_the_lightmap() {
    let source = lamp(yard().key("_sunlight", 40).key("_sunlight2", 30).key("_minlight", 8))
        .point("light", [0, 0, 65])
        .key("light", -84)
        .point("light", [0, 0, 33])
        .key("light", 132)
        .key("targetname", "switch")
        // Out of range.
        .point("light", [200, 200, 200])
        .key("light", 50);
    let (bsp, side) = compile(source.clone());
    let level = Level::with(&bsp, side).unwrap();
    let (floor, point) = brushwork_testmaps::first_face(&bsp, 0, DVec3::Z, -DVec3::Z).unwrap();
    let face = bsp.edge_faces().list.iter().position(|face| std::ptr::eq(face, floor)).unwrap();
    let shares = shares_at(&level, &LightOptions::default(), face, point).unwrap();

    let names: Vec<_> = shares.iter().map(|share| (share.source, share.entity, share.style)).collect();
    use SourceKind::*;
    let wanted = [
        (Lamp, Some(1), 0),
        (Lamp, Some(3), 32),
        (Sun, None, 0),
        (Lamp, Some(2), 0),
        (Sky, None, 0),
        (Minlight, None, 0),
    ];
    assert_eq!(names, wanted);
    assert_eq!(shares[0].place, Some([0.0, 0.0, 129.0]));
    for (place, on_paper) in [(0, 86.0), (1, 50.0), (2, 20.0), (3, -10.0), (5, 4.0)] {
        near(shares[place].colour[0].into(), on_paper, 0.1);
    }
    let steady = shares.iter().filter(|share| share.style == 0 && share.source != Minlight);
    near(steady.map(|share| f64::from(share.colour[0])).sum(), light(source).floor(0, 0), 1.0);
    assert_eq!(shares_at(&level, &LightOptions::default(), usize::MAX, point), Ok(vec![]));
}
