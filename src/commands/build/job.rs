//! Brings maps' outputs up to date, and records what they were made from.

use std::ffi::OsString;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use brushwork_common::{Error, Result};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::cache::{Cache, CacheKey};
use super::plan::{Job, PlannedMap};
use super::report::{BspCounts, BuildStatus, MapBuild, Remarks, StageTime};
use super::snapshot::{Snapshot, Snapshots};
use super::stages::{STAGES, Stages};
use super::tools::Tools;
use crate::console::Console;
use crate::files;
use crate::outputs::{Digest, Outputs, digest_of_file};
use crate::sources;

/// The kind of cache entry that holds a [`LastBuild`].
const LAST_BUILD: &str = "build";
/// Each stage is threaded itself. A few maps at once fill its idle moments; more would only use memory.
const LEAST_MAPS_AT_ONCE: usize = 4;

/// What the last build with the same settings read, wrote and found.
#[derive(Serialize, Deserialize)]
struct LastBuild {
    inputs: Vec<Snapshot>,
    /// Those that it removed have no digest.
    outputs: Vec<(OsString, Option<Digest>)>,
    remarks: Remarks,
}

/// What all the maps of one run share.
pub(crate) struct Builder<'a> {
    pub(crate) console: &'a Console,
    pub(crate) snapshots: Snapshots,
    /// Whether the cache is passed by.
    pub(crate) force: bool,
    pub(crate) picture: bool,
    /// A file that is written after the builds. If it cannot be, they must change nothing either.
    pub(crate) written_later: &'a [&'a Path],
}

impl Builder<'_> {
    pub(crate) fn build(&self, planned: &PlannedMap) -> MapBuild {
        let started = Instant::now();
        let mut build = MapBuild::new(&planned.listed.path);
        build.inputs.extend(planned.config.iter().chain(&planned.nearer_configs).cloned());
        let outcome = match &planned.job {
            Ok(job) => without_panic(|| self.update(job, &mut build)),
            Err(error) => Err(error.clone()),
        };
        if let Err(error) = outcome {
            build.fail(error.in_file(&planned.listed.path));
        }
        build.elapsed = started.elapsed();
        build
    }

    fn update(&self, job: &Job, build: &mut MapBuild) -> Result<()> {
        build.bsp = Some(job.files.bsp.clone());
        let cache = Cache::beside(&job.files.bsp, !self.force);
        let key = self.settings_key(job);
        let last = match cache.get(LAST_BUILD, key).filter(|last| self.is_current(last)) {
            Some(last) => {
                let reached = if last.remarks.leaks() { &STAGES[..1] } else { &STAGES[..] };
                build.stages = reached.iter().map(|&name| StageTime { name, elapsed: None }).collect();
                build.status = BuildStatus::Unchanged;
                last
            }
            None => {
                let last = self.rebuild(job, &cache, build)?;
                cache.put(LAST_BUILD, key, &last);
                last
            }
        };

        if last.remarks.leaks() {
            build.status = BuildStatus::Leaked;
        }
        build.fingerprint = Some(CacheKey::of(&(&last.inputs, &last.outputs)));
        for input in &last.inputs {
            sources::protect(input.path());
            build.inputs.insert(input.path().into());
        }
        let written = last.outputs.into_iter().filter(|(_, digest)| digest.is_some());
        build.outputs = written.map(|(path, _)| path.into()).collect();
        build.remarks = last.remarks;
        Ok(())
    }

    fn is_current(&self, last: &LastBuild) -> bool {
        self.snapshots.are_current(&last.inputs)
            && last.outputs.par_iter().all(|(path, digest)| digest_of_file(path.as_ref()) == *digest)
    }

    fn rebuild(&self, job: &Job, cache: &Cache, build: &mut MapBuild) -> Result<LastBuild> {
        self.snapshots.of(&job.files.map);
        let meter = self.console.meter(&job.files.bsp.file_stem().unwrap_or_default().to_string_lossy());
        let mut outputs = Outputs::compiling(&job.files.map, &job.files.bsp);
        outputs.check_ahead(&[&job.files.bsp, &job.files.beside(".lit"), &job.files.beside(".lux")])?;
        let mut stages = Stages::new(job, cache, &meter, build, &mut outputs);
        let made = stages.run(self.picture, None);
        let consulted = stages.consulted;
        // Even a failed build's inputs are worth watching.
        build.inputs.extend(consulted.iter().cloned());
        let made = made?;
        let bsp = made.bsp.write()?;
        build.remarks.counts = Some(BspCounts::of(&made.bsp, bsp.len()));

        files::create_folder(files::folder_of(&job.files.bsp))?;
        for path in self.written_later {
            Outputs::check_named(path)?;
        }
        let mut written = vec![];
        for (suffix, bytes) in &made.side_files {
            let path = job.files.beside(suffix);
            outputs.write_or_remove(&path, bytes.as_deref())?;
            written.push((path.into(), bytes.as_deref().map(blake3::hash)));
        }
        for (path, bytes) in &made.other_files {
            let Some(bytes) = bytes else {
                outputs.remove_if_ours(path);
                continue;
            };
            files::create_folder(files::folder_of(path))?;
            outputs.write(path, bytes)?;
            written.push((path.into(), Some(blake3::hash(bytes))));
        }
        outputs.write_named(&job.files.bsp, &bsp)?;
        written.push((job.files.bsp.clone().into(), Some(blake3::hash(&bsp))));
        outputs.commit(self.console)?;

        let inputs = consulted.par_iter().map(|path: &PathBuf| self.snapshots.of(path)).collect();
        Ok(LastBuild { inputs, outputs: written, remarks: build.remarks.clone() })
    }

    /// All that decides the outputs, bar the contents of files.
    fn settings_key(&self, job: &Job) -> CacheKey {
        let current = std::env::current_dir().unwrap_or_default();
        let paths = [&current, &job.files.map, &job.files.bsp].map(|path| path.as_os_str());
        let is_quake3 = matches!(job.tools, Tools::Quake3(_));
        CacheKey::of(&(paths, is_quake3, job.tools.words(), self.picture))
    }
}

/// One map's fault must not stop the others.
pub(crate) fn without_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
        Err(Error::malformed("a fault in brushwork itself stopped this map; please report it"))
    })
}

/// Works on several maps at once, and gives the results in the maps' order.
pub(crate) fn for_each_map<M: Sync, T: Send + Sync>(maps: &[M], work: impl Fn(&M) -> T + Sync) -> Vec<T> {
    let results: Vec<OnceLock<T>> = maps.iter().map(|_| OnceLock::new()).collect();
    let next = AtomicUsize::new(0);
    let take_maps = || {
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(map) = maps.get(index) else { break };
            results[index].get_or_init(|| work(map));
        }
    };
    let threads = rayon::current_num_threads();
    let at_once = LEAST_MAPS_AT_ONCE.max(threads / 2).min(threads).min(maps.len());
    rayon::in_place_scope(|scope| {
        for _ in 1..at_once {
            scope.spawn(|_| take_maps());
        }
        take_maps();
    });
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}
