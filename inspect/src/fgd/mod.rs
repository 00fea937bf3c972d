//! FGD files, in which a mod tells editors its classes, their keys and the keys' values.

mod lexer;
mod parse;

use brushwork_common::files::search;
use brushwork_common::text::read_text;
use brushwork_common::{Error, Result};
use bstr::{BStr, BString, ByteSlice};
use parse::Statement;
use rustc_hash::{FxHashMap, FxHashSet};
use std::path::{Path, PathBuf};

/// A mod's definitions of its entities.
#[derive(Default)]
pub struct Fgd {
    /// By name and kind. A later definition replaces an earlier one.
    classes: FxHashMap<(BString, ClassKind), ClassDefinition>,
    files: Vec<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum ClassKind {
    /// Only for other classes to inherit from.
    Base,
    Point,
    /// Made of brushes.
    Solid,
}

struct ClassDefinition {
    kind: ClassKind,
    name: BString,
    bases: Vec<BString>,
    keys: Vec<KeyDefinition>,
}

#[derive(Clone)]
pub(crate) struct KeyDefinition {
    pub name: BString,
    pub kind: ValueKind,
    /// The values of a choice, or those of each flag.
    pub choices: Vec<BString>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ValueKind {
    /// The game keeps every number as a float, so an "integer" may have a fraction.
    Numbers,
    Choice,
    Flags,
    Text,
}

/// A class's keys, with those that it inherits.
pub(crate) struct ClassKeys {
    pub by_name: FxHashMap<BString, KeyDefinition>,
    /// Whether all its bases are defined. If not, it may have any other key.
    pub complete: bool,
}

impl Fgd {
    /// Reads files, with those that they `@include`.
    pub fn read(paths: &[PathBuf]) -> Result<Self> {
        let mut fgd = Self::default();
        for path in paths {
            fgd.add(path)?;
            if fgd.classes.is_empty() {
                return Err(Error::malformed("this is not an FGD file: it defines no class").in_file(path));
            }
        }
        Ok(fgd)
    }

    /// Every file that was read.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    fn add(&mut self, path: &Path) -> Result<()> {
        // Reading each file once ends a circle of includes.
        let file = path.canonicalize().or_else(|_| std::path::absolute(path));
        let file = file.map_err(|error| Error::io(path, &error))?;
        if self.files.contains(&file) {
            return Ok(());
        }
        self.files.push(file);
        for statement in parse::statements(&read_text(path)?).map_err(|error| error.in_file(path))? {
            match statement {
                Statement::Class(class) => _ = self.classes.insert((class.name.clone(), class.kind), class),
                Statement::Include { file, line } => {
                    let beside = path.with_file_name("").join(search::path_from_map(&file));
                    let missing = || Error::malformed(format!("there is no {} to include", beside.display()));
                    self.add(&search::locate(&beside).ok_or_else(|| missing().in_file(path).at_line(line))?)?;
                }
            }
        }
        Ok(())
    }

    fn class(&self, name: &BStr, kind: ClassKind) -> Option<&ClassDefinition> {
        self.classes.get(&(name.to_owned(), kind))
    }

    /// `None` if there is no such class. Its own keys come before those of its bases, but flags add up.
    pub(crate) fn keys(&self, name: &BStr, kind: ClassKind) -> Option<ClassKeys> {
        let mut keys = ClassKeys { by_name: FxHashMap::default(), complete: true };
        let (mut pending, mut inherited) = (vec![self.class(name, kind)?], FxHashSet::default());
        while let Some(class) = pending.pop() {
            for key in &class.keys {
                match keys.by_name.get_mut(&key.name) {
                    None => _ = keys.by_name.insert(key.name.clone(), key.clone()),
                    Some(nearer) if nearer.kind == ValueKind::Flags => {
                        nearer.choices.extend_from_slice(&key.choices)
                    }
                    Some(_) => {}
                }
            }
            for base in class.bases.iter().rev().filter(|&base| inherited.insert(base)) {
                let kinds = [ClassKind::Base, kind, ClassKind::Point, ClassKind::Solid];
                match kinds.into_iter().find_map(|kind| self.class(base.as_bstr(), kind)) {
                    Some(base) => pending.push(base),
                    None => keys.complete = false,
                }
            }
        }
        Some(keys)
    }
}
