//! Entities that an engine cannot read, or that cannot move.

use crate::Finding;
use crate::survey::Survey;
use crate::survey::hull::ContentsSet;
use brushwork_common::Entity;
use brushwork_common::game::Contents;
use glam::DVec3;

/// Quake's monsters that move in hull 2.
const LARGE_MONSTERS: [&str; 6] = [
    "monster_demon1",
    "monster_dog",
    "monster_ogre",
    "monster_ogre_marksman",
    "monster_shalrath",
    "monster_shambler",
];

/// Quake's monsters that never move, and may be set into a wall.
const FIXED_MONSTERS: [&str; 2] = ["monster_boss", "monster_oldone"];

pub(super) fn faults(survey: &Survey) -> Vec<Finding> {
    let entities = &survey.entities;
    let mut findings = vec![];
    if !survey.bsp.entities.contains(&0) {
        findings.push(Finding::error("entity-text", "the entity lump does not end in a NUL"));
    }
    if entities.first().is_none_or(|first| first.classname() != "worldspawn") {
        findings.push(Finding::error("entity-text", "the first entity is not worldspawn"));
    }
    if !entities.iter().any(|entity| entity.classname().starts_with(b"info_player_")) {
        findings.push(Finding::warning("no-start", "the map has no player start"));
    }
    // The void is open in every hull once it is in hull 0.
    if let Some((hull, &Some(entity))) =
        survey.models[0].leaks.iter().enumerate().find(|leak| leak.1.is_some())
        && (hull == 0 || !survey.bsp.clipnodes.is_empty())
    {
        let message = format!("the void can be reached from this {}", entities[entity].classname());
        findings
            .push(Finding::error("not-sealed", message).at(entities[entity].vector("origin")).in_hull(hull));
    }
    for entity in entities {
        let faults = [text(survey, entity), stuck(survey, entity)];
        findings.extend(faults.into_iter().flatten().map(|fault| {
            let origin = entity.vector("origin");
            fault.at(origin).about(entity.classname().to_string()).anchored(origin)
        }));
    }
    findings
}

fn text(survey: &Survey, entity: &Entity) -> Option<Finding> {
    let class = entity.classname();
    let unreadable = entity.pairs.iter().find(|(_, value)| value.starts_with(b"}") || value.contains(&b'"'));
    if let Some((key, _)) = unreadable {
        let message =
            format!("engines cannot read the {key} of this {class}: it starts with }} or holds a quote");
        Some(Finding::error("entity-text", message))
    } else if let Some(model) = entity.model().filter(|&model| model >= survey.models.len()) {
        Some(Finding::error("entity-text", format!("this {class} has model *{model}, which the map lacks")))
    } else {
        class.is_empty().then(|| Finding::warning("entity-text", "an entity has no classname"))
    }
}

fn stuck(survey: &Survey, entity: &Entity) -> Option<Finding> {
    let (class, origin) = (entity.classname(), entity.vector("origin").filter(|_| entity.model().is_none())?);
    let is = |prefix: &str| class.starts_with(prefix.as_bytes());
    let among = |classes: &[&str]| classes.iter().any(|listed| class == listed);
    let crucified = class == "monster_zombie" && entity.number("spawnflags").unwrap_or(0.0) as u32 & 1 != 0;
    // The game lifts each by this much before it lets go.
    let (hull, lift) = match () {
        () if is("info_player_") => (1, 1.0),
        () if is("info_teleport_destination") => (1, 27.0),
        () if among(&FIXED_MONSTERS) || crucified => return None,
        () if is("monster_") => (if among(&LARGE_MONSTERS) { 2 } else { 1 }, 1.0),
        () if is("item_") || is("weapon_") => (0, 6.0),
        () if is("info_intermission") => (0, 0.0),
        () => return None,
    };
    let near = survey.models[0].hulls[hull].contents_near(origin + DVec3::Z * lift, 0.01);
    let finding = if is("info_player_") || is("monster_") { Finding::error } else { Finding::warning };
    let message = || format!("this {class} is stuck in solid");
    (near == ContentsSet::of(Contents::SOLID)).then(|| finding("stuck-entity", message()).in_hull(hull))
}
