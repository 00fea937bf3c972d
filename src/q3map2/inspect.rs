//! `q3map2 -info` and `q3map2 -exportents`.

use std::process::ExitCode;

use brushwork_common::Result;

use super::common::{Common, read_bsp};
use super::mode::Mode;
use crate::commands;
use crate::console::Console;
use crate::files::Files;
use crate::outputs::Outputs;

#[derive(clap::Args)]
pub(crate) struct InfoFlags {}

impl Mode for InfoFlags {
    const NAME: &'static str = "info";
    const ABOUT: &'static str = "Describes BSPs, as `brushwork info` does";
    const TAKES_SEVERAL: bool = true;

    fn run(&self, files: &Files, _: &Common, console: &Console) -> Result<ExitCode> {
        commands::describe(&files.bsp, console)
    }
}

#[derive(clap::Args)]
pub(crate) struct EntityFlags {}

impl Mode for EntityFlags {
    const NAME: &'static str = "exportents";
    const ABOUT: &'static str = "Saves a BSP's entities as X.ent";

    fn run(&self, files: &Files, _: &Common, console: &Console) -> Result<ExitCode> {
        let (bsp, path) = (read_bsp(&files.bsp)?, files.beside(".ent"));
        let mut outputs = Outputs::default();
        outputs.write(&path, bsp.entities.split(|&byte| byte == 0).next().unwrap_or_default())?;
        outputs.commit(console)?;
        console.status(format_args!("wrote {}", path.display()));
        Ok(ExitCode::SUCCESS)
    }
}
