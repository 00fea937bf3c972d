//! The same pictures, as Hexen II, Half-Life and Quake II store them.

use brushwork_common::Texture;
use brushwork_common::files::wad::Wad;
use brushwork_common::game::palette::{PALETTE, Palette, TRANSPARENT};
use brushwork_common::game::{ContentsMask, Game, HEXEN_2, QUAKE_2};
use brushwork_common::material::face_flags::{ALPHA_TEST, HINT, LIGHT, NODRAW, SKIP, SKY, WARP};

/// What every demo is built of.
const SHARED: [&str; 8] = ["stone", "brick", "flags", "tiles", "planks", "metal", "door", "lamp"];

/// Hexen II draws the indices from this one up at full brightness.
const HEXEN_2_LIT_COLOURS: usize = 224;

/// What Half-Life's editors show for a hole.
const HOLE_COLOUR: [u8; 3] = [0, 0, 255];

/// Each file's path from the `testmaps` folder, and its bytes.
pub fn files() -> Vec<(String, Vec<u8>)> {
    let quakes = super::all();
    let picture = |name: &str| quakes.iter().find(|texture| texture.name == name).expect("it is painted");
    let renamed = |(old, new): (&str, &str)| Texture { name: new.into(), ..picture(old).clone() };
    let set = |own: &[(&str, &str)]| -> Vec<_> {
        SHARED.map(|name| (name, name)).iter().chain(own).copied().map(renamed).collect()
    };

    let hexen2 = set(&[("sky1", "sky000"), ("*water", "*rtex078"), ("banner", "banner")]);
    let hexen2: Vec<_> =
        hexen2.iter().map(|texture| recoloured(texture, &HEXEN_2, HEXEN_2_LIT_COLOURS)).collect();
    let half_life = set(&[
        ("marble", "sky"),
        ("*water", "!water"),
        ("{grate", "{grate"),
        ("+0button", "+0button"),
        ("+abutton", "+abutton"),
        ("trigger", "aaatrigger"),
    ]);
    let half_life: Vec<_> = half_life.into_iter().map(with_own_palette).collect();
    let mut files = vec![
        ("hexen2/textures.wad".into(), Wad::write(&hexen2)),
        ("half-life/textures.wad".into(), Wad::write(&half_life)),
        ("quake2/pics/colormap.pcx".into(), pcx(palette_of(&QUAKE_2))),
    ];

    let clip = ContentsMask::PLAYER_CLIP | ContentsMask::MONSTER_CLIP;
    let plain = WalMeaning::default();
    let mut wals: Vec<_> =
        SHARED.into_iter().filter(|&name| name != "lamp").map(|name| (name, name, plain)).collect();
    wals.extend([
        ("lamp", "lamp", WalMeaning { flags: LIGHT, value: 6000, ..plain }),
        ("marble", "sky", WalMeaning { flags: SKY | LIGHT, value: 60, ..plain }),
        ("*water", "water", WalMeaning { flags: WARP, contents: ContentsMask::WATER, ..plain }),
        ("{grate", "grate", WalMeaning { flags: ALPHA_TEST, ..plain }),
        ("+0button", "button0", WalMeaning { next_frame: "demo/button1", ..plain }),
        ("+1button", "button1", WalMeaning { next_frame: "demo/button0", ..plain }),
        ("clip", "clip", WalMeaning { flags: NODRAW, contents: clip, ..plain }),
        ("hint", "hint", WalMeaning { flags: HINT, ..plain }),
        ("skip", "skip", WalMeaning { flags: SKIP, ..plain }),
        ("origin", "origin", WalMeaning { flags: NODRAW, contents: ContentsMask::ORIGIN, ..plain }),
        ("trigger", "trigger", WalMeaning { flags: NODRAW, ..plain }),
    ]);
    for (old, new, meaning) in wals {
        let texture = recoloured(&renamed((old, &format!("demo/{new}"))), &QUAKE_2, TRANSPARENT.into());
        files.push((format!("quake2/textures/demo/{new}.wal"), wal(&texture, meaning)));
    }
    files
}

fn palette_of(game: &Game) -> &'static Palette {
    game.palette.expect("the game has a palette")
}

/// In the nearest of a game's first `colours`. A hole stays one.
fn recoloured(texture: &Texture, game: &Game, colours: usize) -> Texture {
    let mut nearest = PALETTE.map(|colour| {
        let distance = |&index: &usize| -> u32 {
            palette_of(game)[index].iter().zip(colour).map(|(a, b)| u32::from(a.abs_diff(b)).pow(2)).sum()
        };
        (1..colours).min_by_key(distance).expect("there are colours") as u8
    });
    // The first index is where a sky's clouds are clear.
    (nearest[0], nearest[usize::from(TRANSPARENT)]) = (0, TRANSPARENT);
    Texture {
        pixels: texture.pixels.iter().map(|&pixel| nearest[usize::from(pixel)]).collect(),
        ..texture.clone()
    }
}

/// With only the colours that it uses, in the order in which it does. In any other palette it is noise.
fn with_own_palette(mut texture: Texture) -> Texture {
    let (mut used, mut palette) = (vec![], [[0; 3]; 256]);
    for pixel in texture.pixels.iter_mut().filter(|pixel| **pixel != TRANSPARENT) {
        let index = used.iter().position(|old| old == pixel).unwrap_or(used.len());
        if index == used.len() {
            used.push(*pixel);
            palette[index] = PALETTE[usize::from(*pixel)];
        }
        *pixel = index as u8;
    }
    palette[usize::from(TRANSPARENT)] = HOLE_COLOUR;
    Texture { palette: Some(Box::new(palette)), ..texture }
}

/// What a `.wal` gives to a side that has no numbers of its own.
#[derive(Clone, Copy, Default)]
struct WalMeaning {
    flags: u32,
    contents: ContentsMask,
    value: u32,
    next_frame: &'static str,
}

fn wal(texture: &Texture, meaning: WalMeaning) -> Vec<u8> {
    const HEADER_SIZE: u32 = 100;
    const NAME_SIZE: usize = 32;
    let padded = |name: &[u8]| [name, &[0; NAME_SIZE][name.len()..]].concat();
    let mut file = padded(&texture.name);
    file.extend([texture.width, texture.height].map(u32::to_le_bytes).as_flattened());
    let mut start = HEADER_SIZE;
    for level in 0..4 {
        file.extend(start.to_le_bytes());
        start += (texture.width >> level) * (texture.height >> level);
    }
    file.extend(padded(meaning.next_frame.as_bytes()));
    file.extend([meaning.flags, meaning.contents.bits(), meaning.value].map(u32::to_le_bytes).as_flattened());
    file.extend(&texture.pixels);
    file
}

/// A picture of one pixel, which is there for the palette at its end.
fn pcx(palette: &Palette) -> Vec<u8> {
    const PALETTE_MARK: u8 = 12;
    let mut header = [0; 128];
    // The maker, the version, run-length coding and 8 bits; then one plane, of one byte a row.
    header[..4].copy_from_slice(&[10, 5, 1, 8]);
    header[65..67].fill(1);
    [&header[..], &[0, PALETTE_MARK], palette.as_flattened()].concat()
}
