//! Traces whose answers are known on paper.

use crate::level::{build, level};
use brushwork_common::Level;
use brushwork_inspect::{Trace, TraceOptions, trace};
use brushwork_testmaps::Brush;

fn traced(hull: usize, from: [f64; 3], to: [f64; 3]) -> Trace {
    let options = TraceOptions { hull, ..TraceOptions::default() };
    let bsp = build(&level([Brush::cuboid([-32, -192, 0], [32, -64, 32], "clip")]));
    trace(&Level::new(&bsp).unwrap(), from.into(), to.into(), &options).unwrap()
}

#[test]
fn each_box_stops_its_own_half_width_from_a_wall() {
    for (hull, half_width) in [0.0, 16.0, 32.0].into_iter().enumerate() {
        let hit = traced(hull, [-400.0, 0.0, 64.0], [0.0, 0.0, 64.0]);
        let stop = -256.0 - half_width - 1.0 / 32.0;
        assert!(
            (hit.position[0] - stop).abs() < 1e-9 && (hit.fraction - (stop + 400.0) / 400.0).abs() < 1e-9
        );
        assert_eq!(
            (hit.normal, hit.model, hit.texture.as_deref()),
            (Some([-1.0, 0.0, 0.0]), Some(0), Some("brick"))
        );
    }
}

#[test]
fn water_is_passed_and_a_door_is_not() {
    let sunk = traced(0, [400.0, 100.0, 100.0], [400.0, 100.0, -100.0]);
    assert_eq!((sunk.contents, sunk.texture.as_deref()), ("water", Some("stone")));
    let door = traced(1, [150.0, -150.0, 40.0], [400.0, -150.0, 40.0]);
    assert_eq!(
        (door.model, door.classname.as_deref(), door.texture.as_deref()),
        (Some(1), Some("func_door"), Some("door"))
    );
}

#[test]
fn a_clip_brush_stops_a_player_and_has_no_texture() {
    let [point, player] = [0, 1].map(|hull| traced(hull, [0.0, -128.0, 120.0], [0.0, -128.0, 10.0]));
    assert_eq!((point.fraction, point.normal), (1.0, None));
    assert_eq!((player.position[2].floor(), player.texture), (56.0, None));
    assert!(traced(1, [0.0, -128.0, 30.0], [0.0, -128.0, 120.0]).starts_in_solid);
}
