//! Quake's PAK archives.

use crate::Result;
use crate::files::archive::{Archive, ByteRun};
use crate::text::from_padded;
use rustc_hash::FxHashMap;
use std::path::Path;
use zerocopy::little_endian::U32;
use zerocopy::{FromBytes, Immutable, KnownLayout, Unaligned};

#[derive(FromBytes, KnownLayout, Immutable, Unaligned)]
#[repr(C)]
struct PakRecord {
    name: [u8; 56],
    start: U32,
    length: U32,
}

const RECORD_SIZE: u64 = size_of::<PakRecord>() as u64;

/// An open PAK. Only its directory is in memory.
pub(crate) struct Pak {
    pub archive: Archive,
    files: FxHashMap<Vec<u8>, ByteRun>,
}

impl Pak {
    pub fn open(path: &Path) -> Result<Self> {
        let archive = Archive::open(path)?;
        let (_, [start, length]) = archive.header("PAK file", &[b"PACK"])?;
        let directory = archive.directory(start, length / RECORD_SIZE, RECORD_SIZE)?;
        let mut files = FxHashMap::default();
        for record in <[PakRecord]>::ref_from_bytes(&directory).unwrap_or_default() {
            let name = from_padded(&record.name);
            let lump = archive.check(
                ByteRun { start: record.start.get().into(), length: record.length.get().into() },
                name,
            )?;
            // As in the engine, the first of two files of one name counts.
            files.entry(key(name)).or_insert(lump);
        }
        Ok(Self { archive, files })
    }

    pub fn has(&self, name: &[u8]) -> bool {
        self.files.contains_key(&key(name))
    }

    /// The file of this name, in any letter case.
    pub fn read(&self, name: &[u8]) -> Result<Option<Vec<u8>>> {
        self.files.get(&key(name)).map(|&lump| self.archive.read(lump)).transpose()
    }
}

pub(super) fn key(name: &[u8]) -> Vec<u8> {
    name.iter().map(|&c| if c == b'\\' { b'/' } else { c.to_ascii_lowercase() }).collect()
}
