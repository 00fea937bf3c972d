//! All that a report says and shows of one map.

use super::pictures::{self, Illustration, Plan};
use crate::diff::verdict::Diff;
use crate::finding::Finding;
use brushwork_common::{Level, Result};

/// One map's part of a [`Report`](super::Report).
pub struct MapReport {
    pub(super) name: String,
    pub(super) comparison: Option<IllustratedDiff>,
    pub(super) findings: Vec<Finding>,
    pub(super) error: Option<String>,
}

pub(super) struct IllustratedDiff {
    pub new_file: String,
    pub reference_file: String,
    pub diff: Diff,
    pub plan: Option<Plan>,
    /// By entry.
    pub illustrations: Vec<Illustration>,
}

impl MapReport {
    /// A map that was not compared.
    pub fn plain(name: &str) -> Self {
        Self { name: name.into(), comparison: None, findings: vec![], error: None }
    }

    /// Draws the pictures of a comparison. The new build comes first in `files` and `levels`.
    pub fn compared(name: &str, files: [&str; 2], levels: [&Level; 2], diff: &Diff) -> Result<Self> {
        let (mut plan, mut illustrations) = (None, vec![]);
        if !diff.passes() {
            (plan, illustrations) = pictures::draw(levels, diff)?;
        }
        let [new_file, reference_file] = files.map(String::from);
        let comparison =
            IllustratedDiff { new_file, reference_file, diff: diff.clone(), plan, illustrations };
        Ok(Self { comparison: Some(comparison), ..Self::plain(name) })
    }

    /// With findings of `check` that fail the map.
    #[must_use]
    pub fn with_findings(self, findings: &[Finding]) -> Self {
        Self { findings: findings.to_vec(), ..self }
    }

    /// With the reason why the map could not be built or compared.
    #[must_use]
    pub fn with_error(self, error: &str) -> Self {
        Self { error: Some(error.into()), ..self }
    }

    fn changes(&self) -> usize {
        self.comparison.as_ref().map_or(0, |comparison| comparison.diff.entries.len())
    }

    pub(super) fn passes(&self) -> bool {
        self.error.is_none() && self.changes() == 0 && self.findings.is_empty()
    }

    pub(super) fn is_silent(&self) -> bool {
        self.passes() && self.comparison.as_ref().is_none_or(|comparison| comparison.diff.notes.is_empty())
    }

    pub(super) fn summary(&self) -> String {
        let mut parts = vec![];
        if self.error.is_some() {
            parts.push("failed".to_owned());
        }
        for (count, what) in [(self.changes(), "change"), (self.findings.len(), "finding")] {
            match count {
                0 => {}
                1 => parts.push(format!("1 {what}")),
                _ => parts.push(format!("{count} {what}s")),
            }
        }
        if parts.is_empty() { "passes".into() } else { parts.join(", ") }
    }
}
