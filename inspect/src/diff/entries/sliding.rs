//! A brush that has slid among its neighbours.
//!
//! It stands out in front, leaves a gap behind, and where it is flush only changes a texture. Each of
//! these looks like an edit of its own, but they share the brush, or its texture and its place.

use super::cause::{Cause, Footprint};
use super::groups::{Groups, MOST_COMPARED};
use crate::diff::comparison::Comparison;
use crate::source::SourceBrush;
use brushwork_common::math::Bounds;

/// Without the source, what a brush has left is sought this far from where it has come to.
const FARTHEST_SLIDE: f64 = 64.0;

/// With it, this far from the brush.
const TOUCHING: f64 = 1.0;

/// A gap is no larger than its brush, but may be measured this much too large.
const SIZE_SLACK: f64 = 8.0;

/// Makes one cause of those that come from one brush.
pub(super) fn merge(both: &Comparison, edits: Vec<(Cause, Footprint)>) -> Vec<Cause> {
    let mut groups = Groups::new(edits.len());
    let footprint = |at: usize| &edits[at].1;
    groups.join_by_key(|at| footprint(at).line);
    let brushes: Vec<_> = edits.iter().map(|(_, footprint)| SlidBrush::new(both, footprint)).collect();
    let mut is_left_behind = vec![false; edits.len()];
    if edits.len() <= MOST_COMPARED {
        for (gap, (_, footprint)) in edits.iter().enumerate() {
            if let Some(brush) = (0..edits.len()).find(|&at| at != gap && brushes[at].has_left(footprint)) {
                groups.join(brush, gap);
                is_left_behind[gap] = true;
            }
        }
    }
    // The brush itself speaks for all. Of a trim and its wall, which swap textures, it is the smaller.
    let rank = |at: usize| {
        (is_left_behind[at], !footprint(at).is_added_or_moved, brushes[at].reach.size().length() as u64)
    };
    let ranks: Vec<_> = (0..edits.len()).map(rank).collect();
    let lists = groups.into_lists();
    let mut edits: Vec<_> = edits.into_iter().map(Some).collect();
    let mut causes = vec![];
    for mut members in lists {
        members.sort_by_key(|&at| ranks[at]);
        let mut members = members.into_iter().filter_map(|at| edits[at].take());
        let (mut cause, footprint) = members.next().expect("no group is empty");
        for (effect, _) in members {
            cause.absorb(effect);
            if !footprint.has_moved
                && let Some(texture) = &footprint.gained
            {
                let message = format!("a brush of {texture} has another shape or place");
                (cause.headline.kind, cause.headline.message) = ("changed-brush", message);
                cause.headline.line = footprint.line;
            }
        }
        causes.push(cause);
    }
    causes
}

/// The brush of one edit, in case it has caused others.
struct SlidBrush<'a> {
    footprint: &'a Footprint,
    source: Option<&'a SourceBrush>,
    /// Touches all that it can have left.
    reach: Bounds,
}

impl<'a> SlidBrush<'a> {
    fn new(both: &'a Comparison, footprint: &'a Footprint) -> Self {
        let source =
            footprint.line.and_then(|line| both.lines.brush(footprint.model, line, footprint.bounds));
        let reach = match source {
            Some(source) => both.lines.bounds_in_model(footprint.model, source).grown(TOUCHING),
            None => footprint.bounds.grown(FARTHEST_SLIDE),
        };
        Self { footprint, source, reach }
    }

    /// Whether another edit is where it used to be.
    fn has_left(&self, gap: &Footprint) -> bool {
        let Footprint { model, gained: Some(texture), is_added_or_moved, .. } = self.footprint else {
            return false;
        };
        let fits =
            self.reach.touches(&gap.bounds) && gap.bounds.size().cmple(self.reach.size() + SIZE_SLACK).all();
        if *model != gap.model || gap.is_added_or_moved || !fits {
            return false;
        }
        let Some(lost) = &gap.lost else { return *is_added_or_moved };
        let mut sides = self.source.iter().flat_map(|source| &source.sides);
        // A brush that is only repainted may have any texture on its other sides.
        lost == texture
            || (*is_added_or_moved && sides.any(|side| side.texture.eq_ignore_ascii_case(lost.as_bytes())))
    }
}
