//! Convex polygons and polyhedra, planes, and searches in space.

pub(crate) mod axial;
pub(crate) mod box_tree;
pub(crate) mod cell;
pub(crate) mod descent;
pub(crate) mod disjoint_sets;
pub(crate) mod grid;
pub(crate) mod merge;
pub(crate) mod nodes;
pub(crate) mod planes;
pub(crate) mod runs;
pub(crate) mod winding;

/// Above the rounding error of any arithmetic here, and far below anything that a mapper builds.
pub(crate) const NOISE: f64 = 1e-7;
