//! `.lit` and `.lux` files: a colour or a direction for each byte of a BSP's lighting lump.

use crate::bsp::hdr_to_bytes;
use crate::{Error, ErrorKind, Result};

const MAGIC: &[u8] = b"QLIT";
const BYTES_VERSION: u32 = 1;
const HDR_VERSION: u32 = 0x1_0001;

/// Writes a `.lit` file of colours, or a `.lux` file of directions.
pub fn write(luxels: &[[u8; 3]]) -> Vec<u8> {
    [MAGIC, &BYTES_VERSION.to_le_bytes(), luxels.as_flattened()].concat()
}

/// Writes a `.lit` file of colours from [`pack_hdr`](crate::bsp::pack_hdr).
pub fn write_hdr(luxels: &[[u8; 4]]) -> Vec<u8> {
    [MAGIC, &HDR_VERSION.to_le_bytes(), luxels.as_flattened()].concat()
}

/// Whether a `.lit` file holds high-range colours, which few engines read.
pub fn is_hdr(file: &[u8]) -> bool {
    file.strip_prefix(MAGIC).is_some_and(|rest| rest.starts_with(&HDR_VERSION.to_le_bytes()))
}

/// Reads a `.lit` or `.lux` file for a lighting lump of `count` bytes. High-range colours are clipped.
pub fn read(file: &[u8], count: usize) -> Result<Vec<[u8; 3]>> {
    let header = file.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk);
    let (version, data) = header.ok_or_else(|| Error::malformed("this is not a .lit file"))?;
    match u32::from_le_bytes(*version) {
        BYTES_VERSION => Ok(exactly(data, count)?.to_vec()),
        HDR_VERSION => Ok(hdr_to_bytes(exactly(data, count)?)),
        other => Err(Error::new(ErrorKind::Unsupported, format!(".lit version {other} is not read"))),
    }
}

fn exactly<const N: usize>(data: &[u8], count: usize) -> Result<&[[u8; N]]> {
    match data.as_chunks() {
        (luxels, []) if luxels.len() == count => Ok(luxels),
        _ => Err(Error::malformed("this file is cut short or of another build; run light again")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_file_of_the_right_size_is_read() {
        let luxels = [[1, 2, 3], [250, 0, 9]];
        let file = write(&luxels);
        assert_eq!(read(&file, 2).unwrap(), luxels);
        assert!(read(&file, 3).is_err());
        assert!((0..file.len()).all(|end| read(&file[..end], 2).is_err()));
        assert_eq!(read(&write_hdr(&[crate::bsp::pack_hdr([4.0, 1.0, 0.25])]), 1).unwrap(), [[255, 128, 32]]);
    }
}
