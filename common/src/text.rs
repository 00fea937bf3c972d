//! Text as people and their editors save it. It stays bytes, since a map's text reaches the BSP unchanged.

use crate::{Error, Result};
use bstr::{BStr, ByteSlice};
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::Path;

/// The largest text file that is read, in bytes.
const MAX_FILE_SIZE: u64 = 512 << 20;

/// DOS editors end a file with it.
const CTRL_Z: u8 = 0x1a;

/// Reads any text file. A byte-order mark is dropped, and UTF-16 that has one becomes UTF-8. A line that a
/// lone CR ends gets LF, and trailing NUL or Ctrl-Z is dropped. Other bytes pass unchanged.
///
/// A known kind of binary file is refused by name. Errors name the file.
pub fn read_text(path: &Path) -> Result<Vec<u8>> {
    let file = File::open(path).map_err(|error| Error::io(path, &error))?;
    let size = file.metadata().map_err(|error| Error::io(path, &error))?.len();
    decode(file, size).map_err(|error| error.in_file(path))
}

/// Like [`read_text`], for a file that need not exist.
pub fn read_optional_text(path: &Path) -> Result<Option<Vec<u8>>> {
    if path.exists() { read_text(path).map(Some) } else { Ok(None) }
}

/// Like [`read_text`], for a file that is in memory.
pub fn decode_text(bytes: &[u8]) -> Result<Vec<u8>> {
    decode(bytes, bytes.len() as u64)
}

fn decode(file: impl Read, size: u64) -> Result<Vec<u8>> {
    let too_large = || Error::limit(format!("the file is over the limit of {} MB", MAX_FILE_SIZE >> 20));
    if size > MAX_FILE_SIZE {
        return Err(too_large());
    }
    // A pipe or a device has no size to go by.
    let mut file = file.take(MAX_FILE_SIZE + 1);
    let mut text = Vec::with_capacity(size as usize + 1);
    let mut decoder = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(&mut file);
    decoder.read_to_end(&mut text).map_err(|error| Error::new(crate::ErrorKind::Io, error.to_string()))?;
    if file.limit() == 0 {
        return Err(too_large());
    }
    if let Some(kind) = other_kind(&text) {
        return Err(Error::malformed(kind));
    }
    while matches!(text.last(), Some(&(0 | CTRL_Z))) {
        text.pop();
    }
    let lone_returns: Vec<_> = text.find_iter("\r").filter(|at| text.get(at + 1) != Some(&b'\n')).collect();
    for at in lone_returns {
        text[at] = b'\n';
    }
    Ok(text)
}

/// Text as characters. Today's editors save UTF-8, and older ones on Windows save Latin-1.
pub fn to_unicode(text: &[u8]) -> Cow<'_, str> {
    str::from_utf8(text).map_or_else(|_| encoding_rs::mem::decode_latin1(text), Cow::Borrowed)
}

/// Whether a name starts with a prefix, in any letter case.
#[inline]
pub fn starts_with(name: &[u8], prefix: &str) -> bool {
    name.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix.as_bytes()))
}

/// The name in a field that is padded with NUL, after which old tools leave rubbish.
pub(crate) fn from_padded(field: &[u8]) -> &BStr {
    field[..field.find_byte(0).unwrap_or(field.len())].as_bstr()
}

/// A field that holds as much of a name as fits.
pub(crate) fn to_padded<const N: usize>(name: &[u8]) -> [u8; N] {
    let (mut field, length) = ([0; N], name.len().min(N));
    field[..length].copy_from_slice(&name[..length]);
    field
}

/// What to say of a file that Git LFS has not fetched, if this is one.
pub(crate) fn lfs_pointer(bytes: &[u8]) -> Option<&'static str> {
    if bytes.starts_with(b"version https://git-lfs") {
        return Some("this is a Git LFS pointer; fetch the file with `git lfs pull`");
    }
    None
}

/// What a file is and what to do, if its first bytes show that it is not the file that was wanted.
pub(crate) fn other_kind(bytes: &[u8]) -> Option<&'static str> {
    Some(match bytes {
        [29 | 30, 0, 0, 0, ..]
        | [b'B', b'S', b'P', b'2', ..]
        | [b'2', b'P', b'S', b'B', ..]
        | [b'I' | b'V' | b'Q', b'B', b'S', b'P', ..] => {
            "this is a compiled BSP; name the source file instead"
        }
        [b'W', b'A', b'D', b'2' | b'3', ..] => "this is a texture WAD; name it in worldspawn's wad key",
        [b'I' | b'P', b'W', b'A', b'D', ..] => "this is a Doom WAD; Quake's textures come in WAD2 or WAD3",
        [b'P', b'A', b'C', b'K', ..] => "this is a PAK archive; add it to the search path",
        [b'P', b'K', 3, 4, ..] | [0x1f, 0x8b, ..] => "this is a compressed archive; unpack it first",
        [_, _, _, _, b'R', b'M', b'F', ..] | [b'J', b'H', b'M', b'F', ..] => {
            "this is an editor's own format; export it as a .map"
        }
        [1..=127, 0, 1..=127, 0, ..] | [0, 1..=127, 0, 1..=127, ..] => {
            "this looks like UTF-16 without a byte-order mark; save it as UTF-8"
        }
        _ => return lfs_pointer(bytes),
    })
}
