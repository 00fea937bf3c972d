//! Samples as the kernels take them: points and normals, which need not lie on any face.

use crate::box3::Box3;
use crate::lanes::{LANES, LaneMask, Lanes, Lanes3, Wide3};
use crate::portable::Portable;
use crate::scene::LightScene;
use crate::scene::pvs::Zones;
use fearless_simd::{Level as SimdLevel, dispatch, prelude::*};
use glam::Vec3A;

pub(crate) const MAX_PACKETS: usize = 16;

/// Keeps rounded samples inside their bundle's box.
pub(super) const SLACK: f32 = 0.005;

#[derive(Clone, Default)]
pub(crate) struct Packet {
    /// Measured from the bundle's centre.
    pub at: Lanes3,
    pub normal: Lanes3,
    /// The occlusion, raised to the world's dirt gain.
    pub dirt: Lanes,
    /// The column and row of each sample in its grid.
    pub cells: [[u16; 2]; LANES],
    /// The samples that are on a face and in the open.
    pub valid: LaneMask,
    /// The samples that are on a face but in solid.
    pub buried: LaneMask,
}

/// What one lane of a packet holds.
#[derive(Clone, Copy)]
pub(crate) struct Sample {
    pub at: Vec3A,
    pub normal: Vec3A,
    pub cell: [u16; 2],
}

pub(crate) struct Bundle {
    pub packets: Vec<Packet>,
    /// The number of its first packet in its grid.
    pub first: usize,
    /// The box around its valid samples.
    pub centre: Vec3A,
    pub half: Vec3A,
    /// A tighter box, for a face that is slanted or thin.
    pub tilted: TiltedBox,
    /// Each packet's valid samples.
    pub valid: [LaneMask; MAX_PACKETS],
    pub zones: Zones,
}

/// A box at any angle, measured from its bundle's centre.
#[derive(Clone, Copy)]
pub(crate) struct TiltedBox {
    pub middle: Vec3A,
    pub half_axes: [Vec3A; 3],
}

impl TiltedBox {
    pub fn upright(half: Vec3A) -> Self {
        Self { middle: Vec3A::ZERO, half_axes: Vec3A::AXES.map(|axis| axis * half) }
    }

    /// An eighth of its volume.
    #[inline(always)]
    pub fn volume(&self) -> f32 {
        let [a, b, c] = self.half_axes;
        a.crossed(b).dot(c).abs()
    }

    /// Around the valid samples, along three unit axes at right angles.
    #[inline(always)]
    pub(super) fn around<S: Simd>(simd: S, packets: &[Packet], axes: [Vec3A; 3]) -> Self {
        let (mut low, mut high) = (Wide3::splat(simd, Box3::EMPTY.min), Wide3::splat(simd, Box3::EMPTY.max));
        for packet in packets {
            let at = packet.at.load(simd);
            let turned = Wide3 { x: at.along(axes[0]), y: at.along(axes[1]), z: at.along(axes[2]) };
            low = low.min(turned).or(packet.valid, low);
            high = high.max(turned).or(packet.valid, high);
        }
        let bounds = Box3 { min: low.least(), max: high.greatest() };
        let (centre, half) = (bounds.centre(), bounds.half().max(Vec3A::ZERO) + SLACK);
        Self {
            middle: axes[0] * centre.x + axes[1] * centre.y + axes[2] * centre.z,
            half_axes: [axes[0] * half.x, axes[1] * half.y, axes[2] * half.z],
        }
    }
}

impl Bundle {
    /// Points in the air; those that are `None` are left out.
    pub fn of_points(scene: &LightScene, points: &[Option<Vec3A>]) -> Self {
        let bounds = Box3::of(points.iter().flatten().copied());
        let mut packets = vec![Packet::default(); points.len().div_ceil(LANES)];
        let mut valid = [0; MAX_PACKETS];
        let mut leafs = vec![];
        for (index, point) in points.iter().enumerate() {
            let Some(point) = *point else { continue };
            let (packet, lane) = (index / LANES, index % LANES);
            packets[packet].at.set(lane, point - bounds.centre());
            packets[packet].valid |= 1 << lane;
            valid[packet] |= 1 << lane;
            leafs.push(scene.leaf_at(point));
        }
        let half = bounds.half().max(Vec3A::ZERO) + SLACK;
        let (tilted, zones) = (TiltedBox::upright(half), scene.pvs.zones_of(&leafs));
        Self { packets, first: 0, centre: bounds.centre(), half, tilted, valid, zones }
    }

    /// Packs at least one sample, in their order, which should keep neighbours together.
    pub fn of_samples(level: SimdLevel, samples: &[Sample]) -> Self {
        /// A normal that is nearer to an axis than this gains nothing by a tilted box.
        const AXIAL: f32 = 0.999;
        let bounds = Box3::of(samples.iter().map(|sample| sample.at));
        let (centre, half) = (bounds.centre(), bounds.half() + SLACK);
        let mut packets = vec![Packet::default(); samples.len().div_ceil(LANES)];
        let mut valid = [0; MAX_PACKETS];
        for ((packet, valid), samples) in packets.iter_mut().zip(&mut valid).zip(samples.chunks(LANES)) {
            for (lane, sample) in samples.iter().enumerate() {
                packet.at.set(lane, sample.at - centre);
                packet.normal.set(lane, sample.normal);
                packet.cells[lane] = sample.cell;
            }
            packet.valid = LaneMask::MAX >> (LANES - samples.len());
            *valid = packet.valid;
        }
        let normal = samples[samples.len() / 2].normal.normalize_or(Vec3A::Z);
        let tilted = if normal.abs().max_element() > AXIAL {
            TiltedBox::upright(half)
        } else {
            let level_axis = normal.crossed(Vec3A::Z).unit();
            let axes = [level_axis, level_axis.crossed(normal), normal];
            dispatch!(level, simd => TiltedBox::around(simd, &packets, axes))
        };
        Self { packets, first: 0, centre, half, tilted, valid, zones: Zones::new() }
    }

    #[inline(always)]
    pub fn bounds(&self) -> Box3 {
        Box3::around(self.centre, self.half)
    }

    /// The box around some of its samples, measured from its centre.
    #[inline(always)]
    pub fn around<S: Simd>(&self, simd: S, lanes: &[LaneMask; MAX_PACKETS]) -> Box3 {
        let (mut low, mut high) = (Wide3::splat(simd, Box3::EMPTY.min), Wide3::splat(simd, Box3::EMPTY.max));
        for (packet, &lanes) in self.packets.iter().zip(lanes) {
            if lanes != 0 {
                let at = packet.at.load(simd);
                (low, high) = (low.min(at).or(lanes, low), high.max(at).or(lanes, high));
            }
        }
        Box3 { min: low.least(), max: high.greatest() }.grown(SLACK)
    }

    /// Whether it has a sample to light.
    pub fn is_open(&self) -> bool {
        self.valid != [0; MAX_PACKETS]
    }
}
