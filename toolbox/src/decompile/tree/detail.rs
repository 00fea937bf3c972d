//! Which brushes can be detail without a leak.

use super::facets::take;
use super::partition::Partition;
use crate::decompile::draft::{Brush, Class};
use crate::decompile::geometry::{ON_PLANE, Side, polygon};
use brushwork_common::boxes::Boxes;
use brushwork_common::math::Plane;
use rayon::prelude::*;

/// How far before a side it is asked what lies there.
const STEP_OFF: f64 = 4.0 * ON_PLANE;

/// Makes detail of each brush that `seems` to be, unless it touches the void: solid that none of them fills.
pub fn mark(brushes: &mut [Brush], seems: &[bool], partition: &Partition) {
    let index = Boxes::new(brushes.iter().map(|brush| brush.shape.bounds()));
    let planes: Vec<Vec<Plane>> =
        brushes.iter().map(|brush| brush.shape.planes().copied().collect()).collect();
    let touches_void = |side: &Side| {
        let before = side.polygon.iter().map(|&corner| corner + side.plane.normal * STEP_OFF).collect();
        let mut bare = vec![];
        partition.share_out(&before, side.plane.normal, &mut |filling, part| {
            if filling.is_opaque() {
                bare.push(part);
            }
        });
        for other in index.touching(polygon::bounds(&before)) {
            for part in std::mem::take(&mut bare) {
                take(part, &planes[other], ON_PLANE, &mut bare);
            }
        }
        bare.iter().any(|part| polygon::width(part) > ON_PLANE)
    };
    brushes.par_iter_mut().zip(seems).filter(|(_, seems)| **seems).for_each(|(brush, _)| {
        if !brush.shape.sides.iter().any(touches_void) {
            brush.class = Class::Detail;
        }
    });
}
