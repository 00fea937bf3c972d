//! Entities that were added, removed or changed.

use super::comparison::{Comparison, ModelPair};
use super::keys;
use super::pairing::Described;
use super::symptom::{Clue, EntityEdit, LightReach, Outcome, Symptom};
use crate::finding::Finding;
use brushwork_common::Entity;
use brushwork_common::light_keys::is_lamp;
use std::collections::{BTreeMap, BTreeSet};

/// The starts of the keys that make a lamp shine from somewhere else than its origin.
const FAR_LAMP_KEYS: [&str; 2] = ["_sun", "_surface"];

pub(super) fn compare(both: &Comparison) -> Outcome {
    let lamps =
        both.new.entities.iter().chain(both.reference.entities.iter()).filter(|entity| is_lamp(entity));
    let aimed_at: BTreeSet<&[u8]> = lamps.filter_map(|lamp| Some(&**lamp.get("target")?)).collect();
    let symptom = |finding: Finding, versions: &[&Described], models| {
        let places = versions.iter().filter_map(|version| version.place).collect();
        let light = versions.iter().map(|version| light_reach(version.entity, &aimed_at)).max();
        let edit = EntityEdit { models, places, light: light.unwrap_or(LightReach::Nowhere) };
        let place = versions[0].place;
        // Each has a subject of its own, so that two entities in one spot stay two findings.
        let subject = format!("{} {}", versions[0].entity.classname(), versions[0].number);
        Symptom { finding: finding.at(place).anchored(place).about(subject), clue: Clue::Entity(edit) }
    };

    let mut symptoms = vec![];
    for [ours, theirs] in &both.pairing.pairs {
        let changes: Vec<_> =
            keys::changed(&ours.keys, &theirs.keys).iter().map(|key| change(key, ours, theirs)).collect();
        if !changes.is_empty() {
            let message = format!("{}: {}", ours.entity.classname(), changes.join("; "));
            let finding =
                Finding::error("changed-entity", message).at_line(both.lines.of_entity(ours.number));
            let models = ours.model.zip(theirs.model).map(|(new, reference)| ModelPair { new, reference });
            symptoms.push(symptom(finding, &[ours, theirs], models));
        }
    }
    for ours in &both.pairing.added {
        let finding = Finding::error("added-entity", format!("this {} was added", ours.entity.classname()));
        symptoms.push(symptom(finding.at_line(both.lines.of_entity(ours.number)), &[ours], None));
    }
    let survivors =
        both.pairing.pairs.iter().map(|[ours, theirs]| (theirs.number, both.lines.of_entity(ours.number)));
    let survivors: BTreeMap<_, _> = survivors.filter(|&(_, line)| line > 0).collect();
    for theirs in &both.pairing.removed {
        symptoms.push(symptom(removal(theirs, &survivors), &[theirs], None));
    }
    Outcome { symptoms, ..Outcome::default() }
}

/// An entity that is gone has no line, so it gets that of the one that has taken its place in the file.
/// `survivors` has the present lines of the reference's other entities.
fn removal(gone: &Described, survivors: &BTreeMap<usize, u32>) -> Finding {
    let message = format!("this {} was removed", gone.entity.classname());
    let (whereabouts, line) = if let Some((_, &line)) = survivors.range(gone.number..).next() {
        (" from before the entity at this line", line)
    } else if let Some((_, &line)) = survivors.last_key_value() {
        (" from after the entity at this line", line)
    } else {
        ("", 0)
    };
    Finding::error("removed-entity", message + whereabouts).at_line(line)
}

fn change(key: &[u8], ours: &Described, theirs: &Described) -> String {
    let name = String::from_utf8_lossy(key);
    let value = |one: &Described| match one.entity.pairs.iter().rfind(|(other, _)| other == key) {
        Some((_, value)) => format!("\"{value}\""),
        None => "unset".into(),
    };
    format!("{name} was {}, is {}", value(theirs), value(ours))
}

fn light_reach(entity: &Entity, aimed_at: &BTreeSet<&[u8]>) -> LightReach {
    let is_far_key = |key: &[u8]| FAR_LAMP_KEYS.iter().any(|start| key.starts_with(start.as_bytes()));
    let is_aimed_at = entity.get("targetname").is_some_and(|name| aimed_at.contains(&**name));
    if entity.model() == Some(0) || is_aimed_at || entity.pairs.iter().any(|(key, _)| is_far_key(key)) {
        LightReach::Everywhere
    } else if is_lamp(entity) || entity.model().is_some() {
        LightReach::InSight
    } else {
        LightReach::Nowhere
    }
}
