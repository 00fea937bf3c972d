//! Turns id-style words into the `--name=value` form that clap reads.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::path::Path;

use brushwork_common::number::read_numbers;
use brushwork_common::{Error, ErrorKind, Result};
use clap::{Arg, Command};

use super::foreign::{Foreign, Takes, Treatment};
use super::numbers::{self, Numeric, looks_numeric};
use super::shape::{FlagShape, takes_path};
use crate::files::has_extension;

/// A flag is suggested for an unknown one that is this many slips of the finger away.
const MOST_TYPOS: usize = 2;

/// The words that are still to be read.
type Unread = VecDeque<OsString>;

#[derive(Default)]
pub(super) struct Rewritten {
    pub(super) words: Vec<OsString>,
    pub(super) notes: Vec<String>,
    pub(super) help: bool,
    pub(super) version: bool,
}

/// What becomes of a flag that is neither declared nor foreign.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Unknown {
    Refused,
    Noted,
}

pub(super) fn rewrite(
    command: &Command,
    foreign: &[&[Foreign]],
    words: Vec<OsString>,
    treatment: Unknown,
) -> Result<Rewritten> {
    let mut out = Rewritten::default();
    let mut files = Vec::new();
    let mut words = Unread::from(words);
    while let Some(word) = words.pop_front() {
        let Some(flag) = word.to_str().filter(|word| word.len() > 1 && word.starts_with('-')) else {
            // An unset variable in a script or an editor's profile leaves an empty word.
            if !word.is_empty() {
                files.push(word);
            }
            continue;
        };
        if flag == "--" {
            files.extend(words);
            break;
        }
        let (typed, joined) = flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)));
        if let Some(value) = joined {
            words.push_front(value.into());
        }
        let name = bare_name(typed);
        if let Some(arg) = declared(command, &name) {
            out.push_declared(arg, &mut words)?;
        } else if let Some(arg) = negated(command, &name) {
            let on = !take_switch(&mut words);
            out.words.push(format!("--{}={on}", long(arg)).into());
        } else if let Some(row) = foreign.iter().copied().flatten().find(|row| row.names().any(|n| n == name))
        {
            out.skip_foreign(&name, row, &mut words)?;
        } else if matches!(name.as_str(), "help" | "h" | "?") {
            out.help = true;
        } else if name == "version" {
            out.version = true;
        } else if treatment == Unknown::Noted {
            let is_file_to_come = files.is_empty() && command.get_positionals().next().is_some();
            let passed = [typed.into()].into_iter().chain(take_unknown_values(&mut words, is_file_to_come));
            let passed = passed.collect::<Vec<OsString>>().join(" ".as_ref());
            out.notes.push(format!(
                "{} has no effect: {}",
                passed.display(),
                unknown(command, typed, &name).message
            ));
        } else {
            return Err(unknown(command, typed, &name));
        }
    }
    out.words.push("--".into());
    out.words.append(&mut files);
    Ok(out)
}

impl Rewritten {
    fn push_declared(&mut self, arg: &Arg, words: &mut Unread) -> Result<()> {
        let flag = OsString::from(format!("--{}", long(arg)));
        let with = |value: OsString| [flag.clone(), value].join("=".as_ref());
        match FlagShape::of(arg) {
            FlagShape::Plain => {
                if take_switch(words) {
                    self.words.push(flag);
                } else {
                    self.words.retain(|earlier| *earlier != flag);
                }
            }
            FlagShape::Switch => self.words.push(with(take_switch(words).to_string().into())),
            FlagShape::OptionalNumber => {
                let value = take_number(words).map(|value| self.respelled(arg, value)).transpose()?;
                self.words.push(value.map_or(flag.clone(), with));
            }
            FlagShape::Values(count) => {
                let mut values = take_values(long(arg), count, words)?;
                let most = arg.get_num_args().map_or(count, |range| range.max_values());
                values.extend((count..most).map_while(|_| take_number(words)));
                let count = values.len();
                if count > 1 {
                    self.words.push(flag.clone());
                }
                for value in values {
                    let value = self.respelled(arg, value)?;
                    self.words.push(if count > 1 { value } else { with(value) });
                }
            }
        }
        Ok(())
    }

    /// A value as clap reads it. Like ericw-tools, this drops the fraction where a whole number is wanted.
    fn respelled(&mut self, arg: &Arg, value: OsString) -> Result<OsString> {
        let Some(numeric) = Numeric::of(arg) else { return Ok(value) };
        let flag = format!("-{}", long(arg));
        let mut number = numbers::read(&flag, &value)?;
        if numeric == Numeric::Whole && number.fract() != 0.0 {
            if number.abs() < 1.0 {
                // Many flags take 0 to mean "off", which is not what a small number asks for.
                return Err(Error::malformed(format!("{flag} takes a whole number, not {number}")));
            }
            self.notes
                .push(format!("{flag} takes a whole number, so {number} is read as {}", number.trunc()));
            number = number.trunc();
        }
        Ok(number.to_string().into())
    }

    fn skip_foreign(&mut self, name: &str, row: &Foreign, words: &mut Unread) -> Result<()> {
        let (takes, reason) = match row.treatment {
            Treatment::Noted { takes, reason } => (takes, reason),
            Treatment::Refused { feature } => {
                return Err(Error::new(
                    ErrorKind::Unsupported,
                    format!("-{name} is not supported: brushwork has no {feature}"),
                ));
            }
        };
        match takes {
            Takes::Nothing => _ = take_switch(words),
            Takes::Values(count) => _ = take_values(name, count, words)?,
            Takes::Numbers(most) => {
                for _ in 0..most {
                    take_number(words);
                }
            }
        }
        let note = format!("-{name} has no effect: {reason}");
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
        Ok(())
    }
}

/// Makes the paths among `words` start from `folder`. A game's folder that is not there stays as it is,
/// since `-gamedir ad` may also lie beside the base game.
pub(crate) fn rebase_paths(command: &Command, mut words: Vec<OsString>, folder: &Path) -> Vec<OsString> {
    let wants_path =
        |flag: &str| flag.starts_with('-') && declared(command, &bare_name(flag)).is_some_and(takes_path);
    let rebased = |flag: &str, path: &str| {
        let from_folder = folder.join(path);
        let is_game = matches!(bare_name(flag).as_str(), "gamedir" | "basedir");
        if is_game && !from_folder.exists() { path.into() } else { from_folder.into_os_string() }
    };
    let mut waiting_flag: Option<String> = None;
    for word in &mut words {
        let text = word.to_string_lossy().into_owned();
        if let Some(flag) = waiting_flag.take() {
            *word = rebased(&flag, &text);
        } else if let Some((flag, path)) = text.split_once('=')
            && wants_path(flag)
        {
            *word = [flag.into(), rebased(flag, path)].join("=".as_ref());
        } else if wants_path(&text) {
            waiting_flag = Some(text);
        }
    }
    words
}

fn bare_name(flag: &str) -> String {
    flag.trim_start_matches(['-', '_']).to_ascii_lowercase().replace('-', "_")
}

fn long(arg: &Arg) -> &str {
    arg.get_long().unwrap_or_default()
}

fn declared<'a>(command: &'a Command, name: &str) -> Option<&'a Arg> {
    command.get_arguments().find(|arg| {
        arg.get_long().is_some_and(|long| long.replace('-', "_") == name)
            || arg.get_all_aliases().is_some_and(|all| all.contains(&name))
    })
}

/// The switch that `-noNAME` turns off.
fn negated<'a>(command: &'a Command, name: &str) -> Option<&'a Arg> {
    declared(command, name.strip_prefix("no")?).filter(|arg| FlagShape::of(arg) == FlagShape::Switch)
}

/// Takes the `0`, `1` or `-1` that may follow a switch, and says whether the switch is on.
fn take_switch(words: &mut Unread) -> bool {
    let next = words.front().filter(|word| looks_numeric(word));
    match next.and_then(|word| numbers::read("", word).ok()) {
        Some(value @ (-1.0 | 0.0 | 1.0)) => {
            words.pop_front();
            value > 0.0
        }
        _ => true,
    }
}

fn take_number(words: &mut Unread) -> Option<OsString> {
    words.pop_front_if(|word| looks_numeric(word))
}

/// The words up to the next flag, bar a last one that must be the file.
fn take_unknown_values(words: &mut Unread, is_file_to_come: bool) -> Vec<OsString> {
    let is_value = |word: &&OsString| looks_numeric(word) || !word.as_encoded_bytes().starts_with(b"-");
    let is_map = |word: &&OsString| ["map", "bsp"].iter().any(|end| has_extension(word.as_ref(), end));
    let count = words.iter().take_while(|word| is_value(word) && !is_map(word)).count();
    words.drain(..count.min(words.len().saturating_sub(is_file_to_come.into()))).collect()
}

fn take_values(name: &str, count: usize, words: &mut Unread) -> Result<Vec<OsString>> {
    // A vector may be quoted whole, as it is in a map.
    if count > 1
        && let Some(Ok(vector)) = words.front().map(|word| read_numbers(word.as_encoded_bytes()))
        && vector.len() == count
    {
        words.pop_front();
        return Ok(vector.iter().map(|number| number.to_string().into()).collect());
    }
    if words.len() < count {
        let wanted = if count == 1 { "a value".to_owned() } else { format!("{count} values") };
        return Err(Error::malformed(format!("-{name} needs {wanted}")));
    }
    Ok(words.drain(..count).collect())
}

fn unknown(command: &Command, typed: &str, name: &str) -> Error {
    let nearest = command
        .get_arguments()
        .filter_map(Arg::get_long)
        .map(|long| (strsim::damerau_levenshtein(long, name), long))
        .filter(|&(distance, _)| distance <= MOST_TYPOS)
        .min();
    Error::malformed(match nearest {
        Some((_, long)) => format!("unknown flag {typed}; did you mean -{long}?"),
        None => format!("unknown flag {typed}; `{} -help` lists them all", command.get_name()),
    })
}
