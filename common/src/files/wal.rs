//! Quake II's textures: `NAME.wal`, with what `NAME.wal_json` and a loose picture add or replace.

use crate::files::search::SearchPath;
use crate::game::palette::{self, Palette};
use crate::text::from_padded;
use crate::texture::{MAX_SIDE, MIP_LEVELS};
use crate::{Error, Result, Texture};
use bstr::BString;
use serde::Deserialize;
use serde_json::Value;
use zerocopy::little_endian::{I32, U32};
use zerocopy::{FromBytes, Immutable, KnownLayout, Unaligned};

/// The names of the contents' bits in a `.wal_json`, from the lowest.
#[rustfmt::skip]
const CONTENTS_NAMES: [&str; 30] = [
    "solid", "window", "aux", "lava", "slime", "water", "mist", "", "", "", "", "", "", "no_waterjump",
    "projectileclip", "areaportal", "playerclip", "monsterclip", "current_0", "current_90", "current_180",
    "current_270", "current_up", "current_down", "origin", "monster", "deadmonster", "detail", "translucent",
    "ladder",
];

/// The same for the surface flags.
#[rustfmt::skip]
const FLAG_NAMES: [&str; 26] = [
    "light", "slick", "sky", "warp", "trans33", "trans66", "flowing", "nodraw", "hint", "skip", "", "", "", "",
    "", "", "", "", "", "", "", "", "", "", "", "alphatest",
];

/// The byte that comes before the palette at the end of a PCX picture.
const PCX_PALETTE_MARK: u8 = 12;

#[derive(FromBytes, KnownLayout, Immutable, Unaligned)]
#[repr(C)]
struct WalHeader {
    name: [u8; 32],
    width: U32,
    height: U32,
    mip_offsets: [U32; MIP_LEVELS],
    next_frame: [u8; 32],
    flags: U32,
    contents: U32,
    value: I32,
}

/// A Quake II texture, with what it gives to a face that says nothing itself.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Wal {
    /// Its size as maps measure it, and its pixels if it has any.
    pub texture: Texture,
    /// Surface flags.
    pub flags: u32,
    /// Contents.
    pub contents: u32,
    /// Its light, or its phong group.
    pub value: i32,
    /// The name of the next frame. Empty for none.
    pub next_frame: BString,
}

#[derive(Deserialize)]
struct WalJson {
    contents: Option<Value>,
    flags: Option<Value>,
    value: Option<i32>,
    animation: Option<String>,
    width: Option<u32>,
    height: Option<u32>,
    color: Option<[u8; 3]>,
}

impl Wal {
    /// Reads a `.wal` file, which holds no palette.
    pub fn read(bytes: &[u8]) -> Result<Self> {
        if let Some(message) = crate::text::lfs_pointer(bytes) {
            return Err(Error::malformed(message));
        }
        let cut_short = || Error::malformed("the texture is cut short");
        let (header, _) = WalHeader::ref_from_prefix(bytes).map_err(|_| cut_short())?;
        let (width, height) = (header.width.get(), header.height.get());
        check_size(width, height)?;
        let mut texture = Texture::new(from_padded(&header.name), width, height, vec![]);
        for (level, offset) in header.mip_offsets.iter().enumerate() {
            let mip = bytes.get(offset.get() as usize..).and_then(|rest| rest.get(..texture.mip_size(level)));
            texture.pixels.extend_from_slice(mip.ok_or_else(cut_short)?);
        }
        Ok(Self {
            texture,
            flags: header.flags.get(),
            contents: header.contents.get(),
            value: header.value.get(),
            next_frame: from_padded(&header.next_frame).into(),
        })
    }

    /// Takes over what the text of a `.wal_json` file says.
    pub fn amend(&mut self, text: &[u8]) -> Result<()> {
        let json: WalJson = serde_json::from_reader(json_comments::StripComments::new(text))
            .map_err(|error| Error::malformed(error.to_string()))?;
        if let Some(contents) = &json.contents {
            self.contents = bits(contents, &CONTENTS_NAMES)?;
        }
        if let Some(flags) = &json.flags {
            self.flags = bits(flags, &FLAG_NAMES)?;
        }
        if let Some(name) = json.animation {
            self.next_frame = name.into();
        }
        self.value = json.value.unwrap_or(self.value);
        self.texture.colour = json.color;
        if json.width.is_some() || json.height.is_some() {
            let width = json.width.unwrap_or(self.texture.width);
            let height = json.height.unwrap_or(self.texture.height);
            check_size(width, height)?;
            self.texture = resized(&self.texture, width, height);
        }
        Ok(())
    }
}

fn check_size(width: u32, height: u32) -> Result<()> {
    if width.min(height) == 0 || width.max(height) > MAX_SIDE {
        return Err(Error::limit(format!(
            "the texture is {width} x {height}; a side is from 1 to {MAX_SIDE}"
        )));
    }
    Ok(())
}

/// A name, a number, or a list of those.
fn bits(value: &Value, names: &[&str]) -> Result<u32> {
    let number = match value {
        Value::Array(all) => return all.iter().try_fold(0, |sum, one| Ok(sum | bits(one, names)?)),
        Value::String(text) => {
            let bit = names.iter().position(|name| !name.is_empty() && name.eq_ignore_ascii_case(text));
            bit.map(|bit| 1 << bit).or(text.parse().ok())
        }
        _ => value.as_i64(),
    };
    number
        .map(|bits| bits as u32)
        .ok_or_else(|| Error::malformed(format!("{value} is no flag's name or number")))
}

/// The same picture at another size, by its nearest pixels.
fn resized(texture: &Texture, width: u32, height: u32) -> Texture {
    let mut pixels = vec![];
    if let Some(old) = texture.mip(0) {
        for level in 0..MIP_LEVELS {
            for y in 0..height >> level {
                let row = (y << level) * texture.height / height * texture.width;
                pixels.extend(
                    (0..width >> level).map(|x| old[(row + (x << level) * texture.width / width) as usize]),
                );
            }
        }
    }
    Texture {
        name: texture.name.clone(),
        width,
        height,
        pixels,
        palette: texture.palette.clone(),
        colour: texture.colour,
    }
}

/// The palette at the end of a PCX picture.
pub fn pcx_palette(bytes: &[u8]) -> Result<Box<Palette>> {
    match Palette::read_from_suffix(bytes) {
        Ok(([.., PCX_PALETTE_MARK], palette)) => Ok(Box::new(palette)),
        _ => Err(Error::malformed("the picture does not end with a palette of 256 colours")),
    }
}

impl SearchPath {
    /// The Quake II texture of a name such as `e1u1/floor1_3`, or `None` if no file of any kind has that name.
    /// A loose picture serves where there is no `.wal`.
    pub fn wal(&self, name: &[u8]) -> Result<Option<Wal>> {
        let file = |end: &str| self.read(&[b"textures/", name, end.as_bytes()].concat());
        let mut found = None;
        if let Some((path, bytes)) = file(".wal")? {
            found = Some(Wal::read(&bytes).map_err(|error| error.in_file(path))?);
        } else if let Some(picture) = self.picture(name)? {
            let opaque = &self.wal_palette()?[..palette::TRANSPARENT.into()];
            let texture = Texture::in_colours(name.into(), &picture, opaque, true);
            found = Some(Wal { texture, ..Wal::default() });
        }
        if let Some((path, bytes)) = file(".wal_json")? {
            let amended =
                crate::text::decode_text(&bytes).and_then(|text| found.get_or_insert_default().amend(&text));
            amended.map_err(|error| error.in_file(path))?;
        }
        if let Some(wal) = &mut found {
            wal.texture.name = name.into();
            wal.texture.palette = Some(Box::new(*self.wal_palette()?));
        }
        Ok(found)
    }

    /// That of `pics/colormap.pcx`, or else the game's own.
    fn wal_palette(&self) -> Result<&Palette> {
        let read = || match self.read(b"pics/colormap.pcx")? {
            Some((path, bytes)) => pcx_palette(&bytes).map_err(|error| error.in_file(path)),
            None => Ok(Box::new(palette::QUAKE_2)),
        };
        self.palette.get_or_init(read).as_deref().map_err(Error::clone)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// 16 x 8 texels that count up from 0 in each mip level.
    fn file() -> Vec<u8> {
        let mut bytes = vec![0; 32];
        bytes.extend([16_u32, 8, 100, 100, 100, 100].iter().flat_map(|number| number.to_le_bytes()));
        bytes.extend(crate::text::to_padded::<32>(b"e1u1/next"));
        bytes.extend([8_u32, 32, 150].iter().flat_map(|number| number.to_le_bytes()));
        bytes.extend(0..128);
        bytes
    }

    #[test]
    fn a_header_gives_a_face_its_defaults() {
        let wal = Wal::read(&file()).unwrap();
        assert_eq!((wal.flags, wal.contents, wal.value), (8, 32, 150));
        assert_eq!(wal.next_frame, "e1u1/next");
        assert_eq!(wal.texture.mip(3), Some(&[0, 1][..]));
        assert!((0..file().len()).all(|length| Wal::read(&file()[..length]).is_err()));
    }

    #[test]
    fn json_replaces_only_what_it_names() {
        let mut wal = Wal::read(&file()).unwrap();
        wal.amend(b"{ // A comment\n\"flags\": [\"SKY\", 16], \"width\": 8 }").unwrap();
        assert_eq!((wal.flags, wal.contents, wal.value), (20, 32, 150));
        assert_eq!(wal.texture.mip(0).unwrap()[..9], [0, 2, 4, 6, 8, 10, 12, 14, 16]);
        assert!(wal.amend(b"{\"contents\": \"wter\"}").unwrap_err().to_string().contains("wter"));
    }
}
