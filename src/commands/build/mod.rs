//! `brushwork build`: qbsp, vis and light in memory, redoing only what a change needs.

mod cache;
mod config;
mod depfile;
mod entry;
mod job;
mod plan;
mod report;
mod stages;
mod watch;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Instant, SystemTime};

use brushwork_common::{Error, Result};

use crate::console::Console;
use crate::machine::Machine;
use crate::outputs::Outputs;
use config::Quality;
use plan::Planned;
use report::{Report, Status};
use watch::Watch;

/// Each stage is threaded itself. A few maps at once fill its idle moments; more would only use memory.
const MAPS_AT_ONCE: usize = 4;

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// Maps, or folders of maps
    #[arg(default_value = ".", value_name = "MAP")]
    maps: Vec<PathBuf>,
    /// The folder to write in; by default, each map's own
    #[arg(long, short, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Use fast vis and fast light, for trying things out
    #[arg(long, overrides_with = "full")]
    fast: bool,
    /// Use full vis and full light, for a release
    #[arg(long, overrides_with = "fast")]
    full: bool,
    /// Also save the view from the player start as X.png
    #[arg(long)]
    picture: bool,
    /// Build again whenever a map or a file that it uses is saved
    #[arg(long, short)]
    watch: bool,
    /// Redo every stage, whatever the cache holds
    #[arg(long)]
    force: bool,

    /// Flags for qbsp, in one argument: --qbsp "-bsp2 -wadpath wads"
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true, help_heading = "Settings")]
    qbsp: Vec<String>,
    /// Flags for vis, in one argument
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true, help_heading = "Settings")]
    vis: Vec<String>,
    /// Flags for light, in one argument
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true, help_heading = "Settings")]
    light: Vec<String>,
    /// Take surface properties from the .shader files in this folder
    #[arg(long, value_name = "DIR", help_heading = "Settings")]
    shaders: Option<PathBuf>,
    /// Read settings from this file; by default, the nearest brushwork.toml beside or above each map
    #[arg(long, value_name = "FILE", help_heading = "Settings")]
    config: Option<PathBuf>,

    /// Print stages, times, counts, warnings and leaks as one line of JSON
    #[arg(long, help_heading = "Scripts")]
    json: bool,
    /// Exit with 1 if there is a warning
    #[arg(long, help_heading = "Scripts")]
    deny_warnings: bool,
    /// Write the files that each BSP depends on, for Make or Ninja
    #[arg(long, value_name = "FILE", help_heading = "Scripts")]
    depfile: Option<PathBuf>,
}

impl Flags {
    fn quality(&self) -> Option<Quality> {
        self.fast.then_some(Quality::Fast).or(self.full.then_some(Quality::Full))
    }
}

/// Exits with 1 for a leak or a denied warning, and with 2 if any map could not be built.
pub(crate) fn run(flags: &Flags, machine: &Machine, console: &Console) -> Result<ExitCode> {
    if flags.watch {
        return keep_building(flags, machine, console);
    }
    let reports = build_all(flags, machine, flags.force, console)?;
    let worst = reports.iter().map(|report| report.exit_status(flags.deny_warnings)).max();
    Ok(ExitCode::from(worst.unwrap_or(0)))
}

fn keep_building(flags: &Flags, machine: &Machine, console: &Console) -> Result<ExitCode> {
    let mut maps = plan::list_maps(&flags.maps)?;
    let (mut watch, mut force) = (Watch::default(), flags.force);
    loop {
        let began = SystemTime::now();
        for (map, _) in &maps {
            std::iter::once(map)
                .chain(&plan::config_candidates(flags, map))
                .for_each(|path| watch.add(path, None));
        }
        match build_all(flags, machine, std::mem::take(&mut force), console) {
            Ok(reports) => {
                reports.iter().flat_map(|report| &report.inputs).for_each(|path| watch.add(path, Some(began)))
            }
            Err(error) => console.error(&error),
        }
        console.status("Watching for changes; Ctrl+C stops");
        // No log is written, so it must not grow without end.
        console.take_log();
        let list = || plan::list_maps(&flags.maps).unwrap_or_default();
        watch.wait(|| list() != maps);
        maps = list();
    }
}

fn build_all(flags: &Flags, machine: &Machine, force: bool, console: &Console) -> Result<Vec<Report>> {
    let started = Instant::now();
    let planned = plan::plan(flags, machine)?;
    let reports: Vec<OnceLock<Report>> = planned.iter().map(|_| OnceLock::new()).collect();
    let next = AtomicUsize::new(0);
    let take_maps = || {
        for index in std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
            .take_while(|&index| index < planned.len())
        {
            reports[index]
                .get_or_init(|| build_one(&planned[index], force, console))
                .print(flags.deny_warnings, console);
        }
    };
    rayon::in_place_scope(|scope| {
        for _ in 1..MAPS_AT_ONCE.min(rayon::current_num_threads()).min(planned.len()) {
            scope.spawn(|_| take_maps());
        }
        take_maps();
    });
    let reports: Vec<Report> = reports.into_iter().filter_map(OnceLock::into_inner).collect();

    if reports.len() != 1 {
        console.status(report::tally(&reports, started.elapsed()));
    }
    if flags.json {
        console.print(report::json(&reports, flags.deny_warnings));
    }
    // A failed map's inputs are not all known, so the last complete list stays.
    if let Some(path) = &flags.depfile
        && reports.iter().all(|report| report.status != Status::Failed)
    {
        let rules: Vec<_> = reports
            .iter()
            .filter_map(|report| Some((report.bsp.as_deref()?, report.existing_inputs())))
            .collect();
        let mut outputs = Outputs::default();
        outputs.made_from(reports.iter().flat_map(|report| &report.inputs));
        outputs.write_named(path, depfile::rules(&rules))?;
        outputs.commit(console)?;
        rules.iter().for_each(|(bsp, inputs)| depfile::mark_fresh(bsp, inputs));
    }
    Ok(reports)
}

fn build_one((map, job): &Planned, force: bool, console: &Console) -> Report {
    let started = Instant::now();
    let mut report = Report::new(map);
    let outcome = job.as_ref().map_err(Error::clone).and_then(|job| {
        catch_unwind(AssertUnwindSafe(|| job::build(job, force, console, &mut report))).unwrap_or_else(|_| {
            Err(Error::malformed("a fault in brushwork itself stopped this map; please report it"))
        })
    });
    if let Err(error) = outcome {
        report.fail(error.in_file(map));
    }
    report.elapsed = started.elapsed();
    report
}
