//! The files that no output may replace: those that this process has read, and those that maps are made of.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use brushwork_common::Result;
use bstr::ByteSlice;

use super::disk::through_links;
use super::refusal;

/// It belongs to the process, so that reading a file is enough to protect it from every writer.
static PROTECTED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// How much of a file is read to tell its kind.
const HEAD_SIZE: u64 = 64 << 10;

/// From now on, no output replaces this file, under any spelling or link.
pub(crate) fn protect(path: &Path) {
    if path.is_file() {
        PROTECTED.lock().unwrap_or_else(PoisonError::into_inner).insert(path.into());
    }
}

pub(super) fn check_not_among(path: &Path) -> Result<()> {
    let Some(target) = identity(path) else { return Ok(()) };
    let protected = PROTECTED.lock().unwrap_or_else(PoisonError::into_inner).clone();
    match protected.iter().find(|source| identity(source).as_ref() == Some(&target)) {
        Some(source) => Err(refusal(path, &format!("that would replace the input {}", source.display()))),
        None => Ok(()),
    }
}

/// What all of a file's names share.
#[cfg(unix)]
fn identity(path: &Path) -> Option<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;
    path.metadata().ok().map(|found| (found.dev(), found.ino()))
}

/// What a file's spellings share. Its other hard links keep the old contents when one is renamed over.
#[cfg(not(unix))]
fn identity(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok()
}

/// What maps are made of, and into. A program that reads only a BSP cannot know which files the map
/// used, so it goes by their kind.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Map,
    Bsp,
    Wad,
    Archive,
    /// A picture below a folder called `textures`.
    Texture,
    Settings,
    SideFile,
}

impl Kind {
    /// The kind of the file at `path`, or of one that would have its name.
    pub(super) fn at(path: &Path) -> Option<Self> {
        let target = through_links(path);
        Self::of_contents(&head(&target)).or_else(|| Self::of_name(&target))
    }

    pub(super) fn of_output(bytes: &[u8]) -> Option<Self> {
        if bytes.starts_with(b"\x89PNG") { Some(Self::Texture) } else { Self::of_magic(bytes) }
    }

    fn of_name(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy().to_ascii_lowercase();
        let is_texture = || path.iter().any(|folder| folder.eq_ignore_ascii_case("textures"));
        match name.rsplit_once('.')?.1 {
            "map" => Some(Self::Map),
            "bsp" => Some(Self::Bsp),
            "wad" => Some(Self::Wad),
            "pak" | "pk3" => Some(Self::Archive),
            "png" | "tga" | "jpg" | "jpeg" if is_texture() => Some(Self::Texture),
            "toml" | "rad" | "shader" | "fgd" | "def" => Some(Self::Settings),
            "prt" | "pts" | "lit" | "lux" => Some(Self::SideFile),
            _ if name.ends_with(".texinfo.json") || name.ends_with(".content.json") => Some(Self::SideFile),
            _ => None,
        }
    }

    fn of_contents(head: &[u8]) -> Option<Self> {
        let has_line = |start: &str| head.lines().any(|line| line.trim_ascii().starts_with(start.as_bytes()));
        Self::of_magic(head).or_else(|| (has_line("\"classname\"") && has_line("(")).then_some(Self::Map))
    }

    fn of_magic(head: &[u8]) -> Option<Self> {
        match head.first_chunk()? {
            b"WAD2" | b"WAD3" => Some(Self::Wad),
            b"PACK" => Some(Self::Archive),
            [29 | 30, 0, 0, 0] | b"BSP2" | b"2PSB" | b"IBSP" | b"QBSP" => Some(Self::Bsp),
            _ => None,
        }
    }

    pub(super) fn noun(self) -> &'static str {
        match self {
            Self::Map => "a map",
            Self::Bsp => "a BSP",
            Self::Wad => "a WAD",
            Self::Archive => "a game's archive",
            Self::Texture => "a texture",
            Self::Settings => "a map's settings",
            Self::SideFile => "a BSP's side file",
        }
    }
}

/// The start of a file, or nothing if there is none. A pipe is not opened: that would wait.
pub(super) fn head(path: &Path) -> Vec<u8> {
    let mut head = vec![];
    if path.is_file() {
        _ = File::open(path).and_then(|file| file.take(HEAD_SIZE).read_to_end(&mut head));
    }
    head
}
