//! Texture archives: Quake's WAD2, and Half-Life's WAD3, whose textures each bring a palette.

use crate::archive::{Archive, Lump, field, padded_name};
use crate::{Result, Texture, game, palette};
use bstr::{BStr, BString, ByteSlice};
use rustc_hash::FxHashMap;
use std::path::Path;

const RECORD: usize = 32;
const WAD2_TEXTURE: u8 = b'D';
const WAD3_TEXTURE: u8 = b'C';

/// An open WAD. Only its directory is in memory.
pub struct Wad {
    archive: Archive,
    /// By name in lower case.
    entries: FxHashMap<BString, Entry>,
}

struct Entry {
    name: BString,
    lump: Lump,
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
        let directory = archive.directory(start, count, RECORD as u64)?;
        let mut entries = FxHashMap::with_capacity_and_hasher(count as usize, Default::default());
        for record in directory.as_chunks::<RECORD>().0 {
            let (name, kind) = (padded_name(&record[16..]), record[12]);
            if kind == WAD2_TEXTURE || kind == WAD3_TEXTURE {
                let lump = archive.check(Lump { start: field(record, 0), length: field(record, 4) }, name)?;
                let own_palette = &magic == b"WAD3" && kind == WAD3_TEXTURE;
                let entry = Entry { name: name.into(), lump, own_palette, compressed: record[13] != 0 };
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
        let Some(entry) = self.entries.get(name.to_ascii_lowercase().as_bstr()) else { return Ok(None) };
        let corrupt = |fault: &str| self.archive.corrupt(&format!("texture {} {fault}", entry.name));
        if entry.compressed {
            return Err(corrupt("is marked as compressed"));
        }
        let bytes = self.archive.read(entry.lump)?;
        let mut texture = Texture::read(&bytes).map_err(|error| error.in_file(&self.archive.path))?;
        if texture.width == 0 || texture.height == 0 {
            return Err(corrupt("has no size"));
        }
        // id's tools put capitals in the directory, and some editors rename a texture there alone.
        if !texture.name.eq_ignore_ascii_case(&entry.name) {
            texture.name.clone_from(&entry.name);
        }
        if entry.own_palette && !texture.pixels.is_empty() {
            // It follows the smallest mip level and a 16-bit count.
            let start = field(&bytes, 36) as usize + texture.mip(3).map_or(0, <[u8]>::len) + 2;
            let colours = bytes.get(start..start + 768).ok_or_else(|| corrupt("lacks its palette"))?;
            remap(&mut texture, colours.as_chunks().0);
        }
        Ok(Some(texture))
    }

    /// The bytes of a WAD2 that holds these textures.
    pub fn write<'a>(textures: impl IntoIterator<Item = &'a Texture>) -> Vec<u8> {
        let (mut bytes, mut directory) = (b"WAD2\0\0\0\0\0\0\0\0".to_vec(), vec![]);
        for texture in textures {
            let start = bytes.len();
            texture.write(&mut bytes);
            let length = bytes.len() - start;
            directory.extend([start, length, length].map(|n| (n as u32).to_le_bytes()).as_flattened());
            directory.extend([WAD2_TEXTURE, 0, 0, 0]);
            directory.extend(&bytes[start..start + 16]);
            bytes.resize(bytes.len().next_multiple_of(4), 0);
        }
        let header = [directory.len() / RECORD, bytes.len()].map(|n| (n as u32).to_le_bytes());
        bytes[4..12].copy_from_slice(header.as_flattened());
        bytes.extend(directory);
        bytes
    }
}

fn remap(texture: &mut Texture, colours: &[[u8; 3]]) {
    if colours == palette::PALETTE {
        return;
    }
    let mut nearest: Vec<u8> = colours.iter().map(|&colour| palette::nearest(colour)).collect();
    if game::is_fence(&texture.name) {
        nearest[usize::from(palette::TRANSPARENT)] = palette::TRANSPARENT;
    }
    texture.pixels.iter_mut().for_each(|pixel| *pixel = nearest[usize::from(*pixel)]);
}
