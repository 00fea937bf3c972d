//! The compilers that a map goes through, each with its flags.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use brushwork_common::files::search::SearchOptions;
use brushwork_common::{Error, Result};

use super::stage_settings::{StageSettings, review, split_words};
use crate::flags::{self, Given, Request};
use crate::machine::Machine;
use crate::program::Program;
use crate::q3map2::common::Common;
use crate::q3map2::mode::{self, Mode};
use crate::{light, q3map2, qbsp, vis};

pub(crate) enum Tools {
    Quake(Box<QuakeTools>),
    Quake3(Box<Quake3Tools>),
}

/// For every game before Quake III.
pub(crate) struct QuakeTools {
    pub(crate) qbsp: StageSettings<qbsp::Flags>,
    pub(super) vis: StageSettings<vis::Flags>,
    pub(super) light: StageSettings<light::Flags>,
}

pub(crate) struct Quake3Tools {
    /// Its common flags find the files of all three stages.
    pub(super) bsp: ModeSettings<q3map2::bsp::Flags>,
    pub(super) vis: ModeSettings<q3map2::vis::Flags>,
    pub(super) light: ModeSettings<q3map2::light::Flags>,
}

impl Tools {
    /// Each stage's flags as words, and the notes on those that have no effect.
    pub(super) fn words(&self) -> [(&[Given], &[String]); 3] {
        match self {
            Self::Quake(tools) => [tools.qbsp.words(), tools.vis.words(), tools.light.words()],
            Self::Quake3(tools) => [tools.bsp.words(), tools.vis.words(), tools.light.words()],
        }
    }

    pub(super) fn named_files(&self) -> Vec<PathBuf> {
        self.words().into_iter().flat_map(|(given, _)| flags::input_files(given)).collect()
    }

    /// Where the first stage looks for the game's files.
    pub(crate) fn search_options(&self) -> SearchOptions {
        match self {
            Self::Quake(tools) => tools.qbsp.shared.search_options(),
            Self::Quake3(tools) => tools.bsp.common.search_options(),
        }
    }
}

/// One stage's flags, in either family of compilers.
pub(super) trait FromWords: Sized {
    /// The words of one run of flags, which are found sound. Their paths start from `folder`.
    fn checked(text: &str, folder: &Path) -> Result<Vec<OsString>>;

    fn from_words(words: Vec<OsString>, machine: &Machine) -> Result<Self>;

    fn words(&self) -> (&[Given], &[String]);
}

impl<P: Program> FromWords for StageSettings<P> {
    fn checked(text: &str, folder: &Path) -> Result<Vec<OsString>> {
        Self::checked_words(text, folder)
    }

    fn from_words(words: Vec<OsString>, machine: &Machine) -> Result<Self> {
        let mut stage = Self::parse(words)?;
        stage.shared.machine = machine.clone();
        Ok(stage)
    }

    fn words(&self) -> (&[Given], &[String]) {
        (&self.given, &self.notes)
    }
}

/// The flags of one of q3map2's stages.
pub(super) struct ModeSettings<M> {
    pub(super) flags: M,
    pub(super) common: Common,
    pub(super) given: Vec<Given>,
    notes: Vec<String>,
}

impl<M: Mode> FromWords for ModeSettings<M> {
    fn checked(text: &str, folder: &Path) -> Result<Vec<OsString>> {
        let words = split_words(text)?.into_iter().map(OsString::from).collect();
        let words = flags::rebase_paths(&mode::flags_only::<M>(), words, folder);
        Self::from_words(words.clone(), &Machine::default())?;
        Ok(words)
    }

    fn from_words(words: Vec<OsString>, machine: &Machine) -> Result<Self> {
        let command = mode::flags_only::<M>();
        let program = command.get_name();
        let blame = |error: Error| Error::malformed(format!("in the flags for {program}: {}", error.message));
        let Request::Run { matches, mut notes } = mode::parse::<M>(command.clone(), words).map_err(blame)?
        else {
            return Err(blame(Error::malformed(format!("run `{program} -help` for the list"))));
        };
        let given = flags::given(&command, &matches);
        review(&given, "q3map2", &mut notes).map_err(blame)?;
        if M::NAME != <q3map2::bsp::Flags as Mode>::NAME {
            let paths =
                given.iter().filter(|flag| flag.name.starts_with("fs_") || flag.name == "custinfoparms");
            notes.extend(
                paths.map(|flag| format!("-{} counts only among qbsp's flags, for all stages", flag.name)),
            );
        }
        let (flags, mut common) = mode::parsed::<M>(&matches).map_err(blame)?;
        notes.extend(common.missing_paths());
        common.machine = machine.clone();
        Ok(Self { flags, common, given, notes })
    }

    fn words(&self) -> (&[Given], &[String]) {
        (&self.given, &self.notes)
    }
}
