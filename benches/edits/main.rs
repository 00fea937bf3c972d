//! Times `brushwork build` after each kind of edit, beside a clean build, and prints a Markdown table per map.
//!
//!     cargo bench --bench edits -- MAP... [--qbsp FLAGS]
//!
//! Each edit is made to the unedited map, at several places in turn, with the cache of the unedited map's build.

mod edit;

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::Instant;

use brushwork_common::map::Map;
use clap::Parser;

use edit::Edit;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const CLEAN_RUNS: usize = 3;

const WITHOUT_BOUNCE: [Edit; 8] = [
    Edit::Message,
    Edit::MoveMonster,
    Edit::MoveLamp,
    Edit::AddLamp,
    Edit::RecolourLamp,
    Edit::DeleteLamp,
    Edit::RealignTexture,
    Edit::MoveDetail,
];
const WITH_BOUNCE: [Edit; 3] = [Edit::Message, Edit::MoveMonster, Edit::MoveLamp];

/// Times brushwork build after edits
#[derive(Parser)]
#[command(name = "cargo bench --bench edits --")]
struct Flags {
    /// The maps. Each is copied to a scratch folder, so name the folder of its WADs with --qbsp
    maps: Vec<PathBuf>,
    /// Flags for qbsp, in one argument
    #[arg(long, default_value = "", allow_hyphen_values = true)]
    qbsp: String,
    /// At how many places each edit is made
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    places: u32,
    /// Time only this many bounces, 0 or 1; by default, both
    #[arg(long)]
    bounces: Option<u32>,
    /// cargo adds this.
    #[arg(long, hide = true)]
    bench: bool,
}

/// One run of `brushwork build`.
struct Timing {
    seconds: f64,
    relit_faces: u64,
}

/// One map with one set of flags, in a scratch folder.
struct Bench<'a> {
    folder: tempfile::TempDir,
    flags: &'a Flags,
    bounces: u32,
}

fn main() -> ExitCode {
    let flags = Flags::parse();
    let outcome = flags.maps.iter().try_for_each(|map| time_map(&flags, map));
    outcome.inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::from(2), |()| ExitCode::SUCCESS)
}

fn time_map(flags: &Flags, path: &Path) -> Result<()> {
    let text = String::from_utf8_lossy(&fs::read(path)?).into_owned();
    let map = Map::parse(text.as_bytes())?;
    println!("\n{}\n", path.display());
    println!("| Edit | Bounces | Seconds | Share of a clean build | Faces relit |\n|---|---|---|---|---|");
    for (bounces, edits) in [(0, &WITHOUT_BOUNCE[..]), (1, &WITH_BOUNCE[..])] {
        if flags.bounces.is_some_and(|wanted| wanted != bounces) {
            continue;
        }
        let bench = Bench { folder: tempfile::tempdir()?, flags, bounces };
        let clean = (0..CLEAN_RUNS).map(|_| bench.clean(&text)).collect::<Result<Vec<_>>>()?;
        let clean = clean.into_iter().min_by(|a, b| a.seconds.total_cmp(&b.seconds)).ok_or("no run")?;
        println!("| A clean build | {bounces} | {:.2} | | {} |", clean.seconds, clean.relit_faces);
        for &edit in edits {
            let shares = (0..flags.places).map(|place| (f64::from(place) + 0.5) / f64::from(flags.places));
            let edited = shares.filter_map(|share| edit.apply(&text, &map, share));
            let timings = edited.map(|text| bench.after_edit(&text)).collect::<Result<Vec<_>>>()?;
            if !timings.is_empty() {
                println!("| {} | {bounces} | {} |", edit.name(), cells(&timings, &clean));
            }
        }
    }
    Ok(())
}

/// The median of each figure, and then the worst.
fn cells(timings: &[Timing], clean: &Timing) -> String {
    let median_and_worst = |figure: &dyn Fn(&Timing) -> f64| {
        let mut all: Vec<_> = timings.iter().map(figure).collect();
        all.sort_by(f64::total_cmp);
        [all[all.len() / 2], all[all.len() - 1]]
    };
    let seconds = median_and_worst(&|timing| timing.seconds);
    let shares = seconds.map(|seconds| format!("{:.0}%", 100.0 * seconds / clean.seconds));
    let faces = median_and_worst(&|timing| timing.relit_faces as f64).map(|count| count.to_string());
    [seconds.map(|seconds| format!("{seconds:.3}")), shares, faces].map(|pair| pair.join(" / ")).join(" | ")
}

impl Bench<'_> {
    /// Builds from nothing, and keeps the cache that this leaves.
    fn clean(&self, text: &str) -> Result<Timing> {
        let [cache, kept] = [".brushwork", "kept"].map(|name| self.folder.path().join(name));
        _ = fs::remove_dir_all(&cache);
        let timing = self.build(text)?;
        copy_cache(&cache, &kept)?;
        Ok(timing)
    }

    fn after_edit(&self, text: &str) -> Result<Timing> {
        copy_cache(&self.folder.path().join("kept"), &self.folder.path().join(".brushwork"))?;
        self.build(text)
    }

    fn build(&self, text: &str) -> Result<Timing> {
        let map = self.folder.path().join("m.map");
        fs::write(&map, text)?;
        let mut command = Command::new(env!("CARGO_BIN_EXE_brushwork"));
        command.arg("build").arg(&map).args(["--json", "--qbsp", &self.flags.qbsp, "--light"]);
        command.arg(format!("-bounce {}", self.bounces));
        let started = Instant::now();
        let output = command.output()?;
        let seconds = started.elapsed().as_secs_f64();
        let report: serde_json::Value = serde_json::from_slice(&output.stdout)?;
        if report["maps"][0]["status"] != "built" {
            return Err(format!("the map was not built:\n{}", String::from_utf8_lossy(&output.stderr)).into());
        }
        Ok(Timing { seconds, relit_faces: report["maps"][0]["relit_faces"].as_u64().unwrap_or(0) })
    }
}

/// Entries are replaced and never changed in place, so a link is as good as a copy.
fn copy_cache(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let name = entry?.file_name();
        if name.as_encoded_bytes().starts_with(b"m.") {
            _ = fs::remove_file(to.join(&name));
            fs::hard_link(from.join(&name), to.join(&name))?;
        }
    }
    Ok(())
}
