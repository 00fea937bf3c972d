//! The records that all games share: planes, the draw tree and models.

use crate::game::Contents;
use crate::math::{self, Bounds};
use glam::{DVec3, Vec3};
use std::ops::Range;

/// A plane as it is stored, in single precision.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct StoredPlane {
    /// Points to the front.
    pub normal: Vec3,
    /// From the origin, along the normal.
    pub dist: f32,
    /// 0 to 2 for a normal of exactly +1 on that axis; else 3 plus the nearest axis.
    pub kind: i32,
}

impl StoredPlane {
    /// The plane in double precision.
    #[inline]
    pub fn wide(&self) -> math::Plane {
        math::Plane { normal: self.normal.as_dvec3(), dist: self.dist.into() }
    }
}

impl From<math::Plane> for StoredPlane {
    fn from(plane: math::Plane) -> Self {
        let axis = plane.normal.abs().max_position();
        let kind = if plane.normal == DVec3::AXES[axis] { axis } else { 3 + axis };
        // Adding zero turns -0 into 0.
        Self { normal: plane.normal.as_vec3() + 0.0, dist: plane.dist as f32 + 0.0, kind: kind as i32 }
    }
}

/// A run of records in another lump.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Slice {
    /// The first index.
    pub first: u32,
    /// How many.
    pub count: u32,
}

impl Slice {
    /// The indices.
    #[inline]
    pub fn range(self) -> Range<usize> {
        self.first as usize..self.first as usize + self.count as usize
    }
}

impl From<Range<usize>> for Slice {
    fn from(range: Range<usize>) -> Self {
        Self { first: range.start as u32, count: range.len() as u32 }
    }
}

/// What lies on one side of a [`Node`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Child {
    /// An index into the nodes.
    Node(u32),
    /// An index into the leafs.
    Leaf(u32),
}

/// A split in a draw tree.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Node {
    /// An index into the planes.
    pub plane: u32,
    /// Front, then back.
    pub children: [Child; 2],
    /// Holds all that is drawn below it.
    pub bounds: Bounds,
    /// The faces on its plane. Meshes are not cut by the tree, and lie on no node.
    pub faces: Slice,
}

/// A convex region of a draw tree.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Leaf {
    /// What fills it. Where collision is by brushes, this is the reader's summary and is not written.
    pub contents: Contents,
    /// Holds the region.
    pub bounds: Bounds,
    /// Its run of the marksurfaces.
    pub marksurfaces: Slice,
}

/// The world or a brush entity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Model {
    /// In Quake, one unit smaller on each side than the model: engines grow it again.
    pub bounds: Bounds,
    /// Unused by engines.
    pub origin: Vec3,
    /// The root of its draw tree. A brush entity made of meshes has no tree, and names leaf 0.
    pub root: Child,
    /// Its run of the faces.
    pub faces: Slice,
}
