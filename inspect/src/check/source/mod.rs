//! Holding a BSP against its brushes: each surface of one must be found in the other.

mod brush;
mod read;

pub(super) use brush::is_skip;

use crate::Finding;
use crate::survey::boxes::Boxes;
use crate::survey::hull::{ContentsSet, HullSpace};
use crate::survey::{Facet, SAME_WAY, Survey, polygon, texels_apart};
use brush::{Brush, Side};
use brushwork_common::Entity;
use brushwork_common::game::{self, Contents, HULLS};
use brushwork_common::math::Bounds;
use glam::DVec3;
use rayon::prelude::*;

/// How far a texture may lie from where its brush puts it, in texels.
const TEXEL_TOLERANCE: f64 = 0.25;

/// The brushes of a map, to check its BSP against.
pub struct MapSource {
    /// The world, then each brush entity.
    parts: Vec<Part>,
}

struct Part {
    entity: Entity,
    brushes: Vec<Brush>,
    near: Boxes,
    /// Whether its model is built about its origin rather than where its brushes are.
    pivots: bool,
}

/// A source whose parts have been paired with a BSP's models.
pub(super) struct Matched<'a> {
    pairs: Vec<Pair<'a>>,
    unpaired: Vec<Finding>,
}

struct Pair<'a> {
    survey: &'a Survey<'a>,
    model: usize,
    part: &'a Part,
    /// From the model's space to the brushes'.
    offset: DVec3,
    tolerance: f64,
}

impl MapSource {
    /// Compilers number models in the order of their entities, and may leave out those of triggers.
    pub(super) fn matched_to<'a>(&'a self, survey: &'a Survey<'a>, tolerance: f64) -> Matched<'a> {
        let owners = survey.entities.iter().filter_map(|entity| Some((entity.model()?, entity)));
        let mut owners: Vec<_> =
            owners.filter(|&(model, _)| (1..survey.models.len()).contains(&model)).collect();
        owners.sort_by_key(|&(model, _)| model);
        let pair = |model: usize, part: &'a Part| {
            let offset = if part.pivots { survey.models[model].origin } else { DVec3::ZERO };
            Pair { survey, model, part, offset, tolerance }
        };
        let mut matched = Matched { pairs: vec![pair(0, &self.parts[0])], unpaired: vec![] };
        for part in &self.parts[1..] {
            let (class, place) = (part.entity.classname(), part.bounds().centre());
            match owners.iter().position(|(_, owner)| owner.classname() == class) {
                Some(next) => matched.pairs.push(pair(owners.remove(next).0, part)),
                None if class.starts_with(b"trigger_") => {}
                None => {
                    let message = format!("the {class} at line {} has no model", part.entity.line);
                    matched.unpaired.push(Finding::error("missing-model", message).at(place));
                }
            }
        }
        matched.unpaired.extend(owners.into_iter().map(|(model, owner)| {
            let finding =
                Finding::error("extra-model", format!("the source lacks this {}", owner.classname()));
            survey.place(model, finding.at(survey.bsp.models[model].bounds.centre()))
        }));
        matched
    }
}

impl Matched<'_> {
    pub fn faults(&self) -> Vec<Finding> {
        let of_pair = |pair: &Pair| {
            let hulls = if pair.survey.bsp.clipnodes.is_empty() { 1 } else { HULLS.len() };
            let mut findings = [pair.false_faces(), pair.lost_faces()].concat();
            findings.extend(
                (0..hulls).flat_map(|hull| [pair.false_space(hull), pair.lost_brushes(hull)].concat()),
            );
            findings.into_iter().map(|finding| pair.survey.place(pair.model, finding)).collect::<Vec<_>>()
        };
        self.pairs.par_iter().flat_map_iter(of_pair).chain(self.unpaired.clone()).collect()
    }

    /// Whether the source asks for no face at a point on a model's surface.
    pub fn has_skip_at(&self, model: usize, point: DVec3, normal: DVec3) -> bool {
        self.pairs.iter().any(|pair| pair.model == model && pair.has_skip_at(point, normal))
    }
}

impl Pair<'_> {
    fn hull(&self, hull: usize) -> &HullSpace {
        &self.survey.models[self.model].hulls[hull]
    }

    /// The brushes that a hull's box at a point overlaps or nearly does, each with its clearance.
    fn brushes_near(&self, point: DVec3, hull: usize) -> impl Iterator<Item = (&Brush, f64)> {
        let at = point + self.offset;
        let reach = Bounds { min: at + HULLS[hull].min, max: at + HULLS[hull].max }.grown(self.tolerance);
        let brushes = self.part.near.touching(reach).map(|brush| &self.part.brushes[brush]);
        brushes.map(move |brush| (brush, brush.clearance(at, hull))).filter(|near| near.1 <= self.tolerance)
    }

    /// The contents that the brushes could give a point if each side were moved by the tolerance.
    fn contents_near(&self, point: DVec3, hull: usize) -> ContentsSet {
        let near: smallvec::SmallVec<[_; 8]> = self.brushes_near(point, hull).collect();
        let within = near.iter().filter(|(_, clearance)| *clearance < -self.tolerance);
        let floor = within.map(|(brush, _)| least_rank(brush.fills[hull])).max().unwrap_or(0);
        let offered =
            near.iter().fold(ContentsSet::of(Contents::EMPTY), |mix, (brush, _)| mix.and(brush.fills[hull]));
        let possible = RANKS.into_iter().filter(|&(contents, rank)| offered.has(contents) && rank >= floor);
        possible.fold(ContentsSet::default(), |mix, (contents, _)| mix.and(ContentsSet::of(contents)))
    }

    /// The sides that lie at a point and face with or against a normal.
    fn sides_at(&self, point: DVec3, normal: DVec3) -> impl Iterator<Item = (&Brush, &Side)> {
        let sides = self
            .brushes_near(point, 0)
            .flat_map(|(brush, _)| brush.sides.iter().map(move |side| (brush, side)));
        sides.filter(move |(_, side)| {
            side.plane.normal.dot(normal).abs() > SAME_WAY
                && side.plane.height(point + self.offset).abs() <= self.tolerance
        })
    }

    fn has_skip_at(&self, point: DVec3, normal: DVec3) -> bool {
        let bare = |brush: &Brush, side: &Side| is_skip(&side.texture) || !brush.drawn;
        // A hint or clip brush hides nothing, and a skip side hides only what it faces away from.
        let matters = |brush: &Brush, side: &Side| {
            let fill = brush.fills[0];
            (brush.drawn || fill != ContentsSet::of(Contents::EMPTY))
                && (side.plane.normal.dot(normal) > 0.0 || least_rank(fill) < 2)
        };
        self.sides_at(point, normal).any(|(brush, side)| bare(brush, side) && matters(brush, side))
    }

    /// Surfaces of a hull that no brush makes.
    fn false_space(&self, hull: usize) -> Vec<Finding> {
        let mismatches = self.hull(hull).mismatches(self.tolerance, |point| self.contents_near(point, hull));
        let finding = |mismatch: &crate::survey::Mismatch| {
            let finding = if mismatch.is_extra_solid() {
                Finding::error("invisible-wall", "the BSP is solid where no brush is")
            } else if mismatch.is_extra_space() {
                let inside = self
                    .brushes_near(mismatch.point, hull)
                    .filter(|(brush, _)| brush.fills[hull].has(Contents::SOLID));
                let line = inside.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(brush, _)| brush.line);
                Finding::error("missing-solid", format!("the BSP is open inside the brush at line {line}"))
            } else {
                let (ours, theirs) = (mismatch.lacking().name(), mismatch.other.names());
                Finding::error("wrong-contents", format!("the BSP is {ours} where the brushes are {theirs}"))
            };
            mismatch.place(finding.in_hull(hull))
        };
        mismatches.iter().map(finding).collect()
    }

    /// Brushes just inside whose surface a hull is reachable, and not what they make it.
    fn lost_brushes(&self, number: usize) -> Vec<Finding> {
        let hull = self.hull(number);
        let lost = |brush: &Brush, side: &Side| {
            let rank = least_rank(brush.fills[number]);
            let shift = -brush::deepest_corner(side.plane.normal, number) - self.offset;
            let mut points = polygon::samples(&side.polygon)
                .map(|sample| sample + shift - side.plane.normal * self.tolerance);
            let point = points.find(|&point| {
                let filled = |mix: ContentsSet| {
                    RANKS.iter().any(|&(contents, found)| found >= rank && mix.has(contents))
                };
                hull.cell_at(point).reached && !filled(hull.contents_near(point, self.tolerance))
            })?;
            let (kind, found) =
                (if rank == 2 { "missing-solid" } else { "wrong-contents" }, hull.cell_at(point).contents);
            let message = format!("the BSP is {} inside the brush at line {}", found.name(), brush.line);
            Some(Finding::error(kind, message).on_surface(point, side.plane.normal).in_hull(number))
        };
        let filling = self.part.brushes.par_iter().filter(|brush| least_rank(brush.fills[number]) > 0);
        filling.filter_map(|brush| brush.sides.iter().find_map(|side| lost(brush, side))).collect()
    }

    /// Faces that are on no brush, or do not look as their side does.
    fn false_faces(&self) -> Vec<Finding> {
        let fault = |face: usize| {
            let Facet { plane, polygon } = &self.survey.faces[face];
            let finding = polygon::samples(polygon).find_map(|point| {
                let fault = self
                    .face_fault(face, point)
                    .filter(|_| self.survey.is_exposed(self.model, point, plane.normal));
                Some(fault?.on_surface(point, plane.normal))
            });
            Some(
                finding
                    .filter(|_| polygon::width(polygon) > self.tolerance)?
                    .weighing(polygon::area(polygon)),
            )
        };
        self.survey.bsp.models[self.model].faces.range().into_par_iter().filter_map(fault).collect()
    }

    fn face_fault(&self, face: usize, point: DVec3) -> Option<Finding> {
        let bsp = self.survey.bsp;
        let sides: smallvec::SmallVec<[_; 8]> =
            self.sides_at(point, self.survey.faces[face].plane.normal).collect();
        let Some(&(first, first_side)) = sides
            .iter()
            .find(|(_, side)| side.plane.normal.dot(self.survey.faces[face].plane.normal) > 0.0)
            .or(sides.first())
        else {
            return Some(Finding::error("stray-face", "this face is on no brush"));
        };
        let (texinfo, texture) = (bsp.face_texinfo(&bsp.faces[face]), bsp.face_texture(&bsp.faces[face])?);
        let is_named = |side: &Side| {
            side.texture[..side.texture.len().min(game::MAX_TEXTURE_NAME)]
                .eq_ignore_ascii_case(&texture.name[..texture.name.len().min(game::MAX_TEXTURE_NAME)])
        };
        let Some((named, _)) = sides.iter().find(|(_, side)| is_named(side)) else {
            let wanted = String::from_utf8_lossy(&first_side.texture);
            let message = format!(
                "this face shows {} where the brush at line {} has {wanted}",
                texture.name, first.line
            );
            return Some(Finding::error("wrong-texture", message));
        };
        let projections =
            sides.iter().filter(|(_, side)| is_named(side)).flat_map(|(_, side)| side.projections(texture));
        let shifts = projections
            .map(|wanted| texels_apart(texinfo.texel(point), wanted.texel(point + self.offset), texture));
        let shift = shifts.fold(f64::INFINITY, f64::min);
        let message = || {
            format!(
                "{} lies {shift:.2} texels from where the brush at line {} puts it",
                texture.name, named.line
            )
        };
        (shift > TEXEL_TOLERANCE).then(|| Finding::error("texture-alignment", message()))
    }

    /// Sides of illusionary brushes that stand clear of all others and have no face. The rest are at
    /// changes of contents, where faces are sought without the source.
    fn lost_faces(&self) -> Vec<Finding> {
        let lost = |brush: &Brush, side: &Side| {
            let normal = side.plane.normal;
            let point =
                polygon::samples(&side.polygon).map(|sample| sample - self.offset).find(|&point| {
                    let alone = || self.brushes_near(point, 0).all(|(other, _)| std::ptr::eq(other, brush));
                    let faces = self.survey.faces_at(self.model, point, normal, self.tolerance);
                    !faces.iter().any(|&face| self.survey.is_drawn(self.model, face, point))
                        && self.survey.is_exposed(self.model, point, normal)
                        && alone()
                })?;
            let message = format!("no face is drawn for this side of the brush at line {}", brush.line);
            Some(Finding::error("missing-face", message).on_surface(point, normal))
        };
        let illusionary =
            self.part.brushes.par_iter().filter(|brush| brush.drawn && least_rank(brush.fills[0]) == 0);
        let sides = illusionary.flat_map_iter(|brush| brush.sides.iter().map(move |side| (brush, side)));
        let shown = sides
            .filter(|(_, side)| !is_skip(&side.texture) && polygon::width(&side.polygon) > self.tolerance);
        shown.filter_map(|(brush, side)| lost(brush, side)).collect()
    }
}

/// Where brushes overlap, the higher rank wins. Within a rank, compilers differ.
const RANKS: [(Contents, u8); 6] = [
    (Contents::EMPTY, 0),
    (Contents::WATER, 1),
    (Contents::SLIME, 1),
    (Contents::LAVA, 1),
    (Contents::SKY, 2),
    (Contents::SOLID, 2),
];

fn least_rank(mix: ContentsSet) -> u8 {
    RANKS.iter().find(|&&(contents, _)| mix.has(contents)).map_or(0, |&(_, rank)| rank)
}
