//! What `check` and `diff` report.

use glam::DVec3;
use serde::Serialize;
use std::fmt;

/// Findings of one kind this near to each other are one.
const SAME_PLACE: f64 = 128.0;

/// Past this many places of one kind, the rest are counted with the last.
const MOST_PLACES: usize = 200;

/// How much a [`Finding`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Level {
    /// The map is wrong, or differs.
    Error,
    /// The map plays, but may not be what was meant.
    Warning,
}

/// One fault or difference.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// How much it matters.
    pub level: Level,
    /// A stable name for its kind, such as `pvs-hole`.
    pub kind: &'static str,
    /// What is wrong, without the place.
    pub message: String,
    /// Where it is, unless it is about the whole map.
    pub position: Option<[f64; 3]>,
    /// A point from which it can be seen.
    pub seen_from: Option<[f64; 3]>,
    /// The brush model, or 0 for the world.
    pub model: usize,
    /// The hull, if it is about collision.
    pub hull: Option<usize>,
    /// How many like it were found around the same place.
    pub count: usize,
    /// Orders those of one kind, worst first.
    #[serde(skip)]
    weight: f64,
}

impl Finding {
    pub(crate) fn error(kind: &'static str, message: impl Into<String>) -> Self {
        let (level, message) = (Level::Error, message.into());
        Self {
            level,
            kind,
            message,
            position: None,
            seen_from: None,
            model: 0,
            hull: None,
            count: 1,
            weight: 0.0,
        }
    }

    pub(crate) fn warning(kind: &'static str, message: impl Into<String>) -> Self {
        Self { level: Level::Warning, ..Self::error(kind, message) }
    }

    pub(crate) fn at(self, position: impl Into<Option<DVec3>>) -> Self {
        Self { position: position.into().map(rounded), ..self }
    }

    pub(crate) fn seen_from(self, eye: DVec3) -> Self {
        Self { seen_from: Some(rounded(eye)), ..self }
    }

    /// Places it on a surface, and sees it from just in front.
    pub(crate) fn on_surface(self, position: DVec3, normal: DVec3) -> Self {
        self.at(position).seen_from(position + normal)
    }

    /// Moves it from a model's own space to where the model's entity stands.
    pub(crate) fn in_model(self, model: usize, origin: DVec3) -> Self {
        let moved = |point: Option<[f64; 3]>| point.map(|point| rounded(DVec3::from(point) + origin));
        Self { model, position: moved(self.position), seen_from: moved(self.seen_from), ..self }
    }

    pub(crate) fn in_hull(self, hull: usize) -> Self {
        Self { hull: Some(hull), ..self }
    }

    pub(crate) fn weighing(self, weight: f64) -> Self {
        Self { weight, ..self }
    }

    fn group(&self) -> (Level, &'static str) {
        (self.level, self.kind)
    }

    fn stands_for(&self, other: &Self) -> bool {
        let near = |(a, b): ([f64; 3], [f64; 3])| DVec3::from(a).distance(b.into()) < SAME_PLACE;
        let same_place = self.position.zip(other.position).map_or(self.message == other.message, near);
        // Each entity has its own story, however close they stand.
        let same_story = !self.kind.contains("entity") || self.message == other.message;
        (self.model, self.hull) == (other.model, other.hull) && same_place && same_story
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let level = if self.level == Level::Error { "ERROR" } else { "WARNING" };
        write!(f, "{level} {}", self.kind)?;
        if let Some(position) = self.position {
            write!(f, " at {}", coordinates(position.into()))?;
        }
        if self.model != 0 {
            write!(f, " in model *{}", self.model)?;
        }
        if let Some(hull) = self.hull {
            write!(f, " in hull {hull}")?;
        }
        write!(f, ": {}", self.message)?;
        if self.count > 1 { write!(f, " (and {} more like it)", self.count - 1) } else { Ok(()) }
    }
}

/// Sorts findings, errors and the worst first, and folds those of one kind and place into one.
pub(crate) fn folded(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort_by(|a, b| a.group().cmp(&b.group()).then(b.weight.total_cmp(&a.weight)));
    let (mut kept, mut first_of_kind) = (Vec::<Finding>::new(), 0);
    for finding in findings {
        if kept.last().is_some_and(|last| last.group() != finding.group()) {
            first_of_kind = kept.len();
        }
        let places = &mut kept[first_of_kind..];
        let overflow = (places.len() == MOST_PLACES).then_some(MOST_PLACES - 1);
        match places.iter().position(|place| place.stands_for(&finding)).or(overflow) {
            Some(place) => places[place].count += finding.count,
            None => kept.push(finding),
        }
    }
    kept
}

/// A point as editors show it.
pub(crate) fn coordinates(point: DVec3) -> String {
    let [x, y, z] = rounded(point);
    format!("({x} {y} {z})")
}

fn rounded(point: DVec3) -> [f64; 3] {
    ((point * 100.0).round() / 100.0 + 0.0).to_array()
}
