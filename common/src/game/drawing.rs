//! Where the games' engines draw the same records differently.

use super::palette::FIRST_FULLBRIGHT;

/// How a game's engines draw.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Drawing {
    /// Palette indices from this one up ignore the lightmap.
    pub first_fullbright: Option<u8>,
    /// The light on a face that has no lightmap, in a map that has light.
    pub missing_light: u8,
    /// How many frames of an animated texture show in a second.
    pub frame_rate: f64,
    /// The folder of skyboxes' pictures.
    pub skybox_folder: &'static str,
    /// The skybox of a map that names none. Without one, a sky face shows its texture as drifting clouds.
    pub default_skybox: Option<&'static str>,
    /// Whether worldspawn's keys set fog and the opacity of liquids.
    pub has_weather_keys: bool,
}

/// QuakeSpasm's.
pub(super) const QUAKE: Drawing = Drawing {
    first_fullbright: Some(FIRST_FULLBRIGHT),
    missing_light: 0,
    frame_rate: 5.0,
    skybox_folder: "gfx/env/",
    default_skybox: None,
    has_weather_keys: true,
};

pub(super) const HEXEN_2: Drawing =
    Drawing { first_fullbright: Some(u8::MAX), has_weather_keys: false, ..QUAKE };

pub(super) const HALF_LIFE: Drawing = Drawing {
    first_fullbright: None,
    frame_rate: 10.0,
    default_skybox: Some("desert"),
    has_weather_keys: false,
    ..QUAKE
};

/// The OpenGL renderer's.
pub(super) const QUAKE_2: Drawing = Drawing {
    first_fullbright: None,
    missing_light: u8::MAX,
    frame_rate: 2.0,
    skybox_folder: "env/",
    default_skybox: Some("unit1_"),
    has_weather_keys: false,
};

/// Its shaders say the rest.
pub(super) const QUAKE_3: Drawing = Drawing { default_skybox: None, ..QUAKE_2 };
