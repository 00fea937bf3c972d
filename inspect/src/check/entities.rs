//! Entities that an engine cannot read, and those from which the void can be reached.

use super::roster::{Member, Roster};
use crate::finding::Finding;
use crate::limits::{closes_entity, has_quote};
use crate::survey::Survey;
use brushwork_common::game::{QUAKE, QUAKE_2};

pub(super) fn faults(survey: &Survey, roster: &Roster) -> Vec<Finding> {
    let mut findings = vec![];
    let of_lump = |what: &str| Finding::error("entity-text", what).about(what);
    // Quake II's servers copy the lump into a buffer of zeros.
    if !survey.bsp.entities.contains(&0) && *survey.level.game != QUAKE_2 {
        findings.push(of_lump("the entity lump does not end in a NUL"));
    }
    if roster.members.first().is_none_or(|first| !first.is("worldspawn")) {
        findings.push(of_lump("the first entity is not worldspawn"));
    }
    let has_start = roster.members.iter().any(Member::is_start);
    if !has_start && !survey.is_item_model {
        findings.push(Finding::warning("no-start", "the map has no player start"));
    }
    findings.extend(leak(survey, roster));
    findings.extend(roster.members.iter().filter_map(|member| text(survey, member)));
    findings
}

/// The void is open in every hull once it is in hull 0, so only the first is named.
fn leak(survey: &Survey, roster: &Roster) -> Option<Finding> {
    let leaks = survey.models[0].leaks.iter().enumerate();
    let (hull, entity) = leaks.filter_map(|(hull, &entity)| Some((hull, entity?))).next()?;
    if hull > 0 && !survey.has_clip_hulls() {
        return None;
    }
    let member = &roster.members[entity];
    let message = format!("the void can be reached from this {}", member.entity.classname());
    // Which entity is named depends on their order, but it is the same leak.
    Some(member.error("not-sealed", "", message).about("").anchored(None).in_hull(hull))
}

fn text(survey: &Survey, member: &Member) -> Option<Finding> {
    let (entity, class) = (member.entity, member.entity.classname());
    for (key, value) in &entity.pairs {
        let message = if closes_entity(key, value) {
            format!("no engine can read the {key} of this {class}: it starts with }}")
        } else if has_quote(key, value) {
            let who = if *survey.level.game == QUAKE { "only DarkPlaces and FTE" } else { "few engines" };
            format!("{who} can read the {key} of this {class}: it holds a quote")
        } else {
            continue;
        };
        return Some(member.error("entity-text", &key.to_string(), message));
    }
    if let Some(model) = entity.model().filter(|&model| model >= survey.models.len()) {
        let message = format!("this {class} has model *{model}, which the map lacks");
        return Some(member.error("entity-text", "model", message));
    }
    if class.is_empty() {
        return Some(member.warning("entity-text", "classname", "an entity has no classname".into()));
    }
    None
}
