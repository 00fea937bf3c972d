//! Everything that the programs print, and their log.
//!
//! A terminal gets colour, progress bars and quoted source lines. A pipe gets flushed lines of plain
//! text, which is what editors show. A stream that was closed is not an error: the work goes on.

mod progress;
pub(crate) mod radiant;
mod text;

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use brushwork_common::text::to_unicode;
use brushwork_common::{Diagnostic, Error, Severity};
use clap::builder::styling::{AnsiColor, Style};
use indicatif::MultiProgress;

pub(crate) use progress::Meter;
pub(crate) use text::{QuotedFiles, printable, printable_json};

/// How many diagnostics of one kind are shown before the rest are only counted.
const SHOWN_PER_KIND: usize = 5;
/// Scripts look for each of these by name, so they are never folded.
const NEVER_FOLDED: &str = "unable to find texture";

/// Which optional messages are shown. The log gets them all, bar the details.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Verbosity {
    pub(crate) details: bool,
    pub(crate) status: bool,
    pub(crate) statistics: bool,
    pub(crate) percent: bool,
    pub(crate) color: bool,
}

impl Default for Verbosity {
    fn default() -> Self {
        Self { details: false, status: true, statistics: true, percent: true, color: true }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stream {
    Output,
    Errors,
}

impl Stream {
    fn is_terminal(self) -> bool {
        match self {
            Self::Output => io::stdout().is_terminal(),
            Self::Errors => io::stderr().is_terminal(),
        }
    }

    fn write(self, bytes: &[u8]) -> io::Result<()> {
        match self {
            Self::Output => io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()),
            Self::Errors => io::stderr().write_all(bytes),
        }
    }
}

pub(crate) struct Console {
    verbosity: Verbosity,
    /// Where messages other than errors go.
    messages: Stream,
    log: Mutex<String>,
    bars: OnceLock<MultiProgress>,
    /// Why a result could not be printed, unless its reader had merely left.
    lost_output: OnceLock<io::Error>,
}

impl Console {
    pub(crate) fn new(verbosity: Verbosity, messages: Stream) -> Self {
        Self {
            verbosity,
            messages,
            log: Mutex::default(),
            bars: OnceLock::new(),
            lost_output: OnceLock::new(),
        }
    }

    /// Prints a command's result and a newline on standard output, exactly as given.
    pub(crate) fn print(&self, text: impl Display) {
        self.print_bytes(format!("{text}\n").as_bytes());
    }

    /// Prints text from a map. A file or a pipe gets it exactly, since the game draws letters for control codes.
    pub(crate) fn print_map_text(&self, text: &[u8]) {
        if Stream::Output.is_terminal() {
            self.print_bytes(printable(&to_unicode(text)).as_bytes());
        } else {
            self.print_bytes(text);
        }
    }

    /// Prints a command's result on standard output, exactly as given.
    pub(crate) fn print_bytes(&self, bytes: &[u8]) {
        if let Err(error) = self.write(Stream::Output, bytes)
            && error.kind() != io::ErrorKind::BrokenPipe
        {
            _ = self.lost_output.set(error);
        }
    }

    /// Fails if a result was lost, as it is when standard output is a file on a full disk.
    pub(crate) fn check_printed(&self) -> Result<(), Error> {
        self.lost_output.get().map_or(Ok(()), |error| Err(Error::io("standard output", error)))
    }

    /// Says what is being done, or has been.
    pub(crate) fn status(&self, text: impl Display) {
        self.message(self.verbosity.status, Style::new(), &text.to_string());
    }

    /// Gives a count or a size.
    pub(crate) fn statistic(&self, text: impl Display) {
        self.message(self.verbosity.statistics, Style::new(), &text.to_string());
    }

    /// Says something that only `-verbose` shows.
    pub(crate) fn detail(&self, text: impl Display) {
        if self.verbosity.details {
            self.message(true, Style::new().dimmed(), &text.to_string());
        }
    }

    /// Says something that even `-quiet` shows, such as a leak.
    pub(crate) fn alert(&self, text: impl Display) {
        self.message(true, AnsiColor::Red.on_default().bold(), &text.to_string());
    }

    /// Remarks on a flag or a file. Some have "leak" in their names, and scripts search standard
    /// output for that word, so this goes to standard error.
    pub(crate) fn aside(&self, note: &str) {
        let line = format!("NOTE: {note}");
        self.record(&line);
        self.show(Stream::Errors, AnsiColor::Cyan.on_default(), &line);
    }

    /// Shows diagnostics with repeats of a kind folded. The log gets them all.
    pub(crate) fn diagnostics(&self, diagnostics: &[Diagnostic]) {
        let mut files = QuotedFiles::default();
        let mut kinds: BTreeMap<&str, (Severity, usize)> = BTreeMap::new();
        for diagnostic in diagnostics {
            let line = diagnostic.to_string();
            self.record(&line);
            if diagnostic.severity == Severity::Note && !self.verbosity.status {
                continue;
            }
            if !self.verbosity.details && !diagnostic.message.starts_with(NEVER_FOLDED) {
                let (_, count) = kinds.entry(&diagnostic.code).or_insert((diagnostic.severity, 0));
                *count += 1;
                if *count > SHOWN_PER_KIND {
                    continue;
                }
            }
            self.show(self.messages, severity_style(diagnostic.severity), &line);
            self.quote(self.messages, &mut files, diagnostic.file.as_deref(), diagnostic.line);
        }
        for (code, (severity, count)) in kinds {
            if count > SHOWN_PER_KIND {
                let hidden = count - SHOWN_PER_KIND;
                let line = format!("... and {hidden} more of the kind {code}; --verbose shows all");
                self.show(self.messages, severity_style(severity), &line);
            }
        }
    }

    /// Reports why a run stopped.
    pub(crate) fn error(&self, error: &Error) {
        let line = format!("ERROR: {error}");
        self.record(&line);
        self.show(Stream::Errors, AnsiColor::Red.on_default().bold(), &line);
        self.quote(Stream::Errors, &mut QuotedFiles::default(), error.file.as_deref(), error.line);
    }

    /// A progress sink for one job. Its bar goes when it is dropped.
    pub(crate) fn meter(&self, label: &str) -> Meter<'_> {
        Meter::new(self, label)
    }

    /// All that was logged since the last call.
    pub(crate) fn take_log(&self) -> String {
        std::mem::take(&mut lock(&self.log))
    }

    fn message(&self, shown: bool, style: Style, line: &str) {
        self.record(line);
        if shown {
            self.show(self.messages, style, line);
        }
    }

    fn record(&self, line: &str) {
        lock(&self.log).extend([&printable(line), "\n"]);
    }

    fn quote(&self, stream: Stream, files: &mut QuotedFiles, file: Option<&Path>, line: Option<u32>) {
        if let (Some(file), Some(line)) = (file, line)
            && stream.is_terminal()
            && let Some(text) = files.line(file, line)
        {
            self.show(stream, Style::new().dimmed(), &format!("{line:>7} | {text}"));
        }
    }

    fn show(&self, stream: Stream, style: Style, line: &str) {
        let terminal = stream.is_terminal();
        let line = printable(line);
        radiant::send_line(&line);
        let style =
            if terminal && self.verbosity.color && text::terminal_has_color() { style } else { Style::new() };
        _ = self.write(stream, format!("{style}{line}{style:#}\n").as_bytes());
    }

    fn write(&self, stream: Stream, bytes: &[u8]) -> io::Result<()> {
        match self.bars.get() {
            Some(bars) => bars.suspend(|| stream.write(bytes)),
            None => stream.write(bytes),
        }
    }
}

fn severity_style(severity: Severity) -> Style {
    if severity == Severity::Note { AnsiColor::Cyan } else { AnsiColor::Yellow }.on_default()
}

/// A job that panicked must not stop the others from reporting.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
