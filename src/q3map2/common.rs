//! The flags that every mode of `q3map2` takes.

use std::path::{Path, PathBuf};

use brushwork_common::files::search::{SearchOptions, SearchPath};
use brushwork_common::files::shaders::{Reader, Shaders};
use brushwork_common::game::QUAKE_3;
use brushwork_common::{Bsp, Error, ErrorKind, Result};

use crate::console::Verbosity;
use crate::files::{self, Files};
use crate::flags::{Foreign, Takes};
use crate::machine::Machine;

/// Where the game keeps a player's own files, in the home folder.
const HOME_FOLDER: &str =
    if cfg!(target_os = "macos") { "Library/Application Support/Quake3" } else { ".q3a" };

pub(crate) const FOREIGN: &[Foreign] = &[
    Foreign::noted("force", Takes::Nothing, "a BSP of another version is never read as this one"),
    Foreign::noted("maxmapdrawsurfs", Takes::Values(1), "there is no such limit"),
    Foreign::noted("subdivisions", Takes::Values(1), "patches are cut as finely as their curves need"),
    Foreign::noted("fs_forbiddenpath", Takes::Values(1), "every archive is searched"),
];

#[derive(clap::Args, Clone, Debug, Default)]
#[command(about = None, long_about = None)]
pub(crate) struct Common {
    /// The game; any but quake3 is refused
    #[arg(long, value_name = "NAME", help_heading = "Finding files")]
    game: Option<String>,
    /// The folder that holds baseq3; may be repeated. By default, it is found from the map's `maps` folder
    #[arg(long, value_name = "DIR", help_heading = "Finding files")]
    fs_basepath: Vec<PathBuf>,
    /// A mod's folder there, which comes before baseq3; may be repeated
    #[arg(long, value_name = "NAME", help_heading = "Finding files")]
    fs_game: Vec<PathBuf>,
    /// The folder to take in place of baseq3, such as baseoa
    #[arg(long, value_name = "NAME", help_heading = "Finding files")]
    fs_basegame: Option<PathBuf>,
    /// A player's own base path, which comes first; with -fs_basepath it is ~/.q3a by default
    #[arg(long, value_name = "DIR", help_heading = "Finding files")]
    fs_homepath: Option<PathBuf>,
    /// The ~ of that default
    #[arg(long, value_name = "DIR", help_heading = "Finding files")]
    fs_home: Option<PathBuf>,
    /// The .q3a of that default
    #[arg(long, value_name = "NAME", help_heading = "Finding files")]
    fs_homebase: Option<PathBuf>,
    /// Also look in this folder or .pk3; may be repeated
    #[arg(long, value_name = "PATH", help_heading = "Finding files")]
    fs_pakpath: Vec<PathBuf>,
    /// Read a mod's own surfaceparms from scripts/custinfoparms.txt
    #[arg(long, help_heading = "Finding files")]
    custinfoparms: bool,

    #[command(flatten, next_help_heading = "Machine")]
    pub(crate) machine: Machine,

    /// Also send the messages and any leak to Radiant, which listens there
    #[arg(long, value_name = "HOST:PORT", help_heading = "Messages")]
    connect: Option<String>,
    /// Print details, each step's time and every repeat of a warning
    #[arg(long, alias = "v", help_heading = "Messages")]
    verbose: bool,
    /// Print only warnings and errors
    #[arg(long, help_heading = "Messages")]
    quiet: bool,
}

impl Common {
    pub(super) fn check_game(&self) -> Result<()> {
        match &self.game {
            Some(game) if !game.eq_ignore_ascii_case(QUAKE_3.key) => Err(Error::new(
                ErrorKind::Unsupported,
                format!("-game {game} is not supported: brushwork has only quake3's format and surfaceparms"),
            )),
            _ => Ok(()),
        }
    }

    /// A note for each `-fs_basepath` and `-fs_pakpath` that leads nowhere.
    pub(crate) fn missing_paths(&self) -> Vec<String> {
        let missing = self.fs_basepath.iter().chain(&self.fs_pakpath).filter(|path| !path.exists());
        missing.map(|path| format!("{} does not exist, so no file is found there", path.display())).collect()
    }

    /// The folders and archives that the game's files are taken from.
    pub(crate) fn search(&self, files: &Files) -> Result<SearchPath> {
        SearchPath::new(&files.map, &self.search_options(), &QUAKE_3)
    }

    /// The shaders that the compiler goes by. Their `warnings` are for the BSP stage to print.
    pub(crate) fn shaders<'a>(&self, search: &'a SearchPath) -> Result<Shaders<'a>> {
        Shaders::load(search, Reader::Compiler { custom_parms: self.custinfoparms })
    }

    pub(crate) fn search_options(&self) -> SearchOptions {
        let mut paths = vec![];
        let base_game = self.fs_basegame.as_deref().unwrap_or(Path::new(QUAKE_3.base_folder));
        let bases: Vec<_> = self.home().into_iter().chain(self.fs_basepath.iter().cloned()).collect();
        for game in self.fs_game.iter().map(PathBuf::as_path).chain([base_game]) {
            paths.extend(bases.iter().map(|base| base.join(game)));
        }
        paths.extend(self.fs_pakpath.iter().cloned());
        let mut seen = std::collections::HashSet::new();
        paths.retain(|path| seen.insert(files::real_folder(path)));
        paths.reverse();
        if !self.fs_basepath.is_empty() {
            return SearchOptions { paths, default_paths: false, ..SearchOptions::default() };
        }
        let (game_dir, base_dir) = (self.fs_game.first().cloned(), self.fs_basegame.clone());
        SearchOptions { paths, game_dir, base_dir, ..SearchOptions::default() }
    }

    fn home(&self) -> Option<PathBuf> {
        let usual = std::env::home_dir().filter(|_| cfg!(unix) && !self.fs_basepath.is_empty());
        let folder = self.fs_homebase.as_deref().unwrap_or(Path::new(HOME_FOLDER));
        self.fs_homepath.clone().or_else(|| Some(self.fs_home.clone().or(usual)?.join(folder)))
    }

    /// The first `-fs_basepath`.
    pub(super) fn base_path(&self) -> Option<&Path> {
        self.fs_basepath.first().map(PathBuf::as_path)
    }

    /// The widest vector instructions that the kernels may use.
    pub(crate) fn simd_level(&self) -> fearless_simd::Level {
        self.machine.simd_level()
    }

    pub(super) fn verbosity(&self) -> Verbosity {
        let talks = !self.quiet;
        Verbosity { details: self.verbose, status: talks, statistics: talks, percent: talks, color: true }
    }
}

/// Reads a BSP, and refuses another game's.
pub(super) fn read_bsp(path: &Path) -> Result<Bsp> {
    let bsp = files::read_bsp(path)?;
    if *bsp.game != QUAKE_3 {
        let message = format!("this is a {} BSP; q3map2 takes only Quake III's", bsp.game.name);
        return Err(Error::new(ErrorKind::Unsupported, message).in_file(path));
    }
    Ok(bsp)
}
