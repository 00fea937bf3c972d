//! Where the sides of two brushes lie on each other, the later brush shows. A BSP keeps only the outcome.

use super::sides::Overlap;
use crate::decompile::draft::Brush;
use crate::decompile::faces::Faces;
use std::collections::BTreeSet;

/// The brushes in their own order, but each after those that it hides. `overlaps` are by brush.
pub fn losers_first(brushes: Vec<Brush>, overlaps: &[Vec<Overlap>], faces: &Faces) -> Vec<Brush> {
    // By face: the brush that shows the most of it.
    let mut winners = vec![None::<(usize, f64)>; faces.list.len()];
    let each = || {
        overlaps.iter().enumerate().flat_map(|(brush, own)| own.iter().map(move |overlap| (brush, overlap)))
    };
    for (brush, overlap) in each().filter(|(_, overlap)| overlap.is_shown) {
        if winners[overlap.face].is_none_or(|(_, area)| area <= overlap.area) {
            winners[overlap.face] = Some((brush, overlap.area));
        }
    }
    let mut hides = vec![BTreeSet::new(); brushes.len()];
    for (loser, overlap) in each().filter(|(_, overlap)| !overlap.is_shown) {
        if let Some((winner, _)) = winners[overlap.face] {
            hides[winner].insert(loser);
        }
    }
    // Each link is followed once, so a ring of brushes that hide each other ends too.
    let (mut left, mut ordered): (Vec<_>, _) = (brushes.into_iter().map(Some).collect(), vec![]);
    let mut is_started = vec![false; left.len()];
    for first in 0..left.len() {
        let mut path = vec![first];
        while let Some(&at) = path.last() {
            is_started[at] = true;
            match hides[at].pop_first() {
                Some(loser) => path.extend(Some(loser).filter(|&loser| !is_started[loser])),
                None => ordered.extend(path.pop().and_then(|at| left[at].take())),
            }
        }
    }
    ordered
}
