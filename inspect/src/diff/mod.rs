//! What changed between two builds of a map, whatever way each of them split space.
//!
//! Each aspect is compared by itself, and gives a symptom for each place where the builds differ. One
//! edit causes many, in several aspects, so [`entries`] then gathers them by their cause.

mod areas;
mod brushes;
mod comparison;
mod counts;
mod entities;
mod entries;
mod figure;
mod grid;
mod keys;
mod light;
mod light_meter;
mod lines;
mod meshes;
mod options;
mod pairing;
mod pvs;
mod report;
mod settings;
mod space;
mod surfaces;
mod symptom;
mod textures;
mod verdict;

pub use figure::Figure;
pub use options::{Aspect, DiffOptions};
pub use report::{MapReport, Report};
pub use verdict::{Diff, Difference, Entry};

use crate::finding;
use crate::source::MapSource;
use crate::survey::Survey;
use brushwork_common::{Error, Level, Result};
use comparison::Comparison;
use rayon::prelude::*;

/// Compares a new build with a reference. Every face and every portal of each is sought in the other.
/// With the new build's `source`, entries and findings have lines.
pub fn diff(
    new: &Level,
    reference: &Level,
    source: Option<&MapSource>,
    options: &DiffOptions,
) -> Result<Diff> {
    if new.game != reference.game {
        let (ours, theirs) = (new.game.name, reference.game.name);
        let message =
            format!("this is a {ours} BSP and the reference is for {theirs}; both must be for one game");
        return Err(Error::malformed(message));
    }
    let (ours, theirs) = rayon::join(|| Survey::new(new), || Survey::new(reference));
    let (ours, theirs) = (ours?, theirs?);
    let both = Comparison::new(&ours, &theirs, source, options);
    let compare = |aspect: &Aspect| match aspect {
        Aspect::Entities => entities::compare(&both),
        Aspect::Contents => space::compare_contents(&both),
        Aspect::Collision => space::compare_collision(&both),
        Aspect::Surfaces => surfaces::compare(&both),
        Aspect::Pvs => pvs::compare(&both),
        Aspect::Light => light::compare(&both),
        Aspect::Counts => counts::compare(&both),
    };
    let mut outcomes: Vec<_> = options.aspects.par_iter().map(compare).collect();
    let entries =
        entries::explain(&both, outcomes.iter_mut().flat_map(|outcome| &mut outcome.symptoms).collect());

    let mut diff = Diff { entries, notes: settings::differences(new.bsp, reference.bsp), aspects: vec![] };
    for (&aspect, outcome) in options.aspects.iter().zip(outcomes) {
        let findings = finding::folded(outcome.symptoms.into_iter().map(|symptom| symptom.finding).collect());
        diff.aspects.push(Difference { aspect, findings, figures: outcome.figures });
        diff.notes.extend(outcome.notes);
    }
    Ok(diff)
}
