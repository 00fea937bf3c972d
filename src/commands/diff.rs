//! `brushwork diff`: what changed between two builds, or two folders of them.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use brushwork_common::{Error, Result};
use brushwork_inspect::{Aspect, Build, Diff, DiffOptions, Report, diff};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::json;

use super::inspecting::{self, amount};
use crate::console::Console;
use crate::files;
use crate::outputs::Outputs;

/// Folders are searched this deep, which also ends a loop of links.
const DEEPEST_FOLDER: usize = 8;

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// The new BSP, or a folder of them
    new: PathBuf,
    /// The BSP or folder to hold it against
    reference: PathBuf,
    /// Compare only these aspects
    #[arg(long, value_name = "ASPECTS", value_delimiter = ',', value_parser = aspect())]
    only: Vec<Aspect>,
    /// Compare all but these aspects
    #[arg(long, value_name = "ASPECTS", value_delimiter = ',', value_parser = aspect())]
    ignore: Vec<Aspect>,
    /// Write index.html, with pictures of the worst places, into this folder
    #[arg(long, value_name = "DIR")]
    report: Option<PathBuf>,
    /// Print the findings and figures as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    tolerances: Tolerances,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Tolerances")]
struct Tolerances {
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
    /// The growth in faces, leafs or clipnodes
    #[arg(long, value_name = "PERCENT", default_value_t = DiffOptions::default().counts, value_parser = amount)]
    counts: f64,
}

pub(crate) fn run(flags: &Flags, console: &Console) -> Result<ExitCode> {
    let options = flags.options()?;
    let in_folders = flags.new.is_dir() && flags.reference.is_dir();
    let mut report = flags.report.as_ref().map(|_| Report::default());
    let (mut maps, mut same, mut failed) = (vec![], true, false);
    for [new, reference] in pairs(&flags.new, &flags.reference)? {
        let name = new.display().to_string();
        let absent = [&new, &reference].into_iter().find(|path| in_folders && !path.exists());
        let outcome = match absent {
            Some(path) => Err(format!("there is no {}", path.display())),
            None => match compare(&new, &reference, &options, report.as_mut(), console) {
                Err(error) if !in_folders => return Err(error),
                outcome => outcome.inspect_err(|_| failed = true).map_err(|error| error.to_string()),
            },
        };
        if let (Err(note), Some(report)) = (&outcome, &mut report) {
            report.add_note(&name, note);
        }
        let passes = outcome.as_ref().is_ok_and(Diff::passes);
        same &= passes;
        maps.push(json!({
            "new": name, "reference": reference.to_string_lossy(), "ok": passes,
            "error": outcome.as_ref().err(), "aspects": outcome.as_ref().map_or(&[][..], |diff| &diff.aspects),
        }));
        if !flags.json {
            let verdict = if passes { "matches" } else { "differs from" };
            let lines = outcome.map_or_else(
                |note| vec![format!("{name}: {note}")],
                |diff| [vec![format!("{name} {verdict} {}", reference.display())], describe(&diff)].concat(),
            );
            inspecting::print_paragraphs(console, &[lines]);
        }
    }
    if let Some((folder, report)) = flags.report.as_ref().zip(report) {
        write_report(folder, &report, console)?;
    }
    if flags.json {
        inspecting::print_json(console, &json!({ "ok": same, "maps": maps }));
    }
    Ok(if failed { ExitCode::from(super::ERROR) } else { inspecting::verdict(same) })
}

impl Flags {
    fn options(&self) -> Result<DiffOptions> {
        let Tolerances { distance, texels, light_mean, light_patch, brightness, load, counts } =
            self.tolerances;
        let mut options = DiffOptions::default();
        options.aspects.retain(|aspect| {
            (self.only.is_empty() || self.only.contains(aspect)) && !self.ignore.contains(aspect)
        });
        (options.distance, options.texels, options.load, options.counts) = (distance, texels, load, counts);
        (options.light_mean, options.light_patch, options.brightness) = (light_mean, light_patch, brightness);
        if options.aspects.is_empty() {
            return Err(Error::malformed("--only and --ignore leave nothing to compare"));
        }
        Ok(options)
    }
}

fn aspect() -> impl TypedValueParser<Value = Aspect> {
    let names = PossibleValuesParser::new(Aspect::ALL.iter().map(|aspect| aspect.name()));
    names.try_map(|name| {
        Aspect::ALL.iter().copied().find(|aspect| aspect.name() == name).ok_or("no such aspect")
    })
}

/// The files to compare. A folder beside a file stands for its file of the same name.
fn pairs(new: &Path, reference: &Path) -> Result<Vec<[PathBuf; 2]>> {
    let within = |folder: &Path, file: &Path| folder.join(file.file_name().unwrap_or_default());
    let (new_file, reference_file) = (inspecting::bsp_path(new), inspecting::bsp_path(reference));
    match (new.is_dir(), reference.is_dir()) {
        (false, false) => Ok(vec![[new_file, reference_file]]),
        (false, true) => Ok(vec![[new_file.clone(), within(reference, &new_file)]]),
        (true, false) => Ok(vec![[within(new, &reference_file), reference_file]]),
        (true, true) => {
            let mut names = BTreeSet::new();
            [new, reference].iter().try_for_each(|root| find_bsps(root, Path::new(""), &mut names))?;
            if names.is_empty() {
                return Err(Error::malformed("neither folder holds a .bsp file").in_file(new));
            }
            Ok(names.iter().map(|name| [new.join(name), reference.join(name)]).collect())
        }
    }
}

fn find_bsps(root: &Path, below: &Path, names: &mut BTreeSet<PathBuf>) -> Result<()> {
    let folder = root.join(below);
    let failed = |error| Error::io(&folder, &error);
    for entry in fs::read_dir(&folder).map_err(failed)? {
        let entry = entry.map_err(failed)?;
        let (name, hidden) =
            (below.join(entry.file_name()), entry.file_name().as_encoded_bytes().starts_with(b"."));
        if entry.path().is_dir() && !hidden && name.components().count() < DEEPEST_FOLDER {
            find_bsps(root, &name, names)?;
        } else if files::has_extension(&name, "bsp") && !hidden {
            names.insert(name);
        }
    }
    Ok(())
}

fn compare(
    new: &Path,
    reference: &Path,
    options: &DiffOptions,
    report: Option<&mut Report>,
    console: &Console,
) -> Result<Diff> {
    let read = |path: &Path| -> Result<_> {
        let bsp = files::read_bsp(path)?;
        bsp.parse_entities().map_err(|error| error.in_file(path))?;
        let colour = inspecting::read_colour(&bsp, path, console)?;
        Ok((bsp, colour))
    };
    let loaded = [read(new)?, read(reference)?];
    let [ours, theirs] = loaded.each_ref().map(|(bsp, colour)| Build::new(bsp, colour.as_deref()));
    let diff = diff(&ours, &theirs, options)?;
    report.map_or(Ok(()), |report| report.add(&new.display().to_string(), &diff, &ours, &theirs))?;
    Ok(diff)
}

fn describe(diff: &Diff) -> Vec<String> {
    let mut lines = vec![];
    for aspect in &diff.aspects {
        let verdict = if aspect.findings.is_empty() { "same" } else { "DIFFERS" };
        let figures: Vec<_> = aspect.figures.iter().map(ToString::to_string).collect();
        lines.push(format!("  {:<10} {verdict:<8} {}", aspect.aspect.name(), figures.join(", ")));
        lines.extend(inspecting::finding_lines(&aspect.findings).iter().map(|line| format!("    {line}")));
    }
    lines
}

fn write_report(folder: &Path, report: &Report, console: &Console) -> Result<()> {
    fs::create_dir_all(folder).map_err(|error| Error::io(folder, &error))?;
    let mut outputs = Outputs::default();
    for (name, picture) in report.pictures() {
        outputs.write(folder.join(name), inspecting::png(picture))?;
    }
    let page = folder.join("index.html");
    outputs.write(&page, report.page())?;
    outputs.commit(console)?;
    console.status(format_args!("Wrote {}", page.display()));
    Ok(())
}
