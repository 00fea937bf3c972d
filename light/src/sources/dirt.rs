//! How dirt darkens one source.

use crate::noise::Fingerprint;
use brushwork_common::light_keys::{LampKeys, WorldKeys};

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Dirt {
    /// As a power of the world's gain, which samples hold already.
    pub gain: f32,
    pub scale: f32,
    /// The distances from the lamp at which dirt starts, and is full.
    pub ramp: Option<(f32, f32)>,
}

impl Dirt {
    pub fn of_world(world: &WorldKeys) -> Self {
        Self { gain: 1.0, scale: world.dirt_scale, ramp: None }
    }

    /// The world's dirt, for something whose own key is 1, -1 or 0 to follow the world.
    pub fn if_wanted(world: &WorldKeys, key: i32) -> Option<Self> {
        let wanted = if key == 0 { world.dirt } else { key > 0 };
        if wanted { Some(Self::of_world(world)) } else { None }
    }

    /// Whether any of worldspawn's keys asks for dirt.
    pub fn is_asked_by(world: &WorldKeys) -> bool {
        world.dirt || world.minlight_dirt == Some(true) || world.sun_dirt > 0 || world.dome_dirt > 0
    }

    /// A glow takes dirt if its own key says so, and else if the world has dirt of any kind.
    pub fn of_glow(world: &WorldKeys, key: i32) -> Option<Self> {
        Self::if_wanted(world, if key == 0 && Self::is_asked_by(world) { 1 } else { key })
    }

    pub fn of_lamp(world: &WorldKeys, keys: &LampKeys) -> Option<Self> {
        let usual = Self::if_wanted(world, keys.dirt)?;
        Some(Self {
            gain: if keys.dirt_gain > 0.0 { keys.dirt_gain / world.dirt_gain } else { usual.gain },
            scale: if keys.dirt_scale > 0.0 { keys.dirt_scale } else { usual.scale },
            ramp: keys.dirt_off_radius.zip(keys.dirt_on_radius),
        })
    }

    /// Adds a source's dirt, or its lack of any, to its fingerprint.
    pub fn mark(dirt: Option<Self>, print: Fingerprint) -> Fingerprint {
        let Some(Self { gain, scale, ramp }) = dirt else { return print };
        let (off, on) = ramp.unwrap_or_default();
        print.numbers(&[gain, scale, off, on])
    }

    /// The share of light that is left at a sample.
    pub fn leaves(&self, occlusion: f32) -> f32 {
        let occlusion = if self.gain == 1.0 { occlusion } else { libm::powf(occlusion, self.gain) };
        1.0 - (occlusion * self.scale).min(1.0)
    }
}
