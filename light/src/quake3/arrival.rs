//! The light of one source at a bundle.

use crate::lanes::{LaneMask, Lanes, Lanes3, Wide3, pick, splat};
use crate::samples::MAX_PACKETS;
use fearless_simd::prelude::*;
use glam::Vec3A;

#[derive(Default)]
pub(super) struct Arrival {
    /// For each packet: how much each sample gets, and the samples that get any.
    pub amounts: [Lanes; MAX_PACKETS],
    pub lanes: [LaneMask; MAX_PACKETS],
    /// The share of each channel that passes filters and the edges of shadows. It counts only if `is_tinted`.
    pub tints: [Lanes3; MAX_PACKETS],
    pub is_tinted: bool,
}

impl Arrival {
    pub fn is_dark(&self) -> bool {
        self.lanes == [0; MAX_PACKETS]
    }

    /// One packet's light from a source of some colour.
    #[inline(always)]
    pub fn light<S: Simd>(&self, simd: S, packet: usize, colour: Vec3A) -> Wide3<S> {
        let amount = pick(self.lanes[packet], self.amounts[packet].load(simd), splat(simd, 0.0));
        let light = Wide3::splat(simd, colour) * amount;
        if !self.is_tinted {
            return light;
        }
        let tint = self.tints[packet].load(simd);
        Wide3 { x: light.x * tint.x, y: light.y * tint.y, z: light.z * tint.z }
    }

    #[inline(always)]
    pub fn add_to<S: Simd>(&self, simd: S, colour: Vec3A, sums: &mut [Lanes3]) {
        for (packet, sum) in sums.iter_mut().enumerate().take(MAX_PACKETS) {
            if self.lanes[packet] != 0 {
                sum.store(sum.load(simd) + self.light(simd, packet, colour));
            }
        }
    }

    /// The most that any sample gets.
    #[inline(always)]
    pub fn peak<S: Simd>(&self, simd: S, packets: usize) -> f32 {
        let mut peak = splat(simd, 0.0);
        for (&lanes, amount) in self.lanes.iter().zip(&self.amounts).take(packets) {
            peak = pick(lanes, peak.max(amount.load(simd)), peak);
        }
        peak.reduce_max()
    }
}

/// Where a source's shadow rays end.
#[derive(Clone, Copy)]
pub(super) enum End {
    Point(Vec3A),
    /// A direction, and the only paint that counts as sky.
    Sky(Vec3A, Option<u32>),
}

/// The source of an [`Arrival`].
#[derive(Clone, Copy)]
pub(super) struct Source {
    pub end: End,
    pub colour: Vec3A,
    /// For panels: the cluster of their tree, and how many times its light this stands for. `colour` has both.
    pub cluster: u32,
    pub weight: f32,
}
