//! Which luxels of a chart see their neighbours. Light is blurred only between those, and a luxel that the engine
//! blends in beyond a wall is held down to the light there.

use super::charts::Chart;
use super::luxels::{Luxel, in_blocks};
use super::scene::Scene;
use crate::box3::Box3;
use crate::lanes::ones;
use crate::shaft::Shaft;
use crate::trace::casters::Opacity;
use fearless_simd::dispatch;
use glam::{Vec2, Vec3A};
use std::collections::VecDeque;

/// To the eight neighbours. Each is four places from its opposite.
pub(super) const STEPS: [[i32; 2]; 8] =
    [[1, 0], [1, 1], [0, 1], [-1, 1], [-1, 0], [-1, -1], [0, -1], [1, -1]];
/// The side of the squares of luxels that walls are looked for in.
const TILE: u32 = 8;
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
        let mut links = Self { width, is_open, ways: vec![0; luxels.len()], guards: vec![] };
        for (y, x) in (0..height).flat_map(|y| (0..width).map(move |x| (y, x))) {
            let is_within =
                [x + 1 < width, x + 1 < width && y + 1 < height, y + 1 < height, x > 0 && y + 1 < height];
            let at = y * width + x;
            for way in (0..4).filter(|&way| is_within[way] && luxels[at].is_open) {
                let other = links.neighbour(at, way);
                links.ways[at] |= u8::from(links.is_open[other]) << way;
                links.ways[other] |= u8::from(links.is_open[other]) << (way + 4);
            }
        }
        let (mut cuts, mut walls) = (vec![], vec![]);
        for top in (0..height).step_by(TILE as usize) {
            for left in (0..width).step_by(TILE as usize) {
                links.find_cuts(scene, chart, luxels, channel, [left, top], &mut walls, &mut cuts);
            }
        }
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

    /// Adds the links from one tile that pass through a wall.
    #[expect(clippy::too_many_arguments)]
    fn find_cuts(
        &self,
        scene: &Scene,
        chart: &Chart,
        luxels: &[Luxel],
        channel: u32,
        [left, top]: [usize; 2],
        walls: &mut Vec<usize>,
        cuts: &mut Vec<Cut>,
    ) {
        let (size, occluders) = (chart.size.to_array(), &scene.casters.all);
        let mut bounds = Box3::EMPTY;
        for y in top..(top + TILE as usize + 1).min(size[1] as usize) {
            let row =
                &luxels[y * self.width..][left.saturating_sub(1)..(left + TILE as usize + 1).min(self.width)];
            bounds = bounds.union(Box3::of(row.iter().filter(|luxel| luxel.is_open).map(|luxel| luxel.at)));
        }
        walls.clear();
        dispatch!(scene.simd, simd => for index in occluders.tree.walk(simd, Shaft::within(bounds)) {
            walls.push(index);
        });
        for &index in walls.iter() {
            let (polygon, caster) = (&occluders.planes[index], &occluders.casters[index]);
            let normal = Vec3A::from(polygon.normal(0));
            let misses = polygon.height(0, bounds.centre()).abs() > normal.abs().dot(bounds.half());
            if misses
                || caster.opacity != Opacity::Opaque
                || caster.channels & channel == 0
                || chart.surfaces[0] == caster.face
            {
                continue;
            }
            for at in in_blocks([TILE; 2], [left, top], size).map(|[x, y]| y * self.width + x) {
                let start = polygon.height(0, luxels[at].at);
                for way in ones(self.ways[at] & 0xf) {
                    let other = self.neighbour(at, way);
                    let end = polygon.height(0, luxels[other].at);
                    if start * end > 0.0 || start == end {
                        continue;
                    }
                    let share = start / (start - end);
                    if polygon.holds(luxels[at].at + (luxels[other].at - luxels[at].at) * share) {
                        let place = luxels[at].place + (luxels[other].place - luxels[at].place) * share;
                        let (from, way) = if start < end { (at, way) } else { (other, way + 4) };
                        cuts.push(Cut { from, way, place });
                    }
                }
            }
        }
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

/// A link that passes through a wall, from behind it, and where on the chart it does.
struct Cut {
    from: usize,
    way: usize,
    place: Vec2,
}
