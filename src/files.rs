//! Which files a command line means, and reading them.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use brushwork_common::{Bsp, Error, ErrorKind, Result};

use crate::sources;

/// The files of one map. `X`, `X.map` and `X.bsp` all name the same set.
#[derive(Clone, Debug)]
pub(crate) struct Files {
    /// The source, which only qbsp reads.
    pub(crate) map: PathBuf,
    pub(crate) bsp: PathBuf,
}

impl Files {
    /// The files for `qbsp SOURCE [DEST]`, or for `vis SOURCE` and `light SOURCE`.
    pub(crate) fn resolve(source: &Path, destination: Option<&Path>) -> Self {
        let is_folder = |path: &Path| path.to_string_lossy().ends_with(std::path::is_separator);
        let destination = match destination {
            Some(folder) if is_folder(folder) => &folder.join(source.file_name().unwrap_or_default()),
            other => other.unwrap_or(source),
        };
        Self { map: find_map(source), bsp: named(destination, "bsp") }
    }

    /// The file beside the BSP whose name ends in `suffix`, such as `.prt` or `-vis.log`.
    pub(crate) fn beside(&self, suffix: &str) -> PathBuf {
        appended(&self.bsp.with_extension(""), suffix)
    }

    /// Refuses a missing output folder before any time is spent on compiling.
    pub(crate) fn check_output_folder(&self) -> Result<()> {
        let folder = folder_of(&self.bsp);
        if folder.is_dir() {
            return Ok(());
        }
        Err(Error::new(ErrorKind::Io, "the output folder does not exist; create it first").in_file(folder))
    }
}

/// What changes when a file is saved or replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Stamp {
    pub(crate) size: u64,
    pub(crate) modified: std::time::SystemTime,
    inode: u64,
}

impl Stamp {
    /// `None` if there is no such file.
    pub(crate) fn of(path: &Path) -> Option<Self> {
        let metadata = fs::metadata(path).ok()?;
        #[cfg(unix)]
        let inode = std::os::unix::fs::MetadataExt::ino(&metadata);
        #[cfg(not(unix))]
        let inode = 0;
        Some(Self { size: metadata.len(), modified: metadata.modified().ok()?, inode })
    }

    /// Its part of a cache key.
    pub(crate) fn numbers(self) -> (u64, u128, u64) {
        let age = self.modified.duration_since(std::time::UNIX_EPOCH).unwrap_or_default();
        (self.size, age.as_nanos(), self.inode)
    }
}

/// Reads a whole file, which no output may then replace.
pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    read_optional(path)?.ok_or_else(|| no_such_file(path))
}

/// Reads a text file, however it was saved. No output may then replace it.
pub(crate) fn read_text(path: &Path) -> Result<Vec<u8>> {
    read_optional_text(path)?.ok_or_else(|| no_such_file(path))
}

/// Reads a text file, if it exists.
pub(crate) fn read_optional_text(path: &Path) -> Result<Option<Vec<u8>>> {
    sources::protect(path);
    brushwork_common::text::read_optional_text(path)
}

fn no_such_file(path: &Path) -> Error {
    Error::new(ErrorKind::Io, "there is no such file").in_file(path)
}

/// Reads a whole file, if it exists.
pub(crate) fn read_optional(path: &Path) -> Result<Option<Vec<u8>>> {
    sources::protect(path);
    brushwork_common::files::read_optional(path)
}

pub(crate) fn read_bsp(path: &Path) -> Result<Bsp> {
    Bsp::read(&read(path)?).map_err(|error| error.in_file(path))
}

/// Creates a folder and those above it.
pub(crate) fn create_folder(folder: &Path) -> Result<()> {
    let failed =
        |error| Error::new(ErrorKind::Io, format!("cannot create the folder: {error}")).in_file(folder);
    fs::create_dir_all(folder).map_err(failed)
}

/// The folder that holds `path`; never the empty path.
pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// One spelling for all the paths that lead to a name in a folder, whether or not either exists yet.
pub(crate) fn one_spelling(path: &Path) -> PathBuf {
    real_folder(folder_of(path)).join(path.file_name().unwrap_or_default())
}

/// A folder's absolute path, with its links followed. It need not exist, and some of Windows' drives cannot say
/// where a link leads.
pub(crate) fn real_folder(folder: &Path) -> PathBuf {
    let real = fs::canonicalize(folder).or_else(|_| std::path::absolute(folder)).unwrap_or_default();
    // Windows answers `\\?\C:\...`, which other tools do not read. Rust puts it back on a path that is long.
    match real.to_str().and_then(|text| text.strip_prefix(r"\\?\")) {
        Some(plain) if Path::new(plain).is_absolute() => plain.into(),
        _ => real,
    }
}

/// The way from the current folder to an absolute path that has no `..` in it.
pub(crate) fn from_current_folder(path: &Path) -> PathBuf {
    let current = real_folder(Path::new("."));
    let mut way = PathBuf::new();
    for folder in current.ancestors() {
        if let Ok(rest) = path.strip_prefix(folder) {
            way.extend(rest);
            return way;
        }
        way.push("..");
    }
    path.into()
}

pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

fn find_map(source: &Path) -> PathBuf {
    let map = named(source, "map");
    if map.exists() {
        return map;
    }
    // A source that is not called `.map` is still read, so that the error says what kind of file it is.
    let others = [map.with_extension("MAP"), source.to_owned()];
    others.into_iter().find(|other| other.is_file()).unwrap_or(map)
}

/// `path` with the given extension. A dot in a bare name, as in `castle.v2`, is part of the name.
fn named(path: &Path, extension: &str) -> PathBuf {
    if has_extension(path, extension) {
        path.to_owned()
    } else if ["map", "bsp", "prt"].iter().any(|known| has_extension(path, known)) {
        path.with_extension(extension)
    } else {
        appended(path, &format!(".{extension}"))
    }
}

/// `path` with `suffix` added to its name.
pub(crate) fn appended(path: &Path, suffix: &str) -> PathBuf {
    let mut name = OsString::from(path);
    name.push(suffix);
    name.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_names_the_same_files() {
        for source in ["src/castle.v2", "src/castle.v2.map", "src/castle.v2.bsp"] {
            let files = Files::resolve(source.as_ref(), None);
            assert_eq!(files.map, Path::new("src/castle.v2.map"));
            assert_eq!(files.bsp, Path::new("src/castle.v2.bsp"));
            assert_eq!(files.beside("-vis.log"), Path::new("src/castle.v2-vis.log"));
        }
    }

    #[test]
    fn the_destination_names_the_outputs() {
        let files = Files::resolve("src/X.MAP".as_ref(), Some("out/Y".as_ref()));
        assert_eq!(files.map, Path::new("src/X.MAP"));
        assert_eq!(files.beside(".prt"), Path::new("out/Y.prt"));
        assert_eq!(Files::resolve("src/X".as_ref(), Some("out/".as_ref())).bsp, Path::new("out/X.bsp"));
    }
}
