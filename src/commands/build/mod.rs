//! `brushwork build`: qbsp, vis and light in memory, redoing only what a change needs.

pub(super) mod cache;
mod config;
mod copy;
mod depfile;
pub(super) mod job;
mod lighting;
pub(super) mod listing;
pub(super) mod live;
mod pictures;
pub(super) mod plan;
mod quake3;
pub(super) mod report;
mod sealed;
pub(super) mod settings;
pub(super) mod snapshot;
pub(super) mod stage_settings;
mod stages;
pub(super) mod tools;
pub(super) mod watch;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use brushwork_common::{Error, Result};

use crate::console::{Console, printable_json};
use crate::machine::Machine;
use job::{Builder, for_each_map};
use listing::{ListedMap, Subfolders, list_maps};
use plan::PlannedMap;
use report::MapBuild;
use settings::BuildSettings;
use snapshot::Snapshots;
use watch::Watch;

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// Maps, or folders of maps
    #[arg(default_value = ".", value_name = "MAP")]
    maps: Vec<PathBuf>,
    /// Also save the view from the player start as X.png
    #[arg(long)]
    picture: bool,
    /// Build again whenever a map or a file that it uses is saved
    #[arg(long, short)]
    watch: bool,
    /// Also put the files that an engine reads in this folder, such as the game's `maps`
    #[arg(long, value_name = "DIR")]
    copy_to: Option<PathBuf>,
    /// Compile this copy of the map in its place, such as an editor's export of unsaved work
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    /// The mod's folder, to look for textures in; by default, the folder above the map's `maps` folder
    #[arg(long, value_name = "DIR")]
    gamedir: Option<PathBuf>,
    #[command(flatten)]
    settings: BuildSettings,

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

/// Exits with 1 for a leak, a missing texture or model or a denied warning, and with 2 if any map could not be built.
pub(crate) fn run(flags: &Flags, machine: &Machine, console: &Console) -> Result<ExitCode> {
    let maps = list_maps(&flags.maps, Subfolders::Passed)?;
    if flags.from.is_some() && maps.len() > 1 {
        return Err(Error::malformed("--from stands for one map, but several are named"));
    }
    let written_later: Vec<_> = flags.depfile.iter().map(PathBuf::as_path).collect();
    let builder = Builder {
        console,
        snapshots: Snapshots::new(),
        force: flags.settings.force,
        picture: flags.picture,
        written_later: &written_later,
    };
    if flags.watch {
        keep_building(flags, maps, machine, builder);
    }
    let builds = build_all(flags, &maps, machine, &builder);
    write_depfile(flags, &builds, &builder)?;
    Ok(builds.iter().map(|build| build.exit(flags.deny_warnings)).max().unwrap_or_default().into())
}

fn keep_building(flags: &Flags, mut maps: Vec<ListedMap>, machine: &Machine, mut builder: Builder) -> ! {
    let console = builder.console;
    let list = || list_maps(&flags.maps, Subfolders::Passed).unwrap_or_default();
    let mut watch = Watch::new();
    loop {
        // Skipped maps have no build, but their settings may change.
        for map in &maps {
            let (config, nearer_configs) = flags.settings.find_config(&map.path);
            for path in [&map.path].into_iter().chain(&config).chain(&nearer_configs) {
                watch.add_input(path, &builder.snapshots);
            }
        }
        let builds = build_all(flags, &maps, machine, &builder);
        if let Err(error) = write_depfile(flags, &builds, &builder) {
            console.error(&error);
        }
        for path in builds.iter().flat_map(|build| &build.inputs) {
            watch.add_input(path, &builder.snapshots);
        }
        console.status("Watching for changes; Ctrl+C stops");
        // No log is written, so it must not grow without end.
        console.take_log();
        let is_output_gone = || builds.iter().flat_map(|build| &build.outputs).any(|path| !path.exists());
        watch.wait(|| is_output_gone() || list() != maps);
        (builder.snapshots, builder.force, maps) = (Snapshots::new(), false, list());
    }
}

fn build_all(flags: &Flags, maps: &[ListedMap], machine: &Machine, builder: &Builder) -> Vec<MapBuild> {
    let (started, console) = (Instant::now(), builder.console);
    let mut settings = flags.settings.clone();
    settings.game_dir.clone_from(&flags.gamedir);
    let mut planned = plan::plan(maps, &settings, machine);
    plan::refuse_clashes(&mut planned);
    if let (Some(copy), [PlannedMap { job: Ok(job), .. }]) = (&flags.from, &mut planned[..]) {
        job.files.map = copy.clone();
    }
    let builds = for_each_map(&planned, |map| {
        let mut build = builder.build(map);
        if let (Some(folder), Some(bsp), None) = (&flags.copy_to, &build.bsp, &build.error)
            && let Err(error) = copy::to_folder(bsp, &build.outputs, folder, console)
        {
            build.fail(error);
        }
        build.print(flags.deny_warnings, console);
        build
    });
    cache::trim_beside(builds.iter().filter_map(|build| build.bsp.as_deref()));
    if builds.len() != 1 {
        console.status(report::tally(&builds, started.elapsed()));
    }
    if flags.json {
        console.print(printable_json(&report::json(&builds, flags.deny_warnings).to_string()));
    }
    builds
}

fn write_depfile(flags: &Flags, builds: &[MapBuild], builder: &Builder) -> Result<()> {
    match &flags.depfile {
        // A failed map's inputs are not all known, so the last complete list stays.
        Some(path) if builds.iter().all(|build| build.error.is_none()) => {
            depfile::write(path, builds, builder)
        }
        _ => Ok(()),
    }
}
