//! `q3map2 -light`.

use std::process::ExitCode;

use brushwork_common::{Error, ErrorKind, Result};

use super::common::Common;
use super::mode::Mode;
use crate::console::Console;
use crate::files::Files;

#[derive(clap::Args, Clone, Debug)]
pub(crate) struct Flags {}

impl Mode for Flags {
    const NAME: &'static str = "light";
    const ABOUT: &'static str = "Lights a Quake III BSP";

    fn run(&self, _: &Files, _: &Common, _: &Console) -> Result<ExitCode> {
        Err(Error::new(ErrorKind::Unsupported, "this stage is not built"))
    }
}
