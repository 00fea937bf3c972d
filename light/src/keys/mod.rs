//! Entity keys. Each is declared once, in [`tables`]; parsing, flags and the reference come from that.

mod tables;

pub(crate) use tables::{LampKeys, ModelKeys, WorldKeys};

use brushwork_common::Entity;
use bstr::{BString, ByteSlice};
use glam::Vec3A;

/// Which entities a [`Key`] is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scope {
    /// Worldspawn. These are also flags.
    World,
    /// Entities whose class starts with `light`.
    Light,
    /// Brush entities.
    Model,
    /// Brush entities, groups and detail. qbsp reads these and passes them on as surface flags.
    Brushes,
}

/// What a [`Key`]'s value looks like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shape {
    /// On if it is above 0.
    Switch,
    /// One number.
    Number,
    /// Three numbers.
    Vector,
    /// A name.
    Text,
}

/// An entity key that affects lighting.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Key {
    /// Its name, then its aliases.
    pub names: &'static [&'static str],
    /// What its value looks like.
    pub shape: Shape,
    /// Its value when it is not given; empty if [`Key::help`] says what happens then.
    pub default: &'static str,
    /// What it does.
    pub help: &'static str,
}

impl Key {
    /// The keys of one kind of entity.
    pub fn all(scope: Scope) -> &'static [Self] {
        match scope {
            Scope::World => WorldKeys::KEYS,
            Scope::Light => LampKeys::KEYS,
            Scope::Model => ModelKeys::KEYS,
            Scope::Brushes => tables::BRUSH_KEYS,
        }
    }

    /// Leading underscores are optional.
    fn is_named(&self, name: &[u8]) -> bool {
        let bare = &name[name.iter().take_while(|&&letter| letter == b'_').count()..];
        self.names.iter().any(|known| known.as_bytes().strip_prefix(b"_").unwrap_or(known.as_bytes()) == bare)
    }
}

/// A struct with a field for each of a table's keys.
pub(crate) trait Table: Clone {
    const KEYS: &[Key];

    fn defaults() -> Self;

    /// Sets the field of `KEYS[index]`, and says whether the value could be read.
    fn set_at(&mut self, index: usize, value: &[u8]) -> bool;

    /// Sets a key, and says whether it is known and its value could be read.
    fn set(&mut self, name: &[u8], value: &[u8]) -> Option<bool> {
        Some(self.set_at(Self::KEYS.iter().position(|key| key.is_named(name))?, value))
    }

    /// These values, overridden by an entity's.
    fn with(&self, entity: &Entity) -> Self {
        let mut keys = self.clone();
        entity.pairs.iter().for_each(|(name, value)| _ = keys.set(name, value));
        keys
    }
}

trait Value: Sized {
    const SHAPE: Shape;

    fn parse(text: &[u8]) -> Option<Self>;
}

/// The numbers that a value starts with, held to a range in which no product of them overflows.
fn numbers(text: &[u8]) -> impl Iterator<Item = f64> {
    Entity::numbers_in(text).map(|number| number.clamp(-4.3e9, 4.3e9))
}

impl Value for f32 {
    const SHAPE: Shape = Shape::Number;

    fn parse(text: &[u8]) -> Option<Self> {
        Some(numbers(text).next()?.clamp(-1e7, 1e7) as f32)
    }
}

impl Value for i32 {
    const SHAPE: Shape = Shape::Number;

    fn parse(text: &[u8]) -> Option<Self> {
        Some(numbers(text).next()? as i32)
    }
}

/// A mask of bits.
impl Value for u32 {
    const SHAPE: Shape = Shape::Number;

    fn parse(text: &[u8]) -> Option<Self> {
        Some(numbers(text).next()? as i64 as u32)
    }
}

impl Value for bool {
    const SHAPE: Shape = Shape::Switch;

    fn parse(text: &[u8]) -> Option<Self> {
        Some(numbers(text).next()? > 0.0)
    }
}

impl Value for Vec3A {
    const SHAPE: Shape = Shape::Vector;

    fn parse(text: &[u8]) -> Option<Self> {
        let mut parts = numbers(text).map(|part| part.clamp(-1e7, 1e7) as f32);
        Some(Self::new(parts.next()?, parts.next().unwrap_or(0.0), parts.next().unwrap_or(0.0)))
    }
}

impl Value for BString {
    const SHAPE: Shape = Shape::Text;

    fn parse(text: &[u8]) -> Option<Self> {
        (!text.is_empty()).then(|| text.as_bstr().into())
    }
}

impl<T: Value> Value for Option<T> {
    const SHAPE: Shape = T::SHAPE;

    fn parse(text: &[u8]) -> Option<Self> {
        T::parse(text).map(Some)
    }
}

/// A colour on the scale of 0 to 1. Maps give it on that scale or from 0 to 255.
#[derive(Clone, Copy, Default)]
pub(crate) struct Colour(pub Vec3A);

impl Value for Colour {
    const SHAPE: Shape = Shape::Vector;

    fn parse(text: &[u8]) -> Option<Self> {
        let parts = <Vec3A as Value>::parse(text)?;
        Some(Self(if parts.min_element() >= 0.0 && parts.max_element() <= 1.0 {
            parts
        } else {
            parts / 255.0
        }))
    }
}

/// A lamp's strength, which Half-Life maps put after its colour.
#[derive(Clone, Copy, Default)]
pub(crate) struct Strength {
    pub level: f32,
    pub colour: Option<Colour>,
}

impl Value for Strength {
    const SHAPE: Shape = Shape::Number;

    fn parse(text: &[u8]) -> Option<Self> {
        match numbers(text).take(4).map(|part| part.clamp(-1e7, 1e7) as f32).collect::<Vec<_>>()[..] {
            [level] => Some(Self { level, colour: None }),
            [_, _, _] => Some(Self { level: 300.0, colour: Colour::parse(text) }),
            [_, _, _, level] => Some(Self { level, colour: Colour::parse(text) }),
            _ => None,
        }
    }
}

/// Declares a [`Table`]: for each key its help, field, type, default and names.
macro_rules! table {
    ($name:ident { $(#[doc = $help:literal] $field:ident: $kind:ty = $default:literal, $($key:literal)|+;)+ }) => {
        #[derive(Clone)]
        pub(crate) struct $name {
            $(pub $field: $kind,)+
        }

        impl Table for $name {
            const KEYS: &[Key] = &[$(Key {
                names: &[$($key),+],
                shape: <$kind as Value>::SHAPE,
                default: $default,
                help: $help.trim_ascii(),
            },)+];

            fn defaults() -> Self {
                Self { $($field: <$kind as Value>::parse($default.as_bytes()).unwrap_or_default(),)+ }
            }

            fn set_at(&mut self, index: usize, value: &[u8]) -> bool {
                let setters: &[fn(&mut Self, &[u8]) -> Option<()>] =
                    &[$(|keys, value| Value::parse(value).map(|value| keys.$field = value),)+];
                setters[index](self, value).is_some()
            }
        }
    };
}
use table;
