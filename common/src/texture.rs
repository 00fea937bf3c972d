//! A paletted texture with its four mip levels, as WADs and BSPs store it.

use crate::{Error, Result, game};
use bstr::{BString, ByteSlice};

pub(crate) const HEADER: usize = 40;

/// A paletted texture.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Texture {
    /// At most 15 bytes are stored.
    pub name: BString,
    /// Texels across.
    pub width: u32,
    /// Texels down.
    pub height: u32,
    /// Palette indices of the four mip levels, largest first. Empty if only the header is stored.
    pub pixels: Vec<u8>,
}

impl Texture {
    /// A texture from its four mip levels laid end to end, or from no pixels at all.
    pub fn new(name: impl Into<BString>, width: u32, height: u32, pixels: Vec<u8>) -> Self {
        Self { name: name.into(), width, height, pixels }
    }

    /// The rows of mip level 0 to 3, or `None` if it is not stored.
    pub fn mip(&self, level: usize) -> Option<&[u8]> {
        let start = self.mip_start(level);
        self.pixels.get(start..start + self.mip_size(level)).filter(|mip| !mip.is_empty())
    }

    fn mip_start(&self, level: usize) -> usize {
        (0..level).map(|level| self.mip_size(level)).sum()
    }

    fn mip_size(&self, level: usize) -> usize {
        (self.width as usize >> level) * (self.height as usize >> level)
    }

    /// Reads a texture from the start of `bytes`.
    pub fn read(bytes: &[u8]) -> Result<Self> {
        let header =
            bytes.get(..HEADER).ok_or_else(|| Error::malformed("a texture's header is cut short"))?;
        let field = |n: usize| u32::from_le_bytes(header[16..].as_chunks().0[n]);
        let name = &header[..header[..16].find_byte(0).unwrap_or(16)];
        let mut texture = Self::new(name, field(0), field(1), vec![]);
        if texture.width.max(texture.height) > game::MAX_TEXTURE_SIDE {
            let (Self { name, width, height, .. }, most) = (texture, game::MAX_TEXTURE_SIDE);
            return Err(Error::limit(format!("texture {name} is {width} x {height}; the limit is {most}")));
        }
        for level in (0..4).filter(|_| field(2) != 0) {
            let mip =
                bytes.get(field(2 + level) as usize..).and_then(|rest| rest.get(..texture.mip_size(level)));
            let mip =
                mip.ok_or_else(|| Error::malformed(format!("texture {} is cut short", texture.name)))?;
            texture.pixels.extend_from_slice(mip);
        }
        Ok(texture)
    }

    /// Appends the texture's header and pixels.
    pub fn write(&self, out: &mut Vec<u8>) {
        out.extend(self.header());
        out.extend_from_slice(&self.pixels);
    }

    pub(crate) fn header(&self) -> [u8; HEADER] {
        let mut header = [0; HEADER];
        header[..15].iter_mut().zip(self.name.iter()).for_each(|(to, from)| *to = *from);
        let start =
            |level: usize| if self.pixels.is_empty() { 0 } else { (HEADER + self.mip_start(level)) as u32 };
        let fields = [self.width, self.height, start(0), start(1), start(2), start(3)];
        header[16..].copy_from_slice(fields.map(u32::to_le_bytes).as_flattened());
        header
    }
}
