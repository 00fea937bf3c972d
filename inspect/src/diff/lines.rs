//! The lines of the new build's source, if that is at hand.

use crate::finding::Finding;
use crate::source::{MapSource, Matched, SourceBrush};
use crate::survey::{ROOM, SAME_WAY, Survey};
use brushwork_common::math::Bounds;
use glam::DVec3;

/// How far a compiled surface may lie from its brush.
const TOLERANCE: f64 = 0.25;

pub(super) struct SourceLines<'a> {
    survey: &'a Survey<'a>,
    source: Option<Matched<'a>>,
}

/// Where a side of a brush is written.
#[derive(Clone, Copy)]
pub(super) struct SideLines {
    pub brush: u32,
    pub side: u32,
}

impl<'a> SourceLines<'a> {
    pub fn new(source: Option<&'a MapSource>, survey: &'a Survey<'a>) -> Self {
        Self { survey, source: source.map(|source| source.matched_to(survey, TOLERANCE)) }
    }

    /// 0 if it is unknown.
    pub fn of_entity(&self, entity: usize) -> u32 {
        self.source.as_ref().map_or(0, |source| source.entity_line(entity))
    }

    /// The brush that is nearest to a finding.
    pub fn under(&self, finding: &Finding) -> Option<u32> {
        self.source.as_ref()?.line_of(finding)
    }

    /// The brushes whose surface in a hull passes through a point, and faces one way there.
    pub fn brushes_on(&self, model: usize, hull: usize, point: DVec3, normal: DVec3) -> Vec<u32> {
        let Some(source) = &self.source else { return vec![] };
        let (size, at) = (self.survey.hull_box(hull), point + source.offset(model));
        let reach = Bounds { min: point + size.min, max: point + size.max }.grown(TOLERANCE);
        let mut lines = vec![];
        for brush in source.brushes_in(model, reach).filter(|brush| brush.shapes(hull)) {
            let clearance = brush.clearance(at, &size);
            let climb = brush.clearance(at + normal, &size) - clearance;
            if clearance.abs() <= TOLERANCE && climb > 1.0 - TOLERANCE {
                lines.push(brush.line);
            }
        }
        lines
    }

    /// The brush at a line, if it is near a box in its model's space.
    pub fn brush(&self, model: usize, line: u32, near: Bounds) -> Option<&'a SourceBrush> {
        self.source.as_ref()?.brushes_in(model, near.grown(ROOM)).find(|brush| brush.line == line)
    }

    pub fn bounds_in_model(&self, model: usize, brush: &SourceBrush) -> Bounds {
        let offset = self.offset(model);
        Bounds { min: brush.bounds.min - offset, max: brush.bounds.max - offset }
    }

    /// From a model's space to that of its brushes.
    pub fn offset(&self, model: usize) -> DVec3 {
        self.source.as_ref().map_or(DVec3::ZERO, |source| source.offset(model))
    }

    /// The side that gave a face, at a point on it. A liquid's and a fence's are seen from behind as well.
    pub fn of_face(&self, model: usize, face: usize, point: DVec3) -> Option<SideLines> {
        let source = self.source.as_ref()?;
        let line = source.line_of_face(model, face, point)?;
        let brush = source
            .brushes_in(model, Bounds::of([point]).grown(TOLERANCE))
            .find(|brush| brush.line == line)?;
        let (normal, at) = (self.survey.faces[face].plane.normal, point + source.offset(model));
        let parallel = brush.sides.iter().filter(|side| side.plane.normal.dot(normal).abs() > SAME_WAY);
        let side = parallel.min_by(|a, b| a.plane.height(at).abs().total_cmp(&b.plane.height(at).abs()))?;
        Some(SideLines { brush: line, side: side.line })
    }
}
