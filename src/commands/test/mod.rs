//! `brushwork test`: builds, checks and diffs a pack of maps against what was approved.

mod approvals;
mod approve;
mod judge;
mod junit;
mod pack;
mod verdict;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use brushwork_common::{Error, Result};
use clap::{ArgMatches, Args, Command};

use super::build::job::{Builder, for_each_map};
use super::build::listing::{Subfolders, list_maps};
use super::build::settings::BuildSettings;
use super::build::snapshot::Snapshots;
use super::build::{cache, plan};
use super::check::Checking;
use super::diff::{Tolerances, write_report};
use super::inspecting;
use crate::console::Console;
use crate::files;
use crate::flags;
use crate::machine::Machine;
use crate::outputs::Outputs;
use judge::Judge;
use pack::Pack;
use verdict::{Fault, TestStatus, TestStep, Verdict};

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// Maps, or folders to search for them
    #[arg(default_value = ".", value_name = "MAP")]
    maps: Vec<PathBuf>,
    /// Store the builds as references, and accept today's findings
    #[arg(long)]
    approve: bool,
    /// The folder of references; by default, `reference` beside brushwork.toml
    #[arg(long, value_name = "DIR")]
    reference: Option<PathBuf>,
    /// Write index.html, with a plan and pictures of the changes, into this folder
    #[arg(long, value_name = "DIR")]
    report: Option<PathBuf>,
    /// Write the outcome as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Print the outcome as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    settings: BuildSettings,
    #[command(flatten, next_help_heading = "Checking")]
    checking: Checking,
    #[command(flatten)]
    tolerances: Tolerances,
}

/// Exits with 1 if a map has changed or has a new finding, and with 2 if one could not be tested.
pub(crate) fn run(
    flags: &Flags,
    matches: &ArgMatches,
    machine: &Machine,
    console: &Console,
) -> Result<ExitCode> {
    let (started, snapshots) = (Instant::now(), Snapshots::new());
    let planned = plan::plan(&list_maps(&flags.maps, Subfolders::Searched)?, &flags.settings, machine);
    if planned.is_empty() {
        return Err(Error::malformed("the settings skip every map, so nothing would be tested"));
    }
    let (packs, mut maps) = pack::gather(planned, flags.reference.as_deref())?;
    plan::refuse_clashes(maps.iter_mut().map(|map| &mut map.planned));
    let junit: Vec<_> = flags.junit.iter().map(PathBuf::as_path).collect();
    for path in &junit {
        files::create_folder(files::folder_of(path))?;
        Outputs::check_named(path)?;
    }

    let judging_flags = Tolerances::augment_args(Checking::augment_args(Command::new("judging")));
    let judge = Judge {
        builder: Builder {
            console,
            snapshots,
            force: flags.settings.force,
            picture: false,
            written_later: &junit,
        },
        packs: &packs,
        checking: &flags.checking,
        tolerances: flags.tolerances.options(),
        given: flags::given(&judging_flags, matches),
        approving: flags.approve,
        with_report: flags.report.is_some(),
    };
    let mut verdicts = for_each_map(&maps, |map| judge.test(map));
    cache::trim_beside(
        maps.iter().filter_map(|map| Some(map.planned.job.as_ref().ok()?.files.bsp.as_path())),
    );

    for (number, pack) in packs.iter().enumerate() {
        if flags.approve {
            let own = maps.iter().zip(&verdicts).filter(|(map, _)| map.pack == number);
            let own: Vec<_> = own.map(|(map, verdict)| (map.name.as_str(), verdict)).collect();
            approve::store(pack, &own, &flags.maps, console)?;
        } else {
            verdicts.extend(gone_maps(pack, &flags.maps));
        }
    }
    verdicts.sort_by_key(|verdict| verdict.status);

    if flags.json {
        inspecting::print_json(console, &verdict::json(&verdicts));
    } else {
        verdict::print(&verdicts, started.elapsed(), console);
    }
    if let Some(path) = &flags.junit {
        let mut outputs = Outputs::default();
        outputs.write_named(path, junit::xml(&verdicts, started.elapsed()))?;
        outputs.commit(console)?;
    }
    if let Some(folder) = &flags.report {
        write_report(folder, &verdicts.iter_mut().map(Verdict::take_report).collect::<Vec<_>>(), console)?;
    }
    Ok(verdicts.iter().map(Verdict::exit).max().unwrap_or_default().into())
}

/// A map that was deleted or renamed by mistake must not go unnoticed.
fn gone_maps(pack: &Pack, folders: &[PathBuf]) -> Vec<Verdict> {
    let verdict = |(name, path): (&str, PathBuf)| {
        let message = "it was approved and is gone; if that is meant, run `brushwork test --approve`";
        Verdict {
            reference: Some(pack.reference(name)),
            status: TestStatus::Failed,
            faults: vec![Fault::plain(TestStep::Build, "map-gone", message.into())],
            ..Verdict::new(&path)
        }
    };
    pack.gone_maps(folders).into_iter().map(verdict).collect()
}
