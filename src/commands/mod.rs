//! The `brushwork` program and its subcommands.

mod build;
mod check;
mod diff;
mod export;
mod info;
mod inspecting;
mod manual;
mod render;
mod trace;

use std::process::ExitCode;

use brushwork_common::Result;
use clap::Parser;

use crate::console::{Console, Stream, Verbosity};
use crate::machine::Machine;

/// The exit status of an error. 1 is a finding: a leak, a difference, a broken rule.
const ERROR: u8 = 2;

/// Builds, inspects and draws Quake maps
#[derive(Parser)]
#[command(name = "brushwork", version, args_override_self = true)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten, next_help_heading = "Options of every command")]
    machine: Machine,
    /// Print details, each step's time and every repeat of a warning
    #[arg(long, short, global = true)]
    verbose: bool,
    /// Print only results, warnings and errors
    #[arg(long, short, global = true)]
    quiet: bool,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Run qbsp, vis and light on maps, redoing only what has changed
    Build(build::Flags),
    /// Draw a BSP as an engine would, or show its leafs, hulls or load
    Render(render::Flags),
    /// Find what is wrong with a BSP, and which engines can load it
    Check(check::Flags),
    /// Find what changed between two builds, or two folders of them
    Diff(diff::Flags),
    /// List a BSP's lumps, limits, textures and entities, or extract the last two
    Info(info::Flags),
    /// Move a point or a box through a BSP, and say what it hits
    Trace(trace::Flags),
    /// Write a BSP as a web page to walk in, or as a glTF scene
    Export(export::Flags),
    /// Write man pages, shell completions or the flag reference
    Manual(manual::Flags),
}

impl Cli {
    fn run(&self, console: &Console) -> Result<ExitCode> {
        match &self.command {
            Command::Build(flags) => build::run(flags, &self.machine, console),
            Command::Render(flags) => render::run(flags, console),
            Command::Check(flags) => check::run(flags, console),
            Command::Diff(flags) => diff::run(flags, console),
            Command::Info(flags) => info::run(flags, console),
            Command::Trace(flags) => trace::run(flags, console),
            Command::Export(flags) => export::run(flags, console),
            Command::Manual(flags) => manual::run(flags, console),
        }
    }
}

pub(crate) fn main() -> ExitCode {
    let cli = Cli::parse();
    let talk = !cli.quiet;
    let verbosity =
        Verbosity { details: cli.verbose, status: talk, statistics: talk, percent: talk, color: true };
    // Standard output is kept for results, so that they can be piped.
    let console = Console::new(verbosity, Stream::Errors);
    let outcome = cli.machine.run(|| cli.run(&console));
    outcome.and_then(|status| console.check_printed().map(|()| status)).unwrap_or_else(|error| {
        console.error(&error);
        ExitCode::from(ERROR)
    })
}
