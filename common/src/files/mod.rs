//! The files around a map and its BSP: archives, pictures, portals, pointfiles and the other side files.

pub mod lit;
pub mod model;
pub mod pk3;
pub mod prt;
pub mod pts;
pub mod rad;
pub mod search;
pub mod shaders;
pub mod side_files;
pub mod srf;
pub mod wad;
pub mod wal;

mod archive;
mod pak;
mod picture;
pub(crate) mod words;

use crate::{Error, ErrorKind, Result};
use std::fs::File;
use std::io::Read;
use std::path::Path;

/// A BSP addresses its lumps with signed 32-bit offsets; nothing else that we read is larger.
const LARGEST_FILE: u64 = i32::MAX as u64;

/// Reads a whole binary file. Text goes through [`read_text`](crate::text::read_text).
pub fn read(path: &Path) -> Result<Vec<u8>> {
    read_optional(path)?.ok_or_else(|| Error::new(ErrorKind::Io, "there is no such file").in_file(path))
}

/// Reads a whole binary file, if it exists.
pub fn read_optional(path: &Path) -> Result<Option<Vec<u8>>> {
    let failed = |error: std::io::Error| Error::io(path, &error);
    let file = match File::open(path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(None),
        opened => opened.map_err(failed)?,
    };
    let size = file.metadata().map_err(failed)?.len();
    if size > LARGEST_FILE {
        return Err(Error::limit("the file is larger than 2 GiB, the most that is read").in_file(path));
    }
    let mut bytes = Vec::with_capacity(size as usize);
    file.take(LARGEST_FILE).read_to_end(&mut bytes).map_err(failed)?;
    Ok(Some(bytes))
}
