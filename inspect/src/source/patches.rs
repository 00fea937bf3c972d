//! Holding a model's patches against those of its source.

use super::compare::Pair;
use super::meaning::SideMeaning;
use crate::finding::Finding;
use crate::survey::boxes::Boxes;
use brushwork_common::bsp::{Fineness, MeshKind, MeshVertex, PatchGrid};
use brushwork_common::level::Surface;
use brushwork_common::map::Patch;
use brushwork_common::math::Bounds;
use glam::DVec3;

/// How far the triangles that a compiler makes of a patch may lie from it.
const CHORD_GAP: f64 = 16.0;

pub(super) struct SourcePatch {
    pub line: u32,
    /// Around its control points.
    pub bounds: Bounds,
    meaning: SideMeaning,
    points: Vec<DVec3>,
    /// A point amid it, with its normal.
    middle: MeshVertex,
}

impl SourcePatch {
    pub fn new(patch: &Patch, meaning: SideMeaning) -> Self {
        let points: Vec<_> = patch.points.iter().map(|point| point.position).collect();
        let grid = PatchGrid::new(&patch.vertices(), patch.size, Fineness::Steps(2));
        let middle = grid.vertices[grid.vertices.len() / 2];
        Self { line: patch.line, bounds: Bounds::of(points.iter().copied()), meaning, points, middle }
    }

    /// Whether a face shows its shader, near enough to be a part of it.
    pub fn may_have_made(&self, surface: Surface, point: DVec3) -> bool {
        self.bounds.grown(1.0).contains(point) && surface.material().is_named(&self.meaning.texture)
    }
}

impl Pair<'_> {
    /// Patches that only the source has, and those that only the BSP has.
    pub(super) fn patch_faults(&self) -> Vec<Finding> {
        let Some(meshes) = self.survey.bsp.mesh_faces() else { return vec![] };
        let written = &self.part.patches;
        let near = Boxes::new(written.iter().map(|patch| patch.bounds.grown(self.tolerance)));
        let (mut is_built, mut findings) = (vec![false; written.len()], vec![]);
        for surface in self.survey.level.surfaces_of(self.model) {
            let Some(mesh) = surface.mesh().filter(|mesh| mesh.kind == MeshKind::Patch) else { continue };
            let controls = &meshes.vertices[mesh.vertices.range()];
            let points: Vec<_> =
                controls.iter().map(|control| control.position.as_dvec3() + self.offset).collect();
            let is_twin = |&patch: &usize| self.have_same_points(&written[patch].points, &points);
            let twins: Vec<_> = near.touching(Bounds::of([points[0]])).filter(is_twin).collect();
            let shows = |&patch: &usize| surface.material().is_named(&written[patch].meaning.texture);
            let finding = match twins.first() {
                None => Some(Finding::error("stray-face", "the source lacks this patch")),
                Some(&twin) if !twins.iter().any(shows) => {
                    let message = format!(
                        "this patch shows {}, and has another shader in the source",
                        surface.material().name
                    );
                    Some(Finding::error("wrong-texture", message).at_line(written[twin].line))
                }
                Some(_) => None,
            };
            findings.extend(finding.map(|finding| finding.at(points[0] - self.offset)));
            twins.into_iter().for_each(|twin| is_built[twin] = true);
        }
        let lost = written.iter().zip(is_built).filter(|&(_, is_built)| !is_built);
        findings.extend(lost.filter_map(|(patch, _)| self.lost_patch(patch)));
        findings
    }

    /// A compiler may turn a patch's grid.
    fn have_same_points(&self, written: &[DVec3], stored: &[DVec3]) -> bool {
        let is_stored = |(at, point): (usize, &DVec3)| {
            stored[at..].iter().chain(stored).any(|other| other.abs_diff_eq(*point, self.tolerance))
        };
        written.len() == stored.len() && written.iter().enumerate().all(is_stored)
    }

    /// One that lies in the void is rightly left out, and one that is not solid may have become triangles.
    fn lost_patch(&self, patch: &SourcePatch) -> Option<Finding> {
        let (point, normal) =
            (patch.middle.position.as_dvec3() - self.offset, patch.middle.normal.as_dvec3());
        let mut near = self.survey.models[self.model].triangles_in(Bounds::of([point]).grown(CHORD_GAP));
        let is_of_triangles = near.any(|face| {
            let surface = self.survey.surface(face);
            surface.mesh().is_some_and(|mesh| mesh.kind != MeshKind::Patch)
                && surface.material().is_named(&patch.meaning.texture)
        });
        if patch.meaning.is_skip || is_of_triangles || !self.survey.is_exposed(self.model, point, normal) {
            return None;
        }
        let finding = Finding::error("missing-face", "the BSP lacks this patch, or has it in another shape");
        Some(finding.on_surface(point, normal).at_line(patch.line))
    }
}
