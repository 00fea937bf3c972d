//! Collision and contents: each surface of a hull in one build must lie near its like in the other.

use super::Comparison;
use crate::Finding;
use crate::survey::Mismatch;
use brushwork_common::game::HULLS;
use rayon::prelude::*;

pub(super) fn collision(both: &Comparison) -> Vec<Finding> {
    let describe = |mismatch: &Mismatch, in_new: bool| {
        (mismatch.is_extra_solid() || mismatch.is_extra_space()).then(|| {
            match mismatch.is_extra_solid() == in_new {
                true => Finding::error("added-solid", "solid where the reference is open"),
                false => Finding::error("lost-solid", "open where the reference is solid"),
            }
        })
    };
    (0..HULLS.len()).flat_map(|hull| changes(both, hull, describe)).collect()
}

pub(super) fn contents(both: &Comparison) -> Vec<Finding> {
    changes(both, 0, |mismatch, in_new| {
        let (here, there) = (mismatch.lacking().name().to_owned(), mismatch.other.names());
        let (now, before) = if in_new { (here, there) } else { (there, here) };
        let finding = Finding::error("changed-contents", format!("{now} where the reference is {before}"));
        (!mismatch.is_extra_solid() && !mismatch.is_extra_space()).then_some(finding)
    })
}

/// `describe` is told whether a mismatch is a surface of the new build.
fn changes(
    both: &Comparison,
    hull: usize,
    describe: impl Fn(&Mismatch, bool) -> Option<Finding> + Sync,
) -> Vec<Finding> {
    let tolerance = both.options.distance;
    let of_model = |&[model, old]: &[usize; 2]| {
        let (ours, theirs) = (&both.new.models[model].hulls[hull], &both.reference.models[old].hulls[hull]);
        let mut findings = vec![];
        for (one, other, in_new) in [(ours, theirs, true), (theirs, ours, false)] {
            for mismatch in one.mismatches(tolerance, |point| other.contents_near(point, tolerance)) {
                let finding =
                    describe(&mismatch, in_new).map(|finding| mismatch.place(finding).in_hull(hull));
                findings.extend(finding.map(|finding| both.new.place(model, finding)));
            }
        }
        findings
    };
    both.models.par_iter().flat_map_iter(of_model).collect()
}
