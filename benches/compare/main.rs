//! Times our programs beside ericw-tools' on a folder of maps, and prints a Markdown table per stage.
//!
//!     cargo bench --bench compare -- MAPS --peer DIR [--old-peer DIR] [--light-flags FILE]
//!
//! Every contestant in a stage gets the same input: vis and light work on what the peer's earlier
//! stages made. Runs alternate between the programs, and the fastest run of each counts. Ours are held to AVX2.

mod measure;
mod table;
mod threads;

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use brushwork_common::Bsp;
use clap::{CommandFactory, Parser, ValueEnum};

use measure::Cost;
use table::{Entry, Row};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// A program that takes longer than this is run once: noise no longer matters.
const LONG_SECONDS: f64 = 5.0;

/// Times brushwork's programs beside ericw-tools'
#[derive(Parser)]
#[command(name = "cargo bench --bench compare --")]
struct Flags {
    /// A folder of .map files
    maps: Option<PathBuf>,
    /// The folder of ericw-tools 2.0's qbsp, vis and light
    #[arg(long, value_name = "DIR", requires = "maps")]
    peer: Option<PathBuf>,
    /// The folder of ericw-tools 0.18, whose qbsp is the faster one
    #[arg(long, value_name = "DIR")]
    old_peer: Option<PathBuf>,
    /// The folder of our programs; by default, those that cargo has just built
    #[arg(long, value_name = "DIR")]
    ours: Option<PathBuf>,
    /// Each map's release flags for light, as lines of NAME, a tab and the flags
    #[arg(long, value_name = "FILE")]
    light_flags: Option<PathBuf>,
    /// The stages to time; by default, all
    #[arg(long, value_delimiter = ',')]
    stages: Vec<Stage>,
    /// The maps to time, by name; by default, all
    #[arg(long, value_delimiter = ',', value_name = "NAMES")]
    only: Vec<String>,
    /// Also time this map with one thread and with two
    #[arg(long, value_name = "NAME")]
    threads_on: Option<String>,
    /// Stop a peer once it has taken this many times as long as we did. Later stages then work on our output
    #[arg(long, value_name = "TIMES")]
    patience: Option<f64>,
    /// How many times each program runs
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// cargo adds this.
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Stage {
    Qbsp,
    Vis,
    Light,
    LightFlags,
}

/// A set of programs, and the flags that make it do the same job as the others at its best.
struct Tools {
    name: &'static str,
    folder: PathBuf,
    flags: &'static [&'static str],
}

/// One stage of one map.
struct Job<'a> {
    stage: Stage,
    map: &'a Path,
    light_flags: &'a str,
    /// Holds what the peer's earlier stages made.
    input: &'a Path,
}

fn main() -> ExitCode {
    let flags = Flags::parse();
    let outcome = match (&flags.maps, &flags.peer) {
        (Some(maps), Some(peer)) => compare(&flags, maps, peer),
        (Some(_), None) => Err("--peer is needed".into()),
        // A plain `cargo bench` has nothing to compare with.
        _ => Flags::command().print_help().map_err(Into::into),
    };
    outcome.inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::from(2), |()| ExitCode::SUCCESS)
}

fn compare(flags: &Flags, maps: &Path, peer: &Path) -> Result<()> {
    let built = Path::new(env!("CARGO_BIN_EXE_qbsp")).parent().expect("a program is in a folder");
    let mut tools = vec![
        Tools::new("brushwork", flags.ours.as_deref().unwrap_or(built), &["-simd", "avx2"])?,
        Tools::new("2.0", peer, &["-lowpriority", "0"])?,
    ];
    if let Some(old) = &flags.old_peer {
        tools.push(Tools::new("0.18", old, &["-nopercent", "-splitturb"])?);
    }
    let flag_table = flags.light_flags.as_ref().map(fs::read_to_string).transpose()?.unwrap_or_default();
    let wanted = |stage: &Stage| flags.stages.is_empty() || flags.stages.contains(stage);
    let mut tables: Vec<(Stage, Vec<Row>)> =
        Stage::value_variants().iter().map(|&stage| (stage, vec![])).collect();

    let mut thread_rows = vec![];

    for (name, map) in list_maps(maps, &flags.only)? {
        let light_flags = flag_table
            .lines()
            .find_map(|line| line.strip_prefix(&name)?.strip_prefix('\t')?.split('\t').next());
        let mut input = tempfile::tempdir()?;
        for (index, (stage, rows)) in tables.iter_mut().enumerate() {
            let job =
                Job { stage: *stage, map: &map, light_flags: light_flags.unwrap_or(""), input: input.path() };
            let feeds_others = matches!(stage, Stage::Qbsp | Stage::Vis);
            let peer_output = if wanted(stage) && (*stage != Stage::LightFlags || light_flags.is_some()) {
                eprintln!("{name}: {}", stage.title());
                let rivals = if *stage == Stage::Qbsp { &tools[..] } else { &tools[..2] };
                let (entries, mut folders) = race(&job, rivals, flags)?;
                let feeder = if entries[1].cost.was_stopped { 0 } else { 1 };
                rows.push(Row { map: name.clone(), entries });
                if flags.threads_on.as_ref() == Some(&name) {
                    thread_rows.push(threads::row(&job, &tools[0])?);
                }
                folders.swap_remove(feeder)
            } else if feeds_others && Stage::value_variants()[index + 1..].iter().any(wanted) {
                job.run(&tools[1], None)?.1
            } else {
                continue;
            };
            if feeds_others {
                input = peer_output;
            }
        }
    }

    println!("{} threads; the best of up to {} runs.", std::thread::available_parallelism()?, flags.runs);
    let names: Vec<_> = tools.iter().map(|tools| tools.name).collect();
    for (stage, rows) in tables.iter().filter(|(_, rows)| !rows.is_empty()) {
        println!("\n### {}\n\n{}", stage.title(), table::render(&names, rows, *stage == Stage::Qbsp));
    }
    if let Some(name) = &flags.threads_on {
        println!("\n### Threads, on {name}\n\n{}\n{}", threads::HEADING, thread_rows.join("\n"));
    }
    Ok(())
}

/// Runs each contestant in turn, several times over. Gives their results, and the folders of their outputs.
fn race(job: &Job, rivals: &[Tools], flags: &Flags) -> Result<(Vec<Entry>, Vec<tempfile::TempDir>)> {
    let mut first_runs = vec![job.run(&rivals[0], None)?];
    let most_seconds = flags.patience.map(|times| times * first_runs[0].0.seconds);
    for peer in &rivals[1..] {
        first_runs.push(job.run(peer, most_seconds)?);
    }
    let (mut costs, folders): (Vec<Cost>, Vec<_>) = first_runs.into_iter().unzip();
    for _ in 1..flags.runs {
        for (best, tools) in costs.iter_mut().zip(rivals) {
            if best.seconds < LONG_SECONDS && !best.was_stopped {
                best.seconds = best.seconds.min(job.run(tools, None)?.0.seconds);
            }
        }
    }
    let entry = |(cost, folder): (Cost, &tempfile::TempDir)| -> Result<Entry> {
        let file = if cost.was_stopped { vec![] } else { fs::read(folder.path().join("m.bsp"))? };
        let counts =
            Bsp::read(&file).map(|bsp| [bsp.faces.count(), bsp.leafs.len(), bsp.clipnodes().len()]).ok();
        Ok(Entry { cost, bytes: file.len(), counts })
    };
    Ok((costs.into_iter().zip(&folders).map(entry).collect::<Result<_>>()?, folders))
}

impl Job<'_> {
    /// Runs once, on a fresh copy of the input.
    fn run(&self, tools: &Tools, most_seconds: Option<f64>) -> Result<(Cost, tempfile::TempDir)> {
        let folder = tempfile::tempdir()?;
        for file in fs::read_dir(self.input)? {
            let file = file?;
            // Our programs also leave a folder.
            if file.file_type()?.is_file() {
                fs::copy(file.path(), folder.path().join(file.file_name()))?;
            }
        }
        let program = match self.stage {
            Stage::Qbsp => "qbsp",
            Stage::Vis => "vis",
            Stage::Light | Stage::LightFlags => "light",
        };
        let mut command = Command::new(tools.folder.join(program));
        command.args(tools.flags).current_dir(self.map.parent().expect("the path is absolute"));
        match self.stage {
            Stage::Qbsp => _ = command.arg(self.map),
            Stage::LightFlags => _ = command.args(self.light_flags.split_whitespace()),
            Stage::Vis | Stage::Light => {}
        }
        command.arg(folder.path().join("m.bsp"));
        Ok((measure::cost(&mut command, most_seconds)?, folder))
    }
}

impl Tools {
    fn new(name: &'static str, folder: &Path, flags: &'static [&'static str]) -> Result<Self> {
        Ok(Self { name, folder: std::path::absolute(folder)?, flags })
    }
}

impl Stage {
    fn title(self) -> &'static str {
        match self {
            Self::Qbsp => "qbsp",
            Self::Vis => "vis",
            Self::Light => "light, no flags",
            Self::LightFlags => "light, release flags",
        }
    }
}

fn list_maps(folder: &Path, only: &[String]) -> Result<Vec<(String, PathBuf)>> {
    let mut maps = vec![];
    for entry in fs::read_dir(folder).map_err(|error| format!("{}: {error}", folder.display()))? {
        let path = std::path::absolute(entry?.path())?;
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        if path.extension().is_some_and(|end| end.eq_ignore_ascii_case("map"))
            && (only.is_empty() || only.contains(&name))
        {
            maps.push((name, path));
        }
    }
    maps.sort();
    if maps.is_empty() { Err(format!("no maps in {}", folder.display()).into()) } else { Ok(maps) }
}
