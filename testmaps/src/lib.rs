//! The maps and textures that brushwork is tested with, and a way to write small maps in a test.

mod compile;
mod probe;
mod source;
pub mod textures;

pub use compile::{compile, compile_file, compile_text};
pub use probe::{first_face, texture_seen};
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
