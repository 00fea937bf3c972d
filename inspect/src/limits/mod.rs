//! What each engine can load and show as it was built, under its default settings.
//!
//! Each ceiling is from the engine's source. A row of them is in the order of [`ENGINES`].

mod entities;
mod records;

pub(crate) use entities::{closes_entity, has_quote};

use brushwork_common::Level;
use glam::DVec3;
use serde::Serialize;

/// The engines whose limits are known, in the order of [`Limit::ceilings`].
pub const ENGINES: [&str; 8] =
    ["WinQuake", "QuakeWorld", "QuakeSpasm", "Ironwail", "DarkPlaces", "vkQuake", "QSS", "FTE"];

type Ceilings = [u64; ENGINES.len()];

const ANY: u64 = u64::MAX;

/// How much of something a map uses, and how much each engine takes.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Limit {
    /// What is counted.
    pub name: &'static str,
    /// The map's count.
    pub used: u64,
    /// The most that each of [`ENGINES`] takes, if it has a limit.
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
    /// One of [`ENGINES`].
    pub name: &'static str,
    /// Whether the map is within all of its limits.
    pub loads: bool,
    /// The limits that the map is past, in words.
    pub reasons: Vec<String>,
}

impl Limit {
    fn new(name: &'static str, used: usize, ceilings: Ceilings) -> Self {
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

pub(crate) fn engines(limits: &[Limit]) -> Vec<Engine> {
    let engine = |(number, name)| {
        let reasons: Vec<_> = limits.iter().filter_map(|limit| limit.refusal(number)).collect();
        Engine { name, loads: reasons.is_empty(), reasons }
    };
    ENGINES.into_iter().enumerate().map(engine).collect()
}

/// Of a map for Quake.
pub(crate) fn limits(level: &Level) -> Vec<Limit> {
    [
        records::counts(level.bsp),
        entities::spawned(level),
        vec![entities::reach(level)],
        records::faces(level),
        records::textures(level),
        vec![unread_light(level)],
        entities::text(&level.entities),
    ]
    .concat()
}

/// Without it, an engine shows the map at full brightness, black or scrambled.
pub(crate) fn unread_light(level: &Level) -> Limit {
    /// The `LMSHIFT` of ordinary lightmaps: 16 texels to a luxel.
    const PLAIN_SHIFT: u8 = 4;
    let bsp = level.bsp;
    let only_coloured = !level.lighting.is_empty() && !level.lighting.has_grey();
    let only_decoupled =
        level.has_decoupled_lightmaps() && level.surfaces().all(|surface| surface.vanilla_chart().is_none());
    // Other compilers scale lightmaps by these lumps, and keep plain ones too only if they write both.
    let only_scaled = bsp.bspx_lump("LMOFFSET").is_none()
        && bsp.bspx_lump("LMSHIFT").is_some_and(|shifts| shifts.iter().any(|&shift| shift != PLAIN_SHIFT));
    let used = only_coloured || only_decoupled || only_scaled;
    Limit::new("light in BSPX lumps alone", used.into(), [0, 0, 0, 0, 0, 0, ANY, ANY])
}

/// The first two engines read no `.lit` file at all, and expect none. The next four refuse this kind.
pub(crate) fn high_range_lit_file(used: bool) -> Limit {
    Limit::new("high-range .lit file", used.into(), [ANY, ANY, 0, 0, 0, 0, ANY, ANY])
}
