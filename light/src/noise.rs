//! Hashes, and chance that depends on position alone.

use crate::lanes::Lanes3;
use glam::{IVec3, Vec3A};
use std::fmt::{self, Debug, Write};

/// 2^64 over the golden ratio, which spreads neighbouring numbers far apart.
const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

/// How wide mottle's blotches are, and how bright at most.
const BLOTCH_SIZE: f32 = 16.0;
const BLOTCH_LIGHT: f32 = 48.0;

/// A hash that is the same on any machine. It names a thing by its content, which no other thing can disturb.
#[derive(Clone, Copy)]
pub(crate) struct Fingerprint(u64);

impl Fingerprint {
    pub const START: Self = Self(1);

    pub fn word(self, word: u64) -> Self {
        let mixed = (self.0 ^ word).wrapping_mul(GOLDEN);
        Self(mixed ^ (mixed >> 29))
    }

    pub fn numbers(self, numbers: &[f32]) -> Self {
        numbers.iter().fold(self, |print, number| print.word(number.to_bits().into()))
    }

    pub fn vector(self, vector: impl Into<[f32; 3]>) -> Self {
        self.numbers(&vector.into())
    }

    /// Takes in the nearest whole numbers.
    pub fn rounded(self, vector: Vec3A) -> Self {
        let [x, y, z] = (vector + 0.5).floor().as_ivec3().to_array().map(|part| u64::from(part as u32));
        self.word(x << u32::BITS | y).word(z)
    }

    pub fn text(self, text: &[u8]) -> Self {
        text.iter().fold(self, |print, &letter| print.word(letter.into()))
    }

    /// Keeps an item of one list from passing for one of the next.
    pub fn end_of_list(self) -> Self {
        self.word(1)
    }

    /// The three axes are hashed apart, so that a processor can work on them at once.
    pub fn lanes(self, lanes: &Lanes3) -> Self {
        let axes = lanes.0.each_ref().map(|axis| Self::START.numbers(&axis.0));
        axes.into_iter().fold(self, |print, axis| print.word(axis.finish()))
    }

    /// Takes in every field of a value, those that are added later too. It is slow.
    pub fn fields(mut self, value: &impl Debug) -> Self {
        _ = write!(self, "{value:?}");
        self
    }

    pub fn finish(self) -> u64 {
        self.word(0).0
    }
}

impl Write for Fingerprint {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        *self = self.text(text.as_bytes());
        Ok(())
    }
}

/// A number from 0 up to 1 that looks random.
pub(crate) fn uniform(seeds: &[u32]) -> f32 {
    const BITS: u32 = f32::MANTISSA_DIGITS;
    let print = seeds.iter().fold(Fingerprint::START, |print, &seed| print.word(seed.into()));
    (print.finish() >> (u64::BITS - BITS)) as f32 / (1 << BITS) as f32
}

/// Blotches of light: random values at the corners of a lattice, blended between them.
pub(crate) fn mottle(point: Vec3A) -> f32 {
    let place = point / BLOTCH_SIZE;
    let cell = place.floor().as_ivec3();
    let within = place - place.floor();
    let corner = |number: i32| {
        let step = IVec3::new(number & 1, number >> 1 & 1, number >> 2);
        let weight = (1.0 - step.as_vec3a() - within).abs().element_product();
        uniform(&cell.wrapping_add(step).as_uvec3().to_array()) * weight
    };
    BLOTCH_LIGHT * (0..8).map(corner).sum::<f32>()
}
