//! `brushwork diff`: what changed between two builds, or two folders of them.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use brushwork_common::files::search::SearchPath;
use brushwork_common::{Error, Result};
use brushwork_inspect::{Aspect, Diff, DiffOptions, MapReport, Report, diff};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::json;

use super::inspecting::{self, amount};
use super::source::{Compilation, find_textures};
use crate::console::Console;
use crate::exit::ExitStatus;
use crate::files;
use crate::outputs::Outputs;

/// Folders are searched this deep, which also ends a loop of links.
const DEEPEST_FOLDER: usize = 8;

/// How many entries are printed for a map. JSON and the report have the rest.
const MOST_PRINTED: usize = 20;

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// The new BSP, or a folder of them
    new: PathBuf,
    /// The BSP or folder to hold it against
    reference: PathBuf,
    /// The new BSP's source, or a folder of sources, so that each change has its line
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
    /// Compare only these aspects
    #[arg(long, value_name = "ASPECTS", value_delimiter = ',', value_parser = aspect())]
    only: Vec<Aspect>,
    /// Compare all but these aspects
    #[arg(long, value_name = "ASPECTS", value_delimiter = ',', value_parser = aspect())]
    ignore: Vec<Aspect>,
    /// Write index.html, with a plan and pictures of the changes, into this folder
    #[arg(long, value_name = "DIR")]
    report: Option<PathBuf>,
    /// Print the changes, findings and figures as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    tolerances: Tolerances,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Tolerances")]
pub(super) struct Tolerances {
    /// How far a surface may move
    #[arg(long, value_name = "UNITS", default_value_t = DiffOptions::default().distance, value_parser = amount)]
    distance: f64,
    /// How far a texture may shift
    #[arg(long, value_name = "TEXELS", default_value_t = DiffOptions::default().texels, value_parser = amount)]
    texels: f64,
    /// The mean change in light over the map, out of 255
    #[arg(long, value_name = "STEPS", default_value_t = DiffOptions::default().light_mean, value_parser = amount)]
    light_mean: f64,
    /// The mean change in light over any one face, out of 255
    #[arg(long, value_name = "STEPS", default_value_t = DiffOptions::default().light_patch, value_parser = amount)]
    light_patch: f64,
    /// The change in overall brightness
    #[arg(long, value_name = "PERCENT", default_value_t = DiffOptions::default().brightness, value_parser = amount)]
    brightness: f64,
    /// The growth in faces drawn from the average place
    #[arg(long, value_name = "PERCENT", default_value_t = DiffOptions::default().load, value_parser = amount)]
    load: f64,
    /// The growth in faces, leafs, clipnodes or brush sides
    #[arg(long, value_name = "PERCENT", default_value_t = DiffOptions::default().counts, value_parser = amount)]
    counts: f64,
}

/// The files of one comparison.
struct MapFiles {
    new: PathBuf,
    reference: PathBuf,
    source: Option<PathBuf>,
}

pub(crate) fn run(flags: &Flags, console: &Console) -> Result<ExitCode> {
    let options = flags.options()?;
    let in_folders = flags.new.is_dir() && flags.reference.is_dir();
    let (mut maps, mut reports) = (vec![], vec![]);
    let (mut all_same, mut any_unreadable) = (true, false);
    for files in flags.files()? {
        let (name, reference) = (files.new.display().to_string(), files.reference.display().to_string());
        // In a folder, one bad map does not keep the others from being compared.
        let outcome = match [&files.new, &files.reference].into_iter().find(|path| !path.exists()) {
            Some(absent) if in_folders => Err(format!("there is no {}", absent.display())),
            _ => match compare(&files, &options, flags.report.is_some(), console) {
                Ok((diff, report)) => {
                    reports.extend(report);
                    Ok(diff)
                }
                Err(error) if in_folders => {
                    any_unreadable = true;
                    Err(error.to_string())
                }
                Err(error) => return Err(error),
            },
        };
        let mut map = json!({
            "new": name, "reference": reference, "ok": false, "error": null,
            "entries": [], "notes": [], "aspects": [],
        });
        let lines = match &outcome {
            Ok(diff) => {
                all_same &= diff.passes();
                map["ok"] = json!(diff.passes());
                map["entries"] = json!(diff.entries);
                map["notes"] = json!(diff.notes);
                map["aspects"] = json!(diff.aspects);
                describe(&name, &reference, diff)
            }
            Err(reason) => {
                all_same = false;
                map["error"] = json!(reason);
                reports.push(MapReport::plain(&name).with_error(reason));
                vec![format!("{name}: {reason}")]
            }
        };
        maps.push(map);
        if !flags.json {
            inspecting::print_paragraphs(console, &[lines]);
        }
    }
    if let Some(folder) = &flags.report {
        write_report(folder, &reports, console)?;
    }
    if flags.json {
        inspecting::print_json(console, &json!({ "ok": all_same, "maps": maps }));
    }
    Ok(if any_unreadable { ExitStatus::Error.into() } else { inspecting::verdict(all_same) })
}

impl Tolerances {
    /// Options that compare every aspect.
    pub(super) fn options(&self) -> DiffOptions {
        let &Self { distance, texels, light_mean, light_patch, brightness, load, counts } = self;
        DiffOptions {
            aspects: Aspect::ALL.to_vec(),
            distance,
            texels,
            light_mean,
            light_patch,
            brightness,
            load,
            counts,
        }
    }
}

impl Flags {
    fn options(&self) -> Result<DiffOptions> {
        let mut options = self.tolerances.options();
        options.aspects.retain(|aspect| {
            (self.only.is_empty() || self.only.contains(aspect)) && !self.ignore.contains(aspect)
        });
        if options.aspects.is_empty() {
            return Err(Error::malformed("--only and --ignore leave nothing to compare"));
        }
        Ok(options)
    }

    /// The files to compare. A folder beside a file stands for its file of the same name.
    fn files(&self) -> Result<Vec<MapFiles>> {
        let (new, reference) = (&self.new, &self.reference);
        let mut names = BTreeSet::new();
        if new.is_dir() && reference.is_dir() {
            if let Some(map) = self.map.as_ref().filter(|map| !map.is_dir()) {
                return Err(Error::malformed("with two folders, --map must be a folder too").in_file(map));
            }
            find_bsps(new, Path::new(""), &mut names)?;
            find_bsps(reference, Path::new(""), &mut names)?;
            if names.is_empty() {
                return Err(Error::malformed("neither folder holds a .bsp file").in_file(new));
            }
        } else {
            let file = inspecting::bsp_path(if new.is_dir() { reference } else { new });
            names.insert(file.file_name().unwrap_or_default().into());
        }
        let files_of = |name: &PathBuf| {
            let bsp =
                |given: &Path| if given.is_dir() { given.join(name) } else { inspecting::bsp_path(given) };
            let source = match &self.map {
                Some(folder) if folder.is_dir() => {
                    Some(folder.join(name).with_extension("map")).filter(|map| map.exists())
                }
                file => file.clone(),
            };
            MapFiles { new: bsp(new), reference: bsp(reference), source }
        };
        Ok(names.iter().map(files_of).collect())
    }
}

fn aspect() -> impl TypedValueParser<Value = Aspect> {
    let names = PossibleValuesParser::new(Aspect::ALL.iter().map(|aspect| aspect.name()));
    names.try_map(|name| {
        Aspect::ALL.iter().copied().find(|aspect| aspect.name() == name).ok_or("no such aspect")
    })
}

fn find_bsps(root: &Path, below: &Path, names: &mut BTreeSet<PathBuf>) -> Result<()> {
    let folder = root.join(below);
    let failed = |error| Error::io(&folder, &error);
    for entry in fs::read_dir(&folder).map_err(failed)? {
        let entry = entry.map_err(failed)?;
        if entry.file_name().as_encoded_bytes().starts_with(b".") {
            continue;
        }
        let name = below.join(entry.file_name());
        if entry.path().is_dir() && name.components().count() < DEEPEST_FOLDER {
            find_bsps(root, &name, names)?;
        } else if files::has_extension(&name, "bsp") {
            names.insert(name);
        }
    }
    Ok(())
}

fn compare(
    files: &MapFiles,
    options: &DiffOptions,
    with_report: bool,
    console: &Console,
) -> Result<(Diff, Option<MapReport>)> {
    let (new, reference) = (files::read_bsp(&files.new)?, files::read_bsp(&files.reference)?);

    let (mut compilation, mut source) = (Compilation::default(), None);
    if let Some(map) = &files.source {
        compilation = Compilation::recorded(&new, &[], console)?;
        source = Some(compilation.read(map, new.game, &mut vec![])?);
    }
    let mut new = inspecting::level(&new, &files.new, console)?;
    let mut reference = inspecting::level(&reference, &files.reference, console)?;
    // Of Quake III's images, only the report needs any.
    if with_report || new.bsp.mesh_faces().is_none() {
        let beside = files.source.as_ref().unwrap_or(&files.new);
        let search = SearchPath::new(beside, &compilation.search, new.game)?;
        find_textures(&mut new, files::folder_of(beside), &search)?;
        let search = SearchPath::new(&files.reference, &compilation.search, reference.game)?;
        find_textures(&mut reference, files::folder_of(&files.reference), &search)?;
    }
    let diff = diff(&new, &reference, source.as_ref(), options).map_err(|error| error.in_file(&files.new))?;
    if !with_report {
        return Ok((diff, None));
    }
    let (name, reference_name) = (files.new.to_string_lossy(), files.reference.to_string_lossy());
    let report = MapReport::compared(&name, [&name, &reference_name], [&new, &reference], &diff)?;
    Ok((diff, Some(report)))
}

fn describe(name: &str, reference: &str, diff: &Diff) -> Vec<String> {
    let verdict = if diff.passes() { "matches" } else { "differs from" };
    let mut lines = vec![format!("{name} {verdict} {reference}")];
    for aspect in &diff.aspects {
        let verdict = if aspect.findings.is_empty() { "same" } else { "DIFFERS" };
        let figures: Vec<_> = aspect.figures.iter().map(ToString::to_string).collect();
        lines.push(format!("  {:<10} {verdict:<8} {}", aspect.aspect.name(), figures.join(", ")));
    }
    lines.extend(entry_lines(diff).iter().map(|line| format!("  {line}")));
    lines
}

/// The entries and notes of a comparison, for a terminal.
pub(super) fn entry_lines(diff: &Diff) -> Vec<String> {
    let mut lines = vec![];
    for entry in diff.entries.iter().take(MOST_PRINTED) {
        lines.push(entry.to_string());
        if let Some(summary) = entry.evidence_summary() {
            lines.push(format!("  {summary}"));
        }
    }
    if diff.entries.len() > MOST_PRINTED {
        lines.push(format!("and {} more changes; --json lists them", diff.entries.len() - MOST_PRINTED));
    }
    lines.extend(diff.notes.iter().map(|note| format!("note: {note}")));
    lines
}

/// Writes `index.html` and its pictures, and removes the pictures that an earlier report has left.
pub(super) fn write_report(folder: &Path, maps: &[MapReport], console: &Console) -> Result<()> {
    let failed = |error| Error::io(folder, &error);
    fs::create_dir_all(folder).map_err(failed)?;
    let report = Report::new(maps);
    let mut outputs = Outputs::default();
    let names: BTreeSet<_> = report.pictures.iter().map(|(name, _)| name.as_str()).collect();
    for entry in fs::read_dir(folder).map_err(failed)? {
        let name = entry.map_err(failed)?.file_name();
        if name.to_str().is_some_and(|name| Report::could_name(name) && !names.contains(name)) {
            outputs.remove_if_ours(folder.join(name));
        }
    }
    for (name, png) in &report.pictures {
        outputs.write(folder.join(name), png)?;
    }
    let page = folder.join("index.html");
    outputs.write(&page, &report.page)?;
    outputs.commit(console)?;
    console.status(format_args!("Wrote {}", page.display()));
    Ok(())
}
