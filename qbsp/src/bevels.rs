//! The sides that a brush gains along its slanted edges when a box is swept over it.

use crate::geometry::planes::Planes;
use crate::geometry::winding::edges;
use crate::solid::SolidSide;
use brushwork_common::math::Plane;
use glam::DVec3;

/// A bevel closer than this to another side, in radians, moves the hull by under 0.05 units.
const SAME_NORMAL: f64 = 5e-4;

/// The square of the length of the shortest edge that gets bevels.
const SHORTEST_EDGE_SQUARED: f64 = 1e-4;

/// How far a corner may stand out of a bevel, from rounding.
const SLACK: f64 = 1e-6;

/// The planes that touch a brush along an edge and run along an axis, but for its sides and its box's.
pub(crate) fn of(sides: &[SolidSide], planes: &Planes) -> Vec<Plane> {
    let corners = || sides.iter().flat_map(|side| side.winding.iter());
    let mut bevels: Vec<Plane> = vec![];
    if sides.iter().all(|side| planes.is_axial(side.plane)) {
        return bevels;
    }
    for side in sides {
        let own = planes[side.plane].normal;
        for (from, to) in edges(&side.winding) {
            let along = to - from;
            if along.length_squared() <= SHORTEST_EDGE_SQUARED || is_axial(along) {
                continue;
            }
            // Along these axes the bevel leans away from this side. The edge's other side gives the rest.
            for axis in DVec3::AXES.into_iter().filter(|axis| axis.dot(own) < 0.0) {
                if is_axial(along.cross(axis)) {
                    continue;
                }
                let normal = along.cross(axis).normalize();
                let differs = |other: DVec3| other.distance_squared(normal) > SAME_NORMAL * SAME_NORMAL;
                if differs(own)
                    && corners().all(|&corner| normal.dot(corner - from) <= SLACK)
                    && sides.iter().all(|side| differs(planes[side.plane].normal))
                    && bevels.iter().all(|bevel| differs(bevel.normal))
                {
                    let dist = corners().map(|&corner| normal.dot(corner)).fold(f64::MIN, f64::max);
                    bevels.push(Plane { normal, dist });
                }
            }
        }
    }
    bevels
}

/// Whether a vector of any length is within [`SAME_NORMAL`] of an axis.
fn is_axial(vector: DVec3) -> bool {
    let squares = vector * vector;
    squares.max_element() >= squares.element_sum() * (1.0 - SAME_NORMAL * SAME_NORMAL)
}
