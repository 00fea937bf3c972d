//! How the files that a build reads looked, so that the next one can tell whether they changed.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::SystemTime;

use brushwork_common::files::search;
use serde::{Deserialize, Serialize};

use super::cache::CacheKey;
use crate::files::{self, Stamp};
use crate::outputs::digest_of_file;

/// A file above this size, such as a PAK, is known by its stamp: reading it would take too long.
const LARGEST_HASHED: u64 = 64 << 20;

/// A game has many of these, and little of each is used.
const LARGEST_HASHED_PK3: u64 = 1 << 20;

/// An input as a build found it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Snapshot {
    path: OsString,
    /// `None` if it may have changed while it was read.
    state: Option<CacheKey>,
}

impl Snapshot {
    pub(crate) fn path(&self) -> &Path {
        Path::new(&self.path)
    }
}

/// Looks at each input once in a run, since the maps of a pack share their WADs.
pub(crate) struct Snapshots {
    began: SystemTime,
    taken: Mutex<HashMap<PathBuf, Arc<OnceLock<Option<CacheKey>>>>>,
}

impl Snapshots {
    /// Call it before any input is read.
    pub(crate) fn new() -> Self {
        Self { began: SystemTime::now(), taken: Mutex::default() }
    }

    /// Most files are first heard of after they were read. One that was saved since the run began may
    /// have been read as it was before, so the next run takes it for changed.
    pub(crate) fn of(&self, path: &Path) -> Snapshot {
        let slot =
            self.taken.lock().unwrap_or_else(PoisonError::into_inner).entry(path.into()).or_default().clone();
        let state = *slot.get_or_init(|| {
            let state = state(path, LARGEST_HASHED);
            if self.was_saved_meanwhile(path) { None } else { Some(state) }
        });
        Snapshot { path: path.into(), state }
    }

    pub(crate) fn are_current(&self, earlier: &[Snapshot]) -> bool {
        // All are taken, changed or not, so that they date from before a new build reads them.
        let now: Vec<_> = earlier.iter().map(|earlier| self.of(earlier.path())).collect();
        now == earlier && now.iter().all(|snapshot| snapshot.state.is_some())
    }

    /// Whether a file changed since the run began. A date in the future is a wrong clock, not a change.
    pub(super) fn was_saved_meanwhile(&self, path: &Path) -> bool {
        let saved = search::locate(path).and_then(|file| Stamp::of(&file)).map(|stamp| stamp.modified);
        saved.is_some_and(|saved| (self.began..=SystemTime::now()).contains(&saved))
    }
}

/// What changes with an input, told without reading it.
pub(super) fn quick_state(path: &Path) -> CacheKey {
    state(path, 0)
}

/// Like the compilers, this finds a file in any letter case.
fn state(path: &Path, largest_hashed: u64) -> CacheKey {
    // The only folders that are inputs are those whose scripts or archives are all read.
    if let Ok(entries) = path.read_dir() {
        let paths = entries.flatten().map(|entry| entry.path());
        let is_read =
            |path: &PathBuf| ["shader", "pk3", "pk3dir"].iter().any(|end| files::has_extension(path, end));
        return CacheKey::of(&("folder", paths.filter(is_read).map(OsString::from).collect::<BTreeSet<_>>()));
    }
    let Some(file) = search::locate(path) else { return CacheKey::of(&"absent") };
    let largest_hashed = if files::has_extension(&file, "pk3") {
        largest_hashed.min(LARGEST_HASHED_PK3)
    } else {
        largest_hashed
    };
    match Stamp::of(&file) {
        Some(stamp) if stamp.size > largest_hashed => {
            CacheKey::of(&("stamp", file.as_os_str(), stamp.numbers()))
        }
        _ => CacheKey::of(&("contents", file.as_os_str(), digest_of_file(&file))),
    }
}
