//! A brush as a hull sees it: swept by the hull's box, so that the box can be traced as a point.

use crate::geometry::box_tree::RoughBox;
use crate::geometry::planes::{self, PlaneId, Planes};
use crate::growth::Growth;
use crate::solid::{Solid, Solids};
use brushwork_common::math::{Bounds, Plane};
use glam::DVec3;
use rayon::prelude::*;

/// How far a brush's bounds may miss the grid and be put on it: as far as welding moves a side.
const BOUNDS_SNAP: f64 = planes::WELD_DISTANCE;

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
    /// The same, for choosing splits.
    pub rough: RoughBox,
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
        Self::new(solids, growth, state, |solid| own_sides(solid, &solids.planes, &[]))
    }

    fn new(
        solids: &Solids,
        growth: Growth,
        state: impl Fn(&Solid) -> Option<Openness> + Sync,
        sides_of: impl Fn(&Solid) -> Vec<BlockSide> + Sync,
    ) -> Self {
        let sweep = |(brush, solid)| state(solid).map(|state| (sides_of(solid), state, brush));
        let swept: Vec<(Vec<BlockSide>, _, _)> =
            solids.list.par_iter().enumerate().with_min_len(32).filter_map(sweep).collect();
        let mut planes = Planes::for_sides(swept.iter().map(|block| block.0.len()).sum());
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
            let bounds = Bounds { min: -low, max: high };
            Block { sides, rough: RoughBox::new(&bounds), bounds, state, brush }
        };
        Self { list: swept.into_iter().map(block).collect(), planes, growth }
    }
}

/// The sides of a solid's bounds, then its slanted sides, then `more`. They are in no table yet.
fn own_sides(solid: &Solid, planes: &Planes, more: &[Plane]) -> Vec<BlockSide> {
    let side = |plane| BlockSide { plane, id: PlaneId::default() };
    let slanted = solid.sides.iter().filter(|side| !planes.is_axial(side.plane));
    let mut sides = Vec::with_capacity(BOX_SIDES + slanted.clone().count() + more.len());
    for (axis, normal) in DVec3::AXES.into_iter().enumerate() {
        for (normal, dist) in [(-normal, -solid.bounds.min[axis]), (normal, solid.bounds.max[axis])] {
            sides.push(side(Plane { normal, dist: planes::snap_to_grid(dist, BOUNDS_SNAP) }));
        }
    }
    sides.extend(slanted.map(|own| side(planes[own.plane])));
    sides.extend(more.iter().copied().map(side));
    sides
}

/// The sides of the Minkowski sum: the box's, the brush's, and its bevels.
fn swept_sides(solid: &Solid, planes: &Planes, hull: &Bounds) -> Vec<BlockSide> {
    let mut sides = own_sides(solid, planes, &solid.bevels);
    for BlockSide { plane, .. } in &mut sides {
        let first_to_touch = DVec3::select(plane.normal.cmpgt(DVec3::ZERO), hull.min, hull.max);
        plane.dist = plane.dist - plane.normal.dot(first_to_touch) + 0.0;
    }
    sides
}
