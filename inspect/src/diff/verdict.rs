//! The result of a comparison.

use super::figure::Figure;
use super::options::Aspect;
use crate::finding::Finding;
use serde::Serialize;
use std::fmt;

/// How two builds differ.
#[derive(Clone, Debug, Serialize)]
pub struct Diff {
    /// What was done to the map. Each finding of `aspects` is evidence for one of them.
    pub entries: Vec<Entry>,
    /// What a reader should know that is no difference, such as that the builds had other settings.
    pub notes: Vec<String>,
    /// One for each aspect that was compared.
    pub aspects: Vec<Difference>,
}

/// One change, such as a moved brush, with all that follows from it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Entry {
    /// What was done, where, and on which line of the source.
    #[serde(flatten)]
    pub finding: Finding,
    /// The findings that it accounts for.
    pub evidence: Vec<Finding>,
}

/// The outcome for one aspect.
#[derive(Clone, Debug, Serialize)]
pub struct Difference {
    /// What was compared.
    pub aspect: Aspect,
    /// The changes that are past their tolerance, worst first within each kind.
    pub findings: Vec<Finding>,
    /// What was measured.
    pub figures: Vec<Figure>,
}

impl Diff {
    /// Whether the builds mean the same, within the tolerances.
    pub fn passes(&self) -> bool {
        self.entries.is_empty()
    }
}

impl Entry {
    /// The kinds of its evidence in a line of text, unless that says no more than the entry.
    pub fn evidence_summary(&self) -> Option<String> {
        if self.evidence.len() == 1 && self.evidence[0].kind == self.finding.kind {
            return None;
        }
        let mut kinds = vec![];
        for places in self.evidence.chunk_by(|a, b| a.kind == b.kind) {
            kinds.push(match places {
                [one] => one.kind.to_owned(),
                _ => format!("{} x{}", places[0].kind, places.len()),
            });
        }
        Some(format!("shows as {}", kinds.join(", ")))
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.finding.fmt(f)
    }
}
