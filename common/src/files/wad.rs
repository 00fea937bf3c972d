//! Texture archives: Quake's WAD2, and Half-Life's WAD3, whose textures each bring a palette.

use crate::files::archive::{Archive, ByteRun};
use crate::game::{HALF_LIFE, MAX_TEXTURE_NAME, QUAKE, palette};
use crate::text::{from_padded, to_padded};
use crate::{Game, Material, Result, Texture};
use bstr::{BStr, BString, ByteSlice};
use rustc_hash::FxHashMap;
use std::path::Path;
use zerocopy::little_endian::U32;
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

#[derive(FromBytes, IntoBytes, KnownLayout, Immutable, Unaligned)]
#[repr(C)]
struct WadRecord {
    start: U32,
    length: U32,
    unpacked_length: U32,
    kind: u8,
    compression: u8,
    padding: [u8; 2],
    name: [u8; MAX_TEXTURE_NAME + 1],
}

/// The magic, the number of records and where they start.
const HEADER_SIZE: usize = 12;
const WAD2_TEXTURE: u8 = b'D';
const WAD3_TEXTURE: u8 = b'C';

/// An open WAD. Only its directory is in memory.
pub struct Wad {
    archive: Archive,
    /// By name in lower case.
    entries: FxHashMap<BString, WadLump>,
}

struct WadLump {
    name: BString,
    lump: ByteRun,
    own_palette: bool,
    compressed: bool,
}

impl Wad {
    /// Opens a file and checks its directory.
    pub fn open(path: &Path) -> Result<Self> {
        Self::new(Archive::open(path)?)
    }

    /// A WAD that is in memory already. Errors name `path`.
    pub fn from_bytes(path: &Path, bytes: Vec<u8>) -> Result<Self> {
        Self::new(Archive::in_memory(path, bytes))
    }

    fn new(archive: Archive) -> Result<Self> {
        let (magic, [count, start]) = archive.header("WAD2 or WAD3 file", &[b"WAD2", b"WAD3"])?;
        let directory = archive.directory(start, count, size_of::<WadRecord>() as u64)?;
        let mut entries = FxHashMap::with_capacity_and_hasher(count as usize, Default::default());
        for record in <[WadRecord]>::ref_from_bytes(&directory).unwrap_or_default() {
            let (name, kind) = (from_padded(&record.name), record.kind);
            if kind == WAD2_TEXTURE || kind == WAD3_TEXTURE {
                let lump = archive.check(
                    ByteRun { start: record.start.get().into(), length: record.length.get().into() },
                    name,
                )?;
                let own_palette = &magic == b"WAD3" && kind == WAD3_TEXTURE;
                let entry =
                    WadLump { name: name.into(), lump, own_palette, compressed: record.compression != 0 };
                entries.insert(name.to_ascii_lowercase().into(), entry);
            }
        }
        Ok(Self { archive, entries })
    }

    /// The names of its textures, sorted.
    pub fn names(&self) -> Vec<&BStr> {
        let mut names: Vec<_> = self.entries.values().map(|entry| entry.name.as_bstr()).collect();
        names.sort();
        names
    }

    /// Reads the texture of this name, in any letter case, with its pixels in Quake's palette.
    pub fn texture(&self, name: &[u8]) -> Result<Option<Texture>> {
        self.texture_for(&QUAKE, name)
    }

    /// Whether its textures bring their own palettes, as Half-Life's do.
    pub fn has_palettes(&self) -> bool {
        self.entries.values().any(|entry| entry.own_palette)
    }

    /// The same as [`Texture::fit_to`] leaves it for a game.
    pub fn texture_for(&self, game: &'static Game, name: &[u8]) -> Result<Option<Texture>> {
        let Some(entry) = self.entries.get(name.to_ascii_lowercase().as_bstr()) else { return Ok(None) };
        let corrupt = |fault: &str| self.archive.corrupt(&format!("texture {} {fault}", entry.name));
        if entry.compressed {
            return Err(corrupt("is marked as compressed"));
        }
        let bytes = self.archive.read(entry.lump)?;
        let mut texture =
            Texture::read(&bytes, entry.own_palette).map_err(|error| error.in_file(&self.archive.path))?;
        if texture.width == 0 || texture.height == 0 {
            return Err(corrupt("has no size"));
        }
        // id's tools put capitals in the directory, and some editors rename a texture there alone.
        if !texture.name.eq_ignore_ascii_case(&entry.name) {
            texture.name.clone_from(&entry.name);
        }
        if entry.own_palette && !texture.pixels.is_empty() && texture.palette.is_none() {
            return Err(corrupt("lacks its palette"));
        }
        texture.fit_to(game);
        Ok(Some(texture))
    }

    /// The bytes of a WAD that holds these textures: a WAD3 if they bring their own palettes.
    pub fn write<'a>(textures: impl IntoIterator<Item = &'a Texture>) -> Vec<u8> {
        let (mut lumps, mut directory) = (vec![], vec![]);
        for texture in textures {
            let start = lumps.len();
            texture.write(&mut lumps);
            let length = U32::new((lumps.len() - start) as u32);
            directory.push(WadRecord {
                start: U32::new((HEADER_SIZE + start) as u32),
                length,
                unpacked_length: length,
                kind: if texture.palette.is_some() { WAD3_TEXTURE } else { WAD2_TEXTURE },
                compression: 0,
                padding: [0; 2],
                name: to_padded(&texture.name[..texture.name.len().min(MAX_TEXTURE_NAME)]),
            });
            lumps.resize(lumps.len().next_multiple_of(size_of::<U32>()), 0);
        }
        let magic =
            if directory.iter().any(|record| record.kind == WAD3_TEXTURE) { b"WAD3" } else { b"WAD2" };
        let numbers = [directory.len(), HEADER_SIZE + lumps.len()].map(|number| U32::new(number as u32));
        [magic, numbers.as_bytes(), &lumps, directory.as_bytes()].concat()
    }
}

impl Texture {
    /// Makes it as a game's BSP holds it. In Half-Life pixels need a palette, which is Quake's if they bring
    /// none. In the other games, pixels that bring one are changed to the nearest colours of the game's.
    pub fn fit_to(&mut self, game: &'static Game) {
        let own = self.palette.take();
        if self.pixels.is_empty() {
            return;
        }
        if *game == HALF_LIFE {
            self.palette = own.or_else(|| Some(Box::new(palette::PALETTE)));
            return;
        }
        let wanted = game.palette.unwrap_or(&palette::PALETTE);
        let Some(colours) = own.filter(|colours| **colours != *wanted) else { return };
        let lit = &wanted[..palette::FIRST_FULLBRIGHT.into()];
        let mut nearest = colours.map(|colour| palette::nearest_in(lit, colour));
        if Material::named(game, &self.name).is_hole(palette::TRANSPARENT) {
            nearest[usize::from(palette::TRANSPARENT)] = palette::TRANSPARENT;
        }
        for pixel in &mut self.pixels {
            *pixel = nearest[usize::from(*pixel)];
        }
    }
}
