//! Light within a palette, as the original engines have it.

use brushwork_common::game::palette::{Palette, nearest_in};

/// There are this many levels of light, from none to double.
const LIGHT_LEVELS: usize = 64;

/// For each level of light, the palette index that each index becomes.
pub(crate) struct Colormap(Vec<[u8; 256]>);

impl Colormap {
    /// No colour becomes one that is fullbright.
    pub fn new(palette: &Palette, first_fullbright: Option<u8>) -> Self {
        let choices = &palette[..first_fullbright.map_or(palette.len(), usize::from)];
        let lit = |value: u8, level: usize| (usize::from(value) * level / (LIGHT_LEVELS / 2)).min(255) as u8;
        let row = |level| palette.map(|colour| nearest_in(choices, colour.map(|value| lit(value, level))));
        Self((0..LIGHT_LEVELS).map(row).collect())
    }

    /// What an index becomes under a light from 0 to 255.
    #[inline]
    pub fn lit(&self, index: u8, light: f32) -> u8 {
        self.0[(light as usize * LIGHT_LEVELS / 256).min(LIGHT_LEVELS - 1)][usize::from(index)]
    }
}
