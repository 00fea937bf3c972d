//! Text files as people and their editors save them.

use super::MAX_FILE_SIZE;
use crate::{Error, Result};
use bstr::ByteSlice;
use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::Path;

/// Reads a text file through [`decode_text`]. Errors name the file.
pub fn read_text(path: &Path) -> Result<Vec<u8>> {
    let io = |error| Error::io(path, &error);
    let too_large = || Error::limit(format!("the file is over the limit of {} MB", MAX_FILE_SIZE >> 20));
    let file = File::open(path).map_err(io)?;
    let size = file.metadata().map_err(io)?.len();
    if size > MAX_FILE_SIZE {
        return Err(too_large().in_file(path));
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    if file.take(MAX_FILE_SIZE + 1).read_to_end(&mut bytes).map_err(io)? as u64 > MAX_FILE_SIZE {
        return Err(too_large().in_file(path));
    }
    match decode_text(&bytes).map_err(|error| error.in_file(path))? {
        Cow::Borrowed(text) if text.len() == bytes.len() => Ok(bytes),
        text => Ok(text.into_owned()),
    }
}

/// Drops a byte-order mark and trailing NUL or Ctrl-Z, turns UTF-16 into UTF-8, and ends lines that
/// a lone CR ends with LF. Other bytes pass unchanged. A known kind of binary file is refused by name.
pub fn decode_text(bytes: &[u8]) -> Result<Cow<'_, [u8]>> {
    if let Some(kind) = other_kind(bytes) {
        return Err(Error::malformed(kind));
    }
    let mut text = match bytes {
        [0xff, 0xfe, rest @ ..] => Cow::Owned(from_utf16(rest, u16::from_le_bytes)),
        [0xfe, 0xff, rest @ ..] => Cow::Owned(from_utf16(rest, u16::from_be_bytes)),
        [1..=127, 0, 1..=127, 0, ..] => Cow::Owned(from_utf16(bytes, u16::from_le_bytes)),
        [0, 1..=127, 0, 1..=127, ..] => Cow::Owned(from_utf16(bytes, u16::from_be_bytes)),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => Cow::Borrowed(rest),
    };
    let end = text.iter().rposition(|c| !matches!(c, 0 | 0x1a)).map_or(0, |last| last + 1);
    match &mut text {
        Cow::Borrowed(text) => *text = &text[..end],
        Cow::Owned(text) => text.truncate(end),
    }
    let lone = |text: &[u8], at: usize| text[at] == b'\r' && text.get(at + 1) != Some(&b'\n');
    if text.find_iter("\r").any(|at| lone(&text, at)) {
        text = (0..text.len()).map(|at| if lone(&text, at) { b'\n' } else { text[at] }).collect();
    }
    Ok(text)
}

fn from_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Vec<u8> {
    let characters = char::decode_utf16(bytes.as_chunks().0.iter().copied().map(unit));
    characters.map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER)).collect::<String>().into_bytes()
}

/// What a file is and what to do, if its first bytes show that it is not the text that was wanted.
pub(crate) fn other_kind(bytes: &[u8]) -> Option<&'static str> {
    Some(match bytes {
        [29 | 30, 0, 0, 0, ..] | [b'B', b'S', b'P', b'2', ..] | [b'2', b'P', b'S', b'B', ..] => {
            "this is a compiled BSP; name the source file instead"
        }
        [b'I' | b'V' | b'Q', b'B', b'S', b'P', ..] => "this is another game's compiled BSP",
        [b'W', b'A', b'D', b'2' | b'3', ..] => "this is a texture WAD; name it in worldspawn's wad key",
        [b'I' | b'P', b'W', b'A', b'D', ..] => "this is a Doom WAD; Quake's textures come in WAD2 or WAD3",
        [b'P', b'A', b'C', b'K', ..] => "this is a PAK archive; name it with -path",
        [b'P', b'K', 3, 4, ..] | [0x1f, 0x8b, ..] => "this is a compressed archive; unpack it first",
        [_, _, _, _, b'R', b'M', b'F', ..] | [b'J', b'H', b'M', b'F', ..] => {
            "this is an editor's own format; export it as a .map"
        }
        _ if bytes.starts_with(b"version https://git-lfs") => {
            "this is a Git LFS pointer; fetch the file with `git lfs pull`"
        }
        _ => return None,
    })
}
