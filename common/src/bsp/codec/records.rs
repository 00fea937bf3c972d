//! Fields and records that several formats share, as they lie in a file.

use super::container::{Directory, Lump, Pieces, encode};
use crate::Result;
use crate::bsp::{Child, EdgeFaces, Face, Slice, StoredPlane, Texinfo};
use crate::math::Bounds;
use glam::{DVec3, Vec3};
use zerocopy::little_endian::{F32, I16, I32, U16, U32};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

/// Anything that can be read from a file's bytes in place.
pub(super) trait Plain:
    Copy + FromBytes + IntoBytes + KnownLayout + Immutable + Unaligned + 'static
{
}

impl<T: Copy + FromBytes + IntoBytes + KnownLayout + Immutable + Unaligned + 'static> Plain for T {}

/// Declares structs whose fields lie in a file one after another.
macro_rules! file_records {
    ($($record:item)*) => {$(
        #[derive(Clone, Copy)]
        #[derive(zerocopy::FromBytes, zerocopy::IntoBytes, zerocopy::KnownLayout)]
        #[derive(zerocopy::Immutable, zerocopy::Unaligned)]
        #[repr(C)]
        $record
    )*};
}
pub(super) use file_records;

/// How wide a format's indices and bounds are.
pub(super) trait Widths {
    type Index: Index;
    type Coordinate: Coordinate;
}

/// The original formats.
pub(super) struct Short;

/// BSP2 and Qbism.
pub(super) struct Long;

/// 2PSB.
pub(super) struct LongIndices;

impl Widths for Short {
    type Index = U16;
    type Coordinate = I16;
}

impl Widths for Long {
    type Index = U32;
    type Coordinate = F32;
}

impl Widths for LongIndices {
    type Index = U32;
    type Coordinate = I16;
}

/// An index of 16 or 32 bits.
pub(super) trait Index: Plain {
    /// All bits set, which is -1.
    const NONE: u32;

    fn read(self) -> u32;

    fn write(index: u32) -> Self;

    fn read_optional(self) -> Option<u32> {
        if self.read() == Self::NONE { None } else { Some(self.read()) }
    }

    fn write_optional(index: Option<u32>) -> Self {
        Self::write(index.unwrap_or(u32::MAX))
    }

    /// A link is an index if it is below the lump's count, and otherwise negative. So 16 bits reach past 32767.
    fn read_link(self, count: usize) -> i32 {
        if (self.read() as usize) < count { self.read() as i32 } else { (self.read() | !Self::NONE) as i32 }
    }
}

impl Index for U16 {
    const NONE: u32 = u16::MAX as u32;

    fn read(self) -> u32 {
        self.get().into()
    }

    fn write(index: u32) -> Self {
        Self::new(index as u16)
    }
}

impl Index for U32 {
    const NONE: u32 = u32::MAX;

    fn read(self) -> u32 {
        self.get()
    }

    fn write(index: u32) -> Self {
        Self::new(index)
    }
}

/// One number of a node's or a leaf's bounds.
pub(super) trait Coordinate: Plain {
    const IS_WHOLE: bool;

    fn read(self) -> f64;

    fn write(value: f64) -> Self;
}

impl Coordinate for I16 {
    const IS_WHOLE: bool = true;

    fn read(self) -> f64 {
        self.get().into()
    }

    fn write(value: f64) -> Self {
        Self::new(value as i16)
    }
}

impl Coordinate for I32 {
    const IS_WHOLE: bool = true;

    fn read(self) -> f64 {
        self.get().into()
    }

    fn write(value: f64) -> Self {
        Self::new(value as i32)
    }
}

impl Coordinate for F32 {
    const IS_WHOLE: bool = false;

    fn read(self) -> f64 {
        self.get().into()
    }

    fn write(value: f64) -> Self {
        Self::new(value as f32)
    }
}

file_records! {
    pub(super) struct Vector([F32; 3]);

    pub(super) struct BoundsRecord<C> {
        min: [C; 3],
        max: [C; 3],
    }

    pub(super) struct SpanRecord<First, Count = First> {
        first: First,
        count: Count,
    }

    pub(super) struct Axes([[F32; 4]; 2]);

    struct PlaneRecord {
        normal: Vector,
        dist: F32,
        kind: I32,
    }

    struct FaceRecord<I> {
        plane: I,
        flipped: I,
        surfedges: SpanRecord<U32, I>,
        texinfo: I,
        styles: [u8; Face::MAX_STYLES],
        lightmap: I32,
    }
}

impl Vector {
    pub fn read(&self) -> Vec3 {
        self.0.map(F32::get).into()
    }

    pub fn write(vector: Vec3) -> Self {
        Self(vector.to_array().map(F32::new))
    }
}

impl<C: Coordinate> BoundsRecord<C> {
    pub fn read(self) -> Bounds {
        Bounds { min: self.min.map(C::read).into(), max: self.max.map(C::read).into() }
    }

    /// Whole numbers are rounded outward, and an empty box is stored as a point at the origin.
    pub fn write(bounds: Bounds) -> Self {
        let [mut min, mut max] =
            [bounds.min, bounds.max].map(|corner| if corner.is_finite() { corner } else { DVec3::ZERO });
        if C::IS_WHOLE {
            (min, max) = (min.floor(), max.ceil());
        }
        Self { min: min.to_array().map(C::write), max: max.to_array().map(C::write) }
    }
}

impl<First: Index, Count: Index> SpanRecord<First, Count> {
    pub fn read(&self) -> Slice {
        Slice { first: self.first.read(), count: self.count.read() }
    }

    pub fn write(span: Slice) -> Self {
        Self { first: First::write(span.first), count: Count::write(span.count) }
    }
}

impl Axes {
    pub fn read(self) -> [[f32; 4]; 2] {
        self.0.map(|axis| axis.map(F32::get))
    }

    pub fn write(axes: [[f32; 4]; 2]) -> Self {
        Self(axes.map(|axis| axis.map(F32::new)))
    }
}

/// An offset into another lump, which is negative for none.
pub(super) fn read_offset(offset: I32) -> Option<u32> {
    offset.get().try_into().ok()
}

pub(super) fn write_offset(offset: Option<u32>) -> I32 {
    I32::new(offset.map_or(-1, |offset| offset as i32))
}

/// A negative link is a leaf's number with its bits flipped.
pub(super) fn read_child(link: i32) -> Child {
    if link >= 0 { Child::Node(link as u32) } else { Child::Leaf(!link as u32) }
}

pub(super) fn write_child(child: Child) -> i32 {
    match child {
        Child::Node(node) => node as i32,
        Child::Leaf(leaf) => !leaf as i32,
    }
}

pub(super) fn read_indices<I: Index>(lumps: &Directory, lump: Lump) -> Result<Vec<u32>> {
    lumps.decode(lump, |index: &I| index.read())
}

pub(super) fn write_indices<I: Index>(indices: &[u32]) -> Pieces<'static> {
    encode(indices.iter().map(|&index| I::write(index)))
}

pub(super) fn read_planes(lumps: &Directory) -> Result<Vec<StoredPlane>> {
    lumps.decode(Lump::Planes, |plane: &PlaneRecord| StoredPlane {
        normal: plane.normal.read(),
        dist: plane.dist.get(),
        kind: plane.kind.get(),
    })
}

pub(super) fn write_planes(planes: &[StoredPlane]) -> Pieces<'static> {
    encode(planes.iter().map(|plane| PlaneRecord {
        normal: Vector::write(plane.normal),
        dist: plane.dist.into(),
        kind: plane.kind.into(),
    }))
}

/// Quake and Quake II store polygons alike, but for the texinfo.
pub(super) fn read_edge_faces<I: Index>(lumps: &Directory, texinfo: Vec<Texinfo>) -> Result<EdgeFaces> {
    Ok(EdgeFaces {
        list: lumps.decode(Lump::Faces, |face: &FaceRecord<I>| Face {
            plane: face.plane.read(),
            flipped: face.flipped.read() != 0,
            surfedges: face.surfedges.read(),
            texinfo: face.texinfo.read(),
            styles: face.styles,
            lightmap: read_offset(face.lightmap),
        })?,
        vertices: lumps.decode(Lump::Vertices, Vector::read)?,
        edges: lumps.decode(Lump::Edges, |edge: &[I; 2]| edge.map(I::read))?,
        surfedges: lumps.decode(Lump::Surfedges, |edge: &I32| edge.get())?,
        texinfo,
    })
}

/// `None` for a lump that is not part of the polygons.
pub(super) fn write_edge_faces<I: Index>(faces: &EdgeFaces, lump: Lump) -> Option<Pieces<'static>> {
    Some(match lump {
        Lump::Faces => encode(faces.list.iter().map(|face| FaceRecord::<I> {
            plane: I::write(face.plane),
            flipped: I::write(face.flipped.into()),
            surfedges: SpanRecord::write(face.surfedges),
            texinfo: I::write(face.texinfo),
            styles: face.styles,
            lightmap: write_offset(face.lightmap),
        })),
        Lump::Vertices => encode(faces.vertices.iter().map(|&vertex| Vector::write(vertex))),
        Lump::Edges => write_indices::<I>(faces.edges.as_flattened()),
        Lump::Surfedges => encode(faces.surfedges.iter().map(|&edge| I32::new(edge))),
        _ => return None,
    })
}
