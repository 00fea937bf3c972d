//! Decoding a BSP file.

use super::{
    Bsp, Child, ClipChild, Clipnode, Face, Format, LUMP_NAMES, Leaf, Model, Node, Plane, Span, Texinfo,
};
use crate::game::Contents;
use crate::math::Bounds;
use crate::{Error, ErrorKind, Result, Texture};
use bstr::{BString, ByteSlice};
use glam::{DVec3, Vec3};

const HEADER: usize = 4 + 8 * LUMP_NAMES.len();

impl Bsp {
    /// Decodes and checks a BSP29, BSP2 or 2PSB file.
    pub fn read(file: &[u8]) -> Result<Self> {
        let format = format_of(file)?;
        let ranges = Self::lump_ranges(file)?;
        let lumps = Lumps { format, lumps: ranges.clone().map(|range| &file[range]) };
        let copy_bulk = || -> Result<_> {
            let [entities, visibility, lighting] = [0, 4, 8].map(|lump| lumps.lumps[lump].to_vec());
            let end = ranges.iter().map(|range| range.end).fold(HEADER, usize::max);
            Ok((entities, visibility, lighting, textures(lumps.lumps[2])?, bspx(file, end)?))
        };
        let (geometry, bulk) = rayon::join(|| lumps.geometry(), copy_bulk);
        let (entities, visibility, lighting, textures, bspx) = bulk?;
        let bsp = Self { entities, visibility, lighting, textures, bspx, ..geometry? };
        bsp.validate()?;
        Ok(bsp)
    }

    /// Where each of [`LUMP_NAMES`] lies in a file.
    pub fn lump_ranges(file: &[u8]) -> Result<[std::ops::Range<usize>; 15]> {
        let mut ranges = [const { 0..0 }; 15];
        for (number, range) in ranges.iter_mut().enumerate() {
            let name = LUMP_NAMES[number];
            *range = extent(file, 4 + 8 * number)
                .ok_or_else(|| damaged(&format!("its {name} lump is cut short")))?;
        }
        Ok(ranges)
    }
}

pub(super) fn damaged(what: &str) -> Error {
    Error::malformed(format!("the BSP is damaged: {what}; build it again with qbsp"))
}

fn format_of(file: &[u8]) -> Result<Format> {
    let known = [Format::Bsp29, Format::Bsp2, Format::Bsp2Rmq];
    known.into_iter().find(|format| file.starts_with(&format.magic())).ok_or_else(|| {
        let foreign =
            |game| Error::new(ErrorKind::Unsupported, format!("this is a {game} BSP; only Quake's are read"));
        match file {
            [30, 0, 0, 0, ..] => foreign("Half-Life"),
            _ if file.starts_with(b"IBSP") || file.starts_with(b"QBSP") => foreign("Quake II or III"),
            _ if file.starts_with(b"version https://git-lfs") => {
                Error::malformed("this is a Git LFS pointer, not a BSP; run git lfs pull")
            }
            _ => Error::malformed("this is not a Quake BSP; give the .bsp file that qbsp wrote"),
        }
    })
}

fn word_at(bytes: &[u8], at: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?))
}

/// The part of the file that an offset and length at `at` name.
fn extent(file: &[u8], at: usize) -> Option<std::ops::Range<usize>> {
    let (start, length) = (word_at(file, at)? as usize, word_at(file, at + 4)? as usize);
    // Tools leave any offset on an empty lump.
    let start = if length == 0 { start.min(file.len()) } else { start };
    Some(start..start.checked_add(length).filter(|&end| end <= file.len())?)
}

fn child(link: i32) -> Child {
    link.try_into().map_or(Child::Leaf(!link as u32), Child::Node)
}

fn clip_child(link: i32) -> ClipChild {
    link.try_into().map_or(ClipChild::Contents(Contents(link)), ClipChild::Node)
}

fn textures(lump: &[u8]) -> Result<Vec<Option<Texture>>> {
    let mut total = 0;
    let entry = |number: usize| {
        let offset =
            word_at(lump, 4 + 4 * number).ok_or_else(|| damaged("its texture directory is cut short"))?;
        if offset == u32::MAX {
            return Ok(None);
        }
        let texture = Texture::read(lump.get(offset as usize..).unwrap_or_default())?;
        // Entries that share pixels would multiply the memory that a small file takes.
        total += texture.pixels.len();
        if total > 4 * lump.len() { Err(damaged("its textures overlap")) } else { Ok(Some(texture)) }
    };
    (0..word_at(lump, 0).unwrap_or(0) as usize).map(entry).collect()
}

fn bspx(file: &[u8], end_of_lumps: usize) -> Result<Vec<(BString, Vec<u8>)>> {
    let start = end_of_lumps.next_multiple_of(4);
    if word_at(file, start) != Some(u32::from_le_bytes(*b"BSPX")) {
        return Ok(vec![]);
    }
    let cut = || damaged("a BSPX lump is cut short");
    let mut total = 0;
    let lump = |number: usize| {
        let entry = start + 8 + 32 * number;
        let data = &file[extent(file, entry + 24).ok_or_else(cut)?];
        total += data.len();
        if total > file.len() {
            return Err(damaged("its BSPX lumps overlap"));
        }
        let name = &file[entry..entry + 24];
        Ok((name[..name.find_byte(0).unwrap_or(24)].into(), data.to_vec()))
    };
    (0..word_at(file, start + 4).ok_or_else(cut)? as usize).map(lump).collect()
}

struct Lumps<'a> {
    format: Format,
    lumps: [&'a [u8]; 15],
}

impl<'a> Lumps<'a> {
    /// The lumps that are lists of records.
    fn geometry(&self) -> Result<Bsp> {
        let [nodes, clipnodes] = [5, 9].map(|lump| self.lumps[lump].len() / self.format.record_size(lump));
        Ok(Bsp {
            format: self.format,
            planes: self.records(1, |f| Plane { normal: f.vector(), dist: f.float(), kind: f.int() })?,
            vertices: self.records(3, Fields::vector)?,
            nodes: self.records(5, |f| Node {
                plane: f.word(),
                children: [f.link(nodes), f.link(nodes)].map(child),
                bounds: f.bounds(),
                faces: Span { first: f.index(), count: f.index() },
            })?,
            texinfo: self.records(6, |f| Texinfo {
                axes: [(); 2].map(|()| [(); 4].map(|()| f.float())),
                texture: f.word(),
                flags: f.word(),
            })?,
            faces: self.records(7, |f| Face {
                plane: f.index(),
                flipped: f.index() != 0,
                surfedges: Span { first: f.word(), count: f.index() },
                texinfo: f.index(),
                styles: f.take(),
                lightmap: f.int().try_into().ok(),
            })?,
            clipnodes: self.records(9, |f| Clipnode {
                plane: f.word(),
                children: [f.link(clipnodes), f.link(clipnodes)].map(clip_child),
            })?,
            leafs: self.records(10, |f| Leaf {
                contents: Contents(f.int()),
                visibility: f.int().try_into().ok(),
                bounds: f.bounds(),
                marksurfaces: Span { first: f.index(), count: f.index() },
                ambient: f.take(),
            })?,
            marksurfaces: self.records(11, Fields::index)?,
            edges: self.records(12, |f| [f.index(), f.index()])?,
            surfedges: self.records(13, Fields::int)?,
            models: self.records(14, |f| Model {
                bounds: Bounds { min: f.vector().as_dvec3(), max: f.vector().as_dvec3() },
                origin: f.vector(),
                root: child(f.int()),
                clip_roots: [(); 3].map(|()| clip_child(f.int())),
                visleafs: f.word(),
                faces: Span { first: f.word(), count: f.word() },
            })?,
            ..Bsp::default()
        })
    }

    fn records<T>(&self, lump: usize, read: impl Fn(&mut Fields<'a>) -> T) -> Result<Vec<T>> {
        let records = self.lumps[lump].chunks_exact(self.format.record_size(lump));
        if !records.remainder().is_empty() {
            return Err(damaged(&format!("its {} lump ends within a record", LUMP_NAMES[lump])));
        }
        Ok(records.map(|bytes| read(&mut Fields { bytes, format: self.format })).collect())
    }
}

/// The unread rest of one whole record.
struct Fields<'a> {
    bytes: &'a [u8],
    format: Format,
}

impl Fields<'_> {
    fn take<const N: usize>(&mut self) -> [u8; N] {
        let (field, rest) = self.bytes.split_first_chunk().expect("a record's size is the sum of its fields");
        self.bytes = rest;
        *field
    }

    fn word(&mut self) -> u32 {
        u32::from_le_bytes(self.take())
    }

    fn int(&mut self) -> i32 {
        i32::from_le_bytes(self.take())
    }

    fn float(&mut self) -> f32 {
        f32::from_le_bytes(self.take())
    }

    fn vector(&mut self) -> Vec3 {
        Vec3::new(self.float(), self.float(), self.float())
    }

    fn index(&mut self) -> u32 {
        if self.format == Format::Bsp29 { u16::from_le_bytes(self.take()).into() } else { self.word() }
    }

    /// A 16-bit link is an index if it is below the lump's count, and otherwise negative.
    fn link(&mut self, count: usize) -> i32 {
        let raw = self.index() as i32;
        if self.format != Format::Bsp29 || (raw as usize) < count { raw } else { raw - 65536 }
    }

    fn bounds(&mut self) -> Bounds {
        let mut corner = || match self.format {
            Format::Bsp2 => self.vector().as_dvec3(),
            _ => DVec3::from([(); 3].map(|()| i16::from_le_bytes(self.take()).into())),
        };
        Bounds { min: corner(), max: corner() }
    }
}
