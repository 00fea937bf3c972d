//! What each texture is made of, as Quake III's shaders say it, in a BSPX lump of our own.

use crate::archive::field;
use crate::{Bsp, Error, ErrorKind, Result};
use bstr::ByteSlice;

/// The name of the BSPX lump.
pub const LUMP: &str = "SURFACEPARMS";

const VERSION: u32 = 1;
const HEADER: usize = 8;
const RECORD: usize = 12;

/// The most bytes in one texture's list of parms, its spaces included.
pub const MAX_PARMS_LENGTH: usize = 1023;

/// A texture's `surfaceparm`s.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct SurfaceProperties {
    /// The bits of its content flags.
    pub content_flags: u32,
    /// The bits of its surface flags.
    pub surface_flags: u32,
    /// The names of the parms that set them.
    pub parms: Vec<String>,
}

/// The properties of each of a BSP's textures. Without the lump, all are empty.
pub fn read(bsp: &Bsp) -> Result<Vec<SurfaceProperties>> {
    let Some(lump) = bsp.bspx_lump(LUMP) else { return Ok(vec![Default::default(); bsp.textures.len()]) };
    let corrupt = || Error::malformed(format!("the {LUMP} lump is corrupt; compile the map again"));
    let header = lump.get(..HEADER).ok_or_else(corrupt)?;
    if field(header, 0) != u64::from(VERSION) {
        let message =
            format!("the {LUMP} lump is of version {}; it needs a later brushwork", field(header, 0));
        return Err(Error::new(ErrorKind::Unsupported, message));
    }
    let records = lump[HEADER..].as_chunks::<RECORD>().0.get(..bsp.textures.len());
    let records = records.filter(|records| records.len() as u64 == field(header, 4)).ok_or_else(corrupt)?;
    let properties = |record: &[u8; RECORD]| {
        let rest = lump.get(field(record, 8) as usize..)?;
        let names = &rest[..rest.iter().take(MAX_PARMS_LENGTH + 1).position(|&c| c == 0)?];
        let parms = names.to_str_lossy().split_whitespace().map(str::to_owned).collect();
        Some(SurfaceProperties {
            content_flags: field(record, 0) as u32,
            surface_flags: field(record, 4) as u32,
            parms,
        })
    };
    records.iter().map(|record| properties(record).ok_or_else(corrupt)).collect()
}

/// The lump for one entry per texture.
pub fn write(textures: &[SurfaceProperties]) -> Vec<u8> {
    let (mut numbers, mut names) = (vec![VERSION, textures.len() as u32], vec![]);
    for texture in textures {
        let offset = HEADER + RECORD * textures.len() + names.len();
        numbers.extend([texture.content_flags, texture.surface_flags, offset as u32]);
        names.extend(texture.parms.join(" ").bytes().chain([0]));
    }
    numbers.into_iter().flat_map(u32::to_le_bytes).chain(names).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Version 1 as docs/formats.md lays it out, which every later release must read.
    const STORED: &[u8] =
        b"\x01\0\0\0\x02\0\0\0\0\0\0\0\0\0\0\0\x20\0\0\0\x20\0\0\0\x02\0\0\0\x21\0\0\0\0water slick\0";

    fn with_lump(lump: &[u8]) -> Bsp {
        Bsp { textures: vec![None, None], bspx: vec![(LUMP.into(), lump.into())], ..Bsp::default() }
    }

    #[test]
    fn version_one_is_read_and_written() {
        let ice = SurfaceProperties {
            content_flags: 32,
            surface_flags: 2,
            parms: vec!["water".into(), "slick".into()],
        };
        let textures = [SurfaceProperties::default(), ice];
        assert_eq!(read(&with_lump(STORED)).unwrap(), textures);
        assert_eq!(write(&textures), STORED);
    }

    #[test]
    fn a_cut_or_corrupt_lump_is_refused() {
        for at in 0..STORED.len() {
            assert!(read(&with_lump(&STORED[..at])).is_err());
            let mut lump = STORED.to_vec();
            lump[at] = 0xff;
            let holds_flags_or_text = matches!(at, 8..16 | 20..28 | 32..44);
            assert_eq!(read(&with_lump(&lump)).is_ok(), holds_flags_or_text, "byte {at}");
        }
    }
}
