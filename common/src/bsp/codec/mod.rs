//! Files to records and back. There is one codec for each family of formats.

mod container;
mod quake;
mod quake2;
mod quake3;
mod records;

pub use container::Lump;

use super::{Bsp, Format, Visibility};
use crate::{Error, ErrorKind, Result, text};
use container::{Directory, Family, Pieces};
use rayon::prelude::*;
use records::{Long, LongIndices, Short};
use std::borrow::Cow;

/// How large one standard lump of a file is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LumpSize {
    /// Which.
    pub lump: Lump,
    /// Its length in the file.
    pub bytes: usize,
    /// How many records it has, if it is made of them.
    pub records: Option<usize>,
}

impl Format {
    fn family(self) -> &'static Family {
        match self {
            Self::Bsp29 | Self::Bsp2 | Self::Bsp2Rmq | Self::Bsp30 => &quake::FAMILY,
            Self::Ibsp38 | Self::Qbism => &quake2::FAMILY,
            Self::Ibsp46 => &quake3::FAMILY,
        }
    }

    fn of_file(file: &[u8]) -> Result<Self> {
        if let Some(format) = Self::ALL.into_iter().find(|format| file.starts_with(format.magic())) {
            return Ok(format);
        }
        if let [b'I' | b'V' | b'R' | b'F', b'B', b'S', b'P', ..] = file {
            let message = "this BSP is not for Quake, Hexen II, Half-Life, Quake II or Quake III";
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        let other = "this is not a Quake BSP; give the .bsp file that qbsp wrote";
        Err(Error::malformed(text::lfs_pointer(file).unwrap_or(other)))
    }
}

impl Bsp {
    /// Decodes and checks a file in any [`Format`].
    pub fn read(file: &[u8]) -> Result<Self> {
        let format = Format::of_file(file)?;
        let lumps = Directory::read(file, format, format.family())?;
        let records = || match format {
            Format::Bsp29 | Format::Bsp30 => quake::read::<Short>(&lumps),
            Format::Bsp2 => quake::read::<Long>(&lumps),
            Format::Bsp2Rmq => quake::read::<LongIndices>(&lumps),
            Format::Ibsp38 => quake2::read::<Short>(&lumps),
            Format::Qbism => quake2::read::<Long>(&lumps),
            Format::Ibsp46 => quake3::read(&lumps),
        };
        let plain_bytes = || {
            let copies = [Lump::Entities, Lump::Lighting].map(|lump| lumps.bytes(lump).to_vec());
            (copies, lumps.bspx())
        };
        let (records, ([entities, lighting], bspx)) = rayon::join(records, plain_bytes);
        let bsp = Self { format, entities, lighting, bspx: bspx?, ..records? };
        bsp.validate()?;
        Ok(bsp)
    }

    /// Encodes the map in its [`Bsp::format`].
    pub fn write(&self) -> Result<Vec<u8>> {
        Ok(self.write_pieces()?.concat())
    }

    /// The bytes of [`Bsp::write`] in pieces, to be stored one after another.
    /// Textures, light and PVS are most of a file, and are not copied.
    pub fn write_pieces(&self) -> Result<Vec<Cow<'_, [u8]>>> {
        let format = self.format;
        if let Some(limit) = self.exceeded_limit(format) {
            return Err(Error::limit(format!(
                "the map has {limit}; build it in a format with 32-bit indices"
            )));
        }
        let order = format.family().stored_order;
        let lumps: Option<Vec<_>> = order.par_iter().with_max_len(1).map(|&lump| self.encode(lump)).collect();
        let Some(lumps) = lumps else {
            let message = format!("a {} map cannot be written as {}", self.game.name, format.name());
            return Err(Error::new(ErrorKind::Unsupported, message));
        };
        let preamble = if format == Format::Ibsp46 { &self.remarks[..] } else { &[] };
        container::assemble(format, format.family(), preamble, lumps, &self.bspx)
    }

    /// `None` if the records are not of the format's family.
    fn encode(&self, lump: Lump) -> Option<Pieces<'_>> {
        match (lump, self.format) {
            (Lump::Entities, _) => Some(container::borrowed(&self.entities)),
            (Lump::Lighting, _) => Some(container::borrowed(&self.lighting)),
            (Lump::Visibility, _) => Some(container::borrowed(self.visibility.lump())),
            (_, Format::Bsp29 | Format::Bsp30) => quake::write::<Short>(self, lump),
            (_, Format::Bsp2) => quake::write::<Long>(self, lump),
            (_, Format::Bsp2Rmq) => quake::write::<LongIndices>(self, lump),
            (_, Format::Ibsp38) => quake2::write::<Short>(self, lump),
            (_, Format::Qbism) => quake2::write::<Long>(self, lump),
            (_, Format::Ibsp46) => quake3::write(self, lump),
        }
    }

    /// The standard lumps of the file that this was read from, in the order of its header.
    pub fn lump_sizes(&self, file: &[u8]) -> Result<Vec<LumpSize>> {
        let lumps = Directory::read(file, self.format, self.format.family())?;
        let size =
            |&lump| LumpSize { lump, bytes: lumps.bytes(lump).len(), records: self.record_count(lump) };
        Ok(self.format.family().header_order.iter().map(size).collect())
    }

    fn record_count(&self, lump: Lump) -> Option<usize> {
        let (polygons, meshes) = (self.edge_faces(), self.mesh_faces());
        let clusters = match &self.visibility {
            Visibility::ByLeaf(_) => None,
            Visibility::ByCluster(clusters) => Some(clusters),
        };
        Some(match lump {
            Lump::Entities | Lump::Visibility | Lump::Lighting | Lump::Pop => return None,
            Lump::Planes => self.planes.len(),
            Lump::Textures | Lump::Shaders => self.textures.count(),
            Lump::Vertices => meshes.map_or(polygons.vertices.len(), |meshes| meshes.vertices.len()),
            Lump::Nodes => self.nodes.len(),
            Lump::Texinfo => polygons.texinfo.len(),
            Lump::Faces => self.faces.count(),
            Lump::Clipnodes => self.clipnodes().len(),
            Lump::Leafs => self.leafs.len(),
            Lump::Marksurfaces => self.marksurfaces.len(),
            Lump::Edges => polygons.edges.len(),
            Lump::Surfedges => polygons.surfedges.len(),
            Lump::Models => self.models.len(),
            Lump::LeafBrushes => self.brushes()?.leaf_brushes.len(),
            Lump::Brushes => self.brushes()?.list.len(),
            Lump::BrushSides => self.brushes()?.sides.len(),
            Lump::Areas => clusters?.areas.len(),
            Lump::AreaPortals => clusters?.area_portals.len(),
            Lump::Indices => meshes?.indices.len(),
            Lump::Fogs => meshes?.fogs.len(),
            Lump::LightGrid => meshes?.light_grid.len(),
        })
    }
}

#[cfg(test)]
mod tests;
