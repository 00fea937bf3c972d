//! Holding a model against its brushes: each surface of one must be found in the other.

use super::brush::{SourceBrush, SourceSide, deepest_corner};
use super::layout::Part;
use crate::finding::Finding;
use crate::survey::contents::ContentsSet;
use crate::survey::hull::HullSpace;
use crate::survey::{FaceShape, Mismatch, SAME_WAY, Survey, polygon, texels_apart};
use brushwork_common::bsp::MeshKind;
use brushwork_common::game::Contents;
use brushwork_common::math::Bounds;
use bstr::ByteSlice;
use glam::DVec3;
use rayon::prelude::*;
use smallvec::SmallVec;

/// How far a texture may lie from where its brush puts it, in texels.
const TEXEL_TOLERANCE: f64 = 0.25;

/// Where brushes overlap, the higher rank wins. Within a rank, compilers differ.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Precedence {
    Empty,
    Liquid,
    Solid,
}

impl Precedence {
    fn of(contents: Contents) -> Self {
        match contents {
            Contents::SOLID | Contents::SKY => Self::Solid,
            _ if contents.is_liquid() => Self::Liquid,
            _ => Self::Empty,
        }
    }

    /// The least that a brush gives a hull, whatever the compiler.
    fn least(brush: &SourceBrush, hull: usize) -> Self {
        brush.fills(hull).members().map(Self::of).min().unwrap_or(Self::Empty)
    }
}

/// A model and the part that it was compiled from. Points are in the model's space.
pub(super) struct Pair<'a> {
    pub survey: &'a Survey<'a>,
    pub model: usize,
    pub part: &'a Part,
    /// From the model's space to the brushes'.
    pub offset: DVec3,
    pub tolerance: f64,
}

impl<'a> Pair<'a> {
    pub fn new(survey: &'a Survey<'a>, model: usize, part: &'a Part, tolerance: f64) -> Self {
        let offset = if part.pivots { survey.models[model].origin } else { DVec3::ZERO };
        Self { survey, model, part, offset, tolerance }
    }

    pub fn faults(&self) -> Vec<Finding> {
        let hulls = if self.survey.has_clip_hulls() { self.survey.models[self.model].hulls.len() } else { 1 };
        let mut findings = [self.false_faces(), self.lost_faces(), self.patch_faults()].concat();
        for hull in 0..hulls {
            findings.extend(self.false_space(hull));
            findings.extend(self.lost_brushes(hull));
        }
        findings.into_iter().map(|finding| self.survey.place(self.model, finding)).collect()
    }

    fn hull(&self, hull: usize) -> &HullSpace {
        &self.survey.models[self.model].hulls[hull]
    }

    pub fn brushes_in(&self, bounds: Bounds) -> impl Iterator<Item = &'a SourceBrush> + use<'a> {
        let (part, reach) =
            (self.part, Bounds { min: bounds.min + self.offset, max: bounds.max + self.offset });
        part.near.touching(reach).map(|brush| &part.brushes[brush])
    }

    /// The brushes that a hull's box at a point overlaps or nearly does, each with its clearance.
    fn brushes_near(&self, point: DVec3, hull: usize) -> impl Iterator<Item = (&'a SourceBrush, f64)> {
        let size = self.survey.hull_box(hull);
        let brushes =
            self.brushes_in(Bounds { min: point + size.min, max: point + size.max }.grown(self.tolerance));
        let measured = brushes.map(move |brush| (brush, brush.clearance(point + self.offset, &size)));
        measured.filter(|&(_, clearance)| clearance <= self.tolerance)
    }

    /// The contents that the brushes could give a point if each side were moved by the tolerance.
    fn contents_near(&self, point: DVec3, hull: usize) -> ContentsSet {
        let (mut offered, mut least) = (ContentsSet::of(Contents::EMPTY), Precedence::Empty);
        for (brush, clearance) in self.brushes_near(point, hull) {
            offered = offered.union(brush.fills(hull));
            if clearance < -self.tolerance {
                least = least.max(Precedence::least(brush, hull));
            }
        }
        offered.members().filter(|&contents| Precedence::of(contents) >= least).collect()
    }

    /// The sides that lie at a point and face with a normal, then those that face against it.
    fn sides_at(&self, point: DVec3, normal: DVec3) -> SmallVec<[(&'a SourceBrush, &'a SourceSide); 8]> {
        let mut found = SmallVec::<[(&SourceBrush, &SourceSide); 8]>::new();
        for (brush, _) in self.brushes_near(point, 0) {
            for side in &brush.sides {
                let is_parallel = side.plane.normal.dot(normal).abs() > SAME_WAY;
                if is_parallel && side.plane.height(point + self.offset).abs() <= self.tolerance {
                    found.push((brush, side));
                }
            }
        }
        found.sort_by_key(|(_, side)| side.plane.normal.dot(normal) < 0.0);
        found
    }

    pub fn has_skip_at(&self, point: DVec3, normal: DVec3) -> bool {
        self.sides_at(point, normal).into_iter().any(|(brush, side)| {
            let is_bare = side.is_skip || !brush.drawn;
            // The side of a solid is seen only from the front.
            let is_seen =
                side.plane.normal.dot(normal) > 0.0 || Precedence::least(brush, 0) < Precedence::Solid;
            is_bare && is_seen && brush.shapes(0)
        })
    }

    /// Whether a face has the texture that a side names.
    fn shows(&self, face: usize, side: &SourceSide) -> bool {
        side.shows_others || self.survey.surface(face).material().is_named(&side.texture)
    }

    pub fn line_of_face(&self, face: usize, point: DVec3) -> Option<u32> {
        let sides = self.sides_at(point, self.survey.faces[face].plane.normal);
        sides.into_iter().find(|(_, side)| self.shows(face, side)).map(|(brush, _)| brush.line)
    }

    /// Surfaces of a hull that no brush makes.
    fn false_space(&self, hull: usize) -> Vec<Finding> {
        let mismatches = self.hull(hull).mismatches(self.tolerance, |point| self.contents_near(point, hull));
        let finding = |mismatch: &Mismatch| {
            let finding = if mismatch.is_extra_solid() {
                Finding::error("invisible-wall", "the BSP is solid where no brush is")
            } else if mismatch.is_extra_space() {
                let near = self.brushes_near(mismatch.point, hull);
                let solid = near.filter(|(brush, _)| brush.fills(hull).has(Contents::SOLID));
                let line = solid.min_by(|(_, a), (_, b)| a.total_cmp(b)).map_or(0, |(brush, _)| brush.line);
                Finding::error("missing-solid", "the BSP is open inside this brush").at_line(line)
            } else {
                let (ours, theirs) = (mismatch.lacking().name(), mismatch.other.names());
                Finding::error("wrong-contents", format!("the BSP is {ours} where the brushes are {theirs}"))
            };
            mismatch.place(finding.in_hull(hull))
        };
        mismatches.iter().map(finding).collect()
    }

    /// Brushes just inside whose surface a hull is reachable, and not what they make it.
    fn lost_brushes(&self, hull: usize) -> Vec<Finding> {
        let (space, size) = (self.hull(hull), self.survey.hull_box(hull));
        let lost = |brush: &SourceBrush, side: &SourceSide| {
            let (rank, normal) = (Precedence::least(brush, hull), side.plane.normal);
            let inward = -deepest_corner(normal, &size) - self.offset - normal * self.tolerance;
            let is_lost = |&point: &DVec3| {
                space.cell_at(point).reached
                    && space
                        .contents_near(point, self.tolerance)
                        .members()
                        .all(|found| Precedence::of(found) < rank)
            };
            let point = polygon::samples(&side.polygon).map(|sample| sample + inward).find(is_lost)?;
            let kind = if rank == Precedence::Solid { "missing-solid" } else { "wrong-contents" };
            let message = format!("the BSP is {} inside this brush", space.cell_at(point).contents.name());
            Some(Finding::error(kind, message).on_surface(point, normal).in_hull(hull).at_line(brush.line))
        };
        let filling =
            self.part.brushes.par_iter().filter(|brush| Precedence::least(brush, hull) > Precedence::Empty);
        filling.filter_map(|brush| brush.sides.iter().find_map(|side| lost(brush, side))).collect()
    }

    /// Faces that are on no brush, or do not look as their side does.
    fn false_faces(&self) -> Vec<Finding> {
        let fault = |face: usize| {
            let FaceShape { plane, polygon, .. } = &self.survey.faces[face];
            if polygon::width(polygon) <= self.tolerance || self.is_of_a_patch(face) {
                return None;
            }
            for point in polygon::samples(polygon) {
                if let Some(fault) = self.face_fault(face, point)
                    && self.survey.is_exposed(self.model, point, plane.normal)
                {
                    return Some(fault.on_surface(point, plane.normal).weighing(polygon::area(polygon)));
                }
            }
            None
        };
        self.survey.models[self.model].faces.clone().into_par_iter().filter_map(fault).collect()
    }

    fn is_of_a_patch(&self, face: usize) -> bool {
        let (surface, corner) = (self.survey.surface(face), self.survey.faces[face].polygon[0] + self.offset);
        surface.mesh().is_some_and(|mesh| mesh.kind == MeshKind::Patch)
            || self.part.patches.iter().any(|patch| patch.may_have_made(surface, corner))
    }

    fn face_fault(&self, face: usize, point: DVec3) -> Option<Finding> {
        let surface = self.survey.surface(face);
        let mut sides = self.sides_at(point, self.survey.faces[face].plane.normal);
        let Some(&(brush, side)) = sides.first() else {
            return Some(Finding::error("stray-face", "this face is on no brush"));
        };
        let material = surface.material();
        // An empty entry of the texture lump has no name to compare.
        if material.name.is_empty() {
            return None;
        }
        sides.retain(|(_, side)| self.shows(face, side));
        let Some(&(brush, _)) = sides.first() else {
            let message =
                format!("this face shows {} where its brush has {}", material.name, side.texture.as_bstr());
            return Some(Finding::error("wrong-texture", message).at_line(brush.line));
        };
        // Compilers differ on how the texture lies on the inside of a fog.
        if self.survey.is_of_meshes()
            && sides[0].1.plane.normal.dot(self.survey.faces[face].plane.normal) < 0.0
        {
            return None;
        }
        let mut shift = f64::INFINITY;
        for (_, side) in &sides {
            // Without its size, a shift by whole repeats cannot be told from another.
            let size =
                material.texture.as_ref().map(|_| self.survey.texture_size(face)).or(side.image_size)?;
            let found = self.survey.texel(face, point, size);
            for wanted in side.projections(size) {
                shift = shift.min(texels_apart(found, wanted.texel(point + self.offset), material, size));
            }
        }
        if shift <= TEXEL_TOLERANCE {
            return None;
        }
        let message = format!("{} lies {shift:.2} texels from where its brush puts it", material.name);
        Some(Finding::error("texture-alignment", message).at_line(brush.line))
    }

    /// Sides of illusionary brushes that stand clear of all others and have no face. The rest are at
    /// changes of contents, where faces are sought without the source.
    fn lost_faces(&self) -> Vec<Finding> {
        let lost = |brush: &SourceBrush, side: &SourceSide| {
            if side.is_skip || polygon::width(&side.polygon) <= self.tolerance {
                return None;
            }
            let normal = side.plane.normal;
            let is_bare = |&point: &DVec3| {
                let faces = self.survey.faces_at(self.model, point, normal, self.tolerance);
                !faces.iter().any(|&face| self.survey.is_drawn(self.model, face, point))
                    && self.survey.is_exposed(self.model, point, normal)
                    && self.brushes_near(point, 0).all(|(other, _)| std::ptr::eq(other, brush))
            };
            let point = polygon::samples(&side.polygon).map(|sample| sample - self.offset).find(is_bare)?;
            let finding = Finding::error("missing-face", "no face is drawn for this side of a brush");
            Some(finding.on_surface(point, normal).at_line(brush.line))
        };
        let illusionary = self
            .part
            .brushes
            .par_iter()
            .filter(|brush| brush.drawn && Precedence::least(brush, 0) == Precedence::Empty);
        illusionary
            .flat_map_iter(|brush| brush.sides.iter().filter_map(move |side| lost(brush, side)))
            .collect()
    }
}
