//! What `qbsp`, `vis` and `light` each supply.

use std::process::ExitCode;

use brushwork_common::Result;
use brushwork_common::provenance::Stage;
use clap::{Args, FromArgMatches};

use crate::console::Console;
use crate::files::Files;
use crate::flags::{Foreign, Shared};

/// One of the three compilers, implemented on the struct of its own flags.
pub(crate) trait Program: Args + FromArgMatches + Sync {
    const STAGE: Stage;
    const NAME: &'static str;
    /// The first line of `-help`.
    const ABOUT: &'static str;
    /// What the log's name ends in, such as `-vis.log`.
    const LOG_SUFFIX: &'static str;
    /// Whether it is called as `SOURCE [DEST]`.
    const TAKES_DESTINATION: bool = false;
    const FOREIGN: &'static [Foreign];

    /// Whether two sets of flags come to the same options.
    fn has_same_effect(&self, other: &Self) -> bool;

    /// Reads the inputs, does the work inside the thread pool, and commits the outputs.
    /// An error is printed and exits with 1.
    fn run(&self, files: &Files, shared: &Shared, console: &Console) -> Result<ExitCode>;
}
