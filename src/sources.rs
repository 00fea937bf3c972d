//! The files that this process has read, which no output may replace.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

/// It belongs to the process, so that reading a file is enough to protect it from every writer.
static PROTECTED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// From now on, no output replaces this file, under any spelling or link.
pub(crate) fn protect(path: &Path) {
    if path.is_file() {
        PROTECTED.lock().unwrap_or_else(PoisonError::into_inner).insert(path.into());
    }
}

/// The protected file that `path` leads to, if any.
pub(crate) fn find(path: &Path) -> Option<PathBuf> {
    let target = identity(path)?;
    let protected = PROTECTED.lock().unwrap_or_else(PoisonError::into_inner);
    protected.iter().find(|source| identity(source).as_ref() == Some(&target)).cloned()
}

/// What all of a file's names share.
#[cfg(unix)]
fn identity(path: &Path) -> Option<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;
    path.metadata().ok().map(|found| (found.dev(), found.ino()))
}

#[cfg(windows)]
fn identity(path: &Path) -> Option<same_file::Handle> {
    same_file::Handle::from_path(path).ok()
}
