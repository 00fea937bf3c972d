//! `brushwork check`: is a BSP right?

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use brushwork_common::map::Map;
use brushwork_common::{Error, Result, search};
use brushwork_inspect::{CheckOptions, ENGINES, MapSource, Seriousness, check};
use serde_json::json;

use super::inspecting::{self, amount};
use crate::console::Console;
use crate::files;

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// The map to check
    bsp: PathBuf,
    /// Also hold collision and surfaces against the brushes of this source
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
    /// Also walk and jump from every player start, and report where the player sticks or falls out
    #[arg(long)]
    walk: bool,
    /// Require that this engine can load the map [default: any one]
    #[arg(long, value_name = "NAME", value_delimiter = ',', ignore_case = true)]
    #[arg(value_parser = clap::builder::PossibleValuesParser::new(ENGINES))]
    engine: Vec<String>,
    /// How many lines of sight to hold against the PVS
    #[arg(long, value_name = "N", default_value_t = CheckOptions::default().rays)]
    rays: usize,
    /// How far a surface may lie from its brush
    #[arg(long, value_name = "UNITS", default_value_t = CheckOptions::default().tolerance, value_parser = amount)]
    tolerance: f64,
    /// Exit with 1 for warnings too
    #[arg(long)]
    deny_warnings: bool,
    /// Print the findings, engines and limits as JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(flags: &Flags, console: &Console) -> Result<ExitCode> {
    let path = inspecting::bsp_path(&flags.bsp);
    let bsp = files::read_bsp(&path)?;
    let source = flags.map.as_deref().map(read_source).transpose()?;
    let lit_file = files::read_optional(&path.with_extension("lit"))?;
    let engines: Vec<_> = flags.engine.iter().map(String::as_str).collect();
    let mut options = CheckOptions::default();
    (options.source, options.lit_file, options.engines) = (source.as_ref(), lit_file.as_deref(), &engines);
    (options.rays, options.tolerance) = (flags.rays, flags.tolerance);
    options.walk = flags.walk;
    let check = check(&bsp, &options).map_err(|error| error.in_file(&path))?;

    let good = if flags.deny_warnings { check.findings.is_empty() } else { check.passes() };
    if flags.json {
        let (findings, engines, limits) = (&check.findings, &check.engines, &check.limits);
        let file = path.to_string_lossy();
        inspecting::print_json(
            console,
            &json!({ "ok": good, "file": file, "findings": findings, "engines": engines, "limits": limits }),
        );
    } else {
        let count = |level| check.findings.iter().filter(|finding| finding.seriousness == level).count();
        let (errors, warnings) =
            (counted(count(Seriousness::Error), "error"), counted(count(Seriousness::Warning), "warning"));
        let summary = format!("{}: {errors}, {warnings}", path.display());
        let lines = [
            inspecting::engine_table(&check.engines),
            inspecting::finding_lines(&check.findings),
            vec![summary],
        ];
        inspecting::print_paragraphs(console, &lines);
    }
    Ok(inspecting::verdict(good))
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn read_source(path: &Path) -> Result<MapSource> {
    let external = |name: &[u8]| {
        let name = search::path_from_map(name);
        let found = search::locate(&files::folder_of(path).join(&name)).or_else(|| search::locate(&name));
        Map::read(
            &found.ok_or_else(|| Error::malformed(format!("there is no external map {}", name.display())))?,
        )
    };
    MapSource::new(&Map::read(path)?, external).map_err(|error| error.in_file(path))
}
