//! The direct light of charts, and of the surfaces that are lit by vertex.

use super::arrival::{Arrival, Source};
use super::charts::Chart;
use super::gather::Gatherer;
use super::scene::Scene;
use super::target::Target;
use crate::lanes::{LANES, Lanes3};
use crate::samples::Bundle;
use crate::trace::dirt::{DirtQuery, DirtRays};
use crate::trace::flat_dirt::FlatDirtRays;
use brushwork_common::Progress;
use fearless_simd::dispatch;
use glam::Vec3A;
use rayon::prelude::*;

/// How far dirt rays lean from the normal, in degrees. One more along it, which seldom hits, counts in the mean.
const DIRT_ANGLE: f32 = 88.0;
const DIRT_SHARE: f32 = 48.0 / 49.0;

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
