//! Worldspawn's keys.

use super::Options;
use super::grid::GridLattice;
use super::tone;
use crate::colour::WHITE;
use brushwork_common::{Bsp, Diagnostic, Entity, Result};
use glam::Vec3A;

pub(super) struct World {
    pub ambient: Vec3A,
    /// The least light of lightmaps, of vertices, and of the grid's ambient part.
    pub least_luxel: Vec3A,
    pub least_vertex: Vec3A,
    pub least_grid: Vec3A,
    /// The brightest byte.
    pub most: f32,
    pub has_shader_suns: bool,
    pub grid: Option<GridLattice>,
}

impl World {
    pub fn new(
        bsp: &Bsp,
        entities: &[Entity],
        options: &Options,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<Self> {
        let nothing = Entity::default();
        let keys = Keys(entities.first().unwrap_or(&nothing));
        let colour = match keys.vector("_color") {
            Some(colour) if colour != Vec3A::ZERO => tone::linear_if(options.srgb_colours, colour),
            _ => Vec3A::ONE,
        };
        let light = |names: &[&str]| colour * keys.number(names).unwrap_or(0.0);
        if keys.text("_floodlight").is_some() {
            diagnostics
                .push(Diagnostic::warning("light-key", "_floodlight is not supported, and has no effect"));
        }
        let grid = options.grid.map(|_| GridLattice::new(bsp.models[0].bounds, keys.vector("gridsize")));
        Ok(Self {
            ambient: light(&["_ambient", "ambient"]),
            least_luxel: light(&["_minlight"]),
            least_vertex: light(&["_minvertexlight", "_minlight"]),
            least_grid: light(&["_mingridlight", "_minlight"]),
            most: keys.number(&["_maxlight"]).unwrap_or(WHITE).clamp(0.0, WHITE),
            has_shader_suns: !keys.is_set("_noshadersun"),
            grid: grid.transpose()?,
        })
    }
}

/// Whether a BSP with these entities has kept its lights, so that the map is not needed.
pub fn keeps_lights(entities: &[Entity]) -> bool {
    entities.first().is_some_and(|world| Keys(world).is_set("_keeplights"))
}

/// An entity's keys as Quake III reads them: in any letter case, and as far as a value is a number.
#[derive(Clone, Copy)]
pub(super) struct Keys<'a>(pub &'a Entity);

impl<'a> Keys<'a> {
    /// Beyond any light or place, and still finite when two are multiplied.
    const LARGEST: f64 = 1e12;

    pub fn text(self, name: &str) -> Option<&'a [u8]> {
        let pair = self.0.pairs.iter().rev().find(|(key, _)| key.eq_ignore_ascii_case(name.as_bytes()))?;
        Some(pair.1.as_slice()).filter(|value| !value.is_empty())
    }

    fn numbers(self, name: &str) -> impl Iterator<Item = f32> {
        let numbers = Entity::numbers_in(self.text(name).unwrap_or_default());
        numbers.map(|number| number.clamp(-Self::LARGEST, Self::LARGEST) as f32)
    }

    /// The value of the first of these keys that it has.
    pub fn number(self, names: &[&str]) -> Option<f32> {
        names.iter().find_map(|name| self.numbers(name).next())
    }

    /// The same, where 0 asks for the default.
    pub fn nonzero(self, names: &[&str]) -> Option<f32> {
        self.number(names).filter(|&number| number != 0.0)
    }

    pub fn is_set(self, name: &str) -> bool {
        self.nonzero(&[name]).is_some()
    }

    pub fn vector(self, name: &str) -> Option<Vec3A> {
        let mut numbers = self.numbers(name);
        Some(Vec3A::new(numbers.next()?, numbers.next().unwrap_or(0.0), numbers.next().unwrap_or(0.0)))
    }
}
