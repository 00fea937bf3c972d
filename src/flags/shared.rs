//! The flags that `qbsp`, `vis` and `light` all take.

use std::path::PathBuf;

use brushwork_common::files::search::SearchOptions;
use brushwork_common::provenance::{self, StageRun};
use brushwork_common::{Bsp, Result};

use super::{Foreign, Takes};
use crate::console::Verbosity;
use crate::machine::Machine;

#[derive(clap::Args, Clone, Debug, Default)]
#[command(about = None, long_about = None)]
pub(crate) struct Shared {
    /// Also look for WADs and textures in this folder or PAK; may be repeated
    #[arg(long, value_name = "PATH", help_heading = "Finding files")]
    pub(crate) path: Vec<PathBuf>,
    /// The mod's folder; by default, the folder above the map's `maps` folder
    #[arg(long, value_name = "DIR", help_heading = "Finding files")]
    pub(crate) gamedir: Option<PathBuf>,
    /// The base game's folder; by default, `id1` beside the mod's folder
    #[arg(long, value_name = "DIR", help_heading = "Finding files")]
    pub(crate) basedir: Option<PathBuf>,
    /// Guess the mod's and base game's folders from where the map lies (on by default)
    #[arg(long, help_heading = "Finding files")]
    defaultpaths: Option<bool>,
    /// Whether a folder's loose files (the default) or its PAKs come first
    #[arg(long, value_name = "FIRST", value_parser = ["loose", "archive"], help_heading = "Finding files")]
    filepriority: Option<String>,

    #[command(flatten, next_help_heading = "Machine")]
    pub(crate) machine: Machine,

    /// Write a log file beside the BSP (on by default)
    #[arg(long, help_heading = "Messages")]
    pub(crate) log: Option<bool>,
    /// Write the log to this file
    #[arg(long, value_name = "FILE", help_heading = "Messages")]
    pub(crate) logfile: Option<PathBuf>,
    /// Add to the log instead of replacing it
    #[arg(long, help_heading = "Messages")]
    pub(crate) logappend: bool,
    /// Print details, each step's time and every repeat of a warning
    #[arg(long, aliases = ["v", "vv"], help_heading = "Messages")]
    verbose: bool,
    /// Print only warnings and errors
    #[arg(long, alias = "noverbose", help_heading = "Messages")]
    quiet: bool,
    /// Show no progress bars or percentages
    #[arg(long, help_heading = "Messages")]
    nopercent: bool,
    /// Print no statistics
    #[arg(long, help_heading = "Messages")]
    nostat: bool,
    /// Do not say what is being done
    #[arg(long, help_heading = "Messages")]
    noprogress: bool,
    /// Print no colours, even on a terminal
    #[arg(long, help_heading = "Messages")]
    nocolor: bool,

    /// What the BSP is told of this run.
    #[arg(skip)]
    pub(crate) run: Option<StageRun>,
}

pub(crate) const SHARED_FOREIGN: &[Foreign] =
    &[Foreign::noted("tex_saturation_boost", Takes::Values(1), "only light uses it")];

impl Shared {
    /// Notes in a BSP how this stage was run. Call it once the stage's output is stored there.
    pub(crate) fn record(&self, bsp: &mut Bsp) -> Result<()> {
        self.run.clone().map_or(Ok(()), |run| provenance::record(bsp, run))
    }

    /// The widest vector instructions that the kernels may use.
    pub(crate) fn simd_level(&self) -> fearless_simd::Level {
        self.machine.simd_level()
    }

    pub(crate) fn search_options(&self) -> SearchOptions {
        SearchOptions {
            paths: self.path.clone(),
            game_dir: self.gamedir.clone(),
            base_dir: self.basedir.clone(),
            default_paths: self.defaultpaths.unwrap_or(true),
            archives_first: self.filepriority.as_deref() == Some("archive"),
        }
    }

    pub(crate) fn verbosity(&self) -> Verbosity {
        Verbosity {
            details: self.verbose,
            status: !self.quiet && !self.noprogress,
            statistics: !self.quiet && !self.nostat,
            percent: !self.quiet && !self.nopercent,
            color: !self.nocolor,
        }
    }
}
