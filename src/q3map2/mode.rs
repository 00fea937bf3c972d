//! What each of `q3map2`'s modes supplies, and how its flags are read.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use brushwork_common::{Error, Result};
use clap::{Arg, ArgMatches, Args, Command, FromArgMatches, value_parser};

use super::common::{self, Common};
use crate::console::Console;
use crate::files::Files;
use crate::flags::{self, Foreign, Request};

/// One job of `q3map2`, implemented on the struct of its own flags.
pub(crate) trait Mode: Args + FromArgMatches + Sync {
    /// The flag that chooses it, without its dash.
    const NAME: &'static str;
    /// The first line of `-help`.
    const ABOUT: &'static str;
    /// Whether it takes several maps, one after another.
    const TAKES_SEVERAL: bool = false;
    const FOREIGN: &'static [Foreign] = &[];

    /// Reads the inputs, does the work inside the thread pool, and commits the outputs.
    /// An error is printed and exits with 1.
    fn run(&self, files: &Files, common: &Common, console: &Console) -> Result<ExitCode>;
}

/// A mode's own flags.
pub(crate) fn own_flags<M: Mode>() -> Command {
    let command = M::augment_args(Command::new(format!("q3map2 -{}", M::NAME)));
    flags::id_style(command).about(M::ABOUT).long_about(None)
}

/// Those and the common ones.
pub(crate) fn flags_only<M: Mode>() -> Command {
    let command = Common::augment_args(M::augment_args(Command::new(format!("q3map2 -{}", M::NAME))));
    flags::id_style(command).about(M::ABOUT).long_about(None)
}

/// Those and the map.
pub(crate) fn command<M: Mode>() -> Command {
    let source = Arg::new("SOURCE").help("The map, as X, X.map or X.bsp").help_heading(None).required(true);
    let most = if M::TAKES_SEVERAL { usize::MAX } else { 1 };
    flags_only::<M>().arg(source.num_args(1..=most).value_parser(value_parser!(PathBuf)))
}

pub(crate) fn foreign<M: Mode>() -> [&'static [Foreign]; 2] {
    [M::FOREIGN, common::FOREIGN]
}

/// A flag that no table has gets a note, since the forks of q3map2 have hundreds.
pub(crate) fn parse<M: Mode>(command: Command, words: Vec<OsString>) -> Result<Request> {
    flags::parse_leniently(command, &foreign::<M>(), words)
}

pub(crate) fn parsed<M: Mode>(matches: &ArgMatches) -> Result<(M, Common)> {
    let refusal = |error: clap::Error| Error::malformed(error.to_string());
    let common = Common::from_arg_matches(matches).map_err(refusal)?;
    common.check_game()?;
    Ok((M::from_arg_matches(matches).map_err(refusal)?, common))
}
