//! Where each luxel of a chart takes its light.
//!
//! A luxel belongs where the lattice puts it, even a little beyond its surface, since that is what the engine
//! blends with. If that place is buried, or behind a wall, the luxel moves to the nearest open part of the surface.

use super::charts::{Chart, Mapping, OVERHANG, other_axes};
use super::scene::Scene;
use super::surfaces::Surface;
use crate::lanes::{LANES, LaneMask, Lanes, Lanes3, Wide3, bits, splat};
use crate::polygon;
use fearless_simd::{dispatch, prelude::*};
use glam::{Vec2, Vec3A};

/// How far off its surface a sample is.
pub(super) const USUAL_OFFSET: f32 = 1.0;
/// How far outside a triangle a place may be, in luxels, and count as on it.
const ON_EDGE: f32 = 1e-3;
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

/// A triangle on its chart.
struct Facet {
    corners: [Vec2; 3],
    /// For each corner, how far a place is from the edge across from it, as `x X + y Y + z`.
    edges: [Vec3A; 3],
    /// Each corner's normal over its own distance from that edge.
    normals: [Vec3A; 3],
    face_normal: Vec3A,
    /// A sample at its first corner, and the steps from there across and down the chart.
    origin: Vec3A,
    steps: [Vec3A; 2],
}

impl Facet {
    /// `None` if it covers nothing of the chart.
    fn new(chart: &Chart, surface: &Surface, triangle: [u32; 3]) -> Option<Self> {
        const LEAST_AREA: f32 = 1e-5;
        let vertices = triangle.map(|point| &surface.points()[point as usize]);
        let (corners, places) =
            (vertices.map(|vertex| chart.place(vertex)), triangle.map(|point| surface.place(point)));
        let (first, second) = (corners[1] - corners[0], corners[2] - corners[0]);
        let area = Some(first.perp_dot(second)).filter(|area| area.abs() > LEAST_AREA)?;
        let face_normal = surface.flat.or_else(|| polygon::area_vector(&places).try_normalize())?;
        let edges = [0, 1, 2].map(|corner| {
            let (from, to) = (corners[(corner + 1) % 3], corners[(corner + 2) % 3]);
            let inward = (to - from).perp().normalize() * area.signum();
            Vec3A::new(inward.x, inward.y, -inward.dot(from))
        });
        let normals = vertices.map(|vertex| Vec3A::from(vertex.normal));
        let offset = surface.paint.script.light.sample_offset.unwrap_or(USUAL_OFFSET);
        let (origin, steps) = match chart.mapping {
            Mapping::Projected { axis, spacing, .. } if face_normal[axis].abs() > 0.1 => {
                let step = |side: usize| {
                    let along = Vec3A::AXES[other_axes(axis)[side]] * spacing[side];
                    along - Vec3A::AXES[axis] * (along.dot(face_normal) / face_normal[axis])
                };
                (places[0] + face_normal * offset, [step(0), step(1)])
            }
            _ => {
                // Along the smooth normal, the two ends of a cylinder get the same samples.
                let away = |normal: Vec3A| if normal.dot(face_normal) > 0.5 { normal } else { face_normal };
                let [a, b, c] = [0, 1, 2].map(|corner| places[corner] + away(normals[corner]) * offset);
                (
                    a,
                    [
                        ((b - a) * second.y - (c - a) * first.y) / area,
                        ((c - a) * first.x - (b - a) * second.x) / area,
                    ],
                )
            }
        };
        let normals = [0, 1, 2].map(|corner| normals[corner] / inset(edges[corner], corners[corner]));
        Some(Self { corners, edges, normals, face_normal, origin, steps })
    }

    fn sample_at(&self, place: Vec2) -> Vec3A {
        let step = place - self.corners[0];
        self.origin + self.steps[0] * step.x + self.steps[1] * step.y
    }

    /// At a place on it.
    fn normal_at(&self, place: Vec2) -> Vec3A {
        let shares = self.edges.map(|edge| inset(edge, place).max(0.0));
        let sum = self.normals[0] * shares[0] + self.normals[1] * shares[1] + self.normals[2] * shares[2];
        sum.normalize_or(self.face_normal)
    }

    /// Its nearest place to another.
    fn nearest(&self, place: Vec2) -> Vec2 {
        let mut best = (f32::MAX, place);
        for corner in (0..3).filter(|&corner| inset(self.edges[corner], place) < -ON_EDGE) {
            let (from, to) = (self.corners[(corner + 1) % 3], self.corners[(corner + 2) % 3]);
            let on = from
                + (to - from) * ((place - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0);
            if on.distance_squared(place) < best.0 {
                best = (on.distance_squared(place), on);
            }
        }
        best.1
    }

    /// Becomes the anchor of each luxel that is blended into it and has none nearer.
    fn claim(&self, number: u32, width: usize, anchors: &mut [Option<Anchor>]) {
        let [a, b, c] = self.corners;
        let (low, high) = ((a.min(b).min(c) + OVERHANG).floor(), (a.max(b).max(c) - OVERHANG).ceil());
        for y in low.y as usize..=high.y as usize {
            let (mut left, mut right) = (low.x, high.x);
            for edge in self.edges {
                // A luxel is blended into all that is less than a step from it on both axes.
                let rest = edge.y * y as f32 + edge.z + (edge.x.abs() + edge.y.abs()) * (1.0 - OVERHANG);
                if edge.x > 0.0 {
                    left = left.max(-rest / edge.x);
                } else if edge.x < 0.0 {
                    right = right.min(-rest / edge.x);
                }
            }
            for x in (left.ceil() as usize..=right as usize).filter(|_| left <= right) {
                let (place, anchor) = (Vec2::new(x as f32, y as f32), &mut anchors[y * width + x]);
                let before = anchor.map_or(f32::MAX, |anchor| anchor.place.distance_squared(place));
                if before > 0.0 {
                    let nearest = self.nearest(place);
                    if nearest.distance_squared(place) < before {
                        *anchor = Some(Anchor { facet: number, place: nearest });
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn inset(edge: Vec3A, place: Vec2) -> f32 {
    edge.x * place.x + edge.y * place.y + edge.z
}

/// The place on a chart's surfaces that is nearest to a luxel.
#[derive(Clone, Copy)]
struct Anchor {
    facet: u32,
    place: Vec2,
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
    let used: Vec<_> = in_blocks(chart.size.to_array(), [0, 0], chart.size.to_array())
        .filter_map(|[x, y]| Some(([x, y], anchors[y * width + x]?)))
        .collect();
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
                *luxel = found.map_or(Luxel::default(), |(at, place)| Luxel { at, place, ..*luxel });
            }
        }
    }
    luxels
}

/// The cells of a rectangle that starts at `first`, in blocks of 4 x 4, as far as they are within `size`.
pub(super) fn in_blocks(
    sides: [u32; 2],
    first: [usize; 2],
    size: [u32; 2],
) -> impl Iterator<Item = [usize; 2]> {
    const BLOCK: usize = 4;
    let [right, bottom] = [0, 1].map(|axis| (first[axis] + sides[axis] as usize).min(size[axis] as usize));
    let tops = (first[1]..bottom).step_by(BLOCK);
    tops.flat_map(move |top| (first[0]..right).step_by(BLOCK).map(move |left| (left, top))).flat_map(
        move |(left, top)| {
            (top..bottom.min(top + BLOCK))
                .flat_map(move |y| (left..right.min(left + BLOCK)).map(move |x| [x, y]))
        },
    )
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

/// Finds the samples of the places that are well within some facets, and returns those lanes.
#[inline(always)]
fn samples_on<S: Simd>(simd: S, facets: &[Facet], places: &[Lanes; 2], points: &mut Lanes3) -> LaneMask {
    let (x, y) = (places[0].load(simd), places[1].load(simd));
    let (mut found, mut samples) = (0, points.load(simd));
    for facet in facets {
        let mut least = splat(simd, f32::MAX);
        for edge in facet.edges {
            least = least.min(x * edge.x + y * edge.y + edge.z);
        }
        let lanes = bits(least.simd_gt(ON_EDGE)) & !found;
        if lanes != 0 {
            let across = Wide3::splat(simd, facet.steps[0]) * (x - facet.corners[0].x);
            let down = Wide3::splat(simd, facet.steps[1]) * (y - facet.corners[0].y);
            samples = (Wide3::splat(simd, facet.origin) + across + down).or(lanes, samples);
            found |= lanes;
        }
    }
    points.store(samples);
    found
}
