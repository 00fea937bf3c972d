//! A paletted texture with its four mip levels, as WADs and BSPs store it.

use crate::game::MAX_TEXTURE_NAME;
use crate::game::palette::Palette;
use crate::text::{from_padded, to_padded};
use crate::{Error, Result};
use bstr::BString;
use std::sync::LazyLock;
use zerocopy::little_endian::U32;
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

/// The widest or tallest texture that is read.
pub(crate) const MAX_SIDE: u32 = 8192;

/// How many mip levels a texture has.
pub const MIP_LEVELS: usize = 4;

/// The 16-bit count that comes before a texture's own palette.
const COLOUR_COUNT: [u8; 2] = 256_u16.to_le_bytes();

#[derive(FromBytes, IntoBytes, KnownLayout, Immutable, Unaligned)]
#[repr(C)]
struct MiptexHeader {
    name: [u8; MAX_TEXTURE_NAME + 1],
    width: U32,
    height: U32,
    /// From the header's start. All are 0 if the pixels are stored elsewhere.
    mip_offsets: [U32; MIP_LEVELS],
}

/// A paletted texture.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Texture {
    /// At most 15 bytes are stored.
    pub name: BString,
    /// Texels across.
    pub width: u32,
    /// Texels down.
    pub height: u32,
    /// Palette indices of the four mip levels, largest first. Empty if only the header is stored.
    pub pixels: Vec<u8>,
    /// Its own colours, if it does not use the game's.
    pub palette: Option<Box<Palette>>,
    /// The colour of its light and bounce, in place of its pixels' mean.
    pub colour: Option<[u8; 3]>,
}

impl Texture {
    /// A texture in the game's palette, from its four mip levels laid end to end, or from no pixels at all.
    pub fn new(name: impl Into<BString>, width: u32, height: u32, pixels: Vec<u8>) -> Self {
        Self { name: name.into(), width, height, pixels, palette: None, colour: None }
    }

    /// The grey chessboard that stands in for a missing texture, at the size that the original engine
    /// needs of a sky, or else of a liquid.
    pub fn placeholder(name: impl Into<BString>, is_sky: bool) -> Self {
        const GREYS: [u8; 2] = [6, 10];
        const SQUARE: u32 = 16;
        let (width, height) = if is_sky { (256, 128) } else { (64, 64) };
        let mut pixels = vec![];
        for level in 0..MIP_LEVELS {
            for y in (0..height).step_by(1 << level) {
                pixels.extend(
                    (0..width).step_by(1 << level).map(|x| GREYS[(x / SQUARE + y / SQUARE) as usize % 2]),
                );
            }
        }
        Self::new(name, width, height, pixels)
    }

    /// Whether it is what [`Texture::placeholder`] makes.
    pub fn is_placeholder(&self) -> bool {
        static BOTH: LazyLock<[Texture; 2]> =
            LazyLock::new(|| [false, true].map(|is_sky| Texture::placeholder("", is_sky)));
        BOTH.iter().any(|placeholder| self.width == placeholder.width && self.pixels == placeholder.pixels)
    }

    /// The rows of mip level 0 to 3, or `None` if it is not stored.
    pub fn mip(&self, level: usize) -> Option<&[u8]> {
        let start = self.mip_start(level);
        self.pixels.get(start..start + self.mip_size(level)).filter(|mip| !mip.is_empty())
    }

    fn mip_start(&self, level: usize) -> usize {
        (0..level).map(|level| self.mip_size(level)).sum()
    }

    pub(crate) fn mip_size(&self, level: usize) -> usize {
        (self.width as usize >> level) * (self.height as usize >> level)
    }

    /// Reads a texture from the start of `bytes`. In Half-Life's files a palette follows the pixels.
    pub(crate) fn read(bytes: &[u8], has_palette: bool) -> Result<Self> {
        let Ok((header, _)) = MiptexHeader::ref_from_prefix(bytes) else {
            return Err(Error::malformed("a texture's header is cut short"));
        };
        let (name, width, height) = (from_padded(&header.name), header.width.get(), header.height.get());
        if width.max(height) > MAX_SIDE {
            return Err(Error::limit(format!(
                "texture {name} is {width} x {height}; the limit is {MAX_SIDE}"
            )));
        }
        let mut texture = Self::new(name, width, height, vec![]);
        if header.mip_offsets[0] == 0 {
            return Ok(texture);
        }
        let cut_short = || Error::malformed(format!("texture {name} is cut short"));
        let mut rest: &[u8] = &[];
        for (level, offset) in header.mip_offsets.iter().enumerate() {
            let from_mip = bytes.get(offset.get() as usize..).ok_or_else(cut_short)?;
            let mip;
            (mip, rest) = from_mip.split_at_checked(texture.mip_size(level)).ok_or_else(cut_short)?;
            texture.pixels.extend_from_slice(mip);
        }
        if has_palette {
            texture.palette = Self::read_palette(rest);
        }
        Ok(texture)
    }

    /// Some compilers store a texture without one.
    fn read_palette(after_pixels: &[u8]) -> Option<Box<Palette>> {
        let (palette, _) = Palette::read_from_prefix(after_pixels.strip_prefix(&COLOUR_COUNT)?).ok()?;
        Some(Box::new(palette))
    }

    /// Appends the texture as it is stored.
    pub(crate) fn write(&self, out: &mut Vec<u8>) {
        out.extend(self.header());
        out.extend_from_slice(&self.pixels);
        out.extend(self.trailer());
    }

    /// What is stored before the pixels.
    pub(crate) fn header(&self) -> Vec<u8> {
        let mut mip_offsets = [U32::ZERO; MIP_LEVELS];
        if !self.pixels.is_empty() {
            for (level, offset) in mip_offsets.iter_mut().enumerate() {
                offset.set((size_of::<MiptexHeader>() + self.mip_start(level)) as u32);
            }
        }
        let name = to_padded(&self.name[..self.name.len().min(MAX_TEXTURE_NAME)]);
        MiptexHeader { name, width: self.width.into(), height: self.height.into(), mip_offsets }
            .as_bytes()
            .to_vec()
    }

    /// What is stored after the pixels.
    pub(crate) fn trailer(&self) -> Vec<u8> {
        match &self.palette {
            Some(palette) => [&COLOUR_COUNT, palette.as_flattened()].concat(),
            None => vec![],
        }
    }
}
