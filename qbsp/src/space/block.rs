//! A brush as a hull sees it: swept by the hull's box, so that the box can be traced as a point.

use crate::geometry::planes::{self, PlaneId, Planes};
use crate::geometry::winding::{edges, height_range};
use crate::growth::Growth;
use crate::solid::{Solid, Solids};
use brushwork_common::math::{Bounds, Plane};
use glam::DVec3;
use rayon::prelude::*;
use smallvec::SmallVec;

/// A bevel closer than this to another side, in radians, moves the hull by under 0.05 units.
const SAME_NORMAL: f64 = 5e-4;

/// How far a brush's bounds may miss the grid and be put on it: as far as welding moves a side.
const BOUNDS_SNAP: f64 = planes::WELD_DISTANCE;

/// The squares of two lengths: of a gap within which corners are one, and of the shortest edge that
/// gets bevels.
const SAME_CORNER_SQUARED: f64 = 1e-10;
const SHORTEST_EDGE_SQUARED: f64 = 1e-4;

/// How far a corner may stand out of a bevel, from rounding.
const BEVEL_SLACK: f64 = 1e-6;

/// The number of sides that a block has from its bounds.
pub(crate) const BOX_SIDES: usize = 6;

/// What a block or a leaf is, from most closed to most open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Openness {
    /// In a sealing brush, or filled.
    Solid,
    /// In solid detail, or in a pocket that detail encloses.
    Detail,
    Open,
}

pub(crate) struct Blocks {
    pub list: Vec<Block>,
    pub planes: Planes,
    pub growth: Growth,
}

pub(crate) struct Block {
    /// The six sides of `bounds` come first: low then high, for each axis.
    pub sides: Vec<BlockSide>,
    pub bounds: Bounds,
    pub state: Openness,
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
    pub fn swept(solids: &Solids, hull: &Bounds, state: impl Fn(&Solid) -> Option<Openness> + Sync) -> Self {
        Self::new(solids, Growth::Rounding, state, |solid| swept_sides(solid, &solids.planes, hull))
    }

    /// The solids as they are, for a point.
    pub fn plain(solids: &Solids, growth: Growth, state: impl Fn(&Solid) -> Option<Openness> + Sync) -> Self {
        Self::new(solids, growth, state, |solid| own_sides(solid, &solids.planes))
    }

    fn new(
        solids: &Solids,
        growth: Growth,
        state: impl Fn(&Solid) -> Option<Openness> + Sync,
        sides_of: impl Fn(&Solid) -> PlaneList + Sync,
    ) -> Self {
        let sweep = |(brush, solid)| {
            let state = state(solid)?;
            let sides = sides_of(solid).into_iter().map(|plane| BlockSide { plane, id: PlaneId::default() });
            Some((sides.collect(), state, brush))
        };
        let swept: Vec<_> = solids.list.par_iter().enumerate().with_min_len(32).filter_map(sweep).collect();
        let mut planes = Planes::default();
        let block = |(mut sides, state, brush): (Vec<BlockSide>, Openness, usize)| {
            for side in &mut sides {
                side.id = planes.add(side.plane);
                side.plane = planes[side.id];
                let exact = growth == Growth::Rounding && planes::is_on_grid(&side.plane);
                // Adding zero also turns -0 into 0.
                side.plane.dist += if exact { 0.0 } else { growth.distance() };
            }
            let [low, high] =
                [0, 1].map(|end| DVec3::from([0, 2, 4].map(|side| sides[side + end].plane.dist)));
            Block { sides, bounds: Bounds { min: -low, max: high }, state, brush }
        };
        Self { list: swept.into_iter().map(block).collect(), planes, growth }
    }
}

type PlaneList = SmallVec<[Plane; 32]>;

/// The sides of a solid's bounds, then its slanted sides.
fn own_sides(solid: &Solid, planes: &Planes) -> PlaneList {
    let mut sides = PlaneList::new();
    for (axis, normal) in DVec3::AXES.into_iter().enumerate() {
        for (normal, dist) in [(-normal, -solid.bounds.min[axis]), (normal, solid.bounds.max[axis])] {
            sides.push(Plane { normal, dist: planes::snap_to_grid(dist, BOUNDS_SNAP) });
        }
    }
    sides.extend(solid.sides.iter().map(|side| planes[side.plane]).filter(|plane| plane.axis().is_none()));
    sides
}

/// The sides of the Minkowski sum: the box's, the brush's, and a bevel for each pair of edges that it shows.
fn swept_sides(solid: &Solid, planes: &Planes, hull: &Bounds) -> PlaneList {
    let mut sides = own_sides(solid, planes);
    if sides.len() > BOX_SIDES {
        add_edge_bevels(solid, planes, &mut sides);
    }
    for side in &mut sides {
        let first_to_touch = DVec3::select(side.normal.cmpgt(DVec3::ZERO), hull.min, hull.max);
        side.dist = side.dist - side.normal.dot(first_to_touch) + 0.0;
    }
    sides
}

fn add_edge_bevels(solid: &Solid, planes: &Planes, sides: &mut PlaneList) {
    let mut corners: SmallVec<[DVec3; 32]> = SmallVec::new();
    for &corner in solid.sides.iter().flat_map(|side| side.winding.iter()) {
        if corners.iter().all(|known| known.distance_squared(corner) > SAME_CORNER_SQUARED) {
            corners.push(corner);
        }
    }
    for side in &solid.sides {
        // Each edge is met twice, once each way, which gives both facings of a bevel.
        for (from, to) in edges(&side.winding) {
            let along = (to - from).normalize_or_zero();
            let is_axial = along.abs().max_element() >= 1.0 - SAME_NORMAL * SAME_NORMAL / 2.0;
            if is_axial || from.distance_squared(to) <= SHORTEST_EDGE_SQUARED {
                continue;
            }
            for axis in DVec3::AXES {
                let normal = along.cross(axis).normalize();
                let differs =
                    |other: &Plane| other.normal.distance_squared(normal) > SAME_NORMAL * SAME_NORMAL;
                if differs(&planes[side.plane])
                    && corners.iter().all(|&corner| normal.dot(corner - from) <= BEVEL_SLACK)
                    && sides.iter().all(differs)
                {
                    let (_, dist) = height_range(&corners, &Plane { normal, dist: 0.0 });
                    sides.push(Plane { normal, dist });
                }
            }
        }
    }
}
