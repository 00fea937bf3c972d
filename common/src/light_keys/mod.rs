//! The entity keys that affect lighting. Each is declared once, in a table; its parsing in qbsp and light,
//! its flag and its row in the manual all come from that.

mod brushes;
mod games;
mod lamps;
mod review;
mod slips;
mod table;
mod values;
mod world;

pub use brushes::{BrushKeys, DEFAULT_PHONG_ANGLE, ModelKeys};
pub use games::{ArghradKeys, GameKeys, ValveKeys};
pub use lamps::{LampKeys, is_grid_hint, is_lamp};
pub use review::{review, review_group, review_table, shadow_keys};
pub use table::{KeyTable, LightKey};
pub use values::{Delay, KeyColour, LampStrength, ValueShape};
pub use world::{FlagKeys, WorldKeys};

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
    /// Worldspawn: [`GameKeys`].
    Game,
    /// Lights and brush entities in a map for Valve's tools: [`ValveKeys`].
    Valve,
    /// Lights in a map for ArghRad: [`ArghradKeys`].
    Arghrad,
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
            KeyScope::Game => GameKeys::KEYS,
            KeyScope::Valve => ValveKeys::KEYS,
            KeyScope::Arghrad => ArghradKeys::KEYS,
        }
    }
}
