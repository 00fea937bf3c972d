//! Moves samples from the lightmap's lattice to where light can be measured.
//!
//! A lightmap is a rectangle, so many of its samples are off the face. Such a sample goes on across any
//! edge that another face continues, which gives both faces the same light along their joint. Past any
//! other edge it comes back to that edge, so it never passes a wall.

use super::bundle::{Bundle, MAX_PACKETS, Packet, SLACK, TiltedBox};
use crate::box3::Box3;
use crate::lanes::{LaneMask, Wide, Wide3, bits, pick, splat};
use crate::luxels::LuxelGrid;
use crate::scene::LightScene;
use crate::scene::mesh::MeshFace;
use crate::scene::solids::Walls;
use fearless_simd::prelude::*;
use glam::{Vec2, Vec3A};
use smallvec::SmallVec;

/// How far samples stand off their face.
const LIFT: f32 = 1.0;
/// How many joints a sample may cross.
const MAX_HOPS: u8 = 3;
/// How far along each axis a buried sample is moved in search of open space.
const NUDGE: f32 = 0.5;
/// A sample that is this little past an edge is on the face.
const ON_EDGE: f32 = 0.002;
/// Scales the squared distance to a joint, so that at a corner between a joint and a wall the joint wins.
const JOINT_ADVANTAGE: f32 = 0.999;
/// Keeps the blend of normals finite on an edge, and on a face without length.
const LEAST_WEIGHT: f32 = 1e-6;

/// Where a face's samples start out.
pub(super) struct SampleLattice<'a> {
    pub face: usize,
    pub luxels: &'a LuxelGrid,
    /// Where cell 0, 0 is, and how far apart cells are, in luxels.
    pub first: Vec2,
    pub pitch: f32,
    /// Those of a bundle's [`TiltedBox`], unless the world's will do.
    pub axes: Option<[Vec3A; 3]>,
}

/// The way from each of a packet's points to the nearest point of a face.
struct Approach<S: Simd> {
    outside: LaneMask,
    shift: Wide3<S>,
    /// The number of the edge that is nearest.
    edge: Wide<S>,
    /// The points whose nearest edge is a joint.
    at_joint: LaneMask,
}

impl SampleLattice<'_> {
    #[inline(always)]
    pub fn bundle<S: Simd>(
        &self,
        simd: S,
        scene: &LightScene,
        mut packets: Vec<Packet>,
        first: usize,
    ) -> Bundle {
        let corner = Vec2::from(packets[0].cells[0].map(f32::from));
        let origin = self.luxels.point(self.first + corner * self.pitch);
        let [across, down] = self.luxels.steps;
        for packet in &mut packets {
            let column = Wide::from_fn(simd, |lane| packet.cells[lane][0].into()) - corner.x;
            let row = Wide::from_fn(simd, |lane| packet.cells[lane][1].into()) - corner.y;
            let at = Wide3::splat(simd, across * self.pitch) * column
                + Wide3::splat(simd, down * self.pitch) * row;
            let lifted = at + Wide3::splat(simd, scene.faces[self.face].normal * LIFT);
            self.settle(simd, scene, packet, lifted, origin);
        }

        let (rough, half) = recentre(simd, &mut packets);
        let model = scene.faces[self.face].model.unwrap_or(0) as usize;
        let walls = scene.walls_around(model, origin + rough, half + NUDGE);
        let mut valid = [0; MAX_PACKETS];
        for (packet, valid) in packets.iter_mut().zip(&mut valid) {
            dig_out(simd, packet, &walls);
            *valid = packet.valid;
        }
        let (fine, half) = recentre(simd, &mut packets);
        let zones = scene.pvs.zones_of(&walls.leafs);
        let tilted = match self.axes {
            Some(axes) => TiltedBox::around(simd, &packets, axes),
            None => TiltedBox::upright(half),
        };
        Bundle { packets, first, centre: origin + rough + fine, half, tilted, valid, zones }
    }

    /// Puts each sample over a face, and drops those that are too far from any to be seen.
    #[inline(always)]
    fn settle<S: Simd>(
        &self,
        simd: S,
        scene: &LightScene,
        packet: &mut Packet,
        mut at: Wide3<S>,
        origin: Vec3A,
    ) {
        let own = &scene.faces[self.face];
        let mut normal = Wide3::splat(simd, own.normal);
        let mut pending = SmallVec::<[(u32, LaneMask, u8); 16]>::new();
        pending.push((self.face as u32, packet.valid, 0));
        while let Some((face, mut lanes, hops)) = pending.pop() {
            let surface = &scene.faces[face as usize];
            if own.curved {
                let height = at.along(surface.normal) + (surface.normal.dot(origin) - surface.dist - LIFT);
                at = (at - Wide3::splat(simd, surface.normal) * height).or(lanes, at);
            }
            let approach = approach(simd, surface, at, origin, lanes);
            let mut leaving = if hops < MAX_HOPS { approach.at_joint } else { 0 };
            lanes &= !leaving;
            while leaving != 0 {
                let edge = approach.edge[leaving.trailing_zeros() as usize];
                let together = leaving & bits(approach.edge.simd_eq(edge));
                pending.push((surface.corners[edge as usize].beyond.unwrap_or(face), together, hops + 1));
                leaving &= !together;
            }
            let across = approach.shift.along(self.luxels.gradient(0));
            let down = approach.shift.along(self.luxels.gradient(1));
            let over_a_luxel_away = bits((across * across + down * down).simd_gt(1.0));
            let astray = approach.outside & lanes;
            packet.valid &= !(astray & over_a_luxel_away);
            at = (at + approach.shift).or(astray, at);
            if own.curved && lanes != 0 {
                normal = smooth_normal(simd, surface, at, origin).or(lanes, normal);
            }
        }
        packet.at.store(at);
        packet.normal.store(normal);
    }
}

#[inline(always)]
fn approach<S: Simd>(
    simd: S,
    surface: &MeshFace,
    at: Wide3<S>,
    origin: Vec3A,
    lanes: LaneMask,
) -> Approach<S> {
    let mut found =
        Approach { outside: 0, shift: Wide3::splat(simd, [0.0; 3]), edge: splat(simd, 0.0), at_joint: 0 };
    let mut least = splat(simd, f32::INFINITY);
    for (number, corner) in surface.corners.iter().enumerate() {
        let start = glam::Vec3::from(origin) - corner.at;
        let inset = at.along(corner.inward) + start.dot(corner.inward);
        let outside = bits(inset.simd_lt(-ON_EDGE)) & lanes;
        if outside == 0 {
            continue;
        }
        let run = at.along(corner.along) + start.dot(corner.along);
        let overrun = run - run.max(0.0).min(corner.length);
        let (joint, handicap) =
            if corner.beyond.is_some() { (LaneMask::MAX, JOINT_ADVANTAGE) } else { (0, 1.0) };
        let distance = (inset * inset + overrun * overrun) * handicap;
        let nearest = outside & bits(distance.simd_lt(least));
        let shift = Wide3::splat(simd, -corner.inward) * inset - Wide3::splat(simd, corner.along) * overrun;
        least = pick(nearest, distance, least);
        found = Approach {
            outside: found.outside | nearest,
            shift: shift.or(nearest, found.shift),
            edge: pick(nearest, splat(simd, number as f32), found.edge),
            at_joint: (found.at_joint & !nearest) | (nearest & joint),
        };
    }
    found
}

/// Blends the normals along the edges by nearness, so that on an edge only its two ends count.
#[inline(always)]
fn smooth_normal<S: Simd>(simd: S, surface: &MeshFace, at: Wide3<S>, origin: Vec3A) -> Wide3<S> {
    let mut sum = Wide3::splat(simd, surface.normal * LEAST_WEIGHT);
    let mut total = splat(simd, LEAST_WEIGHT);
    for (number, corner) in surface.corners.iter().enumerate() {
        let next = surface.corners.get(number + 1).unwrap_or(&surface.corners[0]);
        let start = glam::Vec3::from(origin) - corner.at;
        let inset = at.along(corner.inward) + start.dot(corner.inward);
        let run = at.along(corner.along) + start.dot(corner.along);
        let on_edge = run.max(0.0).min(corner.length);
        let overrun = run - on_edge;
        let weight = splat(simd, corner.length) / (inset * inset + overrun * overrun + LEAST_WEIGHT).sqrt();
        let change = Wide3::splat(simd, (next.normal - corner.normal) / corner.length) * on_edge;
        sum = sum + (Wide3::splat(simd, corner.normal) + change) * weight;
        total += weight;
    }
    sum * (splat(simd, 1.0) / total)
}

/// Moves samples that touch a wall just clear of it, and marks those that are deeper in.
#[inline(always)]
fn dig_out<S: Simd>(simd: S, packet: &mut Packet, walls: &Walls) {
    let start = packet.at.load(simd);
    let mut at = start;
    let mut buried = walls.bury(start, packet.valid);
    // Try the eight corners of a small cube in turn.
    for corner in 0..8 {
        if buried == 0 {
            break;
        }
        let sign = |bit: u32| if corner >> bit & 1 == 0 { -NUDGE } else { NUDGE };
        let moved = start + Wide3::splat(simd, [sign(2), sign(1), sign(0)]);
        let still = walls.bury(moved, buried);
        at = moved.or(buried & !still, at);
        buried = still;
    }
    packet.at.store(at);
    packet.valid &= !buried;
    packet.buried = buried;
}

/// Measures samples from the centre of their box, and returns that centre and the box's half size.
#[inline(always)]
fn recentre<S: Simd>(simd: S, packets: &mut [Packet]) -> (Vec3A, Vec3A) {
    let (mut low, mut high) = (Wide3::splat(simd, Box3::EMPTY.min), Wide3::splat(simd, Box3::EMPTY.max));
    for packet in packets.iter() {
        let at = packet.at.load(simd);
        low = low.min(at).or(packet.valid, low);
        high = high.max(at).or(packet.valid, high);
    }
    let bounds = Box3 { min: low.least(), max: high.greatest() };
    for packet in packets {
        packet.at.store(packet.at.load(simd) - Wide3::splat(simd, bounds.centre()));
    }
    (bounds.centre(), bounds.half().max(Vec3A::ZERO) + SLACK)
}
