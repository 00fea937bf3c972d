//! Which luxels of a chart see their neighbours. Light is blurred only between those, and a luxel that the engine
//! blends in beyond a wall is held down to the light there.

use super::charts::Chart;
use super::luxels::Luxel;
use super::scene::Scene;
use super::walls::{Cut, WallFinder};
use crate::lanes::ones;
use glam::{Vec2, Vec3A};
use std::collections::VecDeque;

/// To the eight neighbours. Each is four places from its opposite.
pub(super) const STEPS: [[i32; 2]; 8] =
    [[1, 0], [1, 1], [0, 1], [-1, 1], [-1, 0], [-1, -1], [0, -1], [1, -1]];
/// The side of the squares of luxels that walls are looked for in.
const TILE: usize = 8;
/// A luxel may brighten what lies beyond a wall by this share of the light there. So a dark room stays black, and
/// a wall that is lit from both sides gets no dark foot.
const LEAK: f32 = 0.5;

/// A luxel that is blended in where only another one sees.
#[derive(Clone, Copy)]
struct Guard {
    luxel: u32,
    beyond: u32,
    /// How many times brighter than that one it may be.
    ratio: f32,
}

#[derive(Default)]
pub(super) struct Links {
    pub width: usize,
    pub is_open: Vec<bool>,
    /// For each luxel, a bit for each of [`STEPS`] that leads to a sample in sight.
    pub ways: Vec<u8>,
    guards: Vec<Guard>,
}

impl Links {
    pub fn new(scene: &Scene, chart: &Chart, luxels: &[Luxel], channel: u32) -> Self {
        let (width, height) = (chart.size.x as usize, chart.size.y as usize);
        let is_open: Vec<_> = luxels.iter().map(|luxel| luxel.is_open).collect();
        let mut links = Self { width, ways: open_ways(&is_open, width), is_open, guards: vec![] };
        let mut finder = WallFinder {
            scene,
            links: &links,
            luxels,
            channel,
            own: chart.surfaces[0],
            walls: vec![],
            cuts: vec![],
        };
        for top in (0..height).step_by(TILE) {
            for left in (0..width).step_by(TILE) {
                finder.search(left..width.min(left + TILE), top..height.min(top + TILE));
            }
        }
        let cuts = finder.cuts;
        for cut in &cuts {
            let other = links.neighbour(cut.from, cut.way);
            links.ways[cut.from] &= !(1 << cut.way);
            links.ways[other] &= !(1 << ((cut.way + 4) % STEPS.len()));
        }
        links.guards = cuts.iter().filter_map(|cut| links.guard(cut)).collect();
        links
    }

    /// For samples that have nothing to do with each other.
    pub fn apart(width: usize, is_open: Vec<bool>) -> Self {
        Self { width, is_open, ..Self::default() }
    }

    #[inline]
    pub fn neighbour(&self, luxel: usize, way: usize) -> usize {
        let [x, y] = STEPS[way];
        luxel.wrapping_add_signed(y as isize * self.width as isize + x as isize)
    }

    /// `None` if the luxel behind the wall has no say in front of it, or if there is a way round.
    fn guard(&self, cut: &Cut) -> Option<Guard> {
        const NO_SAY: f32 = 0.01;
        let beyond = self.neighbour(cut.from, cut.way);
        let cell = Vec2::new((cut.from % self.width) as f32, (cut.from / self.width) as f32);
        let weight = (1.0 - (cut.place - cell).abs()).max(Vec2::ZERO).min_element();
        let leads_there = |way: usize| {
            let between = self.neighbour(cut.from, way);
            ones(self.ways[between]).any(|way| self.neighbour(between, way) == beyond)
        };
        let is_needed = weight > NO_SAY && !ones(self.ways[cut.from]).any(leads_there);
        is_needed.then(|| Guard { luxel: cut.from as u32, beyond: beyond as u32, ratio: 1.0 + LEAK / weight })
    }

    /// Mixes each luxel with those in sight. `share` is the weight of one beside it, where its own is 1.
    pub fn blur(&self, light: &mut Vec<Vec3A>, share: f32) {
        let mixed = |(at, &ways): (usize, &u8)| {
            if ways == u8::MAX {
                let [right, below_right, below, below_left, left, above_left, above, above_right] =
                    std::array::from_fn(|way| light[self.neighbour(at, way)]);
                let (sides, corners) = (
                    (right + left) + (below + above),
                    (below_right + above_left) + (below_left + above_right),
                );
                return (light[at] + (sides + corners * share) * share)
                    * (1.0 / (1.0 + 4.0 * share * (1.0 + share)));
            }
            let (mut sum, mut total) = (light[at], 1.0);
            for way in ones(ways) {
                let weight = if way % 2 == 0 { share } else { share * share };
                sum += light[self.neighbour(at, way)] * weight;
                total += weight;
            }
            sum / total
        };
        *light = self.ways.iter().enumerate().map(mixed).collect();
    }

    /// The luxels around one that are on the chart.
    pub fn around(&self, at: usize) -> impl Iterator<Item = usize> + use<> {
        let (width, height) = (self.width, self.ways.len() / self.width);
        let (x, y) = (at % width, at / width);
        let rows = y.saturating_sub(1)..height.min(y + 2);
        rows.flat_map(move |y| (x.saturating_sub(1)..width.min(x + 2)).map(move |x| y * width + x))
    }

    /// Holds down what would leak, and gives the luxels that have no sample the light of those nearest.
    pub fn finish(&self, light: &mut [Vec3A]) {
        // A luxel that is held down may be what another is held to, as where two walls cross.
        for _ in 0..2 {
            for guard in &self.guards {
                let most = light[guard.beyond as usize].max(Vec3A::ZERO) * guard.ratio;
                light[guard.luxel as usize] = light[guard.luxel as usize].min(most);
            }
        }
        let mut is_queued = self.is_open.clone();
        let mut queue = VecDeque::new();
        for at in (0..light.len()).filter(|&at| self.is_open[at] && self.ways[at] != u8::MAX) {
            queue.push_back(at);
        }
        while let Some(at) = queue.pop_front() {
            for other in self.around(at) {
                if !is_queued[other] {
                    is_queued[other] = true;
                    // The darkest is safe where it lies between two rooms.
                    let open = self.around(other).filter(|&near| self.is_open[near]).map(|near| light[near]);
                    light[other] = open.reduce(Vec3A::min).unwrap_or(light[at]);
                    queue.push_back(other);
                }
            }
        }
    }
}

/// For each luxel that is open, a bit for each neighbour that is.
fn open_ways(is_open: &[bool], width: usize) -> Vec<u8> {
    // A shut border spares every test of where a luxel is.
    let stride = width + 2;
    let mut padded = vec![0_u8; stride * (is_open.len() / width + 2)];
    for (y, row) in is_open.chunks(width).enumerate() {
        padded[(y + 1) * stride + 1..]
            .iter_mut()
            .zip(row)
            .for_each(|(all, &is_open)| *all = u8::from(is_open) * u8::MAX);
    }
    let mut ways = vec![0; is_open.len()];
    for (y, row) in ways.chunks_mut(width).enumerate() {
        let own = (y + 1) * stride + 1;
        for (way, [across, down]) in STEPS.into_iter().enumerate() {
            let others =
                &padded[own.wrapping_add_signed(down as isize * stride as isize + across as isize)..];
            for ((ways, own), other) in row.iter_mut().zip(&padded[own..]).zip(others) {
                *ways |= own & other & (1 << way);
            }
        }
    }
    ways
}
