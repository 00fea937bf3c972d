//! `brushwork check`: is a BSP right?

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use brushwork_common::files::search::{SearchOptions, SearchPath};
use brushwork_common::game::{HALF_LIFE, HEXEN_2, QUAKE, QUAKE_2, QUAKE_3};
use brushwork_common::{Bsp, Error, ErrorKind, Game, Level, Result};
use brushwork_inspect::{Check, CheckOptions, Fgd, Seriousness, check, engines_of};
use serde_json::json;

use super::inspecting::{self, amount};
use super::source::{Compilation, find_textures};
use crate::console::Console;
use crate::files;

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// The map to check
    bsp: PathBuf,
    /// Give each finding its line in this source, and hold collision and surfaces against its brushes
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
    /// The flags that qbsp was given, where they name files: --qbsp "-add extra.map"
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true, requires = "map")]
    qbsp: Vec<String>,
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
    #[arg(value_parser = clap::builder::PossibleValuesParser::new(engine_names()))]
    pub engine: Vec<String>,
    /// Also hold classes, keys and values against a mod's definitions; may be repeated
    #[arg(long, value_name = "FILE")]
    pub fgd: Vec<PathBuf>,
    /// The mod's folder, to look for skyboxes, sounds and models in; by default, the one above `maps`
    #[arg(long, value_name = "DIR")]
    pub gamedir: Option<PathBuf>,
    /// The base game's folder; by default, `id1`, `data1`, `valve`, `baseq2` or `baseq3` beside the mod's folder
    #[arg(long, value_name = "DIR")]
    pub basedir: Option<PathBuf>,
    /// How many lines of sight to hold against the PVS
    #[arg(long, value_name = "N", default_value_t = CheckOptions::default().rays)]
    pub rays: usize,
    /// How far a surface may lie from its brush
    #[arg(long, value_name = "UNITS", default_value_t = CheckOptions::default().tolerance, value_parser = amount)]
    pub tolerance: f64,
}

fn engine_names() -> impl Iterator<Item = &'static str> {
    [&QUAKE, &HEXEN_2, &HALF_LIFE, &QUAKE_2, &QUAKE_3].into_iter().flat_map(engines_of).copied()
}

pub(crate) fn run(flags: &Flags, console: &Console) -> Result<ExitCode> {
    let path = inspecting::bsp_path(&flags.bsp);
    let bsp = files::read_bsp(&path)?;
    let mut compilation = Compilation::default();
    if flags.map.is_some() {
        compilation = Compilation::recorded(&bsp, &flags.qbsp, console)?;
    }
    let (search, checking) = (&mut compilation.search, &flags.checking);
    search.game_dir = search.game_dir.take().or_else(|| checking.gamedir.clone());
    search.base_dir = search.base_dir.take().or_else(|| checking.basedir.clone());
    let check = check_file(&bsp, &path, flags.map.as_deref(), &compilation, checking, &mut vec![])?;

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

/// Checks the BSP that was read from `path`, with its `.lit` file. `inputs` gets every file that was read,
/// or looked for in vain.
pub(super) fn check_file(
    bsp: &Bsp,
    path: &Path,
    map: Option<&Path>,
    compilation: &Compilation,
    flags: &Checking,
    inputs: &mut Vec<PathBuf>,
) -> Result<Check> {
    let lit_path = path.with_extension("lit");
    let lit_file = files::read_optional(&lit_path)?;
    let source = map.map(|map| compilation.read(map, bsp.game, inputs)).transpose()?;
    let fgd = if flags.fgd.is_empty() { None } else { Some(Fgd::read(&flags.fgd)?) };
    // q3map2's flags name all of the game's folders, so nothing need be guessed.
    let is_told = *bsp.game == QUAKE_3 && compilation.search != SearchOptions::default();
    let folders = if is_told && flags.gamedir.is_none() && flags.basedir.is_none() {
        Some(SearchPath::new(map.unwrap_or(path), &compilation.search, bsp.game)?)
    } else {
        game_folders(path, map, flags, bsp.game)?
    };
    let compilers_search = SearchPath::new(map.unwrap_or(path), &compilation.search, bsp.game)?;
    let mut level = Level::new(bsp).map_err(|error| error.in_file(path))?;
    // Of Quake III's images it matters only that they are there.
    if bsp.mesh_faces().is_none() {
        find_textures(&mut level, files::folder_of(path), folders.as_ref().unwrap_or(&compilers_search))?;
    }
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
    let check = check(&level, &options).map_err(|error| error.in_file(path))?;
    inputs.extend([path.into(), lit_path]);
    inputs.extend(fgd.iter().flat_map(Fgd::files).cloned());
    inputs.extend(folders.iter().chain([&compilers_search]).flat_map(SearchPath::consulted));
    Ok(check)
}

/// The game's folders are known if a flag names one, or if the BSP or its map lies in an installed game.
fn game_folders(
    bsp: &Path,
    map: Option<&Path>,
    flags: &Checking,
    game: &'static Game,
) -> Result<Option<SearchPath>> {
    let installed = [bsp].into_iter().chain(map).find(|file| lies_in_a_game(file, game));
    if installed.is_none() && flags.gamedir.is_none() && flags.basedir.is_none() {
        return Ok(None);
    }
    let options = SearchOptions {
        game_dir: flags.gamedir.clone(),
        base_dir: flags.basedir.clone(),
        ..SearchOptions::default()
    };
    let search = SearchPath::new(installed.unwrap_or(bsp), &options, game)?;
    // A mistyped folder would lack every file.
    let exists = |folder: &Path| search.folders().any(|found| found.ends_with(folder) && found.is_dir());
    if let Some(folder) = flags.gamedir.iter().chain(&flags.basedir).find(|folder| !exists(folder)) {
        return Err(Error::new(ErrorKind::Io, "there is no such folder").in_file(folder));
    }
    Ok(Some(search))
}

/// Whether a file lies under `GAME/maps`, with the game's base folder beside `GAME`.
fn lies_in_a_game(file: &Path, game: &Game) -> bool {
    let Ok(file) = std::path::absolute(file) else { return false };
    let is_maps = |folder: &&Path| folder.file_name().is_some_and(|name| name.eq_ignore_ascii_case("maps"));
    file.ancestors()
        .find(is_maps)
        .and_then(Path::parent)
        .is_some_and(|folder| folder.with_file_name(game.base_folder).is_dir())
}
