//! A number that is measured in both builds.

use crate::finding::Finding;
use serde::Serialize;
use std::fmt;

/// A count may always grow by this many: in a tiny map, one other split is a large share.
const COUNT_SLACK: f64 = 64.0;

/// A measurement of both builds.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Figure {
    /// What is measured.
    pub name: &'static str,
    /// In the new build.
    pub new: f64,
    /// In the reference.
    pub reference: f64,
}

impl Figure {
    pub(super) fn new(name: &'static str, new: f64, reference: f64) -> Self {
        let to_hundredths = |value: f64| (value * 100.0).round() / 100.0;
        Self { name, new: to_hundredths(new), reference: to_hundredths(reference) }
    }

    /// A finding, if it has grown by over `percent`.
    pub(super) fn growth(&self, kind: &'static str, percent: f64) -> Option<Finding> {
        let Self { name, new, reference } = *self;
        let slack = if percent > 0.0 { COUNT_SLACK } else { 0.0 };
        if new - reference <= (reference * percent / 100.0).max(slack) {
            return None;
        }
        Some(Finding::error(kind, format!("{name} grew from {reference} to {new}")))
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.name, self.new)?;
        if self.reference != 0.0 && self.reference != self.new {
            write!(f, " (was {})", self.reference)?;
        }
        Ok(())
    }
}
