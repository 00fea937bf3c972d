//! The entity keys that affect lighting. Each is declared once, in a table; its parsing in qbsp and light,
//! its flag and its row in the manual all come from that.

mod brushes;
mod lamps;
mod table;
mod values;
mod world;

pub use brushes::{BrushKeys, DEFAULT_PHONG_ANGLE, ModelKeys};
pub use lamps::LampKeys;
pub use table::{KeyTable, LightKey};
pub use values::{KeyColour, LampStrength, ValueShape};
pub use world::{FlagKeys, WorldKeys};

use crate::Entity;

/// Which entities a [`LightKey`] is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyScope {
    /// Worldspawn: [`WorldKeys`].
    World,
    /// Worldspawn: [`FlagKeys`].
    Flags,
    /// Entities that pass [`is_lamp`]: [`LampKeys`].
    Light,
    /// Brush entities: [`ModelKeys`].
    Model,
    /// Brush entities, groups and detail: [`BrushKeys`].
    Brushes,
}

impl LightKey {
    /// The keys of one scope.
    pub fn all(scope: KeyScope) -> &'static [Self] {
        match scope {
            KeyScope::World => WorldKeys::KEYS,
            KeyScope::Flags => FlagKeys::KEYS,
            KeyScope::Light => LampKeys::KEYS,
            KeyScope::Model => ModelKeys::KEYS,
            KeyScope::Brushes => BrushKeys::KEYS,
        }
    }
}

/// Whether an entity is a light: its class starts with `light`.
pub fn is_lamp(entity: &Entity) -> bool {
    entity.classname().starts_with(b"light")
}
