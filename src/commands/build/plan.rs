//! From the command line and `brushwork.toml` to one job for each map.

use std::collections::{HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use brushwork_common::game::QUAKE_3;
use brushwork_common::{Error, Game, Result, map};
use rayon::prelude::*;
use toml::Spanned;

use super::config::{BuildQuality, Config, Section};
use super::listing::ListedMap;
use super::settings::BuildSettings;
use super::stage_settings::StageSettings;
use super::tools::{FromWords, Quake3Tools, QuakeTools, Tools};
use crate::files::{self, Files};
use crate::machine::Machine;
use crate::qbsp;

/// One map, and how it is built.
pub(crate) struct Job {
    pub(crate) files: Files,
    pub(crate) tools: Tools,
    /// The folder of references that its settings name.
    pub(crate) references: Option<PathBuf>,
}

/// A map, and its job or the reason why it has none.
pub(crate) struct PlannedMap {
    pub(crate) listed: ListedMap,
    /// The `brushwork.toml` that applies.
    pub(crate) config: Option<PathBuf>,
    /// Where another would take its place.
    pub(super) nearer_configs: Vec<PathBuf>,
    pub(crate) job: Result<Job>,
}

/// Plans each map once, bar those that the settings skip. A fault in one map's settings stops only that map.
pub(crate) fn plan(maps: &[ListedMap], settings: &BuildSettings, machine: &Machine) -> Vec<PlannedMap> {
    let mut planned: Vec<_> = maps.par_iter().filter_map(|map| plan_one(map, settings, machine)).collect();
    let mut seen = HashSet::new();
    planned.retain(|map| seen.insert(files::one_spelling(&map.listed.path)));
    planned
}

/// Fails each map whose BSP an earlier one writes too.
pub(crate) fn refuse_clashes<'a>(planned: impl IntoIterator<Item = &'a mut PlannedMap>) {
    let mut writers: HashMap<PathBuf, PathBuf> = HashMap::new();
    for map in planned {
        let Ok(Job { files, .. }) = &map.job else { continue };
        if let Some(other) = writers.insert(files::one_spelling(&files.bsp), files.map.clone()) {
            let message =
                format!("{} is built into {} too; rename one", other.display(), files.bsp.display());
            map.job = Err(Error::malformed(message).in_file(&map.listed.path));
        }
    }
}

fn plan_one(listed: &ListedMap, settings: &BuildSettings, machine: &Machine) -> Option<PlannedMap> {
    let (config_path, nearer_configs) = settings.find_config(&listed.path);
    let job = match config_path.as_deref().map(Config::read).transpose() {
        Ok(config) => {
            let sections = config.as_ref().map(|config| config.sections(&listed.path)).unwrap_or_default();
            let planner = Planner { settings, config: config.as_ref(), sections, machine };
            if listed.found_in.is_some() && planner.last(|section| section.skip) == Some(true) {
                return None;
            }
            planner.job(&listed.path)
        }
        Err(error) => Err(error),
    };
    Some(PlannedMap { listed: listed.clone(), config: config_path, nearer_configs, job })
}

struct Planner<'a> {
    settings: &'a BuildSettings,
    config: Option<&'a Config>,
    /// Those of `config` that apply to the map, the general one first.
    sections: Vec<&'a Section>,
    machine: &'a Machine,
}

impl<'a> Planner<'a> {
    fn job(&self, map: &Path) -> Result<Job> {
        let settings = self.settings;
        let output = settings.output.clone().or_else(|| self.folder(|section| &section.output));
        let destination = output.map(|folder| folder.join(map.file_name().unwrap_or_default()));
        let game = self.game(map);
        let tools = if game == Some(&QUAKE_3) {
            Tools::Quake3(self.quake3_tools()?.into())
        } else {
            Tools::Quake(self.quake_tools(game)?.into())
        };
        let references = self.folder(|section| &section.reference);
        Ok(Job { files: Files::resolve(map, destination.as_deref()), tools, references })
    }

    fn quake_tools(&self, game: Option<&Game>) -> Result<QuakeTools> {
        let settings = self.settings;
        let mut for_qbsp: Vec<OsString> =
            match settings.shaders.clone().or_else(|| self.folder(|section| &section.shaders)) {
                Some(folder) => vec!["-shaders".into(), folder.into()],
                None => vec![],
            };
        if let Some(folder) = &settings.game_dir {
            for_qbsp.extend(["-gamedir".into(), folder.into()]);
        }
        let (for_vis, for_light) = match self.quality() {
            BuildQuality::Fast => ("-fast", "-full 0 -fast"),
            BuildQuality::Normal => ("", ""),
            BuildQuality::Full => ("-fast 0", "-fast 0 -full"),
        };
        let mut qbsp: StageSettings<qbsp::Flags> =
            self.stage("", |section| &section.qbsp, for_qbsp.clone(), &settings.qbsp)?;
        if qbsp.flags.game().is_none()
            && let Some(flag) = game.and_then(|game| game.flag)
        {
            for_qbsp.push(flag.into());
            qbsp = self.stage("", |section| &section.qbsp, for_qbsp, &settings.qbsp)?;
        }
        Ok(QuakeTools {
            qbsp,
            vis: self.stage("", |section| &section.vis, words_of(for_vis), &settings.vis)?,
            light: self.stage("", |section| &section.light, words_of(for_light), &settings.light)?,
        })
    }

    /// The flags are those of NetRadiant's build menu.
    fn quake3_tools(&self) -> Result<Quake3Tools> {
        let settings = self.settings;
        if settings.shaders.is_some() {
            return Err(Error::malformed(
                "--shaders is for other games; Quake III's are in its `scripts` folder",
            ));
        }
        let mut for_bsp = vec![];
        if let Some(folder) = &settings.game_dir {
            for_bsp.extend(["-fs_game".into(), files::real_folder(folder).into()]);
        }
        let (for_vis, for_light) = match self.quality() {
            BuildQuality::Fast => ("-fast", "-samples 1 -bounce 0"),
            BuildQuality::Normal => ("", ""),
            BuildQuality::Full => ("-fast 0", "-samples 2 -filter -bounce 8"),
        };
        Ok(Quake3Tools {
            bsp: self.stage("-meta", |section| &section.qbsp, for_bsp, &settings.qbsp)?,
            vis: self.stage("", |section| &section.vis, words_of(for_vis), &settings.vis)?,
            light: self.stage(
                "-fast -patchshadows",
                |section| &section.light,
                words_of(for_light),
                &settings.light,
            )?,
        })
    }

    fn quality(&self) -> BuildQuality {
        self.settings.quality().or(self.last(|section| section.quality)).unwrap_or(BuildQuality::Normal)
    }

    /// The game that the settings name, or else the one that the editor wrote at the top of the map. Radiant
    /// writes none, so q3map2's `-game` and a place in `baseq3` count too.
    fn game(&self, map: &Path) -> Option<&'static Game> {
        if self.settings.qbsp.iter().flat_map(|text| text.split_whitespace()).any(|word| word == "-game") {
            return Some(&QUAKE_3);
        }
        let map = Files::resolve(map, None).map;
        let is_base = |folder: &OsStr| folder.eq_ignore_ascii_case(QUAKE_3.base_folder);
        let named = self.last(|section| Game::named(section.game.as_ref()?.get_ref()));
        let by_place = || if files::one_spelling(&map).iter().any(is_base) { Some(&QUAKE_3) } else { None };
        named.or_else(|| map::game_named_in(&map)).or_else(by_place)
    }

    /// A stage's `usual` flags, then those of the settings, those `implied` by options and those `given`. Later
    /// ones win.
    fn stage<S: FromWords>(
        &self,
        usual: &str,
        key: fn(&Section) -> &Option<Spanned<String>>,
        implied: Vec<OsString>,
        given: &[String],
    ) -> Result<S> {
        let mut words = words_of(usual);
        if let Some(config) = self.config {
            for text in self.sections.iter().filter_map(|section| key(section).as_ref()) {
                let own = S::checked(text.get_ref(), config.folder());
                words.extend(own.map_err(|error| config.locate(error, text))?);
            }
        }
        words.extend(implied);
        for text in given {
            words.extend(S::checked(text, Path::new(""))?);
        }
        S::from_words(words, self.machine)
    }

    fn folder(&self, key: fn(&Section) -> &Option<PathBuf>) -> Option<PathBuf> {
        Some(self.config?.resolve(self.last(|section| key(section).as_ref())?))
    }

    /// A key's value in the last section that has it.
    fn last<T>(&self, key: impl Fn(&'a Section) -> Option<T>) -> Option<T> {
        self.sections.iter().rev().find_map(|section| key(section))
    }
}

fn words_of(text: &str) -> Vec<OsString> {
    text.split_whitespace().map(OsString::from).collect()
}
