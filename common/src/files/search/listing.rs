//! What a folder of the game holds, loose or in `.pk3` archives.

use super::{Root, SearchPath, in_any_case};
use crate::files::pk3::Pk3;
use crate::{Error, Result};
use bstr::ByteSlice;
use rustc_hash::FxHashSet;
use std::path::{Path, PathBuf};
use std::sync::PoisonError;

impl SearchPath {
    /// A folder, then its `.pk3` files and `.pk3dir` folders from the last name to the first, as in the engine.
    pub(super) fn roots_with_pk3s(&self, folder: &Path) -> Result<Vec<Root>> {
        let mut roots = vec![];
        for path in self.entries(folder, &["pk3", "pk3dir"])?.into_iter().rev() {
            match self.locate(&path) {
                Some(file) => roots.push(Root::Pk3(Pk3::open(&file)?)),
                None => roots.push(Root::Folder(path)),
            }
        }
        roots.insert(if self.archives_first { roots.len() } else { 0 }, Root::Folder(folder.into()));
        Ok(roots)
    }

    /// The names, in lower case, of a folder's files of one extension, in the order in which they are found.
    pub fn list(&self, folder: &str, extension: &str) -> Result<Vec<String>> {
        let (start, end, mut names) = (format!("{folder}/"), format!(".{extension}"), vec![]);
        for place in 0..self.places.len() {
            for root in self.roots(place)? {
                match root {
                    Root::Folder(root) => {
                        let own = root.join(folder);
                        let files =
                            self.entries(&in_any_case(&own, Path::is_dir).unwrap_or(own), &[extension])?;
                        names.extend(files.iter().map(|file| format!("{start}{}", lower_case_name(file))));
                    }
                    Root::Pk3(pk3) => {
                        let is_listed = |name: &&Vec<u8>| {
                            let file = name.strip_prefix(start.as_bytes());
                            file.is_some_and(|file| file.ends_with_str(&end) && !file.contains(&b'/'))
                        };
                        names.extend(
                            pk3.names().iter().filter(is_listed).map(|name| name.to_str_lossy().into()),
                        );
                    }
                    Root::Pak(_) | Root::Wad(_) => {}
                }
            }
        }
        let mut seen = FxHashSet::default();
        names.retain(|name| seen.insert(name.clone()));
        Ok(names)
    }

    /// The folder counts as consulted, since a new file in it may change results.
    fn entries(&self, folder: &Path, extensions: &[&str]) -> Result<Vec<PathBuf>> {
        self.consulted.lock().unwrap_or_else(PoisonError::into_inner).insert(folder.into());
        entries_of(folder, extensions)
    }
}

/// What a folder holds with any of some extensions, by name in lower case. A missing folder holds nothing.
pub fn entries_of(folder: &Path, extensions: &[&str]) -> Result<Vec<PathBuf>> {
    if !folder.is_dir() {
        return Ok(vec![]);
    }
    let listing = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = listing.map_err(|error| Error::io(folder, &error))?;
    paths.retain(|path| {
        let extension = path.extension().unwrap_or_default();
        // macOS leaves a binary `._name` beside each file that it copies.
        extensions.iter().any(|wanted| extension.eq_ignore_ascii_case(wanted))
            && !lower_case_name(path).starts_with('.')
    });
    paths.sort_by_cached_key(|path| (lower_case_name(path), path.clone()));
    Ok(paths)
}

fn lower_case_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}
