//! Command lines in id's style, parsed by clap.
//!
//! A flag is declared once, as a field of a `clap::Args` struct. Its type says how it is spelled:
//!
//! | Declaration | Spellings |
//! |---|---|
//! | `bool` | `-fast`, `-fast 1`, `-fast 0` |
//! | `Option<bool>` | `-litwater`, `-litwater 0`, `-nolitwater` |
//! | `Option<T>` | `-level 4`, `-dirtscale -1`; the last one wins |
//! | `Vec<T>` | `-wadpath a -wadpath b` |
//! | `num_args = 0..=1, default_missing_value = "1"` | `-bounce`, `-bounce 15`; only a number is taken |
//! | `num_args = 3` | `-lightgrid_dist 64 64 64`; the last one wins |
//!
//! The first paragraph of its doc comment is its help, and `help_heading` names its group.

mod foreign;
pub(crate) mod help;
mod rewrite;
mod shared;

use std::ffi::OsString;
use std::path::PathBuf;

use brushwork_common::{Error, Result};
use clap::{Arg, ArgAction, ArgMatches, Command};

pub(crate) use foreign::{Foreign, Takes};
pub(crate) use rewrite::rebase_paths;
pub(crate) use shared::{SHARED_FOREIGN, Shared};

/// What a command line asks for.
pub(crate) enum Request {
    Help,
    Version,
    Run {
        matches: ArgMatches,
        /// One line for each flag that was accepted but has no effect.
        notes: Vec<String>,
    },
}

/// Parses `words`, which exclude the program's name. `command` must have been through [`id_style`].
pub(crate) fn parse(command: Command, foreign: &[&[Foreign]], words: Vec<OsString>) -> Result<Request> {
    let rewritten = rewrite::rewrite(&command, foreign, words)?;
    if rewritten.help {
        return Ok(Request::Help);
    }
    if rewritten.version {
        return Ok(Request::Version);
    }
    match command.try_get_matches_from(rewritten.words) {
        Ok(matches) => Ok(Request::Run { matches, notes: rewritten.notes }),
        Err(error) => Err(Error::malformed(first_paragraph(&error))),
    }
}

/// The files that the flags name for reading.
pub(crate) fn input_files(command: &Command, matches: &ArgMatches) -> Vec<PathBuf> {
    let inputs = command.get_arguments().filter(|arg| takes_path(arg) && arg.get_id() != "logfile");
    let values = inputs.filter_map(|arg| matches.get_raw(arg.get_id().as_str())).flatten();
    values.map(PathBuf::from).filter(|path| !path.is_dir()).collect()
}

fn takes_path(arg: &Arg) -> bool {
    let value = arg.get_value_names().and_then(<[_]>::first);
    value.is_some_and(|value| matches!(value.as_str(), "FILE" | "DIR" | "PATH" | "MAP"))
}

/// Gives a command's flags the behaviour in the table above.
pub(crate) fn id_style(command: Command) -> Command {
    command
        .no_binary_name(true)
        .args_override_self(true)
        .disable_help_flag(true)
        .disable_version_flag(true)
        .mut_args(|arg| {
            let Some(long) = arg.get_long().map(|long| long.replace('-', "_")) else { return arg };
            match Shape::of(&arg) {
                Shape::OptionalNumber => arg.require_equals(true),
                Shape::Values(2..) => arg.allow_hyphen_values(true).action(ArgAction::Set),
                _ => arg,
            }
            .long(long)
        })
}

/// Turns each switch into the two plain flags that users see, for man pages and completions.
pub(crate) fn spelled_out(command: Command) -> Command {
    let plain = |name: String, like: &Arg| {
        let heading = like.get_help_heading().unwrap_or("Flags").to_owned();
        Arg::new(name.clone()).long(name).action(ArgAction::SetTrue).help_heading(heading)
    };
    let args = command.get_arguments().flat_map(|arg| match (Shape::of(arg), arg.get_long()) {
        (Shape::Switch, Some(long)) => vec![
            plain(long.to_owned(), arg).help(help::meaning(arg)),
            plain(format!("no{long}"), arg).help(format!("Turn off --{long}")),
        ],
        _ => vec![arg.clone()],
    });
    Command::new(command.get_name().to_owned())
        .about(command.get_about().cloned().unwrap_or_default())
        .args(args)
}

/// What may follow a flag.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    /// Off unless given.
    Plain,
    /// On, off, or left to its default.
    Switch,
    OptionalNumber,
    Values(usize),
}

impl Shape {
    fn of(arg: &Arg) -> Self {
        if !arg.get_action().takes_values() {
            return Self::Plain;
        }
        if arg.get_value_parser().type_id() == std::any::TypeId::of::<bool>() {
            return Self::Switch;
        }
        match arg.get_num_args().map(|range| range.min_values()) {
            Some(0) => Self::OptionalNumber,
            Some(count) => Self::Values(count),
            None => Self::Values(arg.get_value_names().map_or(1, <[_]>::len)),
        }
    }
}

/// clap's complaint on one line, without its usage text, and with flags spelled as users type them.
fn first_paragraph(error: &clap::Error) -> String {
    let text = error.render().to_string();
    let paragraph = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
    paragraph.lines().map(str::trim).collect::<Vec<_>>().join(" ").replace("'--", "'-")
}

#[cfg(test)]
mod tests;
