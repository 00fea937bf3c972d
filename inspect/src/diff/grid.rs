//! Quake III's light grid: what each build gives a cube, at the points that lie in the open.

use super::comparison::Comparison;
use super::figure::Figure;
use super::symptom::{Clue, Outcome, Symptom};
use crate::finding::Finding;
use crate::survey::Survey;
use crate::survey::light_grid::LightGrid;
use brushwork_common::game::Contents;
use glam::DVec3;

/// Compilers move a point that is in a wall, or this near to one, each in its own way.
const CLEARANCE: f64 = 2.0;

/// Mean light on a cube at one point, from 0 to 255.
struct Reading {
    place: DVec3,
    new: f64,
    reference: f64,
    change: f64,
}

pub(super) fn compare(both: &Comparison) -> Outcome {
    let only = |message: &str| Outcome {
        symptoms: vec![Symptom { finding: Finding::error("light-grid", message), clue: Clue::None }],
        ..Outcome::default()
    };
    let grids = [both.new, both.reference].map(|build| LightGrid::of(build.level).filter(LightGrid::fits));
    let readings = match grids {
        [None, None] => return Outcome::default(),
        [None, Some(_)] => return only("the light grid is gone"),
        [Some(_), None] => return only("the light grid is new"),
        [Some(new), Some(old)] if new.step != old.step => return only("the light grid has another spacing"),
        [Some(new), Some(old)] => readings(both, &new, &old),
    };
    let mean =
        |part: fn(&Reading) -> f64| readings.iter().map(part).sum::<f64>() / readings.len().max(1) as f64;
    let (new, reference, change) = (mean(|at| at.new), mean(|at| at.reference), mean(|at| at.change));

    let mut symptoms = vec![];
    let mut report = |at: &Reading, message: String| {
        let finding =
            Finding::error("light-grid", message).at(at.place).seen_from(at.place).weighing(at.change);
        symptoms.push(Symptom { finding, clue: Clue::Light });
    };
    let percent = 100.0 * (new - reference).abs() / reference.max(1.0);
    if (change > both.options.light_mean || percent > both.options.brightness)
        && let Some(worst) = readings.iter().max_by(|a, b| a.change.total_cmp(&b.change))
    {
        report(
            worst,
            format!(
                "the light grid is {new:.1}, was {reference:.1}, and differs by {change:.2}, most of all here"
            ),
        );
    }
    // One ray decides a point's shadow, so only one that has gone all black is a change by itself.
    for at in readings.iter().filter(|at| at.new == 0.0 && at.reference > both.options.light_patch) {
        report(at, format!("the light grid is black here, and was {:.0}", at.reference));
    }
    let figures = vec![Figure::new("grid", new, reference), Figure::new("grid change", change, 0.0)];
    Outcome { symptoms, figures, notes: vec![] }
}

fn readings(both: &Comparison, new: &LightGrid, old: &LightGrid) -> Vec<Reading> {
    let is_open = |survey: &Survey, place: DVec3| {
        survey.world().cell_at(place).reached
            && !survey.world().contents_near(place, CLEARANCE).has(Contents::SOLID)
    };
    let grey = |cube: [DVec3; 6]| cube.into_iter().sum::<DVec3>().element_sum() / (3 * cube.len()) as f64;
    let read = |place: DVec3| {
        let (now, before) = (new.cube_at(place)?, old.cube_at(place)?);
        let change = grey(std::array::from_fn(|side| (now[side] - before[side]).abs()));
        Some(Reading { place, new: grey(now), reference: grey(before), change })
    };
    let places = (0..new.points.len()).map(|number| new.place(number));
    places
        .filter(|&place| is_open(both.new, place) && is_open(both.reference, place))
        .filter_map(read)
        .collect()
}
