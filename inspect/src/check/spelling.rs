//! Keys that nothing reads, and that are one slip away from one that something does.

use super::roster::{Member, Roster};
use brushwork_common::game::{HALF_LIFE, QUAKE_2};
use brushwork_common::light_keys::{KeyScope, LightKey, is_lamp};
use bstr::{BStr, ByteSlice};
use rustc_hash::FxHashMap;

/// The keys that Quake's game code reads from a map.
const GAME_KEYS: &str = "angle angles classname count delay dmg health height killtarget lip mangle map message \
    model noise origin sounds spawnflags speed style t_length t_width target targetname wait worldtype";

/// The keys that engines read, most of them with or without a first `_`.
const ENGINE_KEYS: &str =
    "alpha scale fog sky skyname qlsky skyfog skyroom wateralpha slimealpha lavaalpha telealpha";

/// The keys that qbsp and vis read.
const COMPILER_KEYS: &str = "wad _wad _chop _chop_order _external_map _external_map_angle _external_map_angles \
    _external_map_classname _external_map_scale _hulls _litwater _mirrorinside _noambient _noclipfaces _nofill \
    _omitbrushes _splitturb _super_detail _lightgrid_hint";

/// Other fields of the game's and keys of well-known tools and mods, which lie near one of ours.
const OTHER_KEYS: &str = "mapversion mins maxs items state weight width frame skin mode modelindex v_angle ";

const WORLD_SCOPES: [KeyScope; 3] = [KeyScope::World, KeyScope::Flags, KeyScope::Game];
const OTHER_SCOPES: [KeyScope; 3] = [KeyScope::Light, KeyScope::Model, KeyScope::Brushes];

/// Among shorter keys, one slip makes another word.
const SHORTEST_GUESS: usize = 4;

/// In a mod's map, a shorter key with another letter or ending is likelier to be the mod's own.
const SHORTEST_GUESS_IN_A_MOD: usize = 7;

pub(super) struct Speller<'a> {
    known: Vec<KnownKey>,
    is_for_a_mod: bool,
    /// By the key, and whether worldspawn has it.
    guesses: FxHashMap<(&'a BStr, bool), Option<&'static str>>,
}

struct KnownKey {
    name: &'static str,
    /// Whether its first `_` is optional.
    is_loose: bool,
    is_for_the_world: bool,
}

impl<'a> Speller<'a> {
    pub fn new(roster: &Roster) -> Self {
        let mut known = vec![];
        for name in [GAME_KEYS, COMPILER_KEYS, roster.code.keys].into_iter().flat_map(str::split_whitespace) {
            known.push(KnownKey { name, is_loose: false, is_for_the_world: false });
        }
        for name in ENGINE_KEYS.split_whitespace().chain(light_keys(&OTHER_SCOPES)) {
            known.push(KnownKey { name, is_loose: true, is_for_the_world: false });
        }
        for name in light_keys(&WORLD_SCOPES) {
            known.push(KnownKey { name, is_loose: true, is_for_the_world: true });
        }
        // Each of these games has keys of its first compilers.
        let own_scopes: &[KeyScope] = match roster.game {
            game if *game == HALF_LIFE => &[KeyScope::Valve],
            game if *game == QUAKE_2 => &[KeyScope::Arghrad],
            _ => &[],
        };
        for name in light_keys(own_scopes) {
            known.push(KnownKey { name, is_loose: true, is_for_the_world: false });
        }
        Self { known, is_for_a_mod: roster.is_for_a_mod, guesses: FxHashMap::default() }
    }

    /// The key that was meant, if this one is a near miss of it.
    pub fn meant(&mut self, key: &'a BStr, is_on_the_world: bool) -> Option<&'static str> {
        if let Some(&guess) = self.guesses.get(&(key, is_on_the_world)) {
            return guess;
        }
        let guess = key.to_str().ok().and_then(|key| self.guess(key, is_on_the_world));
        self.guesses.insert((key, is_on_the_world), guess);
        guess
    }

    fn guess(&self, key: &str, is_on_the_world: bool) -> Option<&'static str> {
        // Engines drop spaces from the end of a key, and mods number further keys of a kind.
        let key = key.trim_end_matches(' ');
        let stem = key.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let is_known = |key: &str| {
            let spelt_right = |known: &KnownKey| {
                if known.is_loose { bare(known.name) == bare(key) } else { known.name == key }
            };
            // A first `_` hides a key from the game, which is done on purpose.
            self.known.iter().any(spelt_right)
                || GAME_KEYS
                    .split_whitespace()
                    .chain(OTHER_KEYS.split_whitespace())
                    .any(|known| bare(known) == bare(key))
        };
        if is_known(key) || is_known(stem) {
            return None;
        }
        let typed = key.to_ascii_lowercase();
        let usable = self.known.iter().filter(|known| is_on_the_world || !known.is_for_the_world);
        usable.map(|known| known.name).find(|known| self.is_slip(bare(&typed), bare(known)))
    }

    fn is_slip(&self, typed: &str, known: &str) -> bool {
        if typed == known {
            return true;
        }
        if known.len() < SHORTEST_GUESS
            || typed.len().abs_diff(known.len()) > 1
            || strsim::osa_distance(typed, known) > 1
        {
            return false;
        }
        if !self.is_for_a_mod || known.len() >= SHORTEST_GUESS_IN_A_MOD {
            return true;
        }
        // Two letters are swapped, or one is added or lost within the word.
        let same_letters = typed.len() == known.len() && known.chars().all(|letter| typed.contains(letter));
        let same_ends =
            typed.bytes().next() == known.bytes().next() && typed.bytes().last() == known.bytes().last();
        same_letters || (typed.len() != known.len() && same_ends)
    }
}

fn bare(key: &str) -> &str {
    key.trim_start_matches('_')
}

fn light_keys(scopes: &[KeyScope]) -> impl Iterator<Item = &'static str> {
    scopes.iter().flat_map(|&scope| LightKey::all(scope)).flat_map(|key| key.names.iter().copied())
}

/// Whether an engine, an editor or a compiler reads a key, so that a mod need not define it.
pub(super) fn is_for_a_tool(member: &Member, key: &BStr) -> bool {
    let Ok(key) = key.to_str() else { return false };
    let of_any_entity = matches!(key, "classname" | "origin" | "angle" | "angles" | "wad" | "mapversion");
    let of_a_portal = member.is("func_areaportal") && key == "style";
    let of_a_model = member.bounds.is_some() && matches!(key, "model" | "switchshadstyle");
    let is_lit_by = member.is("worldspawn") || is_lamp(member.entity);
    key.starts_with('_')
        || of_any_entity
        || of_a_model
        || of_a_portal
        || ENGINE_KEYS.split_whitespace().any(|known| known == key)
        || (is_lit_by
            && light_keys(&WORLD_SCOPES).chain(light_keys(&OTHER_SCOPES)).any(|known| bare(known) == key))
}
