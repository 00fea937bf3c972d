//! What became of each map of a test, for people and as JSON.

use std::path::{Path, PathBuf};
use std::time::Duration;

use brushwork_common::{Diagnostic, Error};
use brushwork_inspect::{Entry, Finding, Identity, MapReport, Seriousness};
use serde::Serialize;
use serde_json::{Value, json};

use crate::commands::build::report::{error_json, seconds};
use crate::commands::inspecting::print_paragraphs;
use crate::console::Console;
use crate::exit::ExitStatus;

/// How many faults are printed for a map. JSON, JUnit and the report have the rest.
const MOST_PRINTED: usize = 20;

/// In the order in which they are listed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum TestStatus {
    Error,
    Failed,
    Approved,
    Passed,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum TestStep {
    Build,
    Check,
    Diff,
}

/// One reason why a map fails, whichever step found it.
#[derive(Serialize)]
pub(super) struct Fault {
    pub(super) step: TestStep,
    level: Seriousness,
    pub(super) kind: String,
    message: String,
    pub(super) line: Option<u32>,
    position: Option<[f64; 3]>,
    /// All of that on one line.
    #[serde(skip)]
    pub(super) text: String,
}

impl Fault {
    pub(super) fn plain(step: TestStep, kind: &str, message: String) -> Self {
        let text = format!("ERROR {kind}: {message}");
        Self { step, level: Seriousness::Error, kind: kind.into(), message, line: None, position: None, text }
    }

    pub(super) fn of_leak(message: &str, position: [f64; 3], line: Option<u32>) -> Self {
        Self { line, position: Some(position), ..Self::plain(TestStep::Build, "leak", message.into()) }
    }

    pub(super) fn of_warning(warning: &Diagnostic) -> Self {
        Self {
            level: Seriousness::Warning,
            line: warning.line,
            text: warning.to_string(),
            ..Self::plain(TestStep::Build, &warning.code, warning.message.clone())
        }
    }

    pub(super) fn of_finding(finding: &Finding) -> Self {
        Self {
            step: TestStep::Check,
            level: finding.seriousness,
            kind: finding.kind.into(),
            message: finding.message.clone(),
            line: finding.line,
            position: finding.position,
            text: finding.to_string(),
        }
    }

    pub(super) fn of_change(entry: &Entry) -> Self {
        Self { step: TestStep::Diff, text: entry.to_string(), ..Self::of_finding(&entry.finding) }
    }
}

pub(super) struct Verdict {
    pub(super) map: PathBuf,
    pub(super) bsp: Option<PathBuf>,
    pub(super) reference: Option<PathBuf>,
    pub(super) status: TestStatus,
    /// Those that were not accepted before this run.
    pub(super) faults: Vec<Fault>,
    /// All of today's findings, accepted or not.
    pub(super) findings: Vec<Identity>,
    pub(super) notes: Vec<String>,
    pub(super) error: Option<Error>,
    pub(super) elapsed: Duration,
    /// Its part of the report, if it has pictures or findings to show.
    pub(super) report: Option<MapReport>,
}

impl Verdict {
    pub(super) fn new(map: &Path) -> Self {
        Self {
            map: map.into(),
            bsp: None,
            reference: None,
            status: TestStatus::Passed,
            faults: vec![],
            findings: vec![],
            notes: vec![],
            error: None,
            elapsed: Duration::ZERO,
            report: None,
        }
    }

    pub(super) fn exit(&self) -> ExitStatus {
        match self.status {
            TestStatus::Error => ExitStatus::Error,
            TestStatus::Failed => ExitStatus::Finding,
            TestStatus::Approved | TestStatus::Passed => ExitStatus::Success,
        }
    }

    /// Its part of the report. That knows the findings of check and diff, but is told the others as text.
    pub(super) fn take_report(&mut self) -> MapReport {
        let report = self.report.take().unwrap_or_else(|| MapReport::plain(&self.map.to_string_lossy()));
        let is_untold = |fault: &&Fault| fault.step == TestStep::Build || fault.kind == "no-reference";
        let mut reasons: Vec<_> =
            self.faults.iter().filter(is_untold).map(|fault| fault.text.clone()).collect();
        reasons.extend(self.error.as_ref().map(Error::to_string));
        if self.exit() == ExitStatus::Success || reasons.is_empty() {
            report
        } else {
            report.with_error(&reasons.join("\n"))
        }
    }

    fn accepted(&self) -> usize {
        if self.status == TestStatus::Approved {
            return self.findings.len();
        }
        let is_finding = |fault: &&Fault| fault.step != TestStep::Diff;
        self.findings.len().saturating_sub(self.faults.iter().filter(is_finding).count())
    }

    fn lines(&self) -> Vec<String> {
        let word = match self.status {
            TestStatus::Error => "ERROR",
            TestStatus::Failed => "FAILED",
            TestStatus::Approved => "approved",
            TestStatus::Passed => "ok",
        };
        let mut remarks = vec![];
        if self.accepted() > 0 {
            remarks.push(format!("{} accepted", self.accepted()));
        }
        let mut details: Vec<_> = self.error.iter().map(Error::to_string).collect();
        details.extend(self.faults.iter().take(MOST_PRINTED).map(|fault| fault.text.clone()));
        if self.faults.len() > MOST_PRINTED {
            details.push(format!("and {} more; --json lists them", self.faults.len() - MOST_PRINTED));
        }
        // A map that passes takes one line.
        if self.status == TestStatus::Passed {
            remarks.extend(self.notes.iter().cloned());
        } else {
            details.extend(self.notes.iter().map(|note| format!("note: {note}")));
        }
        let remarks = if remarks.is_empty() { String::new() } else { format!(" ({})", remarks.join("; ")) };
        let mut lines = vec![format!("{word:<8} {}{remarks}", self.map.display())];
        lines.extend(details.iter().map(|line| format!("    {line}")));
        lines
    }

    fn json(&self) -> Value {
        let text = |path: &Option<PathBuf>| path.as_ref().map(|path| path.to_string_lossy().into_owned());
        json!({
            "map": self.map.to_string_lossy(),
            "bsp": text(&self.bsp),
            "reference": text(&self.reference),
            "ok": self.exit() == ExitStatus::Success,
            "status": self.status,
            "seconds": self.elapsed.as_secs_f64(),
            "findings": self.faults,
            "accepted": self.accepted(),
            "notes": self.notes,
            "error": self.error.as_ref().map(error_json),
        })
    }
}

pub(super) fn json(verdicts: &[Verdict]) -> Value {
    json!({
        "ok": verdicts.iter().all(|verdict| verdict.exit() == ExitStatus::Success),
        "maps": verdicts.iter().map(Verdict::json).collect::<Value>(),
    })
}

pub(super) fn print(verdicts: &[Verdict], elapsed: Duration, console: &Console) {
    let kinds = [
        (TestStatus::Error, "could not be tested"),
        (TestStatus::Failed, "failed"),
        (TestStatus::Approved, "approved"),
        (TestStatus::Passed, "passed"),
    ];
    let plural = if verdicts.len() == 1 { "" } else { "s" };
    let mut tally = format!("{} map{plural} in {}", verdicts.len(), seconds(elapsed));
    for (status, words) in kinds {
        let count = verdicts.iter().filter(|verdict| verdict.status == status).count();
        if count > 0 {
            tally += &format!(", {count} {words}");
        }
    }
    print_paragraphs(console, &[verdicts.iter().flat_map(Verdict::lines).collect(), vec![tally]]);
}
