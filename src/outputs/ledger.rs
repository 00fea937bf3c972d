//! Which files of a folder are our own: `.brushwork/written` lists each with its digest.
//!
//! A ledger that is missing or damaged lists nothing, and so costs at most a needless `.bak` file.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use super::disk::{Digest, create_own_folder, digest_of_file, own_folder, replace_own_file};
use crate::files::folder_of;

const HEADER: &str = "brushwork written 1\n";

pub(super) fn digest_of(pieces: &[Cow<[u8]>]) -> Digest {
    let mut hasher = blake3::Hasher::new();
    for piece in pieces {
        hasher.update(piece);
    }
    hasher.finalize()
}

/// The ledgers of some folders, which no other run can use until this is dropped.
pub(super) struct Ledgers(BTreeMap<PathBuf, Ledger>);

struct Ledger {
    path: PathBuf,
    /// By file name.
    digests: BTreeMap<String, Digest>,
    changed: bool,
    _lock: Option<File>,
}

impl Ledgers {
    /// Those of the folders that hold `targets`. All runs lock them in one order, so none waits for ever.
    pub(super) fn lock<'a>(targets: impl Iterator<Item = &'a PathBuf>) -> Self {
        let folders: std::collections::BTreeSet<_> = targets.map(|target| folder_of(target)).collect();
        Self(folders.into_iter().map(|folder| (folder.to_owned(), Ledger::lock(folder))).collect())
    }

    /// Whether a file stands at `target` that is neither as we left it nor the same as its replacement.
    pub(super) fn is_foreign(&self, target: &Path, replacement: Option<Digest>) -> bool {
        if !target.is_file() {
            return false;
        }
        let written = self.0.get(folder_of(target)).and_then(|ledger| ledger.digests.get(&name(target)));
        digest_of_file(target).is_none_or(|found| Some(&found) != written && Some(found) != replacement)
    }

    /// Notes what `target` now holds. `None` forgets it.
    pub(super) fn record(&mut self, target: &Path, digest: Option<Digest>) {
        let Some(ledger) = self.0.get_mut(folder_of(target)) else { return };
        let before = match digest {
            Some(digest) => ledger.digests.insert(name(target), digest),
            None => ledger.digests.remove(&name(target)),
        };
        ledger.changed |= before != digest;
    }

    pub(super) fn save(self) {
        for ledger in self.0.values().filter(|ledger| ledger.changed) {
            let mut text = HEADER.to_owned();
            for (name, digest) in &ledger.digests {
                _ = writeln!(text, "{digest} {name}");
            }
            _ = replace_own_file(&ledger.path, &[text.as_bytes()]);
        }
    }
}

impl Ledger {
    fn lock(folder: &Path) -> Self {
        let own = own_folder(folder);
        let lock = create_own_folder(&own)
            .and_then(|()| File::options().create(true).read(true).append(true).open(own.join("lock")))
            .and_then(|file| file.lock().map(|()| file));
        let path = own.join("written");
        let text = fs::read_to_string(&path).unwrap_or_default();
        let lines = text.strip_prefix(HEADER).unwrap_or_default().lines();
        let entry = |line: &str| {
            let (digest, name) = line.split_once(' ')?;
            Some((name.to_owned(), digest.parse().ok()?))
        };
        Self { path, digests: lines.filter_map(entry).collect(), changed: false, _lock: lock.ok() }
    }
}

/// A file's name on one line of ASCII.
fn name(target: &Path) -> String {
    target.file_name().unwrap_or_default().as_encoded_bytes().escape_ascii().to_string()
}
