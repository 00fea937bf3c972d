//! What earlier builds of a map left in `.brushwork`, beside its BSP, or in memory.
//!
//! A file is a line that names its version, a checksum of the rest, the key, and the value, mostly in postcard's
//! format. One with another version, of another program or with any damage does not open.

use std::collections::{BTreeSet, HashMap};
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::files::{self, Stamp};
use crate::outputs::{self, Digest};

const HEADER: &[u8] = b"brushwork cache 3\n";
/// How the header of every version starts.
const MARK: &[u8] = b"brushwork cache ";
const VALUE_START: usize = HEADER.len() + 2 * blake3::OUT_LEN;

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
        /// Files are written while the build goes on, and dropping the cache waits for them.
        writers: Mutex<Vec<JoinHandle<()>>>,
    },
    Memory(Mutex<HashMap<String, Entry>>),
}

/// A value that is known to be whole.
#[derive(Clone)]
pub(crate) struct Entry {
    key: CacheKey,
    bytes: Arc<Vec<u8>>,
    /// Where the value starts in `bytes`.
    start: usize,
}

impl Entry {
    /// `None` if it was stored under another key.
    pub(super) fn value(&self, key: CacheKey) -> Option<&[u8]> {
        if key == self.key { Some(&self.bytes[self.start..]) } else { None }
    }
}

impl Cache {
    pub(crate) fn beside(bsp: &Path, trusted: bool) -> Self {
        let folder = outputs::own_folder(files::folder_of(bsp));
        Self::Files {
            pattern: folder.join(bsp.file_name().unwrap_or_default()),
            trusted,
            writers: Mutex::default(),
        }
    }

    pub(super) fn in_memory() -> Self {
        Self::Memory(Mutex::default())
    }

    /// The value that was stored as `kind` under `key`.
    pub(crate) fn get<T: DeserializeOwned>(&self, kind: &str, key: CacheKey) -> Option<T> {
        postcard::from_bytes(self.open(kind)?.value(key)?).ok()
    }

    /// Stores an entry if it can. A cache that cannot be written only costs time.
    pub(crate) fn put(&self, kind: &str, key: CacheKey, value: &impl Serialize) {
        if let Ok(value) = postcard::to_stdvec(value) {
            self.write(kind, key, || value);
        }
    }

    /// The entry of a kind, whatever its key.
    pub(super) fn open(&self, kind: &str) -> Option<Entry> {
        match self {
            Self::Files { trusted: false, .. } => None,
            Self::Files { pattern, .. } => {
                let path = pattern.with_extension(kind);
                if !fs::metadata(&path).is_ok_and(|file| file.is_file() && file.len() <= LARGEST_ENTRY) {
                    return None;
                }
                unseal(fs::read(path).ok()?)
            }
            Self::Memory(entries) => lock(entries).get(kind).cloned(),
        }
    }

    /// [`Self::put`] for a value that has a format of its own.
    pub(super) fn write(&self, kind: &str, key: CacheKey, value: impl FnOnce() -> Vec<u8> + Send + 'static) {
        match self {
            Self::Files { pattern, writers, .. } => {
                let path = pattern.with_extension(kind);
                let work: Box<dyn FnOnce() + Send> = Box::new(move || write_file(&path, key, &value()));
                lock(writers).extend(thread::Builder::new().spawn(work));
            }
            Self::Memory(entries) => {
                lock(entries).insert(kind.into(), Entry { key, bytes: Arc::new(value()), start: 0 });
            }
        }
    }
}

impl Drop for Cache {
    fn drop(&mut self) {
        if let Self::Files { writers, .. } = self {
            for writer in lock(writers).drain(..) {
                _ = writer.join();
            }
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn write_file(path: &Path, key: CacheKey, value: &[u8]) {
    // A rename over a file makes Linux send the new one to the disk at once, and the outputs would wait behind it.
    _ = fs::remove_file(path);
    if (VALUE_START + value.len()) as u64 <= LARGEST_ENTRY {
        _ = outputs::replace_own_file(path, &[&seal(value, key), value]);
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
    [HEADER, checksum(value, key).as_bytes(), key.as_bytes()].concat()
}

fn unseal(file: Vec<u8>) -> Option<Entry> {
    let (stored_checksum, rest) = file.strip_prefix(HEADER)?.split_first_chunk()?;
    let (&key, value) = rest.split_first_chunk()?;
    let key = CacheKey(key.into());
    if stored_checksum != checksum(value, key).as_bytes() {
        return None;
    }
    Some(Entry { key, bytes: Arc::new(file), start: VALUE_START })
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
        let opened = unseal(entry.clone()).unwrap();
        assert_eq!(opened.value(key).unwrap(), b"value");
        assert_eq!(opened.value(CacheKey::of(&["a", "bc"])), None);
        for at in 0..entry.len() {
            let mut flipped = entry.clone();
            flipped[at] ^= 3;
            assert!(unseal(flipped).is_none(), "byte {at} changed");
            assert!(unseal(entry[..at].to_vec()).is_none(), "cut at {at}");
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
