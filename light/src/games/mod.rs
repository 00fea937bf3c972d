//! How lighting differs from game to game: the defaults, the units of keys, and which faces get lightmaps.

mod lamps;
pub(crate) mod valve;

use crate::options::LightOptions;
use crate::settings::{overrule, worldspawn};
use brushwork_common::game::{HALF_LIFE, QUAKE_2};
use brushwork_common::light_keys::{GameKeys, KeyTable};
use brushwork_common::{Diagnostic, Entity, Game, Result};

/// Keys of worldspawn, each with its value for a map that does not give it.
type Defaults = &'static [(&'static str, &'static str)];

const QUAKE_2_DEFAULTS: Defaults = &[
    ("_range", "1"),
    ("_bounce", "1"),
    ("_bouncescale", "0.85"),
    ("_bouncecolorscale", "0.5"),
    ("_bouncestyled", "1"),
    ("_surflight_radiosity", "1"),
    ("_surflightscale", "0.65"),
    ("_surflightskyscale", "0.65"),
    ("_surflight_minlight_scale", "64"),
];

/// The light that shows a texture as it is, which Quake II's and Half-Life's keys call 1.
const PLAIN_LIGHT: f32 = 128.0;

/// Whose laws and defaults a map was tuned with.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Tradition {
    /// Also that of Hexen II, and of Half-Life's maps for ericw-tools.
    #[default]
    Quake,
    Quake2,
    Valve,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct LightRules {
    pub tradition: Tradition,
    pub keys: GameKeys,
}

impl LightRules {
    pub fn new(game: &Game, options: &LightOptions, entities: &[Entity]) -> Result<Self> {
        let mut keys = worldspawn(entities).map_or_else(GameKeys::default, GameKeys::of);
        overrule(&mut keys, options)?;
        let tradition = if *game == QUAKE_2 {
            Tradition::Quake2
        } else if *game == HALF_LIFE && keys.valve.unwrap_or_else(|| valve::is_meant(options, entities)) {
            Tradition::Valve
        } else {
            Tradition::Quake
        };
        Ok(Self { tradition, keys })
    }

    /// Tells of a choice that was made unasked, and of one that was asked for in vain.
    pub fn remark(&self) -> Option<Diagnostic> {
        let message = match (self.tradition == Tradition::Valve, self.keys.valve) {
            (true, None) => "the map is lit as by Valve's tools; -valvelight 0 lights it as ericw-tools does",
            (false, Some(true)) => "-valvelight has no effect, since this is not a Half-Life map",
            _ => return None,
        };
        Some(Diagnostic::note("light-option", message))
    }

    /// A table of worldspawn's keys, over the game's defaults.
    pub fn world_table<T: KeyTable>(&self, entities: &[Entity]) -> T {
        let defaults = match self.tradition {
            Tradition::Quake => &[],
            Tradition::Quake2 => QUAKE_2_DEFAULTS,
            Tradition::Valve => valve::DEFAULTS,
        };
        let mut table = T::default();
        for (name, value) in defaults {
            table.set_named(name.as_bytes(), value.as_bytes());
        }
        for (name, value) in worldspawn(entities).into_iter().flat_map(|world| &world.pairs) {
            // Half-Life's editors give worldspawn a `light` that its compilers pass over.
            if self.tradition != Tradition::Valve || !matches!(&name[..], b"light" | b"_light") {
                table.set_named(name, value);
            }
        }
        table
    }

    /// The light that a `_minlight` of 1 stands for.
    pub fn minlight_unit(&self) -> f32 {
        match self.tradition {
            Tradition::Quake => 1.0,
            Tradition::Quake2 => PLAIN_LIGHT,
            Tradition::Valve => PLAIN_LIGHT / valve::RANGE,
        }
    }

    /// The same for `_maxlight`.
    pub fn maxlight_unit(&self) -> f32 {
        if self.is_quake_2() { PLAIN_LIGHT } else { 1.0 }
    }

    pub fn is_quake_2(&self) -> bool {
        self.tradition == Tradition::Quake2
    }
}
