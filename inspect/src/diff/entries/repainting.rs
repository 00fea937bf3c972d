//! Points with another texture or alignment, gathered into the faces and brushes that were repainted.

use super::cause::{Cause, Footprint};
use super::groups::Groups;
use super::motion::rounded_normal;
use crate::diff::comparison::Comparison;
use crate::diff::symptom::{Repaint, Symptom};
use crate::diff::textures::texture_name;
use brushwork_common::math::Bounds;
use std::collections::BTreeSet;

/// Faces are sampled just inside their corners, so two that meet have samples within twice this.
const REACH: f64 = 4.0;

pub(super) fn causes(
    both: &Comparison,
    all: &[&Symptom],
    repaints: &[(usize, &Repaint)],
) -> Vec<(Cause, Footprint)> {
    if repaints.is_empty() {
        return vec![];
    }
    let repaint = |at: usize| repaints[at].1;
    let in_use: BTreeSet<_> = (0..both.new.faces.len()).map(|face| texture_name(both.new, face)).collect();
    let mut groups = Groups::new(repaints.len());
    groups.join_by_key(|at| Some(repaint(at).face));
    groups.join_by_key(|at| repaint(at).lines.map(|lines| lines.brush));
    // A texture that was replaced all over the map.
    groups.join_by_key(|at| {
        let Repaint { texture, old_texture, .. } = repaint(at);
        if in_use.contains(old_texture) { None } else { Some((texture, old_texture)) }
    });
    // One side that shows in two places.
    groups.join_by_key(|at| {
        let Repaint { texture, old_texture, model, point, normal, lines, .. } = repaint(at);
        let plane = (model, rounded_normal(*normal), normal.dot(*point).round() as i64);
        if lines.is_none() { Some((plane, texture, old_texture)) } else { None }
    });
    let boxes: Vec<_> =
        repaints.iter().map(|(_, repaint)| Bounds::of([repaint.point]).grown(REACH)).collect();
    groups.join_touching(&boxes, |a, b| {
        (repaint(a).model, &repaint(a).texture) == (repaint(b).model, &repaint(b).texture)
    });

    let cause = |members: Vec<usize>| {
        let members: Vec<_> = members.into_iter().map(|at| repaints[at]).collect();
        cause(all, &members)
    };
    groups.into_lists().into_iter().map(cause).collect()
}

/// Another texture is bigger news than a shifted one, and a large face than a small one.
fn cause(all: &[&Symptom], members: &[(usize, &Repaint)]) -> (Cause, Footprint) {
    let news = |repaint: &Repaint| (repaint.texture != repaint.old_texture, repaint.area as u64);
    let &(symptom, chief) =
        members.iter().max_by_key(|(_, repaint)| news(repaint)).expect("no group is empty");
    let mut headline = all[symptom].finding.clone();
    if let Some(lines) = chief.lines {
        let known = || members.iter().filter_map(|(_, repaint)| repaint.lines);
        let brushes = known().map(|lines| lines.brush).collect::<BTreeSet<_>>().len();
        if brushes > 1 {
            headline.message += &format!(", on {brushes} brushes");
        } else if known().all(|other| other.side == lines.side) {
            headline.message += &format!(", on a side of the brush at line {}", lines.brush);
        } else {
            headline.line = Some(lines.brush);
        }
    }
    let is_other_texture = chief.texture != chief.old_texture;
    let footprint = Footprint {
        model: chief.model,
        bounds: Bounds::of(members.iter().map(|(_, repaint)| repaint.point)).grown(REACH),
        line: chief.lines.map(|lines| lines.brush),
        gained: Some(chief.texture.clone()).filter(|_| is_other_texture),
        lost: Some(chief.old_texture.clone()),
        is_added_or_moved: false,
        has_moved: false,
    };
    (Cause::on_surfaces(headline, all, members.iter().map(|&(symptom, _)| symptom).collect()), footprint)
}
