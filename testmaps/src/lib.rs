//! The maps and textures that brushwork is tested with, and a way to write small maps in a test.

mod compile;
mod probe;
mod scratch_game;
mod source;
pub mod textures;

pub use compile::{compile, compile_file, compile_text};
pub use probe::{first_face, texture_seen};
pub use scratch_game::ScratchGame;
pub use source::{Brush, Source};

use std::path::{Path, PathBuf};

/// The file of a committed map, such as `demo` or `geometry/hint`.
pub fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("{name}.map"))
}

/// The WAD that holds [`textures::all`].
pub fn wad() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("textures.wad")
}

/// Every file of the Quake III demo, by its path in the game's folder: `maps/demo.map` and all that it uses.
pub fn quake3_game() -> Vec<(String, Vec<u8>)> {
    let game = wad().with_file_name("quake3");
    let written = ["maps/demo.map", "scripts/shaderlist.txt", "scripts/common.shader", "scripts/demo.shader"];
    let read = |name: &str| (name.to_owned(), std::fs::read(game.join(name)).expect("it is committed"));
    let painted = textures::quake3::files().into_iter();
    painted.map(|(path, bytes)| (path.replacen("quake3/", "", 1), bytes)).chain(written.map(read)).collect()
}
