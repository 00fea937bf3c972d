//! What changed between two builds of a map, whatever way each of them split space.

mod entities;
mod light;
mod pvs;
mod report;
mod space;
mod surfaces;

pub use report::Report;

use crate::finding::{self, Finding};
use crate::survey::Survey;
use brushwork_common::{Bsp, Result};
use rayon::prelude::*;
use serde::Serialize;

/// A count may always grow by this many: in a tiny map, one other split is a large share.
const COUNT_SLACK: f64 = 64.0;

/// One side of a comparison.
#[derive(Clone, Copy)]
pub struct Build<'a> {
    bsp: &'a Bsp,
    colour: Option<&'a [[u8; 3]]>,
}

impl<'a> Build<'a> {
    /// A map, and the coloured light from its `.lit` file or BSPX lump.
    pub fn new(bsp: &'a Bsp, colour: Option<&'a [[u8; 3]]>) -> Self {
        Self { bsp, colour }
    }
}

/// Something about a map that can be compared by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Aspect {
    /// Keys and values.
    Entities,
    /// Where there is liquid and sky.
    Contents,
    /// Where there is solid, in each hull.
    Collision,
    /// Faces, their textures and how those lie.
    Surfaces,
    /// Lost lines of sight, and the faces drawn.
    Pvs,
    /// Lightmaps.
    Light,
    /// Growth in faces, leafs and clipnodes.
    Counts,
}

impl Aspect {
    /// Every aspect.
    pub const ALL: &[Self] = &[
        Self::Entities,
        Self::Contents,
        Self::Collision,
        Self::Surfaces,
        Self::Pvs,
        Self::Light,
        Self::Counts,
    ];

    /// Its name, in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Entities => "entities",
            Self::Contents => "contents",
            Self::Collision => "collision",
            Self::Surfaces => "surfaces",
            Self::Pvs => "pvs",
            Self::Light => "light",
            Self::Counts => "counts",
        }
    }
}

/// What to compare, and how much of a change is none.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DiffOptions {
    /// The aspects to compare.
    pub aspects: Vec<Aspect>,
    /// How far a surface may move, in units.
    pub distance: f64,
    /// How far a texture may shift, in texels.
    pub texels: f64,
    /// The mean change in light over the map, in steps of 0 to 255.
    pub light_mean: f64,
    /// The mean change in light over any one face.
    pub light_patch: f64,
    /// The change in the map's overall brightness, in percent.
    pub brightness: f64,
    /// The growth in faces drawn from the average place, in percent.
    pub load: f64,
    /// The growth in faces, leafs or clipnodes, in percent.
    pub counts: f64,
}

impl Default for DiffOptions {
    fn default() -> Self {
        Self {
            aspects: Aspect::ALL.to_vec(),
            distance: 0.25,
            texels: 0.25,
            light_mean: 2.5,
            light_patch: 20.0,
            brightness: 4.0,
            load: 30.0,
            counts: 50.0,
        }
    }
}

/// A measurement of both builds.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Figure {
    /// What is measured.
    pub name: &'static str,
    /// In the new build.
    pub new: f64,
    /// In the reference.
    pub reference: f64,
}

/// The outcome for one aspect.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// What was compared.
    pub aspect: Aspect,
    /// The changes that are past their tolerance, worst first within each kind.
    pub findings: Vec<Finding>,
    /// What was measured.
    pub figures: Vec<Figure>,
}

/// The outcome of [`diff`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Diff {
    /// One for each aspect that was compared.
    pub aspects: Vec<Difference>,
}

impl Diff {
    /// Whether the builds mean the same, within the tolerances.
    pub fn passes(&self) -> bool {
        self.findings().next().is_none()
    }

    /// The findings of all aspects.
    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.aspects.iter().flat_map(|aspect| &aspect.findings)
    }
}

/// Both builds, measured, with their models paired up.
struct Comparison<'a> {
    new: &'a Survey<'a>,
    reference: &'a Survey<'a>,
    /// Each model's number in the new build and in the reference.
    models: Vec<[usize; 2]>,
    options: &'a DiffOptions,
}

type Outcome = (Vec<Finding>, Vec<Figure>);

/// Compares a new build with a reference. Every face and every portal of each is sought in the other.
pub fn diff(new: &Build, reference: &Build, options: &DiffOptions) -> Result<Diff> {
    let (ours, theirs) = rayon::join(|| Survey::new(new.bsp), || Survey::new(reference.bsp));
    let (ours, theirs) = (&ours?, &theirs?);
    let pairing = entities::Pairing::new(ours, theirs);
    let both = Comparison { new: ours, reference: theirs, models: pairing.models(), options };
    let compare = |&aspect: &Aspect| {
        let (findings, figures) = match aspect {
            Aspect::Entities => (pairing.changes(), vec![]),
            Aspect::Contents => (space::contents(&both), vec![]),
            Aspect::Collision => (space::collision(&both), vec![]),
            Aspect::Surfaces => (surfaces::changes(&both), vec![]),
            Aspect::Pvs => pvs::changes(&both),
            Aspect::Light => light::changes(&both, new.colour, reference.colour),
            Aspect::Counts => counts(&both),
        };
        Difference { aspect, findings: finding::folded(findings), figures }
    };
    Ok(Diff { aspects: options.aspects.par_iter().map(compare).collect() })
}

fn counts(both: &Comparison) -> Outcome {
    let figure = |name, count: fn(&Bsp) -> usize| {
        Figure::new(name, [both.new, both.reference].map(|build| count(build.bsp) as f64))
    };
    let figures = vec![
        figure("faces", |bsp| bsp.faces.len()),
        figure("leafs", |bsp| bsp.leafs.len()),
        figure("clipnodes", |bsp| bsp.clipnodes.len()),
    ];
    (figures.iter().filter_map(|figure| figure.growth("count", both.options.counts)).collect(), figures)
}

impl Figure {
    fn new(name: &'static str, values: [f64; 2]) -> Self {
        let [new, reference] = values.map(|value| (value * 100.0).round() / 100.0);
        Self { name, new, reference }
    }

    fn growth(&self, kind: &'static str, percent: f64) -> Option<Finding> {
        let Self { name, new, reference } = *self;
        let allowed = (reference * percent / 100.0).max(if percent > 0.0 { COUNT_SLACK } else { 0.0 });
        (new - reference > allowed)
            .then(|| Finding::error(kind, format!("{name} grew from {reference} to {new}")))
    }
}

impl std::fmt::Display for Figure {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} {}", self.name, self.new)?;
        if self.reference == 0.0 || self.reference == self.new {
            Ok(())
        } else {
            write!(f, " (was {})", self.reference)
        }
    }
}
