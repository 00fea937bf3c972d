//! From symptoms to what the mapper did.
//!
//! Edits of entities are known outright. Surfaces that only one build has are gathered into edits of
//! brushes, and faces with other textures into repaintings. Changed light goes to the nearest of these
//! that could have caused it. What is left has no cause in the source, and makes one entry for each kind.

mod cause;
mod groups;
mod motion;
mod repainting;
mod reshaping;
mod sliding;

use super::comparison::Comparison;
use super::symptom::{Clue, LightReach, Symptom};
use super::verdict::Entry;
use crate::finding;
use crate::survey::sight::Sight;
use cause::Cause;
use glam::DVec3;
use rayon::prelude::*;
use std::collections::BTreeMap;

/// This near to a change, light may have come round a corner or through water, where the PVS does not go.
const NEARBY: f64 = 384.0;

/// Changed light is held against at most this many causes.
const MOST_CAUSES_OF_LIGHT: usize = 1000;

/// Gathers symptoms into entries, and gives each symptom a line.
pub(super) fn explain(both: &Comparison, mut symptoms: Vec<&mut Symptom>) -> Vec<Entry> {
    let all: Vec<&Symptom> = symptoms.iter().map(|symptom| &**symptom).collect();
    let causes = causes(both, &all);
    let mut entries = vec![];
    for Cause { headline, symptoms: members, is_edit, .. } in causes {
        let mut evidence = vec![];
        for member in members {
            let finding = &mut symptoms[member].finding;
            if finding.line.is_none() {
                finding.line = if is_edit { headline.line } else { both.lines.under(finding) };
            }
            evidence.push(finding.clone());
        }
        entries.push(Entry { finding: headline, evidence: finding::folded(evidence) });
    }
    entries
}

fn causes(both: &Comparison, symptoms: &[&Symptom]) -> Vec<Cause> {
    let mut causes = vec![];
    let (mut edits, mut scraps, mut repaints, mut light) = (vec![], vec![], vec![], vec![]);
    let mut by_kind = BTreeMap::<_, Vec<_>>::new();
    for (number, symptom) in symptoms.iter().enumerate() {
        match &symptom.clue {
            Clue::Entity(edit) => {
                edits.push((causes.len(), edit));
                let eyes = edit.places.clone();
                causes.push(Cause {
                    headline: symptom.finding.clone(),
                    symptoms: vec![number],
                    eyes,
                    light: edit.light,
                    is_edit: true,
                });
            }
            Clue::Pixels => causes.push(Cause {
                light: LightReach::Everywhere,
                ..Cause::unexplained(both, symptoms, vec![number])
            }),
            Clue::Shape(scrap) => scraps.push((number, scrap)),
            Clue::Paint(repaint) => repaints.push((number, repaint)),
            Clue::Light => light.push(number),
            Clue::None => by_kind.entry(symptom.finding.kind).or_default().push(number),
        }
    }

    let mut reshapings = reshaping::gather(both, scraps);
    let repaints = reshaping::absorb(&mut reshapings, repaints);
    let mut of_brushes = vec![];
    for reshaping in reshapings {
        let entity = edits.iter().find(|(_, edit)| reshaping.follows_from(both, edit));
        let footprint = reshaping.footprint(both);
        let cause = reshaping.into_cause(both, symptoms);
        match entity {
            Some(&(entity, _)) => causes[entity].absorb(cause),
            None => of_brushes.push((cause, footprint)),
        }
    }
    of_brushes.extend(repainting::causes(both, symptoms, &repaints));
    causes.extend(sliding::merge(both, of_brushes));

    let unexplained_light = blame_for_light(both, symptoms, light, &mut causes);
    for members in by_kind.into_values().chain([unexplained_light]) {
        if !members.is_empty() {
            causes.push(Cause::unexplained(both, symptoms, members));
        }
    }
    causes
}

/// Gives each symptom of light to the nearest cause that reaches it. Returns those that none reaches.
fn blame_for_light(
    both: &Comparison,
    symptoms: &[&Symptom],
    light: Vec<usize>,
    causes: &mut [Cause],
) -> Vec<usize> {
    let suspects = (0..causes.len()).filter(|&cause| causes[cause].light != LightReach::Nowhere);
    let suspects: Vec<_> = suspects.take(MOST_CAUSES_OF_LIGHT).collect();
    if suspects.is_empty() || light.is_empty() {
        return light;
    }
    let sights = [both.new, both.reference].map(Sight::new);
    let leafs_at = |point: DVec3| [both.new, both.reference].map(|build| build.world().cell_at(point).leaf);
    let eyes = suspects.iter().flat_map(|&cause| causes[cause].eyes.iter().map(move |&eye| (cause, eye)));
    let mut eyes: Vec<_> = eyes.map(|(cause, eye)| (cause, eye, leafs_at(eye))).collect();
    eyes.retain(|&(cause, ..)| causes[cause].light == LightReach::InSight);
    let everywhere = suspects.iter().copied().find(|&cause| causes[cause].light == LightReach::Everywhere);

    let culprit = |&symptom: &usize| {
        let place = DVec3::from(symptoms[symptom].finding.seen_from?);
        let from = leafs_at(place);
        let in_reach = eyes.iter().filter(|(_, eye, to)| {
            eye.distance(place) < NEARBY
                || (0..sights.len()).any(|build| sights[build].sees(from[build], to[build]))
        });
        let nearest = in_reach.min_by(|a, b| a.1.distance(place).total_cmp(&b.1.distance(place)));
        nearest.map(|&(cause, ..)| cause).or(everywhere)
    };
    let culprits: Vec<_> = light.par_iter().map(culprit).collect();
    let mut unexplained = vec![];
    for (symptom, culprit) in light.into_iter().zip(culprits) {
        match culprit {
            Some(cause) => causes[cause].symptoms.push(symptom),
            None => unexplained.push(symptom),
        }
    }
    unexplained
}
