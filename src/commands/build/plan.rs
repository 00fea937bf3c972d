//! From the command line and `brushwork.toml` to one job for each map.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use brushwork_common::{Error, ErrorKind, Result};

use super::Flags;
use super::config::{Config, Quality, Section, split_words};
use crate::files::{self, Files};
use crate::flags::{self, Request, Shared};
use crate::machine::Machine;
use crate::stage::{self, Stage};
use crate::{light, qbsp, vis};

/// One map, and how it is built.
pub(super) struct Job {
    pub(super) files: Files,
    pub(super) qbsp: Step<qbsp::Flags>,
    pub(super) vis: Step<vis::Flags>,
    pub(super) light: Step<light::Flags>,
    pub(super) picture: bool,
    pub(super) depfile: Option<PathBuf>,
    /// The `brushwork.toml` that applies.
    pub(super) config: Option<PathBuf>,
}

/// One stage's settings.
pub(super) struct Step<S> {
    pub(super) flags: S,
    pub(super) shared: Shared,
    /// The files that were read while the flags were parsed.
    pub(super) named_files: Vec<PathBuf>,
    pub(super) notes: Vec<String>,
}

/// A map, and its job or the reason why it has none.
pub(super) type Planned = (PathBuf, Result<Job>);

/// Plans every map that the command line names. A fault in one map's settings stops only that map.
pub(super) fn plan(flags: &Flags, machine: &Machine) -> Result<Vec<Planned>> {
    let mut planned = vec![];
    let mut writers: HashMap<PathBuf, PathBuf> = HashMap::new();
    for (map, in_folder) in list_maps(&flags.maps)? {
        let config =
            config_candidates(flags, &map).into_iter().find(|path| flags.config.is_some() || path.is_file());
        let config = config.map(|path| Config::read(&path)).transpose();
        let skipped = |config: &Config| last(&config.sections(&map), |section| section.skip) == Some(true);
        if in_folder && config.as_ref().is_ok_and(|config| config.as_ref().is_some_and(skipped)) {
            continue;
        }
        let mut job = config.and_then(|config| Job::new(&map, flags, config.as_ref(), machine));
        if let Ok(Job { files, .. }) = &job {
            let writer = writers.insert(identity(&files.bsp), identity(&map));
            match writer {
                Some(other) if other == identity(&map) => continue,
                Some(other) => {
                    let message =
                        format!("{} is built into {} too; rename one", other.display(), files.bsp.display());
                    job = Err(Error::malformed(message).in_file(&map));
                }
                None => {}
            }
        }
        planned.push((map, job));
    }
    Ok(planned)
}

/// The maps that the arguments name, each with whether it was found by listing a folder.
pub(super) fn list_maps(arguments: &[PathBuf]) -> Result<Vec<(PathBuf, bool)>> {
    let mut maps = vec![];
    for argument in arguments {
        let map = Files::resolve(argument, None).map;
        // `start` means start.map even beside a folder called start; `start/` means the folder.
        if map.is_file() || !argument.is_dir() {
            maps.push((map, false));
            continue;
        }
        let entries = argument.read_dir().map_err(|error| Error::io(argument, &error))?;
        let is_hidden =
            |path: &Path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        let mut found: Vec<_> = entries
            .filter_map(|entry| Some(entry.ok()?.path()))
            .filter(|path| files::has_extension(path, "map") && path.is_file() && !is_hidden(path))
            .map(|path| (path.strip_prefix(".").unwrap_or(&path).to_owned(), true))
            .collect();
        if found.is_empty() {
            return Err(Error::new(ErrorKind::Io, "this folder holds no .map file").in_file(argument));
        }
        found.sort();
        maps.append(&mut found);
    }
    Ok(maps)
}

pub(super) fn config_candidates(flags: &Flags, map: &Path) -> Vec<PathBuf> {
    flags.config.clone().map_or_else(|| Config::candidates(map), |path| vec![path])
}

impl Job {
    fn new(map: &Path, flags: &Flags, config: Option<&Config>, machine: &Machine) -> Result<Self> {
        let sections = config.map(|config| config.sections(map)).unwrap_or_default();
        let path = |given: &Option<PathBuf>, key: fn(&Section) -> Option<&PathBuf>| {
            given.clone().or_else(|| Some(config?.folder().join(last(&sections, key)?)))
        };
        let output = path(&flags.output, |section| section.output.as_ref());
        let destination = output.map(|folder| folder.join(map.file_name().unwrap_or_default()));
        let shaders = path(&flags.shaders, |section| section.shaders.as_ref());
        let shaders = shaders.into_iter().flat_map(|folder| ["-shaders".into(), folder.into()]).collect();

        let quality = flags.quality().or(last(&sections, |section| section.quality));
        let (for_vis, for_light) = match quality.unwrap_or(Quality::Normal) {
            Quality::Fast => ("-fast", "-full 0 -fast"),
            Quality::Normal => ("", ""),
            Quality::Full => ("-fast 0", "-fast 0 -full"),
        };
        let words = |text: &str| text.split_whitespace().map(OsString::from).collect();
        let sources = Sources { config, sections, machine };
        Ok(Self {
            files: Files::resolve(map, destination.as_deref()),
            qbsp: sources.step(|section| &section.qbsp, shaders, &flags.qbsp)?,
            vis: sources.step(|section| &section.vis, words(for_vis), &flags.vis)?,
            light: sources.step(|section| &section.light, words(for_light), &flags.light)?,
            picture: flags.picture,
            depfile: flags.depfile.clone(),
            config: config.map(|config| config.path.clone()),
        })
    }
}

struct Sources<'a> {
    config: Option<&'a Config>,
    sections: Vec<&'a Section>,
    machine: &'a Machine,
}

impl Sources<'_> {
    /// A stage's flags from the settings, then those `implied` by options, then those `given`. Later ones win.
    fn step<S: Stage>(
        &self,
        key: fn(&Section) -> &Option<toml::Spanned<String>>,
        implied: Vec<OsString>,
        given: &[String],
    ) -> Result<Step<S>> {
        let mut words = vec![];
        for (config, text) in
            self.sections.iter().filter_map(|section| self.config.zip(key(section).as_ref()))
        {
            let own = checked_words::<S>(text.get_ref(), config.folder());
            words.extend(own.map_err(|error| config.locate(error, text))?);
        }
        words.extend(implied);
        for text in given {
            words.extend(checked_words::<S>(text, Path::new(""))?);
        }
        let mut step = Step::parse(words)?;
        step.shared.machine = self.machine.clone();
        Ok(step)
    }
}

/// Each run of flags is parsed alone first, so that a fault is blamed on the place that has it.
fn checked_words<S: Stage>(text: &str, folder: &Path) -> Result<Vec<OsString>> {
    let words = split_words(text)?.into_iter().map(OsString::from).collect();
    let words = flags::rebase_paths(&stage::flags_only::<S>(), words, folder);
    Step::<S>::parse(words.clone()).map(|_| words)
}

impl<S: Stage> Step<S> {
    fn parse(words: Vec<OsString>) -> Result<Self> {
        let blame = |message: &str| Error::malformed(format!("in the flags for {}: {message}", S::NAME));
        let request = flags::parse(stage::flags_only::<S>(), &stage::foreign::<S>(), words);
        let Request::Run { matches, mut notes } = request.map_err(|error| blame(&error.message))? else {
            return Err(blame(&format!("run `{} -help` for the list", S::NAME)));
        };
        let is_given =
            |name: &&&str| matches.value_source(name) == Some(clap::parser::ValueSource::CommandLine);
        let known = |name: &&&str| matches.try_contains_id(name).is_ok();
        if let Some(name) = PARTIAL_RUNS.iter().filter(known).find(is_given) {
            return Err(blame(&format!(
                "-{name} does not build a whole map; run {} itself for that",
                S::NAME
            )));
        }
        let whole_run = PROCESS_FLAGS.iter().filter(is_given);
        notes.extend(whole_run.map(|name| format!("-{name} has no effect on one stage of a build")));
        let named_files = matches
            .try_get_raw("radlights")
            .ok()
            .flatten()
            .into_iter()
            .flatten()
            .map(PathBuf::from)
            .collect();
        Ok(Self {
            flags: stage::from_matches(&matches)?,
            shared: stage::from_matches(&matches)?,
            named_files,
            notes,
        })
    }

    /// Its part of a cache key: the parsed values, which include any file that was read as one.
    pub(super) fn identity(&self) -> Vec<u8> {
        format!("{:?} {:?} {:?}", self.flags, self.shared.search_options(), self.notes).into_bytes()
    }
}

/// Flags that make a program update or convert files instead of compiling.
const PARTIAL_RUNS: [&str; 3] = ["onlyents", "convert", "litonly"];
/// Flags about a whole process, for which `brushwork` has its own options.
const PROCESS_FLAGS: [&str; 7] =
    ["threads", "lowpriority", "simd", "logfile", "logappend", "verbose", "quiet"];

fn last<'a, T>(sections: &[&'a Section], key: impl Fn(&'a Section) -> Option<T>) -> Option<T> {
    sections.iter().rev().find_map(|section| key(section))
}

/// One spelling for all the paths that lead to a file, whether or not it exists yet.
fn identity(path: &Path) -> PathBuf {
    let folder = files::folder_of(path);
    let folder = std::fs::canonicalize(folder).or_else(|_| std::path::absolute(folder)).unwrap_or_default();
    folder.join(path.file_name().unwrap_or_default())
}
