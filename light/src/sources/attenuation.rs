//! How a lamp fades with distance.

use crate::lanes::{Wide, splat};
use brushwork_common::light_keys::Delay;
use fearless_simd::prelude::*;

/// The distance at which the inverse laws give a lamp's own level.
pub(crate) const UNIT_DISTANCE: f32 = 128.0;
/// Stands in for a gate of zero, which the inverse laws never reach.
const LOWEST_GATE: f32 = 1e-6;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Attenuation {
    Linear,
    Inverse,
    InverseSquare,
    None,
    /// It does not fade, and raises what it sees to its level instead of adding to it.
    LocalMinlight,
    /// As if from farther away, so that it is never above its level.
    GentleInverseSquare,
}

impl Attenuation {
    /// `None` for a number that stands for none.
    pub fn of_delay(delay: Delay) -> Option<Self> {
        match delay.0 {
            0 => Some(Self::Linear),
            1 => Some(Self::Inverse),
            2 => Some(Self::InverseSquare),
            3 => Some(Self::None),
            4 => Some(Self::LocalMinlight),
            5 => Some(Self::GentleInverseSquare),
            _ => None,
        }
    }

    /// The distance at which a level falls to the gate, at a rate of 1.
    pub fn range(self, level: f32, gate: f32) -> f32 {
        let ratio = level / gate.max(LOWEST_GATE);
        match self {
            Self::Linear => level - gate,
            Self::Inverse => UNIT_DISTANCE * ratio,
            Self::InverseSquare | Self::GentleInverseSquare => UNIT_DISTANCE * ratio.sqrt(),
            Self::None | Self::LocalMinlight => f32::INFINITY,
        }
    }

    /// What is left of a level at a distance, which `rate` scales. A local minlight gives 1.
    #[inline(always)]
    pub fn apply<S: Simd>(self, level: f32, rate: f32, distance: Wide<S>) -> Wide<S> {
        let level = splat(distance.simd, level);
        let units = distance * (rate / UNIT_DISTANCE);
        match self {
            Self::Linear => (level - distance * rate).max(0.0),
            Self::Inverse => level / units,
            Self::InverseSquare => level / (units * units),
            Self::GentleInverseSquare => level / ((units + 1.0) * (units + 1.0)),
            Self::None => level,
            Self::LocalMinlight => splat(distance.simd, 1.0),
        }
    }
}
