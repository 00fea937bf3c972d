//! One stage's flags in a build: from `brushwork.toml`, then from the command line.

use std::ffi::OsString;
use std::path::Path;

use brushwork_common::{Error, Result};

use crate::flags::{self, Given, Request, Shared};
use crate::program::Program;
use crate::stage;

/// Flags that make a program update or convert files instead of compiling.
const PARTIAL_RUNS: [&str; 3] = ["onlyents", "convert", "litonly"];
/// Flags about a whole process, for which `brushwork` has its own options.
const PROCESS_FLAGS: [&str; 8] =
    ["threads", "lowpriority", "simd", "logfile", "logappend", "verbose", "quiet", "connect"];

pub(crate) struct StageSettings<P> {
    pub(crate) flags: P,
    pub(crate) shared: Shared,
    /// The same flags as words, which is their part of a cache key.
    pub(super) given: Vec<Given>,
    pub(super) notes: Vec<String>,
}

impl<P: Program> StageSettings<P> {
    pub(crate) fn parse(words: Vec<OsString>) -> Result<Self> {
        let blame = |message: &str| Error::malformed(format!("in the flags for {}: {message}", P::NAME));
        let command = stage::flags_only::<P>();
        let request = flags::parse(command.clone(), &stage::foreign::<P>(), words);
        let Request::Run { matches, mut notes } = request.map_err(|error| blame(&error.message))? else {
            return Err(blame(&format!("run `{} -help` for the list", P::NAME)));
        };
        let given = flags::given(&command, &matches);
        review(&given, P::NAME, &mut notes).map_err(|error| blame(&error.message))?;
        let (flags, shared) = stage::parsed(&matches, &given)?;
        Ok(Self { flags, shared, given, notes })
    }

    /// The words of one run of flags, whose paths start from `folder`. Each run is parsed alone first, so
    /// that a fault is blamed on the place that has it.
    pub(crate) fn checked_words(text: &str, folder: &Path) -> Result<Vec<OsString>> {
        let words = split_words(text)?.into_iter().map(OsString::from).collect();
        let words = flags::rebase_paths(&stage::flags_only::<P>(), words, folder);
        Self::parse(words.clone())?;
        Ok(words)
    }
}

/// Refuses the flags that a build cannot honour, and notes those that it passes over.
pub(super) fn review(given: &[Given], program: &str, notes: &mut Vec<String>) -> Result<()> {
    for Given { name, .. } in given {
        if PARTIAL_RUNS.contains(&name.as_str()) {
            return Err(Error::malformed(format!(
                "-{name} does not build a whole map; run {program} itself for that"
            )));
        }
        if PROCESS_FLAGS.contains(&name.as_str()) {
            notes.push(format!("-{name} has no effect on one stage of a build"));
        }
    }
    Ok(())
}

/// Splits flags at spaces outside double quotes. A backslash is an ordinary character, as in Windows paths.
pub(super) fn split_words(text: &str) -> Result<Vec<String>> {
    let (mut words, mut word, mut quoted) = (vec![], None::<String>, false);
    for c in text.chars() {
        if c.is_whitespace() && !quoted {
            words.extend(word.take());
        } else if c == '"' {
            quoted = !quoted;
            word.get_or_insert_default();
        } else {
            word.get_or_insert_default().push(c);
        }
    }
    words.extend(word);
    if quoted { Err(Error::malformed("a double quote among the flags is not closed")) } else { Ok(words) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_hold_a_path_together() {
        assert_eq!(
            split_words(r#" -wadpath "C:\My Wads\"  -x """#).unwrap(),
            ["-wadpath", r"C:\My Wads\", "-x", ""]
        );
        assert!(split_words("-wadpath \"a").is_err());
    }
}
