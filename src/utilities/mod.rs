//! What `bspinfo`, `bsputil` and `maputil` have in common: a command line of operations, done in their order.

pub(crate) mod bspinfo;
pub(crate) mod bsputil;
mod hulls;
pub(crate) mod maputil;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use brushwork_common::number::read_numbers;
use brushwork_common::{Error, Result};
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, value_parser};
use glam::DVec3;

use crate::console::{Console, Stream, Verbosity};
use crate::flags::{self, Foreign, Request, SHARED_FOREIGN, Shared, help};
use crate::outputs::Log;
use crate::record::VERSION;

/// One of the three programs.
pub(crate) struct Utility {
    pub(crate) name: &'static str,
    about: &'static str,
    /// The name of its file argument, and the help for that.
    file: [&'static str; 2],
    /// Each operation as it is typed, with the names of its values, and its help.
    operations: &'static [[&'static str; 2]],
    pub(crate) foreign: &'static [Foreign],
    run: fn(&Invocation, &Console) -> Result<()>,
}

/// A command line, read.
struct Invocation {
    files: Vec<PathBuf>,
    steps: Vec<Step>,
    shared: Shared,
}

/// One use of an operation.
struct Step {
    name: &'static str,
    values: Vec<OsString>,
}

pub(crate) const ALL: [&Utility; 3] = [&bspinfo::BSPINFO, &bsputil::BSPUTIL, &maputil::MAPUTIL];

impl Utility {
    /// The whole program.
    pub(crate) fn main(&self) -> ExitCode {
        let plain = Console::new(Verbosity::default(), Stream::Output);
        let foreign = [self.foreign, SHARED_FOREIGN];
        let words: Vec<OsString> = std::env::args_os().skip(1).collect();
        if words.is_empty() {
            plain.print(help::text(&self.command(), &foreign));
            return ExitCode::FAILURE;
        }
        match flags::parse(self.command(), &foreign, words) {
            Ok(Request::Run { matches, notes }) => return self.run_and_log(&matches, &notes),
            Ok(Request::Help) => plain.print(help::text(&self.command(), &foreign)),
            Ok(Request::Version) => plain.print(format_args!("{} (brushwork) {VERSION}", self.name)),
            Err(error) => {
                plain.error(&error);
                return ExitCode::FAILURE;
            }
        }
        ExitCode::SUCCESS
    }

    /// Its operations and its file, without the flags that all programs share.
    pub(crate) fn own_command(&self) -> Command {
        let [file, help] = self.file;
        let file =
            Arg::new(file).help(help).required(true).num_args(1..).value_parser(value_parser!(PathBuf));
        let mut command =
            flags::id_style(Command::new(self.name)).about(self.about).version(VERSION).arg(file);
        for [spelling, help] in self.operations {
            let (name, values) = spelling.split_once(' ').unwrap_or((spelling, ""));
            let mut arg = Arg::new(name).long(name).help(help).help_heading("Operations");
            arg = if values.is_empty() {
                arg.action(ArgAction::SetTrue)
            } else {
                let arg = arg.value_names(values.split(' ')).value_parser(value_parser!(OsString));
                arg.action(ArgAction::Append).allow_hyphen_values(true)
            };
            command = command.arg(arg);
        }
        command
    }

    pub(crate) fn command(&self) -> Command {
        let shared = flags::id_style(Shared::augment_args(Command::new(self.name)));
        self.own_command().args(shared.get_arguments())
    }

    fn steps(&self, matches: &ArgMatches) -> Vec<Step> {
        let mut steps = vec![];
        for [spelling, _] in self.operations {
            let name = spelling.split(' ').next().unwrap_or_default();
            if matches.value_source(name) != Some(clap::parser::ValueSource::CommandLine) {
                continue;
            }
            let mut places = matches.indices_of(name).into_iter().flatten();
            for values in matches.get_raw_occurrences(name).into_iter().flatten() {
                let values: Vec<_> = values.map(OsString::from).collect();
                steps.push((places.nth(values.len() - 1), Step { name, values }));
            }
        }
        steps.sort_by_key(|(place, _)| *place);
        steps.into_iter().map(|(_, step)| step).collect()
    }

    fn run_and_log(&self, matches: &ArgMatches, notes: &[String]) -> ExitCode {
        let shared = Shared::from_arg_matches(matches).expect("they were parsed as its flags");
        let files = matches.get_many(self.file[0]).into_iter().flatten().cloned().collect();
        let console = Console::new(shared.verbosity(), Stream::Output);
        console.status(format_args!("---- {} / brushwork {VERSION} ----", self.name));
        for note in notes {
            console.aside(note);
        }
        let log = shared.logfile.clone().filter(|_| shared.log != Some(false));
        let log = log.map(|path| Log { path, is_named: true, append: shared.logappend });
        let invocation = Invocation { files, steps: self.steps(matches), shared };
        let outcome = invocation.shared.machine.run(|| (self.run)(&invocation, &console));
        let outcome =
            outcome.and_then(|()| console.check_printed()).inspect_err(|error| console.error(error));
        let logged = log.map_or(Ok(()), |log| log.write(&console)).inspect_err(|error| console.error(error));
        if outcome.and(logged).is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }
}

impl Invocation {
    /// The file of a program that takes one.
    fn only_file(&self) -> Result<&Path> {
        match &self.files[..] {
            [file] => Ok(file),
            files => {
                let names: Vec<_> = files.iter().map(|file| file.display().to_string()).collect();
                Err(Error::malformed(format!("name one file, not {}", names.join(" and "))))
            }
        }
    }
}

impl Step {
    fn fault(&self, what: impl std::fmt::Display) -> Error {
        Error::malformed(format!("--{}: {what}", self.name))
    }

    fn path(&self, index: usize) -> &Path {
        Path::new(&self.values[index])
    }

    fn word(&self, index: usize) -> String {
        self.values[index].to_string_lossy().into_owned()
    }

    fn number(&self, index: usize) -> Result<f64> {
        match read_numbers(self.values[index].as_encoded_bytes()).map_err(|why| self.fault(why))?[..] {
            [number] => Ok(number),
            _ => Err(self.fault(format_args!("\"{}\" is not one number", self.word(index)))),
        }
    }

    fn index(&self, index: usize) -> Result<usize> {
        let word = self.word(index);
        word.parse().map_err(|_| self.fault(format_args!("\"{word}\" is not a whole number, 0 or more")))
    }

    fn vector(&self, first: usize) -> Result<DVec3> {
        Ok(DVec3::new(self.number(first)?, self.number(first + 1)?, self.number(first + 2)?))
    }

    /// What the first value stands for in a table of names.
    fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T> {
        let word = self.word(0);
        let found = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(&word));
        found.map(|&(_, choice)| choice).ok_or_else(|| {
            let names: Vec<_> = choices.iter().map(|&(name, _)| name).collect();
            self.fault(format_args!("\"{word}\" is none of {}", names.join(", ")))
        })
    }
}
