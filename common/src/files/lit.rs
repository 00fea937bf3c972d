//! `.lit` and `.lux` files: a colour or a direction for each byte of a BSP's lighting lump.

use crate::bsp::{Face, hdr_to_bytes};
use crate::{Bsp, Error, ErrorKind, Result};

const MAGIC: &[u8] = b"QLIT";
const BYTES_VERSION: u32 = 1;
const HDR_VERSION: u32 = 0x1_0001;
const FACES_VERSION: u32 = 2;
/// In that version: an offset, two extents, four styles and a shift.
const BYTES_OF_A_FACE: usize = 13;

/// What a `.lit` file of version 2 says of a face, in place of what the BSP does.
pub struct LitFace {
    /// The luxel where its lightmaps start.
    pub start: Option<u32>,
    /// The texels that they span, across and down.
    pub extents: [u16; 2],
    /// As [`Face::styles`].
    pub styles: [u8; Face::MAX_STYLES],
    /// See [`PLAIN_SHIFT`](crate::bsp::PLAIN_SHIFT).
    pub shift: u8,
}

/// Writes a `.lit` file of colours, or a `.lux` file of directions.
pub fn write(luxels: &[[u8; 3]]) -> Vec<u8> {
    [MAGIC, &BYTES_VERSION.to_le_bytes(), luxels.as_flattened()].concat()
}

/// Writes a `.lit` file of colours from [`pack_hdr`](crate::bsp::pack_hdr).
pub fn write_hdr(luxels: &[[u8; 4]]) -> Vec<u8> {
    [MAGIC, &HDR_VERSION.to_le_bytes(), luxels.as_flattened()].concat()
}

/// Writes a `.lit` file of version 2: a table for each field of the faces, then colours, then directions.
pub fn write_with_faces(faces: &[LitFace], colours: &[[u8; 3]], directions: &[[u8; 3]]) -> Vec<u8> {
    let mut file = MAGIC.to_vec();
    file.extend(
        [FACES_VERSION, faces.len() as u32, colours.len() as u32].map(u32::to_le_bytes).as_flattened(),
    );
    file.extend(faces.iter().flat_map(|face| face.start.unwrap_or(u32::MAX).to_le_bytes()));
    file.extend(faces.iter().flat_map(|face| face.extents).flat_map(u16::to_le_bytes));
    file.extend(faces.iter().flat_map(|face| face.styles));
    file.extend(faces.iter().map(|face| face.shift));
    file.extend(colours.iter().chain(directions).flatten());
    file
}

/// Whether a `.lit` file is of version 2, which only FTE reads.
pub fn has_faces(file: &[u8]) -> bool {
    file.strip_prefix(MAGIC).is_some_and(|rest| rest.starts_with(&FACES_VERSION.to_le_bytes()))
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
        FACES_VERSION => Ok(exactly(parts(data).unwrap_or_default().1, count)?.to_vec()),
        other => Err(Error::new(ErrorKind::Unsupported, format!(".lit version {other} is not read"))),
    }
}

/// The same for a BSP's lump. A file of version 2 must lay its luxels out as the BSP does.
pub fn read_for(file: &[u8], bsp: &Bsp) -> Result<Vec<[u8; 3]>> {
    let colours = read(file, bsp.lighting.len())?;
    if has_faces(file) {
        let own = bsp.edge_faces().list.iter().map(|face| face.lightmap);
        let scaled = bsp.scaled_lightmaps(None).map(|faces| faces.iter().map(|face| face.start).collect());
        let starts: Vec<_> = scaled.unwrap_or_else(|| own.collect());
        let wanted: Vec<_> =
            starts.iter().flat_map(|start| start.unwrap_or(u32::MAX).to_le_bytes()).collect();
        if parts(&file[MAGIC.len() + size_of::<u32>()..]).is_none_or(|(offsets, _)| offsets != wanted) {
            return Err(Error::new(
                ErrorKind::Unsupported,
                "this file has other lightmaps than the BSP, and is not read",
            ));
        }
    }
    Ok(colours)
}

/// The offsets and the colours in a file of version 2, from what follows its version.
fn parts(data: &[u8]) -> Option<(&[u8], &[u8])> {
    let (faces, rest) = data.split_first_chunk()?;
    let (luxels, rest) = rest.split_first_chunk()?;
    let [faces, luxels] = [faces, luxels].map(|count| u32::from_le_bytes(*count) as usize);
    let (tables, rest) = rest.split_at_checked(faces.checked_mul(BYTES_OF_A_FACE)?)?;
    let (colours, directions) = rest.split_at_checked(luxels.checked_mul(3)?)?;
    (directions.len() == colours.len()).then_some((&tables[..faces * size_of::<u32>()], colours))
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
