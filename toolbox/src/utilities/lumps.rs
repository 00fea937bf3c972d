//! The records of the BSPX lumps that hold places or offsets.

use brushwork_common::bsp::LightLump;
use brushwork_common::{Bsp, Error, Result};
use zerocopy::little_endian::{F32, I16, I32, U16, U32};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

pub(super) const BRUSH_LIST: &str = "BRUSHLIST";

#[derive(FromBytes, IntoBytes, KnownLayout, Immutable, Unaligned)]
#[repr(C)]
pub(super) struct DecoupledFace {
    pub size: [U16; 2],
    /// The byte of the lighting lump, or -1.
    pub start: I32,
    pub projection: [[F32; 4]; 2],
}

#[derive(FromBytes, IntoBytes, KnownLayout, Immutable, Unaligned)]
#[repr(C)]
pub(super) struct GridHeader {
    pub step: [F32; 3],
    pub size: [I32; 3],
    pub first: [F32; 3],
}

#[derive(FromBytes, IntoBytes, KnownLayout, Immutable, Unaligned)]
#[repr(C)]
pub(super) struct ListedModel {
    pub version: U32,
    pub number: U32,
    pub brushes: U32,
    pub planes: U32,
}

#[derive(FromBytes, IntoBytes, KnownLayout, Immutable, Unaligned)]
#[repr(C)]
pub(super) struct ListedBrush {
    pub bounds: [[F32; 3]; 2],
    pub contents: I16,
    pub planes: U16,
}

/// A brush with its planes that are not axial, each as `x y z dist`.
pub(super) type BrushRecords<'a> = (&'a mut ListedBrush, &'a mut [[F32; 4]]);

pub(super) fn lump_mut<'a>(bsp: &'a mut Bsp, name: &str) -> Option<&'a mut [u8]> {
    bsp.bspx.iter_mut().find(|lump| lump.0 == name).map(|lump| lump.1.as_mut_slice())
}

pub(super) fn corrupt(name: &str) -> Error {
    Error::malformed(format!("the {name} lump is corrupt; remove it with --remove-bspx-lump"))
}

/// Empty if the map has no such lump.
pub(super) fn decoupled_faces(bsp: &mut Bsp) -> Result<&mut [DecoupledFace]> {
    let name = LightLump::Decoupled.name();
    <[DecoupledFace]>::mut_from_bytes(lump_mut(bsp, name).unwrap_or_default()).map_err(|_| corrupt(name))
}

/// The models of a `BRUSHLIST` lump, or `None` if it is cut short.
pub(super) fn listed_models(mut rest: &mut [u8]) -> Option<Vec<(&ListedModel, Vec<BrushRecords<'_>>)>> {
    let mut models = vec![];
    while !rest.is_empty() {
        let (model, mut brushes);
        (model, rest) = ListedModel::mut_from_prefix(rest).ok()?;
        brushes = vec![];
        for _ in 0..model.brushes.get() {
            let (brush, planes);
            (brush, rest) = ListedBrush::mut_from_prefix(rest).ok()?;
            (planes, rest) =
                <[[F32; 4]]>::mut_from_prefix_with_elems(rest, brush.planes.get().into()).ok()?;
            brushes.push((brush, planes));
        }
        models.push((&*model, brushes));
    }
    Some(models)
}
