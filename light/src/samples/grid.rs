//! A face's samples in rows and columns, divided into bundles.

use super::bundle::{Bundle, MAX_PACKETS, Packet};
use super::place::SampleLattice;
use crate::lanes::{LANES, LaneMask};
use crate::luxels::LuxelGrid;
use crate::noise::Fingerprint;
use crate::portable::Portable;
use crate::scene::LightScene;
use crate::scene::mesh::MeshFace;
use crate::settings::Density;
use fearless_simd::{Level as SimdLevel, dispatch};
use glam::{Vec2, Vec3A};
use std::ops::Range;

/// A bundle spans at most this many luxels, and this many samples, each way.
const BUNDLE_LUXELS: usize = 8;
const BUNDLE_SAMPLES: usize = 16;

/// Packets are filled in bands of this many rows, so that each is compact.
const BAND: usize = 4;

pub(crate) struct SampleGrid {
    pub bundles: Vec<Bundle>,
    pub(super) density: Density,
    /// Luxels across and down.
    pub(super) luxels: [usize; 2],
    /// Columns and rows, margins included.
    pub(super) size: [usize; 2],
    /// The columns and rows before the first luxel.
    pub(super) margin: [usize; 2],
}

impl SampleGrid {
    pub fn new(
        level: SimdLevel,
        scene: &LightScene,
        face: usize,
        luxels: &LuxelGrid,
        density: Density,
    ) -> Self {
        // The blur reaches past the lightmap wherever another face goes on, so that both agree at the joint.
        let margin = |outward: Vec3A| {
            if density.blur > 0 && has_joint_towards(&scene.faces[face], outward) { density.blur } else { 0 }
        };
        let before = [0, 1].map(|axis| margin(-luxels.gradient(axis)));
        let after = [0, 1].map(|axis| margin(luxels.gradient(axis)));
        let counts = [luxels.width, luxels.height];
        let size = [0, 1].map(|axis| before[axis] + counts[axis] * density.per_luxel + after[axis]);

        let pitch = 1.0 / density.per_luxel as f32;
        let first = (0.5 - Vec2::from(before.map(|margin| margin as f32))) * pitch - 0.5;
        let side = BUNDLE_SAMPLES.min(BUNDLE_LUXELS * density.per_luxel);
        let axes = tight_axes(&scene.faces[face], luxels, size[0].min(size[1]) > side);
        let lattice = SampleLattice { face, luxels, first, pitch, axes };
        let mut bundles = vec![];
        let mut packet_count = 0;
        for rows in runs(size[1], side) {
            for columns in runs(size[0], side) {
                let packets = packets(columns, rows.clone());
                let bundle = dispatch!(level, simd => lattice.bundle(simd, scene, packets, packet_count));
                packet_count += bundle.packets.len();
                bundles.push(bundle);
            }
        }
        Self { bundles, density, luxels: counts, size, margin: before }
    }

    pub fn packets(&self) -> impl Iterator<Item = &Packet> {
        self.bundles.iter().flat_map(|bundle| &bundle.packets)
    }

    /// Those that have a sample to light.
    pub fn open_bundles(&self) -> impl Iterator<Item = &Bundle> {
        self.bundles.iter().filter(|bundle| bundle.is_open())
    }

    /// Whether it has a sample to light.
    pub fn is_open(&self) -> bool {
        self.bundles.iter().any(Bundle::is_open)
    }

    /// Whether each luxel is one sample, unblurred.
    pub fn is_one_per_luxel(&self) -> bool {
        self.density == Density { per_luxel: 1, blur: 0 }
    }

    /// A hash of all that lighting and resolving read of it, bar its dirt and its zones.
    pub fn fingerprint(&self, has_own_normals: bool) -> u64 {
        let sizes = [self.luxels, self.size, self.margin, [self.density.per_luxel, self.density.blur]];
        let mut print =
            sizes.as_flattened().iter().fold(Fingerprint::START, |print, &size| print.word(size as u64));
        for bundle in &self.bundles {
            print = print.vector(bundle.centre).vector(bundle.half);
        }
        for packet in self.packets() {
            print = print.word(packet.valid.into()).word(packet.buried.into()).lanes(&packet.at);
            if has_own_normals {
                print = print.lanes(&packet.normal);
            }
        }
        print.finish()
    }

    /// Gives each sample the dirt of its luxel.
    pub fn spread_dirt(&mut self, luxels: &[f32]) {
        let log_per_luxel = self.density.per_luxel.ilog2();
        for packet in self.bundles.iter_mut().flat_map(|bundle| &mut bundle.packets) {
            for (dirt, cell) in packet.dirt.0.iter_mut().zip(packet.cells) {
                let [x, y] = [0, 1].map(|axis| {
                    let sample = usize::from(cell[axis]).saturating_sub(self.margin[axis]);
                    (sample >> log_per_luxel).min(self.luxels[axis] - 1)
                });
                *dirt = luxels[y * self.luxels[0] + x];
            }
        }
    }
}

/// The axes of the box that best fits a bundle, or `None` for the world's. A bundle of a large face is a
/// rectangle of luxels, and that of a small one has the face's shape.
fn tight_axes(face: &MeshFace, luxels: &LuxelGrid, is_large: bool) -> Option<[Vec3A; 3]> {
    let longest = face.corners.iter().max_by(|a, b| a.length.total_cmp(&b.length))?;
    let along = if is_large { luxels.steps[0] } else { longest.along.into() };
    let across = face.normal.crossed(along).try_normalize()?;
    let is_axial = |axis: Vec3A| axis.abs().max_element() == 1.0;
    if is_axial(face.normal) && is_axial(across) {
        return None;
    }
    Some([across.crossed(face.normal), across, face.normal])
}

/// Whether another face continues this one on the side that a direction points to.
fn has_joint_towards(face: &MeshFace, outward: Vec3A) -> bool {
    const SIDEWAYS: f32 = 1e-3;
    face.corners.iter().any(|corner| corner.beyond.is_some() && outward.dot(corner.inward.into()) < -SIDEWAYS)
}

/// Divides `0..count` evenly into runs of at most `longest`.
fn runs(count: usize, longest: usize) -> impl Iterator<Item = Range<usize>> {
    let parts = count.div_ceil(longest);
    (0..parts).map(move |part| count * part / parts..count * (part + 1) / parts)
}

/// Packets for a rectangle of cells. The last one's spare lanes repeat the first cell.
fn packets(columns: Range<usize>, rows: Range<usize>) -> Vec<Packet> {
    let first = [columns.start as u16, rows.start as u16];
    let mut cells = [first; MAX_PACKETS * LANES + BAND];
    let mut count = 0;
    for top in rows.clone().step_by(BAND) {
        for column in columns.clone() {
            // A whole column of the band is written at once; the next one overwrites any excess.
            let band: [_; BAND] = std::array::from_fn(|row| [column as u16, (top + row) as u16]);
            cells[count..count + BAND].copy_from_slice(&band);
            count += (rows.end - top).min(BAND);
        }
    }
    cells[count..count + BAND].fill(first);
    let packet = |(number, cells): (usize, &[[u16; 2]; LANES])| {
        let spare_lanes = ((number + 1) * LANES).saturating_sub(count);
        Packet { cells: *cells, valid: LaneMask::MAX >> spare_lanes, ..Packet::default() }
    };
    cells.as_chunks().0[..count.div_ceil(LANES)].iter().enumerate().map(packet).collect()
}
