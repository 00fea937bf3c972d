//! Tells the paths of a mapper's disk from those within the game, in an entity's values.

use crate::text::starts_with;
use bstr::{BString, ByteSlice};

/// Keys that editors and compilers fill with paths. No game reads their folders.
const PATH_KEYS: [&str; 6] = ["wad", "_wad", "_external_map", "_tb_def", "_tb_textures", "_tb_mod"];

/// How paths start that are a user's own, however short they are.
const PRIVATE_ROOTS: [&str; 8] =
    ["/home/", "/Users/", "/root/", "/tmp/", "~/", "file:", "$HOME", "%USERPROFILE%"];

/// The game's own folders, which some mappers write with a slash before them.
const GAME_ROOTS: [&str; 8] =
    ["/progs/", "/sound/", "/maps/", "/gfx/", "/env/", "/music/", "/models/", "/textures/"];

/// What may stand before a path within other text.
const BEFORE_A_PATH: &[u8] = b" \t\n=:('\"";

/// A value whose private paths, parted by semicolons, are cut down to the names of their files.
pub(crate) fn without_folders(key: &[u8], value: &[u8]) -> BString {
    let holds_paths = PATH_KEYS.iter().any(|known| key.eq_ignore_ascii_case(known.as_bytes()));
    let cut = |part: &[u8]| {
        if holds_paths {
            return file_name(part).to_vec();
        }
        let is_start =
            |&at: &usize| (at == 0 || BEFORE_A_PATH.contains(&part[at - 1])) && is_private(key, &part[at..]);
        let Some(start) = (0..part.len()).find(is_start) else { return part.to_vec() };
        // Without an extension, the last name is a folder's too.
        let name = file_name(&part[start..]);
        [&part[..start], if name.contains(&b'.') { name } else { b"" }].concat()
    };
    bstr::join(";", value.split_str(";").map(cut)).into()
}

/// Whether some text starts with a path of the mapper's disk.
fn is_private(key: &[u8], text: &[u8]) -> bool {
    let word = || text.split(u8::is_ascii_whitespace).next().unwrap_or_default();
    let slashes = || word().iter().filter(|letter| b"\\/".contains(letter)).count();
    if PRIVATE_ROOTS.iter().any(|root| starts_with(text, root)) {
        return true;
    }
    match text {
        // In a message, `\n` is a line break.
        [drive, b':', b'\\', b'n', ..] => drive.is_ascii_alphabetic() && has_extension(text),
        [drive, b':', b'\\' | b'/', ..] => drive.is_ascii_alphabetic(),
        [b'\\', b'\\', host, ..] => host.is_ascii_alphanumeric() && slashes() > 2,
        // With one folder it may be a sound of the game's.
        [b'/', first, ..] if first.is_ascii_alphanumeric() => {
            slashes() > 2 && !GAME_ROOTS.iter().any(|root| starts_with(text, root))
        }
        // The game's code never sees a key that starts with `_`, so there it cannot lead to a game's file.
        [b'.', b'.', b'\\' | b'/', ..] => key.starts_with(b"_"),
        _ => false,
    }
}

fn has_extension(text: &[u8]) -> bool {
    text.rsplit_once_str(".")
        .is_some_and(|(_, end)| !end.is_empty() && end.iter().all(u8::is_ascii_alphanumeric))
}

fn file_name(path: &[u8]) -> &[u8] {
    &path[path.rfind_byteset(b"\\/").map_or(0, |slash| slash + 1)..]
}
