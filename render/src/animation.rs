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

const FIRST_SWITCHED_STYLE: u8 = 32;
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
        let lights = entities.iter().filter(|entity| entity.classname().starts_with(b"light"));
        let off = lights.filter(|light| light.number("spawnflags").unwrap_or(0.0) as u32 & START_OFF != 0);
        let off = off.filter_map(|light| light.number("style")).map(|style| style as u8);
        let frames = || bsp.textures.iter().map(|texture| animation_frame(&texture.as_ref()?.name));
        let mut cycles = BTreeMap::<_, BTreeMap<u8, u32>>::new();
        for (texture, frame) in (0..).zip(frames()) {
            if let Some(frame) = frame {
                cycles.entry((frame.base, frame.alternate)).or_default().insert(frame.number, texture);
            }
        }
        let cycle = frames().map(|frame| frame.map(|frame| &cycles[&(frame.base, frame.alternate)]));
        Self {
            time: None,
            off: off.filter(|&style| style >= FIRST_SWITCHED_STYLE).collect(),
            cycles: cycle
                .map(|cycle| cycle.into_iter().flat_map(BTreeMap::values).copied().collect())
                .collect(),
        }
    }

    pub(crate) fn set_time(&mut self, time: Option<f64>) {
        self.time = time;
    }

    pub(crate) fn seconds(&self) -> f64 {
        self.time.unwrap_or(0.0)
    }

    /// A style's brightness as the level starts, ten letters a second, from `a` (dark) through `m` (normal).
    pub fn pattern(&self, style: u8) -> &'static str {
        PATTERNS.get(usize::from(style)).unwrap_or(if self.off.contains(&style) { &"a" } else { &"m" })
    }

    /// The textures that show in turn in place of one, five a second. None if it is still.
    pub fn cycle(&self, texture: u32) -> &[u32] {
        self.cycles.get(texture as usize).map_or(&[], Vec::as_slice)
    }

    /// What a style's luxels are multiplied by.
    pub(crate) fn style(&self, style: u8) -> f32 {
        let pattern = self.pattern(style).as_bytes();
        let letter = self.time.map_or(b'm', |time| pattern[(time * 10.0) as usize % pattern.len()]);
        f32::from(letter - b'a') * 22.0 / 256.0
    }

    /// The texture that shows in place of one.
    pub(crate) fn frame(&self, texture: u32) -> u32 {
        let cycle = Some(self.cycle(texture)).filter(|cycle| !cycle.is_empty());
        cycle.map_or(texture, |cycle| cycle[(self.seconds() * 5.0) as usize % cycle.len()])
    }
}
