//! The `brushwork` program and its subcommands.

mod build;
mod check;
pub(crate) mod decompile;
mod diff;
mod export;
pub(crate) mod info;
pub(crate) mod inspecting;
mod manual;
mod render;
mod serve;
mod source;
mod test;
mod trace;
mod trenchbroom;

use std::process::ExitCode;

use brushwork_common::Result;
use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser};

use crate::console::{Console, Stream, Verbosity};
use crate::exit::ExitStatus;
use crate::flags;
use crate::machine::Machine;

/// Builds, inspects and draws Quake maps
#[derive(Parser)]
#[command(name = "brushwork", version, args_override_self = true)]
struct Cli {
    #[command(subcommand)]
    command: Task,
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
enum Task {
    /// Run qbsp, vis and light on maps, redoing only what has changed
    Build(build::Flags),
    /// Show a map in a browser, and keep it up to date as it is saved
    Serve(serve::Flags),
    /// Build, check and diff a pack of maps against what was approved
    Test(Box<test::Flags>),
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
    /// Turn a BSP back into a map that can be edited
    Decompile(decompile::Flags),
    /// Add the compile profiles "fast", "full" and "run" to TrenchBroom
    Trenchbroom(trenchbroom::Flags),
    /// Write man pages, shell completions or the flag reference
    Manual(manual::Flags),
}

impl Cli {
    fn run(&self, matches: &ArgMatches, console: &Console) -> Result<ExitCode> {
        match &self.command {
            Task::Build(flags) => build::run(flags, &self.machine, console),
            Task::Serve(flags) => serve::run(flags, &self.machine, console),
            Task::Test(flags) => {
                let (_, matches) = matches.subcommand().expect("clap requires one");
                test::run(flags, matches, &self.machine, console)
            }
            Task::Render(flags) => render::run(flags, console),
            Task::Check(flags) => check::run(flags, console),
            Task::Diff(flags) => diff::run(flags, console),
            Task::Info(flags) => info::run(flags, console),
            Task::Trace(flags) => trace::run(flags, console),
            Task::Export(flags) => export::run(flags, console),
            Task::Decompile(flags) => decompile::run(flags, console),
            Task::Trenchbroom(flags) => trenchbroom::run(flags, console),
            Task::Manual(flags) => manual::run(flags, console),
        }
    }
}

/// `brushwork info`, for another program.
pub(crate) fn describe(bsp: &std::path::Path, console: &Console) -> Result<ExitCode> {
    let matches =
        Cli::command().get_matches_from(["brushwork".as_ref(), "info".as_ref(), "--".as_ref(), bsp]);
    Cli::from_arg_matches(&matches).expect("clap has checked them").run(&matches, console)
}

pub(crate) fn main() -> ExitCode {
    let program = Cli::command();
    let matches = match flags::respell_numbers(&program, std::env::args_os()) {
        Ok(words) => program.get_matches_from(words),
        Err(error) => {
            Console::new(Verbosity::default(), Stream::Errors).error(&error);
            return ExitStatus::Error.into();
        }
    };
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let talk = !cli.quiet;
    let verbosity =
        Verbosity { details: cli.verbose, status: talk, statistics: talk, percent: talk, color: true };
    // Standard output is kept for results, so that they can be piped.
    let console = Console::new(verbosity, Stream::Errors);
    let outcome = cli.machine.run(|| cli.run(&matches, &console));
    outcome.and_then(|status| console.check_printed().map(|()| status)).unwrap_or_else(|error| {
        console.error(&error);
        ExitStatus::Error.into()
    })
}
