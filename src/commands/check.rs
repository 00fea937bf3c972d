//! `brushwork check`: is a BSP right?

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use brushwork_common::files::search::{self, SearchOptions, SearchPath};
use brushwork_common::game::QUAKE;
use brushwork_common::map::Map;
use brushwork_common::{Error, ErrorKind, Level, Result};
use brushwork_inspect::{Check, CheckOptions, ENGINES, Fgd, MapSource, Seriousness, check};
use serde_json::json;

use super::inspecting::{self, amount};
use crate::console::Console;
use crate::files;

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// The map to check
    bsp: PathBuf,
    /// Give each finding its line in this source, and hold collision and surfaces against its brushes
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
    #[command(flatten)]
    checking: Checking,
    /// Exit with 1 for warnings too
    #[arg(long)]
    deny_warnings: bool,
    /// Print the findings, engines and limits as JSON
    #[arg(long)]
    json: bool,
}

/// The flags that say what to check.
#[derive(clap::Args, Clone, Debug)]
#[command(about = None, long_about = None)]
pub(super) struct Checking {
    /// Also walk and jump from every player start, and report where the player sticks or falls out
    #[arg(long)]
    pub walk: bool,
    /// Require that this engine can load the map [default: any one]
    #[arg(long, value_name = "NAME", value_delimiter = ',', ignore_case = true)]
    #[arg(value_parser = clap::builder::PossibleValuesParser::new(ENGINES))]
    pub engine: Vec<String>,
    /// Also hold classes, keys and values against a mod's definitions; may be repeated
    #[arg(long, value_name = "FILE")]
    pub fgd: Vec<PathBuf>,
    /// The mod's folder, to look for skyboxes, sounds and models in; by default, the one above `maps`
    #[arg(long, value_name = "DIR")]
    pub gamedir: Option<PathBuf>,
    /// The base game's folder; by default, `id1` beside the mod's folder
    #[arg(long, value_name = "DIR")]
    pub basedir: Option<PathBuf>,
    /// How many lines of sight to hold against the PVS
    #[arg(long, value_name = "N", default_value_t = CheckOptions::default().rays)]
    pub rays: usize,
    /// How far a surface may lie from its brush
    #[arg(long, value_name = "UNITS", default_value_t = CheckOptions::default().tolerance, value_parser = amount)]
    pub tolerance: f64,
}

pub(crate) fn run(flags: &Flags, console: &Console) -> Result<ExitCode> {
    let path = inspecting::bsp_path(&flags.bsp);
    let check = check_file(&path, flags.map.as_deref(), &flags.checking, &mut vec![])?;

    let good = if flags.deny_warnings { check.findings.is_empty() } else { check.passes() };
    if flags.json {
        let Check { findings, engines, limits } = &check;
        let file = path.to_string_lossy();
        inspecting::print_json(
            console,
            &json!({ "ok": good, "file": file, "findings": findings, "engines": engines, "limits": limits }),
        );
    } else {
        let count = |wanted| check.findings.iter().filter(|finding| finding.seriousness == wanted).count();
        let errors = counted(count(Seriousness::Error), "error");
        let warnings = counted(count(Seriousness::Warning), "warning");
        let lines = [
            inspecting::engine_table(&check.engines),
            inspecting::finding_lines(&check.findings),
            vec![format!("{}: {errors}, {warnings}", path.display())],
        ];
        inspecting::print_paragraphs(console, &lines);
    }
    Ok(inspecting::verdict(good))
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Checks a BSP with its `.lit` file. `inputs` gets every file that was read, or looked for in vain.
pub(super) fn check_file(
    path: &Path,
    map: Option<&Path>,
    flags: &Checking,
    inputs: &mut Vec<PathBuf>,
) -> Result<Check> {
    let bsp = files::read_bsp(path)?;
    let lit_path = path.with_extension("lit");
    let lit_file = files::read_optional(&lit_path)?;
    let source = map.map(|map| read_source(map, inputs)).transpose()?;
    let fgd = if flags.fgd.is_empty() { None } else { Some(Fgd::read(&flags.fgd)?) };
    let folders = game_folders(path, map, flags)?;
    let engines: Vec<_> = flags.engine.iter().map(String::as_str).collect();
    let options = CheckOptions {
        source: source.as_ref(),
        lit_file: lit_file.as_deref(),
        fgd: fgd.as_ref(),
        folders: folders.as_ref(),
        engines: &engines,
        rays: flags.rays,
        tolerance: flags.tolerance,
        walk: flags.walk,
    };
    let check =
        Level::new(&bsp).and_then(|level| check(&level, &options)).map_err(|error| error.in_file(path))?;
    inputs.extend([path.into(), lit_path]);
    inputs.extend(fgd.iter().flat_map(Fgd::files).cloned());
    inputs.extend(folders.iter().flat_map(SearchPath::consulted));
    Ok(check)
}

/// A map with its external maps. `inputs` gets the files that were read.
pub(super) fn read_source(path: &Path, inputs: &mut Vec<PathBuf>) -> Result<MapSource> {
    inputs.push(path.into());
    let external = |name: &[u8]| {
        let name = search::path_from_map(name);
        let found = search::locate(&files::folder_of(path).join(&name)).or_else(|| search::locate(&name));
        let found =
            found.ok_or_else(|| Error::malformed(format!("there is no external map {}", name.display())))?;
        inputs.push(found.clone());
        Map::read(&found)
    };
    MapSource::new(Map::read(path)?, external).map_err(|error| error.in_file(path))
}

/// The game's folders are known if a flag names one, or if the BSP or its map lies in an installed game.
fn game_folders(bsp: &Path, map: Option<&Path>, flags: &Checking) -> Result<Option<SearchPath>> {
    let installed = [bsp].into_iter().chain(map).find(|file| lies_in_a_game(file));
    if installed.is_none() && flags.gamedir.is_none() && flags.basedir.is_none() {
        return Ok(None);
    }
    let options = SearchOptions {
        game_dir: flags.gamedir.clone(),
        base_dir: flags.basedir.clone(),
        ..SearchOptions::default()
    };
    let search = SearchPath::new(installed.unwrap_or(bsp), &options, &brushwork_common::game::QUAKE)?;
    // A mistyped folder would lack every file.
    let exists = |folder: &Path| search.folders().any(|found| found.ends_with(folder) && found.is_dir());
    if let Some(folder) = flags.gamedir.iter().chain(&flags.basedir).find(|folder| !exists(folder)) {
        return Err(Error::new(ErrorKind::Io, "there is no such folder").in_file(folder));
    }
    Ok(Some(search))
}

/// Whether a file lies under `GAME/maps`, with `id1` beside `GAME`.
fn lies_in_a_game(file: &Path) -> bool {
    let Ok(file) = std::path::absolute(file) else { return false };
    let is_maps = |folder: &&Path| folder.file_name().is_some_and(|name| name.eq_ignore_ascii_case("maps"));
    file.ancestors()
        .find(is_maps)
        .and_then(Path::parent)
        .is_some_and(|game| game.with_file_name(QUAKE.base_folder).is_dir())
}
