//! What a stage tells its user: diagnostics that it survives, and errors that it does not.

use std::fmt;
use std::path::{Path, PathBuf};

/// The result of anything that bad input can stop.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// How much a [`Diagnostic`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Worth knowing; nothing is wrong.
    Note,
    /// The output may not be what the mapper meant.
    Warning,
}

/// A message about the input that did not stop the work.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Diagnostic {
    /// How much it matters.
    pub severity: Severity,
    /// A stable name for its kind, such as `missing-texture`. Repeats are folded by it.
    pub code: String,
    /// The text, without severity or place.
    pub message: String,
    /// The file that it is about.
    pub file: Option<PathBuf>,
    /// The line in that file, from 1.
    pub line: Option<u32>,
    /// The entity that it is about, by its place in the BSP's entity lump, which keeps no lines.
    pub entity: Option<usize>,
}

impl Diagnostic {
    /// A warning with no place.
    pub fn warning(code: &str, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Warning,
            code: code.into(),
            message: message.into(),
            file: None,
            line: None,
            entity: None,
        }
    }

    /// A note with no place.
    pub fn note(code: &str, message: impl Into<String>) -> Self {
        Self { severity: Severity::Note, ..Self::warning(code, message) }
    }

    /// Names the line. Line 0 stands for an unknown one.
    #[must_use]
    pub fn at_line(self, line: u32) -> Self {
        Self { line: known(line), ..self }
    }

    /// Names the file, unless one is named already.
    #[must_use]
    pub fn in_file(mut self, file: impl AsRef<Path>) -> Self {
        self.file.get_or_insert_with(|| file.as_ref().to_owned());
        self
    }
}

impl fmt::Display for Diagnostic {
    /// The place comes last, because scripts match the start of a warning.
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let label = if self.severity == Severity::Warning { "WARNING" } else { "NOTE" };
        write!(f, "{label}: {}", self.message)?;
        match place(self.file.as_deref(), self.line) {
            Some(place) => write!(f, " ({place})"),
            None => Ok(()),
        }
    }
}

/// Why an [`Error`] happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The input is cut short, corrupt or of another format.
    Malformed,
    /// The input or output is past a stated limit.
    Limit,
    /// The input is valid, but asks for something that is not built.
    Unsupported,
    /// A file could not be read or written.
    Io,
}

/// A refusal, with its place where that is known.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{message}", place(file.as_deref(), *line).map_or(String::new(), |place| place + ": "))]
pub struct Error {
    /// Why it happened.
    pub kind: ErrorKind,
    /// What is wrong, and the remedy.
    pub message: String,
    /// The file at fault.
    pub file: Option<PathBuf>,
    /// The line in that file, from 1.
    pub line: Option<u32>,
    /// The entity at fault, by its place in the BSP's entity lump, which keeps no lines.
    pub entity: Option<usize>,
}

impl Error {
    /// An error with no place.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), file: None, line: None, entity: None }
    }

    /// An [`ErrorKind::Malformed`].
    pub fn malformed(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Malformed, message)
    }

    /// An [`ErrorKind::Limit`].
    pub fn limit(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Limit, message)
    }

    /// An [`ErrorKind::Io`] on a file.
    pub fn io(file: impl AsRef<Path>, error: &std::io::Error) -> Self {
        Self::new(ErrorKind::Io, error.to_string()).in_file(file)
    }

    /// Names the line. Line 0 stands for an unknown one.
    #[must_use]
    pub fn at_line(self, line: u32) -> Self {
        Self { line: known(line), ..self }
    }

    /// Names the file, unless one is named already.
    #[must_use]
    pub fn in_file(mut self, file: impl AsRef<Path>) -> Self {
        self.file.get_or_insert_with(|| file.as_ref().to_owned());
        self
    }
}

fn known(line: u32) -> Option<u32> {
    if line == 0 { None } else { Some(line) }
}

fn place(file: Option<&Path>, line: Option<u32>) -> Option<String> {
    match (file, line) {
        (Some(file), Some(line)) => Some(format!("{}, line {line}", file.display())),
        (Some(file), None) => Some(file.display().to_string()),
        (None, line) => line.map(|line| format!("line {line}")),
    }
}
