//! `q3map2 -bsp`.

use std::process::ExitCode;

use brushwork_common::{Error, ErrorKind, Result};

use super::common::Common;
use super::mode::Mode;
use crate::console::Console;
use crate::files::Files;

#[derive(clap::Args, Clone, Debug)]
pub(crate) struct Flags {}

impl Mode for Flags {
    const NAME: &'static str = "bsp";
    const ABOUT: &'static str = "Compiles a Quake III map into a BSP, and locates its leaks";

    fn run(&self, _: &Files, _: &Common, _: &Console) -> Result<ExitCode> {
        Err(Error::new(ErrorKind::Unsupported, "this stage is not built"))
    }
}
