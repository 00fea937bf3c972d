//! What every BSP file is: a header that says where its lumps lie, the lumps, and perhaps BSPX after them.

use crate::bsp::Format;
use crate::bsp::validate::damaged;
use crate::text::{from_padded, to_padded};
use crate::{Error, Result};
use bstr::BString;
use std::borrow::Cow;
use std::ops::Range;
use zerocopy::little_endian::U32;
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

/// Lumps start on multiples of this.
const ALIGNMENT: usize = 4;

const BSPX_MAGIC: [u8; 4] = *b"BSPX";

/// A standard part of a file. Each format has some of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is named for the records that it holds")]
pub enum Lump {
    Entities,
    Planes,
    Textures,
    Shaders,
    Vertices,
    Visibility,
    Nodes,
    Texinfo,
    Faces,
    Lighting,
    Clipnodes,
    Leafs,
    Marksurfaces,
    Edges,
    Surfedges,
    Models,
    LeafBrushes,
    Brushes,
    BrushSides,
    /// Quake II's files have it, and its engines do not read it.
    Pop,
    Areas,
    AreaPortals,
    Indices,
    Fogs,
    LightGrid,
}

impl Lump {
    /// Its name, in lower case.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// The lumps of one family of formats.
pub(super) struct Family {
    pub header_order: &'static [Lump],
    /// The order of the family's usual compiler, so that rewriting its file moves nothing.
    pub stored_order: &'static [Lump],
}

/// Where some bytes lie in the file.
#[derive(Clone, Copy, Default, FromBytes, IntoBytes, KnownLayout, Immutable, Unaligned)]
#[repr(C)]
struct Extent {
    start: U32,
    length: U32,
}

#[derive(FromBytes, IntoBytes, KnownLayout, Immutable, Unaligned)]
#[repr(C)]
struct BspxHeader {
    magic: [u8; 4],
    count: U32,
}

#[derive(FromBytes, IntoBytes, KnownLayout, Immutable, Unaligned)]
#[repr(C)]
struct BspxEntry {
    name: [u8; 24],
    extent: Extent,
}

impl Extent {
    fn new(range: Range<usize>) -> Self {
        Self { start: U32::new(range.start as u32), length: U32::new(range.len() as u32) }
    }

    fn within(self, file: &[u8]) -> Option<Range<usize>> {
        let (start, length) = (self.start.get() as usize, self.length.get() as usize);
        // Tools leave any offset on an empty lump.
        let start = if length == 0 { start.min(file.len()) } else { start };
        Some(start..start.checked_add(length).filter(|&end| end <= file.len())?)
    }
}

/// The lumps of a file that is being read.
pub(super) struct Directory<'a> {
    pub format: Format,
    file: &'a [u8],
    header_size: usize,
    lumps: Vec<(Lump, Range<usize>)>,
}

impl<'a> Directory<'a> {
    pub fn read(file: &'a [u8], format: Format, family: &Family) -> Result<Self> {
        let (mut at, mut lumps) = (format.magic().len(), vec![]);
        for &lump in family.header_order {
            let extent = file.get(at..).and_then(|rest| Extent::read_from_prefix(rest).ok());
            let Some(range) = extent.and_then(|(extent, _)| extent.within(file)) else {
                return Err(damaged(&format!("its {} lump is cut short", lump.name())));
            };
            lumps.push((lump, range));
            at += size_of::<Extent>();
        }
        Ok(Self { format, file, header_size: at, lumps })
    }

    pub fn bytes(&self, wanted: Lump) -> &'a [u8] {
        let found = self.lumps.iter().find(|(lump, _)| *lump == wanted);
        found.map_or(&[], |(_, range)| &self.file[range.clone()])
    }

    pub fn records<R: FromBytes + Immutable + Unaligned>(&self, lump: Lump) -> Result<&'a [R]> {
        <[R]>::ref_from_bytes(self.bytes(lump))
            .map_err(|_| damaged(&format!("its {} lump ends within a record", lump.name())))
    }

    /// Each record of a lump, turned into the form that it has in memory.
    pub fn decode<R, T>(&self, lump: Lump, convert: impl FnMut(&R) -> T) -> Result<Vec<T>>
    where
        R: FromBytes + Immutable + Unaligned + 'a,
    {
        Ok(self.records(lump)?.iter().map(convert).collect())
    }

    /// What lies between the header and the first lump.
    pub fn preamble(&self) -> &'a [u8] {
        let starts = self.lumps.iter().filter(|(_, range)| !range.is_empty()).map(|(_, range)| range.start);
        self.file.get(self.header_size..starts.min().unwrap_or_default()).unwrap_or_default()
    }

    pub fn bspx(&self) -> Result<Vec<(BString, Vec<u8>)>> {
        let end_of_lumps = self.lumps.iter().map(|(_, range)| range.end).fold(self.header_size, usize::max);
        let rest = self.file.get(end_of_lumps.next_multiple_of(ALIGNMENT)..).unwrap_or_default();
        if !rest.starts_with(&BSPX_MAGIC) {
            return Ok(vec![]);
        }
        let cut_short = || damaged("a BSPX lump is cut short");
        let (header, rest) = BspxHeader::ref_from_prefix(rest).map_err(|_| cut_short())?;
        let (entries, _) = <[BspxEntry]>::ref_from_prefix_with_elems(rest, header.count.get() as usize)
            .map_err(|_| cut_short())?;
        let (mut lumps, mut total) = (vec![], 0);
        for entry in entries {
            let data = &self.file[entry.extent.within(self.file).ok_or_else(cut_short)?];
            total += data.len();
            if total > self.file.len() {
                return Err(damaged("its BSPX lumps overlap"));
            }
            lumps.push((from_padded(&entry.name).into(), data.to_vec()));
        }
        Ok(lumps)
    }
}

/// Bytes to be stored one after another.
pub(super) type Pieces<'a> = Vec<Cow<'a, [u8]>>;

pub(super) fn borrowed(bytes: &[u8]) -> Pieces<'_> {
    vec![bytes.into()]
}

/// A lump of these records.
pub(super) fn encode<R: IntoBytes + Immutable>(records: impl IntoIterator<Item = R>) -> Pieces<'static> {
    let records = records.into_iter();
    let mut bytes = Vec::with_capacity(records.size_hint().0 * size_of::<R>());
    for record in records {
        bytes.extend_from_slice(record.as_bytes());
    }
    vec![bytes.into()]
}

/// A file or a lump that is being laid out. It starts with a directory, which is known last.
pub(super) struct Assembly<'a> {
    pieces: Pieces<'a>,
    end: usize,
}

impl<'a> Assembly<'a> {
    pub fn new(directory_size: usize) -> Self {
        Self { pieces: vec![Cow::default()], end: directory_size }
    }

    /// Appends some pieces and their padding, and returns where they lie.
    pub fn place(&mut self, pieces: Pieces<'a>) -> Range<usize> {
        let range = self.end..self.end + pieces.iter().map(|piece| piece.len()).sum::<usize>();
        self.end = range.end.next_multiple_of(ALIGNMENT);
        self.pieces.extend(pieces);
        self.pieces.push(Cow::Borrowed(&[0; ALIGNMENT][..self.end - range.end]));
        range
    }

    pub fn finish(mut self, directory: Vec<u8>) -> Pieces<'a> {
        self.pieces[0] = directory.into();
        self.pieces
    }
}

/// A whole file. `lumps` are in the layout's stored order.
pub(super) fn assemble<'a>(
    format: Format,
    family: &Family,
    preamble: &'a [u8],
    lumps: Vec<Pieces<'a>>,
    bspx: &'a [(BString, Vec<u8>)],
) -> Result<Pieces<'a>> {
    let mut extents = vec![Extent::default(); family.header_order.len()];
    let mut file = Assembly::new(format.magic().len() + size_of_val(&extents[..]));
    file.place(borrowed(preamble));
    for (lump, pieces) in family.stored_order.iter().zip(lumps) {
        let number = family.header_order.iter().position(|other| other == lump).expect("both orders list it");
        let range = file.place(pieces);
        // Compilers leave the entry of an unused lump blank.
        if *lump != Lump::Pop || !range.is_empty() {
            extents[number] = Extent::new(range);
        }
    }
    if !bspx.is_empty() {
        let mut directory =
            BspxHeader { magic: BSPX_MAGIC, count: U32::new(bspx.len() as u32) }.as_bytes().to_vec();
        // Its offsets count from the start of the file.
        let mut extension = Assembly::new(file.end + directory.len() + bspx.len() * size_of::<BspxEntry>());
        for (name, data) in bspx {
            let extent = Extent::new(extension.place(borrowed(data)));
            directory.extend(BspxEntry { name: to_padded(name), extent }.as_bytes());
        }
        file.place(extension.finish(directory));
    }
    if i32::try_from(file.end).is_err() {
        return Err(Error::limit("the BSP would pass 2 GiB; use coarser lightmaps or fewer textures"));
    }
    Ok(file.finish([format.magic(), extents.as_bytes()].concat()))
}
