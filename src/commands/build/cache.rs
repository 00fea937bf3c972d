//! What earlier builds of a map left in `.brushwork`, beside its BSP, or in memory.
//!
//! A file is a line that names its version, the digest of its key and value, and the value, mostly in
//! postcard's format. One with another version, another key or any damage does not open.

use std::collections::{BTreeSet, HashMap};
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, PoisonError};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::files::{self, Stamp};
use crate::outputs::{self, Digest};

const HEADER: &[u8] = b"brushwork cache 3\n";
/// How the header of every version starts.
const MARK: &[u8] = b"brushwork cache ";
const VALUE_START: usize = HEADER.len() + blake3::OUT_LEN;

/// A larger entry is neither written nor read.
const LARGEST_ENTRY: u64 = 512 << 20;
/// A build leaves no more than this in a folder's cache.
const LARGEST_FOLDER: u64 = 2 << 30;

/// Two builds of one version may differ, so the executable's own stamp counts too.
static PROGRAM: LazyLock<CacheKey> = LazyLock::new(|| {
    let stamp = std::env::current_exe().ok().and_then(|program| Stamp::of(&program));
    CacheKey::of(&(crate::record::VERSION, stamp.map(Stamp::numbers)))
});

/// The digest of all that a result depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct CacheKey(Digest);

impl CacheKey {
    /// Paths go in as `OsStr`, since serde refuses a `Path` that is not Unicode.
    pub(crate) fn of(value: &impl Serialize) -> Self {
        Self(blake3::hash(&postcard::to_stdvec(value).expect("keys are made of numbers, lists and text")))
    }

    pub(crate) fn as_bytes(&self) -> &[u8] {
        self.0.as_bytes()
    }
}

/// Holds one entry of each kind.
pub(crate) enum Cache {
    Files {
        /// Where an entry would be if its kind were `bsp`.
        pattern: PathBuf,
        /// Whether entries are read. They are always written.
        trusted: bool,
    },
    Memory(Mutex<HashMap<String, (CacheKey, Vec<u8>)>>),
}

impl Cache {
    pub(crate) fn beside(bsp: &Path, trusted: bool) -> Self {
        let folder = outputs::own_folder(files::folder_of(bsp));
        Self::Files { pattern: folder.join(bsp.file_name().unwrap_or_default()), trusted }
    }

    /// The value that was stored as `kind` under `key`.
    pub(crate) fn get<T: DeserializeOwned>(&self, kind: &str, key: CacheKey) -> Option<T> {
        self.read(kind, key, |value| postcard::from_bytes(value).ok())
    }

    /// Stores an entry if it can. A cache that cannot be written only costs time.
    pub(crate) fn put(&self, kind: &str, key: CacheKey, value: &impl Serialize) {
        if let Ok(value) = postcard::to_stdvec(value) {
            self.write(kind, key, value);
        }
    }

    /// [`Self::get`] for a value that has a format of its own.
    pub(super) fn read<T>(
        &self,
        kind: &str,
        key: CacheKey,
        unpack: impl FnOnce(&[u8]) -> Option<T>,
    ) -> Option<T> {
        match self {
            Self::Files { trusted: false, .. } => None,
            Self::Files { pattern, .. } => {
                let path = pattern.with_extension(kind);
                if !fs::metadata(&path).is_ok_and(|file| file.is_file() && file.len() <= LARGEST_ENTRY) {
                    return None;
                }
                unpack(unseal(&fs::read(path).ok()?, key)?)
            }
            Self::Memory(entries) => {
                let entries = entries.lock().unwrap_or_else(PoisonError::into_inner);
                let (_, value) = entries.get(kind).filter(|(stored_key, _)| *stored_key == key)?;
                unpack(value)
            }
        }
    }

    /// [`Self::put`] for a value that has a format of its own.
    pub(super) fn write(&self, kind: &str, key: CacheKey, value: Vec<u8>) {
        match self {
            Self::Files { .. } if (VALUE_START + value.len()) as u64 > LARGEST_ENTRY => {}
            Self::Files { pattern, .. } => {
                _ = outputs::replace_own_file(&pattern.with_extension(kind), &[&seal(&value, key), &value]);
            }
            Self::Memory(entries) => {
                entries.lock().unwrap_or_else(PoisonError::into_inner).insert(kind.into(), (key, value));
            }
        }
    }
}

/// Holds the caches beside some BSPs to their limit.
pub(crate) fn trim_beside<'a>(bsps: impl IntoIterator<Item = &'a Path>) {
    let folders: BTreeSet<_> = bsps.into_iter().map(files::folder_of).collect();
    for folder in folders {
        trim(&outputs::own_folder(folder), LARGEST_FOLDER);
    }
}

/// Deletes entries, the oldest first, until a folder's files take no more than `limit` bytes. What a killed build
/// left half written goes the same way.
fn trim(folder: &Path, limit: u64) {
    let paths = folder.read_dir().into_iter().flatten().flatten();
    let paths =
        paths.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file())).map(|entry| entry.path());
    let mut files: Vec<_> = paths.filter_map(|path| Some((Stamp::of(&path)?, path))).collect();
    files.sort_by_key(|(stamp, _)| stamp.modified);
    let mut total: u64 = files.iter().map(|(stamp, _)| stamp.size).sum();
    for (stamp, path) in files {
        if total > limit && is_entry(&path) && fs::remove_file(path).is_ok() {
            total -= stamp.size;
        }
    }
}

fn is_entry(path: &Path) -> bool {
    let mut start = [0; MARK.len()];
    File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == MARK
}

/// What goes before a value in its file.
fn seal(value: &[u8], key: CacheKey) -> Vec<u8> {
    [HEADER, checksum(value, key).as_bytes()].concat()
}

fn unseal(entry: &[u8], key: CacheKey) -> Option<&[u8]> {
    let (stored, value) = entry.strip_prefix(HEADER)?.split_at_checked(blake3::OUT_LEN)?;
    if stored == checksum(value, key).as_bytes() { Some(value) } else { None }
}

fn checksum(value: &[u8], key: CacheKey) -> Digest {
    blake3::keyed_hash(CacheKey::of(&(*PROGRAM, key)).0.as_bytes(), value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_opens_only_whole_and_with_its_key() {
        let key = CacheKey::of(&["ab", "c"]);
        let entry = [&seal(b"value", key)[..], b"value"].concat();
        assert_eq!(unseal(&entry, key).unwrap(), b"value");
        assert_eq!(unseal(&entry, CacheKey::of(&["a", "bc"])), None);
        for at in 0..entry.len() {
            let mut flipped = entry.clone();
            flipped[at] ^= 3;
            assert_eq!(unseal(&flipped, key), None, "byte {at} changed");
            assert_eq!(unseal(&entry[..at], key), None, "cut at {at}");
        }
    }

    #[test]
    fn the_oldest_entries_go_first_and_other_files_stay() {
        let folder = tempfile::tempdir().unwrap();
        let entry = [HEADER, &[0; 1000]].concat();
        let files =
            [("ledger", &[b'x'; 1000][..]), ("c.light", &entry), ("a.vis", &entry), ("b.direct", &entry)];
        for (age, (name, bytes)) in (0..).zip(files) {
            let path = folder.path().join(name);
            fs::write(&path, bytes).unwrap();
            let date = std::time::UNIX_EPOCH + std::time::Duration::from_secs(1_000_000_000 + 10 * age);
            File::options().write(true).open(path).unwrap().set_modified(date).unwrap();
        }
        let left = |limit| {
            trim(folder.path(), limit);
            files.map(|(name, _)| folder.path().join(name).exists())
        };
        assert_eq!(left(5000), [true; 4]);
        assert_eq!(left(4000), [true, false, true, true]);
        assert_eq!(left(0), [true, false, false, false]);
    }
}
