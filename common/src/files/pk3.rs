//! Quake III's `.pk3` archives, which are zip files.

use crate::files::pak::key;
use crate::{Error, Result};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::fs::File;
use std::io::{BufReader, Cursor, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipArchive, ZipWriter};

/// The most that one file may unpack to, in bytes. The largest TGA that is read just fits.
const MAX_FILE_SIZE: u64 = 257 << 20;

/// An open archive. Only its directory is in memory, and nothing is ever unpacked to disk.
pub struct Pk3<R = BufReader<File>> {
    /// Its file.
    pub path: PathBuf,
    zip: Mutex<ZipArchive<R>>,
    /// In the archive's order, in lower case and with forward slashes.
    names: Vec<Vec<u8>>,
    places: FxHashMap<Vec<u8>, usize>,
}

impl Pk3 {
    /// Reads an archive's directory.
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).map_err(|error| Error::io(path, &error))?;
        let size = file.metadata().map_err(|error| Error::io(path, &error))?.len();
        Self::from_stream(path, BufReader::new(file), size)
    }
}

impl<R: Read + Seek> Pk3<R> {
    /// The same for a stream of `size` bytes. `path` is for messages.
    pub fn from_stream(path: &Path, stream: R, size: u64) -> Result<Self> {
        let zip = ZipArchive::new(stream).map_err(|error| corrupt(path, error))?;
        // A zip bomb has many files share the same packed bytes.
        let entries = (0..zip.len()).filter_map(|place| zip.by_index_data(place).ok());
        if entries.map(|entry| u128::from(entry.compressed_size())).sum::<u128>() > size.into() {
            return Err(corrupt(path, "its files take more room than it has"));
        }
        let names: Vec<_> = zip.file_names_raw().map(key).collect();
        let places = names.iter().cloned().zip(0..).collect();
        Ok(Self { path: path.into(), zip: Mutex::new(zip), names, places })
    }

    /// The names of its files, in lower case.
    pub fn names(&self) -> &[Vec<u8>] {
        &self.names
    }

    /// Whether it has a file of this name, in any letter case.
    pub fn has(&self, name: &[u8]) -> bool {
        self.places.contains_key(&key(name))
    }

    /// The file of this name, in any letter case.
    pub fn read(&self, name: &[u8]) -> Result<Option<Vec<u8>>> {
        let Some(&place) = self.places.get(&key(name)) else { return Ok(None) };
        let path = self.path.join(&*crate::text::to_unicode(name));
        let mut zip = self.zip.lock().unwrap_or_else(PoisonError::into_inner);
        let file = zip.by_index(place).map_err(|error| corrupt(&path, error))?;
        let size = file.size();
        if size > MAX_FILE_SIZE {
            let message = format!("the file unpacks to over the limit of {} MB", MAX_FILE_SIZE >> 20);
            return Err(Error::limit(message).in_file(path));
        }
        let mut bytes = vec![];
        // One byte more reaches the checksum, or shows that the size is a lie.
        file.take(size + 1).read_to_end(&mut bytes).map_err(|error| corrupt(&path, error))?;
        if bytes.len() as u64 != size {
            return Err(corrupt(&path, "it is not of the size that it claims"));
        }
        Ok(Some(bytes))
    }
}

fn corrupt(path: &Path, cause: impl Display) -> Error {
    Error::malformed(format!("the archive is cut short or corrupt ({cause}); get a fresh copy")).in_file(path)
}

/// An archive of files by their names, packed at a level from 0 to 9. It holds no dates.
pub fn write(files: &BTreeMap<String, Vec<u8>>, level: u8) -> Result<Vec<u8>> {
    let options = match level {
        0 => SimpleFileOptions::default().compression_method(CompressionMethod::Stored),
        _ => SimpleFileOptions::default().compression_level(Some(level.into())),
    };
    let pack = || {
        let mut zip = ZipWriter::new(Cursor::new(vec![]));
        for (name, bytes) in files {
            zip.start_file(name, options.last_modified_time(DateTime::default()))?;
            zip.write_all(bytes)?;
        }
        zip.finish()
    };
    pack()
        .map(Cursor::into_inner)
        .map_err(|error| Error::limit(format!("the files cannot be packed: {error}")))
}
