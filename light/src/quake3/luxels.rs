//! Where each luxel of a chart takes its light.
//!
//! A luxel belongs where the lattice puts it, even a little beyond its surface, since that is what the engine
//! blends with. If that place is buried, or behind a wall, the luxel moves to the nearest open part of the surface.

use super::charts::Chart;
use super::facets::{Anchor, Facet, samples_on};
use super::scene::Scene;
use crate::lanes::{LANES, LaneMask, Lanes, Lanes3, ones};
use fearless_simd::dispatch;
use glam::{Vec2, Vec3A};

/// The rings on which a moved luxel looks for room, in luxels, two to a packet.
const RINGS: [[f32; 2]; 2] = [[0.07, 0.3], [0.6, 0.95]];
/// It looks on this many triangles to either side of its own, in their surface's order.
const NEIGHBOURS: usize = 6;

#[derive(Clone, Copy, Default)]
pub(super) struct Luxel {
    pub at: Vec3A,
    pub normal: Vec3A,
    /// Where `at` is on the chart.
    pub place: Vec2,
    /// Whether it has a sample.
    pub is_open: bool,
}

/// A chart's luxels, row by row. `channel` is that of its rays.
pub(super) fn place(scene: &Scene, chart: &Chart, channel: u32) -> Vec<Luxel> {
    /// A ray starts this far within the surface, in luxels, so that it does not start on a wall at its edge.
    const RUN_UP: f32 = 0.02;
    let width = chart.size.x as usize;
    let (mut facets, mut anchors) = (vec![], vec![None; chart.luxels()]);
    for surface in chart.surfaces.iter().map(|&number| &scene.surfaces[number as usize]) {
        for facet in surface.triangles.iter().filter_map(|&triangle| Facet::new(chart, surface, triangle)) {
            facet.claim(facets.len() as u32, width, &mut anchors);
            facets.push(facet);
        }
    }
    let mut luxels = vec![Luxel::default(); anchors.len()];
    let mut used = Vec::with_capacity(anchors.len());
    in_blocks([0, 0], [width, chart.size.y as usize], |x, y| {
        if let Some(anchor) = anchors[y * width + x] {
            used.push(([x, y], anchor));
        }
    });
    for used in used.chunks(LANES) {
        let mut points = Lanes3::default();
        for (lane, &([x, y], anchor)) in used.iter().enumerate() {
            let (facet, place) = (&facets[anchor.facet as usize], Vec2::new(x as f32, y as f32));
            luxels[y * width + x] = Luxel {
                at: facet.sample_at(place),
                normal: facet.normal_at(anchor.place),
                place,
                is_open: true,
            };
            points.set(lane, luxels[y * width + x].at);
        }
        let buried = scene.space.buried(&points, LaneMask::MAX >> (LANES - used.len()));
        for (lane, &([x, y], anchor)) in used.iter().enumerate() {
            let luxel = &mut luxels[y * width + x];
            let is_reached = || {
                let start = anchor.place + (anchor.place - luxel.place).normalize() * RUN_UP;
                let start = facets[anchor.facet as usize].sample_at(start);
                dispatch!(scene.simd, simd => scene.casters.is_clear(simd, start, luxel.at, channel))
            };
            if buried >> lane & 1 != 0 || (anchor.place != luxel.place && !is_reached()) {
                let found = RINGS.iter().find_map(|&rings| room_near(scene, &facets, anchor, rings));
                let facet = &facets[anchor.facet as usize];
                let found =
                    found.map(|room| slid_back(scene, facet, room, luxel.place, channel).unwrap_or(room));
                *luxel = found.map_or(Luxel::default(), |(at, place)| Luxel { at, place, ..*luxel });
            }
        }
    }
    luxels
}

/// A moved sample, taken back to its own column or row if the way there is clear. At the end of a joint between two
/// charts, that is where the other chart has it.
fn slid_back(
    scene: &Scene,
    facet: &Facet,
    (at, place): (Vec3A, Vec2),
    own: Vec2,
    channel: u32,
) -> Option<(Vec3A, Vec2)> {
    if place.cmpeq(own).any() {
        return None;
    }
    let places = [Vec2::new(own.x, place.y), Vec2::new(place.x, own.y)];
    let points = places.map(|place| facet.sample_at(place));
    let open = 0b11 & !scene.space.buried(&Lanes3::of(&points), 0b11);
    let is_clear = |&lane: &usize| dispatch!(scene.simd, simd => scene.casters.is_clear(simd, at, points[lane], channel));
    ones(open).find(is_clear).map(|lane| (points[lane], places[lane]))
}

/// Visits the cells from `first` up to `end`, in blocks of 4 x 4.
#[inline]
pub(super) fn in_blocks(first: [usize; 2], end: [usize; 2], mut visit: impl FnMut(usize, usize)) {
    const BLOCK: usize = 4;
    for top in (first[1]..end[1]).step_by(BLOCK) {
        for left in (first[0]..end[0]).step_by(BLOCK) {
            for y in top..end[1].min(top + BLOCK) {
                for x in left..end[0].min(left + BLOCK) {
                    visit(x, y);
                }
            }
        }
    }
}

/// The first open sample, and its place, on two rings about an anchor.
fn room_near(scene: &Scene, facets: &[Facet], anchor: Anchor, rings: [f32; 2]) -> Option<(Vec3A, Vec2)> {
    const WAYS: [[f32; 2]; 8] = [
        [1.0, 0.0],
        [-1.0, 0.0],
        [0.0, 1.0],
        [0.0, -1.0],
        [1.0, 1.0],
        [-1.0, 1.0],
        [1.0, -1.0],
        [-1.0, -1.0],
    ];
    let places = [0, 1].map(|axis| {
        Lanes(std::array::from_fn(|lane| {
            anchor.place[axis] + WAYS[lane % WAYS.len()][axis] * rings[lane / WAYS.len()]
        }))
    });
    let own = anchor.facet as usize;
    let around = &facets[own.saturating_sub(NEIGHBOURS)..facets.len().min(own + NEIGHBOURS + 1)];
    let mut points = Lanes3::default();
    let on_surface = dispatch!(scene.simd, simd => samples_on(simd, around, &places, &mut points));
    let open = if on_surface == 0 { 0 } else { on_surface & !scene.space.buried(&points, on_surface) };
    let lane = open.trailing_zeros() as usize;
    (open != 0).then(|| (points.get(lane), Vec2::new(places[0].0[lane], places[1].0[lane])))
}
