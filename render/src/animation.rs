//! What changes with time: light styles and texture frames.

use brushwork_common::game::animation_frame;
use brushwork_common::{Bsp, Entity};
use std::collections::BTreeMap;

/// The brightness of styles 0 to 11 in Quake, ten steps a second, from `a` (dark) through `m` (normal).
const PATTERNS: [&str; 12] = [
    "m",
    "mmnmmommommnonmmonqnmmo",
    "abcdefghijklmnopqrstuvwxyzyxwvutsrqponmlkjihgfedcba",
    "mmmmmaaaaammmmmaaaaaabcdefgabcdefg",
    "mamamamamama",
    "jklmnopqrstuvwxyzyxwvutsrqponmlkj",
    "nmonqnmomnmomomno",
    "mmmaaaabcdefgmmmmaaaammmaamm",
    "mmmaaammmaaammmabcdefaaaammmmabcdefmmmaaaa",
    "aaaaaaaazzzzzzzz",
    "mmamammmmammamamaaamammma",
    "abcdefghijklmnopqrrqponmlkjihgfedcba",
];

const DARK: &str = "a";
const NORMAL: &str = "m";
const LETTERS_A_SECOND: f64 = 10.0;

/// What each letter after `a` adds to the factor of a style's luxels.
const LETTER_STEP: f32 = 22.0 / 256.0;

const FRAMES_A_SECOND: f64 = 5.0;

/// The game switches the styles from this one on.
const FIRST_SWITCHED_STYLE: u8 = 32;

/// The spawn flag of a light that starts dark.
const START_OFF: u32 = 1;

/// A map's light styles and animated textures.
pub struct Animation {
    time: Option<f64>,
    /// The styles of switched lights that start dark.
    off: Vec<u8>,
    /// For each texture, the frames of its main cycle in order; none if it is still.
    cycles: Vec<Vec<u32>>,
}

impl Animation {
    /// `entities` are the BSP's own.
    pub fn new(bsp: &Bsp, entities: &[Entity]) -> Self {
        Self { time: None, off: styles_that_start_off(entities), cycles: cycles(bsp) }
    }

    pub(crate) fn set_time(&mut self, time: Option<f64>) {
        self.time = time;
    }

    pub(crate) fn seconds(&self) -> f64 {
        self.time.unwrap_or(0.0)
    }

    /// A style's brightness as the level starts, ten letters a second, from `a` (dark) through `m` (normal).
    pub fn pattern(&self, style: u8) -> &'static str {
        match PATTERNS.get(usize::from(style)) {
            Some(pattern) => pattern,
            None if self.off.contains(&style) => DARK,
            None => NORMAL,
        }
    }

    /// The textures that show in turn in place of one, five a second. None if it is still.
    pub fn cycle(&self, texture: u32) -> &[u32] {
        self.cycles.get(texture as usize).map_or(&[], Vec::as_slice)
    }

    /// What a style's luxels are multiplied by.
    pub(crate) fn style(&self, style: u8) -> f32 {
        let pattern = if self.time.is_some() { self.pattern(style) } else { NORMAL };
        let letter = pattern.as_bytes()[(self.seconds() * LETTERS_A_SECOND) as usize % pattern.len()];
        f32::from(letter - b'a') * LETTER_STEP
    }

    /// The texture that shows in place of one.
    pub(crate) fn frame(&self, texture: u32) -> u32 {
        match self.cycle(texture) {
            [] => texture,
            cycle => cycle[(self.seconds() * FRAMES_A_SECOND) as usize % cycle.len()],
        }
    }
}

fn styles_that_start_off(entities: &[Entity]) -> Vec<u8> {
    let mut styles = vec![];
    for light in entities.iter().filter(|entity| entity.classname().starts_with(b"light")) {
        let style = light.number("style").unwrap_or(0.0) as u8;
        let flags = light.number("spawnflags").unwrap_or(0.0) as u32;
        if style >= FIRST_SWITCHED_STYLE && flags & START_OFF != 0 {
            styles.push(style);
        }
    }
    styles
}

fn cycles(bsp: &Bsp) -> Vec<Vec<u32>> {
    let frames: Vec<_> =
        bsp.textures.iter().map(|texture| animation_frame(&texture.as_ref()?.name)).collect();
    let mut by_name = BTreeMap::<_, BTreeMap<u8, u32>>::new();
    for (texture, frame) in (0..).zip(&frames) {
        if let Some(frame) = frame {
            by_name.entry((frame.base, frame.alternate)).or_default().insert(frame.number, texture);
        }
    }
    let mut cycles = vec![];
    for frame in frames {
        cycles.push(match frame {
            Some(frame) => by_name[&(frame.base, frame.alternate)].values().copied().collect(),
            None => vec![],
        });
    }
    cycles
}
