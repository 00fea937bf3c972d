//! Growth in the records that engines have limits for.

use super::comparison::Comparison;
use super::figure::Figure;
use super::symptom::{Clue, Outcome, Symptom};
use brushwork_common::Bsp;

pub(super) fn compare(both: &Comparison) -> Outcome {
    let figure = |name, count: fn(&Bsp) -> usize| {
        Figure::new(name, count(both.new.bsp) as f64, count(both.reference.bsp) as f64)
    };
    let collision = if both.new.bsp.brushes().is_some() {
        figure("brush sides", |bsp| bsp.brushes().map_or(0, |brushes| brushes.sides.len()))
    } else {
        figure("clipnodes", |bsp| bsp.clipnodes().len())
    };
    let figures = vec![
        Figure::new("faces", both.new.faces.len() as f64, both.reference.faces.len() as f64),
        figure("leafs", |bsp| bsp.leafs.len()),
        collision,
    ];
    let grown = figures.iter().filter_map(|figure| figure.growth("count", both.options.counts));
    let symptoms = grown.map(|finding| Symptom { finding, clue: Clue::None }).collect();
    Outcome { symptoms, figures, notes: vec![] }
}
