//! Links between entities that lead nowhere: targets, doors, relays, teleporters and keys.

use super::roster::{Member, Roster};
use crate::classes::{GameMode, spawnflags};
use crate::finding::Finding;
use crate::survey::boxes::Boxes;
use brushwork_common::game::{HEXEN_2, QUAKE, QUAKE_2};
use bstr::{BStr, ByteSlice};
use rustc_hash::{FxHashMap, FxHashSet};

/// A door's spawnflags.
const DONT_LINK: u32 = 4;
const GOLD_KEY: u32 = 8;
const SILVER_KEY: u32 = 16;

/// A secret door's spawnflag: a shot opens it, though it has a name.
const ALWAYS_SHOOT: u32 = 16;

/// A trigger's spawnflag: it acts only when it is fired.
const NO_TOUCH: u32 = 1;

/// Who has which name, and which names are called.
struct Links<'a> {
    roster: &'a Roster<'a>,
    /// For each name, whether something has it in each of [`GameMode::ALL`].
    named: FxHashMap<&'a BStr, [bool; 4]>,
    fired: FxHashSet<&'a BStr>,
    killed: FxHashSet<&'a BStr>,
}

pub(super) fn faults(roster: &Roster) -> Vec<Finding> {
    let links = Links::new(roster);
    let mut findings = vec![];
    for member in &roster.members {
        findings.extend(links.missing_targets(member));
        findings.extend(links.idle_trigger(member));
    }
    let teleporters = roster.of_class(roster.code.teleporter);
    findings.extend(teleporters.filter_map(|member| links.missing_destination(member)));
    if *roster.game == QUAKE {
        findings.extend(links.shut_doors());
        findings.extend(links.missing_keys("gold", GOLD_KEY, "item_key2"));
        findings.extend(links.missing_keys("silver", SILVER_KEY, "item_key1"));
    } else if *roster.game == QUAKE_2 {
        findings.extend(links.shut_teams());
    }
    findings
}

/// Mods add `target2`, `targetname3` and the like.
fn stem(key: &[u8]) -> &[u8] {
    key.trim_end_with(|letter| letter.is_ascii_digit())
}

fn names<'a>(member: &Member<'a>) -> impl Iterator<Item = &'a BStr> + use<'a> {
    let pairs = member.entity.pairs.iter();
    pairs.filter(|(key, name)| stem(key) == b"targetname" && !name.is_empty()).map(|(_, name)| name.as_bstr())
}

fn has_health(member: &Member) -> bool {
    member.entity.number("health").is_some_and(|health| health != 0.0)
}

fn listed(modes: &[GameMode]) -> String {
    modes.iter().map(|mode| mode.name()).collect::<Vec<_>>().join(" or ")
}

impl<'a> Links<'a> {
    fn new(roster: &'a Roster<'a>) -> Self {
        let mut links = Self {
            roster,
            named: FxHashMap::default(),
            fired: FxHashSet::default(),
            killed: FxHashSet::default(),
        };
        // This finds its two electrodes by their target, which names nothing.
        if roster.of_class("event_lightning").next().is_some() {
            links.named.insert("lightning".into(), [true; 4]);
        }
        for member in &roster.members {
            for name in names(member) {
                for (has, mode) in links.named.entry(name).or_default().iter_mut().zip(GameMode::ALL) {
                    *has |= member.spawns_in(mode);
                }
            }
            for (key, value) in &member.entity.pairs {
                // Half-Life's fires its keys, and an editor numbers those that repeat.
                if member.is("multi_manager") {
                    links.fired.extend(key.split_str("#").next().map(BStr::new));
                }
                match stem(key) {
                    b"killtarget" => _ = links.killed.insert(value.as_bstr()),
                    b"targetname" | b"classname" | b"message" => {}
                    // A mod may fire a name by any key of its own.
                    _ => _ = links.fired.insert(value.as_bstr()),
                }
            }
        }
        links
    }

    fn is_fired(&self, member: &Member) -> bool {
        names(member).any(|name| self.fired.contains(name))
    }

    fn is_killed(&self, member: &Member) -> bool {
        names(member).any(|name| self.killed.contains(name))
    }

    fn missing_targets(&self, member: &Member) -> Vec<Finding> {
        let mut findings = vec![];
        // These name a place in the next map, or are names themselves.
        if member.is("multi_manager") || (member.is("trigger_changelevel") && *self.roster.game == HEXEN_2) {
            return findings;
        }
        for (key, name) in &member.entity.pairs {
            let is_link = matches!(stem(key), b"target" | b"killtarget") && !name.is_empty();
            let is_destination = member.is(member.code.teleporter) && key == "target";
            if is_link && !is_destination && !self.named.contains_key(name.as_bstr()) {
                let class = member.entity.classname();
                let message = format!("this {class} has the {key} \"{name}\", but nothing has that name");
                findings.push(member.warning("missing-target", &format!("{key} {name}"), message));
            }
        }
        findings
    }

    /// Quake ends the game when a player walks into such a teleporter.
    fn missing_destination(&self, teleporter: &Member) -> Option<Finding> {
        let why = match teleporter.entity.get("target").filter(|name| !name.is_empty()) {
            None => "it has no target".into(),
            Some(name) => match self.named.get(name) {
                None => format!("nothing has the name \"{name}\""),
                Some(present) => {
                    let modes = GameMode::ALL.into_iter().zip(present);
                    let lacking = modes.filter(|&(mode, &present)| !present && teleporter.spawns_in(mode));
                    let modes: Vec<_> = lacking.map(|(mode, _)| mode).collect();
                    // One with a name is off until it is fired, which may never happen in those modes.
                    if modes.is_empty() || names(teleporter).next().is_some() {
                        return None;
                    }
                    format!("\"{name}\" is not there on {}", listed(&modes))
                }
            },
        };
        Some(teleporter.warning(
            "no-destination",
            "",
            format!("this {} has no destination: {why}", teleporter.entity.classname()),
        ))
    }

    /// A relay or other trigger that does nothing until it is fired, and never is.
    fn idle_trigger(&self, member: &Member) -> Option<Finding> {
        let is_named = names(member).next().is_some();
        let waits = match member.entity.classname().as_bytes() {
            b"trigger_relay" | b"trigger_counter" => true,
            b"trigger_key" | b"func_areaportal" => *self.roster.game == QUAKE_2,
            _ if *self.roster.game != QUAKE => false,
            b"trigger_once" | b"trigger_multiple" => {
                spawnflags(member.entity) & NO_TOUCH != 0 && !has_health(member)
            }
            // Some mods switch a teleporter on from the start by a spawnflag.
            b"trigger_teleport" => is_named && !self.roster.is_for_a_mod,
            _ => false,
        };
        if !waits || self.is_fired(member) {
            return None;
        }
        Some(never_fired(member))
    }

    /// Doors that wait to be fired, and never are. Those that touch each other open as one.
    fn shut_doors(&self) -> Vec<Finding> {
        // A door that is there to be removed is meant to stay shut.
        let has_a_use = |door: &Member| self.is_fired(door) || self.is_killed(door) || has_health(door);
        let is_named = |door: &&Member| names(door).next().is_some();
        let doors: Vec<_> =
            self.roster.of_class("func_door").filter_map(|door| Some((door, door.bounds?))).collect();
        let needs_key = |door: &Member| spawnflags(door.entity) & (GOLD_KEY | SILVER_KEY) != 0;
        let mut opens: Vec<bool> = doors.iter().map(|(door, _)| has_a_use(door) || needs_key(door)).collect();

        let links = |door: usize| spawnflags(doors[door].0.entity) & DONT_LINK == 0;
        let near = Boxes::new(doors.iter().map(|&(_, bounds)| bounds));
        let mut pending: Vec<usize> = (0..doors.len()).filter(|&door| opens[door] && links(door)).collect();
        while let Some(door) = pending.pop() {
            for other in near.touching(doors[door].1.grown(1.0)) {
                if !opens[other] && links(other) {
                    opens[other] = true;
                    pending.push(other);
                }
            }
        }

        let shut = doors.iter().zip(opens).filter(|(_, opens)| !opens).map(|((door, _), _)| *door);
        let secret = self.roster.of_class("func_door_secret");
        let secret = secret.filter(|door| spawnflags(door.entity) & ALWAYS_SHOOT == 0 && !has_a_use(door));
        shut.chain(secret).filter(is_named).map(never_fired).collect()
    }

    /// Quake II's doors that wait to be fired, and never are. Those of one `team` open as one.
    fn shut_teams(&self) -> Vec<Finding> {
        let doors = || self.roster.of_class("func_door").chain(self.roster.of_class("func_door_rotating"));
        let opens = |door: &&Member| {
            names(door).next().is_none() || self.is_fired(door) || self.is_killed(door) || has_health(door)
        };
        let open_teams: FxHashSet<_> =
            doors().filter(opens).filter_map(|door| door.entity.get("team")).collect();
        let follows = |door: &Member| door.entity.get("team").is_some_and(|team| open_teams.contains(team));
        doors().filter(|door| !opens(door) && !follows(door)).map(never_fired).collect()
    }

    fn missing_keys(&self, metal: &str, flag: u32, key_class: &'static str) -> Vec<Finding> {
        if self.roster.members.iter().any(may_give_keys) {
            return vec![];
        }
        let has_key = |skill: GameMode| self.roster.of_class(key_class).any(|key| key.spawns_in(skill));
        let keyless: Vec<_> = GameMode::SKILLS.into_iter().filter(|&skill| !has_key(skill)).collect();
        let mut findings = vec![];
        for door in self.roster.of_class("func_door") {
            let skills: Vec<_> = keyless.iter().copied().filter(|&skill| door.spawns_in(skill)).collect();
            let opens_otherwise = self.is_fired(door) || self.is_killed(door);
            if spawnflags(door.entity) & flag != 0 && !skills.is_empty() && !opens_otherwise {
                let when = if keyless.len() == GameMode::SKILLS.len() {
                    String::new()
                } else {
                    format!(" on {}", listed(&skills))
                };
                let message =
                    format!("this func_door needs the {metal} key, but the map has no {key_class}{when}");
                findings.push(door.warning("missing-key", metal, message));
            }
        }
        findings
    }
}

fn never_fired(member: &Member) -> Finding {
    let why = match names(member).next() {
        Some(name) => format!("nothing targets its name, \"{name}\""),
        None => "it has no targetname".into(),
    };
    member.warning("never-fired", "", format!("this {} is never fired: {why}", member.entity.classname()))
}

/// Mods hand out keys by classes of their own, and have monsters drop them.
fn may_give_keys(member: &Member) -> bool {
    let class = member.entity.classname();
    let by_class = ["key", "give", "items"].iter().any(|word| class.contains_str(word));
    (member.role.is_none() && by_class) || member.entity.pairs.iter().any(|(key, _)| key.starts_with(b"drop"))
}
