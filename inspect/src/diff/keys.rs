//! An entity's keys, less what only an editor or a compiler cares about.

use brushwork_common::Entity;
use brushwork_common::light_keys::is_lamp;
use std::borrow::Cow;
use std::collections::BTreeMap;

/// The game switches the styles from this one on, and compilers hand them out in the order of the source.
const FIRST_SWITCHED_STYLE: u8 = 32;

/// Numbers in values that differ by less than this are the same.
const SAME_NUMBER: f64 = 0.001;

/// The starts of keys that editors and compilers write for themselves, and that some compilers drop.
const EDITORS_KEYS: [&str; 4] = ["_tb_", "_q3map2_", "_generator", "mapversion"];

/// Keys that list files on the mapper's disk, whose folders some compilers drop.
const FILE_KEYS: [&str; 3] = ["wad", "_wad", "_external_map"];

/// Keys for which zero is the same as no value.
const ZERO_BY_DEFAULT: [&str; 5] = ["origin", "angle", "angles", "spawnflags", "style"];

/// The parts of the names of keys that hold text, in which `1` is not `1.0`.
const TEXT_KEYS: [&str; 3] = ["target", "message", "map"];

/// Keys in which a compiler writes the style that it gave to a switch.
pub(super) const SWITCH_KEYS: [&str; 2] = ["style", "switchshadstyle"];

/// Stands for a number that is the compiler's choice.
const ANY_NUMBER: &[u8] = b"*";

pub(super) type Keys<'a> = BTreeMap<&'a [u8], Cow<'a, [u8]>>;

/// The style that one of [`SWITCH_KEYS`] holds, if a compiler chose it.
pub(super) fn switched_style(entity: &Entity, key: &str) -> Option<u8> {
    let is_named = entity.get("targetname").is_some_and(|name| !name.is_empty());
    if key == "style" && !(is_lamp(entity) && is_named) {
        return None;
    }
    let style = entity.number(key)? as u8;
    if style >= FIRST_SWITCHED_STYLE { Some(style) } else { None }
}

/// The keys by which a player could tell an entity from another.
///
/// Some compilers copy a lamp's style to whatever targets it, where nothing reads it. But mods give
/// `style` meanings of their own, so it is kept on what is not a lamp if it is known to be the mapper's.
pub(super) fn meaningful(entity: &Entity, style_is_mappers: bool) -> Keys<'_> {
    let mut keys = Keys::new();
    for (key, value) in &entity.pairs {
        keys.insert(&key[..], Cow::Borrowed(&value[..]));
    }
    keys.retain(|key, value| {
        let is_editors = EDITORS_KEYS.iter().any(|start| key.starts_with(start.as_bytes()));
        let is_zero = || numbers(value).is_some_and(|numbers| numbers.iter().all(|&number| number == 0.0));
        let is_default =
            value.is_empty() || (ZERO_BY_DEFAULT.iter().any(|name| name.as_bytes() == *key) && is_zero());
        !is_editors && !is_default
    });
    for key in FILE_KEYS {
        if let Some(files) = keys.get_mut(key.as_bytes()) {
            *files = Cow::Owned(without_folders(files));
        }
    }
    let style = entity.number("style").unwrap_or(0.0);
    // An area portal's is its number.
    let style_is_mappers = style_is_mappers && entity.classname() != "func_areaportal";
    if !is_lamp(entity) && (!style_is_mappers || style >= FIRST_SWITCHED_STYLE.into()) {
        keys.remove(&b"style"[..]);
    }
    for key in SWITCH_KEYS {
        if switched_style(entity, key).is_some() {
            keys.insert(key.as_bytes(), Cow::Borrowed(ANY_NUMBER));
        }
    }
    if entity.model().is_some_and(|model| model > 0) {
        keys.insert(b"model", Cow::Borrowed(ANY_NUMBER));
    }
    keys
}

fn without_folders(files: &[u8]) -> Vec<u8> {
    let mut names = vec![];
    for file in files.split(|&letter| letter == b';') {
        let name = file.rsplit(|letter| b"/\\".contains(letter)).next().unwrap_or(file).trim_ascii();
        if !name.is_empty() {
            names.push(name);
        }
    }
    names.join(&b';')
}

/// The keys that only one has, or whose values differ, in alphabetical order.
pub(super) fn changed<'a>(ours: &Keys<'a>, theirs: &Keys<'a>) -> Vec<&'a [u8]> {
    let mut keys = vec![];
    for (&key, value) in ours {
        if !theirs.get(key).is_some_and(|other| same_value(key, value, other)) {
            keys.push(key);
        }
    }
    keys.extend(theirs.keys().filter(|key| !ours.contains_key(*key)));
    keys.sort_unstable();
    keys
}

fn same_value(key: &[u8], ours: &[u8], theirs: &[u8]) -> bool {
    if ours == theirs {
        return true;
    }
    let key = String::from_utf8_lossy(key);
    if TEXT_KEYS.iter().any(|part| key.contains(part)) && !key.starts_with('_') {
        return false;
    }
    let (Some(ours), Some(theirs)) = (numbers(ours), numbers(theirs)) else { return false };
    ours.len() == theirs.len() && ours.iter().zip(&theirs).all(|(a, b)| (a - b).abs() < SAME_NUMBER)
}

/// A value that is nothing but numbers.
fn numbers(value: &[u8]) -> Option<Vec<f64>> {
    str::from_utf8(value).ok()?.split_ascii_whitespace().map(|word| word.parse().ok()).collect()
}
