//! A brush as a hull sees it: swept by the hull's box, so that the box can be traced as a point.

use super::{Growth, State};
use crate::geometry::planes::{self, PlaneId, Planes};
use crate::geometry::winding::{edges, height_range};
use crate::solid::{Solid, Solids};
use brushwork_common::math::{Bounds, Plane};
use glam::DVec3;
use rayon::prelude::*;
use smallvec::SmallVec;

/// A bevel closer than this to another side, in radians, moves the hull by under 0.05 units.
const SAME_NORMAL: f64 = 5e-4;

pub(crate) struct Blocks {
    pub list: Vec<Block>,
    pub planes: Planes,
    pub growth: Growth,
}

pub(crate) struct Block {
    /// The six sides of `bounds` come first: low then high, for each axis.
    pub sides: Vec<BlockSide>,
    pub bounds: Bounds,
    pub state: State,
    /// Its index in its model.
    pub brush: usize,
}

#[derive(Clone, Copy)]
pub(crate) struct BlockSide {
    /// Facing out, and grown if it is off the grid.
    pub plane: Plane,
    /// The plane before growth.
    pub id: PlaneId,
}

impl Blocks {
    /// Sweeps a box over each solid that `state` names a state for.
    pub fn new(
        solids: &Solids,
        hull: &Bounds,
        growth: Growth,
        state: impl Fn(&Solid) -> Option<State> + Sync,
    ) -> Self {
        let sweep = |(brush, solid)| {
            state(solid).map(|state| (swept_sides(solid, &solids.planes, hull), state, brush))
        };
        let swept: Vec<_> = solids.list.par_iter().enumerate().with_min_len(32).filter_map(sweep).collect();
        let mut planes = Planes::default();
        let block = |(mut sides, state, brush): (Vec<BlockSide>, State, usize)| {
            for side in &mut sides {
                side.id = planes.add(side.plane);
                side.plane = planes[side.id];
                let exact = growth == Growth::Rounding && planes::is_on_grid(&side.plane);
                side.plane.dist += if exact { 0.0 } else { growth.distance() };
            }
            let [low, high] =
                [0, 1].map(|end| DVec3::from([0, 2, 4].map(|side| sides[side + end].plane.dist)));
            Block { sides, bounds: Bounds { min: -low, max: high }, state, brush }
        };
        Self { list: swept.into_iter().map(block).collect(), planes, growth }
    }
}

/// The sides of the Minkowski sum: the box's, the brush's, and one for each pair of edges that it shows.
fn swept_sides(solid: &Solid, planes: &Planes, hull: &Bounds) -> Vec<BlockSide> {
    let mut sides: SmallVec<[Plane; 32]> = SmallVec::new();
    for (axis, normal) in DVec3::AXES.into_iter().enumerate() {
        for (normal, dist) in [(-normal, -solid.bounds.min[axis]), (normal, solid.bounds.max[axis])] {
            sides.push(Plane { normal, dist: planes::snap_to_grid(dist, 0.002) });
        }
    }
    sides.extend(solid.sides.iter().map(|side| planes[side.plane]).filter(|plane| plane.axis().is_none()));
    if sides.len() > 6 && hull.size() != DVec3::ZERO {
        add_edge_bevels(solid, planes, &mut sides);
    }
    let reach = |normal: DVec3| -normal.dot(DVec3::select(normal.cmpgt(DVec3::ZERO), hull.min, hull.max));
    let swept = sides.into_iter().map(|side| Plane { dist: side.dist + reach(side.normal), ..side });
    swept.map(|plane| BlockSide { plane, id: PlaneId::default() }).collect()
}

fn add_edge_bevels(solid: &Solid, planes: &Planes, sides: &mut SmallVec<[Plane; 32]>) {
    let mut corners: SmallVec<[DVec3; 32]> = SmallVec::new();
    for &corner in solid.sides.iter().flat_map(|side| side.winding.iter()) {
        if corners.iter().all(|known| known.distance_squared(corner) > 1e-10) {
            corners.push(corner);
        }
    }
    for side in &solid.sides {
        for (from, to) in edges(&side.winding) {
            let along = (to - from).normalize_or_zero();
            // Each edge is met twice, once each way, which gives both facings of a bevel.
            let slanted = along.abs().max_element() < 1.0 - SAME_NORMAL * SAME_NORMAL / 2.0;
            for axis in DVec3::AXES.into_iter().filter(|_| slanted && from.distance_squared(to) > 1e-4) {
                let normal = along.cross(axis).normalize();
                let differs =
                    |other: &Plane| other.normal.distance_squared(normal) > SAME_NORMAL * SAME_NORMAL;
                if differs(&planes[side.plane])
                    && corners.iter().all(|&c| normal.dot(c - from) <= 1e-6)
                    && sides.iter().all(differs)
                {
                    sides
                        .push(Plane { normal, dist: height_range(&corners, &Plane { normal, dist: 0.0 }).1 });
                }
            }
        }
    }
}
