//! What each texture is made of, as Quake III's shaders say it. Quake's BSPs hold it in a lump of our own.

use crate::{Bsp, Error, ErrorKind, Result};
use bstr::ByteSlice;
use zerocopy::little_endian::U32;
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

/// The name of the BSPX lump.
pub const LUMP: &str = "SURFACEPARMS";

const VERSION: u32 = 1;

/// The most bytes in one texture's list of parms, its spaces included.
pub const MAX_PARMS_LENGTH: usize = 1023;

#[derive(FromBytes, IntoBytes, KnownLayout, Immutable, Unaligned)]
#[repr(C)]
struct PropertiesHeader {
    version: U32,
    count: U32,
}

#[derive(FromBytes, IntoBytes, KnownLayout, Immutable, Unaligned)]
#[repr(C)]
struct PropertiesRecord {
    content_flags: U32,
    surface_flags: U32,
    /// The offset in the lump of its parms' names.
    names: U32,
}

/// A texture's `surfaceparm`s.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct SurfaceProperties {
    /// The bits of its content flags.
    pub content_flags: u32,
    /// The bits of its surface flags.
    pub surface_flags: u32,
    /// The names of the parms that set them.
    pub parms: Vec<String>,
}

impl SurfaceProperties {
    pub(super) fn from_bits(
        content_flags: u32,
        content_names: &[(&str, u32)],
        surface_flags: u32,
        surface_names: &[(&str, u32)],
    ) -> Self {
        let mut parms = vec![];
        for (flags, names) in [(content_flags, content_names), (surface_flags, surface_names)] {
            parms.extend(names.iter().filter(|(_, bit)| flags & bit != 0).map(|(name, _)| name.to_string()));
        }
        Self { content_flags, surface_flags, parms }
    }
}

/// The lump's entry for each of a BSP's textures. Without the lump, all are empty.
pub(super) fn read(bsp: &Bsp) -> Result<Vec<SurfaceProperties>> {
    let count = bsp.textures.count();
    let Some(lump) = bsp.bspx_lump(LUMP) else { return Ok(vec![SurfaceProperties::default(); count]) };
    let corrupt = || Error::malformed(format!("the {LUMP} lump is corrupt; compile the map again"));
    let (header, rest) = PropertiesHeader::ref_from_prefix(lump).map_err(|_| corrupt())?;
    if header.version != VERSION {
        let message = format!("the {LUMP} lump is of version {}; it needs a later brushwork", header.version);
        return Err(Error::new(ErrorKind::Unsupported, message));
    }
    if header.count.get() as usize != count {
        return Err(corrupt());
    }
    let (records, _) =
        <[PropertiesRecord]>::ref_from_prefix_with_elems(rest, count).map_err(|_| corrupt())?;
    let properties = |record: &PropertiesRecord| {
        let rest = lump.get(record.names.get() as usize..)?;
        let names = &rest[..rest.iter().take(MAX_PARMS_LENGTH + 1).position(|&c| c == 0)?];
        Some(SurfaceProperties {
            content_flags: record.content_flags.get(),
            surface_flags: record.surface_flags.get(),
            parms: names.to_str_lossy().split_whitespace().map(str::to_owned).collect(),
        })
    };
    records.iter().map(|record| properties(record).ok_or_else(corrupt)).collect()
}

/// The lump for one entry per texture.
pub fn write(textures: &[SurfaceProperties]) -> Vec<u8> {
    let mut table = PropertiesHeader { version: VERSION.into(), count: U32::new(textures.len() as u32) }
        .as_bytes()
        .to_vec();
    let table_size = size_of::<PropertiesHeader>() + size_of::<PropertiesRecord>() * textures.len();
    let mut names = vec![];
    for texture in textures {
        let record = PropertiesRecord {
            content_flags: texture.content_flags.into(),
            surface_flags: texture.surface_flags.into(),
            names: U32::new((table_size + names.len()) as u32),
        };
        table.extend(record.as_bytes());
        names.extend(texture.parms.join(" ").bytes().chain([0]));
    }
    [table, names].concat()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bsp::Textures;

    /// Version 1 as docs/formats.md lays it out, which every later release must read.
    const STORED: &[u8] =
        b"\x01\0\0\0\x02\0\0\0\0\0\0\0\0\0\0\0\x20\0\0\0\x20\0\0\0\x02\0\0\0\x21\0\0\0\0water slick\0";

    fn with_lump(lump: &[u8]) -> Bsp {
        Bsp {
            textures: Textures::Embedded(vec![None, None]),
            bspx: vec![(LUMP.into(), lump.into())],
            ..Bsp::default()
        }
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
