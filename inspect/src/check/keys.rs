//! Classes, keys and values, held against those that we know and against a mod's own definitions.

use super::roster::{Member, Roster};
use super::spelling::{self, Speller};
use crate::classes::{GameCode, Role};
use crate::fgd::{ClassKeys, ClassKind, Fgd, KeyDefinition, ValueKind};
use crate::finding::Finding;
use brushwork_common::Entity;
use brushwork_common::light_keys::is_lamp;
use bstr::{BStr, ByteSlice};
use rustc_hash::FxHashMap;

pub(super) fn faults(roster: &Roster, fgd: Option<&Fgd>) -> Vec<Finding> {
    let mut speller = Speller::new(roster);
    let (mut findings, mut classes) = (vec![], FxHashMap::default());
    // The keys of Half-Life's multi_manager are the names that it fires.
    for member in roster.members.iter().filter(|member| !member.is("multi_manager")) {
        let (class, kind) = (member.entity.classname(), kind_of(member));
        let keys =
            fgd.and_then(|fgd| classes.entry((class, kind)).or_insert_with(|| keys_of(fgd, member)).as_ref());
        if let (Some(fgd), None) = (fgd, keys) {
            findings.extend(undefined_class(fgd, member));
        }
        findings.extend(key_faults(member, keys, &mut speller));
    }
    for group in &roster.groups {
        findings.extend(key_faults(group, None, &mut speller));
    }
    findings
}

fn kind_of(member: &Member) -> ClassKind {
    if member.bounds.is_some() || member.is("worldspawn") { ClassKind::Solid } else { ClassKind::Point }
}

fn other_kind(member: &Member) -> ClassKind {
    if kind_of(member) == ClassKind::Solid { ClassKind::Point } else { ClassKind::Solid }
}

/// An entity without brushes may borrow a model, or have a box in place of one. A relay needs neither.
fn keys_of(fgd: &Fgd, member: &Member) -> Option<ClassKeys> {
    let class = member.entity.classname();
    let may_be_either = member.is("trigger_relay")
        || member.is("trigger_counter")
        || (member.bounds.is_none() && ["model", "maxs"].iter().any(|key| member.entity.get(key).is_some()));
    let own = fgd.keys(class, kind_of(member));
    if own.is_none() && may_be_either { fgd.keys(class, other_kind(member)) } else { own }
}

fn undefined_class(fgd: &Fgd, member: &Member) -> Option<Finding> {
    let class = member.entity.classname();
    if class.is_empty() || member.is("worldspawn") || member.role == Some(Role::Removed) {
        return None;
    }
    let message = if fgd.keys(class, other_kind(member)).is_none() {
        format!("the FGD has no class {class}")
    } else if kind_of(member) == ClassKind::Solid {
        format!("this {class} has brushes, but the FGD makes it a point entity")
    } else {
        format!("this {class} has no brushes, but the FGD makes it a brush entity")
    };
    Some(member.warning("unknown-class", "", message))
}

fn key_faults<'a>(member: &Member<'a>, keys: Option<&ClassKeys>, speller: &mut Speller<'a>) -> Vec<Finding> {
    let (class, mut findings) = (member.entity.classname(), vec![]);
    for (key, value) in &member.entity.pairs {
        let mut warn = |kind, message| findings.push(member.warning(kind, &key.to_string(), message));
        if let Some(definition) = keys.and_then(|keys| keys.by_name.get(key)) {
            if let Some(why) = value_fault(member, definition, value.as_bstr()) {
                warn("bad-value", format!("this {class} has the {key} \"{value}\", but {why}"));
            }
        } else if let Some(meant) = speller.meant(key.as_bstr(), member.is("worldspawn")) {
            warn("misspelt-key", format!("this {class} has the key \"{key}\"; did you mean \"{meant}\"?"));
        } else if keys.is_some_and(|keys| keys.complete)
            && !spelling::is_for_a_tool(member, key.as_bstr())
            && !says_nothing(member.code, key, value)
        {
            warn(
                "unknown-key",
                format!("this {class} has the key \"{key}\", which the FGD does not give it"),
            );
        }
    }
    findings
}

/// To the game, an empty value or 0 is the same as no key. The flags of the skills are the engine's.
fn says_nothing(code: &GameCode, key: &[u8], value: &[u8]) -> bool {
    value.is_empty() || number(value) == Some(0.0) || (key == b"spawnflags" && own_flags(code, value) == 0)
}

fn own_flags(code: &GameCode, value: &[u8]) -> u32 {
    Entity::numbers_in(value).next().unwrap_or(0.0) as u32 & !code.filter_flags()
}

fn number(text: &[u8]) -> Option<f64> {
    text.trim_ascii().to_str().ok()?.parse().ok().filter(|number: &f64| number.is_finite())
}

fn value_fault(member: &Member, definition: &KeyDefinition, value: &BStr) -> Option<String> {
    let KeyDefinition { name, kind, choices } = definition;
    // light numbers the style of whatever can be switched.
    let is_switched = name == "style" && is_lamp(member.entity) && member.entity.get("targetname").is_some();
    if says_nothing(member.code, name, value) || is_switched {
        return None;
    }
    let is_numbers =
        value.split(u8::is_ascii_whitespace).all(|word| word.is_empty() || number(word).is_some());
    let is_choice = |choice: &[u8]| {
        choice == value.as_bytes() || (number(choice).is_some() && number(choice) == number(value))
    };
    match kind {
        ValueKind::Numbers | ValueKind::Flags if !is_numbers => Some("the FGD asks for a number".into()),
        // A list of one only offers a special value, such as a wait of -1.
        ValueKind::Choice if choices.len() > 1 && !choices.iter().any(|choice| is_choice(choice)) => {
            Some(format!("the FGD offers only {}", bstr::join(", ", choices).as_bstr()))
        }
        ValueKind::Flags => {
            let defined = choices.iter().fold(0, |all, flag| all | own_flags(member.code, flag));
            let undefined = own_flags(member.code, value) & !defined;
            let bits = (0..u32::BITS).map(|bit| 1 << bit).filter(|flag| undefined & flag != 0);
            let flags: Vec<String> = bits.map(|flag: u32| flag.to_string()).collect();
            if flags.is_empty() { None } else { Some(format!("the FGD has no flag {}", flags.join(" or "))) }
        }
        _ => None,
    }
}
