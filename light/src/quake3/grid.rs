//! The light grid, which lights what moves: at each point a direction, the light from there, and the rest.

use super::GridOptions;
use super::arrival::{Arrival, End, Source};
use super::casters::GRID_CHANNEL;
use super::gather::{Gatherer, Taker};
use super::panels::{self, Panels};
use super::scene::Scene;
use crate::lanes::{LANES, Lanes3, Wide3, ones, splat};
use crate::samples::{Bundle, MAX_PACKETS, Sample};
use crate::shade::Receiver;
use brushwork_common::math::Bounds;
use brushwork_common::{Error, Progress, Result};
use fearless_simd::{dispatch, prelude::*};
use glam::{UVec3, Vec3A};
use rayon::prelude::*;
use std::f32::consts::TAU;

const USUAL_STEP: Vec3A = Vec3A::new(64.0, 64.0, 128.0);
const LEAST_STEP: f32 = 8.0;
/// Over this many points, the steps grow in turn by `GROWTH`.
const MAX_POINTS: f32 = (1 << 20) as f32;
const GROWTH: f32 = 16.0;
/// The points of a bundle.
const BLOCK: UVec3 = UVec3::new(4, 4, 2);
/// The share of the light that is not directed which is ambient: the mean cosine over a sphere.
const AMBIENT_SHARE: f32 = 0.25;

/// Where the engine expects the points.
#[derive(Clone, Copy)]
pub(super) struct GridLattice {
    pub step: Vec3A,
    /// Whether worldspawn's `gridsize` must be rewritten.
    pub is_adjusted: bool,
    first: Vec3A,
    size: UVec3,
}

impl GridLattice {
    pub fn new(bounds: Bounds, asked: Option<Vec3A>) -> Result<Self> {
        const WIDEST: f64 = 2e6;
        if !(bounds.is_empty() || bounds.size().abs().cmple(glam::DVec3::splat(WIDEST)).all()) {
            return Err(Error::limit(format!("the world is over the limit of {WIDEST} units wide")));
        }
        let asked = asked.unwrap_or(USUAL_STEP);
        let mut step = asked.floor().max(Vec3A::splat(LEAST_STEP));
        let mut axis = 0;
        loop {
            let first = (bounds.min.as_vec3a() / step).ceil();
            let size = ((bounds.max.as_vec3a() / step).floor() - first + 1.0).max(Vec3A::ZERO);
            if size.element_product() <= MAX_POINTS || bounds.is_empty() {
                return Ok(Self { step, is_adjusted: step != asked, first, size: size.as_uvec3() });
            }
            step[axis] += GROWTH;
            axis = (axis + 1) % 3;
        }
    }
}

/// One source's light at one packet.
struct Share {
    light: Lanes3,
    end: End,
    packet: usize,
}

/// The grid's lump. `bounced` shines on it too.
pub(super) fn bake(scene: &Scene, bounced: Option<&Panels>, progress: &dyn Progress) -> Result<Vec<[u8; 8]>> {
    let (Some(lattice), Some(options)) = (scene.world.grid, scene.options.grid) else { return Ok(vec![]) };
    let cut_off = scene.options.cut_off;
    let own_glow;
    let glow = if cut_off.grid == cut_off.surfaces {
        &scene.glow
    } else {
        own_glow = panels::glowing(&scene.surfaces, &scene.space, scene.options, cut_off.grid)?;
        &own_glow
    };
    let receiver =
        Receiver { channels: if scene.options.shadows { GRID_CHANNEL } else { 0 }, ..Receiver::AIR };
    let start = || {
        let mut gatherer = Gatherer::new(scene);
        // A point stands for all around it, so what is within half a step does not shade it, unless that is a wall
        // of the level's shell.
        gatherer.tracer.clearance = lattice.step.max_element() / 2.0;
        (gatherer, vec![])
    };
    let blocks = (lattice.size + BLOCK - 1) / BLOCK;
    let light_block = |(gatherer, shares): &mut (Gatherer, Vec<Share>), block: u32| {
        progress.advance(1);
        let (cells, samples) = samples_of(scene, lattice, cell_of(block, blocks) * BLOCK);
        if samples.is_empty() || scene.is_cancelled() {
            return vec![];
        }
        let bundle = &Bundle::of_samples(scene.simd, &samples);
        let taker =
            Taker { bundle, receiver: &receiver, is_always_sunlit: !scene.options.shadows, finer: &[] };
        shares.clear();
        let mut keep = |arrival: &Arrival, source: Source| {
            dispatch!(scene.simd, simd => add_shares(simd, arrival, source, bundle.packets.len(), shares));
        };
        gatherer.begin(taker);
        gatherer.lamps_and_suns(taker, |_| true, &mut keep);
        for panels in glow.iter().chain(bounced) {
            gatherer.panels(taker, panels, &mut keep);
        }
        let sums = dispatch!(scene.simd, simd => split(simd, bundle, shares, options));
        let lanes = bundle
            .packets
            .iter()
            .zip(&sums)
            .flat_map(|(packet, sums)| ones(packet.valid).map(move |lane| (sums, lane)));
        cells
            .into_iter()
            .zip(lanes.map(|(sums, lane)| encode(scene, options, sums.each_ref().map(|sum| sum.get(lane)))))
            .collect()
    };
    progress.begin("light grid", blocks.element_product().into());
    let lit: Vec<Vec<_>> =
        (0..blocks.element_product()).into_par_iter().map_init(start, light_block).collect();
    let mut points = vec![[0; 8]; lattice.size.element_product() as usize];
    for (cell, bytes) in lit.into_iter().flatten() {
        points[cell] = bytes;
    }
    Ok(points)
}

fn cell_of(number: u32, size: UVec3) -> UVec3 {
    UVec3::new(number % size.x, number / size.x % size.y, number / (size.x * size.y))
}

/// The points of a block that are in the open or within half a step of it, and the place of each in the lump.
fn samples_of(scene: &Scene, lattice: GridLattice, corner: UVec3) -> (Vec<usize>, Vec<Sample>) {
    let (size, sides) = (lattice.size, BLOCK.min(lattice.size - corner));
    let cells = (0..sides.element_product()).map(|number| corner + cell_of(number, sides));
    let points: Vec<_> = cells.clone().map(|cell| (lattice.first + cell.as_vec3a()) * lattice.step).collect();
    let sample = |(cell, place): (UVec3, Option<Vec3A>)| {
        let number = cell.x + size.x * (cell.y + size.y * cell.z);
        Some((number as usize, Sample { at: place?, normal: Vec3A::Z, cell: [0; 2] }))
    };
    cells.zip(scene.space.ways_out(&points, lattice.step / 2.0)).filter_map(sample).unzip()
}

#[inline(always)]
fn add_shares<S: Simd>(simd: S, arrival: &Arrival, source: Source, packets: usize, shares: &mut Vec<Share>) {
    for packet in 0..packets {
        if arrival.lanes[packet] != 0 {
            let mut light = Lanes3::default();
            light.store(arrival.light(simd, packet, source.colour));
            shares.push(Share { light, end: source.end, packet });
        }
    }
}

/// For each packet: the mean direction of its light, the light that counts as coming from there, and the ambient.
#[inline(always)]
fn split<S: Simd>(simd: S, bundle: &Bundle, shares: &[Share], options: GridOptions) -> Vec<[Lanes3; 3]> {
    const _: () = assert!((BLOCK.x * BLOCK.y * BLOCK.z) as usize <= MAX_PACKETS * LANES);
    let mut sums = vec![[Lanes3::default(); 3]; bundle.packets.len()];
    for share in shares {
        let (light, direction) = (share.light.load(simd), &mut sums[share.packet][0]);
        direction.store(direction.load(simd) + towards(simd, bundle, share) * light.dot(light).sqrt());
    }
    for [direction, ..] in &mut sums {
        direction.store(direction.load(simd).normalized());
    }
    let (across, along) = (options.ambient_directionality, options.directionality);
    for share in shares {
        let (light, [direction, directed, ambient]) = (share.light.load(simd), &mut sums[share.packet]);
        let part =
            (towards(simd, bundle, share).dot(direction.load(simd)) * (along - across) + across).max(0.0);
        directed.store(directed.load(simd) + light * part);
        ambient.store(ambient.load(simd) + light * ((splat(simd, 1.0) - part) * AMBIENT_SHARE));
    }
    sums
}

#[inline(always)]
fn towards<S: Simd>(simd: S, bundle: &Bundle, share: &Share) -> Wide3<S> {
    match share.end {
        End::Point(at) => {
            (Wide3::splat(simd, at - bundle.centre) - bundle.packets[share.packet].at.load(simd)).normalized()
        }
        End::Sky(direction, _) => Wide3::splat(simd, direction),
    }
}

fn encode(scene: &Scene, options: GridOptions, [direction, directed, ambient]: [Vec3A; 3]) -> [u8; 8] {
    let (world, tone) = (&scene.world, &scene.options.tone);
    let ambient = (ambient + world.ambient).max(world.least_grid);
    let mut ambient = tone.bytes(ambient * (options.scale * options.ambient_scale), 1.0, world.most);
    let directed = tone.bytes(directed * options.scale, 1.0, world.most);
    // The engine takes a point without ambient light to be in a wall.
    if ambient == [0; 3] && directed != [0; 3] {
        ambient = [1; 3];
    }
    let byte = |radians: f32| (radians * (256.0 / TAU)).round() as i32 as u8;
    let (polar, azimuth) =
        (byte(libm::acosf(direction.z.clamp(-1.0, 1.0))), byte(libm::atan2f(direction.y, direction.x)));
    let ([a, b, c], [d, e, f]) = (ambient, directed);
    [a, b, c, d, e, f, polar, azimuth]
}
