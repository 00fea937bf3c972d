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
//! A field of a numeric type takes any spelling that a map's values may have, such as `240.0` or `0,8`.
//! The first paragraph of its doc comment is its help, and `help_heading` names its group.

mod foreign;
pub(crate) mod help;
mod numbers;
mod rewrite;
mod shape;
mod shared;

use std::ffi::OsString;
use std::path::PathBuf;

use brushwork_common::{Error, Result};
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Command};
use rewrite::{Rewritten, Unknown};
use shape::{FlagShape, takes_path};

pub(crate) use foreign::{Foreign, Takes};
pub(crate) use numbers::respell_numbers;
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
    let rewritten = rewrite::rewrite(&command, foreign, words, Unknown::Refused)?;
    request(command, rewritten)
}

/// The same, but an unknown flag and its values are passed over with a note.
pub(crate) fn parse_leniently(
    command: Command,
    foreign: &[&[Foreign]],
    words: Vec<OsString>,
) -> Result<Request> {
    let rewritten = rewrite::rewrite(&command, foreign, words, Unknown::Noted)?;
    request(command, rewritten)
}

fn request(command: Command, rewritten: Rewritten) -> Result<Request> {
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
pub(crate) fn input_files(given: &[Given]) -> Vec<PathBuf> {
    let inputs = given.iter().filter(|flag| flag.takes_path && flag.name != "logfile");
    let paths = inputs.flat_map(|flag| flag.values.iter().flatten()).map(PathBuf::from);
    paths.filter(|path| !path.is_dir()).collect()
}

/// A flag that is on a command line, in one spelling whichever was typed.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub(crate) struct Given {
    pub(crate) name: String,
    /// One list for each time that it counts.
    pub(crate) values: Vec<Vec<OsString>>,
    pub(crate) takes_path: bool,
}

/// Those of `command`'s flags that were given and not overridden, in the order of their declaration.
pub(crate) fn given(command: &Command, matches: &ArgMatches) -> Vec<Given> {
    let mut flags = vec![];
    for arg in command.get_arguments() {
        let id = arg.get_id().as_str();
        if let Some(name) = arg.get_long()
            && matches.value_source(id) == Some(ValueSource::CommandLine)
        {
            let uses = matches.get_raw_occurrences(id).into_iter().flatten();
            let values = match FlagShape::of(arg) {
                FlagShape::Plain => vec![vec![]],
                FlagShape::Switch if matches.get_one(id) == Some(&true) => vec![vec!["1".into()]],
                FlagShape::Switch => vec![vec!["0".into()]],
                _ => uses.map(|values| values.map(OsString::from).collect()).collect(),
            };
            flags.push(Given { name: name.to_owned(), values, takes_path: takes_path(arg) });
        }
    }
    flags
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
            match FlagShape::of(&arg) {
                FlagShape::OptionalNumber => arg.require_equals(true),
                FlagShape::Values(2..) => arg.allow_hyphen_values(true).action(ArgAction::Set),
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
    let mut args = vec![];
    for arg in command.get_arguments() {
        if let (FlagShape::Switch, Some(long)) = (FlagShape::of(arg), arg.get_long()) {
            args.push(plain(long.to_owned(), arg).help(help::meaning(arg)));
            args.push(plain(format!("no{long}"), arg).help(format!("Turn off --{long}")));
        } else {
            args.push(arg.clone());
        }
    }
    Command::new(command.get_name().to_owned())
        .about(command.get_about().cloned().unwrap_or_default())
        .args(args)
}

/// clap's complaint on one line, without its usage text, and with flags spelled as users type them.
fn first_paragraph(error: &clap::Error) -> String {
    let text = error.render().to_string();
    let paragraph = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
    paragraph.lines().map(str::trim).collect::<Vec<_>>().join(" ").replace("'--", "'-")
}

#[cfg(test)]
mod tests;
