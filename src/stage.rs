//! What `qbsp`, `vis` and `light` have in common: from the command line to the exit status.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use brushwork_common::{Diagnostic, Error, Result};
use clap::{Arg, ArgMatches, Args, Command, FromArgMatches, value_parser};

use crate::console::{Console, Stream, Verbosity};
use crate::files::Files;
use crate::flags::{self, Foreign, Given, Request, SHARED_FOREIGN, Shared, help};
use crate::outputs::Log;
use crate::program::Program;
use crate::record::{self, VERSION};
use crate::sources;

/// The whole program.
pub(crate) fn main<P: Program>() -> ExitCode {
    let started = Instant::now();
    let plain = Console::new(Verbosity::default(), Stream::Output);
    let words: Vec<OsString> = std::env::args_os().skip(1).collect();
    let help = || help::text(&command::<P>(), &foreign::<P>());
    if words.is_empty() {
        plain.print(help());
        return ExitCode::FAILURE;
    }
    let outcome = flags::parse(command::<P>(), &foreign::<P>(), words).and_then(|request| match request {
        Request::Run { matches, notes } => run::<P>(&matches, &notes, started),
        Request::Help => Ok(print_and_succeed(&plain, &help())),
        Request::Version => Ok(print_and_succeed(&plain, &format!("{} (brushwork) {VERSION}", P::NAME))),
    });
    outcome.unwrap_or_else(|error| {
        plain.error(&error);
        ExitCode::FAILURE
    })
}

/// The program's flags and files.
pub(crate) fn command<P: Program>() -> Command {
    let file = |name: &'static str, help: &'static str| {
        Arg::new(name).help(help).help_heading(None).value_parser(value_parser!(PathBuf))
    };
    let command = flags_only::<P>().arg(file("SOURCE", "The map, as X, X.map or X.bsp").required(true));
    if P::TAKES_DESTINATION {
        command.arg(file("DEST", "The BSP to write; by default, X.bsp beside the map"))
    } else {
        command
    }
}

/// The program's flags without its files.
pub(crate) fn flags_only<P: Program>() -> Command {
    let command = Shared::augment_args(P::augment_args(Command::new(P::NAME)));
    flags::id_style(command).about(P::ABOUT).long_about(None).version(VERSION)
}

pub(crate) fn foreign<P: Program>() -> [&'static [Foreign]; 2] {
    [P::FOREIGN, SHARED_FOREIGN]
}

/// A program's own flags and the shared ones.
pub(crate) fn parsed<P: Program>(matches: &ArgMatches, given: &[Given]) -> Result<(P, Shared)> {
    let mut shared: Shared = from_matches(matches)?;
    shared.run = Some(record::of_run::<P>(given));
    Ok((from_matches(matches)?, shared))
}

fn from_matches<T: FromArgMatches>(matches: &ArgMatches) -> Result<T> {
    T::from_arg_matches(matches).map_err(|error| Error::malformed(error.to_string()))
}

fn run<P: Program>(matches: &ArgMatches, notes: &[String], started: Instant) -> Result<ExitCode> {
    let given = flags::given(&flags_only::<P>(), matches);
    let (program, shared) = parsed::<P>(matches, &given)?;
    let file = |name| matches.try_get_one::<PathBuf>(name).ok().flatten().map(PathBuf::as_path);
    let files = Files::resolve(file("SOURCE").expect("clap requires it"), file("DEST"));

    let console = Console::new(shared.verbosity(), Stream::Output);
    console.status(format_args!("---- {} / brushwork {VERSION} ----", P::NAME));
    for note in notes {
        console.aside(note);
    }
    sources::protect(&files.map);
    for path in flags::input_files(&given) {
        sources::protect(&path);
    }
    let log = (shared.log != Some(false)).then(|| Log {
        path: shared.logfile.clone().unwrap_or_else(|| files.beside(P::LOG_SUFFIX)),
        is_named: shared.logfile.is_some(),
        append: shared.logappend,
    });
    if let Some(log) = log.as_ref().filter(|log| log.is_named) {
        log.check()?;
    }

    let outcome = shared.machine.run(|| {
        if P::TAKES_DESTINATION && files.map.exists() {
            files.check_output_folder()?;
        }
        program.run(&files, &shared, &console)
    });
    match &outcome {
        Ok(_) => console.status(format_args!("{:.3} seconds elapsed", started.elapsed().as_secs_f64())),
        Err(error) => console.error(error),
    }

    // A mistyped name leaves no log behind.
    if let Some(log) = log
        && (files.bsp.exists() || files.map.exists())
        && let Err(error) = log.write(&console)
        && outcome.is_ok()
    {
        console.diagnostics(&[Diagnostic::warning("log", format!("there is no log: {}", error.message))]);
    }
    Ok(outcome.unwrap_or(ExitCode::FAILURE))
}

fn print_and_succeed(console: &Console, text: &str) -> ExitCode {
    console.print(text);
    ExitCode::SUCCESS
}
