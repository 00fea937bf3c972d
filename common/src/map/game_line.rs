//! The `// Game:` comment that TrenchBroom starts a map with.

use crate::Game;
use crate::text::decode_text;
use bstr::ByteSlice;
use std::fs::File;
use std::io::Read;
use std::path::Path;

/// How much of a file is read: room for a licence above the line.
const HEAD_BYTES: u64 = 4096;

/// The game that the comments at the top of a map name, if it can be read and that game is known.
pub fn game_named_in(map: &Path) -> Option<&'static Game> {
    // What is read from a pipe would be lost to the compiler.
    if !map.is_file() {
        return None;
    }
    let mut head = vec![];
    File::open(map).ok()?.take(HEAD_BYTES).read_to_end(&mut head).ok()?;
    let text = decode_text(&head).ok()?;
    let lines = text.lines().map(<[u8]>::trim_ascii).filter(|line| !line.is_empty());
    let mut comments = lines.map_while(|line| line.strip_prefix(b"//"));
    let name = comments.find_map(|comment| comment.trim_ascii().strip_prefix(b"Game:"))?;
    Game::named(name.to_str().ok()?)
}
