//! The options that say how maps are built, which `build` and `test` share.

use std::path::{Path, PathBuf};

use super::config::{self, BuildQuality};

#[derive(clap::Args, Clone)]
#[command(about = None, long_about = None)]
pub(crate) struct BuildSettings {
    /// The folder to write in; by default, each map's own
    #[arg(long, short, value_name = "DIR")]
    pub(super) output: Option<PathBuf>,
    /// Use fast vis and fast light, for trying things out
    #[arg(long, overrides_with = "full")]
    fast: bool,
    /// Use full vis and full light, for a release
    #[arg(long, overrides_with = "fast")]
    full: bool,
    /// Redo every stage, whatever the cache holds
    #[arg(long)]
    pub(crate) force: bool,

    /// Flags for qbsp, in one argument: --qbsp "-bsp2 -wadpath wads"
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true, help_heading = "Settings")]
    pub(super) qbsp: Vec<String>,
    /// Flags for vis, in one argument
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true, help_heading = "Settings")]
    pub(super) vis: Vec<String>,
    /// Flags for light, in one argument
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true, help_heading = "Settings")]
    pub(super) light: Vec<String>,
    /// Take surface properties from the .shader files in this folder
    #[arg(long, value_name = "DIR", help_heading = "Settings")]
    pub(super) shaders: Option<PathBuf>,
    /// Read settings from this file; by default, the nearest brushwork.toml beside or above each map
    #[arg(long, value_name = "FILE", help_heading = "Settings")]
    pub(super) config: Option<PathBuf>,
    /// Not an option here, since `test` has one of this name for its checks.
    #[arg(skip)]
    pub(super) game_dir: Option<PathBuf>,
}

impl BuildSettings {
    pub(super) fn quality(&self) -> Option<BuildQuality> {
        if self.fast {
            Some(BuildQuality::Fast)
        } else if self.full {
            Some(BuildQuality::Full)
        } else {
            None
        }
    }

    /// The settings file of a map, and the nearer places where one would take over.
    pub(super) fn find_config(&self, map: &Path) -> (Option<PathBuf>, Vec<PathBuf>) {
        if self.config.is_some() {
            return (self.config.clone(), vec![]);
        }
        let mut nearer = vec![];
        for candidate in config::candidates(map) {
            if candidate.is_file() {
                return (Some(candidate), nearer);
            }
            nearer.push(candidate);
        }
        (None, nearer)
    }
}
