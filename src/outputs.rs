//! Replaces a set of files together, or not at all.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use brushwork_common::{Bsp, Error, ErrorKind, Result};
use tempfile::{NamedTempFile, TempPath};

use crate::files::folder_of;

/// Files that are written beside their targets, and renamed into place by [`Outputs::commit`].
///
/// Dropping it uncommitted leaves the targets as they were. Nothing is synced to the disk: that
/// would take longer than compiling a small map, and guards only against losing power.
#[derive(Default)]
#[must_use = "nothing is written until the outputs are committed"]
pub(crate) struct Outputs {
    staged: Vec<(PathBuf, TempPath)>,
    stale: Vec<PathBuf>,
}

impl Outputs {
    /// Replaces a single file.
    pub(crate) fn write_one(path: &Path, bytes: &[u8]) -> Result<()> {
        let mut outputs = Self::default();
        outputs.write(path, bytes)?;
        outputs.commit()
    }

    /// Stages `bytes` as the new contents of `path`.
    pub(crate) fn write(&mut self, path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> Result<()> {
        self.write_pieces(path.as_ref(), &[bytes.as_ref().into()])
    }

    /// Stages a BSP.
    pub(crate) fn write_bsp(&mut self, path: &Path, bsp: &Bsp) -> Result<()> {
        self.write_pieces(path, &bsp.write_pieces().map_err(|error| error.in_file(path))?)
    }

    /// Stages two sets of files side by side, to be committed in this order.
    pub(crate) fn of_both(
        first: impl FnOnce(&mut Self) -> Result<()> + Send,
        second: impl FnOnce(&mut Self) -> Result<()> + Send,
    ) -> Result<Self> {
        let (mut all, mut later) = (Self::default(), Self::default());
        let outcomes = rayon::join(|| first(&mut all), || second(&mut later));
        outcomes.0.and(outcomes.1)?;
        all.staged.append(&mut later.staged);
        all.stale.append(&mut later.stale);
        Ok(all)
    }

    fn write_pieces(&mut self, path: &Path, pieces: &[Cow<[u8]>]) -> Result<()> {
        // A device or a pipe, such as /dev/stdout, holds nothing to lose and must not be replaced.
        if fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir()) {
            return fs::write(path, pieces.concat()).map_err(|error| cannot_write(path, &error));
        }
        let target = through_links(path);
        let staged = stage(&target, pieces).map_err(|error| cannot_write(path, &error))?;
        self.staged.push((target, staged));
        Ok(())
    }

    /// Removes `path`, if it exists, once the new files are in place.
    pub(crate) fn remove(&mut self, path: impl Into<PathBuf>) {
        self.stale.push(path.into());
    }

    /// Renames every file into place. If one cannot be, those before it are put back.
    pub(crate) fn commit(self) -> Result<()> {
        let count = self.staged.len();
        let mut replaced = Vec::new();
        for (target, staged) in self.staged {
            let is_last = replaced.len() + 1 == count;
            let previous = if is_last { Previous::Lost } else { Previous::keep(&target) };
            if let Err(refusal) = staged.persist(&target) {
                replaced
                    .into_iter()
                    .for_each(|(target, previous): (PathBuf, Previous)| previous.restore(&target));
                return Err(cannot_write(&target, &refusal.error));
            }
            replaced.push((target, previous));
        }
        for path in self.stale {
            match fs::remove_file(&path) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => {
                    return Err(Error::new(
                        ErrorKind::Io,
                        format!("cannot remove the stale {}: {error}", path.display()),
                    ));
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// What stood at a target before it was replaced.
enum Previous {
    Nothing,
    /// A second link to the old file.
    Kept(TempPath),
    /// Not needed, or the file system has no links.
    Lost,
}

impl Previous {
    fn keep(target: &Path) -> Self {
        match beside(target, |link| fs::hard_link(target, link)) {
            Ok(link) => Self::Kept(link.into_temp_path()),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Self::Nothing,
            Err(_) => Self::Lost,
        }
    }

    fn restore(self, target: &Path) {
        match self {
            Self::Nothing => _ = fs::remove_file(target),
            Self::Kept(link) => _ = link.persist(target),
            Self::Lost => {}
        }
    }
}

fn stage(target: &Path, pieces: &[Cow<[u8]>]) -> io::Result<TempPath> {
    let existing = fs::metadata(target).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return Err(io::Error::other("a folder has its name"));
    }
    // Opened here so that it gets the usual permissions, not a temporary file's private ones.
    let (file, path) = beside(target, |path| File::create_new(path))?.into_parts();
    // One huge write makes Linux find and clear huge pages for its cache, which can take ten times as long.
    const CHUNK: usize = 128 << 10;
    let mut out = BufWriter::with_capacity(CHUNK, &file);
    pieces.iter().flat_map(|piece| piece.chunks(CHUNK)).try_for_each(|chunk| out.write_all(chunk))?;
    out.flush()?;
    if let Some(existing) = existing {
        // Some file systems have no permissions to keep.
        _ = file.set_permissions(existing.permissions());
    }
    Ok(path)
}

fn beside<T>(target: &Path, create: impl FnMut(&Path) -> io::Result<T>) -> io::Result<NamedTempFile<T>> {
    tempfile::Builder::new().prefix(".brushwork-").suffix(".tmp").make_in(folder_of(target), create)
}

/// People link a BSP into the game's folder; the link must survive, and lead to the new file.
fn through_links(path: &Path) -> PathBuf {
    match fs::read_link(path) {
        Ok(target) => fs::canonicalize(path).unwrap_or_else(|_| folder_of(path).join(target)),
        Err(_) => path.to_owned(),
    }
}

fn cannot_write(path: &Path, error: &io::Error) -> Error {
    use io::ErrorKind::*;
    let reason = match error.kind() {
        NotFound => "its folder does not exist; create it first".to_owned(),
        StorageFull | QuotaExceeded => "the disk is full; free some space".to_owned(),
        PermissionDenied | ReadOnlyFilesystem => {
            "it or its folder is read-only, or another program has it open".to_owned()
        }
        _ => error.to_string(),
    };
    Error::new(ErrorKind::Io, format!("cannot write {}: {reason}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(folder: &Path) -> Vec<String> {
        let entries = fs::read_dir(folder).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    #[test]
    fn a_commit_replaces_and_removes() {
        let folder = tempfile::tempdir().unwrap();
        let [bsp, prt, pts] = ["a.bsp", "a.prt", "a.pts"].map(|name| folder.path().join(name));
        fs::write(&bsp, "old").unwrap();
        fs::write(&pts, "old").unwrap();
        let mut outputs = Outputs::default();
        outputs.write(&bsp, "new").unwrap();
        outputs.write(&prt, "new").unwrap();
        outputs.remove(&pts);
        assert_eq!(fs::read(&bsp).unwrap(), b"old");
        outputs.commit().unwrap();
        assert_eq!(fs::read(&bsp).unwrap(), b"new");
        assert_eq!(names(folder.path()), ["a.bsp", "a.prt"]);
    }

    #[test]
    fn a_failed_rename_puts_back_the_files_before_it() {
        let folder = tempfile::tempdir().unwrap();
        let [bsp, lit, prt, pts] = ["a.bsp", "a.lit", "a.prt", "a.pts"].map(|name| folder.path().join(name));
        fs::write(&bsp, "old").unwrap();
        fs::write(&pts, "old").unwrap();
        let mut outputs = Outputs::default();
        for path in [&bsp, &lit, &prt] {
            outputs.write(path, "new").unwrap();
        }
        outputs.remove(&pts);
        fs::create_dir(&prt).unwrap();
        assert!(outputs.commit().unwrap_err().to_string().contains("a.prt"));
        assert_eq!(fs::read(&bsp).unwrap(), b"old");
        assert_eq!(names(folder.path()), ["a.bsp", "a.prt", "a.pts"]);
    }

    #[cfg(unix)]
    #[test]
    fn a_linked_target_stays_a_link() {
        let folder = tempfile::tempdir().unwrap();
        let [link, real] = ["link.bsp", "real.bsp"].map(|name| folder.path().join(name));
        std::os::unix::fs::symlink("real.bsp", &link).unwrap();
        for contents in ["first", "second"] {
            Outputs::write_one(&link, contents.as_bytes()).unwrap();
            assert_eq!(fs::read_to_string(&real).unwrap(), contents);
            assert!(link.is_symlink());
        }
    }
}
