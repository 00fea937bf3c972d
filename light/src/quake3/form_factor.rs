//! The light of a panel: the share of a sample's hemisphere that it fills, weighted by the cosine.

use super::arrival::Arrival;
use super::panels::{Panel, STAND_OFF};
use crate::lanes::{LANES, LaneMask, Lanes3, TINY, Wide, Wide3, bits, ones, pick, splat};
use crate::samples::{Bundle, MAX_PACKETS, Packet};
use crate::shade::LitSides;
use fearless_simd::prelude::*;
use std::f32::consts::{PI, TAU};

/// From this many radii, a panel is taken as a disc.
const FAR: f32 = 3.0;
/// A sample takes no light from a panel that it lies on: within this distance, and turned the same way.
const ON_IT: f32 = 3.0;
const SAME_WAY: f32 = 0.9;

/// A packet as one panel sees it.
struct Facing<S: Simd> {
    /// The samples, stood off from the panel.
    at: Wide3<S>,
    normal: Wide3<S>,
    /// Those that the panel shines towards and that face it.
    lanes: LaneMask,
}

/// The box of each packet of a bundle, side by side, as its middle and its half size.
pub(super) struct PacketBoxes([Lanes3; 2]);

impl PacketBoxes {
    #[inline(always)]
    pub fn of<S: Simd>(simd: S, bundle: &Bundle) -> Self {
        let mut boxes = [Lanes3::default(); 2];
        for (number, packet) in bundle.packets.iter().enumerate() {
            let bounds = packet.at.load(simd).bounds(packet.valid);
            boxes[0].set(number, bounds.centre());
            boxes[1].set(number, bounds.half());
        }
        Self(boxes)
    }
}

impl Panel {
    /// A bit for each packet that may get more than `faint`.
    #[inline(always)]
    fn reached<S: Simd>(&self, simd: S, bundle: &Bundle, boxes: &PacketBoxes, faint: f32) -> LaneMask {
        let (offset, half) = (
            boxes.0[0].load(simd) - Wide3::splat(simd, self.centroid - bundle.centre),
            boxes.0[1].load(simd),
        );
        let gaps = (offset.abs() - half).max(Wide3::splat(simd, [0.0; 3]));
        let far = (self.strength * self.area / (PI * faint)).max(FAR * FAR * self.radius_squared);
        let is_ahead = (offset.along(self.normal) + half.along(self.normal.abs())).simd_ge(-STAND_OFF);
        bits(gaps.dot(gaps).simd_le(far) & is_ahead) & LaneMask::MAX >> (LANES - bundle.packets.len())
    }

    #[inline(always)]
    fn facing<S: Simd>(&self, simd: S, bundle: &Bundle, packet: &Packet, sides: LitSides) -> Facing<S> {
        let at = packet.at.load(simd);
        let height = at.along(self.normal) + (self.normal.dot(bundle.centre - self.centroid) - self.lift);
        let to_aim = Wide3::splat(simd, self.aim - bundle.centre) - at;
        let mut lanes = packet.valid & bits(height.simd_ge(-1.0));
        // A point in the air turns to face each source.
        let normal = if sides == LitSides::All { to_aim.normalized() } else { packet.normal.load(simd) };
        if sides != LitSides::All {
            lanes &= !bits(height.simd_lt(ON_IT) & normal.along(self.normal).simd_gt(SAME_WAY));
        }
        if sides == LitSides::Front {
            lanes &= bits(normal.dot(to_aim).simd_ge(0.0));
        }
        let at = at + Wide3::splat(simd, self.normal) * (splat(simd, STAND_OFF) - height).max(0.0);
        Facing { at, normal, lanes }
    }

    /// What it would give each sample if nothing were in the way, where that is over `faint`. The samples that
    /// are too near for this estimate are returned, and need [`Self::refine`].
    #[inline(always)]
    pub fn estimate<S: Simd>(
        &self,
        simd: S,
        bundle: &Bundle,
        boxes: &PacketBoxes,
        sides: LitSides,
        faint: f32,
        arrival: &mut Arrival,
    ) -> [LaneMask; MAX_PACKETS] {
        let mut near = [0; MAX_PACKETS];
        let centroid = Wide3::splat(simd, self.centroid - bundle.centre);
        arrival.lanes = [0; MAX_PACKETS];
        for number in ones(self.reached(simd, bundle, boxes, faint)) {
            let Facing { at, normal, lanes } = self.facing(simd, bundle, &bundle.packets[number], sides);
            let offset = centroid - at;
            let square = offset.dot(offset).max(TINY);
            let slants = offset.along(self.normal * -(self.area * self.strength)) * normal.dot(offset);
            let mut light = slants / (square * (square * PI + self.area));
            if sides == LitSides::Both {
                light = light.abs();
            }
            arrival.amounts[number].store(light);
            near[number] = lanes & bits(square.simd_lt(FAR * FAR * self.radius_squared));
            arrival.lanes[number] = near[number] | (lanes & bits(light.simd_gt(faint)));
        }
        near
    }

    /// Gives the near samples their exact light, by Lambert's sum over the edges.
    #[inline(always)]
    pub fn refine<S: Simd>(
        &self,
        simd: S,
        bundle: &Bundle,
        sides: LitSides,
        faint: f32,
        near: &[LaneMask; MAX_PACKETS],
        arrival: &mut Arrival,
    ) {
        for (number, packet) in bundle.packets.iter().enumerate().take(MAX_PACKETS) {
            let near = near[number];
            if near == 0 {
                continue;
            }
            let Facing { at, normal, .. } = self.facing(simd, bundle, packet, sides);
            let last =
                (Wide3::splat(simd, self.corners[self.corners.len() - 1] - bundle.centre) - at).normalized();
            let (mut from, mut sum) = (last, splat(simd, 0.0));
            for (index, &corner) in self.corners.iter().enumerate() {
                let is_last = index + 1 == self.corners.len();
                let to = if is_last {
                    last
                } else {
                    (Wide3::splat(simd, corner - bundle.centre) - at).normalized()
                };
                sum += normal.dot(from.cross(to)) * angle_over_sine(from.dot(to));
                from = to;
            }
            let light = if sides == LitSides::Both { sum.abs() } else { sum } * (self.strength / TAU);
            let amount = &mut arrival.amounts[number];
            amount.store(pick(near, light, amount.load(simd)));
            arrival.lanes[number] &= !near | bits(light.simd_gt(faint));
        }
    }
}

/// An angle over its sine, from its cosine, to within 0.1%. It is that of half the angle, over the half angle's
/// cosine; and that is a short series in how far this cosine is below 1. The last term makes the end exact.
#[inline(always)]
fn angle_over_sine<S: Simd>(cosine: Wide<S>) -> Wide<S> {
    let half = (cosine * 0.5 + 0.5).max(1e-7).sqrt();
    let below = splat(cosine.simd, 1.0) - half;
    let series =
        (((below * 0.0216 + 8.0 / 315.0) * below + 2.0 / 35.0) * below + 2.0 / 15.0) * below + 1.0 / 3.0;
    (series * below + 1.0) / half
}

#[cfg(test)]
mod tests {
    use super::*;
    use fearless_simd::{Level, dispatch};

    #[test]
    fn the_series_follows_the_angle() {
        for degrees in 1..175 {
            let angle = f64::from(degrees).to_radians();
            let cosine = libm::cos(angle) as f32;
            let found = dispatch!(Level::new(), simd => angle_over_sine(splat(simd, cosine)).to_array()[0]);
            assert!((f64::from(found) * libm::sin(angle) / angle - 1.0).abs() < 1e-3, "{degrees}: {found}");
        }
    }
}
