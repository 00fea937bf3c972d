//! From samples to luxels. Samples that are off the face or buried count for nothing, and a luxel that
//! has no other takes the mean of its neighbours.

use super::grid::SampleGrid;
use crate::lanes::{Lanes3, ones};
use crate::settings::Density;
use glam::{Vec3A, Vec4};
use smallvec::SmallVec;

/// The shares of a luxel's samples that are valid, and that are buried.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub(crate) struct Coverage {
    pub valid: f32,
    pub buried: f32,
}

impl SampleGrid {
    /// The luxels of a value that is given for each packet.
    pub fn resolve(&self, values: &[Lanes3]) -> Vec<Vec3A> {
        // The fourth part of each sample and luxel is its weight.
        let mut samples = vec![Vec4::ZERO; self.size[0] * self.size[1]];
        for (packet, values) in self.packets().zip(values) {
            for lane in ones(packet.valid) {
                samples[self.index(packet.cells[lane])] = values.get(lane).extend(1.0);
            }
        }
        let mut luxels = self.filter(samples);
        for luxel in &mut luxels {
            if luxel.w > 0.0 {
                *luxel /= luxel.w;
            }
        }
        fill(&mut luxels, self.luxels[0]);
        luxels.into_iter().map(Vec3A::from_vec4).collect()
    }

    pub fn coverage(&self) -> Vec<Coverage> {
        let mut samples = vec![Vec4::ZERO; self.size[0] * self.size[1]];
        for packet in self.packets() {
            for lane in ones(packet.valid) {
                samples[self.index(packet.cells[lane])] = Vec4::X;
            }
            for lane in ones(packet.buried) {
                samples[self.index(packet.cells[lane])] = Vec4::Y;
            }
        }
        self.filter(samples)
            .into_iter()
            .map(|shares| Coverage { valid: shares.x, buried: shares.y })
            .collect()
    }

    fn index(&self, [column, row]: [u16; 2]) -> usize {
        usize::from(row) * self.size[0] + usize::from(column)
    }

    /// Blurs with a box and averages each luxel's samples, as one filter along each axis in turn.
    fn filter(&self, samples: Vec<Vec4>) -> Vec<Vec4> {
        let Density { per_luxel, blur } = self.density;
        if per_luxel == 1 && blur == 0 {
            return samples;
        }
        // Two boxes, one run over the other, make a trapezium.
        let taps = per_luxel + 2 * blur;
        let total = per_luxel * (2 * blur + 1);
        let overlap = |tap: usize| (tap + 1).min(taps - tap).min(per_luxel).min(2 * blur + 1);
        let weights: SmallVec<[f32; 16]> = (0..taps).map(|tap| overlap(tap) as f32 / total as f32).collect();
        let source = |axis: usize, luxel: usize, tap: usize| {
            (self.margin[axis] + luxel * per_luxel + tap).saturating_sub(blur).min(self.size[axis] - 1)
        };
        let mut luxels = Vec::with_capacity(self.luxels[0] * self.luxels[1]);
        let mut line = vec![Vec4::ZERO; self.size[0]];
        for y in 0..self.luxels[1] {
            line.fill(Vec4::ZERO);
            for (tap, &weight) in weights.iter().enumerate() {
                let row = &samples[source(1, y, tap) * self.size[0]..];
                for (sum, &sample) in line.iter_mut().zip(row) {
                    *sum += sample * weight;
                }
            }
            for x in 0..self.luxels[0] {
                let mut sum = Vec4::ZERO;
                for (tap, &weight) in weights.iter().enumerate() {
                    sum += line[source(0, x, tap)] * weight;
                }
                luxels.push(sum);
            }
        }
        luxels
    }
}

/// Grows the luxels that have a `w` into those that have none, a ring at a time.
fn fill(luxels: &mut [Vec4], width: usize) {
    let height = luxels.len() / width;
    let cells = (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
    let missing = cells.zip(&*luxels).filter(|(_, luxel)| luxel.w == 0.0);
    let mut missing: Vec<_> = missing.map(|((x, y), _)| (x, y, Vec4::ZERO)).collect();
    while !missing.is_empty() && missing.len() < luxels.len() {
        for (x, y, sum) in &mut missing {
            for row in y.saturating_sub(1)..height.min(*y + 2) {
                *sum += luxels[row * width..][x.saturating_sub(1)..width.min(*x + 2)].iter().sum::<Vec4>();
            }
        }
        missing.retain(|&(x, y, sum)| {
            if sum.w > 0.0 {
                luxels[y * width + x] = sum / sum.w;
            }
            sum.w == 0.0
        });
    }
}
