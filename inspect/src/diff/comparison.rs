//! What the comparison of each aspect starts from.

use super::lines::SourceLines;
use super::options::DiffOptions;
use super::pairing::Pairing;
use crate::source::MapSource;
use crate::survey::Survey;
use crate::survey::hull::HullSpace;

/// Both builds, measured, with their entities and models paired up.
pub(super) struct Comparison<'a> {
    pub new: &'a Survey<'a>,
    pub reference: &'a Survey<'a>,
    pub pairing: Pairing<'a>,
    /// The world, then the brush models whose entities are paired.
    pub models: Vec<ModelPair>,
    pub lines: SourceLines<'a>,
    pub options: &'a DiffOptions,
}

/// A model's number in each build.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct ModelPair {
    pub new: usize,
    pub reference: usize,
}

/// One of the two builds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Which {
    New,
    Reference,
}

impl<'a> Comparison<'a> {
    pub fn new(
        new: &'a Survey<'a>,
        reference: &'a Survey<'a>,
        source: Option<&'a MapSource>,
        options: &'a DiffOptions,
    ) -> Self {
        let pairing = Pairing::new(new, reference);
        let mut models = vec![ModelPair { new: 0, reference: 0 }];
        for [ours, theirs] in &pairing.pairs {
            if let (Some(new), Some(reference)) = (ours.model, theirs.model) {
                models.push(ModelPair { new, reference });
            }
        }
        let lines = SourceLines::new(source, new);
        Self { new, reference, pairing, models, lines, options }
    }

    /// One of the builds, and the number that a model has in it.
    pub fn in_build(&self, which: Which, models: ModelPair) -> (&'a Survey<'a>, usize) {
        match which {
            Which::New => (self.new, models.new),
            Which::Reference => (self.reference, models.reference),
        }
    }

    pub fn hull(&self, which: Which, models: ModelPair, hull: usize) -> &'a HullSpace {
        let (survey, model) = self.in_build(which, models);
        &survey.models[model].hulls[hull]
    }
}

impl Which {
    pub fn other(self) -> Self {
        match self {
            Self::New => Self::Reference,
            Self::Reference => Self::New,
        }
    }
}
