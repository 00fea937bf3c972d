//! Materials from texture names, as in Quake, Hexen II and Half-Life.

use super::{Ambient, Material, MaterialKind, Tool};
use crate::game::{Contents, ContentsMask, Game, MaterialRules};
use crate::text::starts_with;
use bstr::BString;

/// `null` and `bevel` are the Half-Life compilers' words for skip.
const TOOLS: [(&str, Tool); 12] = [
    ("skip", Tool::Skip),
    ("*waterskip", Tool::Skip),
    ("*slimeskip", Tool::Skip),
    ("*lavaskip", Tool::Skip),
    ("null", Tool::Skip),
    ("bevel", Tool::Skip),
    ("hint", Tool::Hint),
    ("hintskip", Tool::HintSkip),
    ("origin", Tool::Origin),
    ("clip", Tool::Clip),
    ("trigger", Tool::Trigger),
    ("aaatrigger", Tool::Trigger),
];

/// The first prefix that matches counts.
const QUAKE_CONTENTS: [(&str, Contents); 4] =
    [("*lava", Contents::LAVA), ("*slime", Contents::SLIME), ("*", Contents::WATER), ("sky", Contents::SKY)];

const HALF_LIFE_CONTENTS: [(&str, Contents); 3] =
    [("!lava", Contents::LAVA), ("!slime", Contents::SLIME), ("!", Contents::WATER)];

/// In the order of their bits and of their contents' numbers.
const CURRENTS: [&str; 6] = ["!cur_0", "!cur_90", "!cur_180", "!cur_270", "!cur_up", "!cur_dwn"];

/// The contents of a Half-Life leaf whose water flows east. The other ways count down from it.
const FIRST_CURRENT: i32 = -9;

const FIRST_CURRENT_BIT: u32 = ContentsMask::CURRENTS.bits().trailing_zeros();

const HALF_LIFE_SKIPS: [&str; 3] = ["!waterskip", "!slimeskip", "!lavaskip"];

const SOUNDS: [(&str, Ambient); 5] = [
    ("sky", Ambient::Sky),
    ("*water", Ambient::Water),
    ("*04water", Ambient::Water),
    ("*slime", Ambient::Slime),
    ("*lava", Ambient::Lava),
];

/// One frame of an animated texture, which is named `+0name` to `+9name` or `+aname` to `+jname`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AnimationFrame {
    /// Whether it is in the lettered cycle, which an entity's frame selects.
    pub alternate: bool,
    /// Its place in its cycle, 0 to 9.
    pub number: u8,
    /// The part of the name that all frames share.
    pub base: BString,
}

impl Material<'_> {
    /// What a texture's name alone says. It has no pixels.
    pub fn named(game: &'static Game, name: &[u8]) -> Self {
        let plain = Self::plain(game, name);
        if game.materials == MaterialRules::Flags {
            return plain;
        }
        let is = |other: &str| name.eq_ignore_ascii_case(other.as_bytes());
        let is_half_life = game.materials == MaterialRules::HalfLifeNames;
        let mut tool = TOOLS.into_iter().find(|(tool_name, _)| is(tool_name)).map(|(_, tool)| tool);
        if is_half_life && HALF_LIFE_SKIPS.into_iter().any(is) {
            tool = Some(Tool::Skip);
        }
        let contents = if tool == Some(Tool::Clip) { Contents::CLIP } else { contents(game, name) };
        let kind = match contents {
            Contents::SKY => MaterialKind::Sky,
            _ if contents.is_liquid() => MaterialKind::Liquid,
            _ if name.starts_with(b"{") => MaterialKind::Fence,
            _ => MaterialKind::Opaque,
        };
        let (ambient, frame) = (by_prefix(&SOUNDS, name), animation_frame(name));
        let unlit = is("trigger") || is("skip") || (is_half_life && tool == Some(Tool::Trigger));
        Self { kind, contents, tool, ambient, frame, unlit, ..plain }
    }

    /// Which of [`ContentsMask::CURRENTS`] its name gives to Half-Life's water, if any.
    pub fn current(&self) -> ContentsMask {
        if self.game.materials != MaterialRules::HalfLifeNames {
            return ContentsMask::empty();
        }
        let way = CURRENTS.iter().position(|prefix| starts_with(&self.name, prefix));
        way.map_or(ContentsMask::empty(), |way| {
            ContentsMask::from_bits_retain(1 << (FIRST_CURRENT_BIT + way as u32))
        })
    }

    /// Whether it is one of Half-Life's `-0name` to `-9name`, among which engines choose at random.
    pub fn is_random_tile(&self) -> bool {
        self.game.materials == MaterialRules::HalfLifeNames
            && matches!(self.name[..], [b'-', b'0'..=b'9', ..])
    }

    /// Whether its name starts as a frame's does but names none, which stops engines from loading the map.
    pub fn is_misnamed_frame(&self) -> bool {
        self.game.materials != MaterialRules::Flags && self.name.starts_with(b"+") && self.frame.is_none()
    }

    /// For a liquid, the word before `alpha` in the worldspawn key that sets its opacity.
    pub fn liquid_class(&self) -> Option<&'static str> {
        match self.kind {
            MaterialKind::Liquid if starts_with(&self.name, "*tele") => Some("tele"),
            MaterialKind::Liquid => Some(self.contents.name()),
            _ => None,
        }
    }

    /// Whether engines draw it as sky. Unlike compilers, they mind the name's letter case.
    pub fn is_sky_to_engines(&self) -> bool {
        self.kind == MaterialKind::Sky
            && (self.game.materials == MaterialRules::Flags || self.name.starts_with(b"sky"))
    }
}

impl ContentsMask {
    /// The contents of a Half-Life leaf whose water has these currents. Of several, the first counts.
    pub fn flowing_water(self) -> Contents {
        match (self & Self::CURRENTS).bits() {
            0 => Contents::WATER,
            bits => Contents(FIRST_CURRENT - (bits.trailing_zeros() - FIRST_CURRENT_BIT) as i32),
        }
    }
}

fn by_prefix<T: Copy>(table: &[(&str, T)], name: &[u8]) -> Option<T> {
    table.iter().find(|(prefix, _)| starts_with(name, prefix)).map(|&(_, value)| value)
}

fn contents(game: &Game, name: &[u8]) -> Contents {
    if game.materials == MaterialRules::HalfLifeNames
        && let Some(contents) = by_prefix(&HALF_LIFE_CONTENTS, name)
    {
        return contents;
    }
    by_prefix(&QUAKE_CONTENTS, name).unwrap_or(Contents::SOLID)
}

fn animation_frame(name: &[u8]) -> Option<AnimationFrame> {
    let [b'+', mark, base @ ..] = name else { return None };
    match mark.to_ascii_lowercase() {
        mark @ b'0'..=b'9' => {
            Some(AnimationFrame { alternate: false, number: mark - b'0', base: base.into() })
        }
        mark @ b'a'..=b'j' => {
            Some(AnimationFrame { alternate: true, number: mark - b'a', base: base.into() })
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::{HALF_LIFE, QUAKE};

    #[test]
    fn a_name_means_what_its_game_says() {
        let meaning = |game, name: &str| {
            let material = Material::named(game, name.as_bytes());
            (material.kind, material.contents, material.tool)
        };
        assert_eq!(meaning(&QUAKE, "SKY4"), (MaterialKind::Sky, Contents::SKY, None));
        assert_eq!(meaning(&QUAKE, "*LavaSkip"), (MaterialKind::Liquid, Contents::LAVA, Some(Tool::Skip)));
        assert_eq!(meaning(&QUAKE, "{grate"), (MaterialKind::Fence, Contents::SOLID, None));
        assert_eq!(meaning(&QUAKE, "clipboard"), (MaterialKind::Opaque, Contents::SOLID, None));
        assert_eq!(meaning(&QUAKE, "!slime"), (MaterialKind::Opaque, Contents::SOLID, None));
        assert_eq!(meaning(&HALF_LIFE, "!slime"), (MaterialKind::Liquid, Contents::SLIME, None));
    }
}
