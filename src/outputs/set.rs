//! A set of files that change together.

use std::borrow::Cow;
use std::fs;
use std::path::{Path, PathBuf};

use brushwork_common::{Bsp, Result};

use super::disk::{Digest, Staged, Transaction, cannot_write, is_device, refusal, through_links};
use super::interrupt::uninterrupted;
use super::kind::FileKind;
use super::ledger::{self, Ledgers};
use crate::console::Console;
use crate::files::Stamp;
use crate::sources;

/// Files that are written beside their targets, and renamed into place by [`Outputs::commit`].
/// Dropping it uncommitted leaves the targets as they were.
#[derive(Default)]
#[must_use = "nothing is written until the outputs are committed"]
pub(crate) struct Outputs {
    changes: Vec<Change>,
    race: Option<Race>,
}

struct Change {
    /// As the user knows it.
    path: PathBuf,
    /// Where its links lead.
    target: PathBuf,
    /// `None` removes the file.
    new: Option<Staged>,
    /// Of the new contents, if the ledger is to remember them.
    digest: Option<Digest>,
    if_foreign: IfForeign,
}

/// What becomes of a file at the target that we did not write, or that was edited since.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum IfForeign {
    Replace,
    SetAside,
    Leave,
    Refuse,
}

/// What tells whether another run has finished a newer BSP while this one was working.
struct Race {
    bsp: PathBuf,
    bsp_at_start: Option<Stamp>,
    /// Whether the BSP is read and written back, as vis and light do.
    is_update: bool,
    sources: Vec<(PathBuf, Option<Stamp>)>,
}

impl Outputs {
    /// For a run that compiles `map` into `bsp`. Call it before the map is read.
    pub(crate) fn compiling(map: &Path, bsp: &Path) -> Self {
        let race = Race { bsp: bsp.into(), bsp_at_start: Stamp::of(bsp), is_update: false, sources: vec![] };
        let mut outputs = Self { changes: vec![], race: Some(race) };
        outputs.made_from([map]);
        outputs
    }

    /// For a run that reads `bsp` and writes it back. Call it before the BSP is read.
    pub(crate) fn updating(bsp: &Path) -> Self {
        let race = Race { bsp: bsp.into(), bsp_at_start: Stamp::of(bsp), is_update: true, sources: vec![] };
        Self { changes: vec![], race: Some(race) }
    }

    /// Names the files that a library has just read or looked for.
    pub(crate) fn made_from(&mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) {
        for path in paths {
            let path = path.as_ref();
            sources::protect(path);
            if let Some(race) = &mut self.race {
                race.sources.push((path.into(), Stamp::of(path)));
            }
        }
    }

    /// Stages a file whose name we chose, such as `X.lit`.
    pub(crate) fn write(&mut self, path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> Result<()> {
        self.stage(path.as_ref(), &[bytes.as_ref().into()], IfForeign::SetAside)
    }

    /// Stages a file whose name is on the command line.
    pub(crate) fn write_named(&mut self, path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> Result<()> {
        let (path, bytes) = (path.as_ref(), bytes.as_ref());
        self.stage(path, &[bytes.into()], treatment_of_named(path, FileKind::of_output(bytes))?)
    }

    /// Stages the file that `--output` names, or else `default`.
    pub(crate) fn write_output(
        &mut self,
        named: Option<&Path>,
        default: &Path,
        bytes: impl AsRef<[u8]>,
    ) -> Result<()> {
        match named {
            Some(path) => self.write_named(path, bytes),
            None => self.write(default, bytes),
        }
    }

    /// Stages a BSP. It counts as named, since `X.map` names `X.bsp`.
    pub(crate) fn write_bsp(&mut self, path: &Path, bsp: &Bsp) -> Result<()> {
        let pieces = bsp.write_pieces().map_err(|error| error.in_file(path))?;
        self.stage(path, &pieces, treatment_of_named(path, Some(FileKind::Bsp))?)
    }

    /// Stages `bytes`, or if there are none, the removal of what an earlier build left.
    pub(crate) fn write_or_remove(&mut self, path: &Path, bytes: Option<&[u8]>) -> Result<()> {
        match bytes {
            Some(bytes) => self.write(path, bytes),
            None => self.remove(path),
        }
    }

    /// Like [`Outputs::write_or_remove`], for files that travel through Git without their ledger. The
    /// caller knows whether the one that is there `is_ours`.
    pub(crate) fn write_vouched(&mut self, path: &Path, bytes: Option<&[u8]>, is_ours: bool) -> Result<()> {
        self.write_or_remove(path, bytes)?;
        if (is_ours || !path.exists())
            && let Some(change) = self.changes.last_mut().filter(|change| change.path == path)
        {
            (change.if_foreign, change.digest) = (IfForeign::Replace, None);
        }
        Ok(())
    }

    /// Stages the removal of a file that would mislead beside the new ones. A link stays, and what it
    /// leads to goes.
    pub(crate) fn remove(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        if path.is_file() {
            self.check_replaceable(path)?;
        }
        self.push(path, None, None, IfForeign::SetAside);
        Ok(())
    }

    /// Stages the removal of a file if we wrote it. Any other does no harm, and stays.
    pub(crate) fn remove_if_ours(&mut self, path: impl AsRef<Path>) {
        if self.check_replaceable(path.as_ref()).is_ok() {
            self.push(path.as_ref(), None, None, IfForeign::Leave);
        }
    }

    /// Stages a BSP and its side files at the same time. The BSP is the last to be put in place.
    pub(crate) fn stage_both(
        &mut self,
        side_files: impl FnOnce(&mut Self) -> Result<()> + Send,
        bsp: impl FnOnce(&mut Self) -> Result<()> + Send,
    ) -> Result<()> {
        let mut beside = Self::default();
        let outcomes = rayon::join(|| side_files(&mut beside), || bsp(self));
        self.changes.splice(0..0, beside.changes);
        outcomes.0.and(outcomes.1)
    }

    /// Fails if a text file of this name, such as a depfile, could not be written later on.
    pub(crate) fn check_named(path: &Path) -> Result<()> {
        if is_device(path) { Ok(()) } else { Self::default().write_named(path, "") }
    }

    fn stage(&mut self, path: &Path, pieces: &[Cow<[u8]>], if_foreign: IfForeign) -> Result<()> {
        // A device or a pipe, such as /dev/stdout, holds nothing to lose and must not be replaced.
        if is_device(path) {
            return fs::write(path, pieces.concat()).map_err(|error| cannot_write(path, &error));
        }
        self.check_replaceable(path)?;
        let staged =
            Staged::write(&through_links(path), pieces).map_err(|error| cannot_write(path, &error))?;
        let digest = (if_foreign != IfForeign::Replace).then(|| ledger::digest_of(pieces));
        self.push(path, Some(staged), digest, if_foreign);
        Ok(())
    }

    fn push(&mut self, path: &Path, new: Option<Staged>, digest: Option<Digest>, if_foreign: IfForeign) {
        self.changes.push(Change { path: path.into(), target: through_links(path), new, digest, if_foreign });
    }

    pub(super) fn check_replaceable(&self, path: &Path) -> Result<()> {
        let is_updated = self.race.as_ref().is_some_and(|race| race.is_update && race.bsp == path);
        if !is_updated {
            check_not_a_source(path)?;
        }
        match fs::metadata(path) {
            Ok(found) if found.is_dir() => Err(refusal(path, "a folder has its name")),
            Ok(found) if found.permissions().readonly() => Err(refusal(path, "it is read-only")),
            _ => Ok(()),
        }
    }

    /// Fails if one of these could not be replaced later on, so that no long bake is made in vain.
    pub(crate) fn check_ahead(&self, paths: &[&Path]) -> Result<()> {
        paths.iter().filter(|path| !is_device(path)).try_for_each(|path| self.check_replaceable(path))
    }

    /// Puts every file in place. If one cannot be, those before it are put back.
    pub(crate) fn commit(self, console: &Console) -> Result<()> {
        uninterrupted(|| self.commit_now(console))
    }

    fn commit_now(self, console: &Console) -> Result<()> {
        self.check_targets_differ()?;
        self.sync()?;

        // Until the ledgers are dropped, other runs that write in these folders wait.
        let remembered = self.changes.iter().filter(|change| change.if_foreign != IfForeign::Replace);
        let bsp = self.race.as_ref().map(|race| through_links(&race.bsp));
        let ledgers = Ledgers::lock(remembered.map(|change| &change.target).chain(&bsp));
        if let Some(race) = &self.race {
            race.check_not_overtaken()?;
        }
        self.put_in_place(ledgers, console).map_err(|mut error| {
            if let Some(spare) = self.rescue(console) {
                error.message += &format!("; the finished map is left as {}", spare.display());
            }
            error
        })
    }

    fn put_in_place(&self, mut ledgers: Ledgers, console: &Console) -> Result<()> {
        let mut transaction = Transaction::default();
        let mut notes = vec![];
        for Change { path, target, new, digest, if_foreign } in &self.changes {
            let failed = |error| cannot_write(path, &error);
            if *if_foreign != IfForeign::Replace && ledgers.is_foreign(target, *digest) {
                match if_foreign {
                    IfForeign::Leave => continue,
                    IfForeign::Refuse => {
                        return Err(refusal(path, "maps may take textures from it; choose another name"));
                    }
                    _ => {
                        let backup = transaction.set_aside(target).map_err(failed)?;
                        notes.push(kept_note(path, &backup));
                    }
                }
            }
            match new {
                Some(staged) => transaction.replace(target, staged).map_err(failed)?,
                None => transaction.remove(target).map_err(failed)?,
            }
            ledgers.record(target, *digest);
        }
        transaction.finish();
        ledgers.save();
        for note in notes {
            console.aside(&note);
        }
        Ok(())
    }

    /// Writes a compiler's outputs as `X.new.bsp`, `X.new.lit` and so on, and gives the last name.
    fn rescue(&self, console: &Console) -> Option<PathBuf> {
        let stem = self.race.as_ref()?.bsp.file_stem()?.to_string_lossy();
        let (mut spare, mut last) = (Self::default(), None);
        for change in &self.changes {
            let name = change.path.file_name()?.to_string_lossy();
            let path = change.path.with_file_name(format!("{stem}.new{}", name.strip_prefix(&*stem)?));
            match &change.new {
                Some(staged) => {
                    spare.write(&path, fs::read(staged.path()).ok()?).ok()?;
                    last = Some(path);
                }
                None => spare.remove_if_ours(&path),
            }
        }
        spare.commit_now(console).ok()?;
        last
    }

    fn check_targets_differ(&self) -> Result<()> {
        let mut seen = std::collections::BTreeMap::new();
        for change in &self.changes {
            if let Some(other) = seen.insert(&change.target, &change.path) {
                return Err(refusal(&change.path, &format!("{} is written there too", other.display())));
            }
        }
        Ok(())
    }

    /// Waits until the disk holds the files that replace others, so that a power cut leaves each one old
    /// or new. They wait side by side, which lets the file system flush once for all.
    fn sync(&self) -> Result<()> {
        const MOST_THREADS: usize = 8;
        let replacing = self.changes.iter().filter(|change| change.target.exists());
        let staged: Vec<_> =
            replacing.filter_map(|change| Some((&change.path, change.new.as_ref()?))).collect();
        let sync_all = |share: &[(&PathBuf, &Staged)]| {
            share
                .iter()
                .try_for_each(|(path, staged)| staged.sync().map_err(|error| cannot_write(path, &error)))
        };
        std::thread::scope(|scope| {
            let mut waiting = vec![];
            for share in staged.chunks(staged.len().div_ceil(MOST_THREADS).max(1)) {
                match std::thread::Builder::new().spawn_scoped(scope, move || sync_all(share)) {
                    Ok(thread) => waiting.push(thread),
                    Err(_) => sync_all(share)?,
                }
            }
            waiting.into_iter().try_for_each(|thread| thread.join().expect("syncing does not panic"))
        })
    }
}

impl Race {
    fn check_not_overtaken(&self) -> Result<()> {
        if Stamp::of(&self.bsp) == self.bsp_at_start {
            return Ok(());
        }
        // While the sources are as this run read them, no other run can have made a newer map.
        let is_outdated = self.sources.iter().any(|(path, stamp)| Stamp::of(path) != *stamp);
        if self.is_update || is_outdated {
            return Err(refusal(&self.bsp, "another run has written a newer one meanwhile, which stays"));
        }
        Ok(())
    }
}

/// Naming a file lets it be replaced, but a slip of the keyboard must not turn a map into a log.
pub(super) fn treatment_of_named(path: &Path, new_kind: Option<FileKind>) -> Result<IfForeign> {
    match FileKind::at(path) {
        None => Ok(IfForeign::Replace),
        Some(kind) if Some(kind) != new_kind => {
            Err(refusal(path, &format!("that is the place of {}; choose another name", kind.noun())))
        }
        Some(FileKind::Bsp) => Ok(IfForeign::Replace),
        Some(_) => Ok(IfForeign::Refuse),
    }
}

pub(super) fn kept_note(path: &Path, backup: &Path) -> String {
    let backup = backup.file_name().unwrap_or_default().display();
    format!("{} was not as brushwork wrote it, so it is kept as {backup}", path.display())
}

pub(super) fn check_not_a_source(path: &Path) -> Result<()> {
    match sources::find(path) {
        Some(source) => Err(refusal(path, &format!("that would replace the input {}", source.display()))),
        None => Ok(()),
    }
}
