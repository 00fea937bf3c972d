//! A leak's holes, each with a place to look at it from.

use brushwork_common::Bsp;
use brushwork_common::game::Contents;
use brushwork_common::math::{Bounds, centre, spiral_direction};
use brushwork_common::prt::Portals;
use brushwork_render::Camera;
use glam::DVec3;

/// Later outlines are still drawn, but get no view.
const MOST_HOLES: usize = 256;
const DIRECTIONS: usize = 48;

/// A view of each group of outlines that touch, or else of the trail's start.
pub(crate) fn views(bsp: &Bsp, outlines: Option<&Portals>, trail: &[DVec3]) -> Vec<Camera> {
    let mut holes: Vec<(Bounds, DVec3)> = vec![];
    for outline in outlines.iter().flat_map(|outlines| outlines.iter()) {
        let bounds = Bounds::of(outline.winding.iter().copied());
        match holes.iter().position(|hole| hole.0.grown(1.0).touches(&bounds)) {
            Some(hole) => holes[hole].0 = holes[hole].0.union(&bounds),
            None if holes.len() < MOST_HOLES => holes.push((bounds, centre(outline.winding))),
            None => {}
        }
    }
    if holes.is_empty() {
        holes.extend(trail.first().map(|&start| (Bounds::of([start]), start)));
    }
    holes
        .iter()
        .map(|(bounds, middle)| view(bsp, *middle, bounds.size().length().clamp(128.0, 320.0)))
        .collect()
}

/// Of the places from which a point is in sight, the one that is most enclosed, far and level.
fn view(bsp: &Bsp, target: DVec3, distance: f64) -> Camera {
    let directions = || (0..DIRECTIONS).map(|index| spiral_direction(index, DIRECTIONS));
    let stop =
        |from, to| bsp.trace(0, 0, from, to, |contents| matches!(contents, Contents::SOLID | Contents::SKY));
    let merit = |(way, share): (DVec3, f64)| {
        let eye = target + way * (distance * share);
        // A crack runs through its wall, so its middle is hidden from most sides.
        let hidden = stop(eye, target).map_or(0.0, |hit| 1.0 - hit.fraction) * distance * share;
        let enclosed = directions().filter(|&out| stop(eye, eye + out * 1e5).is_some()).count() as f64;
        let open = hidden < 24.0 && stop(eye, eye + way * 8.0).is_none();
        open.then(|| (eye, enclosed + 4.0 * share - 2.0 * way.z.abs() - hidden / 8.0))
    };
    let places = directions().flat_map(|way| [1.0, 0.5, 0.25].map(|share| (way, share)));
    let best = places.filter_map(merit).max_by(|a, b| a.1.total_cmp(&b.1));
    Camera::looking_at(best.map_or(target - DVec3::X * distance, |best| best.0), target)
}
