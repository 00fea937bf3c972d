//! From light to bytes.

use super::Tone;
use crate::colour::WHITE;
use glam::Vec3A;

/// How much each channel of linear light adds to its brightness.
const LUMINANCE: Vec3A = Vec3A::new(0.3086, 0.6094, 0.0820);
/// The grey that contrast leaves alone.
const MIDDLE: f32 = 128.0;

impl Tone {
    /// `gain` is applied after the curves. Light over `most` is scaled down whole, and so keeps its hue.
    #[inline]
    pub(super) fn bytes(&self, mut light: Vec3A, gain: f32, most: f32) -> [u8; 3] {
        if self.contrast != 0.0 {
            let contrast = self.contrast.clamp(-WHITE, WHITE);
            let slope = (259.0 * (contrast + WHITE)) / (WHITE * (259.0 - contrast));
            light = (light - MIDDLE) * slope + MIDDLE;
        }
        light = light.max(Vec3A::ZERO);
        if self.gamma != 1.0 {
            light = light.map(|part| libm::powf(part / WHITE, 1.0 / self.gamma) * WHITE);
        }
        if self.exposure != 0.0 && light.max_element() > 0.0 {
            let brightest = light.max_element();
            light *= (1.0 - libm::expf(-brightest / self.exposure)) * WHITE / brightest;
        }
        if self.saturation != 1.0 {
            let grey = light.dot(LUMINANCE);
            light = ((light - grey) * self.saturation + grey).max(Vec3A::ZERO);
        }
        light *= gain / self.compensate;
        if light.max_element() > most {
            light = light / light.max_element() * most;
        }
        if self.srgb {
            light = (light / WHITE).map(to_srgb) * WHITE + 0.5;
        }
        light.to_array().map(|part| part as u8)
    }
}

fn to_srgb(linear: f32) -> f32 {
    if linear < 0.003_130_8 { linear * 12.92 } else { 1.055 * libm::powf(linear, 1.0 / 2.4) - 0.055 }
}

/// A colour from 0 to 1, decoded if it is in sRGB.
#[inline]
pub(super) fn linear_if(is_srgb: bool, colour: Vec3A) -> Vec3A {
    if !is_srgb {
        return colour;
    }
    colour.map(|part| if part <= 0.040_45 { part / 12.92 } else { libm::powf((part + 0.055) / 1.055, 2.4) })
}

/// The same hue with 1 as its largest channel. Black counts as white.
pub(super) fn at_full_brightness(colour: Vec3A) -> Vec3A {
    if colour.max_element() > 0.0 { colour / colour.max_element() } else { Vec3A::ONE }
}
