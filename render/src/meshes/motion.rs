//! What changes with time in a pass: waves, frames, and the sliding of an image.

use crate::scenery::Pass;
use brushwork_common::material::script::{StageMap, TcMod, Wave, WaveShape};
use glam::{DAffine2, DMat2, DVec2, DVec3, Vec2};
use std::f64::consts::TAU;

/// Turbulence repeats over this many units.
const TURBULENCE_LENGTH: f64 = 1024.0;

fn fraction(turns: f64) -> f64 {
    turns - turns.floor()
}

pub(super) fn sine(turns: f64) -> f64 {
    libm::sin(TAU * fraction(turns))
}

/// From -1 to 1, and the same for the same whole number.
fn scatter(step: f64) -> f64 {
    const SCRAMBLERS: [u32; 2] = [0x9e37_79b9, 0x85eb_ca6b];
    let mixed = ((step as i64 as u32).wrapping_mul(SCRAMBLERS[0]) >> 15).wrapping_mul(SCRAMBLERS[1]);
    f64::from(mixed >> 16) / 32768.0 - 1.0
}

/// A wave's height at a time, where its phase is `shift` later.
pub(super) fn height(wave: &Wave, time: f64, shift: f64) -> f64 {
    let turns = f64::from(wave.phase) + shift + time * f64::from(wave.frequency);
    let part = fraction(turns);
    let shape = match wave.shape {
        WaveShape::Sin => sine(turns),
        WaveShape::Triangle => 1.0 - 4.0 * (fraction(turns + 0.25) - 0.5).abs(),
        WaveShape::Square if part < 0.5 => 1.0,
        WaveShape::Square => -1.0,
        WaveShape::Sawtooth => part,
        WaveShape::InverseSawtooth => 1.0 - part,
        WaveShape::Noise => scatter(turns.floor()) * (1.0 - part) + scatter(turns.floor() + 1.0) * part,
    };
    f64::from(wave.base) + f64::from(wave.amplitude) * shape
}

/// The number of the image that a pass shows, if it has any.
pub(super) fn frame(pass: &Pass, time: f64) -> Option<usize> {
    let turn = match pass.stage.map {
        StageMap::Animation { frequency, .. } => (time * f64::from(frequency)) as usize,
        _ => 0,
    };
    turn.checked_rem(pass.frames.len()).map(|at| pass.frames[at])
}

/// A `tcMod` at one time.
pub(super) enum Slide {
    Affine(DAffine2),
    Turbulence { amplitude: f64, turns: f64 },
}

impl Slide {
    pub fn new(change: &TcMod, time: f64) -> Self {
        let wide = |pair: [f32; 2]| Vec2::from(pair).as_dvec2();
        let about_middle = |cos: f64, sin: f64| {
            let matrix = DMat2::from_cols_array(&[cos, sin, -sin, cos]);
            DAffine2::from_mat2_translation(matrix, 0.5 - matrix * DVec2::splat(0.5))
        };
        Self::Affine(match *change {
            TcMod::Scroll { speed } => DAffine2::from_translation((wide(speed) * time).map(fraction)),
            TcMod::Scale { scale } => DAffine2::from_scale(wide(scale)),
            TcMod::Transform { matrix: [s, t], offset } => {
                DAffine2::from_cols(wide(s), wide(t), wide(offset))
            }
            TcMod::Rotate { speed } => {
                let turns = -f64::from(speed) * time / 360.0;
                about_middle(sine(turns + 0.25), sine(turns))
            }
            TcMod::Stretch { wave } => {
                let size = height(&wave, time, 0.0);
                about_middle(if size == 0.0 { 1.0 } else { 1.0 / size }, 0.0)
            }
            TcMod::Turb { wave } => {
                let turns = f64::from(wave.phase) + time * f64::from(wave.frequency);
                return Self::Turbulence { amplitude: wave.amplitude.into(), turns };
            }
        })
    }

    /// Moves the coordinates that a place in the map has.
    #[inline]
    pub fn apply(&self, at: DVec2, place: DVec3) -> DVec2 {
        match *self {
            Self::Affine(affine) => affine.transform_point2(at),
            Self::Turbulence { amplitude, turns } => {
                at + (DVec2::new(place.x + place.z, place.y) / TURBULENCE_LENGTH + turns).map(sine)
                    * amplitude
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_wave_has_its_shape() {
        let shapes = [
            (WaveShape::Sin, [10.0, 12.0, 10.0, 8.0]),
            (WaveShape::Triangle, [10.0, 12.0, 10.0, 8.0]),
            (WaveShape::Square, [12.0, 12.0, 8.0, 8.0]),
            (WaveShape::Sawtooth, [10.0, 10.5, 11.0, 11.5]),
            (WaveShape::InverseSawtooth, [12.0, 11.5, 11.0, 10.5]),
        ];
        for (shape, heights) in shapes {
            let wave = Wave { shape, base: 10.0, amplitude: 2.0, phase: -0.25, frequency: 0.25 };
            for (time, expected) in (1..).zip(heights) {
                assert!((height(&wave, time.into(), 0.0) - expected).abs() < 1e-9, "{shape:?} at {time}");
            }
        }
    }

    #[test]
    fn an_image_turns_and_swells_about_its_middle() {
        let wave = Wave { shape: WaveShape::Sin, base: 2.0, amplitude: 0.0, phase: 0.0, frequency: 0.0 };
        let changes = [(TcMod::Rotate { speed: 90.0 }, [0.5, 0.0]), (TcMod::Stretch { wave }, [0.75, 0.5])];
        for (change, expected) in changes {
            let moved = Slide::new(&change, 1.0).apply(DVec2::new(1.0, 0.5), DVec3::ZERO);
            assert!(moved.abs_diff_eq(expected.into(), 1e-9), "{change:?}: {moved}");
        }
    }
}
