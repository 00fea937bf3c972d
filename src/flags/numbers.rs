//! Numbers on a command line are read as those in a map are, and handed to clap in Rust's own spelling.

use std::any::TypeId;
use std::ffi::{OsStr, OsString};

use brushwork_common::number::read_number;
use brushwork_common::{Error, Result};
use clap::{Arg, Command};

use super::shape::FlagShape;

/// The numbers that a flag takes, by the type of its field.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Numeric {
    Whole,
    Real,
}

impl Numeric {
    pub(super) fn of(arg: &Arg) -> Option<Self> {
        let is_among = |types: &[TypeId]| types.iter().any(|&id| arg.get_value_parser().type_id() == id);
        let signed = [TypeId::of::<i32>(), TypeId::of::<i64>()];
        let unsigned = [TypeId::of::<u8>(), TypeId::of::<u32>(), TypeId::of::<u64>(), TypeId::of::<usize>()];
        if is_among(&signed) || is_among(&unsigned) {
            Some(Self::Whole)
        } else if is_among(&[TypeId::of::<f32>(), TypeId::of::<f64>()]) {
            Some(Self::Real)
        } else {
            None
        }
    }
}

/// Reads a value of `flag`.
pub(super) fn read(flag: &str, word: &OsStr) -> Result<f64> {
    let refusal = |reason| Error::malformed(format!("invalid value for {flag}: {reason}"));
    // Adding zero turns -0 into 0.
    Ok(read_number(word.as_encoded_bytes()).map_err(refusal)? + 0.0)
}

/// Whether a word that may be a number or a file is a number.
pub(super) fn looks_numeric(word: &OsStr) -> bool {
    word.to_str().is_some_and(|text| text.replace(',', ".").parse::<f64>().is_ok_and(f64::is_finite))
}

/// Respells the numbers among the words of a command line with subcommands and two dashes.
pub(crate) fn respell_numbers(
    program: &Command,
    words: impl Iterator<Item = OsString>,
) -> Result<Vec<OsString>> {
    let (mut command, mut words, mut out) = (program, words, vec![]);
    while let Some(word) = words.next() {
        let text = word.to_string_lossy().into_owned();
        if text == "--" {
            out.push(word);
            break;
        }
        command = command.find_subcommand(&text).unwrap_or(command);
        let (flag, joined) = text.split_once('=').map_or((&*text, None), |(flag, value)| (flag, Some(value)));
        let mut known = command.get_arguments().chain(program.get_arguments());
        let arg = flag.strip_prefix("--").and_then(|name| known.find(|arg| arg.get_long() == Some(name)));
        let Some((arg, FlagShape::Values(count))) = arg.map(|arg| (arg, FlagShape::of(arg))) else {
            out.push(word);
            continue;
        };
        let is_numeric = Numeric::of(arg).is_some();
        match joined {
            Some(value) if is_numeric => out.push(format!("{flag}={}", read(flag, value.as_ref())?).into()),
            Some(_) => out.push(word),
            None => {
                out.push(word);
                for value in words.by_ref().take(count) {
                    out.push(if is_numeric { read(flag, &value)?.to_string().into() } else { value });
                }
            }
        }
    }
    out.extend(words);
    Ok(out)
}
