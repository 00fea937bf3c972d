//! The types that a key's value is read into.

use bstr::BString;
use glam::{DVec3, Vec3A};

/// No product of a few numbers of this size overflows in single precision.
const LARGEST: f64 = 1e7;

/// The brightness of a lamp that gives only its colour.
const USUAL_LEVEL: f32 = 300.0;

/// What a key's value looks like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueShape {
    /// On if it is above 0.
    Switch,
    /// One number.
    Number,
    /// Three numbers.
    Vector,
    /// A [`KeyColour`].
    Colour,
    /// A [`LampStrength`].
    Strength,
    /// A [`Delay`].
    Delay,
    /// A name.
    Text,
}

pub(super) trait KeyValue: Sized {
    const SHAPE: ValueShape;

    /// From a value's text, or the numbers in it.
    fn read(text: &[u8], numbers: &[f64]) -> Option<Self>;
}

/// Sets a field, and says whether the value could be read.
pub(super) fn read_into<T: KeyValue>(field: &mut T, text: &[u8], numbers: &[f64]) -> bool {
    let Some(value) = T::read(text, numbers) else { return false };
    *field = value;
    true
}

fn single(number: f64) -> f32 {
    number.clamp(-LARGEST, LARGEST) as f32
}

/// Missing parts are 0.
fn vector(numbers: &[f64]) -> Option<DVec3> {
    let part = |axis: usize| numbers.get(axis).map_or(0.0, |part| part.clamp(-LARGEST, LARGEST));
    if numbers.is_empty() { None } else { Some(DVec3::new(part(0), part(1), part(2))) }
}

impl KeyValue for f32 {
    const SHAPE: ValueShape = ValueShape::Number;

    fn read(_: &[u8], numbers: &[f64]) -> Option<Self> {
        Some(single(*numbers.first()?))
    }
}

impl KeyValue for i32 {
    const SHAPE: ValueShape = ValueShape::Number;

    fn read(_: &[u8], numbers: &[f64]) -> Option<Self> {
        Some(*numbers.first()? as i32)
    }
}

/// A mask of bits, in which -1 has them all.
impl KeyValue for u32 {
    const SHAPE: ValueShape = ValueShape::Number;

    fn read(_: &[u8], numbers: &[f64]) -> Option<Self> {
        Some(*numbers.first()? as i64 as u32)
    }
}

impl KeyValue for bool {
    const SHAPE: ValueShape = ValueShape::Switch;

    fn read(_: &[u8], numbers: &[f64]) -> Option<Self> {
        Some(*numbers.first()? > 0.0)
    }
}

impl KeyValue for Vec3A {
    const SHAPE: ValueShape = ValueShape::Vector;

    fn read(_: &[u8], numbers: &[f64]) -> Option<Self> {
        Some(vector(numbers)?.as_vec3a())
    }
}

impl KeyValue for BString {
    const SHAPE: ValueShape = ValueShape::Text;

    fn read(text: &[u8], _: &[f64]) -> Option<Self> {
        if text.is_empty() { None } else { Some(text.into()) }
    }
}

impl<T: KeyValue> KeyValue for Option<T> {
    const SHAPE: ValueShape = T::SHAPE;

    fn read(text: &[u8], numbers: &[f64]) -> Option<Self> {
        T::read(text, numbers).map(Some)
    }
}

/// A colour as a map gives it: from 0 to 1, or from 0 to 255.
#[derive(Clone, Copy, Debug, Default)]
pub struct KeyColour(DVec3);

impl KeyColour {
    /// On the scale of 0 to 1.
    pub fn unit(self) -> Vec3A {
        let parts = self.0.as_vec3a();
        if parts.min_element() >= 0.0 && parts.max_element() <= 1.0 { parts } else { parts / 255.0 }
    }

    /// As surface flags hold it, to which black means that none is given.
    pub(super) fn bytes_unless_black(self) -> Option<[u8; 3]> {
        let brightest = self.0.max_element();
        let scale = if brightest <= 1.0 { 255.0 } else { 1.0 };
        if brightest > 0.0 { Some((self.0 * scale).to_array().map(|part| part as u8)) } else { None }
    }
}

impl KeyValue for KeyColour {
    const SHAPE: ValueShape = ValueShape::Colour;

    fn read(_: &[u8], numbers: &[f64]) -> Option<Self> {
        vector(numbers).map(Self)
    }
}

/// A lamp's `light` key. Half-Life's maps put a colour before the level.
#[derive(Clone, Copy, Debug, Default)]
pub struct LampStrength {
    /// Its brightness.
    pub level: f32,
    /// Its colour, if the key has one.
    pub colour: Option<KeyColour>,
}

impl KeyValue for LampStrength {
    const SHAPE: ValueShape = ValueShape::Strength;

    fn read(text: &[u8], numbers: &[f64]) -> Option<Self> {
        match *numbers {
            [level] => Some(Self { level: single(level), colour: None }),
            [_, _, _] => Some(Self { level: USUAL_LEVEL, colour: KeyColour::read(text, numbers) }),
            [_, _, _, level, ..] => {
                Some(Self { level: single(level), colour: KeyColour::read(text, numbers) })
            }
            _ => None,
        }
    }
}

/// The number of the law by which a lamp fades. A map may give its name instead.
#[derive(Clone, Copy, Debug, Default)]
pub struct Delay(pub i32);

impl Delay {
    const NAMES: [&str; 6] = ["linear", "inverse", "inverse2", "infinite", "localmin", "inverse2a"];

    pub(super) fn named(text: &[u8]) -> Option<Self> {
        Some(Self(Self::NAMES.iter().position(|name| name.as_bytes().eq_ignore_ascii_case(text))? as i32))
    }
}

impl KeyValue for Delay {
    const SHAPE: ValueShape = ValueShape::Delay;

    fn read(text: &[u8], numbers: &[f64]) -> Option<Self> {
        i32::read(text, numbers).map(Self).or_else(|| Self::named(text))
    }
}
