//! What earlier builds of a map left in `.brushwork`, beside its BSP.
//!
//! An entry is a line that names its version, the digest of its key and value, and the value in postcard's
//! format. One with another version, another key or any damage does not open.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::files::{self, Stamp};
use crate::outputs::{self, Digest};

const HEADER: &[u8] = b"brushwork cache 2\n";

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
}

pub(crate) struct Cache {
    /// Where an entry would be if its kind were `bsp`.
    pattern: PathBuf,
    /// Whether entries are read. They are always written.
    trusted: bool,
}

impl Cache {
    pub(crate) fn beside(bsp: &Path, trusted: bool) -> Self {
        let folder = outputs::own_folder(files::folder_of(bsp));
        Self { pattern: folder.join(bsp.file_name().unwrap_or_default()), trusted }
    }

    /// The value that was stored as `kind` under `key`.
    pub(crate) fn get<T: DeserializeOwned>(&self, kind: &str, key: CacheKey) -> Option<T> {
        let path = self.pattern.with_extension(kind);
        if !self.trusted || !path.is_file() {
            return None;
        }
        postcard::from_bytes(unseal(&fs::read(path).ok()?, key)?).ok()
    }

    /// Stores an entry if it can. A cache that cannot be written only costs time.
    pub(crate) fn put(&self, kind: &str, key: CacheKey, value: &impl Serialize) {
        if let Ok(value) = postcard::to_stdvec(value) {
            _ = outputs::replace_own_file(&self.pattern.with_extension(kind), &seal(&value, key));
        }
    }
}

fn seal(value: &[u8], key: CacheKey) -> Vec<u8> {
    [HEADER, checksum(value, key).as_bytes(), value].concat()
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
        let entry = seal(b"value", key);
        assert_eq!(unseal(&entry, key).unwrap(), b"value");
        assert_eq!(unseal(&entry, CacheKey::of(&["a", "bc"])), None);
        for at in 0..entry.len() {
            let mut flipped = entry.clone();
            flipped[at] ^= 3;
            assert_eq!(unseal(&flipped, key), None, "byte {at} changed");
            assert_eq!(unseal(&entry[..at], key), None, "cut at {at}");
        }
    }
}
