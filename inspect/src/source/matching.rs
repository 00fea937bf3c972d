//! Which of a BSP's entities and models each of the source's became.

use super::brush::SourceBrush;
use super::compare::Pair;
use super::layout::{Layout, Part};
use crate::finding::Finding;
use crate::survey::Survey;
use brushwork_common::Entity;
use brushwork_common::math::Bounds;
use glam::{DVec3, I64Vec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use std::hash::Hash;

/// How far from a finding its brush is sought.
const FARTHEST_BRUSH: f64 = 64.0;
/// A finding that is farther from every brush may be on a patch.
const ON_BRUSH: f64 = 0.5;

/// A source whose entities have been paired with a BSP's.
pub(crate) struct Matched<'a> {
    layout: &'a Layout,
    survey: &'a Survey<'a>,
    /// For each of the BSP's entities, its part.
    parts: Vec<Option<usize>>,
    /// For each model, its brushes.
    pairs: Vec<Option<Pair<'a>>>,
    /// The parts that have brushes and no model.
    unbuilt: Vec<&'a Part>,
}

/// What is compared to pair two entities.
struct Likeness {
    class: Vec<u8>,
    has_model: bool,
    place: Option<I64Vec3>,
}

impl Likeness {
    fn new(entity: &Entity, has_model: bool, place: Option<DVec3>) -> Self {
        let place = place.map(|place| place.round().as_i64vec3());
        Self { class: entity.classname().to_ascii_lowercase(), has_model, place }
    }
}

impl<'a> Matched<'a> {
    pub(super) fn new(layout: &'a Layout, survey: &'a Survey<'a>, tolerance: f64) -> Self {
        let model_of = |entity: &Entity| entity.model().filter(|&model| model < survey.models.len());
        let of_bsp = |entity: &Entity| match model_of(entity) {
            Some(model) => {
                let body = &survey.models[model];
                Likeness::new(entity, true, Some(body.origin + body.bounds.centre()))
            }
            None => Likeness::new(entity, false, entity.vector("origin")),
        };
        let of_source = |part: &Part| Likeness::new(&part.entity, part.has_model(), part.place());
        let built: Vec<_> = survey.entities.iter().map(of_bsp).collect();
        let written: Vec<_> = layout.parts.iter().map(of_source).collect();

        // Those that stand in the same place first, so that one entity more or less shifts no others.
        let mut parts = vec![None; built.len()];
        pair_in_order(&mut parts, &built, &written, |one| (&one.class, one.has_model, one.place));
        pair_in_order(&mut parts, &built, &written, |one| (&one.class, one.has_model));
        pair_in_order(&mut parts, &built, &written, |one| &one.class);

        let mut pairs: Vec<_> = survey.models.iter().map(|_| None).collect();
        pairs[0] = Some(Pair::new(survey, 0, &layout.parts[0], tolerance));
        let mut is_built = vec![false; written.len()];
        for (entity, &part) in survey.entities.iter().zip(&parts) {
            // An entity with a model key of its own borrows another's model.
            if let (Some(model), Some(part)) = (model_of(entity), part)
                && (written[part].has_model || layout.parts[part].entity.model().is_none())
            {
                pairs[model].get_or_insert_with(|| Pair::new(survey, model, &layout.parts[part], tolerance));
                is_built[part] = true;
            }
        }
        let unbuilt = (1..written.len()).filter(|&part| written[part].has_model && !is_built[part]);
        let unbuilt = unbuilt.map(|part| &layout.parts[part]).collect();
        Self { layout, survey, parts, pairs, unbuilt }
    }

    /// How much of the BSP the source fails to explain.
    pub(super) fn misfit(&self) -> usize {
        self.faults().len() + self.parts.iter().filter(|part| part.is_none()).count()
    }

    /// Where the BSP differs from the brushes.
    pub fn faults(&self) -> Vec<Finding> {
        let mut findings: Vec<_> = self.pairs.par_iter().flatten().flat_map_iter(Pair::faults).collect();
        findings.retain(|finding| !self.layout.props.explain(finding));
        findings.extend(self.layout.props.missing.iter().cloned());
        // Compilers may give a trigger a box in place of a model.
        for part in self.unbuilt.iter().filter(|part| !part.entity.classname().starts_with(b"trigger_")) {
            let class = part.entity.classname().to_string();
            let finding = Finding::error("missing-model", format!("this {class} has no model in the BSP"));
            findings
                .push(finding.about(class).at(part.place()).anchored(part.place()).at_line(part.entity.line));
        }
        for entity in self.survey.entities {
            if let Some(model) = entity.model().filter(|&model| matches!(self.pairs.get(model), Some(None))) {
                let (class, body) = (entity.classname().to_string(), &self.survey.models[model]);
                let finding =
                    Finding::error("extra-model", format!("the source lacks this {class}")).about(class);
                let finding = finding.at(body.bounds.centre()).anchored(body.origin + body.bounds.centre());
                findings.push(self.survey.place(model, finding));
            }
        }
        findings
    }

    fn pair(&self, model: usize) -> Option<&Pair<'a>> {
        self.pairs.get(model)?.as_ref()
    }

    /// The entities that joined the world, each with the box around its brushes.
    pub fn groups(&self) -> &'a [(Entity, Option<Bounds>)] {
        &self.layout.groups
    }

    /// The line of one of the BSP's entities, or 0 if the source lacks it.
    pub fn entity_line(&self, entity: usize) -> u32 {
        self.parts[entity].map_or(0, |part| self.layout.parts[part].entity.line)
    }

    /// From a model's space to that of its brushes.
    pub fn offset(&self, model: usize) -> DVec3 {
        self.pair(model).map_or(DVec3::ZERO, |pair| pair.offset)
    }

    /// The brushes of a model whose boxes touch a box in the model's space.
    pub fn brushes_in(&self, model: usize, bounds: Bounds) -> impl Iterator<Item = &'a SourceBrush> {
        self.pair(model).into_iter().flat_map(move |pair| pair.brushes_in(bounds))
    }

    /// The line of the brush whose surface in a hull is nearest to a point in a model's space.
    pub fn line_at(&self, model: usize, point: DVec3, hull: usize) -> Option<u32> {
        let size = self.survey.hull_box(hull);
        let reach = Bounds { min: point + size.min, max: point + size.max }.grown(FARTHEST_BRUSH);
        let distance = |brush: &SourceBrush| brush.clearance(point + self.offset(model), &size).abs();
        let brushes = self.brushes_in(model, reach).filter(|brush| brush.shapes(hull));
        let nearest = brushes.min_by(|a, b| distance(a).total_cmp(&distance(b)).then(b.line.cmp(&a.line)));
        let line = match nearest {
            Some(brush) if distance(brush) < ON_BRUSH => Some(brush.line),
            _ => self.line_of_patch(model, point).or(nearest.map(|brush| brush.line)),
        };
        line.filter(|&line| line > 0)
    }

    /// That of the smallest patch whose box holds a point.
    fn line_of_patch(&self, model: usize, point: DVec3) -> Option<u32> {
        let patches = self.pair(model)?.part.patches.iter();
        let around =
            patches.filter(|patch| patch.bounds.grown(ON_BRUSH).contains(point + self.offset(model)));
        around.min_by_key(|patch| patch.bounds.size().length() as u64).map(|patch| patch.line)
    }

    /// The line of the brush that gave a face, at a point in its model's space.
    pub fn line_of_face(&self, model: usize, face: usize, point: DVec3) -> Option<u32> {
        self.pair(model)?
            .line_of_face(face, point)
            .or_else(|| self.line_at(model, point, 0))
            .filter(|&line| line > 0)
    }

    /// The line of the brush at a finding's place, or else of the entity that has its model.
    pub fn line_of(&self, finding: &Finding) -> Option<u32> {
        let pair = self.pair(finding.model)?;
        let point = DVec3::from(finding.position?) - self.survey.models[finding.model].origin;
        let brush = self.line_at(finding.model, point, finding.hull.unwrap_or(0));
        if finding.model == 0 {
            brush
        } else {
            brush.or(Some(pair.part.entity.line).filter(|&line| line > 0))
        }
    }

    /// Whether the source asks for no face at a point on a model's surface.
    pub fn has_skip_at(&self, model: usize, point: DVec3, normal: DVec3) -> bool {
        self.pair(model).is_some_and(|pair| pair.has_skip_at(point, normal))
    }
}

/// Gives each built entity that has no partner the first free written one with the same key.
fn pair_in_order<'a, Key: Hash + Eq>(
    partners: &mut [Option<usize>],
    built: &'a [Likeness],
    written: &'a [Likeness],
    key: impl Fn(&'a Likeness) -> Key,
) {
    let mut is_free = vec![true; written.len()];
    for &partner in partners.iter().flatten() {
        is_free[partner] = false;
    }
    let mut queues = FxHashMap::<Key, VecDeque<usize>>::default();
    for (number, one) in written.iter().enumerate().filter(|&(number, _)| is_free[number]) {
        queues.entry(key(one)).or_default().push_back(number);
    }
    for (partner, one) in partners.iter_mut().zip(built).filter(|(partner, _)| partner.is_none()) {
        *partner = queues.get_mut(&key(one)).and_then(VecDeque::pop_front);
    }
}
