//! What takes light, as bundles of samples.

use super::charts::Chart;
use super::facets::USUAL_OFFSET;
use super::gather::Taker;
use super::links::{Links, STEPS};
use super::luxels::{self, Luxel, in_blocks};
use super::scene::Scene;
use crate::box3::Box3;
use crate::lanes::{LANES, Lanes3, ones};
use crate::noise::Fingerprint;
use crate::samples::{Bundle, MAX_PACKETS, Sample};
use crate::shade::{LitSides, Receiver};
use glam::{Vec2, Vec3A};

/// The side of the squares of luxels that make a bundle.
const TILE: usize = 12;
/// Vertices are numbered in rows of this many, and bundled within this many units.
const VERTEX_ROW: usize = 1024;
const VERTEX_SPAN: f32 = 256.0;
/// How far a vertex is moved to get it out of a wall.
const VERTEX_NUDGE: Vec3A = Vec3A::splat(8.0);
/// The most rays along each side of a luxel.
const FINEST: u32 = 4;

/// A chart's luxels or a surface's vertices, and their light.
pub(super) struct Target {
    /// The surface that speaks for it.
    pub surface: usize,
    /// Row by row.
    pub light: Vec<Vec3A>,
    pub links: Links,
    /// The share of light that dirt leaves each. It is empty if there is none.
    pub clean: Vec<Vec3A>,
    /// Luxels near its edges, each with a key that is the same for the same sample of another chart.
    pub joints: Vec<(u64, u32)>,
    pub receiver: Receiver,
    /// Kept only for bounce.
    pub bundles: Vec<Bundle>,
    /// Over how many units its light is blurred, and how far apart its luxels are. Vertices are not blurred.
    pub blur: Option<[f32; 2]>,
}

impl Target {
    fn new(scene: &Scene, number: usize, links: Links) -> Self {
        let surface = &scene.surfaces[number];
        let receiver = Receiver {
            channels: if scene.options.shadows { scene.casters.channel_of(surface) } else { 0 },
            sides: if surface.paint.is_two_sided() { LitSides::Both } else { LitSides::Front },
            ..Receiver::AIR
        };
        Self {
            surface: number,
            light: vec![],
            links,
            clean: vec![],
            joints: vec![],
            receiver,
            bundles: vec![],
            blur: None,
        }
    }

    /// With the moved copies of each bundle that `-samples` and `-super` ask for.
    pub fn of_chart(scene: &Scene, chart: &Chart) -> (Self, Vec<Vec<Bundle>>) {
        let surface = &scene.surfaces[chart.surfaces[0] as usize];
        let mut target = Self::new(scene, chart.surfaces[0] as usize, Links::default());
        let luxels = luxels::place(scene, chart, target.receiver.channels);
        target.links = Links::new(scene, chart, &luxels, target.receiver.channels);
        target.blur = Some([surface.paint.script.light.filter_radius[0], chart.spacing]);
        if scene.depends_on_neighbours() || surface.paint.script.light.filter_radius[0] > 0.0 {
            target.joints = joints(chart, &luxels, &target.links);
        }
        let is_plain =
            |normal: &Vec3A| luxels.iter().all(|luxel| !luxel.is_open || luxel.normal.dot(*normal) > 0.9999);
        if let Some(normal) =
            surface.flat.filter(|_| target.receiver.sides == LitSides::Front).filter(is_plain)
        {
            target.receiver.plane = Some((normal, normal.dot(surface.place(0))));
        }

        let fineness = scene.options.samples.max(scene.options.supersample).min(FINEST);
        let shift = |step: u32| (step as f32 + 0.5) / fineness as f32 - 0.5;
        let copies = if fineness > 1 { fineness * fineness } else { 0 };
        let shifts: Vec<_> =
            (0..copies).map(|copy| Vec2::new(shift(copy % fineness), shift(copy / fineness))).collect();
        // Tiles of even size leave no thin strip at the end.
        let (width, height) = (chart.size.x as usize, chart.size.y as usize);
        let [across, down] =
            [width, height].map(|side| side.div_ceil(side.div_ceil(TILE)).next_multiple_of(4));
        let (mut finer, mut samples, mut moved) = (vec![], vec![], vec![]);
        for top in (0..height).step_by(down) {
            for left in (0..width).step_by(across) {
                samples.clear();
                in_blocks([left, top], [width.min(left + across), height.min(top + down)], |x, y| {
                    if let Luxel { at, normal, is_open: true, .. } = luxels[y * width + x] {
                        samples.push(Sample { at, normal, cell: [x as u16, y as u16] });
                    }
                });
                if samples.is_empty() {
                    continue;
                }
                target.bundles.push(Bundle::of_samples(scene.simd, &samples));
                let copy = |&shift: &Vec2| {
                    moved.clear();
                    moved
                        .extend(samples.iter().map(|&sample| shifted(sample, shift, &luxels, &target.links)));
                    Bundle::of_samples(scene.simd, &moved)
                };
                finer.push(shifts.iter().map(copy).collect());
            }
        }
        (target, finer)
    }

    pub fn of_vertices(scene: &Scene, number: usize) -> Self {
        let surface = &scene.surfaces[number];
        let lifted =
            surface.vertices.iter().map(|vertex| (vertex.position + vertex.normal * USUAL_OFFSET).into());
        let places = scene.space.ways_out(&lifted.collect::<Vec<_>>(), VERTEX_NUDGE);
        let sample = |(index, place): (usize, &Option<Vec3A>)| {
            let cell = [(index % VERTEX_ROW) as u16, (index / VERTEX_ROW) as u16];
            Some(Sample { at: (*place)?, normal: surface.vertices[index].normal.into(), cell })
        };
        let mut target =
            Self::new(scene, number, Links::apart(VERTEX_ROW, places.iter().map(Option::is_some).collect()));
        if surface.paint.script.light.no_vertex_shadows {
            target.receiver.channels = 0;
        }
        bundle_up(
            scene,
            &mut places.iter().enumerate().filter_map(sample).collect::<Vec<_>>(),
            &mut target.bundles,
        );
        target
    }

    pub fn taker<'a>(&'a self, scene: &Scene, bundle: &'a Bundle, finer: &'a [Bundle]) -> Taker<'a> {
        let is_forced = self.blur.is_none() && scene.surfaces[self.surface].paint.script.light.force_sunlight;
        Taker {
            bundle,
            receiver: &self.receiver,
            is_always_sunlit: is_forced || !scene.options.shadows,
            finer,
        }
    }

    /// A value for each luxel, from what `sum` adds up for each packet of each bundle.
    pub fn gathered(&self, mut sum: impl FnMut(usize, &Bundle, &mut [Lanes3])) -> Vec<Vec3A> {
        let mut values = vec![Vec3A::ZERO; self.links.is_open.len()];
        let mut sums = [Lanes3::default(); MAX_PACKETS];
        for (number, bundle) in self.bundles.iter().enumerate() {
            let sums = &mut sums[..bundle.packets.len()];
            sums.fill(Lanes3::default());
            sum(number, bundle, sums);
            for (packet, sums) in bundle.packets.iter().zip(sums) {
                for lane in ones(packet.valid) {
                    values[index_of(packet.cells[lane], self.links.width)] = sums.get(lane);
                }
            }
        }
        values
    }
}

fn index_of([x, y]: [u16; 2], width: usize) -> usize {
    usize::from(y) * width + usize::from(x)
}

/// A sample moved part of the way to its neighbours on each axis, where it sees them.
fn shifted(sample: Sample, shift: Vec2, luxels: &[Luxel], links: &Links) -> Sample {
    let (index, mut at) = (index_of(sample.cell, links.width), sample.at);
    for (share, forward) in [(shift.x, 0), (shift.y, 2)] {
        let way = if share > 0.0 { forward } else { forward + STEPS.len() / 2 };
        if links.ways[index] >> way & 1 != 0 {
            at += (luxels[links.neighbour(index, way)].at - sample.at) * share.abs();
        }
    }
    Sample { at, ..sample }
}

/// The luxels that another chart may have too: those within two of an edge.
fn joints(chart: &Chart, luxels: &[Luxel], links: &Links) -> Vec<(u64, u32)> {
    const PLACE_STEPS: f32 = 4.0;
    const NORMAL_STEPS: f32 = 16.0;
    let is_inner = |at: usize| links.ways[at] == u8::MAX;
    let is_deep =
        |at: usize| is_inner(at) && [1, 3, 5, 7].into_iter().all(|way| is_inner(links.neighbour(at, way)));
    let kind = Fingerprint::START.word(chart.kind);
    let joint = |at: usize| {
        (
            kind.rounded(luxels[at].at * PLACE_STEPS).rounded(luxels[at].normal * NORMAL_STEPS).finish(),
            at as u32,
        )
    };
    (0..luxels.len()).filter(|&at| luxels[at].is_open && !is_deep(at)).map(joint).collect()
}

/// Halves scattered samples until each part is a small bundle.
fn bundle_up(scene: &Scene, samples: &mut [Sample], bundles: &mut Vec<Bundle>) {
    const MOST: usize = 2 * LANES;
    let half = Box3::of(samples.iter().map(|sample| sample.at)).half();
    if samples.len() > MOST || 2.0 * half.max_element() > VERTEX_SPAN {
        let axis = half.max_position();
        samples.sort_by(|a, b| a.at[axis].total_cmp(&b.at[axis]));
        let (low, high) = samples.split_at_mut(samples.len() / 2);
        bundle_up(scene, low, bundles);
        bundle_up(scene, high, bundles);
    } else if !samples.is_empty() {
        bundles.push(Bundle::of_samples(scene.simd, samples));
    }
}
