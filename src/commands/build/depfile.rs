//! The rules that tell Make and Ninja what a BSP was built from.
//!
//! Names come from maps, so none may reach either tool as syntax. The two also disagree on what is syntax,
//! and neither has an escape for all of it, so an input with an odd name is listed by a link with a plain one.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Component, Path, PathBuf};
use std::time::{Duration, SystemTime};

use brushwork_common::Result;

use super::job::Builder;
use super::report::MapBuild;
use crate::files::{self, Stamp};
use crate::outputs::{self, Outputs};

/// A target that never exists, so that Make runs every rule that needs it.
const ALWAYS: &str = ".brushwork/always";
/// The coarsest step in which a file system keeps dates.
const DATE_STEP: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    /// What both tools read.
    Common,
    /// Make is running this command, and can test for a file's arrival.
    Make,
}

struct Rule<'a> {
    bsp: &'a Path,
    prerequisites: BTreeSet<PathBuf>,
    /// The first part that is missing of each path that was looked for in vain.
    absent: BTreeSet<PathBuf>,
}

pub(super) fn write(path: &Path, builds: &[MapBuild], builder: &Builder) -> Result<()> {
    let is_under_make = std::env::var_os("MAKELEVEL").is_some_and(|level| !level.is_empty());
    let dialect = if is_under_make { Dialect::Make } else { Dialect::Common };
    let rules: Vec<_> = builds.iter().filter_map(|build| Rule::of(build, dialect)).collect();
    let text = text(&rules, dialect);
    // Writing it would date its folder, which may be a prerequisite.
    if !path.is_file() || fs::read(path).ok().as_ref() != Some(&text) {
        let mut outputs = Outputs::default();
        outputs.write_named(path, text)?;
        outputs.commit(builder.console)?;
    }
    for rule in &rules {
        rule.date_bsp(builder);
    }
    Ok(())
}

impl<'a> Rule<'a> {
    fn of(build: &'a MapBuild, dialect: Dialect) -> Option<Self> {
        let current = std::env::current_dir().unwrap_or_default();
        let (mut prerequisites, mut absent) = (BTreeSet::new(), BTreeSet::new());
        let lacks_wad = build.remarks.diagnostics.iter().any(|diagnostic| diagnostic.code == "missing-wad");
        for input in &build.inputs {
            match find(input.strip_prefix(&current).unwrap_or(input)) {
                Ok(found) => _ = prerequisites.insert(plainly_named(found)),
                Err(missing) if dialect == Dialect::Make => _ = absent.insert(missing),
                // A folder's date is all that tells Ninja of a new file. It tells of every other one
                // too, so only a WAD that the map names is worth it.
                Err(missing) if lacks_wad && files::has_extension(input, "wad") => {
                    prerequisites.insert(plainly_named(files::folder_of(&missing).into()));
                }
                Err(_) => {}
            }
        }
        Some(Self { bsp: build.bsp.as_deref()?, prerequisites, absent })
    }

    /// Both tools go by dates alone, so the BSP's must say whether it is up to date.
    fn date_bsp(&self, builder: &Builder) {
        let date = |path: &Path| Stamp::of(path).map(|stamp| stamp.modified);
        let outdating = self.prerequisites.iter().filter(|path| builder.snapshots.was_saved_meanwhile(path));
        let new_date = if let Some(saved) = outdating.filter_map(|path| date(path)).min() {
            saved - DATE_STEP
        } else if self.prerequisites.iter().any(|path| date(path) > date(self.bsp)) {
            // An input was saved without a change.
            SystemTime::now()
        } else {
            return;
        };
        _ = File::options().write(true).open(self.bsp).and_then(|file| file.set_modified(new_date));
    }
}

/// A rule for each BSP, then an empty one for each input, so that Make survives its removal.
fn text(rules: &[Rule], dialect: Dialect) -> Vec<u8> {
    let mut text = vec![];
    for rule in rules {
        text.extend(target(rule.bsp, dialect));
        text.push(b':');
        for path in &rule.prerequisites {
            text.extend(b" \\\n  ");
            text.extend(prerequisite(path));
        }
        if !rule.absent.is_empty() {
            text.extend(b" \\\n  $(if $(wildcard");
            for path in &rule.absent {
                text.extend(b" \\\n    ");
                text.extend(pattern(path));
            }
            text.extend(format!("),{ALWAYS})").bytes());
        }
        text.push(b'\n');
    }
    for path in rules.iter().flat_map(|rule| &rule.prerequisites).collect::<BTreeSet<_>>() {
        text.extend(prerequisite(path));
        text.extend(b":\n");
    }
    if dialect == Dialect::Make {
        text.extend(format!("{ALWAYS}:\n").bytes());
    }
    text
}

/// The file at `path` in any letter case, or else `path` up to its first part that is missing.
fn find(path: &Path) -> Result<PathBuf, PathBuf> {
    let mut found = PathBuf::new();
    for part in path.components() {
        found.push(part);
        if let Component::Normal(name) = part
            && !found.exists()
        {
            let lower = |name: &std::ffi::OsStr| name.to_string_lossy().to_lowercase();
            let entries = files::folder_of(&found).read_dir().into_iter().flatten().flatten();
            let same =
                entries.filter(|entry| lower(&entry.file_name()) == lower(name) && entry.path().exists());
            let name: Option<OsString> = same.map(|entry| entry.file_name()).min();
            found.set_file_name(name.ok_or_else(|| found.clone())?);
        }
    }
    Ok(found)
}

/// Whether both tools read a path as a path, given the escapes that they share.
fn is_plain(path: &Path) -> bool {
    let text = path.as_os_str().as_encoded_bytes();
    let is_slash = |byte: &u8| std::path::is_separator(char::from(*byte));
    let is_ordinary = |byte: &u8| {
        byte.is_ascii_alphanumeric() || !byte.is_ascii() || is_slash(byte) || b"_.-+,@ #$:".contains(byte)
    };
    // Make drops a leading `./`, and then takes `.IGNORE`, `-lname` or `include` for its own words.
    let first = path.components().find(|part| *part != Component::CurDir);
    let is_make_word = match first {
        Some(Component::Normal(name)) => {
            let name = name.as_encoded_bytes();
            name.starts_with(b".")
                || name.starts_with(b"-")
                || !(text.contains(&b'.') || text.iter().any(is_slash))
        }
        _ => false,
    };
    text.iter().all(is_ordinary) && !is_make_word && !text.ends_with(b" ") && !text.ends_with(b":")
}

/// `path` if it is plain, or else a link to it. Where links cannot be made, its absolute form is the best left.
fn plainly_named(path: PathBuf) -> PathBuf {
    if is_plain(&path) {
        return path;
    }
    let absolute = std::path::absolute(&path).unwrap_or(path);
    if is_plain(&absolute) {
        return absolute;
    }
    outputs::plain_link(&absolute).unwrap_or(absolute)
}

/// What has no escape becomes the wildcard `?`, which for Make still matches the file.
fn prerequisite(path: &Path) -> Vec<u8> {
    escaped(path, |byte, text| match byte {
        b'\\' | b';' | b'=' | b'|' | b'%' | b'*' | b'[' | ..b' ' => text.push(b'?'),
        _ => text.push(byte),
    })
}

/// A target must be spelled as the tool's own file spells it, so no link can stand in for it.
fn target(path: &Path, dialect: Dialect) -> Vec<u8> {
    let text = escaped(path, |byte, text| match (byte, dialect) {
        (b'%' | b'*' | b'?' | b'[', Dialect::Make) => text.extend([b'\\', byte]),
        (b'=', Dialect::Make) => text.extend(b"$(strip =)"),
        (b'\\' | b';' | ..b' ', _) => text.push(b'?'),
        _ => text.push(byte),
    });
    // Ninja needs a bare `=`. Should Make read that, it sets no variable that has a meaning.
    if text.contains(&b'=') && path.is_relative() { [b"./", &text[..]].concat() } else { text }
}

fn escaped(path: &Path, push_other: impl Fn(u8, &mut Vec<u8>)) -> Vec<u8> {
    let mut text = vec![];
    for (at, &byte) in path.as_os_str().as_encoded_bytes().iter().enumerate() {
        match byte {
            b'\\' if cfg!(windows) => text.push(b'/'),
            b':' if cfg!(windows) && at == 1 => text.push(byte),
            b'$' => text.extend(b"$$"),
            b' ' | b'#' | b':' => text.extend([b'\\', byte]),
            _ => push_other(byte, &mut text),
        }
    }
    text
}

/// What Make's `wildcard` takes to find a file, with the name in any letter case.
fn pattern(path: &Path) -> Vec<u8> {
    let whole = path.as_os_str().as_encoded_bytes();
    let name_start = whole.len() - path.file_name().unwrap_or_default().len();
    let mut text = vec![];
    for (at, &byte) in whole.iter().enumerate() {
        match byte {
            b'\\' if cfg!(windows) => text.push(b'/'),
            b':' if cfg!(windows) => text.push(byte),
            _ if byte.is_ascii_alphabetic() && at >= name_start => {
                text.extend([b'[', byte.to_ascii_lowercase(), byte.to_ascii_uppercase(), b']']);
            }
            _ if byte.is_ascii_alphanumeric() || !byte.is_ascii() || b"_./-+".contains(&byte) => {
                text.push(byte)
            }
            // Any one mark, since some cannot be written inside a function's brackets.
            _ => text.extend(b"[!0-9A-Za-z_.+-]"),
        }
    }
    text
}
