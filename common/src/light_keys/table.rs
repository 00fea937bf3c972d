//! Declares and reads a table of keys.

use super::slips::Reading;
use super::values::ValueShape;
use crate::Entity;
use crate::number::Numbers;

/// An entity key that affects lighting.
#[derive(Clone, Copy, Debug)]
pub struct LightKey {
    /// Its name, then its aliases.
    pub names: &'static [&'static str],
    /// What its value looks like.
    pub shape: ValueShape,
    /// Its value when it is not given; empty if [`LightKey::help`] says what happens then.
    pub default: &'static str,
    /// The least and the greatest that its numbers are held to.
    pub range: (f64, f64),
    /// What it does.
    pub help: &'static str,
}

impl LightKey {
    /// Wide enough for a mask of 32 bits.
    pub(super) const ANY_NUMBER: (f64, f64) = (-4.3e9, 4.3e9);

    /// The place in a table of the key with a name. Leading underscores are optional.
    pub(super) fn position(table: &[Self], name: &[u8]) -> Option<usize> {
        let bare = without_underscores(name);
        table
            .iter()
            .position(|key| key.names.iter().any(|known| without_underscores(known.as_bytes()) == bare))
    }

    /// The numbers of a value, held to the key's range.
    pub(super) fn numbers(&self, value: &[u8]) -> Numbers {
        if self.shape == ValueShape::Text {
            return Numbers::new();
        }
        Reading::of(value).numbers().iter().map(|number| number.clamp(self.range.0, self.range.1)).collect()
    }
}

fn without_underscores(mut name: &[u8]) -> &[u8] {
    while let [b'_', rest @ ..] = name {
        name = rest;
    }
    name
}

/// A struct with a field for each of a table's keys. Its `Default` has their defaults.
pub trait KeyTable: Clone + Default {
    /// The keys, in the order of the fields.
    const KEYS: &[LightKey];

    /// Sets the field of `KEYS[index]`, and says whether the value could be read.
    fn set(&mut self, index: usize, value: &[u8]) -> bool;

    /// The place in [`KeyTable::KEYS`] of the key with a name.
    fn find(name: &[u8]) -> Option<usize> {
        LightKey::position(Self::KEYS, name)
    }

    /// Sets the field of the key with a name, and says whether there is one and the value could be read.
    fn set_named(&mut self, name: &[u8], value: &[u8]) -> bool {
        Self::find(name).is_some_and(|index| self.set(index, value))
    }

    /// An entity's values. One that cannot be read leaves the default; [`review`](super::review) tells of those.
    fn of(entity: &Entity) -> Self {
        let mut keys = Self::default();
        for (name, value) in &entity.pairs {
            keys.set_named(name, value);
        }
        keys
    }
}

/// Declares a [`KeyTable`]: for each key its help, field, type, default, range if it has one, and names.
macro_rules! table {
    (
        #[doc = $about:literal]
        $table:ident {
            $(
                #[doc = $help:literal]
                $field:ident: $kind:ty = $default:literal $(within $range:expr)?, $($name:literal)|+;
            )+
        }
    ) => {
        #[doc = $about]
        #[derive(Clone, Debug)]
        pub struct $table {
            $(#[doc = $help] pub $field: $kind,)+
        }

        // A block, so that these imports stay inside the macro.
        const _: () = {
            use std::sync::LazyLock;
            use $crate::light_keys::table::{KeyTable, LightKey};
            use $crate::light_keys::values::{KeyValue, read_into};

            /// Numbers the fields.
            #[allow(non_camel_case_types)]
            enum Field {
                $($field,)+
            }

            impl KeyTable for $table {
                const KEYS: &[LightKey] = &[$(LightKey {
                    names: &[$($name),+],
                    shape: <$kind as KeyValue>::SHAPE,
                    default: $default,
                    range: table!(@range $($range)?),
                    help: $help.trim_ascii(),
                },)+];

                fn set(&mut self, index: usize, value: &[u8]) -> bool {
                    let numbers = Self::KEYS[index].numbers(value);
                    $(if index == Field::$field as usize {
                        return read_into(&mut self.$field, value, &numbers);
                    })+
                    false
                }
            }

            impl Default for $table {
                fn default() -> Self {
                    static DEFAULTS: LazyLock<$table> = LazyLock::new(|| {
                        let mut keys = $table { $($field: Default::default(),)+ };
                        for (index, key) in $table::KEYS.iter().enumerate() {
                            keys.set(index, key.default.as_bytes());
                        }
                        keys
                    });
                    DEFAULTS.clone()
                }
            }
        };
    };
    (@range) => { LightKey::ANY_NUMBER };
    (@range $range:expr) => { $range };
}
pub(super) use table;
