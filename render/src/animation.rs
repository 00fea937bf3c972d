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

pub(crate) struct Animation {
    time: Option<f64>,
    /// The styles of switched lights that start dark.
    off: Vec<u8>,
    /// For each texture, the frames of its main cycle in order; none if it is still.
    cycles: Vec<Vec<u32>>,
}

impl Animation {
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

    pub fn set_time(&mut self, time: Option<f64>) {
        self.time = time;
    }

    pub fn seconds(&self) -> f64 {
        self.time.unwrap_or(0.0)
    }

    /// What a style's luxels are multiplied by.
    pub fn style(&self, style: u8) -> f32 {
        let letter = match (self.time, PATTERNS.get(usize::from(style))) {
            (Some(time), Some(pattern)) => pattern.as_bytes()[(time * 10.0) as usize % pattern.len()],
            (Some(_), None) if self.off.contains(&style) => b'a',
            _ => b'm',
        };
        f32::from(letter - b'a') * 22.0 / 256.0
    }

    /// The texture that shows in place of one.
    pub fn frame(&self, texture: u32) -> u32 {
        let cycle = self.cycles.get(texture as usize).filter(|cycle| !cycle.is_empty());
        cycle.map_or(texture, |cycle| cycle[(self.seconds() * 5.0) as usize % cycle.len()])
    }
}
