//! An entry while its evidence is still being gathered.

use crate::diff::comparison::Comparison;
use crate::diff::symptom::{LightReach, Symptom};
use crate::finding::{self, Finding};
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
        Self { headline, symptoms, eyes, light: LightReach::InSight }
    }

    /// Symptoms that no edit is known for. The worst speaks for all.
    pub fn unexplained(both: &Comparison, all: &[&Symptom], symptoms: Vec<usize>) -> Self {
        let places = finding::folded(symptoms.iter().map(|&number| all[number].finding.clone()).collect());
        let mut headline = places[0].clone();
        headline.count = places.len();
        headline.line = headline.line.or_else(|| both.lines.under(&headline));
        Self { headline, symptoms, eyes: vec![], light: LightReach::Nowhere }
    }

    /// Takes over the evidence of what is only an effect of this.
    pub fn absorb(&mut self, effect: Self) {
        self.symptoms.extend(effect.symptoms);
        self.eyes.extend(effect.eyes);
        self.light = self.light.max(effect.light);
    }
}
