//! A stage's log. Unlike other outputs it is written in place, because someone may be following it.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use brushwork_common::Result;

use super::disk::{Transaction, cannot_write, is_device, through_links};
use super::kind::head;
use super::set::{Outputs, check_not_a_source, kept_note, treatment_of_named};
use crate::console::Console;

/// How our logs and those of ericw-tools begin. That tells them from the user's files without a ledger.
const BANNER: &[u8] = b"---- ";

pub(crate) struct Log {
    pub(crate) path: PathBuf,
    /// Whether the name is on the command line.
    pub(crate) is_named: bool,
    pub(crate) append: bool,
}

impl Log {
    /// Fails if the log would take the place of a file that must stay.
    pub(crate) fn check(&self) -> Result<()> {
        if is_device(&self.path) {
            return Ok(());
        }
        check_not_a_source(&self.path)?;
        treatment_of_named(&self.path, None).map(drop)
    }

    pub(crate) fn write(&self, console: &Console) -> Result<()> {
        let failed = |error| cannot_write(&self.path, &error);
        if !is_device(&self.path) {
            self.check()?;
            Outputs::default().check_replaceable(&self.path)?;
        }
        let old = head(&self.path);
        if !self.is_named && !self.append && !old.is_empty() && !old.starts_with(BANNER) {
            let mut transaction = Transaction::default();
            let backup = transaction.set_aside(&through_links(&self.path)).map_err(failed)?;
            transaction.finish();
            console.aside(&kept_note(&self.path, &backup));
        }
        let mut options = File::options();
        options.create(true).write(true).append(self.append).truncate(!self.append);
        options
            .open(&self.path)
            .and_then(|mut file| file.write_all(console.take_log().as_bytes()))
            .map_err(failed)
    }
}
