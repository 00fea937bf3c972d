//! How a `brushwork` command ends.

use std::process::ExitCode;

/// From best to worst. Each is the exit status.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ExitStatus {
    #[default]
    Success = 0,
    /// A leak, a difference or a broken rule.
    Finding = 1,
    /// The work could not be done.
    Error = 2,
}

impl From<ExitStatus> for ExitCode {
    fn from(exit: ExitStatus) -> Self {
        Self::from(exit as u8)
    }
}
