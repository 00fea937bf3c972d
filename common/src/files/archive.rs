//! What WADs and PAKs share: a directory of named lumps, each read only when it is wanted.

use crate::{Error, Result};
use std::fs::File;
use std::io::{Cursor, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use zerocopy::FromBytes;
use zerocopy::little_endian::U32;

/// The most lumps in a WAD or PAK.
const MAX_LUMPS: u64 = 1 << 20;

/// The largest lump that is read, in bytes.
const MAX_LUMP_SIZE: u64 = 512 << 20;

/// Enough of a file's start to tell what it is.
const TELLING_BYTES: u64 = 32;

trait Seekable: Read + Seek + Send {}

impl<T: Read + Seek + Send> Seekable for T {}

/// A run of bytes in an archive.
#[derive(Clone, Copy)]
pub(crate) struct ByteRun {
    pub start: u64,
    pub length: u64,
}

pub(crate) struct Archive {
    pub path: PathBuf,
    size: u64,
    stream: Mutex<Box<dyn Seekable>>,
}

impl Archive {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).map_err(|error| Error::io(path, &error))?;
        let size = file.metadata().map_err(|error| Error::io(path, &error))?.len();
        Ok(Self { path: path.into(), size, stream: Mutex::new(Box::new(file)) })
    }

    pub fn in_memory(path: &Path, bytes: Vec<u8>) -> Self {
        Self { path: path.into(), size: bytes.len() as u64, stream: Mutex::new(Box::new(Cursor::new(bytes))) }
    }

    /// The four bytes and two numbers that the file starts with. `kind` names the format.
    pub fn header(&self, kind: &str, magics: &[&[u8; 4]]) -> Result<([u8; 4], [u64; 2])> {
        let start = self.read(ByteRun { start: 0, length: self.size.min(TELLING_BYTES) })?;
        let Some((magic, rest)) = start.split_first_chunk().filter(|(magic, _)| magics.contains(magic))
        else {
            let message =
                crate::text::other_kind(&start).map_or(format!("this is not a {kind}"), str::to_owned);
            return Err(Error::malformed(message).in_file(&self.path));
        };
        let (numbers, _) =
            <[U32; 2]>::read_from_prefix(rest).map_err(|_| self.corrupt("its header is cut short"))?;
        Ok((*magic, numbers.map(|number| number.get().into())))
    }

    /// The directory's records, laid end to end.
    pub fn directory(&self, start: u64, count: u64, record: u64) -> Result<Vec<u8>> {
        let directory = self.check(ByteRun { start, length: count * record }, "its directory")?;
        if count > MAX_LUMPS {
            return Err(Error::limit(format!("over the limit of {MAX_LUMPS} lumps")).in_file(&self.path));
        }
        self.read(directory)
    }

    /// The lump, if it lies within the file.
    pub fn check(&self, lump: ByteRun, name: impl std::fmt::Display) -> Result<ByteRun> {
        if lump.start + lump.length > self.size {
            return Err(self.corrupt(&format!("{name} runs past its end")));
        }
        Ok(lump)
    }

    pub fn read(&self, lump: ByteRun) -> Result<Vec<u8>> {
        if lump.length > MAX_LUMP_SIZE {
            let message = format!("a lump is over the limit of {} MB", MAX_LUMP_SIZE >> 20);
            return Err(Error::limit(message).in_file(&self.path));
        }
        let mut bytes = vec![0; lump.length as usize];
        let mut stream = self.stream.lock().unwrap_or_else(PoisonError::into_inner);
        let read = stream.seek(SeekFrom::Start(lump.start)).and_then(|_| stream.read_exact(&mut bytes));
        read.map(|()| bytes).map_err(|error| Error::io(&self.path, &error))
    }

    pub fn corrupt(&self, fault: &str) -> Error {
        Error::malformed(format!("the file is cut short or corrupt: {fault}; get a fresh copy"))
            .in_file(&self.path)
    }
}
