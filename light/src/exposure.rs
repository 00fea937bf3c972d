//! Turns light into what is stored.

use crate::colour::WHITE;
use crate::scene::LightScene;
use brushwork_common::light_keys::WorldKeys;
use glam::Vec3A;

/// `_maxlight` is given in stored light at the usual range, which is half of what arrives.
const MAXLIGHT_SCALE: f32 = 2.0;
/// Keeps an extreme gamma's result finite.
const MOST_AFTER_GAMMA: f32 = 1e6;

#[derive(Clone, Copy)]
pub(crate) struct Exposure {
    /// 0 for no limit.
    maxlight: f32,
    saturation: f32,
    range: f32,
    gamma: f32,
}

impl Exposure {
    pub fn of_world(world: &WorldKeys) -> Self {
        Self { maxlight: world.maxlight, saturation: 1.0, range: world.range, gamma: world.gamma }
    }

    pub fn of_face(scene: &LightScene, face: usize) -> Self {
        let (keys, flags) = (&scene.model_of(face).brush_keys, scene.flags(face));
        let own_maxlight = keys.maxlight.or(scene.own_flag(face, |flags| flags.maxlight)).unwrap_or(0.0);
        Self {
            maxlight: if own_maxlight > 0.0 {
                own_maxlight * scene.rules.maxlight_unit()
            } else {
                scene.world.maxlight
            },
            saturation: keys.saturation.or(flags.lightcolorscale).unwrap_or(1.0),
            ..Self::of_world(&scene.world)
        }
    }

    /// On the scale of 0 to 255, but not yet held to it.
    #[inline]
    pub fn apply(&self, light: Vec3A) -> Vec3A {
        let mut colour = light.max(Vec3A::ZERO);
        let most = MAXLIGHT_SCALE * self.maxlight;
        if most > 0.0 && colour.max_element() > most {
            colour *= most / colour.max_element();
        }
        if self.saturation != 1.0 {
            let grey = colour.max_element();
            colour = (grey + (colour - grey) * self.saturation).max(Vec3A::ZERO);
        }
        colour *= self.range;
        if self.gamma != 1.0 {
            colour =
                colour.map(|part| libm::powf(part / WHITE, 1.0 / self.gamma).min(MOST_AFTER_GAMMA) * WHITE);
        }
        colour
    }
}

/// A colour as bytes. One that is too bright keeps its hue.
#[inline]
pub(crate) fn colour_bytes(colour: Vec3A) -> [u8; 3] {
    // This small step up keeps a whole number that filtering has rounded down.
    const ROUNDING: f32 = 1e-3;
    let too_bright = colour.cmpgt(Vec3A::splat(WHITE)).any();
    let held = if too_bright { colour * (WHITE / colour.max_element()) } else { colour };
    (held + ROUNDING).to_array().map(|part| part as u8)
}
