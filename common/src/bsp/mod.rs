//! A compiled map in memory. BSP29, BSP2 and 2PSB are encodings of it.
//!
//! [`Bsp::read`] checks every index and that no tree has a cycle, so queries on its result neither
//! panic nor hang. Offsets into the light and visibility lumps are checked where they are used.
//! The records mirror a fixed file format, so they are plain structs.

mod faces;
mod pvs;
mod read;
mod trace;
mod validate;
mod write;

pub use faces::Extents;
pub use pvs::compress_row;
pub use trace::Hit;

use crate::game::Contents;
use crate::math::{self, Bounds};
use crate::{Entity, Result, Texture};
use bstr::BString;
use glam::{DVec3, Vec3};
use std::ops::Range;

/// An encoding of a [`Bsp`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// The original, with 16-bit indices.
    #[default]
    Bsp29,
    /// 32-bit indices and float bounds.
    Bsp2,
    /// 32-bit indices and 16-bit bounds, known as 2PSB.
    Bsp2Rmq,
}

impl Format {
    /// Its usual name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Bsp29 => "BSP29",
            Self::Bsp2 => "BSP2",
            Self::Bsp2Rmq => "2PSB",
        }
    }

    /// The bytes in one record of a lump, or 1 if it has no records.
    fn record_size(self, lump: usize) -> usize {
        let index = if self == Self::Bsp29 { 2 } else { 4 };
        let bounds = if self == Self::Bsp2 { 24 } else { 12 };
        let (node, face, clipnode, leaf) =
            (4 + 4 * index + bounds, 12 + 4 * index, 4 + 2 * index, 12 + 2 * index + bounds);
        [1, 20, 1, 12, 1, node, 40, face, 1, clipnode, leaf, index, 2 * index, 4, 64][lump]
    }

    fn magic(self) -> [u8; 4] {
        match self {
            Self::Bsp29 => [29, 0, 0, 0],
            Self::Bsp2 => *b"BSP2",
            Self::Bsp2Rmq => *b"2PSB",
        }
    }
}

/// The standard lumps, in the order of a file's header.
pub const LUMP_NAMES: [&str; 15] = [
    "entities",
    "planes",
    "textures",
    "vertices",
    "visibility",
    "nodes",
    "texinfo",
    "faces",
    "lighting",
    "clipnodes",
    "leafs",
    "marksurfaces",
    "edges",
    "surfedges",
    "models",
];

/// A compiled map.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Bsp {
    /// The encoding that it was read from, and that [`Bsp::write`] uses.
    pub format: Format,
    /// The entity lump as stored; see [`Bsp::parse_entities`].
    pub entities: Vec<u8>,
    /// The planes of nodes, clipnodes and faces.
    pub planes: Vec<Plane>,
    /// `None` is a texture that the compiler did not find.
    pub textures: Vec<Option<Texture>>,
    /// The corners of faces.
    pub vertices: Vec<Vec3>,
    /// Run-length coded PVS rows.
    pub visibility: Vec<u8>,
    /// The draw trees of all models, which are also hull 0.
    pub nodes: Vec<Node>,
    /// Texture projections.
    pub texinfo: Vec<Texinfo>,
    /// Drawn polygons.
    pub faces: Vec<Face>,
    /// Grey luxels.
    pub lighting: Vec<u8>,
    /// The clip hulls of all models.
    pub clipnodes: Vec<Clipnode>,
    /// Leaf 0 stands for all solid; the world's leafs follow.
    pub leafs: Vec<Leaf>,
    /// The faces that each leaf draws.
    pub marksurfaces: Vec<u32>,
    /// Pairs of vertices. Edge 0 is unused.
    pub edges: Vec<[u32; 2]>,
    /// The edges around each face; a negative number runs its edge backward.
    pub surfedges: Vec<i32>,
    /// The world, then the brush entities.
    pub models: Vec<Model>,
    /// Extension lumps by name, in file order.
    pub bspx: Vec<(BString, Vec<u8>)>,
}

/// A plane as it is stored.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Plane {
    /// Points to the front.
    pub normal: Vec3,
    /// From the origin, along the normal.
    pub dist: f32,
    /// 0 to 2 for a normal of exactly +1 on that axis; else 3 plus the nearest axis.
    pub kind: i32,
}

impl Plane {
    /// The plane in double precision.
    #[inline]
    pub fn wide(&self) -> math::Plane {
        math::Plane { normal: self.normal.as_dvec3(), dist: self.dist.into() }
    }
}

impl From<math::Plane> for Plane {
    fn from(plane: math::Plane) -> Self {
        let axis = plane.normal.abs().max_position();
        let kind = if plane.normal == DVec3::AXES[axis] { axis } else { 3 + axis };
        // Adding zero turns -0 into 0.
        Self { normal: plane.normal.as_vec3() + 0.0, dist: plane.dist as f32 + 0.0, kind: kind as i32 }
    }
}

/// A run of records in another lump.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    /// The first index.
    pub first: u32,
    /// How many.
    pub count: u32,
}

impl Span {
    /// The indices.
    #[inline]
    pub fn range(self) -> Range<usize> {
        self.first as usize..self.first as usize + self.count as usize
    }
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Self {
        Self { first: range.start as u32, count: range.len() as u32 }
    }
}

/// What lies on one side of a [`Node`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Child {
    /// An index into [`Bsp::nodes`].
    Node(u32),
    /// An index into [`Bsp::leafs`].
    Leaf(u32),
}

/// What lies on one side of a [`Clipnode`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ClipChild {
    /// An index into [`Bsp::clipnodes`].
    Node(u32),
    /// A region of one contents.
    Contents(Contents),
}

/// A split in a draw tree.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Node {
    /// An index into [`Bsp::planes`].
    pub plane: u32,
    /// Front, then back.
    pub children: [Child; 2],
    /// Holds all that is drawn below it.
    pub bounds: Bounds,
    /// The faces on its plane.
    pub faces: Span,
}

/// A split in a clip hull.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Clipnode {
    /// An index into [`Bsp::planes`].
    pub plane: u32,
    /// Front, then back.
    pub children: [ClipChild; 2],
}

/// A convex region of a draw tree.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Leaf {
    /// What fills it.
    pub contents: Contents,
    /// Where its row starts in [`Bsp::visibility`]. Without one it sees everything.
    pub visibility: Option<u32>,
    /// Holds the region.
    pub bounds: Bounds,
    /// Its run of [`Bsp::marksurfaces`].
    pub marksurfaces: Span,
    /// The loudness of water, sky, slime and lava.
    pub ambient: [u8; 4],
}

/// How a texture lies on a face.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Texinfo {
    /// For s and t: texels per unit along x, y and z, then the offset.
    pub axes: [[f32; 4]; 2],
    /// An index into [`Bsp::textures`].
    pub texture: u32,
    /// See [`Texinfo::SPECIAL`].
    pub flags: u32,
}

/// A drawn convex polygon, clockwise from its front.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Face {
    /// An index into [`Bsp::planes`].
    pub plane: u32,
    /// Whether it faces against its plane.
    pub flipped: bool,
    /// Its run of [`Bsp::surfedges`].
    pub surfedges: Span,
    /// An index into [`Bsp::texinfo`].
    pub texinfo: u32,
    /// The style of each of its lightmaps, ended by [`Face::NO_STYLE`].
    pub styles: [u8; 4],
    /// Where its lightmaps start in [`Bsp::lighting`].
    pub lightmap: Option<u32>,
}

/// The world or a brush entity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Model {
    /// One unit smaller on each side than the model: engines grow it again.
    pub bounds: Bounds,
    /// Unused by engines.
    pub origin: Vec3,
    /// The root of its draw tree.
    pub root: Child,
    /// The roots of hulls 1 to 3. Quake uses the first two.
    pub clip_roots: [ClipChild; 3],
    /// How many leafs it has, leaf 0 apart.
    pub visleafs: u32,
    /// Its run of [`Bsp::faces`].
    pub faces: Span,
}

impl Bsp {
    /// Parses the entity lump.
    pub fn parse_entities(&self) -> Result<Vec<Entity>> {
        Entity::parse_lump(&self.entities)
    }

    /// The BSPX lump of this name.
    pub fn bspx_lump(&self, name: &str) -> Option<&[u8]> {
        self.bspx.iter().find(|lump| lump.0 == name).map(|lump| lump.1.as_slice())
    }

    /// Adds or replaces a BSPX lump, or removes it if `data` is `None`.
    pub fn set_bspx_lump(&mut self, name: &str, data: Option<Vec<u8>>) {
        match (self.bspx.iter_mut().find(|lump| lump.0 == name), data) {
            (Some(lump), Some(data)) => lump.1 = data,
            (None, Some(data)) => self.bspx.push((name.into(), data)),
            (_, None) => self.bspx.retain(|lump| lump.0 != name),
        }
    }
}
