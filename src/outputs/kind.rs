//! What a file is, by its first bytes or its name.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use bstr::ByteSlice;

use super::disk::through_links;

/// How much of a file is read to tell its kind.
const HEAD_SIZE: u64 = 64 << 10;

/// What maps are made of, and into. A program that reads only a BSP cannot know which files the map
/// used, so it goes by their kind.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum FileKind {
    Map,
    Bsp,
    Wad,
    Archive,
    /// A picture below a folder called `textures`.
    Texture,
    Settings,
    SideFile,
}

impl FileKind {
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
            "prt" | "pts" | "lin" | "srf" | "lit" | "lux" => Some(Self::SideFile),
            _ if [".texinfo.json", ".content.json", ".leak.json"].iter().any(|end| name.ends_with(end)) => {
                Some(Self::SideFile)
            }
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
