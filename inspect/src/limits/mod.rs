//! What each engine can load and show as it was built, under its default settings.
//!
//! Each ceiling is from the engine's source. A row of them is in the order of its game's [`engines_of`].

mod entities;
mod half_life;
mod hexen2;
mod quake;
mod quake2;
mod quake3;
mod records;

pub(crate) use entities::{closes_entity, has_quote};

use brushwork_common::game::{HALF_LIFE, HEXEN_2, QUAKE, QUAKE_2};
use brushwork_common::{Game, Level};
use glam::DVec3;
use serde::Serialize;

/// The engines of a game whose limits are known, in the order of [`Limit::ceilings`].
pub fn engines_of(game: &Game) -> &'static [&'static str] {
    match game {
        _ if *game == QUAKE => &quake::ENGINES,
        _ if *game == HEXEN_2 => &hexen2::ENGINES,
        _ if *game == HALF_LIFE => &half_life::ENGINES,
        _ if *game == QUAKE_2 => &quake2::ENGINES,
        _ => &quake3::ENGINES,
    }
}

const ANY: u64 = u64::MAX;

/// How much of something a map uses, and how much each engine takes.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Limit {
    /// What is counted.
    pub name: &'static str,
    /// The map's count.
    pub used: u64,
    /// The most that each of the game's engines takes, if it has a limit.
    pub ceilings: Vec<Option<u64>>,
    /// The place that sets the count, if there is one.
    pub position: Option<[f64; 3]>,
    /// The entity that does, by its place in the BSP.
    #[serde(skip)]
    pub(crate) entity: Option<usize>,
}

/// Whether an engine can load a map.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Engine {
    /// One of [`engines_of`] its game.
    pub name: &'static str,
    /// Whether the map is within all of its limits.
    pub loads: bool,
    /// The limits that the map is past, in words.
    pub reasons: Vec<String>,
}

impl Limit {
    fn new<const N: usize>(name: &'static str, used: usize, ceilings: [u64; N]) -> Self {
        let ceilings = ceilings.map(|most| if most == ANY { None } else { Some(most) }).to_vec();
        Self { name, used: used as u64, ceilings, position: None, entity: None }
    }

    fn at(self, position: Option<DVec3>) -> Self {
        Self { position: position.map(|position| position.round().to_array()), ..self }
    }

    /// Why an engine refuses the map, if this is why.
    pub(crate) fn refusal(&self, engine: usize) -> Option<String> {
        let most = self.ceilings[engine].filter(|&most| self.used > most)?;
        Some(format!("{}: {} (at most {most})", self.name, self.used))
    }
}

pub(crate) fn engines(game: &Game, limits: &[Limit]) -> Vec<Engine> {
    let engine = |(number, name)| {
        let reasons: Vec<_> = limits.iter().filter_map(|limit| limit.refusal(number)).collect();
        Engine { name, loads: reasons.is_empty(), reasons }
    };
    engines_of(game).iter().copied().enumerate().map(engine).collect()
}

pub(crate) fn limits(level: &Level) -> Vec<Limit> {
    match level.game {
        game if *game == QUAKE => quake::limits(level),
        game if *game == HEXEN_2 => hexen2::limits(level),
        game if *game == HALF_LIFE => half_life::limits(level),
        game if *game == QUAKE_2 => quake2::limits(level),
        _ => quake3::limits(level),
    }
}

fn has_only_decoupled_light(level: &Level) -> bool {
    level.has_decoupled_lightmaps() && level.surfaces().all(|surface| surface.vanilla_chart().is_none())
}

/// Without it, an engine shows the map at full brightness, black or scrambled.
pub(crate) fn unread_light(level: &Level) -> Limit {
    let only_coloured = !level.lighting.is_empty() && !level.lighting.has_grey();
    let used = only_coloured || has_only_decoupled_light(level) || level.has_only_scaled_lightmaps();
    Limit::new("light in BSPX lumps alone", used.into(), [0, 0, 0, 0, 0, 0, ANY, ANY])
}

/// The first two engines read no `.lit` file at all, and expect none. The next four refuse this kind.
pub(crate) fn high_range_lit_file(used: bool) -> Limit {
    Limit::new("high-range .lit file", used.into(), [ANY, ANY, 0, 0, 0, 0, ANY, ANY])
}
