//! Worldspawn's fog, as QuakeSpasm draws it.

use super::Level;
use crate::Entity;

/// A density of 1 leaves 1/e of a surface at this depth.
const DENSITY_UNIT: f64 = 64.0;

/// Each part of the colour that the key leaves out.
const USUAL_GREY: f64 = 0.3;

/// The fog's share of the sky, unless `skyfog` says otherwise.
const USUAL_SKY_SHARE: f64 = 0.5;

/// Far thicker than any fog that can be seen into.
const THICKEST: f64 = 1e6;

/// Fog that fills a whole level.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Haze {
    /// A surface at a depth `z` keeps `exp(-(density * z)^2)` of its colour.
    pub density: f32,
    /// Red, green and blue, from 0 to 1.
    pub colour: [f32; 3],
    /// Its share of the sky's colour.
    pub sky_share: f32,
}

impl Level<'_> {
    /// What worldspawn's `fog` asks for: a density, then red, green and blue.
    pub fn fog(&self) -> Option<Haze> {
        let world = self.entities.first().filter(|_| self.game.drawing.has_weather_keys)?;
        let mut numbers = Entity::numbers_in(world.get("fog").or(world.get("_fog"))?);
        let density = numbers.next().filter(|&density| density > 0.0)?.min(THICKEST);
        let share = |number: Option<f64>, usual: f64| number.unwrap_or(usual).clamp(0.0, 1.0) as f32;
        Some(Haze {
            density: (density / DENSITY_UNIT) as f32,
            colour: [(); 3].map(|()| share(numbers.next(), USUAL_GREY)),
            sky_share: share(world.number("skyfog").or(world.number("_skyfog")), USUAL_SKY_SHARE),
        })
    }
}
