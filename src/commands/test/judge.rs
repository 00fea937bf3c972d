//! One map through build, check and diff.

use std::path::{Path, PathBuf};
use std::time::Instant;

use brushwork_common::files::search::SearchPath;
use brushwork_common::level::SideData;
use brushwork_common::{Bsp, Diagnostic, Error, Level, Result, Severity};
use brushwork_inspect::{Diff, DiffOptions, Finding, Identity, MapReport, diff};
use serde::{Deserialize, Serialize};

use super::approvals::{Approval, Digests};
use super::pack::{Pack, PackMap};
use super::verdict::{Fault, TestStatus, TestStep, Verdict};
use crate::commands::build::cache::{Cache, CacheKey};
use crate::commands::build::job::{Builder, without_panic};
use crate::commands::build::plan::Job;
use crate::commands::build::report::MapBuild;
use crate::commands::build::snapshot::Snapshot;
use crate::commands::check::{Checking, check_file};
use crate::commands::inspecting;
use crate::commands::source::{Compilation, find_textures};
use crate::files::{self, Files};
use crate::flags::Given;
use crate::outputs::digest_of_file;

/// The kind of cache entry that holds a [`LastPass`].
const LAST_PASS: &str = "test";

/// What a map's last test knew, if it passed. A failure is never cached.
#[derive(Serialize, Deserialize)]
struct LastPass {
    /// What check read besides the build's own files.
    inputs: Vec<Snapshot>,
    findings: Vec<Identity>,
    notes: Vec<String>,
}

pub(super) struct Judge<'a> {
    pub(super) builder: Builder<'a>,
    pub(super) packs: &'a [Pack],
    pub(super) checking: &'a Checking,
    pub(super) tolerances: DiffOptions,
    /// The flags behind those two, which are their part of a cache key.
    pub(super) given: Vec<Given>,
    pub(super) approving: bool,
    pub(super) with_report: bool,
}

impl Judge<'_> {
    pub(super) fn test(&self, map: &PackMap) -> Verdict {
        let started = Instant::now();
        let mut verdict = Verdict::new(&map.planned.listed.path);
        let build = self.builder.build(&map.planned);
        let outcome = match (&map.planned.job, &build.error) {
            (Err(error), _) | (_, Some(error)) => Err(error.clone()),
            (Ok(job), None) => without_panic(|| self.judge(map, job, &build, &mut verdict)),
        };
        if let Err(error) = outcome {
            (verdict.status, verdict.error) = (TestStatus::Error, Some(error));
        }
        verdict.elapsed = started.elapsed();
        verdict
    }

    fn judge(&self, map: &PackMap, job: &Job, build: &MapBuild, verdict: &mut Verdict) -> Result<()> {
        let (pack, files) = (&self.packs[map.pack], &job.files);
        verdict.bsp = Some(files.bsp.clone());
        verdict.reference =
            if self.approving { Some(pack.reference(&map.name)) } else { pack.find_reference(&map.name) };
        if verdict.reference.as_deref().map(files::one_spelling) == Some(files::one_spelling(&files.bsp)) {
            return Err(
                Error::malformed("this is its own reference; build into another folder").in_file(&files.bsp)
            );
        }
        // A leak cannot be accepted: such a map has no vis or light to approve.
        if build.remarks.leaks() {
            let leaks = build.remarks.leaks.iter();
            verdict.faults = leaks
                .map(|leak| Fault::of_leak(&leak.message, leak.position, leak.lines.first().copied()))
                .collect();
            if verdict.faults.is_empty() {
                let report = build.remarks.leak_report.clone().unwrap_or_default();
                verdict.faults.push(Fault::plain(TestStep::Build, "leak", report));
            }
            verdict.status = TestStatus::Failed;
            return Ok(());
        }

        let no_approval = Approval::default();
        let approval = pack.approval(&map.name).unwrap_or(&no_approval);
        // Approving makes the build the reference.
        let compared_with = if self.approving { Some(&files.bsp) } else { verdict.reference.as_ref() };
        let reference_digests = compared_with.map(|bsp| digests(bsp)).unwrap_or_default();
        let key = |accepted: &[Identity]| {
            CacheKey::of(&(build.fingerprint, &self.given, reference_digests, accepted))
        };
        let cache = Cache::beside(&files.bsp, !self.builder.force);
        verdict.status = if self.approving { TestStatus::Approved } else { TestStatus::Passed };
        if let Some(last) = cache.get::<LastPass>(LAST_PASS, key(&approval.accepted))
            && self.builder.snapshots.are_current(&last.inputs)
        {
            (verdict.findings, verdict.notes) = (last.findings, last.notes);
            return Ok(());
        }

        let mut inputs = vec![];
        let reference = verdict.reference.clone().filter(|_| !self.approving);
        let is_whole = reference_digests == approval.digests();
        let (bsp, compilation) = (files::read_bsp(&files.bsp)?, Compilation::of_tools(&job.tools));
        let (check, compared) = rayon::join(
            || check_file(&bsp, &files.bsp, Some(&files.map), &compilation, self.checking, &mut inputs),
            || match &reference {
                Some(reference) if reference_digests != digests(&files.bsp) => {
                    self.compare(&bsp, files, &compilation, reference, is_whole).map(Some)
                }
                _ => Ok(None),
            },
        );
        let (mut findings, compared) = (check?.findings, compared?);

        if let Some((diff, report)) = compared {
            verdict.faults.extend(diff.entries.iter().map(Fault::of_change));
            (verdict.notes, verdict.report) = (diff.notes, report);
        } else if verdict.reference.is_none() {
            let message = "it has no approved build yet; play it, then run `brushwork test --approve`";
            verdict.faults.push(Fault::plain(TestStep::Diff, "no-reference", message.into()));
        }
        verdict.findings.extend(findings.iter().map(Finding::identity));
        findings.retain(|finding| !approval.accepted.iter().any(|earlier| finding.is(earlier)));
        verdict.faults.extend(findings.iter().map(Fault::of_finding));
        add_warnings(&build.remarks.diagnostics, &approval.accepted, verdict);
        verdict.findings.sort();

        if self.approving || verdict.faults.is_empty() {
            let built = [files.bsp.clone(), files.beside(".lit")];
            let others = inputs.iter().filter(|path: &&PathBuf| !built.contains(path));
            let inputs = others.map(|path| self.builder.snapshots.of(path)).collect();
            let pass = LastPass { inputs, findings: verdict.findings.clone(), notes: verdict.notes.clone() };
            cache.put(
                LAST_PASS,
                key(if self.approving { &verdict.findings } else { &approval.accepted }),
                &pass,
            );
        } else {
            verdict.status = TestStatus::Failed;
            let report =
                verdict.report.take().unwrap_or_else(|| MapReport::plain(&files.map.to_string_lossy()));
            verdict.report = Some(report.with_findings(&findings));
        }
        Ok(())
    }

    /// `is_whole` says that the reference is as it was approved, so that if it has no colour, it never had any.
    fn compare(
        &self,
        new_bsp: &Bsp,
        files: &Files,
        compilation: &Compilation,
        reference: &Path,
        is_whole: bool,
    ) -> Result<(Diff, Option<MapReport>)> {
        let console = self.builder.console;
        let old_bsp = files::read_bsp(reference)?;
        let mut new = inspecting::level(new_bsp, &files.bsp, console)?;
        let mut old = inspecting::level(&old_bsp, reference, console)?;
        match (new.lighting.has_colour(), old.lighting.has_colour()) {
            (false, true) => new = in_white_light(new_bsp)?,
            (true, false) if is_whole => old = in_white_light(&old_bsp)?,
            _ => {}
        }
        let search = SearchPath::new(&files.map, &compilation.search, new.game)?;
        for level in [&mut new, &mut old] {
            find_textures(level, files::folder_of(&files.map), &search)?;
        }
        let source = compilation.read(&files.map, new.game, &mut vec![])?;
        let diff =
            diff(&new, &old, Some(&source), &self.tolerances).map_err(|error| error.in_file(&files.bsp))?;
        if !self.with_report || diff.passes() {
            return Ok((diff, None));
        }
        let [map, new_name, old_name] =
            [&files.map, &files.bsp, reference].map(|path| path.to_string_lossy());
        let report = MapReport::compared(&map, [&new_name, &old_name], [&new, &old], &diff)?;
        Ok((diff, Some(report)))
    }
}

pub(super) fn digests(bsp: &Path) -> Digests {
    [digest_of_file(bsp), digest_of_file(&bsp.with_extension("lit"))]
}

/// A level whose grey light counts as its colour.
fn in_white_light(bsp: &Bsp) -> Result<Level<'_>> {
    let colour = bsp.lighting.iter().map(|&grey| [grey; 3]).collect();
    Level::with(bsp, SideData { colour: Some(colour), ..SideData::default() })
}

/// Adds the build's warnings. Each that was accepted excuses one of today's.
fn add_warnings(diagnostics: &[Diagnostic], accepted: &[Identity], verdict: &mut Verdict) {
    let mut excuses = std::collections::HashMap::<&Identity, usize>::new();
    for identity in accepted {
        *excuses.entry(identity).or_default() += 1;
    }
    for warning in diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Warning) {
        let identity = identity_of(warning);
        match excuses.get_mut(&identity) {
            Some(left @ 1..) => *left -= 1,
            _ => verdict.faults.push(Fault::of_warning(warning)),
        }
        verdict.findings.push(identity);
    }
}

/// A warning is known by its words. Its numbers shift with edits elsewhere, and its folders with the machine.
fn identity_of(warning: &Diagnostic) -> Identity {
    let is_number = |word: &str| word.trim_matches(|c: char| c.is_ascii_punctuation()).parse::<f64>().is_ok();
    let mut words = vec![];
    for word in warning.message.split_whitespace() {
        let word = if is_number(word) { "N" } else { word.rsplit(['/', '\\']).next().unwrap_or(word) };
        words.push(word);
    }
    Identity { kind: warning.code.clone(), subject: words.join(" "), place: None }
}
