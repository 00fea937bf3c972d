//! The `qbsp` program's flags and files.

use std::process::ExitCode;

use brushwork_common::{Error, ErrorKind, Result};

use crate::console::Console;
use crate::files::Files;
use crate::flags::{Foreign, Shared};
use crate::stage::Stage;

#[derive(clap::Args, Clone, Debug)]
pub(crate) struct Flags {}

impl Stage for Flags {
    const NAME: &'static str = "qbsp";
    const ABOUT: &'static str = "Compiles a Quake map into a BSP, and locates its leaks";
    const LOG_SUFFIX: &'static str = ".log";
    const TAKES_DESTINATION: bool = true;
    const FOREIGN: &'static [Foreign] = &[];

    fn run(&self, _files: &Files, _shared: &Shared, _console: &Console) -> Result<ExitCode> {
        Err(Error::new(ErrorKind::Unsupported, "qbsp is not built yet"))
    }
}
