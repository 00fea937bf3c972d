//! Brings one map's outputs up to date, and records what they were made from.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::SystemTime;

use brushwork_common::{Diagnostic, Result};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::cache::{self, Cache, Snapshot};
use super::entry::Key;
use super::plan::Job;
use super::report::{Findings, Report, STAGES, Status};
use super::stages::Stages;
use crate::console::Console;
use crate::files;
use crate::outputs::Outputs;

const RECORD: &str = "build";

/// What the last build with the same settings read, wrote and found.
#[derive(Default, Serialize, Deserialize)]
struct Record {
    inputs: Vec<Snapshot>,
    /// Those that it removed too.
    outputs: Vec<Snapshot>,
    findings: Findings,
}

/// The files that a build reads, each as it was before it was read.
struct Inputs {
    began: SystemTime,
    known: Vec<Snapshot>,
}

impl Inputs {
    /// A file that is first heard of after it was read may have been saved in between. Such a one is
    /// recorded as unknown, which the next build takes for a change.
    fn snapshots(&self, paths: &[PathBuf]) -> Vec<Snapshot> {
        let snapshot = |path: &PathBuf| match self.known.binary_search_by(|known| known.path.cmp(path)) {
            Ok(index) => self.known[index].clone(),
            Err(_) => Some(Snapshot::of_input(path))
                .filter(|_| !cache::saved_since(path, self.began))
                .unwrap_or_else(|| Snapshot::unknown(path)),
        };
        paths.par_iter().map(snapshot).collect()
    }
}

pub(super) fn build(job: &Job, force: bool, console: &Console, report: &mut Report) -> Result<()> {
    report.bsp = Some(job.files.bsp.clone());
    report.inputs.extend(job.config.iter().chain(&job.light.named_files).cloned());
    let cache = Cache::beside(&job.files.bsp, !force);
    let key = settings_key(job);
    let last: Option<Record> = cache.get(RECORD, key).map(|(record, _)| record);

    let began = SystemTime::now();
    let known = last.iter().flat_map(|last| &last.inputs).map(|input| &input.path);
    let known: BTreeSet<_> = known.chain([&job.files.map]).collect();
    let inputs =
        Inputs { began, known: known.into_par_iter().map(|path| Snapshot::of_input(path)).collect() };
    let is_intact = |output: &Snapshot| Snapshot::of_output(&output.path) == *output;
    let record =
        match last.filter(|last| last.inputs == inputs.known && last.outputs.par_iter().all(is_intact)) {
            Some(last) => {
                let reached = if last.findings.leak_report.is_none() { &STAGES[..] } else { &STAGES[..1] };
                report.stages = reached.iter().map(|&name| (name, None)).collect();
                report.status = Status::Unchanged;
                last
            }
            None => {
                let record = rebuild(job, &cache, &inputs, console, report)?;
                cache.put(RECORD, key, &record, &[]);
                record
            }
        };

    if record.findings.leak_report.is_some() {
        report.status = Status::Leaked;
    }
    report.inputs.extend(record.inputs.into_iter().map(|input| input.path));
    report.outputs =
        record.outputs.into_iter().filter_map(|output| output.digest.and(Some(output.path))).collect();
    report.findings = record.findings;
    Ok(())
}

fn rebuild(
    job: &Job,
    cache: &Cache,
    inputs: &Inputs,
    console: &Console,
    report: &mut Report,
) -> Result<Record> {
    let notes = [&job.qbsp.notes, &job.vis.notes, &job.light.notes].into_iter().flatten();
    report.findings.diagnostics.extend(notes.map(|note| Diagnostic::note("flag-without-effect", note)));
    let meter = console.meter(&job.files.bsp.file_stem().unwrap_or_default().to_string_lossy());
    let mut outputs = Outputs::compiling(&job.files.map, &job.files.bsp);
    outputs.made_from(job.config.iter().chain(&job.light.named_files));
    let mut stages = Stages {
        job,
        cache,
        progress: &meter,
        report,
        outputs: &mut outputs,
        consulted: vec![job.files.map.clone()],
    };
    let made = stages.run();
    let consulted: Vec<_> = stages.consulted.into_iter().collect::<BTreeSet<_>>().into_iter().collect();
    // Even a failed build's inputs are worth watching.
    report.inputs.extend(consulted.iter().cloned());
    let made = made?;

    files::create_folder(files::folder_of(&job.files.bsp))?;
    if let Some(depfile) = &job.depfile {
        Outputs::check_named(depfile)?;
    }
    let mut written = vec![];
    for (suffix, bytes) in &made {
        let path = job.files.beside(suffix);
        match bytes {
            Some(bytes) if *suffix == ".bsp" => outputs.write_named(&path, bytes)?,
            Some(bytes) => outputs.write(&path, bytes)?,
            None => outputs.remove(&path)?,
        }
        written.push(Snapshot::of_bytes(path, bytes.as_deref()));
    }
    outputs.commit(console)?;
    Ok(Record { inputs: inputs.snapshots(&consulted), outputs: written, findings: report.findings.clone() })
}

/// All that decides the outputs, bar the contents of files.
fn settings_key(job: &Job) -> Key {
    let current = std::env::current_dir().unwrap_or_default();
    let [current, map, bsp] =
        [&current, &job.files.map, &job.files.bsp].map(|path| path.as_os_str().as_encoded_bytes());
    let (qbsp, vis, light) = (job.qbsp.identity(), job.vis.identity(), job.light.identity());
    Key::of(&[cache::program_key().bytes(), current, map, bsp, &qbsp, &vis, &light, &[job.picture.into()]])
}
