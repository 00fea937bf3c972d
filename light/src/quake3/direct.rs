//! The direct light of charts, and of the surfaces that are lit by vertex.

use super::arrival::{Arrival, Source};
use super::charts::Chart;
use super::gather::{Gatherer, Taker};
use super::links::{Links, STEPS};
use super::luxels::{self, Luxel, USUAL_OFFSET, in_blocks};
use super::scene::Scene;
use crate::box3::Box3;
use crate::lanes::{LANES, Lanes3, ones};
use crate::noise::Fingerprint;
use crate::samples::{Bundle, MAX_PACKETS, Sample};
use crate::shade::{LitSides, Receiver};
use crate::trace::dirt::{DirtQuery, DirtRays};
use crate::trace::flat_dirt::FlatDirtRays;
use brushwork_common::Progress;
use fearless_simd::dispatch;
use glam::{Vec2, Vec3A};
use rayon::prelude::*;

/// The side of the squares of luxels that make a bundle.
const TILE: usize = 12;
/// Vertices are numbered in rows of this many, and bundled within this many units.
const VERTEX_ROW: usize = 1024;
const VERTEX_SPAN: f32 = 256.0;
/// How far a vertex is moved to get it out of a wall.
const VERTEX_NUDGE: Vec3A = Vec3A::splat(8.0);
/// The most rays along each side of a luxel.
const FINEST: u32 = 4;
/// How far dirt rays lean from the normal, in degrees. One more along it, which seldom hits, counts in the mean.
const DIRT_ANGLE: f32 = 88.0;
const DIRT_SHARE: f32 = 48.0 / 49.0;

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
    blur: Option<[f32; 2]>,
}

/// A target for each chart, and then one for each surface that is on none.
pub(super) fn light_all(scene: &Scene, charts: &[Chart], progress: &dyn Progress) -> Vec<Target> {
    let mut is_charted = vec![false; scene.surfaces.len()];
    charts.iter().flat_map(|chart| &chart.surfaces).for_each(|&surface| is_charted[surface as usize] = true);
    let by_vertex = (0..scene.surfaces.len())
        .filter(|&number| !is_charted[number] && scene.surfaces[number].is_original());
    let mut jobs: Vec<_> = charts.iter().map(|chart| (chart.surfaces[0] as usize, Some(chart))).collect();
    jobs.extend(by_vertex.map(|number| (number, None)));
    progress.begin("direct light", jobs.len() as u64);
    let dirt = scene.options.dirt.map(|dirt| DirtRays::new(LANES, dirt.spiral, DIRT_ANGLE, dirt.depth));
    let light = |gatherer: &mut Gatherer, &(surface, chart): &(usize, Option<&Chart>)| {
        let (mut target, finer) = match chart {
            _ if scene.is_cancelled() => return None,
            Some(chart) => Target::of_chart(scene, chart),
            None => (Target::of_vertices(scene, surface), vec![]),
        };
        if let Some(rays) = dirt.as_ref().filter(|_| !scene.surfaces[surface].paint.script.light.no_dirty) {
            target.measure_dirt(scene, rays);
        }
        target.light_directly(scene, gatherer, &finer);
        if scene.options.bounces == 0 {
            target.bundles = vec![];
        }
        progress.advance(1);
        Some(target)
    };
    jobs.par_iter().map_init(|| Gatherer::new(scene), light).flatten_iter().collect()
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
    fn of_chart(scene: &Scene, chart: &Chart) -> (Self, Vec<Vec<Bundle>>) {
        let surface = &scene.surfaces[chart.surfaces[0] as usize];
        let mut target = Self::new(scene, chart.surfaces[0] as usize, Links::default());
        let luxels = luxels::place(scene, chart, target.receiver.channels);
        target.links = Links::new(scene, chart, &luxels, target.receiver.channels);
        target.blur = Some([surface.paint.script.light.filter_radius[0], chart.spacing]);
        target.joints = joints(chart, &luxels, &target.links);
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
        let (size, width) = (chart.size.to_array(), chart.size.x as usize);
        let tile = size.map(|side| side.div_ceil(side.div_ceil(TILE as u32)).next_multiple_of(4));
        let (mut finer, mut samples, mut moved) = (vec![], vec![], vec![]);
        for top in (0..size[1] as usize).step_by(tile[1] as usize) {
            for left in (0..width).step_by(tile[0] as usize) {
                samples.clear();
                samples.extend(in_blocks(tile, [left, top], size).filter_map(|[x, y]| {
                    let Luxel { at, normal, is_open, .. } = luxels[y * width + x];
                    is_open.then_some(Sample { at, normal, cell: [x as u16, y as u16] })
                }));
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

    fn of_vertices(scene: &Scene, number: usize) -> Self {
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

    fn measure_dirt(&mut self, scene: &Scene, rays: &DirtRays) {
        let Some(dirt) = scene.options.dirt else { return };
        let flat = self.receiver.plane.map(|plane| plane.0);
        let query = DirtQuery {
            texels: &scene.casters,
            occluders: &scene.casters.all,
            owner: self.receiver.rays_stopped_by(self.receiver.channels),
            // No normal of a built surface is likely to lie along this one.
            tangent: flat.map_or(Vec3A::new(0.31, 0.57, 0.76), |normal| {
                Vec3A::AXES[(normal.abs().max_position() + 1) % 3]
            }),
        };
        let flat = flat.map(
            |normal| dispatch!(scene.simd, simd => FlatDirtRays::new(simd, rays, normal, query.tangent)),
        );
        self.clean = self.gathered(|_, bundle, sums| {
            for (packet, sum) in bundle.packets.iter().zip(sums) {
                let mut lanes = match &flat {
                    Some(rays) => {
                        dispatch!(scene.simd, simd => rays.occlusion(simd, query, packet, bundle.centre))
                    }
                    None => dispatch!(scene.simd, simd => rays.occlusion(simd, query, packet, bundle.centre)),
                };
                let gained = |share: f32| if dirt.gain == 1.0 { share } else { libm::powf(share, dirt.gain) };
                lanes.0 = lanes
                    .0
                    .map(|occlusion| 1.0 - (gained(occlusion.max(0.0) * DIRT_SHARE) * dirt.scale).min(1.0));
                *sum = Lanes3([lanes; 3]);
            }
        });
        if self.blur.is_some() {
            self.links.blur(&mut self.clean, 1.0);
        }
    }

    fn light_directly(&mut self, scene: &Scene, gatherer: &mut Gatherer, finer: &[Vec<Bundle>]) {
        // Sources that are blurred alike are summed together.
        let mut widths: Vec<_> = scene.blurs.iter().map(|&blur| self.blur_width(scene, blur)).collect();
        widths.dedup();
        let mut total = vec![scene.ambient_of(&scene.surfaces[self.surface]); self.links.is_open.len()];
        for (pass, &width) in widths.iter().enumerate() {
            let mut light = self.gathered(|number, bundle, sums| {
                let taker = self.taker(scene, bundle, finer.get(number).map_or(&[], Vec::as_slice));
                let mut add = |arrival: &Arrival, source: Source| {
                    dispatch!(scene.simd, simd => arrival.add_to(simd, source.colour, sums));
                };
                gatherer.begin(taker);
                gatherer.lamps_and_suns(
                    taker,
                    |blur| widths.len() == 1 || self.blur_width(scene, blur) == width,
                    &mut add,
                );
                for panels in scene.glow.iter().filter(|_| pass == 0) {
                    gatherer.panels(taker, panels, &mut add);
                }
            });
            self.soften(scene, &mut light, width);
            total.iter_mut().zip(light).for_each(|(total, light)| *total += light);
        }
        self.darken(&mut total);
        self.light = total;
    }

    /// The radius, in samples, over which the light of a source with some blur of its own is spread.
    pub fn blur_width(&self, scene: &Scene, source_blur: f32) -> u32 {
        const WIDEST: u32 = 16;
        let Some([own, spacing]) = self.blur else { return 0 };
        let units = own.max(source_blur);
        let width = (units * scene.options.supersample as f32 / spacing) as u32;
        width.max(u32::from(units > 0.0 || scene.options.filter)).min(WIDEST)
    }

    /// Spreads light as far as a box of that radius would, by mixing neighbours as often as it takes.
    pub fn soften(&self, scene: &Scene, light: &mut Vec<Vec3A>, width: u32) {
        if width == 0 {
            return;
        }
        // The variances of blurs add up, and that of one mix is at most a half.
        let samples = scene.options.supersample.max(1) as f32;
        let variance = (2 * width * width + 1) as f32 / 6.0 / (samples * samples);
        let passes = (variance * 2.0).ceil();
        let each = variance / passes;
        for _ in 0..passes as u32 {
            self.links.blur(light, each / (2.0 - 2.0 * each));
        }
    }

    /// Takes from light what dirt does.
    pub fn darken(&self, light: &mut [Vec3A]) {
        light.iter_mut().zip(&self.clean).for_each(|(light, &clean)| *light *= clean);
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
    const MOST: usize = 4 * LANES;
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
