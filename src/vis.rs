//! The `vis` program's flags and files.

use std::process::ExitCode;

use brushwork_common::{Error, ErrorKind, Result};

use crate::console::Console;
use crate::files::Files;
use crate::flags::{Foreign, Shared};
use crate::stage::Stage;

#[derive(clap::Args, Clone, Debug)]
pub(crate) struct Flags {}

impl Stage for Flags {
    const NAME: &'static str = "vis";
    const ABOUT: &'static str = "Works out what can be seen from each part of a BSP";
    const LOG_SUFFIX: &'static str = "-vis.log";
    const FOREIGN: &'static [Foreign] = &[];

    fn run(&self, _files: &Files, _shared: &Shared, _console: &Console) -> Result<ExitCode> {
        Err(Error::new(ErrorKind::Unsupported, "vis is not built yet"))
    }
}
