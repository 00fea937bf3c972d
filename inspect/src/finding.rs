//! What `check` and `diff` report.

use glam::DVec3;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::fmt;

/// Findings on surfaces are one if they are of one kind and this near to each other.
const SAME_PLACE: f64 = 128.0;

/// Past this many places of one kind on surfaces, the rest are counted with the last.
const MOST_PLACES: usize = 200;

/// How much a [`Finding`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Seriousness {
    /// The map is wrong, or differs.
    Error,
    /// The map plays, but may not be what was meant.
    Warning,
}

/// One fault or difference.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    /// How much it matters.
    #[serde(rename = "level")]
    pub seriousness: Seriousness,
    /// A stable name for its kind, such as `pvs-hole`.
    pub kind: &'static str,
    /// What is wrong, without the place.
    pub message: String,
    /// Where it is, unless it is about the whole map.
    pub position: Option<[f64; 3]>,
    /// A point from which it can be seen.
    pub seen_from: Option<[f64; 3]>,
    /// The line of its entity or brush, if the source is at hand.
    pub line: Option<u32>,
    /// The brush model, or 0 for the world.
    pub model: usize,
    /// The hull, if it is about collision.
    pub hull: Option<usize>,
    /// How many like it were found around the same place.
    pub count: usize,
    #[serde(skip)]
    subject: String,
    #[serde(skip)]
    anchor: Anchor,
    /// Orders those of one kind, worst first.
    #[serde(skip)]
    weight: f64,
}

/// What ties a finding to a place, from one build to the next.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Anchor {
    /// Its position, which shifts when the compiler splits the surfaces there another way.
    Surface,
    /// A point that only an edit of the thing itself moves, such as an entity's origin.
    Fixed(DVec3),
    /// Nothing: its position is only an example, as of a texture that is used all over the map.
    Nowhere,
}

/// What a finding is known by in later builds. It holds no line, and no number of a face, model or entity.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Identity {
    /// As [`Finding::kind`].
    pub kind: String,
    /// What it is about, such as a class and a key, a texture or a hull. It may be empty, or hold any text.
    pub subject: String,
    /// Where it is, in whole units.
    pub place: Option<[i64; 3]>,
}

impl Finding {
    /// What to store, so that [`Finding::is`] knows this finding again.
    pub fn identity(&self) -> Identity {
        let place = match self.anchor {
            Anchor::Surface => self.position.map(DVec3::from),
            Anchor::Fixed(place) => Some(place),
            Anchor::Nowhere => None,
        };
        let subject = match self.hull {
            Some(hull) => format!("{} in hull {hull}", self.subject).trim_start().to_owned(),
            None => self.subject.clone(),
        };
        let place = place.map(|place| place.round().to_array().map(|coordinate| coordinate as i64));
        Identity { kind: self.kind.into(), subject, place }
    }

    /// Whether it is the finding that an earlier build had. One on a surface may have shifted a little.
    pub fn is(&self, earlier: &Identity) -> bool {
        if self.kind != earlier.kind {
            return false;
        }
        let own = self.identity();
        let same_place = match (own.place, earlier.place) {
            (Some(now), Some(before)) if self.anchor == Anchor::Surface => {
                let [now, before] = [now, before].map(|place| DVec3::from(place.map(|part| part as f64)));
                now.distance(before) < SAME_PLACE
            }
            (now, before) => now == before,
        };
        same_place && own.subject == earlier.subject
    }

    pub(crate) fn new(seriousness: Seriousness, kind: &'static str, message: impl Into<String>) -> Self {
        Self {
            seriousness,
            kind,
            message: message.into(),
            position: None,
            seen_from: None,
            line: None,
            model: 0,
            hull: None,
            count: 1,
            subject: String::new(),
            anchor: Anchor::Surface,
            weight: 0.0,
        }
    }

    pub(crate) fn error(kind: &'static str, message: impl Into<String>) -> Self {
        Self::new(Seriousness::Error, kind, message)
    }

    pub(crate) fn warning(kind: &'static str, message: impl Into<String>) -> Self {
        Self::new(Seriousness::Warning, kind, message)
    }

    pub(crate) fn at(self, position: impl Into<Option<DVec3>>) -> Self {
        Self { position: position.into().map(rounded), ..self }
    }

    /// Line 0 stands for an unknown one.
    pub(crate) fn at_line(self, line: u32) -> Self {
        Self { line: Some(line).filter(|&line| line > 0), ..self }
    }

    /// Says what it is about. Findings with other subjects stay apart, however near they lie.
    pub(crate) fn about(self, subject: impl Into<String>) -> Self {
        Self { subject: subject.into(), ..self }
    }

    /// Makes it a finding of one thing, which is known by a point in the world, or by its subject alone.
    pub(crate) fn anchored(self, place: impl Into<Option<DVec3>>) -> Self {
        Self { anchor: place.into().map_or(Anchor::Nowhere, Anchor::Fixed), ..self }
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

    fn group(&self) -> (Seriousness, &'static str) {
        (self.seriousness, self.kind)
    }

    /// Of two findings on surfaces.
    fn stands_for(&self, other: &Self) -> bool {
        let same_place = match (self.position, other.position) {
            (Some(own), Some(other)) => DVec3::from(own).distance(other.into()) < SAME_PLACE,
            _ => self.message == other.message,
        };
        same_place && (self.model, self.hull, &self.subject) == (other.model, other.hull, &other.subject)
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let label = match self.seriousness {
            Seriousness::Error => "ERROR",
            Seriousness::Warning => "WARNING",
        };
        write!(f, "{label} {}", self.kind)?;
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
        if self.count > 1 {
            write!(f, " (and {} more like it)", self.count - 1)?;
        }
        if let Some(line) = self.line {
            write!(f, " (line {line})")?;
        }
        Ok(())
    }
}

/// Sorts findings, errors and the worst first, and folds those of one kind and place into one.
pub(crate) fn folded(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort_by(|a, b| a.group().cmp(&b.group()).then(b.weight.total_cmp(&a.weight)));
    findings.chunk_by(|a, b| a.group() == b.group()).flat_map(folded_kind).collect()
}

fn folded_kind(findings: &[Finding]) -> Vec<Finding> {
    let mut kept = Vec::<Finding>::new();
    // Both hold places in `kept`.
    let (mut on_surfaces, mut by_identity) = (Vec::<usize>::new(), FxHashMap::default());
    for finding in findings {
        let place = if finding.anchor != Anchor::Surface {
            *by_identity.entry(finding.identity()).or_insert(kept.len())
        } else if let Some(&near) = on_surfaces.iter().find(|&&place| kept[place].stands_for(finding)) {
            near
        } else if on_surfaces.len() == MOST_PLACES {
            on_surfaces[MOST_PLACES - 1]
        } else {
            on_surfaces.push(kept.len());
            kept.len()
        };
        match kept.get_mut(place) {
            Some(first) => first.count += finding.count,
            None => kept.push(finding.clone()),
        }
    }
    kept
}

/// A point as editors show it.
pub(crate) fn coordinates(point: DVec3) -> String {
    let [x, y, z] = rounded(point);
    format!("({x} {y} {z})")
}

/// To a hundredth. Adding zero turns -0 into 0.
fn rounded(point: DVec3) -> [f64; 3] {
    ((point * 100.0).round() / 100.0 + 0.0).to_array()
}
