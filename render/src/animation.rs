//! What changes with time: light styles and texture frames.

use brushwork_common::bsp::{Textures, WalTexture};
use brushwork_common::light_keys::is_lamp;
use brushwork_common::{Entity, Level};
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

/// A chain of frames is followed no further than this.
const MOST_FRAMES: usize = 256;

/// The game switches the styles from this one on.
const FIRST_SWITCHED_STYLE: u8 = 32;

/// The spawn flag of a light that starts dark.
const START_OFF: u32 = 1;

/// A map's light styles and animated textures.
pub struct Animation {
    time: Option<f64>,
    /// The styles of switched lights that start dark.
    off: Vec<u8>,
    /// For each material, the frames of its main cycle in order; none if it is still.
    cycles: Vec<Vec<usize>>,
    frame_rate: f64,
}

impl Animation {
    /// Time stands still at first.
    pub fn new(level: &Level) -> Self {
        let cycles = match &level.bsp.textures {
            Textures::Wal(textures) => (0..textures.len()).map(|first| chain(textures, first)).collect(),
            _ => named_cycles(level),
        };
        let frame_rate = level.game.drawing.frame_rate;
        Self { time: None, off: styles_that_start_off(&level.entities), cycles, frame_rate }
    }

    pub(crate) fn set_time(&mut self, time: Option<f64>) {
        self.time = time;
    }

    pub(crate) fn seconds(&self) -> f64 {
        self.time.unwrap_or(0.0)
    }

    /// What a style's luxels are multiplied by as the level starts, in turn, ten steps a second.
    pub fn steps(&self, style: u8) -> impl Iterator<Item = f32> + use<> {
        self.pattern(style).bytes().map(brightness)
    }

    fn pattern(&self, style: u8) -> &'static str {
        match PATTERNS.get(usize::from(style)) {
            Some(pattern) => pattern,
            None if self.off.contains(&style) => DARK,
            None => NORMAL,
        }
    }

    /// The materials that show in turn in place of one, at the game's frame rate. None if it is still.
    pub fn cycle(&self, material: usize) -> &[usize] {
        self.cycles.get(material).map_or(&[], Vec::as_slice)
    }

    /// What a style's luxels are multiplied by.
    pub(crate) fn style(&self, style: u8) -> f32 {
        let pattern = if self.time.is_some() { self.pattern(style) } else { NORMAL };
        let letter = pattern.as_bytes()[(self.seconds() * LETTERS_A_SECOND) as usize % pattern.len()];
        brightness(letter)
    }

    /// The material that shows in place of one.
    pub(crate) fn frame(&self, material: usize) -> usize {
        match self.cycle(material) {
            [] => material,
            cycle => cycle[(self.seconds() * self.frame_rate) as usize % cycle.len()],
        }
    }
}

fn brightness(letter: u8) -> f32 {
    f32::from(letter - b'a') * LETTER_STEP
}

fn styles_that_start_off(entities: &[Entity]) -> Vec<u8> {
    let mut styles = vec![];
    for light in entities.iter().filter(|entity| is_lamp(entity)) {
        let style = light.number("style").unwrap_or(0.0) as u8;
        let flags = light.number("spawnflags").unwrap_or(0.0) as u32;
        if style >= FIRST_SWITCHED_STYLE && flags & START_OFF != 0 {
            styles.push(style);
        }
    }
    styles
}

/// The frames that follow one another from `first`, until they end or come round.
fn chain(textures: &[WalTexture], first: usize) -> Vec<usize> {
    let (mut frames, mut last) = (vec![first], first);
    while let Ok(next @ 1..) = usize::try_from(textures[last].next_frame)
        && next < textures.len()
        && next != first
        && frames.len() < MOST_FRAMES
    {
        frames.push(next);
        last = next;
    }
    if frames.len() > 1 { frames } else { vec![] }
}

fn named_cycles(level: &Level) -> Vec<Vec<usize>> {
    let mut by_name = BTreeMap::<_, BTreeMap<u8, usize>>::new();
    for (number, material) in level.materials.iter().enumerate() {
        if let Some(frame) = &material.frame {
            by_name.entry((&frame.base, frame.alternate)).or_default().insert(frame.number, number);
        }
    }
    let mut cycles = vec![];
    for material in &level.materials {
        cycles.push(match &material.frame {
            Some(frame) => by_name[&(&frame.base, frame.alternate)].values().copied().collect(),
            None => vec![],
        });
    }
    cycles
}
