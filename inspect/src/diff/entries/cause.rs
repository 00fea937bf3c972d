//! An entry while its evidence is still being gathered.

use crate::diff::comparison::Comparison;
use crate::diff::symptom::{LightReach, Symptom};
use crate::finding::{self, Finding};
use brushwork_common::math::Bounds;
use glam::DVec3;

/// The light that a cause could change is sought from at most this many points on it.
const MOST_EYES: usize = 32;

pub(super) struct Cause {
    pub headline: Finding,
    /// By their numbers.
    pub symptoms: Vec<usize>,
    /// Points that see what it sees.
    pub eyes: Vec<DVec3>,
    pub light: LightReach,
    /// Whether it is one edit, whose line all its symptoms share.
    pub is_edit: bool,
}

/// What an edit to surfaces tells of the brush behind it.
pub(super) struct Footprint {
    pub model: usize,
    /// In the model's space.
    pub bounds: Bounds,
    /// The brush that has come or was painted here, if that is sure.
    pub line: Option<u32>,
    /// The texture that has come here, and the one that has gone.
    pub gained: Option<String>,
    pub lost: Option<String>,
    /// Whether a side stands here that is new.
    pub is_added_or_moved: bool,
    /// Whether it is known how far.
    pub has_moved: bool,
}

impl Cause {
    /// A change to surfaces, which casts other shadows or bounces other light.
    pub fn on_surfaces(headline: Finding, all: &[&Symptom], symptoms: Vec<usize>) -> Self {
        let visible = symptoms
            .iter()
            .map(|&number| &all[number].finding)
            .filter(|finding| finding.hull.unwrap_or(0) == 0);
        let eyes: Vec<_> = visible.filter_map(|finding| finding.seen_from).map(DVec3::from).collect();
        let eyes = eyes.iter().copied().step_by(eyes.len().div_ceil(MOST_EYES).max(1)).collect();
        Self { headline, symptoms, eyes, light: LightReach::InSight, is_edit: true }
    }

    /// Symptoms that no edit is known for. The worst speaks for all.
    pub fn unexplained(both: &Comparison, all: &[&Symptom], symptoms: Vec<usize>) -> Self {
        let places = finding::folded(symptoms.iter().map(|&number| all[number].finding.clone()).collect());
        let mut headline = places[0].clone();
        headline.count = places.len();
        headline.line = headline.line.or_else(|| both.lines.under(&headline));
        Self { headline, symptoms, eyes: vec![], light: LightReach::Nowhere, is_edit: false }
    }

    /// Takes over the evidence of what is only an effect of this.
    pub fn absorb(&mut self, effect: Self) {
        self.symptoms.extend(effect.symptoms);
        self.eyes.extend(effect.eyes);
        self.light = self.light.max(effect.light);
    }
}
