//! Surfaces that only one build has, gathered into brushes that were moved, added, removed or reshaped.

use super::cause::{Cause, Footprint};
use super::groups::{Groups, MOST_COMPARED};
use super::motion::{self, Motion, rounded_normal};
use crate::diff::comparison::{Comparison, ModelPair, Which};
use crate::diff::symptom::{EntityEdit, Repaint, Scrap, ScrapRole, Symptom};
use crate::diff::textures::texture_name;
use crate::finding::{Finding, coordinates};
use crate::survey::boxes::Boxes;
use crate::survey::polygon;
use brushwork_common::game::Contents;
use brushwork_common::math::{self, Bounds};
use std::collections::BTreeMap;

/// Scraps this near to each other touch.
const TOUCHING: f64 = 1.0;

/// One brush may show on both sides of a wall or pillar as thick as this.
const THICKEST_WALL: f64 = 64.0;

/// A scrap, and the number of its symptom.
type Numbered<'s> = (usize, &'s Scrap);

/// The scraps of one edit.
pub(super) struct Reshaping<'s> {
    scraps: Vec<Numbered<'s>>,
    /// Those that tell most: of the smallest hull that has any, and faces only if no hull has.
    telling: Vec<&'s Scrap>,
    models: ModelPair,
    /// Around `telling`.
    bounds: Bounds,
    motion: Option<Motion>,
    /// The line of the edited brush.
    line: Option<u32>,
    /// Symptoms that follow from it.
    effects: Vec<usize>,
}

pub(super) fn gather<'s>(both: &Comparison, scraps: Vec<Numbered<'s>>) -> Vec<Reshaping<'s>> {
    let pick = |members: Vec<usize>| Reshaping::new(both, members.into_iter().map(|at| scraps[at]).collect());
    let reshapings = connected(both, &scraps).into_iter().map(pick).collect();
    let reshapings = merged(both, reshapings, |all, groups| pair_far_moves(both, all, groups));
    merged(both, reshapings, join_parts_of_brushes)
}

/// Groups the scraps that touch. A brush model is edited as a whole.
fn connected(both: &Comparison, scraps: &[Numbered]) -> Vec<Vec<usize>> {
    let scrap = |at: usize| scraps[at].1;
    let boxes: Vec<_> = scraps.iter().map(|(_, scrap)| scrap.bounds().grown(TOUCHING)).collect();
    let mut groups = Groups::new(scraps.len());
    groups.join_by_key(|at| Some(scrap(at).models.new).filter(|&model| model != 0));
    groups.join_touching(&boxes, |a, b| scrap(a).models == scrap(b).models && scrap(a).hull == scrap(b).hull);

    // A clip hull's surface lies a box away from its brush, and may run on to the next edit. So each of
    // its groups joins only one other: that of the smallest hull which the box most often touches.
    let tree = Boxes::new(boxes.iter().copied());
    for members in groups.clone().into_lists() {
        let mut votes = BTreeMap::<_, usize>::new();
        for &member in members.iter().filter(|&&member| scrap(member).hull > 0) {
            let reach = both.new.hull_box(scrap(member).hull);
            let swept = Bounds { min: boxes[member].min + reach.min, max: boxes[member].max + reach.max };
            for other in tree.touching(swept) {
                if scrap(other).hull < scrap(member).hull && scrap(other).models == scrap(member).models {
                    *votes.entry((scrap(other).hull, groups.root(other))).or_default() += 1;
                }
            }
        }
        if let Some((&(_, other), _)) =
            votes.iter().max_by_key(|&(&(hull, _), &count)| (std::cmp::Reverse(hull), count))
        {
            groups.join(members[0], other);
        }
    }
    groups.into_lists()
}

fn merged<'s>(
    both: &Comparison,
    all: Vec<Reshaping<'s>>,
    join: impl FnOnce(&[Reshaping], &mut Groups),
) -> Vec<Reshaping<'s>> {
    if all.len() > MOST_COMPARED {
        return all;
    }
    let mut groups = Groups::new(all.len());
    join(&all, &mut groups);
    let union = |members: Vec<usize>| members.iter().flat_map(|&at| &all[at].scraps).copied().collect();
    groups.into_lists().into_iter().map(|members| Reshaping::new(both, union(members))).collect()
}

/// A brush that has moved clear of its old place seems to be one removed and one added.
fn pair_far_moves(both: &Comparison, all: &[Reshaping], groups: &mut Groups) {
    let stands_only_in =
        |at: usize, build: Which| all[at].stands_in(build) && !all[at].stands_in(build.other());
    let mut removed: Vec<_> = (0..all.len()).filter(|&at| stands_only_in(at, Which::Reference)).collect();
    for added in (0..all.len()).filter(|&at| stands_only_in(at, Which::New)) {
        let new = &all[added];
        let distance = |&at: &usize| {
            let old = &all[at];
            let is_alike = (new.models, new.telling[0].hull) == (old.models, old.telling[0].hull)
                && new.texture(both, Which::New) == old.texture(both, Which::Reference);
            if !is_alike {
                return None;
            }
            let motion = motion::of(both, &[&new.telling[..], &old.telling].concat())?;
            if motion.is_whole { Some(motion.shift.length() as u64) } else { None }
        };
        let fits = removed.iter().enumerate().filter_map(|(place, at)| Some((distance(at)?, place)));
        if let Some((_, place)) = fits.min() {
            groups.join(added, removed.remove(place));
        }
    }
}

fn join_parts_of_brushes(all: &[Reshaping], groups: &mut Groups) {
    groups.join_by_key(|at| all[at].line);
    for (at, one) in all.iter().enumerate() {
        for (before, other) in all[..at].iter().enumerate() {
            if one.models == other.models && one.seems_part_of(other) {
                groups.join(at, before);
            }
        }
    }
}

/// A moved brush takes its texture along, and covers or bares its neighbours'. Gives the repaints that
/// lie within an edit to it, and returns the rest.
pub(super) fn absorb<'s>(
    all: &mut [Reshaping],
    repaints: Vec<(usize, &'s Repaint)>,
) -> Vec<(usize, &'s Repaint)> {
    let tree = Boxes::new(all.iter().map(|one| one.bounds.grown(TOUCHING)));
    let of_models: BTreeMap<_, _> = all.iter().enumerate().map(|(at, one)| (one.models.new, at)).collect();
    let mut rest = vec![];
    for (symptom, repaint) in repaints {
        let owner = match repaint.model {
            0 => tree.touching(Bounds::of([repaint.point])).filter(|&at| all[at].is_visible_in_world()).min(),
            model => of_models.get(&model).copied(),
        };
        match owner {
            Some(at) => all[at].effects.push(symptom),
            None => rest.push((symptom, repaint)),
        }
    }
    rest
}

impl<'s> Reshaping<'s> {
    fn new(both: &Comparison, scraps: Vec<Numbered<'s>>) -> Self {
        let rank = |scrap: &Scrap| (scrap.hull, scrap.role == ScrapRole::Face);
        let best = scraps.iter().map(|(_, scrap)| rank(scrap)).min();
        let telling: Vec<_> =
            scraps.iter().map(|&(_, scrap)| scrap).filter(|scrap| Some(rank(scrap)) == best).collect();
        let bounds = telling.iter().fold(Bounds::EMPTY, |bounds, scrap| bounds.union(&scrap.bounds()));
        let motion = motion::of(both, &telling);
        let mut reshaping =
            Self { models: telling[0].models, scraps, telling, bounds, motion, line: None, effects: vec![] };
        reshaping.line = most_common_line(both, reshaping.own_sides(Which::New));
        if !reshaping.motion_fits_source(both) {
            reshaping.motion = None;
        }
        reshaping
    }

    /// A long brush that has slid a little looks like a short one that has gone from its one end to the
    /// other. The source tells them apart, since all of the brush must have been there before.
    fn motion_fits_source(&self, both: &Comparison) -> bool {
        let Some(Motion { shift, is_whole: true, .. }) = self.motion else { return true };
        let Scrap { hull, behind: Some(behind), .. } = *self.telling[0] else { return true };
        let Some(brush) = self.line.and_then(|line| both.lines.brush(self.models.new, line, self.bounds))
        else {
            return true;
        };
        let (before, back) =
            (both.hull(Which::Reference, self.models, hull), shift + both.lines.offset(self.models.new));
        let middles = brush.sides.iter().map(|side| math::centre(&side.polygon) - back);
        let mut found = middles.map(|middle| before.contents_near(middle, TOUCHING));
        behind != Contents::SOLID || found.all(|contents| contents.has(behind) || contents.has(Contents::SKY))
    }

    pub fn footprint(&self, both: &Comparison) -> Footprint {
        let texture = |build| if self.stands_in(build) { Some(self.texture(both, build)) } else { None };
        Footprint {
            model: self.models.new,
            bounds: self.bounds,
            line: self.line,
            gained: texture(Which::New),
            lost: texture(Which::Reference),
            is_added_or_moved: self.stands_in(Which::New),
            has_moved: self.motion.is_some(),
        }
    }

    fn is_visible_in_world(&self) -> bool {
        self.models.new == 0 && self.telling[0].hull == 0
    }

    /// The scraps in one build that are surely sides of the edited brush, and not of its neighbours.
    fn own_sides(&self, build: Which) -> impl Iterator<Item = &'s Scrap> {
        let moved = self.motion.iter().flat_map(|motion| &motion.moved).map(|&normal| rounded_normal(normal));
        let moved: Vec<_> = moved.collect();
        self.telling.iter().copied().filter(move |scrap| {
            scrap.build == build
                && match scrap.role {
                    ScrapRole::Standing | ScrapRole::Face => true,
                    ScrapRole::Withdrawn => moved.contains(&rounded_normal(scrap.plane.normal)),
                    ScrapRole::Uncovered => false,
                }
        })
    }

    fn stands_in(&self, build: Which) -> bool {
        self.own_sides(build).next().is_some()
    }

    fn largest_side(&self, build: Which) -> Option<&'s Scrap> {
        self.own_sides(build).max_by(|a, b| a.area().total_cmp(&b.area()))
    }

    /// The texture on the largest side that has a face.
    fn texture(&self, both: &Comparison, build: Which) -> String {
        if self.telling[0].hull > 0 {
            return "clip".into();
        }
        let (survey, model) = both.in_build(build, self.models);
        let mut areas = BTreeMap::<_, f64>::new();
        for side in self.own_sides(build) {
            if let Some(&face) =
                survey.faces_at(model, side.middle(), side.plane.normal, both.options.distance).first()
            {
                *areas.entry(texture_name(survey, face)).or_default() += side.area();
            }
        }
        areas.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map_or("skip".into(), |(name, _)| name)
    }

    /// Whether two edits look like one brush that shows in two places.
    fn seems_part_of(&self, other: &Self) -> bool {
        let share_a_plane = [Which::New, Which::Reference].into_iter().any(|build| {
            let (Some(ours), true) = (self.largest_side(build), other.stands_in(build)) else { return false };
            other.own_sides(build).any(|theirs| {
                rounded_normal(ours.plane.normal) == rounded_normal(theirs.plane.normal)
                    && ours.plane.height(theirs.middle()).abs() < TOUCHING
            })
        });
        let is_near = self.bounds.grown(THICKEST_WALL).touches(&other.bounds);
        let (Some(ours), Some(theirs)) = (&self.motion, &other.motion) else {
            return share_a_plane && is_near;
        };
        if !ours.shift.abs_diff_eq(theirs.shift, TOUCHING) {
            return false;
        }
        // The front and the back of a brush lie in line, however long it is.
        let way = ours.shift.normalize();
        let in_line = way * way.dot(other.bounds.centre() - self.bounds.centre());
        let beside = Bounds { min: self.bounds.min + in_line, max: self.bounds.max + in_line };
        let are_opposite = ours.moved.iter().any(|a| theirs.moved.iter().any(|b| a.dot(*b) < 0.0));
        let are_ends = !ours.is_whole && !theirs.is_whole && are_opposite && beside.touches(&other.bounds);
        is_near || are_ends || (share_a_plane && !ours.is_whole)
    }

    /// Whether it is only an effect of an edit to an entity: of the brush entity that it is the model of,
    /// or of the only entity in a closet, without which the compiler fills that.
    pub fn follows_from(&self, both: &Comparison, edit: &EntityEdit) -> bool {
        if self.models.new != 0 {
            return edit.models == Some(self.models);
        }
        let hull = self.telling[0].hull;
        let is_filling = !self.stands_in(Which::New) && !self.stands_in(Which::Reference);
        let is_filled_once = |&place| {
            let [now, before] =
                [both.new, both.reference].map(|build| build.models[0].hulls[hull].cell_at(place).reached);
            now != before && self.bounds.grown(TOUCHING).contains(place)
        };
        is_filling && edit.places.iter().any(is_filled_once)
    }

    pub fn into_cause(self, both: &Comparison, all: &[&Symptom]) -> Cause {
        let mut symptoms: Vec<_> = self.scraps.iter().map(|&(symptom, _)| symptom).collect();
        symptoms.extend(&self.effects);
        let headline = self.headline(both).unwrap_or_else(|| {
            // The symptoms of the smallest hull say it best.
            let telling = self.scraps.iter().filter(|(_, scrap)| scrap.hull == self.telling[0].hull);
            let mut worst =
                Cause::unexplained(both, all, telling.map(|&(symptom, _)| symptom).collect()).headline;
            worst.count = 1;
            worst
        });
        Cause::on_surfaces(headline, all, symptoms)
    }

    /// What was done, unless the scraps do not tell.
    fn headline(&self, both: &Comparison) -> Option<Finding> {
        let (new, old) = (self.largest_side(Which::New), self.largest_side(Which::Reference));
        let side = new.or(old)?;
        let texture = self.texture(both, side.build);
        let (kind, mut message) = match (&self.motion, new, old) {
            (Some(motion), ..) => {
                let what = if motion.is_whole { "brush" } else { "surface" };
                ("moved-brush", format!("a {what} of {texture} moved by {}", coordinates(motion.shift)))
            }
            // A face alone may have been turned to skip. Other contents are in the same shape.
            _ if side.role == ScrapRole::Face
                || (new.is_some() && old.is_some_and(|old| old.behind != side.behind)) =>
            {
                return None;
            }
            (None, Some(_), Some(_)) => {
                ("changed-brush", format!("a brush of {texture} has another shape or place"))
            }
            (None, Some(_), None) => ("added-brush", format!("a piece of {texture} was added")),
            (None, None, _) => ("removed-brush", format!("a piece of {texture} was removed")),
        };
        let owner = both.new.entities.iter().find(|entity| entity.model() == Some(self.models.new));
        if let Some(owner) = owner.filter(|_| self.models.new != 0) {
            message = format!("{}: {message}", owner.classname());
        }
        let mut finding = Finding::error(kind, message).on_surface(side.middle(), side.plane.normal);
        if side.hull > 0 {
            finding = finding.in_hull(side.hull);
        }
        finding = both.new.place(self.models.new, finding);
        finding.line = self.line;
        if finding.line.is_none() {
            let bared = self.telling.iter().copied().filter(|scrap| scrap.build == Which::New);
            finding.line = most_common_line(both, bared).or_else(|| both.lines.under(&finding));
            if finding.line.is_some() {
                finding.message += ", next to the brush at this line";
            }
        }
        Some(finding)
    }
}

/// The brush that has the most area of some scraps of the new build.
fn most_common_line<'s>(both: &Comparison, scraps: impl Iterator<Item = &'s Scrap>) -> Option<u32> {
    let mut areas = BTreeMap::<u32, f64>::new();
    for scrap in scraps {
        for part in &scrap.parts {
            for line in
                both.lines.brushes_on(scrap.models.new, scrap.hull, math::centre(part), scrap.plane.normal)
            {
                *areas.entry(line).or_default() += polygon::area(part);
            }
        }
    }
    areas.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map(|(line, _)| line)
}
