//! What the comparison of one aspect gives: findings, each with a clue to its cause.

use super::comparison::{ModelPair, Which};
use super::figure::Figure;
use super::lines::SideLines;
use crate::finding::Finding;
use crate::survey::polygon::{self, Polygon};
use brushwork_common::game::Contents;
use brushwork_common::math::{self, Bounds, Plane};
use glam::DVec3;

#[derive(Default)]
pub(super) struct Outcome {
    pub symptoms: Vec<Symptom>,
    pub figures: Vec<Figure>,
    pub notes: Vec<String>,
}

/// One place where the builds differ.
pub(super) struct Symptom {
    pub finding: Finding,
    pub clue: Clue,
}

pub(super) enum Clue {
    Entity(EntityEdit),
    Shape(Scrap),
    Paint(Repaint),
    /// A texture has other pixels.
    Pixels,
    Light,
    /// Nothing in a source causes it alone, as with a hole in the PVS.
    None,
}

/// An entity that was added, removed or changed.
pub(super) struct EntityEdit {
    /// Its brush model, if it is in both builds.
    pub models: Option<ModelPair>,
    /// Where it stands, and where it stood.
    pub places: Vec<DVec3>,
    pub light: LightReach,
}

/// Where a change can alter the light.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum LightReach {
    Nowhere,
    InSight,
    Everywhere,
}

/// A piece of a surface that only one build has, in its model's space.
pub(super) struct Scrap {
    pub build: Which,
    pub models: ModelPair,
    pub hull: usize,
    pub plane: Plane,
    /// Never empty.
    pub parts: Vec<Polygon>,
    pub role: ScrapRole,
    /// What it is the surface of. A [`ScrapRole::Face`] has nothing behind it.
    pub behind: Option<Contents>,
}

impl Scrap {
    pub fn bounds(&self) -> Bounds {
        Bounds::of(self.parts.iter().flatten().copied())
    }

    pub fn area(&self) -> f64 {
        self.parts.iter().map(|part| polygon::area(part)).sum()
    }

    /// A point on it, well away from its edges.
    pub fn middle(&self) -> DVec3 {
        let largest = self.parts.iter().max_by(|a, b| polygon::area(a).total_cmp(&polygon::area(b)));
        math::centre(largest.expect("it has a part"))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ScrapRole {
    /// It stands where the other build is open, so it is a side of the brush that was edited.
    Standing,
    /// The other build buries it, and has no surface that runs on from it: a wall that has drawn back.
    Withdrawn,
    /// The other build buries it, and has the rest of its surface: the floor under a crate.
    Uncovered,
    /// A face that bounds no contents, as those of an illusionary brush.
    Face,
}

/// A point on a face that both builds have, with another texture or alignment.
pub(super) struct Repaint {
    pub model: usize,
    /// In the new build.
    pub face: usize,
    /// In the model's space.
    pub point: DVec3,
    pub normal: DVec3,
    pub area: f64,
    pub texture: String,
    /// The same, if it has only shifted.
    pub old_texture: String,
    pub lines: Option<SideLines>,
}
