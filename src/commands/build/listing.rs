//! The maps that the arguments name.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use brushwork_common::{Error, ErrorKind, Result};

use crate::files::{self, Files};

/// Where TrenchBroom keeps its backups of the maps in the folder above.
const AUTOSAVE: &str = "autosave";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Subfolders {
    Passed,
    Searched,
}

#[derive(Clone, PartialEq)]
pub(crate) struct ListedMap {
    pub(crate) path: PathBuf,
    /// The folder among the arguments that it was found in, unless it was named itself.
    pub(crate) found_in: Option<PathBuf>,
}

pub(crate) fn list_maps(arguments: &[PathBuf], subfolders: Subfolders) -> Result<Vec<ListedMap>> {
    let mut maps = vec![];
    for argument in arguments {
        let map = Files::resolve(argument, None).map;
        // `start` means start.map even beside a folder called start; `start/` means the folder.
        if map.is_file() || !argument.is_dir() {
            maps.push(ListedMap { path: map, found_in: None });
            continue;
        }
        let found = maps_in(argument, subfolders)?;
        if found.is_empty() {
            return Err(Error::new(ErrorKind::Io, "this folder holds no .map file").in_file(argument));
        }
        maps.extend(found.into_iter().map(|path| ListedMap { path, found_in: Some(argument.clone()) }));
    }
    Ok(maps)
}

fn maps_in(top: &Path, subfolders: Subfolders) -> Result<BTreeSet<PathBuf>> {
    let (mut maps, mut waiting, mut visited) =
        (BTreeSet::new(), BTreeSet::from([top.to_owned()]), BTreeSet::new());
    while let Some(folder) = waiting.pop_first() {
        let failed = |error| Error::io(&folder, &error);
        // A link may lead back to a folder above.
        if !visited.insert(files::real_folder(&folder)) {
            continue;
        }
        for entry in folder.read_dir().map_err(failed)? {
            let entry = entry.map_err(failed)?;
            let (name, path) = (entry.file_name(), entry.path());
            if name.as_encoded_bytes().starts_with(b".") {
                continue;
            }
            if files::has_extension(&path, "map") && path.is_file() {
                maps.insert(path.strip_prefix(".").unwrap_or(&path).to_owned());
            } else if subfolders == Subfolders::Searched
                && !name.eq_ignore_ascii_case(AUTOSAVE)
                && path.is_dir()
            {
                waiting.insert(path);
            }
        }
    }
    Ok(maps)
}
