//! What earlier builds of a map left in `.brushwork`, beside its BSP.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use brushwork_common::search;
use serde::{Deserialize, Serialize};

use super::entry::{Key, seal, unseal};
use crate::files;
use crate::outputs;

/// A file above this size, such as a PAK, is known by its size and time: reading it would take too long.
const LARGEST_HASHED: u64 = 64 << 20;

/// This program. Two builds of one version may differ, so the executable's own stamp counts too.
pub(super) fn program_key() -> Key {
    let stamp = std::env::current_exe().ok().and_then(|program| stamp(&program));
    Key::of(&[crate::stage::VERSION.as_bytes(), format!("{stamp:?}").as_bytes()])
}

/// A file's size and time of change, if it exists.
pub(super) fn stamp(path: &Path) -> Option<(u64, SystemTime)> {
    let metadata = fs::metadata(path).ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}

/// Whether a file changed between `time` and now. A date in the future is a wrong clock, not a change.
pub(super) fn saved_since(path: &Path, time: SystemTime) -> bool {
    stamp(path).is_some_and(|(_, saved)| (time..=SystemTime::now()).contains(&saved))
}

/// A file as a build found or left it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Snapshot {
    pub(super) path: PathBuf,
    /// `None` if there was no such file.
    pub(super) digest: Option<String>,
}

impl Snapshot {
    pub(super) fn of_bytes(path: PathBuf, bytes: Option<&[u8]>) -> Self {
        Self { path, digest: bytes.map(|bytes| blake3::hash(bytes).to_string()) }
    }

    /// An output as it is now.
    pub(super) fn of_output(path: &Path) -> Self {
        Self { path: path.to_owned(), digest: digest(path, u64::MAX) }
    }

    /// An input as it is now. Like the compilers, this finds it in any letter case.
    pub(super) fn of_input(path: &Path) -> Self {
        let file = || search::locate(path).and_then(|found| digest(&found, LARGEST_HASHED));
        Self { path: path.to_owned(), digest: shader_listing(path).or_else(file) }
    }

    /// An input that equals no later snapshot.
    pub(super) fn unknown(path: &Path) -> Self {
        Self { path: path.to_owned(), digest: Some(String::new()) }
    }
}

/// The only folders that are inputs are those of shaders, where every `.shader` file counts.
fn shader_listing(folder: &Path) -> Option<String> {
    let paths = folder.read_dir().ok()?.filter_map(|entry| Some(entry.ok()?.path()));
    Some(format!("{:?}", paths.filter(|path| files::has_extension(path, "shader")).collect::<BTreeSet<_>>()))
}

fn digest(path: &Path, largest_hashed: u64) -> Option<String> {
    let stamp = stamp(path)?;
    if stamp.0 > largest_hashed {
        return Some(format!("{stamp:?}"));
    }
    Some(blake3::Hasher::new().update_reader(File::open(path).ok()?).ok()?.finalize().to_string())
}

pub(super) struct Cache {
    folder: PathBuf,
    name: PathBuf,
    /// Whether entries are read. They are always written.
    trusted: bool,
}

impl Cache {
    pub(super) fn beside(bsp: &Path, trusted: bool) -> Self {
        Self {
            folder: outputs::own_folder(files::folder_of(bsp)),
            name: bsp.file_name().unwrap_or_default().into(),
            trusted,
        }
    }

    /// The value and byte strings that were stored as `kind` under `key`.
    pub(super) fn get<T: for<'a> Deserialize<'a>>(&self, kind: &str, key: Key) -> Option<(T, Vec<Vec<u8>>)> {
        if !self.trusted {
            return None;
        }
        let mut parts = unseal(&fs::read(self.path(kind)).ok()?, key)?;
        Some((serde_json::from_slice(&parts.pop()?).ok()?, parts))
    }

    /// Stores an entry if it can. A cache that cannot be written only costs time.
    pub(super) fn put(&self, kind: &str, key: Key, value: &impl Serialize, parts: &[&[u8]]) {
        let Ok(value) = serde_json::to_vec(value) else { return };
        _ = outputs::replace_own_file(&self.path(kind), &seal(&[parts, &[&value]].concat(), key));
    }

    fn path(&self, kind: &str) -> PathBuf {
        self.folder.join(self.name.with_extension(kind))
    }
}
