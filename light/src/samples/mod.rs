//! The points at which light is measured: sixteen to a packet, and neighbouring packets in a bundle.

mod place;
mod resolve;

pub(crate) use resolve::Coverage;

use crate::lanes::{Box3, LANES, Mask, Row, Row3};
use crate::scene::Scene;
use crate::scene::frame::Frame;
use crate::scene::pvs::Areas;
use fearless_simd::{Level, dispatch};
use glam::{Vec2, Vec3A};
use std::ops::Range;

pub(crate) const MAX_PACKETS: usize = 16;

/// A bundle spans at most this many luxels, and this many samples, each way.
const BUNDLE_LUXELS: usize = 8;
const BUNDLE_SAMPLES: usize = 16;

#[derive(Clone, Default)]
pub(crate) struct Packet {
    /// Measured from the bundle's centre.
    pub at: Row3,
    pub normal: Row3,
    /// The occlusion, raised to the world's dirt gain.
    pub dirt: Row,
    /// The column and row of each sample in its grid.
    pub cells: [[u16; 2]; LANES],
    /// The samples that are on a face and in the open.
    pub valid: Mask,
    /// The samples that are on a face but in solid.
    pub buried: Mask,
}

pub(crate) struct Bundle {
    pub packets: Vec<Packet>,
    /// The number of its first packet in its grid.
    pub first: usize,
    /// The box around its valid samples.
    pub centre: Vec3A,
    pub half: Vec3A,
    /// Each packet's valid samples.
    pub valid: [Mask; MAX_PACKETS],
    pub areas: Areas,
}

impl Bundle {
    /// Points in the air; those that are `None` are left out.
    pub fn of_points(scene: &Scene, points: &[Option<Vec3A>]) -> Self {
        let bounds = Box3::of(points.iter().flatten().copied());
        let (mut packets, mut valid) =
            (vec![Packet::default(); points.len().div_ceil(LANES)], [0; MAX_PACKETS]);
        let mut leafs = vec![];
        for (index, point) in points.iter().enumerate().filter_map(|(index, point)| Some((index, (*point)?)))
        {
            let packet = &mut packets[index / LANES];
            packet.at.set(index % LANES, point - bounds.centre());
            packet.valid |= 1 << (index % LANES);
            valid[index / LANES] = packet.valid;
            leafs.push(scene.bsp.leaf_at(point.as_dvec3()) as u32);
        }
        let half = bounds.half().max(Vec3A::ZERO) + place::SLACK;
        Self { packets, first: 0, centre: bounds.centre(), half, valid, areas: scene.pvs.areas_of(&leafs) }
    }

    #[inline(always)]
    pub fn bounds(&self) -> Box3 {
        Box3::around(self.centre, self.half)
    }

    pub fn is_open(&self) -> bool {
        self.valid != [0; MAX_PACKETS]
    }
}

/// How densely a face is sampled.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Density {
    /// Samples each way in a luxel.
    pub per_luxel: usize,
    /// The radius in samples of the blur.
    pub blur: usize,
}

/// A face's samples.
pub(crate) struct Grid {
    pub bundles: Vec<Bundle>,
    density: Density,
    luxels: [usize; 2],
    /// Columns and rows, margins included.
    size: [usize; 2],
    /// The columns and rows before the first luxel.
    margin: [usize; 2],
}

impl Grid {
    pub fn new(level: Level, scene: &Scene, face: usize, frame: &Frame, density: Density) -> Self {
        // The blur reaches past the lightmap wherever another face goes on, so that both agree at the joint.
        let margin = |axis: usize, sign: f32| {
            let outward = frame.gradient(axis) * sign;
            let mut joints = scene.surfaces[face].corners.iter().filter(|corner| corner.beyond.is_some());
            let faces_out = density.blur > 0 && joints.any(|joint| outward.dot(joint.inward.into()) < -1e-3);
            if faces_out { density.blur } else { 0 }
        };
        let (luxels, before) = ([frame.width, frame.height], [margin(0, -1.0), margin(1, -1.0)]);
        let size = [0, 1].map(|axis| before[axis] + luxels[axis] * density.per_luxel + margin(axis, 1.0));
        let mut grid = Self { bundles: vec![], density, luxels, size, margin: before };

        let pitch = 1.0 / density.per_luxel as f32;
        let first = (0.5 - Vec2::from(before.map(|margin| margin as f32))) * pitch - 0.5;
        let lattice = place::Lattice { face, frame, first, pitch };
        let side = BUNDLE_SAMPLES.min(BUNDLE_LUXELS * density.per_luxel);
        for rows in runs(size[1], side) {
            for columns in runs(size[0], side) {
                let (packets, first) = (packets(columns, rows.clone()), grid.packet_count());
                grid.bundles.push(dispatch!(level, simd => lattice.bundle(simd, scene, packets, first)));
            }
        }
        grid
    }

    pub fn packet_count(&self) -> usize {
        self.bundles.last().map_or(0, |last| last.first + last.packets.len())
    }

    pub fn packets(&self) -> impl Iterator<Item = &Packet> {
        self.bundles.iter().flat_map(|bundle| &bundle.packets)
    }

    /// The bundles that have a sample to light.
    pub fn open_bundles(&self) -> impl Iterator<Item = &Bundle> {
        self.bundles.iter().filter(|bundle| bundle.is_open())
    }

    /// Gives each sample the dirt of its luxel.
    pub fn spread_dirt(&mut self, luxels: &[f32]) {
        let shift = self.density.per_luxel.trailing_zeros();
        for packet in self.bundles.iter_mut().flat_map(|bundle| &mut bundle.packets) {
            for (dirt, cell) in packet.dirt.0.iter_mut().zip(packet.cells) {
                let [x, y] = [0, 1].map(|axis| {
                    (usize::from(cell[axis]).saturating_sub(self.margin[axis]) >> shift)
                        .min(self.luxels[axis] - 1)
                });
                *dirt = luxels[y * self.luxels[0] + x];
            }
        }
    }
}

/// Divides `0..count` evenly into runs of at most `longest`.
fn runs(count: usize, longest: usize) -> impl Iterator<Item = Range<usize>> {
    let parts = count.div_ceil(longest);
    (0..parts).map(move |part| count * part / parts..count * (part + 1) / parts)
}

/// Packets for a rectangle of cells, filled in bands of four rows so that each is compact.
fn packets(columns: Range<usize>, rows: Range<usize>) -> Vec<Packet> {
    let count = columns.len() * rows.len();
    let mut cells = [[columns.start as u16, rows.start as u16]; MAX_PACKETS * LANES + 4];
    let mut filled = 0;
    for top in rows.clone().step_by(4) {
        for column in columns.clone() {
            cells[filled..filled + 4]
                .copy_from_slice(&[0, 1, 2, 3].map(|row| [column as u16, top as u16 + row]));
            filled += (rows.end - top).min(4);
        }
    }
    let first = cells[0];
    cells[count..count + 4].fill(first);
    let packet = |(number, cells): (usize, &[[u16; 2]; LANES])| {
        let valid = Mask::MAX >> ((number + 1) * LANES).saturating_sub(count);
        Packet { cells: *cells, valid, ..Packet::default() }
    };
    cells.as_chunks().0[..count.div_ceil(LANES)].iter().enumerate().map(packet).collect()
}
