//! Quake's PAK archives.

use crate::Result;
use crate::archive::{Archive, Lump, field, padded_name};
use rustc_hash::FxHashMap;
use std::path::Path;

const RECORD: usize = 64;

/// An open PAK. Only its directory is in memory.
pub(crate) struct Pak {
    pub archive: Archive,
    files: FxHashMap<Vec<u8>, Lump>,
}

impl Pak {
    pub fn open(path: &Path) -> Result<Self> {
        let archive = Archive::open(path)?;
        let (_, [start, length]) = archive.header("PAK file", &[b"PACK"])?;
        let directory = archive.directory(start, length / RECORD as u64, RECORD as u64)?;
        let mut files = FxHashMap::default();
        for record in directory.as_chunks::<RECORD>().0 {
            let name = padded_name(&record[..56]);
            let lump = archive.check(Lump { start: field(record, 56), length: field(record, 60) }, name)?;
            // As in the engine, the first of two files of one name counts.
            files.entry(key(name)).or_insert(lump);
        }
        Ok(Self { archive, files })
    }

    /// The file of this name, in any letter case.
    pub fn read(&self, name: &[u8]) -> Result<Option<Vec<u8>>> {
        self.files.get(&key(name)).map(|&lump| self.archive.read(lump)).transpose()
    }
}

fn key(name: &[u8]) -> Vec<u8> {
    name.iter().map(|&c| if c == b'\\' { b'/' } else { c.to_ascii_lowercase() }).collect()
}
