//! What the commands that inspect a BSP have in common.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use brushwork_common::files::search::{SearchOptions, SearchPath};
use brushwork_common::level::SideData;
use brushwork_common::material::MaterialKind;
use brushwork_common::{Bsp, Diagnostic, Game, Level, Result, game};
use brushwork_inspect::{Engine, Finding};

use crate::console::{Console, printable, printable_json};
use crate::exit::ExitStatus;
use crate::files::{self, Files};

/// How many findings of one kind are printed. JSON has the rest.
const SHOWN: usize = 5;

/// The BSP that an argument means: the file itself, or `X.bsp` for `X` and `X.map`.
pub(crate) fn bsp_path(argument: &Path) -> PathBuf {
    let is_itself = argument.is_file() && !files::has_extension(argument, "map");
    if is_itself { argument.to_owned() } else { Files::resolve(argument, None).bsp }
}

/// A BSP's level as an engine sees it, with the `.lit` file that lies beside `path`.
pub(crate) fn level<'a>(bsp: &'a Bsp, path: &Path, console: &Console) -> Result<Level<'a>> {
    let mut warnings = vec![];
    let side = SideData::for_viewing(bsp, path, &mut warnings)?;
    console.diagnostics(&warnings);
    Level::with(bsp, side).map_err(|error| error.in_file(path))
}

/// Where the textures and the skybox are that a BSP only names.
#[derive(clap::Args, Default)]
#[command(about = None, long_about = None)]
pub(crate) struct PictureFlags {
    /// Also look for WADs, textures, shaders and the skybox in this folder, PAK or PK3; may be repeated
    #[arg(long, value_name = "PATH", help_heading = "Finding files")]
    path: Vec<PathBuf>,
    /// The mod's folder; by default, the folder above the map's `maps` folder
    #[arg(long, value_name = "DIR", help_heading = "Finding files")]
    gamedir: Option<PathBuf>,
    /// The base game's folder; by default, `id1`, `data1`, `valve`, `baseq2` or `baseq3` beside the mod's folder
    #[arg(long, value_name = "DIR", help_heading = "Finding files")]
    basedir: Option<PathBuf>,
}

impl PictureFlags {
    /// Where the game keeps the files of the BSP at `path`.
    pub(crate) fn search_path(&self, path: &Path, game: &'static Game) -> Result<SearchPath> {
        let options = SearchOptions {
            paths: self.path.clone(),
            game_dir: self.gamedir.clone(),
            base_dir: self.basedir.clone(),
            ..SearchOptions::default()
        };
        SearchPath::new(path, &options, game)
    }

    /// Gives the level of the BSP at `path` its skybox and the pixels that it lacks, and warns of those not found.
    pub(crate) fn find(&self, level: &mut Level, path: &Path, console: &Console) -> Result<()> {
        let search = self.search_path(path, level.game)?;
        level.find_pixels(files::folder_of(path), &search)?;
        let warn = |kind, what: String| {
            let message = format!("{what}; name the game's folder with --gamedir or --path");
            console.diagnostics(&[Diagnostic::warning(kind, message).in_file(path)]);
        };
        level.find_pages(&path.file_stem().unwrap_or_default().to_string_lossy(), &search)?;
        if level.external_pages.len() < level.external_page_count() {
            warn(
                "missing-lightmap",
                format!("the external lightmap lm_{:04} was not found", level.external_pages.len()),
            );
        }
        if let Some(skybox) = level.find_skybox(&search)? {
            level.skybox = Some(Arc::new(skybox));
        } else if let Some(name) = level.skybox_name() {
            let folder = level.game.drawing.skybox_folder;
            warn(
                "missing-skybox",
                format!("no picture of the skybox was found, such as {folder}{name}up.tga"),
            );
        }
        let missing = missing_textures(level);
        if let Some(first) = missing.first() {
            let count = missing.len();
            warn("missing-texture", format!("{count} of the textures were not found, such as {first}"));
        }
        Ok(())
    }
}

/// The names of the textures, or of the shaders' images, that faces would show.
fn missing_textures(level: &Level) -> BTreeSet<String> {
    let shown: BTreeSet<_> = level.surfaces().map(|surface| surface.material_number()).collect();
    let mut missing = BTreeSet::new();
    for material in shown.into_iter().map(|number| &level.materials[number]) {
        match &material.script {
            Some(_) if material.kind == MaterialKind::Nodraw => {}
            Some(script) => {
                missing.extend(script.drawn_images().into_iter().filter(|name| level.image(name).is_none()));
            }
            None if material.pixels().is_none() && !material.name.is_empty() => {
                missing.insert(material.name.to_string());
            }
            None => {}
        }
    }
    missing
}

pub(crate) fn print_json(console: &Console, value: &impl serde::Serialize) {
    let json = serde_json::to_string_pretty(value).expect("reports have only strings as keys");
    console.print(printable_json(&json));
}

/// Prints groups of lines, with a blank line between them. Text from a map cannot steer the terminal.
pub(crate) fn print_paragraphs(console: &Console, paragraphs: &[Vec<String>]) {
    let mut text = String::new();
    for lines in paragraphs.iter().filter(|lines| !lines.is_empty()) {
        if !text.is_empty() {
            text.push('\n');
        }
        for line in lines {
            text += &printable(&line.trim_end().replace('\n', "\\n"));
            text.push('\n');
        }
    }
    console.print_bytes(text.as_bytes());
}

pub(crate) fn finding_lines(findings: &[Finding]) -> Vec<String> {
    let mut lines = vec![];
    for of_kind in findings.chunk_by(|a, b| (a.seriousness, a.kind) == (b.seriousness, b.kind)) {
        lines.extend(of_kind.iter().take(SHOWN).map(ToString::to_string));
        if of_kind.len() > SHOWN {
            let (hidden, kind) = (of_kind.len() - SHOWN, of_kind[0].kind);
            lines.push(format!("  and {hidden} more places with {kind}; --json lists them"));
        }
    }
    lines
}

pub(crate) fn engine_table(engines: &[Engine]) -> Vec<String> {
    let row = |name, loads, reasons: &str| format!("{name:<12} {loads:<6} {reasons}");
    let rows = engines
        .iter()
        .map(|engine| row(engine.name, if engine.loads { "yes" } else { "no" }, &engine.reasons.join("; ")));
    [row("Engine", "Loads", "")].into_iter().chain(rows).collect()
}

/// 0 if all is well, and 1 for a finding.
pub(crate) fn verdict(good: bool) -> ExitCode {
    if good { ExitStatus::Success } else { ExitStatus::Finding }.into()
}

/// Parses a coordinate, an angle or a time.
pub(crate) fn number(text: &str) -> Result<f64, String> {
    let most = game::MAX_COORDINATE;
    let value = text.parse().ok().filter(|value: &f64| value.abs() <= most);
    value.ok_or_else(|| format!("give a number from -{most} to {most}"))
}

/// Parses a number that may not be negative.
pub(crate) fn amount(text: &str) -> Result<f64, String> {
    number(text).ok().filter(|&value| value >= 0.0).ok_or_else(|| "give a number, 0 or more".into())
}
