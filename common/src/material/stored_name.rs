//! The names under which a BSP stores textures, which have no folders and at most 15 bytes.
//!
//! A name that does not fit is cut. Where that would make two alike, each that was changed is stored as
//! its start, a `~` and a hash, so that anyone who has the whole name can find it again.

use crate::game::MAX_TEXTURE_NAME;
use bstr::{BString, ByteSlice};

const MARK: u8 = b'~';
const HASH_DIGITS: usize = 5;
const RADIX: u32 = 36;

/// Long enough for every prefix that gives a name its meaning.
const KEPT: usize = MAX_TEXTURE_NAME - 1 - HASH_DIGITS;

/// A name without its folders.
pub fn bare(name: &[u8]) -> &[u8] {
    &name[name.rfind_byte(b'/').map_or(0, |slash| slash + 1)..]
}

/// How a name is stored if no other is like it. A `+` that starts no animation frame would stop engines.
pub fn plain(name: &[u8]) -> BString {
    let mut name = BString::from(bare(name));
    name.truncate(MAX_TEXTURE_NAME);
    if name.starts_with(b"+") && !is_frame(&name) {
        name[0] = b'_';
    }
    name
}

/// How a name is stored if another is like it. All frames of an animation get one hash.
pub fn distinct(name: &[u8]) -> BString {
    let mut stored = BString::from(plain(name).to_ascii_lowercase());
    stored.truncate(KEPT);
    stored.push(MARK);
    let mut hash = crc32fast::hash(&family(name));
    for _ in 0..HASH_DIGITS {
        stored.push(char::from_digit(hash % RADIX, RADIX).expect("a digit is below its radix") as u8);
        hash /= RADIX;
    }
    stored
}

/// A name in lower case, and the same for all frames of an animation.
pub fn family(name: &[u8]) -> Vec<u8> {
    let mut family = name.to_ascii_lowercase();
    if is_frame(bare(name)) {
        family[name.len() - bare(name).len() + 1] = b'0';
    }
    family
}

/// Whether a stored name may have come from [`distinct`].
pub(super) fn is_hashed(stored: &[u8]) -> bool {
    stored.len() > HASH_DIGITS && stored[stored.len() - HASH_DIGITS - 1] == MARK
}

/// Whether a stored name stands for the one that a mapper wrote. `hashed` are the BSP's hashed names.
pub(super) fn stands_for(stored: &[u8], written: &[u8], hashed: &[BString]) -> bool {
    if !hashed.is_empty() {
        for wanted in [distinct(written), distinct(bare(written))] {
            if hashed.contains(&wanted) {
                return stored == wanted;
            }
        }
    }
    stored.eq_ignore_ascii_case(written) || stored.eq_ignore_ascii_case(&plain(written))
}

fn is_frame(name: &[u8]) -> bool {
    matches!(name, [b'+', b'0'..=b'9' | b'a'..=b'j' | b'A'..=b'J', ..])
}
