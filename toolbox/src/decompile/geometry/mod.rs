//! Convex polygons and polyhedra, and planes as mappers write them.

pub(super) mod lattice;
pub(super) mod polygon;
mod polyhedron;

pub(super) use polygon::Polygon;
pub(super) use polyhedron::{Polyhedron, Side};

use brushwork_common::math::{Bounds, Plane};
use glam::DVec3;

/// Above the rounding error of any arithmetic here.
pub(super) const NOISE: f64 = 1e-7;

/// A point this near to a plane is on it. Single precision blurs less, and qbsp closes a wider gap.
pub(super) const ON_PLANE: f64 = 0.01;

/// A plane moved along its normal.
pub(super) fn pushed(plane: &Plane, distance: f64) -> Plane {
    Plane { normal: plane.normal, dist: plane.dist + distance }
}

/// The sides of a box, facing out: low then high, for each axis.
pub(super) fn box_planes(bounds: &Bounds) -> [Plane; 6] {
    std::array::from_fn(|side| {
        let (axis, normal) = (side / 2, DVec3::AXES[side / 2]);
        match side % 2 {
            0 => Plane { normal: -normal, dist: -bounds.min[axis] },
            _ => Plane { normal, dist: bounds.max[axis] },
        }
    })
}

/// The least box with whole coordinates that holds a box, but for rounding errors.
pub(super) fn whole_box(bounds: &Bounds) -> Bounds {
    let margin = ON_PLANE / 2.0;
    let min = (bounds.min + margin).floor();
    Bounds { min, max: (bounds.max - margin).ceil().max(min + 1.0) }
}

/// The least and greatest height of some points above a plane.
pub(super) fn heights<'a>(points: impl IntoIterator<Item = &'a DVec3>, plane: &Plane) -> (f64, f64) {
    let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
    for point in points {
        let height = plane.normal.dot(*point);
        low = if height < low { height } else { low };
        high = if height > high { height } else { high };
    }
    (low - plane.dist, high - plane.dist)
}

/// Where a shape lies against a plane.
pub(super) enum Split<T> {
    Front,
    Back,
    On,
    /// Its part in front, then that behind.
    Both([T; 2]),
}

impl<T> Split<T> {
    pub fn map<U>(self, change: impl FnMut(T) -> U) -> Split<U> {
        match self {
            Self::Front => Split::Front,
            Self::Back => Split::Back,
            Self::On => Split::On,
            Self::Both(parts) => Split::Both(parts.map(change)),
        }
    }
}
