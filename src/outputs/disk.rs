//! Temporary files, renames that can be undone, and links.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use brushwork_common::{Error, ErrorKind};
use tempfile::{NamedTempFile, TempPath};

use crate::files::{appended, folder_of, one_spelling};

/// Holds the ledger and the cache of the folder that it lies in.
const OWN_FOLDER: &str = ".brushwork";
/// A longer chain of links is a loop. Linux stops at the same count.
const MOST_LINKS: usize = 40;
/// One huge write makes Linux find and clear huge pages for its cache, which can take ten times as long.
const WRITE_SIZE: usize = 128 << 10;
/// How long to wait for a file that another program holds open. A virus scanner is done by then.
const PATIENCE: Duration = Duration::from_secs(2);
const PAUSE: Duration = Duration::from_millis(50);

pub(crate) type Digest = blake3::Hash;

/// `None` if no file is there, or it cannot be read.
pub(crate) fn digest_of_file(path: &Path) -> Option<Digest> {
    if !path.is_file() {
        return None;
    }
    Some(blake3::Hasher::new().update_reader(File::open(path).ok()?).ok()?.finalize())
}

/// A finished file under a temporary name beside its target. Dropping it removes it.
pub(super) struct Staged {
    path: TempPath,
    permissions: Option<fs::Permissions>,
}

impl Staged {
    pub(super) fn write(target: &Path, pieces: &[Cow<[u8]>]) -> io::Result<Self> {
        // Opened here so that it gets the usual permissions, not a temporary file's private ones.
        let (file, path) = beside(target, |path| File::create_new(path))?.into_parts();
        let mut out = BufWriter::with_capacity(WRITE_SIZE, &file);
        for chunk in pieces.iter().flat_map(|piece| piece.chunks(WRITE_SIZE)) {
            out.write_all(chunk)?;
        }
        out.flush()?;
        Ok(Self { path, permissions: fs::metadata(target).ok().map(|old| old.permissions()) })
    }

    pub(super) fn sync(&self) -> io::Result<()> {
        match File::options().write(true).open(&self.path)?.sync_data() {
            // Some file systems cannot sync.
            Err(error)
                if matches!(error.kind(), io::ErrorKind::InvalidInput | io::ErrorKind::Unsupported) =>
            {
                Ok(())
            }
            outcome => outcome,
        }
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    fn rename_to(&self, target: &Path) -> io::Result<()> {
        if let Some(permissions) = &self.permissions {
            // Some file systems have no permissions to keep.
            _ = fs::set_permissions(&self.path, permissions.clone());
        }
        rename(&self.path, target)
    }
}

/// Changes to files, which are undone if it is dropped before [`Transaction::finish`].
#[derive(Default)]
pub(super) struct Transaction {
    done: Vec<(PathBuf, Previous)>,
    /// Targets, and where their new contents came from and go back to.
    placed: Vec<(PathBuf, PathBuf)>,
}

/// What stood at a target before it was changed.
enum Previous {
    Nothing,
    Kept(TempPath),
    SetAside(PathBuf),
}

impl Transaction {
    pub(super) fn replace(&mut self, target: &Path, new: &Staged) -> io::Result<()> {
        let previous = if target.exists() { Previous::Kept(keep(target)?) } else { Previous::Nothing };
        new.rename_to(target)?;
        self.done.push((target.into(), previous));
        self.placed.push((target.into(), new.path().into()));
        Ok(())
    }

    pub(super) fn remove(&mut self, target: &Path) -> io::Result<()> {
        if target.is_file() {
            let kept = beside(target, |path| File::create_new(path))?.into_temp_path();
            rename(target, &kept)?;
            self.done.push((target.into(), Previous::Kept(kept)));
        }
        Ok(())
    }

    /// Keeps `target` as `NAME.bak`, or `NAME.2.bak` and so on, unless one of those is a copy already.
    pub(super) fn set_aside(&mut self, target: &Path) -> io::Result<PathBuf> {
        let digest = digest_of_file(target);
        let mut backup = appended(target, ".bak");
        for number in 2.. {
            if fs::symlink_metadata(&backup).is_err() {
                rename(target, &backup)?;
                self.done.push((target.into(), Previous::SetAside(backup.clone())));
                break;
            }
            if digest.is_some() && !backup.is_symlink() && digest_of_file(&backup) == digest {
                break;
            }
            backup = appended(target, &format!(".{number}.bak"));
        }
        Ok(backup)
    }

    pub(super) fn finish(mut self) {
        self.done.clear();
        self.placed.clear();
    }
}

impl Drop for Transaction {
    fn drop(&mut self) {
        for (target, staged) in &self.placed {
            _ = fs::copy(target, staged);
        }
        while let Some((target, previous)) = self.done.pop() {
            match previous {
                Previous::Nothing => _ = fs::remove_file(target),
                Previous::Kept(kept) => _ = rename(&kept, &target),
                Previous::SetAside(backup) => _ = rename(&backup, &target),
            }
        }
    }
}

/// A second name for a file, which keeps it at hand while the first never goes missing.
fn keep(target: &Path) -> io::Result<TempPath> {
    // On Windows a link to a file that is held open could not be deleted again.
    if cfg!(unix)
        && let Ok(link) = beside(target, |link| fs::hard_link(target, link))
    {
        return Ok(link.into_temp_path());
    }
    let copy = beside(target, |path| File::create_new(path))?.into_temp_path();
    patiently(|| fs::copy(target, &copy))?;
    Ok(copy)
}

fn rename(from: &Path, to: &Path) -> io::Result<()> {
    patiently(|| fs::rename(from, to))
}

/// Tries again for a while if another program holds the file open.
fn patiently<T>(attempt: impl Fn() -> io::Result<T>) -> io::Result<T> {
    let started = Instant::now();
    loop {
        match attempt() {
            Err(error) if is_held_open(&error) && started.elapsed() < PATIENCE => std::thread::sleep(PAUSE),
            outcome => return outcome,
        }
    }
}

/// Only Windows lets a reader stop a file from being replaced.
fn is_held_open(error: &io::Error) -> bool {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    const LOCK_VIOLATION: i32 = 33;
    cfg!(windows) && matches!(error.raw_os_error(), Some(ACCESS_DENIED | SHARING_VIOLATION | LOCK_VIOLATION))
}

fn beside<T>(target: &Path, create: impl FnMut(&Path) -> io::Result<T>) -> io::Result<NamedTempFile<T>> {
    tempfile::Builder::new().prefix(".brushwork-").suffix(".tmp").make_in(folder_of(target), create)
}

/// Where the ledger and the cache of `folder` are. It may not exist yet.
pub(crate) fn own_folder(folder: &Path) -> PathBuf {
    folder.join(OWN_FOLDER)
}

/// Creates an [`own_folder`], which Git is told to ignore.
pub(super) fn create_own_folder(own: &Path) -> io::Result<()> {
    if !own.is_dir() {
        fs::create_dir_all(own)?;
        fs::write(own.join(".gitignore"), "*\n")?;
    }
    Ok(())
}

/// Replaces a file in an [`own_folder`]. Its loss costs only time, so it is not synced.
pub(crate) fn replace_own_file(path: &Path, pieces: &[&[u8]]) -> io::Result<()> {
    create_own_folder(folder_of(path))?;
    let pieces: Vec<_> = pieces.iter().map(|&piece| piece.into()).collect();
    Staged::write(path, &pieces)?.rename_to(path)
}

/// A link to an absolute path, in the current folder's [`own_folder`], with a name that any tool can spell.
pub(crate) fn plain_link(target: &Path) -> io::Result<PathBuf> {
    const DIGITS: usize = 16;
    let own = own_folder(Path::new(""));
    let digest = blake3::hash(target.as_os_str().as_encoded_bytes()).to_hex();
    let link = own.join(format!("input-{}", &digest[..DIGITS]));
    if !link.is_symlink() {
        create_own_folder(&own)?;
        #[cfg(unix)]
        std::os::unix::fs::symlink(target, &link)?;
        #[cfg(not(unix))]
        return Err(io::ErrorKind::Unsupported.into());
    }
    Ok(link)
}

/// One spelling for the place that `path` leads to, whether or not a file is there. People link a BSP
/// into the game's folder; the link must survive, and lead to the new file.
pub(crate) fn through_links(path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        let Ok(next) = fs::read_link(&path) else { break };
        path = folder_of(&path).join(next);
    }
    one_spelling(&path)
}

pub(super) fn is_device(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
}

pub(super) fn refusal(path: &Path, reason: &str) -> Error {
    Error::new(ErrorKind::Io, format!("cannot write {}: {reason}", path.display()))
}

pub(super) fn cannot_write(path: &Path, error: &io::Error) -> Error {
    use io::ErrorKind::*;
    match error.kind() {
        _ if is_held_open(error) => refusal(path, "another program has it open, or its folder is read-only"),
        NotFound => refusal(path, "its folder does not exist; create it first"),
        StorageFull | QuotaExceeded => refusal(path, "the disk is full; free some space"),
        PermissionDenied | ReadOnlyFilesystem => refusal(path, "it or its folder is read-only"),
        _ => refusal(path, &error.to_string()),
    }
}
