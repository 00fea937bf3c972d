//! `.lit` and `.lux` files: a colour or a direction for each byte of a BSP's lighting lump.

use crate::{Bsp, Error, ErrorKind, Result};

const MAGIC: &[u8] = b"QLIT";
const BYTES_VERSION: u32 = 1;
const HDR_VERSION: u32 = 0x1_0001;

/// The lightmap byte that a high-range value of 1 stands for.
pub const HDR_ONE: f32 = 128.0;

/// Writes a `.lit` file of colours, or a `.lux` file of directions.
pub fn write(luxels: &[[u8; 3]]) -> Vec<u8> {
    [MAGIC, &BYTES_VERSION.to_le_bytes(), luxels.as_flattened()].concat()
}

/// Writes a `.lit` file of colours from [`pack_hdr`].
pub fn write_hdr(luxels: &[[u8; 4]]) -> Vec<u8> {
    [MAGIC, &HDR_VERSION.to_le_bytes(), luxels.as_flattened()].concat()
}

/// Reads a `.lit` or `.lux` file for a lighting lump of `count` bytes. High-range colours are clipped.
pub fn read(file: &[u8], count: usize) -> Result<Vec<[u8; 3]>> {
    let header = file.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk);
    let (version, data) = header.ok_or_else(|| Error::malformed("this is not a .lit file"))?;
    let luxels = match u32::from_le_bytes(*version) {
        BYTES_VERSION => from_bytes(data, count),
        HDR_VERSION => from_hdr(data, count),
        other => return Err(Error::new(ErrorKind::Unsupported, format!(".lit version {other} is not read"))),
    };
    luxels.ok_or_else(|| Error::malformed("this file is cut short or of another build; run light again"))
}

/// The colours that a BSP holds in a BSPX lump, if they match its lighting lump.
pub fn embedded(bsp: &Bsp) -> Option<Vec<[u8; 3]>> {
    let count =
        |lump: &[u8], size| if bsp.lighting.is_empty() { lump.len() / size } else { bsp.lighting.len() };
    let bytes = bsp.bspx_lump("RGBLIGHTING").and_then(|lump| from_bytes(lump, count(lump, 3)));
    bytes.or_else(|| bsp.bspx_lump("LIGHTING_E5BGR9").and_then(|lump| from_hdr(lump, count(lump, 4))))
}

fn from_bytes(data: &[u8], count: usize) -> Option<Vec<[u8; 3]>> {
    (Some(data.len()) == count.checked_mul(3)).then(|| data.as_chunks().0.to_vec())
}

fn from_hdr(data: &[u8], count: usize) -> Option<Vec<[u8; 3]>> {
    let clip = |&packed| unpack_hdr(packed).map(|part| (part * HDR_ONE) as u8);
    (Some(data.len()) == count.checked_mul(4)).then(|| data.as_chunks().0.iter().map(clip).collect())
}

/// Packs a colour as E5BGR9: three 9-bit mantissas under one 5-bit exponent.
pub fn pack_hdr(colour: [f32; 3]) -> [u8; 4] {
    let largest = colour.into_iter().fold(0.0, f32::max);
    let exponent = (0..31).find(|&exponent| largest < 511.5 * mantissa_step(exponent)).unwrap_or(31);
    let [red, green, blue] = colour.map(|part| ((part / mantissa_step(exponent) + 0.5) as u32).min(511));
    (exponent << 27 | blue << 18 | green << 9 | red).to_le_bytes()
}

/// The inverse of [`pack_hdr`].
pub fn unpack_hdr(packed: [u8; 4]) -> [f32; 3] {
    let bits = u32::from_le_bytes(packed);
    [0, 9, 18].map(|shift| (bits >> shift & 511) as f32 * mantissa_step(bits >> 27))
}

fn mantissa_step(exponent: u32) -> f32 {
    (1u32 << exponent) as f32 / (1 << 24) as f32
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
    }

    #[test]
    fn high_range_colours_keep_nine_bits() {
        assert_eq!(u32::from_le_bytes(pack_hdr([1.0, 0.5, 0.0])), 16 << 27 | 128 << 9 | 256);
        assert_eq!(unpack_hdr(pack_hdr([1e9, -1.0, 0.0])), [65408.0, 0.0, 0.0]);
        assert_eq!(read(&write_hdr(&[pack_hdr([4.0, 1.0, 0.25])]), 1).unwrap(), [[255, 128, 32]]);
    }
}
