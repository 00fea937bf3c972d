//! Turns id-style words into the `--name=value` form that clap reads.

use std::ffi::OsString;
use std::iter::Peekable;
use std::path::Path;

use brushwork_common::{Error, ErrorKind, Result};
use clap::{Arg, Command};

use super::Shape;
use super::foreign::{Foreign, Takes, Treatment};

type Words = Peekable<std::vec::IntoIter<OsString>>;

#[derive(Default)]
pub(super) struct Rewritten {
    pub(super) words: Vec<OsString>,
    pub(super) notes: Vec<String>,
    pub(super) help: bool,
    pub(super) version: bool,
}

pub(super) fn rewrite(command: &Command, foreign: &[&[Foreign]], words: Vec<OsString>) -> Result<Rewritten> {
    let mut out = Rewritten::default();
    let mut files = Vec::new();
    let mut words = words.into_iter().peekable();
    while let Some(word) = words.next() {
        let Some(flag) = word.to_str().filter(|word| word.len() > 1 && word.starts_with('-')) else {
            // An unset variable in a script or an editor's profile leaves an empty word.
            files.extend((!word.is_empty()).then_some(word));
            continue;
        };
        if flag == "--" {
            files.extend(words.by_ref());
            break;
        }
        let (typed, joined) = flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)));
        if let Some(value) = joined {
            words = std::iter::once(value.into()).chain(words).collect::<Vec<_>>().into_iter().peekable();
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
        } else {
            return Err(unknown(command, typed, &name));
        }
    }
    out.words.push("--".into());
    out.words.append(&mut files);
    Ok(out)
}

impl Rewritten {
    fn push_declared(&mut self, arg: &Arg, words: &mut Words) -> Result<()> {
        let flag = OsString::from(format!("--{}", long(arg)));
        let with = |value: OsString| [flag.clone(), value].join("=".as_ref());
        match Shape::of(arg) {
            Shape::Plain if take_switch(words) => self.words.push(flag),
            Shape::Plain => self.words.retain(|earlier| *earlier != flag),
            Shape::Switch => self.words.push(with(take_switch(words).to_string().into())),
            Shape::OptionalNumber => self.words.push(words.next_if(is_number).map_or(flag.clone(), with)),
            Shape::Values(1) => self.words.extend(take_values(long(arg), 1, words)?.into_iter().map(with)),
            Shape::Values(count) => {
                self.words.push(flag);
                self.words.extend(take_values(long(arg), count, words)?);
            }
        }
        Ok(())
    }

    fn skip_foreign(&mut self, name: &str, row: &Foreign, words: &mut Words) -> Result<()> {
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
            Takes::Numbers(most) => _ = std::iter::from_fn(|| words.next_if(is_number)).take(most).count(),
        }
        let note = format!("-{name} has no effect: {reason}");
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
        Ok(())
    }
}

/// Makes the paths among `words` start from `folder`. One that is not there stays as it is, since a
/// bare name such as `-gamedir ad` has other meanings.
pub(crate) fn rebase_paths(command: &Command, mut words: Vec<OsString>, folder: &Path) -> Vec<OsString> {
    let takes_path = |flag: &str| {
        flag.starts_with('-') && declared(command, &bare_name(flag)).is_some_and(super::takes_path)
    };
    let rebased = |path: &str| Some(folder.join(path)).filter(|path| path.exists()).unwrap_or(path.into());
    let mut is_path = false;
    for word in &mut words {
        let text = word.to_string_lossy().into_owned();
        match text.split_once('=') {
            _ if is_path => *word = rebased(&text).into(),
            Some((flag, path)) if takes_path(flag) => {
                *word = [flag.into(), rebased(path).into_os_string()].join("=".as_ref())
            }
            _ => {}
        }
        is_path = !is_path && takes_path(&text);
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
        arg.get_long() == Some(name) || arg.get_all_aliases().is_some_and(|all| all.contains(&name))
    })
}

/// The switch that `-noNAME` turns off.
fn negated<'a>(command: &'a Command, name: &str) -> Option<&'a Arg> {
    declared(command, name.strip_prefix("no")?).filter(|arg| Shape::of(arg) == Shape::Switch)
}

/// Takes the `0`, `1` or `-1` that may follow a switch, and says whether the switch is on.
fn take_switch(words: &mut Words) -> bool {
    words.next_if(|word| matches!(word.to_str(), Some("0" | "1" | "-1"))).is_none_or(|word| word == "1")
}

fn take_values(name: &str, count: usize, words: &mut Words) -> Result<Vec<OsString>> {
    let mut values = Vec::new();
    while values.len() < count {
        let Some(word) = words.next() else {
            let wanted = if count == 1 { "a value".to_owned() } else { format!("{count} values") };
            return Err(Error::malformed(format!("-{name} needs {wanted}")));
        };
        // A vector may be quoted whole, as it is in a map.
        match word.to_str().filter(|text| count > 1 && text.split_whitespace().count() == count) {
            Some(text) => values.extend(text.split_whitespace().map(OsString::from)),
            None => values.push(word),
        }
    }
    Ok(values)
}

fn is_number(word: &OsString) -> bool {
    word.to_str().and_then(|text| text.parse::<f64>().ok()).is_some_and(f64::is_finite)
}

fn unknown(command: &Command, typed: &str, name: &str) -> Error {
    let nearest = command
        .get_arguments()
        .filter_map(Arg::get_long)
        .map(|long| (strsim::damerau_levenshtein(long, name), long))
        .filter(|&(distance, _)| distance <= 2)
        .min();
    Error::malformed(match nearest {
        Some((_, long)) => format!("unknown flag {typed}; did you mean -{long}?"),
        None => format!("unknown flag {typed}; `{} -help` lists them all", command.get_name()),
    })
}
